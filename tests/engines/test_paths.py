"""Word-by-word agents on an automaton, against the listed utterances and the naive game."""

import itertools
import json
from contextlib import ExitStack, contextmanager
from fractions import Fraction
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from models import graph_at_any_size
from naive import Game, naive_beam, naive_greedy

import rsacheck
from rsacheck.base.values import text_sets
from rsacheck.engines.evaluation import agents, paths
from rsacheck.engines.lowering import paths as array_paths
from rsacheck.engines.lowering import shortcut

WORLDS, WORDS = ["w1", "w2", "w3"], ["a", "b", "c"]


@contextmanager
def unlisted_at_any_size(in_arrays=False):
    with ExitStack() as stack:
        for module, name in (
            (text_sets, "FEWEST_UNLISTED"),
            (paths, "FEWEST_UTTERANCES"),
            (agents, "FEWEST_UNNORMALISED"),
            (array_paths, "_FEWEST_WALKED"),
        ):
            stack.enter_context(mock.patch.object(module, name, 0))
        if in_arrays:
            stack.enter_context(graph_at_any_size())
            stack.enter_context(mock.patch.object(shortcut, "is_quick_by_words", lambda *_: False))
        yield


@st.composite
def games(draw):
    """A word may stand in two slots, twice in a text, or be true nowhere and so a dead end."""
    items = st.sampled_from([*WORDS, "", "a b", "c c"])
    slots = draw(st.lists(st.lists(items, min_size=1, max_size=3, unique=True), max_size=2))
    slots.append(draw(st.lists(st.sampled_from(WORDS), min_size=1, max_size=2, unique=True)))
    texts = [*dict.fromkeys(" ".join(" ".join(e).split()) for e in itertools.product(*slots))]
    degree = st.sampled_from([0, 1, Fraction(1, 3)] if draw(st.booleans()) else [0, 1, 1])
    entries = [*WORDS, *draw(st.lists(st.sampled_from(texts), max_size=1))]
    lexicon = {text: {w: draw(degree) for w in WORLDS} for text in entries}
    alpha = draw(st.sampled_from([1, 2]))
    scene = {"worlds": WORLDS, "lexicon": lexicon, "parameters": {"alpha": alpha}}
    phrases = f"phrases({', '.join(map(str, slots))})"
    return Game(WORLDS, lexicon, texts, alpha=alpha), scene, phrases, texts


def assert_agrees(scene, game):
    def check(expression, expected):
        assert float(scene.eval(expression)) == pytest.approx(expected, rel=1e-9), expression

    for prefix in game.prefixes:
        text = " ".join(prefix)
        check(f'viable("{text}")', game.viable(prefix))
        check(f'count(completions("{text}"))', len(game.completions(prefix)))
        for w, level in itertools.product(WORLDS, (1, 2)):
            row = game.word_speaker(level, prefix, w)
            for word in game.words if any(row.values()) else ():
                check(f'S{level}_word({word} | "{text}", {w})', row[word])
        if any((heard := game.incremental_listener(1, prefix)).values()):
            check(f'L1_inc(w1 | "{text}")', heard["w1"])
    for w in WORLDS:
        if any((row := game.incremental_speaker(1, w)).values()):
            for words, chance in row.items():
                check(f'S1_inc("{" ".join(words)}" | {w})', chance)
            length = sum(len(words) * chance for words, chance in row.items())
            check(f"sum(S1_inc(u | {w}) * count(tokens(u)) for u in utterances)", length)
            assert scene.eval(f"greedy(S1_word, {w})") == naive_greedy(game, w)
            assert scene.eval(f"beam(S1_word, {w}, 2)") == naive_beam(game, w, 2)


@pytest.mark.slow
@pytest.mark.parametrize("way", ["automaton", "listed", "in arrays"])
@settings(max_examples=25)
@given(games())
def test_every_way_agrees_with_the_naive_game(way, drawn):
    game, keys, phrases, texts = drawn
    with unlisted_at_any_size(way == "in arrays"):
        scene = rsacheck.load_scene(keys | {"utterances": texts if way == "listed" else phrases})
        assert scene.eval("utterances") == texts
        assert_agrees(scene, game)


