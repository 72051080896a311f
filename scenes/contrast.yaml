description: A tall cup beside a short one, a tall pitcher and a key.
source: Cohn-Gordon, Goodman and Potts (2019), An incremental iterated response model of pragmatics
worlds:
  tall_cup: {height: tall, type: cup}
  short_cup: {height: short, type: cup}
  tall_pitcher: {height: tall, type: pitcher}
  distractor: {height: flat, type: key}
utterances: [cup, pitcher, key, tall cup, short cup, tall pitcher]
