"""Each primitive in each engine, against mpmath and identities from the textbooks."""

import mpmath
import numpy as np
import pytest
from scipy import optimize, stats

import rsacheck
from rsacheck.arithmetic.kernels import CERTAIN
from rsacheck.arithmetic.primitives.beta_cdf import BETA_CDF
from rsacheck.arithmetic.primitives.floor import FLOOR
from rsacheck.arithmetic.primitives.gamma_cdf import GAMMA_CDF
from rsacheck.arithmetic.primitives.lgamma import LGAMMA
from rsacheck.arithmetic.primitives.logistic import LOGISTIC
from rsacheck.arithmetic.primitives.normal_cdf import NORMAL_CDF
from rsacheck.base.errors import DECLINED
from rsacheck.engines.graph.arithmetic import computed
from rsacheck.engines.graph.nodes import Op, node
from rsacheck.language.functions.catalogue import BUILT_INS
from rsacheck.language.functions.declaration import BuiltIn, Order
from rsacheck.language.functions.summaries import max_

CHANCE = np.random.default_rng(0)
SIZES = np.concatenate([np.exp(CHANCE.normal(0, s, 60)) for s in (0.3, 2, 40)])
SIGNED = np.concatenate([CHANCE.normal(0, s, 60) for s in (0.1, 5, 400)])
CURVED = [
    (LOGISTIC, SIGNED, lambda x: -mpmath.log1p(mpmath.exp(-x)), lambda x: 1 / (1 + mpmath.exp(x))),
    (LGAMMA, SIZES, mpmath.loggamma, mpmath.digamma),
    (
        NORMAL_CDF,
        SIGNED,
        lambda x: mpmath.log(mpmath.ncdf(x)),
        lambda x: mpmath.npdf(x) / mpmath.ncdf(x),
    ),
]


@pytest.mark.parametrize(("primitive", "xs", "true", "slope"), CURVED)
def test_floats_and_slopes_are_within_the_stated_error(primitive, xs, true, slope):
    with mpmath.workprec(200):
        for found, wanted in (
            (primitive.floats(CERTAIN, xs), true),
            (*primitive.slopes(CERTAIN, xs), slope),
        ):
            for x, y in zip(xs.tolist(), found.tolist(), strict=True):
                assert abs(y - wanted(x)) < primitive.error / 2 * (1 + abs(y))


@pytest.mark.parametrize(("primitive", "xs", "true", "_"), CURVED)
def test_bounds_hold_inside_a_box(primitive, xs, true, _):
    low, high = np.sort([xs, np.roll(xs, 1)], 0)
    for a, b, least, most in zip(low, high, *primitive.bounds([low], [high]), strict=True):
        for x in (a, b, (a + b) / 2, np.clip(1.4616321449683623, a, b)):
            assert least <= true(float(x)) <= most


def test_bounds_of_gamma_cdf_and_floor():
    low = np.exp(CHANCE.normal(1, 1.5, (2, 40)))
    inside = low * CHANCE.uniform(1, 1.1, low.shape)
    for primitive, true in ((GAMMA_CDF, stats.gamma.cdf), (FLOOR, np.floor)):
        count = len(primitive.directions)
        least, most = primitive.bounds([*low[:count]], [*low[:count] * 1.1])
        value = true(*inside[:count])
        assert ((least <= value * (1 + 1e-12)) & (value <= most * (1 + 1e-12))).all()


