"""The `rsacheck` program."""

from __future__ import annotations

import gc
import io
import os
import sys

import click

from rsacheck import __version__
from rsacheck.cli import explore, findings, language_models, lean, mutate, project, scenes, verify

_INTERRUPTED, _PIPE_CLOSED, _FAULT = 130, 141, 4


class _Program(click.Group):
    def invoke(self, context: click.Context) -> object:
        """Click would turn these into status 1, which here means that a finding failed."""
        try:
            return super().invoke(context)
        except KeyboardInterrupt:
            click.echo("\ninterrupted", err=True)
            context.exit(_INTERRUPTED)
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            context.exit(_PIPE_CLOSED)
        except (click.ClickException, click.exceptions.Exit, click.Abort):
            raise
        except Exception:
            import traceback

            traceback.print_exc()
            click.echo(
                "This is a fault in rsacheck, not in your files. Please report it.", err=True
            )
            context.exit(_FAULT)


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
