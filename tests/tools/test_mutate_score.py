"""`rsacheck mutate`: which mutants move a probability, and which count as caught."""

import json
import subprocess
import sys

import pytest
from mutants import SCALAR, assert_verify_agrees, mutate, one
from paths import ROOT


def speaker(score, findings="{f: S1(x | a) > 0}", parameters="{}"):
    return f"""
    scene:
      parameters: {parameters}
      worlds: [a, b]
      lexicon: {{x: [a, b], y: [b]}}
      agents:
        S1(u | w): {score}
    findings: {findings}
    """


def test_an_irrational_tie_is_proved_and_a_tiny_move_is_found(write):
    report = mutate(write(speaker("sqrt(3) * exp(L0(w | u)) + 1e-40 * (u == x)")))
    assert one(report, "without the factor sqrt(3)")["outcome"] == "survived"
    report = mutate(write(speaker("sqrt(3) * exp(L0(w | u))")))
    assert one(report, "without the factor sqrt(3)")["outcome"] == "no_effect"


@pytest.mark.slow
@pytest.mark.parametrize(
    "finding, outcome",
    [
        ("S1(x | a) > 0", "no_effect"),
        ("{claim: S1(x | a) > 0, with: {alpha: 6}}", "survived"),
        ("{claim: S1(x | a) > 0, with: {alpha: 5}}", "no_effect"),
        ("'at(S1(x | a), alpha=13/2) > 0'", "survived"),
        ("'all(at(S1(x | a), alpha=k) > 0 for k in [1, 6])'", "undecided"),
        ("{claim: S1(x | a) > 0, for_all: 0 < alpha < 6}", "survived"),
        ("{claim: S1(x | a) > 0, for_all: 0 < alpha < 5}", "no_effect"),
    ],
)
def test_a_move_counts_at_any_setting_that_a_finding_uses(write, finding, outcome):
    path = write(speaker("L0(w | u) + (7 if alpha > 5 else 0)", f"{{f: {finding}}}"))
    assert one(mutate(path), "→ 14 if")["outcome"] == outcome


def test_a_helper_that_no_agent_reads_cannot_pad_the_score(write):
    text = SCALAR.replace("scene:", "scene:\n      define: {gap: 3 - 2}") + "      g: gap == 1"
    report = mutate(write(text))
    assert {each["outcome"] for each in report["all"] if each["kind"] == "equation"} == {
        "no_effect"
    }


def test_an_error_that_no_finding_meets_is_a_survivor(write):
    unread = mutate(write(speaker("L0(w | u) + 1", "{f: L0(a | x) > 0}")))
    assert one(unread, "u) - 1")["outcome"] == "survived"
    assert "undefined" in one(unread, "u) - 1")["moves"]
    assert one(mutate(write(speaker("L0(w | u) + 1"))), "u) - 1")["outcome"] == "error"


@pytest.mark.slow
@pytest.mark.parametrize(
    "hard, options",
    [("2^2^99 % 3 == 1", []), ("L40(a | x) > 1", ["--limit", "values=200"])],
    ids=["unknown", "past a limit"],
)
def test_a_finding_that_is_left_undecided_has_caught_nothing(write, hard, options):
    findings = f"{{f: 'k < 3 or {hard}'}}"
    path = write(speaker("L0(w | u)^k", findings, "{k: 2}"))
    report = mutate(path, *options)
    mutant = one(report, "k: 2 → 4")
    assert mutant in report["mutants"] and mutant["outcome"] == "undecided"
    assert report["caught"] == 0 and "f is unknown" in mutant["reason"]
    if not options:
        assert mutate(path, "--min-caught", 0.01)["status"] == 3
        assert mutate(path, "--min-caught", 0.5)["status"] == 1


def test_a_law_catches_changes_to_equations(write):
    path = write("""
        scene:
          agents:
            S1(u | w): L0(w | u)^2 * exp(-cost(u))
        findings:
          honest:
            claim: all(S1(u | w) == 0 for u in utterances for w in worlds if meaning(u, w) == 0)
            for_scenes: {worlds: 2, words: 2, utterances: 2, length: 1}
    """)
    report = mutate(path)
    assert one(report, "without the factor L0")["caught_by"] == ["honest"]
    assert one(report, "^4")["outcome"] == "survived"
    assert one(report, "without the factor exp")["outcome"] == "undecided"
    assert_verify_agrees(report, path)


def test_a_law_sees_a_scenes_costs_but_not_its_lexicon(write):
    path = write("""
        scene:
          worlds: [a, b]
          lexicon: {x: [a, b], y: [b]}
          cost: 0
        findings:
          free:
            claim: all(cost(u) == 0 for u in utterances)
            for_scenes: {worlds: 1, words: 2, utterances: 2, length: 2}
          literal: L0(b | y) == 1
    """)
    report = mutate(path)
    assert one(report, "y is true of a")["caught_by"] == ["literal"]
    assert one(report, "x is false of b")["outcome"] == "survived"
    # The scene's own utterances are all one word long, so only a generated scene can show this.
    assert one(report, "the cost: 0 → 1")["caught_by"] == ["free"]
    assert_verify_agrees(report, path)


def test_exact_language_models(write):
    write("S -> 'a' T [1]  # [9]\nT -> 'b|' [0.2] | 'c' [0.3]\nT -> '[d]' [1/2]\n", "rules.pcfg")
    path = write("""
        scene:
          language_models:
            grammar: {kind: pcfg, file: rules.pcfg}
            usage:
              kind: ngram
              order: 2
              text: |
                a b
                a b
                a c
                c
        findings:
          rule: grammar(c | a) == 0.3
          count: usage(b | a) == 2/3
    """)
    report = mutate(path)
    assert one(report, "T -> '[d]' gives half")["moves"] == "grammar(c | a) goes from 3/10 to 11/20"
    assert one(report, 'one line "a b"')["caught_by"] == ["count"]
    assert one(report, 'one line "c"')["outcome"] == "survived"
    assert (report["caught"], report["total"]) == (4 + 3, 4 + 5)
    assert_verify_agrees(report, path)


NEURAL = """
    optional: true
    scene:
      parameters: {habit: 1}
      worlds: [a]
      lexicon: {man: [a], boat: [a]}
      language_models: {lm: {kind: transformers, model: tiny}}
      agents:
        S1(u | w): L0(w | u) * lm(u | "the")^habit
    findings:
      literal: L0(a | man) == 1
      echo: abs(S1(man | a) / S1(boat | a) / lm(man | "the") * lm(boat | "the") - 1) < 0.1
"""


@pytest.mark.slow
def test_the_equations_around_a_neural_model_are_changed(write, tmp_path):
    from neural_support import tiny_model

    tiny_model(tmp_path / "tiny")
    report = mutate(write(NEURAL))
    assert one(report, "habit: 1 → 2")["caught_by"] == ["echo"]
    assert one(report, "without the factor L0")["outcome"] == "undecided"  # a measured tie


def test_what_cannot_be_measured_is_not_taken_to_move_nothing(write):
    hidden = "import sys; sys.modules.update(torch=None, transformers=None)"
    program = f"{hidden}\nfrom rsacheck.__main__ import main; main()"
    path = write(NEURAL.replace("tiny", "openai-community/gpt2"))
    command = [sys.executable, "-c", program, "mutate", path, "--format", "json"]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", cwd=ROOT)
    report = json.loads(result.stdout)
    assert result.returncode == 0 and [each["name"] for each in report["left_out"]] == ["echo"]
    assert one({"all": report["mutants"]}, "habit: 1 → 2")["outcome"] == "undecided"
