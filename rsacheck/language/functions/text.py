"""Functions of text, and those that read the scene: `meaning`, `cost` and `prior`."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Sequence

from rsacheck.arithmetic.interface import Arithmetic
from rsacheck.base.errors import InputError
from rsacheck.base.running.clock import clock
from rsacheck.base.values import text_sets
from rsacheck.base.values.cells import WrongKind, refuse_missing
from rsacheck.base.values.domains import Unlisted
from rsacheck.base.values.identity import Members, marked
from rsacheck.base.values.kinds import (
    MISSING,
    RATIONAL,
    Prose,
    Quoted,
    Text,
    Value,
    Verbatim,
    is_exact,
)
from rsacheck.base.values.printing import as_text, describe, spelling_of
from rsacheck.base.values.structures import parsed, read_scalar, structured
from rsacheck.base.values.text_sets import TextSet
from rsacheck.base.values.texts import (
    as_prose,
    as_word,
    join,
    quoted,
    read_quoted,
    read_text,
    spaced,
    tokens,
    verbatim,
)
from rsacheck.language.functions.arguments import as_list, as_rational
from rsacheck.language.functions.context import SceneView
from rsacheck.language.functions.declaration import NAMES, Declares, Order, built_in
from rsacheck.language.functions.logic import check_quoted
from rsacheck.limits import check_length


def _requoted(text: Text) -> Text:
    """Text made from quoted text is checked like it, once it is compared."""
    return (
        quoted(text, spelling_of(text))
        if isinstance(text, str) and not isinstance(text, Verbatim | Prose)
        else text
    )


@built_in(order=Order.KEPT, passes_text=True, lists_members=True, lean="tokens")
def tokens_(numbers: Arithmetic, text: Value) -> tuple[Text, ...]:
    refuse_missing(text)
    words = tokens(text)
    return tuple(map(_requoted, words)) if type(text) is Quoted else words


def _made_from(model: SceneView, sources: Sequence[Text]) -> Callable[[str], Text]:
    """Reads new text. Quoted text that is no name must be a part of one, or have names as parts."""
    doubtful = [e for e in sources if type(e) is Quoted and not model.engine.is_named(e)]
    if Verbatim in map(type, sources):  # which cannot remember that a part of it was quoted
        check_quoted(model.engine, doubtful)
        return verbatim
    return lambda spelling: as_word((read_quoted if doubtful else read_text)(spelling))


@built_in(reads=(NAMES,), lists_members=True, lean="split")
def split(model: SceneView, text: Value, separator: Value = " ") -> tuple[Text, ...]:
    refuse_missing(text)
    whole, between = _exact_text(model, text), spelling_of(separator)
    if not between:
        raise InputError("split needs a separator that is not empty")
    spelling = " ".join(spelling_of(whole).split())
    pieces = spelling.split(between if between.strip() else None) if spelling else []
    return tuple(map(_made_from(model, [whole]), pieces))


@built_in(reads=(NAMES,), lean="join")
def join_(model: SceneView, items: Value, separator: Value = " ") -> Text:
    if separator == " " and type(items) is tuple and set(map(type, items)) == {str}:
        text = " ".join(filter(None, items))  # type: ignore[arg-type]
        check_length(len(text), "this text")
        return text
    refuse_missing(*as_list(items))
    texts, between = [_exact_text(model, each) for each in as_list(items)], spelling_of(separator)
    spellings = [*map(spelling_of, texts)]
    check_length(sum(map(len, spellings)) + len(between) * len(texts), "this text")
    whole = spaced(spellings) if between == " " else between.join(spellings)
    return as_prose(_made_from(model, texts)(whole), texts)


@built_in()
def parse(numbers: Arithmetic, text: Value) -> Value:
    """Parses text as JSON or a Python list. A value that is not text is returned as it is."""
    refuse_missing(text)
    if not isinstance(text, str):
        return text
    try:
        found = parsed(spelling_of(text))
    except ValueError:
        raise WrongKind(f"{describe(text)} is neither JSON nor a Python list", text) from None
    return structured(
        found, lambda x: MISSING if x is None else x if isinstance(x, bool) else read_scalar(x)
    )


@built_in(lean="length")
def length(numbers: Arithmetic, text: Value) -> int:
    if isinstance(text, tuple):
        raise InputError("length counts the characters of a text", hint="for a list, use count")
    refuse_missing(text)
    return len(" ".join(spelling_of(text).split()))


@built_in(reads=(NAMES,), order=Order.KEPT, passes_text=True, lean="append")
def append(model: SceneView, text: Value, word: Value) -> Text:
    joined = _joined(text, word)
    if type(joined) is Verbatim:  # which cannot remember that a part of it was quoted
        check_quoted(model.engine, (text, word))
    return joined


def _joined(text: Value, word: Value) -> Text:
    joined: Text
    if type(text) is str and type(word) is str and text and word:
        joined = f"{text} {word}"
    else:
        refuse_missing(text, word)
        joined = join((as_text(text), as_text(word)))
        if (type(text) is Quoted and text) or type(word) is Quoted:
            joined = _requoted(joined)
    if isinstance(joined, str) and len(joined) > 10_000:
        check_length(len(joined), "this text")
    return joined


@built_in(order=Order.KEPT, passes_text=True, lean="steps")
def steps(numbers: Arithmetic, text: Value) -> tuple[Value, ...]:
    words = tokens_(numbers, text)
    check_length(len(words) ** 2 // 10, "this list of steps")
    start: Text = ""
    prefixes = itertools.accumulate(words, _joined, initial=start)
    return tuple(zip(prefixes, words, strict=False))


def _phrases(model: SceneView, *lists: Value) -> tuple[Value, ...] | TextSet:
    slots = [[_plain_if_named(model, as_text(word)) for word in as_list(each)] for each in lists]
    count = math.prod(map(len, slots))
    if not count:  # the slots before an empty one may still have vast numbers of phrases
        return ()
    longest = sum(max(len(spelling_of(word)) + 1 for word in slot) for slot in slots)
    check_length(longest, "this text")
    if count >= text_sets.FEWEST_UNLISTED and all(map(text_sets.are_plain, slots)):
        return text_sets.Phrases(slots)
    check_length(count * (1 + longest // 200), "this list of phrases")
    texts: list[Text] = [""]
    for words in slots:
        clock.check()
        texts = [append(model, text, word) for text in texts for word in words]
    return tuple({marked(text): text for text in texts}.values())


@built_in(
    reads=(NAMES,),
    order=Order.SPREAD,
    declares=Declares.LISTED,
    passes_text=True,
    unlisted=_phrases,
    lean="phrases",
)
def phrases(model: SceneView, first: Value, *others: Value) -> tuple[Value, ...]:
    return text_sets.as_listed(_phrases(model, first, *others))


def _plain_if_named(model: SceneView, word: Text) -> Text:
    """A quoted word that the scene names becomes plain text, which is much quicker to join."""
    checked = type(word) is Quoted and word == word.spelling and model.engine.is_named(word)
    return str(word) if checked else word


def _exact_text(model: SceneView, value: Value) -> Text:
    """A computed number can be a word, once it is known to be rational."""
    if is_exact(value):
        return as_text(value)
    return as_rational(model.numbers, value, "a number used as a word")


def _completions(model: SceneView, prefix: Value) -> tuple[Value, ...] | TextSet:
    utterances = model.domain("utterances")
    if isinstance(utterances, Unlisted) and (found := utterances.after(prefix)):
        return text_sets.Completions(utterances.texts, *found)
    return completions(model, prefix)


@built_in(
    reads=("utterances",),
    order=Order.OF_UTTERANCES,
    lists_members=True,
    unlisted=_completions,
    lean="completionsIn",
)
def completions(model: SceneView, prefix: Value) -> tuple[Value, ...]:
    utterances = model.domain("utterances")
    found = utterances.after(prefix)
    if found is None and isinstance(prefix, RATIONAL):
        first = Members(utterances.start.moves).find(prefix, model.engine.words)
        found = None if first is None else utterances.after(first)
    if found is None:
        model.engine.require_named(prefix)
    return utterances.completions(*found) if found else ()


@built_in(reads=("lexicon", "worlds"), stands_for="lexicon", order=Order.KEPT, lean="meaningIn")
def meaning(model: SceneView, text: Value, w: Value) -> Value:
    return model.semantics.meaning(text if type(text) is str else _exact_text(model, text), w)


@built_in(reads=("cost",), stands_for="cost", order=Order.KEPT, lean="costIn")
def cost(model: SceneView, text: Value) -> Value:
    return model.semantics.cost(text if type(text) is str else _exact_text(model, text))


@built_in(reads=("prior", "worlds"), stands_for="prior", order=Order.KEPT, lean="priorIn")
def prior(model: SceneView, w: Value) -> Value:
    return model.semantics.prior(w)
