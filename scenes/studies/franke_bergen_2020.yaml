description: Two nested quantifiers, and parses that put a silent "only" in up to three places.
source: Franke and Bergen (2020), Theory-driven statistical modeling for semantics and pragmatics
parameters: {alpha: 2, model: global_intentions}
worlds: [N, S, A, N S, N A, S A, N S A]
utterances: phrases(quantifiers, quantifiers)
domains:
  quantifiers: [none, some, all]
  sites: [matrix, outer, inner]
  models: [vanilla, lexical_uncertainty, lexical_intentions, global_intentions]
  # A parameter picks the domain, so one scene holds four models and a finding chooses by `with`.
  parses: parses_of(model)
define:
  parses_of(m):
    vanilla: [[]]
    lexical_uncertainty: [[], [outer, inner]]
    lexical_intentions: subsets([outer, inner])
    global_intentions: subsets(sites)
  # The amounts that a quantifier allows, plain or strengthened.
  allows(q, only): {none: [N], all: [A], some: {true: [S], false: [S, A]}}
  amount(xs): A if all(xs) else S if any(xs) else N
  local(u, w, p): >
    amount([kind in allows(tokens(u)[1], inner in p) for kind in tokens(w)]) in allows(tokens(u)[0], outer in p)
  scale(q): {none: [none], else: [some, all]}
  stronger(v, u, p): >
    v != u and all(local(v, w, []) <= local(u, w, p) for w in worlds)
    and any(local(v, w, []) < local(u, w, p) for w in worlds)
  # A matrix "only" denies every stronger alternative.
  exhaustive(u, w, p): >
    local(u, w, p)
    and not any(local(v, w, []) for v in phrases(scale(tokens(u)[0]), scale(tokens(u)[1])) if stronger(v, u, p))
  holds(u, w, p): exhaustive(u, w, p) if matrix in p and any(exhaustive(u, x, p) for x in worlds) else local(u, w, p)
agents:
  L0(w | u, p in parses): holds(u, w, p)
  S1(u | w, p in parses): L0(w | u, p)^alpha
  L1(w, p in parses | u): S1(u | w, p)
