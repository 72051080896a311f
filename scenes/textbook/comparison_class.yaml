description: >
  Heights of three groups, and "tall" and "short" with unknown thresholds and an unknown comparison class.
source: Tessler, Lopez-Brau and Goodman (2017)
parameters: {alpha: 5, top: 8/3}
worlds: range(-3, top, 1/3)   # height in standard deviations
utterances: [tall, short, silence]
domains:
  classes: [gymnasts, footballers, basketballers, people]
  lower_bounds: "[w - 1/6 for w in worlds]"
  upper_bounds: "[w + 1/6 for w in worlds]"
define:
  center(c): {gymnasts: -1, basketballers: 1, else: 0}
  spread(c): {people: 1, else: 1/2}
  holds(u, w, lo, hi): {tall: w > lo, short: w < hi, silence: true}
  mean_height(u, group): expected(w for w in L1(*, _ | u, group))
agents:
  # Any distribution can be an agent. The score is normalised, so a density needs no constant.
  Height(w | c in classes): exp(-((w - center(c)) / spread(c))^2 / 2)
  L0(w | u, lo in lower_bounds, hi in upper_bounds, c in classes): Height(w | c) * holds(u, w, lo, hi)
  S1(u | w, lo in lower_bounds, hi in upper_bounds, c in classes): L0(w | u, lo, hi, c)^alpha
  # The class is inferred (an outcome), the group is known (a given), and the thresholds are summed out.
  L1(w, c in classes | u, group in classes): >
    Height(w | group) * sum(S1(u | w, lo, hi, c) for lo in lower_bounds for hi in upper_bounds)
    if c in [group, people] else 0
