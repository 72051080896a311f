description: Three objects, each with a color and a shape, and one word to pick one out.
source: Frank and Goodman (2012), Predicting pragmatic reasoning in language games
# Each attribute value is a word, true of the worlds that have it. So no lexicon is needed.
worlds:
  blue_square: {color: blue, shape: square}
  blue_circle: {color: blue, shape: circle}
  green_square: {color: green, shape: square}
