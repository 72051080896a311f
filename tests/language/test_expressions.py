"""The expression language. Expected values are worked out separately, or by `math`."""

import math
from fractions import Fraction as F

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rsacheck
from rsacheck.arithmetic.primitives.normal_cdf import NORMAL_CDF

SCENE = {
    "parameters": {"lambda": "1/4"},
    "worlds": {"R1": {"color": "red", "size": 3}, "R2": {"color": "blue", "size": 1}},
    "lexicon": {"all": ["R1", "R2"], "or": ["R2"], "nothing": []},
    "utterances": ["all", "red", "red all", "or", "nothing"],
    "define": {
        "same(x)": "x",
        "misspelt": '"rde"',
        "ping(x)": "pong(x)",
        "pong(x)": "ping(x)",
        "factorial(n)": "1 if n == 0 else n * factorial(n - 1)",
        "unheard": "L0(R1 | nothing)",
        # A true identity that the normal form misses.
        "hard": "sqrt(3 + 2 * sqrt(2)) == 1 + sqrt(2)",
    },
    "agents": {
        "Die(k in [1, 2, 3])": "k",
        "Flat(k in [1, 2, 3])": "k < 3",
        "Pair(w, k in [1, 2] | m in [0, 1])": "w.size * k + m",
        "Negative(w)": "w.size - 2",
        "Loop(w | u)": "Loop(w | u)",
        "Tolerant(w)": "L0(w | nothing) + w.size",
    },
}


@pytest.fixture(scope="module")
def scene():
    return rsacheck.load_scene(SCENE)


