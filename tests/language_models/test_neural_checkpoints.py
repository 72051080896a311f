"""Other architectures and tokenizers, as tiny models in folders; and models that are refused."""

import json
import math
import shutil
from unittest import mock

import pytest
from neural_support import PIECES, ids, plain_bits, plain_rows, tiny_model, torch, transformers

import rsacheck
from rsacheck.base.errors import OutOfMemory
from rsacheck.engines.lowering import shortcut
from rsacheck.engines.lowering.measured import TokenRow
from rsacheck.language_models.network import TREE_READERS, Network
from rsacheck.language_models.neural import NeuralModel
from rsacheck.language_models.settings import Checkpoint

pytestmark = pytest.mark.slow

SETTINGS = {
    "gptj": {"rotary_dim": 4},
    "opt": {"ffn_dim": 32, "word_embed_proj_dim": 16},
    "gpt_neo": {"attention_types": [[["global", "local"], 1]], "window_size": 2},
}
TEXTS = ["the old man fell.", "the old horses fell, a man fell", "the old", "a boat", "man"]


@pytest.fixture(scope="module")
def llama(tmp_path_factory):
    return tiny_model(tmp_path_factory.mktemp("llama"))


def scene(folder, **keys):
    return {"language_models": {"lm": {"kind": "transformers", "model": str(folder), **keys}}}


def assert_a_batch_scores_as_plain_passes(folder):
    model = NeuralModel(Checkpoint("tiny", str(folder)))
    for text, [score] in zip(TEXTS, model.score([[text] for text in TEXTS]), strict=True):
        expected = plain_bits(folder, model.network.tokenizer.backend.encode(text))
        assert [bits for _, bits in score.tokens] == pytest.approx(expected, abs=0.001)
    return model.network


@pytest.mark.parametrize("kind", [*sorted(TREE_READERS), "bloom", "gpt_neo", "mamba"])
def test_architectures(tmp_path, kind):
    folder = tiny_model(tmp_path, kind, **SETTINGS.get(kind, {}))
    assert assert_a_batch_scores_as_plain_passes(folder).reads_trees == (kind in TREE_READERS)


@pytest.mark.parametrize("window", [3, 6])
def test_a_sliding_window_is_kept(tmp_path, window):
    assert_a_batch_scores_as_plain_passes(tiny_model(tmp_path, "mistral", sliding_window=window))


def test_half_precision_weights_run_in_float32(tmp_path):
    assert_a_batch_scores_as_plain_passes(tiny_model(tmp_path, dtype=torch.bfloat16))


def test_sentencepiece_words_and_punctuation(llama):
    every = plain_bits(llama, ids("<s>", "▁the", "▁boat", "s", ".", "</s>"))
    loaded = rsacheck.load_scene(scene(llama))
    words = [every[0], sum(every[1:4]), every[4]]
    assert loaded.eval('surprisals(lm, "the boats. STOP")') == pytest.approx(words, abs=0.001)
    assert loaded.eval('surprisal(lm("." | "the boats"))') == pytest.approx(every[3], abs=0.001)
    row = loaded.eval('lm(* | "the")')
    assert len(row) == len(PIECES) and {"boat", ".", "⟨s⟩", "STOP"} <= row.keys()


def test_corrected_words_multiply_to_the_whole_text(llama):
    sequence = ids("<s>", "▁the", "▁boat", "s", "</s>")
    ends = ids("</s>", *(piece for piece in PIECES if piece[0] == "▁"))
    expected = sum(plain_bits(llama, sequence)) + math.log2(plain_rows(llama, [1])[0, ends].sum())
    loaded = rsacheck.load_scene(scene(llama, word_boundary=True))
    assert loaded.eval('sum(surprisals(lm, "the boats STOP"))') == pytest.approx(expected, abs=1e-3)


def test_the_end_token_stands_in_for_a_missing_bos(tmp_path):
    folder = tiny_model(tmp_path, bos=None)
    found = rsacheck.load_scene(scene(folder)).eval('surprisals(lm, "the man")')
    assert found == pytest.approx(plain_bits(folder, ids("</s>", "▁the", "▁man")), abs=0.001)


