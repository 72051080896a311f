description: >
  Variants of the reference game: the speaker aims at the listener's belief or at the listener's choice, and the
  literal and pragmatic listeners each may or may not weigh objects by salience.
source: >
  Qing and Franke (2015), Variations on a Bayesian theme. The claims are theorems that linglib (commit 2ee23a02a)
  proved in Lean, unless they give another source.
scene: ../../scenes/studies/qing_franke_2015.yaml
findings:
  unique_shape_wins: S1(square | green_square) > S1(green | green_square)
  unique_colour_wins: S1(blue | blue_circle) > S1(circle | blue_circle)
  cost_favours_the_noun:
    says: Where both words are equally informative, the cheaper noun wins.
    claim: S1(circle | green_circle) > S1(green | green_circle)
  free_words_tie:
    with: {colour_cost: 0}
    claim: S1(circle | green_circle) == S1(green | green_circle)
  circle_means_the_green_one:
    says: The blue circle has a word of its own, so "circle" suggests the green one.
    claim: L1(green_circle | circle) > L1(blue_circle | circle)
  green_means_the_circle: L1(green_circle | green) > L1(green_square | green)
  salience_reverses_circle:
    says: A listener who weighs salience draws the opposite conclusion.
    with: {salient_L1: true}
    claim: L1(blue_circle | circle) > L1(green_circle | circle)
  salience_reverses_green:
    with: {salient_L1: true}
    claim: L1(green_square | green) > L1(green_circle | green)
  choice_green_square:
    with: {aims_at_choice: true}
    claim: S1(square | green_square) > S1(green | green_square)
  choice_green_circle:
    with: {aims_at_choice: true}
    claim: S1(circle | green_circle) > S1(green | green_circle)
  choice_blue_circle:
    says: For a speaker who aims at the choice, the gain from "blue" exactly equals its cost.
    with: {aims_at_choice: true}
    claim: S1(blue | blue_circle) == S1(circle | blue_circle)
  salient_green_square:
    with: {salient_L0: true}
    claim: S1(square | green_square) > S1(green | green_square)
  salient_green_circle:
    with: {salient_L0: true}
    claim: S1(green | green_circle) > S1(circle | green_circle)
  salient_blue_circle:
    with: {salient_L0: true}
    claim: S1(circle | blue_circle) > S1(blue | blue_circle)
  salient_choice_green_square:
    with: {aims_at_choice: true, salient_L0: true}
    claim: S1(square | green_square) > S1(green | green_square)
  salient_choice_green_circle:
    with: {aims_at_choice: true, salient_L0: true}
    claim: S1(circle | green_circle) > S1(green | green_circle)
  salient_choice_blue_circle:
    with: {aims_at_choice: true, salient_L0: true}
    claim: S1(circle | blue_circle) > S1(blue | blue_circle)
  choice_speaker_never_lies:
    says: A speaker who aims at the choice sometimes says what is false.
    source: A control of ours, not credited to linglib
    with: {aims_at_choice: true}
    claim: S1(square | blue_circle) == 0
    expect: refuted
  unique_colour_wins_while_cheap:
    says: The unique color word wins while its cost is below log 2, at any rationality.
    source: The range is ours
    claim: S1(blue | blue_circle) > S1(circle | blue_circle)
    for_all: [alpha > 0, 0 <= colour_cost <= 0.693]
