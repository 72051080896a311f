description: Where GPT-2 stumbles in two garden-path sentences.
source: The essay "The Word Before the Word" gives the table and the sentences; the controls are ours.
optional: true
scene:
  language_models:
    gpt2: {kind: transformers, model: openai-community/gpt2}
    no_bos: {kind: transformers, model: openai-community/gpt2, bos: false}
findings:
  the_table:
    says: The published bits of each token, which were taken with nothing before "The".
    claim:
      - surprisal(no_bos("horse" | "The")) ~= 13.86
      - surprisal(no_bos("raced" | "The horse")) ~= 10.93
      - surprisal(no_bos("past" | "The horse raced")) ~= 5.53
      - surprisal(no_bos("the" | "The horse raced past")) ~= 1.91
      - surprisal(no_bos("barn" | "The horse raced past the")) ~= 6.16
      - surprisal(no_bos("fell" | "The horse raced past the barn")) ~= 18.58
      - surprisal(no_bos("." | "The horse raced past the barn fell")) ~= 6.45
  fell_is_the_peak:
    says: '"Fell" costs over 4 bits more than any word before it.'
    claim: >
      surprisal(no_bos("fell" | "The horse raced past the barn"))
      > max(surprisals(no_bos, "The horse raced past the barn")) + 4
  that_was_eases_fell:
    says: Spelling out the relative clause saves over 4 bits.
    claim: >
      gpt2("fell" | "The horse that was raced past the barn")
      > 2^4 * gpt2("fell" | "The horse raced past the barn")
  the_table_holds_with_bos:
    says: A beginning-of-text token brings "fell" down to 17.30 bits.
    claim: surprisal(gpt2("fell" | "The horse raced past the barn")) ~= 18.58
    expect: refuted
  old_man_hides_the_verb:
    says: An object is a shock after "the old man", and less so where "man" has to be a verb.
    claim:
      - gpt2("the" | "The old man") < gpt2("the" | "The sailors man")
      - gpt2("the boats." | "The old man") < gpt2("the boats." | "The sailors man")
  man_gives_no_warning:
    says: Nothing is amiss at "man" itself, which is easier there than as a plain verb.
    claim: gpt2("man" | "The old") > gpt2("man" | "The sailors")
  the_peak_is_where_the_parse_breaks:
    says: The noun reading fails at the second "the", but GPT-2 pays more at "boats".
    claim: gpt2("the" | "The old man") < gpt2("boats" | "The old man the")
    expect: refuted
