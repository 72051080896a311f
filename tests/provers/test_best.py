"""`best`, `aic`, `bic`, `with: fitted` and `starts`. Each maximum is worked out by hand."""

import json

import pytest

import rsacheck
from rsacheck.base.errors import SlowWay

PLANE = {"fit": ["0 <= x <= 1", "0 <= y <= 1"]}
# With no slope around it, bounds would guide the search.
SPIKE = "(2 * exp(-((x - 0.7312)^2 + (y - 0.2119)^2) * 10^9) - (x - 0.2)^2 - (y - 0.2119)^2)"
# 7 of 10 is most likely at p = 0.7, where 7 log(0.7) + 3 log(0.3) = -6.108643.
COIN = {
    "for_each": "trial in [record(heads=1, n=7), record(heads=0, n=3)]",
    "observe": "p if trial.heads else 1 - p",
    "weight": "trial.n",
    "parameters": {"p": "1/2", "k": 1},
    "fit": ["0 <= p <= 1"],
}


@pytest.mark.slow
@pytest.mark.parametrize(
    "claim",
    [
        f"best({SPIKE}) ~= 1.72",  # 2 - 0.5312^2
        "best(x + 2 * y) ~= 3.00000",  # in a corner
        "best(x + 2 * y) >= 3",
        "best(x - (y - 1/3)^2) ~= 1.0000",  # on a bound
        "best(-100 * (x * y - 1/4)^2) ~= 0.00",  # a flat ridge
        "best(log(max(x - 0.9, 0)) - y) ~= -2.3026",  # -inf for the most part
        "best(log(x - 0.9) + sqrt(y - 0.5)) ~= -1.5955",  # undefined for the most part
        "best(y + sqrt(1 - x - 2 * y) / 10^9) ~= 0.50",  # on the edge of what is defined
        "best(5 if x == 1/3 else y) ~= 5.000",  # at one point
        "best(x if x < 1/2 else 0) ~= 0.5000",  # never reached
        "best(0^x + x / 2) ~= 1.000",  # on an end alone
        "best(x / (x + y)) ~= 1.000",
        "best(log(0 * x)) < -10^100",
        "best(1 / x) > 10^6",
        "best(-abs(x - 0.3) - abs(y - 0.6)) ~= 0.0000",
        "best(x) < 2 < best(3 * y) and not best(x) < 0.9",
        "all(best(k * x * (1 - x)) < k / 4 + 1e-6 for k in [1, 2, 3])",
        "best(3 * log(x) + log(1 - x)) ~= -2.2493",
        "best(-x * log(x)) ~= 0.36788",
        "best(beta_pdf(x, 2, 3)) ~= 1.7778",
        "best(10 - x + product(0 if i == 1 else sqrt(x - 1/2) for i in range(1, 70))) ~= 10.00",
        "best(10 * product(-1 for i in range(1, 70)) if x < 1/100 else y) ~= 10.00",
        "max(best(x), best(-y)) ~= 1.000",
    ],
)
def test_proved(check, claim):
    assert check(claim, PLANE).verdict == "proved"
    assert check(f"not ({claim})", PLANE).verdict == "refuted"


def test_a_search_misses_the_spike_and_says_no_more_than_observed(check):
    assert check(f"best({SPIKE}) < 1", PLANE, starts=16).verdict == "observed"
    assert check(f"best({SPIKE}) > 1", PLANE, starts=16).verdict == "unknown"
    assert check(f"best({SPIKE}) < 1", PLANE).verdict == "refuted"


def test_a_point_that_a_search_finds_still_refutes(check):
    assert check("best(x + y) < 1", PLANE, starts=4).verdict == "refuted"
    assert check("best(x + y) > 1", PLANE, starts=4).verdict == "observed"


@pytest.mark.parametrize(
    "claim", ["best(x * (1 - x)) <= 1/4", "best(x) == best(y)", "best(x) == 1"]
)
def test_closeness_proves_no_tie(check, claim):
    assert check(claim, PLANE).verdict == "unknown"


