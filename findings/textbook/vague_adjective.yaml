description: >
  "Expensive" means at or above an unknown threshold. The listener infers price and threshold together.
source: >
  Lassiter and Goodman (2013). The numbers after ~= are rounded from WebPPL, run by exact enumeration on
  Probabilistic Language Understanding, chapter 5, the book program, also with the adjective's cost doubled. The
  other claims are ours.
scene: ../../scenes/textbook/vague_adjective.yaml
findings:
  speaker: S1(expensive | 26, 22) ~= 0.600595
  price: L1(22, _ | expensive) ~= 0.222506
  threshold: L1(_, 18 | expensive) ~= 0.165328
  mean: mean_price(expensive) ~= 21.349714
  mean_when_costlier:
    with: {effort: 2}
    claim: mean_price(expensive) ~= 23.780065
  expensive_is_above_average:
    says: >
      "Expensive" raises the expected price, and silence lowers it.
    claim: mean_price(expensive) > sum(w * prior(w) for w in worlds) > mean_price(silence)
  threshold_is_high_but_not_extreme:
    says: The likeliest threshold lies above the mean price and below the top one.
    claim: all(16 < t < 30 for t in argmax(L1(_, * | expensive)))
  prices_above_the_threshold_are_alike: S1(expensive | 22, 18) == S1(expensive | 30, 18)
  the_top_price_is_likeliest:
    says: >
      "Expensive" does not suggest the highest price.
    claim: 30 in argmax(L1(*, _ | expensive))
    expect: refuted
