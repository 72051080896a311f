description: >
  A color word informs when it comes before the noun and not when it comes after, so a speaker who chooses one word
  at a time is more redundant in English than in Spanish.
source: >
  Cohn-Gordon, Goodman and Potts (2019), An incremental iterated response model of pragmatics. The claims are our
  statement of its result, not theorems of linglib, unless they give another source.
scenes:
  english: ../scenes/english.yaml
  spanish: ../scenes/spanish.yaml
findings:
  english_is_more_redundant:
    says: Word by word, "red dress" is likelier than "vestido rojo".
    claim: english.S1_inc("red dress" | red_dress) > spanish.S1_inc("vestido rojo" | red_dress)
  global_speaker_tells_the_languages_apart:
    says: A speaker who weighs whole utterances is blind to word order.
    claim: english.S1("red dress" | red_dress) > spanish.S1("vestido rojo" | red_dress)
    expect: refuted
  english_speaker_is_indifferent:
    says: Word by word, "dress" and "red dress" are equally likely, since "red" commits the speaker to the noun.
    source: Cohn-Gordon, Goodman and Potts (2019), section 3.1, as linglib reports it
    claim: english.S1_inc(dress | red_dress) == english.S1_inc("red dress" | red_dress) == 0.5
  spanish_speaker_stops_at_the_noun:
    says: After "vestido" the speaker may stop, and mostly does.
    source: Cohn-Gordon, Goodman and Potts (2019), section 3.1, as linglib reports it
    claim:
      - spanish.S1_inc(vestido | red_dress) ~= 0.73
      - spanish.S1_inc("vestido rojo" | red_dress) ~= 0.27
  global_speaker_prefers_the_bare_noun:
    says: A speaker who weighs whole utterances prefers the shorter one, in English too.
    source: Cohn-Gordon, Goodman and Potts (2019), section 3.1, as linglib reports it
    claim:
      - english.S1(dress | red_dress) ~= 0.73
      - english.S1("red dress" | red_dress) ~= 0.27
