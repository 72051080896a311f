"""`region` on a file or a folder. By hand, S1(all | total) is 2^a / (2^a + 1)."""

import json

import pytest

import rsacheck

STUDY = """
scene:
  parameters: {alpha: 2, price: 0}
  worlds: [partial, total]
  lexicon: {some: [partial, total], all: [total]}
  cost: {all: price}
findings:
  firm: S1(all | total) > 1/2
  number: S1(all | total) ~= 0.8
  far: [S1(all | total) < 32/33, S1(all | total) ~= 0.8]
  near: {claim: S1(all | total) > 8/9, with: {alpha: 4}}
  literal: L0(total | some) < 1
  control: {claim: S1(all | total) < 1/4, expect: refuted}
  narrowed: {claim: S1(all | total) > 2/3, for_all: alpha > 0, assume: alpha > 1}
"""
OVER = "--over", "1/2 <= alpha <= 8"


def test_the_fragile_findings_come_first(cli, write):
    folder = write(STUDY, "study/one.yaml").parent
    result = cli("region", folder, *OVER, "--format", "json")
    findings = json.loads(result.stdout)["findings"]
    stretches = {
        each["name"]: [(part["to"]["approx"], part["verdict"]) for part in each["intervals"]]
        for each in findings
    }
    assert [*stretches.items()] == [
        ("near", [(3, "refuted"), (8, "proved")]),
        ("far", [(5, "proved"), (8, "refuted")]),
        ("firm", [(8, "proved")]),
        ("control", [(8, "refuted")]),
        ("narrowed", [(1, "excluded"), (8, "proved")]),
    ]
    assert [each["setting"]["approx"] for each in findings[:2]] == [4, 2]
    assert (result.exit_code, findings[0]["file"]) == (0, str(folder / "one.yaml"))


def test_the_bars_and_their_figure(cli, write, tmp_path):
    pytest.importorskip("matplotlib")
    result = cli("region", write(STUDY), *OVER, "--plot", tmp_path / "bars.svg")
    near = result.stdout.splitlines()[1]
    assert near.split() == ["near", "░" * 13 + "│████◆" + "█" * 21, "flips", "at", "3"]
    assert "2 left out" in result.stdout
    assert (tmp_path / "bars.svg").read_text().startswith("<?xml")


def test_one_broken_finding_does_not_hide_the_others(cli, write):
    result = cli("region", write(STUDY + "  broken: S1(al | total) > 0\n"), *OVER)
    assert result.exit_code == 2
    assert "flips at 5" in result.stdout
    assert '"al"' in result.stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [((), "need one range"), (("--over", "alpah > 0"), 'did you mean "alpha"')],
)
def test_a_bad_range(cli, write, options, message):
    result = cli("region", write(STUDY), *options)
    assert result.exit_code == 2
    assert message in result.output


def test_an_inequality_among_cases_gets_a_bar(write):
    scene = 'scene: {define: {"small(k)": {1: alpha < 2}}}\nfindings: {f: small(1), g: alpha > 0}'
    parts = rsacheck.region(write(scene), over="0 < alpha < 4").parts
    assert [each.verdict for each in parts if each.name == "f"] == ["proved", "refuted"]
