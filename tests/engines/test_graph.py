"""Each way of running the graph, against the plain evaluator or against mpmath."""

import itertools
import json
import math
import subprocess
import sys
from fractions import Fraction
from unittest import mock

import mpmath
import numpy as np
import pytest
from flint import arb
from hypothesis import given, settings
from hypothesis import strategies as st
from models import (
    ATOMS,
    ENTRIES,
    GAME,
    TESTS,
    THRESHOLDS,
    conditions,
    graph_at_any_size,
    models,
    numbers,
    scores,
    thresholds,
)
from paths import ROOT

import rsacheck
from rsacheck import InputError, Undecided, load_scene
from rsacheck.arithmetic import series
from rsacheck.arithmetic.balls import Balls
from rsacheck.arithmetic.precision import precision
from rsacheck.arithmetic.primitives.normal_cdf import scaled_mills_ratio
from rsacheck.engines.evaluation.agents import Agent
from rsacheck.engines.evaluation.model import Engine
from rsacheck.engines.graph import bounded, groups, transcendental
from rsacheck.engines.graph.axes import Axis
from rsacheck.engines.graph.bounds import Bounds
from rsacheck.engines.graph.contraction import contract
from rsacheck.engines.graph.nodes import Op, node
from rsacheck.engines.lowering.tables import Tables
from rsacheck.limits import raised
from rsacheck.provers.proving import scene_search
from rsacheck.provers.proving.ladder import read

DRESSES = ROOT / "scenes" / "dresses.yaml"
EPSILON = 2.0**-52


def plainly(scene, compute):
    """The value in narrow balls, or the kind of failure."""
    try:
        return compute(
            Engine(scene.ladder.scenes, Balls(600, 8192), False).model(scene.ladder.scope.home, {})
        )
    except (InputError, Undecided) as failure:
        return type(failure)


def in_arrays(scene, compute):
    """None if the graph declines."""
    engine = Engine(scene.ladder.scenes, Balls(192, 2048))
    try:
        return compute(Tables(engine), engine.model(scene.ladder.scope.home, {}))
    except Undecided:
        return None


def assert_encloses(fast, slow):
    if isinstance(fast, float) or isinstance(slow, float):
        assert fast == slow
    elif isinstance(fast, int):
        assert arb(slow).contains(int(fast))
    else:
        assert fast.overlaps(arb(slow))


def row_agrees(scene, name, givens, all_rows):
    fast = in_arrays(scene, lambda each, model: {**each.row(model, name, None, givens, all_rows)})
    slow = Undecided if fast is None else plainly(scene, lambda m: m.agents[name].row(givens))
    assert slow is not InputError
    if slow is not Undecided:
        assert {*fast} == {*slow}
        for outcome, ball in fast.items():
            assert_encloses(ball, slow[outcome])
    return slow is not Undecided


def rows_that_agree(scene, name):
    domains = plainly(scene, lambda model: model.agents[name].given_domains)
    rows = itertools.product(*(domain.members for domain in domains))
    return sum(row_agrees(scene, name, row, together) for row in rows for together in (0, 1))


def value_in_arrays(scene, expression):
    """Once it is held to the plain evaluator's."""
    node = scene.parse(expression)
    term, compiled = scene.ladder.resolve(node), scene.ladder.compile(node)
    fast = in_arrays(scene, lambda tables, model: tables.value(model, term, {}))
    if fast is not None:
        slow = plainly(scene, lambda model: read(compiled, node, model))
        assert not (isinstance(slow, type) and issubclass(slow, InputError))
        if not isinstance(slow, type) and slow is not rsacheck.base.values.kinds.UNKNOWN:
            assert_encloses(arb(fast) if not isinstance(fast, int | float | arb) else fast, slow)
    return fast


@pytest.mark.slow
@settings(max_examples=150)
@given(scores().flatmap(models), thresholds)
def test_bounded_rows_enclose_the_plain_ones_and_never_hide_an_error(model, sizes):
    scene = load_scene(model)
    with graph_at_any_size(sizes), precision(600):
        rows_that_agree(scene, "B")


