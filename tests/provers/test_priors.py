"""Priors, indexed parameters and what claims read of them, against closed forms and SciPy."""

import csv
import json
import math
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, special, stats

import rsacheck
from rsacheck.base.errors import SlowWay
from rsacheck.provers.fitting.posteriors.densities import Density
from rsacheck.provers.fitting.store import Fits

COINS = {
    "for_each": "t in [record(heads=true, n=7), record(heads=false, n=3)]",
    "observe": "p if t.heads else 1 - p",
    "weight": "t.n",
}
TOSSES = {"ann": (8, 2), "bob": (3, 7), "cy": (5, 5), "di": (9, 1)}
PEOPLE = {
    "domains": {"people": [*TOSSES]},
    "define": {
        "trials": [
            f"record(who={who}, heads={heads}, n={n})"
            for who, counts in TOSSES.items()
            for heads, n in zip(("true", "false"), counts, strict=True)
        ]
    },
    "for_each": "t in trials",
    "observe": "p[t.who] if t.heads else 1 - p[t.who]",
    "weight": "t.n",
    "fit": ["0 <= p[x in people] <= 1"],
}
PRIORS = {
    "uniform(-1, 3)": stats.uniform(-1, 4),
    "normal(1, 2)": stats.norm(1, 2),
    "half_normal(2)": stats.halfnorm(0, 2),
    "lognormal(0.5, 0.7)": stats.lognorm(0.7, scale=math.exp(0.5)),
    "gamma(2, 1/2)": stats.gamma(2, scale=2),
    "gamma(1/4, 1)": stats.gamma(0.25),
    "exponential(3)": stats.expon(scale=1 / 3),
    "beta(2, 1/2)": stats.beta(2, 0.5),
}


def own(likelihood, *fit, **more):
    return {"define": {"log_likelihood": likelihood}, "fit": [*fit], **more}


def problem_of(scene):
    ladder = rsacheck.load_scene(scene).ladder
    return Fits(ladder).likelihood("", ladder.scenes[""].spec.fit[0].written)


def mean_under(prior, function, low=-math.inf, high=math.inf):
    ends = prior.cdf([low, high])
    return integrate.quad(lambda q: function(prior.ppf(q)), *ends)[0] / np.ptp(ends)


@pytest.mark.slow
@pytest.mark.parametrize("cut", [None, (0.25, 0.75)])
@pytest.mark.parametrize("prior", PRIORS)
def test_every_family_in_every_engine(check, prior, cut):
    fit = [f"x ~ {prior}", *([f"{cut[0]} <= x <= {cut[1]}"] if cut else [])]
    scene, ends = own("-(x - 0.6)^2", *fit), cut or ()
    mass = mean_under(PRIORS[prior], lambda x: math.exp(-((x - 0.6) ** 2)), *ends)
    mean = mean_under(PRIORS[prior], lambda x: x * math.exp(-((x - 0.6) ** 2)), *ends) / mass
    assert check(f"abs(log_marginal - {math.log(mass)}) < 0.01", scene).verdict == "proved"
    assert check(f"log_marginal > {math.log(mass) + 0.01}", scene).verdict == "refuted"
    found = rsacheck.fit(scene, posterior=True).fits[0].posterior
    assert found.mean["x"] == pytest.approx(mean, abs=4 * found.mean_error["x"] + 1e-4)
    for is_shifted in (False, True):
        density = Density(problem_of(scene), 0, is_shifted)
        total = integrate.quad(
            lambda u, d=density: math.exp(d(np.array([u]))[0]), -80, 30, points=[0]
        )
        assert total[0] == pytest.approx(mass, rel=1e-4)


