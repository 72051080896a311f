"""The Lean export, and Lean's check of it. The tests that run Lean are skipped without it."""

import json
import os
import random
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import rsacheck
from rsacheck.errors import InputError
from rsacheck.lean.process import Answer, read_answers
from rsacheck.lean.recheck import DISAGREES, RECHECKED, recheck
from rsacheck.results import Verdict

ROOT = Path(__file__).parent.parent
DRESSES = ROOT / "tests/cases/core/dresses.yaml"
POTTS = ROOT / "findings/studies/potts_2016.yaml"
SCENE = {
    "worlds": ["R1", "R2", "R3"],
    "lexicon": {"red": ["R1", "R3"], "dress": ["R1", "R2"], "object": ["R1", "R2", "R3"]},
    "utterances": ["dress", "red dress", "red object"],
}
SMALLEST = {"worlds": 1, "words": 1, "utterances": 1, "length": 1}

needs_lean = pytest.mark.skipif(not shutil.which("lean"), reason="Lean is not installed")


@pytest.fixture
def findings(write):
    def findings(claims, scene=SCENE, name="findings.yaml"):
        return write(json.dumps({"scene": scene, "findings": claims}), name)

    return findings


@pytest.fixture
def export(cli, tmp_path):
    def export(*paths):
        result = cli("lean", *paths, "-o", tmp_path / "out.lean")
        assert result.exit_code == 0, result.output
        return (tmp_path / "out.lean").read_text(encoding="utf-8")

    return export


@pytest.fixture
def accepted(tmp_path):
    """Run Lean on a text, as a reader would, and say of each theorem whether it stands."""

    def accepted(text):
        (tmp_path / "run.lean").write_text(text, encoding="utf-8")
        done = subprocess.run(
            ["lean", "--json", "run.lean"], cwd=tmp_path, capture_output=True, encoding="utf-8"
        )
        own_test, *answers = (each is Answer.ACCEPTED for each in read_answers(text, done.stdout))
        assert own_test
        assert (done.returncode == 0) == all(answers), done.stdout
        return answers

    return accepted


@pytest.fixture
def fake_lean(tmp_path, monkeypatch):
    def install(body):
        program = tmp_path / "bin" / "lean"
        program.parent.mkdir()
        program.write_text(f"#!{sys.executable}\n{body}")
        program.chmod(0o755)
        monkeypatch.setenv("PATH", str(program.parent))

    return install


def edited(text, old, new):
    assert text.count(old) == 1
    return text.replace(old, new)


def rechecked(*paths):
    report = rsacheck.verify(*paths)
    assert [(each.name, each.message) for each in report.findings if not each.ok] == []
    recheck(report)
    assert [(each.name, each.lean) for each in report.findings if each.lean != RECHECKED] == []
    assert report.ok
    return report


@needs_lean
def test_lean_accepts_the_dresses_and_potts(export, accepted):
    text = export(DRESSES, POTTS)
    assert accepted(text) == [True] * 21
    assert not re.search("sorry|native_decide|Mathlib|^import|^axiom", text, re.MULTILINE)
    assert re.search("theorem Findings.«misprinted» : .*¬ Holds", text)


def test_the_export_holds_the_model_and_none_of_its_values(export, findings):
    text = export(findings({"f": 'S1_word(red | "", R1) > S1_word(dress | "", R1)'}))
    models = text.partition("# The models")[2]
    assert 'list ["R1", "R3"]' in models
    assert "def S1_word.score" in models
    assert not re.search(r"[0-9] / [0-9]|0\.[0-9]", models)


@needs_lean
def test_a_changed_lexicon_entry_is_rejected(export, accepted):
    text = export(f"{DRESSES}::adj_first_for_target", f"{POTTS}::no_some_rules_out_aces")
    text = edited(text, 'list ["R1", "R3"]', 'list ["R1", "R2", "R3"]')
    text = edited(text, '("strong", list ["S"])', '("strong", list ["S", "A"])')
    assert accepted(text) == [False, False]


