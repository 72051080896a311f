description: The shots of three players, sentences with two quantifiers, and two meanings of "some".
source: >
  Potts, Lassiter, Levy and Frank (2016), Embedded implicatures as pragmatic inferences under compositional lexical
  uncertainty
worlds: [N N N, N N S, N N A, N S S, N S A, N A A, S S S, S S A, S A A, A A A]
utterances: [every none, every some, every all, one none, one some, one all, no none, no some, no all, silence]
domains:
  amounts: [N, S, A]
  lexica: [weak, strong]
define:
  # A small compositional semantics: tokens() splits utterances and worlds into their parts.
  hit(shots, lex): {none: [N], all: [A], some: {weak: [S, A], strong: [S]}}
  players(quantifier): {every: 3, one: 1, no: 0}
  holds(u, w, lex): >
    u == silence or count(p for p in tokens(w) if p in hit(tokens(u)[1], lex)) == players(tokens(u)[0])
agents:
  L0(w | u, lex in lexica): holds(u, w, lex)
  S1(u | w, lex in lexica): L0(w | u, lex)^alpha
  L1(w | u): sum(S1(u | w, lex) for lex in lexica)
