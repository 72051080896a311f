"""`rsacheck explain`. The numbers are those of the paper's Figure 1, or worked out separately."""

import json
import re

import pytest
import studies
from hypothesis import given, settings
from paths import ROOT

import rsacheck

FINDINGS = ROOT / "findings"
SCALAR = {
    "worlds": ["partial", "total"],
    "lexicon": {"some": ["partial", "total"], "all": ["total"]},
    "prior": {"partial": 1, "total": 3},
}


def lines(result):
    return [" ".join(line.split()) for line in result.output.splitlines()]


@pytest.fixture
def explain(cli, write):
    def explain(claim, *flags, **keys):
        document = {"scene": SCALAR, "findings": {"f": {"claim": claim, **keys}}}
        return cli("explain", f"{write(json.dumps(document))}::f", *flags)

    return explain


def test_figure_1_is_derived_down_to_meanings_and_priors(cli):
    result = cli("explain", f"{FINDINGS}/dresses.yaml::adj_first_for_target")
    assert result.exit_code == 0
    assert {
        "that is, 4/7 > 3/7",
        'S1_word(* | "", R1): each score over their total, 7/6',
        "R3 1/3 score prior(R3) * extension(red, R3) = 1/3 * 1/2 = 1/6",
        "prior(R1) = 1/3, uniform",
        'meaning("red dress", R3) = 1 * 0 = 0, from red * dress',
    } <= set(lines(result))
    assert re.search(r'Empty rows .* zeros: .*L0_word\(\* \| "", object\)', result.output)


def test_each_row_is_derived_once(explain):
    found = lines(explain("L1(partial | some) > L0(partial | some)"))
    assert "that is, 7/16 > 1/4" in found
    assert sum(line.startswith("L0(* | some):") for line in found) == 1
    assert not any("Empty rows" in line for line in found)


def test_at_shows_its_own_settings(explain):
    found = lines(explain("at(S1(all | total), alpha=2) > S1(all | total)"))
    assert "S1(* | total) at alpha = 2: each score over their total, 25/16" in found
    assert "S1(* | total): each score over their total, 7/4" in found


def test_a_refuted_range_is_derived_at_its_counterexample(explain):
    found = lines(explain("S1(all | total) < 0.6", for_all="alpha > 0"))
    assert "Claim (at alpha = 2): S1(all | total) < 0.6" in found
    assert "that is, 16/25 < 0.6" in found


def test_a_part_that_is_never_reached_does_no_harm(explain):
    assert explain("L0(partial | all) == 0 or 1 / L0(partial | all) > 0").exit_code == 0


def test_steps_limits_the_length(explain):
    assert "--steps shows more" in explain("L2(partial | some) > 0", "--steps", 2).output


def test_an_undefined_claim_fails(explain):
    result = explain("1 / L0(partial | all) > 0")
    assert result.exit_code == 2
    assert "division by zero" in result.output


@pytest.mark.parametrize(
    "model", ["scope", "speaker_knowledge", "m_implicature", "hyperbole", "lexical_uncertainty"]
)
def test_models_with_latent_variables_can_be_explained(cli, model):
    path = FINDINGS / "textbook" / f"{model}.yaml"
    name = re.search(r"^findings:\n(?: *#.*\n)*  (\w+):", path.read_text("utf-8"), re.MULTILINE)[1]
    result = cli("explain", f"{path}::{name}", "--steps", 12)
    assert result.exit_code == 0, result.output
    assert "that is, " in result.output


def test_a_distribution_is_shown_whole(write, cli):
    path = write(
        "scene: {worlds: [a, b], lexicon: {p: [a, b]}}\nfindings:\n  f: entropy(L0(* | p)) > 0"
    )
    assert "entropy({a: 1/2 (0.5), b: 1/2 (0.5)})" in cli("explain", f"{path}::f").output


def equations(output):
    """Each step's chain of sides, and each score's."""
    for line in output.splitlines():
        chain = line.partition("  score ")[2] if line.startswith(" ") else line
        if " = " in chain and not re.search("each score over|^Claim|is empty", chain):
            call, _, rest = chain.partition(" = ")
            if " at " not in call:
                sides = [call, *re.split(", (?:from|uniform|the weight)", rest)[0].split(" = ")]
                yield [side for side in sides if "…" not in side and "{" not in side]


@pytest.mark.slow
@settings(max_examples=40)
@given(studies.scenes(), studies.claims())
def test_every_equation_is_true(cli, write, scene, claim):
    path = write(json.dumps({"scene": scene, "findings": {"f": studies.bare(claim)}}))
    result, loaded = cli("explain", path, "--steps", 12), rsacheck.load_scene(scene)
    for sides in equations(result.output if result.exit_code < 2 else ""):
        if sides and " at alpha" not in result.output:
            assert_equal(loaded, sides)


def assert_equal(scene, sides):
    try:
        first, *others = (scene.eval(side.replace("≈", "")) for side in sides)
    except rsacheck.InputError as error:  # a score reads an empty row as zeros, and a claim cannot
        assert "empty" in str(error)
        return
    rounded = any("≈" in side for side in sides)
    assert all(other == pytest.approx(first, rel=0.02 if rounded else 1e-12) for other in others)


@pytest.mark.parametrize(
    "body",
    [
        "1 % p",
        "2 - (p - q) - -q",
        "q^2 + p^-1 + (-q)^p^2",
        "1 / p / (p * q) * p",
        "-(p + q) * -p",
        "(p > q) + (not p > q) + (p < 1 or q > 0 and p > 1)",
        "(1 if p > 1 else p + 1) * 3",
        "at(q * 2, q=-3) - q",
        'meaning("light blue", a) * 3 + meaning(first, a)',
        "sum(p - k for k in [q, p] if k != 0) * max(p, q)",
        "p / expected(q + (w == a) for w in L0(* | blue) if q < 0) + 1",
    ],
)
def test_an_equation_keeps_its_brackets_and_its_sources(cli, write, body):
    scene = {
        "parameters": {"p": "1/3", "q": "-2"},
        "worlds": {"a": {"color": "light blue"}, "b": {"color": "blue", "weight": "light"}},
        "lexicon": {"first": "[a] + []"},
        "define": {"f(x)": body},
    }
    path = write(json.dumps({"scene": scene, "findings": {"f": "f(1) != 1000"}}))
    found = list(equations(cli("explain", path).output))
    assert len(found[0]) > 2
    for sides in found:
        assert_equal(rsacheck.load_scene(scene), sides)


def test_the_cost_is_that_of_the_scene_that_is_read(cli, write):
    other = {"extends": "main.yaml", "define": {"cost(u)": 100}}
    write(json.dumps({**SCALAR, "cost": 1}), "main.yaml")
    findings = {"f": "cost(some) < other.cost(some)"}
    path = write(
        json.dumps({"scene": "main.yaml", "scenes": {"other": other}, "findings": findings})
    )
    assert {"cost(some) = 1", "other.cost(some) = 100"} <= set(lines(cli("explain", path)))
