description: How priors, costs and rationality decide what is said and understood in a reference game.
source: >
  The models are those of Frank and Goodman (2012), Qing and Franke (2015) and Cohn-Gordon, Goodman and Potts (2019).
  The claims are ours.
scenes:
  any_prior:
    extends: ../../scenes/reference_game.yaml
    # Weights relative to the blue square's, so positive values cover every prior that excludes no object.
    parameters: {p: 1, q: 1}
    prior: {blue_square: 1, blue_circle: p, green_square: q}
  priced:
    extends: ../../scenes/reference_game.yaml
    parameters: {price: 0}
    cost: {circle: price}
  variants: ../../scenes/studies/qing_franke_2015.yaml
  dresses:
    extends: ../../scenes/dresses.yaml
    parameters: {price: 0}
    cost: price
findings:
  speaker_excludes_the_likelier_rival:
    says: Of two true words, the speaker prefers the one that rules out the likelier rival.
    scene: any_prior
    claim: (S1(blue | blue_square) > S1(square | blue_square)) == (prior(green_square) > prior(blue_circle))
    for_all: [alpha > 0, p > 0, q > 0]
  implicature_unless_the_circle_is_expected:
    says: Reasoning about the speaker moves "blue" toward the square exactly when the circle's prior is below 1/2.
    scene: any_prior
    claim: (L1(blue_square | blue) > L0(blue_square | blue)) == (prior(blue_circle) < 1/2)
    for_all: [alpha > 0, p > 0, q > 0]
  implicature_needs_a_cheap_alternative:
    says: >
      "Blue" suggests the square exactly when "circle" costs less than the log 2 of information that it adds.
    scene: priced
    claim: (L1(blue_square | blue) > L1(blue_circle | blue)) == (price < log(2))
    for_all: [alpha > 0, price >= 0]
  second_listener_is_surer:
    says: One more level of reasoning strengthens the implicature.
    scene: priced
    claim: L2(blue_square | blue) > L1(blue_square | blue)
    for_all: alpha > 0
  salience_against_rationality:
    says: Salience outweighs the implicature of "circle" exactly when 2^alpha is below 124/15.
    scene: variants
    with: {salient_L1: true, colour_cost: 0}
    claim: (L1(blue_circle | circle) > L1(green_circle | circle)) == (alpha < log2(124/15))
    for_all: alpha > 0
  two_goals_disagree_between_two_costs:
    says: >
      For a cost from 1/2 up to log 2, and no other, a speaker who aims at belief prefers the unique color word and one
      who aims at choice does not.
    scene: variants
    claim: >
      (S1(blue | blue_circle) > S1(circle | blue_circle)
       and at(S1(blue | blue_circle) <= S1(circle | blue_circle), aims_at_choice=true))
      == (1/2 <= colour_cost < log(2))
    for_all: [alpha > 0, colour_cost >= 0]
  speakers_disagree_below_log_2:
    says: >
      At alpha = 1 the incremental speaker prefers "dress" at any price. The global one disagrees exactly when a word
      costs less than log 2.
    scene: dresses
    claim:
      - S1_inc(dress | R1) > S1_inc("red dress" | R1)
      - (S1("red dress" | R1) > S1(dress | R1)) == (price < log(2))
    for_all: price >= 0