VALUES = {
    "1 + 2 * 3 - 4 / 8": F(13, 2),
    "0.1 + 0.2": F(3, 10),
    "1e-3": F(1, 1000),
    "8 / 4 / 2": 1,
    "8 - 4 - 2": 2,
    "1/3^2": F(1, 9),
    "-2^2": -4,
    "2^3^2": 512,
    "2 ** -2": F(1, 4),
    "8^(2/3)": 4,
    "0^0": 1,
    "(1/3)^5000 * 3^5000": 1,
    "[7 % 3, -7 % 3, 7 % -3, 5/2 % 1]": [1, 2, -2, F(1, 2)],
    "[1 < 2 <= 2, 1 < 3 < 2, 1 != 2 != 1]": [True, False, True],
    "[2 in [1, 2], 2 not in [1, 2], not 2 in [1], [1] in [[1], [2]]]": [True, False, True, True],
    "true or false and false": True,
    "not 1 == 2": True,
    "1 if false else 2 if 0 else 3": 3,
    "[1, 2] + [3]": [1, 2, 3],
    "[[1, 2], [3]][0][1]": 2,
    "[4, 5][4/4]": 5,
    "[x * y for x in [1, 2, 3] if x > 1 for y in range(1, x) if y != 2]": [2, 3, 9],
    "[[x for x in [1, 2]]]": [[1, 2]],
    "[[x for x in [x + 1]] + [x] for x in [1]]": [[2, 1]],
    "[a - b for a, b in [[3, 1], [5, 1]]]": [2, 4],
    "[true + true, true > false, true / 2, -true]": [2, True, F(1, 2), -1],
    "[w.color for w in worlds]": ["red", "blue"],
    "[lambda for lambda in [7]] + [lambda]": [7, F(1, 4)],
    "words": ["all", "red", "or", "nothing", "STOP"],
    "prefixes": ["", "all", "red", "red all", "or", "nothing"],
    "[size, blue, STOP]": ["size", "blue", "STOP"],
    "all(meaning(all, w) for w in worlds)": True,
    'L0(R2 | "or")': 1,
    "L0(R1 if 1 < 2 else R2 | red if true else all)": 1,
    '"1.0" == 1': True,
    "factorial(500) / factorial(499)": 500,
    # Pair's scores at m = 0 are 3, 6 for R1 and 1, 2 for R2.
    "Pair(R1, 2 | 0)": F(1, 2),
    "Pair(R1, _ | 0)": F(3, 4),
    "Pair(_, 1 | 1)": F(3, 8),
    "Pair(_, _ | 0)": 1,
    "Pair(*, _ | 0)": {"R1": F(3, 4), "R2": F(1, 4)},
    "argmax(Pair(*, * | 0))": [["R1", 2]],
    "Tolerant(R1)": F(3, 4),
    "[0.565 ~= 0.57, 0.575 ~= 0.57, 0.5751 ~= 0.57, 0.5649 ~= 0.57]": [True, True, False, False],
    "[4/7 ~= 0.57, 4/7 ~= 0.570, -1/3 ~= -0.33, pi ~= 3.1416]": [True, False, True, True],
    "[false and 1/0 > 0, true or 1/0 > 0, 1 < 0 < 1/0]": [False, True, False],
    "[1 if true else 1/0, 0 * (1/0), product(1/x - 1 for x in [1, 0])]": [1, 0, 0],
    "[all(1/x < 0 for x in [1, 0]), any(1/x > 0 for x in [1, 0])]": [False, True],
    "[log(0), surprisal(0), kl(Die(*), Flat(*))]": [-math.inf, math.inf, math.inf],
    "[exp(log(0)), 0 * log(0), log(0) * 0, exp(0 * log(0))]": [0, 0, 0, 1],
    "log(0) < -10^100": True,
    "exp(2 * log(2/3))": F(4, 9),
    "[sum([1, 2, 4]), product([2, 3]), min([2, 1]), max(1, 5, 2), count([0, 0])]": [7, 6, 1, 5, 2],
    "[mean([1, 2, 6]), variance([1, 2, 6]), sum([true, false, true])]": [3, F(14, 3), 2],
    "max(w.size for w in worlds)": 3,
    "[correlation([1, 2, 3], [1, 3, 2]), correlation([1, 2], [5, 0])]": [F(1, 2), -1],
    "[abs(-1/2), sqrt(9/4), log2(1/8), surprisal(1/4)]": [F(1, 2), F(3, 2), -3, 2],
    "[floor(-1/2), floor(pi), choose(5, 2), choose(2, 5), normal_cdf(0)]": [-1, 3, 10, 0, F(1, 2)],
    "[round(2.5), round(-2.5), round(0.125, 2), round(pi, places=1)]": [3, -3, F(".13"), F("3.1")],
    "[entropy(Flat(*)), kl(Die(*), Die(*))]": [1, 0],
    "[argmax(Die(*)), argmax(Flat(*))]": [[3], [1, 2]],
    "[mean(Die(*)), variance(Die(*))]": [F(7, 3), F(5, 9)],
    "[range(1, 3), range(0, 1, 1/2)]": [[1, 2, 3], [0, F(1, 2), 1]],
    "[range(3, 0, step=-2), range(1, 0)]": [[3, 1], []],
    "grid(a=[1, 2], b=[red])": [{"a": 1, "b": "red"}, {"a": 2, "b": "red"}],
    "record(a=1, b=2) == record(b=2, a=1)": True,
    "record(a=1, b=2).b": 2,
    "subsets([2, 1])": [[], [2], [1], [2, 1]],
    '[tokens("red  all"), tokens(""), length("red all")]': [["red", "all"], [], 7],
    '[append("", red), append(red, all)]': ["red", "red all"],
    'steps("red all")': [["", "red"], ["red", "all"]],
    '[completions(red), completions("red STOP")]': [["red", "red all"], ["red"]],
    'completions("all red")': [],
    'phrases(["", red], [all, "or"])': ["all", "or", "red all", "red or"],
    "[at(alpha + lambda, alpha=2, lambda=3), alpha]": [5, 1],
    "at(at(alpha + lambda, alpha=alpha + 1), alpha=2, lambda=10)": 13,
    "[at(S1(all | R1), alpha=a) for a in [0, 1, 2]]": [F(1, 3), F(1, 5), F(1, 9)],
}


