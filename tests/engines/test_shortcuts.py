"""Skipping zeros and rows, against the plain evaluator."""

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
from rsacheck.engines.evaluation.shortcuts import matching, narrowing
from rsacheck.language.functions import logic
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


CELLS = [
    *(["a", "b", "c"], ["1", "2", "0.5"], ["1.1", "1.10", "2"], ["1", "NA", "0"], ["yes", "no"]),
    *(["true", "false"], ["1", "0"], ["a", "1", "TRUE"], ["1", "2", "null"], ["a b", "a  b", "01"]),
]
GATES = [
    *("r.x == s.x", "s.y == r.y", "r.x == s.y", "[r.x, r.y] == [s.y, s.y]", "r == s", "r.x", "r.z"),
    *('r.x == "a"', 'r.y == "amiss"', "r.x == true", "r.y == 1", "1 / r.x == s.y", "r.x < s.x"),
    *("both(r) == both(s)", "r.x == 1 / s.y", "r.x != r.y", "r.x == [s.x]", "r.y == alpha"),
]
LOOPS = ["[r.i for r in rows if {}]", "sum({} for r in rows)", "any({} for r in rows)"]


@pytest.mark.slow
@settings(max_examples=400)
@given(st.data(), st.sampled_from(LOOPS), st.lists(st.sampled_from(GATES), min_size=1, max_size=3))
def test_an_index_of_rows_changes_no_value_and_no_error(tmp_path_factory, data, loop, gates):
    x, y = (st.sampled_from(data.draw(st.sampled_from(CELLS))) for _ in "xy")
    rows = data.draw(st.lists(st.tuples(x, y), min_size=2, max_size=6))
    table = tmp_path_factory.getbasetemp() / "rows.csv"
    table.write_text("i,x,y\n" + "".join(f"{i},{x},{y}\n" for i, (x, y) in enumerate(rows)))

    def outcome(fewest):
        keys = {"data": {"rows": str(table)}, "define": {"both(r)": "record(p=r.x, q=r.y)"}}
        with mock.patch.multiple(matching, FEWEST_ITEMS=fewest, PASSES_BEFORE_AN_INDEX=0):
            try:
                return load_scene(keys).eval(f"[{loop.format(' and '.join(gates))} for s in rows]")
            except InputError as error:
                return str(error)

    assert outcome(0) == outcome(100)


def test_a_loop_for_each_person_does_not_compare_every_pair_of_rows():
    rows = "[record(person=i % 40, i=i) for i in range(1, 120)]"
    scene = load_scene({"domains": {"rows": rows}})
    with mock.patch.object(logic, "equal", wraps=logic.equal) as equal:
        sizes = scene.eval("[count(r for r in rows if r.person == s.person) for s in rows]")
    assert (sizes, 0 < equal.call_count < 1000) == ([3] * 120, True)
