description: Taking the best word at each step misses the likeliest utterance; a beam of two finds it.
source: Ours, on the scene of Cohn-Gordon, Goodman and Potts (2019), Figure 1.
scene: ../../scenes/dresses.yaml
findings:
  greedy_commits_early:
    says: '"Red" is the likelier first word, so greedy decoding never considers plain "dress".'
    claim: greedy(S1_word, R1) == ["red dress"]
  beam_of_one_is_greedy: beam(S1_word, R1, 1) == ["red dress"]
  beam_of_two_recovers:
    with: {alpha: 1}
    claim: beam(S1_word, R1, 2)[0] == dress
