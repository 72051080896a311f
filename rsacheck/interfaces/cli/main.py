"""The `rsacheck` program."""

from __future__ import annotations

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import TextIO

import click

from rsacheck import __version__

# Each command's module and function. A run imports only its own.
_COMMANDS = {
    "diff": ("verify", "diff"),
    "eval": ("scenes", "evaluate"),
    "explain": ("findings", "explain"),
    "explore": ("explore", "explore"),
    "fit": ("fit", "fit"),
    "init": ("project", "init"),
    "lean": ("lean", "lean"),
    "library": ("project", "library"),
    "mutate": ("mutate", "mutate"),
    "region": ("findings", "region"),
    "report": ("verify", "report"),
    "schema": ("project", "schema"),
    "show": ("scenes", "show"),
    "surprisal": ("language_models", "surprisal"),
    "syntaxgym": ("language_models", "syntaxgym"),
    "verify": ("verify", "verify"),
}
_INTERRUPTED, _PIPE_CLOSED, _NOT_WRITTEN, _FAULT = 130, 141, 2, 4
_WRITE_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EBADF)


def _discard(stream: TextIO) -> None:
    """Sends a stream to the null device, or Python would retry the failed write as it exits."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _print_error(message: str) -> None:
    try:
        click.echo(message, err=True)
    except OSError:
        _discard(sys.stderr)


@contextmanager
def _own_statuses() -> Iterator[None]:
    """Gives interrupts and faults their own exit statuses, since 1 means that a finding failed."""
    try:
        yield
        return
    except (click.ClickException, click.exceptions.Exit, click.Abort):
        raise
    except KeyboardInterrupt:
        _print_error("\ninterrupted")
        status = _INTERRUPTED
    except BrokenPipeError:
        _discard(sys.stdout)
        status = _PIPE_CLOSED
    except Exception as error:
        if isinstance(error, OSError) and error.errno in _WRITE_ERRORS:
            _discard(sys.stdout)
            _print_error(
                f"error: {error.filename or 'the output'} cannot be written: {error.strerror}"
            )
            status = _NOT_WRITTEN
        else:
            import traceback

            fault = "This is a fault in rsacheck, not in your files. Please report it."
            _print_error(traceback.format_exc() + fault)
            status = _FAULT
    raise click.exceptions.Exit(status)


class _Program(click.Group):
    def list_commands(self, context: click.Context) -> list[str]:
        return [*_COMMANDS]

    def get_command(self, context: click.Context, name: str) -> click.Command | None:
        # After a slip, click suggests one of the commands that have been added.
        for module, function in [_COMMANDS[name]] if name in _COMMANDS else _COMMANDS.values():
            self.add_command(getattr(import_module(f"rsacheck.interfaces.cli.{module}"), function))
        return super().get_command(context, name)

    def parse_args(self, context: click.Context, args: list[str]) -> list[str]:
        if os.environ.get("NO_COLOR"):  # https://no-color.org: set, and not empty
            context.color = False
        with _own_statuses():  # --help and --version print from here
            return super().parse_args(context, args)

    def invoke(self, context: click.Context) -> object:
        with _own_statuses():
            return super().invoke(context)


@click.group(cls=_Program, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="rsacheck")
def program() -> None:
    """Prove or refute claims about Rational Speech Act models and word surprisal."""
