description: >
  Whether "every horse didn't jump" (two horses) or "two horses didn't jump" (four) is endorsed, as base rates, the
  question at issue and scope vary. A world is the number that jumped; of two horses, "every" is "two".
source: >
  Scontras and Pearl (2021), When pragmatics matters more for truth-value judgments. The claims are theorems that
  linglib (commit 2ee23a02a) proved in Lean, unless they give another source.
scene: ../../scenes/studies/scontras_pearl_2021.yaml
findings:
  heard_as_none_over_one: L1(0 | sentence, plain) > L1(1 | sentence, plain)
  heard_as_one_over_two: L1(1 | sentence, plain) > L1(2 | sentence, plain)
  inverse_scope_admits_one: L1(1 | sentence, plain) > L1(1 | sentence, surface_only)
  low_rate_none_over_one: S2(sentence | 0, plain) > S2(sentence | 1, plain)
  low_rate_one_over_two: S2(sentence | 1, plain) > S2(sentence | 2, plain)
  low_rate_rejects_one:
    says: When horses rarely jump, the sentence is mostly rejected if one of two did.
    claim: S2(sentence | 1, plain) < 1/2
  even_rate_none_over_one:
    with: {rate: 0.5}
    claim: S2(sentence | 0, plain) > S2(sentence | 1, plain)
  even_rate_one_over_two:
    with: {rate: 0.5}
    claim: S2(sentence | 1, plain) > S2(sentence | 2, plain)
  high_rate_none_over_one:
    with: {rate: 0.9}
    claim: S2(sentence | 0, plain) > S2(sentence | 1, plain)
  high_rate_one_over_two:
    with: {rate: 0.9}
    claim: S2(sentence | 1, plain) > S2(sentence | 2, plain)
  supportive_none_over_one:
    with: {rate: 0.9}
    claim: S2(sentence | 0, all_jumped) > S2(sentence | 1, all_jumped)
  supportive_one_over_two:
    with: {rate: 0.9}
    claim: S2(sentence | 1, all_jumped) > S2(sentence | 2, all_jumped)
  asking_how_many_helps:
    with: {rate: 0.5}
    claim: S2(sentence | 1, how_many) > S2(sentence | 1, none_jumped)
  asking_about_all_helps_more:
    says: It is endorsed most when the question is whether all jumped.
    with: {rate: 0.5}
    claim: S2(sentence | 1, all_jumped) > S2(sentence | 1, how_many)
  exact_two_is_endorsed:
    says: With four horses of which two jumped, "two horses didn't jump" is endorsed.
    with: {horses: 4, surface_weight: 9}
    claim: S2(sentence | 2, plain) > 1/2
  at_least_two_is_rejected:
    with: {horses: 4, surface_weight: 9}
    claim: S2(sentence | 2, at_least) < 1/2
  exact_beats_at_least:
    says: It is endorsed more if "two" is exact than if it means "at least two".
    with: {horses: 4, surface_weight: 9}
    claim: S2(sentence | 2, plain) > S2(sentence | 2, at_least)
  high_rate_still_rejects_one:
    says: A high base rate and the right question end the rejection.
    source: A control of ours, not credited to linglib
    with: {rate: 0.9}
    claim: S2(sentence | 1, all_jumped) < 1/2
    expect: refuted
  higher_rate_raises_endorsement:
    says: The more often horses jump, the more the sentence is endorsed when one of two did.
    source: Scontras and Pearl (2021), Figure 2, as linglib (commit 019eaac9b) states it
    claim: >
      S2(sentence | 1, plain) < at(S2(sentence | 1, plain), rate=0.5) < at(S2(sentence | 1, plain), rate=0.9)
  scope_is_idle_when_asking_about_all:
    says: If the question is whether all jumped, both scopes give the same speaker.
    source: Scontras and Pearl (2021), Figure 3, as linglib (commit 019eaac9b) states it
    claim: >
      all(S1(sentence | w, surface, all_jumped, plain) == S1(sentence | w, inverse, all_jumped, plain) for w in worlds)
  numeral_readings_agree_on_two_horses:
    says: With two horses it makes no difference whether "two" is exact.
    source: Scontras and Pearl (2021), section 4.2.1, as linglib (commit 019eaac9b) states it
    claim: all(S2(sentence | w, at_least) == S2(sentence | w, plain) for w in worlds)
