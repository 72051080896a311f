"""Builds sums, in an order that never lays out the product under them."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from rsacheck.engines.graph import building as build
from rsacheck.engines.graph import groups
from rsacheck.engines.graph.axes import Axes, Axis, size_of, union, without
from rsacheck.engines.graph.constants import ONE, ZERO, scalar
from rsacheck.engines.graph.nodes import Node, Op, Risk, Sign, node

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
        return _times_total(outside, total(inside, axes))
    if summand.op is Op.GATHER:
        touched = {each for axis, codes in summand.detail for each in (axis, *codes.axes)}
        if touched.isdisjoint(axes):
            return build.gather(total(summand.args[0], axes), summand.detail)
    if summand.op is Op.SEGMENTS and summand.detail.runs not in axes:
        entries = build.having(total(summand.args[0], axes), summand.detail.entries)
        return node(Op.SEGMENTS, entries, detail=summand.detail)
    for axis in summand.stacked if summand.is_large else ():
        if axis in axes and axis.size <= LONGEST_UNROLLED:
            rest = without(axes, (axis,))
            return build.add(*(total(build.part(summand, axis, i), rest) for i in range(axis.size)))
    if summand.op is Op.ADD and summand.finite and (summand.is_large or _is_mixture(summand, axes)):
        return build.add(*(total(term, axes) for term in summand.args))
    special = _over_live_cells(summand, axes) or _apart_from_the_unusual(summand, axes)
    return special or _by_groups(factors, axes) or _contracted(factors, axes)


def _opened(factors: Sequence[Node]) -> list[Node]:
    return [each for f in factors for each in (_opened(f.args) if f.op is Op.MULTIPLY else (f,))]


def _is_mixture(summand: Node, axes: Axes) -> bool:
    """Whether it adds weights, of which one is a row that is normalised over just these axes."""

    def is_row_share(factor: Node) -> bool:
        [scores] = factor.args
        return scores.op in (Op.SUM, Op.CONTRACT) and scores.detail == axes

    factors = (each for term in summand.args for each in _opened(build.factors_of(term)))
    return summand.is_weight and any(f.op is Op.SHARE and is_row_share(f) for f in factors)


def _times_total(factors: Sequence[Node], summed: Node) -> Node:
    """Their product, in which a row's total cancels with the share that normalised the row.

    For a weight x, x times its share is exactly 1 if x > 0, and 0 if x is 0. In floats it would
    have twice the error of x, and an agent that mixes in noise would pass that on at each level.
    """
    opened = _opened(factors)
    totals, count = [*build.weight_factors(summed)], len(opened)
    for place, each in enumerate(totals):
        if each.is_weight and (share := build.step(Op.SHARE, each)) in opened:
            opened.remove(share)
            totals[place] = build.positive(each)
    if len(opened) == count:
        return build.multiply(*factors, summed)
    return build.multiply(*opened, *totals)


def _contracted(factors: Sequence[Node], axes: Axes) -> Node:
    """Sums a product over the axes, smallest part first. Every factor has some of the axes."""

    def holders(axis: Axis) -> tuple[Node, ...]:
        return tuple(each for each in factors if axis in each.axes)

    first = min(map(holders, axes), key=lambda group: size_of(union(*(e.axes for e in group))))
    gone = tuple(axis for axis in axes if set(holders(axis)) <= set(first))
    parts = list(first)
    while len(parts) > 2:
        pairs = itertools.combinations(range(len(parts)), 2)
        i, j = min(pairs, key=lambda pair: _growth(parts[pair[0]], parts[pair[1]]))
        parts[i] = node(Op.MULTIPLY, parts[i], parts.pop(j))
    summed = node(Op.CONTRACT if len(parts) == 2 else Op.SUM, *parts, detail=gone)
    others = (each for each in factors if each not in first)
    return total(build.multiply(summed, *others), without(axes, gone))


def _growth(one: Node, other: Node) -> int:
    return size_of(union(one.axes, other.axes)) - one.size - other.size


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
                grouping = groups.matching(keys, wanted)
                if grouping is None:
                    return build.multiply(ZERO, sound)
                if grouping.fits(summand) and grouping.fits(match):
                    return build.multiply(
                        grouping.sums(build.gather(summand, grouping.members)), sound
                    )
    return None


def _over_live_cells(summand: Node, axes: Axes) -> Node | None:
    """Sums just the live cells, if most are known to be 0; or else gives None."""
    for codes, dead in summand.zeros if summand.is_large and not summand.risk else ():
        grouping = groups.live(codes, dead, axes) if len(codes.axes) > 1 else None
        if grouping and grouping.fits(summand):
            return grouping.sums(
                total(build.gather(summand, grouping.members), without(axes, codes.axes))
            )
    return None


def _apart_from_the_unusual(summand: Node, axes: Axes) -> Node | None:
    """A sum such as that of `p * log(q)`, as contractions, with the infinities apart."""
    if summand.op is Op.GUARD:
        weights, other = summand.args
    elif summand.op is Op.MULTIPLY and not summand.finite:
        other = next(each for each in summand.args if not each.finite)
        weights = build.multiply(*(each for each in summand.args if each is not other))
        if weights.sign is not Sign.POSITIVE or summand.args.count(other) > 1:
            return None
    else:
        return None
    if not (summand.is_large and weights.is_weight and 4 * other.size <= summand.size):
        return None
    is_guarded = summand.op is Op.GUARD and other.risk is Risk.GUARDED
    is_log = other.op is Op.LOG and other.args[0].finite
    kinds = (
        ["-inf"] * (not other.finite)
        + ["inf"] * (not other.finite and not is_log)
        + ["nan"] * is_guarded
    )
    parts = [total(build.multiply(weights, node(Op.FINITE, other, detail=is_guarded)), axes)]
    for kind in kinds:
        met = total(build.multiply(weights, node(Op.UNUSUAL, other, detail=kind)), axes)
        value = scalar(None if kind == "nan" else float(kind))
        parts.append(build.step(Op.SELECT, build.positive(met), value, ZERO))
    return build.add(*parts)


def largest(number: Node, axes: Axes) -> Node:
    present = tuple(axis for axis in axes if axis in number.axes)
    return node(Op.MAX, number, detail=present) if present else number


class Normalised(NamedTuple):
    probabilities: Node
    is_filled: Node  # whether the row has a score other than 0


def normalised(scores: Node, outcomes: Axes, summed_out: Axes = ()) -> Normalised:
    """Normalises scores. Factors common to all outcomes cancel, and their errors with them."""
    factors = build.weight_factors(build.weight(scores))
    alike = [each for each in factors if without(outcomes, each.axes) == outcomes]
    marginal = total(build.multiply(*(each for each in factors if each not in alike)), summed_out)
    totals = build.weight_factors(total(marginal, without(outcomes, summed_out)))
    present = [*map(build.positive, alike)]
    return Normalised(
        build.multiply(marginal, *(build.step(Op.SHARE, each) for each in totals), *present),
        build.multiply(*map(build.positive, totals), *present),
    )