@pytest.mark.slow
@settings(max_examples=12)
@given(st.lists(st.integers(0, 40), min_size=3, max_size=3), st.sampled_from([0.5, 1, 3]))
def test_bounds_hold_in_every_round(counts, concentration):
    likelihood = " + ".join(f"{n + 1} * log(s[{k}])" for k, n in enumerate(counts))
    problem = problem_of(own(likelihood, f"s[k in [0, 1, 2]] ~ dirichlet({concentration})"))
    true = sum(
        sign * (special.gammaln(shapes).sum() - special.gammaln(shapes.sum()))
        for sign, shapes in (
            (1, np.add(counts, 1 + concentration)),
            (-1, np.full(3, concentration)),
        )
    )
    marginal = Fits(problem.ladder).marginal(problem)
    assert all(b.lower <= true <= b.upper for b in map(marginal.after, range(3)))
    assert marginal.after(2).upper - marginal.after(2).lower < 0.1


@pytest.mark.slow
def test_bounds_on_a_softmax_hold_in_every_round():
    scene = own(
        "30 * log(C(x)) + 20 * log(C(y)) + 5 * log(C(z))",
        "0 <= a <= 9",
        "0.1 <= b <= 1",
        domains={"options": ["x", "y", "z"]},
        agents={"C(o in options)": "(b if o == x else b^2 if o == y else b * (1 - b / 2) / 2)^a"},
    )

    def likelihood(b, a):
        chances = special.softmax(a * np.log([b, b * b, b * (1 - b / 2) / 2]))
        return math.exp(np.log(chances) @ [30, 20, 5] + 50)

    true = math.log(integrate.dblquad(likelihood, 0, 9, 0.1, 1)[0] / 8.1) - 50
    problem = problem_of(scene)
    bounds = [*map(Fits(problem.ladder).marginal(problem).after, range(5))]
    assert all(each.lower <= true <= each.upper for each in bounds)
    assert bounds[-1].upper - bounds[-1].lower < 0.01


@pytest.mark.parametrize(
    ("scene", "true"),
    [
        (own("log(a + b)", "0 <= a <= 1", "0 <= b <= 1 - a"), 3 / 4),
        (own("log(k * a)", "0 <= a <= 1", "k in [1, 2, 6]"), 3 / 2),
        (own("log(k)", "k in [1, 2, 6]"), 3),
        (own("log(a + b)", "0 <= a <= 1", "0.3 <= b <= 0.3"), 0.8),
        (own("log(a)", "k in [1, 3]", "a ~ uniform(0, k)"), 1),
        (own("log(1 + 1e6 * exp(-(a - 0.7)^2 * 1e12))", "0 <= a <= 1"), 1 + math.sqrt(math.pi)),
        (own("-a", "0 <= a <= 1e12"), 1e-12),
        (own("log(logistic(a + b))", "a ~ normal(-1, 1)", "b ~ normal(1, 2)"), 1 / 2),
        (own("-a - b", "a ~ exponential(1)", "b ~ gamma(2, 1)"), 1 / 8),
        ({**own("log(1/4)"), "fit": []}, 1 / 4),
    ],
)
def test_a_marginal_in_closed_form(check, scene, true):
    assert check(f"abs(log_marginal - {math.log(true)}) < 0.02", scene).verdict == "proved"


def test_an_estimate_neither_proves_nor_refutes(check):
    scene = {**COINS, "fit": ["p ~ beta(2, 3)"]}
    low, high = stats.beta(9, 6).ppf([0.025, 0.975])
    for claim in (
        "abs(posterior(p).mean - 0.6) < 0.02",
        f"abs(posterior(p).sd - {stats.beta(9, 6).std()}) < 0.02",
        f"abs(posterior(p).low - {low}) < 0.04 and abs(posterior(p).high - {high}) < 0.04",
        "abs(posterior(p / (1 - p)).mean - 9 / 5) < 0.15",
    ):
        assert check(claim, scene).verdict == "observed"
    assert check("log_marginal < -7", scene, draws=1000).verdict == "observed"
    for claim, why in (
        ("posterior(p).mean > 0.9", "refutes nothing"),
        ("posterior(p > 0.9999).mean == 0", "margin"),
        ("posterior(1 / (p - 0.6)^2).mean > 0", "outweigh"),
    ):
        found = check(claim, scene)
        assert (found.verdict, why in found.message) == ("unknown", True)


