"""Side conditions. Expected values come from algebra, and from dense sampling in fractions."""

import itertools
import json
import operator
import random
from fractions import Fraction as F

import mpmath
import pytest
from naive import Game

from rsacheck.limits import raised

PLAIN = {"worlds": ["a"], "lexicon": {"it": ["a"]}, "parameters": {"x": 1, "y": 1, "z": 1}}
SIMPLEX = {
    "parameters": {"p": "1/3", "q": "1/3", "price": 0},
    "worlds": ["low", "mid", "high"],
    "lexicon": {"up": ["mid", "high"], "down": ["low", "mid"]},
    "prior": {"low": "p", "mid": "q", "high": "1 - p - q"},
    "cost": {"up": "price"},
}
CUBE = ["0 <= x <= 1", "0 <= y <= 1", "0 <= z <= 1"]
ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
UP = "S1(up | mid) > S1(down | mid)"


@pytest.mark.parametrize(
    ("claim", "keys"),
    [
        ("x * y <= 1/4", {"for_all": ["0 <= x <= 1", "0 <= y <= 1 - x"]}),
        ("log(y) > log(x)", {"for_all": ["x > 0", "x < y"]}),
        ("exp(x) < 2", {"for_all": "x < log(2)"}),
        ("x^2 <= 2", {"for_all": "-sqrt(2) <= x <= sqrt(2)"}),
        ("x < 3.1416", {"for_all": "0 < x <= pi"}),
        ("x < 4", {"for_all": "x < 2 * y", "with": {"y": 2}}),
        ("1 / (x - y) != 0", {"for_all": ["x > 0", "y > 0"], "assume": "x != y"}),
        ("x^2 + y^2 >= 1/2", {"for_all": ["x >= 0", "y >= 0"], "assume": "x + y == 1"}),
        ("x + y < 3", {"for_all": CUBE[:2], "assume": "exp(x) + x + exp(y) + y > 4"}),
        ("(x^2 > y^2) == (x > y)", {"for_all": ["x > 0", "y > 0"]}),
        ("(2^x >= 3) == (x >= log(3) / log(2))", {"for_all": "x > 0"}),
        ("(x * y > z) == (y > z / x)", {"for_all": ["x > 0", "y > 0", "z > 0"]}),
        ("x > y", {"for_all": ["1 <= x <= 3", "0 <= y <= 2"], "assume": "x > y + 1"}),
    ],
)
def test_a_theorem_with_side_conditions(check, claim, keys):
    assert check(claim, PLAIN, **keys).verdict == "proved"


@pytest.mark.parametrize(
    ("claim", "keys", "point"),
    [
        ("x * y < 1/4", {"for_all": ["0 <= x <= 1", "0 <= y <= 1 - x"]}, {"x": "0.5", "y": "0.5"}),
        ("exp(x) < 2", {"for_all": "x <= log(2)"}, {"x": "log(2)"}),
        ("(x^2 > 2) == (x >= sqrt(2))", {"for_all": "x > 0"}, {"x": "2^(1/2)"}),
        ("(x^2 >= y^2) == (x > y)", {"for_all": ["x > 0", "y > 0"]}, {"x": "1", "y": "1"}),
        ("x != normal_cdf(1)", {"for_all": "x > 0"}, {"x": "normal_cdf(1)"}),
        ("x != 7", {"for_all": "x > 0", "assume": "x > 5"}, {"x": "7"}),
    ],
)
def test_the_boundary_counts(check, claim, keys, point):
    assert check(claim, PLAIN, **keys).counterexample == {"parameters": point}
    settings = ", ".join(f"{name}={value}" for name, value in point.items())
    assert check(f"at({claim}, {settings})", PLAIN).verdict == "refuted"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"for_all": "x > 0", "assume": "x < 0"}, "holds at no point"),
        ({"for_all": CUBE[:2], "assume": "x + y > 2"}, "holds at no point"),
        ({"for_all": ["x > 0", "y > 0"], "assume": "x > y and y > x"}, "holds at no point"),
        ({"exists": "x > 0", "assume": "exp(x) < 1"}, "holds at no point"),
        ({"for_all": ["1 < x < 2", "0 < y < 1 - x"]}, "holds at no point"),
        ({"for_all": "log(3) < x < log(2)"}, "holds at no point"),
        ({"for_all": "x >= 0", "assume": "1 / x > 0"}, "division by zero"),
        ({"exists": "x > 0", "assume": "1 / (x - 50) < 1"}, "division by zero"),
        ({"for_all": ["x > -1", "y < sqrt(x)"]}, "negative"),
        ({"for_all": "x > 0", "assume": "x"}, "true or false"),
        ({"for_all": "x > 0", "assume": "all(k > 0 for k in [1] if x < 0)"}, "vacuous"),
        ({"exists": "x > 0", "assume": "all(k > 0 for k in [1] if x < 0)"}, "vacuous"),
        ({"assume": "x > 0"}, "needs a range"),
        ({"for_all": "x > 0", "assume": ["x > 1", "x > 2"]}, "one expression"),
        ({"for_all": "x > y"}, "y has no range before"),
        ({"for_all": ["0 < x < y", "y > 0"]}, "y has no range before"),
        ({"for_all": "0 < x < 2 * x"}, "its own end"),
        ({"for_all": "x > 0", "exists": "y > 0"}, "cannot stand beside"),
    ],
)
def test_bad_conditions_prove_nothing(check, keys, message):
    result = check("x^2 + y^2 >= 0", PLAIN, **keys)
    assert result.verdict == "error"
    assert message in result.message


