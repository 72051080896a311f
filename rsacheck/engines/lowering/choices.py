"""A choice among values, made cell by cell."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from rsacheck.engines.graph import building as build
from rsacheck.engines.graph import nodes
from rsacheck.engines.graph.axes import Axes, Codes, along, free_axis, shape_of, size_of, union
from rsacheck.engines.graph.constants import ONE, UNDEFINED, ZERO, scalar, truths
from rsacheck.engines.graph.nodes import Declined, Node
from rsacheck.engines.graph.sums import LONGEST_UNROLLED
from rsacheck.engines.lowering import containers
from rsacheck.engines.lowering.columns import (
    LARGEST_COLUMN,
    Column,
    Items,
    Keyed,
    Lowered,
    Numeric,
    Parts,
    PlainKind,
    Spread,
    Values,
    as_node,
    as_numeric,
    fresh_axes,
    jointly,
    moved,
    single,
)
from rsacheck.engines.lowering.containers import as_parts, flattened, shifted
from rsacheck.engines.lowering.places import Place

_MOST_CASES = 500
_MOST_CODES = 1 << 24


def as_truth(value: Lowered) -> Node:
    """A condition as a step: 1 for true or 1, 0 for false or 0, and otherwise undefined."""
    number = as_node(value)
    if number.is_truth:
        return number
    is_one = build.zero(build.subtract(number, ONE))
    return build.select(is_one, ONE, build.select(build.zero(number), ZERO, UNDEFINED))


def common_kind(numbers: Sequence[Numeric]) -> PlainKind:
    kinds = {each.kind for each in numbers if each.node not in (UNDEFINED, scalar(None))}
    return kinds.pop() if len(kinds) == 1 else PlainKind.EITHER


def chosen(selector: Codes, branches: Sequence[Lowered], place: Place) -> Lowered:
    """In each cell, the branch that the selector names."""
    if len(branches) == 1:
        return branches[0]
    if not all(isinstance(each, Column | Numeric) for each in branches):
        return part_by_part(
            branches, lambda parts: chosen(selector, parts, place), place, selector.axes
        )
    space = union(selector.axes, *(branch.axes for branch in branches))
    if any(isinstance(each, Column) and not each.compact.values.kind for each in branches):
        branches = [*map(place.column, branches)]
    columns = [branch.compact for branch in branches if isinstance(branch, Column)]
    if len(columns) == len(branches):
        are_numbers = size_of(space) > LARGEST_COLUMN and all(each.values.kind for each in columns)
        if not are_numbers and size_of(space) <= _MOST_CODES:
            return _among_columns(selector, columns)
    numbers = [*map(as_numeric, branches)]
    return Numeric(_among_nodes(selector, [each.node for each in numbers]), common_kind(numbers))


def part_by_part(
    branches: Sequence[Lowered],
    choose: Callable[[Sequence[Lowered]], Lowered],
    place: Place,
    axes: Axes,
) -> Lowered:
    """Chooses among lists, records or distributions, by choosing for each of their parts."""

    def among(nodes: Iterable[Node]) -> Node:
        return as_node(choose([*map(Numeric, nodes)]))

    is_void = [isinstance(e, Column) and e.compact.values.types == {type(None)} for e in branches]
    if any(is_void):
        stand_in = provided(branches[is_void.index(False)], UNDEFINED, place)
        branches = [
            stand_in if void else each for each, void in zip(branches, is_void, strict=True)
        ]
    found: list[Any] = [*map(as_parts, branches)]
    if all(found) and len({(len(each.items), each.names) for each in found}) == 1:
        items = map(choose, zip(*(each.items for each in found), strict=True))
        return Parts(tuple(items), found[0].names, among(each.sound for each in found))
    place, are_spreads = place.beside(axes), {*map(type, branches)} == {Spread}
    spreads: Any = branches
    listed = [Items(*each) for each in spreads] if are_spreads else branches
    lists = [flattened(as_items(each, place), place) for each in listed]
    sizes = {each.along[0].size for each in lists}
    axis = free_axis(max(sizes), place.taken.union(*(each.axes for each in lists)))
    lists = [shifted(each, axis, 0) for each in lists]
    element, mask = choose([each.element for each in lists]), among(each.mask for each in lists)
    if are_spreads and len(sizes) > 1:
        raise Declined
    return (
        Spread((axis,), place.column(element), mask)
        if are_spreads
        else Items((axis,), element, mask)
    )


def as_items(value: Lowered, place: Place) -> Items:
    """A list as `Items`, along axes that are not in use."""
    if isinstance(value, Items):
        if place.taken.isdisjoint(value.along):
            return value
        return moved(
            value, fresh_axes((each.size for each in value.along), {*place.taken, *value.along})
        )
    if isinstance(value, Parts) and value.names is None:
        items = written_out(value.items, place.beside(value.axes))
        return items._replace(mask=build.multiply(items.mask, value.sound))
    if not isinstance(value, Column):
        raise Declined
    return containers.listed(value.compact, place)


def written_out(parts: Sequence[Lowered], place: Place) -> Items:
    axis = free_axis(max(1, len(parts)), place.taken)
    if not parts:
        return Items((axis,), single(None), ZERO)
    return Items((axis,), chosen(along(axis), parts, place.beside([axis])))


def _among_columns(selector: Codes, columns: Sequence[Column]) -> Column:
    space = union(selector.axes, *(column.axes for column in columns))
    offsets = np.cumsum([0, *(len(column.values.items) for column in columns)])
    which = selector.over(space)
    codes = np.broadcast_to(offsets[which], shape_of(space))
    for place, column in enumerate(columns):
        if column.axes:
            codes = codes + (which == place) * column.codes.over(space)
    values = Values([item for column in columns for item in column.values.items])
    return Column(values, Codes(space, np.asarray(codes)))


def _among_nodes(selector: Codes, branches: Sequence[Node]) -> Node:
    space = union(selector.axes, *(branch.axes for branch in branches))
    if len(selector.axes) == 1:
        [axis] = selector.axes
        is_long = axis.size > max(LONGEST_UNROLLED, 2 * len(branches))
        if not is_long and (size_of(space) >= nodes.SMALLEST_LARGE or len(branches) > 3):
            picks = enumerate(selector.array.tolist())
            return build.stack(axis, [build.part(branches[k], axis, i) for i, k in picks])
    *others, result = branches
    for place, branch in enumerate(others):
        result = build.select(truths(selector.axes, selector.array == place), branch, result)
    return result


def case_by_case(
    columns: Sequence[Column], lower: Callable[[list[Column]], Lowered], place: Place
) -> Lowered:
    """Lowers something once for each combination of the columns' values."""
    places, selector = jointly(columns)
    cases = [column.values.only(at).items for column, at in zip(columns, places, strict=True)]
    if len(cases[0]) > _MOST_CASES:
        raise Declined
    return chosen(
        selector, [lower([*map(single, case)]) for case in zip(*cases, strict=True)], place
    )


def provided(value: Lowered, sound: Node, place: Place) -> Lowered:
    """The value, but undefined where `sound` is NaN and not 1."""
    if sound is ONE:
        return value
    if isinstance(value, Items):
        return value._replace(mask=build.multiply(value.mask, sound))
    if isinstance(value, Keyed):
        return value._replace(node=build.multiply(value.node, sound))
    if isinstance(value, Column) and not sound.rational and not value.compact.values.kind:
        value = as_parts(value) or value
    if isinstance(value, Parts):
        return value._replace(sound=build.multiply(value.sound, sound))
    if isinstance(value, Spread):
        return value._replace(probabilities=build.multiply(value.probabilities, sound))
    if isinstance(value, Column) and sound.rational:
        test = place.column(Numeric(sound)).compact
        is_missing = np.array([each is None for each in test.values.items], np.intp)
        return chosen(test.codes.mapped(is_missing), [value, single(None)], place)
    node, kind = as_numeric(value)
    return Numeric(build.multiply(node, sound), kind)
