description: >
  A word-by-word pragmatic speaker over all of GPT-2's tokens. Two prompts stand in for two pictures, and the speaker
  has two tokens with which to say which is meant.
source: >
  After Cohn-Gordon, Goodman and Potts (2018), Pragmatically informative image captioning with character-level
  inference. The prompts and the claims are ours, and the numbers are from transformers alone.
optional: true
scene:
  language_models:
    gpt2: {kind: transformers, model: openai-community/gpt2}
  parameters: {alpha: 5}
  worlds:
    target: {prompt: There is a red bus outside. Look at the}
    other: {prompt: There is a yellow bus outside. Look at the}
  define:
    so_far(prefix, w): append(w.prompt, prefix)
    is_over(prefix): count(tokens(prefix)) == 2
  agents:
    Hearer(w | t in vocabulary(gpt2), prefix): gpt2(t | so_far(prefix, w))
    Talker(t in vocabulary(gpt2) | prefix, w): >
      (t == STOP) if is_over(prefix) else gpt2(t | so_far(prefix, w)) * Hearer(w | t, prefix)^alpha
findings:
  pragmatics_favours_the_color:
    says: Reasoning about a hearer nearly triples the chance of the word that tells the buses apart.
    claim:
      - gpt2("red" | target.prompt) ~= 0.048
      - Talker("red" | "", target) ~= 0.138
      - greedy(Talker, target) == ["red bus"]
