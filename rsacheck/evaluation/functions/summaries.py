"""Functions that make one value of a list: sums, extremes and statistics."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from flint import fmpq

from rsacheck.errors import InputError
from rsacheck.evaluation import logic
from rsacheck.evaluation.functions.registry import (
    as_list,
    built_in,
)
from rsacheck.numbers.arithmetic import NEGATIVE, POSITIVE, is_zero
from rsacheck.values import (
    UNKNOWN,
    Distribution,
    Truth,
    Value,
)

if TYPE_CHECKING:
    from rsacheck.evaluation.model import Model


@built_in(fold=True)
def sum_(model: Model, items: Iterable[Value]) -> Value:
    return model.numbers.add(items)


@built_in(fold=True)
def product(model: Model, items: Iterable[Value]) -> Value:
    return model.numbers.product(items)


@built_in(fold=True)
def all_(model: Model, items: Iterable[Value]) -> Truth:
    return logic.settle(model, items, False)


@built_in(fold=True)
def any_(model: Model, items: Iterable[Value]) -> Truth:
    return logic.settle(model, items, True)


@built_in(fold=True)
def count(model: Model, items: Iterable[Value]) -> int:
    total = 0
    for item in items:
        if item is True or item is False or item is UNKNOWN:
            hint = "to count the true ones, write sum(…), or count(x for x in … if …)"
            raise InputError("count over truth values would count the false ones too", hint=hint)
        total += 1
    return total


def _extreme(model: Model, arguments: tuple[Value, ...], sign: int) -> Value:
    items = as_list(arguments[0]) if len(arguments) == 1 else arguments
    if not items:
        raise InputError("an empty list has no largest or smallest member")
    best = model.numbers.number(items[0])
    for item in items[1:]:
        best = model.numbers.extreme(best, item, sign)
    return +best if isinstance(best, bool) else best


@built_in()
def max_(model: Model, first: Value, *others: Value) -> Value:
    return _extreme(model, (first, *others), POSITIVE)


@built_in()
def min_(model: Model, first: Value, *others: Value) -> Value:
    return _extreme(model, (first, *others), NEGATIVE)


def _expectation(model: Model, source: Value, measure: Callable[[Value], Value]) -> Value:
    numbers = model.numbers
    if isinstance(source, Distribution):
        pairs = zip(source.probabilities, source.outcomes, strict=True)
        return numbers.add(numbers.multiply(weight, measure(item)) for weight, item in pairs)
    if not as_list(source):
        raise InputError("an empty list has no mean")
    return numbers.divide(numbers.add(map(measure, source)), len(source))


@built_in()
def mean(model: Model, items: Value) -> Value:
    return _expectation(model, items, model.numbers.number)


@built_in()
def variance(model: Model, items: Value) -> Value:
    numbers, centre = model.numbers, mean(model, items)
    return _expectation(model, items, lambda x: numbers.power(numbers.subtract(x, centre), 2))


@built_in()
def correlation(model: Model, xs: Value, ys: Value) -> Value:
    numbers = model.numbers
    if len(as_list(xs)) != len(as_list(ys)):
        raise InputError(f"correlation needs lists of one length, not {len(xs)} and {len(ys)}")
    x_mean, y_mean = mean(model, xs), mean(model, ys)
    products = tuple(
        numbers.multiply(numbers.subtract(x, x_mean), numbers.subtract(y, y_mean))
        for x, y in zip(xs, ys, strict=True)
    )
    spread = numbers.multiply(variance(model, xs), variance(model, ys))
    if is_zero(spread):
        raise InputError("a list whose members are all equal has no correlation")
    return numbers.divide(mean(model, products), numbers.power(spread, fmpq(1, 2)))
