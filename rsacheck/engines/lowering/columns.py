"""What a term stands for in many cells at once.

Text, lists, records and small tables of numbers stay the plain evaluator's own values, which it
computes once for each distinct combination. Large tables of numbers become steps of the graph.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import field
from enum import Enum, auto
from typing import Any, NamedTuple, TypeAlias, assert_never

import numpy as np
from flint import fmpq

from rsacheck.base.caching import by_identity, cached_property
from rsacheck.base.values.cells import Respelt
from rsacheck.base.values.identity import OWN_KEYS, cache_key
from rsacheck.base.values.kinds import NUMBER, Value, Word, is_truth_value
from rsacheck.engines.graph import building as build
from rsacheck.engines.graph.axes import (
    Array,
    Axes,
    Axis,
    Codes,
    Index,
    arranged,
    at,
    combined,
    distinct,
    free_axis,
    shape_of,
    size_of,
    union,
    without,
)
from rsacheck.engines.graph.axes import along as along_axis
from rsacheck.engines.graph.constants import ONE, constant, numbers_of
from rsacheck.engines.graph.nodes import Declined, Node, Numbers
from rsacheck.engines.graph.sums import total

LARGEST_COLUMN = 1 << 18  # cells; more numbers than this become a step, which can be sliced
_MOST_CODES = 1 << 25
_MOST_COMBINATIONS = 2_000_000
_MOST_COMPARED_BY_CONTENT = 64


class PlainKind(Enum):
    """What the plain evaluator would hold where a step holds a number."""

    NUMBER = auto()
    TRUTH = auto()
    EITHER = auto()  # or a number that is spelt in some way, or is a word


def _key_of(value: Value | None) -> Hashable:
    if type(value) is fmpq:  # whose own hash is slow
        return int(value.p), int(value.q)
    return None if value is None else cache_key(value)


class Values:
    """What the codes of a column stand for. None is undefined, or not known."""

    def __init__(self, items: Sequence[Value | None]) -> None:
        self.items = items

    @cached_property
    def key(self) -> Hashable:
        if len(self.items) > _MOST_COMPARED_BY_CONTENT * (50 if self.types == {int} else 1):
            return self
        return frozenset(enumerate(map(_key_of, self.items)))

    @cached_property
    def types(self) -> frozenset[type]:
        return frozenset(map(type, self.items))

    @cached_property
    def numbers(self) -> Numbers:
        return numbers_of(list(self.items))

    @cached_property
    def kind(self) -> PlainKind | None:
        """The kind of the values, or None unless all are numbers that compare as numbers do."""
        types = self.types - {type(None)}
        words = (each for each in self.items if isinstance(each, Word)) if Word in types else ()
        if (
            Respelt in types
            or not all(issubclass(each, NUMBER) for each in types)
            or any(word.rivalled or is_truth_value(word) for word in words)
        ):
            return None
        if types == {bool}:
            return PlainKind.TRUTH
        return PlainKind.NUMBER if types <= OWN_KEYS else PlainKind.EITHER

    def only(self, places: Array) -> Values:
        return Values([*map(self.items.__getitem__, places.tolist())])


@by_identity
class Column:
    values: Values
    codes: Codes
    # For text whose values are known only as places in a trie: the same, with every value spelt.
    spelt: Callable[[], Column] | None = field(default=None)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Column) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    @cached_property
    def _key(self) -> Hashable:
        return self.values.key, self.codes, self.spelt

    @property
    def axes(self) -> Axes:
        return self.codes.axes

    @property
    def value(self) -> Value | None:
        """The one value of a column with no axes."""
        return self.values.items[int(self.codes.array)]

    @property
    def own_axis(self) -> Axis | None:
        """The axis along which it just lists its values, if it does."""
        is_whole = len(self.axes) == 1 and self.axes[0].size == len(self.values.items)
        return self.axes[0] if is_whole and self.codes == along_axis(self.axes[0]) else None

    @cached_property
    def compact(self) -> Column:
        """The same column, less the values that it does not use."""
        if self.spelt:
            return self.spelt().compact
        if self.own_axis or len(self.values.items) == 1:
            return self
        used, codes = distinct(self.codes, len(self.values.items))
        return (
            self if len(used) == len(self.values.items) else Column(self.values.only(used), codes)
        )


class Numeric(NamedTuple):
    node: Node
    kind: PlainKind = PlainKind.NUMBER

    @property
    def axes(self) -> Axes:
        return self.node.axes


class Items(NamedTuple):
    """A list: in order along some axes of its own, the elements where a mask is 1."""

    along: Axes
    element: Lowered
    mask: Node = ONE
    are_distinct: bool = False

    @property
    def axes(self) -> Axes:
        return without(union(self.element.axes, self.mask.axes), self.along)


class Parts(NamedTuple):
    """A list of a known length, or a record, as a plain container."""

    items: tuple[Lowered, ...]
    names: tuple[str, ...] | None = None  # of a record's fields, in sorted order
    sound: Node = ONE  # NaN where the whole is undefined, though its parts may not be

    @property
    def axes(self) -> Axes:
        return union(self.sound.axes, *(each.axes for each in self.items))


class Keyed(NamedTuple):
    """A record of many numbers, which one step holds along an axis that nothing else has."""

    names: tuple[str, ...]
    axis: Axis
    node: Node

    @property
    def axes(self) -> Axes:
        return without(self.node.axes, (self.axis,))


class Spread(NamedTuple):
    """A distribution."""

    along: Axes
    outcomes: Column
    probabilities: Node

    @property
    def axes(self) -> Axes:
        return without(self.probabilities.axes, self.along)


Lowered: TypeAlias = Column | Numeric | Items | Spread | Parts | Keyed


def single(value: Value | None) -> Column:
    return Column(Values([value]), at(0))


def as_node(value: Lowered) -> Node:
    """The value as a step of the graph. Whatever is not a number becomes undefined."""
    if isinstance(value, Column):
        column = value if value.axes and not value.spelt else value.compact
        return constant(column.values.numbers, column.codes)
    if isinstance(value, Numeric):
        return value.node
    raise Declined


def as_numeric(value: Lowered) -> Numeric:
    if isinstance(value, Column) and (kind := value.compact.values.kind):
        return Numeric(as_node(value.compact), kind)
    if isinstance(value, Numeric):
        return value
    raise Declined


def definedness(value: Lowered) -> Node:
    """1 where it is defined, and else NaN."""
    match value:
        case Column():
            if type(None) not in value.values.types:
                return ONE
            missing = np.array([each is None for each in value.values.items], np.uint8)
            return constant(numbers_of([1, None]), value.codes.mapped(missing))
        case Numeric():
            return build.defined(value.node)
        case Items():
            present = build.times(value.mask, definedness(value.element))
            return build.defined(total(present, value.along))
        case Spread():
            return build.defined(total(value.probabilities, value.along))
        case Parts():
            return build.multiply(value.sound, *map(definedness, value.items))
        case Keyed():
            return build.defined(total(value.node, (value.axis,)))
    assert_never(value)


def gathered(value: Lowered, index: Index) -> Lowered:
    match value:
        case Column():
            return Column(value.values, value.codes.gathered(index))
        case Numeric():
            return Numeric(build.gather(value.node, index), value.kind)
        case Parts():
            items = tuple(gathered(each, index) for each in value.items)
            return Parts(items, value.names, build.gather(value.sound, index))
        case Keyed():
            return value._replace(node=build.gather(value.node, index))
        case Items() | Spread():
            along, element, mask = value[:3]
            index = tuple(each for each in index if each[0] not in along)
            new = {axis for _, codes in index for axis in codes.axes}
            onto = fresh_axes((e.size for e in along), {*new, *value.axes, *dict(index)})
            onto = along if new.isdisjoint(along) else onto
            index = tuple(sorted([*index, *zip(along, map(along_axis, onto), strict=True)]))
            parts: Any = onto, gathered(element, index), build.gather(mask, index), *value[3:]
            return type(value)(*parts)
    assert_never(value)


def moved(items: Items, onto: Axes) -> Items:
    """The same list, laid out along other axes."""
    pairs = zip(items.along, onto, strict=True)
    index = tuple(sorted((old, along_axis(new)) for old, new in pairs if old != new))
    if not index:
        return items
    if not set(onto).isdisjoint(items.axes):
        raise Declined
    return Items(
        onto, gathered(items.element, index), build.gather(items.mask, index), items.are_distinct
    )


def fresh_axes(sizes: Iterable[int], taken: Iterable[Axis]) -> Axes:
    axes: list[Axis] = []
    for size in sizes:
        axes.append(free_axis(size, {*taken, *axes}))
    return tuple(axes)


def jointly(columns: Sequence[Column]) -> tuple[list[Array], Codes]:
    """The combinations that occur, as each column's codes, and each cell's combination."""
    space = union(*(column.axes for column in columns))
    if size_of(space) > _MOST_CODES:
        raise Declined
    return combined([(column.codes, len(column.values.items)) for column in columns])


def combinations(columns: Sequence[Column]) -> int:
    """An upper bound on how many combinations of the columns' values occur."""
    counts = (min(len(column.values.items), column.codes.array.size) for column in columns)
    return min(math.prod(counts), size_of(union(*(column.axes for column in columns))))


