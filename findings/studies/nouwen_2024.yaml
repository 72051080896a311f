description: >
  An adverb intensifies by passing judgment on a degree. Extremes are horrible and mild degrees pleasant, so "horribly
  warm" is warmer than "pleasantly warm".
source: >
  Nouwen (2024), The semantics and probabilistic pragmatics of deadjectival intensifiers. The claims are theorems that
  linglib (commit 2ee23a02a) proved in Lean, unless they give another source.
scenes:
  bare: ../../scenes/studies/nouwen_2024.yaml
  # The thresholds of the adjective (t) and the adverb (e) are inferred together.
  joint:
    extends: bare
    utterances: [warm, horribly warm, pleasantly warm, silence]
    cost: {warm: 1, horribly: 1, pleasantly: 1}
    define:
      holds(word, w, t, e): {warm: w > t, silence: true, else: 'measure(word, w) > e'}
    agents:
      L0(w | u, t in thresholds, e in thresholds): prior(w) * all(holds(x, w, t, e) for x in tokens(u))
      S1(u | w, t in thresholds, e in thresholds): softmax_score(L0(w | u, t, e), cost(u))
      L1(w | u): prior(w) * sum(S1(u | w, t, e) for t in thresholds for e in thresholds)
  # The adverb is interpreted first, and the result is the adjective's prior.
  staged:
    extends: bare
    agents:
      L0_adverb(w | said in [true, false], t in thresholds, a in adverbs): prior(w) * (not said or measure(a, w) > t)
      S1_adverb(said in [true, false] | w, t in thresholds, a in adverbs): softmax_score(L0_adverb(w | said, t, a), said)
      L1_adverb(w | a in adverbs): prior(w) * sum(S1_adverb(true | w, t, a) for t in thresholds)
      L0(w | u, t in thresholds, a in adverbs): L1_adverb(w | a) * (u == silence or w > t)
      S1(u | w, t in thresholds, a in adverbs): softmax_score(L0(w | u, t, a), cost(u))
      L1(w | u, a in adverbs): L1_adverb(w | a) * sum(S1(u | w, t, a) for t in thresholds)
findings:
  horribly_shifts_upward:
    says: >
      "Horribly warm" suggests a high degree over a mild one.
    claim: joint.L1(5 | "horribly warm") > joint.L1(2 | "horribly warm")
  horribly_implies_warm:
    says: Cold is just as horrible, but the adjective tells against it.
    claim: joint.L1(5 | "horribly warm") > joint.L1(1 | "horribly warm")
  pleasantly_prefers_moderate:
    says: >
      "Pleasantly warm" suggests a degree just above the norm over the highest.
    claim: joint.L1(4 | "pleasantly warm") > joint.L1(6 | "pleasantly warm")
  pleasantly_implies_warm: joint.L1(4 | "pleasantly warm") > joint.L1(1 | "pleasantly warm")
  horribly_above_bare_at_extreme: joint.L1(5 | "horribly warm") > joint.L1(5 | warm)
  pleasantly_above_bare_at_moderate: joint.L1(4 | "pleasantly warm") > joint.L1(4 | warm)
  horribly_dominates_pleasantly_at_extreme:
    says: The unfavorable adverb is the stronger intensifier.
    claim: joint.L1(6 | "horribly warm") > joint.L1(6 | "pleasantly warm")
  pleasantly_dominates_horribly_at_moderate: joint.L1(4 | "pleasantly warm") > joint.L1(4 | "horribly warm")
  seq_horribly_shifts_upward:
    says: The shift survives when the adverb is interpreted first.
    claim: staged.L1(5 | warm, horribly) > staged.L1(2 | warm, horribly)
  seq_pleasantly_prefers_moderate: staged.L1(4 | warm, pleasantly) > staged.L1(6 | warm, pleasantly)
  eval_constant_preserves_peak:
    says: An adverb that fits every degree alike leaves the norm likelier than the extreme.
    claim: staged.L1_adverb(3 | usually) > staged.L1_adverb(6 | usually)
  eval_unusual_boosts_extreme: staged.L1_adverb(6 | unusually) > staged.L1_adverb(6 | usually)
  usually_warm_prefers_moderate: staged.L1(4 | warm, usually) > staged.L1(6 | warm, usually)
  unusually_warm_shifts_extreme: staged.L1(5 | warm, unusually) > staged.L1(2 | warm, unusually)
  zwicky_extreme_discrimination:
    says: >
      "Unusually" points to the highest degree more than "usually" does.
    claim: staged.L1(6 | warm, unusually) > staged.L1(6 | warm, usually)
  zwicky_moderate_discrimination: staged.L1(4 | warm, usually) > staged.L1(4 | warm, unusually)
  bare_warm_prefers_moderate: bare.L1(4 | warm) > bare.L1(6 | warm)
  pleasantly_above_bare_at_any_alpha:
    says: The adverb makes degree 4 likelier than "warm" alone does only if alpha is above about 3.03.
    source: A control of ours, not credited to linglib
    claim: joint.L1(4 | "pleasantly warm") > joint.L1(4 | warm)
    for_all: 1 <= alpha <= 4
    expect: refuted
  moderate_contrasts_reverse_at_low_alpha:
    says: For a nearly random speaker, "horribly" and "unusually" are the better signs of degree 4.
    source: The setting and the claim are ours
    with: {alpha: 1/4}
    claim:
      - joint.L1(4 | "pleasantly warm") < joint.L1(4 | "horribly warm")
      - staged.L1(4 | warm, usually) < staged.L1(4 | warm, unusually)
  zwicky_extreme_discrimination_at_any_alpha:
    says: The contrast at the highest degree needs no particular rationality.
    source: The range is ours
    claim: staged.L1(6 | warm, unusually) > staged.L1(6 | warm, usually)
    for_all: alpha > 0
  usually_says_nothing_at_any_alpha:
    says: An adverb that fits every degree alike leaves the adjective's reading as it was.
    source: The range and the claim are ours
    claim: all(staged.L1(w | warm, usually) == bare.L1(w | warm) for w in bare.worlds)
    for_all: alpha > 0
