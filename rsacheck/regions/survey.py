"""Where in a range of one or two parameters a claim holds, fails or is undecided."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from flint import fmpq

from rsacheck.checking import partitions
from rsacheck.checking.findings import FileChecker
from rsacheck.checking.outcomes import Progress, checked_settings, no_progress
from rsacheck.errors import InputError, LimitReached, Undecided
from rsacheck.evaluation.logic import ORDERS
from rsacheck.intervals import Box, Interval
from rsacheck.limits import limits
from rsacheck.model.findings import Finding, Range
from rsacheck.model.scenes import Settings
from rsacheck.proving.ladder import Decision, Ladder, refuse_vacuous
from rsacheck.proving.ranges import Cell, Survey, cells_of, checked_box
from rsacheck.results import Problem, Verdict
from rsacheck.showing import display
from rsacheck.showing.evidence import Viewpoint
from rsacheck.syntax import tree
from rsacheck.syntax.tree import Node

_CROSSING_WIDTH = fmpq(1, 10**10)
_MAP_EFFORT = 3
_CURVE_POINTS = 120


@dataclass
class Region:
    finding: Finding
    ladder: Ladder
    settings: Settings
    box: Box
    cells: list[Cell] = field(default_factory=list)

    @property
    def intervals(self) -> list[tuple[Interval, Verdict]]:
        return partitions.stretches(self.cells, next(iter(self.box)))

    def share(self, *verdicts: Verdict) -> fmpq | None:
        return partitions.share(self.cells, self.box, verdicts)

    @property
    def problem(self) -> Problem | None:
        return next((Problem.of(cell.error) for cell in self.cells if cell.error), None)

    @property
    def held(self) -> Settings:
        """The parameters that do not vary."""
        specs = self.ladder.scope.specs.values()
        defaults = self.ladder.defaults()
        agreed = {
            n: v for n, v in defaults.items() if all(s.defaults.get(n, v) == v for s in specs)
        }
        return {n: v for n, v in (agreed | self.settings).items() if n not in self.box}

    def crossings(self) -> list[fmpq]:
        """One parameter: where the verdict changes, to within a sliver."""
        found: list[fmpq] = []
        for interval, _ in self.intervals[1:]:
            if interval.low is not None and (
                not found or interval.low - found[-1] > 10 * _CROSSING_WIDTH
            ):
                found.append(interval.low)
        return found

    def window(self) -> tuple[fmpq, fmpq]:
        """One parameter: the stretch to draw. An unbounded end is cut off past the crossings."""
        [interval] = self.box.values()
        marks = [end for end in (interval.low, interval.high) if end is not None]
        marks = [*marks, *(x for x in self.crossings() if abs(x) < 10**6)] or [fmpq(0)]
        reach = max(3 * (max(marks) - min(marks)), fmpq(5))
        low = min(marks) - reach if interval.low is None else interval.low
        return low, max(marks) + reach if interval.high is None else interval.high

    def curves(self) -> dict[str, list[tuple[float, float]]]:
        """One parameter: each side of the claim's comparisons, sampled for drawing only."""
        [name], (low, high) = self.box, self.window()
        sides = [side for claim in self.finding.claims for side in _sides(claim)][:6]
        xs = [low + (high - low) * fmpq(i, _CURVE_POINTS) for i in range(_CURVE_POINTS + 1)]
        curves: dict[str, list[tuple[float, float]]] = {side.text: [] for side in sides}
        for x in sorted([*xs, *(x for x in self.crossings() if low < x < high)]):
            view = Viewpoint(
                Ladder(self.ladder.scenes, self.ladder.scope), self.settings | {name: x}
            )
            for side in {side.text: side for side in sides}.values():
                height = None
                with suppress(InputError, Undecided, LimitReached):
                    height = display.show(view.value(side)).approx
                curves[side.text].append((float(x), float("nan") if height is None else height))
        return {text: points for text, points in curves.items() if any(y == y for _, y in points)}


def _sides(claim: Node) -> Sequence[Node]:
    if isinstance(claim, tree.Logic):
        return [side for operand in claim.operands for side in _sides(operand)]
    drawable = isinstance(claim, tree.Comparison) and {*claim.operators} <= {
        *ORDERS,
        "==",
        "!=",
        "~=",
    }
    return claim.children() if drawable else ()


def survey_region(
    checker: FileChecker,
    finding: Finding,
    over: Sequence[Range],
    resolution: int = 64,
    progress: Progress = no_progress,
) -> Region:
    ranges = over or finding.ranges
    if finding.bounds or not 1 <= len(ranges) <= 2:
        problem = "is about all scenes" if finding.bounds else "needs one or two ranges"
        raise InputError(
            f"{finding.name} {problem}", finding.place, 'as in --over "0 < alpha <= 10"'
        )
    ladder = checker.ladder_for(finding)
    given = checked_settings(ladder, finding.settings, finding.setting_places)
    settings = {n: v for n, v in given.items() if all(each.parameter != n for each in ranges)}
    region = Region(finding, ladder, settings, checked_box(ladder, ranges, settings))
    claims = finding.claims
    together = tree.placed(tree.Logic(claims, ("and",) * (len(claims) - 1)), finding.place)
    survey = Survey(ladder, together if len(claims) > 1 else claims[0], settings, region.box)
    if len(ranges) == 1:
        cells = survey.explore(_CROSSING_WIDTH, lambda cell: True)
    else:
        for each in ranges:
            if not each.interval.width:
                raise InputError("a map needs ranges with two different ends", each.written)
        survey.steps.left = 4 * limits.range_steps * max(1, resolution // 64)
        cells = _map(survey, resolution)
    covered = fmpq(0)
    for cell in cells:
        region.cells.append(cell)
        covered += partitions.share([cell], region.box, list(Verdict)) or 0
        progress(finding.name, float(covered), 1)
    if all(cell.is_settled for cell in region.cells):
        refuse_vacuous(Decision(True, "", survey.folds))
    return region


def _map(survey: Survey, resolution: int) -> Iterator[Cell]:
    """Open rectangles, quartered until decided. The lines between them have no area."""
    pending: deque[tuple[Box, int]] = deque(
        [({n: Interval(each.low, each.high) for n, each in survey.box.items()}, 1)]
    )
    try:
        while pending:
            box, parts = pending[0]
            cell = survey.decide(box, _MAP_EFFORT)
            pending.popleft()
            if cell.is_settled or cell.cuts is None or parts >= resolution:
                yield cell
            else:
                quarters = cells_of(
                    box, [(name, each.at(fmpq(1, 2))) for name, each in box.items()]
                )
                pending += [
                    (q, 2 * parts) for q in quarters if all(each.width for each in q.values())
                ]
    except LimitReached as limit:
        yield from (Cell(box, reason=str(limit)) for box, _ in pending)
