"""Sums over just some cells, each of which belongs to one group."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from rsacheck.engines.graph import building as build
from rsacheck.engines.graph.axes import (
    Array,
    Axes,
    Axis,
    Codes,
    Index,
    along,
    shape_of,
    size_of,
    union,
    without,
)
from rsacheck.engines.graph.nodes import Declined, Node, Op, Runs, node

_LARGEST_LIVE_SHARE = 1 / 4


class Grouping(NamedTuple):
    members: Index  # the coordinates of each entry, group by group
    runs: Runs
    answers: Index  # the run for each cell of the result

    def fits(self, summand: Node) -> bool:
        return {self.runs.entries, self.runs.runs}.isdisjoint(summand.axes)

    def sums(self, entries: Node) -> Node:
        entries = build.having(entries, self.runs.entries)
        return build.gather(node(Op.SEGMENTS, entries, detail=self.runs), self.answers)


_KNOWN: WeakKeyDictionary[Codes, dict[Hashable, Grouping | None]] = WeakKeyDictionary()


def _remembered(
    codes: Codes, key: Hashable, make: Callable[[], Grouping | None]
) -> Grouping | None:
    known = _KNOWN.setdefault(codes, {})
    if key not in known:
        known[key] = make()
    return known[key]


def matching(keys: Codes, wanted: Codes) -> Grouping | None:
    """For each wanted key, the cells that have it. Axes that both have go together."""

    def make() -> Grouping | None:
        have, want = keys.array, wanted.array
        count = int(max(have.max(), want.max())) + 1
        if shared := tuple(axis for axis in keys.axes if axis in wanted.axes):
            places = Codes(shared, count * np.arange(size_of(shared)).reshape(shape_of(shared)))
            have, want = (each.array + places.over(each.axes) for each in (keys, wanted))
        is_wanted = np.zeros(count * size_of(shared), bool)
        is_wanted[want] = True
        cells = np.flatnonzero(is_wanted[have])
        return _grouping(keys.axes, cells, have.ravel()[cells], len(is_wanted), wanted.axes, want)

    return _remembered(wanted, keys, make)


def live(codes: Codes, dead: int, summed: Axes) -> Grouping | None:
    """The cells whose code is not the dead one, by the axes that are kept, if they are few."""
    kept = without(codes.axes, summed)

    def make() -> Grouping | None:
        cells = np.flatnonzero(codes.array != dead)
        if len(cells) > _LARGEST_LIVE_SHARE * codes.array.size:
            return None
        groups = np.zeros(len(cells), np.intp)
        for axis, places in zip(
            codes.axes, np.unravel_index(cells, codes.array.shape), strict=True
        ):
            groups = groups * axis.size + places if axis in kept else groups
        return _grouping(codes.axes, cells, groups, size_of(kept), kept, None)

    return _remembered(codes, (dead, kept), make)


def run_of_each(runs: Runs) -> Codes:
    """For each entry, the run that it is in."""
    return Codes((runs.entries,), np.arange(len(runs.starts)).repeat(runs.lengths))


def scattered(cells: Node, index: Index, source: Axes) -> Node:
    """The reverse of a gather: each cell of its source gets the sum of those that read it."""
    replaced, read = union(tuple(dict(index))), union(*(codes.axes for _, codes in index))
    diagonal = tuple(axis for axis in without(source, replaced) if axis in read)
    targets, places = union(replaced, diagonal), dict(index) | {a: along(a) for a in diagonal}
    positions = [np.broadcast_to(places[axis].over(read), shape_of(read)) for axis in targets]
    keys = np.ravel(np.ravel_multi_index(positions, shape_of(targets)))
    # A single cell is read along no axis, and a sum by runs needs one.
    read = read or (Axis(1, -6),)
    grouping = _grouping(read, np.arange(len(keys)), keys, size_of(targets), targets, None)
    if not (grouping and grouping.fits(cells)):
        raise Declined
    return grouping.sums(build.gather(cells, grouping.members))


def _grouping(
    axes: Axes, cells: Array, groups: Array, count: int, result: Axes, wanted: Array | None
) -> Grouping | None:
    """Each cell of the result is a group: the one that it wants, or else the next in order."""
    if not len(cells):
        return None
    lengths = np.bincount(groups, minlength=count)
    filled = np.flatnonzero(lengths)
    filled = filled[lengths[filled].argsort(kind="stable")]
    run_of, lengths = np.full(count, len(filled), np.int32), lengths[filled]
    run_of[filled] = np.arange(len(filled))
    runs = Runs(
        Axis(len(cells), -1), Axis(len(filled) + 1, -2), lengths.cumsum() - lengths, lengths
    )
    # Sorting each cell along with its run is several times quicker than an indirect sort.
    in_order = np.sort(run_of.astype(np.int64)[groups] * size_of(axes) + cells) % size_of(axes)
    places = np.unravel_index(in_order, shape_of(axes))
    members = tuple((a, Codes((runs.entries,), at)) for a, at in zip(axes, places, strict=True))
    answers = run_of.reshape(shape_of(result)) if wanted is None else np.asarray(run_of[wanted])
    return Grouping(members, runs, ((runs.runs, Codes(result, answers)),))
