"""Long texts, tables, batches and open vocabularies, against plain passes of tiny random models."""

import csv
import io
import json
import math
import random

import pytest
from neural_support import PIECES, WORDS, ids, plain_bits, plain_rows, tiny_model, tokenizers, torch

import rsacheck
from rsacheck.language_models.neural import NeuralModel
from rsacheck.language_models.settings import Checkpoint

pytestmark = pytest.mark.slow

WINDOW = 8


@pytest.fixture(scope="module")
def llama(tmp_path_factory):
    return tiny_model(tmp_path_factory.mktemp("llama"), max_position_embeddings=WINDOW)


def scene(folder, **keys):
    return {"language_models": {"lm": {"kind": "transformers", "model": str(folder), **keys}}}


def tokens_of(words):
    return ids("<s>", *(f"▁{word}" for word in words))


def some_words(count, seed=0):
    return random.Random(seed).choices(WORDS, k=count)


def strided_bits(folder, tokens, stride):
    starts = (
        next(s for s in range(0, at, stride) if at < s + WINDOW) for at in range(1, len(tokens))
    )
    return [plain_bits(folder, tokens[start : at + 1])[-1] for at, start in enumerate(starts, 1)]


@pytest.mark.parametrize(("count", "stride"), [(7, 3), (8, 3), (10, 3), (21, 7), (12, 1)])
def test_each_token_is_scored_in_the_first_window_that_holds_it(llama, count, stride):
    words, loaded = some_words(count), rsacheck.load_scene(scene(llama, stride=stride))
    expected = strided_bits(llama, tokens_of(words), stride)
    assert loaded.eval(f'surprisals(lm, "{" ".join(words)}")') == pytest.approx(expected, abs=1e-3)
    row = loaded.eval(f'lm(* | "{" ".join(words[:-1])}")')
    assert -math.log2(row[words[-1]]) == pytest.approx(expected[-1], abs=1e-3)


def test_a_row_does_not_depend_on_its_neighbours_length(tmp_path):
    factors = {"short_factor": [1.0] * 4, "long_factor": [9.0] * 4}
    lengths = {"max_position_embeddings": 64, "original_max_position_embeddings": 6}
    folder = tiny_model(
        tmp_path, "phi3", rope_parameters={"rope_type": "longrope", **factors}, **lengths
    )
    texts = [some_words(12)[:count] for count in (12, 3, 5, 6, 9)]
    found = NeuralModel(Checkpoint("tiny", str(folder))).score([[" ".join(t)] for t in texts])
    for words, [score] in zip(texts, found, strict=True):
        expected = plain_bits(folder, tokens_of(words))
        assert [bits for _, bits in score.tokens] == pytest.approx(expected, abs=1e-3)


def test_the_margin_covers_a_sensitive_models_rounding(tmp_path):
    from neural_support import reference

    module = reference(str(tiny_model(tmp_path / "plain", "gpt_neox")))[0]
    with torch.no_grad():
        module.get_output_embeddings().weight += 3000  # which softmax ignores, and float32 does not
    module.save_pretrained(tiny_model(tmp_path / "large", "gpt_neox"))
    model, words = NeuralModel(Checkpoint("tiny", str(tmp_path / "large"))), some_words(40)
    [[score]], tokens = model.score([[" ".join(words)]]), tokens_of(words)
    with torch.no_grad():
        logs = module.double()(torch.tensor([tokens])).logits[0].log_softmax(-1) / -math.log(2)
    errors = [abs(bits - logs[i, tokens[i + 1]]) for i, (_, bits) in enumerate(score.tokens)]
    assert 0.001 < max(errors) < model.network.margin


def test_the_first_token_is_the_tokenizers_own_or_the_one_that_is_named(tmp_path, check):
    folder = tiny_model(tmp_path / "model", "xglm", ffn_dim=32)
    core = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
    core.post_processor = tokenizers.processors.TemplateProcessing(
        single="</s> $A", special_tokens=[("</s>", 2)]
    )
    core.save(str(folder / "tokenizer.json"))
    for keys, first in [({}, "</s>"), ({"bos": "<s>"}, "<s>")]:
        [bits] = plain_bits(folder, ids(first, "▁man"))
        result = check(f'abs(surprisal(lm("man" | "")) - {bits}) < 0.01', scene(folder, **keys))
        assert result.verdict == "observed"
        assert f"bos: {first}," in str(result.language_models[0])


