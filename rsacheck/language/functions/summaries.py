"""Functions that make one value of a list: sums, extremes and statistics."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from rsacheck.arithmetic.interface import NEGATIVE, POSITIVE, Arithmetic
from rsacheck.base.caching import by_identity
from rsacheck.base.errors import InputError
from rsacheck.base.values.kinds import UNKNOWN, Distribution, Truth, Value
from rsacheck.language.functions import logic
from rsacheck.language.functions.arguments import as_list
from rsacheck.language.functions.declaration import Fold, Order, built_in


@built_in(fold=Fold(vacuous_if_empty=True, ignores_zeros=True), order=Order.IGNORED, lean="sum")
def sum_(numbers: Arithmetic, items: Iterable[Value]) -> Value:
    return numbers.add(items)


@built_in(
    fold=Fold(check_item=lambda numbers, item: numbers.number(item)),
    order=Order.IGNORED,
    lean="product",
)
def product(numbers: Arithmetic, items: Iterable[Value]) -> Value:
    return numbers.product(items)


@built_in(fold=Fold(vacuous_if_empty=True, check_item=logic.truth), order=Order.IGNORED, lean="all")
def all_(numbers: Arithmetic, items: Iterable[Value]) -> Truth:
    return logic.settle(numbers, items, False)


@built_in(
    fold=Fold(vacuous_if_empty=True, ignores_zeros=True, check_item=logic.truth),
    order=Order.IGNORED,
    lean="any",
)
def any_(numbers: Arithmetic, items: Iterable[Value]) -> Truth:
    return logic.settle(numbers, items, True)


@built_in(fold=Fold(refuses_truth_values=True), order=Order.IGNORED, lean="count")
def count(numbers: Arithmetic, items: Iterable[Value]) -> int:
    total = 0
    for item in items:
        if item is True or item is False or item is UNKNOWN:
            hint = "to count the true ones, write sum(…), or count(x for x in … if …)"
            raise InputError("count over truth values would count the false ones too", hint=hint)
        total += 1
    return total


def _extreme(numbers: Arithmetic, arguments: tuple[Value, ...], sign: int) -> Value:
    items = as_list(arguments[0]) if len(arguments) == 1 else arguments
    if not items:
        raise InputError("an empty list has no largest or smallest member")
    best = numbers.number(items[0])
    for item in items[1:]:
        best = numbers.extreme(best, item, sign)
    return +best if isinstance(best, int) else best


@built_in(order=Order.IGNORED, lean="max")
def max_(numbers: Arithmetic, first: Value, *others: Value) -> Value:
    return _extreme(numbers, (first, *others), POSITIVE)


@built_in(order=Order.IGNORED, lean="min")
def min_(numbers: Arithmetic, first: Value, *others: Value) -> Value:
    return _extreme(numbers, (first, *others), NEGATIVE)


@by_identity
class ListInGraph:
    """A list or a distribution in every cell of a graph at once. One step holds all its items."""

    items: Any
    average: Callable[[Any], Any]  # of a step that is computed from them
    length: Any


def average(numbers: Arithmetic, measure: Callable[..., Value], *sources: Any) -> Value:
    """The mean of a measure over one distribution, or over lists that run side by side."""
    if isinstance(source := sources[0], ListInGraph):
        found: Value = source.average(measure(*(each.items for each in sources)))
        return found
    if isinstance(source, Distribution):
        pairs = zip(source.probabilities, source.outcomes, strict=True)
        return numbers.add(numbers.multiply(weight, measure(item)) for weight, item in pairs)
    if not (items := as_list(source)):
        raise InputError("an empty list has no mean")
    return numbers.divide(numbers.add(map(measure, items, *sources[1:])), len(items))


@built_in(order=Order.IGNORED, lean="mean")
def mean(numbers: Arithmetic, items: Value) -> Value:
    return average(numbers, numbers.number, items)


@built_in(order=Order.IGNORED, lean="variance")
def variance(numbers: Arithmetic, items: Value) -> Value:
    centre = mean(numbers, items)
    return average(numbers, lambda x: numbers.power(numbers.subtract(x, centre), 2), items)
