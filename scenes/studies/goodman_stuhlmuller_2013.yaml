description: Three objects, of which the speaker has seen some, described by quantifiers or by numerals.
source: Goodman and Stuhlmüller (2013), Knowledge and implicature
parameters: {access: 3, numerals: false}
worlds: range(0, 3)
lexicon: {none: w == 0, some: w >= 1, all: w == 3, one: w >= 1, two: w >= 2, three: w >= 3}
utterances: >
  [one, two, three] if numerals else [none, some, all]
domains:
  # A parameter may shape a domain. Here the listener knows how many objects the speaker saw.
  counts: range(0, access)
agents:
  Sees(k in counts | w): choose(w, k) * choose(3 - w, access - k)
  Believes(w | k in counts): prior(w) * Sees(k | w)
  # Where no utterance is sure to be true, this row is empty: the speaker says nothing.
  S1(u | k in counts): exp(alpha * expected(log(L0(w | u)) for w in Believes(* | k)))
  L1(w | u): prior(w) * sum(Sees(k | w) * S1(u | k) for k in counts)
