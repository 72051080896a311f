description: The dresses, with a speaker for whom a word costs its surprisal under GPT-2.
source: The scene is that of Cohn-Gordon, Goodman and Potts (2019); the opening words are ours.
extends: ngram_speaker.yaml
language_models:
  usage: {kind: transformers, model: openai-community/gpt2}
define:
  opening: '"Please hand me the"'
  # The request ends with a full stop, whereas STOP would end GPT-2's whole document.
  written(word): '"." if word == STOP else word'
  effort(word, prefix): -habit * log(usage(written(word) | append(opening, prefix)))
