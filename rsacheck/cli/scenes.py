"""`rsacheck eval` and `rsacheck show`."""

from __future__ import annotations

import click

from rsacheck.cli.common import command, format_option, print_lines, with_option


@command("eval")
@click.argument("scene")
@click.argument("expression")
@with_option
@format_option("json", "csv", "latex")
def evaluate(scene: str, expression: str, parameters: dict[str, str], output_format: str) -> None:
    """Print one value or distribution, such as 'S1(* | R1)'."""
    from rsacheck.api import load_scene
    from rsacheck.output.values import FORMATS

    click.echo(FORMATS[output_format](load_scene(scene).value(expression, parameters)))


# So that an expression may start with a minus sign.
evaluate.context_settings["ignore_unknown_options"] = True


@command("show")
@click.argument("scene")
@with_option
@click.option("--agent", "agents", multiple=True, metavar="NAME", help="Only this agent's table.")
def show(scene: str, parameters: dict[str, str], agents: tuple[str, ...]) -> None:
    """Print a scene's equations, its agents' tables and its word-by-word tree."""
    from rsacheck.api import load_scene
    from rsacheck.checking.overview import overviews
    from rsacheck.limits import clock
    from rsacheck.output.overview import overview_lines

    loaded = load_scene(scene)
    with clock.running():
        for name, overview in overviews(loaded.ladder, loaded.settings(parameters)):
            print_lines([click.style(f"\n== {name} ==", bold=True)] if name else [])
            print_lines(overview_lines(overview, agents))