@pytest.mark.parametrize("expression", VALUES)
def test_exact_values(scene, expression):
    assert scene.eval(expression) == VALUES[expression]


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("log(10)", math.log(10)),
        ("exp(-1/2)", math.exp(-0.5)),
        ("2^pi", 2**math.pi),
        ("normal_cdf(1)", (1 + math.erf(0.5**0.5)) / 2),
        ("entropy(Die(*))", -sum(k / 6 * math.log2(k / 6) for k in (1, 2, 3))),
        ("kl(Flat(*), Die(*))", (math.log2(3) + math.log2(1.5)) / 2),
    ],
)
def test_irrational_values(scene, expression, expected):
    assert scene.eval(expression) == pytest.approx(expected, rel=1e-13)


ERRORS = {
    "1 / 0": "division by zero",
    "1 % 0": "division by zero",
    "0^-1": "division by zero",
    "1 / (sqrt(2)^2 - 2)": "division by zero",
    "sqrt(-1)": "negative",
    "log(-1)": "negative",
    "log(0) < surprisal(0)": "infinities",
    "log(0) == log(0)": "infinities",
    "log(0) + surprisal(0)": "opposite",
    "1 if 2 else 0": "condition",
    "1/2 and true": "condition",
    "not red": "condition",
    "all([2])": "condition",
    "[x for x in [2] if x]": "condition",
    "rde": 'did you mean "red"',
    "summ([1])": 'did you mean "sum"',
    "R1.colour": 'did you mean "color"',
    "L0(R1 | red all)": 'quote it: "red all"',
    "L0(R1 | or)": 'quote it: "or"',
    "L0(red | R1)": "not one of the worlds",
    'L0(R1 | "all red")': "not one of the utterances",
    "Pair(R1, 3 | 0)": "not one of",
    "Pair(R1 | 0)": "write _",
    "L0(R1, red)": "put \\|",
    "L0(R1 | *)": "outcome",
    "L0": "arguments",
    "1 ~= 1": "decimal",
    "1 ~= 1/2": "decimal",
    "[1] == 1": "list",
    "argmax(Die(*)) != 3": "list",
    "argmax(Die(*)) in [3]": "list",
    "[1] < [2]": "number",
    "red + 1": "number",
    "meaning([pi], R1)": "list",
    "red in red": "list",
    "[1][1]": "no item",
    "[1][1/2]": "whole number",
    "count(w == R1 for w in worlds)": "truth values",
    '"rde" == red': "not a name",
    'red in ["rde", all]': "not a name",
    "misspelt != red": "not a name",
    "[misspelt] != [red, all]": "not a name",
    "[red] != same([red, misspelt])": "not a name",
    "misspelt not in []": "not a name",
    "red in [red, misspelt]": "not a name",
    "Negative(R1)": "negative",
    "Loop(R1 | red)": "Loop.* → Loop",
    "ping(1)": r"ping\(1\) → pong\(1\) → ping\(1\)",
    "L0(R1 | nothing)": "empty",
    "L0(_ | nothing)": "empty",
    "unheard * 0": "empty",
    "sum(Die(*))": "distribution",
    "max(Die(*))": "distribution",
    "Die(*) > 0": "distribution",
    "entropy([1/2, 1/2])": "distribution",
    "max([])": "empty",
    "mean([])": "empty",
    "correlation([1, 1], [1, 2])": "no correlation",
    "correlation([1, 2], [1])": "length",
    "range(0, 1, 0)": "step",
    "at(1, alpah=2)": 'did you mean "alpha"',
    "1 ≥ 0": "write >=",
    "1 = 1": "write ==",
    "(1 + 2": "bracket",
    "1 if true": "else",
    "": "missing",
}


@pytest.mark.parametrize("expression", ERRORS)
def test_errors(scene, expression):
    with pytest.raises(rsacheck.InputError, match=ERRORS[expression]) as caught:
        scene.eval(expression)
    assert caught.value.span() is not None


