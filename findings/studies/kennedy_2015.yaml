description: >
  "At least three" and "at most three" compete with an exact "three" and so lean away from 3; "more than three" and
  "fewer than three" exclude it outright.
source: >
  Kennedy (2015), A "de-Fregean" semantics (and neo-Gricean pragmatics) for modified and unmodified numerals. The
  claims are theorems that linglib (commit 2ee23a02a) proved in Lean, unless they give another source.
scenes:
  # Whole utterances have entries, each an expression in w. The standard agents do the rest.
  lower:
    worlds: range(0, 5)
    lexicon: {three: w == 3, more than three: w > 3, at least three: w >= 3}
  upper:
    worlds: range(0, 5)
    lexicon: {three: w == 3, fewer than three: w < 3, at most three: w <= 3}
findings:
  three_is_exact: lower.L1(3 | three) > lower.L1(4 | three)
  three_outbids_at_least:
    says: >
      "Three" is a better sign of 3 than "at least three".
    claim: lower.L1(3 | three) > lower.L1(3 | "at least three")
  at_least_leans_upward:
    says: >
      "At least three" suggests 4 over 3.
    claim: lower.L1(4 | "at least three") > lower.L1(3 | "at least three")
  more_than_skips_three: lower.L1(4 | "more than three") > lower.L1(3 | "more than three")
  three_outbids_at_most: upper.L1(3 | three) > upper.L1(3 | "at most three")
  at_most_leans_downward:
    says: >
      "At most three" suggests 2 over 3.
    claim: upper.L1(2 | "at most three") > upper.L1(3 | "at most three")
  fewer_than_skips_three: upper.L1(2 | "fewer than three") > upper.L1(3 | "fewer than three")
  at_least_excludes_three:
    says: >
      "At least three" still allows 3.
    source: A control of ours, not credited to linglib
    claim: lower.L1(3 | "at least three") == 0
    expect: refuted
  at_least_leans_upward_at_any_alpha:
    says: The lean toward 4 needs no particular rationality.
    source: The range is ours
    claim: lower.L1(4 | "at least three") > lower.L1(3 | "at least three")
    for_all: alpha > 0
  superlatives_have_two_stronger_rivals:
    says: The bare numeral and the comparative each say strictly more than the superlative, which so signals ignorance.
    source: Kennedy (2015), as linglib (commit 05c0e216f) states it
    claim:
      - >
        all(lower.meaning("at least three", w) == lower.meaning(three, w) + lower.meaning("more than three", w)
            for w in lower.worlds)
      - >
        all(upper.meaning("at most three", w) == upper.meaning(three, w) + upper.meaning("fewer than three", w)
            for w in upper.worlds)
