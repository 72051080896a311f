"""Claims over ranges. Expected values come from algebra, mpmath and the naive evaluator."""

import operator
import random
from fractions import Fraction as F

import mpmath
import pytest
from naive import Game

from rsacheck.limits import raised

PLAIN = {"worlds": ["a"], "lexicon": {"it": ["a"]}, "parameters": {"x": 1, "y": 1}}
DRESSES = {
    "worlds": ["R1", "R2", "R3"],
    "lexicon": {"red": ["R1", "R3"], "dress": ["R1", "R2"], "object": ["R1", "R2", "R3"]},
    "utterances": ["dress", "red dress", "red object"],
}
SCALAR = {
    "parameters": {"p": "1/2", "c": 0},
    "worlds": ["partial", "total"],
    "lexicon": {"some": ["partial", "total"], "all": ["total"]},
    "prior": {"partial": "p", "total": "1 - p"},
    "cost": {"all": "c"},
}
ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


@pytest.mark.parametrize(
    ("claim", "ranges"),
    [
        ("x^2 > 0", "x > 0"),
        ("x^3 < 0", "x < 0"),
        ("x * (1 - x) <= 1/4", "0 <= x <= 1"),
        ("(x^2 - 2)^2 >= 0", "1 <= x <= 2"),
        ("exp(x - 1) >= x", "1/2 < x < 2"),
        ("exp(x) > x^2", "x > 0"),
        ("log(x) < x", "x > 0"),
        ("x * log(x) > -0.368", "0 < x <= 1"),  # the least value is -1/e
        ("sqrt(x^2) == -x", "x <= 0"),
        ("max(x, 1) >= 1", "-3 < x < 3"),
        ("floor(x) <= x", "-3 <= x <= 3"),
        ("x == 1 or 1 / (x - 1)^2 > 0", "0 <= x <= 2"),
        ("x^2 + y^2 >= 2 * x * y", ["-1 <= x <= 1", "y > -1"]),
        ("at(x, x=2 * x) > x", "x > 0"),
        ("(1 + x)^y > x^y", ["x > 0", "y > 0"]),
        ("x == 1", "1 <= x <= 1"),
    ],
)
def test_a_theorem_is_proved(check, claim, ranges):
    assert check(claim, PLAIN, for_all=ranges).verdict == "proved"


@pytest.mark.parametrize(
    ("scene", "claim", "ranges"),
    [
        (SCALAR, "L1(partial | some) > L0(partial | some)", ["alpha > 0", "0 < p < 1", "c >= 0"]),
        (SCALAR, "L3(partial | some) > L2(partial | some)", "0 < p < 1"),
        (SCALAR, "at(S1(all | total), c=c + 1) < S1(all | total)", ["alpha > 0", "c >= 0"]),
        (SCALAR, "argmax(S1(* | total)) == [all]", ["alpha > 0", "0 < p < 1"]),
        (SCALAR, "S3(all | total) > S3(some | total)", "alpha > 0"),
        (SCALAR, "0 < entropy(L0(* | some)) < 1.01", "0 < p < 1"),
        (DRESSES, 'S2_word(red | "", R1) > S2_word(dress | "", R1)', "alpha > 0"),
    ],
)
def test_claims_about_agents_reach_open_and_unbounded_ends(check, scene, claim, ranges):
    assert check(claim, scene, for_all=ranges).verdict == "proved"


@pytest.mark.parametrize(
    ("claim", "ranges", "witness"),
    [
        ("x < 2", "x > 0", "2"),
        ("x > 0", "0 <= x <= 1", "0"),
        ("x > -3", "x < 0", "-3"),
        ("3 * x != 1", "x > 0", "1/3"),
        ("2^x != 8", "x > 0", "3"),
        ("abs(7 * x - 9) > 0", "x > 0", "9/7"),
        ("(x - 1.2345678)^2 > 1e-20", "1 <= x <= 2", "1.2345678"),
        ("exp(x - 3) > x - 2", "x > 0", "3"),
        ("0^((x - 3)^2) == 0", "x > 0", "3"),
        ("not (x in [1/2, 30])", "x > 1", "30"),
    ],
)
def test_a_counterexample_is_simple_and_replays(check, claim, ranges, witness):
    result = check(claim, PLAIN, for_all=ranges)
    assert result.counterexample == {"parameters": {"x": witness}}
    assert result.verdict == check(claim, PLAIN, with_={"x": witness}).verdict == "refuted"


@pytest.mark.slow
@pytest.mark.parametrize(
    "claim", ["x * log(x) > -0.3678", "x^2 * log(x) > -0.1839", "x * log(x) < -1e-9 or x > 1/2"]
)
def test_the_dip_of_an_entropy_term_is_found(check, claim):
    assert check(claim, PLAIN, for_all="0 < x < 1").verdict == "refuted"


