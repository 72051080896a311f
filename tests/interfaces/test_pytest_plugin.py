"""The pytest plugin, in a pytest of its own."""

import json
import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from repositories import AWKWARD

pytestmark = pytest.mark.slow


@pytest.fixture
def run(tmp_path):
    def run(*arguments):
        command = [sys.executable, "-m", "pytest", "-p", "rsacheck.interfaces.pytest_plugin", "-v"]
        done = subprocess.run(
            [*command, "--junit-xml=out.xml", *arguments],
            cwd=tmp_path,
            env={**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": ""},
            capture_output=True,
            text=True,
        )
        cases = ElementTree.parse(tmp_path / "out.xml").iter("testcase")
        return done, {case.get("name"): [child.tag for child in case] for case in cases}

    return run


def test_only_when_asked(run, write):
    write("findings: {f: 1 < 2, g: 1 > 2}")
    assert run()[0].returncode == pytest.ExitCode.NO_TESTS_COLLECTED
    write("[pytest]\nrsacheck = true\n", "pytest.ini")
    done, cases = run("findings.yaml::f")
    assert (done.returncode, cases) == (0, {"f": []})


def test_one_test_a_finding(run, write):
    write("""
        findings:
          good: 1 < 2
          control: {claim: 1 > 2, expect: refuted}
          bad: 1/3 > 1/2
          broken: nonesuch > 1
    """)
    write("findings: [", "unreadable.yaml")
    write("description: 'Act one, scene: two'\nworlds: [a]\nlexicon: {x: [a]}", "scene.yaml")
    write("services: {}", "compose.yaml")
    done, cases = run("--rsacheck")
    failed = {name: ["failure"] for name in ("bad", "broken", "(file)")}
    assert cases == {"good": [], "control": [], **failed}
    assert "3 failed, 2 passed" in done.stdout
    assert "claim: 1/3 > 1/2" in done.stdout


def test_text_stays_text(run, write):
    write(json.dumps({"findings": {text: {"says": text, "claim": "1 > 2"} for text in AWKWARD}}))
    done, _ = run("--rsacheck")
    assert f"{len(AWKWARD)} failed" in done.stdout
    assert not [line for line in done.stdout.splitlines() if line.lstrip().startswith("::")]
    assert "\x07" not in done.stdout


GOOD = "findings: {f: 1 < 2}"
SKIPPED = """
    optional: true
    scene: {language_models: {lm: {kind: transformers, model: gpt2}}}
    findings: {f: 'lm("b" | "a") > 0'}
"""
# What stands in a folder, and whether that passes.
FOLDERS = {
    "a scene": ({"a.yaml": GOOD, "b.yaml": "worlds: [a]", "notes.txt": "?"}, True),
    "hidden files": ({"a.yaml": GOOD, ".b.yaml": "", ".old/b.yaml": ""}, True),
    "emptied": ({"a.yaml": GOOD, "b.yaml": ""}, False),
    "commented out": ({"a.yaml": GOOD, "b.YML": "# findings: {f: 1 < 2}"}, False),
    "capitals": ({"a.yaml": GOOD, "b.yaml": "Findings: {f: 1 < 2}"}, False),
    "no heading": ({"a.yaml": GOOD, "deep/b.yaml": "f: 1 < 2"}, False),
    "a list": ({"a.yaml": GOOD, "b.yaml": "- 1 < 2"}, False),
    "false in build": ({"a.yaml": GOOD, "build/b.yaml": "findings: {f: 1 > 2}"}, False),
    "only in build": ({"build/b.yaml": GOOD}, True),
    "a link to nowhere": ({"a.yaml": GOOD, "b.yaml": None}, False),
    "only a scene": ({"b.yaml": "worlds: [a]"}, False),
    "only skips": ({"a.yaml": SKIPPED}, False),
    "a skip": ({"a.yaml": GOOD, "b.yaml": SKIPPED}, True),
}


@pytest.mark.parametrize("kind", FOLDERS)
def test_pytest_and_verify_agree(cli, run, write, tmp_path, monkeypatch, kind):
    files, passes = FOLDERS[kind]
    for name, text in files.items():
        if text is None:
            (tmp_path / "claims" / name).symlink_to("absent")
        else:
            write(text, f"claims/{name}")
    write("import sys; sys.modules['torch'] = None", "conftest.py")
    monkeypatch.setitem(sys.modules, "torch", None)
    assert (cli("verify", tmp_path / "claims").exit_code == 0) == passes
    assert run("--rsacheck", "claims")[0].returncode == (0 if passes else 1)


def test_a_folder_without_findings_fails_beside_another(run, write):
    write(GOOD, "claims/a.yaml")
    write("worlds: [a]", "scenes/a.yaml")
    write("def test_it(): pass", "tests/test_it.py")
    assert run("--rsacheck", "claims", "tests")[0].returncode == 0
    assert run("--rsacheck", "claims", "scenes")[0].returncode == 1


def test_pytests_own_choices_still_count(run, write):
    write(GOOD, "claims/a.yaml")
    write("findings: {wrong: 1 > 2}", "claims/build/b.yaml")
    for choice in ("--ignore=claims/build", "--ignore-glob=*/b.yaml", "-knot wrong"):
        done, cases = run("--rsacheck", "claims", choice)
        assert (done.returncode, cases) == (0, {"f": []})


def test_a_whole_project_has_other_yaml_but_no_damaged_findings(run, write):
    write("[pytest]\nrsacheck = true\n", "pytest.ini")
    for name in ("a.yaml", "claims/a.yaml"):
        write(GOOD, name)
    for name in ("compose.yaml", "deploy/compose.yaml"):
        write("services: {}", name)
    assert run()[0].returncode == run(".")[0].returncode == 0
    write("", "emptied.yaml")
    write("Findings: {f: 1 < 2}", "capitals.yaml")
    write("f: 1 < 2", "claims/no_heading.yaml")
    assert "3 failed, 2 passed" in run()[0].stdout
