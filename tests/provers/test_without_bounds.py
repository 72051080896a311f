"""Limits, integrals, and claims about every prior, depth or size, held to brute force in mpmath."""

import itertools
import json
import re
from fractions import Fraction

import mpmath
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rsacheck

ROWS = st.lists(st.lists(st.booleans(), min_size=3, max_size=3), min_size=2, max_size=3)
LEXICA = ROWS.filter(lambda rows: all(map(any, rows)) and all(map(any, zip(*rows, strict=True))))
PAIR = {"parameters": {"n": 1}, "worlds": ["two", "three"]}
PAIR["lexicon"] = {"some": ["two", "three"], "all": ["three"]}
COOKIES = {"parameters": {"n": 3}, "worlds": "range(0, n)"}
COOKIES["lexicon"] = {"none": "w == 0", "some": "w > 0", "all": "w == n"}
EVERY_N, ANY_PRIOR = "n in range(1, inf)", "prior in distributions(worlds)"


@pytest.fixture(autouse=True)
def short_searches(monkeypatch):
    monkeypatch.setattr("rsacheck.provers.checking.unbounded.values._SECONDS_OF_SEARCH", 0.6)


def scene_of(rows, prior=(1, 1, 1)):
    lexicon = {f"u{i}": [f"w{j}" for j in range(3) if row[j]] for i, row in enumerate(rows)}
    weights = {f"w{j}": each for j, each in enumerate(prior)}
    return {"parameters": {"n": 1}, "worlds": [*weights], "lexicon": lexicon, "prior": weights}


def listeners(rows, prior, alpha):
    """Level after level, by utterance and world."""

    def normalised(scores):
        return [each / sum(scores) for each in scores]

    said = [[mpmath.mpf(each) for each in row] for row in rows]
    while True:
        heard = [normalised([p * s for p, s in zip(prior, row, strict=True)]) for row in said]
        yield heard
        by_world = (normalised([p**alpha for p in column]) for column in zip(*heard, strict=True))
        said = [*zip(*by_world, strict=True)]


def listener(rows, prior, alpha, level):
    return next(itertools.islice(listeners(rows, prior, alpha), level, None))


@settings(max_examples=40)
@given(LEXICA, st.lists(st.integers(1, 3), min_size=3, max_size=3), st.integers(1, 3))
def test_limits_are_what_a_huge_alpha_gives(rows, prior, level):
    scene = rsacheck.load_scene(scene_of(rows, prior))
    with mpmath.workdps(60):
        for u, row in enumerate(listener(rows, prior, 4000, level)):
            found = scene.eval(f"limit([L{level}(w | u{u}) for w in worlds], alpha=inf)")
            assert [*map(float, found)] == pytest.approx([*map(float, row)], abs=1e-9)


@pytest.mark.parametrize(
    "claim",
    [
        "limit((1 + 1 / alpha)^alpha, alpha=inf) == exp(1)",
        "limit((exp(alpha) - 1 - alpha) / alpha^2, alpha=0) == 1/2",
        "limit(alpha * log(alpha), alpha=0) == 0 and limit(alpha^alpha, alpha=0) == 1",
        "limit(sqrt(alpha^2 + alpha) - alpha, alpha=inf) == 1/2",
        "limit(alpha / log(alpha), alpha=inf) > 1e99 and limit(exp(n), n=-inf) == 0",
        "limit((n^2 - 1) / (n - 1), n=1) == 2 and limit(abs(n), n=0) == 0",
        "limit(normal_cdf(alpha), alpha=inf) == 1",
        "limit(normal_cdf(1 / alpha), alpha=inf) == 1/2",
        "limit(S1(some | three) > 0, alpha=inf) and limit(S1(some | three), alpha=inf) == 0",
        "limit(limit(alpha / (alpha + n), n=inf), alpha=inf) == 0",
        "limit(limit(alpha / (alpha + n), alpha=inf), n=inf) == 1",
        "limit(limit(log(alpha) / log(n), n=inf), alpha=inf) == 0",
        "limit(limit(log(alpha + 1 / n), n=inf) / log(alpha), alpha=inf) == 1",
        "limit(limit(L1(two | some), alpha=inf), n=inf) == 1",
        "limit(alpha * (1 - S1(all | three)), alpha=inf) == 0",
    ],
)
def test_limits_from_a_textbook(check, claim):
    assert check(claim, PAIR).verdict == "proved"


