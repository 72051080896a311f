"""Rationals, balls and normal forms against `Fraction`, mpmath and each other."""

import operator
from fractions import Fraction as F

import mpmath
import pytest
from flint import arb, fmpq
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import rsacheck
from rsacheck.arithmetic.balls import Balls
from rsacheck.arithmetic.forms import NormalForms
from rsacheck.arithmetic.interface import NEGATIVE, POSITIVE, ZERO
from rsacheck.arithmetic.precision import precision
from rsacheck.arithmetic.primitives.normal_cdf import NORMAL_CDF
from rsacheck.base.errors import InputError
from rsacheck.base.values.texts import as_word

mp = mpmath.mp.clone()
mp.dps = 300
TINY = mp.mpf(10) ** -200
SCENE = rsacheck.load_scene({"worlds": ["a"]})

# name: how the language writes it, mpmath's version, and an arithmetic's
OPERATIONS = {
    "+": ("({} + {})", operator.add, lambda n, x, y: n.add((x, y))),
    "-": ("({} - {})", operator.sub, lambda n, x, y: n.subtract(x, y)),
    "*": ("({} * {})", operator.mul, lambda n, x, y: n.multiply(x, y)),
    "/": ("({} / {})", operator.truediv, lambda n, x, y: n.divide(x, y)),
    "^": ("({} ^ {})", operator.pow, lambda n, x, y: n.power(x, y)),
    "exp": ("exp({})", mp.exp, lambda n, x: n.exp(x)),
    "log": ("log({})", mp.log, lambda n, x: n.log(x)),
    "abs": ("abs({})", abs, lambda n, x: n.absolute(x)),
    "sqrt": ("sqrt({})", mp.sqrt, lambda n, x: n.power(x, fmpq(1, 2))),
    "cdf": ("normal_cdf({})", mp.ncdf, lambda n, x: n.apply(NORMAL_CDF, x)),
}
fractions = st.sampled_from(
    [*map(F, (2, 3, -1, -2, 6, 4, 1, 0)), F(1, 2), F(2, 3), F(-3, 2), F(8, 9)]
)


def trees(binary, unary="", leaves=fractions):
    def grow(smaller):
        pairs = st.tuples(st.sampled_from(binary), smaller, smaller)
        return pairs | st.tuples(st.sampled_from(unary.split()), smaller) if unary else pairs

    return grow(st.recursive(leaves, grow, max_leaves=5))


surds = st.sampled_from(
    [("sqrt", F(2)), ("sqrt", F(6)), ("log", F(2, 3)), ("exp", F(1)), ("-", F(1), ("sqrt", F(3)))]
)
reals = trees("+-*/^", "exp log abs sqrt cdf", surds | fractions)


def written(tree):
    if isinstance(tree, F):
        return f"({tree})"
    return OPERATIONS[tree[0]][0].format(*map(written, tree[1:]))


def reference(tree):
    """The value by mpmath. What is undefined, vast or close to either is passed over."""
    if isinstance(tree, F):
        return mp.mpf(tree.numerator) / tree.denominator
    name, values = tree[0], [reference(part) for part in tree[1:]]
    assume(name != "/" or abs(values[1]) > 1e-9)
    assume(name not in ("log", "sqrt", "^") or values[0] > 1e-9)
    assume(name not in ("exp", "^", "cdf") or abs(values[-1]) < 10)
    return OPERATIONS[name][1](*values)


def computed(tree, numbers):
    if isinstance(tree, F):
        return fmpq(tree.numerator, tree.denominator)
    return OPERATIONS[tree[0]][2](numbers, *(computed(part, numbers) for part in tree[1:]))


def exact(tree):
    return tree if isinstance(tree, F) else OPERATIONS[tree[0]][1](*map(exact, tree[1:]))


