# yaml-language-server: $schema=../schemas/findings.json
scene: ../scenes/scalar.yaml
findings:
  some_suggests_not_all:
    says: A speaker who could have said "all" would have, so "some" suggests "not all".
    claim: L1(partial | some) > L1(total | some)
    for_all: alpha > 0
  three_times_in_four: L1(partial | some) == 3/4
  literal_listener_draws_the_implicature:
    claim: L0(partial | some) > L0(total | some)
    expect: refuted
