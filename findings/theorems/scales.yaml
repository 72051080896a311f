description: How priors and costs bear on quantifiers, numerals, vague adjectives and scope.
source: >
  The models are those of Goodman and Stuhlmüller (2013), Kennedy (2015), Lassiter and Goodman (2017) and Scontras and
  Pearl (2021). The claims are ours.
scenes:
  knowledge:
    extends: ../../scenes/studies/goodman_stuhlmuller_2013.yaml
    # Weights relative to that of world 0, so positive values cover every prior that excludes no world.
    parameters: {w1: 1, w2: 1, w3: 1}
    prior: {0: 1, 1: w1, 2: w2, 3: w3}
  numerals:
    extends: ../studies/kennedy_2015.yaml::lower
    parameters: {w3: 1, w4: 1, w5: 1, price: 0}
    prior: {0: 1, 1: 1, 2: 1, 3: w3, 4: w4, 5: w5}
    cost: {more than three: price, at least three: price}
  heights:
    extends: ../../scenes/studies/lassiter_goodman_2017.yaml
    parameters: {price: 2}
    cost: {tall: price, short: price}
  horses:
    extends: ../../scenes/studies/scontras_pearl_2021.yaml
    parameters: {higher_rate: 1/2}
findings:
  full_knowledge_lowers_all:
    says: Under every prior, "some" from a speaker who saw everything makes "all" less likely than its meaning does.
    scene: knowledge
    claim: L1(3 | some) < L0(3 | some)
    for_all: [alpha > 0, w1 > 0, w2 > 0, w3 > 0]
  partial_knowledge_raises_all:
    says: From a speaker who saw only one object or two, it makes "all" likelier.
    scene: knowledge
    claim:
      - at(L1(3 | some) > L0(3 | some), access=1)
      - at(L1(3 | some) > L0(3 | some), access=2)
    for_all: [alpha > 0, w1 > 0, w2 > 0, w3 > 0]
  seeing_two_leaves_the_prior_odds:
    says: If the speaker saw two objects, "some" leaves the odds of two against three as they were.
    scene: knowledge
    with: {access: 2}
    claim: L1(2 | some) / L1(3 | some) == w2 / w3
    for_all: [alpha > 0, w1 > 0, w2 > 0, w3 > 0]
  at_least_lowers_three_unless_it_is_expected:
    says: >
      Reasoning about the speaker moves "at least three" away from 3 exactly when 3 was less likely than all the higher
      numbers together.
    scene: numerals
    claim: (L1(3 | "at least three") < L0(3 | "at least three")) == (w3 < w4 + w5)
    for_all: [alpha > 0, w3 > 0, w4 > 0, w5 > 0]
  at_least_leans_upward_at_any_price:
    says: No cost of modifying a numeral undoes the lean toward 4.
    scene: numerals
    claim: L1(4 | "at least three") > L1(3 | "at least three")
    for_all: [alpha > 0, price >= 0]
  tall_is_said_when_it_surprises:
    says: >
      Of 86 people, 33 exceed a threshold of 5. "Tall" then beats silence exactly when it costs less than that surprisal.
    scene: heights
    claim: (S1(tall | 10, 5, people) > S1(silence | 10, 5, people)) == (price < log(86/33))
    for_all: [alpha > 0, price >= 0]
  tall_favors_each_greater_height:
    says: Hearing "tall" raises the odds of each height against the one below it.
    scene: heights
    claim: >
      all(L1(w + 1, _ | tall, people) / heights(people)[w + 1] > L1(w, _ | tall, people) / heights(people)[w]
          for w in range(0, 9))
    for_all: [alpha > 0, price >= 0]
  endorsement_falls_with_each_jumper:
    says: Whatever the base rate and the bias in scope, each horse that jumped lowers endorsement.
    scene: horses
    claim: S2(sentence | 0, plain) > S2(sentence | 1, plain) > S2(sentence | 2, plain)
    for_all: [alpha > 0, 0 < rate < 1, surface_weight > 0]
  endorsement_rises_with_the_base_rate:
    says: Of any two base rates, the higher gives more endorsement when one horse of two jumped.
    scene: horses
    claim: S2(sentence | 1, plain) < at(S2(sentence | 1, plain), rate=higher_rate)
    for_all: [alpha > 0, 0 < rate < 1, rate < higher_rate < 1]
