description: >
  The listener infers a height together with the threshold of "tall" or "short", given a comparison class.
source: >
  Lassiter and Goodman (2017), Adjectival vagueness in a Bayesian model of interpretation. The claims are theorems
  that linglib (commit 2ee23a02a) proved in Lean, unless they give another source.
scene: ../../scenes/studies/lassiter_goodman_2017.yaml
findings:
  tall_8_over_2:
    says: >
      "Tall" shifts belief to greater heights.
    claim: L1(8, _ | tall, people) > L1(2, _ | tall, people)
  tall_7_over_3: L1(7, _ | tall, people) > L1(3, _ | tall, people)
  short_2_over_8: L1(2, _ | short, people) > L1(8, _ | short, people)
  short_3_over_7: L1(3, _ | short, people) > L1(7, _ | short, people)
  tall_threshold_is_not_middling:
    says: A middling threshold would make "tall" not worth its cost.
    claim: L1(_, 7 | tall, people) > L1(_, 4 | tall, people)
  tall_threshold_is_not_extreme:
    says: An extreme threshold would rarely make it true.
    claim: L1(_, 7 | tall, people) > L1(_, 9 | tall, people)
  short_threshold_is_not_high: L1(_, 3 | short, people) > L1(_, 7 | short, people)
  short_threshold_is_not_extreme: L1(_, 3 | short, people) > L1(_, 0 | short, people)
  tall_players_are_taller:
    says: The same word suggests the top height more when said of a player.
    claim: L1(10, _ | tall, players) > L1(10, _ | tall, people)
  short_players_are_less_short: L1(0, _ | short, people) > L1(0, _ | short, players)
  tall_means_tallest:
    says: The top height is not the likeliest reading of "tall".
    source: A control of ours, not credited to linglib
    claim: 10 in argmax(L1(*, _ | tall, people))
    expect: refuted
