"""The public Hypothesis strategy."""

from fractions import Fraction

import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument
from naive import Game
from paths import ROOT

from rsacheck import load_scene  # noqa: F401 (what a scene's repr calls)
from rsacheck.strategies import scenes

DRESSES = ROOT / "scenes" / "dresses.yaml"


@settings(max_examples=50)
@given(scenes(worlds=3, words=4, utterances=5, length=2, priors=True, graded=True))
def test_scenes_are_well_formed_and_within_bounds(scene):
    written = scene.origin.document
    lexicon = {
        word: {w: Fraction(d) for w, d in entry.items()} if isinstance(entry, dict) else entry
        for word, entry in written["lexicon"].items()
    }
    prior = {world: int(weight) for world, weight in written["prior"].items()}
    game = Game(scene.worlds, lexicon, scene.utterances, prior)
    assert len(game.worlds) <= 3
    assert len(lexicon) <= 4
    assert len(set(game.utterances)) == len(game.utterances) <= 5
    assert all(len(set(u)) == len(u) <= 2 for u in game.utterances)
    assert {word for u in game.utterances for word in u} == set(lexicon)
    assert all(any(game.meaning(u, w) for w in game.worlds) for u in game.utterances)
    assert all(any(game.meaning(u, w) for u in game.utterances) for w in game.worlds)
    assert all(game.prior.values())
    assert scene.eval(f'L1(* | "{scene.utterances[0]}")') == game.listener(1, game.utterances[0])


def test_a_failure_shrinks_and_prints_as_code():
    scene = find(scenes(), lambda scene: len(scene.worlds) > 1)
    assert eval(repr(scene)).origin.document == {
        "worlds": ["w1", "w2"],
        "lexicon": {"x1": ["w1", "w2"]},
        "utterances": ["x1"],
    }


@pytest.mark.parametrize("form", ["mapping", "file", "bare file", "extends"])
def test_a_base_supplies_all_but_the_data(write, form):
    rest = "parameters: {alpha: 2}\ncost: 1/2\n"
    full = write(f"extends: {DRESSES}\nprior: {{R1: 1, R2: 2, R3: 3}}\n{rest}", "full.yaml")
    base = {
        "mapping": {"parameters": {"alpha": 2}, "cost": "1/2"},
        "file": full,
        "bare file": write(rest, "bare.yaml"),
        "extends": {"extends": full},
    }[form]

    @settings(max_examples=5)
    @given(st.data())
    def holds(data):
        scene = data.draw(scenes(base=base))
        assert scene.eval("alpha == 2 and cost(x1) == 1/2 and prior(w1) == 1 / count(worlds)")

    holds()


@pytest.mark.parametrize("size", [0, 1.5, True, "3"])
def test_a_bad_size_is_refused(size):
    with pytest.raises(InvalidArgument):
        scenes(worlds=size)
