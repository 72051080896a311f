description: >
  One word picks out one of three objects. Salience and word costs are off unless a finding turns them on.
source: >
  Frank and Goodman (2012). The numbers after ~= are rounded from WebPPL, run by exact enumeration on Probabilistic
  Language Understanding, chapter 1, last program, with its prior, cost and alpha set as in each finding. The other
  claims are ours.
scene:
  extends: ../../scenes/reference_game.yaml
  # A prior is an expression in w, and a cost an expression in word.
  parameters: {salience: 1, shape_cost: 0}
  prior: salience if w == blue_circle else 1
  cost: shape_cost if word in [square, circle] else 0
findings:
  speaker: S1(circle | blue_circle) ~= 0.666667
  listener: L1(blue_square | blue) ~= 0.600000
  literal: L0(blue_square | blue) ~= 0.500000
  ambiguous_word: S1(blue | blue_circle) ~= 0.333333
  salient_and_costly:
    with: {salience: 3, shape_cost: 0.5, alpha: 2}
    claim:
      - L0(blue_circle | blue) ~= 0.750000
      - S1(circle | blue_circle) ~= 0.395408
      - L1(blue_square | blue) ~= 0.182389
      - L1(blue_square | square) ~= 0.876071
  implicature:
    says: The circle has a word of its own, so "blue" suggests the square.
    claim: L1(blue_square | blue) > L1(blue_circle | blue)
  salience_can_override:
    says: If the circle is three times as salient, "blue" suggests it after all.
    with: {salience: 3}
    claim: L1(blue_circle | blue) > L1(blue_square | blue)
  color_and_shape_are_symmetric: L1(blue_square | blue) == L1(blue_square | square)
  literal_listener_draws_the_implicature:
    says: The literal listener is torn between the two blue objects.
    claim: L0(blue_square | blue) > L0(blue_circle | blue)
    expect: refuted
  blue_favors_the_square_below_double_salience:
    says: While the circle is less than twice as salient, reasoning about the speaker moves "blue" toward the square.
    source: The range is ours
    claim: L1(blue_square | blue) > L0(blue_square | blue)
    for_all: [0 < salience < 2, alpha > 0]
