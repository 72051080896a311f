"""`for_each`, `observe` and `weight`, in the plain evaluator and in arrays."""

import json
import math

import pytest
from experiments import GRADED, log_likelihood, simulated
from hypothesis import given, settings
from hypothesis import strategies as st

import rsacheck
from rsacheck.engines.lowering import shortcut
from rsacheck.interfaces.api import tables

ROWS = "a,b,said,n\nsquare,circle,blue,2\nsquare,star,square,1\ncircle,star,circle,0\n"
SHAPES = {
    "data": {"trials": {"file": "trials.csv", "rows": "all"}},
    "for_each": "trial in trials",
    "worlds": ["trial.a", "trial.b"],
    "lexicon": {"blue": ["square", "circle"], "square": ["square"], "circle": ["circle"]},
    "observe": "S1(trial.said | trial.a)",
    "weight": "trial.n",
}


@pytest.fixture(params=[math.inf, 0], ids=["plain", "arrays"])
def either_way(request, monkeypatch):
    monkeypatch.setattr(shortcut, "LEAST_WORK", request.param)


@pytest.mark.parametrize(
    "claim",
    [
        "log_likelihood ~= -2.890372",  # 2 log(1/3) + log(1/2)
        "at(worlds, trial=trials[1]) == [square, star]",
        "[at(S1(blue | trial.a), trial=t) for t in trials] == [1/3, 1/2, 1/2]",
        "at(L0(star | blue), trial=record(a=star, b=circle)) == 0",
        "at(log_likelihood, trial=trials[0]) == log_likelihood",
        "at(log_likelihood, alpha=2) ~= -3.912023",  # 2 log(1/5) + log(1/2)
    ],
)
def test_by_hand(check, write, either_way, claim):
    write(ROWS, "trials.csv")
    assert check(claim, SHAPES).verdict == "proved"


def test_over_a_range(check, write):
    write(ROWS, "trials.csv")
    assert check("log_likelihood < log(1/8)", SHAPES, for_all="alpha > 0").verdict == "proved"


@pytest.mark.slow
@pytest.mark.parametrize("by_words", [False, True])
def test_graded_speakers(write, either_way, by_words):
    text, rows = simulated(6, 20, by_words)
    scene = GRADED | {"data": {"trials": str(write(text, "trials.csv"))}}
    scene |= {} if by_words else {"observe": "S1(trial.said | target)"}
    found = rsacheck.load_scene(scene).eval("log_likelihood")
    assert found == pytest.approx(log_likelihood(rows, by_words), rel=1e-9)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("square,star,bleu,1", "bleu is not one of the utterances"),
        ("square,star,blue,-1", "the weight of a trial cannot be negative"),
        ("star,square,blue,1", "a row that is empty"),
        ("star,star,blue,1", "star is repeated in worlds"),
    ],
)
def test_a_bad_trial_is_named(check, write, either_way, row, message):
    write(ROWS + row, "trials.csv")
    result = check("log_likelihood < 0", SHAPES)
    assert result.verdict == "error" and message in result.message
    assert "trials.csv:5" in result.message


def test_a_trial_of_weight_0_is_skipped(check, write, either_way):
    write(ROWS + "star,star,bleu,0", "trials.csv")
    assert check("log_likelihood ~= -2.890372", SHAPES).verdict == "proved"


def test_an_impossible_trial_is_named(check, write, either_way):
    write(ROWS + "square,star,circle,1\nsquare,star,blue,1", "trials.csv")
    result = check("log_likelihood > -100", SHAPES)
    assert result.verdict == "refuted" and "trials.csv:5 has probability 0" in result.summary


def test_an_impossible_row_of_an_own_likelihood_is_named(check, write):
    write("p\n0.5\n0\n0.25\n", "trials.csv")
    total = "sum(log(row.p) for row in trials)"
    scene = {
        "data": {"trials": {"file": "trials.csv", "rows": "all"}},
        "define": {"log_likelihood": total},
    }
    assert "trials.csv:3 has probability 0" in check("log_likelihood > -9", scene).summary


@pytest.mark.parametrize(
    ("changes", "claim", "message"),
    [
        ({}, "S1(blue | square) > 0", "trial is read outside a trial"),
        ({"weight": "0"}, "log_likelihood == 0", "no trial with a weight above 0"),
        ({"for_each": "trial in []"}, "log_likelihood == 0", "no trials"),
        ({"for_each": "trials"}, "true", "for_each needs a name and a list"),
        ({"for_each": "alpha in trials"}, "true", "already names something else"),
        ({"for_each": None, "worlds": ["square", "circle"]}, "true", "there are none"),
        ({"observe": None}, "true", "this weight would be ignored"),
        ({"define": {"log_likelihood": 0}}, "true", "already named under observe"),
        ({"lexicon": {"blue": ["sqare"]}}, "true", "sqare is not one of the worlds"),
    ],
)
def test_mistakes(check, write, changes, claim, message):
    write(ROWS, "trials.csv")
    scene = {key: value for key, value in (SHAPES | changes).items() if value is not None}
    result = check(claim, scene)
    assert result.verdict == "error" and message in result.message


def test_the_trial_is_not_set_by_with(check, write):
    write(ROWS, "trials.csv")
    assert "cannot be set here" in check("true", SHAPES, with_={"trial": 1}).message


def test_an_own_meaning_that_loops_over_the_worlds(check, either_way):
    scene = {"for_each": "t in [1, 2]", "worlds": ["a", "b"], "utterances": ["p"]}
    scene |= {"define": {"meaning(u, w)": "1 / count(v for v in worlds)"}, "observe": "L0(a | p)"}
    assert check("log_likelihood ~= -1.386", scene).verdict == "proved"


