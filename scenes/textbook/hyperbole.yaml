description: The price of a kettle, whether its buyer is upset, and five things the buyer may want to convey.
source: Kao, Wu, Bergen and Goodman (2014)
# A grid makes one record for each combination; read its fields as w.price and w.upset.
worlds: grid(price=utterances, upset=[0, 1])
utterances: [50, 51, 500, 501, 1000, 1001, 5000, 5001, 10000, 10001]
prior: price_weight(w.price) * (upset_rate(rough(w.price)) if w.upset else 1 - upset_rate(rough(w.price)))
cost: 0 if word == rough(word) else 1
domains:
  goals: [exact, loose, feeling, exact_and_feeling, loose_and_feeling]
define:
  meaning(u, w): u == w.price
  rough(price): 10 * round(price / 10, 0)
  price_weight(price): {50: 0.4205, 51: 0.3865, 500: 0.0533, 501: 0.0538, 1000: 0.0223,
                        1001: 0.0211, 5000: 0.0112, 5001: 0.0111, 10000: 0.0083, 10001: 0.0120}
  upset_rate(price): {50: 0.3173, 500: 0.7920, 1000: 0.8933, 5000: 0.9524, 10000: 0.9864}
  # A goal, or question under discussion, maps a world to the part of it that matters.
  answer(g, w):
    exact: w.price
    loose: rough(w.price)
    feeling: w.upset
    exact_and_feeling: w
    loose_and_feeling: "[rough(w.price), w.upset]"
  p_price(price, u): probability(w.price == price for w in L1(*, _ | u))
  p_upset(u): probability(w.upset for w in L1(*, _ | u))
agents:
  # The speaker is content with any world that gives the same answer as the true one.
  S1(u | w, g in goals): softmax_score(sum(L0(v | u) for v in worlds if answer(g, v) == answer(g, w)), cost(u))
  L1(w, g in goals | u): prior(w) * S1(u | w, g)