def test_an_empty_row_is_refused_even_after_an_agent_has_read_it(scene):
    assert scene.eval("Tolerant(R2)") == F(1, 4)
    for _ in range(2):
        with pytest.raises(rsacheck.InputError, match="empty"):
            scene.eval("unheard")


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("?", "unknown"),
        ("not ?", "unknown"),
        ("? or true", "proved"),
        ("? and false", "refuted"),
        ("? and true", "unknown"),
        ("any([?, true])", "proved"),
        ("all([?, false])", "refuted"),
        ("true if ? else true", "unknown"),
        ("? + 0 == 1", "unknown"),
        ("count(x for x in [1] if ?) == 0", "unknown"),
        ("? and 1/0 > 0", "unknown"),
    ],
)
def test_undecided_truth_follows_kleene(check, monkeypatch, claim, verdict):
    monkeypatch.setattr(NORMAL_CDF, "ball", _anywhere)
    assert check(claim.replace("?", "(normal_cdf(1) < 1/2)")).verdict == verdict


def _anywhere(ball):
    """A true but useless enclosure, which leaves a comparison undecided at every precision."""
    return type(ball)(0.5, 0.5)


def test_a_tie_that_the_normal_form_misses_is_never_refuted(check):
    assert check("hard", SCENE).verdict in ("proved", "unknown")


def test_a_remembered_call_does_not_answer_for_another_argument():
    define = {"size(t)": "sum(length(x) for x in [t])"}
    scene = rsacheck.load_scene({"define": define})
    assert scene.eval("[size(1), size(true)]") == [1, 4]
    assert scene.eval('[size("1.5"), size("1.50")]') == scene.eval(
        '[length("1.5"), length("1.50")]'
    )


def test_quoted_text_is_checked_whatever_was_asked_before():
    define = {"is_a(t)": "any(t == w for w in worlds)"}
    scene = rsacheck.load_scene({"worlds": ["a", "b"], "define": define})
    assert scene.eval('is_a(append("a", "b"))') is False
    for expression in ['is_a(append("x", "y"))', 'is_a("x y")'] * 2:
        with pytest.raises(rsacheck.InputError, match="not a name"):
            scene.eval(expression)


@pytest.mark.parametrize(
    "claim",
    [
        "all(w != alpha for w in worlds)",
        "all(w not in [pi] for w in worlds)",
        "alpha not in worlds",
        "all(goal != social for goal in goals)",
    ],
)
def test_a_name_that_hides_text_is_not_silently_unequal_to_it(check, claim):
    scene = {
        "worlds": ["alpha", "pi"],
        "parameters": {"social": "1/2"},
        "domains": {"goals": ["social", "honest"]},
    }
    result = check(claim, scene)
    assert result.verdict == "error"
    assert "quote it" in result.message
    assert check('"alpha" in worlds and alpha == 1 and social != 1', scene).verdict == "proved"


ODD_VALUES = (
    *("0", "-1", "1/2", "true", "pi", "log(0)", "red", '""', '"red all"', "R1", "[]", "[1, 2]"),
    *("[red]", "[[1], 2]", "[pi, log(0)]", "Die(*)", "L0(* | red)", "record(a=pi)", "[Die(*)]"),
)
ONE = "sum product min mean variance count all abs sqrt exp log floor round normal_cdf entropy "
ONE += "argmax subsets tokens length steps completions cost prior same Die - not"
TWO = "max correlation choose round kl range append phrases meaning"
FORMS = [
    *(f"{name}(@)" for name in ONE.split()),
    *(f"{name}(@, #)" for name in TWO.split()),
    *(f"(@) {sign} (#)" for sign in ("+", "-", "*", "/", "%", "^", "==", "<", "in", "and")),
    *("(@)[#]", "(@).a", "@ ~= 0.5", "L0(@ | #)", "L0_word(R1 | @, #)", "Pair(@, * | #)"),
    *("grid(a=@)", "at(S1(red | R1), alpha=@)", "[a for a, b in @]"),
]


@pytest.mark.slow
@settings(max_examples=1000)
@given(st.sampled_from(FORMS), st.sampled_from(ODD_VALUES), st.sampled_from(ODD_VALUES))
def test_a_value_of_the_wrong_kind_gets_a_located_message(scene, form, first, second):
    try:
        assert scene.eval(form.replace("@", first).replace("#", second)) is not None
    except rsacheck.InputError as error:
        assert error.span() is not None
    except rsacheck.Undecided as undecided:
        assert "rational" in str(undecided)
