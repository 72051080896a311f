"""`rsacheck eval` and `rsacheck show`."""

from __future__ import annotations

import click

from rsacheck.base.running.clock import clock
from rsacheck.interfaces.cli.common import command, format_option, print_lines, with_option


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
    from rsacheck.interfaces.api import scenes
    from rsacheck.language.syntax.parser import parse
    from rsacheck.language.syntax.source import standalone
    from rsacheck.output.values import FORMATS

    loaded = scenes.loaded(scenes.origin_of(scene), [parse(standalone(expression))])
    if not symbolic:
        click.echo(FORMATS[output_format](loaded.value(expression, parameters)))
        return
    from rsacheck.base.values.intervals import describe_box
    from rsacheck.output.closed_forms import render
    from rsacheck.tools.explaining.closed_forms import closed_form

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
@format_option("latex")
def show(
    scene: str, parameters: dict[str, str], agents: tuple[str, ...], output_format: str
) -> None:
    """Print a scene's equations, its agents' tables and its word-by-word tree."""
    from rsacheck.interfaces.api.scenes import load_scene
    from rsacheck.output.latex import scenes as latex
    from rsacheck.output.overview import overview_lines
    from rsacheck.tools.explaining.overview import overviews

    loaded = load_scene(scene)
    with clock.running():
        for name, overview in overviews(loaded.ladder, loaded.settings(parameters)):
            if output_format == "latex":
                click.echo(latex.scene(name, overview, agents) + "\n")
                continue
            print_lines([click.style(f"\n== {name} ==", bold=True)] if name else [])
            print_lines(overview_lines(overview, agents))