def test_a_vacuous_claim_is_not_refuted_under_an_assumption(check):
    result = check("any(x > 5 for k in [1] if x > 3)", PLAIN, for_all="0 < x < 2", assume="x < 1")
    assert "vacuous" in result.message


def test_an_assumption_checks_the_settings_that_it_enters(check):
    scene = {**PLAIN, "lexicon": {"it": ["a"], "unread": "y"}}
    assert "negative" in check("x > 0", scene, for_all="x > 0", assume="at(x, y=-1) > 0").message


def test_an_end_may_not_read_a_later_parameter_through_a_definition(check):
    scene = {**PLAIN, "define": {"limit": "2 * y"}}
    assert "depends on y" in check("x < 9", scene, for_all=["x < limit", "0 < y < 1"]).message
    assert check("x < 2", scene, for_all=["0 < y < 1", "limit > x"]).verdict == "proved"


def test_nothing_is_proved_without_a_point_that_meets_the_assumption(check):
    with raised(range_steps=30_000):
        result = check("x > 0", PLAIN, for_all="1 <= x <= 2", assume="exp(x) == x + 2")
    assert result.verdict == "unknown"


def test_a_scene_need_not_be_defined_outside_the_conditions(check):
    square = ["0 < p < 1", "0 < q < 1"]
    claim = f"({UP}) == (p > 1 - p - q)"
    assert check(claim, SIMPLEX, for_all=square, assume="p + q < 1").verdict == "proved"
    assert check(claim, SIMPLEX, for_all=square, assume="p + q < 1.01").verdict == "error"


@pytest.mark.parametrize(
    "claim",
    [
        f"({UP}) == (prior(low) > prior(high))",
        "(S1(up | mid) >= S1(down | mid)) == (2 * p + q >= 1)",
    ],
)
def test_if_and_only_if_at_every_prior_and_alpha(check, claim):
    ranges = ["alpha > 0", "0 < p < 1", "0 < q < 1 - p"]
    assert check(claim, SIMPLEX, for_all=ranges).verdict == "proved"


def test_a_threshold_that_depends_on_other_parameters(check):
    claim = f"({UP}) == (price < log((p + q) / (1 - p)))"
    ranges = ["alpha > 0", "0 < p < 1", "0 < q < 1 - p", "price >= 0"]
    assert check(claim, SIMPLEX, for_all=ranges).verdict == "proved"


def test_three_parameters_on_a_simplex(check):
    # S1(up | mid) is at most 1, so L1(high | up) is at least L0(high | up).
    ranges = ["0.1 <= p <= 0.5", "0.1 <= q <= 0.9 - p", "0 <= price <= 1"]
    assert check("L1(high | up) > L0(high | up)", SIMPLEX, for_all=ranges).verdict == "proved"


