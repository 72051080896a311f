description: Heights from 0 to 10 in two comparison classes, and "tall" and "short" with an unknown threshold.
source: Lassiter and Goodman (2017), Adjectival vagueness in a Bayesian model of interpretation
parameters: {alpha: 4}
worlds: range(0, 10)
utterances: [tall, short, silence]
cost: {tall: 2, short: 2}
domains:
  thresholds: range(0, 9)
  classes: [people, players]
define:
  # A prior that depends on context: a list of weights for each class, indexed by the world.
  heights(c):
    people: [1, 2, 5, 10, 15, 20, 15, 10, 5, 2, 1]
    players: [0, 0, 1, 2, 5, 10, 15, 20, 15, 10, 5]
  holds(u, w, t): {tall: w > t, short: w < t, silence: true}
agents:
  L0(w | u, t in thresholds, c in classes): heights(c)[w] * holds(u, w, t)
  S1(u | w, t in thresholds, c in classes): softmax_score(L0(w | u, t, c), cost(u))
  L1(w, t in thresholds | u, c in classes): heights(c)[w] * S1(u | w, t, c)
