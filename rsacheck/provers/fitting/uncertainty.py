"""How closely the data settle each parameter at the best point. Nothing is proved here."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from rsacheck.base.values.identity import cache_key
from rsacheck.engines.boxes.pieces import nearest_in
from rsacheck.engines.graph.axes import Array
from rsacheck.provers.fitting.curvature import along_axes, curvature
from rsacheck.provers.fitting.landscape import Landscape
from rsacheck.provers.fitting.polishing import Summit, longest_steps, polished
from rsacheck.provers.fitting.problem import Point, Problem
from rsacheck.provers.fitting.search import Found

_TIE = 1e-9  # of one more than the size of the log-likelihood
_NUDGE, _MOVE = 1e-7, 1e-2  # as shares of a range
_NARROW_RIDGE = 1e-4  # the least curvature, with each parameter scaled to a curvature of 1
_MOST_RIVALS = 6


class Doubt(StrEnum):
    """Why a parameter has no standard error."""

    OPEN = "not determined: other values fit as well"
    KINK = "no standard error: the likelihood is not smooth here"
    UNFINISHED = "the search stopped short of a maximum"


@dataclass
class Uncertainty:
    errors: dict[str, float | None] = field(default_factory=dict)  # none for one at an end
    doubts: dict[str, Doubt] = field(default_factory=dict)

    def doubt(self, name: str, why: Doubt) -> None:
        self.errors[name], self.doubts[name] = None, why

    @property
    def unsettled(self) -> list[str]:
        return [name for name, why in self.doubts.items() if why is not Doubt.KINK]


def uncertainty(problem: Problem, best: Point, others: Sequence[Found]) -> Uncertainty:
    """Standard errors come from the curvature, with any parameter at an end or a kink held."""
    peak = _Peak(problem, best)
    found = peak.uncertainty()
    close = [each for each in others if each.value > peak.top.value - 1e4 * peak.tie]
    rivals = [each for each in close if each.point.case != best.case or peak.apart(each, found)]
    for rival in sorted(rivals, key=lambda each: -each.value)[:_MOST_RIVALS]:
        if rival.value >= peak.top.value - 100 * peak.tie:
            own, theirs = (problem.cases[each.case] for each in (best, rival.point))
            listed = [name for name in own if cache_key(own[name]) != cache_key(theirs[name])]
            flat = _Peak(problem, rival.point).uncertainty().unsettled if listed else []
            for name in (*listed, *flat, *peak.apart(rival, found)):
                found.doubt(name, Doubt.OPEN)
    if peak.is_beaten:
        for name in found.unsettled or [*found.errors]:
            found.doubt(name, Doubt.UNFINISHED)
    return found


class _Peak:
    def __init__(self, problem: Problem, best: Point) -> None:
        self.names, self.whole = problem.names, Landscape(problem, best.case, problem.sides)
        self.face = self.whole.holding(best.numbers)
        self.top = Summit(np.array(best.numbers, float), self.whole.value_at(best.numbers))
        self.tie, self.is_beaten = _TIE * (1 + abs(self.top.value)), False
        self.longest = longest_steps(self.face, self.top.point)

    def apart(self, other: Found, known: Uncertainty) -> list[str]:
        """The parameters in which another point differs by more than a search's slack."""
        points = np.array([self.top.point, other.point.numbers], float).T
        shares = np.ptp(self.whole.shares(points), 1).tolist()
        found = []
        for position, share in zip(self.whole.free, shares, strict=True):
            error = known.errors.get(name := self.names[position])
            if np.ptp(points[position]) > error / 10 if error else share > _MOVE:
                found.append(name)
        return found

    def uncertainty(self) -> Uncertainty:
        found, point, gradients = Uncertainty(), self.top.point, self.face.evaluator.gradients
        longest, inside = self.longest.copy(), np.flatnonzero(self.longest)
        matrix = np.zeros((len(point), len(point)))
        if len(inside):
            matrix[np.ix_(inside, inside)] = along_axes(gradients, point, longest)
        kinks = [i for i in inside.tolist() if not self._is_a_parabola(i, matrix[i, i])]
        longest[kinks] = 0
        self.is_beaten |= any(map(self._is_only_the_edge_of_floats, kinks))
        if kinks or not self._is_clear(matrix[np.ix_(inside, inside)]):
            for position, moved in self._flat_directions(np.diag(matrix)):
                longest[position] = 0
                for each in moved:
                    found.doubt(self.names[each], Doubt.OPEN)
        bend = curvature(gradients, point, longest) if longest.any() else None
        variances = bend.variances if bend and (bend.sizes > 0).all() else np.zeros(len(point))
        for position in inside.tolist():
            if (name := self.names[position]) not in found.doubts:
                found.errors[name] = math.sqrt(variances[position])
                if not variances[position]:
                    found.doubt(name, Doubt.KINK)
        return found

    def _is_only_the_edge_of_floats(self, position: int) -> bool:
        """Floats may round a probability to 0 where the true likelihood goes on rising."""
        whole = self.whole
        shares = np.repeat(whole.shares(self.top.point[:, None]), 2, 1)
        shares[whole.free == position] += [_MOVE, -_MOVE]
        points = whole.points(shares.clip(0, 1))
        lost = points[:, ~np.isfinite(whole.evaluator.values(points))].T.tolist()
        exact = (Point(whole.case, tuple(map(nearest_in, whole.sides, each))) for each in lost)
        return any(whole.problem.float_at(each) > self.top.value + self.tie for each in exact)

    def _is_a_parabola(self, position: int, bend: float) -> bool:
        """Whether small steps either way lose what the curvature says that they should."""
        if bend <= 0:
            return False
        reach = min(0.1, 100 * self.longest[position] * math.sqrt(bend))  # in standard errors
        steps = reach * np.array([1, -1, 1 / 4, -1 / 4])
        points = np.repeat(self.top.point[:, None], len(steps), 1)
        points[position] += steps / math.sqrt(bend)
        losses, expected = self.top.value - self.face.evaluator.values(points), steps**2 / 2
        slack = 0.3 * expected + np.abs(steps) * math.sqrt(self.tie / 10) + self.tie / 100
        return bool((np.abs(losses - expected) <= slack).all())

    def _is_clear(self, matrix: Array) -> bool:
        """Whether every move loses so plainly that none needs to be tried."""
        whole, shares = self.whole, self.whole.shares(self.top.point[:, None])
        is_inside, moves = self.longest[whole.free] > 0, _MOVE * whole.stretch(shares)[:, 0]
        if not is_inside.all():
            slopes = whole.gradients(shares)[1][:, 0] * np.sign(shares[:, 0] - 0.5)
            if not (slopes[~is_inside] * _MOVE > 1e4 * self.tie).all():
                return False
        if not is_inside.any():
            return True
        scales = np.sqrt(np.diag(matrix))
        least = np.linalg.eigvalsh(matrix / np.outer(scales, scales))[0]
        losses = least * (scales * moves[is_inside]) ** 2
        return bool(least > _NARROW_RIDGE and (losses > 10 * self.tie).all())

    def _flat_directions(self, bends: Array) -> Iterator[tuple[int, list[int]]]:
        """Each parameter that can move at no loss, with all those that then move along."""
        whole, point, held = self.whole, self.top.point, list[int]()
        here = whole.shares(point[:, None])
        for row, position in enumerate(whole.free.tolist()):
            for move in (_NUDGE, -_NUDGE, _MOVE, -_MOVE):
                if not 0 <= here[row, 0] + move <= 1:
                    continue
                start = whole.points(here)[:, 0]
                start[position] = whole.points(here + move)[position, 0]
                if end := self._as_good_from(start, [*held, position], abs(move) == _NUDGE):
                    is_moved = np.abs(end.point - start) * np.sqrt(np.abs(bends)) > _MOVE
                    shares = whole.shares(np.array([start, end.point]).T)
                    is_moved[whole.free] |= np.ptp(shares, 1) > _MOVE / 100
                    held.append(position)
                    yield position, [position, *np.flatnonzero(is_moved).tolist()]
                    break

    def _as_good_from(self, start: Array, held: list[int], is_nudge: bool) -> Summit | None:
        """A summit as good as the top, from a start. A nudge counts only if it has no slope."""
        values, slopes = self.whole.evaluator.gradients(start[:, None])
        end = Summit(start, float(values[0]))
        if is_nudge and slopes[held[-1], 0] != 0:
            return None
        if not is_nudge and not end.value >= self.top.value - self.tie:
            rest = self.whole.held(start, held)
            end = polished(rest, end, scans=False)
        self.is_beaten |= end.value > self.top.value + 1e3 * self.tie
        return end if end.value >= self.top.value - self.tie else None
