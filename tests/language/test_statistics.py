"""Densities, ranks and least squares, against mpmath and NumPy."""

import re
import statistics

import mpmath
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from rsacheck import InputError, load_scene

SCENE = load_scene({"worlds": ["a"], "lexicon": {"x": ["a"]}})
quarters = st.integers(1, 40).map(lambda n: n / 4)


@given(st.integers(1, 99), quarters, quarters)
def test_beta_pdf(percent, a, b):
    x = percent / 100
    wanted = x ** (a - 1) * (1 - x) ** (b - 1) / mpmath.beta(a, b)
    assert float(SCENE.eval(f"beta_pdf({x}, {a}, {b})")) == pytest.approx(float(wanted), rel=1e-10)


@given(quarters, quarters, quarters)
def test_normal_pdf(x, mean, sd):
    found = SCENE.eval(f"log(normal_pdf({x}, {mean}, {sd}))")
    assert found == pytest.approx(float(mpmath.log(mpmath.npdf(x, mean, sd))), abs=1e-9)


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=2, max_size=9))
def test_spearman_averages_tied_ranks(pairs):
    columns = [list(each) for each in zip(*pairs, strict=True)]
    assume(all(len(set(each)) > 1 for each in columns))
    ranks = [[sum(y < x for y in c) + (c.count(x) + 1) / 2 for x in c] for c in columns]
    found = SCENE.eval("spearman({}, {})".format(*columns))
    assert float(found) == pytest.approx(statistics.correlation(*ranks), abs=1e-12)


@pytest.mark.slow
@given(st.integers(0, 1000), st.integers(0, 3), st.sampled_from(["{}", "log(exp({}))"]))
def test_regression(seed, width, spelt):
    ys, *columns = np.random.default_rng(seed).integers(-99, 99, (width + 1, 12)).tolist()
    design = np.array([[1] * 12, *columns]).T
    coefficients, [residual], *_ = np.linalg.lstsq(design, ys, rcond=None)
    found = SCENE.eval(f"regression([{spelt.format('y')} for y in {ys}], {columns})")
    assert [*map(float, found["coefficients"])] == pytest.approx(coefficients)
    assert float(found["r2"]) == pytest.approx(1 - residual / np.var(ys) / 12, abs=1e-12)
    errors = statistics.NormalDist(0, (residual / 12) ** 0.5)
    likelihood = sum(np.log(errors.pdf(each)) for each in ys - design @ coefficients)
    assert found["log_likelihood"] == pytest.approx(likelihood)


@pytest.mark.parametrize(
    "claim",
    [
        "beta_pdf(0.5, 2, 2) == 3/2 and beta_pdf(1/2, 1/2, 1/2) == 2 / pi",
        "beta_pdf(-1, 2, 2) == 0 == beta_pdf(2, 2, 2) and beta_pdf(0, 2, 2) == 0",
        "beta_pdf(0, 1, 3) == 3 and beta_pdf(1, 2, 1/3) > 10^100",
        "normal_pdf(1) == normal_pdf(-1) == exp(-1/2) / sqrt(2 * pi)",
        "spearman([log(0), log(0), sqrt(2) * sqrt(3), sqrt(6)], [1, 1, 2, 2]) == 1",
        "regression([1, 3, 2, 6], [[0, 1, 2, 3]]).coefficients == [0.9, 1.4]",
        "regression([1, 3, 5], [[0, 1, 2]]).log_likelihood > 10^100",
    ],
)
def test_exact_values(check, claim):
    assert check(claim).verdict == "proved"


def test_a_tie_of_other_gamma_values_is_never_proved_by_digits(check):
    assert check("beta_pdf(1/2, 1/3, 2/3) == sqrt(3) / pi").verdict == "unknown"


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("normal_pdf(0, 0, -1)", "sd of normal_pdf must be positive"),
        ("beta_pdf(1/2, 0, 1)", "shape of beta_pdf must be positive"),
        ("spearman([1, 2], [1])", "spearman needs lists of one length"),
        ("regression([1, 2, 4], [1, 2, 3])", r"write regression\(ys, \[xs\]\)"),
        ("regression([1, 2, 4], [[1, 2, 3], [3, 5, 7]])", "predictor 2 is constant, or follows"),
        ("regression([1, 1, 1], [[1, 2, 3]])", "all equal"),
        ("regression([1, 2, log(0)], [[1, 2, 3]])", "finite"),
    ],
)
def test_what_is_undefined_is_refused(expression, message):
    with pytest.raises(InputError) as error:
        SCENE.eval(expression)
    assert re.search(message, error.value.describe())
