"""The pytest plugin, in a pytest of its own."""

import json
import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from repositories import AWKWARD


@pytest.fixture
def run(tmp_path):
    def run(*arguments):
        command = [sys.executable, "-m", "pytest", "-p", "rsacheck.pytest_plugin", "-v"]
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
