"""Lists: those of the plain evaluator, comprehensions, and their items."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from rsacheck.base.errors import InputError
from rsacheck.base.values.kinds import Value
from rsacheck.engines.graph import building as build
from rsacheck.engines.graph.axes import Axis, Codes, free_axis
from rsacheck.engines.graph.constants import ONE, UNDEFINED, ZERO, constant, numbers_of
from rsacheck.engines.graph.nodes import Declined
from rsacheck.engines.lowering import records
from rsacheck.engines.lowering.choices import as_items, as_truth, chosen, provided
from rsacheck.engines.lowering.columns import (
    Column,
    Items,
    Lowered,
    Numeric,
    Parts,
    as_node,
    definedness,
    gathered,
    single,
)
from rsacheck.engines.lowering.containers import as_parts, flattened, live_places, packed, shifted
from rsacheck.engines.lowering.places import Place
from rsacheck.language.functions.arguments import as_integer, as_list
from rsacheck.language.resolution import terms

FEWEST_INDEXED = 100
_FEWEST_PACKED = 50


def joined(first: Lowered, second: Lowered, place: Place) -> Lowered:
    parts = [as_parts(each) for each in (first, second)]
    if parts[0] and parts[1] and not (parts[0].names or parts[1].names):
        sound = build.multiply(parts[0].sound, parts[1].sound)
        return Parts(parts[0].items + parts[1].items, None, sound)
    one, other = (flattened(as_items(each, place), place) for each in (first, second))
    length = one.along[0].size
    axis = free_axis(length + other.along[0].size, {*place.taken, *one.axes, *other.axes})
    one, other = shifted(one, axis, 0), shifted(other, axis, length)
    side = Codes((axis,), 1 * (np.arange(axis.size) >= length))
    element = chosen(side, [one.element, other.element], place.beside([axis]))
    mask = as_node(chosen(side, [Numeric(one.mask), Numeric(other.mask)], place))
    return Items((axis,), element, mask)


def comprehension(term: terms.Comprehension, place: Place) -> Items:
    axes: list[Axis] = []
    mask = ONE
    for loop in term.loops:
        items = as_items(place.lower(loop.items), place)
        axes += items.along
        # An item that is undefined spoils the list, even if a condition would leave it out.
        mask = build.times(mask, build.times(items.mask, definedness(items.element)))
        parts = _split(items.element, len(loop.variables), place)
        if len(parts) > 1:
            mask = build.times(mask, definedness(parts[0]))
        bindings = {**place.bindings, **dict(zip(loop.variables, parts, strict=True))}
        place = replace(place, bindings=bindings, taken=place.taken.union(items.along))
        for condition in loop.conditions:
            mask = mask if mask.equals(0) else build.times(mask, as_truth(place.lower(condition)))
        if mask.equals(0):
            return Items(tuple(axes), single(None), ZERO)
        # A fit computes the graph many times, so it pays to drop the items that are left out.
        is_long = place.inputs and loop.conditions and axes[-1].size >= _FEWEST_PACKED
        if (
            is_long
            and (live := live_places(mask, axes[-1], place))
            and 2 * live[0].size <= axes[-1].size
        ):
            axes[-1], index, present = live
            mask = ONE if not mask.risk else build.gather(mask, index)
            mask = build.times(present, mask)
            own = {each: gathered(bindings[each], index) for each in loop.variables}
            place = replace(place, bindings=bindings | own).beside(axes)
    return Items(tuple(axes), place.lower(term.element), mask)


def _split(element: Lowered, count: int, place: Place) -> Sequence[Lowered]:
    if count == 1:
        with suppress(Declined):
            return [place.column(element) if isinstance(element, Parts) else element]
        return [element]
    parts = None if isinstance(element, Column) else as_parts(element)
    if parts and len(parts.items) == count and parts.names is None:
        return parts.items

    def part(item: Value, position: int) -> Value:
        if len(as_list(item)) != count:
            raise InputError("this item cannot be split")
        return as_list(item)[position]

    column = place.column(element)
    return [place.each((_split, count), part, [column, single(i)]) for i in range(count)]


def are_many_alike(lists: Lowered, position: Lowered) -> bool:
    """Whether they are short lists of one length, which are quicker to index all at once."""
    if not isinstance(lists, Column) or not isinstance(position, Column) or not position.axes:
        return False
    values = lists.compact.values
    if len(values.items) < FEWEST_INDEXED or values.types != {tuple}:
        return False
    lengths = {len(each) for each in values.items if isinstance(each, tuple)}
    is_short = len(lengths) == 1 and 0 < min(lengths) <= 2 * position.codes.array.size
    return is_short and position.compact.values.types == {int}


def item(term: terms.Index, items: Lowered, position: Column, place: Place) -> Lowered:
    """Indexes a list. A position outside it gives an undefined cell."""
    if isinstance(items, Parts):
        return records.part(
            _numbered(items), _from_the_start(term, position, len(items.items), place), place
        )
    whole = as_items(items, place.beside(position.axes))
    items = packed(whole, place.beside(position.axes))
    if term.from_end and items.along[0] in items.mask.axes:
        raise Declined
    [axis] = items.along
    found = _from_the_start(term, position, axis.size, place).compact
    fits = np.array(
        [isinstance(each, int) and 0 <= each < axis.size for each in found.values.items]
    )
    places = np.array(
        [each if ok else 0 for each, ok in zip(found.values.items, fits, strict=True)]
    )
    index = ((axis, found.codes.mapped(places)),)
    inside = ONE if fits.all() else constant(numbers_of([None, 1]), found.codes.mapped(1 * fits))
    if items.mask is not ONE:
        inside = build.multiply(
            inside, build.select(build.gather(items.mask, index), ONE, UNDEFINED)
        )
    return provided(
        gathered(items.element, index), build.multiply(inside, definedness(whole)), place
    )


def _numbered(items: Parts) -> Parts:
    return items._replace(names=tuple(map(str, range(len(items.items)))))


def _from_the_start(term: terms.Index, position: Column, length: int, place: Place) -> Column:
    def counted(value: Value) -> int:
        return as_integer(place.model.numbers, value, "an index") + length * term.from_end

    return place.column(place.each((term, length), counted, [position]))
