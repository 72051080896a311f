"""The commands that look into findings: `explain` and `region`."""

from __future__ import annotations

from pathlib import Path

import click

from rsacheck.base.running.clock import clock
from rsacheck.interfaces.cli.common import (
    command,
    format_option,
    print_lines,
    progress_bar,
    write_file,
)
from rsacheck.language.model.findings import FINEST_RESOLUTION


@command("explain")
@click.argument("target", metavar="FILE::NAME")
@click.option("--steps", type=click.IntRange(1), default=60, help="The most steps for each claim.")
def explain(target: str, steps: int) -> int:
    """Derive each number in a claim, down to meanings and priors."""
    from rsacheck.output.derivation import explanation_lines
    from rsacheck.provers.checking.runs import select_one
    from rsacheck.provers.results import RunReport

    checker, finding = select_one(target)
    result, outcomes = checker.examine(finding)
    print_lines(explanation_lines(result, outcomes, steps))
    return 0 if outcomes else RunReport([result]).exit_status


@command("region")
@click.argument("target", metavar="PATH[::NAME]")
@click.option("--over", multiple=True, metavar="RANGE", help="As in for_all; give two for a map.")
@click.option(
    "--plot", type=click.Path(dir_okay=False, path_type=Path), help="A .png, .pdf, .svg or .eps."
)
@click.option(
    "--resolution",
    type=click.IntRange(1, FINEST_RESOLUTION),
    help="A map's cells a side; 64 by default.",
)
@format_option("json")
def region(
    target: str,
    over: tuple[str, ...],
    plot: Path | None,
    resolution: int | None,
    output_format: str,
) -> int:
    """Show where a claim is proved and refuted, as one or two parameters vary.

    For a file or a folder, show a bar for each inequality, the fragile ones first.
    """
    from rsacheck.language.syntax.source import standalone
    from rsacheck.output import figures, json_format, surveys
    from rsacheck.output.saving import check_outputs
    from rsacheck.tools.regions.targets import survey_target

    plot_format = figures.format_of(plot) if plot else ""
    check_outputs(filter(None, [plot]), (), [plot])
    ranges = [standalone(text, "<--over>") for text in over]
    with progress_bar() as progress:
        found = survey_target(target, ranges, resolution, progress)
    if output_format == "json":
        click.echo(json_format.dumps(surveys.as_json(found)))
    else:
        print_lines(surveys.lines(found))
    if plot and surveys.regions(found):
        with clock.running():
            write_file(plot, figures.encoded(surveys.figure(found), plot_format), replace=True)
    return 2 if surveys.problems(found) else 0
