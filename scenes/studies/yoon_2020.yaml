description: The self-presentation model, with negation as one minus the degree, and other meanings and weights.
source: Yoon, Tessler, Goodman and Frank (2020), Polite speech emerges from competing social goals
# The agents are inherited. Entries with the same name as the base scene's replace them.
extends: ../textbook/self_presentation.yaml
parameters: {alpha: 3, plain_cost: 2, negated_cost: 3}
lexicon:
  # The share of 49 raters who accepted the adjective for each number of hearts.
  terrible: {0: 49/49, 1: 26/49, 2: 0/49,  3: 1/49}
  bad:      {0: 49/49, 1: 45/49, 2: 0/49,  3: 0/49}
  good:     {0: 1/49,  1: 2/49,  2: 47/49, 3: 49/49}
  amazing:  {0: 1/49,  1: 1/49,  2: 7/49,  3: 47/49}
  not terrible: 1 - meaning(terrible, w)
  not bad: 1 - meaning(bad, w)
  not good: 1 - meaning(good, w)
  not amazing: 1 - meaning(amazing, w)
cost: negated_cost - plain_cost if word == "not" else plain_cost
domains:
  honesty: range(0, 1, 1/4)   # the weight on truth, phi
define:
  truth_weight(a): {inform: 0.36, please: 0.25, both: 0.36}
  kind_weight(a):  {inform: 0.02, please: 0.31, both: 0.11}
  image_weight(a): {inform: 0.62, please: 0.44, both: 0.54}
  image(a):        {inform: 1/2,  please: 1/4,  both: 1/4}
