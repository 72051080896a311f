description: >
  One-word reference to one of three objects. In the scene share_m_n, m objects have the target's colour and n its
  shape.
source: >
  Frank and Goodman (2012), Predicting pragmatic reasoning in language games. The claims are theorems that linglib
  (commit 2ee23a02a) proved in Lean, unless they give another source.
scenes:
  # With several scenes, a claim names the one it means: example.L1(...).
  example: ../../scenes/reference_game.yaml
  share_1_1:
    worlds: [target, a, b]
    lexicon: {blue: [target], green: [a], red: [b], square: [target], circle: [a], star: [b]}
  share_1_2:
    worlds: [target, a, b]
    lexicon: {blue: [target], green: [a], red: [b], square: [target, b], circle: [a]}
  share_1_3:
    worlds: [target, a, b]
    lexicon: {blue: [target], green: [a], red: [b], square: [target, a, b]}
  share_2_2_together:
    worlds: [target, a, b]
    lexicon: {blue: [target, a], red: [b], square: [target, a], star: [b]}
  share_2_2_apart:
    worlds: [target, a, b]
    lexicon: {blue: [target, a], red: [b], square: [target, b], circle: [a]}
  share_2_3:
    worlds: [target, a, b]
    lexicon: {blue: [target, a], red: [b], square: [target, a, b]}
  share_3_3:
    worlds: [target, a, b]
    lexicon: {blue: [target, a, b], square: [target, a, b]}
findings:
  square_means_the_blue_one:
    says: The green square has a word of its own, so "square" suggests the blue one.
    claim: example.L1(blue_square | square) > example.L1(green_square | square)
  blue_means_the_square_one: example.L1(blue_square | blue) > example.L1(blue_circle | blue)
  green_is_unambiguous: example.L1(green_square | green) > example.L1(blue_square | green)
  circle_is_unambiguous: example.L1(blue_circle | circle) > example.L1(blue_square | circle)
  speaker_picks_the_rare_colour:
    says: The speaker prefers the word that fits fewer objects.
    claim: example.S1(green | green_square) > example.S1(square | green_square)
  speaker_picks_the_rare_shape: example.S1(circle | blue_circle) > example.S1(blue | blue_circle)
  equally_common_words_tie: example.S1(blue | blue_square) == example.S1(square | blue_square)
  colour_identifies_1_1: share_1_1.L1(target | blue) > share_1_1.L1(a | blue)
  colour_identifies_1_2: share_1_2.L1(target | blue) > share_1_2.L1(a | blue)
  colour_identifies_1_3: share_1_3.L1(target | blue) > share_1_3.L1(a | blue)
  shape_ties_1_2: share_1_2.L1(target | square) == share_1_2.L1(b | square)
  shape_ties_1_3: share_1_3.L1(target | square) == share_1_3.L1(a | square)
  twins_tie_2_2: share_2_2_together.L1(target | blue) == share_2_2_together.L1(a | blue)
  twins_tie_2_3: share_2_3.L1(target | blue) == share_2_3.L1(a | blue)
  triplets_tie_3_3: share_3_3.L1(target | blue) == share_3_3.L1(a | blue)
  implicature_2_2:
    says: Both of the target's words are ambiguous, but its rival for "blue" has a better word.
    claim: share_2_2_apart.L1(target | blue) > share_2_2_apart.L1(a | blue)
  literal_listener_draws_the_implicature:
    says: The literal listener is torn between the two squares.
    source: A control of ours, not credited to linglib
    claim: example.L0(blue_square | square) > example.L0(green_square | square)
    expect: refuted
  square_means_the_blue_one_at_any_alpha:
    says: The inference needs no particular rationality.
    source: The range is ours
    claim: example.L1(blue_square | square) > example.L1(green_square | square)
    for_all: alpha > 0
  size_principle:
    says: The speaker chooses a true word in inverse proportion to the number of objects that it fits.
    source: Frank and Goodman (2012), equation 2, as linglib (commit 0d3888674) states it, applied to each target
    claim:
      - share_1_1.S1(blue | target) == share_1_1.S1(square | target) == 1/2
      - share_1_2.S1(blue | target) == 2 * share_1_2.S1(square | target) == 2/3
      - share_1_3.S1(blue | target) == 3 * share_1_3.S1(square | target) == 3/4
      - share_2_2_together.S1(blue | target) == share_2_2_together.S1(square | target) == 1/2
      - share_2_2_apart.S1(blue | target) == share_2_2_apart.S1(square | target) == 1/2
      - 2 * share_2_3.S1(blue | target) == 3 * share_2_3.S1(square | target) == 6/5
      - share_3_3.S1(blue | target) == share_3_3.S1(square | target) == 1/2
