description: A target, two objects in view and one that only the listener sees.
source: Hawkins, Gweon and Goodman (2021), The division of labor in communication
parameters: {alpha: 2}
worlds: [target, similar, different, hidden]
utterances: [silence, shape, colour, texture, shape colour, shape texture, colour texture, shape colour texture]
domains:
  overlaps: subsets([shape, colour, texture])
  efforts: [0, 1]
define:
  shares(w, h): {target: [shape, colour, texture], similar: [colour, texture], different: [], hidden: h}
  fits(u, w, h): u == silence or all(feature in shares(w, h) for feature in tokens(u))
  chance(h): (1/4)^count(h) * (3/4)^(3 - count(h))
  # The speaker does not know how far (m) the listener attends to the hidden object.
  careful(u): >
    mean(sum(chance(h) * log(m * L0(target | u, h) + (1 - m) * L0_ego(target | u)) for h in overlaps)
         for m in range(0, 1, 1/4))
  accuracy(u): (L0_ego(target | u) + sum(chance(h) * L0(target | u, h) for h in overlaps)) / 2
  benefit(e, price): expected(accuracy(u) for u in S1_mixed(* | e)) - price * e
agents:
  # Agents may have any name. The _ego ones ignore the hidden object.
  L0_ego(w | u): w != hidden and fits(u, w, [])
  S1_ego(u | w): L0_ego(w | u)^alpha
  L1_ego(w | u): S1_ego(u | w)
  L0(w | u, h in overlaps): fits(u, w, h)
  S1(u | w, h in overlaps): L0(w | u, h)^alpha
  L1(w | u): sum(chance(h) * S1(u | w, h) for h in overlaps)
  S1_mixed(u | e in efforts): exp(alpha * (e * careful(u) + (1 - e) * log(L0_ego(target | u))))
