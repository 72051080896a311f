"""A problem in plain floats, on one box. Nothing is proved with it."""

from __future__ import annotations

import copy
import math
import random

import numpy as np
from flint import fmpq

from rsacheck.engines.boxes.pieces import Sides, ends_of
from rsacheck.engines.graph.axes import Array
from rsacheck.provers.fitting.climbing import MOST_IN_STEP
from rsacheck.provers.fitting.evaluators import Evaluator, checked_tape, in_arrays
from rsacheck.provers.fitting.problem import Problem

_EDGE = 1e-9  # of a range, kept clear of an end: the slope there is often undefined
_USUAL_SIZES = (1, 10, 100)  # of a parameter, however wide its range
_PROBES = 32


def suits_a_tape(problem: Problem) -> bool:
    """With many parameters few cells are alike, and so arrays are quicker to build and to run."""
    return len(problem.sides) <= MOST_IN_STEP


class Landscape:
    """Its points are shares of the way along each range that is more than a point.

    A wide range is gone through by magnitudes: evenly within 1 of its member nearest to 0, and in
    logarithms beyond. So `0 <= alpha <= 1e10` gives the values up to 10 an eighth of the way.
    """

    def __init__(self, problem: Problem, case: int, sides: Sides, on_tape: bool = True) -> None:
        self.problem, self.case, self.sides = problem, case, sides
        self.piece = problem.piece(case, sides) if on_tape and suits_a_tape(problem) else None
        low, high = np.array([ends_of(side) for side in sides], float).reshape(-1, 2).T
        self._span(low, high)
        probes = self.points(self.scattered(_PROBES if len(self.free) else 1))
        self.tape = checked_tape(problem, case, sides, probes) if self.piece else None
        self.evaluator: Evaluator = self.tape or in_arrays(problem, case)

    def _span(self, low: Array, high: Array) -> None:
        self.low, self.high, self.free = low, high, np.flatnonzero(low < high)
        low, high = low[self.free, None], high[self.free, None]
        self.widths, self._origins = high - low, np.clip(0, low, high)
        self._units = np.minimum(self.widths, 1)
        first, last = (np.arcsinh((end - self._origins) / self._units) for end in (low, high))
        self._starts = first + _EDGE * (last - first)
        self._lengths = (last - first) * (1 - 2 * _EDGE)

    def held(self, point: Array, positions: list[int]) -> Landscape:
        """The same landscape, with these parameters fixed where the point has them."""
        other, low, high = copy.copy(self), self.low.copy(), self.high.copy()
        low[positions] = high[positions] = point[positions]
        other._span(low, high)
        return other

    def points(self, shares: Array) -> Array:
        found = np.repeat(self.low[:, None], shares.shape[1], 1)
        found[self.free] = self._origins + self._units * np.sinh(self._angles(shares))
        return np.asarray(np.clip(found, self.low[:, None], self.high[:, None]))

    def shares(self, points: Array) -> Array:
        angles = np.arcsinh((points[self.free] - self._origins) / self._units)
        return np.asarray(np.clip((angles - self._starts) / self._lengths, 0, 1))

    def _angles(self, shares: Array) -> Array:
        return np.asarray(self._starts + self._lengths * shares)

    def stretch(self, shares: Array) -> Array:
        """The slope of each parameter by its share."""
        return np.asarray(self._units * self._lengths * np.cosh(self._angles(shares)))

    def values(self, shares: Array) -> Array:
        return self.evaluator.values(self.points(shares))

    def gradients(self, shares: Array) -> tuple[Array, Array]:
        values, slopes = self.evaluator.gradients(self.points(shares))
        return values, slopes[self.free] * self.stretch(shares)

    def scattered(self, count: int) -> Array:
        """Seeded shares: in turn by magnitude, evenly, and among values of a usual size."""
        size = len(self.free)
        # NumPy's own generator takes a twentieth of a small fit to import.
        bits = np.frombuffer(random.Random(0).randbytes(8 * size * count), "<u4")
        ranks, within = bits.reshape(2, size, count) / 2**32
        # A Latin hypercube, so that each range is covered evenly.
        found = (ranks.argsort() + within) / count
        reaches = (math.inf, *_USUAL_SIZES)
        for turn, reach in enumerate(reaches):
            columns = slice(2 * turn + 1, None, 2 * len(reaches))
            low = np.maximum(self.low[self.free, None], self._origins - reach)
            high = np.minimum(self.high[self.free, None], self._origins + reach)
            points = self.points(found[:, columns])
            points[self.free] = low + (high - low) * found[:, columns]
            found[:, columns] = self.shares(points)
        return np.asarray(found)

    def holding(self, numbers: tuple[fmpq, ...]) -> Landscape:
        """The landscape for a point: this one, or that of an end which its tape leaves out."""
        for face in self.piece.faces(self.sides) if self.piece and self.tape else ():
            if all(number in side for number, side in zip(numbers, face, strict=True)):
                return Landscape(self.problem, self.case, face).holding(numbers)
        return self

    def value_at(self, numbers: tuple[fmpq, ...]) -> float:
        if not all(number in side for number, side in zip(numbers, self.sides, strict=True)):
            return math.nan
        point = np.array(numbers, float).reshape(-1, 1)
        return float(self.holding(numbers).evaluator.values(point)[0])
