"""A run over files and folders: which findings it covers, and its report."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from rsacheck.checking.findings import FileChecker
from rsacheck.checking.outcomes import Progress, no_progress
from rsacheck.checking.results import Problem, Report
from rsacheck.errors import InputError, Span, did_you_mean
from rsacheck.model.findings import Finding
from rsacheck.reading.findings import NotFindings, read_findings_file


@dataclass
class Selection:
    """The findings chosen from one file."""

    checker: FileChecker
    findings: list[Finding]


def split_target(target: str) -> tuple[Path, str | None]:
    """`FILE::NAME`. The name may hold `::` too."""
    if os.path.exists(target) or "::" not in target:
        return Path(target), None
    file, _, name = target.partition("::")
    return Path(file), name


def yaml_files(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename} cannot be read: {error.strerror}", Span(str(folder)))

    visited = set()
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        visited.add(os.path.realpath(parent))
        visible = (name for name in folders if not name.startswith("."))
        folders[:] = sorted(n for n in visible if os.path.realpath(Path(parent, n)) not in visited)
        for name in sorted(names):
            if name.lower().endswith((".yaml", ".yml")) and not name.startswith("."):
                yield Path(parent, name)


def select(
    targets: Iterable[str], keyword: str | None = None
) -> tuple[list[Selection], list[Problem]]:
    selections: dict[str, Selection] = {}
    problems: list[Problem] = []

    def add(path: Path, name: str | None) -> None:
        known = selections.get(os.path.realpath(path))
        selection = known or Selection(FileChecker(read_findings_file(path)), [])
        findings = selection.checker.file.findings
        if name is not None and all(finding.name != name for finding in findings):
            hint = did_you_mean(name, (finding.name for finding in findings))
            raise InputError(f'there is no finding called "{name}"', Span(str(path)), hint)
        chosen = {finding.name for finding in selection.findings}
        selection.findings = [
            finding
            for finding in findings
            if finding.name in chosen
            or (name in (None, finding.name) and (keyword or "").lower() in finding.name.lower())
        ]
        selections[os.path.realpath(path)] = selection

    for target in targets:
        root, name = split_target(target)
        in_folder = os.path.isdir(root) and name is None
        try:
            paths = list(yaml_files(root)) if in_folder else [root]
        except InputError as error:
            problems.append(Problem.of(error))
            continue
        found = False
        for path in paths:
            try:
                add(path, name)
            except InputError as error:
                if in_folder and isinstance(error, NotFindings):
                    continue
                problems.append(Problem.of(error, Span(str(path))))
            found = True
        if not found:
            problems.append(Problem("this folder has no findings files", Span(str(root))))
    chosen = [selection for selection in selections.values() if selection.findings]
    if not chosen and not problems:
        problems.append(Problem(f'no findings have "{keyword}" in their name', None))
    return chosen, list(dict.fromkeys(problems))


def select_one(target: str) -> tuple[FileChecker, Finding]:
    path, name = split_target(target)
    file = read_findings_file(path)
    names = [finding.name for finding in file.findings]
    if name is None and len(names) > 1:
        raise InputError("name one finding", Span(str(path)), f"as in {path}::{names[0]}")
    if name is not None and name not in names:
        message = f'there is no finding called "{name}"'
        raise InputError(message, Span(str(path)), did_you_mean(name, names))
    finding = file.findings[names.index(name or names[0])]
    if finding.error:
        raise finding.error
    return FileChecker(file), finding


def verify(
    targets: Iterable[str],
    keyword: str | None = None,
    timeout: float | None = None,
    progress: Progress = no_progress,
    search_jobs: int = 1,
) -> Report:
    selections, problems = select(targets, keyword)
    report = Report([], problems)
    total = sum(len(selection.findings) for selection in selections)
    while selections:
        selection = selections.pop(0)  # so that a finished file's memory is freed
        selection.checker.jobs, selection.checker.progress = search_jobs, progress
        for finding in selection.findings:
            progress(finding.name, len(report.findings), total)
            report.findings.append(selection.checker.check(finding, timeout))
        report.errors += [p for p in selection.checker.problems() if p not in report.errors]
    return report