@pytest.mark.parametrize(
    ("claim", "scene", "verdict", "message"),
    [
        ("limit(n > 0, n=0)", PAIR, "error", "there is no limit"),
        ("limit(1 / n, n=0) > 0", PAIR, "error", "there is no limit"),
        ("limit(log(-alpha), alpha=inf) > 0", PAIR, "error", "no logarithm"),
        ("limit(L1(n | some), n=inf) == 0", COOKIES, "error", "shapes a domain"),
        ("limit(1, beta=inf) == 1", PAIR, "error", "beta"),
        ("limit(alpha % 2, alpha=inf) == 0", PAIR, "unknown", ""),
        ("integral(1 / x for x in interval(0, 1)) > 0", PAIR, "unknown", "could not be bounded"),
        ("integral(log(x) for x in interval(-1, 1)) < 0", PAIR, "error", "no logarithm"),
        ("integral(x for x in [0, 1]) > 0", PAIR, "error", "interval"),
        ("integral(x for x in interval(0, -log(0))) > 0", PAIR, "error", "finite"),
    ],
)
def test_what_has_no_limit_or_integral(check, claim, scene, verdict, message):
    found = check(claim, scene)
    assert (found.verdict, message in found.message) == (verdict, True)


@pytest.mark.parametrize(
    ("text", "function", "breaks"),
    [
        ("exp(-x^2) * normal_cdf(3 * x)", lambda x: mpmath.exp(-x * x) * mpmath.ncdf(3 * x), []),
        (
            "exp(-(x - 0.7)^2 * 1e12) * 1e6",
            lambda x: mpmath.exp(-((x - 0.7) ** 2) * 1e12) * 1e6,
            [0.69999, 0.7, 0.70001],
        ),
        ("1 if x > 1/3 else x", lambda x: 1 if 3 * x > 1 else x, [1 / 3]),
        ("x * (x^2 > 2)", lambda x: x * (x * x > 2), [2**0.5]),
        ("sqrt(2 - x) + abs(x - 1)", lambda x: mpmath.sqrt(2 - x) + abs(x - 1), [1]),
        ("floor(2 * x) + max(x, 1)", lambda x: mpmath.floor(2 * x) + max(x, 1), [0.5, 1, 1.5]),
        ("at(S1(all | three), alpha=x) * log(3)", lambda x: mpmath.log(3) / (1 + 0.5**x), []),
        ("1e9 * (1 < x < 1 + 1e-9)", lambda x: 1 / 2, []),
    ],
)
def test_integrals_agree_with_quadrature(check, text, function, breaks):
    true = float(mpmath.quad(function, [0, *breaks, 2]))
    assert check(f"abs(integral({text} for x in interval(0, 2)) - {true}) < 1e-8", PAIR).ok


def test_an_integral_between_irrational_ends_in_either_order(check):
    assert check("integral(exp(x) for x in interval(log(5), log(2))) ~= -3.0000000000").ok


@pytest.mark.slow
@settings(max_examples=25)
@given(LEXICA, st.sampled_from(["L1(w0 | u0) <= L0(w0 | u0)", "L1(w0 | u0) >= L0(w0 | u0)"]))
def test_every_prior_agrees_with_sampled_ones(tmp_path_factory, rows, claim):
    def holds(prior):
        first, second = (listener(rows, prior, 1, level)[0][0] for level in (1, 0))
        return (first - second) * (1 if ">" in claim else -1) > -1e-12

    path = tmp_path_factory.mktemp("prior") / "f.yaml"
    findings = {"f": {"claim": claim, "for_all": ANY_PRIOR}}
    path.write_text(json.dumps({"scene": scene_of(rows), "findings": findings}))
    [found] = rsacheck.verify(path).findings
    if found.verdict == "proved":
        assert all(map(holds, itertools.product([1, 7, 300], repeat=3)))
    else:
        assert found.verdict == "refuted"
        [weights] = re.findall(r"the prior \{(.*?)\}", found.summary) or ["1 1 1"]
        assert not holds([int(each) for each in re.findall(r"\b[0-9]+", weights)])


