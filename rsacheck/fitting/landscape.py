"""A problem in plain floats, on one box. Nothing is proved with it."""

from __future__ import annotations

import math
from typing import Protocol

import numpy as np
from flint import fmpq

from rsacheck.boxes.pieces import Sides, ends_of
from rsacheck.errors import InputError, Undecided
from rsacheck.fitting.problem import Point, Problem
from rsacheck.graph.axes import Array
from rsacheck.resolution import terms

_EDGE = 1e-9  # of a range, kept clear of an end: the slope there is often undefined


class Floats(Protocol):
    """A column is a point. An undefined value is NaN."""

    def values(self, points: Array) -> Array: ...

    def gradients(self, points: Array) -> tuple[Array, Array]: ...


class _Slowly:
    """For an expression that is too large for a tape, or that no graph can hold."""

    def __init__(self, problem: Problem, case: int) -> None:
        from rsacheck.fitting.float_functions import FloatFunction

        if problem.bindings:
            raise Undecided("this expression is too large to fit inside a loop")
        self.problem, self.case = problem, case
        settings = problem.settings | problem.cases[case]
        middle = problem.values_at(
            Point(case, tuple(side.at(fmpq(1, 2)) for side in problem.sides))
        )
        term: terms.Term = problem.term
        self.function = FloatFunction(problem.ladder, term, problem.names, settings | middle, False)

    def values(self, points: Array) -> Array:
        if len(points):
            return np.array([self.function(*point) for point in points.T.tolist()])
        try:
            return np.full(points.shape[1], float(self.problem.value(Point(self.case, ()))))  # type: ignore[arg-type]
        except InputError:
            return np.full(points.shape[1], math.nan)

    def gradients(self, points: Array) -> tuple[Array, Array]:
        slopes = [self.function.gradient(*point) for point in points.T.tolist()]
        return self.values(points), np.array(slopes).T


class Landscape:
    """Its points are shares of the way along each range that is more than a point."""

    def __init__(self, problem: Problem, case: int, sides: Sides, on_tape: bool = True) -> None:
        self.problem, self.case, self.sides = problem, case, sides
        self.piece = problem.piece(case, sides) if on_tape else None
        self.floats: Floats = self.piece.tape if self.piece else _Slowly(problem, case)
        self.low, high = np.array([ends_of(side) for side in sides], float).reshape(-1, 2).T
        self.free = np.flatnonzero([not side.is_point for side in sides])
        self.widths = (high - self.low)[self.free, None]

    def points(self, shares: Array) -> Array:
        found = np.repeat(self.low[:, None], shares.shape[1], 1)
        found[self.free] += self.widths * (_EDGE + shares * (1 - 2 * _EDGE))
        return found

    def shares(self, points: Array) -> Array:
        return np.asarray(np.clip((points - self.low[:, None])[self.free] / self.widths, 0, 1))

    def values(self, shares: Array) -> Array:
        return self.floats.values(self.points(shares))

    def gradients(self, shares: Array) -> tuple[Array, Array]:
        values, slopes = self.floats.gradients(self.points(shares))
        return values, slopes[self.free] * self.widths

    def holding(self, numbers: tuple[fmpq, ...]) -> Landscape:
        """Itself, unless the point is on an end that its tape leaves out."""
        for face in self.piece.faces(self.sides) if self.piece else ():
            if all(number in side for number, side in zip(numbers, face, strict=True)):
                return Landscape(self.problem, self.case, face).holding(numbers)
        return self

    def value_at(self, numbers: tuple[fmpq, ...]) -> float:
        if not all(number in side for number, side in zip(numbers, self.sides, strict=True)):
            return math.nan
        return float(
            self.holding(numbers).floats.values(np.array(numbers, float).reshape(-1, 1))[0]
        )