def encoded(results: Sequence[Value | None]) -> tuple[Values, Array]:
    if (types := set(map(type, results))) <= {str, int, type(None)} or types <= {bool, type(None)}:
        places = {value: place for place, value in enumerate(dict.fromkeys(results))}
        return Values([*places]), np.fromiter(
            map(places.__getitem__, results), np.intp, len(results)
        )
    # Many cells hold the very same object, which then needs its key only once.
    items: list[Value | None] = []
    by_key: dict[Hashable, int] = {}
    identities = np.fromiter(map(id, results), np.intp, len(results))
    _, firsts, objects = np.unique(identities, return_index=True, return_inverse=True)
    codes = np.empty(len(firsts), np.intp)
    for each in firsts.argsort().tolist():
        value = results[firsts[each]]
        code = codes[each] = by_key.setdefault(_key_of(value), len(items))
        if code == len(items):
            items.append(value)
    return Values(items), codes[objects]


def tabulated(numbers: Numbers, table: Array, columns: Sequence[Column]) -> Node:
    """A step that looks each cell up in a table with an axis for each column's values."""
    taken = union(*(column.axes for column in columns))
    axes: list[Axis] = []
    for length, column in zip(table.shape, columns, strict=True):
        own = column.own_axis
        axes.append(own if own and own not in axes else free_axis(length, {*taken, *axes}))
    index = tuple(sorted(zip(axes, (column.codes for column in columns), strict=True)))
    return build.gather(constant(numbers, arranged(tuple(axes), table)), index)


