"""Every fast path against the plain scalar evaluator, or against Arb."""

from contextlib import contextmanager
from unittest import mock

import numpy as np
import pytest
from flint import arb, fmpq
from hypothesis import given, settings
from hypothesis import strategies as st

from rsacheck import InputError, Undecided, load_scene
from rsacheck.evaluation import agents, tables
from rsacheck.evaluation.model import Engine
from rsacheck.evaluation.shortcuts import narrowing
from rsacheck.numbers import arrays
from rsacheck.numbers.balls import Balls
from rsacheck.numbers.precision import precision
from rsacheck.proving.ladder import read
from rsacheck.strategies import scenes


@contextmanager
def shortcuts_at_any_size():
    with (
        mock.patch.object(agents, "SMALLEST_TABLE", 0),
        mock.patch.object(tables, "FEW_CELLS", 1),
        mock.patch.object(narrowing, "SHORTEST_WORTH_NARROWING", 0),
        precision(400),
    ):
        yield


def evaluate(scene, expression, **switches):
    """A flat list of numbers or the kind of failure, and the engine."""
    engine = Engine(scene.ladder.scenes, Balls(400, 4096), **switches)
    node = scene.parse(expression)
    try:
        value = read(scene.ladder.compile(node), node, engine.model("", {}))
    except (InputError, Undecided) as failure:
        return type(failure), engine
    return [p for row in value for p in row.probabilities], engine


def assert_agree(scene, expression, **switches):
    with shortcuts_at_any_size():
        expected, _ = evaluate(scene, expression, skips_zeros=False)
        found, engine = evaluate(scene, expression, **switches)
        if isinstance(expected, type):
            assert found is expected
        elif found is Undecided:  # honest, since the next rung does without arrays
            assert engine.used_tables
        else:
            for fast, slow in zip(found, expected, strict=True):
                assert (fast == 0) == (slow == 0)
                assert arb(fast).overlaps(arb(slow))
    return engine


SCORES = [
    "softmax_score(L0(w | u), cost(u))",
    "exp(alpha * (log(L0(w | u)) - cost(u)))",
    "exp(alpha * log(L0(w | u)) - sum(L0(v | u) * prior(v) for v in worlds))",
    "L0(w | u)^alpha / (1 + mean(L0(v | u) for v in worlds))",
    "1 / L0(w | u) if L0(w | u) > 0 and not w == w1 else 1/7",
    "1 / L0(w | u)",
    "meaning(u, w) * -log(L0(w | u) / 2)",
    "L0(w | u) - 1/3",
    "sum(L0(v | u)^2 for v in worlds if meaning(u, v) > 0 or v == w) + unused(log(L0(w | u)))",
    "unused(1 / L0(w | u))",
    "by_case(w, L0(w | u))",
    "L0(w | u)^(L0(w | u) * alpha)",
    "exp(sum(L0(v | u) * log(L0(v | u)) for v in worlds))",
    "exp(log(L0(w | u)) * -alpha)",
]


@pytest.mark.parametrize("score", SCORES)
@settings(max_examples=12)
@given(st.data(), st.sampled_from(["0", "1", "5/2", "-1", "40"]))
def test_tables_enclose_the_scalar_values_and_fail_where_they_do(score, data, alpha):
    base = {
        "parameters": {"alpha": alpha},
        "cost": "1/3",
        "define": {"unused(x)": "1", "by_case(v, p)": {"w1": "p", "else": "p * p"}},
        "agents": {"S1(u | w)": score},
    }
    scene = data.draw(scenes(priors=True, graded=True, base=base))
    for expression in ("[S1(* | w) for w in worlds]", "[L2(* | u) for u in utterances]"):
        assert_agree(scene, expression, tabulate=tables.table_of)


def pair(**parameters):
    lexicon = {"p": ["a", "b"], "q": ["b"]}
    return load_scene({"worlds": ["a", "b"], "lexicon": lexicon, "parameters": parameters})


def test_the_standard_agents_do_use_tables():
    engine = assert_agree(pair(alpha=2.5), "[L3(* | p)]", tabulate=tables.table_of)
    assert engine.models and all(agent.table() for agent in engine.model("", {}).agents.values())


@pytest.mark.parametrize("alpha", [4, 900, 1070, 5000])
def test_underflow_is_never_taken_for_zero(alpha):
    scene = pair(alpha=alpha)
    assert_agree(scene, "[L6(* | p), S1(* | b)]", tabulate=tables.table_of)
    with shortcuts_at_any_size():
        assert scene.eval("L6(b | p) > 0") is True


