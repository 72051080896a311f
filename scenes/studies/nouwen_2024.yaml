description: Degrees of warmth from 0 to 6, "warm" with an unknown threshold, and four adverbs that judge a degree.
source: Nouwen (2024), The semantics and probabilistic pragmatics of deadjectival intensifiers
parameters: {alpha: 4}
worlds: range(0, 6)
prior: {0: 1, 1: 5, 2: 10, 3: 20, 4: 10, 5: 5, 6: 1}
utterances: [warm, silence]
cost: {warm: 1}
domains:
  thresholds: range(0, 5)
  adverbs: [horribly, pleasantly, usually, unusually]
define:
  # How far each adverb's quality applies to a degree. 3 is the norm.
  measure(a, w): {horribly: abs(w - 3), unusually: abs(w - 3), pleasantly: 3 - abs(w - 3), usually: 3}
agents:
  L0(w | u, t in thresholds): prior(w) * (u == silence or w > t)
  S1(u | w, t in thresholds): softmax_score(L0(w | u, t), cost(u))
  L1(w | u): prior(w) * sum(S1(u | w, t) for t in thresholds)
