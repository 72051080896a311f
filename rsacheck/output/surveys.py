"""Either kind of result of `region`, in each format."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rsacheck.base.errors import InputError
from rsacheck.output import plots, robustness
from rsacheck.output.json_format import Json
from rsacheck.output.regions import region_json, region_lines
from rsacheck.provers.results import ReportedError
from rsacheck.tools.regions.robustness import Robustness
from rsacheck.tools.regions.survey import RegionMap

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def regions(found: RegionMap | Robustness) -> list[RegionMap]:
    return [found] if isinstance(found, RegionMap) else [bar.region for bar in found.bars]


def problems(found: RegionMap | Robustness) -> list[ReportedError]:
    return [*filter(None, [found.problem])] if isinstance(found, RegionMap) else found.problems


def lines(found: RegionMap | Robustness) -> Iterator[str]:
    return (
        region_lines(found) if isinstance(found, RegionMap) else robustness.robustness_lines(found)
    )


def as_json(found: RegionMap | Robustness) -> Json:
    return region_json(found) if isinstance(found, RegionMap) else robustness.robustness_json(found)


def figure(found: RegionMap | Robustness) -> Figure:
    if not regions(found):
        raise InputError("no finding could be surveyed, so there is nothing to plot")
    return plots.figure(found) if isinstance(found, RegionMap) else robustness.figure(found)
