"""`rsacheck mutate`: its edits, its samples, the files that it reads and its exit status."""

import json
import shutil
from fractions import Fraction
from pathlib import Path

import pytest
import yaml
from mutants import SCALAR, assert_verify_agrees, edited, mutate, one
from paths import ROOT

from rsacheck.tools.mutation import campaign


@pytest.fixture
def dresses(tmp_path):
    for name in ("findings/dresses.yaml", "scenes/dresses.yaml"):
        (tmp_path / name).parent.mkdir()
        shutil.copy(ROOT / name, tmp_path / name)
    return tmp_path / "findings/dresses.yaml"


@pytest.mark.slow
def test_the_findings_of_figure_1_catch_most(dresses):
    report = mutate(dresses, "--min-caught", 0.8)
    assert report["status"] == 0 and report["caught"] > 0.8 * report["total"]
    kinds = {each["kind"] for each in report["mutants"]}
    assert kinds == {"lexicon", "utterance", "prior", "cost", "parameter"}
    assert sum(each["kind"] == "lexicon" for each in report["all"]) == 3 * 3
    assert_verify_agrees(report, dresses)


def test_a_weak_finding_catches_few(dresses):
    dresses.write_text("scene: ../scenes/dresses.yaml\nfindings: {weak: L0(R1 | dress) > 0}")
    report = mutate(dresses, "--min-caught", 0.8)
    assert report["status"] == 1 and report["caught"] < report["total"] / 2
    assert [each["change"] for each in report["mutants"] if each["caught_by"]] == [
        "dress is false of R1"
    ]
    assert mutate(dresses)["status"] == 0
    # A claim that can no longer be stated has not told the two models apart.
    assert one(report, "without the utterance dress")["outcome"] == "error"


def test_only_what_leaves_the_truth_table_alone_is_skipped(dresses):
    def truth_table(text):
        scene = yaml.safe_load(text)
        return {
            utterance: set.intersection(*(set(scene["lexicon"][x]) for x in utterance.split()))
            for utterance in scene["utterances"]
        }

    report = mutate(dresses)
    before = truth_table((ROOT / "scenes/dresses.yaml").read_text())
    cells = [each for each in report["all"] if each["kind"] == "lexicon"]
    alike = [each for each in cells if truth_table(edited(each)) == before]
    assert alike == [each for each in report["all"] if each["outcome"] == "no_effect"] != []


def test_a_survivor_shows_what_it_moves(dresses):
    mutant = one(mutate(dresses), "with the utterance object")
    assert mutant["moves"] == "L0(R1 | object) goes from 0 to 1/3"


BASE = """\
parameters:
  noise: &noise 0.1
  mode: strict
worlds:
  é: {size: 2, kinds: [cup, mug]}
  b: {size: 3, kinds: [cup]}
domains:
  modes: [strict, lax]
lexicon:
  big: &big
  - b
  "any one": [é,
     b]   # a comment
  small: {é: 1 - noise}
  rare: 'w.size < 3 and ''mug'' in w.kinds'
utterances:
  - big
  - any one
  - small
prior: {é: 1/3, b: 2}
"""
CHILD = """\
scene:
  extends: base.yaml
  cost: {big: 0.5}
  define:
    bonus(u):
      big: "2 if mode == \\"strict\\" else 3"
      else: &plain 1
    liked(w): all(w.size >= n for n in [1, 3])
  agents:
    S1(u | w): >  # folded
      bonus(u) * L0(w | u)^alpha
      * exp(-cost(u)) + (liked(w) and u not in [small, big]) / 10
findings:
  order: S1(big | b) > S1("any one" | b) > S1(small | b)
  control: {claim: 'L1(b | "any one") > 0.97', expect: refuted}
  sharp: {claim: S1(small | é) > 0.9, with: {alpha: 3}}
"""


