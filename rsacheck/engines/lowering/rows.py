"""The arguments of a call, with each combination once. What it reads of a trial counts as one."""

from __future__ import annotations

from collections.abc import Sequence

from rsacheck.engines.graph.axes import Axis, Codes, Index, free_axis, size_of, union
from rsacheck.engines.lowering.columns import Column, jointly
from rsacheck.engines.lowering.places import Place
from rsacheck.language.resolution.terms import Function


def distinct(
    place: Place, function: Function, givens: Sequence[Column]
) -> tuple[Place, list[Column], Index]:
    """The place and distinct arguments of a call, and the index that restores the repeats."""
    read = place.reading(function.term, *function.domains)
    columns = [*givens, place.trials_as_read(read)] if read else givens
    inner = place.with_trials(None) if place.trials else place
    found, index = place.lowering.remembered(
        (_distinct, inner.reserved, *columns), lambda: _distinct(columns, inner.reserved)
    )
    return place.with_trials(found[-1]) if read else inner, found[: len(givens)], index


def _distinct(givens: Sequence[Column], reserved: frozenset[Axis]) -> tuple[list[Column], Index]:
    groups: list[list[int]] = []
    for i, given in enumerate(givens):
        linked = [g for g in groups if any(set(givens[j].axes) & set(given.axes) for j in g)]
        groups = [*(g for g in groups if g not in linked), [*(j for g in linked for j in g), i]]
    found, index = [*givens], []
    taken = {*reserved, *(axis for given in givens for axis in given.axes)}
    for group in groups:
        columns = [givens[i] for i in group]
        space = union(*(column.axes for column in columns))
        if not space or (len(group) == 1 and columns[0].own_axis) or not reserved.isdisjoint(space):
            continue
        places, codes = jointly(columns)
        if 2 * len(places[0]) <= size_of(space):
            taken.add(axis := free_axis(len(places[0]), taken))
            index.append((axis, codes))
            for i, at in zip(group, places, strict=True):
                found[i] = Column(givens[i].values, Codes((axis,), at))
    return found, tuple(index)
