description: >
  A color word informs when it comes before the noun and not when it comes after, so a speaker who chooses one word
  at a time is more redundant in English than in Spanish.
source: >
  Cohn-Gordon, Goodman and Potts (2019), An incremental iterated response model of pragmatics. The claims are our
  statement of its result, not theorems of linglib.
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