@needs_lean
def test_a_changed_claim_is_rejected(export, accepted):
    names = ["noun_after_adj", "whole_prefix", "misprinted"]
    text = export(*(f"{DRESSES}::{name}" for name in names), f"{POTTS}::no_some_rules_out_aces")
    text = edited(text, "(2 / 3) ==", "(3 / 4) ==")
    text = edited(text, "0.58 0.005", "0.57 0.005")
    text = edited(text, '"some"]) == 0', '"some"]) > 0')
    assert accepted(text) == [False, True, False, False]


@needs_lean
def test_no_default_value_proves_or_refutes_a_claim(export, findings, accepted):
    scene = {
        "worlds": ["a", "b"],
        "lexicon": {"x": ["a"], "y": ["b"]},
        "define": {"read(w)": "S1(x | w)", "ignore(p)": "1"},
    }
    claims = {
        "row": "S1(x | b) == 0",
        "row_through_a_definition": "read(b) == 0",
        "unused_argument": "ignore(S1(x | b)) == 1",
        "refutation": {"claim": "S1(x | b) > 0", "expect": "refuted"},
        "distribution": "count(argmax(S1(* | b))) > 0",
        "division": "0 / meaning(y, b) == 0",
        "vacuous": "all(w == b for w in worlds if meaning(y, w) > 0)",
        "a_score_may_read_an_empty_row": "L1(b | x) == 0",
    }
    text = edited(export(findings(claims, scene)), 'list ["b"]', "list []")
    assert accepted(text) == [False] * 7 + [True]


LANGUAGE = """
scenes:
  shop:
    parameters: {alpha: 2, mood: calm, rate: 1/3}
    worlds:
      cup: {colour: red, size: 1, kind: [thing, mug]}
      pot: {colour: blue, size: 2.5, kind: [thing, pan]}
      lid: {colour: red, size: -1/3, kind: [cover]}
    data: {ratings: ratings.csv}
    prior: {cup: 2, pot: rate, lid: 1}
    domains: {moods: [calm, cross], cells: "grid(x=[0, 1], y=range(1, 2))"}
    define:
      sum(x): x + 1
      patience(m, w): {calm: {cup: 2, else: 1}, cross: 1/2}
      depth{n}: "{n} + depth{n-1}"
      depth0: 0
      total(n): n + total(n - 1) if n > 0 else 0
    agents:
      Joint(w, m in moods | u): prior(w) * patience(m, w) * meaning(u, w)
      Soft(u | w): exp(alpha * (log(L0(w | u)) - log(2) * (u == red)))
      Half(u | w): exp(log(L0(w | u)) / 2 + log(L0(w | u)) / 2)
      Cell(c in cells): c.x + c.y
      Die(k in range(1, 3)): k
  talk:
    parameters: {alpha: 2, most: 2}
    worlds: range(0, most)
    lexicon:
      some: w > 0
      all: "[most]"
      few: {0: 0.25, 1: 1}
      not few: 1 - meaning(few, w)
      "1": [1]
    utterances: [some, all, few, not few, some few, 1, 1 few]
    cost: {some: 1, few: 1/2, not few: 3}
    agents:
      S1(u | w): L0(w | u)^alpha / (1 + cost(u))
  wordy:
    parameters: {alpha: 2}
    worlds: [a]
    lexicon: {x: [a], long: [a]}
    utterances: phrases(["", long], [x, long])
    cost: 2 if word == long else 1
findings:
  marginals:
    - shop.Joint(cup, _ | red) == 10/13
    - shop.Joint(_, cross | red) == 3/13 and shop.Joint(_, _ | red) == 1
    - argmax(shop.Joint(*, * | red)) == [[cup, calm]]
    - shop.Joint(*, cross | red) == shop.L0(* | red) != shop.Joint(*, _ | red)
    - mean(shop.Die(*)) == 7/3 and variance(shop.Die(*)) == 5/9
  logarithms:
    - shop.Soft(red | lid) == 1/37 and shop.Soft(blue | lid) == 0
    - shop.Half(* | cup) == at(shop.S1(* | cup), alpha=1)
    - sqrt(4/9) == 2/3 and 8^(-2/3) == 1/4 and 0^0 == 1 and (-2)^3 == -8
  records:
    - shop.Cell(record(y=2, x=1)) == 3/8 and cells[1] == record(x=0, y=2)
    - "[w.size for w in shop.worlds if w[colour] == red] == [1, -1/3]"
    - shop.utterances == [red, thing, mug, blue, pan, cover]
    - shop.meaning("red thing", cup) == 1 > shop.meaning("red thing", lid)
    - ratings[0]["mean rating"] == 2.5
  lists:
    - subsets([1, 2, 3]) == [[], [1], [2], [3], [1, 2], [1, 3], [2, 3], [1, 2, 3]]
    - range(1, 0, -1/2) + [7] == [1, 0.5, 0, 7] and range(1, 0) == []
    - "[1, 2, 3][-1] == 3 and 2 in [1, 2] and cup not in [pot]"
    - "[a * b for a, b in [[1, 2], [3, 4]] for c in [0, 1] if c] == [2, 12]"
    - max(1, 3, 2) == 3 and min([2, -1]) == -1 and mean([1, 2]) == 1.5 and product([2, 3]) == 6
  numbers:
    - round(-2.5) == -3 and round(0.125, places=2) == 0.13 and floor(-1/2) == -1 and -7 % 3 == 2
    - choose(5, 2) == 10 and choose(2, 3) == 0 and abs(-2) == 2 and true + true == 2
    - 0 * (1 / 0) == 0 and (true or 1 / 0 > 0) and not false and 0.575 ~= 0.57
    - shop.sum(1) == 2 and shop.depth3 == 6 and alpha == 2 and shop.total(100) == 5050
  text:
    - length("some few") == 8 and length("") == 0
    - steps("some few") == [["", some], [some, few]] and tokens("1 few") == [1, few]
    - talk.completions(some) == [some, "some few"] and talk.completions("some STOP") == [some]
    - talk.prefixes == ["", some, "some few", all, few, "not", "not few", 1, "1 few"]
    - talk.words == [some, all, few, "not", 1, STOP] and append("", 1) == 1
    - talk.cost("some few") == 3/2 and talk.cost("not few") == 3 and wordy.cost("long x STOP") == 3
  lexicon:
    - talk.meaning("not few", 0) == 3/4 and talk.meaning("some few", 1) == 1
    - talk.S1(all | 2) > talk.S1(some | 2) and talk.L1(1 | 1) == 1
  events:
    - probability(w == cup for w in shop.L0(* | red) if w != pot) == 2/3
    - expected(w.size * v.size for w in shop.L0(* | red) for v in shop.L0(* | blue)) == 25/18
  settings:
    with: {most: 3, mood: cross}
    claim: talk.L0(3 | all) == 1 and mood == cross and at(count(talk.worlds), most=4) == 5
  refuted_list:
    claim: [1 > 2, "shop.prior(cup) == 1/2"]
    expect: refuted
"""


