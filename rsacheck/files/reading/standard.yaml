# Every scene extends this one. A scene's own entry replaces the entry of the same name.
parameters:
  alpha: 1
define:
  softmax_score(p, c): p^alpha * exp(-alpha * c) if p > 0 else 0
  viable(prefix): count(u for u in completions(prefix) if any(meaning(u, w) > 0 for w in worlds))
  extension(prefix, w): >
    sum(meaning(u, w) for u in completions(prefix)) / viable(prefix) if viable(prefix) > 0 else 0
agents:
  L0(w | u): prior(w) * meaning(u, w)
  S{n}(u | w): softmax_score(L{n-1}(w | u), cost(u))
  L{n}(w | u): prior(w) * S{n}(u | w)
  L0_word(w | prefix, word): prior(w) * extension(append(prefix, word), w)
  S{n}_word(word | prefix, w): >
    softmax_score(L{n-1}_word(w | prefix, word), cost(word)) if extension(prefix, w) > 0
    else viable(append(prefix, word)) > 0
  L{n}_word(w | prefix, word): prior(w) * S{n}_word(word | prefix, w)
  S{n}_inc(u | w): product(S{n}_word(word | prefix, w) for prefix, word in steps(append(u, STOP)))
  L{n}_inc(w | prefix): >
    prior(w) * product(S{n}_word(word | before, w) for before, word in steps(prefix))
