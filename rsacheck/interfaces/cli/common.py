"""What the commands share: options, errors, progress and output."""

from __future__ import annotations

import functools
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rsacheck import limits
from rsacheck.base.errors import InputError, LimitReached, Notice, Undecided
from rsacheck.output.progress import progress_bar as progress_bar

if TYPE_CHECKING:
    from rsacheck.base.running.cluster import Cluster

Command = Callable[..., Any]


def assignments(
    context: click.Context, option: click.Parameter, given: Iterable[str]
) -> dict[str, str]:
    result: dict[str, str] = {}
    for assignment in given:
        name, sign, value = (part.strip() for part in assignment.partition("="))
        if not sign or name in result:
            raise click.BadParameter(f"write NAME=VALUE, once for each name, not {assignment!r}")
        result[name] = value
    return result


with_option = click.option(
    "--with",
    "parameters",
    multiple=True,
    metavar="NAME=VALUE",
    callback=assignments,
    help="Set a parameter.",
)


def positive(context: click.Context, option: click.Parameter, value: float | None) -> float | None:
    if value is not None and not value > 0:  # unlike a FloatRange, this refuses nan too
        raise click.BadParameter("it must be a positive number")
    return value


keyword_option = click.option(
    "-k", "keyword", metavar="TEXT", help="Only the findings with this in their name."
)
jobs_option = click.option(
    "--jobs", "-j", type=click.IntRange(1, 256), help="How many processes to use."
)
cluster_option = click.option(
    "--cluster", "address", metavar="ADDRESS", help="Send the work to this Dask scheduler."
)
timeout_option = click.option(
    "--timeout",
    type=float,
    callback=positive,
    metavar="SECONDS",
    help="For each finding.",
)


@contextmanager
def workers_at(
    address: str | None, jobs: int | None
) -> Iterator[tuple[Cluster | None, int | None]]:
    """The cluster that `--cluster` names, and the jobs: by default, one for each of its workers."""
    if address is None:
        yield None, jobs
        return
    from rsacheck.base.running.cluster import connected

    with connected(address) as cluster:
        yield cluster, jobs or cluster.size


def format_option(*choices: str) -> Callable[[Command], Command]:
    choice = click.Choice(["text", *choices])
    return click.option(
        "--format", "output_format", type=choice, default="text", help="The output's format."
    )


def command(name: str) -> Callable[[Command], click.Command]:
    """A command whose function returns the exit status. Bad input never shows a traceback."""

    def decorate(function: Command) -> click.Command:
        @functools.wraps(function)
        def run(limit: dict[str, str], **options: Any) -> None:
            try:
                with (
                    notices_printed(),
                    limits.raised(**{key: _number(value) for key, value in limit.items()}),
                ):
                    status = function(**options) or 0
            except InputError as error:
                status = _refuse(error, options, 2)
            except (Undecided, LimitReached) as undecided:
                status = _refuse(InputError(f"unknown: {undecided}"), options, 3)
            except MemoryError:
                status = _refuse(InputError("unknown: this machine ran out of memory"), options, 3)
            raise click.exceptions.Exit(status)

        limit_help = f"Raise a limit: {', '.join(limits.LIMIT_NAMES)}."
        option = click.option(
            "--limit", multiple=True, metavar="NAME=N", callback=assignments, help=limit_help
        )
        return option(click.command(name)(run))

    return decorate


@contextmanager
def notices_printed() -> Iterator[None]:
    """Prints each `Notice` as a plain line, once, as soon as it is met."""
    usual = warnings.showwarning

    def show(message: Warning | str, category: type[Warning], *place: Any, **more: Any) -> None:
        if not issubclass(category, Notice):
            return usual(message, category, *place, **more)
        return click.echo(f"note: {''.join(filter(str.isprintable, str(message)))}", err=True)

    with warnings.catch_warnings():
        warnings.simplefilter("default", Notice)
        warnings.showwarning = show
        yield


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise InputError(f"a limit must be a number, not {text!r}") from None


def _refuse(error: InputError, options: dict[str, Any], status: int) -> int:
    from rsacheck.output import json_format, text
    from rsacheck.provers.results import ReportedError

    problem = ReportedError.of(error)
    if options.get("output_format") == "json":
        click.echo(json_format.dumps({"version": 1, "errors": [json_format.problem(problem)]}))
    click.echo("\n".join(text.problem_lines(problem)) if status == 2 else problem.message, err=True)
    return status


def write_file(path: Path, content: bytes, replace: bool) -> None:
    from rsacheck.output.saving import write_files

    write_files({path: content}, replace)


def print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        click.echo(line)
