"""What works, and what is said, where torch and transformers are absent."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
HIDDEN = "import sys; sys.modules.update(torch=None, transformers=None)\n"
PROGRAM = "from rsacheck.cli.main import main; main()"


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


def test_optional_files_are_skipped_visibly():
    result = python(HIDDEN + PROGRAM, "verify", "findings/gpt2", "--format", "json")
    assert result.returncode == 0
    for finding in json.loads(result.stdout)["findings"]:
        assert finding["verdict"] == "skipped" and "lm extra" in finding["message"]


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
