description: The findings about the dresses for an ideal speaker, at every depth, and under every prior.
source: Our theorems about Cohn-Gordon, Goodman and Potts (2019), Figure 1
scene:
  extends: ../../scenes/dresses.yaml
  parameters: {n: 1}
findings:
  ideal_speaker_starts_with_red:
    says: For the red dress, an ideal speaker always starts with the adjective.
    claim: limit(S1_word(red | "", R1), alpha=inf) == 1
  ideal_speaker_goes_on_with_dress:
    says: And then always says "dress".
    claim: limit(S1_word(dress | red, R1), alpha=inf) == 1
  ideal_listener_is_unsure:
    says: So "red" no longer favours the hat. The anticipation needs a speaker who sometimes errs.
    claim: limit(L1_word(R3 | "", red) - L1_word(R1 | "", red), alpha=inf) == 0
  ideal_speakers_agree:
    says: The preference for the bare noun is gone too. Both speakers say "red dress".
    claim: limit(S1_inc("red dress" | R1), alpha=inf) == limit(S1("red dress" | R1), alpha=inf) == 1
  forced_words_in_the_limit:
    says: Where one first word alone is true, or none is, alpha changes nothing.
    claim:
      - limit(S1_word(dress | "", R2), alpha=inf) == limit(S1_word(red | "", R3), alpha=inf) == 1
      - limit(S1_word(dress | red, R2), alpha=inf) == 1/2
  under_every_prior:
    says: Four of the findings hold whatever the listener expects.
    claim:
      - S1_word(dress | red, R1) > S1_word(object | red, R1)
      - S1_word(dress | "", R2) > S1_word(red | "", R2)
      - S1_word(red | "", R3) > S1_word(dress | "", R3)
      - S1("red dress" | R1) > S1(dress | R1)
    for_all: &any [alpha > 0, prior in distributions(worlds)]
  adjective_first_exactly_when:
    says: The adjective comes first unless the hat is at least twice as likely as the blue dress.
    claim: (S1_word(red | "", R1) > S1_word(dress | "", R1)) == (prior(R3) < 2 * prior(R2))
    for_all: *any
  anticipation_under_every_prior:
    says: It fails if the hat is unlikely enough.
    claim: L1_word(R3 | "", red) > L1_word(R1 | "", red)
    for_all: *any
    expect: refuted
  bare_noun_under_every_prior:
    says: It fails if the blue dress is likely enough.
    claim: S1_inc(dress | R1) > S1_inc("red dress" | R1)
    for_all: prior in distributions(worlds)
    expect: refuted
  red_dress_at_every_depth:
    says: However deep the reasoning goes, "red dress" is the likelier description.
    claim: S{n}("red dress" | R1) > S{n}(dress | R1)
    for_all: [alpha > 0, "n in range(1, inf)"]
