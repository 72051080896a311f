description: >
  "Every apple isn't red" means none or not all. Whether a speaker endorses it when two of three are red depends on
  the question at issue.
source: >
  Scontras and Pearl (2021). The numbers after ~= are rounded from WebPPL, run by exact enumeration on Probabilistic
  Language Understanding, chapter 4, last program, also with the all-red question at prior 0.9. The other claims are
  ours.
scene: ../../scenes/textbook/scope.yaml
findings:
  speaker: S1(every_not | 2, inverse, all_red) ~= 0.571429
  listener: L1(0, _, _ | every_not) ~= 0.445300
  scope: L1(_, inverse, _ | every_not) ~= 0.620185
  endorsement: S2(every_not | 2) ~= 0.500605
  endorsement_when_all_is_at_issue:
    with: {all_red_interest: 18}
    claim: S2(every_not | 2) ~= 0.619942
  true_but_barely_endorsed:
    says: With two of three apples red the sentence has a true reading, yet is endorsed only about half the time.
    claim: S2(every_not | 2) < 0.51 < S2(every_not | 0)
  the_right_question_helps:
    says: Endorsement rises when the question is whether all are red.
    with: {all_red_interest: 18}
    claim: S2(every_not | 2) > 0.6
  one_and_two_are_alike: S2(every_not | 1) == S2(every_not | 2)
  surface_scope_is_preferred:
    says: The listener does not favor surface scope.
    claim: L1(_, surface, _ | every_not) > L1(_, inverse, _ | every_not)
    expect: refuted
