"""The commands that check many findings: `verify`, `diff` and `report`."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rsacheck import __version__
from rsacheck.base.errors import InputError
from rsacheck.interfaces.cli.common import (
    cluster_option,
    command,
    format_option,
    jobs_option,
    keyword_option,
    progress_bar,
    timeout_option,
    workers_at,
    write_file,
)

if TYPE_CHECKING:
    from rsacheck.provers.results import RunReport


def _formatter(output_format: str) -> Callable[[RunReport], str]:
    if output_format in ("junit", "github"):
        from rsacheck.output import ci

        return ci.junit if output_format == "junit" else ci.github
    if output_format == "json":
        from rsacheck.output import json_format

        return lambda run: json_format.dumps(json_format.report(run))
    if output_format == "markdown":
        from rsacheck.output import markdown

        return markdown.report
    if output_format == "latex":
        from rsacheck.output.latex import findings

        return findings.report
    from rsacheck.output import text

    return lambda run: "\n".join(text.report_lines(run))


@command("verify")
@click.argument("paths", nargs=-1, metavar="PATHS...")
@click.option("--default-path", metavar="PATH", help="What to check if no PATHS are given.")
@keyword_option
@jobs_option
@cluster_option
@timeout_option
@click.option("--strict", is_flag=True, help="A skipped finding fails the run.")
@click.option("--lean", is_flag=True, help="Have Lean re-check what it can.")
@format_option("json", "junit", "github", "markdown", "latex")
def verify(
    paths: tuple[str, ...],
    default_path: str | None,
    keyword: str | None,
    jobs: int | None,
    address: str | None,
    timeout: float | None,
    strict: bool,
    lean: bool,
    output_format: str,
) -> int:
    """Check findings files, folders of them, or FILE::NAME.

    Exits 0 if every finding is as expected, 1 if one is not, 2 on bad input, and 3 if the worst
    is an unknown.
    """
    from rsacheck.provers.checking import runs

    if not paths:
        if default_path is None:
            raise click.UsageError("Missing argument 'PATHS...'.", click.get_current_context())
        paths = (default_path,)
    if lean:
        from rsacheck.tools.lean.process import find_lean

        find_lean()  # before the work, so that a missing Lean is reported at once
    with progress_bar() as progress:
        with workers_at(address, jobs) as (cluster, shares):
            options = runs.RunOptions(timeout, shares, strict, progress, cluster)
            run = runs.check(*runs.select(paths, keyword), options)
        if lean:
            from rsacheck.tools.lean.recheck import recheck

            recheck(run, progress, jobs or 1)
    click.echo(_formatter(output_format)(run))
    return run.exit_status


@command("diff")
@click.argument("revision", metavar="REV")
@click.argument("paths", nargs=-1)
@click.option(
    "--accept",
    multiple=True,
    metavar="FILE::NAME",
    help="Let a deliberate change or deletion through. Repeat it for several.",
)
@jobs_option
@timeout_option
@format_option("json", "markdown")
def diff(
    revision: str,
    paths: tuple[str, ...],
    accept: tuple[str, ...],
    jobs: int | None,
    timeout: float | None,
    output_format: str,
) -> int:
    """Compare verdicts and values at a git revision with the working tree.

    Without PATHS, it takes every findings file under the working folder. Exits 1 if a finding
    may have been weakened, or held and now fails or is gone; and 3 if it is unknown whether such
    a finding held.
    """
    from rsacheck.output.changes import FORMATS
    from rsacheck.provers.checking import runs
    from rsacheck.tools.revisions.comparison import compare

    with progress_bar() as progress:
        difference = compare(
            revision, paths, runs.RunOptions(timeout, jobs, progress=progress), accept
        )
    click.echo(FORMATS[output_format](difference))
    return difference.exit_status


@command("report")
@click.argument("paths", nargs=-1, required=True)
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="FILE.html",
)
@keyword_option
@timeout_option
def report(paths: tuple[str, ...], output: Path, keyword: str | None, timeout: float | None) -> int:
    """Write one self-contained HTML page of findings, fits and scenes. Exits as verify does."""
    from rsacheck.files.reading.files import files_asked_for
    from rsacheck.output import text
    from rsacheck.output.html import page
    from rsacheck.output.saving import check_outputs
    from rsacheck.provers.checking import runs

    if output.resolve().suffix.lower() not in (".html", ".htm"):
        raise InputError("a report's name must end in .html", hint="so that it replaces no input")
    with files_asked_for() as inputs:
        selections, problems = runs.select(paths, keyword)
    check_outputs([output], inputs, [output])
    with progress_bar() as progress:
        html, run = page.page(selections, problems, progress, timeout, __version__)
    for problem in run.errors:
        click.echo("\n".join(text.problem_lines(problem)), err=True)
    if selections:
        write_file(output, html.encode(), replace=True)
        click.echo(f"wrote {output}: {run.tally()}")
    return run.exit_status
