description: >
  Speaker and listener both know that words get lost or misheard. A fragment is then understood as the sentence it
  came from, and stress, which protects a name, suggests that nobody else went.
source: >
  Bergen and Goodman (2015), The strategic use of noise in pragmatic reasoning. The claims are theorems that linglib
  (commit 2ee23a02a) proved in Lean, unless they give another source.
scenes:
  ellipsis:
    parameters: {noise: 0.01}
    worlds: [alice, bob, neither]
    lexicon: {Alice went: [alice], Bob went: [bob], nobody went: [neither]}
    domains:
      signals: [Alice went, Bob went, nobody went, Alice, Bob, nobody]
    define:
      # The chance that s is heard when u is said.
      channel(u, s): 1 - noise if s == u else noise * (s == tokens(u)[0])
    # Listeners are given what was heard, not what was said. A YAML anchor lends these agents to the next scene.
    agents: &noisy_agents
      L0(w | s in signals): prior(w) * sum(meaning(u, w) * channel(u, s) for u in utterances)
      S1(u | w): meaning(u, w) * exp(alpha * sum(channel(u, s) * log(L0(w | s)) for s in signals))
      L1(w | s in signals): prior(w) * sum(S1(u | w) * channel(u, s) for u in utterances)
  stress:
    parameters: {noise: 0.01}
    worlds: [alice, bob, both]
    lexicon:
      Alice: [alice, both]
      ALICE: [alice, both]
      Bob: [bob, both]
      BOB: [bob, both]
      Alice and Bob: [both]
    domains:
      signals: utterances
    define:
      channel(u, s):
        Alice: {Alice: 1 - noise, Bob: noise, else: 0}
        Bob: {Bob: 1 - noise, Alice: noise, else: 0}
        ALICE: {ALICE: 1 - noise/2, Alice: noise/2, else: 0}
        BOB: {BOB: 1 - noise/2, Bob: noise/2, else: 0}
        else: s == u
    agents: *noisy_agents
findings:
  name_alone_is_understood:
    says: The fragment "Bob" has no meaning of its own, yet is understood as "Bob went".
    claim: ellipsis.L0(bob | Bob) > max(ellipsis.L0(w | Bob) for w in [alice, neither])
  nobody_alone_is_understood: ellipsis.L0(neither | nobody) > max(ellipsis.L0(w | nobody) for w in [alice, bob])
  sentence_is_understood:
    claim: ellipsis.L0(bob | "Bob went") > max(ellipsis.L0(w | "Bob went") for w in [alice, neither])
  pragmatic_listener_agrees: ellipsis.L1(bob | Bob) > max(ellipsis.L1(w | Bob) for w in [alice, neither])
  stress_is_more_exhaustive:
    says: Stress on the name makes it likelier that only Bob went.
    claim: stress.L1(bob | BOB) > stress.L1(bob | Bob)
  stressed_name_allows_both: stress.L1(both | BOB) > stress.L1(alice | BOB)
  plain_name_allows_both: stress.L1(both | Bob) > stress.L1(alice | Bob)
  stress_matters_without_noise:
    says: Without noise, stress conveys nothing.
    source: A control of ours, not credited to linglib
    with: {noise: 0}
    claim: stress.L1(bob | BOB) > stress.L1(bob | Bob)
    expect: refuted
  fragment_is_understood_at_any_noise:
    says: However seldom words get lost, the fragment "Bob" can only mean that Bob went.
    source: The range is ours
    claim: ellipsis.L1(bob | Bob) == 1
    for_all: 0 < noise < 1
  stress_is_more_exhaustive_across_noise_levels:
    says: Stress suggests that only Bob went whether 1 word in 100 is misheard or 1 in 2.
    source: The range is ours
    claim: stress.L1(bob | BOB) > stress.L1(bob | Bob)
    for_all: 0.01 <= noise <= 1/2
  every_fragment_is_certain:
    says: Each name alone is taken, with certainty, for the one sentence that it can have come from.
    source: Bergen and Goodman (2015), as linglib (commit 0c4a9de19) states it
    claim:
      - ellipsis.L0(alice | Alice) == ellipsis.L0(bob | Bob) == ellipsis.L0(neither | nobody) == 1
      - ellipsis.L1(alice | Alice) == ellipsis.L1(bob | Bob) == ellipsis.L1(neither | nobody) == 1
  knowing_speaker_stresses_the_name:
    says: A speaker who knows that only Bob went prefers the stressed name.
    source: Bergen and Goodman (2015), as linglib (commit 0c4a9de19) states it
    claim: stress.S1(BOB | bob) > stress.S1(Bob | bob)
