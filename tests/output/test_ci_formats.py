"""The formats for CI, read back by parsers, and the options that must not change results."""

import json
import re
import sys
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from paths import ROOT
from repositories import AWKWARD, commit, enter_dresses, letters

FORMATS = ["text", "json", "junit", "github", "markdown"]
NEURAL = "optional: true\nscene: {language_models: {lm: {kind: transformers, model: gpt2}}}\n"
EASY = "findings: {easy: 1 < 2}"
MIXED = "findings:\n  good: 1 < 2\n  bad: 1 > 2\n  broken: nonesuch > 1\n"


def table(markdown):
    """The text of each cell. The only markup allowed in one is a line break."""
    rows = []
    for token in MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown):
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "inline" and rows:
            assert all(part.type == "text" or part.content == "<br>" for part in token.children)
            rows[-1].append("".join(p.content for p in token.children if p.type == "text"))
    return rows[1:]


def annotations(log):
    """As GitHub's runner reads a log."""
    assert "##[" not in log
    found = []
    for line in re.split("[\r\n]", log):
        if line.lstrip().startswith("::"):
            level, properties, message = re.fullmatch(r"::(\w+) (.*?)::(.*)", line).groups()
            pairs = (pair.split("=", 1) for pair in properties.split(","))
            found.append((level, {key: unquote(value) for key, value in pairs}, unquote(message)))
    return found


@pytest.fixture(params=AWKWARD)
def awkward(request, tmp_path, monkeypatch):
    """One refuted finding, with the text as its file's name, its own name, its says and a word."""
    enter_dresses(tmp_path, monkeypatch)
    text = request.param
    file = Path(re.sub("[/\0]", "", text) + ".yaml")
    scene = {"worlds": ["a"], "lexicon": {re.sub(r"[\s\0]", "", text): ["a"]}}
    finding = {"says": text, "claim": "all(L0(a | u) < 1 for u in utterances)"}
    file.write_text(json.dumps({"scene": scene, "findings": {text: finding}}))
    return text, file


def test_text_stays_text_in_verify(cli, awkward):
    text, file = awkward
    results = {each: cli("verify", "--format", each, "--", file) for each in FORMATS}
    assert {each.exit_code for each in results.values()} == {1}, results["text"].output

    [finding] = json.loads(results["json"].stdout)["findings"]
    assert (finding["name"], finding["file"]) == (text, str(file))

    [case] = ElementTree.fromstring(results["junit"].stdout).iter("testcase")
    assert letters(case.get("name")) == letters(text)
    assert [child.tag for child in case.iter()] == ["testcase", "failure"]
    assert letters(text) in letters(case[0].text)

    [(level, properties, message)] = annotations(results["github"].stdout)
    assert (level, set(properties)) == ("error", {"file", "line", "col", "title"})
    assert letters(properties["file"]) == letters(str(file))
    assert letters(text) in letters(message)

    [row] = table(results["markdown"].stdout)
    assert letters(row[1]) == letters(f"{text}{file}:1")
    assert (row[2], letters(text) in letters(row[3])) == ("refuted", True)

    for each in ("text", "github", "markdown"):
        assert results[each].stdout.replace("\n", "").isprintable()


@pytest.mark.slow
def test_text_stays_text_in_diff(cli, awkward):
    text, file = awkward
    commit()
    file.unlink()
    log = cli("diff", "HEAD").stdout
    assert (annotations(log), letters(text) in letters(log)) == ([], True)
    [row] = table(cli("diff", "HEAD", "--format", "markdown").stdout)
    assert (letters(row[1]), row[4]) == (letters(f"{text}{file}"), "absent")


def test_every_failure_is_in_every_format(cli, write, tmp_path):
    write(MIXED)
    write("findings: [", "unreadable.yaml")
    results = {each: cli("verify", tmp_path, "--format", each) for each in FORMATS}
    assert {each.exit_code for each in results.values()} == {2}
    root = ElementTree.fromstring(results["junit"].stdout)
    totals = {"tests": "4", "failures": "1", "errors": "2", "skipped": "0"}
    assert root.attrib == {"name": "rsacheck", **totals}
    places = [
        (Path(p["file"]).stem, p["line"]) for _, p, _ in annotations(results["github"].stdout)
    ]
    assert places[:2] == [("findings", "3"), ("findings", "4")]
    assert [file for file, _ in places[2:]] == ["unreadable"]
    assert "unreadable.yaml" in results["markdown"].stdout


