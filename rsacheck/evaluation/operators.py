"""Compiles operators: arithmetic, comparisons, `and`, `or`, `not` and indexing."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, TypeAlias

from flint import fmpq

from rsacheck.errors import InputError
from rsacheck.evaluation import logic, names
from rsacheck.evaluation.functions.registry import as_integer, as_list, within_limits
from rsacheck.limits import check_length
from rsacheck.numbers.arithmetic import Arithmetic
from rsacheck.syntax import tree
from rsacheck.syntax.tree import Node
from rsacheck.values import (
    RATIONAL,
    Quoted,
    Truth,
    Value,
    brief,
    is_exact,
    read_number,
    text_of,
)

if TYPE_CHECKING:
    from rsacheck.evaluation.compiler import Code, Compiler, Frame
    from rsacheck.evaluation.model import Model

    _Link: TypeAlias = Callable[[Model, Value, Value], Truth]


def compile_operator(compiler: Compiler, node: Node) -> Code:
    match node:
        case tree.Sum():
            return _sum(compiler, node)
        case tree.Product():
            return _product(compiler, node)
        case tree.Comparison():
            return _comparison(compiler, node)
        case tree.Logic():
            return _logic(compiler, node)
        case tree.Unary():
            return _unary(compiler, node)
        case tree.Index():
            return _index(compiler, node)
    assert isinstance(node, tree.Power)
    base, exponent = map(compiler.compile, node.operands)

    def power(frame: Frame) -> Value:
        try:
            return frame[0].numbers.power(base(frame), exponent(frame))
        except InputError as error:
            raise error.at(node) from None

    return power


def _unary(compiler: Compiler, node: tree.Unary) -> Code:
    operand, operator = compiler.compile(node.operand), node.operator

    def run(frame: Frame) -> Value:
        try:
            if operator == "not":
                return logic.negation(logic.truth(frame[0], operand(frame)))
            numbers = frame[0].numbers
            value = operand(frame)
            return numbers.negate(value) if operator == "-" else numbers.add((value,))
        except InputError as error:
            raise error.at(node) from None

    return run


def _sum(compiler: Compiler, node: tree.Sum) -> Code:
    operands = compiler.together(node.operands)
    subtracted = [place for place, sign in enumerate(node.operators, 1) if sign == "-"]

    def run(frame: Frame) -> Value:
        try:
            terms = list(operands(frame))
            if isinstance(terms[0], tuple) and not subtracted:
                check_length(sum(len(as_list(term)) for term in terms), "this list")
                return within_limits(tuple(chain.from_iterable(terms)))
            numbers = frame[0].numbers
            for place in subtracted:
                terms[place] = numbers.negate(terms[place])
            return numbers.add(terms)
        except InputError as error:
            raise error.at(node) from None

    return run


def _remainder(numbers: Arithmetic, top: Value, bottom: Value) -> Value:
    if type(bottom) is float:
        raise InputError("there is no remainder after dividing by an infinity")
    return numbers.subtract(
        top, numbers.multiply(bottom, numbers.floor(numbers.divide(top, bottom)))
    )


def _product(compiler: Compiler, node: tree.Product) -> Code:
    first, *others = map(compiler.compile, node.operands)
    rest = list(zip(node.operators, others, strict=True))

    def run(frame: Frame) -> Value:
        try:
            numbers, value = frame[0].numbers, first(frame)
            for operator, operand in rest:
                if operator == "*":
                    stopped = isinstance(value, RATIONAL) and not value
                    value = 0 if stopped else numbers.multiply(value, operand(frame))
                elif operator == "/":
                    value = numbers.divide(value, operand(frame))
                else:
                    value = _remainder(numbers, value, operand(frame))
        except InputError as error:
            raise error.at(node) from None
        return value

    return run


def _logic(compiler: Compiler, node: tree.Logic) -> Code:
    operands = [compiler.compile(operand) for operand in node.operands]
    stop_at = node.operators[0] == "or"

    def run(frame: Frame) -> Value:
        try:
            return logic.settle(frame[0], (operand(frame) for operand in operands), stop_at)
        except InputError as error:
            raise error.at(node) from None

    return run


def printed_decimal(node: Node) -> tuple[fmpq, fmpq]:
    """The decimal after `~=`, and half a unit of its last place."""
    match = re.fullmatch(r"[+-]?[0-9]*\.([0-9]+)(?:[eE]([+-]?[0-9]+))?", node.text.replace(" ", ""))
    if match is None:
        hint = "write it as printed, with at least one place: x ~= 0.57"
        raise InputError("~= needs a decimal on its right", node, hint)
    return fmpq(read_number(match[0]) or 0), fmpq(10) ** (int(match[2] or 0) - len(match[1])) / 2


def _link(operator: str, right: Node) -> _Link:
    if operator == "~=":
        decimal, half_unit = printed_decimal(right)
        return lambda model, value, _: logic.agrees(model, value, decimal, half_unit)
    if operator in logic.ORDERS:
        wanted = logic.ORDERS[operator]
        return lambda model, left, right: model.numbers.compare(left, right, wanted)
    if operator == "==":
        return logic.equal
    return lambda model, left, right: logic.compare(model, operator, left, right)


def _guarded(compiler: Compiler, operator: str, left: Node, right: Node) -> _Link:
    """With a world called alpha, `w == alpha` would ask about the parameter, and just be false."""
    link = _link(operator, right)
    if operator in logic.ORDERS or operator == "~=":
        return link
    hiding = [
        (side, part)
        for side, operand in enumerate((left, right))
        for part in (operand.items if isinstance(operand, tree.ListOf) else (operand,))
        if isinstance(part, tree.Name)
        and names.hides_text(compiler, part)
        and not (part is right and operator.endswith("in"))
    ]
    if not hiding:
        return link

    def run(model: Model, *values: Value) -> Truth:
        for side, part in hiding:
            if not isinstance(values[side], str) and _holds_text(values[1 - side], part.name):
                message = f"the text {part.name} is compared with the value of that name"
                raise InputError(message, part, f'for the text, quote it: "{part.name}"')
        return link(model, *values)

    return run


def _holds_text(value: Value, text: str) -> bool:
    items = value if type(value) is tuple else (value,)
    return any(isinstance(item, str) and item == text for item in items)


def _quoted_texts(node: Node) -> Iterator[tuple[Node, str]]:
    if isinstance(node, tree.Constant) and isinstance(node.value, Quoted):
        yield node, node.value
    elif isinstance(node, tree.ListOf | tree.Sum):
        for child in node.children():
            yield from _quoted_texts(child)


def _noting_inexact(code: Code) -> Code:
    def run(frame: Frame) -> Value:
        value = code(frame)
        if not is_exact(value) and type(value) is not float:
            frame[0].engine.inexact = True
        return value

    return run


def _comparison(compiler: Compiler, node: tree.Comparison) -> Code:
    codes = [compiler.compile(operand) for operand in node.operands]
    if compiler.scope.in_claim:
        codes = [_noting_inexact(code) for code in codes]
    # A neural model's tokens are not known beforehand.
    neural = {n for s in compiler.scope.specs.values() if s.neural for n in s.language_models}
    if not any(isinstance(part, tree.Call) and part.name in neural for part in tree.walk(node)):
        for operand in node.operands:
            compiler.mentions.extend(_quoted_texts(operand))
    links = list(map(partial(_guarded, compiler), node.operators, node.operands, node.operands[1:]))
    first, second, link = codes[0], codes[1], links[0]

    def answers(frame: Frame) -> Iterator[Truth]:
        left = first(frame)
        for each, code in zip(links, codes[1:], strict=True):
            right = code(frame)
            yield each(frame[0], left, right)
            left = right

    def run(frame: Frame) -> Value:
        try:
            if len(links) == 1:
                return link(frame[0], first(frame), second(frame))
            return logic.settle(frame[0], answers(frame), False)
        except InputError as error:
            raise error.at(node) from None

    return run


def _index(compiler: Compiler, node: tree.Index) -> Code:
    owner, position = compiler.compile(node.items), compiler.compile(node.position)
    field = names.field_reader(compiler, node.items)
    # Only a written -1 counts from the end: a computed one is more likely an off-by-one.
    from_end = re.fullmatch("- ?[0-9]+", node.position.text) is not None

    def run(frame: Frame) -> Value:
        try:
            items, key = owner(frame), position(frame)
            if isinstance(key, str) and not isinstance(items, tuple):
                return field(frame[0], items, text_of(key))
            size, place = len(as_list(items)), as_integer(frame[0], key, "an index")
            if not (-size if from_end else 0) <= place < size:
                message = f"{brief(items)} has no item {brief(place)}"
                raise InputError(
                    message, hint="items count from 0; only a written -1 counts from the end"
                )
        except InputError as error:
            raise error.at(node) from None
        return items[place]

    return run
