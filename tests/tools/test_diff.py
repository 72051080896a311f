"""`rsacheck diff` in scratch repositories."""

import json
import os
import shutil
from fractions import Fraction
from pathlib import Path

import pytest
from repositories import append, commit, enter_dresses, git

SCENE, FINDINGS = "scenes/dresses.yaml", "findings/dresses.yaml"
SEVENTH = "incremental_prefers_bare_noun"
ALPHA_2 = "parameters: {alpha: 2}\n"
SLOW = """
findings:
  slow: sum(a * b % c for a in range(1, 900) for b in range(1, 900) for c in range(1, 900)) > 0
"""


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch):
    enter_dresses(tmp_path, monkeypatch)


@pytest.fixture
def diff(cli):
    def diff(*arguments):
        result = cli("diff", "HEAD", *arguments, "--format", "json")
        assert result.exit_code != 4, result.output
        changes = json.loads(result.stdout).get("changes", [])
        return result.exit_code, {change["name"]: change for change in changes}

    return diff


def edit(name, old, new):
    text = Path(name).read_text()
    assert old in text
    Path(name).write_text(text.replace(old, new))


def test_no_change(cli):
    result = cli("diff", "HEAD")
    assert (result.exit_code, result.output) == (0, "Against HEAD: 8 unchanged\n")


@pytest.mark.slow
@pytest.mark.parametrize("arguments", [(), (".",), (FINDINGS,), (f"{FINDINGS}::{SEVENTH}",)])
def test_a_scene_changed_elsewhere(diff, arguments):
    append(SCENE, ALPHA_2)
    status, changes = diff(*arguments)
    assert status == 1
    assert [name for name, change in changes.items() if change["breaks"]] == [SEVENTH]
    # The literal listener gives R1 1/2 after "dress" and 2/3 after "red".
    dress, red = Fraction(1, 2), Fraction(2, 3)
    for side, alpha in (("old", 1), ("new", 2)):
        value = changes[SEVENTH][side]["values"]["S1_inc(dress | R1)"]
        assert Fraction(value["exact"]) == dress**alpha / (dress**alpha + red**alpha)


@pytest.mark.parametrize("output_format", ["text", "markdown"])
def test_old_and_new_values_are_shown(cli, output_format):
    append(SCENE, ALPHA_2)
    output = cli("diff", "HEAD", "--format", output_format).output
    assert "3/7 (0.429) → 9/25 (0.36)" in output


@pytest.mark.slow
def test_jobs_change_nothing(diff):
    append(SCENE, ALPHA_2)
    assert diff("--jobs", 2) == diff("--jobs", 1)


@pytest.mark.slow
@pytest.mark.parametrize("arguments", [(), ("findings",), (FINDINGS,)])
@pytest.mark.parametrize(
    "remove",
    [
        lambda: edit(FINDINGS, f"  {SEVENTH}:", "  renamed:"),
        lambda: os.remove(FINDINGS),
        lambda: shutil.rmtree("findings"),
        lambda: git("rm", "-r", "findings"),
        lambda: os.rename(FINDINGS, "findings/dresses.off"),
        lambda: os.rename(FINDINGS, "findings/.dresses.yaml"),
        lambda: Path(FINDINGS).write_text(""),
        lambda: Path(FINDINGS).write_text("# later\n"),
        lambda: Path(FINDINGS).write_text("findings:\n"),
        lambda: shutil.copy(SCENE, FINDINGS),
    ],
)
def test_every_way_to_lose_a_finding_fails(diff, remove, arguments):
    remove()
    status, changes = diff(*arguments)
    assert (status, changes[SEVENTH]["kinds"]) == (1, ["removed"])


def test_flipping_expect_hides_nothing(diff):
    append(SCENE, ALPHA_2)
    edit(FINDINGS, f"  {SEVENTH}:\n", f"  {SEVENTH}:\n    expect: refuted\n")
    status, changes = diff()
    assert (status, changes[SEVENTH]["new"]["ok"]) == (1, True)
    assert "flipped" in changes[SEVENTH]["breaks"]


def test_a_half_read_finding_is_not_called_flipped(diff, write):
    write("findings: {control: {claim: 1 > 2, expect: refuted}}")
    commit()
    edit("findings.yaml", "1 > 2", "1 >")
    status, changes = diff()
    assert (status, changes["control"]["breaks"]) == (2, "it held, and no longer does")


def test_additions_and_rewordings_pass(diff):
    edit(FINDINGS, "The hat is no dress", "A hat is no dress")
    append(FINDINGS, "  wishful: 1 > 2\n")
    status, changes = diff()
    kinds = {name: change["kinds"] for name, change in changes.items()}
    assert (status, kinds) == (0, {"adj_only_for_r3": ["reworded"], "wishful": ["added"]})


@pytest.mark.slow
def test_a_folder_whose_files_share_names_can_move(diff):
    shutil.copy(FINDINGS, "findings/again.yaml")
    commit()
    os.rename("findings", "claims")
    status, changes = diff()
    assert (status, {tuple(each["kinds"]) for each in changes.values()}) == (0, {("moved",)})
    os.remove("claims/again.yaml")
    assert diff()[0] == 1


def test_a_renamed_file_is_still_guarded(diff):
    git("mv", FINDINGS, "findings/figure.yaml")
    assert diff()[0] == 0
    append(SCENE, ALPHA_2)
    assert diff()[0] == 1