@pytest.mark.parametrize(
    "claim",
    [
        "best(log_likelihood) ~= -6.10864",
        "aic ~= 14.2173",
        "bic ~= 14.5199",  # log(10) + 12.217286
        "at(best(k * log_likelihood), k=2) ~= -12.2173",
        "best(log_likelihood) > log_likelihood",
    ],
)
def test_a_coin(check, claim):
    assert check(claim, COIN).verdict == "proved"


def test_lists(check):
    scene = COIN | {"fit": ["p in [1/2, 2/3, 1]"]}
    assert check("best(log_likelihood) ~= -6.1341", scene).verdict == "proved"
    scene = {"fit": ["k in range(1, 4)", "0 <= x <= 1", "flag in [true, false]"]}
    assert check("best(x * k * (5 - k) - flag) ~= 6.000", scene).verdict == "proved"


def test_fitted(check):
    result = check("p == 0.7", COIN, with_="fitted")
    assert result.verdict == "observed" and "at p = 0.7" in result.summary
    assert check("p < 0.6", COIN, with_="fitted").verdict == "unknown"
    assert check("p < 0.6", COIN, with_="fitted", expect="refuted").verdict == "unknown"


@pytest.mark.slow
def test_each_scene_has_its_own_fit_and_no_finding_changes_another(write):
    scenes = {"free": COIN, "low": {"extends": "free", "fit": ["0 <= p <= 0.6"]}}
    findings = {
        "rough": "free.bic < low.bic",
        "fine": "low.aic ~= 14.649",  # 2 - 2 (7 log(0.6) + 3 log(0.4))
        "own": {"claim": "free.p == 0.7 and low.p == 0.6", "with": "fitted"},
        "chosen": {"claim": "aic ~= 14.22 and p == 1/2", "scene": "free"},
    }

    def results(names):
        document = {"scenes": scenes, "findings": {name: findings[name] for name in names}}
        found = rsacheck.verify(write(json.dumps(document))).findings
        return {each.name: (each.ok, each.summary, each.details) for each in found}

    forward = results(findings)
    assert all(ok for ok, *_ in forward.values()) and forward == results(reversed(findings))


def test_own_names_win(check):
    scene = COIN | {"define": {"aic": 3, "best(x)": "x + 1"}, "worlds": ["bic"]}
    assert check("aic == 3 and best(1) == 2 and worlds == [bic]", scene).verdict == "proved"


def test_an_expression_that_no_tape_holds_has_a_lower_bound_alone(check):
    scene = {"fit": ["0 <= x <= 3"]}
    with pytest.warns(SlowWay):
        assert check("best(count(range(0, floor(x)))) >= 2", scene).verdict == "proved"
        assert check("best(count(range(0, floor(x)))) < 5", scene).verdict == "unknown"
    assert check("best(floor(x)) < 3.5", scene).verdict == "proved"


def test_a_weight_that_nothing_reads_still_limits_the_ranges(check):
    scene = {"parameters": {"x": 0}, "worlds": ["a", "b"], "prior": {"a": 1, "b": "1 - x"}}
    assert check("best(x) ~= 1.000", scene | {"fit": ["0 <= x <= 2"]}).verdict == "proved"


def test_an_item_that_any_never_reaches_rules_out_no_point(check):
    claim = "best(10 * (1 - x) + any([true, sqrt(x - 1/2) + 1 > 0])) < 7"  # 11, at x = 0
    assert check(claim, PLANE).verdict in ("refuted", "unknown")


def test_a_range_over_a_parameter_that_only_fit_names(check):
    assert check("x * y < 2", PLANE, for_all=["0 < x < 1", "0 < y < 1"]).verdict == "proved"


def test_an_entropy(check):
    scene = {"fit": ["0 <= x <= 1"], "worlds": ["a", "b"], "lexicon": {"p": {"a": "x", "b": 0.5}}}
    assert check("best(entropy(L0(* | p))) ~= 1.000", scene).verdict == "proved"


