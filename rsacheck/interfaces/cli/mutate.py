"""The command that measures what findings would miss: `mutate`."""

from __future__ import annotations

import click

from rsacheck.interfaces.cli.common import (
    cluster_option,
    command,
    format_option,
    jobs_option,
    keyword_option,
    print_lines,
    progress_bar,
    timeout_option,
    workers_at,
)


def _share(context: click.Context, option: click.Parameter, value: float | None) -> float | None:
    if value is not None and not 0 <= value <= 1:
        raise click.BadParameter("it must be a share from 0 to 1, such as 0.8")
    return value


@command("mutate")
@click.argument("paths", nargs=-1, required=True)
@click.option(
    "--min-caught",
    type=float,
    callback=_share,
    metavar="SHARE",
    help="Fail if a smaller share of the mutants is caught.",
)
@click.option(
    "--sample",
    type=click.IntRange(1, 10**9),
    default=200,
    show_default=True,
    metavar="N",
    help="The most changes to try in each file.",
)
@click.option("--seed", type=int, default=0, help="Draws another sample.")
@click.option("--survivors", is_flag=True, help="Do not list the mutants that were caught.")
@keyword_option
@jobs_option
@cluster_option
@timeout_option
@format_option("json")
def mutate(
    paths: tuple[str, ...],
    min_caught: float | None,
    sample: int,
    seed: int,
    survivors: bool,
    keyword: str | None,
    jobs: int | None,
    address: str | None,
    timeout: float | None,
    output_format: str,
) -> int:
    """List the small changes to a scene that its findings would not notice.

    PATHS are findings files, folders of them, or FILE::NAME. No file is written. Exits as verify
    does on the unchanged files, or 1 if the share caught is under --min-caught.
    """
    from fractions import Fraction

    from rsacheck.output import json_format, mutants
    from rsacheck.tools.mutation import campaign

    least = None if min_caught is None else Fraction(str(min_caught))
    with progress_bar() as progress, workers_at(address, jobs) as (cluster, jobs):
        run = campaign.mutate(
            paths, campaign.MutateOptions(sample, seed, jobs, timeout, keyword, progress, cluster)
        )
    if output_format == "json":
        click.echo(json_format.dumps(mutants.document(run)))
    else:
        print_lines(mutants.lines(run, least, with_caught=not survivors))
    return run.exit_status(least)
