description: >
  Nested quantifiers, as in "some aliens drank all their water". A world lists who is present: drinkers of none (N),
  some but not all (S), all (A). The models differ in where a parse may put a silent "only".
source: >
  Franke and Bergen (2020), Theory-driven statistical modeling for semantics and pragmatics. The claims are theorems
  that linglib (commit 2ee23a02a) proved in Lean, unless they give another source.
scene: ../../scenes/studies/franke_bergen_2020.yaml
findings:
  inner_some_is_strengthened:
    says: >
      "Some drank some" suggests that none drank all.
    claim: L1("N S", _ | "some some") > L1("N S A", _ | "some some")
  outer_some_is_strengthened:
    says: It also suggests that some drank none.
    claim: L1("N S", _ | "some some") > L1(S, _ | "some some")
  some_some_means_no_alien_drank_all: L1("N S", _ | "some some") > L1("N A", _ | "some some")
  all_all_is_unambiguous: L1(A, _ | "all all") > L1("S A", _ | "all all")
  some_is_strengthened_under_all: L1(S, _ | "all some") > L1(A, _ | "all some")
  fullest_parse_beats_literal:
    says: The parse with "only" in all three places is likelier than the literal one.
    claim: L1(_, [matrix, outer, inner] | "some some") > L1(_, [] | "some some")
  vanilla_reverses_some_some:
    says: With the literal parse alone, the listener prefers the world where some drank all.
    with: {model: vanilla}
    claim: L1("N A", _ | "some some") > L1("N S", _ | "some some")
  lexical_uncertainty_does_not:
    with: {model: lexical_uncertainty}
    claim: L1("N S", _ | "some some") > L1("N A", _ | "some some")
  lexical_intentions_do_not:
    with: {model: lexical_intentions}
    claim: L1("N S", _ | "some some") > L1("N A", _ | "some some")
  lexical_intentions_strengthen_outer_some:
    with: {model: lexical_intentions}
    claim: L1("N S", _ | "some some") > L1(S, _ | "some some")
  literal_parse_is_likeliest:
    says: The literal parse is not the likeliest.
    source: A control of ours, not credited to linglib
    claim: L1(_, [] | "some some") == max(L1(_, p | "some some") for p in parses)
    expect: refuted
  matrix_only_singles_out_one_world:
    says: With "only" on the whole sentence and nowhere else, "some drank some" is true of just one world.
    source: Franke and Bergen (2020), equation 22, as linglib (commit 02869e33f) states it
    claim: L0("N S" | "some some", [matrix]) == 1
  readings_of_table_1:
    says: >
      Where seven of the nine sentences are true, under each parse. For "none none" and "none some" the table has
      further readings, which need alternatives that this scene lacks.
    source: Franke and Bergen (2020), Table 1, as linglib (commit 02869e33f) states it
    claim:
      - >
        all(holds("none all", w, p) == (A not in tokens(w) and not (matrix in p and w == N))
            for w in worlds for p in parses)
      - >
        all(holds("some none", w, p) == (N in tokens(w) and not ((outer in p or matrix in p) and w == N))
            for w in worlds for p in parses)
      - >
        all(holds("some all", w, p) == (A in tokens(w) and not ((outer in p or matrix in p) and w == A))
            for w in worlds for p in parses)
      - >
        all(holds("all some", w, p) == (w == S if inner in p else N not in tokens(w) and not (matrix in p and w == A))
            for w in worlds for p in parses)
      - >
        all(holds("some some", w, p) == (S in tokens(w) and not (outer in p and w == S) if inner in p
                                         else N in tokens(w) and w != N if outer in p
                                         else w == "N S" if matrix in p else w != N)
            for w in worlds for p in parses)
      - all(holds("all none", w, p) == (w == N) and holds("all all", w, p) == (w == A) for w in worlds for p in parses)
