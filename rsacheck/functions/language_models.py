"""A language model as an agent over text, and the functions that score a whole text."""

from __future__ import annotations

from collections.abc import Sequence

from flint import arb, fmpq

from rsacheck.errors import InputError
from rsacheck.functions.context import SceneView
from rsacheck.functions.declaration import built_in
from rsacheck.functions.numeric import surprisal
from rsacheck.limits import clock
from rsacheck.model.scenes import LanguageModel
from rsacheck.values import Distribution, Number, Value, brief


def _language_model(model: SceneView, name: str) -> LanguageModel:
    found = model.language_model(name)
    if found is None:
        raise InputError(f"{name} is not a language model")
    if found.neural:
        model.engine.measured = True
        clock.ignore_memory()  # its weights are as large as the user chose
    return found


def _number(model: SceneView, probability: Number | None, row: str) -> Number:
    if probability is None:
        model.engine.read_empty(row)
        return 0
    return model.numbers.measured(probability) if isinstance(probability, arb) else probability


def continuation(model: SceneView, name: str, text: Value, context: Value) -> Value:
    source = _language_model(model, name)
    return _number(model, source.probability(text, context), f"{name}(* | {brief(context)})")


def next_token(model: SceneView, name: str, context: Value) -> Distribution:
    source, row = _language_model(model, name), f"{name}(* | {brief(context)})"
    pairs: Sequence[tuple[Value, Number | None]] = source.next_tokens(context) or [
        (word, None) for word in source.vocabulary
    ]
    outcomes = tuple(outcome for outcome, _ in pairs)
    return Distribution(outcomes, tuple(_number(model, p, row) for _, p in pairs))


def _word_probabilities(model: SceneView, name: str, text: Value) -> list[Value]:
    source, row = _language_model(model, name), f"{name}(* | the start of {brief(text)})"
    return [_number(model, each, row) for each in source.word_probabilities(text)]


@built_in(reads=("language_models",), takes_agent=True)
def surprisals(model: SceneView, lm: str, text: Value) -> tuple[Value, ...]:
    return tuple(surprisal(model.numbers, each) for each in _word_probabilities(model, lm, text))


@built_in(reads=("language_models",), takes_agent=True)
def perplexity(model: SceneView, lm: str, text: Value) -> Value:
    numbers, probabilities = model.numbers, _word_probabilities(model, lm, text)
    if not probabilities:
        raise InputError("a text with no scored word has no perplexity")
    mean_log = numbers.multiply(
        numbers.add(map(numbers.log, probabilities)), fmpq(1, len(probabilities))
    )
    return numbers.exp(numbers.negate(mean_log))