def test_bounds_of_beta_cdf():
    low = np.array([CHANCE.random(40) * 0.9, *np.exp(CHANCE.normal(1, 1.5, (2, 40)))])
    least, most = BETA_CDF.bounds([*low], [*low * 1.1])
    inside = stats.beta.cdf(*low * CHANCE.uniform(1, 1.1, low.shape))
    assert ((least <= inside * (1 + 1e-12)) & (inside <= most * (1 + 1e-12))).all()
    assert BETA_CDF.bounds([*low], [*low])[0] == pytest.approx(stats.beta.cdf(*low), rel=1e-10)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("claim", "ranges"),
    [
        ("lgamma(5) == log(24) and lgamma(1/2) == log(pi) / 2 and lgamma(0.3) ~= 1.095798", None),
        ("logistic(log(3)) == 3/4 and logistic(log(0)) == 0 and logistic(-log(0)) == 1", None),
        ("beta_cdf(1/2, 2, 3) == 11/16 and beta_cdf(1/2, 0.3, 0.3) == 1/2", None),
        ("beta_cdf(-1, 1, 1) == 0 and beta_cdf(1, 0.5, 2) == 1", None),
        ("beta_cdf(1/4, 1/2, 1/2) ~= 0.333333", None),
        ("lgamma(x) > -0.1215", "x > 0"),
        ("lgamma(x) > 0", "x >= 2.1"),
        ("lgamma(x + 1) > lgamma(x)", "1.1 <= x <= 20"),
        ("logistic(x) + logistic(-x) == 1", "-9 < x < 9"),
        ("beta_cdf(x, 1.5, 2.5) > beta_cdf(x, 2.5, 1.5)", "0.1 <= x <= 0.9"),
        ("beta_pdf(1/2, x, x) > 1", "1.1 <= x <= 30"),
        ("best(-lgamma(x)) ~= 0.121486", None),
        ("best(beta_cdf(0.6, x, 2.5) - beta_cdf(0.4, x, 2.5)) ~= 0.34", None),
    ],
)
def test_claims(check, claim, ranges):
    scene = {"parameters": {"x": 1}, "fit": ["0.1 <= x <= 10"]}
    keys = {"for_all": ranges} if ranges else {}
    assert check(claim, scene, **keys).verdict == "proved"
    assert check(f"not ({claim})", scene, **keys).verdict == "refuted"


@pytest.mark.parametrize("claim", ["lgamma(0) > 0", "lgamma(-1/2) > 0", "beta_cdf(2, 0, 1) == 1"])
def test_an_argument_out_of_range_is_an_error(check, claim):
    assert "must be positive" in check(claim).message


def test_a_claim_that_fails_only_near_the_turn_is_refuted(check):
    found = check("lgamma(x) > -0.1214", {"parameters": {"x": 1}}, for_all="0.1 <= x <= 10")
    assert found.verdict == "refuted"


def test_fitted_shapes_of_a_beta_density():
    ys = [0.2, 0.55, 0.7, 0.9, 0.97, 0.85]
    scene = {"for_each": f"y in {ys}", "observe": "beta_pdf(y, a, b)"}
    [fit] = rsacheck.fit(scene | {"fit": ["0.1 <= a <= 50", "0.1 <= b <= 50"]}, prove=True).fits
    best = optimize.minimize(lambda p: -stats.beta.logpdf(ys, *np.exp(p)).sum(), [0, 0])
    assert (fit.log_likelihood, fit.proved) == (pytest.approx(-best.fun), True)


def test_a_new_function_that_uses_max_works_everywhere(check, monkeypatch):
    def hinge(numbers, x):
        return numbers.product((2, max_(numbers, 0, numbers.subtract(x, 1))))

    monkeypatch.setitem(
        BUILT_INS, "hinge", BuiltIn("hinge", hinge, order=Order.KEPT, elementwise=True)
    )
    scene = {"parameters": {"x": 3}, "fit": ["0 <= x <= 3"]}
    assert check("hinge(x) == 4", scene).verdict == "proved"
    assert check("hinge(x) >= x - 1", scene, for_all="-5 <= x <= 5").verdict == "proved"
    assert check("best(hinge(x) - x^2) ~= 0.00", scene).verdict == "proved"
    assert computed(hinge, node(Op.INPUT, detail=("x", ()))).varies


def test_a_function_that_asks_about_its_numbers_is_declined_by_the_graph():
    with pytest.raises(DECLINED):
        computed(BUILT_INS["range"].run, 0, node(Op.INPUT, detail=("x", ())))
