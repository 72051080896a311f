"""`split`, `join`, `unique` and subsets of one size."""

import pytest

FRUIT = {
    "worlds": ["red_apple", "green_apple"],
    "utterances": 'unique(u for w in worlds for u in split(w, "_"))',
    "define": {"meaning(u, w)": 'u in split(w, "_")'},
}


@pytest.mark.parametrize(
    "claim",
    [
        "utterances == [red, apple, green] and S1(red | red_apple) == 2/3",
        'join([red, apple], "_") == red_apple and join([red, apple]) == "red apple"',
        'split("red  apple") == [red, apple] and count(split("")) == 0',
        'split("1_2.5", "_") == [1, 5/2] and join([1, 2], "") == 12',
        'count(split("red__apple", "_")) == 3 and split("red, apple", ", ") == [red, apple]',
        'join(["green", "red"], "_") not in worlds and "red" in split("red_apple", "_")',
        "unique([2, 0.5, 1/2, 4/2, [1], [1.0]]) == [2, 1/2, [1]]",
        "count(0 for x in unique([true, 1, 1 < 2, 2 - 1])) == 2",
        "count(unique([sqrt(6), sqrt(2) * sqrt(3), sqrt(4), 2])) == 2",
        "subsets([1, 2, 3], size=2) == [[1, 2], [1, 3], [2, 3]]",
        "count(subsets(range(1, 60), size=2)) == 1770 == count(subsets(range(1, 60), 58))",
        "count(subsets(worlds, size=0)) == 1 and count(subsets(worlds, size=3)) == 0",
    ],
)
def test_values(check, claim):
    assert check(claim, FRUIT).verdict == "proved"


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ('join([red, "aple"], "_") != red_apple', "aple"),
        ('split("red_aple", "_") != [red, apple]', "aple"),
        ('count(split(red, "")) == 3', "not empty"),
        ("count(subsets(worlds, size=-1)) == 0", "negative"),
        ("count(subsets(range(1, 1000), size=500)) > 0", "past the limit"),
    ],
)
def test_mistakes(check, claim, message):
    result = check(claim, FRUIT)
    assert (result.verdict, message in result.message) == ("error", True)


def test_items_that_may_be_equal_are_not_counted(check):
    assert check("count(unique([sqrt(3 + 2 * sqrt(2)), 1 + sqrt(2)])) == 2").verdict == "unknown"
