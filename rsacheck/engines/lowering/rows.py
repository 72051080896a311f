"""The arguments of a call, with each combination once. What it reads of a trial counts as one."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from rsacheck.engines.graph.axes import (
    Array,
    Axes,
    Axis,
    Codes,
    Index,
    combined,
    free_axis,
    shape_of,
    size_of,
    union,
    without,
)
from rsacheck.engines.graph.nodes import Node, Op
from rsacheck.engines.lowering import facts
from rsacheck.engines.lowering.columns import Column, Lowered, Numeric, Values, gathered, jointly
from rsacheck.engines.lowering.places import Place
from rsacheck.language.resolution.terms import Function


def distinct(
    place: Place, function: Function, givens: Sequence[Column]
) -> tuple[Place, list[Column], Index]:
    """The place and distinct arguments of a call, and the index that restores the repeats."""
    read = place.reading(function.term, *function.domains)
    by_cell = {n: v for n, v in place.inputs if not place.shared.issuperset(v.axes)}
    names = [name for name in by_cell if name in facts.parameters(function)]
    keys = [_as_keys(by_cell[name], place) for name in names]
    columns = [*givens, *(each for each, _ in keys)]
    columns += [place.trials_as_read(read)] if read else []
    found, index = place.lowering.remembered(
        (_distinct, place.shared, *columns), lambda: _distinct(columns, place.shared)
    )
    inputs = [each for each in place.inputs if each[0] not in by_cell]
    for name, (key, restore), own in zip(names, keys, found[len(givens) :], strict=False):
        inputs.append((name, by_cell[name] if own is key else restore(own)))
    trials = place.trials._replace(column=found[-1]) if read and place.trials else None
    inner = place.with_cells(trials, tuple(inputs)) if by_cell or place.trials else place
    return inner, found[: len(givens)], index


def _as_keys(value: Lowered, place: Place) -> tuple[Column, Callable[[Column], Lowered]]:
    """A column that is alike only where the value is, and the value at some of its codes."""
    if isinstance(value, Column):
        return value, lambda column: column
    axes = without(value.axes, tuple(place.shared))

    def make() -> tuple[Column, Sequence[Array]]:
        cells = Codes(axes, np.arange(size_of(axes)).reshape(shape_of(axes)))
        sources = _sources(value.node, axes) if isinstance(value, Numeric) else None
        codes = combined([(e, int(e.array.max()) + 1) for e in sources or [cells]])[1]
        codes = Codes(axes, np.broadcast_to(codes.over(axes), shape_of(axes)))
        firsts = np.unique(codes.array, return_index=True)[1]
        return Column(Values(range(len(firsts))), codes), np.unravel_index(firsts, shape_of(axes))

    key, places = place.lowering.remembered((_as_keys, value), make)
    return key, lambda own: gathered(
        value, tuple(zip(axes, map(own.codes.mapped, places), strict=True))
    )


def _sources(root: Node, axes: Axes) -> list[Codes] | None:
    """The positions by which a step reads along these axes, if it only works cell by cell."""
    found, pending = [], [root]
    for each in pending:
        if set(each.axes).isdisjoint(axes):
            continue
        if each.op is Op.CONSTANT:
            found.append(each.detail[1])
        elif each.op is Op.GATHER and set(
            without(each.args[0].axes, tuple(dict(each.detail)))
        ).isdisjoint(axes):
            found += (codes for _, codes in each.detail)
        elif (
            each.args
            and each.space == each.axes
            and each.op not in (Op.GATHER, Op.STACK, Op.SEGMENTS)
        ):
            pending += {*each.args} - {*pending}
        else:
            return None
    return found if all(set(each.axes) <= set(axes) for each in found) else None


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
        # A further axis costs a few steps, which only many cells repay.
        if len(places[0]) <= max(size_of(space) / 2, size_of(space) * 3 / 4 - 250):
            taken.add(axis := free_axis(len(places[0]), taken))
            index.append((axis, codes))
            for i, at in zip(group, places, strict=True):
                found[i] = Column(givens[i].values, Codes((axis,), at))
    return found, tuple(index)
