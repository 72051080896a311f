description: >
  The speaker has looked at some of three objects. The implicatures of "some" and of numerals weaken or vanish when
  the listener knows that the speaker has not seen them all.
source: >
  Goodman and Stuhlmüller (2013), Knowledge and implicature. The claims are theorems that linglib (commit 2ee23a02a)
  proved in Lean, unless they give another source.
scene: ../../scenes/studies/goodman_stuhlmuller_2013.yaml
findings:
  some_implies_not_all:
    says: From a speaker who saw all three, "some" suggests two over three.
    claim: L1(2 | some) > L1(3 | some)
  some_after_seeing_two:
    says: From one who saw only two, it does not.
    with: {access: 2}
    claim: L1(2 | some) <= L1(3 | some)
  some_after_seeing_one:
    with: {access: 1}
    claim: L1(2 | some) <= L1(3 | some)
  two_implies_not_three:
    says: A numeral gets its exact reading in the same way.
    with: {numerals: true}
    claim: L1(2 | two) > L1(3 | two)
  one_implies_not_two:
    with: {numerals: true}
    claim: L1(1 | one) > L1(2 | one)
  one_implies_not_three:
    with: {numerals: true}
    claim: L1(1 | one) > L1(3 | one)
  two_after_seeing_two:
    with: {numerals: true, access: 2}
    claim: L1(2 | two) <= L1(3 | two)
  one_after_seeing_two_allows_two:
    with: {numerals: true, access: 2}
    claim: L1(1 | one) <= L1(2 | one)
  one_after_seeing_two_implies_not_three:
    says: Partial knowledge leaves a partial implicature.
    with: {numerals: true, access: 2}
    claim: L1(1 | one) > L1(3 | one)
  one_after_seeing_one_allows_two:
    with: {numerals: true, access: 1}
    claim: L1(1 | one) <= L1(2 | one)
  one_after_seeing_one_allows_three:
    with: {numerals: true, access: 1}
    claim: L1(1 | one) <= L1(3 | one)
  implicature_survives_ignorance:
    says: The implicature is gone when the speaker saw one object.
    source: A control of ours, not credited to linglib
    with: {access: 1}
    claim: L1(2 | some) > L1(3 | some)
    expect: refuted
