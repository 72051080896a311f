"""A finding's `scene` says whose its bare names are."""

import json

import pytest

import rsacheck


def scene(size, **more):
    worlds = {"part": {"size": size}, "whole": {"size": 9}}
    lexicon = {"some": ["part", "whole"], "all": ["whole"]}
    return {"parameters": {"alpha": size}, "worlds": worlds, "lexicon": lexicon, **more}


SCENES = {"one": scene(1, define={"only_here": 5}), "two": scene(2)}


@pytest.fixture
def verdict(write):
    def verdict(claim, chosen, scenes=SCENES, **keys):
        findings = {"f": {"claim": claim, "scene": chosen, **keys}}
        file = write(json.dumps({"scene": scene(3), "scenes": scenes, "findings": findings}))
        return rsacheck.verify(file).findings[0].verdict

    return verdict


@pytest.mark.parametrize(
    "claim",
    [
        "alpha == 2 and S1(all | whole) == 4/5 and one.S1(all | whole) == 2/3",
        "part.size == 2 and min(w.size for w in worlds) == 2",
        "min(w.size for w in one.worlds) == 1 and at(S1(all | whole), alpha=1) < alpha / 2",
    ],
)
def test_bare_names_are_the_chosen_scenes(verdict, claim):
    assert (verdict(claim, "two"), verdict(claim, "one")) == ("proved", "refuted")


def test_another_scenes_name_is_not_borrowed(verdict):
    assert [verdict("only_here == 5", each) for each in SCENES] == ["proved", "error"]


def test_the_scene_must_exist_and_be_sound(verdict):
    scenes = SCENES | {"broken": {"worlds": ["a"], "lexicon": {"x": ["b"]}}}
    found = [verdict("alpha > 0", each, scenes) for each in ("too", "broken", "two")]
    assert found == ["error", "error", "proved"]


def test_over_a_range_and_in_all_scenes(verdict):
    assert verdict("S1(all | whole) > 1/2", "two", for_all="alpha > 0") == "proved"
    scenes = {"plain": scene(1), "odd": {"agents": {"L0(w | u)": 1}}}
    law = "all(L0(w | u) == 0 for u in utterances for w in worlds if meaning(u, w) == 0)"
    bounds = {"worlds": 2, "words": 2, "utterances": 2, "length": 1}
    bounds["assume"] = "all(any(meaning(u, w) > 0 for w in worlds) for u in utterances)"
    assert [verdict(law, each, scenes, for_scenes=bounds) for each in scenes] == [
        "proved",
        "refuted",
    ]
