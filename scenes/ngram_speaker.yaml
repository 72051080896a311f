description: The dresses, with a speaker for whom a word costs its surprisal under a bigram model.
source: The scene is that of Cohn-Gordon, Goodman and Potts (2019); the corpus is invented.
extends: dresses.yaml
parameters: {habit: 1}
language_models:
  usage:
    kind: ngram
    order: 2
    add: 1
    text: |
      dress
      dress
      dress
      red dress
      object
define:
  effort(word, prefix): -habit * log(usage(word | prefix))
agents:
  S1_word(word | prefix, w): >
    softmax_score(L0_word(w | prefix, word), effort(word, prefix)) if extension(prefix, w) > 0
    else viable(append(prefix, word)) > 0
