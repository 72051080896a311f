description: What unreliable words and a noisy channel predict across priors, costs and levels of noise.
source: >
  The models are those of Degen, Hawkins, Graf, Kreiss and Goodman (2020), with the standard agents, and of Bergen and
  Goodman (2015). The claims are ours.
scenes:
  pins:
    extends: ../../scenes/pins.yaml
    parameters: {price: 0}
    cost: price
  ellipsis:
    extends: ../studies/bergen_goodman_2015.yaml::ellipsis
    parameters: {p: 1/3, q: 1/3}
    prior: {alice: p, bob: q, neither: 1 - p - q}
  stress:
    extends: ../studies/bergen_goodman_2015.yaml::stress
findings:
  free_color_helps_if_it_beats_chance:
    says: A redundant color word that costs nothing is preferred exactly when it is right more often than not.
    scene: pins
    claim: (S1("small blue" | small_blue) > S1(small | small_blue)) == (color_fidelity > 1/2)
    for_all: [alpha > 0, 0 < size_fidelity < 1, 0 < color_fidelity < 1]
  what_redundant_color_is_worth:
    says: At any alpha, the redundant word is worth the log of the factor by which it helps the literal listener.
    scene: pins
    claim: (S1("small blue" | small_blue) > S1(small | small_blue)) == (price < log(297/248))
    for_all: [alpha > 0, price >= 0]
  the_more_reliable_word_is_overused:
    says: The odds of redundant color exceed those of redundant size exactly when color words are the more reliable.
    scene: pins
    claim: >
      (S1("small blue" | small_blue) / S1(small | small_blue) > S1("big red" | big_red) / S1(red | big_red))
      == (color_fidelity > size_fidelity)
    for_all: [alpha > 0, 1/2 < size_fidelity < 1, 1/2 < color_fidelity < 1]
  some_speaker_overuses_color_only:
    says: At some rationality, redundant color is used over half the time and redundant size under a third of it.
    scene: pins
    with: {price: 0.1}
    claim:
      - S1("small blue" | small_blue) > 1/2
      - S1("big red" | big_red) < 1/3
    exists: alpha > 0
  fragment_is_certain_under_any_prior:
    says: However unlikely it was that Bob went, the fragment "Bob" means that he did.
    scene: ellipsis
    claim: L1(bob | Bob) == 1
    for_all: [alpha > 0, 0 < noise < 1, 0 < p < 1, 0 < q < 1 - p]
  stress_is_preferred_at_any_alpha:
    says: A speaker who knows that only Bob went prefers the stressed name, whether 1 word in 100 is misheard or 1 in 2.
    scene: stress
    claim: S1(BOB | bob) > S1(Bob | bob)
    for_all: [alpha > 0, 0.01 <= noise <= 1/2]
  stress_is_more_exhaustive_at_any_alpha:
    says: Stress suggests that only Bob went, whatever the speaker's rationality.
    scene: stress
    claim: L1(bob | BOB) > L1(bob | Bob)
    for_all: alpha > 0
