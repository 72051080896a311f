"""Where in a range of parameters a claim holds."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from rsacheck.base.running.clock import clock
from rsacheck.base.values import intervals
from rsacheck.files.reading.files import reading_from
from rsacheck.interfaces.api import arguments, outgoing
from rsacheck.interfaces.api.errors import public
from rsacheck.interfaces.api.findings import Claim, target_of
from rsacheck.interfaces.api.pictures import Picture
from rsacheck.interfaces.api.scenes import Scene, Written
from rsacheck.language.model.findings import FINEST_RESOLUTION
from rsacheck.language.syntax.source import standalone
from rsacheck.output import surveys
from rsacheck.output.progress import progress_bar
from rsacheck.output.regions import word_for
from rsacheck.provers.checking.partitions import verdict_of
from rsacheck.provers.results import ReportedError
from rsacheck.tools.regions import survey
from rsacheck.tools.regions.robustness import Robustness
from rsacheck.tools.regions.targets import survey_target

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class Extent:
    """The interval of one parameter. Each end is an exact fraction, or else infinite."""

    low: Fraction | float
    high: Fraction | float
    low_closed: bool
    high_closed: bool


@dataclass(frozen=True)
class RegionPart:
    """A box of the parameters' values, all through which one finding has one verdict."""

    file: str
    name: str
    verdict: str  # proved, refuted, unknown, error or excluded
    box: dict[str, Extent]


class Region:
    """The result of `region`. Its `parts` list the fragile findings first, each in rising order."""

    def __init__(
        self, target: str, texts: dict[str, str], over: Sequence[str], resolution: int | None
    ) -> None:
        self._asked = target, texts, over, resolution
        self._kept: survey.RegionMap | Robustness | None = None
        found = self._found
        self.parts: list[RegionPart] = [
            part for each in surveys.regions(found) for part in _parts(each)
        ]
        self.errors: list[ReportedError] = surveys.problems(found)

    @property
    def _found(self) -> survey.RegionMap | Robustness:
        if self._kept is None:
            target, texts, over, resolution = self._asked
            with reading_from(texts), progress_bar() as progress:
                ranges = [standalone(each, "<over>") for each in over]
                self._kept = survey_target(target, ranges, resolution, progress)
        return self._kept

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_kept": None}

    def __repr__(self) -> str:
        from click import unstyle

        return unstyle("\n".join(surveys.lines(self._found)))

    def _repr_html_(self) -> str:
        from rsacheck.output.html import notebook

        return notebook.region(self._found)

    @public
    def table(self) -> DataFrame:
        """A row for each part, with the ends of each parameter's interval as floats."""
        rows = []
        for part in self.parts:
            row: dict[str, Any] = {"file": part.file, "name": part.name, "verdict": part.verdict}
            for name, side in part.box.items():
                ends = {"low": float(side.low), "high": float(side.high)}
                row |= {f"{name}.{key}": value for key, value in (vars(side) | ends).items()}
            rows.append(row)
        return outgoing.data_frame(rows)

    @public
    def plot(self) -> Picture:
        found = self._found
        with clock.running():
            return Picture(surveys.figure(found))


def _interval(side: intervals.Interval) -> Extent:
    low = -math.inf if side.low is None else outgoing.to_python(side.low)
    high = math.inf if side.high is None else outgoing.to_python(side.high)
    return Extent(low, high, side.low_closed, side.high_closed)


def _parts(found: survey.RegionMap) -> list[RegionPart]:
    if len(found.box) == 1:
        boxes = [(dict.fromkeys(found.box, each), verdict) for each, verdict in found.intervals]
    else:
        boxes = [(dict(cell.box), verdict_of(cell)) for cell in found.cells]
    file, name = found.finding.place.span().file, found.finding.name
    return [
        RegionPart(file, name, word_for(verdict), {n: _interval(side) for n, side in box.items()})
        for box, verdict in boxes
    ]


@public
def region(
    source: Scene | Written,
    claim: Claim | None = None,
    *,
    over: str | Sequence[str] | None = None,
    resolution: int | None = None,
    **keys: Any,
) -> Region:
    """Find where findings are proved and refuted, over one range or, for one finding, two.

    It takes findings as `verify` does. Without `over`, a finding's own ranges are used.
    """
    texts: dict[str, str] = {}
    ranges = arguments.texts("over", over, "0 < alpha <= 4")
    cells = arguments.whole_number("resolution", resolution, most=FINEST_RESOLUTION)
    if "assume" in keys and ranges and keys.keys().isdisjoint(("for_all", "exists")):
        keys["for_all"] = ranges
    target = target_of(source, claim, keys, texts, over=over, resolution=resolution)
    return Region(target, texts, ranges, cells)
