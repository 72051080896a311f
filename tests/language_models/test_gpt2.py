"""The real GPT-2, against published figures and a plain forward pass."""

import json
import math

import pytest
from neural_support import GPT2, plain_bits, plain_rows, reference
from paths import ROOT

import rsacheck
from rsacheck.language_models.network import Network, Request
from rsacheck.language_models.neural import NeuralModel
from rsacheck.language_models.settings import Checkpoint

pytestmark = pytest.mark.slow

ENTRY = {"kind": "transformers", "model": GPT2}
SCENE = {
    "language_models": {
        "lm": ENTRY,
        "no_bos": {**ENTRY, "bos": False},
        "verbatim": {**ENTRY, "join": "verbatim"},
        "corrected": {**ENTRY, "word_boundary": True},
    }
}
END = 50256
JELLY = 'surprisal(lm("jelly" | "peanut butter and"))'  # 1.738 bits, by minicons


def tokens(text):
    return reference(GPT2)[1].encode(text)


def bits(expression):
    return rsacheck.load_scene(SCENE).eval(f"surprisal({expression})")


def within_margin(expected):
    return pytest.approx(expected, abs=0.001)


@pytest.fixture
def network():
    return NeuralModel(Checkpoint(GPT2)).network


@pytest.mark.parametrize("folder", ["tests/cases/neural", "findings/gpt2"])
def test_findings_are_as_expected(folder):
    report = rsacheck.verify(ROOT / folder)
    assert [(each.name, each.message) for each in report.findings if not each.ok] == []
    assert {each.verdict for each in report.findings} == {"observed", "refuted"}
    assert report.exit_status == 0


def test_a_text_scores_the_same_alone_and_in_any_batch(network):
    texts = [
        "The horse raced past the barn fell.",
        "The horse raced past the barn",
        "The horse that was raced past the barn fell.",
        "The old man the boats.",
        "東京 is far",
        "Yes",
        " ".join(f"Item {n} is late." for n in range(80)),  # more than one pass holds
    ]
    sequences = [(END, *tokens(text)) for text in texts]
    expected = {each: plain_bits(GPT2, each) for each in sequences}
    for batch in (sequences, sequences[:1], sequences[4:0:-1]):
        fresh = Network(network.module, network.tokenizer, "")
        fresh.measure([*map(Request, batch)])
        for each in batch:
            assert [step.bits for step in fresh.steps(each)[1:]] == within_margin(expected[each])


def test_a_shared_prefix_is_fed_once(network):
    assert network.reads_trees
    before = network.tokens_fed
    NeuralModel(Checkpoint(GPT2)).score([[f"Six red ants {x} home"] for x in ("ran", "went")])
    assert network.tokens_fed - before == 4 + 2


def test_a_findings_literal_calls_take_one_pass(check, network):
    assert network.reads_trees
    before = network.passes
    claims = ['lm("b" | "One a") > 0', 'lm("d" | "Two c") > 0', 'perplexity(lm, "Three e") > 1']
    assert check(claims, SCENE).verdict == "observed"
    assert network.passes - before == 1


@pytest.mark.parametrize(
    ("call", "before", "after"),
    [
        ('lm(" 1.50 " | " It costs ")', "It costs", " 1.50"),
        ('lm("1.5" | "It costs")', "It costs", " 1.5"),
        ('lm("more" | append("It costs", 1.50))', "It costs 1.50", " more"),
        ('lm("; so" | "It costs")', "It costs", "; so"),
        ('lm("." | "It costs.")', "It costs.", "."),  # though ".." is one token
        ('lm("more. STOP" | "It costs")', "It costs", " more.<|endoftext|>"),
        ('lm("costs" | "<|endoftext|>It")', "It", " costs"),
        ('lm("<|endoftext|>It" | "")', "", "It"),
        ('lm("n\'t go" | "They did")', "They did", "n't go"),
        ('lm("\'sorry\'" | "He said")', "He said", " 'sorry'"),
        ('lm("see" | "Cats (")', "Cats (", "see"),
        ('lm(")" | "Cats (see")', "Cats (see", ")"),
        ('lm(" .5" | "It costs")', "It costs", " .5"),
        ('lm(" Cats" | "")', "", " Cats"),
        ('lm("喝茶" | "他今天")', "他今天", "喝茶"),
        ('lm("tea" | "他今天")', "他今天", " tea"),
        ('verbatim("s" | "A cat")', "A cat", "s"),
        ('verbatim("cat " | "A ")', "A ", "cat "),
        ('lm("⟨ly⟩ more" | "It cost")', "It cost", "ly more"),
    ],
)
def test_the_tokens_that_are_scored(call, before, after):
    every = plain_bits(GPT2, [END, *tokens(before), *tokens(after)])
    assert bits(call) == within_margin(sum(every[len(tokens(before)) :]))


