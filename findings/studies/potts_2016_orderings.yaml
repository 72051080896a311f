description: >
  Three players each hit none (N), some but not all (S) or all (A) of their shots. How the listener ranks the states
  after "exactly one hit some" and "every player hit some".
source: >
  Potts, Lassiter, Levy and Frank (2016), Embedded implicatures as pragmatic inferences under compositional lexical
  uncertainty, section 6, as linglib (commit 00cb1253a) states it.
scene: ../../scenes/studies/potts_2016.yaml
findings:
  one_some_allows_local_readings:
    says: Under "exactly one", states that are true only if "some" excludes "all" are still possible.
    claim: all(L1(w | "one some") > 0 and L0(w | "one some", weak) == 0 for w in ["N S A", "S A A"])
  one_some_is_likeliest_literal:
    says: The state that is true on both readings still comes first.
    claim: all(L1("N N S" | "one some") > L1(w | "one some") for w in ["N N A", "N S A", "S A A"])
  every_some_puts_three_aces_last:
    says: Of the states where "every some" is true, the one with nothing but aces is the least likely.
    claim: all(L1("A A A" | "every some") < L1(w | "every some") for w in ["S S A", "S A A"])
  fixed_lexicon_misses_the_local_reading:
    says: A speaker who always means the weak "some" uses "every some" more for two aces than for none.
    claim: S1("every some" | "S A A", weak) > S1("every some" | "S S S", weak)