@pytest.mark.parametrize("key", ["lexicon", "prior"])
def test_a_weight_need_not_suit_the_worlds_of_other_trials(check, key):
    weight = "w - trial.a + 4 * x"
    scene = {
        "fit": ["0 <= x <= 1"],
        "for_each": "trial in [record(a=1, b=2), record(a=3, b=4)]",
        "worlds": ["trial.a", "trial.b"],
        "lexicon": {"big": weight if key == "lexicon" else "true"},
        "prior": weight if key == "prior" else 1,
        "observe": "L0(trial.b | big)",
    }
    assert check("best(log_likelihood) ~= 0.000", scene).verdict == "proved"


def test_a_fit_leaves_other_scenes_alone(write):
    main = {"parameters": {"x": 0}, "worlds": ["a", "b"], "lexicon": {"p": "1 - x"}}
    scenes = {"other": {"fit": ["x in [0, 1, 2]"], "define": {"f": "x"}}}
    document = {"scene": main, "scenes": scenes, "findings": {"f": "best(other.f) >= 2"}}
    assert rsacheck.verify(write(json.dumps(document))).ok


def test_a_limit_does_not_make_a_point_undefined(check):
    result = check("best(count(range(1, n))) < 2", {"fit": ["n in [1, 2100000]"]})
    assert result.verdict == "error" and "past the limit" in result.message


def test_a_value_on_the_ends_alone(check):
    assert check("best((-1)^x) > 0", {"fit": ["0 <= x <= 1"]}).verdict == "proved"


def test_a_best_value_from_python():
    assert rsacheck.load_scene(COIN).eval("best(log_likelihood)") == pytest.approx(-6.108643)


@pytest.mark.parametrize(
    ("changes", "claim", "keys", "message"),
    [
        ({"fit": ["p >= 0"]}, "aic > 0", {}, "the range of p is unbounded"),
        ({"fit": ["0 < p <= 1"]}, "aic > 0", {}, "the range of p is open"),
        ({"fit": ["0 <= p <= 1", "p in [1]"]}, "aic > 0", {}, "fitted twice"),
        ({"fit": ["0 <= p <= 1", "0 <= k <= 1"]}, "aic > 0", {}, "never reads it"),
        ({"fit": ["0 <= pp <= 1"]}, "aic > 0", {}, 'did you mean "p"'),
        ({"fit": ["p in []"]}, "aic > 0", {}, "needs some values"),
        ({"fit": ["2 <= p <= 3"]}, "aic > 0", {}, "has no logarithm"),
        ({"fit": []}, "best(p) > 0", {}, "has no fit"),
        ({"fit": []}, "p > 0", {"with_": "fitted"}, "needs a scene that has a fit"),
        ({"weight": "p"}, "bic > 0", {}, "no one number of trials"),
        ({"define": {"top": "best(p)"}}, "top > 0", {}, "only in a claim"),
        ({"parameters": {}}, "p > 0", {}, "no value until it is fitted"),
        ({}, "aic > 0", {"with_": {"p": 0.5}}, "cannot be set or ranged"),
        ({}, "aic > 0", {"for_all": "0 < p < 1"}, "cannot be set or ranged"),
        ({}, "at(aic, p=1/2) > 0", {}, "cannot be set or ranged"),
        ({}, "best(best(p)) > 0", {}, "inside best"),
        ({}, "best([p]) > 0", {}, "needs a number"),
        ({}, "p > 0", {"starts": 4}, "starts would be ignored"),
        ({}, "p > 0", {"with_": "fited"}, "a mapping, or fitted"),
    ],
)
def test_mistakes(check, changes, claim, keys, message):
    result = check(claim, COIN | changes, **keys)
    assert result.verdict == "error" and message in result.message


def test_a_scene_with_nothing_free_has_criteria_too(check):
    assert check("aic == bic == 20 * log(2)", {**COIN, "fit": []}).verdict == "proved"


def test_bic_needs_observe(check):
    scene = {"fit": ["0 <= p <= 1"], "define": {"log_likelihood": "log(p)"}}
    assert check("aic ~= 2.0000", scene).verdict == "proved"
    assert "bic needs the number of trials" in check("bic > 0", scene).message
