"""Dale and Reiter's algorithms, against their definitions over sets."""

import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from paths import ROOT

import rsacheck

SCENES = ROOT / "scenes"
VALUES = {"colour": ["red", "blue"], "size": ["big", "small"], "type": ["cup", "mug", "jar"]}
THINGS = st.fixed_dictionaries({name: st.sampled_from(each) for name, each in VALUES.items()})


@settings(max_examples=60)
@given(st.lists(THINGS, min_size=1, max_size=5), st.permutations(list(VALUES)))
def test_the_algorithms_meet_their_definitions(things, order):
    scene = rsacheck.load_scene({"worlds": {f"t{i}": thing for i, thing in enumerate(things)}})
    own = [things[0][name] for name in order]

    def left(values):
        return sum(set(values) <= set(thing.values()) for thing in things[1:])

    def run(function):
        return scene.eval(f"{function}(t0, [{', '.join(order)}])")

    # The values that were passed over rule out nothing more, so they may as well be counted.
    assert run("incremental_algorithm") == [
        value for i, value in enumerate(own) if left(own[: i + 1]) < left(own[:i])
    ]
    greedy = []
    while left(greedy) > left(own):
        greedy.append(min(own, key=lambda value: left([*greedy, value])))
    assert run("greedy_heuristic") == greedy
    every = [list(each) for size in range(4) for each in itertools.combinations(own, size)]
    good = [each for each in every if not left(each)]
    assert run("full_brevity") == [each for each in good if len(each) == len(good[0])]
    for each in every:
        assert scene.eval(f"distinguishes([{', '.join(each)}], t0)") == (each in good)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("incremental_algorithm(first, [type, colour, size])", ["dog", "black"]),
        ("incremental_algorithm(third, [type, colour])", ["cat"]),
        ("incremental_algorithm(second, [colour, type], head=type)", ["white", "dog"]),
        ("incremental_algorithm(third, [type], head=type)", ["cat"]),
        ("full_brevity(third, [type, size])", [["cat"], ["siamese"]]),
        ("distinguishes([siamese], third)", True),
        ("distinguishes([white], first)", False),
        # Nothing tells the first from the third but its type.
        ("incremental_algorithm(first, [size, colour])", ["small"]),
        ("greedy_heuristic(first, [size, colour])", ["small"]),
        ("full_brevity(first, [size, colour])", []),
    ],
)
def test_the_kennel(expression, expected):
    assert rsacheck.load_scene(SCENES / "kennel.yaml").eval(expression) == expected


def test_a_specific_value_is_judged_against_the_distractors_still_left():
    worlds = {
        "toy": {"type": ["dog", "chihuahua"], "size": "small"},
        "gundog": {"type": ["dog", "spaniel"], "size": "large"},
        "mouser": {"type": ["cat", "siamese"], "size": "small"},
    }
    scene = rsacheck.load_scene({"worlds": worlds})
    assert scene.eval("incremental_algorithm(toy, [type, size])") == ["chihuahua"]
    assert scene.eval("incremental_algorithm(toy, [size, type])") == ["small", "dog"]


def test_a_value_of_two_attributes_is_not_read_as_both():
    worlds = {
        "a": {"body": "red", "trim": "red"},
        "b": {"body": "red", "trim": "blue"},
        "c": {"body": "blue", "trim": "red"},
    }
    scene = rsacheck.load_scene({"worlds": worlds})
    assert scene.eval("distinguishes([red, red], a)") is True
    assert scene.eval("distinguishes(incremental_algorithm(a, [body]), a)") is False
    del worlds["c"]
    with pytest.raises(rsacheck.InputError, match="several attributes"):
        rsacheck.load_scene({"worlds": worlds}).eval("distinguishes([red], a)")


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("incremental_algorithm(first, [dog])", "not an attribute"),
        ("incremental_algorithm(first, [size], head=dog)", "not an attribute"),
        ("greedy_heuristic(first, size)", "expected a list"),
        ("full_brevity(dog, [size])", "worlds"),
        ("distinguishes([size], first)", "not an attribute value"),
    ],
)
def test_bad_calls(expression, message):
    with pytest.raises(rsacheck.InputError, match=message):
        rsacheck.load_scene(SCENES / "kennel.yaml").eval(expression)
