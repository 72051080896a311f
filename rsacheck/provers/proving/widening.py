"""Larger ranges than a claim's own. It may be easier to prove there, with no ends in the way."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from flint import fmpq

from rsacheck.base.values.intervals import Box, Interval
from rsacheck.language.syntax import tree
from rsacheck.language.syntax.tree import Syntax

_UNIT = Interval(fmpq(0), fmpq(1), True, True)


def wider_ranges(box: Box, conditions: Sequence[Syntax]) -> Iterator[tuple[Box, list[Syntax]]]:
    """Wider boxes with weaker conditions. Each admits every point that the given ones do."""
    if conditions:
        yield box, []
    relations = [part for each in conditions for part in _without_numeric_ends(each)]
    seen = [box]
    for widened in (_to_unit_or_positive, _to_all_positive, _upward):
        wider = {name: side if side.is_point else widened(side) for name, side in box.items()}
        if wider not in seen:
            seen.append(wider)
            yield wider, relations


def _upward(side: Interval) -> Interval:
    return replace(side, high=None, high_closed=False)


def _to_all_positive(side: Interval) -> Interval:
    is_positive = side.low is not None and side.low >= 0
    return Interval(fmpq(0), None, fmpq(0) in side) if is_positive else _upward(side)


def _to_unit_or_positive(side: Interval) -> Interval:
    """Widens a side to the range from 0 to 1 if it may be a probability, or else upward."""
    if _UNIT.includes(side):
        return Interval(fmpq(0), fmpq(1), fmpq(0) in side, fmpq(1) in side)
    return _to_all_positive(side)


def _without_numeric_ends(condition: Syntax) -> Iterator[Syntax]:
    """Conditions that this one implies, leaving out its comparisons of a name with a constant."""
    if isinstance(condition, tree.Logic) and condition.operators[0] == "and":
        for operand in condition.operands:
            yield from _without_numeric_ends(operand)
    elif isinstance(condition, tree.Comparison):
        for operator, sides in zip(condition.operators, pairwise(condition.operands), strict=True):
            if {*map(type, sides)} != {tree.Name, tree.Constant}:
                link = tree.Comparison(sides, (operator,))
                link.home = condition.home
                yield tree.placed(link, condition.origin, sides[0].start, sides[1].end)
    else:
        yield condition
