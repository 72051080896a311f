"""The built-in functions that make one value of a list or a distribution."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial, reduce
from typing import Any, Final

import numpy as np
from flint import arb

from rsacheck.arithmetic.interface import NEGATIVE, POSITIVE
from rsacheck.base.values.kinds import Record, Value
from rsacheck.engines.graph import building as build
from rsacheck.engines.graph.arithmetic import GraphArithmetic, as_step, computed
from rsacheck.engines.graph.axes import Axes, Codes, along, free_axis, size_of, union
from rsacheck.engines.graph.constants import ONE, UNDEFINED, ZERO, scalar, truths
from rsacheck.engines.graph.nodes import Declined, Node, Op, node
from rsacheck.engines.graph.sums import largest, total
from rsacheck.engines.lowering.choices import as_items, as_truth
from rsacheck.engines.lowering.columns import (
    Column,
    Items,
    Lowered,
    Numeric,
    Parts,
    PlainKind,
    Spread,
    as_node,
    definedness,
    moved,
)
from rsacheck.engines.lowering.containers import as_parts, flattened, packed
from rsacheck.engines.lowering.places import Place
from rsacheck.language.functions.catalogue import BUILT_INS
from rsacheck.language.functions.statistics import correlation, regression
from rsacheck.language.functions.summaries import ListInGraph

_LONGEST_MULTIPLIED, _LONGEST_IN_TURN = 64, 12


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
    flat = flattened(Items(items.along, Numeric(factors)), place)
    [axis], factors = flat.along, as_node(flat.element)
    while axis.size > _LONGEST_IN_TURN:  # neighbours first, so a 0 still guards all that follows
        half = free_axis((axis.size + 1) // 2, {*place.taken, *factors.axes})
        evens = 2 * np.arange(half.size)
        left, right = (
            build.gather(factors, ((axis, Codes((half,), np.minimum(each, axis.size - 1))),))
            for each in (evens, evens + 1)
        )
        if axis.size % 2:
            right = build.select(truths((half,), evens + 1 < axis.size), right, ONE)
        factors, axis = build.times(left, right), half
    parts = [build.part(factors, axis, i) for i in range(axis.size)]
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


def _extreme(sign: int, place: Place, *values: Lowered) -> Lowered:
    if values[1:]:
        pairwise = partial(GraphArithmetic().extreme, sign=sign)
        return Numeric(reduce(pairwise, map(as_node, values)), PlainKind.EITHER)
    items = as_items(values[0], place)
    turned = build.negate if sign == NEGATIVE else build.multiply
    numbers = turned(as_node(items.element))
    lowest = ZERO if numbers.sign else scalar(-math.inf)
    best = largest(build.select(items.mask, numbers, lowest), union(items.along))
    if items.mask is not ONE:
        best = build.multiply(best, build.select(some(items, ONE), ONE, UNDEFINED))
    return Numeric(turned(best), PlainKind.EITHER)


def _by_averages(function: Callable[..., Value], place: Place, *values: Lowered) -> Lowered:
    """Runs the language's own function on a distribution, or on lists that are side by side."""
    is_weighted = isinstance(values[0], Spread) and not values[1:]
    lists = [_outcomes(place, values[0])] if is_weighted else _side_by_side(place, values)
    first = lists[0]

    def average(measure: Node | Value) -> Node:
        if is_weighted:
            return total(build.multiply(first.mask, as_step(measure)), union(first.along))
        return build.divide(_sum(first, as_step(measure)), length)

    length = _sum(first, ONE)
    given = [ListInGraph(as_node(each.element), average, length) for each in lists]
    if function is regression:
        return _lowered(function(GraphArithmetic(), given[0], tuple(given[1:])))
    return Numeric(computed(function, *given))


def _side_by_side(place: Place, values: Sequence[Lowered]) -> list[Items]:
    lists = [as_items(each, place) for each in values]
    if any(each.mask is not ONE or each.along[1:] for each in lists) and lists[1:]:
        with suppress(Declined):
            lists = [packed(each, place) for each in lists]
    lists[1:] = (beside(lists[0], each) for each in lists[1:])
    if any(each.mask is not lists[0].mask for each in lists):
        raise Declined
    return lists


def _lowered(value: Any) -> Lowered:
    if isinstance(value, Record):
        names = tuple(sorted(value.fields))
        return Parts(tuple(_lowered(value.fields[name]) for name in names), names)
    return (
        Parts(tuple(map(_lowered, value))) if isinstance(value, tuple) else Numeric(as_step(value))
    )


def _regression(place: Place, observed: Lowered, predictors: Lowered) -> Lowered:
    parts = as_parts(predictors)
    if not place.inputs or parts is None or parts.names or parts.sound is not ONE:
        raise Declined  # without a fit, exact numbers are worth more than speed
    return _by_averages(regression, place, observed, *parts.items)


def _ranked(place: Place, value: Lowered) -> tuple[Items, Node, Node]:
    """A list; and for each item, how many are below it and how many above."""
    if not place.inputs:
        raise Declined  # sorting is quicker, where it need not be done in every cell
    items = flattened(as_items(value, place), place)
    other = as_items(items, place.beside(items.along))
    lead = build.subtract(as_node(items.element), as_node(other.element))
    return items, *(_sum(other, build.positive(each)) for each in (lead, build.negate(lead)))  # type: ignore[return-value]


def _spearman(place: Place, *values: Lowered) -> Lowered:
    """A rank is linear in how many more are below than above, which a correlation ignores."""
    ranked = (_ranked(place, each) for each in values)
    ranks = (items._replace(element=Numeric(build.subtract(*counts))) for items, *counts in ranked)
    return _by_averages(correlation, place, *ranks)


def _median(place: Place, value: Lowered) -> Lowered:
    """The middle of the least and the greatest item that have no more than half on either side."""
    items, *counts = _ranked(place, value)
    sides = (build.subtract(build.add(each, each), _sum(items, ONE)) for each in counts)
    middle = items._replace(
        mask=build.times(items.mask, build.zero(build.add(*map(build.positive, sides))))
    )
    ends = (as_node(_extreme(sign, place, middle)) for sign in (NEGATIVE, POSITIVE))
    return Numeric(build.divide(build.add(*ends), scalar(2)))


def beside(one: Items, other: Items) -> Items:
    """Moves `other` onto the axes of `one`. Both must be along axes that are not in use."""
    if [axis.size for axis in one.along] != [axis.size for axis in other.along]:
        raise Declined
    return moved(other, one.along)


def _outcomes(place: Place, value: Lowered) -> Items:
    """A distribution's outcomes as a list, with their probabilities in place of a mask."""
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
    "max": partial(_extreme, POSITIVE),
    "min": partial(_extreme, NEGATIVE),
    **{n: partial(_by_averages, BUILT_INS[n].run) for n in ("mean", "variance", "correlation")},
    "regression": _regression,
    "spearman": _spearman,
    "median": _median,
    "entropy": _entropy,
    "kl": _divergence,
    "argmax": _argmax,
}