@pytest.mark.slow
@pytest.mark.parametrize(("world", "verdict"), [(11, "proved"), (10, "refuted")])
def test_every_prior_over_many_worlds(check, world, verdict):
    scene = {"worlds": "range(0, 11)", "lexicon": {"generic": "w / 11", "silence": "w >= 0"}}
    claim = f"L1({world} | generic) > prior({world})"
    assert check(claim, scene, for_all=ANY_PRIOR).verdict == verdict


def test_every_prior_replaces_the_scenes_own(check, cli, write):
    scene = PAIR | {"define": {"prior(w)": "1/2"}}
    claim = {"claim": "L0(two | some) < 0.9", "for_all": ANY_PRIOR}
    path = write(json.dumps({"scene": scene, "findings": {"f": claim}}))
    [found] = json.loads(cli("verify", path, "--format", "json").stdout)["findings"]
    assert (
        check(claim["claim"], PAIR | {"prior": found["counterexample"]["prior"]}).verdict
        == "refuted"
    )


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("(L0(two | some) > 1/2) == (prior(two) > prior(three))", "proved"),
        ("(L0(two | some) > 1/2) == (prior(two) >= prior(three))", "refuted"),
        ("(L0(two | some) > 1/2) == (prior(two) < prior(three))", "refuted"),
        ("(L0(two | some) > 1/2) == ((prior(two) - prior(three))^2 > 0)", "refuted"),
        ("L0(two | some) <= 1/2 or prior(two)^3 > prior(three)^3", "proved"),
        ("entropy(L1(* | some)) <= 1 and entropy(L1(* | some)) > 0", "proved"),
        ("entropy(L0(* | some)) < 1", "refuted"),
        ("kl(L1(* | some), L0(* | some)) > 0", "proved"),
        ("kl(L1(* | some), L0(* | some)) < kl(L0(* | some), L0(* | some))", "refuted"),
        ("kl(L1(* | some), L0(* | some)) > entropy(L1(* | some))", "refuted"),
    ],
)
def test_signs_that_go_together_and_known_bounds(check, claim, verdict):
    assert check(claim, PAIR, for_all=ANY_PRIOR).verdict == verdict


@pytest.mark.slow
@settings(max_examples=15)
@given(LEXICA, st.sampled_from([">= 1/3", "<= 2/3", "< 0.99", "> 0.01"]))
def test_every_depth_agrees_with_the_first_hundreds(tmp_path_factory, rows, bound):
    path = tmp_path_factory.mktemp("depth") / "f.yaml"
    findings = {"f": {"claim": f"L{{n}}(w0 | u0) {bound}", "for_all": EVERY_N}}
    path.write_text(json.dumps({"scene": scene_of(rows), "findings": findings}))
    sign, number = bound.split()
    gaps = (
        (each[0][0] - mpmath.mpf(Fraction(number).numerator) / Fraction(number).denominator)
        * (1 if ">" in sign else -1)
        for each in itertools.islice(listeners(rows, [1, 1, 1], 1), 1, 300)
    )
    with rsacheck.limits.raised(range_steps=30_000):
        found = rsacheck.verify(path).findings[0].verdict
    assert found != "error"
    assert found != "proved" or min(gaps) > -1e-12


