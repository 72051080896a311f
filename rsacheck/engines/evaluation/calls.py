"""The code of calls: of definitions, agents, language models, built-in functions and `at`."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from flint import arb

from rsacheck.arithmetic.interface import Arithmetic
from rsacheck.base.errors import InputError, Undecided
from rsacheck.base.values.kinds import Record, Value
from rsacheck.engines.evaluation import trials
from rsacheck.engines.evaluation.frames import Code, Coder, Frame, located
from rsacheck.language.functions import language_models
from rsacheck.language.functions.arguments import as_integer
from rsacheck.language.resolution import terms
from rsacheck.language.resolution.fits import refuse_setting
from rsacheck.language.resolution.terms import OutcomeSlot
from rsacheck.language.syntax.tree import Syntax
from rsacheck.limits import limits, past_limit


def invalid(term: terms.Invalid) -> Code:
    def fail(frame: Frame) -> Value:
        error = InputError(term.error.message, None, term.error.hint)
        error.places = list(term.error.places)
        raise error

    return fail


def _within(error: InputError, node: Syntax) -> InputError:
    """Adds a place to the error, and drops the middle ones of a long recursion."""
    del error.places[20:-20]
    return error.at(node)


def definition(coder: Coder, term: terms.DefinitionCall) -> Code:
    model, arguments, name = coder.model_of(term.scene), coder.together(term.arguments), term.name

    def run(frame: Frame) -> Any:
        try:
            return model(frame).functions[name](arguments(frame))
        except InputError as error:
            raise _within(error, term.node) from None

    return run


def agent(coder: Coder, term: terms.AgentRead) -> Code:
    model, givens = coder.model_of(term.scene), coder.together(term.givens)
    name, pattern = term.name, term.pattern
    plain = pattern == (OutcomeSlot.FIXED,)
    fixed = coder.compile(term.fixed[0]) if plain else coder.together(term.fixed)

    def run(frame: Frame) -> Any:
        try:
            found = model(frame).agents[name]
            if plain:
                return found.probability(fixed(frame), givens(frame))
            return found.read(pattern, fixed(frame), givens(frame))
        except InputError as error:
            raise _within(error, term.node) from None

    return run


def language_model(coder: Coder, term: terms.LanguageModelRead) -> Code:
    model, arguments = coder.model_of(term.scene), coder.together(terms.children(term))
    read: Callable[..., Value] = (
        language_models.next_token if term.text is None else language_models.continuation
    )
    return located(term.node, lambda frame: read(model(frame), term.name, *arguments(frame)))


def whole_levels(numbers: Arithmetic, levels: Iterable[Value]) -> tuple[int, ...]:
    found = tuple(as_integer(numbers, level, "a level") for level in levels)
    if any(abs(level) > limits.depth for level in found):
        raise past_limit("this level", "depth")
    return found


def levelled(coder: Coder, term: terms.Levelled) -> Code:
    levels, codes = coder.together(term.levels), dict[tuple[int, ...], Code]()
    coder.together(term.parts)  # so that the frame has a slot for each of their variables

    def run(frame: Frame) -> Value:
        found = whole_levels(frame[0].numbers, levels(frame))
        if found not in codes:
            codes[found] = coder.compile(term.at(found))
        return codes[found](frame)

    return located(term.node, run)


def best(coder: Coder, term: terms.FitSummary) -> Code:
    slots = {each: coder.slot(each) for each in terms.free_variables(term)}

    def run(frame: Frame) -> Any:
        model = frame[0]
        refuse_setting(term.scene, model.overrides)
        if model.engine.maxima is None:
            raise Undecided("a fit is made only at one setting of the other parameters")
        found = model.engine.maxima(model, term, {v: frame[slot] for v, slot in slots.items()})
        return _enclosed(model.numbers, found)

    return located(term.node, run)


def _enclosed(numbers: Arithmetic, value: Value) -> Value:
    if isinstance(value, Record):
        return Record({name: _enclosed(numbers, each) for name, each in value.fields.items()})
    if isinstance(value, arb) and not numbers.takes_balls:
        raise Undecided("a summary of a fit is known only by its bounds")
    return numbers.enclosed(value) if isinstance(value, arb) else value


def at(coder: Coder, term: terms.At) -> Code:
    body = coder.compile(term.body)
    settings = {name: coder.compile(setting) for name, setting in term.settings.items()}

    def run(frame: Frame) -> Value:
        model = frame[0].changed({name: code(frame) for name, code in settings.items()})
        stack = model.engine.stack
        empty_before = stack.empty_row
        try:
            return body([model, *frame[1:]])
        except InputError as error:
            error.trial = error.trial or trials.described(model, settings)
            raise
        finally:
            if stack.empty_row != empty_before and (trial := trials.described(model, settings)):
                stack.empty_row = f"{stack.empty_row} in {trial}"

    return located(term.node, run)


def built_in(coder: Coder, term: terms.BuiltInCall) -> Code:
    call, arguments = term.function.run, coder.together(term.arguments)
    keywords = {name: coder.compile(value) for name, value in term.keywords.items()}
    model = coder.model_of(term.scene) if term.function.reads else None

    def run(frame: Frame) -> Value:
        try:
            first = model(frame) if model else frame[0].numbers
            if keywords:
                given = arguments(frame)
                return call(first, *given, **{name: code(frame) for name, code in keywords.items()})
            return call(first, *arguments(frame))
        except InputError as error:
            raise error.at(term.node) from None

    return run
