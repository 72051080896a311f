"""A run as one HTML page that needs no other file and runs no script."""

from __future__ import annotations

import base64
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import jinja2

from rsacheck.checking.findings import FileChecker
from rsacheck.checking.outcomes import Progress
from rsacheck.checking.runs import Selection
from rsacheck.errors import InputError, LimitReached, Undecided
from rsacheck.explaining.overview import overviews
from rsacheck.model.findings import Finding
from rsacheck.output import plots, text
from rsacheck.regions.survey import survey_region
from rsacheck.results import FindingResult, Problem, Report, Verdict
from rsacheck.running.clock import clock

_SECONDS_FOR_A_PICTURE = 10
_NOT_IN_HTML = re.compile("[\0-\x08\x0b\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


@dataclass
class _Card:
    result: FindingResult
    plot: str | None = None
    intervals: list[tuple[str, Verdict]] = field(default_factory=list)
    scene: list[list[str]] = field(default_factory=list)


def _card(checker: FileChecker, finding: Finding, result: FindingResult) -> _Card:
    card = _Card(result)
    if scene := (result.counterexample or {}).get("scene"):
        card.scene = text.scene_table(scene)
    # A map says proved and refuted, and a search for the fitted parameters can show neither.
    is_mapped = finding.ranges and not finding.is_fitted
    if is_mapped and result.verdict not in (Verdict.ERROR, Verdict.SKIPPED):
        # Without the plot extra, or past two parameters, the page does with less.
        with suppress(InputError, LimitReached), clock.running(_SECONDS_FOR_A_PICTURE):
            region = survey_region(checker, finding, (), resolution=32)
            for name in region.box if len(region.box) == 1 else ():
                card.intervals = [(each.describe(name), found) for each, found in region.intervals]
            card.plot = base64.b64encode(plots.figure_bytes(region, "svg")).decode()
    return card


def _attempt(parts: Callable[[], Iterable[Any]]) -> list[Any]:
    """As many parts as can be computed: a scene may be undefined where no finding looks."""
    done = []
    with suppress(InputError, Undecided, LimitReached), clock.running(_SECONDS_FOR_A_PICTURE):
        for part in parts():
            done.append(part)
    return done


def _scenes(checker: FileChecker) -> list[dict[str, Any]]:
    found = _attempt(lambda: overviews(checker.whole_ladder(), {})) if checker.file.scenes else []
    return [
        {
            "name": name,
            "description": overview.spec.description,
            "facts": _attempt(overview.facts),
            "equations": _attempt(overview.equations),
            "tables": _attempt(lambda each=overview: map(each.table, each.agents())),  # type: ignore[misc]
            "trees": _attempt(overview.word_trees),
        }
        for name, overview in found
    ]


def page(
    selections: list[Selection],
    problems: list[Problem],
    progress: Progress,
    timeout: float | None,
    version: str,
) -> tuple[str, Report]:
    report, files = Report([], problems), []
    total = sum(len(selection.findings) for selection in selections)
    for selection in selections:
        checker, cards = selection.checker, []
        for finding in selection.findings:
            progress(finding.name, len(report.findings), total)
            report.findings.append(checker.check(finding, timeout))
            cards.append(_card(checker, finding, report.findings[-1]))
        report.errors += [each for each in checker.problems() if each not in report.errors]
        own = Report([card.result for card in cards])
        files.append(
            {"file": checker.file, "cards": cards, "scenes": _scenes(checker), "report": own}
        )
    report.explain_if_all_skipped()
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("rsacheck.output", ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    html = environment.get_template("page.html").render(report=report, files=files, version=version)
    return _NOT_IN_HTML.sub("\ufffd", html), report
