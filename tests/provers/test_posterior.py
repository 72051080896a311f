"""`fit --posterior`, against closed forms and SciPy's quadrature."""

import math
import pickle

import numpy as np
import pytest
from scipy import integrate, special, stats

import rsacheck


def posterior(likelihood, *fit):
    scene = {"define": {"log_likelihood": likelihood}, "fit": [*fit]}
    return rsacheck.fit(scene, posterior=True).fits[0].posterior


def assert_near(found, log_marginal, means, most_error=0.02):
    assert found.log_marginal_likelihood_error < most_error
    error = found.log_marginal_likelihood_error + 1e-6
    assert found.log_marginal_likelihood == pytest.approx(log_marginal, abs=error)
    for name, mean in means.items():
        assert found.mean[name] == pytest.approx(mean, abs=found.mean_error[name], rel=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize("size", [1, 2, 3, 4])
@pytest.mark.parametrize("end", [100, 10**10])
def test_a_skewed_peak_in_a_wide_range(size, end):
    names = "abcd"[:size]
    likelihood = " + ".join(f"2 * log({x}) - {x}" for x in names)
    found = posterior(likelihood, *(f"0 <= {x} <= {end}" for x in names))
    assert_near(
        found, size * math.log(2 / end), dict.fromkeys(names, 3), 0.02 if size < 4 else 0.04
    )
    assert found.interval["a"] == pytest.approx(
        stats.gamma(3).ppf([0.025, 0.975]), 0.03 if size < 4 else 0.12
    )


@pytest.mark.parametrize("end", [10**3, 10**6, 10**10])
def test_a_far_plateau_counts(end):
    found = posterior("log(exp(-(a - 8)^2 / 2) + 1e-9)", f"0 <= a <= {end}")
    peak, plateau = math.sqrt(math.tau), 1e-9 * end
    mean = (8 * peak + plateau * end / 2) / (peak + plateau)
    assert_near(found, math.log((peak + plateau) / end), {"a": mean})


def test_a_narrow_ridge():
    found = posterior(
        "-(a + 200 * b - 7)^2 / 2 - (b - 1)^2 / 2", "-1e4 <= a <= 1e4", "-9 <= b <= 9"
    )
    assert_near(found, math.log(math.tau / 2e4 / 18), {"a": -193, "b": 1})
    assert found.interval["b"] == pytest.approx([1 - 1.96, 1 + 1.96], abs=0.01)


def test_two_peaks_and_a_spike():
    likelihood = "log(exp(-(a - 2)^2 * 50) + 1000 * exp(-(a + 3)^2 * 5e7))"
    scene = {
        "define": {"log_likelihood": likelihood},
        "fit": "-5 <= a <= 5",
        "parameters": {"a": -3},
    }
    found = rsacheck.fit(scene, posterior=True).fits[0].posterior
    assert_near(found, math.log(2 * math.sqrt(math.pi / 50) / 10), {"a": -0.5})


def test_the_likelihood_is_0_where_it_is_undefined():
    found = posterior("3 * log(a) + log(b) + log(1 - a - b) / 2", "0 <= a <= 1", "0 <= b <= 1")
    shapes = np.array([4, 2, 1.5])
    log_beta = special.gammaln(shapes).sum() - special.gammaln(shapes.sum())
    assert_near(found, log_beta, {"a": 4 / 7.5, "b": 2 / 7.5})


def test_a_jump():
    found = posterior("-a^2 + (a > 0.3) + k", "-3 <= a <= 3", "k in [0, 1]")

    def total(f):
        parts = ((-3, 0.3, 1), (0.3, 3, math.e))
        return sum(c * integrate.quad(lambda a: f(a) * math.exp(-a * a), *e)[0] for *e, c in parts)

    mass = total(lambda a: 1)
    assert_near(found, math.log(mass * (1 + math.e) / 12), {"a": total(lambda a: a) / mass})
    assert found.mean["k"] == pytest.approx(special.expit(1))


@pytest.mark.slow
def test_a_sample_that_cannot_be_trusted_is_refused():
    peaks = "-200 * (a^2 - 1)^2 - b^2 - c^2 - d^2 - e^2"
    with pytest.raises(rsacheck.Undecided, match="no posterior is given"):
        posterior(peaks, *(f"-2 <= {x} <= 2" for x in "abcde"))


@pytest.mark.slow
@pytest.mark.parametrize("steepness", [1, 5])
def test_a_ridge_that_runs_between_the_nodes(steepness):
    heights = np.arange(150, 192)
    answers = (heights > 170) != (heights % 7 == 0)
    tall = f"(noise + (1 - 2 * noise) / (1 + exp({steepness} * (theta - t.height))))"
    scene = {
        "data": {
            "trials": [{"height": h, "yes": y} for h, y in zip(heights, answers, strict=True)]
        },
        "for_each": "t in trials",
        "observe": f"{tall} if t.yes else 1 - {tall}",
        "weight": 3,
        "fit": ["0 <= theta <= 250", "0 <= noise <= 1/2"],
    }
    theta, noise = np.meshgrid(np.arange(155.01, 185, 0.02), np.arange(0.001, 0.5, 0.002))
    chances = noise + (1 - 2 * noise) * special.expit(steepness * (heights[:, None, None] - theta))
    density = np.where(answers[:, None, None], chances, 1 - chances).prod(0) ** 3
    found = rsacheck.fit(scene, posterior=True).fits[0].posterior
    log_marginal = math.log(density.sum() * 0.02 * 0.002 / 125)
    assert_near(found, log_marginal, {"noise": np.average(noise, weights=density)})


def sampled(likelihood):
    """Three more parameters call for the sampler. Together they add nothing to the marginal."""
    others = "1.5 * log(2) - (b^2 + c^2 + d^2) / 2"
    return posterior(f"{likelihood} + {others}", *(f"{x} ~ normal(0, 1)" for x in "abcd"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("written", "true"),
    [
        ("sqrt(max(0, a))", lambda a: math.sqrt(max(0, a))),
        ("sqrt(a) if a > 0 else 0", lambda a: math.sqrt(max(0, a))),
        ("median([0, a, 1])", lambda a: min(max(0, a), 1)),
        ("max(a, a * 2 / 2) + abs(min(a, 0))^0.75", lambda a: a + abs(min(a, 0)) ** 0.75),
    ],
)
def test_a_stretch_with_no_slope_keeps_its_mass(written, true):
    def moment(power):
        def density(a):
            return a**power * stats.norm.pdf(a) * math.exp(-((true(a) - 0.2) ** 2))

        return integrate.quad(density, -9, 9, points=[0, 1])[0]

    found = sampled(f"-(({written}) - 0.2)^2")
    assert_near(found, math.log(moment(0)), {"a": moment(1) / moment(0)}, 0.04)


@pytest.mark.slow
def test_a_stretch_that_floats_lose_is_not_taken_for_impossible():
    with pytest.raises(rsacheck.Undecided, match="floats cannot compute"):
        sampled("log((a + 1e30) - 1e30 - (a - 1))")


@pytest.mark.slow
@pytest.mark.parametrize("names", ["p", "pqrs"])
def test_a_posterior_can_be_pickled(names):
    scene = {"for_each": "t in [1, 2]", "observe": "*".join([*names, "k"]), "parameters": {"k": 1}}
    scene["fit"] = [f"0 <= {x} <= 1" for x in names]
    found = rsacheck.fit(scene, posterior=True, k=0.5)
    restored = pickle.loads(pickle.dumps(found))
    assert (repr(restored), restored.fits) == (repr(found), found.fits)
    assert restored.draws().posterior["p"].mean() == pytest.approx(3 / 4, abs=0.02)
    assert restored.predictions().equals(found.predictions())
