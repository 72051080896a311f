"""The commands that look into findings: `explain` and `region`."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rsacheck.cli.common import command, format_option, print_lines, progress_bar, write_file
from rsacheck.errors import InputError, did_you_mean
from rsacheck.running.clock import clock

if TYPE_CHECKING:
    from rsacheck.checking.runs import Selection
    from rsacheck.regions.robustness import Robustness
    from rsacheck.results import Problem
    from rsacheck.syntax.source import Scalar


@command("explain")
@click.argument("target", metavar="FILE::NAME")
@click.option("--steps", type=click.IntRange(1), default=60, help="The most steps for each claim.")
def explain(target: str, steps: int) -> int:
    """Derive each number in a claim, down to meanings and priors."""
    from rsacheck.checking.runs import select_one
    from rsacheck.explaining.derivation import derive
    from rsacheck.output import derivation, text
    from rsacheck.results import Report

    checker, finding = select_one(target)
    result, outcomes = checker.examine(finding)
    report = Report([result])
    print_lines(list(text.report_lines(report))[:-2])
    for outcome in outcomes:
        print_lines(f"      {text.one_line(line)}" for line in outcome.details if result.ok)
        if outcome.view:
            with clock.running():
                found = derive(outcome.view.ladder, outcome.claim, outcome.view.settings, steps)
            print_lines(derivation.derivation_lines(found, outcome.preface))
    return report.exit_status if not outcomes else 0


@command("region")
@click.argument("target", metavar="PATH[::NAME]")
@click.option("--over", multiple=True, metavar="RANGE", help="As in for_all; give two for a map.")
@click.option(
    "--plot", type=click.Path(dir_okay=False, path_type=Path), help="A .png, .pdf, .svg or .eps."
)
@click.option(
    "--resolution", type=click.IntRange(1, 4096), default=64, help="A map's cells a side."
)
@format_option("json")
def region(
    target: str, over: tuple[str, ...], plot: Path | None, resolution: int, output_format: str
) -> int:
    """Show where a claim is proved and refuted, as one or two parameters vary.

    For a file or a folder, show a bar for each inequality, the fragile ones first.
    """
    from rsacheck.checking.runs import select, select_one, split_target
    from rsacheck.output import figures, json_format, plots, regions, robustness
    from rsacheck.reading.quantifiers import read_ranges
    from rsacheck.regions.survey import survey_region
    from rsacheck.syntax.source import standalone

    plot_format = figures.format_of(plot) if plot else ""
    texts, (path, name) = [standalone(text, "<--over>") for text in over], split_target(target)
    selections, problems = ([], []) if name else select([target])
    if path.is_dir() or any(each.findings[1:] for each in selections):
        found = _robustness(target, selections, problems, texts)
        as_json, as_lines = (
            partial(robustness.robustness_json, found),
            partial(robustness.robustness_lines, found),
        )
        as_figure = partial(robustness.figure_bytes, found) if found.bars else None
        status = 2 if found.problems else 0
    else:
        checker, finding = select_one(target)
        ranges = read_ranges(texts, checker.file.parameters - {*finding.settings})
        with progress_bar() as progress, clock.running():
            one = survey_region(checker, finding, ranges, resolution, progress)
        as_json, as_lines = partial(regions.region_json, one), partial(regions.region_lines, one)
        as_figure, status = partial(plots.figure_bytes, one), 2 if one.problem else 0
    if output_format == "json":
        click.echo(json_format.dumps(as_json()))
    else:
        print_lines(as_lines())
    if plot and as_figure:
        with clock.running():
            write_file(plot, as_figure(plot_format), replace=True)
    return status


def _robustness(
    target: str, selections: list[Selection], problems: list[Problem], over: list[Scalar]
) -> Robustness:
    from rsacheck.reading.quantifiers import read_ranges
    from rsacheck.regions.robustness import survey_findings

    if len(over) != 1:
        hint = f'as in --over "0 < alpha <= 10"; or name one finding, as in {target}::NAME'
        raise InputError("the findings of a file or a folder need one range", hint=hint)
    known = {name for each in selections for name in each.checker.file.parameters}
    [parameter_range] = read_ranges(over, known)
    with progress_bar() as progress:
        found = survey_findings(selections, parameter_range, progress)
    found.problems[:0] = problems
    if not found.bars and not found.problems:
        name = parameter_range.parameter
        meant = None if name in known else did_you_mean(name, known)
        raise InputError(f"no inequality here depends on {name}", over[0], meant)
    return found
