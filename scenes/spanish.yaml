description: A red dress and a blue hat, with the adjective after the noun. The noun alone suffices.
source: Cohn-Gordon, Goodman and Potts (2019), An incremental iterated response model of pragmatics
worlds:
  red_dress: {color: rojo, type: vestido}
  blue_hat: {color: azul, type: sombrero}
utterances: [vestido, sombrero, vestido rojo, sombrero azul]
cost: 1   # for each word; stopping is free
