description: Two chihuahuas and a Siamese cat. A type runs from its basic level to its most specific.
source: Dale and Reiter (1995), section 4.4, as stated in linglib
worlds:
  first: {type: [dog, chihuahua], size: small, colour: black}
  second: {type: [dog, chihuahua], size: large, colour: white}
  third: {type: [cat, siamese], size: small, colour: black}