def test_joint_outcomes_and_marginals():
    scene = load_scene(
        {
            "worlds": "range(0, 3)",
            "utterances": ["tall", "silence"],
            "domains": {"thresholds": "range(0, 2)"},
            "agents": {
                "L0(w | u, t in thresholds)": "u == silence or w > t",
                "S1(u | w, t in thresholds)": "L0(w | u, t)^1.5",
                "L1(w, t in thresholds | u)": "S1(u | w, t)",
                "S2(u | w)": "L1(w, _ | u) + L1(3 - w, 1 | u)",
            },
        }
    )
    expression = "[S2(* | 1), L1(*, * | tall), L1(_, * | tall)]"
    assert assert_agree(scene, expression, tabulate=tables.table_of).used_tables


def test_a_large_tie_is_still_proved_and_never_by_arrays(check):
    scene = {
        "parameters": {"alpha": 2.5},
        "worlds": "range(1, 90)",
        "utterances": "range(1, 90)",
        "define": {"meaning(u, w)": "abs(u - w) <= 1"},
    }
    tie = check("L1(1 | 2) == L1(90 | 89)", scene)
    assert (tie.verdict, tie.method) == ("proved", "normal form")
    assert check("L1(1 | 2) > L1(90 | 89)", scene).verdict == "refuted"


@given(st.lists(st.floats(1e-250, 1e250), min_size=1, max_size=5), st.floats(-680, 680))
def test_log_and_exp_keep_their_bounds(cells, x):
    with precision(300), arrays.trapping():
        logs = arrays.log(arrays.Array(np.array(cells), 0))
        for cell, log in zip(cells, logs.cells.tolist(), strict=True):
            assert abs(arb(cell).log() - log) < logs.error
        if x == 0 or abs(x) > 1e-200:
            power = arrays.exp(arrays.Array(np.array([x]), 0, weights=False))
            assert arrays.to_ball(power.cells.item(), power.error).contains(arb(x).exp())


def test_what_floats_cannot_hold_is_not_a_weight():
    with precision(200):
        assert not arrays.from_scalars([fmpq(1, 10**400)], (1,)).weights
        with pytest.raises(arrays.Declined):
            arrays.from_scalars([10**400], (1,))
        with arrays.trapping(), pytest.raises(FloatingPointError):
            arrays.multiply(*[arrays.Array(np.array([1e-200]), 0)] * 2)


@settings(max_examples=60)
@given(
    scenes(words=5, utterances=8, length=3, priors=True, graded=True, base={"cost": "1/2"}),
    st.booleans(),
)
def test_skipping_zeros_changes_no_value(scene, own_entry):
    if own_entry:  # an utterance that does not mean what its words do
        lexicon = {**scene.definition["lexicon"], scene.utterances[-1]: ["w1"]}
        scene = load_scene({**scene.definition, "lexicon": lexicon})
    for expression in (
        "[S1_inc(* | w) for w in worlds]",
        "[L1(* | u) for u in utterances]",
        "[L2_inc(* | u) for u in utterances]",
        "[S2_word(* | p, w1) for p in prefixes]",
    ):
        assert_agree(scene, expression)


def test_skipping_zeros_hides_no_error():
    scene = load_scene(
        {
            "worlds": ["a", "b"],
            "lexicon": {"p": ["a"], "q": ["b"]},
            "utterances": ["p", "q", "q unlisted"],
            "agents": {"Say(u | w)": "meaning(u, w)"},
        }
    )
    with shortcuts_at_any_size():
        assert evaluate(scene, "[Say(* | a)]")[0] is InputError


def test_a_remembered_support_hides_no_empty_row():
    scene = load_scene(
        {
            "worlds": ["a", "b"],
            "lexicon": {"p": ["a", "b"], "q": "Empty(w | p)"},
            "utterances": ["p", "p q"],
            "agents": {"Empty(w | u)": "0"},
            "define": {f"{name}(w)": "sum(meaning(u, w) for u in utterances)" for name in "fg"},
        }
    )
    with shortcuts_at_any_size():
        for expression in ("f(a)", "g(a)"):
            with pytest.raises(InputError, match="empty"):
                scene.eval(expression)


def test_a_loop_may_rest_on_one_that_is_empty():
    score = "L0(w | u) + sum(L0(y | u) for x in [] for y in [x])"
    scene = load_scene({**pair().definition, "agents": {"S1(u | w)": score}})
    assert_agree(scene, "[S1(* | b)]", tabulate=tables.table_of)
