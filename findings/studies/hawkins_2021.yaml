description: >
  Shape alone picks out the target among the objects in view, but the listener also sees a hidden object that shares
  each feature with chance 1/4. Allowing for it makes longer descriptions useful, at a price.
source: >
  Hawkins, Gweon and Goodman (2021), The division of labor in communication. The claims are theorems that linglib
  (commit 2ee23a02a) proved in Lean, unless they give another source.
scene: ../../scenes/studies/hawkins_2021.yaml
findings:
  in_view_shape_identifies: L1_ego(target | shape) > L1_ego(similar | shape)
  in_view_detail_adds_nothing: L1_ego(target | "shape colour texture") == L1_ego(target | shape)
  in_view_speaker_is_indifferent:
    says: A speaker who ignores the hidden object gains nothing by detail.
    claim: S1_ego("shape colour texture" | target) == S1_ego(shape | target)
  shape_still_helps: L1(target | shape) > L1(similar | shape)
  two_features_help_more: L1(target | "shape colour") > L1(target | shape)
  three_features_help_more: L1(target | "shape colour texture") > L1(target | shape)
  hidden_rival_calls_for_detail:
    says: If the hidden object has the target's shape, the full description is better.
    claim: S1("shape colour texture" | target, [shape]) > S1(shape | target, [shape])
  no_rival_no_preference: S1("shape colour texture" | target, []) == S1(shape | target, [])
  free_effort_pays:
    says: Allowing for the hidden object improves accuracy.
    claim: benefit(1, 0) > benefit(0, 0)
  dear_effort_does_not: benefit(0, 1/2) > benefit(1, 1/2)
  even_cheap_effort_does_not:
    says: The gain is less than 1/50.
    claim: benefit(0, 1/50) > benefit(1, 1/50)
  full_description_is_certain:
    says: The hidden object may match in every feature, so no description is certain.
    source: A control of ours, not credited to linglib
    claim: L1(target | "shape colour texture") == 1
    expect: refuted
