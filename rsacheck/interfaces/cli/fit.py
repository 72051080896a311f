"""`rsacheck fit`."""

from __future__ import annotations

from pathlib import Path

import click

from rsacheck.base.errors import InputError
from rsacheck.interfaces.cli.common import (
    command,
    format_option,
    positive,
    progress_bar,
    with_option,
)
from rsacheck.language.model.findings import MOST_STARTS

_FILE = click.Path(dir_okay=False, path_type=Path)


@command("fit")
@click.argument("target", metavar="FILE[::SCENE]")
@click.argument("more_columns", nargs=-1, metavar="")
@click.option("--prove", is_flag=True, help="Prove that no point is better by more than 0.01.")
@click.option("--posterior", is_flag=True, help="Estimate it. A range alone is a flat prior.")
@click.option("--draws", type=_FILE, help="Write the posterior's draws, as CSV.")
@click.option("--save", type=_FILE, help="Write a scene that has the fitted values.")
@click.option("--predictions", type=_FILE, help="Write each trial's probability, as CSV.")
@click.option("--plot", type=_FILE, help="The model against people: a .png, .pdf, .svg or .eps.")
@click.option("--by", multiple=True, metavar="COLUMN…", help="The columns that make a condition.")
@click.option("--force", is_flag=True, help="Replace files that are there already.")
@click.option("--starts", type=click.IntRange(1, MOST_STARTS), help="Of the search; 16 by default.")
@click.option(
    "--timeout",
    type=float,
    callback=positive,
    metavar="SECONDS",
    help="For each proof; 60 by default.",
)
@with_option
@format_option("json", "csv", "latex")
def fit(
    target: str,
    more_columns: tuple[str, ...],
    prove: bool,
    posterior: bool,
    draws: Path | None,
    save: Path | None,
    predictions: Path | None,
    plot: Path | None,
    by: tuple[str, ...],
    force: bool,
    starts: int | None,
    timeout: float | None,
    parameters: dict[str, str],
    output_format: str,
) -> int:
    """Fit a scene, or each scene of a findings file that has fit, and compare them.

    Exits 3 if --prove cannot close the gap.
    """
    from rsacheck.files.reading.files import files_asked_for
    from rsacheck.files.writing import fitted_entries, fitted_scene_yaml
    from rsacheck.interfaces.api.fits import scenes_to_fit
    from rsacheck.interfaces.api.scenes import origin_of
    from rsacheck.output import figures
    from rsacheck.output.fits import data, latex, plots, tables
    from rsacheck.output.saving import check_outputs, write_files
    from rsacheck.provers.checking.runs import split_target
    from rsacheck.provers.fitting.study import FitOptions, fit_scenes

    if more_columns and not by:
        raise click.UsageError(f"fit takes one file, but {more_columns[0]} follows it")
    if draws and not posterior:
        raise click.UsageError("--draws saves a posterior's draws, so it needs --posterior")
    plot_format = figures.format_of(plot) if plot else None
    path, name = split_target(target)
    with files_asked_for() as inputs:
        loaded, names = scenes_to_fit(origin_of(path), name)
    if save and len(names) > 1:
        raise InputError("--save is for one scene", hint=f"name it, as in {path}::{[*names][-1]}")
    check_outputs(
        [*filter(None, (save, predictions, draws, plot))],
        inputs,
        [plot] + [save, predictions, draws] * force,
    )
    settings, columns = loaded.settings(parameters), (*by, *more_columns) if by or plot else None
    with progress_bar() as progress:
        options = FitOptions(
            starts, prove, posterior, bool(predictions), columns, timeout, progress
        )
        found = fit_scenes(loaded.ladder, names, settings, options)
    formats = {"json": data.as_json, "csv": data.as_csv, "latex": latex.as_latex}
    click.echo(formats.get(output_format, tables.as_text)(found))
    files: dict[Path, bytes] = {}
    if save:
        entries = fitted_entries(loaded.ladder.scenes[found[0].key].spec, found[0].settings)
        files[save] = fitted_scene_yaml(path, found[0].key, entries, save.parent).encode()
    if predictions:
        files[predictions] = data.predictions_csv(found).encode()
    if draws:
        files[draws] = data.draws_csv(found).encode()
    write_files(files, force)
    if plot and plot_format:
        write_files({plot: figures.encoded(plots.figure(found), plot_format)}, replace=True)
    return 3 if prove and not all(each.is_proved for each in found) else 0