@pytest.mark.slow
@pytest.mark.parametrize("claim", ["exp(alpha) != alpha + 2", "abs(exp(alpha) - alpha - 2) > 0"])
def test_a_failure_at_one_irrational_point_is_unknown(check, claim):
    result = check(claim, PLAIN, for_all="1 <= alpha <= 2")
    assert result.verdict == "unknown"
    assert result.details[0].startswith("proved for 1 <= alpha <= 1.")


@pytest.mark.parametrize(
    ("claim", "ranges", "message"),
    [
        ("1 / (x - 3/2)^2 > 0", "1 <= x <= 2", "at x = 1.5: division by zero"),
        ("(3 * x - 1) / (3 * x - 1) == 1", "x > 0", "at x = 1/3: division by zero"),
        ("1 / (2^x - 8)^2 > 0", "x > 0", "at x = 3: division by zero"),
        ("1 / (x - 5) > 0", "x > 0", "at x = 5: division by zero"),  # though false at x = 1
        ("1 / (x^4 - 4 * x^2 + 4) > 0", "1 <= x <= 2", "at x = 2^(1/2): division by zero"),
        ("sqrt(x) >= 0", "x >= -1", "negative"),
        ("log(x) < x", "x >= -1", "no logarithm"),
        ("all(k > 0 for k in [1] if x > 5)", "0 < x < 2", "vacuous"),
        ("x > 0", "1 < x < 1", "empty"),
        ("x > 0", "z > 0", 'no parameter called "z"'),
        ("x > 0", ["x > 0", "x < 1"], "two ranges"),
        ("x > 0", "0 < x < y", "y has no range before that of x"),
    ],
)
def test_an_undefined_claim_or_a_bad_range_is_an_error(check, claim, ranges, message):
    result = check(claim, PLAIN, for_all=ranges)
    assert result.verdict == "error"
    assert message in result.message


def test_a_constant_factor_whose_sign_is_beyond_the_balls(check):
    claim = "normal_cdf(25) * (abs(y) + max(x, y) + y) <= x"
    assert check(claim, PLAIN, for_all=["0 <= x <= 1", "-1/2 <= y"]).verdict == "refuted"


def test_a_row_that_is_empty_at_one_point(check):
    agents = {"A(w)": "(x - 3)^2 * (w == a)", "B(w)": "A(w) + (w == b)"}
    scene = {**PLAIN, "worlds": ["a", "b"], "agents": agents}
    direct = check("A(a) == 1", scene, for_all="x > 0")
    assert direct.verdict == "error"
    assert "at x = 3" in direct.message
    read_as_zeros = check("B(b) == 1/2", scene, for_all="x > 0")
    assert read_as_zeros.counterexample == {"parameters": {"x": "3"}}


def test_a_case_that_applies_at_one_point(check):
    scene = {**PLAIN, "define": {"f(k)": {"7": 0, "else": 1}}}
    assert check("f(x) == 1", scene, for_all="x > 0").counterexample == {"parameters": {"x": "7"}}


def test_a_parameter_that_shapes_a_domain_cannot_range(check):
    result = check("x > 0", {**PLAIN, "domains": {"d": "range(0, x)"}}, for_all="x > 0")
    assert "shapes a domain" in result.message


def test_running_out_of_steps_is_unknown(check):
    with raised(range_steps=5_000):
        assert check("floor(x) <= x", PLAIN, for_all="x > 0").verdict == "unknown"


