description: Where a reader stumbles, a grammar's surprisal peaks.
source: The effect is Hale's (2001); the grammar is ours, and its fractions were worked out separately.
scene: ../../scenes/garden_path.yaml
findings:
  garden_path_at_fell:
    says: By "barn", the main-verb reading has 27 parts in 29 of the weight, and "fell" ends it.
    claim:
      - grammar(fell | "the horse raced past the barn") == 1/2 * 0.02 / (0.02 + 0.9 * 0.6 / 2)
      - surprisals(grammar, reduced)[6] == max(surprisals(grammar, reduced))
  that_was_eases_it:
    says: With "that was", no other reading is open, and "fell" is one of two verbs.
    claim: >
      surprisal(grammar(fell | "the horse that was raced past the barn")) == 1
      < surprisal(grammar(fell | "the horse raced past the barn"))
  perplexity_is_two_to_the_cross_entropy:
    says: The mean surprisal of a text's words, as an exponent of 2, is its perplexity.
    claim:
      - perplexity(grammar, reduced) == 2^mean(surprisals(grammar, reduced))
      - perplexity(grammar, reduced) == grammar(reduced | "")^(-1/8)