def test_a_tokenizer_with_neither(tmp_path, check):
    folder = tiny_model(tmp_path / "model", bos=None, eos=None)
    assert "set bos: false" in check('lm("man" | "the") > 0', scene(folder)).message
    assert check('lm("man" | "the") > 0', scene(folder, bos=False)).verdict == "observed"
    assert "cannot score STOP" in check('lm(STOP | "the") > 0', scene(folder, bos=False)).message


def test_a_folder_is_relative_to_its_file_and_loads_once(tmp_path, llama, check):
    shutil.copytree(llama, tmp_path / "weights")
    [model] = check('lm("man" | "the") > 0', scene("weights")).language_models
    assert model.model == "weights" and model.revision.startswith("sha256:")
    (tmp_path / "weights" / "config.json").unlink()
    assert check('lm("old" | "a") > 0', scene("./weights")).verdict == "observed"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"model": "./absent"}, "does not exist"),
        ({"model": "."}, "has no config.json"),
        ({"model": "not a name"}, "is not a folder, and was not found on the hub"),
        ({"model": ""}, "needs its name"),
        ({"device": "abacus"}, 'the device "abacus" cannot be used'),
        ({"device": "meta"}, 'the device "meta" cannot be used'),
        ({"revision": "main"}, "only a model on the hub has revisions"),
        ({"bos": "maybe"}, 'no token "maybe"'),
        ({"stride": 5000}, "less than the model's window"),
        ({"join": "tight"}, "spaced or verbatim"),
    ],
)
def test_bad_entries(llama, check, keys, message):
    result = check('lm("man" | "the") > 0', scene(llama, **keys))
    assert result.verdict == "error" and message in result.message


def test_an_unknown_token_is_not_scored(llama, check):
    assert 'no tokens to spell "zebu"' in check('lm("zebu" | "the") > 0', scene(llama)).message


def test_a_model_that_sees_ahead_is_refused(tmp_path, check):
    folder = tiny_model(tmp_path / "model", "bert")
    assert "not a causal language model" in check('lm("a" | "a") > 0', scene(folder)).message


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"model_type": "vit"}, "not a causal language model"),
        ({"num_hidden_layers": 3}, "lacks weights"),
        ({"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}, "code of its own"),
    ],
)
def test_bad_checkpoints(tmp_path, llama, check, change, message):
    folder = shutil.copytree(llama, tmp_path / "model")
    config = folder / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | change))
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    assert message in check('lm("a" | "a") > 0', scene(folder)).message
    assert not (tmp_path / "ran").exists()


def test_weights_without_a_tokenizer(tmp_path, check):
    folder = tiny_model(tmp_path / "model", "gpt2")
    for path in folder.glob("tokenizer*"):
        path.unlink()
    assert "tokenizer" in check('lm("a" | "a") > 0', scene(folder)).message


def test_running_out_of_memory_in_a_measurement_is_a_limit(llama, monkeypatch):
    def exhausted(*_, **__):
        raise MemoryError

    loaded = rsacheck.load_scene(scene(llama))
    loaded.eval('surprisal(lm("man" | "the old"))')
    monkeypatch.setattr(Network, "log_probabilities", exhausted)
    with pytest.raises(OutOfMemory, match="ran out of memory"):
        loaded.eval('surprisal(lm("boat" | "a"))')


def with_template(folder, template):
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    tokenizer.chat_template = template
    tokenizer.save_pretrained(folder)
    return folder


TURNS = "{% for turn in messages %}<s>{{ turn.content }}</s>{% endfor %}<s>"


def test_a_reply_is_scored_in_the_models_template(tmp_path):
    folder = with_template(tiny_model(tmp_path), TURNS)
    bits = rsacheck.load_scene(scene(folder, chat=True)).eval('surprisal(lm("man" | "the old"))')
    tokens = ids("<s>", "▁the", "▁old", "</s>", "<s>", "▁man")
    assert bits == pytest.approx(plain_bits(folder, tokens)[-1], abs=0.001)


def test_a_first_token_that_opens_a_turn_must_be_chosen(tmp_path):
    folder = tiny_model(tmp_path, bos=None)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, bos_token="<s>")
    tokenizer.save_pretrained(folder)
    with pytest.raises(rsacheck.InputError, match="marks a turn"):
        rsacheck.load_scene(scene(with_template(folder, TURNS))).eval('lm("man" | "the")')
    assert rsacheck.load_scene(scene(folder, bos="</s>")).eval('lm("man" | "the")') > 0