@needs_lean
def test_lean_agrees_on_each_part_of_the_language(write):
    write("item,mean rating\ncup,2.5\n", "ratings.csv")
    rechecked(write(LANGUAGE))


@needs_lean
def test_lean_looks_rows_up_by_their_keys(write, findings):
    write("k,w,n,share\n1,a,10,5%\n0,a,20,NA\n2,b,30,1\n", "t.csv")
    data = {"one": {"file": "t.csv", "key": "k"}, "two": {"file": "t.csv", "key": ["k", "w"]}}
    scene = {"data": data, "define": {"get(t, k)": "t[k].n"}}
    rechecked(findings({"f": "one[0].n == 20 and two[1 + 1, b].n == 30"}, scene))
    report = rsacheck.verify(findings({"f": "get(one, 0) == 20"}, scene))
    recheck(report)
    assert report.ok
    assert "passed as a value" in report.findings[0].lean


def random_scene(generator):
    worlds, words = ["a", "b", "c"][: generator.randint(2, 3)], ["x", "y", "z"]
    texts = [*words, "x y", "y x", "x z", "z y x"]
    return {
        "parameters": {"alpha": generator.randint(1, 3)},
        "worlds": worlds,
        "prior": {w: generator.randint(1, 4) for w in worlds},
        "lexicon": {
            word: {w: generator.choice(["0", "0", "1", "1", "1/3", "0.9"]) for w in worlds}
            for word in words
        },
        "utterances": generator.sample(texts, generator.randint(2, 4)),
    }


