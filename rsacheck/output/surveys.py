"""Either kind of result of `region`, in each format."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rsacheck.base.errors import InputError
from rsacheck.output import plots, robustness
from rsacheck.output.json_format import Json
from rsacheck.output.regions import region_json, region_lines
from rsacheck.provers.results import Problem
from rsacheck.tools.regions.robustness import Robustness
from rsacheck.tools.regions.survey import Region

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def regions(found: Region | Robustness) -> list[Region]:
    return [found] if isinstance(found, Region) else [bar.region for bar in found.bars]


def problems(found: Region | Robustness) -> list[Problem]:
    return [*filter(None, [found.problem])] if isinstance(found, Region) else found.problems


def lines(found: Region | Robustness) -> Iterator[str]:
    return region_lines(found) if isinstance(found, Region) else robustness.robustness_lines(found)


def as_json(found: Region | Robustness) -> Json:
    return region_json(found) if isinstance(found, Region) else robustness.robustness_json(found)


def figure(found: Region | Robustness) -> Figure:
    if not regions(found):
        raise InputError("no finding could be surveyed, so there is nothing to plot")
    return plots.figure(found) if isinstance(found, Region) else robustness.figure(found)
