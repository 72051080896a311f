"""Skipping zeros, against the plain evaluator."""

from contextlib import contextmanager
from unittest import mock

import pytest
from flint import arb
from hypothesis import given, settings
from hypothesis import strategies as st

from rsacheck import InputError, Undecided, load_scene
from rsacheck.arithmetic.balls import Balls
from rsacheck.arithmetic.precision import precision
from rsacheck.engines.evaluation.model import Engine
from rsacheck.engines.evaluation.shortcuts import narrowing
from rsacheck.provers.proving.ladder import read
from rsacheck.strategies import scenes


@contextmanager
def shortcuts_at_any_size():
    with (
        mock.patch.object(narrowing, "SHORTEST_WORTH_NARROWING", 0),
        precision(400),
    ):
        yield


def evaluate(scene, expression, **switches):
    """A flat list of numbers or the kind of failure."""
    engine = Engine(scene.ladder.scenes, Balls(400, 4096), **switches)
    node = scene.parse(expression)
    try:
        value = read(scene.ladder.compile(node), node, engine.model("", {}))
    except (InputError, Undecided) as failure:
        return type(failure)
    return [p for row in value for p in row.probabilities]


def assert_agree(scene, expression, **switches):
    with shortcuts_at_any_size():
        expected = evaluate(scene, expression, skips_zeros=False)
        found = evaluate(scene, expression, **switches)
        if isinstance(expected, type):
            assert found is expected
        else:
            for fast, slow in zip(found, expected, strict=True):
                assert (fast == 0) == (slow == 0)
                assert arb(fast).overlaps(arb(slow))


@pytest.mark.slow
@settings(max_examples=60)
@given(
    scenes(words=5, utterances=8, length=3, priors=True, graded=True, base={"cost": "1/2"}),
    st.booleans(),
)
def test_skipping_zeros_changes_no_value(scene, own_entry):
    if own_entry:  # an utterance that does not mean what its words do
        lexicon = {**scene.origin.document["lexicon"], scene.utterances[-1]: ["w1"]}
        scene = load_scene({**scene.origin.document, "lexicon": lexicon})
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
        assert evaluate(scene, "[Say(* | a)]") is InputError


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
