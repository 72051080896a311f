description: A red dress and a blue hat, with the adjective before the noun. The noun alone suffices.
source: Cohn-Gordon, Goodman and Potts (2019), An incremental iterated response model of pragmatics
worlds:
  red_dress: {color: red, type: dress}
  blue_hat: {color: blue, type: hat}
utterances: [dress, hat, red dress, blue hat]
cost: 1   # for each word; stopping is free
