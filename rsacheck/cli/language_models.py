"""`rsacheck surprisal` and `rsacheck syntaxgym`."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rsacheck.cli.common import command, format_option, print_lines, progress_bar
from rsacheck.errors import InputError, Span, did_you_mean
from rsacheck.limits import clock

if TYPE_CHECKING:
    from rsacheck.language_models.neural import NeuralModel
    from rsacheck.model.scenes import LanguageModel

no_bos_option = click.option(
    "--no-bos", is_flag=True, help="Put no beginning-of-text token before the text."
)
revision_option = click.option("--revision", help="A branch, tag or commit of a model on the hub.")
device_option = click.option("--device", help="Such as cpu (the default), cuda or mps.")


@command("surprisal")
@click.argument("text")
@click.option("--model", "name", metavar="NAME", help="A hub name, a folder, or a scene's model.")
@click.option("--scene", metavar="FILE", help="Take the model from this scene or findings file.")
@no_bos_option
@click.option("--word-boundary", is_flag=True, help="Apply the trailing-space correction.")
@revision_option
@device_option
@format_option("json")
def surprisal(
    text: str,
    name: str | None,
    scene: str | None,
    no_bos: bool,
    word_boundary: bool,
    revision: str | None,
    device: str | None,
    output_format: str,
) -> None:
    """Print the bits of each word and token of a text."""
    import unicodedata

    from rsacheck.explaining.profiles import profile
    from rsacheck.language_models.neural import NeuralModel
    from rsacheck.output import json_format, profiles

    model: LanguageModel
    if scene:
        if revision or device:
            raise InputError("with --scene, the revision and the device are the scene's own")
        model = _of_scene(scene, name)
    elif name:
        model = _neural(name, revision, device)
    else:
        hint = "add --model openai-community/gpt2, or --scene FILE"
        raise InputError("no model is named", hint=hint)
    if isinstance(model, NeuralModel):
        model.bos &= not no_bos
        model.word_boundary |= word_boundary
    elif no_bos or word_boundary:
        raise InputError("--no-bos and --word-boundary are for neural models, and this is exact")
    with clock.running():
        found = profile(model, unicodedata.normalize("NFC", text))
    if output_format == "json":
        click.echo(json_format.dumps(profiles.profile_json(found)))
    else:
        print_lines(profiles.profile_lines(found))


@command("syntaxgym")
@click.argument("files", nargs=-1, required=True, metavar="SUITE.json...")
@click.option("--model", "name", required=True, metavar="NAME", help="A hub name or a folder.")
@no_bos_option
@click.option("--failures", is_flag=True, help="Show each failing item's sentences and bits.")
@revision_option
@device_option
@format_option("json")
def syntaxgym(
    files: tuple[str, ...],
    name: str,
    no_bos: bool,
    failures: bool,
    revision: str | None,
    device: str | None,
    output_format: str,
) -> int:
    """Print a neural model's accuracy on SyntaxGym suites.

    Exits 0 whatever the accuracy, and 2 if a suite or the model cannot be used.
    """
    from rsacheck.output import json_format, text
    from rsacheck.output.syntaxgym import suite_lines, suites_json
    from rsacheck.results import Problem
    from rsacheck.syntaxgym.scoring import run_suite
    from rsacheck.syntaxgym.suites import read_suite

    model = _neural(name, revision, device)
    model.bos = not no_bos
    suites, results, problems = [], [], []
    for file in files:
        try:
            suites.append(read_suite(Path(file)))
        except InputError as error:
            problems.append(Problem.of(error))
    provenance = model.provenance() if suites else None
    with progress_bar() as progress:
        for suite in suites:
            try:
                results.append(run_suite(suite, model, partial(progress, suite.name)))
            except InputError as error:
                problems.append(Problem.of(error, Span(suite.file)))
    if output_format == "json":
        click.echo(json_format.dumps(suites_json(results, provenance, problems)))
    elif results and provenance:
        print_lines(suite_lines(results, provenance, failures))
    for problem in problems:
        click.echo("\n".join(text.problem_lines(problem)), err=True)
    return 2 if problems else 0


def _neural(name: str, revision: str | None, device: str | None) -> NeuralModel:
    from rsacheck.language_models.neural import NeuralModel
    from rsacheck.language_models.settings import find_checkpoint

    return NeuralModel(find_checkpoint(name, Path(name), revision, device))


def _of_scene(file: str, name: str | None) -> LanguageModel:
    from rsacheck.api import load_scene

    models = {
        f"{key}.{own}" if key else own: model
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
