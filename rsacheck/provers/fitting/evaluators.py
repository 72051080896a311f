"""What computes a problem in floats: its tape, held to the plain evaluator, or a slower way."""

from __future__ import annotations

import math
from typing import Protocol

import numpy as np
from flint import fmpq

from rsacheck.base.errors import Undecided
from rsacheck.engines.boxes.frontier import Frontier
from rsacheck.engines.boxes.pieces import Sides, ends_of, in_floats, nearest_in
from rsacheck.engines.boxes.tape import Tape
from rsacheck.engines.graph.axes import Array
from rsacheck.provers.fitting.problem import Point, Problem

_MOST_SECOND_OPINIONS = 4
_MOST_SUSPECT_BOXES = 60
_ROUNDS_FOR_A_SUSPECT, _BOXES_IN_A_ROUND = 40, 64


class Evaluator(Protocol):
    """A column is a point. An undefined value is NaN."""

    def values(self, points: Array) -> Array: ...

    def gradients(self, points: Array) -> tuple[Array, Array]: ...


class Slowly:
    """An evaluator for an expression that is too large for a tape, or that no graph can hold."""

    def __init__(self, problem: Problem, case: int) -> None:
        from rsacheck.provers.fitting.float_functions import FloatFunction

        if problem.bindings:
            raise Undecided("this expression is too large to fit inside a loop")
        self.problem, self.case = problem, case
        settings = problem.settings | problem.cases[case]
        middle = problem.values_at(
            Point(case, tuple(side.at(fmpq(1, 2)) for side in problem.sides))
        )
        names = problem.names
        self.function = FloatFunction(problem.ladder, problem.term, names, settings | middle, False)

    def values(self, points: Array) -> Array:
        if len(points):
            return np.array([self.function(*point) for point in points.T.tolist()])
        return np.full(points.shape[1], self.problem.float_at(Point(self.case, ())))

    def gradients(self, points: Array) -> tuple[Array, Array]:
        slopes = [self.function.gradient(*point) for point in points.T.tolist()]
        return self.values(points), np.array(slopes).T


def agree(one: float, other: float) -> bool:
    return math.isclose(one, other, rel_tol=1e-6, abs_tol=1e-6)


def checked_tape(problem: Problem, case: int, sides: Sides, probes: Array) -> Tape | None:
    """The box's tape, or None if it has no value at a probe where the expression has one."""
    key = case, *map(ends_of, sides)
    if key not in problem.checked_tapes:
        _refuse_mistakes(problem, case, sides)
        problem.checked_tapes[key] = _without_false_faults(problem, case, sides, probes)
    return problem.checked_tapes[key]


def _near(case: int, sides: Sides, point: Array) -> Point:
    return Point(case, tuple(map(nearest_in, sides, point.tolist())))


def _without_false_faults(problem: Problem, case: int, sides: Sides, probes: Array) -> Tape | None:
    """The tape, less the faults that the plain evaluator finds harmless; None if they differ."""
    piece = problem.piece(case, sides)
    assert piece is not None
    tape, is_explained = piece.tape, np.zeros(probes.shape[1], bool)
    for _ in range(_MOST_SECOND_OPINIONS):
        values, is_true = tape.with_faults(probes)
        is_fatal = is_true[np.isin(tape.faults, tape.fatal)].any(0)
        if not len(doubtful := np.flatnonzero(np.isnan(values) & ~is_fatal & ~is_explained)):
            break
        column = doubtful[is_true[:, doubtful].sum(0).argmin()]
        point, own = probes[:, column], is_true[:, column]
        value = problem.float_at(_near(case, sides, point))
        if math.isnan(value):
            if np.isnan(tape.ignoring(tape.faults).values(point[:, None])[0]):
                is_explained[column] = True  # the tape says nothing of why
            else:
                is_explained |= is_true[own].all(0)
            continue
        tape = tape.ignoring(tape.faults[own])
        if not agree(tape.values(point[:, None])[0], value):
            return None
    return tape


def _refuse_mistakes(problem: Problem, case: int, sides: Sides) -> None:
    """A branch with an error in it would otherwise count as a place where a number is undefined.

    So a point is sought at which each is taken, and there the plain evaluator says which it is.
    """
    pending = [sides]
    for box, _ in zip(pending, range(_MOST_SUSPECT_BOXES), strict=False):
        piece = problem.piece(case, box)
        if piece is None:
            continue
        pending += piece.faces(box) if piece.doubtful_branches else ()
        if piece.doubtful_branches and piece.cuts:
            pending += piece.parts(box)
            continue
        points = [_where_true(tape, box) for tape in piece.doubtful_branches]
        centre = np.mean(in_floats(box), 0)
        if box is not sides and np.isnan(piece.tape.values(centre[:, None])[0]):
            points.append(centre)
        for point in points:
            if point is not None:
                problem.float_at(_near(case, box, point))


def _where_true(tape: Tape, sides: Sides) -> Array | None:
    frontier = Frontier(tape, *in_floats(sides))
    for _ in range(_ROUNDS_FOR_A_SUSPECT):
        if (is_true := tape.values(frontier.hint) > 0.5).any():
            return np.asarray(frontier.hint[:, is_true.argmax()])
        if frontier.top < 0.5:
            break
        frontier.advance(_BOXES_IN_A_ROUND, 0.5)
    return None