@pytest.mark.slow
@pytest.mark.parametrize("prefix, newline", [("", "\n"), ("\ufeff", "\r\n")])
def test_every_edit_does_by_hand_what_is_reported(tmp_path, prefix, newline):
    for name, text in (("base.yaml", BASE), ("child.yaml", CHILD)):
        (tmp_path / name).write_text(prefix + text, encoding="utf-8", newline=newline)
    report = mutate(tmp_path, "--sample", 6 if prefix else 200)
    assert report["status"] == 0
    assert_verify_agrees(report, tmp_path)
    assert all(yaml.safe_load(edited(each)) for each in report["all"])
    if prefix:
        return
    for words, file, line, before, after in [
        ("noise: 0.1 → 0.2", "base", 2, "0.1", "0.2"),
        ("mode: strict → lax", "base", 3, "strict", "lax"),
        ("the size of b: 3 → 6", "base", 6, "3", "6"),
        ("the kinds of b", "base", 6, "[cup]", "[cup, mug]"),
        ("big is false of b", "base", 11, "- b", " []"),
        ("big is true of é", "base", 11, "", "- é\n  "),
        ("small is true of b", "base", 14, "", "b: 1, "),
        ("'mug' not in", "base", 15, "in", "not in"),
        ("with the utterance rare", "base", 17, "", "- rare\n  "),
        ("the prior of é: 1/3 → 1/6", "base", 20, "1/3", "1/6"),
        ("the cost of small", "child", 3, "", "small: 1, "),
        ('mode != "strict"', "child", 6, "==", "!="),
        ("bonus, case else: 1 → 2", "child", 7, "1", "2"),
        ("→ any(", "child", 8, "all", "any"),
        ("without the factor exp(-cost(u))", "child", 12, "exp(-cost(u))", "1"),
        ("→ u in [small, big]", "child", 12, "not in", "in"),
        ("without the item big", "child", 12, ", big", ""),
    ]:
        found = one(report, words)
        assert (Path(found["file"]).stem, found["line"]) == (file, line), words
        assert (found["before"], found["after"]) == (before, after), words


def test_a_file_written_as_json(write):
    path = write(json.dumps(yaml.safe_load(SCALAR.replace("few", "é"))))
    report = mutate(path)
    assert not [each for each in report["all"] if "YAML" in (each["reason"] or "")]
    assert one(report, "some is false of é")["before"] == '"\\u00e9", '
    assert_verify_agrees(report, path)


def test_a_scenes_own_function_is_not_taken_for_a_built_in(write):
    scene = "scene:\n      define: {'max(p)': p, 'least(p)': 'max(p) + min(p, 1)'}"
    changes = [each["after"] for each in mutate(write(SCALAR.replace("scene:", scene)))["all"]]
    assert "max" in changes and "min" not in changes


def test_nothing_is_written(dresses, tmp_path):
    def state():
        return {path: path.stat().st_mtime_ns for path in [tmp_path, *tmp_path.rglob("*")]}

    before = state()
    assert mutate(dresses)["total"] and state() == before


@pytest.mark.slow
def test_files_that_are_saved_during_a_run_do_not_disturb_it(dresses, tmp_path):
    def save(label, done, total):
        if "changes" in label:
            (tmp_path / "scenes/dresses.yaml").write_text("worlds: [")

    quiet = campaign.mutate([str(dresses)], campaign.MutateOptions(200, jobs=1))
    disturbed = campaign.mutate([str(dresses)], campaign.MutateOptions(200, jobs=1, progress=save))
    assert (tmp_path / "scenes/dresses.yaml").read_text() == "worlds: ["
    assert disturbed.mutants == quiet.mutants


@pytest.mark.slow
def test_any_number_of_jobs_gives_the_same(cli, dresses, write):
    paths = dresses, write(SCALAR)
    outputs = {cli("mutate", *paths, "--format", "json", "-j", n).stdout for n in (1, 3)}
    assert len(outputs) == 1 and json.loads(outputs.pop())["total"] > 20


