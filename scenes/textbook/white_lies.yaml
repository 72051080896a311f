description: A performance rated 1 to 5, five graded adjectives, and a speaker of unknown honesty.
source: Yoon, Tessler, Goodman and Frank (2016)
parameters: {alpha: 10, worth: 1.25}
worlds: range(1, 5)
# Each word maps a rating to a degree.
lexicon:
  terrible: {1: 0.95, 2: 0.85, 3: 0.02, 4: 0.02, 5: 0.02}
  bad:      {1: 0.85, 2: 0.95, 3: 0.02, 4: 0.02, 5: 0.02}
  okay:     {1: 0.02, 2: 0.25, 3: 0.95, 4: 0.65, 5: 0.35}
  good:     {1: 0.02, 2: 0.05, 3: 0.55, 4: 0.95, 5: 0.93}
  amazing:  {1: 0.02, 2: 0.02, 3: 0.02, 4: 0.65, 5: 0.95}
domains:
  honesty: range(0.05, 0.9, 0.05)
define:
  kindness(u): expected(worth * w for w in L0(* | u))
  mean_honesty(u): expected(h for h in L1(_, * | u))
agents:
  # Any utility can stand inside exp(alpha * ...). This one mixes information with kindness.
  S1(u | w, h in honesty): exp(alpha * (h * log(L0(w | u)) + (1 - h) * kindness(u)))
  L1(w, h in honesty | u): prior(w) * S1(u | w, h)
