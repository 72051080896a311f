description: Anne, Bob or both; a speaker who may not know which; and two lexica.
source: Bergen, Levy and Goodman (2016)
parameters: {alpha: 5}
worlds: [A, B, AB]
utterances: [Anne, Bob, both, Anne or Bob, Anne or both, Bob or both, Anne or Bob or both]
cost: {or: 0.2, both: 0.1}
domains:
  lexica: [plain, exhaustive]
  # A belief is the list of worlds that the speaker thinks possible.
  beliefs: "[b for b in subsets(worlds) if count(b) > 0]"
  expertise: range(0, 3)
define:
  denotes(word, lex):
    Anne: {plain: [A, AB], exhaustive: [A]}
    Bob: {plain: [B, AB], exhaustive: [B]}
    both: [AB]
agents:
  Belief(b in beliefs | k in expertise): exp(-k * count(b))
  L0(w | u, lex in lexica): any(w in denotes(word, lex) for word in tokens(u) if word != "or")
  # log(0) is minus infinity, so the speaker never says what might be false.
  S1(u | b in beliefs, lex in lexica): exp(alpha * (mean(log(L0(w | u, lex)) for w in b) - cost(u)))
  L1(b in beliefs, lex in lexica | u): sum(Belief(b | k) for k in expertise) * S1(u | b, lex)
