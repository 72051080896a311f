description: A usual and an unusual event, a cheap and a costly form, and 25 lexica.
source: Bergen, Levy and Goodman (2016)
parameters: {alpha: 5}
worlds: [usual, unusual]
utterances: [short, long]
prior: {usual: 2, unusual: 1}
cost: {short: 1, long: 2}
domains:
  degrees: [0.01, 0.25, 0.5, 0.75, 0.99]
  lexica: grid(short=degrees, long=degrees)   # how well each form fits the usual event
define:
  fit(u, lex): {short: lex.short, long: lex.long}
agents:
  L0(w | u, lex in lexica): prior(w) * (fit(u, lex) if w == usual else 1 - fit(u, lex))
  # Here alpha does not scale the cost.
  S1(u | w, lex in lexica): L0(w | u, lex)^alpha * exp(-cost(u))
  # A latent variable that no claim asks about can be summed out inside the score.
  L1(w | u): prior(w) * sum(S1(u | w, lex) for lex in lexica)
  S2(u | w): L1(w | u)^alpha * exp(-cost(u))
