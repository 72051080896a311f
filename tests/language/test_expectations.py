"""`probability` and `expected`. By hand, L1(* | some) is 0, 4/9, 4/9 and 1/9."""

import pytest

from rsacheck import load_scene

COOKIES = {
    "worlds": [0, 1, 2, 3],
    "lexicon": {"none": [0], "some": "w > 0", "all": [3]},
    "agents": {"J(w, g in range(1, 2) | u)": "g * L1(w | u)"},
    "define": {"heard(u)": "L1(* | u)"},
}


@pytest.mark.parametrize(
    "claim",
    [
        "probability(w >= 2 for w in L1(* | some)) == 5/9",
        "probability(w == 3 for w in heard(some) if w >= 2) == 1/5",
        "expected(w^2 for w in L1(* | some)) == 29/9",
        "expected(1 / w for w in L1(* | some)) == 19/27",
        "expected(w * g for w, g in J(*, * | some)) == 25/9",
        "expected(w for w, g in J(*, * | some) if g == 2 if w < 3) == 3/2",
        "probability(u == all for w in L1(* | some) for u in S1(* | w)) == 1/12",
        "probability(w == 3 for w in L1(* | some) for u in S1(* | w) if u == some) == 1/33",
        "expected(probability(v > w for v in L1(* | some)) for w in L1(* | some)) == 24/81",
    ],
)
def test_values(check, claim):
    assert check(claim, COOKIES).verdict == "proved"


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ("probability(w == 1 for w in L1(* | some) if w == 0) == 0", "of the condition must be"),
        ("probability(w == 1 for w in L1(* | some) if w > 9) == 0", "of the condition must be"),
        ("probability(w for w in L1(* | some)) > 0", "true or false"),
        ("expected(w for w in worlds) > 0", "expected a distribution"),
        ("expected(L1(* | some)) > 0", "takes a loop over a distribution"),
        ("probability(u == smoe for u in S1(* | 3)) == 0", "smoe"),
    ],
)
def test_mistakes(check, claim, message):
    result = check(claim, COOKIES)
    assert (result.verdict, message in result.message) == ("error", True)


def test_an_empty_row_has_no_events(check):
    scene = {"worlds": ["a", "b"], "lexicon": {"x": ["a"]}}
    assert "empty" in check("probability(u == x for u in S1(* | b)) == 0", scene).message


def test_over_a_range_and_in_all_scenes(check):
    some = "probability(w == 3 for w in L1(* | some))"
    assert check(f"{some} < 1/3", COOKIES, for_all="alpha > 0").verdict == "proved"
    assert check(f"{some} < 1/9", COOKIES, for_all="alpha > 0").verdict == "refuted"
    law = "all(probability(meaning(u, w) > 0 for w in L1(* | u)) == 1 for u in utterances)"
    bounds = {"worlds": 3, "words": 2, "utterances": 2, "length": 1}
    bounds["assume"] = "all(any(meaning(u, w) > 0 for w in worlds) for u in utterances)"
    assert check(law, for_scenes=bounds).verdict == "proved"


def test_a_scenes_own_definition_wins():
    assert load_scene(COOKIES | {"define": {"expected(x)": "x + 1"}}).eval("expected(1)") == 2