def test_surprisals_sum_a_words_tokens():
    scene, text = rsacheck.load_scene(SCENE), "Surprisal in 東京"
    first = len(tokens("Surprisal"))
    every = plain_bits(GPT2, [END, *tokens(text)])
    words = [sum(every[:first]), every[first], sum(every[first + 1 :])]
    assert scene.eval(f'surprisals(lm, "{text}")') == within_margin(words)
    assert math.log2(scene.eval(f'perplexity(lm, "{text}")')) == within_margin(sum(every) / 3)
    every = plain_bits(GPT2, tokens(text))
    expected = [every[first - 1], sum(every[first:])]
    assert scene.eval(f'surprisals(no_bos, "{text}")') == within_margin(expected)


def test_the_correction_moves_the_space_to_the_word_before():
    sequence = [END, *tokens("He was a mat")]
    rows = plain_rows(GPT2, sequence)
    ends = [END, *(i for piece, i in reference(GPT2)[1].get_vocab().items() if piece[0] == "Ġ")]
    expected = rows[-2, sequence[-1]] * rows[-1, ends].sum() / rows[-2, ends].sum()
    assert bits('corrected("mat" | "He was a")') == within_margin(-math.log2(expected))


def test_the_correction_of_a_first_word():
    sequence = [END, *tokens("Dogs")]
    rows = plain_rows(GPT2, sequence)
    spaced = [i for piece, i in reference(GPT2)[1].get_vocab().items() if piece[0] == "Ġ"]
    correction = rows[-1, [END, *spaced]].sum() / (1 - rows[0, spaced].sum())
    expected = sum(plain_bits(GPT2, sequence)) - math.log2(correction)
    assert bits('corrected("Dogs" | "")') == within_margin(expected)


def test_next_tokens_are_distinct_and_score_as_themselves():
    scene = rsacheck.load_scene(SCENE)
    row = scene.eval('lm(* | "Once upon a")')
    expected = plain_rows(GPT2, [END, *tokens("Once upon a")])[-1]
    assert list(row.values()) == pytest.approx(expected.tolist(), rel=1e-3)
    named = {"time": " time", "⟨time⟩": "time", ".": ".", "⟨Ġ.⟩": " .", "⟨Ċ⟩": "\n", 1: " 1"}
    named |= {"⟨Ġ01⟩": " 01", "⟨Ġtrue⟩": " true", "⟨ĠSTOP⟩": " STOP", "STOP": "<|endoftext|>"}
    for outcome, text in named.items():
        [token] = tokens(text)
        assert row[outcome] == pytest.approx(expected[token].item(), rel=1e-3)
        assert bits(f'lm("{outcome}" | "Once upon a")') == within_margin(-math.log2(row[outcome]))


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        (f"{JELLY} < 1.741", "observed"),
        (f"{JELLY} < 1.736", "refuted"),
        (f"{JELLY} < 1.739", "unknown"),
        (f"{JELLY} == {JELLY}", "unknown"),
        (f"{JELLY} ~= 1.738", "observed"),
        (f"{JELLY} ~= 1.739", "unknown"),
        (f"100 * {JELLY} ~= 173.9", "unknown"),
        (f"{JELLY} ~= 1.742", "refuted"),
        (f"(1 if {JELLY} < 5 else 2) == 1", "observed"),
        (f"{JELLY} > 5 or true", "observed"),
        (f"true or {JELLY} > 5", "proved"),
        ('argmax(lm(* | "peanut butter and")) == ["jelly"]', "observed"),
    ],
)
def test_verdicts(check, claim, verdict):
    result = check(claim, SCENE)
    assert result.verdict == verdict
    assert bool(result.language_models) == (verdict != "proved")