def random_range(rng, name, ends):
    """A range as text, and as a test of membership."""
    low, high = sorted(rng.sample(ends, 2))
    left, right = rng.choices(["<", "<="], k=2)
    if rng.random() < 1 / 3 and name != "p":
        return f"{low} {left} {name}", lambda x: ORDERS[left](low, x)
    return (
        f"{low} {left} {name} {right} {high}",
        lambda x: ORDERS[left](low, x) and ORDERS[right](x, high),
    )


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(80))
def test_random_scenes_agree_with_the_naive_evaluator(check, seed):
    rng = random.Random(seed)
    worlds = ["a", "b", "c"]
    lexicon = {word: rng.sample(worlds, rng.randint(1, 2)) for word in ("one", "two")}
    lexicon["thing"] = worlds
    weights = {w: rng.randint(1, 3) for w in worlds}
    scene = {
        "parameters": {"p": 1},
        "worlds": worlds,
        "lexicon": lexicon,
        "prior": {**weights, "a": "p"},
    }
    choices = {"alpha": [0, 1, 2, 3, 4], "p": [F(1, 10), F(1, 2), 1, 2, 5]}
    varied = rng.choice([["alpha"], ["alpha"], ["p"], ["alpha", "p"]])
    ranges = {name: random_range(rng, name, choices[name]) for name in varied}
    sides = [
        (rng.choice("LS"), rng.randint(1, 2), rng.choice(worlds), rng.choice(list(lexicon)))
        for _ in range(2)
    ]
    if rng.random() < 1 / 2:  # two outcomes of one speaker's row, as most published claims are
        sides = [("S", sides[0][1], lexicon["one"][0], u) for u in ("one", "thing")]

    def values(alpha=1, p=1):
        game = Game(worlds, lexicon, list(lexicon), {**weights, "a": p}, alpha)
        return [
            game.listener(n, (u,))[w] if agent == "L" else game.speaker(n, w)[u,]
            for agent, n, w, u in sides
        ]

    points = [{}]
    for name, (_, inside) in ranges.items():
        grid = range(7) if name == "alpha" else [F(1, 10), *(F(i, 4) for i in range(1, 21))]
        points = [{**point, name: x} for point in points for x in grid if inside(x)]
    first = values(**(points or [{}])[0])
    order = rng.choice([each for each in ORDERS if ORDERS[each](*first)])
    claim = f" {order} ".join(
        f"L{n}({w} | {u})" if agent == "L" else f"S{n}({u} | {w})" for agent, n, w, u in sides
    )
    with raised(range_steps=30_000):
        result = check(claim, scene, for_all=[text for text, _ in ranges.values()])
    assert result.verdict != "error"
    if result.verdict == "proved":
        assert all(ORDERS[order](*values(**point)) for point in points)
    if result.verdict == "refuted":
        witness = result.counterexample["parameters"]
        assert all(inside(F(witness[name])) for name, (_, inside) in ranges.items())
        assert check(claim, scene, with_=witness).verdict == "refuted"


def random_function(rng, depth):
    """An expression that is defined for every x, as text and as a function."""
    if not depth:
        k = rng.choice([None, None, None, 1, 2, 3])
        return ("x", lambda x: x) if k is None else (str(k), lambda x: mpmath.mpf(k))
    (a, f), (b, g) = random_function(rng, depth - 1), random_function(rng, rng.randrange(depth))
    return rng.choice(
        [
            (f"({a} + {b})", lambda x: f(x) + g(x)),
            (f"({a} - {b})", lambda x: f(x) - g(x)),
            (f"({a} * {b})", lambda x: f(x) * g(x)),
            (f"({a} / (1 + {b}^2))", lambda x: f(x) / (1 + g(x) ** 2)),
            (f"((1 + {a}^2)^(x / 4))", lambda x: (1 + f(x) ** 2) ** (x / 4)),
            (f"log(1/2 + {a}^2)", lambda x: mpmath.log(0.5 + f(x) ** 2)),
            (f"sqrt(abs({a}))", lambda x: mpmath.sqrt(abs(f(x)))),
            (f"max({a}, {b})", lambda x: max(f(x), g(x))),
            (f"normal_cdf({a})", lambda x: mpmath.ncdf(f(x))),
        ]
    )


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(60))
def test_a_bound_just_above_a_value_is_never_proved(check, seed):
    rng = random.Random(seed)
    text, function = random_function(rng, 3)
    low, high = sorted(rng.sample(range(-3, 4), 2))
    with mpmath.workdps(40):
        least = min(function(low + mpmath.mpf(high - low) * i / 64) for i in range(1, 64))
        bound = F(int(mpmath.ceil(least * 10**9)) + 1, 10**9)
    with raised(range_steps=30_000):
        result = check(f"{text} > {bound}", PLAIN, for_all=f"{low} < x < {high}")
    assert result.verdict in ("refuted", "unknown")
    if result.counterexample:
        witness = F(result.counterexample["parameters"]["x"])
        assert low < witness < high
        with mpmath.workdps(60):
            value = function(mpmath.mpf(witness.numerator) / witness.denominator)
            assert value * bound.denominator <= bound.numerator + mpmath.mpf("1e-40")


@pytest.mark.parametrize(
    ("claim", "witness"),
    [
        ("1 / (alpha^2 - 2) != 0", "at alpha = 2^(1/2)"),
        ("0 / (exp(alpha) - 2) == 0", "at alpha = log(2)"),
        ("0 / (exp(alpha) - alpha - 2) == 0", "1.14619322062"),
    ],
)
def test_a_pole_at_an_irrational_point_is_an_error(check, claim, witness):
    result = check(claim, for_all="alpha > 0")
    assert result.verdict == "error"
    assert witness in result.message


def test_a_guarded_irrational_pole_is_no_error(check):
    claim = "alpha^2 == 2 or 1 / (alpha^2 - 2) != 0"
    assert check(claim, for_all="1 < alpha < 2").verdict in ("proved", "unknown")
