description: >
  Size alone picks out the small blue pin. If size words are less reliable than color words, adding the color is
  still worthwhile.
source: >
  Degen, Hawkins, Graf, Kreiss and Goodman (2020). The numbers after ~= are rounded from WebPPL, run by exact
  enumeration on Forest, "Overinformativeness", second program, also with each word costing 0.5. The other claims
  are ours.
scene:
  extends: ../../scenes/pins.yaml
  parameters: {alpha: 30, word_cost: 0}
  cost: word_cost
  agents:
    L0(w | u): exp(meaning(u, w))                # the program treats a degree as a log weight
    S1(u | w): L0(w | u)^alpha * exp(-cost(u))   # alpha does not scale the cost
findings:
  literal: L0(small_blue | small) ~= 0.476730
  redundant_color: S1("small blue" | small_blue) ~= 0.788642
  size_alone: S1(small | small_blue) ~= 0.206404
  redundant_size: S1("big red" | big_red) ~= 0.067826
  redundant_color_at_a_cost:
    with: {word_cost: 0.5}
    claim: S1("small blue" | small_blue) ~= 0.693548
  color_is_added:
    says: The speaker adds a color that the listener does not need.
    claim: S1("small blue" | small_blue) > S1(small | small_blue)
  size_is_not:
    says: The speaker leaves out a size that the listener does not need.
    claim: S1("big red" | big_red) < S1(red | big_red)
  equal_fidelity_removes_the_asymmetry:
    says: The asymmetry comes from the reliability of the words alone.
    with: {size_fidelity: 0.99}
    claim: S1("small blue" | small_blue) == S1("big red" | big_red)
  crisp_meanings_suffice:
    says: With true-or-false meanings, the redundant color gains nothing.
    with: {size_fidelity: 1, color_fidelity: 1}
    claim: S1("small blue" | small_blue) > S1(small | small_blue)
    expect: refuted
