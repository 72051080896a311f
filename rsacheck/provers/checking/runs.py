"""A run over files and folders: which findings it covers, and its report."""

from __future__ import annotations

import itertools
import math
import os
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from rsacheck.base.caching import by_identity
from rsacheck.base.errors import InputError, Span, did_you_mean
from rsacheck.base.running.workers import core_count, in_parallel
from rsacheck.files.reading.disk import DiskCopy
from rsacheck.files.reading.findings import NoFindings, NotFindings, read_findings_file
from rsacheck.language.model.findings import Finding
from rsacheck.provers.checking.discovery import yaml_files
from rsacheck.provers.checking.findings import FileChecker
from rsacheck.provers.checking.measurements import neural_models
from rsacheck.provers.checking.outcomes import Progress, no_progress
from rsacheck.provers.results import ReportedError, RunReport, Verdict

if TYPE_CHECKING:
    from rsacheck.base.running.cluster import Cluster


@by_identity
class Selection:
    """The findings chosen from one file."""

    checker: FileChecker
    findings: list[Finding]


def split_target(target: str) -> tuple[Path, str | None]:
    """Splits `FILE::NAME` into a path and a finding's name, which may hold `::` too."""
    if os.path.exists(target) or "::" not in target:
        return Path(target), None
    file, _, name = target.partition("::")
    return Path(file), name


def _named(findings: list[Finding], name: str, path: Path) -> Finding:
    for finding in findings:
        if finding.name == name:
            return finding
    hint = did_you_mean(name, (finding.name for finding in findings))
    raise InputError(f'there is no finding called "{name}"', Span(str(path)), hint)


def select(
    targets: Iterable[str], keyword: str | None = None, may_be_empty: bool = False
) -> tuple[list[Selection], list[ReportedError]]:
    selections: dict[str, Selection] = {}
    problems: list[ReportedError] = []

    def add(path: Path, name: str | None) -> None:
        known = selections.get(os.path.realpath(path))
        selection = known or Selection(FileChecker(read_findings_file(path)), [])
        findings = selection.checker.file.findings
        if name is not None:
            _named(findings, name, path)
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
            problems.append(ReportedError.of(error))
            continue
        found = False
        for path in paths:
            try:
                add(path, name)
            except InputError as error:
                passed_over = in_folder and isinstance(error, NotFindings)
                if passed_over or (may_be_empty and isinstance(error, NoFindings)):
                    continue
                problems.append(ReportedError.of(error, Span(str(path))))
            found = True
        if not found and not may_be_empty:
            problems.append(ReportedError("this folder has no findings files", Span(str(root))))
    chosen = [selection for selection in selections.values() if selection.findings]
    if not chosen and not problems and not may_be_empty:
        problems.append(ReportedError(f'no findings have "{keyword}" in their name', None))
    return chosen, list(dict.fromkeys(problems))


def select_in_folder(path: Path) -> tuple[list[Selection], list[ReportedError]]:
    """One file, as `select` takes it when it comes upon it in a folder."""
    try:
        file = read_findings_file(path)
    except NotFindings:
        return [], []
    except InputError as error:
        return [], [ReportedError.of(error, Span(str(path)))]
    return [Selection(FileChecker(file), file.findings)], []


def select_one(target: str, checker: FileChecker | None = None) -> tuple[FileChecker, Finding]:
    """The one finding that a target names. `checker` is its file's, if that has been read."""
    path, name = split_target(target)
    checker = checker or FileChecker(read_findings_file(path))
    file = checker.file
    first, *others = file.findings
    if name is None and others:
        raise InputError("name one finding", Span(str(path)), f"as in {path}::{first.name}")
    finding = first if name is None else _named(file.findings, name, path)
    if finding.error:
        raise finding.error
    return checker, finding


@by_identity
class RunOptions:
    timeout: float | None = None
    jobs: int | None = 1  # None: one process, but all cores for a long search of scenes
    strict: bool = False
    progress: Progress = no_progress
    cluster: Cluster | None = None


@by_identity
class _Share:
    """Some of one file's findings, for a worker."""

    path: Path
    disk: DiskCopy
    names: tuple[str, ...]
    timeout: float | None


@lru_cache(maxsize=1)
def _reloaded(path: Path, disk: DiskCopy) -> FileChecker:
    with disk.in_place_of_disk():
        return FileChecker(read_findings_file(path))


def _in_worker(share: _Share) -> RunReport:
    with share.disk.in_place_of_disk():  # a counterexample names the files of its scene
        return _reloaded(share.path, share.disk).report_on(share.names, share.timeout)


def _shares(selection: Selection, count: int, timeout: float | None) -> list[_Share]:
    file, names = selection.checker.file, tuple(finding.name for finding in selection.findings)
    size = math.ceil(len(names) / count) or 1
    parts = (names[start : start + size] for start in range(0, len(names), size))
    return [_Share(file.path, file.disk, part, timeout) for part in parts]


def _in_workers(selections: list[Selection], options: RunOptions, jobs: int) -> Iterator[RunReport]:
    """A file's findings share their work, so it is split only if there are too few files."""
    count = math.ceil(jobs / len(selections))
    shares = {
        each: _shares(each, count, options.timeout)
        for each in selections
        if not (options.cluster and neural_models(each.checker.file))  # weights do not travel
    }
    tasks = [share for of_file in shares.values() for share in of_file]
    with closing(in_parallel(_in_worker, tasks, min(jobs, len(tasks)), options.cluster)) as reports:
        for each in selections:
            if each in shares:
                yield from itertools.islice(reports, len(shares[each]))
            else:
                yield from _here([each], options)


def _here(selections: list[Selection], options: RunOptions) -> Iterator[RunReport]:
    while selections:
        selection = selections.pop(0)  # so that a finished file's memory is freed
        checker = selection.checker
        checker.jobs, checker.progress = options.jobs or core_count(), options.progress
        checker.cluster = options.cluster
        for finding in selection.findings:
            yield RunReport([checker.check(finding, options.timeout)])
        yield RunReport([], checker.problems())


def check(
    selections: list[Selection], problems: list[ReportedError], options: RunOptions
) -> RunReport:
    report = results(selections, problems, options)
    report.explain_if_all_skipped()
    return report


def results(
    selections: list[Selection], problems: list[ReportedError], options: RunOptions
) -> RunReport:
    report = RunReport([], problems)
    names = [finding.name for selection in selections for finding in selection.findings]
    jobs = options.jobs or 1
    spread = (jobs > 1 or options.cluster is not None) and len(names) > 1
    for part in _in_workers(selections, options, jobs) if spread else _here(selections, options):
        report.findings += part.findings
        report.errors += [problem for problem in part.errors if problem not in report.errors]
        if len(report.findings) < len(names):
            options.progress(names[len(report.findings)], len(report.findings), len(names))
    for finding in report.findings:
        if options.strict and finding.verdict == Verdict.SKIPPED:
            finding.ok = False
    return report
