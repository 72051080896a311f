"""A language model as an agent over text, and the functions that score a whole text."""

from __future__ import annotations

from typing import TYPE_CHECKING

from flint import fmpq

from rsacheck.errors import InputError
from rsacheck.evaluation.functions.numeric import surprisal
from rsacheck.evaluation.functions.registry import built_in
from rsacheck.limits import clock
from rsacheck.model.scenes import LanguageModel
from rsacheck.values import Distribution, Value, brief

if TYPE_CHECKING:
    from rsacheck.evaluation.model import Model


def _language_model(model: Model, name: str) -> LanguageModel:
    found = model.scene.spec.language_models.get(name)
    if found is None:
        raise InputError(f"{name} is not a language model")
    if found.neural:
        model.engine.measured = True
        clock.ignore_memory()  # its weights are as large as the user chose
    return found


def _number(model: Model, source: LanguageModel, probability: Value, row: str) -> Value:
    if probability is None:
        model.engine.stack.read_empty(row)
        return 0
    return model.numbers.measured(probability) if source.neural else probability


def continuation(model: Model, name: str, text: Value, context: Value) -> Value:
    source = _language_model(model, name)
    return _number(
        model, source, source.probability(text, context), f"{name}(* | {brief(context)})"
    )


def next_token(model: Model, name: str, context: Value) -> Distribution:
    source, row = _language_model(model, name), f"{name}(* | {brief(context)})"
    pairs = source.next_tokens(context) or [(word, None) for word in source.vocabulary]
    outcomes = tuple(outcome for outcome, _ in pairs)
    return Distribution(outcomes, tuple(_number(model, source, p, row) for _, p in pairs))


def _word_probabilities(model: Model, name: str, text: Value) -> list[Value]:
    source, row = _language_model(model, name), f"{name}(* | the start of {brief(text)})"
    return [_number(model, source, each, row) for each in source.word_probabilities(text)]


@built_in(of_scene=True, takes_agent=True)
def surprisals(model: Model, lm: str, text: Value) -> tuple[Value, ...]:
    return tuple(surprisal(model, each) for each in _word_probabilities(model, lm, text))


@built_in(of_scene=True, takes_agent=True)
def perplexity(model: Model, lm: str, text: Value) -> Value:
    numbers, probabilities = model.numbers, _word_probabilities(model, lm, text)
    if not probabilities:
        raise InputError("a text with no scored word has no perplexity")
    mean_log = numbers.multiply(
        numbers.add(map(numbers.log, probabilities)), fmpq(1, len(probabilities))
    )
    return numbers.exp(numbers.negate(mean_log))
