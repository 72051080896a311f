description: >
  A price may be named to convey the price, roughly the price, or only annoyance. Hyperbole and loose round numbers
  follow.
source: >
  Kao, Wu, Bergen and Goodman (2014). The numbers after ~= are rounded from WebPPL, run by exact enumeration on
  Probabilistic Language Understanding, chapter 3, the full kettle program. The other claims are ours.
scene: ../../scenes/textbook/hyperbole.yaml
findings:
  literal_reading: p_price(10000, 10000) ~= 0.234866
  hyperbolic_reading: p_price(50, 10000) ~= 0.210575
  annoyance: p_upset(10000) ~= 0.952854
  round_number: p_price(501, 500) ~= 0.211965
  sharp_number: p_price(500, 501) ~= 0.144291
  huge_price_is_not_believed:
    says: A kettle said to cost 10000 probably did not.
    claim: p_price(10000, 10000) < 1/2
  huge_price_conveys_annoyance:
    says: Naming a huge price makes it likelier that the speaker is upset.
    claim: p_upset(10000) > sum(prior(w) for w in worlds if w.upset)
  sharp_numbers_are_read_more_exactly:
    says: >
      "501" is taken at its word more often than "500".
    claim: p_price(501, 501) > p_price(500, 500)
  feeling_ignores_price:
    says: A speaker who only wants to convey a feeling talks the same whatever the price.
    claim: >
      all(S1(10000 | v, feeling) == S1(10000 | w, feeling) for v in worlds for w in worlds if v.upset == w.upset)
  literal_listener_gets_hyperbole:
    says: The literal listener never considers a lower price.
    claim: any(L0(w | 10000) > 0 for w in worlds if w.price < 10000)
    expect: refuted
