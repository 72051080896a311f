"""Looks for a problem's best point, from many seeded starts. Nothing is proved here."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from flint import fmpq

from rsacheck.boxes.pieces import ends_of
from rsacheck.errors import InputError
from rsacheck.fitting.climbing import climb
from rsacheck.fitting.landscape import Landscape
from rsacheck.fitting.problem import Point, Problem
from rsacheck.graph.axes import Array

USUAL_STARTS = 16
_ROUGH, _FINE = 1e-9, 1e-15  # of a step's gain, as a share of the value
_TRIED_FOR_A_START = 8
_FEWEST_STARTS = 2
_MOST_STARTS_IN_ALL_CASES = 400
_EDGES_FOR_FACES = 40_000
_AT_AN_END = 1e-6


class Found(NamedTuple):
    value: float
    point: Point


def _as_good(value: float, other: float) -> bool:
    return value >= other or value >= other - 1e-11 * abs(other)


def _rounded(landscape: Landscape, point: Array, places: int, snaps: bool) -> tuple[fmpq, ...]:
    """To so many digits of each range."""
    numbers = []
    for x, side in zip(point.tolist(), landscape.sides, strict=True):
        low, high = ends_of(side)
        exact, width = fmpq(*x.as_integer_ratio()), high - low
        near = [end for end in (low, high) if abs(float(end - exact)) <= _AT_AN_END * float(width)]
        if not width or (near and snaps):
            numbers.append(near[0] if near else low)
        else:
            unit = fmpq(10) ** (math.floor(math.log10(float(width))) - places)
            numbers.append(min(max((exact / unit + fmpq(1, 2)).floor() * unit, low), high))
    return tuple(numbers)


def _simplest(landscape: Landscape, shares: Array, value: float) -> Found | None:
    """A point of few digits that is as good. On an end, it may be a hair worse."""
    point, found = landscape.points(shares[:, None])[:, 0], []
    for snaps, places in ((s, p) for s in (True, False) for p in (1, 3, 5, 6, 7, 9, 12, 16)):
        numbers = _rounded(landscape, point, places, snaps)
        there = landscape.value_at(numbers)
        if _as_good(there, value):
            return Found(there, Point(landscape.case, numbers))
        found += [] if math.isnan(there) else [Found(there, Point(landscape.case, numbers))]
    return max(found, key=lambda each: each.value, default=None)


def from_starts(landscape: Landscape, starts: Array) -> Found | None:
    """None if the expression is undefined at each."""
    values = landscape.values(starts)
    if np.isnan(values).all():
        return None
    if len(starts) and (usable := np.isfinite(values)).any() and not (values == math.inf).any():
        starts, values = climb(landscape.gradients, starts[:, usable], _ROUGH)
        starts, values = climb(landscape.gradients, starts[:, [values.argmax()]], _FINE)
    best = np.flatnonzero(values == np.nanmax(values))[0]
    return _simplest(landscape, starts[:, best], float(values[best]))


def starts_in(landscape: Landscape, count: int) -> Array:
    """Half are the best of many seeded points, and half are any at which there is a value."""
    chance, size = np.random.default_rng(0), len(landscape.free)
    many = (_TRIED_FOR_A_START * count if landscape.piece else count) if size else 1
    # A Latin hypercube, so that each range is covered evenly.
    tried = (chance.random((size, many)).argsort() + chance.random((size, many))) / many
    values = landscape.values(tried)
    if landscape.piece and size and not np.isfinite(values).any():
        tried = chance.random((size, min(20 * landscape.piece.tape.lanes, 20_000)))
        values = landscape.values(tried)
    order = np.argsort(-values, kind="stable")[: (count + 1) // 2]
    others = np.setdiff1d(np.flatnonzero(np.isfinite(values)), order)
    return np.asarray(tried[:, [*order, *others[: count // 2]]])


def _on_faces(landscape: Landscape, near: Found | None) -> Iterator[Found | None]:
    """A row may be empty just on an end, so the value there need not be the limit."""
    pending, spent = [landscape], 0
    for each in pending:
        for sides in each.piece.faces(each.sides) if each.piece else ():
            assert each.piece is not None
            spent += each.piece.tape.edges + 200
            if spent > _EDGES_FOR_FACES:
                return
            pending.append(face := Landscape(each.problem, each.case, sides))
            starts = starts_in(face, _FEWEST_STARTS)
            if near:
                beside = face.shares(np.array(near.point.numbers, float)[:, None])
                starts = np.hstack([beside, starts])
            yield from_starts(face, starts)


def _in_case(problem: Problem, case: int, count: int, on_tape: bool) -> list[Found]:
    landscape = Landscape(problem, case, problem.sides, on_tape)
    found = from_starts(landscape, starts_in(landscape, count))
    return [each for each in (found, *_on_faces(landscape, found)) if each]


def search(
    problem: Problem, starts: int | None = None, progress: Callable[[float], None] | None = None
) -> list[Found]:
    """The best points found, best first. If the expression has no value, it raises the reason."""
    cases = range(len(problem.cases))
    count = starts or max(
        _FEWEST_STARTS, min(USUAL_STARTS, _MOST_STARTS_IN_ALL_CASES // len(cases))
    )
    found: list[Found] = []
    errors: list[InputError] = []
    for case in cases:
        if progress:
            progress(case / len(cases))
        own = _in_case(problem, case, count, True) if problem.piece(case, problem.sides) else []
        if not own:
            try:
                own = [_any_value(problem, case)]
            except InputError as error:
                errors.append(error)
            else:
                own += _in_case(problem, case, count, False)
        found += own
    if not found:
        raise errors[0]
    top = max(each.value for each in found)
    return sorted(found, key=lambda each: -(top if _as_good(each.value, top) else each.value))


def _any_value(problem: Problem, case: int) -> Found:
    """By the plain evaluator, at one of a few points. Failing that, it raises the first error."""
    errors: dict[str, InputError] = {}
    for share in (fmpq(1, 2), fmpq(0), fmpq(1), fmpq(1, 7), fmpq(6, 7)):
        point = Point(case, tuple(side.at(share) for side in problem.sides))
        try:
            return Found(float(problem.value(point)), point)  # type: ignore[arg-type]
        except InputError as error:
            if errors.setdefault(str(error), error) is not error and error.trial:
                break  # it is about a trial and not the point, and each try takes long
    raise next(iter(errors.values()))
