"""Looks for a problem's best point, from many seeded starts. Nothing is proved here."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from flint import fmpq

from rsacheck.base.errors import InputError, Undecided, Undefined
from rsacheck.base.running.workers import in_forks
from rsacheck.base.values.identity import cache_key
from rsacheck.base.values.kinds import RATIONAL, Number, Record, Value
from rsacheck.base.values.printing import brief
from rsacheck.engines.boxes.frontier import Frontier
from rsacheck.engines.boxes.pieces import ends_of, in_floats, nearest_in
from rsacheck.engines.graph.axes import Array
from rsacheck.provers.fitting.climbing import climb
from rsacheck.provers.fitting.evaluators import agree
from rsacheck.provers.fitting.landscape import Landscape, suits_a_tape
from rsacheck.provers.fitting.polishing import AT_AN_END, Summit, polished
from rsacheck.provers.fitting.problem import Point, Problem

USUAL_STARTS = 16
_ROUGH = 1e-9  # of a step's gain, as a share of the value
_TRIED_FOR_A_START = 8
_FEWEST_STARTS = 2
_MOST_STARTS_IN_ALL_CASES = 400
_EDGES_FOR_FACES = 40_000
_MOST_POINTS_CHECKED = 6
_STEP_WORTH_FINDING = 0.01
_BOXES_IN_A_ROUND = 128
_WORK_ACROSS_STEPS = 10**7  # in boxes times the edges of their tape


class Found(NamedTuple):
    value: float
    point: Point


class SearchResult(NamedTuple):
    point: Point
    value: Number  # there, by the evaluator that decides claims
    others: list[Found]  # the best of each case, and where each climb ended


def _as_good(value: float, other: float) -> bool:
    return value >= other or value >= other - 1e-11 * abs(other)


def _rounded(landscape: Landscape, point: Array, digits: int, snaps: bool) -> tuple[fmpq, ...]:
    """The point rounded to so many digits of each parameter, or of its range if that is small."""
    shares = np.full(len(point), 0.5)
    shares[landscape.free] = landscape.shares(point[:, None])[:, 0]
    numbers = []
    for x, share, side in zip(point.tolist(), shares.tolist(), landscape.sides, strict=True):
        low, high = ends_of(side)
        if low == high or (snaps and abs(share - 0.5) >= 0.5 - 100 * AT_AN_END):
            numbers.append(high if share > 0.5 else low)
        else:
            size = min(float(high - low), max(abs(x), 1))
            unit = fmpq(10) ** (math.floor(math.log10(size)) - digits)
            rounded = (fmpq(*x.as_integer_ratio()) / unit + fmpq(1, 2)).floor() * unit
            numbers.append(min(max(rounded, low), high))
    return tuple(numbers)


def _exactly(landscape: Landscape, summit: Summit) -> Found:
    numbers = map(nearest_in, landscape.sides, summit.point.tolist())
    return Found(summit.value, Point(landscape.case, tuple(numbers)))


def _simplest(landscape: Landscape, summit: Summit) -> Found:
    """A point of few digits that is as good as the summit, or else the summit itself."""
    for snaps, digits in ((s, d) for s in (True, False) for d in (0, 2, 4, 5, 6, 8, 11, 16)):
        numbers = _rounded(landscape, summit.point, digits, snaps)
        if _as_good(there := landscape.value_at(numbers), summit.value):
            return Found(there, Point(landscape.case, numbers))
    return _exactly(landscape, summit)


def _climbed(landscape: Landscape, starts: Array) -> tuple[Array, Array]:
    """A tape takes many points at once. Without one, a large problem's climbs share the cores."""
    if suits_a_tape(landscape.problem):
        return climb(landscape.gradients, starts, _ROUGH)
    ends = in_forks(lambda i: climb(landscape.gradients, starts[:, [i]], _ROUGH), starts.shape[1])
    points, values = zip(*ends, strict=True)
    return np.hstack(points), np.hstack(values)


def from_starts(landscape: Landscape, starts: Array, scans: bool = False) -> list[Found]:
    """The best point first, then where each climb ended. Empty if no start has a value."""
    values = landscape.values(starts)
    if np.isnan(values).all():
        return []
    if len(starts) and (usable := np.isfinite(values)).any() and not (values == math.inf).any():
        starts, values = _climbed(landscape, starts[:, usable])
    pairs = zip(landscape.points(starts).T, values.tolist(), strict=True)
    ends = [Summit(point, value) for point, value in pairs if not math.isnan(value)]
    best = polished(landscape, max(ends, key=lambda each: each.value), scans)
    return [_simplest(landscape, best), *(_exactly(landscape, each) for each in ends)]