def test_a_list_has_one_surprisal_for_each_item(llama):
    found = rsacheck.load_scene(scene(llama)).eval('surprisals(lm, ["the old", "man", "."])')
    the, old, man, stop = plain_bits(llama, ids("<s>", "▁the", "▁old", "▁man", "."))
    assert found == pytest.approx([the + old, man, stop], abs=0.002)


@pytest.mark.parametrize("kind", [*sorted(TREE_READERS), "bloom"])
def test_rows_that_reuse_the_past_are_those_of_plain_passes(tmp_path, kind):
    folder = tiny_model(tmp_path, kind, **SETTINGS.get(kind, {}))
    network = NeuralModel(Checkpoint("tiny", str(folder))).network
    for contexts in ([(1, 8, 9), (1, 8)], [(1, 8, 9, 10)], [(1, 9), (1, 8, 9, 10, 4), (1,)]):
        fed = network.tokens_fed
        for context, logs in zip(contexts, network.next_logs(contexts, None), strict=True):
            assert logs == pytest.approx(plain_rows(folder, context)[-1].log().numpy(), abs=0.001)
    assert (network.tokens_fed - fed == 3) == (kind in TREE_READERS)


def tiny_t5(folder):
    tiny_model(folder, bos=None)
    sizes = {"d_model": 16, "d_kv": 8, "d_ff": 32, "num_layers": 2, "num_heads": 2}
    config = transformers.T5Config(
        vocab_size=len(PIECES), **sizes, decoder_start_token_id=0, eos_token_id=2
    )
    model = transformers.T5ForConditionalGeneration(config).eval()
    model.save_pretrained(folder)
    return model


def test_an_encoder_takes_the_context(tmp_path):
    model, found = tiny_t5(tmp_path), rsacheck.load_scene(scene(tmp_path))
    message, reply = (torch.tensor([e]) for e in (ids("▁the", "▁old"), ids("▁man", ".", "</s>")))
    nats = 3 * model(message, labels=reply).loss.item()
    assert found.eval('-log(lm("man. STOP" | "the old"))') == pytest.approx(nats, abs=0.002)
    first = model(message, labels=reply).logits[0, 0].softmax(0)[ids("▁man")].item()
    assert found.eval('lm(* | "the old")')["man"] == pytest.approx(first, rel=0.001)
    with pytest.raises(rsacheck.InputError, match="needs a message"):
        found.eval('surprisals(lm, "the old man")')
    with pytest.raises(rsacheck.InputError, match="has no stride"):
        rsacheck.load_scene(scene(tmp_path, stride=2)).eval('lm("man" | "the")')


@pytest.mark.parametrize(
    "score",
    [
        "chance(t, prefix, w) * Hearer(w | t, prefix)^3",
        "exp(2 * log(Hearer(w | t, prefix)) - surprisal(chance(t, prefix, w)))",
        "Hearer(w | t, prefix) if chance(t, prefix, w) > 0.05 else 0",
        '(1 - chance(t, prefix, other)) * lm("man" | w.prompt) * chance(t, prefix, w)',
    ],
)
def test_a_speaker_over_the_vocabulary_is_the_same_in_arrays(llama, monkeypatch, score):
    keys = scene(llama) | {
        "worlds": {"target": {"prompt": "the old"}, "other": {"prompt": "a horse fell"}},
        "define": {"chance(t, prefix, w)": "lm(t | append(w.prompt, prefix))"},
        "agents": {
            "Hearer(w | t in vocabulary(lm), prefix)": "chance(t, prefix, w)",
            "Talker(t in vocabulary(lm) | prefix, w)": (
                f"(t == STOP) if count(tokens(prefix)) == 3 else ({score})"
            ),
        },
    }

    def results():
        loaded = rsacheck.load_scene(keys)
        row = loaded.eval('Talker(* | "", target)')
        one = loaded.eval(f'Talker("{max(row, key=row.get)}" | "", target)')
        texts = loaded.eval("greedy(Talker, target) + beam(Talker, target, 2)")
        return [*map(float, row.values()), float(one)], texts

    numbers, texts = results()
    monkeypatch.setattr(shortcut, "FEWEST_TOKENS", 5)
    with mock.patch.object(TokenRow, "leaders", autospec=True, side_effect=TokenRow.leaders) as spy:
        assert results() == (pytest.approx(numbers, rel=1e-4), texts)
    assert spy.called
