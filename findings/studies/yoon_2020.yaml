description: >
  Polite feedback on work worth 0 to 3 hearts. The first speaker trades truth (weight phi) against kindness; the
  second also cares which weight the listener will credit them with.
source: >
  Yoon, Tessler, Goodman and Frank (2020), Polite speech emerges from competing social goals. The claims are
  theorems that linglib (commit 2ee23a02a) proved in Lean, unless they give another source.
scene: ../../scenes/studies/yoon_2020.yaml
findings:
  terrible_0_over_1: L1(0, _ | terrible) > L1(1, _ | terrible)
  terrible_0_over_3: L1(0, _ | terrible) > L1(3, _ | terrible)
  bad_1_over_0: L1(1, _ | bad) > L1(0, _ | bad)
  bad_1_over_3: L1(1, _ | bad) > L1(3, _ | bad)
  good_2_over_0: L1(2, _ | good) > L1(0, _ | good)
  good_2_over_3: L1(2, _ | good) > L1(3, _ | good)
  amazing_3_over_0: L1(3, _ | amazing) > L1(0, _ | amazing)
  amazing_3_over_2: L1(3, _ | amazing) > L1(2, _ | amazing)
  not_terrible_1_over_0: L1(1, _ | "not terrible") > L1(0, _ | "not terrible")
  not_bad_2_over_3: L1(2, _ | "not bad") > L1(3, _ | "not bad")
  truthful_speaker_is_blunt:
    says: A first speaker who cares only for truth prefers "terrible" for the worst work.
    claim: S1(terrible | 0, 1) > S1("not terrible" | 0, 1)
  slightly_truthful_speaker_is_blunt: S1(terrible | 0, 1/4) > S1("not terrible" | 0, 1/4)
  flatterer_negates:
    says: One who cares only for kindness prefers "not terrible".
    claim: S1("not terrible" | 0, 0) > S1(terrible | 0, 0)
  flatterer_praises: S1(amazing | 3, 0) > S1(good | 3, 0)
  truthful_speaker_praises: S1(amazing | 3, 1) > S1("not amazing" | 3, 1)
  informative_goal_is_blunt:
    says: A second speaker who aims to inform prefers "terrible".
    with: {alpha: 4.47, plain_cost: 100/447, negated_cost: 264/447}
    claim: S2(terrible | 0, inform) > S2("not terrible" | 0, inform)
  kind_goal_negates:
    says: One who aims to please prefers "not terrible".
    with: {alpha: 4.47, plain_cost: 100/447, negated_cost: 264/447}
    claim: S2("not terrible" | 0, please) > S2(terrible | 0, please)
  both_goals_negate:
    says: So does one with both aims.
    source: stated but not proved in linglib 2ee23a02a
    with: {alpha: 4.47, plain_cost: 100/447, negated_cost: 264/447}
    claim: S2("not terrible" | 0, both) > S2(terrible | 0, both)
  flatterer_never_lies:
    says: A speaker who cares only for kindness may say what is false.
    source: A control of ours, not credited to linglib
    claim: S1("not terrible" | 0, 0) == 0
    expect: refuted
