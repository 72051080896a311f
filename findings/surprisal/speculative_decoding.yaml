description: >
  A small model drafts a word. It is accepted with chance min(1, target / draft); if not, a word
  is drawn from what the target has in excess. The result is the target's distribution exactly.
source: The method is that of Leviathan, Kalman and Matias (2023); the corpus is invented.
scenes:
  corpus:
    language_models:
      target: &counts
        kind: ngram
        order: 2
        add: 1/2
        text: |
          the cat sat
          the cat ran
          the dog sat
      draft: {<<: *counts, order: 1}
    domains:
      contexts: ["", the, the cat, the dog, the cat sat]
      next_words: [the, cat, dog, sat, ran, STOP]
    define:
      accepted(x, c): draft(x | c) * min(1, target(x | c) / draft(x | c))
      emitted(x, c): accepted(x, c) + (1 - sum(accepted(y, c) for y in next_words)) * Excess(x | c)
    agents:
      Excess(x in next_words | c in contexts): max(0, target(x | c) - draft(x | c))
findings:
  output_is_exactly_the_target:
    says: Speculation saves time and changes nothing that is said.
    claim: all(emitted(x, c) == target(x | c) for c in contexts for x in next_words)
  resampling_from_the_target_would_do:
    says: It would not. Words that the draft favours would then come up too often.
    claim: >
      all(accepted(x, the) + (1 - sum(accepted(y, the) for y in next_words)) * target(x | the)
          == target(x | the) for x in next_words)
    expect: refuted