@pytest.mark.slow
@settings(max_examples=250)
@given(numbers(), models("1"), thresholds)
def test_bounded_folds_enclose_the_plain_ones_and_never_hide_an_error(number, model, sizes):
    scene = load_scene(model)
    with graph_at_any_size(sizes), precision(600):
        value_in_arrays(scene, f"sum({number} for u in utterances for w in worlds for t in ts)")


@pytest.mark.slow
@pytest.mark.parametrize("sizes", ["no plain parts", "in blocks"])
@pytest.mark.parametrize("part", [*dict.fromkeys(ATOMS), *TESTS])
def test_each_part_of_the_language_reaches_the_graph(part, sizes):
    parameters = {"alpha": "5/2", "noise": "1/8"}
    agents = ENTRIES["agents"] | {"A(u | w, t in ts)": f"exp({part})"}
    scene = load_scene(GAME | ENTRIES | {"parameters": parameters, "agents": agents})
    with graph_at_any_size(sizes), precision(600):
        assert rows_that_agree(scene, "A") == 18


@pytest.mark.parametrize("sizes", ["no plain parts", "in blocks"])
@pytest.mark.parametrize("agent", ["L3", "S2_inc", "L2_inc"])
@pytest.mark.parametrize("alpha", ["1", "5/2", "300"])
def test_the_standard_agents_reach_the_graph_even_where_floats_underflow(agent, alpha, sizes):
    scene = load_scene({"extends": str(DRESSES), "parameters": {"alpha": alpha}, "cost": 3})
    expression = {"L3": "L3(w | u)", "S2_inc": "S2_inc(u | w)", "L2_inc": "L2_inc(w | u)"}[agent]
    with graph_at_any_size(sizes), precision(600):
        found = value_in_arrays(
            scene, f"sum(length(u) * {expression} for u in utterances for w in [R1, R3])"
        )
    assert found.rel_accuracy_bits() > 10


@pytest.mark.parametrize(
    "degree",
    [
        "exp(-(u - w)^2 * 10^4)",
        "exp((u + w) * 10^3)",
        "normal_cdf((w - u) * 2 + 1) - normal_cdf((w - u) * 2 - 1)",
        "normal_cdf(-abs(w - u) * 50) + (u > w)",
    ],
)
def test_weights_far_past_the_range_of_floats(degree):
    sizes = {
        "worlds": "range(1, 9)",
        "utterances": "range(1, 8, 7/3)",
        "parameters": {"alpha": 1.5},
    }
    scene = load_scene(sizes | {"define": {"meaning(u, w)": degree}})
    with graph_at_any_size(), precision(600):
        assert rows_that_agree(scene, "L2") == 8


@pytest.mark.parametrize("agent", ["L1_inc(w | u)", "S2_inc(u | w)"])
def test_a_sum_over_next_words_may_skip_those_that_cannot_follow(agent):
    slots = {"size": ["big", "small"], "color": ["red", "blue", "pink"], "kind": ["hat", "cup"]}
    scene = {"worlds": ["a", "b"], "parameters": {"alpha": 1.5}, "cost": 0.1}
    scene["utterances"] = [" ".join(each) for each in itertools.product(*slots.values())]
    words = enumerate(itertools.chain(*slots.values()))
    scene["lexicon"] = {word: {"a": f"1/{place + 2}", "b": place % 3} for place, word in words}
    live = mock.patch.object(groups, "live", side_effect=groups.live)
    with graph_at_any_size("sparse"), precision(600), live as used:
        assert value_in_arrays(
            load_scene(scene), f"sum({agent}^2 for u in utterances for w in [a])"
        )
    assert used.called


PAIRS = "for w in worlds for v in worlds"
PITFALLS = {
    "worlds": "range(1, 4)",
    "utterances": "range(1, 4)",
    "domains": {"names": ["low", "high"]},
    "define": {
        "meaning(u, w)": "u <= w",
        "payoff(x)": {"low": 1, "else": 5},
        "harmonic(c)": "sum(1 / (c * k) for k in range(1, 60))",
        "fact(n)": "1 if n == 0 else n * fact(n - 1)",
    },
}


