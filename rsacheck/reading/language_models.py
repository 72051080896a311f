"""An entry under `language_models`."""

from __future__ import annotations

import re
import sys

from flint import fmpq

from rsacheck.errors import InputError, did_you_mean
from rsacheck.language_models.earley import Earley
from rsacheck.language_models.neural import NeuralModel
from rsacheck.language_models.ngrams import Ngrams
from rsacheck.language_models.settings import find_checkpoint
from rsacheck.model.scenes import LanguageModel
from rsacheck.reading import shapes
from rsacheck.reading.files import path_named, read_source
from rsacheck.reading.grammars import read_grammar
from rsacheck.syntax.source import Scalar
from rsacheck.syntax.yaml_nodes import YamlNode
from rsacheck.values import RATIONAL, STOP

KEYS_OF_KIND = {
    "pcfg": ("kind", "file", "text"),
    "ngram": ("kind", "file", "text", "order", "add"),
    "transformers": ("kind", "model", "revision", "device", "bos", "word_boundary"),
}
_HIGHEST_ORDER = 20


def read_language_model(node: YamlNode) -> LanguageModel:
    every_key = dict.fromkeys(key for keys in KEYS_OF_KIND.values() for key in keys)
    keys = shapes.keyed(node, "a language model", list(every_key))
    kind = shapes.free_text(keys, "kind")
    if kind not in KEYS_OF_KIND:
        message = f"a language model needs a kind: {', '.join(KEYS_OF_KIND)}"
        raise InputError(message, keys.get("kind", node), did_you_mean(kind, KEYS_OF_KIND))
    shapes.keyed(node, f"a model of kind {kind}", KEYS_OF_KIND[kind])
    if kind == "transformers":
        return _neural(keys, node)
    text = _text(keys, node)
    return Earley(read_grammar(text)) if kind == "pcfg" else _ngrams(keys, node, text)


def _text(keys: dict[str, YamlNode], node: YamlNode) -> Scalar:
    if ("file" in keys) == ("text" in keys):
        raise InputError("this model needs either a file or a text", node)
    if "file" in keys:
        name = shapes.scalar(keys["file"], "file")
        source = read_source(path_named(name), name)
        return Scalar(source.text, source)
    text = shapes.scalar(keys["text"], "text")
    if text.style == ">":
        raise InputError("> joins these lines into one", text, "write text: | to keep them apart")
    return text


def _ngrams(keys: dict[str, YamlNode], node: YamlNode, text: Scalar) -> Ngrams:
    if "order" not in keys:
        raise InputError("an n-gram model needs its order", node, "write order: 2 for bigrams")
    order = shapes.whole_number(keys["order"], "order")
    if order > _HIGHEST_ORDER:
        raise InputError(f"the order is past the limit of {_HIGHEST_ORDER}", keys["order"])
    add = shapes.literal(keys["add"]) if "add" in keys else 0
    if type(add) is bool or not isinstance(add, RATIONAL) or add < 0:
        raise InputError("add must be a number that is not negative", keys["add"])
    if stop := re.search(rf"(?<!\S){STOP}(?!\S)", text.text):
        hint = "write this word another way"
        raise InputError("STOP ends every line by itself", text.span_within(*stop.span()), hint)
    lines = map(str.split, text.text.split("\n"))
    sentences = [list(map(sys.intern, words)) for words in lines if words]
    if not sentences:
        raise InputError("this corpus has no sentences", text)
    return Ngrams(sentences, order, fmpq(add))


def _neural(keys: dict[str, YamlNode], node: YamlNode) -> LanguageModel:
    if not shapes.free_text(keys, "model"):
        hint = "write a hub name or a folder, as in model: openai-community/gpt2"
        raise InputError("a neural model needs its name", keys.get("model", node), hint)
    name = shapes.scalar(keys["model"], "model")
    revision, device = (shapes.free_text(keys, key) for key in ("revision", "device"))
    try:
        checkpoint = find_checkpoint(name.text.strip(), path_named(name), revision, device)
    except InputError as error:
        raise error.at(name) from None
    switches = {
        key: shapes.truth_value(keys[key], key) for key in ("bos", "word_boundary") if key in keys
    }
    return NeuralModel(checkpoint, place=name, **switches)
