"""A graph's gradient as further steps, by one pass backward.

An adjoint is the result's derivative by a step. It is NaN where a comparison flips or a slope is
infinite, until it meets a factor of exactly 0: no input moves such a cell.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import assert_never

from rsacheck.arithmetic.primitive import Slope
from rsacheck.engines.graph import building as build
from rsacheck.engines.graph import groups
from rsacheck.engines.graph.axes import without
from rsacheck.engines.graph.constants import HALF, MINUS_ONE, ONE, UNDEFINED, ZERO
from rsacheck.engines.graph.nodes import Node, Op, in_order, node
from rsacheck.engines.graph.sums import total

_slope = cache(Slope)


def gradient(root: Node, inputs: Sequence[Node], marks_kinks: bool = True) -> list[Node]:
    """The root's derivative by each input. Inputs and root may share an axis of points.

    Unless it `marks_kinks` with NaN, a comparison has no slope, and the sides of a tie share one.
    """
    parts = {root: [build.defined(root)]}
    for step in reversed(in_order(root)):
        if step in parts and step.op is not Op.INPUT:
            adjoint = build.add(*parts.pop(step))
            for place, arg in enumerate(step.args):
                part = _passed_back(step, place, adjoint, marks_kinks) if arg.varies else ZERO
                if part is not ZERO:
                    parts.setdefault(arg, []).append(part)
    return [build.add(*parts.get(each, ())) for each in inputs]


def _scaled(slope: Node, adjoint: Node) -> Node:
    """Slope times adjoint, where a 0 wins. A slope is finite wherever the result is."""
    is_usual = slope.finite and not slope.risk
    return build.times(slope if is_usual else node(Op.FINITE, slope, detail=True), adjoint)


def _flips(number: Node, adjoint: Node = ONE) -> Node:
    """NaN where the number is 0, so that no one slope holds on both sides. Elsewhere it is 0."""
    return build.step(Op.GUARD, build.zero(number), build.times(adjoint, UNDEFINED))


def _passed_back(step: Node, place: int, adjoint: Node, marks_kinks: bool) -> Node:
    """The part of an argument's adjoint that is due to this step."""
    arg, space = step.args[place], step.space
    if step.op is Op.GATHER:
        return groups.scattered(adjoint, step.detail, arg.axes)
    if step.op is Op.SEGMENTS:
        return build.gather(adjoint, ((step.detail.runs, groups.run_of_each(step.detail)),))
    if step.op is Op.STACK:
        adjoint, space = build.part(adjoint, step.detail, place), without(space, (step.detail,))
    return total(_by_cell(step, place, adjoint, marks_kinks), without(space, arg.axes))


def _by_cell(step: Node, place: int, adjoint: Node, marks_kinks: bool) -> Node:
    args, x = step.args, step.args[0]
    match step.op:
        case Op.ADD | Op.SUM | Op.STACK | Op.WEIGHT:
            return adjoint
        case Op.MULTIPLY | Op.CONTRACT | Op.GUARD:
            return _scaled(build.multiply(*args[:place], *args[place + 1 :]), adjoint)
        case Op.RECIPROCAL | Op.SHARE:
            return _scaled(build.multiply(MINUS_ONE, step, step), adjoint)
        case Op.POWER if place:
            return _scaled(build.times(step, build.log(x)), adjoint)
        case Op.POWER:
            lower = build.step(Op.POWER, x, build.add(args[1], MINUS_ONE))
            return build.times(adjoint, build.times(args[1], lower))
        case Op.EXP:
            return _scaled(step, adjoint)
        case Op.LOG:
            return build.times(adjoint, build.divide(ONE, x))
        case Op.PRIMITIVE:
            slope = build.step(Op.PRIMITIVE, *args, detail=_slope(step.detail, place))
            return build.step(Op.GUARD, adjoint, slope)
        case Op.ABS:
            sign = build.select(build.positive(x), ONE, MINUS_ONE)
            return build.add(_scaled(sign, adjoint), _flips(x, adjoint) if marks_kinks else ZERO)
        case Op.LARGER:
            lead = build.subtract(args[place], args[1 - place])
            shared = _scaled(build.multiply(HALF, build.zero(lead)), adjoint)
            at_a_tie = _flips(lead, adjoint) if marks_kinks else shared
            return build.add(_scaled(build.positive(lead), adjoint), at_a_tie)
        case Op.MAX:
            wins = build.zero(build.subtract(x, step))
            return _scaled(build.divide(wins, total(wins, step.detail)), adjoint)
        case Op.SELECT:
            return _scaled((ONE, x, build.zero(x))[place], adjoint)
        case Op.FINITE:
            unusual = (node(Op.UNUSUAL, x, detail=kind) for kind in ("-inf", "inf", "nan"))
            return _scaled(build.zero(build.add(*unusual)), adjoint)
        case Op.POSITIVE | Op.ZERO:
            # The largest of some numbers ties with itself wherever the inputs move.
            is_a_lead = x.op is Op.ADD and any(each.op is Op.MAX for each in x.args)
            return _flips(x) if marks_kinks and not is_a_lead else ZERO
        case Op.DEFINED | Op.UNUSUAL:
            return ZERO
        case Op.CONSTANT | Op.INPUT | Op.MATCH | Op.GATHER | Op.SEGMENTS:
            raise AssertionError("this step only moves numbers")
    assert_never(step.op)
