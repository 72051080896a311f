description: >
  A second speaker also cares how honest she appears. Wanting to seem both kind and truthful, she says "not
  terrible".
source: >
  Yoon, Tessler, Goodman and Frank (2020). The numbers after ~= are rounded from WebPPL, run by exact enumeration on
  Probabilistic Language Understanding, chapter 9, last program. The other claims are ours.
scene: ../../scenes/textbook/self_presentation.yaml
findings:
  listener: L1(0, _ | "not terrible") ~= 0.342982
  informing: S2(terrible | 0, inform) ~= 0.504842
  pleasing: S2("not terrible" | 0, please) ~= 0.185251
  doing_both: S2("not terrible" | 0, both) ~= 0.299106
  negation: p_negation(both) ~= 0.609652
  mixed_aims_bring_negation:
    says: A speaker who wants to be both kind and informative negates more than one who only informs.
    claim: p_negation(both) > p_negation(inform)
  favorite_is_indirect:
    says: Of the worst work, that speaker most often says "not terrible".
    claim: argmax(S2(* | 0, both)) == ["not terrible"]
  pure_flatterer_ignores_the_facts:
    says: With no weight on truth, the first speaker says the same of the worst work and the best.
    claim: all(S1(u | 0, 0) == S1(u | 3, 0) for u in utterances)
  informer_is_indirect_too:
    says: A speaker who aims to inform does not favor "not terrible".
    claim: argmax(S2(* | 0, inform)) == ["not terrible"]
    expect: refuted
