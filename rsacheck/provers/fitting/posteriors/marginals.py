"""Rigorous bounds on the log of the marginal likelihood, which narrow a round at a time."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np
from flint import fmpq

from rsacheck.base.errors import Undecided, Undefined
from rsacheck.base.running.clock import clock
from rsacheck.base.values.kinds import Number
from rsacheck.engines.boxes.masses import Masses, log_total
from rsacheck.engines.boxes.pieces import in_floats, nearest_in
from rsacheck.engines.graph.axes import Array
from rsacheck.provers.fitting.landscape import suits_a_tape
from rsacheck.provers.fitting.maxima import BoundsOnBest, work_of_round
from rsacheck.provers.fitting.posteriors.priors import CoordinatePrior, coordinate_priors
from rsacheck.provers.fitting.problem import Point, Problem
from rsacheck.provers.fitting.search import Found, search

ADD_DRAWS = "write draws: 4000 in the finding, to estimate it"
_WORK_OF_A_STEP, _WORK_OF_A_BOX = 20_000, 100
_MOST_ROUNDS = 400


def exactly(number: float) -> Number:
    return fmpq(*number.as_integer_ratio()) if math.isfinite(number) else number


class BoundsOnMarginal(NamedTuple):
    lower: float
    estimate: float
    upper: float
    is_final: bool

    @property
    def guess(self) -> Number:
        return exactly(self.estimate)

    @property
    def value(self) -> Number:
        """A number that the true one is no less than."""
        return exactly(self.lower)


def _masses_of(priors: Sequence[CoordinatePrior], low: Array, high: Array) -> Array:
    return np.stack([e.log_masses(*ends) for e, *ends in zip(priors, low, high, strict=True)], 1)


class Marginal:
    def __init__(self, problem: Problem) -> None:
        self.problem, self.rounds = problem, list[BoundsOnMarginal]()
        self._priors = [coordinate_priors(problem, case) for case in range(len(problem.cases))]
        if None in self._priors:
            raise Undecided(
                f"log_marginal has no bounds where a prior reads a parameter; {ADD_DRAWS}"
            )
        if not suits_a_tape(problem):
            raise Undecided(f"log_marginal has no bounds over so many parameters; {ADD_DRAWS}")
        self._found = search(problem).others  # which also brings out any mistake in the model
        self._parts: dict[int, Masses] = {}
        self._checked: set[int] = set()
        self._points: list[tuple[float, float, float]] = []
        self._is_broken = True

    def _open(self) -> None:
        problem = self.problem
        self.rounds, self._parts, self._points, self._checked = [], {}, [], set()
        for case, priors in enumerate(self._priors):
            clock.check()
            if all(side.is_point for side in problem.sides):
                point = Point(case, tuple(side.simplest() for side in problem.sides))
                with suppress(Undefined):
                    there = BoundsOnBest(point, problem.value(point), math.inf)
                    self._points.append((there.lower, there.lower, there.ceiling))
                continue
            if (piece := problem.piece(case, problem.sides)) is None:
                raise Undecided(f"this likelihood has no bounds on a box; {ADD_DRAWS}")
            own: list[Found] = [each for each in self._found if each.point.case == case]
            low, high = in_floats(problem.sides)
            peak = np.array(max(own).point.numbers, float) if own else low
            self._parts[case] = Masses(
                piece.tape, low, high, partial(_masses_of, priors or ()), peak
            )

    def after(self, rounds: int) -> BoundsOnMarginal:
        """The bounds after so many rounds. They are the same whatever has been asked before."""
        while len(self.rounds) <= rounds and not (self.rounds and self.rounds[-1].is_final):
            if self._is_broken:  # the last round was cut short
                self._open()
            self._is_broken = True
            self.rounds.append(self._round())
            self._is_broken = False
        return self.rounds[min(rounds, len(self.rounds) - 1)]

    def _round(self) -> BoundsOnMarginal:
        work, turn = work_of_round(len(self.rounds) + 2), 0
        while work > 0 and (parts := [e for e in self._parts.values() if not e.is_final]):
            clock.check()
            turn += 1
            part = max(parts, key=lambda each: each.doubt(of_estimate=turn % 2 == 0))
            edges = part.tape.edges + _WORK_OF_A_BOX
            work -= _WORK_OF_A_STEP + edges * part.advance(max(work // edges, 64))
        for case, part in self._parts.items():
            if part.void and case not in self._checked:
                self._check_void(case, part.void[0].tolist())
        every = np.array([*self._points, *(e.bounds() for e in self._parts.values())]).reshape(
            -1, 3
        )
        count = math.log(len(self.problem.cases))  # the slack of a total covers its rounding
        lower, guess, upper = (log_total(e, side) - count for side, e in enumerate(every.T, -1))
        is_final = len(self.rounds) >= _MOST_ROUNDS or all(e.is_final for e in self._parts.values())
        return BoundsOnMarginal(lower, guess, upper, is_final or upper - lower < 1e-5)

    def _check_void(self, case: int, centre: list[float]) -> None:
        """Gives up the upper bound if the plain evaluator has a value in a box dropped as void."""
        self._checked.add(case)
        with suppress(Undefined, Undecided):
            self.problem.value(Point(case, tuple(map(nearest_in, self.problem.sides, centre))))
            self._points.append((-math.inf, -math.inf, math.inf))
