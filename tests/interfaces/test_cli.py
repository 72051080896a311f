"""`verify`, `eval` and `show`. The numbers are those of the paper's Figure 1."""

import csv
import json
import subprocess
import sys

import pytest
from paths import ROOT

DRESSES = ROOT / "scenes" / "dresses.yaml"
FIRST_WORD = 'S1_word(* | "", R1)'
HOLDS = 'S1_word(red | "", R1) > S1_word(dress | "", R1)'
CLAIMS = {
    "holds": HOLDS,
    "fails": "all(L0(w | dress) > 0 for w in worlds)",
    "typo": "S1(dres | R1) > 0",
    # A true tie, between nested radicals that the normal form does not relate.
    "open": "(20 + 14 * sqrt(2))^(1/3) + (20 - 14 * sqrt(2))^(1/3) == 4",
}


@pytest.fixture
def findings(write):
    def findings(*names, file="findings.yaml"):
        entries = "".join(f"  {name}: {CLAIMS[name]}\n" for name in names)
        return write(f"scene: {json.dumps(str(DRESSES))}\nfindings:\n{entries}", file)

    return findings


def names(result):
    return [finding["name"] for finding in json.loads(result.stdout)["findings"]]


@pytest.mark.parametrize(
    ("chosen", "status"),
    [
        ("holds", 0),
        ("holds fails", 1),
        ("holds open", 3),
        ("open fails", 1),
        ("fails typo open", 2),
    ],
)
def test_exit_status(cli, findings, chosen, status):
    assert cli("verify", findings(*chosen.split())).exit_code == status


@pytest.mark.parametrize(
    "arguments",
    [
        ["verify"],
        ["verify", "absent.yaml"],
        ["verify", DRESSES],
        ["verify", ROOT / "findings", "--format", "yaml"],
        ["eval", DRESSES, "1/0"],
        ["eval", DRESSES, "1", "--with", "alpah=2"],
        ["eval", DRESSES, "1", "--with", "alpha"],
        ["show", "absent.yaml"],
    ],
)
def test_bad_usage_exits_2(cli, arguments):
    result = cli(*arguments)
    assert result.exit_code == 2
    assert "Traceback" not in result.output


def test_a_fault_of_our_own_exits_4(cli, findings, monkeypatch):
    monkeypatch.setattr("rsacheck.provers.checking.runs.check", lambda *_, **__: 1 / 0)
    assert cli("verify", findings("holds")).exit_code == 4


def test_a_passing_finding_is_one_line_with_its_numbers(cli, findings):
    lines = cli("verify", findings("holds")).stdout.splitlines()
    assert any("holds" in line and "4/7 (0.571) > 3/7 (0.429)" in line for line in lines)


def test_a_failing_finding_shows_its_place_claim_and_bindings(cli, findings):
    output = cli("verify", findings("holds", "fails")).stdout
    assert "findings.yaml:4" in output
    assert CLAIMS["fails"] in output
    assert "w = R3" in output


def test_an_error_points_at_the_typo(cli, findings):
    output = cli("verify", findings("typo")).output
    assert "findings.yaml:3:12" in output
    assert 'did you mean "dress"?' in output
    lines = output.splitlines()
    place = next(n for n, line in enumerate(lines) if CLAIMS["typo"] in line)
    assert lines[place + 1].index("^") == lines[place].index("dres")


def test_json_is_one_document(cli, findings, write):
    path, broken = findings("holds"), write("findings:\n  f: [", "broken.yaml")
    result = cli("verify", broken, path, "--format", "json")
    document = json.loads(result.stdout)
    assert (result.exit_code, document["version"]) == (2, 1)
    expected = {
        "file": str(path),
        "line": 3,
        "name": "holds",
        "verdict": "proved",
        "ok": True,
        "method": "exact",
        "message": None,
        "counterexample": None,
    }
    [finding], [error] = document["findings"], document["errors"]
    assert {key: finding[key] for key in expected} == expected
    assert finding["values"]['S1_word(red | "", R1)'] == {"exact": "4/7", "approx": 4 / 7}
    assert error["file"] == str(broken)
    assert {"line", "column", "message"} <= error.keys()


