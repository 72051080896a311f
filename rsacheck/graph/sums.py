"""Builds sums, in an order that never lays out the product under them."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from rsacheck.graph import building as build
from rsacheck.graph.axes import Axes, Axis, Codes, Index, shape_of, size_of, union, without
from rsacheck.graph.constants import ONE, ZERO, scalar
from rsacheck.graph.nodes import Node, Op, Runs, node

# A sum over those that match becomes a sum by groups, once there are this many pairs.
SMALLEST_GROUPED = 1 << 14
LONGEST_UNROLLED = 40


def total(summand: Node, axes: Axes) -> Node:
    absent = without(axes, summand.axes)
    if absent:
        return build.multiply(scalar(size_of(absent)), total(summand, without(axes, absent)))
    if not axes:
        return summand
    factors = build.factors_of(summand) if summand.finite else (summand,)
    outside = [each for each in factors if without(axes, each.axes) == axes]
    if outside:
        inside = build.multiply(*(each for each in factors if each not in outside))
        return build.multiply(*outside, total(inside, axes))
    if summand.op is Op.GATHER:
        touched = {each for axis, codes in summand.detail for each in (axis, *codes.axes)}
        if touched.isdisjoint(axes):
            return build.gather(total(summand.args[0], axes), summand.detail)
    for axis in summand.stacked if summand.is_large else ():
        if axis in axes and axis.size <= LONGEST_UNROLLED:
            rest = without(axes, (axis,))
            return build.add(*(total(build.part(summand, axis, i), rest) for i in range(axis.size)))
    if summand.op is Op.ADD and summand.is_large and summand.finite:
        return build.add(*(total(term, axes) for term in summand.args))
    return _by_groups(factors, axes) or _contracted(factors, axes)


def _contracted(factors: Sequence[Node], axes: Axes) -> Node:
    """Every factor has some of the axes."""

    def holders(axis: Axis) -> tuple[Node, ...]:
        return tuple(each for each in factors if axis in each.axes)

    first = min(map(holders, axes), key=lambda group: size_of(union(*(e.axes for e in group))))
    gone = tuple(axis for axis in axes if set(holders(axis)) <= set(first))
    parts = list(first)
    while len(parts) > 2:
        pairs = itertools.combinations(range(len(parts)), 2)
        i, j = min(pairs, key=lambda pair: size_of(union(*(parts[k].axes for k in pair))))
        parts[i] = node(Op.MULTIPLY, parts[i], parts.pop(j))
    summed = node(Op.CONTRACT if len(parts) == 2 else Op.SUM, *parts, detail=gone)
    others = (each for each in factors if each not in first)
    return total(build.multiply(summed, *others), without(axes, gone))


def _by_groups(factors: Sequence[Node], axes: Axes) -> Node | None:
    """For the sum of `f(v)` over those `v` whose key is that of `w`: sum each group once."""
    for match in sorted(factors, key=lambda each: -each.size):
        if match.op is not Op.MATCH or match.size < SMALLEST_GROUPED:
            continue
        rest = build.multiply(*(each for each in factors if each is not match))
        for keys, wanted in (match.detail, match.detail[::-1]):
            summed, asking = without(keys.axes, wanted.axes), without(wanted.axes, keys.axes)
            apart = set(wanted.axes).isdisjoint(axes) and set(asking).isdisjoint(rest.axes)
            if summed and set(summed) <= set(axes) and apart:
                summand = total(rest, without(axes, summed))
                # An undefined summand spoils the sum, whichever group it is in.
                sound = build.defined(total(summand, summed)) if summand.risk else ONE
                grouped = _grouped(summand, match, keys, wanted)
                return grouped and build.multiply(grouped, sound)
    return None


class _Grouping(NamedTuple):
    members: Index  # the coordinates of each entry, group by group
    runs: Runs
    answers: Index  # the run for each cell of what is wanted


_GROUPINGS: WeakKeyDictionary[Node, dict[Codes, _Grouping | None]] = WeakKeyDictionary()


def _grouped(summand: Node, match: Node, keys: Codes, wanted: Codes) -> Node | None:
    known = _GROUPINGS.setdefault(match, {})
    if keys not in known:
        known[keys] = _grouping(keys, wanted)
    if (grouping := known[keys]) is None:
        return ZERO
    if not {grouping.runs.entries, grouping.runs.runs}.isdisjoint((*summand.axes, *match.axes)):
        return None
    entries = build.having(build.gather(summand, grouping.members), grouping.runs.entries)
    return build.gather(node(Op.SEGMENTS, entries, detail=grouping.runs), grouping.answers)


def _grouping(keys: Codes, wanted: Codes) -> _Grouping | None:
    have, want = keys.array, wanted.array
    count = int(max(have.max(), want.max())) + 1
    if shared := tuple(axis for axis in keys.axes if axis in wanted.axes):
        places = Codes(shared, count * np.arange(size_of(shared)).reshape(shape_of(shared)))
        have, want = (each.array + places.over(each.axes) for each in (keys, wanted))
    have = have.ravel()
    lengths = np.bincount(have, minlength=count * size_of(shared))
    is_wanted = np.zeros(len(lengths), bool)
    is_wanted[want] = True
    groups = np.flatnonzero(is_wanted & (lengths > 0))
    if not len(groups):
        return None
    groups = groups[lengths[groups].argsort(kind="stable")]
    run_of = np.full(len(lengths), len(groups), np.int32)
    run_of[groups] = np.arange(len(groups))
    lengths = lengths[groups]
    ends = lengths.cumsum()
    entries = run_of[have].argsort(kind="stable")[: ends[-1]]
    runs = Runs(Axis(len(entries), -1), Axis(len(groups) + 1, -2), ends - lengths, lengths)
    coordinates = (Codes((runs.entries,), c) for c in np.unravel_index(entries, keys.array.shape))
    answers = ((runs.runs, Codes(wanted.axes, np.asarray(run_of[want]))),)
    return _Grouping(tuple(zip(keys.axes, coordinates, strict=True)), runs, answers)


def largest(number: Node, axes: Axes) -> Node:
    present = tuple(axis for axis in axes if axis in number.axes)
    return node(Op.MAX, number, detail=present) if present else number


class Normalised(NamedTuple):
    probabilities: Node
    is_filled: Node  # whether the row has a score other than 0


def normalised(scores: Node, outcomes: Axes, summed_out: Axes = ()) -> Normalised:
    """Factors that are the same for every outcome cancel, and their rounding errors with them."""
    factors = build.weight_factors(build.weight(scores))
    alike = [each for each in factors if without(outcomes, each.axes) == outcomes]
    marginal = total(build.multiply(*(each for each in factors if each not in alike)), summed_out)
    totals = build.weight_factors(total(marginal, without(outcomes, summed_out)))
    present = [*map(build.positive, alike)]
    return Normalised(
        build.multiply(marginal, *(build.step(Op.SHARE, each) for each in totals), *present),
        build.multiply(*map(build.positive, totals), *present),
    )