@pytest.mark.parametrize("sizes", [*THRESHOLDS])
@pytest.mark.parametrize(
    "expression",
    [
        "count(u for u in utterances if L0(* | u) in [L0(* | v) for v in utterances])",
        f"all(abs(w - v + exp(-1000 * w * v)) > 10^-70 {PAIRS})",
        f"sum(((-1)^(w + v) + 1/2 > 0) % 2 {PAIRS})",
        f"sum(payoff(names[(w + v + 1) % 3]) {PAIRS})",
        f"sum(exp(log(v <= w) / log((v <= w) / 2)) {PAIRS})",
        f"sum(w * v {PAIRS} if harmonic(1) / 7 >= harmonic(7))",
        "sum(sum(count(x + x) for x in [[j * k + w for j in worlds] for k in worlds])"
        " for w in worlds)",
        f"sum(1 / fact(w - v) if w >= v else 0 {PAIRS})",
        f"sum([w, v, 5][w - v] {PAIRS})",
        f"sum([w, v, 5][v - 1] {PAIRS})",
    ],
)
def test_a_rewriting_keeps_the_meaning(expression, sizes):
    scene = load_scene(PITFALLS)
    with graph_at_any_size(sizes), precision(600), raised(depth=200):
        value_in_arrays(scene, expression)


def test_texts_that_start_no_utterance_are_still_told_apart():
    slots = "[big, small, tiny], [red, blue, pink], [cup, hat]"
    define = {"reds(text)": "sum(x == red for x in tokens(text))"}
    scene = {"domains": {"names": ["big", "small", "tiny", "red", "blue", "pink", "cup", "hat"]}}
    scene = load_scene(scene | {"utterances": f"phrases({slots})", "define": define})
    gap = "sum(reds(append(u, red)) - reds(append(u, blue)) for u in utterances)"
    with graph_at_any_size():
        assert value_in_arrays(scene, gap) == 18


def test_an_entry_that_fails_in_one_world_fails_in_all():
    scene = {"worlds": "range(1, 3)", "lexicon": {"odd": "1 / K(w)"}, "agents": {"K(w)": "w < 3"}}
    with graph_at_any_size():
        assert value_in_arrays(load_scene(scene), "sum(meaning(odd, w) for w in [1, 2])") is None


def test_a_prefix_of_one_scene_is_none_of_anothers(write):
    one = {"utterances": ["a b", "a c", "b a", "b c", "c a", "c b"], "worlds": ["p", "q"]}
    one["agents"] = {"A(w | prefix)": "length(prefix) + 1"}
    scenes = {"one": one, "two": {"extends": "one", "utterances": ["a b"]}}
    scene = load_scene(write(json.dumps({"scenes": scenes, "findings": {"f": "true"}})))
    with graph_at_any_size():
        for name, total in (("one", 6), ("two", None)):
            read = f"sum({name}.A(p | s) > 0 for u in one.utterances for s, x in steps(u)) / 2"
            found = value_in_arrays(scene, read)
            assert found is None if total is None else arb(found).contains(total)


@pytest.mark.slow
def test_an_error_bound_grows_slowly_with_depth():
    scene = load_scene({"extends": str(DRESSES), "parameters": {"alpha": 1.05}, "cost": 0.2})
    with graph_at_any_size(), precision(600):
        assert value_in_arrays(scene, "L50(R1 | dress)").rel_accuracy_bits() > 25


