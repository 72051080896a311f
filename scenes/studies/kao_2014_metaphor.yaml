description: John is a person or a whale, with three features. The speaker wants to convey one of them.
source: >
  The equations of Kao, Bergen and Goodman (2014), Formalizing the pragmatics of metaphor understanding, as linglib
  and Forest restate them. The feature priors are invented, and independent; the paper measured its own.
parameters: {alpha: 3, size_interest: 1}
worlds: grid(category=utterances, large=[0, 1], graceful=[0, 1], majestic=[0, 1])
utterances: [whale, person]
prior: category_prior(w.category) * features_given_category(w)
domains:
  goals: [large, graceful, majestic]
define:
  meaning(u, w): u == w.category
  category_prior(c): {whale: 0.01, person: 0.99}
  rate(c, g):   # invented
    whale:  {large: 0.9, graceful: 0.6, majestic: 0.7}
    person: {large: 0.4, graceful: 0.5, majestic: 0.3}
  # w[g] reads the field that g names.
  features_given_category(w): product(rate(w.category, g) if w[g] else 1 - rate(w.category, g) for g in goals)
  interest(g): {large: size_interest, else: 1}
  p_feature(g, u): probability(w[g] for w in L1(* | u))
  p_person(u): probability(w.category == person for w in L1(* | u))
agents:
  # Only the goal's feature has to come across, so a false category can serve.
  S1(u | w, g in goals): sum(L0(v | u) for v in worlds if v[g] == w[g])^alpha
  L1(w | u): prior(w) * sum(interest(g) * S1(u | w, g) for g in goals)
