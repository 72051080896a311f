description: What GPT-2 expects next, and how much that depends on the context.
source: The examples are from the essay "The Word Before the Word"; the thresholds are ours.
optional: true
scene:
  language_models:
    gpt2: {kind: transformers, model: openai-community/gpt2}
findings:
  jelly_leads:
    claim: >
      gpt2("jelly" | "peanut butter and") > gpt2("jam" | "peanut butter and")
      > gpt2("sandwich" | "peanut butter and")
  telescope_leads:
    claim: >
      gpt2("telescope" | "The astronomer adjusted the")
      > gpt2("elevator" | "The astronomer adjusted the")
      > gpt2("tax return" | "The astronomer adjusted the")
  telescope_in_soup:
    says: The same word costs over 20 bits more in another context.
    claim: >
      surprisal(gpt2("telescope" | "I found it in my soup,"))
      > surprisal(gpt2("telescope" | "The astronomer adjusted the")) + 20
  telescope_is_nearly_free:
    says: It takes about 2 bits, so GPT-2 would say something else three times in four.
    claim: surprisal(gpt2("telescope" | "The astronomer adjusted the")) < 1
    expect: refuted
  set_phrases_are_nearly_free:
    claim:
      - surprisal(gpt2("time" | "Once upon a")) < 1/4
      - surprisal(gpt2("Madam" | "Dear Sir or")) < 1/4
