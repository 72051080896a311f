description: On hearing "tall", before any noun, a listener expects the object that has a short counterpart.
source: >
  Cohn-Gordon, Goodman and Potts (2019), An incremental iterated response model of pragmatics. The claims are
  theorems that linglib (commit 2ee23a02a) proved in Lean, unless they give another source.
scenes:
  contrast: ../scenes/contrast.yaml
  # The same display without the short cup.
  no_contrast:
    worlds:
      tall_cup: {height: tall, type: cup}
      tall_pitcher: {height: tall, type: pitcher}
      distractor: {height: flat, type: key}
    utterances: [cup, pitcher, key, tall cup, tall pitcher]
findings:
  tall_suggests_the_contrasted_cup:
    says: The pitcher needs no adjective, so "tall" suggests the cup.
    claim: contrast.L1_word(tall_cup | "", tall) > contrast.L1_word(tall_pitcher | "", tall)
  contrast_draws_from_the_pitcher:
    says: Without the short cup, "tall" leaves the pitcher more likely than with it.
    claim: no_contrast.L1_word(tall_pitcher | "", tall) > contrast.L1_word(tall_pitcher | "", tall)
  tall_gives_the_cup_three_fifths:
    says: On hearing "tall", the listener gives the cup 0.6 and the pitcher 0.4.
    source: Cohn-Gordon, Goodman and Potts (2019), section 3.2, as linglib reports it
    claim:
      - contrast.L1_word(tall_cup | "", tall) == 0.6
      - contrast.L1_word(tall_pitcher | "", tall) == 0.4
