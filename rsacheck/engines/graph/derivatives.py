"""The derivatives of a step, as further steps, so that every way of running a graph has them."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import assert_never

from flint import arb, fmpq

from rsacheck.engines.graph import building as build
from rsacheck.engines.graph.constants import MINUS_ONE, ONE, UNDEFINED, ZERO, scalar
from rsacheck.engines.graph.nodes import Node, Op, in_order, node
from rsacheck.engines.graph.sums import total


def derivative(root: Node, seeds: Mapping[Node, Node]) -> Node:
    """Given that of each input. Seeds along an axis of their own give a whole gradient at once.

    It is NaN at a point where a comparison flips, and 0 in a cell that is an exact 0 or an infinity
    whatever the inputs.
    """
    slopes = dict(seeds)
    for each in in_order(root):
        inner = [slopes.get(arg, ZERO) for arg in each.args]
        if any(slope is not ZERO for slope in inner):
            slopes[each] = _slope(each, inner)
    return build.multiply(slopes.get(root, ZERO), build.defined(root))


def _slope(step: Node, slopes: Sequence[Node]) -> Node:
    args, times = step.args, build.times
    x, slope = args[0], slopes[0]
    match step.op:
        case Op.ADD:
            return build.add(*slopes)
        case Op.MULTIPLY:
            return build.add(*_product_rule(args, slopes))
        case Op.CONTRACT:
            return build.add(*(total(term, step.detail) for term in _product_rule(args, slopes)))
        case Op.GUARD:
            return build.add(times(slope, args[1]), times(x, slopes[1]))
        case Op.RECIPROCAL | Op.SHARE:
            return build.multiply(MINUS_ONE, step, step, slope)
        case Op.POWER:
            lower = build.step(Op.POWER, x, build.add(args[1], MINUS_ONE))
            by_base = times(slope, times(args[1], lower))
            return build.add(by_base, times(slopes[1], times(step, build.log(x))))
        case Op.EXP:
            return times(step, slope)
        case Op.LOG:
            return times(slope, build.divide(ONE, x))
        case Op.ABS:
            return build.select(build.positive(x), slope, build.negate(slope))
        case Op.NORMAL_CDF:
            density = build.exp(build.step(Op.MULTIPLY, x, x), scalar(fmpq(-1, 2)))
            return times(build.multiply(density, scalar(arb(1 / math.sqrt(math.tau)))), slope)
        case Op.LARGER:
            return build.select(build.positive(build.subtract(args[1], x)), slopes[1], slope)
        case Op.MAX:
            wins = build.zero(build.subtract(x, step))
            return build.divide(total(times(wins, slope), step.detail), total(wins, step.detail))
        case Op.SELECT:
            return build.add(build.select(x, *slopes[1:]), slope)
        case Op.WEIGHT:
            return slope
        case Op.FINITE:
            unusual = (node(Op.UNUSUAL, x, detail=kind) for kind in ("-inf", "inf", "nan"))
            return build.step(Op.GUARD, build.zero(build.add(*unusual)), slope)
        case Op.SUM:
            return total(slope, step.detail)
        case Op.GATHER:
            return build.gather(slope, step.detail)
        case Op.STACK:
            return build.stack(step.detail, slopes)
        case Op.SEGMENTS:
            return node(Op.SEGMENTS, build.having(slope, step.detail.entries), detail=step.detail)
        case Op.POSITIVE | Op.ZERO:
            is_moving = build.zero(build.zero(slope))
            return build.select(build.times(build.zero(x), is_moving), UNDEFINED, ZERO)
        case Op.DEFINED | Op.UNUSUAL | Op.CONSTANT | Op.INPUT | Op.MATCH:
            return ZERO
    assert_never(step.op)


def _product_rule(factors: Sequence[Node], slopes: Sequence[Node]) -> list[Node]:
    terms = []
    for place, slope in enumerate(slopes):
        if slope is not ZERO:
            others = build.multiply(*factors[:place], *factors[place + 1 :])
            # A 0 on either side wins: the slope of an exact 0 may be undefined, as for its root.
            terms.append(
                build.times(others, slope) if others.finite else build.times(slope, others)
            )
    return terms
