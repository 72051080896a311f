description: A reference game with salience, costly color words, and switches for the variants of each agent.
source: Qing and Franke (2015), Variations on a Bayesian theme
# True-or-false parameters switch between the variants of a model.
parameters: {colour_cost: 1/2, aims_at_choice: false, salient_L0: false, salient_L1: false}
worlds:
  green_square: {colour: green, shape: square, salience: 71}
  green_circle: {colour: green, shape: circle, salience: 30}
  blue_circle: {colour: blue, shape: circle, salience: 139}
cost: {green: colour_cost, blue: colour_cost}
define:
  payoff(p): p if aims_at_choice else log(p)
agents:
  L0(w | u): meaning(u, w) * (w.salience if salient_L0 else 1)
  S1(u | w): exp(alpha * (payoff(L0(w | u)) - cost(u)))
  L1(w | u): S1(u | w) * (w.salience if salient_L1 else 1)