def test_the_child_wins(write):
    write(ROWS, "trials.csv")
    scenes = {
        "base": SHAPES,
        "unweighted": {"extends": "base", "weight": 1},
        "own": {"extends": "base", "define": {"log_likelihood": 7}},
        "again": {"extends": "own", "observe": "1/2"},
        "first": {"extends": "base", "for_each": "trial in [t for t in trials if t.n > 1]"},
    }
    findings = {
        "a": "unweighted.log_likelihood == log(1/3) + 2 * log(1/2)",
        "b": "own.log_likelihood == 7 and again.log_likelihood == 3 * log(1/2)",
        "c": "first.log_likelihood == 2 * log(1/3)",
    }
    assert rsacheck.verify(write(json.dumps({"scenes": scenes, "findings": findings}))).ok


THINGS = ["o1", "o2", "o3", "o4"]
PARTS = {
    "worlds": [
        THINGS,
        "unique([trial.a, trial.b, trial.c])",
        "[x for x in things if x != trial.c]",
    ],
    "utterances": [
        ["p", "q", "p q", "q r"],
        'unique([trial.u, p, "p r", append(trial.u, q)])',
        "[u for u in [p, q, r] if u == trial.u or meaning(u, trial.a) > 1/2]",
    ],
    "lexicon": [
        {"p": THINGS[:3], "q": THINGS[1:], "r": {"o1": "x", "o4": "1 - x"}},
        {"p": "x if w == trial.a else 1/4", "q": ["trial.a", "o2"], "r": "w != trial.b"},
    ],
    "prior": [1, {"o1": 1, "o2": "x", "o3": 0, "o4": 3}, "trial.n + (w == trial.b)"],
    "cost": [0, {"q": "x"}, "trial.n / 4"],
    "observe": [
        "S1(trial.u | trial.a) + x",
        "L{trial.n}(trial.a | trial.u) + x",
        "S1_inc(trial.u | trial.a) + x",
        "L1_inc(trial.b | trial.u) + x",
        "exp(-entropy(L1(* | trial.u)))",
        "probability(w != trial.a for w in L0(* | trial.u)) + x",
    ],
}
_thing = st.sampled_from(THINGS)
_trial = st.tuples(_thing, _thing, _thing, st.sampled_from("pqr"), st.integers(0, 2))


@pytest.mark.slow
@settings(max_examples=120)
@given(
    st.fixed_dictionaries({key: st.sampled_from(each) for key, each in PARTS.items()}),
    st.lists(_trial, min_size=2, max_size=6),
)
def test_arrays_agree_with_the_plain_evaluator(parts, trials):
    listed = ", ".join("record(a={}, b={}, c={}, u={}, n={})".format(*each) for each in trials)
    scene = {
        "parameters": {"x": "1/3", "alpha": "3/2"},
        "domains": {"things": THINGS},
        "for_each": f"trial in [{listed}]",
        "weight": "trial.n",
        **parts,
    }
    found = []
    for least_work in (math.inf, 0):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(shortcut, "LEAST_WORK", least_work)
            try:
                found.append(rsacheck.load_scene(scene).eval("log_likelihood"))
            except rsacheck.InputError as error:
                found.append(error.message)
    plain, arrays = found
    assert arrays == (plain if isinstance(plain, str) else pytest.approx(plain, abs=1e-9))
    if not isinstance(plain, str) and "meaning" not in parts["utterances"]:
        function = rsacheck.load_scene(scene).function("log_likelihood", "x")
        assert function(1 / 3) == pytest.approx(plain, abs=1e-9)


@pytest.mark.parametrize("agent", ["L0", "S1", "L2", "S1_inc", "S1_word", "Joint"])
@pytest.mark.parametrize("alpha", [1, 2.5])
def test_tables_by_trial_are_the_same_in_arrays(write, monkeypatch, agent, alpha):
    testing = pytest.importorskip("pandas.testing")
    path = write(ROWS + "square,circle,blue,1\nstar,square,blue,3\n", "trials.csv")
    scene = SHAPES | {
        "data": {"trials": {"file": str(path), "rows": "all"}},
        "utterances": "[blue, square, circle] if trial.n < 2 else [circle, blue]",
        "agents": {"Joint(w, n in [1, 2] | u)": "L0(w | u) * (n + trial.n)"},
    }
    plain = rsacheck.load_scene(scene).table(agent, alpha=alpha)
    monkeypatch.setattr(tables, "FEWEST_TRIALS_IN_ARRAYS", 0)
    if agent not in ("S1_inc", "S1_word"):
        monkeypatch.delattr(tables, "_columns")
    found = rsacheck.load_scene(scene).table(agent, alpha=alpha)
    testing.assert_frame_equal(found, plain, rtol=1e-12, atol=0)


def test_a_table_in_arrays_leaves_an_error_to_the_plain_evaluator(write, monkeypatch):
    pytest.importorskip("pandas")
    data = {"trials": {"file": str(write(ROWS, "trials.csv")), "rows": "all"}}
    monkeypatch.setattr(tables, "FEWEST_TRIALS_IN_ARRAYS", 0)
    scene = rsacheck.load_scene(
        SHAPES | {"data": data, "agents": {"Odd(w | u)": "L0(w | u) / trial.n"}}
    )
    with pytest.raises(rsacheck.InputError, match="zero"):
        scene.table("Odd")
