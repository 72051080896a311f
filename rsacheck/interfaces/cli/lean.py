"""`rsacheck lean`."""

from __future__ import annotations

from pathlib import Path

import click

from rsacheck.base.errors import InputError
from rsacheck.interfaces.cli.common import (
    command,
    keyword_option,
    print_lines,
    progress_bar,
    timeout_option,
    write_file,
)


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

    A claim at a point becomes a theorem. Those that are left out are listed, with the
    reason. This does not need Lean; to run it too, use verify --lean.
    """
    from rsacheck.output.saving import check_outputs
    from rsacheck.output.text import one_line, problem_lines
    from rsacheck.provers.checking.runs import select
    from rsacheck.provers.results import Verdict
    from rsacheck.tools.lean.document import export
    from rsacheck.tools.lean.source import LeftOut, Names
    from rsacheck.tools.lean.theorems import TheoremGroup, require_point_claim, translate

    _require_replaceable(output)
    check_outputs([output], (), [output])
    selections, problems = select(paths, keyword)
    namespaces, groups, notes = Names(), list[TheoremGroup](), []
    with progress_bar() as progress:
        for done, selection in enumerate(selections):
            checker, decided, left_out = selection.checker, [], {}
            for finding in selection.findings:
                progress(finding.name, done, len(selections))
                try:
                    require_point_claim(finding)
                except LeftOut as reason:
                    left_out[finding.name] = str(reason)
                    continue
                result = checker.check(finding, timeout)
                if result.verdict == Verdict.ERROR and result.problem:
                    problems.append(result.problem)
                decided.append((finding, result))
            path = checker.file.path
            translation = translate(checker, decided, namespaces.of(checker, path.name))
            groups += translation.groups
            left_out |= translation.left_out
            names = (each.name for each in selection.findings if each.name in left_out)
            notes += [f"left out {path}::{name}: {left_out[name]}" for name in names]
    count = sum(len(group.theorems) for group in groups)
    for problem in dict.fromkeys(problems):
        click.echo("\n".join(problem_lines(problem)), err=True)
    print_lines(map(one_line, notes))
    if not count:
        raise InputError(f"no finding could be translated, so {output} was not written")
    write_file(output, export(groups, notes).encode(), replace=True)
    written = f"{count} theorem{'s' * (count > 1)}"
    click.echo(one_line(f"wrote {written} to {output}" + f"; {len(notes)} left out" * bool(notes)))
    return 2 if problems else 0


def _require_replaceable(output: Path) -> None:
    """Only an earlier export is replaced, so never an input, whatever its name or links."""
    from rsacheck.tools.lean.document import is_export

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
