"""A verdict and its numbers depend on nothing but the finding and its scenes."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from studies import bare, claims, own_entries, scenes

import rsacheck

few = settings(max_examples=25)
several_claims = st.lists(claims(), min_size=2, max_size=4)


def numbers(finding):
    """Without the names of the values, which a rewriting changes."""
    shown = {(each.exact, each.approx) for each in finding.values.values()}
    return finding.verdict, finding.method, finding.margin, shown


def named(texts, **keys):
    return {f"f{place}": {"claim": bare(text), **keys} for place, text in enumerate(texts)}


@pytest.fixture
def results(write):
    def results(document, **options):
        report = rsacheck.verify(write(json.dumps(document)), **options)
        assert not report.errors
        return {finding.name: numbers(finding) for finding in report.findings}

    return results


@pytest.mark.slow
@few
@given(scenes(), several_claims, st.randoms())
def test_the_order_of_findings(results, scene, texts, random):
    findings = list(named(texts).items())
    shuffled = dict(random.sample(findings, len(findings)))
    expected = results({"scene": scene, "findings": dict(findings)})
    assert results({"scene": scene, "findings": shuffled}) == expected


@pytest.mark.slow
@few
@given(scenes(), several_claims)
def test_choosing_one_finding(results, scene, texts):
    document = {"scene": scene, "findings": named(texts)}
    for name, expected in results(document).items():
        assert results(document, keyword=name) == {name: expected}


@pytest.mark.slow
@settings(max_examples=3)
@given(scenes(), st.lists(claims(), min_size=8, max_size=8))
def test_the_number_of_jobs(cli, write, scene, texts):
    path = write(json.dumps({"scene": scene, "findings": named(texts)}))
    alone, shared = (cli("verify", path, "--format", "json", "--jobs", n) for n in (1, 3))
    assert json.loads(shared.stdout) == json.loads(alone.stdout)


@pytest.mark.slow
@few
@given(scenes(), several_claims)
def test_renaming(results, scene, texts):
    document = {"scene": scene, "findings": named(texts)}
    names = {"w1": "zebra", "w2": "ann", "x1": "all", "x2": "é", "noise": "e_2", "bonus": "gain"}
    text = re.sub("|".join(names), lambda match: names[match[0]], json.dumps(document))
    assert results(json.loads(text)) == results(document)


@pytest.mark.slow
@few
@given(scenes(), scenes(), several_claims)
def test_naming_the_scene(results, scene, other, texts):
    expected = results({"scene": scene, "findings": named(texts)})
    findings = named(text.replace("@", "mine.") for text in texts)
    assert results({"scenes": {"mine": scene}, "findings": findings}) == expected
    assert results({"scene": other, "scenes": {"mine": scene}, "findings": findings}) == expected
    assert results({"scene": scene, "scenes": {"b": other}, "findings": named(texts)}) == expected


@pytest.mark.slow
@few
@given(scenes(), several_claims, st.data())
def test_moving_entries_into_a_base(results, write, scene, texts, data):
    base, child = {"description": "A base."}, {"extends": "base.yaml"}
    for key, value in scene.items():
        if key in ("parameters", "define", "agents", "domains"):
            for name, entry in value.items():
                (base if data.draw(st.booleans()) else child).setdefault(key, {})[name] = entry
        else:
            (base if data.draw(st.booleans()) else child)[key] = value
    write(json.dumps(base), "base.yaml")
    findings = named(texts)
    assert results({"scene": child, "findings": findings}) == results(
        {"scene": scene, "findings": findings}
    )


@pytest.mark.slow
@few
@given(scenes(), several_claims, st.sampled_from([{"alpha": "1/2"}, {"k1": "5"}, {"noise": "1"}]))
def test_with_against_editing_the_parameter(results, scene, texts, change):
    edited = {**scene, "parameters": scene["parameters"] | change}
    assert results({"scene": scene, "findings": named(texts, **{"with": change})}) == results(
        {"scene": edited, "findings": named(texts)}
    )


@pytest.mark.slow
@few
@given(scenes(), several_claims, st.sampled_from(["alpha", "noise"]), st.sampled_from(["1/2", "3"]))
def test_a_range_of_one_point(results, scene, texts, name, value):
    ranged = named(texts, for_all=f"{value} <= {name} <= {value}")
    found = results({"scene": scene, "findings": ranged})
    expected = results({"scene": scene, "findings": named(texts, **{"with": {name: value}})})
    for (verdict, _, *shown), (wanted, _, *wanted_shown) in zip(
        found.values(), expected.values(), strict=True
    ):
        assert (verdict, shown) == (wanted, wanted_shown)


TWO_BY_TWO = [
    {"worlds": ["w1", "w2"], "lexicon": {"x1": one, "x2": two}, "utterances": ["x1", "x2"]}
    for one in (["w1"], ["w2"], ["w1", "w2"])
    for two in (["w1"], ["w2"], ["w1", "w2"])
    if len({*one, *two}) == 2
]


@pytest.mark.slow
@few
@given(own_entries(), claims(), st.sampled_from(["", "mine."]))
def test_generated_scenes_against_the_same_written_out(results, own, claim, prefix):
    written = [results({"scene": own | each, "findings": named([claim])}) for each in TWO_BY_TWO]
    verdicts = {each["f0"][0] for each in written}
    assume = f"count({prefix}worlds) == 2 and count({prefix}utterances) == 2"
    bounds = {"worlds": 2, "words": 2, "utterances": 2, "length": 1, "assume": assume}
    document = {"scenes": {"mine": own}} if prefix else {"scene": own}
    findings = named([claim.replace("@", prefix)], for_scenes=bounds)
    [(verdict, *_)] = results(document | {"findings": findings}).values()
    assert verdict in (verdicts - {"proved"} or {"proved"})