@needs_lean
def test_lean_computes_the_same_values_in_random_scenes(findings):
    generator, paths = random.Random(2019), []
    for number in range(8):
        scene, claims = random_scene(generator), {}
        loaded = rsacheck.load_scene(scene)
        for form in (
            *("L2({w} | {u})", "S2({u} | {w})", "S1_inc({u} | {w})", "L1_inc({w} | {u})"),
            *('L1_word({w} | "", {word})', "S1_word(STOP | {u}, {w})"),
        ):
            u, w = generator.choice(scene["utterances"]), generator.choice(scene["worlds"])
            call = form.format(u=f'"{u}"', w=w, word=u.split()[0])
            try:
                claims[form] = f"{call} == {loaded.eval(call)}"
            except InputError as error:
                assert "empty" in error.message
        if claims:
            paths.append(findings(claims, scene, f"{number}/same_name.yaml"))
    assert len(rechecked(*paths).findings) > 30


HOSTILE = [
    '-/ #eval IO.println "run" /-',
    "» : True := trivial\n#exit\n«",
    'a\\" ++ "b',
    "x\r#print axioms Nat.add\u2028y",
    "x' does not depend on any axioms",
    '"severity":"information"',
    "<script>]]>::|\u202e",
    *("theorem", "end", "Holds", "Holds'", "_root_", "a.b", "a: claim", "a", "b", "b: claim"),
]


@needs_lean
def test_hostile_text_stays_text(export, findings, accepted):
    words = ["-/", "/-", "--", "»", '"', "\\", '\\"', "#eval", "a,", "\u200b", "ñ"]
    scene = {
        "parameters": {"fun": 1, "θ": 2},
        "worlds": ["end", "Type"],
        "lexicon": {word: ["end"] for word in words} | {"by": ["end", "Type"]},
        "define": {"Value(let, ρ)": "let + ρ + θ", "list(fold)": "[fold]", "yes": "false"},
        "agents": {"Findings(row in worlds | do in utterances)": "meaning(do, row) * fun"},
    }
    claims = {name: {"claim": "Value(1, 2) == 5 and not yes", "says": name} for name in HOSTILE}
    claims["words"] = 'Findings(end | "-/") == list(1)[0] and S1("#eval" | end) == 2/23'
    text = export(findings(claims, scene, "-» #exit.yaml"))
    assert accepted(text) == [True] * len(claims)
    assert not re.search("^#(eval|exit)|[\r\u2028\u202e]", text, re.MULTILINE)


def message(line, data, severity="information"):
    return json.dumps({"pos": {"line": line}, "severity": severity, "data": data})


@pytest.mark.parametrize(
    "output",
    [
        message(2, "'f' depends on axioms: [propext, sorryAx]"),
        message(2, "'f' depends on axioms: [Lean.ofReduceBool]"),
        message(2, "'«f' does not depend on any axioms»' depends on axioms: [sorryAx]"),
        message(2, "Unknown constant `f`", "error"),
        message(1, "failed", "error") + "\n" + message(2, "'f' does not depend on any axioms"),
    ],
)
def test_only_a_clean_list_of_axioms_counts(output):
    assert read_answers("theorem f\n#print axioms f\n", output) == [Answer.REJECTED]


@needs_lean
def test_a_verdict_that_lean_contradicts_fails_the_run(findings):
    claims = {"false": "L0(R1 | dress) > 1/2", "true": "L0(R1 | dress) == 1/2", "kept": "1 < 2"}
    report = rsacheck.verify(findings(claims))
    false, true, kept = report.findings
    false = replace(false, verdict=Verdict.PROVED, ok=True, surprising=False)
    true = replace(true, verdict=Verdict.REFUTED)
    report.findings = [false, true, kept]
    assert report.ok
    recheck(report)
    assert [each.lean for each in report.findings] == [DISAGREES, DISAGREES, RECHECKED]
    assert "but Lean finds it false" in false.message
    assert "but Lean finds it true" in true.message
    assert report.exit_status == 2


@needs_lean
def test_verify_reports_on_each_finding(cli, findings):
    claims = {"point": "1 < 2", "range": {"claim": "alpha > -1", "for_all": "alpha > 0"}}
    result = cli("verify", findings(claims), "--lean", "--format", "json")
    assert result.exit_code == 0
    assert [each["lean"] for each in json.loads(result.stdout)["findings"]] == [
        "re-checked by Lean",
        "not re-checked: it is about a range of parameters",
    ]