def test_covering_fewer_cases_is_a_change(diff, write):
    write("""
        scene: {parameters: {k: 5}, worlds: [a], lexicon: {x: [a]}}
        findings:
          room: all(n < 9 for n in range(1, k))
    """)
    commit()
    edit("findings.yaml", "k: 5", "k: 4")
    status, changes = diff()
    assert (status, changes["room"]["kinds"]) == (1, ["weakened", "values"])


@pytest.mark.slow
@pytest.mark.parametrize("ignored", [False, True])
def test_data(diff, write, ignored):
    write("n\n1\n2\n", "data/counts.csv")
    write("data/\n" if ignored else "", ".gitignore")
    write("""
        scene: {worlds: [a], lexicon: {x: [a]}, data: {counts: data/counts.csv}}
        findings:
          total: sum(row.n for row in counts) == 3
    """)
    commit()
    status, changes = diff()
    assert (status, list(changes)) == (0, ["total"] if ignored else [])
    append("data/counts.csv", "4\n")
    assert diff()[0] == (3 if ignored else 1)  # git holds no older copy of an ignored file


@pytest.mark.parametrize("indent", [None, 2])
def test_findings_are_found_in_any_layout(diff, write, indent):
    write(json.dumps({"findings": {"f": "1 < 2"}}, indent=indent))
    Path("indented.yaml").write_text("  findings:\n    g: 1 < 2\n")
    commit()
    for name in ("findings.yaml", "indented.yaml"):
        edit(name, "<", ">")
    status, changes = diff()
    assert (status, set(changes)) == (1, {"f", "g"})


def test_other_yaml_and_ignored_drafts_are_left_out(diff, write):
    write("draft.yaml\n", ".gitignore")
    commit()
    shutil.copy(FINDINGS, "findings/draft.yaml")
    write("title: 'Act one, scene: two'\n", "play.yaml")
    write("nav: !include {a: b}\n", "site.yml")
    edit(FINDINGS, f"  {SEVENTH}:", "  renamed:")
    commit()
    append(SCENE, ALPHA_2)
    status, changes = diff()
    assert (status, {change["file"] for change in changes.values()}) == (1, {FINDINGS})


@pytest.mark.slow
def test_in_a_subfolder(diff, monkeypatch):
    append(SCENE, ALPHA_2)
    monkeypatch.chdir("findings")
    assert diff()[0] == 1
    os.mkdir("new")
    monkeypatch.chdir("new")
    assert diff("..")[0] == diff(Path.cwd().parent)[0] == 1
    assert diff()[0] == 2


def test_in_a_folder_that_was_a_file(diff, monkeypatch):
    os.remove(SCENE)
    os.mkdir(SCENE)
    monkeypatch.chdir(SCENE)
    assert diff()[0] == 2


def test_a_link_that_now_leads_elsewhere(diff, write):
    write("findings: {easy: 1 < 2}", "other/easy.yaml")
    os.symlink("findings", "current")
    commit()
    os.remove("current")
    os.symlink("other", "current")
    assert diff("current")[0] == 1


def test_the_working_tree_counts_and_nothing_is_touched(diff, tmp_path, write):
    original = Path(SCENE).read_text()
    append(SCENE, ALPHA_2)
    git("add", SCENE)
    write("#!/bin/sh\ntouch hooked\n", ".git/hooks/post-index-change").chmod(0o755)

    def snapshot():
        files = (path for path in tmp_path.rglob("*") if path.is_file())
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}

    before = snapshot()
    assert diff()[0] == 1
    assert (snapshot(), Path.cwd()) == (before, tmp_path)
    Path(SCENE).write_text(original)
    assert diff() == (0, {})


@pytest.mark.slow
def test_a_timeout_is_no_pass(diff, write):
    write(SLOW)
    commit()
    assert diff("findings.yaml", "--timeout", 0.05)[0] == 3
    write("findings: {other: 1 < 2}")
    status, changes = diff("findings.yaml", "--timeout", 0.05)
    assert (status, changes["slow"]["undecided"]) == (3, True)


@pytest.mark.slow
def test_errors_count_when_they_are_new(cli, diff, write):
    write("findings: {f: [1 < 2\n")
    assert diff()[0] == 2
    commit()
    for output_format in ("text", "markdown"):
        result = cli("diff", "HEAD", "--format", output_format)
        assert result.exit_code == 3
        assert "not compared: findings.yaml" in result.output
    os.remove(SCENE)
    assert diff()[0] == 2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nonesuch"], "does not know the revision"),
        (["--", "--all"], "does not know the revision"),
        (["HEAD", "findngs"], "exists neither"),
        (["HEAD", ".."], "outside the repository"),
        (["HEAD", "scenes"], "no findings here"),
        (["HEAD", f"{FINDINGS}::{SEVENTH}", f"{FINDINGS}::typo"], 'no finding called "typo"'),
    ],
)
def test_bad_usage(cli, arguments, message):
    result = cli("diff", *arguments)
    assert (result.exit_code, message in result.output) == (2, True), result.output


def test_no_repository_or_no_git(cli, monkeypatch):
    shutil.rmtree(".git")
    assert cli("diff", "HEAD").exit_code == 2
    monkeypatch.setenv("PATH", "")
    assert "install git" in cli("diff", "HEAD").output
