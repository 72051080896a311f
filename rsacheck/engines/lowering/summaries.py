"""The built-in functions that make one value of a list or a distribution."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial, reduce
from typing import Final

from flint import arb, fmpq

from rsacheck.engines.graph import building as build
from rsacheck.engines.graph.axes import Axes, along, free_axis, size_of, union
from rsacheck.engines.graph.constants import ONE, UNDEFINED, ZERO, scalar
from rsacheck.engines.graph.nodes import Declined, Node, Op, node
from rsacheck.engines.graph.sums import largest, total
from rsacheck.engines.lowering.choices import as_truth
from rsacheck.engines.lowering.columns import (
    Column,
    Items,
    Lowered,
    Numeric,
    PlainKind,
    Spread,
    as_node,
    definedness,
    moved,
)
from rsacheck.engines.lowering.lists import as_items
from rsacheck.engines.lowering.places import Place
from rsacheck.language.functions import statistics

_LONGEST_MULTIPLIED = 64


def _sum(items: Items, number: Node) -> Node:
    return total(build.times(items.mask, number), union(items.along))


def some(items: Items, truth: Node) -> Node:
    return build.positive(_sum(items, truth))


def every(items: Items, truth: Node) -> Node:
    return build.zero(_sum(items, build.zero(truth)))


def _product(place: Place, value: Lowered) -> Lowered:
    items = as_items(value, place)
    factors = build.select(items.mask, as_node(items.element), ONE)
    # Over a box, a logarithm that is undefined would be taken for the model's own fault.
    is_safe = not place.inputs or (factors.sign and not factors.risk)
    if size_of(items.along) > _LONGEST_MULTIPLIED and is_safe:
        return Numeric(build.exp(total(build.log(factors), union(items.along))))
    parts = [factors]
    for axis in items.along:
        parts = [build.part(each, axis, i) for each in parts for i in range(axis.size)]
    sound = ONE if place.model.scene.library.stops_early else definedness(items)
    return Numeric(build.multiply(reduce(build.times, parts), sound))


def count(place: Place, value: Lowered, lists_members: bool = False) -> Lowered:
    items = as_items(value, place)
    element = items.element
    if not lists_members and (
        (isinstance(element, Column) and bool in element.values.types)
        or (isinstance(element, Numeric) and element.kind is not PlainKind.NUMBER)
    ):
        raise Declined
    return Numeric(_sum(items, definedness(element)))


def _extreme(sign: Callable[[Node], Node]) -> Callable[..., Lowered]:
    def extreme(place: Place, *values: Lowered) -> Lowered:
        if len(values) > 1:
            numbers = [sign(as_node(value)) for value in values]
            best = reduce(lambda one, other: build.step(Op.LARGER, one, other), numbers)
        else:
            items = as_items(values[0], place)
            numbers = [sign(as_node(items.element))]
            lowest = ZERO if numbers[0].sign else scalar(-math.inf)
            best = largest(build.select(items.mask, numbers[0], lowest), union(items.along))
            if items.mask is not ONE:
                best = build.multiply(best, build.select(some(items, ONE), ONE, UNDEFINED))
        return Numeric(sign(best), PlainKind.EITHER)

    return extreme


def _expectation(place: Place, value: Lowered) -> tuple[Node, Callable[[Node], Node]]:
    """The numbers, and how to average anything made of them."""
    if isinstance(value, Spread):
        items = _outcomes(place, value)
        return as_node(items.element), lambda x: total(
            build.multiply(items.mask, x), union(items.along)
        )
    items = as_items(value, place)
    return as_node(items.element), lambda x: build.divide(_sum(items, x), _sum(items, ONE))


def _mean(place: Place, value: Lowered) -> Lowered:
    numbers, average = _expectation(place, value)
    return Numeric(average(numbers))


def _variance(place: Place, value: Lowered) -> Lowered:
    numbers, average = _expectation(place, value)
    return Numeric(average(build.power(build.subtract(numbers, average(numbers)), scalar(2))))


def _correlation(place: Place, first: Lowered, second: Lowered) -> Lowered:
    one, other = as_items(first, place), as_items(second, place)
    other = beside(one, other)
    if one.mask is not other.mask:
        raise Declined
    xs, average = _expectation(place, one)
    xs, ys = (build.subtract(each, average(each)) for each in (xs, as_node(other.element)))
    spread = build.multiply(*(average(build.power(each, scalar(2))) for each in (xs, ys)))
    return Numeric(
        build.divide(average(build.multiply(xs, ys)), build.power(spread, scalar(fmpq(1, 2))))
    )


def beside(one: Items, other: Items) -> Items:
    """The other along the axes of the one. Both must be along axes that are not in use."""
    if [axis.size for axis in one.along] != [axis.size for axis in other.along]:
        raise Declined
    return moved(other, one.along)


def _outcomes(place: Place, value: Lowered) -> Items:
    """With each one's probability in place of a mask."""
    if not isinstance(value, Spread):
        raise Declined
    return as_items(Items(value.along, value.outcomes, value.probabilities), place)