@given(st.floats(-1e9, 1e9), st.floats(5e-324, 1e308), st.floats(0.5, 2))
def test_exp_and_log_keep_their_bounds(large, positive, near_one):
    with mpmath.workprec(200):
        for x in (large, near_one, math.log(positive)):
            [mantissa], [doublings] = series.exp(np.array([x]))
            error = mpmath.log(mantissa) + int(doublings) * mpmath.log(2) - x
            assert abs(error) < (16 + 2 * abs(x)) * EPSILON / 2
        for x in (positive, near_one):
            [y] = series.log(np.array([x]))
            assert abs(mpmath.log(x) - y) < (8 + 2 * abs(y)) * EPSILON * 0.75


@given(st.floats(0, 20) | st.floats(0, 1e6))
def test_mills_ratio_keeps_its_bound(t):
    with mpmath.workprec(200):
        truth = mpmath.ncdf(-t) * mpmath.exp(mpmath.mpf(t) ** 2 / 2)
        assert abs(scaled_mills_ratio(np.array([t]))[0] / truth - 1) < 8 * EPSILON


LARGE = {
    "parameters": {"alpha": 2.5},
    "worlds": "range(1, 120)",
    "utterances": "range(1, 120)",
    "define": {"meaning(u, w)": "abs(u / 10 - w / 10) <= 0.1"},
}


@pytest.mark.slow
def test_a_large_tie_is_still_proved_and_never_by_arrays(check):
    tie = check("L1(1 | 2) == L1(120 | 119)", LARGE)
    assert (tie.verdict, tie.method) == ("proved", "normal form")
    assert check("L1(1 | 2) > L1(120 | 119)", LARGE).verdict == "refuted"


def test_a_long_fold_is_still_refused_if_it_is_vacuous_or_reads_an_empty_row(check):
    pairs = "for u in utterances for w in worlds"
    assert check(f"all(L1(w | u) < 0.6 {pairs})", LARGE).verdict == "proved"
    assert "vacuous" in check(f"all(all(u < 0 for v in [] ) {pairs})", LARGE).message
    wider = LARGE | {"utterances": "range(1, 130)"}
    assert "empty" in check(f"all(L1(w | u) < 2 {pairs})", wider).message


def test_a_small_scene_imports_no_numpy():
    findings = DRESSES.parent.parent / "findings" / "dresses.yaml"
    code = "import rsacheck, sys; print(rsacheck.verify(sys.argv[1]).ok, 'numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code, findings]) == b"True False\n"


@pytest.mark.slow
@settings(max_examples=80)
@given(scores().flatmap(models), thresholds)
def test_floats_and_their_gradients_are_near_the_plain_values(model, sizes):
    scene = load_scene(model | {"parameters": {"alpha": "1.3", "noise": "0.2137"}})
    expression = "B(w1, _ | utterances[0]) + 2 * A(utterances[-1] | w1, 1)"

    def exactly(alpha=1.3, noise=0.2137):
        return float(scene.eval(expression, alpha=alpha, noise=noise))

    try:
        value, step = exactly(), 1e-6
        slopes = [
            [(exactly(**{name: at + sign * step}) - value) / (sign * step) for sign in (1, -1)]
            for name, at in (("alpha", 1.3), ("noise", 0.2137))
        ]
    except (InputError, Undecided):
        return
    with graph_at_any_size(sizes):
        function = scene.function(expression, "alpha", "noise")
        assert function(1.3, 0.2137) == pytest.approx(value, rel=1e-8, abs=1e-12)
        for found, (right, left) in zip(function.gradient(1.3, 0.2137), slopes, strict=True):
            assert abs(found - (right + left) / 2) <= abs(right - left) + 1e-6 * (1 + abs(right))


@pytest.mark.slow
@settings(max_examples=40)
@given(
    conditions(numbers(2)),
    st.none() | st.sampled_from(["count(worlds) > 1", "L0(w1 | utterances[0]) < 1"]),
    st.sampled_from(["1", "2", "1/2"]),
)
def test_lanes_change_no_verdict_and_no_counterexample(write, condition, assume, alpha):
    bounds = {"worlds": 2, "words": 2, "utterances": 2, "length": 2} | (
        {"assume": assume} if assume else {}
    )
    claim = (
        f"all(({condition}) or count(worlds) == 1 for u in utterances for w in worlds for t in ts)"
    )
    scene = ENTRIES | {"parameters": {"alpha": alpha, "noise": 0}, "cost": "noise"}
    path = write(
        json.dumps({"scene": scene, "findings": {"f": {"claim": claim, "for_scenes": bounds}}})
    )
    reports = []
    for fewest in (1, math.inf):
        with mock.patch.object(scene_search, "FEWEST_LANES", fewest):
            reports.append(rsacheck.verify(path))
    assert reports[0] == reports[1]


