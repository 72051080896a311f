description: A red dress, a blue dress and a red hat, and three ways to refer to them.
source: Cohn-Gordon, Goodman and Potts (2019), Figure 1a
worlds: [R1, R2, R3]            # red dress, blue dress, red hat
lexicon:
  red: [R1, R3]
  dress: [R1, R2]
  object: [R1, R2, R3]
utterances: [dress, red dress, red object]