@pytest.mark.parametrize(
    ("finding", "reason"),
    [
        ("exp(1) > 2", "irrational: it needs exp(1)"),
        ("log(2) > 0", "irrational: it needs a logarithm outside exp"),
        ("entropy(L0(* | dress)) == 1", "irrational: it uses entropy"),
        ({"claim": "S1(dress | R1) > 0", "with": {"alpha": "1/2"}}, "0.5 to the power 0.5"),
        ({"claim": "alpha > 0", "for_all": "alpha > 1"}, "about a range of parameters"),
        (
            {"claim": "true", "for_scenes": SMALLEST},
            "about all scenes",
        ),
        ('lm(dress | "") > 0', "it reads a language model"),
        ("sum(range(1, 50000)) > 0", "too large"),
        ("count([x for x in range(1, 300) for y in range(1, 300)]) > 0", "too large"),
        ("length(1.50) == 4", "the length of a number"),
        ("down(3) == 0", "down recurs through an agent or another entry"),
    ],
)
def test_what_is_left_out_has_a_reason(cli, findings, tmp_path, finding, reason):
    scene = {
        **SCENE,
        "define": {"down(n)": "up(n - 1) if n > 0 else 0", "up(n)": "down(n)"},
        "language_models": {"lm": {"kind": "ngram", "order": 1, "text": "dress"}},
    }
    result = cli("lean", findings({"f": finding, "g": "true"}, scene), "-o", tmp_path / "out.lean")
    assert result.exit_code == 0
    assert reason in result.stdout
    assert "wrote 1 theorem " in result.stdout


def test_a_finding_with_an_error_is_not_exported(cli, tmp_path):
    result = cli("lean", ROOT / "tests/cases/bad/empty_row.yaml", "-o", tmp_path / "out.lean")
    assert result.exit_code == 2
    assert not (tmp_path / "out.lean").exists()


def test_only_an_earlier_export_is_overwritten(cli, findings, write, tmp_path):
    source, proof = findings({"f": "true"}), write("def mine := 1", "mine.lean")
    (tmp_path / "link.lean").symlink_to(source)
    before = source.read_text()
    for target in (source, proof, tmp_path / "link.lean", tmp_path / "new.txt"):
        assert cli("lean", source, "-o", target).exit_code == 2
    assert (source.read_text(), proof.read_text()) == (before, "def mine := 1")
    for _ in range(2):
        assert cli("lean", source, "-o", tmp_path / "out.lean").exit_code == 0


def test_without_lean_only_the_check_is_lost(cli, export, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    result = cli("verify", DRESSES, "--lean")
    assert result.exit_code == 2
    assert "conda-forge lean4" in result.output
    assert "theorem Findings." in export(DRESSES)


def test_a_lean_that_does_not_work_is_an_error(cli, fake_lean):
    fake_lean("print('no toolchain')")
    result = cli("verify", DRESSES, "--lean")
    assert result.exit_code == 2
    assert "no toolchain" in result.output


STALLS = """
import json, os, time
open({pid_file!r}, "w").write(str(os.getpid()))
lines = open("Model.lean", encoding="utf-8").read().split("\\n")
line = lines.index("#print axioms no_default_values")
data = "'x' does not depend on any axioms"
answer = dict(pos=dict(line=line + 1), severity="information", data=data)
print(json.dumps(answer))
time.sleep(60)
"""


@pytest.mark.parametrize("interrupt", [False, True])
def test_a_stalled_lean_is_ended(findings, fake_lean, tmp_path, interrupt):
    pid_file = tmp_path / "pid"
    fake_lean(STALLS.format(pid_file=str(pid_file)))
    report = rsacheck.verify(findings({"f": "true"}))

    def press_control_c(*_):
        if pid_file.exists() and pid_file.read_text():
            raise KeyboardInterrupt

    if interrupt:
        with pytest.raises(KeyboardInterrupt):
            recheck(report, press_control_c)
    else:
        recheck(report, seconds=0.2)
        assert report.findings[0].lean == "not re-checked: too large: Lean took over 0.2 s"
    with pytest.raises(ProcessLookupError):
        os.kill(int(pid_file.read_text()), 0)
