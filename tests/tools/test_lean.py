"""The Lean export, and Lean's check of it. The tests that run Lean are skipped without it."""

import json
import math
import os
import random
import re
import subprocess
import sys
import time
from dataclasses import replace

import pytest
from flint import fmpq
from lean_support import accepted, edited, needs_lean, rechecked
from paths import ROOT

import rsacheck
from rsacheck.arithmetic.balls import Balls
from rsacheck.arithmetic.interface import ArithmeticOf
from rsacheck.base.errors import InputError
from rsacheck.language.model.findings import Finding
from rsacheck.provers.results import Verdict
from rsacheck.tools.lean.process import Answer, read_answers
from rsacheck.tools.lean.recheck import DISAGREES, RECHECKED, recheck
from rsacheck.tools.lean.theorems import require_point_claim

DRESSES = ROOT / "tests/cases/core/dresses.yaml"
POTTS = ROOT / "findings/studies/potts_2016.yaml"
SCENE = {
    "worlds": ["R1", "R2", "R3"],
    "lexicon": {"red": ["R1", "R3"], "dress": ["R1", "R2"], "object": ["R1", "R2", "R3"]},
    "utterances": ["dress", "red dress", "red object"],
}
SMALLEST = {"worlds": 1, "words": 1, "utterances": 1, "length": 1}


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
def fake_lean(tmp_path, monkeypatch):
    def install(body):
        program = tmp_path / "bin" / "lean"
        program.parent.mkdir()
        program.write_text(f"#!{sys.executable}\n{body}")
        program.chmod(0o755)
        monkeypatch.setenv("PATH", str(program.parent))

    return install


