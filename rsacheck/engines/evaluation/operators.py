"""The code of operators: arithmetic, comparisons, `and`, `or` and `not`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any, TypeAlias, assert_never

from rsacheck.arithmetic.interface import Arithmetic
from rsacheck.base.errors import InputError, Undefined
from rsacheck.base.values.kinds import RATIONAL, Number, Truth, Value, is_exact
from rsacheck.engines.evaluation.frames import Code, Coder, Frame, located
from rsacheck.language.functions import logic
from rsacheck.language.functions.arguments import as_list, within_limits
from rsacheck.language.functions.context import FileView
from rsacheck.language.resolution import terms
from rsacheck.limits import check_length

_Test: TypeAlias = Callable[[FileView, Value, Value], Truth]


def power(coder: Coder, term: terms.Power) -> Code:
    base, exponent = coder.compile(term.base), coder.compile(term.exponent)

    def run(frame: Frame) -> Any:
        try:
            return frame[0].numbers.power(base(frame), exponent(frame))
        except InputError as error:
            raise error.at(term.node) from None

    return run


def not_(coder: Coder, term: terms.Not) -> Code:
    operand = coder.compile(term.operand)
    return located(
        term.node, lambda frame: logic.negation(logic.truth(frame[0].numbers, operand(frame)))
    )


def sum_(coder: Coder, term: terms.Sum) -> Code:
    operands = coder.together(term.operands)
    subtracted = [place for place, sign in enumerate(term.signs) if sign == "-"]
    may_join_lists = not subtracted and len(term.operands) > 1

    def run(frame: Frame) -> Value:
        try:
            parts = list(operands(frame))
            if isinstance(parts[0], tuple) and may_join_lists:
                lists = list(map(as_list, parts))
                check_length(sum(map(len, lists)), "this list")
                return within_limits(tuple(chain.from_iterable(lists)))
            numbers: Arithmetic = frame[0].numbers
            for place in subtracted:
                parts[place] = numbers.negate(parts[place])
            return numbers.add(parts)
        except InputError as error:
            raise error.at(term.node) from None

    return run


def _remainder(numbers: Arithmetic, top: Value, bottom: Value) -> Number:
    if type(bottom) is float:
        raise Undefined("there is no remainder after dividing by an infinity")
    return numbers.subtract(
        top, numbers.multiply(bottom, numbers.floor(numbers.divide(top, bottom)))
    )


def product(coder: Coder, term: terms.Product) -> Code:
    first, *others = map(coder.compile, term.operands)
    rest = list(zip(term.operators, others, strict=True))

    def run(frame: Frame) -> Value:
        try:
            numbers, value = frame[0].numbers, first(frame)
            for operator, operand in rest:
                if operator == "*":
                    stopped = isinstance(value, RATIONAL) and not value
                    value = 0 if stopped else numbers.multiply(value, operand(frame))
                elif operator == "/":
                    value = numbers.divide(value, operand(frame))
                elif operator == "%":
                    value = _remainder(numbers, value, operand(frame))
                else:
                    assert_never(operator)
        except InputError as error:
            raise error.at(term.node) from None
        return value

    return run


def connective(coder: Coder, term: terms.Logic) -> Code:
    operands, stop_at = [coder.compile(each) for each in term.operands], term.operator == "or"

    def run(frame: Frame) -> Value:
        try:
            return logic.settle(frame[0].numbers, (each(frame) for each in operands), stop_at)
        except InputError as error:
            raise error.at(term.node) from None

    return run


def _test(link: terms.Link) -> _Test:
    match link.operator:
        case "<" | "<=" | ">" | ">=":
            wanted = logic.ORDERS[link.operator]
            return lambda context, left, right: context.numbers.compare(left, right, wanted)
        case "==":
            return logic.equal
        case "!=":
            return lambda context, left, right: logic.negation(logic.equal(context, left, right))
        case "in":
            return logic.contains
        case "not in":
            return lambda context, left, right: logic.negation(logic.contains(context, left, right))
        case "~=":
            return lambda context, value, _: logic.agrees(context, value, *link.printed)
    assert_never(link.operator)


def link_test(link: terms.Link) -> _Test:
    """A link's test. It refuses `w == alpha` where alpha is both a value and a world's name."""
    test, hiding = _test(link), [(side, node, node.text) for side, node in link.hiding]

    def run(context: FileView, *values: Value) -> Truth:
        for side, node, name in hiding:
            if not isinstance(values[side], str) and _holds_text(values[1 - side], name):
                message = f"the text {name} is compared with the value of that name"
                raise InputError(message, node, f'for the text, quote it: "{name}"')
        return test(context, *values)

    return run if hiding else test


def _holds_text(value: Value, text: str) -> bool:
    items = value if isinstance(value, tuple) else (value,)
    return any(isinstance(item, str) and item == text for item in items)


def _noting_inexact(code: Code) -> Code:
    def run(frame: Frame) -> Value:
        value = code(frame)
        if not is_exact(value) and type(value) is not float:
            frame[0].engine.inexact = True
        return value

    return run


def comparison(coder: Coder, term: terms.Comparison) -> Code:
    codes = [coder.compile(operand) for operand in term.operands]
    if coder.in_claim:
        codes = [_noting_inexact(code) for code in codes]
    tests = list(map(link_test, term.links))
    first, second, only = codes[0], codes[1], tests[0] if len(tests) == 1 else None

    def answers(frame: Frame) -> Iterator[Truth]:
        left = first(frame)
        for test, code in zip(tests, codes[1:], strict=True):
            right = code(frame)
            yield test(frame[0].engine, left, right)
            left = right

    def run(frame: Frame) -> Value:
        try:
            if only:
                return only(frame[0].engine, first(frame), second(frame))
            return logic.settle(frame[0].numbers, answers(frame), False)
        except InputError as error:
            raise error.at(term.node) from None

    return run
