description: >
  "Anne" and "Anne or both" are true of the same worlds. Doubt over whether a name means "only" lets the longer one
  signal ignorance.
source: >
  Bergen, Levy and Goodman (2016). The numbers after ~= are rounded from WebPPL, run by exact enumeration on
  Probabilistic Language Understanding, chapter 8, last program. The other claims are ours.
scene: ../../scenes/textbook/lexical_uncertainty.yaml
findings:
  speaker: S1("Anne or both" | [A, AB], plain) ~= 0.173996
  short_answer: L1([A], _ | Anne) ~= 0.866858
  long_answer: L1([A, AB], _ | "Anne or both") ~= 0.616588
  disjunction: L1([A, B], _ | "Anne or Bob") ~= 0.654951
  lexicon: L1(_, exhaustive | "Anne or both") ~= 0.555726
  short_answer_is_exhaustive:
    says: >
      "Anne" suggests a speaker who knows that it was Anne alone.
    claim: argmax(L1(*, _ | Anne)) == [[A]]
  long_answer_signals_ignorance:
    says: >
      "Anne or both" suggests a speaker who cannot tell which.
    claim: argmax(L1(*, _ | "Anne or both")) == [[A, AB]]
  names_are_symmetric: L1([A], _ | Anne) == L1([B], _ | Bob)
  plain_meanings_differ:
    says: In the plain lexicon the two answers are synonyms.
    claim: any(L0(w | Anne, plain) != L0(w | "Anne or both", plain) for w in worlds)
    expect: refuted
