"""`diff` where git does not hold an input, and in the less usual kinds of checkout."""

import hashlib
import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from paths import ROOT
from repositories import append, commit, enter_dresses, git

SCENE, FINDINGS = "scenes/dresses.yaml", "findings/dresses.yaml"
ALPHA_2 = "parameters: {alpha: 2}\n"
TABLE = "n\n1\n2\n"
TOTAL = "sum(row.n for row in counts) == 3"


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch):
    enter_dresses(tmp_path / "repo", monkeypatch)


@pytest.fixture
def diff(cli):
    def diff(*arguments):
        result = cli("diff", "HEAD", *arguments, "--format", "json")
        assert result.exit_code != 4, result.output
        return result.exit_code, json.loads(result.stdout)

    return diff


def put(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)
    return str(name)


def pointer(text):
    digest = hashlib.sha256(text.encode()).hexdigest()
    return f"version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize {len(text)}\n"


def add_submodule(files, monkeypatch):
    for name, text in files.items():
        put(f"../library/{name}", text)
    with monkeypatch.context() as inside:
        inside.chdir("../library")
        git("init", "--quiet")
        commit()
    source = os.path.abspath("../library")
    git("-c", "protocol.file.allow=always", "submodule", "add", source, "library")


@pytest.fixture(
    params=[
        *("ignored file", "ignored folder", "never added", "outside", "absolute"),
        *("link out", "link to a folder", "absolute link in", "submodule", "lfs"),
    ]
)
def unseen(request, monkeypatch):
    """The path of a table that a committed finding reads, and whose content git does not hold."""
    kind, path = request.param, "data/counts.csv"
    if kind.startswith("ignored"):
        put(".gitignore", "*.csv" if kind == "ignored file" else "data/")
    elif kind == "outside":
        path = "../counts.csv"
    elif kind == "absolute":
        path = os.path.abspath(path)
    elif kind == "link to a folder":
        os.mkdir("../store")
        os.symlink("../store", "data")
    elif "link" in kind:
        real = put("../real.csv" if kind == "link out" else "real.csv", TABLE)
        os.mkdir("data")
        os.symlink(f"../{real}" if kind == "link out" else os.path.abspath(real), path)
    elif kind == "submodule":
        add_submodule({"counts.csv": TABLE}, monkeypatch)
        path = "library/counts.csv"
    if kind != "never added":
        put(path, pointer(TABLE) if kind == "lfs" else TABLE)
    put("base.yaml", json.dumps({"data": {"counts": path}}))
    put(
        "counts.yaml",
        f"scene: {{extends: base.yaml}}\nfindings:\n  total: {TOTAL}\n  easy: 1 < 2\n",
    )
    commit()
    return put(path, TABLE)


@pytest.mark.slow
def test_it_passes_if_it_holds_now_but_is_not_called_unchanged(cli, diff, unseen):
    status, found = diff()
    assert (status, found["unchanged"]) == (0, 8)
    for change in found["changes"]:
        assert (change["kinds"], change["old"]["verdict"]) == (["unseen"], "unknown")
        assert [Path(each).name for each in change["unseen"]] == ["counts.csv"]
    output = cli("diff", "HEAD", "counts.yaml").output
    assert "unchanged" not in output and "counts.csv" in output


@pytest.mark.slow
def test_if_it_fails_or_is_gone_that_is_undecided(cli, unseen):
    def assert_undecided():
        for output_format in ("text", "json", "markdown"):
            result = cli("diff", "HEAD", "--format", output_format)
            assert (result.exit_code, "counts.csv" in result.output) == (3, True)

    append(unseen, "4\n")
    assert_undecided()
    assert cli("diff", "HEAD", "--accept", "counts.yaml::total").exit_code == 3
    put("counts.yaml", "findings: {easy: 1 < 2}")
    assert_undecided()
    os.remove(unseen)
    assert_undecided()
    assert cli("diff", "HEAD", "--accept", "counts.yaml::total").exit_code == 0


@pytest.mark.slow
def test_a_claim_cannot_follow_the_data_unnoticed(diff, unseen):
    append(unseen, "4\n")
    put("counts.yaml", Path("counts.yaml").read_text().replace("== 3", "== 7"))
    assert diff()[0] == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("scene", "text"),
    [
        ("input.txt", "worlds: [a]\nlexicon: {x: [a]}"),
        ({"language_models": {"lm": {"kind": "ngram", "order": 1, "file": "input.txt"}}}, "a b"),
        ({"language_models": {"lm": {"kind": "pcfg", "file": "input.txt"}}}, "S -> 'a' [1]"),
    ],
)
def test_every_kind_of_input_counts(diff, scene, text):
    put(".gitignore", "*.txt")
    put("input.txt", text)
    put("f.yaml", json.dumps({"scene": scene, "findings": {"f": "1 < 2"}}))
    commit()
    status, found = diff("f.yaml")
    assert (status, found["changes"][0]["unseen"]) == (0, ["input.txt"])


@pytest.mark.parametrize(("weights", "expected"), [("0101", []), (pointer("0101"), [["model"]])])
def test_a_neural_models_folder_is_an_input(diff, weights, expected):
    put("model/config.json", "{}")
    put("model/model.safetensors", weights)
    models = {"lm": {"kind": "transformers", "model": "./model"}}
    put("f.yaml", json.dumps({"scene": {"language_models": models}, "findings": {"f": "1 < 2"}}))
    commit()
    assert [change["unseen"] for change in diff("f.yaml")[1]["changes"]] == expected


