"""Findings files and their verdicts. In `SCALAR`, S1(every | b) is 2^alpha / (2^alpha + 1)."""

import pytest

import rsacheck

SCALAR = {"worlds": ["a", "b"], "lexicon": {"some": ["a", "b"], "every": ["b"], "never": []}}


@pytest.mark.parametrize(
    ("claim", "keys", "verdict", "ok"),
    [
        ("S1(every | b) == 2/3", {}, "proved", True),
        ("S1(every | b) > 2/3", {}, "refuted", False),
        ("S1(every | b) > 2/3", {"expect": "refuted"}, "refuted", True),
        ("S1(every | b) == 2/3", {"expect": "refuted"}, "proved", False),
        ("S1(every | b) == 4/5", {"with_": {"alpha": 2}, "expect": "holds"}, "proved", True),
        ("S1(every | b) == 2 - sqrt(2)", {"with_": {"alpha": "1/2"}}, "proved", True),
        ("S1(every | b) == 0.6666666666666666", {}, "refuted", False),
        (["1 < 2", "2 < 3"], {"says": "Order.", "source": "Peano"}, "proved", True),
        (["1 < 2", "3 < 2"], {}, "refuted", False),
        (["2 < 1", "3 < 2"], {"expect": "refuted"}, "refuted", True),
        ("all(all(x > 0 for x in range(1, n)) for n in [0, 1])", {}, "proved", True),
        ("count(w for w in worlds if false) == 0", {}, "proved", True),
    ],
)
def test_verdicts(check, claim, keys, verdict, ok):
    result = check(claim, SCALAR, **keys)
    assert (result.verdict, result.ok) == (verdict, ok)


def test_each_member_of_a_list_must_be_refuted(check):
    result = check(["2 < 1", "1 < 2"], expect="refuted")
    assert not result.ok
    assert "1 < 2" in result.message


@pytest.mark.parametrize("expect", ["holds", "refuted"])
@pytest.mark.parametrize(
    ("claim", "keys", "message"),
    [
        ("S1(some | a)", {}, "true or false"),
        ("1", {}, "true or false"),
        ([], {}, "empty"),
        (["1 < 0", "1/0 > 0"], {}, "division by zero"),
        ("L0(a | never) == L0(b | never)", {}, "empty"),
        ("all(false for w in worlds if false)", {}, "vacuous"),
        ("not any(true for w in [])", {}, "vacuous"),
        ("sum(1 for w in worlds if false) == 0", {}, "vacuous"),
        ("all(all(false for x in []) for w in worlds)", {}, "vacuous"),
        ("at(all(false for x in []), alpha=2)", {}, "vacuous"),
        ("true or evry == some", {}, 'did you mean "every"'),
        ("true", {"with_": {"alpah": 2}}, 'did you mean "alpha"'),
        ("true", {"with_": {"alpha": "some"}}, "number"),
        ("true", {"sais": "x"}, 'did you mean "says"'),
    ],
)
def test_an_ill_formed_finding_is_an_error_whatever_is_expected(
    check, claim, keys, message, expect
):
    result = check(claim, SCALAR, expect=expect, **keys)
    assert (result.verdict, result.ok) == ("error", False)
    assert message in result.message


def test_expect_has_two_values(check):
    assert "holds or refuted" in check("true", expect="fails").message


@pytest.mark.parametrize(
    ("alpha", "claim", "method"),
    [
        (2, "S1(every | b) > 1/2", "exact"),
        (0.5, "S1(every | b) > 1/2", "enclosure"),
        (0.5, "S1(every | b) + S1(some | b) == 1", "normal form"),
    ],
)
def test_the_method_is_reported(check, alpha, claim, method):
    assert check(claim, SCALAR, with_={"alpha": alpha}).method == method


def test_findings_do_not_affect_each_other(write):
    text = """
        scene: ../scenes/scalar.yaml
        findings:
          first: {claim: S1(every | b) == 4/5, with: {alpha: 2}}
          broken: S1(every | c) > 0
          unparsed: 1 +
          last: S1(every | b) == 2/3
        """
    write("worlds: [a, b]\nlexicon: {some: [a, b], every: [b]}", "scenes/scalar.yaml")
    report = rsacheck.verify(write(text, "findings/scalar.yaml"))
    assert [(each.line, each.verdict) for each in report.findings] == [
        (4, "proved"),
        (5, "error"),
        (6, "error"),
        (7, "proved"),
    ]


SEVERAL = """
scenes:
  plain:
    parameters: {shared: 3}
    worlds: [a, b]
    lexicon: {some: [a, b], every: [b]}
  keen:
    extends: plain
    parameters: {alpha: 2, own: 1}
    lexicon: {only: [a]}
    utterances: [some, every]
    cost: {only: 7}
findings:
  f:
"""


@pytest.mark.parametrize(
    ("finding", "verdict"),
    [
        ("claim: plain.S1(every | b) == 2/3 and keen.S1(every | b) == 4/5", "proved"),
        ("claim: plain.worlds == [a, b] and keen.cost(only) == 7", "proved"),
        ("claim: keen.count(keen.completions(some)) == 1", "proved"),
        ("claim: shared + own + keen.alpha == 6", "proved"),
        ("{claim: plain.S1(every | b) == keen.S1(every | b), with: {alpha: 3, own: 2}}", "proved"),
        ("claim: at(plain.S1(every | b) + keen.S1(every | b), alpha=3) == 16/9", "proved"),
        ("claim: alpha > 0", "error"),
        ("claim: S1(every | b) > 0", "error"),
        ("claim: plain.own == 1", "error"),
        ("claim: plain.own != 1", "error"),
        ("claim: plian.S1(every | b) > 0", "error"),
    ],
)
def test_several_scenes(write, finding, verdict):
    [result] = rsacheck.verify(write(f"{SEVERAL}    {finding}")).findings
    assert result.verdict == verdict, result.message


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no findings"),
        ("findings: {}", "no findings"),
        ("findings: [1 < 2]", "mapping"),
        ("finding:\n  f: true", 'did you mean "findings"'),
        ("findings:\n  f: true\n  f: false", "repeated"),
        ("findings:\n  f: true\n---\nfindings:\n  g: false", "one YAML document"),
        ("scenes:\n  x: {extends: y}\n  y: {extends: x}\nfindings:\n  f: true", "extends itself"),
    ],
)
def test_a_bad_file_fails_the_run(write, text, message):
    report = rsacheck.verify(write(text))
    assert report.exit_status == 2
    assert message in report.errors[0].message


def test_an_all_that_holds_shows_its_narrowest_case(check):
    result = check("all(x^2 < 10 for x in [1, 3, 2])")
    assert result.summary == "true in all 3 cases, most narrowly at x = 3: 9 < 10"
    assert result.margin == 1


def test_a_timeout_must_be_a_positive_number(write, cli):
    assert cli("verify", write("findings: {f: 1 < 2}"), "--timeout", "nan").exit_code == 2


@pytest.mark.parametrize(
    ("claim", "summary"),
    [
        ("all(a + b > 1 for a in {} for b in {} if a != b)", "true in all 870 cases"),
        ("any(a + b < 2 for a in {} for b in {})", "false in all 900 cases"),
        ("all(a + b < 60 for a in {} for b in {})", "fails at a = 30, b = 30: 60 < 60"),
    ],
)
def test_a_long_quantifier_is_summed_up(check, claim, summary):
    assert check(claim.replace("{}", "range(1, 30)")).summary == summary
