"""An entry under `language_models`."""

from __future__ import annotations

from flint import fmpq

from rsacheck.base.errors import InputError, did_you_mean
from rsacheck.base.values.kinds import RATIONAL, STOP
from rsacheck.files.reading import shapes
from rsacheck.files.reading.corpora import read_arpa, read_corpus
from rsacheck.files.reading.files import path_named, read_source
from rsacheck.files.reading.grammars import read_grammar
from rsacheck.language.functions.logic import may_mean_truth
from rsacheck.language.model.scenes import LanguageModel
from rsacheck.language.syntax.source import Scalar
from rsacheck.language.syntax.yaml_nodes import YamlNode
from rsacheck.language_models.exact import BEGINNING, END, ExactModel
from rsacheck.language_models.neural import NeuralModel
from rsacheck.language_models.ngrams import Ngrams
from rsacheck.language_models.pcfg import Pcfg
from rsacheck.language_models.sentences import Cfg
from rsacheck.language_models.settings import Reading, find_checkpoint

KEYS_OF_KIND = {
    "cfg": ("kind", "file", "text"),
    "pcfg": ("kind", "file", "text", "unknown"),
    "ngram": ("kind", "file", "text", "order", "add", "unknown"),
    "arpa": ("kind", "file", "text", "unknown"),
    "transformers": (
        "kind",
        "model",
        "revision",
        "device",
        "bos",
        "word_boundary",
        "join",
        "stride",
        "chat",
    ),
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
    unknown = shapes.scalar(keys["unknown"], "unknown").text.strip() if "unknown" in keys else None
    if unknown is not None and (len(unknown.split()) != 1 or unknown in (STOP, BEGINNING, END)):
        raise InputError(
            "unknown must be one ordinary word", keys["unknown"], "write unknown: <unk>"
        )
    model: ExactModel
    if kind == "ngram":
        model = _ngrams(keys, node, text, unknown)
    elif kind == "cfg":
        model = Cfg(read_grammar(text, has_weights=False))
    else:
        model = read_arpa(text, unknown) if kind == "arpa" else Pcfg(read_grammar(text), unknown)
    if unknown and unknown not in model.words:
        hint = did_you_mean(unknown, model.words)
        hint = hint or ("put it in the corpus, or set add" if kind == "ngram" else None)
        raise InputError(f'the model has no word "{unknown}"', keys["unknown"], hint)
    settings = (shapes.free_text(keys, key) for key in ("order", "add", "unknown"))
    model.fingerprint = kind, hash(text.text), *settings
    return model


def _text(keys: dict[str, YamlNode], node: YamlNode) -> Scalar:
    if ("file" in keys) == ("text" in keys):
        raise InputError("this model needs either a file or a text", node)
    if "file" in keys:
        name = shapes.scalar(keys["file"], "file")
        if path_named(name).suffix.lower() in (".gz", ".bz2", ".xz", ".zip"):
            raise InputError(f"{name.text} is compressed", name, "unpack it")
        source = read_source(path_named(name), name)
        return Scalar(source.text, source)
    text = shapes.scalar(keys["text"], "text")
    if text.style == ">":
        raise InputError("> joins these lines into one", text, "write text: | to keep them apart")
    return text


def _ngrams(keys: dict[str, YamlNode], node: YamlNode, text: Scalar, unknown: str | None) -> Ngrams:
    sentences = read_corpus(text)
    if "order" not in keys:
        raise InputError("an n-gram model needs its order", node, "write order: 2 for bigrams")
    order = shapes.whole_number(keys["order"], "order")
    if order > _HIGHEST_ORDER:
        raise InputError(f"the order is past the limit of {_HIGHEST_ORDER}", keys["order"])
    add = shapes.literal(keys["add"]) if "add" in keys else 0
    if type(add) is bool or not isinstance(add, RATIONAL) or add < 0:
        raise InputError("add must be a number that is not negative", keys["add"])
    return Ngrams(sentences, order, fmpq(add), unknown)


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
    return NeuralModel(checkpoint, _reading(keys), name)


def _reading(keys: dict[str, YamlNode]) -> Reading:
    join = shapes.free_text(keys, "join") if "join" in keys else "spaced"
    if join not in ("spaced", "verbatim"):
        raise InputError("join must be spaced or verbatim", keys["join"])
    is_chat = "chat" in keys and shapes.truth_value(keys["chat"], "chat")
    for key in ("bos", "join") if is_chat else ():
        if key in keys:
            raise InputError(
                f"with chat, the model's template settles {key}", keys[key], "remove it"
            )
    bos: bool | str = not is_chat
    if "bos" in keys:
        bos = shapes.scalar(keys["bos"], "bos").text.strip()
        bos = shapes.truth_value(keys["bos"], "bos") if not bos or may_mean_truth(bos) else bos
    return Reading(
        bos,
        "word_boundary" in keys and shapes.truth_value(keys["word_boundary"], "word_boundary"),
        join == "verbatim",
        shapes.whole_number(keys["stride"], "stride") if "stride" in keys else None,
        is_chat,
    )