@pytest.mark.parametrize("jobs", [2, 7])
def test_jobs_change_nothing(cli, write, jobs):
    paths = [ROOT / "findings/dresses.yaml", write(MIXED), ROOT / "tests/cases/bad"][
        : jobs // 2 + 1
    ]
    one, many = (cli("verify", *paths, "--format", "json", "-j", n) for n in (1, jobs))
    assert (many.exit_code, many.stdout) == (one.exit_code, one.stdout)


def test_a_timeout_reaches_the_workers(cli, write):
    slow = "sum(a * b % c for a in range(1, 900) for b in range(1, 900) for c in range(1, 900)) > 0"
    path = write(f"findings:\n  slow: {slow}\n  also: {slow}\n")
    result = cli("verify", path, "--timeout", 0.05, "-j", 2, "--format", "junit")
    failures = ElementTree.fromstring(result.stdout).iter("failure")
    assert (result.exit_code, [each.get("type") for each in failures]) == (3, ["unknown"] * 2)


@pytest.mark.parametrize(
    ("options", "status", "tag", "level"),
    [((), 0, "skipped", "warning"), (("--strict",), 1, "failure", "error")],
)
def test_strict(cli, write, monkeypatch, options, status, tag, level):
    monkeypatch.setitem(sys.modules, "torch", None)
    path, other = write(NEURAL + "findings:\n  f: lm('b' | 'a') > 0"), write(EASY, "other.yaml")
    result = cli("verify", path, other, *options, "--format", "junit")
    [case, _] = ElementTree.fromstring(result.stdout).iter("testcase")
    assert (result.exit_code, case[0].tag) == (status, tag)
    log = cli("verify", path, other, *options, "--format", "github").stdout
    assert annotations(log)[0][0] == level


def test_a_file_name_is_no_command_in_the_text_report(write, cli, tmp_path, monkeypatch):
    write("findings: {f: 1 < 2}", "::error::x.yaml")
    monkeypatch.chdir(tmp_path)
    result = cli("verify", ".")
    assert result.exit_code == 0
    assert not any(line.lstrip().startswith("::") for line in result.output.splitlines())


def test_failures_get_githubs_ten_annotations(cli, write, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    write(
        NEURAL + "findings:\n" + "".join(f"  s{i}: lm('b' | 'a') > 0\n" for i in range(12)),
        "a.yaml",
    )
    write(
        "scene: absent.yaml\nfindings:\n" + "".join(f"  e{i}: 1 < 2\n" for i in range(12)), "b.yaml"
    )
    write("findings: {late: 1 > 2}", "c.yaml")
    found = annotations(cli("verify", tmp_path, "--strict", "--format", "github").stdout)
    assert [level for level, _, _ in found] == ["error"] * 10 + ["notice"]
    titles = [properties["title"] for _, properties, _ in found]
    assert titles[:3] == ["late: refuted", "e0: error", "s0: skipped"]
    assert "10 of 14 failures" in found[-1][2]


@pytest.mark.slow
def test_both_summaries_fit_in_one_step_of_github(cli, tmp_path, monkeypatch):
    enter_dresses(tmp_path, monkeypatch)

    def save(says, last):
        findings = {f"f{i}": {"claim": "1 < 2", "says": says * 600} for i in range(700)}
        findings["last"] = {"claim": last, "says": says * 400_000}
        Path("long.yaml").write_text(json.dumps({"findings": findings}))

    save("語", "1 < 2")
    commit()
    save("&", "1 > 2")
    commands = ["verify"], ["diff", "HEAD"]
    results = [cli(*each, "long.yaml", "--format", "markdown") for each in commands]
    assert sum(len(each.stdout_bytes) for each in results) <= 1024 * 1024
    for result in results:
        rows = table(result.stdout.rpartition("\n\n")[0].partition("\n\nIf")[0])
        assert (result.exit_code, rows[0][1].startswith("last")) == (1, True)
        assert f"{701 - len(rows)} more are left out" in result.stdout


def test_no_two_junit_cases_share_a_name(cli, write):
    findings = dict.fromkeys(["(file)", "(file) (2)", "a\x01", "a\x02"], "good.alpha > 0")
    scenes = {"good": {"worlds": ["a"]}, "one": "absent.yaml", "two": "missing.yaml"}
    path = write(json.dumps({"scenes": scenes, "findings": findings}))
    [suite] = ElementTree.fromstring(cli("verify", path, "--format", "junit").stdout)
    assert len({(case.get("classname"), case.get("name")) for case in suite}) == len(suite) == 6
    assert all(case.get("file") == str(path) and case.get("line") for case in suite)