def test_a_prior_that_the_data_contradict(check):
    scene = own("-(x - 20)^2 / 2", "x ~ normal(0, 1)")
    assert check("abs(posterior(x).mean - 10) < 0.1", scene).verdict == "observed"
    assert check(f"abs(log_marginal + {100 + math.log(2) / 2}) < 0.1", scene).verdict == "proved"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("scene", "false"),
    [
        (
            own("max(0, 900 - 100 * (x - 40)^2)", "x ~ normal(0, 1)", "-50 <= x <= 50"),
            "posterior(x).mean < 1",
        ),
        (own("log(x)", "x ~ beta(2, 400)", "0.9 <= x <= 1"), "posterior(x).mean > 0.99"),
        (own("-2 * log(s)", "0 <= s <= 1"), "posterior(s).mean > 0"),
        (
            {"for_each": "y in [1, 2, 9]", "observe": "(y <= x) / x", "fit": "0.1 <= x <= 20"},
            "loo > -99",
        ),
        (
            {"for_each": "y in [1, 2, 3, 4]", "observe": "0.9 if (y > x) == (y > 2) else 0.1"}
            | {"fit": "0 <= x <= 5", "folds": "y"},
            "held_out < 0",
        ),
    ],
)
def test_what_no_estimate_can_show(check, scene, false):
    assert check(false, scene).verdict == "unknown"


def test_a_marginal_with_no_bounds_spoils_no_other_finding(check):
    with pytest.warns(SlowWay):
        found = check("log_marginal > 0", own("count(range(0, floor(x)))", "0 <= x <= 2"))
    assert (found.verdict, "draws" in found.message) == ("unknown", True)


def test_indexed_parameters_are_fitted_saved_and_set(check, cli, write, tmp_path):
    [found] = rsacheck.fit(PEOPLE).fits
    assert found.parameters == {"p": pytest.approx({n: h / 10 for n, (h, _) in TOSSES.items()})}
    assert found.standard_errors["p"]["cy"] == pytest.approx(math.sqrt(0.025), 1e-3)
    best = sum(n * math.log(n / 10) for counts in TOSSES.values() for n in counts)
    assert found.aic == pytest.approx(8 - 2 * best)
    assert check(f"best(log_likelihood) < {best + 0.1}", PEOPLE).verdict == "proved"
    assert check("p[ann] > p[bob]", PEOPLE, with_="fitted").verdict == "observed"
    halves = {"p": dict.fromkeys(TOSSES, "1/2")}
    assert check("log_likelihood == -40 * log(2)", PEOPLE, with_=halves).verdict == "proved"
    saved = tmp_path / "saved.yaml"
    assert cli("fit", write(json.dumps(PEOPLE), "scene.yaml"), "--save", saved).exit_code == 0
    assert check("p[di] == 0.9", str(saved)).verdict == "proved"


@pytest.mark.slow
def test_sampling_with_its_files(cli, write, tmp_path):
    path, draws = write(json.dumps(PEOPLE), "scene.yaml"), tmp_path / "draws.csv"
    options = "--draws", draws, "--plot", tmp_path / "plot.svg", "--format", "json"
    found = json.loads(cli("fit", path, "--posterior", *options).stdout)["fits"][0]["posterior"]
    assert found["mean"]["p"] == pytest.approx(
        {n: (h + 1) / 12 for n, (h, _) in TOSSES.items()}, abs=0.01
    )
    true = sum(special.betaln(h + 1, t + 1) for h, t in TOSSES.values())
    assert found["log_marginal_likelihood"] == pytest.approx(true, abs=0.05)
    assert (found["divergences"], found["r_hat"] < 1.02) == (0, True)
    rows = [*csv.DictReader(draws.read_text().splitlines())]
    assert np.mean([float(row["p[bob]"]) for row in rows]) == pytest.approx(
        found["mean"]["p"]["bob"]
    )
    assert "95% predictive" in (tmp_path / "plot.svg").read_text()


