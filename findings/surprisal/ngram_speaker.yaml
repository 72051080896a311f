description: What is usual to say competes with what is informative.
source: Ours. The fractions were worked out separately.
scene: ../../scenes/ngram_speaker.yaml
findings:
  habit_outweighs_the_adjective:
    says: '"Dress" opens twice as many smoothed lines as "red": 1/2 * 4 against 2/3 * 2.'
    with: {alpha: 1}
    claim: S1_word(dress | "", R1) == 3/5
  without_habit_it_is_figure_1:
    with: {alpha: 1, habit: 0}
    claim: S1_word(red | "", R1) == 4/7
  at_every_rationality:
    claim: S1_word(dress | "", R1) > S1_word(red | "", R1)
    for_all: alpha > 0
  a_weak_habit_does_not:
    says: The preference turns where 2^habit = 4/3.
    claim: S1_word(dress | "", R1) < S1_word(red | "", R1)
    for_all: 0 <= habit <= 0.415
