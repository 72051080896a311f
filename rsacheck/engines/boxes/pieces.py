"""A graph over a box with rational ends, and the smaller boxes that need a tape of their own."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from typing import TypeAlias

import numpy as np
from flint import arb, fmpq

from rsacheck.arithmetic.precision import floats_around
from rsacheck.base.caching import cached_property
from rsacheck.base.values.intervals import Interval
from rsacheck.engines.boxes.flattening import Flattener, PartialFormula
from rsacheck.engines.boxes.formulas import Formula, FormulaKind, end_bit
from rsacheck.engines.boxes.logarithms import LogBuilder
from rsacheck.engines.boxes.outline import Outline
from rsacheck.engines.boxes.tape import Tape
from rsacheck.engines.graph.axes import Array

Sides: TypeAlias = tuple[Interval, ...]  # one for each input

LARGEST_END = 10**15
_MOST_RIVALS = 64


def ends_of(side: Interval) -> tuple[fmpq, fmpq]:
    assert side.low is not None and side.high is not None
    return side.low, side.high


def nearest_in(side: Interval, x: float) -> fmpq:
    """The rational in the side, ends included, nearest to a float, which may lie outside."""
    low, high = ends_of(side)
    return min(max(fmpq(*x.as_integer_ratio()), low), high)


def in_floats(sides: Sides) -> tuple[Array, Array]:
    """The box's low and high ends as floats, rounded outward."""
    pairs = [ends_of(side) for side in sides]
    return (
        np.array([floats_around(arb(low))[0] for low, _ in pairs]),
        np.array([floats_around(arb(high))[1] for _, high in pairs]),
    )


def _changed(sides: Sides, position: int, side: Interval) -> Sides:
    return *sides[:position], side, *sides[position + 1 :]


class Piece:
    """A graph over one box. Its tape holds throughout, but for the ends in `left_out`."""

    def __init__(
        self,
        outline: Outline,
        roots: tuple[int, int],
        inputs: Sequence[str],
        sides: Sides,
        shape: Callable[[LogBuilder, Formula], Formula] | None = None,
    ) -> None:
        """The first root, once shaped, is the value. It counts as undefined where either is."""
        algebra = LogBuilder(sides)
        flattener = Flattener(algebra, inputs)
        value, condition = flattener.flattened(outline, roots)
        cell = PartialFormula(
            shape(algebra, value.formula) if shape else value.formula,
            value.faults | condition.faults,
        )
        self.tape = Tape(algebra, cell)
        self._formulas = shape and (algebra, cell)  # a fit keeps many pieces, so it lets these go
        self.cuts = sorted(algebra.cuts)
        taken = [] if shape else [*flattener.doubtful_branches][:_MOST_RIVALS]
        taken += [reduce(algebra.multiply, taken)] if taken[1:] else []  # one may hold the others
        # Each is 1 where a branch is taken that has no value, perhaps by a mistake.
        self.doubtful_branches = [
            Tape(algebra, PartialFormula(each, frozenset())) for each in taken
        ]
        self.left_out = [
            (position, is_high)
            for position in range(len(sides))
            for is_high in (False, True)
            if algebra.left_out & end_bit(position, is_high)
        ]

    @cached_property
    def rivals(self) -> list[Tape]:
        """Tapes whose largest value is this one's. Apart, they have far tighter bounds."""
        assert self._formulas is not None
        algebra, cell = self._formulas
        parts = [cell.formula]
        while (
            larger := next((e for e in parts if e.kind is FormulaKind.LARGER), None)
        ) is not None:
            parts = [*dict.fromkeys([*(e for e in parts if e is not larger), *larger.args])]
            if len(parts) > _MOST_RIVALS:
                return [self.tape]
        tapes = (Tape(algebra, PartialFormula(each, cell.faults)) for each in parts)
        return [*tapes] if parts[1:] else [self.tape]

    @property
    def middle_cut(self) -> tuple[int, fmpq]:
        return self.cuts[len(self.cuts) // 2]

    def faces(self, sides: Sides) -> Iterator[Sides]:
        """What the tape leaves out of the box, with no point twice."""
        for position, is_high in self.left_out:
            side = sides[position]
            if side.high_closed if is_high else side.low_closed:
                yield _changed(sides, position, Interval.point(ends_of(side)[is_high]))
                opened = replace(side, **{"high_closed" if is_high else "low_closed": False})  # type: ignore[arg-type]
                sides = _changed(sides, position, opened)

    def inside(self, sides: Sides) -> Sides:
        """The box, less its faces."""
        return tuple(
            replace(
                side,
                low_closed=side.low_closed and (position, False) not in self.left_out,
                high_closed=side.high_closed and (position, True) not in self.left_out,
            )
            for position, side in enumerate(sides)
        )

    def parts(self, sides: Sides) -> list[Sides]:
        """Cuts the box's inside where a comparison flips, as no box astride that bounds well."""
        position, cut = self.middle_cut
        sides = self.inside(sides)
        side = sides[position]
        below = replace(side, high=cut, high_closed=False)
        above = replace(side, low=cut, low_closed=False)
        return [_changed(sides, position, each) for each in (below, Interval.point(cut), above)]
