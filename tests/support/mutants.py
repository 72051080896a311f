"""Running `rsacheck mutate`, and holding its report to `verify` on files edited here."""

import json
from pathlib import Path

from click.testing import CliRunner

import rsacheck
from rsacheck.interfaces.cli.main import program

SCALAR = """
    scene:
      worlds: [few, most]
      lexicon:
        some: [few, most]
        every: [most]
    findings:
      implicature: L1(few | some) == 3/4
"""


def mutate(*arguments):
    """The JSON report, with its `status`, and with `all` the changes, counted or not."""
    result = CliRunner().invoke(program, ["mutate", "-j1", "--format=json", *map(str, arguments)])
    report = json.loads(result.stdout)
    assert report["total"] == len(report["mutants"])
    assert report["caught"] == sum(bool(each["caught_by"]) for each in report["mutants"])
    return {**report, "status": result.exit_code, "all": report["mutants"] + report["not_counted"]}


def one(report, words):
    [mutant] = [each for each in report["all"] if words in each["change"]]
    return mutant


def edited(mutant):
    lines = Path(mutant["file"]).read_text(encoding="utf-8-sig").splitlines(keepends=True)
    start = len("".join(lines[: mutant["line"] - 1])) + mutant["column"] - 1
    text = "".join(lines)
    assert text[start:].startswith(mutant["before"])
    return text[:start] + mutant["after"] + text[start + len(mutant["before"]) :]


def assert_verify_agrees(report, *paths):
    assert report["all"]
    for mutant in report["all"]:
        file = Path(mutant["file"])
        original = file.read_bytes()
        file.write_text(edited(mutant), encoding="utf-8")
        run = rsacheck.verify(*paths)
        file.write_bytes(original)
        failed = [(each.file, each.name) for each in run.findings if each.surprising]
        assert [(each["file"], each["name"]) for each in mutant["findings"]] == failed, mutant
        statuses = {"caught": (1, 2), "error": (2,), "undecided": (0, 3), "no_effect": (0, 2)}
        assert run.exit_status in statuses.get(mutant["outcome"], (0,)), mutant
