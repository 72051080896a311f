description: Draw n answers from a model, and keep the one that a judge scores highest.
source: Ours, on an invented corpus.
scene:
  language_models:
    model:
      kind: ngram
      order: 2
      text: |
        answer wrong
        answer wrong
        answer wrong
        answer vague
        answer vague
        answer right
  domains:
    answers: [wrong, vague, right]
    draws: range(1, 6)
  define:
    merit(a): {wrong: 0, vague: 1, right: 2}
    at_most(level): sum(One(a) for a in answers if merit(a) <= level)
    expected_merit(n): sum(merit(a) * Best(a | n) for a in answers)
  agents:
    One(a in answers): model(a | answer)
    Best(a in answers | n in draws): at_most(merit(a))^n - at_most(merit(a) - 1)^n
findings:
  best_of_three_by_enumeration:
    says: The formula agrees with listing all 27 ways that three draws can fall.
    claim: >
      all(Best(a | 3) == sum(One(x) * One(y) * One(z) for x in answers for y in answers for z in answers
                             if max(merit(x), merit(y), merit(z)) == merit(a))
          for a in answers)
  more_draws_give_better_answers: all(expected_merit(n + 1) > expected_merit(n) for n in range(1, 5))
  best_of_n_keeps_the_distribution:
    says: It does not. Choosing among samples is a second thought, and changes what is said.
    claim: Best(* | 2) == One(*)
    expect: refuted
  but_strays_only_so_far:
    claim: all(kl(Best(* | n), One(*)) <= (log(n) - (n - 1) / n) / log(2) for n in draws)
