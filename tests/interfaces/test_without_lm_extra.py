"""What works, and what is said, where torch and transformers are absent."""

import json
import subprocess
import sys

import pytest
from paths import ROOT
from repositories import commit, enter_dresses

HIDDEN = "import sys; sys.modules.update(torch=None, transformers=None)\n"
PROGRAM = "from rsacheck.__main__ import main; main()"


def python(code, *arguments):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", cwd=ROOT)


@pytest.mark.parametrize(
    "arguments", [("verify", "tests/cases/neural"), ("surprisal", "Hello", "--model", "gpt2")]
)
def test_the_error_says_how_to_install(arguments):
    result = python(HIDDEN + PROGRAM, *arguments)
    assert result.returncode == 2
    assert 'pip install ".[lm]"' in result.stdout + result.stderr


@pytest.mark.slow
def test_optional_files_are_skipped_visibly():
    result = python(HIDDEN + PROGRAM, "verify", "findings/gpt2", "--format", "json")
    document = json.loads(result.stdout)
    assert (result.returncode, "nothing was checked" in document["errors"][0]["message"]) == (
        2,
        True,
    )
    for finding in document["findings"]:
        assert finding["verdict"] == "skipped" and "lm extra" in finding["message"]
    assert (
        python(HIDDEN + PROGRAM, "verify", "findings/gpt2", "findings/dresses.yaml").returncode == 0
    )


NEURAL = 'lm("b" | "a") > 0'
SMALL = {"worlds": 2, "words": 2, "utterances": 2, "length": 1}


@pytest.fixture
def optional(write, monkeypatch):
    """A file of findings that may be skipped, on a machine without the extra."""
    monkeypatch.setitem(sys.modules, "torch", None)
    scene = {"language_models": {"lm": {"kind": "transformers", "model": "gpt2"}}}
    return lambda **findings: write(
        json.dumps({"optional": True, "scene": scene, "findings": findings})
    )


@pytest.mark.parametrize(
    ("finding", "verdict", "status"),
    [
        ([NEURAL, "1 < 2"], "skipped", 0),
        ([NEURAL, "1 > 2"], "refuted", 1),
        (["1 > 2", NEURAL], "refuted", 1),
        (f"{NEURAL} and 1 > 2", "refuted", 1),
        (f"{NEURAL} or 1 > 2", "skipped", 0),
        (f"{NEURAL} and 1/0 > 2", "skipped", 0),
        ([NEURAL, "1/0 > 2"], "error", 2),
        ([NEURAL, "all(i > 0 for i in [])"], "error", 2),
        ([NEURAL, "(20 + 14 * sqrt(2))^(1/3) + (20 - 14 * sqrt(2))^(1/3) == 4"], "unknown", 3),
        ({"claim": [NEURAL, "alpha < 2"], "for_all": "alpha > 0"}, "refuted", 1),
        ({"claim": [NEURAL, "count(worlds) < 2"], "for_scenes": SMALL}, "refuted", 1),
        ({"claim": [NEURAL, "1 > 2"], "expect": "refuted"}, "skipped", 0),
        ({"claim": [NEURAL, "1 < 2"], "expect": "refuted"}, "unknown", 1),
        ({"claim": f"{NEURAL} or 1 < 2", "expect": "refuted"}, "unknown", 1),
    ],
)
def test_a_skip_hides_no_other_claim(cli, optional, finding, verdict, status):
    result = cli("verify", optional(f=finding, easy="1 < 2"), "--format", "json")
    assert (json.loads(result.stdout)["findings"][0]["verdict"], result.exit_code) == (
        verdict,
        status,
    )


def test_no_command_passes_on_skips_alone(cli, optional, tmp_path, monkeypatch):
    path = optional(f=NEURAL)
    enter_dresses(tmp_path, monkeypatch)
    for arguments in (
        ["verify"],
        ["verify", "--strict"],
        ["report", "-o", "a.html"],
        ["diff", "HEAD"],
    ):
        result = cli(*arguments, path)
        assert (result.exit_code, "nothing was checked" in result.output) == (2, True)


def test_diff_guards_what_this_machine_cannot_check(cli, optional, tmp_path, monkeypatch):
    path = optional(f=NEURAL, easy="1 < 2")
    enter_dresses(tmp_path, monkeypatch)
    optional(f="1 == 1", easy="1 < 2")
    assert cli("diff", "HEAD").exit_code == 1
    optional(f=NEURAL, easy="1 < 2").write_text(path.read_text().replace("true", "false"))
    commit()
    optional(easy="1 < 2")
    assert cli("diff", "HEAD").exit_code == 3


@pytest.mark.slow
@pytest.mark.parametrize(
    "fault",
    ["import absent_dependency", "from os import absent", "raise OSError('no libtorch.so')", "1 +"],
)
def test_a_broken_extra_is_an_error(write, tmp_path, fault):
    write(fault, "torch/__init__.py")
    first = f"import sys; sys.path.insert(0, {str(tmp_path)!r})\n"
    result = python(first + PROGRAM, "verify", "findings/gpt2", "findings/dresses.yaml")
    assert (result.returncode, result.stderr) == (2, "")
    assert "installed but does not load" in result.stdout and "skipped" not in result.stdout


def test_torch_is_imported_only_for_a_finding_that_reads_it(write):
    path = write("""
        scene: {language_models: {lm: {kind: transformers, model: openai-community/gpt2}}}
        findings:
          unread: 1 < 2 or lm("b" | "a") > 0
    """)
    code = "import sys, rsacheck; print(rsacheck.verify(sys.argv[1]).ok, 'torch' in sys.modules)"
    assert python(code, path).stdout == "True False\n"


COIN = """
    language_models:
      coin: {kind: ngram, order: 1, text: heads heads tails}
"""


def test_surprisal_under_a_scenes_exact_model(cli, write):
    path = write(COIN, "coin.yaml")
    found = json.loads(cli("surprisal", "heads tails", "--scene", path, "--format=json").stdout)
    assert [word["probability"]["exact"] for word in found["words"]] == ["1/2", "1/4"]
    assert [word["bits"]["approx"] for word in found["words"]] == [1, 2]
    assert found["bits_per_character"]["approx"] == pytest.approx(3 / 11)
    assert found["perplexity"]["approx"] == pytest.approx(8**0.5)
    lines = cli("surprisal", "heads tails", "--scene", path, "--model", "coin").stdout.splitlines()
    assert [line.count("█") for line in lines[1:3]] == [12, 24]


def test_an_impossible_word_costs_infinitely_much(cli):
    arguments = "surprisal", "the the horse", "--scene", ROOT / "scenes/garden_path.yaml"
    assert "∞ bits" in cli(*arguments).stdout
    assert json.loads(cli(*arguments, "--format=json").stdout)["bits"]["text"] == "infinity"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["heads", "--model", "con"], 'did you mean "coin"'),
        (["heads", "--no-bos"], "for neural models"),
        (["edge"], 'does not know the word "edge"'),
        ([" "], "no words"),
    ],
)
def test_surprisal_refuses(cli, write, arguments, message):
    result = cli("surprisal", *arguments, "--scene", write(COIN, "coin.yaml"))
    assert result.exit_code == 2 and message in result.output