def test_a_witness_serves_the_whole_list_and_replays(check):
    claims = ["x^2 > 2", "x^3 < 2.9"]
    result = check(claims, PLAIN, exists="x > 0")
    assert (result.verdict, result.method, result.counterexample) == ("proved", "witness", None)
    assert result.witness == {"parameters": {"x": "1.42"}}
    assert check(claims, PLAIN, with_=result.witness["parameters"]).verdict == "proved"
    assert check(["x^2 > 2", "x^3 < 2.8"], PLAIN, exists="x > 0").verdict == "refuted"


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("1 / (x - 1) > 100", "proved"),
        ("1 / (x - 1)^2 < 0", "error"),
        (["x > 5", "1 / (x - 1)^2 > 0"], "error"),
        ("all(k < 0 for k in [1] if x > 2)", "error"),
        ("exp(x) == 2", "proved"),
        ("exp(x) == x + 2", "unknown"),
    ],
)
def test_exists_is_refuted_only_where_all_is_defined(check, claim, verdict):
    with raised(range_steps=100_000):
        assert check(claim, PLAIN, exists="0 <= x <= 3").verdict == verdict


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("exp(-1e6 * ((x - 0.3141)^2 + (y - 0.2718)^2 + (z - 0.5772)^2)) < 0.99", "refuted"),
        ("exp(-1e6 * ((x - 0.3141)^2 + (y - 0.2718)^2 + (z - 0.5772)^2)) < 1.01", "proved"),
        ("exp(x) + exp(y) + exp(z) > 3", "refuted"),
        ("exp(x) + exp(y) + exp(z) >= 3", "proved"),
        ("exp(x * y) > 1.2 * z or z > 0.8 * exp(x * y * z / 9)", "proved"),
        ("log(x + y + z - 0.001) < 5", "error"),
        ("at(exp(x), alpha=log(x + y + z - 1/10)) > 0.5", "error"),
        ("exp(x) / (x + y * z) > 0.1", "error"),
    ],
)
def test_three_parameters(check, claim, verdict):
    assert check(claim, PLAIN, for_all=CUBE).verdict == verdict


def test_a_weight_that_no_claim_reads_is_checked_over_a_box(check):
    dip = "(x - 0.31)^2 + (y - 0.27)^2 + (z - 0.57)^2 - 0.0001"
    scene = {**PLAIN, "lexicon": {"it": ["a"], "unread": dip}}
    result = check("exp(x + y + z) > 0.5", scene, for_all=CUBE)
    assert (result.verdict, "negative" in result.message) == ("error", True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("claim", "ranges", "verdict"),
    [
        ("log(1 + exp(x)) * x < x^2 + 1", "x > 0", "proved"),
        ("(2^x + 1)^x < 2^(x^2) * 3", "x > 0", "proved"),
        ("(2^x + 1)^x > 2^(x^2) + 1", "x > 2", "proved"),
        ("1 / (1 + exp(x)) + x^40 * exp(x) > 1", "x < -300", "proved"),
        ("log(1 + 1.001^x) < log(1 + x^3)", "x > 2", "refuted"),
        ("3^x / (3^x + 2^x * x^9) < 0.999", "x > 2", "refuted"),
    ],
)
def test_leading_terms(check, claim, ranges, verdict):
    assert check(claim, PLAIN, for_all=ranges).verdict == verdict


def random_growth(rng, depth):
    """A positive function of large x, as text and in mpmath."""
    if not depth:
        k, base = rng.randint(1, 4), rng.choice([F(1, 2), F(2, 3), F(11, 10), F(2)])
        return rng.choice(
            [
                (str(k), lambda x: mpmath.mpf(k)),
                ("x", lambda x: x),
                (f"({base})^x", lambda x: (mpmath.mpf(base.numerator) / base.denominator) ** x),
            ]
        )
    (a, f), (b, g) = random_growth(rng, depth - 1), random_growth(rng, rng.randrange(depth))
    return rng.choice(
        [
            (f"({a} + {b})", lambda x: f(x) + g(x)),
            (f"({a} / ({a} + {b}))", lambda x: f(x) / (f(x) + g(x))),
            (f"({a} * {b})", lambda x: f(x) * g(x)),
            (f"log(2 + {a})", lambda x: mpmath.log(2 + f(x))),
            (f"sqrt({a} + {b})", lambda x: mpmath.sqrt(f(x) + g(x))),
            (f"({a} / (1 + {a}))^x", lambda x: (f(x) / (1 + f(x))) ** x),
        ]
    )


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(40))
def test_what_is_proved_for_large_values_holds_there(check, seed):
    rng = random.Random(seed)
    (a, f), (b, g) = random_growth(rng, 3), random_growth(rng, 2)
    with mpmath.workprec(3000):
        gaps = [f(x) - g(x) for x in (mpmath.mpf(3) * 1.5**n for n in range(15))]
    sign = 1 if gaps[0] > 0 else -1
    with raised(range_steps=20_000):
        result = check(f"{a} {'>' if sign > 0 else '<'} {b}", PLAIN, for_all="x >= 3")
    assert result.verdict != "error"
    assert result.verdict != "proved" or all(sign * gap >= 0 for gap in gaps)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(60))
