"""`rsacheck eval --symbolic`. Formulas are compared by value with the naive evaluator's."""

import builtins
import csv
import json
import keyword
import math
from fractions import Fraction as F

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from naive import Game

from rsacheck.language.syntax.parser import is_name
from rsacheck.tools.explaining.simplifying import simplest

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
        ("x", ["--symbolic", "x", "--symbolic", "x < 0"], "given twice"),
        ("x", ["--symbolic", "alpah"], "alpha"),
        ("x", ["--symbolic", "1 <= x <= 1"], "some width"),
        ("x", ["--symbolic", "x", "--with", "x=1"], "both a range and a value"),
    ],
)
def test_bad_usage(evaluate, expression, flags, message):
    result = evaluate(expression, *flags)
    assert result.exit_code == 2
    assert message in result.output


@pytest.fixture
def named(cli, write):
    """The closed form of an expression in parameters of these names."""

    def named(expression, *names):
        scene = {"worlds": ["w1"], "parameters": dict.fromkeys(names, 1)}
        path = write(json.dumps(scene, ensure_ascii=False), "scene.yaml")
        flags = [part for name in names for part in ("--symbolic", name)]
        result = cli("eval", path, expression, *flags, "--format", "json")
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)["value"]

    return named


def test_sympy_reads_back_any_name(named):
    names = [
        *("E", "I", "S", "N", "O", "Q", "e", "pi", "beta", "gamma", "oo", "nan", "zoo", "exp"),
        *("log", "erf", "Symbol", "Integer", "α", "größe", "ℌ", "H", "µ", "μ", "x²", "价", "_x"),
        *keyword.kwlist,
        *keyword.softkwlist,
        *dir(builtins)[::6],
    ]
    for name in filter(is_name, names):
        formula = sympy.sympify(named(f"exp(1) / {name} + log(2)", name)["symbolic"])
        assert formula.free_symbols == {sympy.Symbol(name)}
        assert float(formula.subs(sympy.Symbol(name), 4)) == pytest.approx(math.e / 4 + math.log(2))


@pytest.mark.parametrize(
    ("expression", "names", "plain", "latex"),
    [
        ("exp(1) / E", ["E"], "E/Symbol('E')", r"\frac{e}{E}"),
        ("exp(1) / e", ["e"], "E/e", r"\frac{e}{\texttt{e}}"),
        ("2 * pi", ["pi"], "2*Symbol('pi')", r"2 \texttt{pi}"),
        ("lexical^2", ["lexical"], "lexical**2", r"\texttt{lexical}^{2}"),
        ("a1 / a_1", ["a1", "a_1"], "a1/a_1", r"\frac{\texttt{a1}}{\texttt{a\_1}}"),
        ("lambda", ["lambda"], "Symbol('lambda')", r"\lambda"),
        ("lamda", ["lamda"], "lamda", r"\texttt{lamda}"),
        ("Alpha / A", ["Alpha", "A"], "Alpha/A", r"\frac{\texttt{Alpha}}{A}"),
    ],
)
def test_a_parameter_appears_as_itself(named, expression, names, plain, latex):
    assert named(expression, *names) == {"symbolic": plain, "latex": latex}


@pytest.mark.parametrize(("expression", "expected"), [("-x", -3), ("-1/2", -0.5), ("-2", -2)])
def test_a_leading_minus_in_csv(evaluate, expression, expected):
    printed = evaluate(expression, "--symbolic", "x", "--format", "csv").stdout
    [row] = csv.DictReader(printed.splitlines())
    assert value(row, x=3) == expected
    assert not row["symbolic"].startswith("-x")


@pytest.mark.parametrize(
    ("expression", "over", "valid_for", "formula"),
    [
        ("x / x", ["0 <= x <= 1"], "0 < x < 1", "1"),
        ("1 if x < 1 else 0", ["0 <= x <= 1"], "0 < x < 1", "1"),
        ("x if x > 1/2 else 0", ["x"], "1.9 < x < 2.1", "x"),
        ("x if x > 1.95 or x < 1/2 else 0", ["x"], "1.999 < x < 2.001", "x"),
        ("max(x, 1)", ["x > 1", "alpha"], "x > 1 and alpha > 0", "x"),
        ("x if x < p else p", ["x", "p"], "1.9 < x < 2.1 and 0.4 < p < 0.6", "p"),
    ],
)
def test_where_a_formula_is_valid(closed, expression, over, valid_for, formula):
    document = closed(expression, *over)
    assert (document["valid_for"], document["value"]["symbolic"]) == (valid_for, formula)


def test_a_vast_constant_is_not_factored(write, cli):
    scene = write("worlds: [a]", "scene.yaml")
    result = cli("eval", scene, "exp(10^30) * alpha", "--symbolic", "alpha")
    assert result.stdout.strip() == f"alpha*exp({10**30})"


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("1 / (1 + 1 / (1 + x))", "(x + 1)/(x + 2)"),
        ("at(L1(R1 | dress), p=1/2)", "1/(2**alpha + 3)"),
        ("at(log(L1(R1 | dress)), p=1/2)", "-log(2**alpha + 3)"),
        ("exp(x/2) + exp(1)", "exp(x/2) + E"),
        ("(4^x - 1) / (2^x - 1)", "2**x + 1"),
        ("exp(-x) / (1 + exp(-x))", "1/(exp(x) + 1)"),
    ],
)
def test_the_simplest_form(closed, expression, expected):
    assert closed(expression, "alpha", "x")["value"]["symbolic"] == expected


_POSITIVE = st.recursive(
    st.sampled_from(["x", "2", "3/4", "2**x", "(4/9)**x", "6**(-x/2)", "exp(-2*x)", "sqrt(x)"]),
    lambda part: st.builds(
        str.format,
        st.sampled_from(["({} + {})", "({} * {})", "({} / ({}))", "(log(1 + {}) + log(2 + {}))"]),
        part,
        part,
    ),
    max_leaves=6,
)


@pytest.mark.slow
@settings(max_examples=60)
@given(_POSITIVE)
def test_simplifying_keeps_the_value(text):
    formula = sympy.sympify(text)
    for x in (0.3, 2.5):
        expected = float(formula.subs("x", x))
        assert float(simplest(formula).subs("x", x)) == pytest.approx(expected, rel=1e-9)
