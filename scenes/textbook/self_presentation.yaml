description: Work worth 0 to 3 hearts, and a speaker who weighs truth, kindness and how she appears.
source: Yoon, Tessler, Goodman and Frank (2020)
parameters: {alpha: 4}
worlds: range(0, 3)
# A whole utterance may have its own entry, which replaces the product over its words.
lexicon:
  terrible:     {0: 0.9999, 1: 0.3142, 2: 0.0708, 3: 0.0198}
  bad:          {0: 0.9999, 1: 0.8777, 2: 0.1759, 3: 0.005}
  good:         {0: 0.0145, 1: 0.1126, 2: 0.9893, 3: 0.9999}
  amazing:      {0: 0.0004, 1: 0.0002, 2: 0.1048, 3: 0.9788}
  not terrible: {0: 0.2749, 1: 0.5285, 2: 0.728,  3: 0.9203}
  not bad:      {0: 0.0967, 1: 0.365,  2: 0.7597, 3: 0.9174}
  not good:     {0: 0.9909, 1: 0.736,  2: 0.2552, 3: 0.2228}
  not amazing:  {0: 0.9652, 1: 0.9857, 2: 0.7873, 3: 0.0018}
cost: {not: 0.35}
domains:
  honesty: range(0, 0.95, 0.05)
  aims: [inform, please, both]
define:
  truth_weight(a): {inform: 0.35, please: 0.25, both: 0.35}
  kind_weight(a):  {inform: 0.05, please: 0.30, both: 0.10}
  image_weight(a): {inform: 0.60, please: 0.45, both: 0.55}
  # The honesty that the speaker wants to be credited with.
  image(a):        {inform: 0.50, please: 0.35, both: 0.35}
  p_negation(a): probability("not" in tokens(u) for u in S2(* | 0, a))
agents:
  S1(u | w, h in honesty): exp(alpha * (h * log(L0(w | u)) + (1 - h) * mean(L0(* | u)) - cost(u)))
  L1(w, h in honesty | u): prior(w) * S1(u | w, h)
  # The utility reads two marginals of one listener: on the rating, and on the speaker's honesty.
  S2(u | w, a in aims): >
    exp(alpha * (truth_weight(a) * log(L1(w, _ | u)) + kind_weight(a) * mean(L1(*, _ | u))
    + image_weight(a) * log(L1(_, image(a) | u)) - cost(u)))
