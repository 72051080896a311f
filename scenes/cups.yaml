description: Three cups. Colour alone picks out the target, and material only narrows the field.
source: The cups of Dale and Reiter (1995), as stated in linglib; the utterances are ours.
worlds:
  target: {type: cup, colour: red, material: plastic}
  tumbler: {type: cup, colour: blue, material: glass}
  beaker: {type: cup, colour: blue, material: plastic}
utterances:
  [red cup, blue cup, plastic cup, glass cup, plastic red cup, plastic blue cup, glass blue cup]
