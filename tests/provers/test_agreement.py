"""A fitted model beside people: which column is the response, and `compare`."""

import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rsacheck

SCALE = {
    "worlds": [0, 1, 2, 3],
    "lexicon": {"none": [0], "some": "w > 0", "most": "w > 1", "all": [3]},
    "for_each": "t in trials",
    "fit": ["0 <= alpha <= 10"],
}
TRUE_OF = {"none": [0], "some": [1, 2, 3], "most": [2, 3], "all": [3]}
BELIEF = "L1(t.world | t.said)"
YES_OR_NO = f"{BELIEF} if t.answer == yes else 1 - {BELIEF}"


def speaker(said, world, alpha):
    scores = {u: len(ws) ** -alpha for u, ws in TRUE_OF.items() if world in ws}
    return scores.get(said, 0) / sum(scores.values())


def belief(world, said, alpha):
    return speaker(said, world, alpha) / sum(speaker(said, w, alpha) for w in range(4))


def simulated(design, alpha, seed):
    chance, trials = random.Random(seed), []
    for _ in range(3000):
        said, world = chance.choice(["some", "most"]), chance.randrange(4)
        if design == "choice":
            [world] = chance.choices(range(4), [belief(w, said, alpha) for w in range(4)])
        p = belief(world, said, alpha)
        answers = {"yes/no": "yes" if chance.random() < p else "no"}
        answers["slider"] = round(chance.gauss(100 * p, 10), 1)
        trials.append({"said": said, "world": world, "answer": answers.get(design, "NA")})
    return SCALE | {"data": {"trials": trials}}


DESIGNS = [
    ("choice", {"observe": BELIEF}),
    ("yes/no", {"observe": YES_OR_NO}),
    ("yes/no", {"observe": YES_OR_NO, "compare": {"people": "t.answer == yes", "model": BELIEF}}),
    (
        "slider",
        {
            "observe": f"normal_pdf(t.answer, 100 * {BELIEF}, 10)",
            "compare": {"people": "t.answer", "model": f"100 * {BELIEF}"},
        },
    ),
]


@pytest.mark.slow
@pytest.mark.parametrize(("design", "keys"), DESIGNS)
@settings(max_examples=3)
@given(st.floats(0.5, 4), st.integers(0, 99))
def test_simulated_people_agree_with_their_model(design, keys, alpha, seed):
    assert rsacheck.fit(simulated(design, alpha, seed) | keys, by=[]).fits[0].r > 0.99


@pytest.mark.slow
def test_a_slider_needs_compare():
    scene = simulated("slider", 1, 0) | {"observe": DESIGNS[-1][1]["observe"]}
    with pytest.raises(rsacheck.InputError, match="write compare"):
        rsacheck.fit(scene, by="said")


def test_two_columns_that_could_be_the_response_need_compare():
    trials = [{"said": "some", "world": w, "answer": a} for w in (1, 2) for a in ("yes", "no")]
    game = {"worlds": [1, 2], "lexicon": {"some": [1, 2], "all": [2]}, "observe": YES_OR_NO}
    with pytest.raises(rsacheck.InputError, match="could be world or answer"):
        rsacheck.fit(SCALE | game | {"data": {"trials": trials}}, by="said")


def test_compare_takes_weighted_means_and_needs_no_observe():

    rows = [(1, 2, 1), (1, 6, 3), (2, 1, 1), (3, 9, 2), (3, "NA", 0)]
    scene = {
        "data": {"trials": [dict(zip("xyn", row, strict=True)) for row in rows]},
        "for_each": "t in trials",
        "observe": "normal_pdf(t.y, b * t.x)",
        "weight": "t.n",
        "compare": {"people": "t.y", "model": "b * t.x"},
        "fit": ["0 <= b <= 9"],
    }
    child = {"extends": rsacheck.load_scene(scene), "define": {"log_likelihood": "-(b - 1)^2"}}
    for each in (scene, child):
        r = rsacheck.fit(each, by="x").fits[0].r
        assert r == pytest.approx(np.corrcoef([1, 2, 3], [5, 1, 9])[0, 1])


@pytest.mark.slow
def test_no_cell_is_dropped_because_there_are_many():
    size = 330  # so over 100,000 pairs
    scene = {
        "domains": {"answers": f"range(1, {size})"},
        "agents": {"A(k in answers | x in answers)": "1 + b * (k == x)"},
        "data": {"trials": [{"x": x, "k": x} for x in range(1, size + 1)]},
        "for_each": "t in trials",
        "observe": "A(t.k | t.x)",
        "fit": ["0 <= b <= 5"],
    }
    assert rsacheck.fit(scene, by="x").fits[0].r == pytest.approx(1)
