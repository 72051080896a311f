description: >
  A speaker looks at n of three apples and sees k red ones. "Some" implies "not all" only if she looked at every
  apple.
source: >
  Goodman and Stuhlmüller (2013). The numbers after ~= are rounded from WebPPL, run by exact enumeration on
  Probabilistic Language Understanding, chapter 2, last program. The other claims are ours.
scene: ../../scenes/textbook/speaker_knowledge.yaml
findings:
  belief: Belief(3 | 2, 2) ~= 0.800000
  speaker_sees_all: S1(some | 3, 3) ~= 0.340426
  speaker_sees_part: S1(some | 2, 1) ~= 0.999999901
  listener_on_world: L1(3, _, _ | some) ~= 0.496334
  listener_on_access: L1(_, 3, _ | some) ~= 0.271010
  listener_joint: L1(2, 2, 1 | some) ~= 0.106035
  implicature_with_full_access:
    says: From a speaker who saw every apple, "some" makes "all" less likely than its literal meaning does.
    claim: all_red_given_access(3) < L0(3 | some)
  none_with_partial_access:
    says: From a speaker who saw one apple, it does not.
    claim: all_red_given_access(1) > L0(3 | some)
  one_red_apple_seen_is_as_good_as_two:
    says: Either sample leaves the speaker with "some" and silence, at the same odds.
    claim: S1(some | 1, 1) == S1(some | 2, 2)
  some_rules_out_all:
    says: The implicature lowers the chance of "all" but never to 0.
    claim: all_red_given_access(3) == 0
    expect: refuted
  implicature_at_any_base_rate:
    says: The implicature with full access does not depend on how common red apples are.
    source: The range is ours
    claim: all_red_given_access(3) < L0(3 | some)
    for_all: 0 < red_rate < 1
