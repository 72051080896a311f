"""What computes a problem in floats: its tape, held to the plain evaluator, or a slower way."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Protocol

import numpy as np
from flint import arb, fmpq

from rsacheck.arithmetic.precision import precision
from rsacheck.base.errors import DECLINED, Undecided, Undefined
from rsacheck.base.running.clock import clock
from rsacheck.engines.boxes.frontier import Frontier
from rsacheck.engines.boxes.pieces import Sides, ends_of, in_floats, nearest_in
from rsacheck.engines.boxes.tape import Tape
from rsacheck.engines.graph import building as build
from rsacheck.engines.graph.axes import Array
from rsacheck.engines.graph.nodes import Declined, Op, node
from rsacheck.engines.graph.pointwise import SmoothProgram
from rsacheck.language.resolution.terms import Term
from rsacheck.provers.fitting.float_functions import warn_of_slow_way
from rsacheck.provers.fitting.problem import Point, Problem
from rsacheck.provers.fitting.space import Space

_MOST_SECOND_OPINIONS = 4
_STEP = fmpq(1, 2**24)  # of a difference quotient
_MOST_SUSPECT_BOXES = 60
_ROUNDS_FOR_A_SUSPECT, _BOXES_IN_A_ROUND = 40, 64


class Evaluator(Protocol):
    """A column is a point. An undefined value is NaN."""

    def values(self, points: Array) -> Array: ...

    def gradients(self, points: Array) -> tuple[Array, Array]: ...


def is_trusted(voids: int) -> bool:
    """Once the plain evaluator has agreed with a few NaNs, it is asked ever more rarely."""
    return voids > _MOST_SECOND_OPINIONS and voids.bit_count() > 1


class InArrays:
    """An evaluator for an expression that is too large for a tape, or that no tape can hold.

    Where the graph has no value, the plain evaluator says why, or else does the work.
    """

    def __init__(self, problem: Problem, case: int) -> None:
        self.problem, self.case, self.blocks = problem, case, problem.space.blocks
        self._program: SmoothProgram | None = None
        self._voids, self._is_slow = 0, False
        inputs = [node(Op.INPUT, detail=(each.name, each.axes)) for each in self.blocks]
        try:
            root, widths, totals = problem.graph(case, inputs)
            root = build.multiply(root, *map(build.defined, (*widths, *totals)))
            self._program = SmoothProgram(root, inputs, is_lenient=True)
        except DECLINED as declined:
            self._obstacle = getattr(declined, "term", None)

    _obstacle: Term | None = None

    def _plainly(self, point: Sequence[fmpq]) -> arb | None:
        self.problem.progress("searching the slow way")
        with suppress(Undefined, Undecided):
            return arb(self.problem.value(Point(self.case, tuple(point))))  # type: ignore[arg-type]
        return None

    def _slowly(self, point: Array, with_slopes: bool) -> tuple[float, Array]:
        sides, slopes = self.problem.sides, np.full(len(point), math.nan)
        exact = [*map(nearest_in, sides, point.tolist())]
        with precision(192):
            if (here := self._plainly(exact)) is None:
                return math.nan, slopes
            if not self._is_slow and len(point):
                self._is_slow = True
                warn_of_slow_way(self._obstacle or self.problem.term, "this fit")
            for place, side in enumerate(sides if with_slopes else ()):
                step = _STEP * min(side.width or 0, 1 + abs(exact[place]))
                step = step if exact[place] + step in side else -step
                there = self._plainly([*exact[:place], exact[place] + step, *exact[place + 1 :]])
                slopes[place] = float((there - here) / step) if step and there is not None else 0
            return float(here), slopes

    def _at(self, point: Array, with_slopes: bool) -> tuple[float, Array]:
        clock.check()
        if self._program is None:
            return self._slowly(point, with_slopes)
        with suppress(Declined):
            value, slopes = at_coordinates(self._program, self.problem.space, point, with_slopes)
            self._voids += math.isnan(value)
            if not math.isnan(value) or (is_trusted(self._voids) and not self._is_slow):
                return value, slopes
        return self._slowly(point, with_slopes)

    def values(self, points: Array) -> Array:
        return np.array([self._at(each, False)[0] for each in points.T])

    def gradients(self, points: Array) -> tuple[Array, Array]:
        values, slopes = zip(*(self._at(each, True) for each in points.T), strict=True)
        return np.array(values), np.array(slopes).T


def at_coordinates(
    program: SmoothProgram, space: Space, point: Array, with_slopes: bool
) -> tuple[float, Array]:
    """Runs a program that has an input for each block."""
    pairs = zip(space.blocks, space.parts(point), strict=True)
    value, parts = program.run({b.name: x if b.members else x[0] for b, x in pairs}, with_slopes)
    slopes = np.empty(len(point))
    for own, part in zip(space.parts(slopes), parts, strict=False):
        own[:] = part
    return value, slopes


def in_arrays(problem: Problem, case: int) -> InArrays:
    if case not in problem.evaluators:
        problem.evaluators[case] = InArrays(problem, case)
    found: InArrays = problem.evaluators[case]
    return found


def agree(one: float, other: float) -> bool:
    return math.isclose(one, other, rel_tol=1e-6, abs_tol=1e-6)


def checked_tape(problem: Problem, case: int, sides: Sides, probes: Array) -> Tape | None:
    """The box's tape, or None if it has no value at a probe where the expression has one."""
    key = case, *map(ends_of, sides)
    if key not in problem.evaluators:
        _refuse_mistakes(problem, case, sides)
        problem.evaluators[key] = _without_false_faults(problem, case, sides, probes)
    found: Tape | None = problem.evaluators[key]
    return found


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