@pytest.mark.parametrize("fold", ["all({}) or true", "sum({}) >= 0"])
def test_a_claim_over_a_table_is_batched(llama, write, check, fold):
    rows = (",".join(" ".join(some_words(5, 2 * i + j)) for j in (0, 1)) for i in range(40))
    write("\n".join(["good,bad", *rows]), "pairs.csv")
    network = NeuralModel(Checkpoint("tiny", str(llama))).network
    network.forget()
    model = {**scene(llama), "data": {"pairs": "pairs.csv"}, "define": {"p(x)": 'lm(x | "")'}}
    before = network.passes
    assert check(fold.format("p(r.good) > p(r.bad) / 1e30 for r in pairs"), model).ok
    assert network.passes - before < 10


def test_stop_in_a_table_is_a_word(write, check):
    write("text\na STOP\n", "t.csv")
    model = {"kind": "ngram", "order": 1, "text": "a a <unk> <unk> <unk>", "unknown": "<unk>"}
    claims = [
        'g(t[0].text | "") == 2/6 * 3/6',
        "g(append(t[0].text, STOP) | join([t[0].text, a])) == 2/6 * 3/6 * 1/6",
    ]
    assert check(claims, {"data": {"t": "t.csv"}, "language_models": {"g": model}}).ok


def test_a_table_comes_back_with_its_bits(llama, cli, tmp_path):
    texts = {"007": some_words(11), "7": some_words(4, 1)}
    rows = [[item, word, '=1,5 "x"'] for item, words in texts.items() for word in words]
    rows.insert(2, rows.pop(11))  # a group's rows need not stand together
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=";").writerows([["item", "wört", "note"], *rows, ["7", "", "x"]])
    (path := tmp_path / "t.csv").write_text(buffer.getvalue(), encoding="utf-8-sig", newline="")
    options = "--word", "wört", "--group", "item", "--stride", 3, "--format", "csv"
    result = cli("surprisal", "--table", path, "--model", llama, *options)
    header, *body, blank = csv.reader(io.StringIO(result.stdout))
    assert (header, blank) == (["item", "wört", "note", "bits"], ["7", "", "x", ""])
    assert [row[:3] for row in body] == [[item, word, f"'{note}"] for item, word, note in rows]
    for item, words in texts.items():
        found = [float(row[3]) for row in body if row[0] == item]
        assert found == pytest.approx(strided_bits(llama, tokens_of(words), 3), abs=1e-3)


def test_a_table_of_texts_under_an_exact_model(cli, write):
    model = {"kind": "ngram", "order": 1, "text": "a a b"}
    options = (
        "--scene",
        write(json.dumps({"language_models": {"g": model}}), "s.yaml"),
        "--text",
        "s",
    )
    table = write('{"s": "a b", "n": 1}\n{"s": "a", "n": [2]}\n', "t.jsonl")
    result = cli("surprisal", "--table", table, *options, "--format", "csv")
    assert result.stdout.splitlines() == ["s,n,bits", "a b,1,3.00000", "a,[2],1.00000"]
    result = cli("surprisal", "--table", write("s,n\na,1\nc,2\n", "t.csv"), *options)
    assert (result.exit_code, "t.csv:3:1" in result.output) == (2, True)
    result = cli("surprisal", "--table", write("s,bits\na,1\n", "t.csv"), *options)
    assert (result.exit_code, "--column" in result.output) == (2, True)