@pytest.mark.slow
@pytest.mark.parametrize(
    "claim",
    [
        "all(S2_inc(u | w) == 0 for u in utterances for w in worlds if meaning(u, w) == 0)",
        "all(sum(L2(w | u) for w in worlds) == 1 for u in utterances)",
        "all(argmax(S1(* | w)) == argmax(at(S1(* | w), alpha=3)) for w in worlds)",
    ],
)
def test_lanes_settle_zeros_and_ties(check, claim):
    judge = scene_search.SceneSearch.judge
    with (
        mock.patch.object(scene_search, "FEWEST_LANES", 1),
        mock.patch.object(
            scene_search.SceneSearch, "judge", autospec=True, side_effect=judge
        ) as judged,
    ):
        result = check(claim, for_scenes={"worlds": 3, "words": 3, "utterances": 3, "length": 2})
    assert (result.verdict, result.summary) == ("proved", "in all 444 scenes up to renaming")
    assert judged.call_count < 444 / 10


NOISY = {
    "parameters": {"alpha": 1.2, "lapse": 0.02},
    "worlds": "range(1, 16)",
    "utterances": "range(1, 15)",
    "prior": "1 / w",
    "define": {"meaning(u, w)": "normal_cdf((w + 1/2 - u) / u) - normal_cdf((w - 1/2 - u) / u)"},
    "agents": {
        "Ideal{n}(u | w)": "L{n-1}(w | u)^alpha * (w != 3)",
        "S{n}(u | w)": "(1 - lapse) * Ideal{n}(u | w) + lapse / count(utterances)",
    },
}


def test_a_long_chain_of_noise_keeps_narrow_bounds():
    with graph_at_any_size(), precision(600):
        found = value_in_arrays(load_scene(NOISY), "L10(8 | 7)")
    assert found.rel_accuracy_bits() > 15


@pytest.mark.parametrize("sizes", THRESHOLDS)
@pytest.mark.parametrize("score", ["(w != 3)", "1 / abs(w - 3)", "(w - 3)"])
def test_a_mixture_with_empty_or_undefined_rows_agrees_with_the_plain_one(sizes, score):
    agents = NOISY["agents"] | {"Ideal{n}(u | w)": f"L{{n-1}}(w | u)^alpha * {score}"}
    scene = load_scene(NOISY | {"worlds": "range(1, 4)", "utterances": [1, 2, 3], "agents": agents})
    with graph_at_any_size(sizes), precision(600):
        assert rows_that_agree(scene, "S1")


@given(st.lists(st.floats(-1e30, 1e30) | st.sampled_from([0.5, 2.0**53]), min_size=2, max_size=2))
def test_a_sum_is_taken_for_exact_only_if_it_is(terms):
    left, right = (Bounds(np.array([each])) for each in terms)
    is_exact = Fraction(terms[0]) + Fraction(terms[1]) == Fraction(terms[0] + terms[1])
    assert bounded._is_exact_sum(left.cells + right.cells, left, right) == is_exact


@pytest.mark.parametrize("count", [256, 257, 1023])
@pytest.mark.parametrize("term", ["1 / k", "log(k / 9) / k", "exp(-3 * k)"])
def test_a_sum_in_pairs_encloses_the_plain_one(count, term):
    with graph_at_any_size(), precision(600):
        found = value_in_arrays(load_scene(DRESSES), f"sum({term} for k in range(1, {count}))")
    assert found.rel_accuracy_bits() > 42


