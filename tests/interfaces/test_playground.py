"""The answers to the page's requests. `test_playground_page.py` tests the page, in Chromium."""

import json
import sys

import pytest
from paths import ROOT

from rsacheck.interfaces.playground import examples, requests

# S1(some | 3) = 1 / (1 + 3^alpha), so L1(3 | some) = 1 / (3 + 2 * 3^alpha).
SCENE = "worlds: [0, 1, 2, 3]\nlexicon: {none: [0], some: w > 0, all: [3]}\n"
FINDINGS = """scene: scene.yaml
findings:
  strong: L1(3 | some) < 1/21
  own: {claim: L1(3 | some) == 1/9, with: {alpha: 1}}
  ranged: {claim: L1(3 | some) < 1/5, for_all: alpha > 0}
"""
COOKIES = {"scene.yaml": SCENE, "findings.yaml": FINDINGS}


@pytest.fixture
def ask(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def ask(question, files=COOKIES, moved=None, seconds=30, **more):
        model = {"files": files, "recent": [*files], "moved": moved or {}}
        request = {"question": question, "model": model, "seconds": seconds, **more}
        return json.loads(requests.answer(json.dumps(request), str(tmp_path / "model")))

    return ask


def test_an_open_scene_is_checked_by_its_findings_file(ask):
    outline = ask("outline")
    assert (outline["file"], outline["findings"]) == ("findings.yaml", ["strong", "own", "ranged"])


def test_the_open_file_is_never_passed_over(ask):
    child = {"child.yaml": "extends: scene.yaml\nprior: {0: 1, 1: 1, 2: 1, 3: 2}", **COOKIES}
    assert ask("outline", child)["file"] == "child.yaml"
    assert ask("tables", child, scene=0)["tables"][0]["rows"][1][4][1] == 0.5
    slip = ask("outline", {"mine.yaml": "Findings: {f: 1 == 2}", **COOKIES})["failure"]
    assert 'did you mean "findings"' in slip["message"]
    assert ask("outline", {"mine": FINDINGS, **COOKIES})["failure"]["file"] == "mine"


def test_an_open_table_is_checked_with_the_scene_that_reads_it(ask):
    files = {"t.csv": "a,b\nx,2\n", "scene.yaml": SCENE + "data: {rows: t.csv}"}
    assert ask("outline", files)["file"] == "scene.yaml"


def test_a_slider_is_a_with_that_the_finding_overrides(ask):
    assert ask("verdict", finding=0)["verdict"] == "refuted"
    moved = [ask("verdict", moved={"alpha": "3"}, finding=number) for number in range(3)]
    assert [(each["verdict"], each["conditions"]) for each in moved] == [
        ("proved", "with alpha = 3"),
        ("proved", "with alpha = 1"),
        ("proved", "for all alpha > 0"),
    ]
    assert moved[0]["values"]["L1(3 | some)"]["exact"] == "1/57"


def test_a_slider_of_a_parameter_that_is_gone_changes_nothing(ask):
    assert ask("verdict", moved={"greed": "3"}, finding=0)["conditions"] is None


def test_levels_and_sizes_move_by_whole_steps(ask):
    scene = """
        parameters: {size: 3, depth: 2, noise: 0.2, kind: plain}
        worlds: range(1, size)
        lexicon: {plain: 1 - noise}
        define: {last: "L{depth}(1 | kind)"}
    """
    sliders = ask("outline", {"scene.yaml": scene})["sliders"]
    steps = {each["name"]: each["scale"] and each["scale"][3] for each in sliders}
    assert steps == {"alpha": 0.1, "size": 1, "depth": 1, "noise": 0.01, "kind": None}


def test_the_bar_of_a_region(ask):
    parts = ask("region", moved={"alpha": "7"}, finding=0, over="0 < alpha <= 10")["parts"]
    solid = [each for each in parts if each["verdict"] != "crossing"]
    assert [each["verdict"] for each in solid] == ["refuted", "proved"]
    assert solid[1]["from"] == pytest.approx(0.2)  # where 3^alpha = 9


def test_tables_follow_the_sliders(ask):
    tables = ask("tables", {"scene.yaml": SCENE}, {"alpha": "2"}, scene=0)["tables"]
    speaker = next(each for each in tables if each["head"] == "S1(u | w)")
    assert [probability for _, probability in speaker["rows"][3][1:]] == [0, 0.1, 0.9]


@pytest.mark.parametrize("findings", [FINDINGS, "scene: scene.yaml"])
def test_an_error_has_its_place(ask, findings):
    files = {"findings.yaml": findings, "scene.yaml": SCENE + "priro: 1\n"}
    [problem] = ask("outline", files)["problems"]
    assert (problem["file"], problem["line"], problem["width"]) == ("scene.yaml", 3, 5)


@pytest.mark.parametrize("name", ["../out.yaml", "a/../../out.yaml", "{}/out.yaml", "", "a\0.yaml"])
def test_no_file_is_written_outside_the_folder(ask, tmp_path, name):
    assert "failure" in ask("outline", {name.format(tmp_path): SCENE})
    assert not (tmp_path / "out.yaml").exists()


def test_a_model_is_read_again_after_one_that_failed(ask):
    ask("outline")
    assert "failure" in ask("outline", {"findings.yaml": "findings: ["})
    assert ask("verdict", finding=1)["verdict"] == "proved"


def test_a_limit_gives_no_verdict(ask):
    claim = "findings: {f: 'sum((i * j) % 7 for i in range(1, 10^6) for j in range(1, 10^6)) > 0'}"
    assert ask("verdict", {"f.yaml": claim}, seconds=0.1, finding=0) == {
        "elsewhere": "This is too large for a browser."
    }


def test_a_missing_package_is_named(ask, monkeypatch):
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    monkeypatch.delitem(sys.modules, "rsacheck.files.reading.tables.workbooks", raising=False)
    monkeypatch.delattr("rsacheck.files.reading.tables.workbooks", raising=False)
    files = {"scene.yaml": "data: {rows: rows.xlsx}", "rows.xlsx": "PK\3\4"}
    assert "Workbooks need openpyxl" in ask("outline", files)["elsewhere"]


def test_every_step_of_the_tutorial_has_all_its_files(ask):
    steps = [*examples.tutorial_steps((ROOT / "docs" / "tutorial.md").read_text())]
    assert len({step["title"] for step in steps}) == len(steps) > 5
    for step in steps:
        assert ask("outline", step["files"])["problems"] == []