@pytest.mark.slow
def test_a_funnel_is_sampled_in_its_other_form():
    scene = own(
        "-sum(x[k]^2 for k in ks) / 2e6",
        "v ~ normal(0, 1.5)",
        "x[k in ks] ~ normal(0, exp(v))",
        domains={"ks": [1, 2, 3, 4, 5, 6]},
    )
    fitting = rsacheck.fit(scene, posterior=True)
    assert fitting.fits[0].log_likelihood is None
    assert fitting.fits[0].posterior.interval["v"] == pytest.approx([-2.94, 2.94], abs=0.3)
    assert fitting.draws().posterior["x"].shape == (4, 1000, 6)


FOUR = ["-9 <= a <= 9", *(f"{x} ~ normal(0, 1)" for x in "bcd")]
REST = " - (b^2 + c^2 + d^2) / 2"


@pytest.mark.slow
@pytest.mark.parametrize(
    "likelihood",
    [
        "log(exp(-(a - 5)^2 * 50) + 3 * exp(-(a + 5)^2 * 50))",
        "log(exp(-(a - 2)^2 / 2) + 1e4 * exp(-(a + 3)^2 * 1e4))",
    ],
)
def test_separate_peaks_get_no_estimate(check, likelihood):
    fit = ["-9 <= a <= 9", *(f"-3 <= {x} <= 3" for x in "bcd")]
    scene = own(likelihood + REST, *fit, parameters={"a": -3, "b": 0, "c": 0, "d": 0})
    found = check("posterior(a).mean < 9", scene, draws=800)
    assert (found.verdict, "no posterior is given" in found.message) == ("unknown", True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("likelihood", "ends", "claim"),
    [
        ("0 * a", "-9 <= a <= 9", "abs(posterior(a).sd - 5.196) < 0.4"),
        ("-(a - 300)^2 / 2", "-1e12 <= a <= 1e12", "abs(posterior(a).mean - 300) < 0.15"),
        ("2 * log(a) - a", "0 <= a <= 1e12", "abs(posterior(a).mean - 3) < 0.25"),
        ("-(a - 1)^2 * 1e10", "-9 <= a <= 9", "abs(posterior(a).sd * 1e6 - 7.07) < 0.8"),
    ],
)
def test_awkward_shapes_are_sampled(check, likelihood, ends, claim):
    assert check(claim, own(likelihood + REST, ends, *FOUR[1:])).verdict == "observed"


@pytest.mark.slow
def test_lists_are_summed_out_of_a_sample(check):
    scene = own("log(k) - (a - k)^2 * 8" + REST, "k in [1, 3]", *FOUR)
    claim = "abs(posterior(k == 3).mean - 3/4) < 0.05 and abs(posterior(a).mean - 5/2) < 0.1"
    assert check(claim, scene).verdict == "observed"


@pytest.mark.slow
def test_loo_leaves_out_one_of_each_count(check):
    true = 7 * math.log(7 / 11) + 3 * math.log(3 / 11)
    scene = {**COINS, "fit": ["0 <= p <= 1"]}
    assert check(f"abs(loo - {true}) < 0.15", scene).verdict == "observed"
    outlier = {
        "for_each": "y in [0, 0.1, 40]",
        "observe": "normal_pdf(y, m, 1)",
        "fit": ["-50 <= m <= 50"],
    }
    assert "Pareto k" in check("loo < 0", outlier).message