FLIPPING = {"A0(w)": "w == two", "A{n}(w)": "A{n-1}(two) if w == three else A{n-1}(three)"}
RISING = {"B0(w)": "1", "B{n}(w)": "B{n-1}(w) * (1 + (w == two))"}
LATE = {"A0(w)": "1", "A{n}(w)": "A{n-1}(w) * (2 if w == two else A{n-1}(three) > 1e-9)"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("claim", "change", "keys"),
    [
        ("L{n}(two | some) < 1 - 1e-9", {}, {}),
        ("L{n}(two | some) < 1 - 1e-9", {}, {"invariant": "L{n}(two | some) > 1"}),
        ("L{n}(two | some) > 1/2", {}, {"invariant": "L{n}(two | some) > 0.76"}),
        (
            "L{n}(two | some) > 1/2",
            {"agents": {"L9(w | u)": "L8(w | u) * (1 + 99 * (w == three))"}},
            {},
        ),
        ("L{n}(two | some) > 1/2 or n < 1e6", {"cost": {"all": "n / 1e5"}}, {}),
        ("L{n}(two | some) > 1/2 and n < 1e6", {}, {}),
        ("L{n}(two | some) == at(L{n}(two | some), alpha=1 + (n > 1e6))", {}, {}),
        ("L{n}(two | some) <= max(L{n}(two | some) for n in [10])", {}, {}),
        ("B{n}(two) <= meaning(top, two)", {"agents": RISING, "lexicon": {"top": "B16(w)"}}, {}),
        ("A{n}(three) > 0", {"agents": LATE}, {}),
        ("A{n}(three) == 1 or n < 1e6", {"agents": FLIPPING}, {}),
    ],
)
def test_no_false_induction(check, claim, change, keys):
    assert check(claim, PAIR | change, for_all=EVERY_N, **keys).verdict in ("unknown", "refuted")


def test_induction_over_speakers_and_in_closed_form(check):
    assert (
        check("S{n}(all | three) > 1/2", PAIR, for_all=[EVERY_N, "alpha > 0"]).verdict == "proved"
    )
    assert check("L{n}(three | some) == 1 / (2 * n + 2)", PAIR, for_all=EVERY_N).verdict == "proved"
    assert check("L{n+1}(two | some) > L{n}(two | some)", PAIR, for_all=EVERY_N).verdict == "proved"


def test_a_failed_step_shows_its_table(cli, write):
    claim = {"claim": "L{n}(two | some) != 17/20", "for_all": EVERY_N}
    path = write(json.dumps({"scene": PAIR, "findings": {"f": claim}}))
    assert "L{n}(two | some) = 11/14" in cli("verify", path).output
    claim["invariant"] = "L{n}(two | some) in [3/4, 5/6] or L{n}(two | some) >= 7/8"
    path = write(json.dumps({"scene": PAIR, "findings": {"f": claim}}))
    assert cli("verify", path).exit_code == 0
    assert "The step: let L{n} be any table" in cli("explain", f"{path}::f").output


@pytest.mark.parametrize(
    ("claim", "change"),
    [
        ("L1(n | some) == 1 / n^2", {}),
        ("sum(L1(w | some) for w in worlds if 0 < w < n) == 1 - 1 / n^2", {}),
        ("count(w for w in worlds if w > 1) == n - 1 and count(worlds) == n + 1", {}),
        ("all(L1(w | some) > L1(n | some) for w in worlds if 0 < w < n)", {}),
        ("L0(n | some) == 5 / (n + 4)", {"prior": "5 if w == n else 1"}),
        (
            "L0(2 * n | some) == 1 / (2 * n)",
            {"worlds": "range(0, 2 * n)", "lexicon": {"some": "w > 0", "none": [0]}},
        ),
    ],
)
def test_every_size(check, claim, change):
    assert check(claim, COOKIES | change, for_all="n in range(2, inf)").verdict == "proved"
    assert check(claim, COOKIES | change, with_={"n": 37}).verdict == "proved"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("claim", "word"),
    [
        ("L0(n | odd) == 1 / n", "w > 0 and w != 100000"),
        ("L0(n | odd) == 1 / n", "w > 0 and (w < 100000 or w == n)"),
        ("L0(n | odd) == 1 / n", "w > 0 and w != n - 100000"),
        ("L0(n | odd) == 1 / n", "w > 0 and (2 * w != n or n < 100000)"),
        ("L0(n | odd) == 1 / n", "w > 0 and n != 100000 or w == n"),
        ("sum(w for w in worlds) == n * (n + 1) / 2 and n < 100000", "true"),
        ("count(w for w in worlds for v in worlds if v == w) > n and n < 100000", "true"),
    ],
)
def test_a_class_that_appears_late_is_not_proved(check, claim, word):
    scene = COOKIES | {"lexicon": COOKIES["lexicon"] | {"odd": word}}
    found = check(claim, scene, for_all=EVERY_N)
    assert (found.verdict, "it holds for n up to" in found.message) == ("unknown", True)


