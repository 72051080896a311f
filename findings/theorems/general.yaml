description: Theorems with no bound on the prior, the depth or the number of worlds, and a threshold with no grid.
source: Our statements of what the standard model, Tessler and Goodman (2019) and Lassiter and Goodman (2017) imply
scenes:
  scale:
    parameters: {n: 1}
    worlds: range(0, n)   # how many of n apples are red
    lexicon: {none: w == 0, some: w > 0, all: w == n}
  pair:
    parameters: {depth: 1}
    worlds: [not_all, every_one]
    lexicon: {some: [not_all, every_one], all: [every_one]}
  generics:
    worlds: range(0, 10)   # in tenths, how common the property is
    lexicon: {generic: w / 10, silence: w >= 0}
  adjective:
    description: Heights are even on [0, 1]. "Tall" is true above a threshold t, which the listener infers.
    parameters: {alpha: 4, price: 1}
    define:
      says_tall(t): 1 / (1 + (1 - t)^alpha * exp(alpha * price))
      heard_height: >
        integral(says_tall(t) * (1 - t^2) / 2 for t in interval(0, 1))
        / integral(says_tall(t) * (1 - t) for t in interval(0, 1))
findings:
  some_is_not_all_on_any_scale:
    says: However many apples there are, "some" makes "all" less likely than its meaning does.
    scene: scale
    claim: L1(n | some) < L0(n | some)
    for_all: [alpha > 0, "n in range(2, inf)"]
  implicature_at_any_depth_and_prior:
    says: No listener at any depth finds "all" likelier after "some" than before.
    scene: pair
    claim: L{depth}(every_one | some) < prior(every_one)
    for_all: [alpha > 0, "depth in range(1, inf)", prior in distributions(worlds)]
  implicature_is_informative:
    says: Whatever the prior, the pragmatic listener learns something from "some".
    scene: pair
    claim: kl(L1(* | some), L0(* | some)) > 0
    for_all: [alpha > 0, prior in distributions(worlds)]
  generics_are_relative:
    says: A generic is endorsed just where the property is more common than the prior expects.
    scene: generics
    claim: all((S1(generic | k) > 1/2) == (k > sum(prior(w) * w for w in worlds)) for k in worlds)
    for_all: [alpha > 0, prior in distributions(worlds)]
  tall_without_a_grid:
    says: On hearing "tall", the listener expects a height well above the middle, and a dearer word says more.
    scene: adjective
    claim: [heard_height > 0.8, "at(heard_height, price=2) > heard_height"]
  the_most_telling_display:
    says: With three objects and three words, pragmatics moves a listener by at most a third.
    scene: pair
    claim: best(max(L1(w | u) - L0(w | u) for w in worlds for u in utterances)) == 1/3
    for_scenes: {worlds: 3, words: 3, utterances: 3, length: 1}
