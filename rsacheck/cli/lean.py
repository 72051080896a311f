"""`rsacheck lean`."""

from __future__ import annotations

from pathlib import Path

import click

from rsacheck.cli.common import (
    command,
    keyword_option,
    print_lines,
    progress_bar,
    timeout_option,
    write_file,
)
from rsacheck.errors import InputError


@command("lean")
@click.argument("paths", nargs=-1, required=True)
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(path_type=Path),
    metavar="FILE.lean",
    help="The file to write.",
)
@keyword_option
@timeout_option
def lean(paths: tuple[str, ...], output: Path, keyword: str | None, timeout: float | None) -> int:
    """Write models and their findings as Lean 4 definitions and theorems.

    Each point claim with rational values becomes a theorem. The others are listed, with the
    reason. This does not need Lean; to run it too, use verify --lean.
    """
    from rsacheck.checking.runs import select
    from rsacheck.lean.document import document
    from rsacheck.lean.source import LeftOut, Names
    from rsacheck.lean.theorems import FileTheorems, require_point_claim
    from rsacheck.output.text import one_line, problem_lines
    from rsacheck.results import Verdict

    _require_replaceable(output)
    selections, problems = select(paths, keyword)
    namespaces, theorems, notes = Names(), [], []
    with progress_bar() as progress:
        for done, selection in enumerate(selections):
            checker = selection.checker
            translator = FileTheorems(checker, namespaces)
            for finding in selection.findings:
                progress(finding.name, done, len(selections))
                try:
                    require_point_claim(finding)
                    result = checker.check(finding, timeout)
                    if result.verdict == Verdict.ERROR and result.problem:
                        problems.append(result.problem)
                    theorems.append(translator.theorem(finding, result))
                except LeftOut as reason:
                    notes.append(f"left out {checker.file.path}::{finding.name}: {reason}")
    for problem in dict.fromkeys(problems):
        click.echo("\n".join(problem_lines(problem)), err=True)
    print_lines(map(one_line, notes))
    if not theorems:
        raise InputError(f"no finding could be translated, so {output} was not written")
    write_file(output, document(theorems, notes).encode(), replace=True)
    written = f"{len(theorems)} theorem{'s' * (len(theorems) > 1)}"
    click.echo(one_line(f"wrote {written} to {output}" + f"; {len(notes)} left out" * bool(notes)))
    return 2 if problems else 0


def _require_replaceable(output: Path) -> None:
    """Only an earlier export is replaced, so never an input, whatever its name or links."""
    from rsacheck.lean.document import is_export

    if output.suffix != ".lean":
        raise InputError(f"the output must be a .lean file, not {output}")
    try:
        if not output.exists():
            return
        if output.is_file():
            with output.open("rb") as file:
                if is_export(file.read(100)):
                    return
    except OSError as error:
        raise InputError(f"{output} cannot be written: {error.strerror}") from None
    raise InputError(
        f"{output} already exists, and rsacheck lean did not write it", hint="choose another name"
    )
