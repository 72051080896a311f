"""The `rsacheck` program."""

from __future__ import annotations

import errno
import gc
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

import click

from rsacheck import __version__
from rsacheck.cli import explore, findings, language_models, lean, mutate, project, scenes, verify

_INTERRUPTED, _PIPE_CLOSED, _NOT_WRITTEN, _FAULT = 130, 141, 2, 4
_WRITE_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EBADF)


def _discard(stream: TextIO) -> None:
    """Or Python would try the write again as it exits, and report that too."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _last_words(message: str) -> None:
    try:
        click.echo(message, err=True)
    except OSError:
        _discard(sys.stderr)


@contextmanager
def _own_statuses() -> Iterator[None]:
    """Click would turn these into status 1, which here means that a finding failed."""
    try:
        yield
        return
    except (click.ClickException, click.exceptions.Exit, click.Abort):
        raise
    except KeyboardInterrupt:
        _last_words("\ninterrupted")
        status = _INTERRUPTED
    except BrokenPipeError:
        _discard(sys.stdout)
        status = _PIPE_CLOSED
    except Exception as error:
        if isinstance(error, OSError) and error.errno in _WRITE_ERRORS:
            _discard(sys.stdout)
            _last_words(
                f"error: {error.filename or 'the output'} cannot be written: {error.strerror}"
            )
            status = _NOT_WRITTEN
        else:
            import traceback

            fault = "This is a fault in rsacheck, not in your files. Please report it."
            _last_words(traceback.format_exc() + fault)
            status = _FAULT
    raise click.exceptions.Exit(status)


class _Program(click.Group):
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


for each in (
    verify.verify,
    verify.diff,
    verify.report,
    lean.lean,
    project.init,
    project.schema,
    scenes.evaluate,
    scenes.show,
    findings.explain,
    findings.region,
    explore.explore,
    mutate.mutate,
    language_models.surprisal,
    language_models.syntaxgym,
):
    program.add_command(each)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper) and isinstance(sys.stdout.buffer, io.RawIOBase):
        # Under PYTHONUNBUFFERED, a write that a full disk cuts short would raise nothing.
        sys.stdout = io.TextIOWrapper(io.BufferedWriter(sys.stdout.buffer))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # The limits bound every number already, and SymPy prints through Python's integers.
    sys.set_int_max_str_digits(0)
    # The memo tables only grow, so frequent collections would scan them for nothing.
    gc.set_threshold(200_000, 20, 20)
    # Starting threads for matrix products takes longer than they save, and `--jobs` has the cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # On a busy machine, torch's threads are ten times slower if they spin while they wait.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    try:
        program(prog_name="rsacheck")
    finally:
        gc.freeze()  # or the interpreter would scan them all once more as it exits
