"""One side of a comparison: its findings, each with what it states and what it rests on."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from rsacheck.files.reading.findings import FindingsFile
from rsacheck.provers.checking import runs
from rsacheck.provers.checking.measurements import neural_models
from rsacheck.provers.results import FindingResult, ReportedError, Verdict
from rsacheck.tools.revisions.statements import Statement

Target: TypeAlias = tuple[str, str | None]  # a path, and perhaps a finding's name


@dataclass
class Checked:
    result: FindingResult
    statement: Statement
    unseen: list[str]  # its inputs whose content on this side is not known
    neural: bool

    @property
    def matches(self) -> set[str]:
        """The files that its tables' patterns found."""
        tables = (each for spec in self.statement.scenes.values() for each in spec.data.values())
        return {os.path.normpath(file) for table in tables for file in table.matches}

    @property
    def in_doubt(self) -> bool:
        """Whether the verdict is in doubt. An error may be this machine's (a neural model) or this
        version's, as with a scene that an earlier one could read.
        """
        verdict = self.result.verdict
        if self.unseen or (verdict == Verdict.ERROR and (self.neural or not self.statement.whole)):
            return True
        return verdict == Verdict.UNKNOWN and not self.result.surprising


@dataclass
class Side:
    findings: list[Checked]
    unreadable: list[ReportedError]  # files that gave no findings
    errors: list[ReportedError]  # those, and the scenes'

    @property
    def problems(self) -> list[ReportedError]:
        own = filter(None, (each.result.problem for each in self.findings))
        return list(dict.fromkeys([*self.errors, *own]))


def check_side(
    targets: Sequence[Target],
    options: runs.RunOptions,
    is_seen: Callable[[Path], bool] = lambda path: True,
) -> Side:
    """Checks one side. A folder or name may have no findings, since they may have been deleted."""
    selections, unreadable = runs.select(dict.fromkeys(p for p, _ in targets), may_be_empty=True)
    if any(name is not None for _, name in targets):
        _keep_named(selections, targets)
    parts = {}
    for selection in selections:
        file = selection.checker.file
        unseen = [_shown(path) for path in _inputs(file) if not is_seen(path)]
        neural = bool(neural_models(file))
        for finding in selection.findings:
            parts[str(file.path), finding.name] = Statement.of(finding, file), unseen, neural
    report = runs.results(selections, list(unreadable), options)
    findings = [Checked(each, *parts[each.file, each.name]) for each in report.findings]
    return Side(findings, unreadable, report.errors)


def _inputs(file: FindingsFile) -> list[Path]:
    folders = (model.checkpoint.folder for model in neural_models(file))
    return list(dict.fromkeys([file.path, *file.inputs, *map(Path, filter(None, folders))]))


def _shown(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def places(file: str | Path) -> set[Path]:
    """The paths by which a target may name this file."""
    ends = Path(os.path.abspath(file)), Path(os.path.realpath(file))
    return {place for end in ends for place in (end, *end.parents)}


def _keep_named(selections: list[runs.Selection], targets: Sequence[Target]) -> None:
    wanted: dict[Path, set[str | None]] = defaultdict(set)
    for path, name in targets:
        for place in (os.path.abspath(path), os.path.realpath(path)):
            wanted[Path(place)].add(name)
    for selection in selections:
        names = {name for place in places(selection.checker.file.path) for name in wanted[place]}
        if names and None not in names:
            selection.findings = [each for each in selection.findings if each.name in names]
    selections[:] = [selection for selection in selections if selection.findings]
