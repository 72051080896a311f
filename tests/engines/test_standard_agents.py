"""Every standard agent against the naive evaluator."""

from fractions import Fraction as F

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from naive import Game

import rsacheck

DRESSES = {
    "worlds": ["R1", "R2", "R3"],
    "lexicon": {"red": ["R1", "R3"], "dress": ["R1", "R2"], "object": ["R1", "R2", "R3"]},
    "utterances": ["dress", "red dress", "red object"],
}
# "a b" is true of nothing, nothing is true of w3, and after "b" w1 is at a dead end.
GAPS = {
    "worlds": ["w1", "w2", "w3"],
    "lexicon": {"a": ["w1"], "b": ["w2"]},
    "utterances": ["a", "a b", "b", "b b"],
}


@st.composite
def scenes(draw):
    worlds = ["w1", "w2", "w3"][: draw(st.sampled_from([3, 2, 3, 1]))]
    degrees = draw(st.sampled_from([[1, 0], [1, 0, F(1, 2), F(9, 10), 2]]))
    entry = st.fixed_dictionaries(dict.fromkeys(worlds, st.sampled_from(degrees)))
    text = st.lists(st.sampled_from("abc"), min_size=1, max_size=3).map(" ".join)
    utterances = draw(st.lists(text, min_size=2, max_size=4, unique=True))
    own_entries = draw(st.lists(st.sampled_from(utterances), max_size=1))
    lexicon = {text: draw(entry) for text in [*"abc", *own_entries]}
    scene = {"worlds": worlds, "lexicon": lexicon, "utterances": utterances}
    if draw(st.booleans()):
        weights = st.fixed_dictionaries(dict.fromkeys(worlds, st.sampled_from([1, 2, 5, 0])))
        scene["prior"] = draw(weights.filter(lambda prior: any(prior.values())))
    return scene


def assert_rows_agree(scene, game, depths):
    for n in depths:
        for expression, row in game.rows(n).items():
            if any(row.values()):
                assert scene.eval(expression) == row, expression
            else:
                with pytest.raises(rsacheck.InputError, match="empty"):
                    scene.eval(expression)


def test_the_naive_evaluator_gives_the_papers_figure_1():
    game = Game(**DRESSES)
    assert game.word_speaker(1, (), "R1")["red"] == F(4, 7)
    assert game.word_speaker(1, ("red",), "R1")["dress"] == F(2, 3)
    assert game.word_listener(1, (), "red")["R3"] == F(7, 11)
    assert game.incremental_speaker(1, "R1")["red", "dress"] == F(8, 21)
    assert game.word_listener(1, ("red",), "dress")["R2"] == F(3, 7)
    assert game.incremental_listener(1, ("red", "dress"))["R2"] == 0


@pytest.mark.slow
@settings(max_examples=40)
@given(scenes(), st.sampled_from([1, 2, 0]))
@example(DRESSES, 1)
@example(GAPS, 1)
@example(GAPS, 0)
def test_every_row_to_depth_3(scene, alpha):
    loaded = rsacheck.load_scene({**scene, "parameters": {"alpha": alpha}})
    assert_rows_agree(loaded, Game(**scene, alpha=alpha), range(4))


@pytest.mark.slow
@settings(max_examples=20)
@given(
    scenes(),
    st.sampled_from([1, 2]),
    st.dictionaries(st.sampled_from("abc"), st.sampled_from([2, 3, F(3, 2)]), min_size=1),
)
def test_costs_that_are_logarithms_give_exact_fractions(scene, alpha, factors):
    cost = {word: f"log({factor})" for word, factor in factors.items()}
    loaded = rsacheck.load_scene({**scene, "cost": cost, "parameters": {"alpha": alpha}})
    game = Game(**scene, alpha=alpha, discounts={word: 1 / F(x) for word, x in factors.items()})
    assert_rows_agree(loaded, game, (1, 2))


def test_a_dead_end_is_uniform_over_the_viable_words():
    row = rsacheck.load_scene(GAPS).eval("S1_word(* | b, w1)")
    assert row == {"a": 0, "b": F(1, 2), "STOP": F(1, 2)}


@pytest.mark.slow
def test_a_deep_level_needs_no_deep_python_stack():
    scene = {"worlds": ["x", "y"], "lexicon": {"some": ["x", "y"], "every": ["y"]}}
    # By induction, S{n}(some | y) is 1 / (2n + 1).
    assert rsacheck.load_scene(scene).eval("S400(some | y)") == F(1, 801)
