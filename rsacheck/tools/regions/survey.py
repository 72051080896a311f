"""Where in a range of one or two parameters a claim holds, fails or is undecided."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import assert_never

from flint import fmpq

from rsacheck.arithmetic.varying.range_arithmetic import open_part
from rsacheck.base.errors import InputError, LimitReached, Undecided
from rsacheck.base.values.intervals import Box, Interval
from rsacheck.base.values.printing import source_text
from rsacheck.language.model.findings import (
    AtPoint,
    Exists,
    Finding,
    ForAll,
    ForScenes,
    OverValues,
    Range,
)
from rsacheck.language.model.scenes import Settings
from rsacheck.language.resolution import terms
from rsacheck.language.resolution.dependencies import depends_on
from rsacheck.language.resolution.fits import reads_fit
from rsacheck.language.resolution.terms import Term
from rsacheck.language.syntax.tree import Syntax
from rsacheck.limits import limits
from rsacheck.provers.checking import partitions
from rsacheck.provers.checking.findings import FileChecker
from rsacheck.provers.checking.outcomes import Progress, checked_settings, no_progress
from rsacheck.provers.evidence import display
from rsacheck.provers.evidence.viewpoint import Viewpoint
from rsacheck.provers.proving.ladder import Ladder
from rsacheck.provers.proving.patches import Cell, Patch
from rsacheck.provers.proving.ranges import checked_box, explore
from rsacheck.provers.results import ReportedError, Verdict
from rsacheck.tools.regions.pointwise import Pointwise

USUAL_RESOLUTION = 64
_CROSSING_WIDTH = fmpq(1, 10**10)
_WIDEST_SLIVER = fmpq(1, 10**9)
_MAP_EFFORT = 3
_CURVE_POINTS = 120
_MOST_CURVES = 6


@dataclass
class RegionMap:
    finding: Finding
    ladder: Ladder
    settings: Settings
    box: Box
    conditions: Sequence[Syntax]
    cells: list[Cell] = field(default_factory=list)
    flawed: list[Cell] = field(default_factory=list)  # unknown, with an error at some point

    @property
    def intervals(self) -> list[tuple[Interval, Verdict]]:
        return partitions.stretches(self.cells, next(iter(self.box)))

    def share(self, *verdicts: Verdict) -> fmpq | None:
        return partitions.share(self.cells, self.box, verdicts)

    @property
    def problem(self) -> ReportedError | None:
        errors = (cell.error for cell in (*self.cells, *self.flawed) if cell.error)
        return next(map(ReportedError.of, errors), None)

    @property
    def held(self) -> Settings:
        """The parameters that do not vary."""
        specs = self.ladder.scope.specs.values()
        agreed = {
            name: value
            for name, value in self.ladder.defaults().items()
            if len({source_text(spec.defaults.get(name, value)) for spec in specs}) == 1
        }
        return {n: v for n, v in (agreed | self.settings).items() if n not in self.box}

    def is_flawed(self, interval: Interval) -> bool:
        """One parameter: whether the claim is undefined at a point inside an unknown stretch."""
        [name] = self.box
        return any(cell.box[name].at(fmpq(1, 2)) in interval for cell in self.flawed)

    def crossings(self) -> list[Interval]:
        """One parameter: each point or sliver with a proved stretch on one side of it and a
        refuted one on the other."""

        def opposed(*sides: tuple[Interval, Verdict]) -> bool:
            verdicts = {verdict for interval, verdict in sides if not interval.is_point}
            return verdicts == {Verdict.PROVED, Verdict.REFUTED}

        found, stretches = [], self.intervals
        for place, (interval, verdict) in enumerate(stretches[1:], 1):
            before = stretches[place - 1]
            if interval.low is not None and opposed(before, stretches[place]):
                found.append(Interval.point(interval.low))
            elif verdict == Verdict.UNKNOWN and opposed(before, *stretches[place + 1 : place + 2]):
                narrow = interval.width is not None and interval.width <= _WIDEST_SLIVER
                found += [interval] if narrow and not self.is_flawed(interval) else []
        return found

    def changes(self) -> list[fmpq]:
        """One parameter: where one stretch gives way to the next."""
        return sorted({each.low for each, _ in self.intervals[1:] if each.low is not None})

    def window(self) -> tuple[fmpq, fmpq]:
        """One parameter: the stretch to draw. An unbounded side ends at a whole number."""
        [interval] = self.box.values()
        marks = [end for end in (interval.low, interval.high) if end is not None]
        marks = [*marks, *(x for x in self.changes() if abs(x) < 10**6)] or [fmpq(0)]
        reach = max(3 * (max(marks) - min(marks)), fmpq(5))
        low = fmpq((min(marks) - reach).floor()) if interval.low is None else interval.low
        return low, fmpq((max(marks) + reach).ceil()) if interval.high is None else interval.high

    def curves(self) -> dict[str, list[tuple[float, float]]]:
        """One parameter: each side of the claim's comparisons, sampled for drawing only."""
        [name], (low, high) = self.box, self.window()
        claims = map(self.ladder.resolve, self.finding.claims)
        sides = {side.node.text: side for claim in claims for side in _sides(claim)}
        xs = [low + (high - low) * fmpq(i, _CURVE_POINTS) for i in range(_CURVE_POINTS + 1)]
        curves: dict[str, list[tuple[float, float]]] = {
            text: [] for text in [*sides][:_MOST_CURVES]
        }
        for x in sorted([*xs, *(x for x in self.changes() if low < x < high)]):
            view = Viewpoint(
                Ladder(self.ladder.scenes, self.ladder.claims), self.settings | {name: x}
            )
            for text, points in curves.items():
                height = None
                with suppress(InputError, Undecided, LimitReached):
                    height = display.show(view.value(sides[text])).approx
                points.append((float(x), float("nan") if height is None else height))
        return {text: points for text, points in curves.items() if any(y == y for _, y in points)}


