"""`rsacheck eval` and `rsacheck show`."""

from __future__ import annotations

import click

from rsacheck.cli.common import command, format_option, print_lines, with_option
from rsacheck.running.clock import clock


@command("eval")
@click.argument("scene")
@click.argument("expression")
@with_option
@click.option(
    "--symbolic", multiple=True, metavar="NAME|RANGE", help="Keep a parameter as a symbol."
)
@format_option("json", "csv", "latex")
def evaluate(
    scene: str,
    expression: str,
    parameters: dict[str, str],
    symbolic: tuple[str, ...],
    output_format: str,
) -> None:
    """Print one value or distribution, such as 'S1(* | R1)'."""
    from rsacheck.api import scenes
    from rsacheck.output.values import FORMATS
    from rsacheck.syntax.parser import parse
    from rsacheck.syntax.source import standalone

    loaded = scenes.loaded(scenes.origin_of(scene), [parse(standalone(expression))])
    if not symbolic:
        click.echo(FORMATS[output_format](loaded.value(expression, parameters)))
        return
    from rsacheck.explaining.closed_forms import closed_form
    from rsacheck.output.closed_forms import render
    from rsacheck.values.intervals import describe_box

    with clock.running():
        form = closed_form(
            loaded.ladder, loaded.parse(expression), loaded.settings(parameters), symbolic
        )
    click.echo(render(form, output_format))
    if output_format != "json":
        click.echo(f"valid for {describe_box(form.box)}", err=True)


# So that an expression may start with a minus sign.
evaluate.context_settings["ignore_unknown_options"] = True


@command("show")
@click.argument("scene")
@with_option
@click.option("--agent", "agents", multiple=True, metavar="NAME", help="Only this agent's table.")
def show(scene: str, parameters: dict[str, str], agents: tuple[str, ...]) -> None:
    """Print a scene's equations, its agents' tables and its word-by-word tree."""
    from rsacheck.api.scenes import load_scene
    from rsacheck.explaining.overview import overviews
    from rsacheck.output.overview import overview_lines

    loaded = load_scene(scene)
    with clock.running():
        for name, overview in overviews(loaded.ladder, loaded.settings(parameters)):
            print_lines([click.style(f"\n== {name} ==", bold=True)] if name else [])
            print_lines(overview_lines(overview, agents))
