description: The word-by-word speaker of the dresses, with costs from GPT-2.
source: Ours.
optional: true
scene: ../../scenes/gpt2_speaker.yaml
findings:
  habit_favours_the_adjective:
    says: GPT-2 expects "red" more than "dress", which adds to the 4/7 that "red" has without costs.
    claim: S1_word(red | "", R1) > 4/7
  the_bare_noun_still_wins:
    says: Without costs the speaker prefers "dress" alone; with GPT-2's, "red dress" overtakes it.
    claim: S1_inc(dress | R1) > S1_inc("red dress" | R1)
    expect: refuted
