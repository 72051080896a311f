description: >
  The Incremental Algorithm keeps any attribute that helps when its turn comes, so its
  descriptions need not be shortest.
source: Dale and Reiter (1995), section 4.4; the kennel and the cups as stated in linglib
scenes:
  kennel: ../../scenes/kennel.yaml
  cups: ../../scenes/cups.yaml
  breeds:
    worlds:
      toy: {type: [dog, chihuahua]}
      gundog: {type: [dog, spaniel]}
      mouser: {type: [cat, siamese]}
findings:
  the_black_dog:
    says: '"Dog" rules out the cat and "black" the other dog; "chihuahua" would rule out no more.'
    claim: kennel.incremental_algorithm(first, [type, colour, size]) == [dog, black]
  the_small_dog:
    says: Another order of preference gives another description.
    claim: kennel.incremental_algorithm(first, [type, size, colour]) == [dog, small]
  more_specific_when_it_helps: breeds.incremental_algorithm(toy, [type]) == [chihuahua]
  cups_non_minimal:
    says: Material is kept because it ruled out the tumbler, though colour then makes it needless.
    claim: cups.incremental_algorithm(target, [type, material, colour]) == [plastic, red]
  head_noun_added: cups.incremental_algorithm(target, [type, colour, material], head=type) == [red, cup]
  shortest: cups.full_brevity(target, [type, material, colour]) == [[red]]
  most_discriminating_first: cups.greedy_heuristic(target, [type, material, colour]) == [red]
  plastic_alone_fails: cups.distinguishes([red], target) and not cups.distinguishes([plastic], target)
