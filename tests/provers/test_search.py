"""The search for a best point, and what is said of how closely the data settle it."""

import math
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, special

import rsacheck

SOME = {
    "worlds": ["two", "three"],
    "lexicon": {"some": ["two", "three"], "all": ["three"]},
    "for_each": "t in [record(guess=two, n=82), record(guess=three, n=18)]",
    "observe": "L1(t.guess | some)",
    "weight": "t.n",
}
BEST_ALPHA = math.log2(32 / 9)  # where L1(two | some) is 0.82


def fitted(scene):
    return rsacheck.fit(scene).fits[0]


def own(likelihood, *fit, **keys):
    return {"define": {"log_likelihood": likelihood}, "fit": [*fit], **keys}


def counts(scene, *rows):
    trials = ", ".join(f"record(level={level}, guess={g}, n={n})" for level, g, n in rows)
    return scene | {"for_each": f"t in [{trials}]"}


LAPSING = SOME | {"observe": "(1 - lapse) * L{t.level}(t.guess | some) + lapse / 2"}


@pytest.mark.slow
@settings(max_examples=15)
@given(
    st.lists(st.integers(1, 99), min_size=2, max_size=2),
    st.integers(1, 30),
    st.sampled_from([100, 3000, 10**6, 10**10, 10**15]),
)
def test_widening_a_range_never_lowers_the_maximum(twos, narrow, wide):
    rows = [(n + 1, g, k) for n, x in enumerate(twos) for g, k in (("two", x), ("three", 100 - x))]
    inner, outer = (
        fitted(counts(LAPSING, *rows) | {"fit": [f"0 <= alpha <= {end}", "0 <= lapse <= 1"]})
        for end in (narrow, wide)
    )
    assert outer.log_likelihood >= inner.log_likelihood - 1e-7


@pytest.mark.slow
@settings(max_examples=15)
@given(st.integers(-999, 999), st.integers(1, 999), st.sampled_from([1, 1000, 10**6]))
def test_a_fit_is_never_below_the_scenes_own_values(x, y, scale):
    spike = f"exp(-1e9 * ((x - {x * scale})^2 + (y - {y}/1000)^2)) - (y - 1/2)^2 / 9"
    ranges = f"-{1000 * scale} <= x <= {1000 * scale}", "0 <= y <= 1"
    scene = own(spike, *ranges, parameters={"x": x * scale, "y": y / 1000})
    assert fitted(scene).log_likelihood >= 1 - (y / 1000 - 0.5) ** 2 / 9 - 1e-12


@pytest.mark.parametrize("end", ["10", "1e4", "1e10", "1e15"])
def test_a_huge_end_stands_for_no_end(end):
    found = fitted(SOME | {"fit": [f"0 <= alpha <= {end}"]})
    assert found.parameters["alpha"] == pytest.approx(BEST_ALPHA, abs=1e-4)
    slope = 0.18**2 * 32 / 9 * math.log(2)  # of L1(two | some) = (2^alpha + 1) / (2^alpha + 2)
    assert found.standard_errors["alpha"] == pytest.approx(
        math.sqrt(0.82 * 0.18 / 100) / slope, 1e-3
    )


def test_a_maximum_at_a_tiny_value():
    found = fitted(own("30 * log(exp(-1e7 * b)) + 70 * log(1 - exp(-1e7 * b))", "0 <= b <= 1"))
    assert found.parameters["b"] == pytest.approx(-math.log(0.3) / 1e7, 1e-4)


@pytest.mark.parametrize(
    "score",
    ["exp(-alpha * surprisal(L0(w | u)) * log(2))", "exp(-(alpha * -log(L0(w | u))))"],
)
def test_an_infinity_on_the_way_hides_no_point(score):
    found = fitted(SOME | {"agents": {"S1(u | w)": score}, "fit": ["0 <= alpha <= 10"]})
    assert found.parameters["alpha"] == pytest.approx(BEST_ALPHA, abs=1e-4)


MISTAKES = {
    "L1(some | t.guess)": "some is not one of the worlds",
    "L1(t.guess | some) * t.absent": "no attribute",
    "L1(t.guess | some) * t.guess": "expected a number",
    "[1/2][1]": "no item",
    "1 / 0": "no point with kind",
    "L1(t.guess | some) - 2": "no point with kind",
    "L1(t.guess | some) if alpha < 9.99 else L1(some | t.guess)": "is not one of the worlds",
    "L1(t.guess | some) if alpha != 7 else L1(some | t.guess)": "is not one of the worlds",
    "L1(t.guess | some) if alpha > 0 else L1(some | t.guess)": "is not one of the worlds",
    "1/2 if abs(exp(alpha) - 5) > 1e-3 else L1(some | t.guess)": "is not one of the worlds",
}


@pytest.mark.slow
@settings(max_examples=30)
@given(st.sampled_from([*MISTAKES]), st.integers(0, 2), st.sampled_from(["bic > 0", "aic < 1e9"]))
def test_a_mistake_in_any_listed_variant_is_reported(mistake, place, claim):
    variants = [f"L{level}(t.guess | some)" for level in (0, 1, 2)]
    variants[place] = mistake
    scene = SOME | {
        "define": {"chance(k)": dict(enumerate(variants))},
        "observe": "chance(kind)",
        "fit": ["kind in [0, 1, 2]", "0 <= alpha <= 10"],
    }
    [result] = rsacheck.verify({"scene": scene, "findings": {"f": claim}}).findings
    assert (result.verdict, MISTAKES[mistake] in str(result.message)) == ("error", True)


