"""Named axes, and arrays of positions that run along them.

An array always has its axes in sorted order, so the longest is innermost, where NumPy is quickest.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Container, Hashable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from rsacheck.arithmetic.series import Array as Array

_MOST_COMPARED_BY_CONTENT = 20_000
_MOST_COPIED = 1 << 16


class Axis(NamedTuple):
    """Axes of one size are told apart by number, so that none depends on what was built before."""

    size: int
    number: int


Axes: TypeAlias = tuple[Axis, ...]
Window: TypeAlias = Mapping[Axis, range]  # an axis that it leaves out is taken whole


def free_axis(size: int, taken: Container[Axis]) -> Axis:
    number = 0
    while (size, number) in taken:
        number += 1
    return Axis(size, number)


@lru_cache(maxsize=4096)
def union(*groups: Axes) -> Axes:
    return tuple(sorted(set().union(*groups)))


@lru_cache(maxsize=4096)
def without(axes: Axes, others: Axes) -> Axes:
    return tuple(axis for axis in axes if axis not in others)


@lru_cache(maxsize=4096)
def size_of(axes: Axes) -> int:
    return math.prod(axis.size for axis in axes)


def shape_of(axes: Axes, window: Window | None = None) -> tuple[int, ...]:
    return tuple(len(window[axis]) if window and axis in window else axis.size for axis in axes)


@lru_cache(maxsize=4096)
def spreader(axes: Axes, space: Axes) -> Any:
    """The subscript that gives an array a place for each axis of the space."""
    return (*(slice(None) if axis in axes else None for axis in space), ...)


def cutter(axes: Axes, window: Window) -> Any:
    parts = (window.get(axis, range(axis.size)) for axis in axes)
    return (*(slice(part.start, part.stop) for part in parts), ...)


class Codes:
    """A position in some list, or along some axis, for each cell."""

    __slots__ = ("__weakref__", "array", "axes", "hash", "key")

    def __init__(self, axes: Axes, array: Array) -> None:
        self.axes, self.array = axes, array
        small = array.size <= _MOST_COMPARED_BY_CONTENT
        self.key: Hashable = (
            axes,
            array.astype(np.intp, copy=False).tobytes() if small else id(self),
        )
        self.hash = hash(self.key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Codes) and self.key == other.key

    def __hash__(self) -> int:
        return self.hash

    def over(self, space: Axes) -> Array:
        spread: Array = self.array[spreader(self.axes, space)]
        return spread

    def within(self, window: Window) -> Codes:
        if not any(axis in window for axis in self.axes):
            return self
        return Codes(self.axes, self.array[cutter(self.axes, window)])

    def mapped(self, table: Array) -> Codes:
        return Codes(self.axes, np.asarray(table[self.array]))

    def gathered(self, index: Index) -> Codes:
        index = entries_for(self.axes, index)
        if not index:
            return self
        return Codes(axes_after(self.axes, index), gatherer(self.axes, index)(self.array))


# For some axes of a source, where to read it. All are replaced at once.
Index: TypeAlias = tuple[tuple[Axis, Codes], ...]


@lru_cache(maxsize=256)
def along(axis: Axis) -> Codes:
    return Codes((axis,), np.arange(axis.size))


@lru_cache(maxsize=256)
def at(position: int) -> Codes:
    return Codes((), np.array(position))


def arranged(axes: Axes, array: Array) -> Codes:
    """Makes codes from an array whose axes are in the order given, by sorting those axes."""
    order = sorted(range(len(axes)), key=axes.__getitem__)
    return Codes(union(axes), np.asarray(array.transpose(order), order="C"))


def entries_for(axes: Axes, index: Index) -> Index:
    """The entries of an index that make a difference to a source with these axes."""
    return tuple(
        (axis, codes)
        for axis, codes in index
        if axis in axes and (codes.axes != (axis,) or codes != along(axis))
    )


def axes_after(axes: Axes, index: Index) -> Axes:
    replaced = tuple(axis for axis, _ in index)
    return union(without(axes, replaced), *(codes.axes for _, codes in index))


def distinct(codes: Codes, count: int) -> tuple[Array, Codes]:
    """The codes that occur, of those below the count, and each cell's place among them."""
    if count > 16 * codes.array.size + 1000:
        used, places = np.unique(codes.array, return_inverse=True)
        return used, Codes(codes.axes, places.reshape(codes.array.shape))
    occurs = np.zeros(count, bool)
    occurs[codes.array] = True
    return np.flatnonzero(occurs), codes.mapped(occurs.cumsum(dtype=np.int32) - 1)


def combined(parts: Sequence[tuple[Codes, int]]) -> tuple[list[Array], Codes]:
    """The combinations that occur, as each part's codes, and each cell's combination.

    Each part has a count, which its codes are below.
    """
    found: list[Array] = []
    codes, count = at(0), 1
    for own, width in parts:
        axes = union(codes.axes, own.axes)
        pairs = codes.over(axes).astype(np.int64) * width + own.over(axes)
        used, codes = distinct(Codes(axes, np.asarray(pairs)), count * width)
        found, count = [*(each[used // width] for each in found), used % width], len(used)
    return found, codes


def gatherer(axes: Axes, index: Index) -> Callable[[Array], Array]:
    """Makes a function that reads an array with these axes at an index."""
    entries = dict(index)
    points = {axis: int(codes.array) for axis, codes in index if not codes.axes}
    pick: Any = (*(points.get(axis, slice(None)) for axis in axes), ...)
    left = tuple(axis for axis in axes if axis not in points)
    space = union(*(codes.axes for codes in entries.values()))
    # An axis that is kept, and that the codes run along too, is read along its diagonal.
    read = [axis for axis in left if axis in entries or axis in space]
    if not read:
        return lambda array: np.array(array[pick])
    if len(read) == 1:
        place, positions = left.index(read[0]), entries[read[0]].array
        produced = (*left[:place], *space, *left[place + 1 :])

        def take(array: Array) -> Array:
            taken: Array = array[pick].take(positions, place)
            return taken

    else:
        kept = [axis for axis in left if axis not in read]
        order, produced = [left.index(axis) for axis in (*kept, *read)], (*kept, *space)

        def subscripts(shape: tuple[int, ...]) -> list[Array]:
            return [
                entries[axis].over(space)
                if axis in entries
                else np.arange(size)[spreader((axis,), space)]
                for axis, size in zip(read, shape, strict=True)
            ]

        flat: list[Array] = []  # the same positions in one array, which is quicker to read at

        def take(array: Array) -> Array:
            moved = array[pick].transpose(order)
            outer, inner = moved.shape[: len(kept)], moved.shape[len(kept) :]
            if not moved.flags.c_contiguous and moved.size > _MOST_COPIED:
                return np.asarray(moved[(..., *subscripts(inner))])
            if not flat:
                flat.append(np.asarray(np.ravel_multi_index(subscripts(inner), inner)))
            return np.asarray(moved.reshape((*outer, -1)).take(flat[0], -1))

    back = sorted(range(len(produced)), key=produced.__getitem__)
    return lambda array: np.asarray(take(array).transpose(back), order="C")