def matched(place: Place, first: Lowered, second: Lowered) -> tuple[Axes, Node, Node]:
    """The probabilities of two distributions over the same outcomes."""
    one = _outcomes(place, first)
    other = beside(one, _outcomes(place, second))
    if one.element != other.element:
        raise Declined
    return union(one.along), one.mask, other.mask


def _in_bits(nats: Node) -> Lowered:
    return Numeric(build.divide(nats, scalar(arb(2).log())))


def _entropy(place: Place, value: Lowered) -> Lowered:
    items = _outcomes(place, value)
    return _in_bits(build.negate(_sum(items, build.log(items.mask))))


def _divergence(place: Place, first: Lowered, second: Lowered) -> Lowered:
    axes, p, q = matched(place, first, second)
    terms = build.times(p, build.subtract(build.log(p), build.log(q)))
    return _in_bits(total(build.multiply(terms, build.defined(q)), axes))


def beta_pdf(place: Place, x: Lowered, a: Lowered, b: Lowered) -> Lowered:
    """With shapes that are the plain evaluator's. It is left to that where it may be infinite."""
    numbers, shapes = place.model.numbers, [place.column(a), place.column(b)]
    # At 1/2 the density is its constant times 2^(2 - a - b).
    middle = place.each(beta_pdf, partial(statistics.beta_pdf, numbers, fmpq(1, 2)), shapes)
    sides = as_node(x), build.subtract(ONE, as_node(x))
    is_inside = build.multiply(*(build.zero(build.positive(build.negate(each))) for each in sides))
    factors = (
        build.power(build.multiply(scalar(2), side), build.subtract(as_node(shape), ONE))
        for side, shape in zip(sides, shapes, strict=True)
    )
    inside = build.step(Op.GUARD, is_inside, build.multiply(*factors))
    return Numeric(build.multiply(as_node(middle), inside))


def _argmax(place: Place, value: Lowered) -> Lowered:
    items = _outcomes(place, value)
    p, axes = items.mask, union(items.along)
    if p.rational or len(axes) > 1:
        return Items(
            items.along, items.element, build.zero(build.subtract(largest(p, axes), p)), True
        )
    # Bounds cannot show the winner equal to itself, so it is compared with the others alone.
    rival = free_axis(axes[0].size, {*place.taken, *p.axes, *axes})
    is_other = build.zero(node(Op.MATCH, detail=(along(axes[0]), along(rival))))
    gap = build.subtract(build.gather(p, ((axes[0], along(rival)),)), p)
    beaten = total(build.step(Op.GUARD, is_other, build.positive(gap)), (rival,))
    return Items(
        items.along, items.element, build.multiply(build.zero(beaten), build.defined(p)), True
    )


def _of_truths(combine: Callable[[Items, Node], Node]) -> Callable[..., Lowered]:
    def fold(place: Place, value: Lowered) -> Lowered:
        items = as_items(value, place)
        return Numeric(combine(items, as_truth(items.element)), PlainKind.TRUTH)

    return fold


def _total(place: Place, value: Lowered) -> Lowered:
    items = as_items(value, place)
    return Numeric(_sum(items, as_node(items.element)))


SUMMARIES: Final[dict[str, Callable[..., Lowered]]] = {
    "sum": _total,
    "product": _product,
    "all": _of_truths(every),
    "any": _of_truths(some),
    "count": count,
    "max": _extreme(lambda number: number),
    "min": _extreme(build.negate),
    "mean": _mean,
    "variance": _variance,
    "correlation": _correlation,
    "entropy": _entropy,
    "kl": _divergence,
    "argmax": _argmax,
}
