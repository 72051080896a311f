description: >
  The findings of Figure 1 at every rationality. Six hold for all alpha > 0. The seventh flips
  at alpha = 1.232520474461…, where (3/4)^alpha + (3/8)^alpha = 1.
source: The model is that of Cohn-Gordon, Goodman and Potts (2019), Figure 1; the ranges are ours.
scene: ../scenes/dresses.yaml
findings:
  adj_first_for_target_at_every_alpha:
    says: However rational the speaker, the red dress's description starts with the adjective.
    claim: S1_word(red | "", R1) > S1_word(dress | "", R1)
    for_all: alpha > 0
  noun_after_adj_at_every_alpha:
    claim: S1_word(dress | red, R1) > S1_word(object | red, R1)
    for_all: alpha > 0
  noun_only_for_r2_at_every_alpha:
    claim: S1_word(dress | "", R2) > S1_word(red | "", R2)
    for_all: alpha >= 0
  adj_only_for_r3_at_every_alpha:
    claim: S1_word(red | "", R3) > S1_word(dress | "", R3)
    for_all: alpha >= 0
  uniform_after_red_for_r2_at_every_alpha:
    claim: S1_word(dress | red, R2) == S1_word(object | red, R2) == 1/2
    for_all: alpha >= 0
  listener_anticipation_at_every_alpha:
    claim: L1_word(R3 | "", red) > L1_word(R1 | "", red)
    for_all: alpha >= 0
  bare_noun_below_the_flip:
    says: The bare noun is preferred only by a speaker who is not very rational.
    claim: S1_inc(dress | R1) > S1_inc("red dress" | R1)
    for_all: 0 <= alpha <= 1.232520474461
  full_phrase_above_the_flip:
    says: A sharper speaker prefers "red dress", as the global speaker does.
    claim: S1_inc(dress | R1) < S1_inc("red dress" | R1)
    for_all: alpha >= 1.232520474462
  bare_noun_at_every_alpha:
    claim: S1_inc(dress | R1) > S1_inc("red dress" | R1)
    for_all: alpha > 0
    expect: refuted
  global_prefers_red_dress_at_every_alpha:
    claim: S1("red dress" | R1) > S1(dress | R1)
    for_all: alpha > 0