def test_a_combination_may_be_undefined_if_each_value_has_a_point():
    found = fitted(own("-1 / (a + b)", "a in [0, 1]", "b in [0, 2]"))
    assert found.parameters == {"a": 1, "b": 2}


OPEN = {
    "a ridge": (own("-(a + b - 1)^2", "0 <= a <= 5", "0 <= b <= 5"), ["a", "b"]),
    "a bent ridge": (own("-(a * b - 1)^2", "0.1 <= a <= 5", "0.1 <= b <= 5"), ["a", "b"]),
    "a creased ridge": (own("-abs(a - 2 * b)", "0 <= a <= 5", "0 <= b <= 5"), ["a", "b"]),
    "beside a ridge": (
        own("-(a - b)^2 - (c - 1)^2", "0 <= a <= 5", "0 <= b <= 5", "0 <= c <= 5"),
        ["a", "b"],
    ),
    "a plateau": (own("-exp(-a)", "0 <= a <= 1000"), ["a"]),
    "a step": (own("-(a < 170) - (a > 170.5)", "0 <= a <= 200", parameters={"a": 170.2}), ["a"]),
    "two peaks": (own("-(a^2 - 1)^2 - b^2", "-2 <= a <= 2", "-1 <= b <= 1"), ["a"]),
    "tied values": (own("-(k^2 - 1)^2 - b^2", "k in [-1, 0, 1]", "-1 <= b <= 1"), ["k"]),
    "an end": (own("a - b^2", "0 <= a <= 1", "-1 <= b <= 1"), []),
    "a kink": (own("-abs(a - 0.3) - b^2", "0 <= a <= 1", "-1 <= b <= 1"), []),
}


@pytest.mark.slow
@pytest.mark.parametrize("shape", OPEN)
def test_a_claim_about_an_open_parameter_is_unknown(check, shape):
    scene, expected = OPEN[shape]
    found = fitted(scene)
    assert sorted(found.not_determined) == expected
    for name in found.parameters:
        verdict = check(f"{name} < 1e6", scene, with_="fitted").verdict
        assert verdict == ("unknown" if name in expected else "observed")
    assert check("log_likelihood > -1e-6", scene, with_="fitted").verdict == "observed"


def test_a_kink_has_no_standard_error():
    assert fitted(OPEN["a kink"][0]).standard_errors == {"a": None, "b": pytest.approx(0.5**0.5)}
    creased = fitted(own("-abs(a - b) - (a + b - 1)^2", "0 <= a <= 3", "0 <= b <= 2"))
    assert creased.parameters == pytest.approx({"a": 0.5, "b": 0.5}, abs=1e-4)
    assert (creased.standard_errors, creased.not_determined) == ({"a": None, "b": None}, [])


@pytest.mark.parametrize("centre", [0, 2000, 100_000])
def test_an_uncentred_predictor_is_determined(centre):
    chance = random.Random(0)
    xs = np.array([chance.randint(-5, 5) for _ in range(200)])
    ys = np.array([chance.random() < special.expit(0.3 + 0.4 * x) for x in xs])
    design = np.array([np.ones(len(xs)), xs]).T
    best = optimize.root(lambda c: design.T @ (ys - special.expit(design @ c)), [0, 0]).x
    p, shift = special.expit(design @ best), np.array([[1, -centre], [0, 1]])
    covariance = shift @ np.linalg.inv(design.T * (p * (1 - p)) @ design) @ shift.T
    scene = {
        "data": {"trials": [{"x": x + centre, "y": int(y)} for x, y in zip(xs, ys, strict=True)]},
        "for_each": "t in trials",
        "observe": "1 / (1 + exp((1 - 2 * t.y) * (a + b * t.x)))",
        "fit": ["-1e6 <= a <= 1e6", "-10 <= b <= 10"],
    }
    found = fitted(scene)
    assert [*found.parameters.values()] == pytest.approx(shift @ best, 1e-3)
    assert [*found.standard_errors.values()] == pytest.approx(np.sqrt(np.diag(covariance)), 1e-2)


@pytest.mark.slow
@pytest.mark.parametrize("end", [200, 250, 5000])
@pytest.mark.parametrize("test", ["t.height > theta", "log(t.height) > log(theta + 1/3)"])
def test_a_hard_threshold_in_a_wide_range(end, test):
    trials = [{"height": h, "yes": (h > 170) != (h % 7 == 0)} for h in range(150, 192)]
    scene = {
        "data": {"trials": trials},
        "for_each": "t in trials",
        "observe": f"1 - noise if ({test}) == t.yes else noise",
        "fit": [f"0 <= theta <= {end}", "0 <= noise <= 1/2"],
    }
    assert fitted(scene).log_likelihood == pytest.approx(6 * math.log(1 / 7) + 36 * math.log(6 / 7))