def test_a_large_scene_is_sampled(write):
    size = 200
    lexicon = {f"x{n}": [f"w{n}"] for n in range(size)}
    scene = {"worlds": [f"w{n}" for n in range(size)], "lexicon": lexicon}
    scene["utterances"] = ["x0", "x1"]
    path = write(json.dumps({"scene": scene, "findings": {"f": "L0(w0 | x0) == 1"}}))
    first, again, other = (mutate(path, "--sample", 5, "--seed", seed) for seed in (1, 1, 2))
    assert first == again and first["all"] != other["all"]
    assert first["sampled"] == [str(path)]
    assert len(first["all"]) == len({each["kind"] for each in first["all"]}) == 5


def test_a_sample_as_large_as_the_scene_is_all_of_it(write):
    path = write(SCALAR)
    whole = mutate(path)
    exact = mutate(path, "--sample", len(whole["all"]), "--seed", 5)
    assert exact["all"] == whole["all"] and exact["sampled"] == []
    assert mutate(path, "--sample", len(whole["all"]) - 1)["sampled"] == [str(path)]


def test_a_shared_scene_is_changed_once_for_all_its_readers(write, tmp_path):
    write("worlds: [a, b]\nlexicon: {x: [a, b], y: [b]}", "scene.yaml")
    first = write("scene: scene.yaml\nfindings: {f: L0(a | x) == 1/2}", "first.yaml")
    second = write("scene: {extends: scene.yaml}\nfindings: {f: L0(b | y) == 1}", "second.yaml")
    assert one(mutate(first), "y is true of a")["outcome"] == "survived"
    both = mutate(tmp_path)
    assert one(both, "y is true of a")["findings"] == [{"file": str(second), "name": "f"}]
    assert_verify_agrees(both, tmp_path)


def test_only_the_chosen_findings_catch(dresses):
    for arguments in ([f"{dresses}::noun_after_adj"], [dresses, "-k", "noun_after"]):
        names = {name for each in mutate(*arguments)["mutants"] for name in each["caught_by"]}
        assert names == {"noun_after_adj"}


@pytest.mark.parametrize(
    "claim, status", [("L0(few | some) == 7", 1), ("L0(fe | some) > 0", 2), ("2^2^99 % 3 == 1", 3)]
)
def test_a_finding_that_fails_beforehand_catches_nothing(write, claim, status):
    sound = mutate(write(SCALAR))
    report = mutate(write(SCALAR + f"      bad: {claim}"))
    assert report["all"] == sound["all"] and report["status"] == status
    assert [each["name"] for each in report["left_out"]] == ["bad"]


def test_the_gate_is_exact(write):
    path = write(SCALAR.replace("== 3/4", "> 1/2"))
    report = mutate(path)
    share = Fraction(report["caught"], report["total"])
    below = Fraction(int(share * 1000), 1000)
    assert 0 < share < 1
    assert mutate(path, "--min-caught", float(below))["status"] == 0
    assert mutate(path, "--min-caught", float(below + Fraction(1, 1000)))["status"] == 1


def test_nothing_to_catch_is_an_error(cli, write):
    result = cli("mutate", write("findings: {f: 1 < 2}"), "--min-caught", 0)
    assert result.exit_code == 2 and "nothing to catch" in result.output


@pytest.mark.parametrize(
    "text, message",
    [
        ("worlds: [a]", "this file is a scene"),
        ("scene: gone.yaml\nfindings: {f: L0(a | x) > 0}", "findings.yaml:1:8: error"),
        ("findings: [", "not valid YAML"),
    ],
)
def test_bad_files(cli, write, text, message):
    result = cli("mutate", write(text))
    assert result.exit_code == 2 and message in result.output


@pytest.mark.parametrize("share", ["80", "nan", "-0.1"])
def test_bad_shares(cli, write, share):
    result = cli("mutate", write(SCALAR), "--min-caught", share)
    assert result.exit_code == 2 and "from 0 to 1" in result.output
