"""A plain scorer to compare with, and tiny random models to score."""

import math
from functools import cache

import pytest

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
tokenizers = pytest.importorskip("tokenizers")

GPT2 = "openai-community/gpt2"
WORDS = ["the", "old", "man", "boat", "horse", "fell", "a"]
PIECES = ["<unk>", "<s>", "</s>", "▁", ".", ",", "s", "a", *(f"▁{word}" for word in WORDS)]


@cache
def reference(name):
    model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    return model.eval(), transformers.AutoTokenizer.from_pretrained(name)


def plain_rows(name, tokens):
    """The distribution after each token, from one unpadded pass."""
    with torch.no_grad():
        return reference(str(name))[0](torch.tensor([tokens])).logits[0].double().softmax(-1)


def plain_bits(name, tokens):
    rows = plain_rows(name, tokens)
    return [-math.log2(row[token]) for row, token in zip(rows, tokens[1:], strict=False)]


def ids(*pieces):
    return [PIECES.index(piece) for piece in pieces]


def tiny_model(folder, kind="llama", bos="<s>", eos="</s>", dtype=torch.float32, **settings):
    """With a tokenizer that, like Llama's, marks the first word too and adds its own BOS."""
    core = tokenizers.Tokenizer(tokenizers.models.Unigram([(piece, -1.0) for piece in PIECES], 0))
    core.pre_tokenizer = tokenizers.pre_tokenizers.Metaspace()
    core.decoder = tokenizers.decoders.Metaspace()
    if bos:
        core.post_processor = tokenizers.processors.TemplateProcessing(
            single="<s> $A", special_tokens=[("<s>", 1)]
        )
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=core, bos_token=bos, eos_token=eos, unk_token="<unk>"
    ).save_pretrained(folder)
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 2}
    heads = {"num_attention_heads": 2, "num_key_value_heads": 2, "head_dim": 8}
    special = {"bos_token_id": 1, "eos_token_id": 2, "pad_token_id": 0}
    config = transformers.AutoConfig.for_model(
        kind, **{"vocab_size": len(PIECES), **sizes, **heads, **special, **settings}
    )
    torch.manual_seed(0)
    model = transformers.AutoModelForCausalLM.from_config(config)
    for weights in model.parameters():  # large enough that a wrong position or mask shows
        torch.nn.init.normal_(weights, std=0.5)
    model.to(dtype).save_pretrained(folder)
    return folder
