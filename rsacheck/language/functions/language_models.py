"""A language model as an agent over text, and the functions that score a whole text."""

from __future__ import annotations

from collections.abc import Sequence

from flint import fmpq

from rsacheck.base.errors import InputError, Undecided
from rsacheck.base.running.clock import clock
from rsacheck.base.values import text_sets
from rsacheck.base.values.cells import refuse_missing
from rsacheck.base.values.kinds import Distribution, Number, Value
from rsacheck.base.values.printing import as_text, brief
from rsacheck.base.values.text_sets import TextSet
from rsacheck.base.values.texts import verbatim
from rsacheck.language.functions.arguments import as_integer
from rsacheck.language.functions.context import SceneView
from rsacheck.language.functions.declaration import built_in
from rsacheck.language.functions.numeric import surprisal
from rsacheck.language.model.scenes import LanguageModel


def _language_model(model: SceneView, name: str) -> LanguageModel:
    found = model.language_model(name)
    if found is None:
        raise InputError(f"{name} is not a language model")
    if found.neural:
        clock.ignore_memory()  # its weights are as large as the user chose
    return found


def _stand_ins(
    model: SceneView, source: LanguageModel, text: Value | None, context: Value | None
) -> Sequence[Number] | None:
    """Guesses for a neural model's probabilities while a claim is rehearsed, or else None."""
    refuse_missing(text, context)
    if not source.neural:
        return None
    model.engine.measured = True
    if model.engine.batcher is None:
        raise Undecided("a neural model cannot be measured over a range")
    return model.engine.batcher.stand_ins(source, text, context)


def _zero_for_an_empty_row(model: SceneView, name: str, context: str) -> Number:
    model.engine.read_empty(f"{name}(* | {context})")
    return 0


def continuation(model: SceneView, name: str, text: Value, context: Value) -> Value:
    source = _language_model(model, name)
    if guesses := _stand_ins(model, source, text, context):
        return guesses[0]
    found = source.probability(model.numbers, text, context)
    return _zero_for_an_empty_row(model, name, brief(context)) if found is None else found


def next_token(model: SceneView, name: str, context: Value) -> Distribution:
    source = _language_model(model, name)
    _stand_ins(model, source, None, context)
    row, outcomes = source.next_tokens(model.numbers, context), source.outcomes
    row = row or [_zero_for_an_empty_row(model, name, brief(context))] * len(outcomes)
    return Distribution(outcomes, tuple(row))


def _word_probabilities(model: SceneView, name: str, text: Value) -> list[Value]:
    source = _language_model(model, name)
    refuse_missing(*text if isinstance(text, tuple) else ())
    found = _stand_ins(model, source, text, None) or source.word_probabilities(model.numbers, text)
    if any(each is None for each in found):
        _zero_for_an_empty_row(model, name, f"the start of {brief(text)}")
    return [0 if each is None else each for each in found]


@built_in(reads=("language_models",), takes_agent=True)
def vocabulary(model: SceneView, lm: str) -> tuple[Value, ...]:
    return _language_model(model, lm).outcomes


@built_in(reads=("language_models",), takes_agent=True)
def surprisals(model: SceneView, lm: str, text: Value) -> tuple[Value, ...]:
    return tuple(surprisal(model.numbers, each) for each in _word_probabilities(model, lm, text))


@built_in(reads=("language_models",), takes_agent=True)
def perplexity(model: SceneView, lm: str, text: Value) -> Value:
    numbers, probabilities = model.numbers, _word_probabilities(model, lm, as_text(text))
    if not probabilities:
        raise InputError("a text with no scored word has no perplexity")
    mean_log = numbers.multiply(
        numbers.add(map(numbers.log, probabilities)), fmpq(1, len(probabilities))
    )
    return numbers.exp(numbers.negate(mean_log))


def _sentences(model: SceneView, grammar: str, most_words: Value) -> tuple[Value, ...] | TextSet:
    source = _language_model(model, grammar)
    length = as_integer(model.numbers, most_words, "the most words in a sentence")
    if length < 0:
        raise InputError(f"the most words in a sentence cannot be negative, but is {length}")
    start = source.sentences(length)
    if start is None:
        return ()
    found = text_sets.ShortestFirst(start, [*map(str, source.vocabulary)])
    if any(type(verbatim(str(word))) is not str for word in found.words):  # `007` is no number
        return tuple(verbatim(str(each)) for each in found.listed)
    return found if start.count >= text_sets.FEWEST_UNLISTED else found.listed


@built_in(reads=("language_models",), takes_agent=True, unlisted=_sentences)
def sentences(model: SceneView, grammar: str, most_words: Value) -> tuple[Value, ...]:
    return text_sets.as_listed(_sentences(model, grammar, most_words))
