"""Lists and records whose parts are steps: taking them apart, and changing their layout."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from rsacheck.base.values.kinds import Record, Value
from rsacheck.engines.graph import building as build
from rsacheck.engines.graph.axes import Axis, Codes, Index, arranged, free_axis, shape_of, size_of
from rsacheck.engines.graph.constants import ONE, constant, numbers_of, truths
from rsacheck.engines.graph.nodes import Declined, Node, Op
from rsacheck.engines.lowering.columns import (
    Column,
    Items,
    Keyed,
    Lowered,
    Numeric,
    Parts,
    Values,
    encoded,
    gathered,
)
from rsacheck.engines.lowering.places import Place

_LONGEST_IN_PARTS = 64
_LARGEST_MASK, _MOST_CELLS = 1 << 24, 1 << 25


def as_parts(value: Lowered) -> Parts | None:
    """The parts, if it is a record or a short list that has the same shape in every cell."""
    match value:
        case Parts():
            return value
        case Keyed(names, axis, node):
            return Parts(tuple(Numeric(build.part(node, axis, i)) for i in range(axis.size)), names)
        case Items(along=[axis]) if value.mask is ONE and axis.size <= _LONGEST_IN_PARTS:
            points = (((axis, Codes((), np.array(i))),) for i in range(axis.size))
            return Parts(tuple(gathered(value.element, each) for each in points))
        case Column():
            return _split(value.compact)
    return None


def _split(column: Column) -> Parts | None:
    items: Sequence[Any] = column.values.items
    first = next((each for each in items if each is not None), None)
    names = tuple(sorted(first.fields)) if isinstance(first, Record) else None

    def row(each: Value | None) -> Sequence[Value | None] | None:
        if names is None:
            return each if isinstance(each, tuple) and len(each) == len(first or ()) else None
        is_alike = isinstance(each, Record) and each.fields.keys() == {*names}
        return [each.fields[name] for name in names] if is_alike else None  # type: ignore[union-attr]

    rows: list[Any] = [None if each is None else row(each) for each in items]
    width = max(len(each or ()) for each in rows)
    if rows.count(None) > items.count(None) or not 0 < width <= _LONGEST_IN_PARTS:
        return None
    parts = zip(*(each or [None] * width for each in rows), strict=True)
    return Parts(tuple(Column(Values(each), column.codes) for each in parts), names)


def listed(value: Column, place: Place) -> Items:
    """The plain evaluator's lists, along an axis that is not in use."""
    if not value.axes and isinstance(value.value, tuple) and value.value:
        listing = place.listing(value.value)
        return Items(listing.axes, listing)
    width = max(1, *(len(each) if isinstance(each, tuple) else 0 for each in value.values.items))
    axis = free_axis(width, {*place.taken, *value.axes})
    return place.lowering.remembered((listed, value, axis), lambda: _padded(value, axis))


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


def flat_index(axes: Sequence[Axis], flat: Axis) -> Index:
    """Reads several axes along one, with the last changing fastest."""
    places = np.unravel_index(np.arange(flat.size), shape_of(tuple(axes)))
    return tuple(sorted((a, Codes((flat,), at)) for a, at in zip(axes, places, strict=True)))


def relaid(items: Items, axis: Axis, index: Index, present: Node = ONE) -> Items:
    mask = build.times(present, build.gather(items.mask, index))
    return Items((axis,), gathered(items.element, index), mask, items.are_distinct)


def flattened(items: Items, place: Place) -> Items:
    """The same list along one axis."""
    if len(items.along) == 1:
        return items
    axis = free_axis(size_of(items.along), {*place.taken, *items.along, *items.axes})
    return relaid(items, axis, flat_index(items.along, axis))


def live_places(mask: Node, axis: Axis, place: Place) -> tuple[Axis, Index, Node] | None:
    """Where the mask is not 0, in order: a new axis, its index, and where that is no padding.

    None if the mask varies, or is too large to lay out.
    """
    if mask.varies or axis not in mask.axes:
        return None
    others = tuple(each for each in mask.axes if each != axis)
    if mask.op is Op.MATCH and {c.axes for c in mask.detail} == {(axis,), others}:
        keys, wanted = (c.array for c in sorted(mask.detail, key=lambda c: c.axes != (axis,)))
        order = keys.argsort(kind="stable")
        starts, ends = (keys[order].searchsorted(wanted, side) for side in ("left", "right"))
        counts = ends - starts
    elif mask.size <= _LARGEST_MASK:
        cells = place.lowering.runner.run(mask).cells
        is_live = np.moveaxis(cells != 0, mask.axes.index(axis), -1)
        order, counts = is_live.nonzero()[-1], is_live.sum(-1)
        starts = counts.cumsum().reshape(counts.shape) - counts
    else:
        return None
    if not counts.any():
        return None
    own = free_axis(int(counts.max()), {*place.taken, *mask.axes})
    steps = np.arange(own.size)
    is_real = arranged((*others, own), steps < counts[..., None])
    # Padding repeats a live item, which is less likely to be undefined than any other.
    at = np.minimum(starts[..., None] + np.minimum(steps, counts[..., None] - 1), len(order) - 1)
    present = ONE if is_real.array.all() else truths(is_real.axes, is_real.array)
    return own, ((axis, arranged((*others, own), order[at])),), present


def packed(items: Items, place: Place) -> Items:
    """The same list along one axis, with all that is masked out at its end."""
    items = flattened(items, place)
    if items.along[0] not in items.mask.axes:
        return items
    inside = place.beside(items.axes)
    if (found := live_places(items.mask, items.along[0], inside)) is None:
        raise Declined
    return relaid(items, *found)


def shifted(items: Items, axis: Axis, start: int) -> Items:
    """A list along one axis, laid along a longer one from this place on."""
    [own], places = items.along, np.arange(axis.size) - start
    is_inside = (places >= 0) & (places < own.size)
    index = ((own, Codes((axis,), places.clip(0, own.size - 1))),)
    return relaid(items, axis, index, ONE if is_inside.all() else truths((axis,), is_inside))