@pytest.mark.slow
@settings(max_examples=150)
@given(trees("+-*/"))
def test_rationals_agree_with_fractions(tree):
    try:
        expected = exact(tree)
    except ZeroDivisionError:
        assume("*" not in written(tree))  # a product may stop before it
        with pytest.raises(rsacheck.InputError, match="division by zero"):
            SCENE.eval(written(tree))
    else:
        assert SCENE.eval(written(tree)) == expected


@pytest.mark.slow
@settings(max_examples=300)
@given(reals)
def test_each_arithmetic_encloses_the_value(tree):
    expected = reference(tree)
    for numbers in (Balls(192, 2048), NormalForms(192, 8192, 20_000)):
        with precision(192):
            ball = numbers.enclosure(computed(tree, numbers))
        with precision(1000):
            assert ball.overlaps(arb(mp.nstr(expected, 280), "1e-200"))
            assert ball.rad() < 1e-20 * (1 + float(abs(expected)))


@pytest.mark.slow
@settings(max_examples=150)
@given(reals, reals)
def test_a_comparison_is_never_wrong(left, right):
    gap = reference(left) - reference(right)
    assume(abs(gap) > TINY)
    x, y = written(left), written(right)
    assert SCENE.eval(f"[{x} < {y}, {x} == {y}, {x} >= {y}]") == [gap < 0, False, gap > 0]


# Laws that hold only for some signs: a normal form that rewrote too freely would equate the rest.
TEMPTING = [
    lambda x, y: (("sqrt", ("*", x, x)), x),
    lambda x, y: (("abs", ("*", x, y)), ("*", ("abs", x), y)),
    lambda x, y: (("abs", ("+", x, y)), ("+", ("abs", x), ("abs", y))),
    lambda x, y: (("^", ("*", x, x), F(3, 2)), ("*", x, ("*", x, x))),
    lambda x, y: (("exp", ("/", ("log", ("*", x, x)), F(2))), x),
    lambda x, y: (("cdf", ("-", x, y)), ("cdf", ("-", y, x))),
    lambda x, y: (("/", x, ("abs", x)), ("/", y, ("abs", y))),
    lambda x, y: (("+", x, F(1, 10**90)), x),
    lambda x, y: (("*", ("+", x, y), ("-", x, y)), ("-", ("*", x, x), ("*", y, y))),
]


@pytest.mark.slow
@settings(max_examples=300)
@given(st.sampled_from(TEMPTING), reals | surds, reals | surds)
def test_the_normal_form_never_equates_what_balls_separate(law, x, y):
    difference = ("-", *law(x, y))
    gap = reference(difference)
    numbers = NormalForms(192, 8192, 20_000)
    with precision(192):
        signs = numbers.signs(computed(difference, numbers), 2)
    # Signs are bits: negative, zero, positive.
    assert signs & (2 if abs(gap) < TINY else 4 if gap > 0 else 1)
    if signs == 2:
        with precision(2048):
            assert arb(computed(difference, Balls(2048, 2048))).contains(0)


@pytest.mark.parametrize(
    "claim",
    [
        "sqrt(2) * sqrt(3) == sqrt(6)",
        "sqrt(8) == 2 * sqrt(2)",
        "(1 + sqrt(2))^2 == 3 + 2 * sqrt(2)",
        "1 / (sqrt(2) - 1) == sqrt(2) + 1",
        "log(6) == log(2) + log(3)",
        "log2(8) == 3",
        "exp(1/2) * exp(1/3) == exp(5/6)",
        "exp(1.7 * log(2/3)) == (2/3)^1.7",
        "log(exp(pi)) == pi",
        "2^pi * 3^pi == 6^pi",
        "exp(1) / (1 + exp(1)) == 1 / (1 + exp(-1))",
        "normal_cdf(0.3) + normal_cdf(-0.3) == 1",
        "sqrt((1 - sqrt(2))^2) == sqrt(2) - 1",
        "floor(sqrt(2)^2) == 2",
    ],
)
def test_identities_are_proved(check, claim):
    result = check(claim)
    assert (result.verdict, result.method) == ("proved", "normal form")


