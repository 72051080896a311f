"""Slips that people make, each with the fix that its message must name."""

import pytest

SCENE = "scene:\n  worlds: [0, 1, 2, 3]\n  lexicon: {some: w > 0, all: [3], none: [0]}\n"


@pytest.mark.parametrize(
    ("scene", "finding", "fix"),
    [
        (SCENE.replace("[3]", "3"), "1 < 2", "write [3]"),
        (SCENE.replace("[0]", "0"), "1 < 2", "write [0]"),
        (SCENE.replace("[3]", "{2, 3}"), "1 < 2", "goes in [ ]"),
        (SCENE + "  alpha: 2\n", "1 < 2", "under parameters"),
        (SCENE + "  prior: uniform\n", "1 < 2", "leave the prior out"),
        (SCENE + "  cost: length(u)\n", "1 < 2", "variable is word"),
        (SCENE, "len(worlds) == 4", '"count"'),
        (SCENE, "ln(2) > 0", '"log"'),
        (SCENE, "2 alpha > 0", "write *"),
        (SCENE, "S₁(some | 1) > 0", "write 1"),
        (SCENE, "alpha > 0,5", "with a point"),
        (SCENE, "L1(1 | some) > 0 for all alpha > 0", "for_all:"),
        (SCENE, "{claim: alpha > 0, with: {alpha:2}}", "space after the colon"),
        (SCENE, "{claim: alpha > 0, for_all: alpha = 1}", '"alpha > 0"'),
    ],
)
def test_the_message_names_the_fix(write, cli, scene, finding, fix):
    result = cli("verify", write(f"{scene}findings:\n  f: {finding}\n"))
    assert result.exit_code == 2
    assert fix in result.output


@pytest.mark.parametrize("degree", ["1", "1/2", "3 * true"])
def test_an_unambiguous_degree_holds_in_every_world(check, degree):
    scene = {"worlds": [0, "1/2", 1, 3], "lexicon": {"thing": degree}}
    assert check("L0(3 | thing) == 1/4", scene).verdict == "proved"


def test_running_out_of_time_in_a_scene_is_unknown(write, cli):
    path = write("scene: {worlds: 'range(0, 99)'}\nfindings: {f: 1 < 2}")
    assert cli("verify", path, "--timeout", "1e-9").exit_code == 3
