"""`rsacheck eval --symbolic`. Formulas are compared by value with the naive evaluator's."""

import json
from fractions import Fraction as F

import pytest
import sympy
from naive import Game

DRESSES = {
    "worlds": ["R1", "R2", "R3"],
    "lexicon": {"red": ["R1", "R3"], "dress": ["R1", "R2"], "object": ["R1", "R2", "R3"]},
    "utterances": ["dress", "red dress", "red object"],
}
SCENE = {**DRESSES, "parameters": {"p": "1/2", "x": 2}, "prior": "p if w == R1 else 1 - p"}


@pytest.fixture
def evaluate(cli, write):
    return lambda *arguments: cli("eval", write(json.dumps(SCENE), "scene.yaml"), *arguments)


@pytest.fixture
def closed(evaluate):
    def closed(expression, *over):
        flags = [part for each in over for part in ("--symbolic", each)]
        result = evaluate(expression, *flags, "--format", "json")
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)

    return closed


def value(entry, **point):
    exact = {name: sympy.Rational(str(x)) for name, x in point.items()}
    return float(sympy.sympify(entry["symbolic"]).subs(exact))


@pytest.mark.parametrize(
    ("depth", "row"),
    [
        (1, 'S1(* | "R1")'),
        (1, 'S1_inc(* | "R1")'),
        (1, 'L1_word(* | "", "red")'),
        (2, 'L2(* | "dress")'),
    ],
)
def test_a_distribution_in_two_parameters(closed, depth, row):
    document = closed(row, "alpha", "p")
    assert document["valid_for"] == "alpha > 0 and 0 < p < 1"
    for alpha, p in [(1, F(1, 2)), (3, F(1, 7)), (2, F(9, 10))]:
        game = Game(**DRESSES, prior={"R1": p, "R2": 1 - p, "R3": 1 - p}, alpha=alpha)
        found = {
            e["outcome"]: value(e["value"], alpha=alpha, p=p) for e in document["distribution"]
        }
        assert found == pytest.approx({k: float(v) for k, v in game.rows(depth)[row].items()})


@pytest.mark.parametrize(
    ("expression", "over", "x", "expected"),
    [
        ("sqrt(x^2)", "x < 0", -3, 3),
        ("log(-x) * x", "x < 0", F(-1, 2), 0.34657359),
        ("x^x", "0 < x < 1", F(1, 4), 0.70710678),
        ("(1 - x)^pi", "0 < x < 1", F(1, 2), 0.11331473),
        ("max(x, 1)", "x", F(1, 2), 1),
        ("normal_cdf(-x)", "x", 1, 0.15865525),
    ],
)
def test_signs_survive(closed, expression, over, x, expected):
    assert value(closed(expression, over)["value"], x=x) == pytest.approx(expected)


def test_a_formula_with_cases_says_where_it_holds(closed, evaluate):
    document = closed("x if x > 3/2 else 0", "x > 2")
    assert (document["value"]["symbolic"], document["valid_for"]) == ("x", "x > 2")
    result = evaluate("x if x > 3/2 else 0", "--symbolic", "1 < x < 2")
    assert result.exit_code == 3
    assert "narrower range" in result.output


def test_text_latex_and_csv(evaluate):
    def printed(output_format):
        return evaluate("1 / (1 + x)", "--symbolic", "x", "--format", output_format).stdout.split()

    assert printed("text") == ["1/(x", "+", "1)"]
    assert printed("latex") == [r"\frac{1}{x", "+", "1}"]
    assert printed("csv")[0] == "symbolic"


@pytest.mark.parametrize(
    ("expression", "flags", "message"),
    [
        ("x > 0", ["--symbolic", "x"], "only a number or a distribution"),
        ("x", ["--symbolic", "alpah"], "alpha"),
        ("x", ["--symbolic", "1 <= x <= 1"], "some width"),
        ("x", ["--symbolic", "x", "--with", "x=1"], "both a range and a value"),
    ],
)
def test_bad_usage(evaluate, expression, flags, message):
    result = evaluate(expression, *flags)
    assert result.exit_code == 2
    assert message in result.output


def test_a_vast_constant_is_not_factored(write, cli):
    scene = write("worlds: [a]", "scene.yaml")
    result = cli("eval", scene, "exp(10^30) * alpha", "--symbolic", "alpha")
    assert result.stdout.strip() == f"alpha*exp({10**30})"