def test_conditions_agree_with_dense_sampling(check, seed):
    rng = random.Random(seed)
    below, assumed, order = (rng.choice(list(each)) for each in (["<", "<="], ORDERS, ORDERS))
    slope, level = rng.choice([F(1, 2), 1, 2]), F(rng.randint(1, 9), 10)
    keys = {
        rng.choice(["for_all", "exists"]): [
            "1/12 <= p <= 3/4",
            f"1/12 {below} q {below} 11/12 - p",
        ],
        "assume": f"p {assumed} {slope} * q",
    }

    def is_admitted(p, q):
        ends = ORDERS[below](F(1, 12), q) and ORDERS[below](q, F(11, 12) - p)
        return F(1, 12) <= p <= F(3, 4) and ends and ORDERS[assumed](p, slope * q)

    def up(p, q):
        prior = {"low": p, "mid": q, "high": 1 - p - q}
        game = Game(SIMPLEX["worlds"], SIMPLEX["lexicon"], ["up", "down"], prior)
        return game.speaker(1, "mid")["up",]

    holds = ORDERS[order]
    claim, truth = rng.choice(
        [
            (f"S1(up | mid) {order} {level}", lambda p, q: holds(up(p, q), level)),
            (f"S1(up | mid) {order} 1/2", lambda p, q: holds(up(p, q), F(1, 2))),
            (
                f"(S1(up | mid) {order} 1/2) == (2 * p + q > 1)",
                lambda p, q: holds(up(p, q), F(1, 2)) == (2 * p + q > 1),
            ),
        ]
    )
    grid = [
        each
        for each in itertools.product([F(i, 36) for i in range(36)], repeat=2)
        if is_admitted(*each)
    ]
    result, exists = check(claim, SIMPLEX, **keys), "exists" in keys
    assert result.verdict in ("proved", "refuted")
    if point := result.witness or result.counterexample:
        p, q = (F(point["parameters"][name]) for name in "pq")
        assert is_admitted(p, q)
        assert truth(p, q) == exists == (result.verdict == "proved")
        assert check(claim, SIMPLEX, with_=point["parameters"]).verdict == result.verdict
    else:
        assert {truth(*each) for each in grid} == {not exists} == {result.verdict == "proved"}


def test_conditions_hold_in_every_small_scene(check):
    bounds = {"worlds": 2, "words": 2, "utterances": 2, "length": 1}
    keys = {"for_scenes": bounds, "for_all": "0 < alpha < count(worlds)", "assume": "alpha != 1"}
    assert check("alpha < 2", **keys).verdict == "proved"
    assert check("alpha < 1.5", **keys).verdict == "refuted"


def test_the_witness_in_json_and_in_an_explanation(cli, write):
    finding = {"claim": "S1(up | mid) < 0.1", "exists": "price > 0"}
    path = write(json.dumps({"scene": SIMPLEX, "findings": {"f": finding}}))
    [result] = json.loads(cli("verify", path, "--format", "json").stdout)["findings"]
    assert result["witness"] == {"parameters": {"price": "3"}}  # the first past log 9
    assert "at price = 3" in cli("explain", path).stdout


@pytest.mark.parametrize(
    ("findings", "status"),
    [
        ({"f": {"claim": "x > 0", "for_all": "x > 0"}, "assume": "x > 1"}, 2),
        ({"f": "x > 0", "exists": "0 < x < 2"}, 2),
        ({"f": "x > 0", "assume": "x > 0", "exists": "L0(a | it) > 0"}, 0),
    ],
)
def test_a_key_that_lost_its_indent(cli, write, findings, status):
    assert (
        cli("verify", write(json.dumps({"scene": PLAIN, "findings": findings}))).exit_code == status
    )
