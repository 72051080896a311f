"""Functions of text, and those that read the scene: `meaning`, `cost` and `prior`."""

from __future__ import annotations

import itertools
import math
from typing import TYPE_CHECKING

from rsacheck.errors import InputError
from rsacheck.evaluation.functions.registry import (
    as_list,
    as_rational,
    built_in,
)
from rsacheck.limits import check_length, clock
from rsacheck.values import (
    Value,
    is_exact,
    join,
    spelling_of,
    tokens,
)

if TYPE_CHECKING:
    from rsacheck.evaluation.model import Model


@built_in()
def tokens_(model: Model, text: Value) -> tuple[Value, ...]:
    return tokens(text)


@built_in()
def length(model: Model, text: Value) -> int:
    if isinstance(text, tuple):
        raise InputError("length counts the characters of a text", hint="for a list, use count")
    return len(" ".join(spelling_of(text).split()))


@built_in()
def append(model: Model, text: Value, word: Value) -> Value:
    plain = type(text) is str and type(word) is str and text and word
    joined = f"{text} {word}" if plain else join((text, word))
    if isinstance(joined, str) and len(joined) > 10_000:
        check_length(len(joined), "this text")
    return joined


@built_in()
def steps(model: Model, text: Value) -> tuple[Value, ...]:
    words = tokens(text)
    check_length(len(words) ** 2 // 10, "this list of steps")
    prefixes = itertools.accumulate(words, lambda a, b: append(model, a, b), initial="")
    return tuple(zip(prefixes, words, strict=False))


@built_in()
def phrases(model: Model, first: Value, *others: Value) -> tuple[Value, ...]:
    slots = [as_list(slot) for slot in (first, *others)]
    count = math.prod(map(len, slots))
    if not count:  # the slots before an empty one may still have vast numbers of phrases
        return ()
    longest = sum(max(len(spelling_of(word)) + 1 for word in slot) for slot in slots)
    check_length(longest, "this text")
    check_length(count * (1 + longest // 200), "this list of phrases")
    texts: list[Value] = [""]
    for slot in slots:
        clock.check()
        # A quoted word is one of the scene's from here on, and needs no further check.
        words = [str(w) if isinstance(w, str) and w == spelling_of(w) else w for w in slot]
        if set(map(type, words)) | set(map(type, texts)) == {str}:
            texts = [f"{t} {word}" if t and word else t or word for t in texts for word in words]
        else:
            texts = [join((text, word)) for text in texts for word in words]
    return tuple(texts)


def _exact_text(model: Model, value: Value) -> Value:
    """A computed number can be a word, once it is known to be rational."""
    return value if is_exact(value) else as_rational(model, value, "a number used as a word")


@built_in(of_scene=True)
def completions(model: Model, prefix: Value) -> tuple[Value, ...]:
    node = model.domain("utterances").trie.find(prefix)
    if node is None:
        model.engine.require_named(prefix)
    return node.completions if node else ()


@built_in(of_scene=True)
def meaning(model: Model, text: Value, w: Value) -> Value:
    return model.semantics.meaning(text if type(text) is str else _exact_text(model, text), w)


@built_in(of_scene=True)
def cost(model: Model, text: Value) -> Value:
    costs = model.semantics.costs
    if type(text) is str:
        return costs.get((text,))
    return costs.get_as_written((_exact_text(model, text),))


@built_in(of_scene=True)
def prior(model: Model, w: Value) -> Value:
    return model.semantics.prior(w)
