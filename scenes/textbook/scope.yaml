description: How many of three apples are red, a sentence with two scopes, and three questions.
source: Scontras and Pearl (2021)
parameters: {all_red_interest: 1}
worlds: range(0, 3)
utterances: [every_not, silence]
domains:
  scopes: [surface, inverse]
  questions: [how_many, all_red, none_red]
define:
  # Cases nest: first on the utterance, then on the scope.
  holds(u, s, w):
    every_not: {surface: w == 0, inverse: w < 3}
    silence: true
  answer(q, w): {how_many: w, all_red: w == 3, none_red: w == 0}
  interest(q): {all_red: all_red_interest, else: 1}
agents:
  L0(w | u, s in scopes): holds(u, s, w)
  S1(u | w, s in scopes, q in questions): sum(L0(v | u, s) for v in worlds if answer(q, v) == answer(q, w))^alpha
  L1(w, s in scopes, q in questions | u): prior(w) * interest(q) * S1(u | w, s, q)
  # A truth-value judgment is a choice between the sentence and silence. Each _ sums out one outcome.
  S2(u | w): L1(w, _, _ | u)
