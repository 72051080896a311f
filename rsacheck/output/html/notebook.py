"""The outputs of a notebook's cells."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rsacheck.output.html import views
from rsacheck.output.html.rendering import attempt, image, render
from rsacheck.provers.proving.ladder import Ladder
from rsacheck.provers.results import RunReport
from rsacheck.tools.explaining.overview import Overview, overviews

if TYPE_CHECKING:
    from rsacheck.provers.fitting.study import SceneFit
    from rsacheck.tools.regions.robustness import Robustness
    from rsacheck.tools.regions.survey import RegionMap

_MOST_CELLS = 2_500  # of the agents of all the scenes that are shown in full
_SECONDS = 0.5
_MOST_ROWS = 100


def scenes(ladder: Ladder) -> str:
    shown, room = [], _MOST_CELLS
    for name, overview in overviews(ladder, {}):
        room -= _cells(overview)
        if room < 0 or overview.spec.neural:
            shown.append(views.scene_in_brief(name, overview))
        else:
            shown.append(views.scene_in_full(name, overview, _SECONDS))
    return render("notebook.html", scenes=shown)


def _cells(overview: Overview) -> int:
    return sum(cells for _, cells in attempt(overview.sizes))


def report(run: RunReport) -> str:
    """The report as HTML. If it must be cut short, the findings that failed are kept first."""
    kept = {id(each) for each in sorted(run.findings, key=lambda each: each.ok)[:_MOST_ROWS]}
    shown = [each for each in run.findings if id(each) in kept]
    return render("notebook.html", report=run, results=shown)


def fits(ladder: Ladder, found: Sequence[SceneFit], by: Sequence[str]) -> str:
    from rsacheck.output.fits.tables import IN_PYTHON

    return render("notebook.html", fitted=views.of_fits(ladder, found, by, IN_PYTHON))


def region(found: RegionMap | Robustness) -> str:
    from rsacheck.output import regions, surveys

    each = surveys.regions(found)
    rows = [(one.finding, regions.verdict_rows(one), regions.scope(one)) for one in each]
    pictures = attempt(lambda: [image(surveys.figure(found))])
    problems = surveys.problems(found)
    return render(
        "notebook.html",
        regions=rows[:_MOST_ROWS],
        more=len(rows[_MOST_ROWS:]),
        pictures=pictures,
        problems=problems,
    )