@pytest.mark.slow
def test_a_link_within_the_repository_is_seen(diff):
    os.rename(SCENE, "scenes/real.yaml")
    os.symlink("real.yaml", SCENE)
    commit()
    assert diff()[1]["unchanged"] == 8
    append(SCENE, ALPHA_2)
    assert diff()[0] == 1


def test_a_pointer_is_not_read_as_a_corpus(cli):
    put("corpus.txt", pointer("a b"))
    put("lm.yaml", "language_models: {lm: {kind: ngram, order: 1, file: corpus.txt}}")
    result = cli("eval", "lm.yaml", "1")
    assert (result.exit_code, "git lfs pull" in result.output) == (2, True)


@pytest.mark.slow
def test_a_table_in_lfs_hides_no_weakened_definition(diff):
    put("counts.csv", pointer(TABLE))
    text = (
        f"scene:\n  data: {{counts: counts.csv}}\n  define:\n    ok: {TOTAL}\nfindings: {{f: ok}}"
    )
    put("f.yaml", text)
    commit()
    put("counts.csv", TABLE)
    assert diff()[0] == 0
    put("f.yaml", text.replace("== 3", "> 0"))
    assert diff()[0] == 1


@pytest.mark.slow
def test_findings_that_are_kept_in_lfs(diff):
    text = "findings: {f: 1 < 2, g: 2 < 3}"
    put("f.yaml", pointer(text))
    commit()
    put("f.yaml", text)
    assert diff()[0] == 0
    put("f.yaml", "findings: {f: 1 < 2}")
    status, found = diff()
    assert (status, found["unseen"]) == (3, ["f.yaml"])
    assert diff("--accept", "f.yaml")[0] == 0


@pytest.mark.slow
def test_findings_behind_a_link_that_now_leads_nowhere(diff):
    os.symlink(os.path.abspath(put("../f.yaml", "findings: {f: 1 < 2}")), "findings/f.yaml")
    commit()
    os.remove("../f.yaml")
    os.remove("findings/f.yaml")
    assert diff()[0] == diff("findings")[0] == diff("findings/f.yaml")[0] == 3


@pytest.mark.slow
def test_findings_in_a_submodule(diff, monkeypatch):
    add_submodule({"f.yaml": "findings: {f: 1 < 2, g: 2 < 3}"}, monkeypatch)
    commit()
    assert diff("library")[0] == 0
    put("library/f.yaml", "findings: {f: 1 == 1, g: 2 < 3}")
    assert diff("library")[0] == 1
    put("library/f.yaml", "findings: {f: 1 < 2}")
    assert diff("library")[0] == 3
    git("rm", "--force", "library")
    status, found = diff("library", "findings")
    assert (status, found["unseen"]) == (3, ["library"])


@pytest.mark.slow
def test_a_linked_worktree(diff, monkeypatch):
    git("worktree", "add", "--quiet", "../linked")
    append(SCENE, ALPHA_2)
    monkeypatch.chdir("../linked")
    assert diff()[1]["unchanged"] == 8
    append(SCENE, ALPHA_2)
    assert diff()[0] == 1


@pytest.mark.slow
@pytest.mark.parametrize("linked", [False, True])
@pytest.mark.parametrize("folder", [".", "findings"])
def test_from_a_hook(monkeypatch, linked, folder):
    script = f"#!/bin/sh\ncd {folder}\n{shlex.quote(sys.executable)} -m rsacheck diff HEAD\n"
    Path(put(".git/hooks/pre-commit", script)).chmod(0o755)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    if linked:
        git("worktree", "add", "--quiet", "../linked")
        monkeypatch.chdir("../linked")
    append(FINDINGS, "  further: 1 < 2\n")
    git("commit", "--all", "--message", "Add a finding")
    assert git("show", "--name-only", "--format=").split() == [FINDINGS]
    append(SCENE, ALPHA_2)
    with pytest.raises(subprocess.CalledProcessError) as refusal:
        commit()
    assert b"1 broken" in refusal.value.stderr


def test_a_git_folder_that_is_kept_elsewhere(diff, monkeypatch):
    shutil.move(".git", "../store.git")
    monkeypatch.setenv("GIT_DIR", "../store.git")
    assert diff()[1]["unchanged"] == 8
    monkeypatch.setenv("GIT_WORK_TREE", ".")
    append(SCENE, ALPHA_2)
    assert diff()[0] == 1


@pytest.mark.slow
@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
@pytest.mark.parametrize("paths", [(), ("findings",), (FINDINGS,)])
def test_a_sparse_checkout_deletes_nothing_and_hides_nothing(diff, index, paths):
    git("sparse-checkout", "set", "--cone", index, "scenes")
    status, found = diff(*paths)
    assert (status, found["unchanged"], os.path.exists(FINDINGS)) == (0, 8, False)
    append(SCENE, ALPHA_2)
    assert diff(*paths)[0] == 1
    git("checkout", SCENE)
    git("sparse-checkout", "set", "findings")
    assert diff(*paths, "--jobs", 2)[1]["unchanged"] == 8
    os.remove(FINDINGS)
    assert diff(*paths)[0] == 1