@pytest.mark.parametrize(
    "claim",
    [
        "exp(pi * sqrt(163)) == 262537412640768744",
        "sqrt(2) + 10^-300 == sqrt(2)",
        "exp(-100000) == 0",
        "1 + exp(-100000) <= 1",
        "normal_cdf(40) >= 1",
        "(1/3)^5000 == (1/3)^5001",
    ],
)
def test_near_misses_are_refuted(check, claim):
    assert check(claim).verdict == "refuted"


@pytest.mark.slow
@settings(max_examples=25)
@given(
    st.lists(st.lists(st.sampled_from([1, 0, F(1, 3)]), min_size=3, max_size=3), max_size=2),
    st.sampled_from(["1/2", "1.7", "3"]),
    st.sampled_from(["1/2", "0.13"]),
    st.permutations(["x", "y", "z"]),
)
def test_mirror_images_tie_whatever_the_order_of_the_domains(degrees, alpha, cost, worlds):
    """Swapping x with y, and each a with its b, leaves the game as it was."""
    lexicon = {}
    for place, (x, y, z) in enumerate([(1, F(1, 5), 1), *degrees]):
        lexicon[f"a{place}"] = {"x": x, "y": y, "z": z}
        lexicon[f"b{place}"] = {"x": y, "y": x, "z": z}
    scene = rsacheck.load_scene(
        {
            "worlds": worlds,
            "lexicon": lexicon,
            "utterances": ["a0 b0", *lexicon, "b0 a0"],
            "cost": cost,
            "parameters": {"alpha": alpha},
        }
    )
    for tie in (
        "S2(a0 | x) == S2(b0 | y)",
        'L2(x | "a0 b0") == L2(y | "a0 b0")',
        'S1_inc("a0 b0" | x) == S1_inc("b0 a0" | y)',
        "entropy(L1(* | a0)) == entropy(L1(* | b0))",
    ):
        assert scene.eval(tie) is True


def test_mirrored_bins_of_a_normal_distribution_tie(check):
    scene = {"define": {"bin(w)": "normal_cdf(w + 1/2) - normal_cdf(w - 1/2)"}}
    assert check("bin(1)^2.5 == bin(-1)^2.5", scene).verdict == "proved"
    assert check("bin(1)^2.5 == bin(-2)^2.5", scene).verdict == "refuted"


ON_TWO = {
    **{name: OPERATIONS[name][2] for name in "+-*/^"},
    **{
        name: lambda n, x, y, name=name: OPERATIONS[name][2](n, x)
        for name in ("exp", "log", "abs", "cdf")
    },
    "max": lambda n, x, y: n.extreme(x, y, POSITIVE),
    "min": lambda n, x, y: n.extreme(x, y, NEGATIVE),
    "equal": lambda n, x, y: n.compare(x, y, ZERO),
    "product": lambda n, x, y: n.product((x, y)),
    "whole": lambda n, x, y: n.whole(x),
    "enclosure": lambda n, x, y: n.enclosure(x),
}


@pytest.mark.parametrize("name", ON_TWO)
@pytest.mark.parametrize("numbers", [Balls(53, 2048), NormalForms(53, 8192, 20_000)])
def test_truth_values_and_words_compute_as_their_numbers(numbers, name):
    def outcome(x, y):
        try:
            result = ON_TWO[name](numbers, x, y)
        except InputError:
            return "undefined"
        return type(result), result.str(20) if isinstance(result, arb) else result

    for plain in (0, 1):
        for form in (bool(plain), as_word(plain), as_word(bool(plain))):
            assert numbers.number(form) == plain
            assert outcome(form, form) == outcome(plain, plain)
            for other in (0, 1, -1, 2, fmpq(1), fmpq(1, 2), numbers.pi(), float("inf")):
                assert outcome(form, other) == outcome(plain, other)
                assert outcome(other, form) == outcome(other, plain)
