"""`rsacheck explore`."""

from __future__ import annotations

from pathlib import Path

import click

from rsacheck.interfaces.cli.common import (
    cluster_option,
    command,
    format_option,
    jobs_option,
    print_lines,
    progress_bar,
    timeout_option,
    workers_at,
    write_file,
)
from rsacheck.language.model.findings import USUAL_EXAMPLES

_SIZE = click.IntRange(1)


@command("explore")
@click.argument("target", metavar="FILE::NAME")
@click.option(
    "--examples", type=_SIZE, default=USUAL_EXAMPLES, show_default=True, help="Scenes to sample."
)
@click.option("--seed", type=click.IntRange(0), help="Replay an earlier hunt.")
@click.option(
    "--save", type=click.Path(dir_okay=False, path_type=Path), help="Write the counterexample."
)
@click.option("--force", is_flag=True, help="Let --save replace a file.")
@click.option("--worlds", type=_SIZE, help="The most worlds [default: the finding's + 2].")
@click.option("--words", type=_SIZE, help="The most words [default: + 2].")
@click.option("--utterances", type=_SIZE, help="The most utterances [default: + 3].")
@click.option("--length", type=_SIZE, help="The most words in an utterance [default: + 1].")
@jobs_option
@cluster_option
@timeout_option
@format_option("json")
def explore(
    target: str,
    examples: int,
    seed: int | None,
    save: Path | None,
    force: bool,
    jobs: int | None,
    address: str | None,
    timeout: float | None,
    output_format: str,
    **sizes: int | None,
) -> int:
    """Hunt for a counterexample to a for_scenes claim, within its bounds and then past them."""
    from rsacheck.base.running.workers import core_count
    from rsacheck.files.reading.files import files_asked_for
    from rsacheck.files.writing import scene_yaml
    from rsacheck.output import json_format, text
    from rsacheck.output.saving import check_outputs
    from rsacheck.provers.checking.all_scenes import Hunt
    from rsacheck.provers.checking.runs import select_one
    from rsacheck.provers.results import RunReport

    with files_asked_for() as inputs:
        checker, finding = select_one(target)
    hunt = Hunt.beyond(finding, sizes, examples, seed)
    check_outputs(filter(None, [save]), inputs, [save] * force)
    with progress_bar() as checker.progress, workers_at(address, jobs) as (cluster, jobs):
        checker.jobs, checker.cluster = jobs or core_count(), cluster
        result, _ = checker.examine(finding, timeout, hunt)
    report = RunReport([result])
    found = result.counterexample or result.witness
    if output_format == "json":
        click.echo(
            json_format.dumps(
                {**json_format.report(report), "seed": hunt.seed, "sizes": hunt.sizes}
            )
        )
    else:
        print_lines(text.finding_in_full(result))
        sizes_text = " ".join(f"--{name} {size}" for name, size in hunt.sizes.items())
        click.echo(f"\nTo replay: --seed {hunt.seed} --examples {examples} {sizes_text}")
    if save and found:
        what = "A counterexample to" if result.counterexample else "The best scene of"
        scene = {"description": f"{what} {finding.name}.", **found["scene"]}
        write_file(save, scene_yaml(scene, save.parent).encode(), replace=force)
    if save:
        click.echo(f"Saved as {save}" if found else "Nothing to save.", err=True)
    return report.exit_status