def _sides(claim: Term) -> Sequence[Term]:
    if isinstance(claim, terms.Logic):
        return [side for operand in claim.operands for side in _sides(operand)]
    if isinstance(claim, terms.At):
        return [terms.At(side.node, side, claim.settings) for side in _sides(claim.body)]
    if isinstance(claim, terms.Comparison):
        return () if any(link.operator.endswith("in") for link in claim.links) else claim.operands
    return ()


def survey_region(
    checker: FileChecker,
    finding: Finding,
    over: Sequence[Range],
    resolution: int | None = None,
    progress: Progress = no_progress,
) -> RegionMap:
    ranges = over or finding.ranges
    if not can_be_mapped(finding) or not 1 <= len(ranges) <= 2:
        about = (
            "all scenes" if finding.bounds else "lists of values or every prior, which no map shows"
        )
        problem = "needs one or two ranges" if can_be_mapped(finding) else f"is about {about}"
        raise InputError(
            f"{finding.name} {problem}", finding.place, 'as in --over "0 < alpha <= 10"'
        )
    if resolution is not None and len(ranges) == 1:
        raise InputError("a resolution is for a map of two parameters", hint="remove it")
    ladder, resolution = checker.ladder_for(finding), resolution or USUAL_RESOLUTION
    if finding.is_fitted or any(reads_fit(ladder.resolve(claim)) for claim in finding.claims):
        hint = "state it of the scene that rsacheck fit --save writes"
        raise InputError(f"{finding.name} reads a fit, so it has no region", finding.place, hint)
    ladder.start_afresh()
    given = checked_settings(ladder, finding.settings, finding.setting_places)
    settings = {n: v for n, v in given.items() if all(each.parameter != n for each in ranges)}
    box = checked_box(ladder, ranges, settings)
    conditions = _conditions(ladder, finding, over)
    pointwise = Pointwise(ladder, finding, settings, box, conditions)
    region = RegionMap(finding, ladder, settings, box, conditions)
    if len(ranges) == 1:
        cells = explore(box, pointwise.decide, _CROSSING_WIDTH, lambda cell: True)
    else:
        for each in ranges:
            if not each.interval.width:
                hint = 'give them as numbers, as in --over "0 < p < 1"'
                raise InputError("a map needs ranges with two different ends", each.written, hint)
        for survey in pointwise.surveys:
            survey.steps.left = 4 * limits.range_steps * max(1, resolution // USUAL_RESOLUTION)
        cells = _map(pointwise, box, resolution)
    covered = fmpq(0)
    for cell in cells:
        region.cells.append(cell)
        covered += partitions.share([cell], region.box, list(Verdict)) or 0
        progress(finding.name, float(covered), 1)
    uncut = {tuple(cell.box.values()) for cell in region.cells if not cell.is_settled}
    region.flawed = [cell for cell in pointwise.flawed if tuple(cell.box.values()) in uncut]
    return region


def can_be_mapped(finding: Finding) -> bool:
    match finding.quantifier:
        case AtPoint() | ForAll() | Exists():
            return True
        case ForScenes() | OverValues():
            return False
    assert_never(finding.quantifier)


def _conditions(ladder: Ladder, finding: Finding, over: Sequence[Range]) -> Sequence[Syntax]:
    """The conditions on a map. `over` replaces the finding's ranges, except any that ties two."""
    if not over:
        return finding.conditions
    names = [each.parameter for each in over]
    ties = [
        each.written
        for each in finding.ranges
        if each.parameter in names
        and any(depends_on(map(ladder.resolve, each.formulas), name) for name in names)
    ]
    return [
        *(each.written for each in over if each.formulas),
        *ties,
        *filter(None, [finding.assume]),
    ]


def _map(pointwise: Pointwise, whole: Box, resolution: int) -> Iterator[Cell]:
    """Open rectangles, quartered until decided. The lines between them have no area."""
    pending: deque[tuple[Box, int]] = deque([({n: each.interior for n, each in whole.items()}, 1)])
    try:
        while pending:
            box, parts = pending[0]
            cell = pointwise.decide(Patch(box), _MAP_EFFORT)
            pending.popleft()
            if cell.is_settled or cell.cuts is None or parts >= resolution:
                yield cell
            else:
                quarters = Patch(box).parts([(n, each.at(fmpq(1, 2))) for n, each in box.items()])
                pending += [(q.box, 2 * parts) for q in quarters if len(open_part(q.box)) == 2]
    except LimitReached as limit:
        yield from (Cell(Patch(box), reason=str(limit)) for box, _ in pending)
