"""`greedy` and `beam`, against searches over the naive speaker."""

import pytest
from hypothesis import given, settings
from naive import Game, naive_beam, naive_greedy
from paths import ROOT

import rsacheck
from rsacheck.strategies import scenes

DRESSES = ROOT / "scenes" / "dresses.yaml"


def game_of(scene):
    return Game(*(scene.origin.document[key] for key in ("worlds", "lexicon", "utterances")))


@pytest.mark.slow
@settings(max_examples=40)
@given(scenes(worlds=3, words=3, utterances=7, length=3))
def test_decoding_agrees_with_the_naive_searches(scene):
    game = game_of(scene)
    for w in game.worlds:
        assert scene.eval(f"greedy(S1_word, {w})") == naive_greedy(game, w)
        for width in (1, 2, 3):
            assert scene.eval(f"beam(S1_word, {w}, {width})") == naive_beam(game, w, width)
        row = game.incremental_speaker(1, w)
        ranked = [" ".join(u) for u in sorted(row, key=lambda u: -row[u]) if row[u]]
        assert scene.eval(f"beam(S1_word, {w}, 99)") == ranked


def test_a_wider_beam_finds_what_greedy_misses():
    scene = rsacheck.load_scene(DRESSES)  # 3/7, 8/21 and 4/21 in Figure 1
    assert scene.eval("greedy(S1_word, R1)") == ["red dress"]
    assert scene.eval("beam(S1_word, R1, 3)") == ["dress", "red dress", "red object"]


def test_an_agent_of_ones_own():
    scene = rsacheck.load_scene(
        {
            "extends": DRESSES,
            "agents": {
                "Babble(word | prefix)": "viable(append(prefix, word))",
                "Fan(word | liked in words, prefix)": (
                    "viable(append(prefix, word)) * (5 if word == liked else 1)"
                ),
            },
        }
    )
    assert scene.eval("greedy(Babble)") == ["red dress", "red object"]
    assert scene.eval("beam(Babble, 1)") == ["red dress"]
    assert scene.eval("greedy(Fan, object)") == ["red object"]
    assert scene.eval("greedy(Fan, dress)") == ["dress"]


def test_a_tie_between_irrational_numbers_is_kept():
    lexicon = {"a": ["v"], "b": ["v"], "c": ["v", "w"]}
    scene = rsacheck.load_scene({"worlds": ["v", "w"], "lexicon": lexicon, "cost": "1/3"})
    assert scene.eval("greedy(S1_word, v)", alpha=0.5) == ["a", "b"]
    assert scene.eval("beam(S1_word, v, 2)", alpha=0.5) == ["a", "b"]


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("greedy(S1, R1)", "does not choose a word"),
        ("greedy(L1_word, red)", "never chooses STOP"),
        ("greedy(S1_word)", "does not fit"),
        ("greedy(red, R1)", "name of an agent"),
        ("greedy(S1_word, red)", "worlds"),
        ("beam(S1_word, R1)", "does not fit"),
        ("beam(S1_word, R1, 0)", "1 or more"),
        ("beam(S1_word, R1, 3/2)", "whole number"),
    ],
)
def test_bad_calls(expression, message):
    with pytest.raises(rsacheck.InputError, match=message):
        rsacheck.load_scene(DRESSES).eval(expression)
