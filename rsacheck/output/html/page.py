"""A run as one HTML page that needs no other file and runs no script."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field

from rsacheck.base.errors import InputError, LimitReached, Undecided
from rsacheck.base.running.clock import clock
from rsacheck.language.model.findings import Finding
from rsacheck.output import plots, regions
from rsacheck.output.html import views
from rsacheck.output.html.rendering import SECONDS_FOR_A_PART, Image, attempt, image, render
from rsacheck.provers.checking.findings import FileChecker
from rsacheck.provers.checking.outcomes import Progress
from rsacheck.provers.checking.runs import Selection
from rsacheck.provers.results import FindingResult, ReportedError, RunReport, Verdict
from rsacheck.tools.explaining.overview import overviews
from rsacheck.tools.regions.survey import survey_region


@dataclass
class _Card:
    result: FindingResult
    picture: Image | None = None
    intervals: list[tuple[str, str]] = field(default_factory=list)


def _card(checker: FileChecker, finding: Finding, result: FindingResult) -> _Card:
    card = _Card(result)
    # A map says proved and refuted, and a search for the fitted parameters can show neither.
    is_mapped = finding.ranges and not finding.is_fitted
    if is_mapped and result.verdict not in (Verdict.ERROR, Verdict.SKIPPED):
        # Without the plot extra, or past two parameters, the page does with less.
        with suppress(InputError, LimitReached), clock.running(SECONDS_FOR_A_PART):
            region = survey_region(checker, finding, (), 32 if finding.ranges[1:] else None)
            card.intervals = regions.verdict_rows(region) if len(region.box) == 1 else []
            card.picture = image(plots.figure(region), "svg")
    return card


def _scenes(checker: FileChecker) -> list[views.SceneSection]:
    found = attempt(lambda: overviews(checker.whole_ladder(), {})) if checker.file.scenes else []
    return [views.scene_in_full(name, overview) for name, overview in found]


def _fits(checker: FileChecker, seconds: float | None) -> tuple[views.FitsView | None, list[str]]:
    """A view of the fits of the scenes that have `fit`, and why any could not be fitted."""
    if not any(scene.spec.fit for scene in checker.sound_scenes.values()):
        return None, []
    from rsacheck.output.fits.tables import IN_A_REPORT
    from rsacheck.provers.fitting.study import FitOptions, compared, fit_scenes, names_of

    found, failures, ladder = [], [], checker.fits.ladder
    for key, name in names_of(ladder.scenes, checker.file.path.stem).items():
        try:
            with clock.running(seconds):
                has_priors = any(each.prior for each in ladder.scenes[key].spec.fit or ())
                options = FitOptions(posterior=has_priors)
                found += fit_scenes(ladder, {key: name}, {}, options, checker.fits)
        except (InputError, Undecided, LimitReached) as error:
            failures.append(f"{name} could not be fitted: {error}")
    view = views.of_fits(ladder, compared(ladder, found), (), IN_A_REPORT) if found else None
    return view, failures


def page(
    selections: list[Selection],
    problems: list[ReportedError],
    progress: Progress,
    timeout: float | None,
    version: str,
) -> tuple[str, RunReport]:
    report, files = RunReport([], problems), []
    total = sum(len(selection.findings) for selection in selections)
    for selection in selections:
        checker, cards = selection.checker, []
        for finding in selection.findings:
            progress(finding.name, len(report.findings), total)
            report.findings.append(checker.check(finding, timeout))
            cards.append(_card(checker, finding, report.findings[-1]))
        report.errors += [each for each in checker.problems() if each not in report.errors]
        fitted, unfitted = _fits(checker, timeout)
        files.append(
            {
                "file": checker.file,
                "cards": cards,
                "report": RunReport([card.result for card in cards]),
                "fitted": fitted,
                "unfitted": unfitted,
                "scenes": _scenes(checker),
            }
        )
    report.explain_if_all_skipped()
    return render("page.html", report=report, files=files, version=version), report