def test_a_remembered_condition_still_caps_the_verdict(write):
    scene = {**SCENE, "define": {"easy": f"1 if {JELLY} < 5 else 0"}}
    findings = {"first": "easy == 1", "again": "easy == 1", "apart": "1 < 2"}
    report = rsacheck.verify(write(json.dumps({"scene": scene, "findings": findings})))
    assert [each.verdict for each in report.findings] == ["observed", "observed", "proved"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ('no_bos("The" | "")', "first word of a text has no score"),
        ('entropy(no_bos(* | ""))', "first word of a text has no score"),
        ('lm("a" | "b STOP")', "nothing can follow"),
        ('lm("STOP a" | "b")', "nothing can follow"),
        (f'lm("a" | "{"a " * 1023}")', "1,025 tokens, and the model's window is 1,024"),
    ],
    ids=lambda text: text[:24],
)
def test_errors(check, call, message):
    result = check(f"{call} > 0", SCENE)
    assert result.verdict == "error" and message in result.message


def test_the_report_names_the_revision_and_settings(cli, write):
    path = write(json.dumps({"scene": SCENE, "findings": {"f": 'no_bos("b" | "a") > 0'}}))
    [finding] = json.loads(cli("verify", path, "--format", "json").stdout)["findings"]
    [model] = finding["language_models"]
    revision = model.pop("revision")
    assert len(revision) == 40 and int(revision, 16)
    settings = {"device": "cpu", "dtype": "float32", "bos": False, "word_boundary": False}
    settings |= {
        "first_token": None,
        "stride": None,
        "join": "spaced",
        "chat": False,
        "margin": 0.001,
    }
    assert model == {"model": GPT2, **settings}
    assert f"{GPT2} at {revision} (float32, cpu, bos: false" in cli("verify", path).stdout


def test_the_surprisal_command_gives_the_published_table(cli):
    text = "The horse raced past the barn fell."
    found = json.loads(cli("surprisal", text, "--model", GPT2, "--no-bos", "--format=json").stdout)
    first, *others = [token["bits"] for word in found["words"] for token in word["tokens"]]
    table = [13.86, 10.93, 5.53, 1.91, 6.16, 18.58, 6.45]
    assert first is None
    assert [each["approx"] for each in others] == pytest.approx(table, abs=0.006)
    assert found["bits_per_character"]["approx"] == pytest.approx(sum(table) / 32, abs=0.002)
    assert found["perplexity"]["approx"] == pytest.approx(2 ** (sum(table) / 6), rel=0.005)


@pytest.mark.parametrize(
    ("assume", "keys"),
    [
        (f"count(worlds) == 1 or {JELLY} > 10", {}),  # read only in the scenes that it leaves out
        (f"count(worlds) == 1 and {JELLY} < 10", {"for_all": "alpha > 0"}),
    ],
)
def test_a_measured_assumption_caps_the_verdict(check, assume, keys):
    bounds = {"worlds": 2, "words": 1, "utterances": 1, "length": 1, "assume": assume}
    assert check("count(worlds) == 1", SCENE, for_scenes=bounds, **keys).verdict == "observed"


def test_a_line_break_ends_a_context_however_it_is_written(write):
    prompts = write('item,prompt\n1,"Shopping list:\n"\n', "prompts.csv")
    model = {"lm": {"kind": "transformers", "model": GPT2}}
    table = {"rows": str(prompts)}
    scene = rsacheck.load_scene({"language_models": model, "data": table})
    encode = reference(GPT2)[1].encode
    expected = sum(
        plain_bits(GPT2, encode("<|endoftext|>Shopping list:\nMilk"))[-len(encode("Milk")) :]
    )
    for context in (r'"Shopping list:\n"', '"Shopping list:\n"', "rows[0].prompt"):
        assert scene.eval(f'surprisal(lm("Milk" | {context}))') == pytest.approx(expected, abs=0.01)
