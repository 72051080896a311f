description: How many horses jumped, a sentence with two scopes, and contexts that favor a question or a reading.
source: Scontras and Pearl (2021), When pragmatics matters more for truth-value judgments
parameters: {horses: 2, rate: 0.1, surface_weight: 1}
worlds: range(0, horses)
prior: choose(horses, w) * rate^w * (1 - rate)^(horses - w)
utterances: [sentence, silence]
domains:
  scopes: [surface, inverse]
  questions: [how_many, all_jumped, none_jumped, exactly_two, at_least_two]
  # A context favours one question, bans inverse scope, or reads "two" as "at least two".
  contexts: [plain, how_many, all_jumped, none_jumped, surface_only, at_least]
define:
  two(n, c): n >= 2 if c == at_least else n == 2
  holds(scope, w, c):
    surface: two(horses - w, c)
    inverse: not two(w, c)
  answer(q, w): {how_many: w, all_jumped: w == horses, none_jumped: w == 0, exactly_two: w == 2, at_least_two: w >= 2}
  scope_weight(scope, c): {surface: surface_weight, inverse: c != surface_only}
  question_weight(q, c): {exactly_two: horses > 2, at_least_two: horses > 2, else: 18 if q == c else 1}
agents:
  L0(w | u, scope in scopes, c in contexts): u == silence or holds(scope, w, c)
  S1(u | w, scope in scopes, q in questions, c in contexts): >
    sum(L0(x | u, scope, c) for x in worlds if answer(q, x) == answer(q, w))^alpha
  L1(w | u, c in contexts): >
    prior(w)
    * sum(scope_weight(s, c) * question_weight(q, c) * S1(u | w, s, q, c) for s in scopes for q in questions)
  # The context is a given, not a parameter, so that one claim can compare two contexts.
  S2(u | w, c in contexts): L1(w | u, c)
