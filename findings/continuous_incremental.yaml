description: >
  Word-by-word production with graded adjectives, colour more reliable than size. The target is the small blue pin;
  in one display its size alone picks it out, in the other its colour.
source: >
  Waldon and Degen (2021), Modeling cross-linguistic production of referring expressions. The claims are theorems
  that linglib (commit 2ee23a02a) proved in Lean, unless they give another source.
# Each scene is named for its language and for the attribute that suffices. Spanish is English words in Spanish order.
scenes:
  english_size: ../scenes/incremental_pins.yaml
  english_color:
    extends: english_size
    worlds:
      small_blue: {size: small, color: blue}
      small_red: {size: small, color: red}
      big_red: {size: big, color: red}
    utterances: [small pin, big pin, blue pin, red pin, small blue pin, small red pin, big red pin]
  spanish_size:
    extends: english_size
    utterances: [pin small, pin big, pin blue, pin red, pin blue small, pin blue big, pin red big]
  spanish_color:
    extends: english_color
    utterances: [pin small, pin big, pin blue, pin red, pin blue small, pin red small, pin red big]
findings:
  english_adds_colour_more_than_size:
    says: In English, a redundant color is more common than a redundant size.
    claim: english_size.S1_inc("small blue pin" | small_blue) > english_color.S1_inc("small blue pin" | small_blue)
  english_adds_colour_more_than_spanish:
    says: A redundant color is more common before the noun than after it.
    claim: english_size.S1_inc("small blue pin" | small_blue) > spanish_size.S1_inc("pin blue small" | small_blue)
  spanish_adds_size_more_than_colour:
    says: With the adjectives after the noun, the asymmetry is reversed.
    claim: spanish_color.S1_inc("pin blue small" | small_blue) > spanish_size.S1_inc("pin blue small" | small_blue)
  english_is_more_redundant_overall:
    says: Over both displays, English is the more redundant.
    claim: >
      english_size.S1_inc("small blue pin" | small_blue) + english_color.S1_inc("small blue pin" | small_blue)
      > spanish_size.S1_inc("pin blue small" | small_blue) + spanish_color.S1_inc("pin blue small" | small_blue)
  spanish_patterns_like_english:
    says: Spanish does not share the English preference for redundant color.
    source: A control of ours, not credited to linglib
    claim: spanish_size.S1_inc("pin blue small" | small_blue) > spanish_color.S1_inc("pin blue small" | small_blue)
    expect: refuted