def test_held_out(check):
    shared = {
        **PEOPLE,
        "observe": "q if t.heads else 1 - q",
        "fit": ["0 <= q <= 1"],
        "folds": "t.who",
    }
    true = sum(
        h * math.log((25 - h) / 30) + t * math.log((15 - t) / 30) for h, t in TOSSES.values()
    )
    assert check(f"abs(held_out - {true}) < 0.01", shared).verdict == "observed"
    assert check("held_out > 0", shared).verdict == "unknown"
    found = check("held_out < 0", {**PEOPLE, "folds": "t.who"})
    assert (found.verdict, "leave p[ann] open" in found.message) == ("unknown", True)


@pytest.mark.parametrize(
    ("change", "claim", "message"),
    [
        ({"fit": ["p[x in people] ~ beta(0, 1)"]}, "log_marginal < 0", "the a of beta"),
        ({"fit": ["p[x in people] ~ betta(1, 1)"]}, "log_marginal < 0", "not one of the priors"),
        (
            {"fit": ["p[x in people] ~ beta(1, 1)", "2 <= p[x in people] <= 3"]},
            "aic > 0",
            "no mass",
        ),
        (
            {"domains": {"people": ["ann", "bob", "cy"], "others": ["di"]}},
            "aic > 0",
            "no value for di",
        ),
        (
            {"domains": {"people": ["ann", "bob", "cy"], "others": ["di"]}},
            "loo < 0",
            "no value for di",
        ),
        (
            {"domains": {"people": [*TOSSES], "others": ["ed"]}},
            "best(p[ed]) < 2",
            "no value for ed",
        ),
        ({"fit": ["p[x in people] ~ normal(0, 1)"]}, "aic > 0", "unbounded"),
        ({"fit": ["1 <= a <= 2", "p[x in people] ~ beta(a, 1)"]}, "aic > 0", "reads a"),
        ({"fit": ["p[x in people] ~ beta(a, 1)", "1 <= a <= 2"]}, "loo < 0", "come before"),
        ({"folds": "1"}, "held_out < 0", "none is left"),
        (
            {"folds": "t.who", "weight": "t.n * (t.who != cy)"},
            "held_out < 0",
            "fold cy has no trial",
        ),
        ({}, "held_out < 0", "needs the scene's folds"),
        ({"weight": "t.n / 7"}, "loo < 0", "loo counts trials"),
    ],
)
def test_bad_input_is_named(check, change, claim, message):
    found = check(claim, PEOPLE | change)
    assert (found.verdict, message in found.message) == ("error", True), found.message


def test_idle_draws_are_refused(check):
    assert "ignored" in check("aic > 0", PEOPLE, draws=1000).message


def test_without_the_extra(check, monkeypatch):
    monkeypatch.setitem(sys.modules, "nutpie", None)
    scene = {**COINS, "fit": ["p ~ beta(2, 3)"]}
    assert check("posterior(p).mean > 1/2", scene).verdict == "observed"
    assert "bayes extra" in check("posterior(p[ann]).mean > 1/2", PEOPLE).message


@pytest.mark.parametrize("low", [0, 0.001])
def test_a_standard_deviation_from_0(check, low):
    ys = [0.31, 0.35, 0.29, 0.4]
    scene = {"for_each": f"y in {ys}", "observe": "normal_pdf(y, m, s)"}
    scene["fit"] = ["0 <= m <= 1", f"{low} <= s <= 1"]
    best = stats.norm(np.mean(ys), np.std(ys)).logpdf(ys).sum()
    assert check(f"best(log_likelihood) < {best + 0.01}", scene).verdict == "proved"
    assert check(f"best(log_likelihood) < {best - 0.01}", scene).verdict == "refuted"


def test_one_observation_has_no_greatest_density(check):
    scene = {"for_each": "y in [0.3]", "observe": "normal_pdf(y, m, s)"}
    scene["fit"] = ["0 <= m <= 1", "0 <= s <= 1"]
    assert check("best(log_likelihood) < 1000", scene).verdict != "proved"