@pytest.mark.parametrize("is_swapped", [False, True])
def test_a_factor_of_zeros_keeps_undefined_cells(is_swapped):
    weights, zeros = np.ones((40, 50, 1)), np.zeros((1, 50, 60))
    weights[3, 7] = np.nan
    found = contract(*[weights, zeros][:: -1 if is_swapped else 1], (1,))
    np.testing.assert_array_equal(found, (weights * zeros).sum(1))


@pytest.mark.parametrize("rows", [30, 1])
@pytest.mark.parametrize("signs", [[-1], [-1, 1]])
def test_a_product_of_matrices_holds_the_worst_case(rows, signs):
    chance, (i, k, j) = np.random.default_rng(0), (Axis(size, 0) for size in (20, 30, 40))
    x, y = (
        node(Op.INPUT, detail=each) for each in (("x", (i, k)[: 1 + (rows > 1)]), ("y", (k, j)))
    )
    weights = chance.random((20, rows))
    logs, radii = chance.random((30, 40)) * chance.choice(signs, 40), chance.uniform(1, 9, (30, 40))
    given = {"x": Bounds(weights.squeeze(), 1e-6), "y": Bounds(logs, 0.0, radii * 1e-6)}
    found = bounded.Bounded(given).run(node(Op.CONTRACT, x, y, detail=(k,)))
    worst = (
        np.broadcast_to(weights, (20, 30)) * math.exp(1e-6) @ (logs + np.sign(logs) * radii * 1e-6)
    )
    assert (np.abs(worst - found.cells) <= found.radius).all()
    assert (found.radius < 5 * np.abs(worst - found.cells)).all()


def test_the_order_of_a_claims_loops_costs_no_second_table(check):
    scene = {"worlds": "range(1, 150)", "utterances": "range(1, 150)", "parameters": {"alpha": 1.2}}
    scene["define"] = {"meaning(u, w)": "1 / (1 + abs(u - w))"}
    loops = ["for u in utterances for w in worlds", "for w in worlds for u in utterances"]
    with mock.patch.object(transcendental, "power", wraps=transcendental.power) as power:
        claims = ["S1(3 | 4) > 0", *(f"all(S1(u | w) < 1 {each})" for each in loops)]
        assert check(" and ".join(claims), scene).verdict == "proved"
    assert sum(call.args[0].cells.size > 150 for call in power.call_args_list) == 1


@pytest.mark.parametrize(
    ("claim", "true"),
    [
        ("probability(w <= 10000 for w in L0(* | any))", Fraction(10001, 3 * 30001)),
        ("expected(w for w in L0(* | any) if w > 29998)", Fraction(29999**2 + 30000**2, 59999)),
        ("mean(L0(* | any))", Fraction(60001, 3)),
    ],
)
def test_a_function_of_a_long_row_is_computed_in_arrays(check, claim, true):
    scene = {"worlds": "range(1, 30000)", "prior": "w", "lexicon": {"any": 1}}
    with mock.patch.object(Agent, "read", side_effect=AssertionError):
        assert check(f"abs({claim} - {true}) < 1e-5", scene).verdict == "proved"


def test_the_fields_of_a_large_grid(check):
    scene = {"worlds": "grid(x=range(1, 50), kind=[p, q, r], y=range(1, 200) + [1/2])"}
    claim = "sum(w.x^2 * w.y for w in worlds if w.kind != q) == 2 * 42925 * 20100.5"
    assert check(claim, scene).verdict == "proved"
    scene["worlds"] = scene["worlds"].replace("1/2", "7")
    assert "is repeated in worlds" in check(claim, scene).message


@pytest.mark.slow
def test_the_number_beside_a_verdict_shows_what_arrays_could_not(check):
    scene = {"worlds": "range(1, 24000)", "agents": {"T(w)": "1 if w == 1 else 1e-30"}}
    found = check("mean(T(*)) - 1 > 0", scene)
    assert (found.verdict, found.margin) == ("proved", pytest.approx(23999 * 12000e-30, 1e-3, 0))
