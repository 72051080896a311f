description: >
  The Incremental Algorithm and incremental RSA both choose one piece at a time, and neither
  looks for the shortest description. They part over words that do no work.
source: >
  linglib's notes on Cohn-Gordon, Goodman and Potts (2019) draw the comparison with Dale and
  Reiter (1995); the claims that test it are ours.
scenes:
  cups:
    extends: ../../scenes/cups.yaml
    define:
      preferred: [material, colour]
      shortest: full_brevity(target, preferred)[0]
      # The worlds that the first n chosen values leave.
      left(values, n): >
        count(w for w in worlds if all(meaning(values[i], w) for i in range(0, n - 1)))
  dresses:
    extends: ../../scenes/dresses.yaml
    define:
      left(text): count(w for w in worlds if meaning(text, w) > 0)
findings:
  algorithm_says_more_than_needed:
    says: It says "plastic red" where "red" would do.
    claim: count(cups.incremental_algorithm(target, preferred)) > count(shortest) == 1
  rsa_says_more_than_needed:
    says: On the same scene, the word-by-word speaker sometimes says "plastic red cup" too.
    claim:
      - cups.L0(target | "red cup") == 1
      - cups.S1_inc("plastic red cup" | target) > 0
    for_all: alpha > 0
  algorithm_only_says_what_helps:
    says: Each value that the algorithm chooses rules out a world that was still in play.
    claim: >
      all(cups.left(values, n) < cups.left(values, n - 1)
          for w in cups.worlds for order in [[material, colour], [colour, material]]
          for values in [cups.incremental_algorithm(w, order)] for n in range(1, count(values)))
  rsa_only_says_what_helps:
    says: It does not. In "red object", the noun rules out nothing that "red" had left.
    claim: >
      all(dresses.left(append(prefix, word)) < dresses.left(prefix)
          for u in dresses.utterances if dresses.S1_inc(u | R1) > 0 for prefix, word in steps(u))
    expect: refuted
  says_a_word_that_rules_nothing_out:
    with: {alpha: 1}
    claim: dresses.S1_word(object | red, R1) == 1/3
