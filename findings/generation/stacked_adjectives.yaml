description: >
  A word-by-word speaker whose grammar stacks up to 59 adjectives before a noun. That makes 10^28 phrases, which are never
  listed.
source: >
  After Cohn-Gordon, Goodman and Potts (2019), An incremental iterated response model of pragmatics. The grammar and the
  claims are ours, and the numbers are from a script in fractions that counts the true completions.
scene:
  worlds:
    target: {size: big, colour: red, kind: hat}
    rival: {size: small, colour: red, kind: hat}
    other: {size: small, colour: blue, kind: dress}
  language_models:
    noun_phrase:
      kind: cfg
      text: |
        NP -> Adjective NP | Noun
        Adjective -> 'big' | 'red' | 'blue'
        Noun -> 'hat' | 'dress'
  utterances: sentences(noun_phrase, 60)
findings:
  too_many_to_list: count(utterances) == 3^60 - 1
  size_comes_first:
    says: The speaker prefers to start with "big". At alpha = 1 it leads "red" by less than 10^-16.
    claim: S1_word(big | "", target) > S1_word(red | "", target)
    for_all: alpha > 0
  nothing_says_when_to_stop:
    says: Once the referent is clear, another adjective is as likely as the noun, so a long stack has some chance.
    claim:
      - S1_word(big | big, target) == S1_word(hat | big, target)
      - S1_inc("big big red big hat" | target) ~= 0.004938
  the_bare_noun_beats_the_clear_phrase:
    says: What "big" gains at the first word is spread over all the ways to go on.
    claim: S1_inc(hat | target) > S1_inc("big hat" | target)
