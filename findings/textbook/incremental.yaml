description: >
  A speaker who picks one word at a time can rank whole utterances differently from one who picks them whole.
source: >
  Cohn-Gordon, Goodman and Potts (2019), Figure 1. The numbers after ~= are rounded from WebPPL, run by exact
  enumeration on Forest, "Incremental pragmatics", also with alpha 2.5 and word costs. The other claims are ours.
scene:
  extends: ../../scenes/dresses.yaml
  # Costs are multiples of one parameter, so that a finding can turn them on by `with`.
  parameters: {effort: 0}
  cost: {red: 0.3 * effort, dress: 0.1 * effort, object: 0.2 * effort}
findings:
  first_word: S1_word(red | "", R1) ~= 0.571429
  listener: L1_word(R3 | "", red) ~= 0.636364
  whole_utterance: S1_inc("red dress" | R1) ~= 0.380952
  sharper_and_costly:
    with: {alpha: 2.5, effort: 1}
    claim:
      - S1_word(red | "", R1) ~= 0.554583
      - L1_word(R3 | "", red) ~= 0.643259
      - L1_word(R2 | red, dress) ~= 0.362585
      - S1_inc("red dress" | R1) ~= 0.487471
      - S1("red dress" | R1) ~= 0.661415
  speakers_disagree:
    says: For the red dress, the global speaker's favorite is "red dress" and the incremental speaker's is "dress".
    claim:
      - argmax(S1(* | R1)) == ["red dress"]
      - argmax(S1_inc(* | R1)) == [dress]
  red_anticipates_the_hat:
    says: After "red", the listener leans to the hat.
    claim: L1_word(R3 | "", red) > L1_word(R1 | "", red)
  ambiguous_utterances_tie: S1(dress | R1) == S1("red object" | R1)
  incremental_speaker_is_most_informative:
    says: The incremental speaker does not prefer the one unambiguous utterance.
    claim: S1_inc("red dress" | R1) > S1_inc(dress | R1)
    expect: refuted
