description: With graded meanings, a logically redundant adjective or a needlessly specific noun still informs.
source: >
  Degen, Hawkins, Graf, Kreiss and Goodman (2020), When redundancy is useful. The claims are theorems that linglib
  (commit 2ee23a02a) proved in Lean, unless they give another source.
scenes:
  pins: ../../scenes/pins.yaml
  # Typicality as a degree, and below it the same nouns as true or false.
  graded:
    worlds: [target, cat, bird]
    lexicon:
      dalmatian: {target: 0.95, cat: 0.01, bird: 0.01}
      dog: {target: 0.8, cat: 0.05, bird: 0.05}
      animal: 0.7
  crisp:
    worlds: [target, cat, bird]
    lexicon: {dalmatian: [target], dog: [target], animal: [target, cat, bird]}
findings:
  redundant_colour_helps:
    says: >
      "Small blue" beats "small", although only one pin is small.
    claim: pins.S1("small blue" | small_blue) > pins.S1(small | small_blue)
  size_beats_colour_alone: pins.S1(small | small_blue) > pins.S1(blue | small_blue)
  full_ranking:
    claim: >
      pins.S1("small blue" | small_blue) > pins.S1(small | small_blue) > pins.S1(blue | small_blue)
      > pins.S1("big blue" | small_blue) > pins.S1(big | small_blue) > pins.S1(red | small_blue)
      > pins.S1("big red" | small_blue)
  crisp_adjectives_tie:
    says: With true-or-false adjectives the preference is gone.
    with: {size_fidelity: 1, color_fidelity: 1}
    claim: pins.S1("small blue" | small_blue) == pins.S1(small | small_blue)
  specific_noun_beats_basic:
    says: With graded nouns, "dalmatian" beats "dog" for the only dog.
    claim: graded.S1(dalmatian | target) > graded.S1(dog | target)
  basic_noun_beats_general: graded.S1(dog | target) > graded.S1(animal | target)
  crisp_nouns_tie: crisp.S1(dalmatian | target) == crisp.S1(dog | target)
  redundancy_helps_when_size_is_certain:
    says: A fully reliable size word leaves the color nothing to add.
    source: A control of ours, not credited to linglib
    with: {size_fidelity: 1}
    claim: pins.S1("small blue" | small_blue) > pins.S1(small | small_blue)
    expect: refuted
  redundant_colour_helps_at_any_fidelities:
    says: The color helps whenever both kinds of word beat chance and the size word is imperfect.
    source: The range is ours
    claim: pins.S1("small blue" | small_blue) > pins.S1(small | small_blue)
    for_all: [1/2 < size_fidelity < 1, 1/2 < color_fidelity <= 1]
