"""A choice among values, made cell by cell."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from rsacheck.engines.graph import building as build
from rsacheck.engines.graph import nodes
from rsacheck.engines.graph.axes import Codes, shape_of, size_of, union
from rsacheck.engines.graph.constants import ONE, UNDEFINED, ZERO, scalar, truths
from rsacheck.engines.graph.nodes import Declined, Node
from rsacheck.engines.graph.sums import LONGEST_UNROLLED
from rsacheck.engines.lowering.columns import (
    LARGEST_COLUMN,
    Column,
    Items,
    Lowered,
    Numeric,
    Pair,
    PlainKind,
    Spread,
    Values,
    as_node,
    as_numeric,
    jointly,
    single,
)
from rsacheck.engines.lowering.places import Place

_MOST_CASES = 500
_MOST_CODES = 1 << 24


def as_truth(value: Lowered | Pair) -> Node:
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
    if isinstance(value, Spread):
        return value._replace(probabilities=build.multiply(value.probabilities, sound))
    if isinstance(value, Column) and sound.rational:
        test = place.column(Numeric(sound)).compact
        is_missing = np.array([each is None for each in test.values.items], np.intp)
        return chosen(test.codes.mapped(is_missing), [value, single(None)], place)
    node, kind = as_numeric(value)
    return Numeric(build.multiply(node, sound), kind)
