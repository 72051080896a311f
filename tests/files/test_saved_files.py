"""A file as people really save it gives the same result as a clean one, or names the cause."""

import unicodedata

import pytest

import rsacheck

SCENE = """\
worlds: [a, b]
lexicon:
  algún: [a, b]
  todo: [b]
utterances: [algún, algún todo]
"""
FINDINGS = """\
scene: scene.yaml
findings:
  implicature:
    says: Él lo sabe.
    claim: >
      L1(a | algún) == 3/4
      and S1("algún todo" | b) == 2/3
  too_strong: L1(a | algún) == 1
"""
EXPECTED = [("implicature", "proved"), ("too_strong", "refuted")]
HABITS = {
    "clean": lambda text: text,
    "BOM": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "NFD": lambda text: unicodedata.normalize("NFD", text),
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "doubled spaces": lambda text: text.replace(" ", "  "),
    "spaces before colons": lambda text: text.replace(":", " :"),
    "a no-break space between words": lambda text: text.replace("algún todo", "algún\xa0todo"),
    "no final newline": str.rstrip,
    "document marks": lambda text: f"# a comment\n---\n{text}...\n",
}


@pytest.fixture
def verify(tmp_path):
    def verify(scene=SCENE, findings=FINDINGS, encoding="utf-8"):
        (tmp_path / "scene.yaml").write_bytes(scene.encode(encoding))
        (tmp_path / "mis hallazgos ñ.yml").write_bytes(findings.encode(encoding))
        return rsacheck.verify(tmp_path / "mis hallazgos ñ.yml")

    return verify


def verdicts(report):
    return [(finding.name, finding.verdict) for finding in report.findings]


@pytest.mark.slow
@pytest.mark.parametrize("habit", HABITS)
def test_how_a_file_is_saved_does_not_count(verify, habit):
    assert verdicts(verify(scene=HABITS[habit](SCENE))) == EXPECTED
    assert verdicts(verify(findings=HABITS[habit](FINDINGS))) == EXPECTED


@pytest.mark.parametrize(
    "word", ["некоторые", "一些", "いくつか", "몇몇", "कुछ", "بعض", "ʔəm", "บาง"]
)
def test_words_may_be_in_any_script(verify, word):
    report = verify(SCENE.replace("algún", word), FINDINGS.replace("algún", word))
    assert verdicts(report) == EXPECTED


@pytest.mark.parametrize("habit", ["clean", "BOM", "CRLF", "NFD"])
def test_an_error_keeps_its_place(verify, habit):
    report = verify(findings=HABITS[habit](FINDINGS.replace("| b)", "| c)")))
    span = report.findings[0].problem.span
    assert (span.line, span.column) == (7, 29)


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_another_encoding_is_named(verify, encoding):
    assert "save it as UTF-8" in verify(encoding=encoding).errors[0].message


@pytest.mark.parametrize(
    ("scene", "cause"),
    [
        (SCENE.replace("  ", "\t"), "tabs"),
        (SCENE.replace("  ", "\xa0\xa0"), "no-break space"),
        (SCENE.replace("worlds: ", "worlds:\xa0"), "line 1 holds a no-break space"),
        (f"```yaml\n{SCENE}```\n", "Markdown"),
        (SCENE + "\0", "control character"),
    ],
)
def test_a_spoilt_file_names_the_cause(verify, scene, cause):
    report = verify(scene=scene)
    assert report.exit_status == 2
    assert cause in report.errors[0].message


def test_a_word_processors_quotes_are_named(verify):
    report = verify(findings=FINDINGS.replace('"algún todo"', "“algún todo”"))
    assert 'a plain "' in report.findings[0].message
