description: The share of women in a profession, and three Spanish plurals with unknown thresholds.
source: Yeaton and Muelas Gil, Forest, "Spanish gender"
parameters: {alpha: 4}
worlds: range(0.01, 0.96, 0.05)
utterances: [masculine, paired, feminine, silence]
cost: {masculine: 1, paired: 6, feminine: 4, silence: 1}
domains:
  bounds: range(0.035, 0.935, 0.05)
  jobs: [trucker, doctor, hairdresser]
define:
  stereotype(job): {trucker: 0.21, doctor: 0.51, hairdresser: 0.79}
  holds(u, w, m, f): {masculine: w <= m, feminine: w >= f, paired: w <= m or w >= f, silence: true}
  chance(u, w): mean(S1(u | w, m, f) for m in bounds for f in bounds)
  women(u, job): expected(w for w in L1(* | u, job))
agents:
  # A beta density on a grid, one for each job.
  Prior(w | job in jobs): w^(20 * stereotype(job) - 1) * (1 - w)^(20 * (1 - stereotype(job)) - 1)
  L0(w | u, m in bounds, f in bounds): holds(u, w, m, f)
  # A cost may depend on the world: pass any expression to softmax_score.
  S1(u | w, m in bounds, f in bounds): softmax_score(L0(w | u, m, f), cost(u) * abs(w - 1/2))
  L1(w | u, job in jobs): Prior(w | job) * chance(u, w)
