"""Lists: those of the plain evaluator, comprehensions, and their items."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rsacheck.base.errors import InputError
from rsacheck.base.values.kinds import Value
from rsacheck.engines.graph import building as build
from rsacheck.engines.graph.axes import Axis, along, arranged, free_axis
from rsacheck.engines.graph.constants import ONE, ZERO, constant, numbers_of
from rsacheck.engines.graph.nodes import Declined
from rsacheck.engines.lowering.choices import as_truth, chosen, provided
from rsacheck.engines.lowering.columns import (
    Column,
    Items,
    Lowered,
    Pair,
    definedness,
    encoded,
    fresh_axes,
    gathered,
    moved,
    single,
)
from rsacheck.engines.lowering.places import Place
from rsacheck.language.functions.arguments import as_integer, as_list
from rsacheck.language.resolution import terms

_MOST_CELLS = 1 << 25
FEWEST_INDEXED = 100


def as_items(value: Lowered, place: Place) -> Items:
    """A list as `Items`, along axes that are not in use."""
    if isinstance(value, Items):
        if place.taken.isdisjoint(value.along):
            return value
        return moved(
            value, fresh_axes((each.size for each in value.along), {*place.taken, *value.along})
        )
    if not isinstance(value, Column):
        raise Declined
    value = value.compact
    if not value.axes and isinstance(value.value, tuple) and value.value:
        listing = place.listing(value.value)
        return Items(listing.axes, listing)
    width = max(1, *(len(each) if isinstance(each, tuple) else 0 for each in value.values.items))
    axis = free_axis(width, {*place.taken, *value.axes})
    return place.lowering.remembered((as_items, value, axis), lambda: _padded(value, axis))


def _padded(lists: Column, axis: Axis) -> Items:
    """Lays lists out along an axis. Short ones are filled up with items that are masked out."""
    if axis.size * lists.codes.array.size > _MOST_CELLS:
        raise Declined
    rows = [each if isinstance(each, tuple) else () for each in lists.values.items]
    values, flat = encoded([item for row in rows for item in row] or [None])
    present = np.arange(axis.size) < np.array([*map(len, rows)])[:, None]
    codes, mask = np.zeros(present.shape, np.intp), present.astype(np.uint8)
    codes[present] = flat[: present.sum()]
    mask[[not isinstance(each, tuple) for each in lists.values.items]] = 2
    element, kept = (
        arranged((*lists.axes, axis), each[lists.codes.array]) for each in (codes, mask)
    )
    masks = numbers_of([0, 1, None] if mask.max() > 1 else [0, 1])
    return Items(
        (axis,),
        Column(values, element),
        ONE if mask.min() == mask.max() == 1 else constant(masks, kept),
    )


def written_out(parts: Sequence[Lowered], place: Place) -> Items:
    axis = free_axis(max(1, len(parts)), place.taken)
    return (
        Items((axis,), chosen(along(axis), parts, place))
        if parts
        else Items((axis,), single(None), ZERO)
    )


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
    return Items(tuple(axes), place.lower(term.element), mask)


def _split(element: Lowered | Pair, count: int, place: Place) -> Sequence[Lowered]:
    if isinstance(element, Pair) and count == 2:
        return element
    if count == 1:
        return [place.column(element) if isinstance(element, Pair) else element]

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
    """Indexes a list of known length. A position outside it gives an undefined cell."""
    items = as_items(items, place)
    if items.mask is not ONE or len(items.along) > 1:
        raise Declined
    [axis], position = items.along, position.compact
    whole = place.attempt(lambda value: as_integer(place.model.numbers, value, "an index"))
    found = [None if each is None else whole(each) for each in position.values.items]
    lowest = -axis.size if term.from_end else 0
    fits = np.array([isinstance(each, int) and lowest <= each < axis.size for each in found])
    places = np.array([each if ok else 0 for each, ok in zip(found, fits, strict=True)]) % axis.size
    element = gathered(items.element, ((axis, position.codes.mapped(places)),))
    inside = ONE if fits.all() else constant(numbers_of([None, 1]), position.codes.mapped(1 * fits))
    found_element = place.column(element) if isinstance(element, Pair) else element
    return provided(found_element, build.multiply(inside, definedness(items)), place)