def applied(
    compute: Callable[..., Value | None],
    columns: Sequence[Column],
    tables: dict[Hashable, tuple[Values, Array]],
) -> Column | Numeric:
    """A function of the plain evaluator's, called once for each combination of values.

    `tables` keeps its results, for columns with the same values along other axes.
    """
    columns = [column.compact for column in columns]
    space, lists = union(*(column.axes for column in columns)), [c.values.items for c in columns]
    if not space:
        return single(compute(*(each[0] for each in lists)))
    if combinations(columns) > _MOST_COMBINATIONS:
        raise Declined
    lengths = [*map(len, lists)]
    if math.prod(lengths) > size_of(space):
        places, codes = jointly(columns)
        picked = (
            map(items.__getitem__, at.tolist()) for items, at in zip(lists, places, strict=True)
        )
        values, table = encoded([*map(compute, *picked)])
        return Column(values, codes.mapped(table))
    key = tuple(column.values.key for column in columns)
    if key not in tables:
        tables[key] = encoded([*itertools.starmap(compute, itertools.product(*lists))])
    values, table = tables[key]
    table = table.reshape(lengths)
    if size_of(space) > LARGEST_COLUMN and values.kind and len(columns) > 1:
        return Numeric(tabulated(values.numbers, table, columns), values.kind)
    if size_of(space) > _MOST_CODES:
        raise Declined
    cells = table[tuple(column.codes.over(space) for column in columns)]
    return Column(values, Codes(space, np.broadcast_to(cells, shape_of(space))))