def test_a_speaker_over_the_vocabulary(llama):
    def row(prefix):
        mine, other = (plain_rows(llama, [*tokens_of([w]), *prefix])[-1] for w in ("old", "man"))
        scores = (
            mine * (mine / (mine + other)) ** 2 * torch.tensor([i > 3 for i in range(len(PIECES))])
        )
        return (scores / scores.sum()).tolist()

    def ranked(prefixes, width):
        longer = ((p * q, [*seq, t]) for p, seq in prefixes for t, q in enumerate(row(seq)))
        return sorted(longer, reverse=True)[:width]

    def spelt(sequence):
        return "".join(map(PIECES.__getitem__, sequence)).replace("▁", " ").strip()

    said = "lm(t | append(w.prompt, prefix))"
    loaded = rsacheck.load_scene(
        {
            **scene(llama),
            "worlds": {"mine": {"prompt": "old"}, "other": {"prompt": "man"}},
            "define": {"ordinary": "[vocabulary(lm)[i] for i in range(4, 14)]"},
            "agents": {
                "H(w | t in vocabulary(lm), prefix)": said,
                "T(t in vocabulary(lm) | prefix, w)": "(t == STOP) if count(tokens(prefix)) == 2 "
                f"else (t in ordinary) * {said} * H(w | t, prefix)^2",
            },
        }
    )
    assert loaded.eval('T("boat" | "", mine)') == pytest.approx(
        row([])[PIECES.index("▁boat")], 1e-3
    )
    for call, width in [("greedy(T, mine)", 1), ("beam(T, mine, 3)", 3)]:
        best = ranked(ranked([(1, [])], width), width)
        assert loaded.eval(call) == [spelt(sequence) for _, sequence in best]


def test_a_speaker_that_never_stops_is_refused(check):
    model = {"language_models": {"g": {"kind": "ngram", "order": 1, "text": "a a"}}}
    agents = {"T(t in vocabulary(g) | prefix)": "g(t | prefix)"}
    assert "not chosen STOP" in check("greedy(T) == []", {**model, "agents": agents}).message


def test_syntaxgym_under_an_exact_model(cli, write):
    def condition(name, word):
        return {"condition_name": name, "regions": [{"region_number": 1, "content": word}]}

    formulas = ["(1;%x%) < (1;%y%)", "(1;%x%) > (1;%y%)"]
    pairs = [("a", "b"), ("a b", "b a"), ("a", "a b")]
    suite = {
        "meta": {"name": "s", "metric": "sum"},
        "predictions": [{"type": "formula", "formula": each} for each in formulas],
        "items": [
            {"item_number": n, "conditions": [condition("x", x), condition("y", y)]}
            for n, (x, y) in enumerate(pairs)
        ],
    }
    model = {"language_models": {"g": {"kind": "ngram", "order": 1, "text": "a a b"}}}
    result = cli(
        "syntaxgym", write(json.dumps(suite), "s.json"), "--scene", write(json.dumps(model))
    )
    assert result.stdout.splitlines()[1].split()[:5] == ["s", "0/3", "0.0%", "2/3", "0/3"]


def test_a_token_that_starts_a_text_is_that_token(llama):
    loaded = rsacheck.load_scene(scene(llama))
    found = loaded.eval('[0 if t == STOP else lm("man" | t) for t in vocabulary(lm)]')
    expected = [plain_rows(llama, [1, t])[-1, ids("▁man")].item() for t in (1, 3, 4, 6, 8)]
    assert [found[t] for t in (1, 3, 4, 6, 8)] == pytest.approx(expected, 1e-3)


@pytest.mark.parametrize(
    ("name", "content", "printed"),
    [
        ("t.jsonl", '{"w": "a", "n": 1.50}\n', "w,n,bits\na,1.50,1.00000\n"),
        ("t.csv", '"","w","n"\n"1",a, e\u0301 \n', ",w,n,bits\n1,a, e\u0301 ,1.00000\n"),
        ("t.csv", "w\na\n,\nb\n", ""),
    ],
)
def test_no_cell_is_changed_and_no_row_is_lost(cli, write, name, content, printed):
    model = write(
        json.dumps({"language_models": {"g": {"kind": "ngram", "order": 1, "text": "a a b"}}})
    )
    options = "--scene", model, "--word", "w", "--format", "csv"
    assert cli("surprisal", "--table", write(content, name), *options).stdout == printed


def test_other_commands_on_an_open_speaker_and_an_enclosed_grammar(cli, write):
    grammar = {"kind": "pcfg", "text": "S -> S S [1/4] | [1/2] | 'a' [1/4]"}
    agents = {"T(t in vocabulary(g) | prefix)": "g(t | prefix)^alpha"}
    model = {"language_models": {"g": grammar}, "agents": agents}
    path = write(json.dumps({"scene": model, "findings": {"f": 'T(a | "") > 0'}}))
    assert "a row for every text" in cli("show", path).stdout
    result = cli("mutate", path)
    assert (result.exception is None or result.exit_code == 3) and "gives half" in result.stdout
    assert "move no probability" not in result.stdout