def test_choosing_findings(cli, findings):
    path = findings("holds", "fails")
    assert names(cli("verify", path, "-k", "old", "--format", "json")) == ["holds"]
    assert names(cli("verify", f"{path}::fails", "--format", "json")) == ["fails"]
    assert cli("verify", path, "-k", "absent").exit_code == 2
    misspelt = cli("verify", f"{path}::hold")
    assert misspelt.exit_code == 2
    assert 'did you mean "holds"' in misspelt.output


def test_folders_are_searched_and_left_as_they_were(cli, findings, write, tmp_path):
    assert cli("verify", tmp_path).exit_code == 2
    findings("holds", file="a.yaml")
    findings("fails", file="deep/er/b.yml")
    write("worlds: [a]", "scene.yaml")
    write("not: [yaml", "notes.txt")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    result = cli("verify", tmp_path, "--format", "json")
    assert (result.exit_code, names(result)) == (1, ["holds", "fails"])
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before


def test_the_program_proves_figure_1():
    command = [sys.executable, "-m", "rsacheck", "verify", "findings/dresses.yaml"]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8")
    assert (run.returncode, run.stderr) == (0, "")
    assert "1/2 (0.5) = 1/2 (0.5)" in run.stdout.replace("==", "=")
    assert "3/7 (0.429) > 8/21 (0.381)" in run.stdout
    assert "\x1b" not in run.stdout


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (['S1("red dress" | R1)'], {"exact": "1/2", "approx": 0.5}),
        (['S1("red dress" | R1)', "--with", "alpha=2"], {"exact": "2/3", "approx": 2 / 3}),
        (["sqrt(2)"], {"exact": None, "approx": 2**0.5}),
        (["-sqrt(4)"], {"exact": "-2", "approx": -2}),
    ],
)
def test_eval_as_json(cli, arguments, expected):
    result = cli("eval", DRESSES, *arguments, "--format", "json")
    assert json.loads(result.stdout) == {"value": expected}


def test_a_distribution_in_every_format(cli):
    def printed(style):
        return cli("eval", DRESSES, FIRST_WORD, "--format", style).stdout

    expected = [("dress", "3/7"), ("red", "4/7"), ("object", "0"), ("STOP", "0")]
    entries = json.loads(printed("json"))["distribution"]
    assert [(each["outcome"], each["value"]["exact"]) for each in entries] == expected
    rows = csv.DictReader(printed("csv").splitlines())
    assert [(row["outcome"], row["exact"]) for row in rows] == expected
    assert [tuple(line.split()[:2]) for line in printed("text").splitlines()] == expected
    assert r"red & $\frac{4}{7}$" in printed("latex")


@pytest.mark.parametrize("style", ["text", "json", "csv", "latex"])
@pytest.mark.parametrize(
    "expression",
    ["true", "red", "[]", "[1, [pi]]", "grid(a=[1])", "log(0)", "10^5000", "exp(-5000)"],
)
def test_every_kind_of_value_prints(cli, expression, style):
    result = cli("eval", DRESSES, expression, "--format", style)
    assert result.exit_code == 0, result.output
    assert result.stdout.strip()


def test_latex_escapes_names(cli, write):
    scene = write("worlds: [a_1, 50%]\nlexicon: {x: 1}")
    output = cli("eval", scene, "L0(* | x)", "--format", "latex").stdout
    assert r"a\_1" in output
    assert r"50\%" in output


def test_show_has_equations_tables_and_the_tree(cli):
    lines = [" ".join(line.split()) for line in cli("show", DRESSES).stdout.splitlines()]
    assert "L0(w | u) ∝ prior(w) * meaning(u, w)" in lines
    assert "R1 1/4 (0.25) 1/2 (0.5) 1/4 (0.25)" in lines
    assert "└─ red 4/7 (0.571)" in lines


def test_show_has_the_equations_in_force(cli, write):
    scene = write("worlds: [a]\nlexicon: {x: [a], y: []}\nagents:\n  L0(w | u): meaning(u, w)")
    result = cli("show", scene)
    assert result.exit_code == 0
    assert "prior(w) * meaning" not in result.stdout
    assert "empty" in result.stdout
