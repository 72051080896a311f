description: >
  Three players each hit none (N), some but not all (S) or all (A) of their shots. A listener unsure whether "some"
  excludes "all" strengthens it under "every" but not under "no".
source: >
  Potts, Lassiter, Levy and Frank (2016), Embedded implicatures as pragmatic inferences under compositional lexical
  uncertainty. The claims are theorems that linglib (commit 2ee23a02a) proved in Lean, unless they give another
  source.
scene: ../../scenes/studies/potts_2016.yaml
findings:
  no_some_over_one_ace:
    says: Under "no", "some" keeps its weak meaning, so that nobody hit anything.
    claim: L1("N N N" | "no some") > L1("N N A" | "no some")
  no_some_over_two_aces: L1("N N N" | "no some") > L1("N A A" | "no some")
  no_some_over_three_aces: L1("N N N" | "no some") > L1("A A A" | "no some")
  every_some_over_one_ace:
    says: Under "every", "some" is read as "some but not all".
    claim: L1("S S S" | "every some") > L1("S S A" | "every some")
  every_some_over_two_aces: L1("S S S" | "every some") > L1("S A A" | "every some")
  every_some_over_three_aces: L1("S S S" | "every some") > L1("A A A" | "every some")
  no_some_rules_out_aces:
    says: The strong reading under "no" is unlikely, not impossible.
    source: A control of ours, not credited to linglib
    claim: L1("A A A" | "no some") == 0
    expect: refuted
