"""Bounds over boxes, against the plain evaluator at exact points."""

import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from flint import fmpq
from hypothesis import given, settings
from hypothesis import strategies as st

import rsacheck
from rsacheck.arithmetic import kernels
from rsacheck.base.running.clock import clock
from rsacheck.engines.boxes.enclosing import enclose
from rsacheck.engines.boxes.summing import Summing
from rsacheck.provers.fitting.landscape import Landscape
from rsacheck.provers.fitting.maxima import Maximum
from rsacheck.provers.fitting.problem import Point, Problem
from rsacheck.provers.fitting.search import SearchResult

ATOMS = [
    *("x", "y", "1 - x", "x - y", "x * y", "0", "1", "-2", "1/3", "pi", "800 * x"),
    *("L0(a | p)", "S1(p | a)", "L1(b | q)", "S2(q | b)", "S1_inc(p | a)", "entropy(L1(* | q))"),
]
FORMS = [
    *("({}) + ({})", "({}) - ({})", "({}) * ({})", "({}) / ({})", "({})^({})", "({})^2"),
    *("exp({})", "log({})", "sqrt({})", "abs({})", "normal_cdf({})", "max({}, {})", "min({}, {})"),
    *("({}) if ({}) > ({}) else ({})", "({}) if x <= 1/2 else ({})", "normal_pdf(1, {}, {})"),
    *("any([({}) > 0, ({}) > 0])", "product([{}, {}])", "beta_pdf({}, 2, 1/2)", "({}) == ({})"),
    *("lgamma({})", "logistic({})", "beta_pdf(1/3, {}, {})", "beta_cdf({}, {}, 3/2)"),
]


def _filled(form, parts):
    return form.format(*parts)


expressions = st.recursive(
    st.sampled_from(ATOMS),
    lambda inner: st.builds(_filled, st.sampled_from(FORMS), st.tuples(inner, inner, inner, inner)),
    max_leaves=12,
)
shares = st.sampled_from([0, 1, Fraction(1, 2), Fraction(1, 1024), Fraction(5, 8)])


def problem_of(expression):
    scene = rsacheck.load_scene(
        {
            "parameters": {"x": "1/2", "y": "1/2"},
            "worlds": ["a", "b", "c"],
            "lexicon": {"p": {"a": "x", "b": "1 - x"}, "q": {"b": "y^2", "c": "1 - x"}, "r": "x"},
            "fit": ["0 <= x <= 1", "-1 <= y <= 3", "0 <= alpha <= 4"],
        }
    )
    return Problem(scene.ladder, scene.ladder.resolve(scene.parse(f"best({expression})")), {})


def point_of(problem, parts):
    numbers = (fmpq(*Fraction(part).as_integer_ratio()) for part in parts)
    return Point(0, tuple(side.at(n) for side, n in zip(problem.sides, numbers, strict=True)))


def plain(problem, point):
    try:
        return float(problem.value(point))
    except rsacheck.InputError:
        return None
    except rsacheck.Undecided:
        return math.nan


@pytest.mark.slow
@settings(max_examples=150)
@given(expressions, st.lists(st.tuples(shares, shares, shares), min_size=3, max_size=3))
def test_a_bound_covers_every_point(expression, points):
    with clock.running():
        problem = problem_of(expression)
        if problem.piece(0, problem.sides) is None:
            return
        for point in (point_of(problem, each) for each in points):
            if (value := plain(problem, point)) != value:
                continue
            landscape = Landscape(problem, 0, problem.sides).holding(point.numbers)
            at = np.array(point.numbers, float)[:, None]
            ends = np.array([(side.low, side.high) for side in landscape.sides], float)
            widths = np.array([[0, 1e-6, 1e-2, 0.3, 9]])
            low, high = (
                np.maximum(at - widths, ends[:, :1]),
                np.minimum(at + widths / 3, ends[:, 1:]),
            )
            found = enclose(landscape.piece.tape, low, high)
            if value is None:
                assert not found.is_sound.any()
                continue
            assert (found.upper >= value - 1e-15 * abs(value)).all() or value == found.upper.min()
            if found.is_sound[0] and abs(value) < 1e6 and found.upper[0] < value + 1e-3:
                assert landscape.value_at(point.numbers) == pytest.approx(value, abs=2e-3)


@pytest.mark.slow
@settings(max_examples=25)
@given(expressions, st.lists(st.tuples(shares, shares, shares), min_size=6, max_size=6))
def test_branch_and_bound_loses_no_point(expression, points):
    with clock.running():
        problem = problem_of(expression)
        values = {p: plain(problem, p) for p in (point_of(problem, each) for each in points)}
        known = {p: value for p, value in values.items() if value is not None and value == value}
        if known:
            worst = min(known, key=known.get)
            upper = Maximum(problem, SearchResult(worst, problem.value(worst), [])).after(1).upper
            assert all(
                upper >= value or upper >= value - 1e-15 * abs(value) for value in known.values()
            )


def test_gradients():
    with clock.running():
        problem = problem_of("log(S2(q | b)) + normal_cdf(x - y) * max(x, y)^alpha")
        point, step = point_of(problem, [0.625, 0.625, 0.5]), fmpq(1, 2**20)
        _, slopes = problem.piece(0, problem.sides).tape.gradients(
            np.array(point.numbers, float)[:, None]
        )
        for place, slope in enumerate(slopes[:, 0]):
            ahead, behind = (
                plain(
                    problem,
                    Point(0, tuple(n + by * (i == place) for i, n in enumerate(point.numbers))),
                )
                for by in (step, -step)
            )
            assert slope == pytest.approx((ahead - behind) / 2 / float(step), abs=1e-7)


@mpmath.workprec(200)
def test_kernels():
    xs = np.concatenate([np.random.default_rng(0).normal(0, s, 60) for s in (0.1, 5, 400)])
    with np.errstate(all="ignore"):
        ends = zip(xs, kernels.exp_down(xs), kernels.exp_up(xs), strict=True)
        assert all(low <= mpmath.exp(x) <= high for x, low, high in ends)


@pytest.mark.parametrize("work", [0, math.inf])
def test_rows_are_summed_alike_with_scipy_and_without(monkeypatch, work):
    monkeypatch.setattr(Summing, "_work", work)
    rows = np.array([[1, 2], [3, -math.inf], [5, 6]])
    found = Summing(np.array([2, 0, 2]), 4)(rows)
    assert found.tolist() == [[3, -math.inf], [0, 0], [6, 8], [0, 0]]
