description: Three apples, and a speaker who looks at n of them and sees k red ones.
source: Goodman and Stuhlmüller (2013)
parameters: {red_rate: 0.8}
worlds: range(0, 3)
lexicon: {none: w == 0, some: w > 0, all: w == 3, silence: true}
prior: choose(3, w) * red_rate^w * (1 - red_rate)^(3 - w)
domains:
  counts: range(0, 3)
define:
  sees(k, n, w): choose(w, k) * choose(3 - w, n - k) / choose(3, n)
  availability(u): {silence: 1e-7, else: 1}
  # To condition on one outcome, divide by its marginal.
  all_red_given_access(n): L1(3, n, _ | some) / L1(_, n, _ | some)
agents:
  Belief(w | n in counts, k in counts): prior(w) * sees(k, n, w)
  # The speaker is given an observation, not a world, and averages the utility over her belief.
  S1(u | n in counts, k in counts): >
    availability(u) * exp(alpha * expected(log(L0(w | u)) for w in Belief(* | n, k)))
  L1(w, n in counts, k in counts | u): prior(w) * sees(k, n, w) * S1(u | n, k)
