"""Rigorous bounds on a problem's best value, which narrow a round at a time.

The lower bound is the value at one point. The upper one is from branch and bound.
"""

from __future__ import annotations

import math
from contextlib import suppress
from functools import cache
from typing import NamedTuple

import numpy as np
from flint import arb

from rsacheck.arithmetic.precision import floats_around, precision
from rsacheck.base.caching import by_identity
from rsacheck.base.errors import Undecided, Undefined
from rsacheck.base.values.intervals import Interval
from rsacheck.base.values.kinds import Number
from rsacheck.engines.boxes.frontier import Frontier
from rsacheck.engines.boxes.pieces import Piece, Sides, in_floats, nearest_in
from rsacheck.provers.fitting.landscape import Landscape
from rsacheck.provers.fitting.problem import Point, Problem
from rsacheck.provers.fitting.search import SearchResult, from_starts
from rsacheck.provers.fitting.uncertainty import uncertainty

# In boxes times the edges of their tape. Counting work, not time, makes every run the same.
_FIRST_ROUND, _LONGEST_ROUND = 200_000, 10_000_000
_WORK_OF_A_STEP = 20_000
_BOXES_BEFORE_A_CUT = 200
_MOST_PIECES = 20_000


def work_of_round(number: int) -> int:
    return min(_LONGEST_ROUND, _FIRST_ROUND << min(number, 20))


class BoundsOnBest(NamedTuple):
    point: Point
    value: Number  # at the point
    upper: float
    is_final: bool = False  # no further round would narrow them

    @property
    def guess(self) -> Number:
        return self.value

    @property
    def _around(self) -> tuple[float, float]:
        if isinstance(self.value, float):
            return self.value, self.value
        with precision(192):
            return floats_around(arb(self.value))  # type: ignore[arg-type]

    @property
    def lower(self) -> float:
        return self._around[0]

    @property
    def ceiling(self) -> float:
        """A float that is no less than the value at the point."""
        return self._around[1]


@by_identity
class _Part:
    case: int
    sides: Sides
    piece: Piece
    frontier: Frontier
    is_checked: bool = False


class Maximum:
    def __init__(self, problem: Problem, found: SearchResult) -> None:
        self.problem, self.others = problem, found.others
        self.rounds = [BoundsOnBest(found.point, found.value, math.inf)]
        self.uncertainty = cache(lambda point: uncertainty(problem, point, found.others))
        self._parts: list[_Part] | None = None
        self._elsewhere = -math.inf  # a bound on all that is in no part
        self._tried = -math.inf  # the highest centre that has been climbed from
        self._is_broken = False

    def after(self, rounds: int) -> BoundsOnBest:
        """The bounds after so many rounds. They are the same whatever has been asked before."""
        while len(self.rounds) <= rounds and not self.rounds[-1].is_final:
            if self._is_broken:  # the last round was cut short
                self.rounds, self._parts, self._elsewhere = self.rounds[:1], None, -math.inf
                self._tried = -math.inf
            self._is_broken = True
            self.rounds.append(self._round(self.rounds[-1]))
            self._is_broken = False
        return self.rounds[min(rounds, len(self.rounds) - 1)]

    def _round(self, best: BoundsOnBest) -> BoundsOnBest:
        if self._parts is None:
            self._parts = []
            for case in range(len(self.problem.cases)):
                best = self._open(case, self.problem.sides, math.inf, best)
        work = work_of_round(len(self.rounds) - 1)
        while work > 0 and (part := self._highest(best)):
            frontier = part.frontier
            if part.piece.cuts and frontier.boxes > _BOXES_BEFORE_A_CUT:
                self._parts.remove(part)
                for sides in part.piece.parts(part.sides):
                    best = self._open(
                        part.case, sides, max(frontier.top, frontier.stuck, best.lower), best
                    )
                work -= _FIRST_ROUND
                continue
            edges = frontier.tape.edges
            work -= _WORK_OF_A_STEP + edges * frontier.advance(work // edges, best.lower)
            best = self._improved(part, best)
        tops = (max(each.frontier.top, each.frontier.stuck) for each in self._parts)
        upper = max(best.ceiling, self._elsewhere, *tops)
        return best._replace(upper=upper, is_final=self._highest(best) is None)

    def _highest(self, best: BoundsOnBest) -> _Part | None:
        """The part to work on, unless that cannot lower the bound."""
        assert self._parts is not None
        part = max(self._parts, key=lambda each: each.frontier.top, default=None)
        floor = max(best.lower, self._elsewhere, *(each.frontier.stuck for each in self._parts))
        return part if part and part.frontier.top > floor else None

    def _open(self, case: int, sides: Sides, upper: float, best: BoundsOnBest) -> BoundsOnBest:
        """Adds parts that cover a box."""
        assert self._parts is not None
        piece = self.problem.piece(case, sides) if len(self._parts) < _MOST_PIECES else None
        if all(side.is_point for side in sides):
            return self._at_point(
                Point(case, tuple(side.simplest() for side in sides)), piece, best
            )
        if piece is None:
            self._elsewhere = max(self._elsewhere, upper)
            return best
        part = _Part(case, sides, piece, Frontier(piece.tape, *in_floats(sides), upper))
        self._parts.append(part)
        best = self._improved(part, best)
        for face in piece.faces(sides):
            best = self._open(case, face, upper, best)
        return best

    def _at_point(self, point: Point, piece: Piece | None, best: BoundsOnBest) -> BoundsOnBest:
        """Bounds one point by its tape, and if need be by the slower but surer plain evaluator."""
        upper = math.inf
        if piece is not None:
            ends = in_floats(tuple(Interval.point(each) for each in point.numbers))
            frontier = Frontier(piece.tape, *ends)
            upper = max(frontier.top, frontier.stuck)
        if upper > best.lower:
            try:
                there = (
                    best
                    if point == best.point
                    else BoundsOnBest(point, self.problem.value(point), upper)
                )
            except Undefined:
                return best
            except Undecided:
                there = None
            if there is not None:
                upper = min(upper, there.ceiling)
                best = there if there.lower > best.lower else best
        self._elsewhere = max(self._elsewhere, upper)
        return best

    def _check_void(self, part: _Part) -> None:
        """Gives up the upper bound if the plain evaluator has a value in a box dropped as void."""
        part.is_checked, centre = True, part.frontier.void[0].tolist()
        numbers = map(nearest_in, part.sides, centre)
        with suppress(Undefined, Undecided):
            self.problem.value(Point(part.case, tuple(numbers)))
            self._elsewhere = math.inf

    def _improved(self, part: _Part, best: BoundsOnBest) -> BoundsOnBest:
        """Climbs from a box's centre, if that beats all that the search found."""
        if part.frontier.void and not part.is_checked:
            self._check_void(part)
        centres = part.frontier.hint
        values = np.nan_to_num(part.piece.tape.values(centres), nan=-math.inf, neginf=-math.inf)
        enough = best.lower + 1e-7 * (1 + abs(best.lower)) if best.lower > -math.inf else -math.inf
        if values.max() <= max(enough, self._tried):
            return best
        self._tried = float(values.max())
        landscape = Landscape(self.problem, part.case, part.sides)
        found = from_starts(landscape, landscape.shares(centres[:, [values.argmax()]]))
        with suppress(Undefined, Undecided):
            if found:
                there = BoundsOnBest(found[0].point, self.problem.value(found[0].point), best.upper)
                return there if there.lower > best.lower else best
        return best
