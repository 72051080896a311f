description: What a speaker who chooses one word at a time says, and what a listener makes of it.
source: Cohn-Gordon, Goodman and Potts (2019), An incremental iterated response model of pragmatics
scene: ../scenes/dresses.yaml
findings:
  adj_first_for_target:
    says: For the red dress, the speaker starts with the adjective.
    source: Cohn-Gordon, Goodman and Potts (2019), Figure 1c
    claim: S1_word(red | "", R1) > S1_word(dress | "", R1)
  noun_after_adj:
    says: Having said "red" of the red dress, the speaker goes on with "dress".
    source: Cohn-Gordon, Goodman and Potts (2019), Figure 1c
    claim: S1_word(dress | red, R1) > S1_word(object | red, R1)
  noun_only_for_r2:
    says: Nothing that starts with "red" is true of the blue dress, so the noun comes first.
    source: Cohn-Gordon, Goodman and Potts (2019), Figure 1c
    claim: S1_word(dress | "", R2) > S1_word(red | "", R2)
  adj_only_for_r3:
    says: The hat is no dress, so its description starts with "red".
    source: Cohn-Gordon, Goodman and Potts (2019), Figure 1c
    claim: S1_word(red | "", R3) > S1_word(dress | "", R3)
  uniform_after_red_for_r2:
    says: At a dead end, where no continuation is true, each next word has the same chance.
    source: Cohn-Gordon, Goodman and Potts (2019), section 2.2
    claim: S1_word(dress | red, R2) == S1_word(object | red, R2) == 1/2
  listener_anticipation:
    says: On hearing "red", the listener leans to the hat, which has no other first word.
    source: Cohn-Gordon, Goodman and Potts (2019), Figure 1d
    claim: L1_word(R3 | "", red) > L1_word(R1 | "", red)
  incremental_prefers_bare_noun:
    says: Word by word, the red dress is more often called "dress" than "red dress".
    source: Cohn-Gordon, Goodman and Potts (2019), Figure 1e
    claim: S1_inc(dress | R1) > S1_inc("red dress" | R1)
  global_prefers_red_dress:
    says: A speaker who weighs whole utterances has the opposite preference.
    source: Cohn-Gordon, Goodman and Potts (2019), the global model of Figure 1
    claim: S1("red dress" | R1) > S1(dress | R1)
