"""However a model is written, the graph takes it, and its value and slopes are the same."""

import math
import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import rsacheck
from rsacheck.base.errors import SlowWay

# Each is its argument, for any positive number.
IDENTITIES = [
    *("exp(log({}))", "2^(log({}) / log(2))", "({}^3)^(1/3)", "1 / (1 / {})", "abs(-{})"),
    *("[1, {}][1]", "record(x={}, y=0).x", "sum([{}, 0])", "product([{}, 2, 1/2])"),
    *("product(x for x in [{}, 1])", "mean([{0}, {0}])", "median([0, {}, 1e9])", "max({}, 0)"),
    *("min([{}, 1e9])", "({} if a > 0 else b)", "at(c, c={})", "pair({})[0]", "boxed({}).value"),
    *("sum({} * (k == 2) for k in [1, 2, 3])", "(floor(1 + 1 / (2 + a)) * {})", "({} % 1e9)"),
    *("product({}^(1/2) for k in [1, 2])", "(logistic(log({0})) * (1 + {0}))"),
    *("exp(lgamma({0} + 1) - lgamma({0}))", "sum(x * x for x in [{}^(1/2)])"),
]
ATOMS = {"a": lambda a, b, t: a, "b": lambda a, b, t: b, "t": lambda a, b, t: t}
OPERATIONS = {"+": np.add, "*": np.multiply, "/": np.divide}


@st.composite
def formulas(draw, depth=2):
    """A positive formula, in some spelling, and the same in NumPy."""
    if depth and draw(st.booleans()):
        sign = draw(st.sampled_from([*OPERATIONS]))
        (left, f), (right, g) = draw(formulas(depth - 1)), draw(formulas(depth - 1))
        text, function = f"({left} {sign} {right})", lambda *x: OPERATIONS[sign](f(*x), g(*x))
    else:
        text, function = draw(st.sampled_from([*ATOMS.items()]))
    for identity in draw(st.lists(st.sampled_from(IDENTITIES), max_size=2)):
        text = f"({identity.format(text)})"
    return text, function


def in_the_graph(scene, expression="log_likelihood"):
    with warnings.catch_warnings():
        warnings.simplefilter("error", SlowWay)
        return rsacheck.load_scene(scene).function(expression, "a", "b")


@pytest.mark.slow
@settings(max_examples=120)
@given(formulas())
def test_a_rewritten_model_is_the_same_model(formula):
    text, function = formula
    found = in_the_graph(
        {
            "parameters": {"a": 1, "b": 1, "c": 1},
            "define": {"pair(x)": "[x, 1 - x]", "boxed(x)": "record(value=x)"},
            "domains": {"options": ["yes", "no"]},
            "agents": {"Choice(o in options)": f"{text} if o == yes else a"},
            "for_each": "t in [1/2, 2, 3]",
            "observe": "Choice(yes)",
        }
    )

    def true(a, b):
        scores = function(a, b, np.array([0.5, 2, 3])) * np.ones(3)
        return np.log(scores / (scores + a)).sum()

    for a, b in ((0.7, 1.3), (2.1, 0.4)):
        slopes = [true(a + 1e-6, b) - true(a - 1e-6, b), true(a, b + 1e-6) - true(a, b - 1e-6)]
        assert found(a, b) == pytest.approx(true(a, b), abs=1e-9)
        assert found.gradient(a, b) == pytest.approx(np.divide(slopes, 2e-6), abs=1e-6)


def test_a_function_follows_its_comparisons_from_point_to_point():
    found = in_the_graph(
        {"parameters": {"a": 1, "b": 1}}, "a * b if a > b else log(b - a) * (a > 0)"
    )
    for a, b in np.random.default_rng(0).uniform(-1, 1, (300, 2)):
        assert found(a, b) == pytest.approx(a * b if a > b else math.log(b - a) * (a > 0))


@pytest.mark.parametrize(
    ("expression", "true"),
    [
        ("gamma_pdf(2, a, b)", lambda a, b: stats.gamma(a, scale=1 / b).pdf(2)),
        ("binomial_pmf(3, 8, a / (a + b))", lambda a, b: stats.binom(8, a / (a + b)).pmf(3)),
        ("median([a, b, 1, 5])", lambda a, b: np.median([a, b, 1, 5])),
    ],
)
def test_functions_agree_with_scipy(check, expression, true):
    scene = {"parameters": {"a": 2.5, "b": 0.75}}
    assert in_the_graph(scene, expression)(2.5, 0.75) == pytest.approx(true(2.5, 0.75))
    assert check(f"abs({expression} - {true(2.5, 0.75)}) < 1e-12", scene).verdict == "proved"


@pytest.mark.slow
def test_the_slow_way_is_named_with_its_line(cli, write):
    scene = """\
        worlds: [x, y]
        lexicon: {one: [x], both: [x, y]}
        fit: [0 <= alpha <= 1]
        define:
          log_likelihood: count(greedy(S1_word, x)) - alpha
        """
    result = cli("fit", write(scene, "scene.yaml"), "--starts", "1")
    assert result.exit_code == 0
    assert result.output.count("scene.yaml:5: ") == 1
    assert "far slower" in result.output
