"""`rsacheck surprisal` and `rsacheck syntaxgym`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial, reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rsacheck.base.errors import InputError, Span, did_you_mean
from rsacheck.base.running.clock import clock
from rsacheck.interfaces.cli.common import (
    Command,
    command,
    format_option,
    print_lines,
    progress_bar,
)

if TYPE_CHECKING:
    from rsacheck.language.model.scenes import LanguageModel
    from rsacheck.language_models.settings import Provenance

_MODEL_OPTIONS = (
    click.option(
        "--model", "name", metavar="NAME", help="A hub name, a folder, or a scene's model."
    ),
    click.option(
        "--scene", metavar="FILE", help="Take the model from this scene or findings file."
    ),
    click.option("--no-bos", is_flag=True, help="Put no beginning-of-text token before the text."),
    click.option("--revision", help="A branch, tag or commit of a model on the hub."),
    click.option("--device", help="Such as cpu (the default), cuda or mps."),
)


def _with_a_model(function: Command) -> Command:
    return reduce(lambda inner, option: option(inner), reversed(_MODEL_OPTIONS), function)


@command("surprisal")
@click.argument("text", required=False)
@_with_a_model
@click.option("--word-boundary", is_flag=True, help="Apply the trailing-space correction.")
@click.option(
    "--stride", type=click.IntRange(1), help="Score a long text in windows this far apart."
)
@click.option(
    "--table", type=click.Path(path_type=Path), help="Add a column of bits to this table."
)
@click.option("--word", metavar="COLUMN", help="The table has a word in each row.")
@click.option("--group", multiple=True, metavar="COLUMN", help="Rows alike in these are one text.")
@click.option("--text", "text_column", metavar="COLUMN", help="The table has a text in each row.")
@click.option("--column", metavar="NAME", help="The new column's name, in place of bits.")
@format_option("json", "csv")
def surprisal(
    text: str | None,
    table: Path | None,
    word: str | None,
    group: tuple[str, ...],
    text_column: str | None,
    column: str | None,
    output_format: str,
    **choice: Any,
) -> None:
    """Print the bits of each word and token of a text, or of each row of a table."""
    if (text is None) == (table is None):
        raise InputError("give either a text or a --table")
    if text is not None:
        if word or group or text_column or column or output_format == "csv":
            raise InputError("--word, --group, --text, --column and --format csv are for a --table")
        _print_profile(text, _model(**choice), output_format)
    elif table is not None:
        source = word or text_column
        if not source or (text_column and (word or group)):
            hint = "for a word in each row, --word COLUMN and any --group; else --text COLUMN"
            raise InputError("say in one way where the table's text is", hint=hint)
        groups = group if word else None
        _print_table(table, source, groups, column or "bits", _model(**choice), output_format)


def _print_table(
    path: Path,
    source: str,
    groups: Sequence[str] | None,
    name: str,
    model: LanguageModel,
    output_format: str,
) -> None:
    from rsacheck.files.reading.tables.as_written import read_as_written
    from rsacheck.output import json_format, table_bits
    from rsacheck.tools.explaining.table_bits import bits_of_rows

    table = read_as_written(path, [source])
    if name in table.names:
        hint = "name the new one with --column"
        raise InputError(f'this table already has a column "{name}"', Span(table.file), hint)
    with progress_bar() as progress:
        bits = bits_of_rows(table, source, groups, model, progress)
    if output_format == "json":
        click.echo(json_format.dumps(table_bits.table_json(table, name, bits, _described(model))))
    elif output_format == "csv":
        for line in table_bits.csv_lines(table, name, bits):
            click.echo(line, color=True)  # or click would strip what looks like a colour
    else:
        print_lines(table_bits.text_lines(table, name, bits, _described(model)))


def _print_profile(text: str, model: LanguageModel, output_format: str) -> None:
    import unicodedata

    from rsacheck.output import json_format, profiles
    from rsacheck.tools.explaining.profiles import profile

    with clock.running():
        found = profile(model, unicodedata.normalize("NFC", text))
    if output_format == "json":
        click.echo(json_format.dumps(profiles.profile_json(found)))
    else:
        print_lines(profiles.profile_lines(found))


@command("syntaxgym")
@click.argument("files", nargs=-1, required=True, metavar="SUITE.json...")
@_with_a_model
@click.option("--failures", is_flag=True, help="Show each failing item's sentences and bits.")
@format_option("json")
def syntaxgym(files: tuple[str, ...], failures: bool, output_format: str, **choice: Any) -> int:
    """Print a language model's accuracy on SyntaxGym suites.

    Exits 0 whatever the accuracy, and 2 if a suite or the model cannot be used.
    """
    from rsacheck.output import json_format, text
    from rsacheck.output.syntaxgym import suite_lines, suites_json
    from rsacheck.provers.results import ReportedError
    from rsacheck.tools.syntaxgym.scoring import run_suite
    from rsacheck.tools.syntaxgym.suites import read_suite

    model = _model(**choice)
    suites, results, problems = [], [], []
    for file in files:
        try:
            suites.append(read_suite(Path(file)))
        except InputError as error:
            problems.append(ReportedError.of(error))
    provenance = _described(model) if suites else None
    with progress_bar() as progress:
        for suite in suites:
            try:
                results.append(run_suite(suite, model, partial(progress, suite.name)))
            except InputError as error:
                problems.append(ReportedError.of(error, Span(suite.file)))
    if output_format == "json":
        click.echo(json_format.dumps(suites_json(results, provenance, problems)))
    elif results and provenance:
        print_lines(suite_lines(results, provenance, failures))
    for problem in problems:
        click.echo("\n".join(text.problem_lines(problem)), err=True)
    return 2 if problems else 0


def _model(
    name: str | None,
    scene: str | None,
    no_bos: bool,
    revision: str | None,
    device: str | None,
    word_boundary: bool = False,
    stride: int | None = None,
) -> LanguageModel:
    from rsacheck.language_models.neural import NeuralModel
    from rsacheck.language_models.settings import find_checkpoint

    if scene:
        if revision or device:
            raise InputError("with --scene, the revision and the device are the scene's own")
        model = _of_scene(scene, name)
    elif name:
        model = NeuralModel(find_checkpoint(name, Path(name), revision, device))
    else:
        hint = "add --model openai-community/gpt2, or --scene FILE"
        raise InputError("no model is named", hint=hint)
    if not isinstance(model, NeuralModel):
        if no_bos or word_boundary or stride:
            options = "--no-bos, --stride and --word-boundary"
            raise InputError(f"{options} are for neural models, and this is exact")
        return model
    own = model.reading
    changed = replace(
        own,
        bos=not no_bos and own.bos,
        stride=stride or own.stride,
        word_boundary=word_boundary or own.word_boundary,
    )
    return NeuralModel(model.checkpoint, changed, model.place)


def _described(model: LanguageModel) -> Provenance | str:
    from rsacheck.language_models.neural import NeuralModel

    return model.provenance() if isinstance(model, NeuralModel) else str(model)


def _of_scene(file: str, name: str | None) -> LanguageModel:
    from rsacheck.interfaces.api.scenes import load_scene
    from rsacheck.language.model.scenes import qualified_name

    models = {
        qualified_name(key, own): model
        for key, scene in load_scene(file).ladder.scenes.items()
        for own, model in scene.spec.language_models.items()
    }
    matches = [full for full in models if name in (None, full, full.rpartition(".")[2])]
    if len(matches) == 1:
        return models[matches[0]]
    if not models:
        raise InputError("this scene has no language model", Span(file))
    choice = f"choose one with --model: {', '.join(matches or models)}"
    if matches:
        raise InputError("this file has several language models", Span(file), choice)
    hint = did_you_mean(name or "", models) or choice
    raise InputError(f'this scene has no language model called "{name}"', Span(file), hint)