def grammar(text, kind="cfg"):
    return {"language_models": {"g": {"kind": kind, "text": text}}}


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ("S -> S S | 'a'", ["a", "a a", "a a a"]),
        ("S -> 'a' S 'b' |", ["", "a b"]),
        ("S -> T | 'a'\nT -> S | 'b' 'a'", ["a", "b a"]),
        ("S -> S 'a' | 'b' | 'a'", ["a", "b", "a a", "b a", "a a a", "b a a"]),
    ],
)
def test_the_sentences_of_a_grammar(rules, expected):
    assert rsacheck.load_scene(grammar(rules)).eval("sentences(g, 3)") == expected


def test_balanced_brackets_are_counted_by_catalan_numbers():
    scene = rsacheck.load_scene(grammar("S -> S S | 'l' S 'r' | 'l' 'r'"))
    assert scene.eval("count(sentences(g, 20))") == 23_713  # the first ten, summed


def test_a_pcfg_has_sentences_too():
    scene = rsacheck.load_scene(grammar("S -> 'a' S [0.3] | 'b' [0.7]", "pcfg"))
    assert scene.eval("sentences(g, 2)") == ["b", "a b"]


@pytest.mark.parametrize(
    ("rules", "kind", "claim", "message"),
    [
        ("S -> 'a' [1]", "cfg", "true", "has no weights"),
        ("S -> 'a'", "pcfg", "true", "or write kind: cfg"),
        ("S -> 'a'", "cfg", 'g(a | "")', "has no probabilities"),
        ("S -> 'a'", "cfg", "sentences(g, -1)", "cannot be negative"),
    ],
)
def test_a_grammar_of_the_wrong_kind(rules, kind, claim, message):
    with pytest.raises(rsacheck.InputError, match=message):
        rsacheck.load_scene(grammar(rules, kind)).eval(claim)


LONG = {
    "worlds": ["one", "two"],
    "lexicon": {"a": ["one", "two"], "b": ["one"]},
    "utterances": f"phrases({', '.join(['[a, b]'] * 50)})",
}
# After "b" the listener knows. After "a" the worlds have 2^49 true completions, and 1.
FIRST = "1 / (1 + (2^49 / (2^49 + 1))^alpha)"


def test_a_range_over_a_speaker_with_too_much_to_list(check):
    found = check(f'S1_word(b | "", one) == {FIRST}', LONG, for_all="alpha > 0")
    assert found.verdict == "proved"


def test_a_fit_of_such_a_speaker(check):
    trials = "t in [record(word=a, n=1), record(word=b, n=3)]"
    keys = {"for_each": trials, "observe": 'S1_word(t.word | "", one)', "weight": "t.n"}
    costly = {"cost": {"a": "price"}, "parameters": {"price": 0}, "fit": ["0 <= price <= 5"]}
    scene = LONG | keys | costly
    assert check("best(log_likelihood) ~= -2.2493", scene).verdict == "proved"  # 1 : 3
    assert check("price ~= 1.099", scene, with_="fitted").verdict == "observed"


@pytest.mark.parametrize("claim", ["entropy(S1(* | one)) > 0", "entropy(S1_inc(* | one)) > 0"])
def test_a_claim_that_needs_them_all_says_which_part(check, claim):
    found = check(claim, LONG)
    assert found.verdict == "error"
    assert "needs each of about 1.1 × 10^15 texts" in found.message


@pytest.mark.parametrize("command", ["show", "explain", "mutate"])
def test_the_tools_need_no_list(cli, write, command):
    findings = {"f": 'S1_word(b | "", one) > S1_word(a | "", one)'}
    path = write(json.dumps({"scene": LONG, "findings": findings}))
    result = cli(command, f"{path}::f" if command == "explain" else path)
    assert result.exit_code in ((0, 1) if command == "mutate" else (0,)), result.output
    assert {"show": "10^15", "explain": "S1_word", "mutate": "caught"}[command] in result.output