@pytest.mark.slow
@needs_lean
def test_an_export_stands_alone(export, tmp_path):
    text = export(DRESSES, POTTS, ROOT / "findings/textbook/m_implicature.yaml")
    done = subprocess.run(
        ["lean", "--json", "out.lean"], cwd=tmp_path, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stdout
    assert read_answers(text, done.stdout) == [Answer.ACCEPTED] * (1 + 21 + 8)
    assert not re.search("sorry|native_decide|Mathlib|^import|^axiom", text, re.MULTILINE)
    assert re.search("theorem Findings.«misprinted» : .*¬ Holds", text)
    assert "It needs Lean 4.33" in text.splitlines()[1]


def test_the_export_holds_the_model_and_none_of_its_values(export, findings):
    text = export(findings({"f": 'S1_word(red | "", R1) > S1_word(dress | "", R1)'}))
    models = text.partition("# The models")[2]
    assert 'list ["R1", "R3"]' in models
    assert "def S1_word.score" in models
    assert not re.search(r"[0-9] / [0-9]|0\.[0-9]", models)


@pytest.mark.slow
@needs_lean
def test_a_changed_lexicon_entry_is_rejected(export):
    dresses = export(f"{DRESSES}::adj_first_for_target")
    potts = export(f"{POTTS}::no_some_rules_out_aces")
    assert accepted(
        dresses,
        edited(dresses, 'list ["R1", "R3"]', 'list ["R1", "R2", "R3"]'),
        edited(potts, '("strong", list ["S"])', '("strong", list ["S", "A"])'),
    ) == [True, False, False]


@pytest.mark.slow
@needs_lean
def test_a_changed_claim_is_rejected(export):
    text = export(DRESSES)
    changed = edited(text, "(2 / 3) ==", "(3 / 4) =="), text.replace("0.58 0.005", "0.57 0.005")
    assert accepted(text, *changed) == [True, False, False]


# By hand: dress has √(1/2)·e^(-3/8), red dress e^(-3/4), red object √(1/2)·e^(-3/4).
COSTLY = {**SCENE, "parameters": {"alpha": "1/2", "depth": 1}, "cost": "3/4"}
CHANGES = {
    "a lexicon entry": ('list ["R1", "R3"]', 'list ["R1"]'),
    "a cost": ("0.75", "0.76"),
    "alpha": ("alpha : Value := 0.5", "alpha : Value := 0.501"),
    "the direction of a comparison": (" > 0.376", " < 0.376"),
    "the last digit": ("0.37604 0.000005", "0.37605 0.000005"),
    "the hint of a level": ("[(list [1],", "[(list [2],"),
}


@pytest.mark.slow
@needs_lean
def test_a_tampered_irrational_export_is_rejected(export, findings):
    claims = ["S{depth}(dress | R1) > 0.376", "S1(dress | R1) ~= 0.37604"]
    text = export(findings({"f": claims}, COSTLY)).partition("# The models -/")
    tampered = ["".join((*text[:2], text[2].replace(*change))) for change in CHANGES.values()]
    answers = dict(zip(["as written", *CHANGES], accepted("".join(text), *tampered), strict=True))
    assert answers == {"as written": True, **dict.fromkeys(CHANGES, False)}


@pytest.mark.slow
@needs_lean
@pytest.mark.parametrize(
    ("owner", "method", "claim"),
    [
        (Balls, "_exp", "exp(1) < 2.72"),
        (Balls, "_power", "S1(dress | R1) ~= 0.37604"),
        (Balls, "_log", "log(3) < 1.0987"),
        (ArithmeticOf, "divide", "L0(R1 | dress) == 1/2 and 1/2 == 0.5"),
    ],
)
def test_broken_arithmetic_is_reported(cli, findings, monkeypatch, owner, method, claim):
    path = findings({"f": {"claim": claim, "expect": "refuted"}, "g": "1 < 2"}, COSTLY)
    right = getattr(owner, method)

    def wrong(self, first, *others):
        return right(self, first + fmpq(1, 50), *others)

    monkeypatch.setattr(owner, method, wrong)
    assert cli("verify", path).exit_code == 0
    result = cli("verify", path, "--lean", "--format", "json")
    assert result.exit_code == 2
    assert [each["lean"] for each in json.loads(result.stdout)["findings"]] == [
        DISAGREES,
        RECHECKED,
    ]


@pytest.mark.slow
@needs_lean
def test_no_default_value_proves_or_refutes_a_claim(export, findings):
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
    path = findings(claims, scene)
    texts = [edited(export(f"{path}::{name}"), 'list ["b"]', "list []") for name in claims]
    assert accepted(*texts) == [False] * 7 + [True]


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
      fib(n): n if n < 2 else fib(n - 1) + fib(n - 2)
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
  irrational:
    - exp(1) ~= 2.718282 and log(10) ~= 2.302585 and pi ~= 3.141593 and 2^0.5 ~= 1.414214
    - floor(exp(2)) == 7 and round(-pi, 2) == -3.14 and abs(1 - pi) > 2 and pi % 1 < 0.15
    - max(pi, exp(1)) == pi and min(exp(1) * exp(1), exp(2)) ~= 7.389056 and (-pi)^-3 < 0
    - normal_cdf(1) ~= 0.841345 and normal_pdf(1, 2, sd=3) ~= 0.125794
    - beta_pdf(1/2, 2, 3) == 3/2 and beta_pdf(0.3, 1/2, 3/2) ~= 0.972453 and beta_pdf(2, 1, 1) == 0
    - beta_pdf(0.3, 1.2, 1) ~= 0.943204
  ties:
    - exp(1) / (exp(1) + 2 * exp(1)) == 1/3 and exp(1) + pi == pi + exp(1) and 0 * pi == 0
    - (pi + 1) / (3 * pi + 3) == 1/3 and floor(pi / pi) == 1 and pi^2 / pi == pi
    - 3^0.5 == exp(log(3) / 2) and surprisal(1/8) == 3 and entropy(shop.Die(*)) ~= 1.459148
    - count(unique([pi, 3, 2 * pi / 2])) == 2
    - surprisal(pi / pi) == 0 and (pi / pi)^0.5 == 1 and log2(pi / (4 * pi)) == -2
    - abs(pi - pi) == 0 and exp(pi - pi) == 1 and log(3 * pi / pi) == log(3)
  sums_to_one:
    with: {alpha: 3/2}
    claim:
      - shop.L1(cup | red) + shop.L1(lid | red) == 1 and shop.Joint(_, _ | red) == 1
      - mean([shop.S2(u | cup) for u in shop.utterances]) == 1/6
      - (pi + 1) / (pi + exp(1) + 1) + exp(1) / (pi + exp(1) + 1) == 1
  distinct:
    - count(unique([[1], [true]])) == 2
    - count(unique([cup, [cup], record(k=1), record(j=1)])) == 4
    - count(unique([surprisal(0), surprisal(0)])) == 1
  lengthy: shop.fib(40) == 102334155 and choose(40000, 39999) == 40000
  infinities:
    - surprisal(0) > 100 and exp(2 * log(0)) == 0 and 0 * log(0) == 0 and 1 / log(0) == 0
    - max(log(0), log(0), 1) == 1 and log(0)^2 > 0 > log(0)^3 and normal_cdf(log(0)) == 0
    - kl(shop.L0(* | red), shop.L0(* | thing)) > 100
  statistics:
    - correlation([1, 2, 3], [1, 3, 2]) == 1/2 and spearman([1, pi, pi, 9], [4, 3, 3, 1]) == -1
    - regression([1, 3, 2, 6], [[0, 1, 0, 1], [0, 0, 1, 1]]).coefficients == [1/2, 3, 2]
    - regression([1, 3, 2], [[1, 2, 3]]).r2 == 1/4
    - regression([1, 3, 2], [[1, 2, 3]]).log_likelihood ~= -3.217095
  spelling:
    - split(join([cup, 12, true], "_"), "_") == [cup, 12, true] and length(120) == 3
    - split("some few") == [some, few] and join([some, few]) == "some few" and split("") == []
    - subsets([1, 2, 3], size=2) == [[1, 2], [1, 3], [2, 3]] and unique([2, 1, 2]) == [2, 1]
  levels:
    - all(shop.depth{k} == k * (k + 1) / 2 for k in range(0, 3))
    - at(at(rate - most, rate=most, most=rate), rate=3, most=5) == 2
  refuted_list:
    claim: [1 > 2, "shop.prior(cup) == 1/2"]
    expect: refuted
"""


@pytest.mark.slow
@needs_lean
def test_lean_agrees_on_each_part_of_the_language(write):
    write("item,mean rating\ncup,2.5\n", "ratings.csv")
    rechecked(write(LANGUAGE))


@pytest.mark.slow
@needs_lean
def test_lean_looks_rows_up_by_their_keys(write, findings):
    write("k,w,n,share\n1,a,10,5%\n0,a,20,NA\n2,b,30,1\n", "t.csv")
    data = {"one": {"file": "t.csv", "key": "k"}, "two": {"file": "t.csv", "key": ["k", "w"]}}
    scene = {"data": data, "define": {"get(t, k)": "t[k].n"}}
    rechecked(
        findings({"f": "one[0].n == 20 and two[1 + 1, b].n == 30 and [[7]][0][0] == 7"}, scene)
    )
    report = rsacheck.verify(findings({"f": "get(one, 0) == 20"}, scene))
    recheck(report)
    assert report.ok
    assert "passed as a value" in report.findings[0].lean


EXPERIMENT = """
scene:
  parameters: {alpha: 3/2}
  data: {trials: trials.csv}
  for_each: trial in trials
  worlds: "[record(colour=trial.target), record(colour=trial.other, size=big)]"
  utterances: [red, blue, big]
  cost: {big: 1}
  observe: S1(trial.said | worlds[trial.place])
  weight: trial.count
findings:
  likelihood: log_likelihood ~= -1.627652
  one_trial: at(S1(red | worlds[0]), trial=trials[0]) == 1
  a_word_of_another_trial: at(meaning(blue, worlds[1]), trial=trials[2]) == 0
"""


@pytest.mark.slow
@needs_lean
def test_lean_agrees_on_trials(write):
    rows = ["red,blue,1,blue,3", "red,blue,0,blue,0", "red,red,1,big,2", "blue,red,0,blue,5"]
    write("\n".join(["target,other,place,said,count", *rows]), "trials.csv")
    blue, big = 1 / (1 + math.exp(-1.5)), 1 / (1 + 0.5**1.5 * math.exp(1.5))
    expected = 3 * math.log(blue) + 2 * math.log(big)
    rechecked(write(EXPERIMENT.replace("-1.627652", f"{expected:.6f}")))


@pytest.mark.slow
@needs_lean
def test_a_sample_of_the_library_is_rechecked_on_two_cores():
    targets = [
        "studies/nouwen_2024.yaml::horribly_shifts_upward",
        "studies/nouwen_2024.yaml::seq_horribly_shifts_upward",
        "studies/qing_franke_2015.yaml::choice_blue_circle",
        "studies/yoon_2020.yaml::flatterer_praises",
        "textbook/lexical_uncertainty.yaml::names_are_symmetric",
        "textbook/vague_adjective.yaml::prices_above_the_threshold_are_alike",
    ]
    rechecked(*(f"{ROOT}/findings/{each}" for each in targets), jobs=2)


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


@pytest.mark.slow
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


@pytest.mark.slow
@needs_lean
def test_hostile_text_stays_text(export, findings):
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
    assert accepted(text) == [True]
    assert text.count("theorem Findings.") == len(claims)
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


@pytest.mark.slow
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
        ("exp(1) * exp(1) == exp(2)", "a tie"),
        ("1 + exp(-500) > 1", "a tie"),
        ("choose(90000, 45000) > 0", "too large"),
        ("exp(-10^6) > 0", "too large"),
        ("count(greedy(S1_word, R1)) > 0", "no translation: greedy"),
        ({"claim": "alpha > 0", "for_all": "alpha > 1"}, "about a range of parameters"),
        (
            {"claim": "true", "for_scenes": SMALLEST},
            "about all scenes",
        ),
        ('lm(dress | "") > 0', "it reads a language model"),
        ("sum(range(1, 250000)) > 0", "too large"),
        ("count([x for x in range(1, 900) for y in range(1, 900)]) > 0", "too large"),
        ("length(1.50) == 4", "length of a number such as 1.50"),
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


@pytest.mark.slow
@pytest.mark.parametrize(
    ("says", "expected"),
    [
        ("error: no default toolchain configured", "elan default leanprover/lean4:v4.33.0"),
        ("Lean (version 4.9.0, x86_64, Release)", "needs Lean 4.33, but found 4.9.0"),
        ("Lean (version 3.51.1, commit cce7990)", "needs Lean 4.33, but found 3.51.1"),
        ("Lean (version 5.0.0-rc1, Release)", "cannot check rsacheck's definitions"),
        ("usage: lean [cloud]", "does not answer as Lean does"),
    ],
)
def test_an_unsuitable_lean_is_an_error_that_says_what_to_do(cli, fake_lean, says, expected):
    fake_lean(f"print({says!r})")
    result = cli("verify", DRESSES, "--lean")
    assert result.exit_code == 2
    assert expected in result.output
    assert "v4.33.0" in result.output


STALLS = """
import json, os, sys, time
if "--version" in sys.argv:
    sys.exit(print("Lean (version 4.33.0, Release)"))
lines = open("Model.lean", encoding="utf-8").read().split("\\n")
if lines[0].startswith("import"):
    open({pid_file!r}, "w").write(str(os.getpid()))
    time.sleep(60)
line = lines.index("#print axioms no_default_values")
data = "'x' does not depend on any axioms"
print(json.dumps(dict(pos=dict(line=line + 1), severity="information", data=data)))
"""


@pytest.mark.slow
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
        recheck(report, seconds=1)
        assert report.findings[0].lean == "not re-checked: too large: Lean took over 1 s"
    with pytest.raises(ProcessLookupError):
        os.kill(int(pid_file.read_text()), 0)


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such signal")
def test_lean_ends_when_rsacheck_is_terminated(findings, fake_lean, tmp_path):
    pid_file = tmp_path / "pid"
    fake_lean(STALLS.format(pid_file=str(pid_file)))
    command = [sys.executable, "-m", "rsacheck", "verify", findings({"f": "true"}), "--lean"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while not (pid_file.exists() and pid_file.read_text()):
            assert process.poll() is None
            time.sleep(0.02)
        process.terminate()
    with pytest.raises(ProcessLookupError):
        os.kill(int(pid_file.read_text()), 0)


def test_a_kind_of_claim_that_lean_does_not_know_is_not_exported():
    with pytest.raises(AssertionError, match="unreachable"):
        require_point_claim(Finding("f", None, (), quantifier=object()))