@pytest.mark.parametrize(
    ("claim", "keys", "verdict", "shown"),
    [
        ("n^2 < 2000", {"for_all": EVERY_N}, "refuted", "at n = 45"),
        ("n^2 >= n", {"for_all": EVERY_N}, "proved", "n = 1"),
        ("n^2 > 2000", {"exists": EVERY_N}, "proved", "at n = 45"),
        ("L{n}(two | some) > 0.9", {"exists": "n in range(1, 4)"}, "refuted", "n = 1"),
        (
            "n * alpha != 6",
            {"for_all": ["n in [1, 2]", "alpha in [2, 3]"]},
            "refuted",
            "n = 2, alpha = 3",
        ),
        ("n != 2", {"for_all": "n in range(1, 3)", "assume": "n % 2 == 1"}, "proved", "n = 1"),
        ("n > 0", {"for_all": "n in [1, 2]", "assume": "n > 2"}, "error", "vacuous"),
        ("1 / (n - 2) < 9", {"for_all": "n in range(1, 3)"}, "error", "at n = 2"),
        ("all(x > 9 for x in [1] if x > n)", {"for_all": "n in [1, 2]"}, "error", "vacuous"),
        ("n > 0", {"for_all": "n in range(1/2, inf)"}, "error", "whole number"),
        ("n == 1/2", {"for_all": [ANY_PRIOR, "n in [prior(two)]"]}, "error", "on the prior"),
        ("n > 0", {"for_all": "n in []"}, "error", "some values"),
        ("n > 0", {"for_all": "n in [1]", "with": {"n": 2}}, "error", "both"),
        ("n > 0", {"for_all": "n > 0", "invariant": "n > 1"}, "error", "induction"),
    ],
)
def test_lists_and_whole_numbers(check, claim, keys, verdict, shown):
    found = check(claim, PAIR, **keys)
    assert (found.verdict, shown in f"{found.summary} {found.message}") == (verdict, True)


def test_the_best_scene_is_saved_and_reaches_its_value(check, cli, write, tmp_path):
    most = "max(L1(w | u) - L0(w | u) for w in worlds for u in utterances)"
    bounds = {"worlds": 2, "words": 2, "utterances": 2, "length": 1}
    path = write(
        json.dumps({"findings": {"f": {"claim": f"best({most}) == 1/4", "for_scenes": bounds}}})
    )
    assert cli("explore", f"{path}::f", "--save", tmp_path / "best.yaml").exit_code == 0
    assert check(f"{most} == 1/4", str(tmp_path / "best.yaml")).verdict == "proved"
    irrational = f"best({most}) == 1 / (1 + 1 / (1 + sqrt(2))) - 1/2"
    assert check(irrational, for_scenes=bounds, with_={"alpha": "1/2"}).verdict == "proved"
    assert check(f"{most} == best({most})", for_scenes=bounds).verdict == "refuted"
    assert check("at(best(alpha), alpha=3) == 1", for_scenes=bounds).verdict == "error"
    assert "Traceback" not in cli("mutate", path).output


@pytest.mark.slow
def test_every_prior_in_every_scene(check):
    bounds = {"worlds": 2, "words": 2, "utterances": 2, "length": 1, "priors": True}
    claim = "all(L0(w | u) in [0, 1/2, 1] for w in worlds for u in utterances)"
    found = check(claim, for_scenes=bounds)
    assert (found.verdict, check(claim, found.counterexample["scene"]).verdict) == ("refuted",) * 2
    even = bounds | {"assume": "all(prior(w) * count(worlds) == 1 for w in worlds)"}
    assert check(claim, for_scenes=even).verdict == "proved"
