"""Computed levels. With these two worlds, by hand, L_n(part | some) = (2n + 1) / (2n + 2)."""

import pytest

from rsacheck import load_scene
from rsacheck.engines.lowering import shortcut

PAIR = {
    "parameters": {"depth": 2, "k1": 5, "k2": 7},
    "worlds": ["part", "whole"],
    "lexicon": {"some": ["part", "whole"], "all": ["whole"]},
    "define": {
        "guess": "L{depth}(part | some)",
        "twice{n}": "L{2 * n}(part | some)",
        "heard(n)": "L{n}(part | some)",
    },
}


@pytest.mark.slow
@pytest.mark.parametrize(
    "claim",
    [
        "all(L{n}(part | some) == (2 * n + 1) / (2 * n + 2) for n in range(0, 10))",
        "guess == 5/6 and at(guess, depth=0) == 1/2",
        "L{ depth + 1 }(part | some) == 7/8",
        "L{1 if depth > 1 else 0}(part | some) == 3/4",
        "twice2 == 9/10 and twice{depth - 1} == 5/6 and heard(3) == 7/8",
        "sum(k{i} for i in [1, 2]) == 12",
        "[L{n}(argmax(L{m}(* | some))[0] | some) for n in [1] for m in [1, 2]] == [3/4, 3/4]",
        "all(greedy(S{n}_word, whole) == [all] for n in [1, 2])",
        "probability(w == part for w in L{depth}(* | some)) == 5/6",
    ],
)
@pytest.mark.parametrize("least_work", [shortcut.LEAST_WORK, 0])
def test_values(check, monkeypatch, claim, least_work):
    monkeypatch.setattr(shortcut, "LEAST_WORK", least_work)
    assert check(claim, PAIR).verdict == "proved"


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ("L{1/2}(part | some) > 0", "a level must be a whole number"),
        ("L{-1}(part | some) > 0", 'no function or agent called "L-1"'),
        ("X{depth}(part | some) > 0", "X{depth}, at any level"),
        ("L{dpeth}(part | some) > 0", 'did you mean "depth"'),
        ("L{depth}(part, some) > 0", "does not fit"),
        ("L{10^9}(part | some) > 0", "past the limit depth"),
        ("part in {part, whole}", "a list goes in"),
        ("all(x{i} > 0 for x1 in [1] for i in [1])", "could be the variable x1"),
    ],
)
def test_mistakes(check, claim, message):
    result = check(claim, PAIR)
    assert result.verdict == "error" and message in result.message


def test_over_a_range(check):
    result = check("guess > 1/2", PAIR, for_all="alpha > 0")
    assert result.verdict == "proved" and "does not depend" not in result.summary


def test_a_parameter_that_only_a_far_level_reads_shapes_a_domain():
    scene = load_scene(
        {
            "parameters": {"depth": 9, "k2": 2, "k996": 0},
            "define": {"a{n}": "b{n - 3}", "b{n}": "k{n - 4} if {n} == 6 else 0"},
            "worlds": "range(1, a{depth})",
        }
    )
    assert (scene.eval("worlds"), scene.eval("worlds", k2=3)) == ([1, 2], [1, 2, 3])
