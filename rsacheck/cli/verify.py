"""`rsacheck verify`."""

from __future__ import annotations

import click

from rsacheck.cli.common import command, format_option, print_lines, progress_bar


@command("verify")
@click.argument("paths", nargs=-1, required=True)
@click.option("-k", "keyword", metavar="TEXT", help="Only the findings with this in their name.")
@click.option(
    "--timeout", type=click.FloatRange(0, min_open=True), help="Seconds for each finding."
)
@format_option("json")
def verify(
    paths: tuple[str, ...], keyword: str | None, timeout: float | None, output_format: str
) -> int:
    """Check findings files, folders of them, or FILE::NAME.

    Exits 0 if every finding is as expected, 1 if one is not, 2 on bad input, and 3 if the worst
    is an unknown.
    """
    from rsacheck.checking import runs
    from rsacheck.checking.workers import core_count
    from rsacheck.output import json_format, text

    with progress_bar() as progress:
        report = runs.verify(paths, keyword, timeout, progress, core_count())
    if output_format == "json":
        click.echo(json_format.dumps(json_format.report(report)))
    else:
        print_lines(text.report_lines(report))
    return report.exit_status
