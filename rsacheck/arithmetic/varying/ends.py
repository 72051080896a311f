"""Intervals whose ends, unlike those of a ball, may be infinite."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

from flint import arb

from rsacheck.base.values.kinds import Rational

# Exact ends. The low one is never +infinity, nor the high one -infinity.
Ends: TypeAlias = tuple[arb, arb]

_TOP, _BOTTOM, _ZERO = arb.pos_inf(), arb.neg_inf(), arb(0)


def outward(low: arb, high: arb) -> Ends:
    """Two balls as an interval, rounded outward. An end that is not finite bounds nothing."""
    return low.lower() if low.is_finite() else _BOTTOM, high.upper() if high.is_finite() else _TOP


def negated(ends: Ends) -> Ends:
    return outward(-ends[1], -ends[0])


def total(terms: Sequence[Ends]) -> Ends:
    return outward(sum((t[0] for t in terms), _ZERO), sum((t[1] for t in terms), _ZERO))


def times(left: Ends, right: Ends) -> Ends:
    products = [x * y for x in left for y in right]
    if all(map(arb.is_finite, products)):
        return min(map(arb.lower, products)), max(map(arb.upper, products))
    lows, highs = [], []
    for x in left:
        for y in right:
            if x.is_zero() or y.is_zero():
                low = high = _ZERO
            elif x.is_finite() and y.is_finite():
                low, high = outward(x * y, x * y)
            else:
                low = high = _TOP if (x > 0) == (y > 0) else _BOTTOM
            lows.append(low)
            highs.append(high)
    return outward(min(lows), max(highs))


def size(ends: Ends) -> Ends:
    low, high = ends
    return (
        ends
        if low >= 0
        else negated(ends)
        if high <= 0
        else outward(_ZERO, max(negated(ends)[1], high))
    )


def exponential(ends: Ends) -> Ends:
    low, high = outward(ends[0].exp() if ends[0].is_finite() else _ZERO, ends[1].exp())
    return max(low, _ZERO), high


def power(ends: Ends, exponent: Rational) -> Ends:
    if exponent == 1:
        return ends
    if isinstance(exponent, int) and exponent > 0 and exponent % 2 and ends[0] < 0:
        below = negated(power(size((ends[0], min(ends[1], _ZERO))), exponent))
        above = power((_ZERO, ends[1]), exponent)[1] if ends[1] > 0 else below[1]
        return below[0], above
    small, large = size(ends)
    if exponent < 0:
        small, large = large, small
    low = small ** arb(exponent) if small > 0 and small.is_finite() else _ZERO
    if large.is_zero() or not large.is_finite():
        return max(outward(low, low)[0], _ZERO), _ZERO if large.is_zero() and exponent > 0 else _TOP
    low, high = outward(low, large ** arb(exponent))
    return max(low, _ZERO), high