def starts_in(landscape: Landscape, count: int) -> Array:
    """Starts for climbs: half the best of many seeded points, half any that have a value."""
    size = len(landscape.free)
    tried = landscape.scattered(
        (_TRIED_FOR_A_START if landscape.tape else 2) * count if size else 1
    )
    values = landscape.values(tried)
    if landscape.tape and size and not np.isfinite(values).any():
        tried = landscape.scattered(min(20 * landscape.tape.lanes, 20_000))
        values = landscape.values(tried)
    order = np.argsort(-values, kind="stable")[: (count + 1) // 2]
    others = sorted({*np.flatnonzero(np.isfinite(values)).tolist()} - {*order.tolist()})
    return np.asarray(tried[:, [*order, *others[: count // 2]]])


def _on_faces(landscape: Landscape, near: list[Found]) -> Iterator[Found]:
    """Searches the ends that the tape leaves out, where the value need not be the limit."""
    pending, spent = [landscape], 0
    for each in pending:
        for sides in each.piece.faces(each.sides) if each.piece and each.tape else ():
            assert each.tape is not None
            spent += each.tape.edges + 200
            if spent > _EDGES_FOR_FACES:
                return
            pending.append(face := Landscape(each.problem, each.case, sides))
            beside = [face.shares(np.array(e.point.numbers, float)[:, None]) for e in near[:1]]
            yield from from_starts(face, np.hstack([*beside, starts_in(face, _FEWEST_STARTS)]))[:1]


def _across_steps(landscape: Landscape, found: list[Found], starts: Array) -> list[Found]:
    """A hard threshold has no slope to climb, so bounds say where a higher step may be."""
    if not (landscape.tape and found and math.isfinite(found[0].value)):
        return []
    if not ((landscape.gradients(starts)[1] == 0).mean(1) > 0.5).any():
        return []
    tape, best = landscape.tape, Summit(np.array(found[0].point.numbers, float), found[0].value)
    frontier = Frontier(tape, *in_floats(landscape.sides))
    while frontier.top > best.value + _STEP_WORTH_FINDING:
        if (frontier.boxes + _BOXES_IN_A_ROUND) * (tape.edges + 500) > _WORK_ACROSS_STEPS:
            break
        frontier.advance(_BOXES_IN_A_ROUND, best.value)
        best = best.best_with(frontier.hint, tape.values(frontier.hint))
    is_new = best.value > found[0].value
    return from_starts(landscape, landscape.shares(best.point[:, None]), True) if is_new else []


def _own_point(problem: Problem, case: int) -> Point | None:
    """The scene's own values, as far as they are numbers in their ranges."""
    defaults, own = problem.scene.spec.defaults, list[Value | None]()
    for block in problem.space.blocks:
        value = defaults.get(block.name) if block.own_side else None
        own += (
            map(value.fields.get, block.keys)
            if isinstance(value, Record)
            else [value] * block.count
        )
    numbers = [
        fmpq(x) if isinstance(x, RATIONAL) and fmpq(x) in side else side.simplest()
        for x, side in zip(own, problem.sides, strict=True)
    ]
    return Point(case, tuple(numbers)) if any(each is not None for each in own) else None


def _at_ends(landscape: Landscape, found: list[Found]) -> list[Found]:
    """Without a tape to say at which ends the value may jump, each is tried."""
    if landscape.tape or not found:
        return []
    numbers, tried = found[0].point.numbers, []
    for place, end in ((p, end) for p in landscape.free for end in ends_of(landscape.sides[p])):
        there = (*numbers[:place], end, *numbers[place + 1 :])
        if (value := landscape.value_at(there)) > found[0].value:
            tried.append(Found(value, Point(landscape.case, there)))
    return tried


def _in_case(
    problem: Problem, case: int, count: int, on_tape: bool = True, hint: Point | None = None
) -> list[Found]:
    """The points found for one case of the lists. It is empty if none tried has a value."""
    if not (on_tape and suits_a_tape(problem) and problem.piece(case, problem.sides)):
        _any_value(problem, case)  # so that a mistake shows before the slow work
    landscape = Landscape(problem, case, problem.sides, on_tape)
    starts, own = starts_in(landscape, count), hint or _own_point(problem, case)
    own = own and own._replace(case=case)
    if own:
        starts = np.hstack([starts, landscape.shares(np.array(own.numbers, float)[:, None])])
    found = from_starts(landscape, starts, scans=True)
    found = _across_steps(landscape, found, starts) + found
    found += [*_on_faces(landscape, found), *_at_ends(landscape, found)]
    if own:
        value = landscape.value_at(own.numbers)
        found.append(Found(problem.float_at(own) if math.isnan(value) else value, own))
    return [each for each in found if not math.isnan(each.value)]


def _any_value(problem: Problem, case: int) -> Found | Undefined:
    """The plain evaluator's value at one of a few points; or else why the first has none."""
    errors: dict[str, Undefined] = {}
    for share in (fmpq(1, 2), fmpq(0), fmpq(1), fmpq(1, 7), fmpq(6, 7)):
        point = Point(case, tuple(side.at(share) for side in problem.sides))
        try:
            return Found(float(problem.value(point)), point)  # type: ignore[arg-type]
        except Undefined as error:
            if errors.setdefault(str(error), error) is not error and error.trial:
                break  # it is about a trial and not the point, and each try takes long
    return next(iter(errors.values()))


def _refuse_void_values(problem: Problem, reasons: dict[int, Undefined]) -> None:
    """Refuses a listed value that is defined at no point, lest a whole variant go unnoticed."""
    defined = [each for case, each in enumerate(problem.cases) if case not in reasons]
    seen = {(name, cache_key(value)) for each in defined for name, value in each.items()}
    for case, reason in reasons.items():
        for name, value in problem.cases[case].items() if defined else ():
            if (name, cache_key(value)) not in seen:
                message = f"no point with {name} = {brief(value)} was found to be defined"
                reason.message = f"{message}: {reason.message}"
                raise reason
        if not defined:
            raise reason


def search(problem: Problem, starts: int | None = None, hint: Point | None = None) -> SearchResult:
    """Finds the best point, passing over those where a number is undefined. Other errors raise."""
    cases = range(len(problem.cases))
    count = starts or max(
        _FEWEST_STARTS, min(USUAL_STARTS, _MOST_STARTS_IN_ALL_CASES // len(cases))
    )
    found: list[Found] = []
    reasons: dict[int, Undefined] = {}
    for case in cases:
        problem.progress("searching")
        try:
            found += (own := _in_case(problem, case, count, hint=hint))
            if not own and isinstance(plain := _any_value(problem, case), Undefined):
                reasons[case] = plain
            elif not own:
                found += [plain, *_in_case(problem, case, count, on_tape=False)]  # type: ignore[list-item]
        except InputError as error:
            listed = ", ".join(f"{n} = {brief(v)}" for n, v in problem.cases[case].items())
            error.message = f"with {listed}: {error.message}" if listed else error.message
            raise
    _refuse_void_values(problem, reasons)
    return _checked(problem, found, count)


def _checked(problem: Problem, found: list[Found], count: int) -> SearchResult:
    """The best point, once the plain evaluator bears its float out."""
    known: dict[Point, Number] = {}
    redone: set[int] = set()
    errors: list[Exception] = []
    while found and len(errors) < _MOST_POINTS_CHECKED:
        top = max(each.value for each in found)
        best = next(each for each in found if _as_good(each.value, top))
        if best.point in known:
            return SearchResult(best.point, known[best.point], found)
        place, case = found.index(best), best.point.case
        try:
            known[best.point] = problem.value(best.point)
        except (Undefined, Undecided) as error:
            errors.append(error)
            value = math.nan
        else:
            if agree(value := float(known[best.point]), best.value):  # type: ignore[arg-type]
                continue
        found[place : place + 1] = [] if math.isnan(value) else [Found(value, best.point)]
        is_misled = len(errors) > 1 or abs(value - best.value) > 1e-3 * (1 + abs(value))
        if (
            is_misled
            and case not in redone
            and suits_a_tape(problem)
            and problem.piece(case, problem.sides)
        ):
            redone.add(case)
            kept = [e for e in found if e.point.case != case or e.point in known]
            found = kept + _in_case(problem, case, count, on_tape=False)
    raise errors[0]
