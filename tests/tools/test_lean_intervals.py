"""The prelude's intervals: its proofs, and its trusted series against mpmath."""

import random
from fractions import Fraction

import mpmath
import pytest
from lean_support import MODELS, accepted, needs_lean

from rsacheck.tools.lean.source import prelude_part

pytestmark = [pytest.mark.slow, needs_lean]
DIGITS = 200

FUNCTIONS = {
    "exp": (mpmath.exp, [-30000, -700, Fraction(-1, 10**90), 1, 700], (-40, 40)),
    "log": (mpmath.log, [Fraction(1, 10**300), Fraction(999, 1000), 3, 10**300], (0, 40)),
    "normalCdf": (mpmath.ncdf, [-12, Fraction(1, 10**9), 12], (-5, 5)),
    "gamma": (mpmath.gamma, [Fraction(1, 10**9), Fraction(901, 9)], (0, 9)),
    "sqrt": (mpmath.sqrt, [2, Fraction(3, 10**40)], (0, 1000)),
    "(fun x => x ^ 100001)": (lambda x: x**100001, [Fraction(-999, 1000)], (1, 1.01)),
    "(fun x => pi / log x)": (lambda x: mpmath.pi / mpmath.log(x), [Fraction(1, 3)], (2, 9)),
    "(fun x => exp (exp x - 9))": (lambda x: mpmath.exp(mpmath.exp(x) - 9), [], (-3, 5)),
}


def theorems(statements):
    proofs = (
        f"theorem t{place} : {each} := by decide +kernel\n#print axioms t{place}\n"
        for place, each in enumerate(statements)
    )
    return prelude_part("models") + "".join(proofs)


def scientific(number):
    exponent = int(mpmath.floor(mpmath.log10(abs(number)))) - DIGITS + 20
    digits = int(number / mpmath.mpf(10) ** exponent)
    return f"({digits} * {'1e' if exponent >= 0 else '1.0e'}{exponent})"


@pytest.mark.parametrize("name", FUNCTIONS)
def test_an_interval_holds_the_true_value_and_is_narrow(name):
    reference, edges, (low, high) = FUNCTIONS[name]
    generator = random.Random(name)
    drawn = [Fraction(generator.uniform(low, high)).limit_denominator(10**6) for _ in range(3)]
    statements = []
    with mpmath.workdps(DIGITS):
        for x in map(Fraction, edges + drawn):
            true = reference(mpmath.mpf(x.numerator) / x.denominator)
            found = f"({name} ({x.numerator} / {x.denominator}))"
            width = scientific((1 if name == "normalCdf" else abs(true)) * mpmath.mpf(2) ** -200)
            gap = f"({found} - {scientific(true)})"
            statements.append(f"Undecided ({gap} < 0) ∧ Holds (abs {gap} < {width})")
    assert accepted(theorems(statements)) == [True]


def test_overlapping_intervals_prove_nothing_either_way():
    tie = "(exp 1 * exp 1)", "(exp 2)"
    claims = [f" {sign} ".join(tie) for sign in ("==", "!=", "<", "≤", ">", "≥")]
    claims += [
        "(pi + exp (-400)) / (pi + exp 1) + exp 1 / (pi + exp 1) == 1",
        "pi / (pi + exp (-400)) == 1",
        "{} ∈ list [{}]".format(*tie),
        "cases {} [({}, yes)] no".format(*tie),
        "member (list [1]) ({} / {}) id".format(*tie),
        "degree (list [1]) ({} / {})".format(*tie),
        "keyedRow (list [record [(1, 1)]]) [1] (list [{} / {}])".format(*tie),
        "unique (list [{}, {}])".format(*tie),
        "ranks (list [{}, {}])".format(*tie),
        "argmax (distribution [(1, {}), (2, {})])".format(*tie),
        "floor ({} / {})".format(*tie),
        "1 / ({} - {})".format(*tie),
        "log ({} - {})".format(*tie),
        "({} - {}) * undefined".format(*tie),
        "weight ({} - {})".format(*tie),
    ]
    assert accepted(theorems(f"Undecided ({each})" for each in claims)) == [True]


def test_the_interval_operations_are_proved_sound():
    proved = "add negate product inverse rounded lowest power positive negative exp oddSeries"
    asked = "".join(f"#print axioms Soundness.Has.{name}\n" for name in proved.split())
    assert accepted(MODELS + prelude_part("soundness") + asked) == [True]
