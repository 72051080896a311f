description: The price of a book, and an adjective with an unknown threshold.
source: Lassiter and Goodman (2013)
parameters: {alpha: 2, effort: 1}
worlds: range(2, 30, 4)
utterances: [expensive, silence]
prior: {2: 1, 6: 2, 10: 3, 14: 4, 18: 4, 22: 3, 26: 2, 30: 1}
cost: effort if word == expensive else 0
domains:
  thresholds: worlds
define:
  mean_price(u): expected(w for w in L1(*, _ | u))
agents:
  # A latent variable is a given of L0 and S1, and an outcome of L1.
  L0(w | u, t in thresholds): prior(w) * (u == silence or w >= t)
  S1(u | w, t in thresholds): softmax_score(L0(w | u, t), cost(u))
  L1(w, t in thresholds | u): prior(w) * S1(u | w, t)
