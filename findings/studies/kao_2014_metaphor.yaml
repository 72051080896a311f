description: A listener who hears "John is a whale" keeps John a person and gives him the features of a whale.
source: >
  The model of Kao, Bergen and Goodman (2014), with invented priors. The claims are ours. The numbers after ~= are
  rounded from a separate Python script of the same equations, and are not the paper's.
scene: ../../scenes/studies/kao_2014_metaphor.yaml
findings:
  category: p_person(whale) ~= 0.983131
  features:
    claim:
      - p_feature(large, whale) ~= 0.591144
      - p_feature(graceful, whale) ~= 0.563390
      - p_feature(majestic, whale) ~= 0.456960
  size_when_asked:
    with: {size_interest: 3}
    claim: p_feature(large, whale) ~= 0.746077
  metaphor_is_not_taken_literally:
    says: Called a whale, John is still almost surely a person.
    claim: p_person(whale) > 0.95
  metaphor_conveys_several_features:
    says: One word raises all three features above their rates among people.
    claim: all(p_feature(g, whale) > rate(person, g) for g in goals)
  question_sharpens_the_metaphor:
    says: When size is at issue, "whale" says more about size.
    claim: at(p_feature(large, whale), size_interest=3) > p_feature(large, whale)
  literal_listener_gets_the_metaphor:
    says: The literal listener concludes that John is a whale.
    claim: any(L0(w | whale) > 0 for w in worlds if w.category == person)
    expect: refuted
