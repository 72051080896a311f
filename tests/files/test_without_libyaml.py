"""A PyYAML that was built without libyaml gives the same results."""

import subprocess
import sys

import pytest
from paths import ROOT

PROGRAM = """
import sys
sys.modules["yaml._yaml"] = None
import yaml
assert not yaml.__with_libyaml__
from rsacheck.__main__ import main
main()
"""


def without_libyaml(*arguments):
    command = [sys.executable, "-c", PROGRAM, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


@pytest.mark.slow
def test_the_same_report(cli):
    arguments = "verify", ROOT / "findings/dresses.yaml", ROOT / "tests/cases/core", "--format=json"
    done = without_libyaml(*arguments)
    assert (done.returncode, done.stdout) == (0, cli(*arguments).stdout)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("findings: [", "not valid YAML"),
        ("findings:\n\tf: 1 < 2", "tabs"),
        ("findings: {f: 1 < 2}\0", "control character"),
        (r'findings: {"\ud800": 1 < 2}', "escape"),
        (r'findings: {"\UFFFFFFFF": 1 < 2}', "escape"),
        ("findings: " + "[" * 5000, "100 levels"),
    ],
    ids=range(6),
)
def test_the_same_refusals(cli, write, text, message):
    path = write(text)
    done, result = without_libyaml("verify", path), cli("verify", path)
    assert done.returncode == result.exit_code == 2
    assert message in done.stdout and message in result.stdout


def test_a_saved_scene_reads_back(cli, write, tmp_path):
    path = write("""
        scene:
          domains: {pairs: {[1, 2]: {size: 3}}}
        findings:
          f: {claim: count(worlds) < 2, for_scenes: {worlds: 2, words: 2, utterances: 2, length: 1}}
    """)
    assert without_libyaml("explore", path, "--save", tmp_path / "s.yaml").returncode == 1
    shown = cli("eval", tmp_path / "s.yaml", "[count(worlds), pairs[0].size]").stdout
    assert shown == "[2, 3]\n"
