"""A run of `mutate`: check the findings as they are, draw the changes, and try each."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from rsacheck.base.running.clock import clock
from rsacheck.base.running.workers import core_count, in_parallel
from rsacheck.files.reading.disk import DiskCopy, real_path
from rsacheck.files.reading.files import reading_from
from rsacheck.files.reading.findings import read_findings_file
from rsacheck.limits import limits
from rsacheck.provers.checking.findings import FileChecker
from rsacheck.provers.checking.measurements import neural_models
from rsacheck.provers.checking.outcomes import Progress, no_progress
from rsacheck.provers.checking.runs import select
from rsacheck.provers.results import RunReport
from rsacheck.tools.mutation import trials
from rsacheck.tools.mutation.edits import Site
from rsacheck.tools.mutation.results import Campaign, can_catch
from rsacheck.tools.mutation.sampling import draw
from rsacheck.tools.mutation.sites import SceneSites
from rsacheck.tools.mutation.snapshots import Snapshot
from rsacheck.tools.mutation.trials import Trial

if TYPE_CHECKING:
    from rsacheck.base.running.cluster import Cluster

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")

# A change can make a model far slower, and one such mutant should not hold up the run.
_FEWEST_SECONDS = 30
_SLOWDOWN_ALLOWED = 10


@dataclass(frozen=True)
class MutateOptions:
    sample: int
    seed: int = 0
    jobs: int | None = None
    timeout: float | None = None
    keyword: str | None = None
    progress: Progress = no_progress
    cluster: Cluster | None = None


@dataclass(frozen=True)
class _Chosen:
    path: Path
    disk: DiskCopy
    names: frozenset[str]
    timeout: float | None
    neural: bool


def _first_check(chosen: _Chosen) -> tuple[Snapshot, RunReport]:
    texts: dict[str, str] = {}
    with chosen.disk.in_place_of_disk():
        with reading_from(texts, real_path):
            checker = FileChecker(read_findings_file(chosen.path))
        started = time.monotonic()
        report = checker.report_on(chosen.names, chosen.timeout)
    usual = max(_FEWEST_SECONDS, _SLOWDOWN_ALLOWED * (time.monotonic() - started))
    seconds = chosen.timeout or min(round(usual), limits.seconds)
    names = tuple(finding.name for finding in report.findings if can_catch(finding))
    read = tuple(texts.items())
    return Snapshot(chosen.path, chosen.disk, read, names, seconds, chosen.neural), report


def _run_one(function: Callable[[_Task], _Result], tasks: Sequence[_Task], number: int) -> _Result:
    return function(tasks[number])


def _run_tasks(
    function: Callable[[_Task], _Result],
    tasks: Sequence[_Task],
    is_neural: Callable[[_Task], bool],
    options: MutateOptions,
) -> Iterator[tuple[int, _Result]]:
    """Each result with its task's number. A neural model stays in this process, as one copy."""
    away = [number for number, task in enumerate(tasks) if not is_neural(task)]
    jobs = min(options.jobs or core_count(), len(away))
    if jobs < (1 if options.cluster else 2):
        away = []
    else:
        # Many tasks read the same files, which so travel only once.
        work = partial(_run_one, function, [tasks[number] for number in away])
        with closing(in_parallel(work, range(len(away)), jobs, options.cluster)) as results:
            yield from zip(away, results, strict=True)
    for number in sorted({*range(len(tasks))} - {*away}):
        yield number, function(tasks[number])


def _sites_by_file(snapshots: Iterable[Snapshot]) -> dict[str, list[Site]]:
    """The places to change, by file. One that several scenes or files share is listed once."""
    found: dict[str, dict[object, Site]] = {}
    for snapshot in snapshots:
        with reading_from(dict(snapshot.texts), real_path), clock.running():
            for subject in trials.baseline_of(snapshot).subjects:
                for site in SceneSites(subject):
                    found.setdefault(site.real_path, {}).setdefault(site.position, site)
    return {path: list(found[path].values()) for path in sorted(found)}


def _plan(snapshots: Sequence[Snapshot], options: MutateOptions) -> tuple[list[Trial], list[str]]:
    planned, sampled = [], []
    for path, sites in _sites_by_file(snapshots).items():
        edits, has_more = draw(sites, options.sample, options.seed)
        readers = tuple(each for each in snapshots if path in dict(each.texts))
        planned += [Trial(edit, readers) for edit in edits]
        sampled += [edits[0].file] if has_more else []
    return planned, sampled


def mutate(targets: Iterable[str], options: MutateOptions) -> Campaign:
    progress = options.progress
    selections, problems = select(targets, options.keyword)
    chosen = [
        _Chosen(
            each.checker.file.path,
            each.checker.file.disk,
            frozenset(finding.name for finding in each.findings),
            options.timeout,
            bool(neural_models(each.checker.file)),
        )
        for each in selections
    ]
    checked = {}
    progress("checking the findings as they are", 0, len(chosen))
    for number, result in _run_tasks(_first_check, chosen, lambda each: each.neural, options):
        checked[number] = result
        progress("checking the findings as they are", len(checked), len(chosen))
    snapshots, reports = [], [RunReport([], problems)]
    for number in sorted(checked):
        snapshot, report = checked[number]
        snapshots += [snapshot] if snapshot.names else []
        reports.append(report)
    baseline = RunReport(
        [finding for report in reports for finding in report.findings],
        list(dict.fromkeys(error for report in reports for error in report.errors)),
    )
    try:
        planned, sampled = _plan(snapshots, options)
        tried = {}
        for number, mutant in _run_tasks(trials.run, planned, _reads_neural_model, options):
            tried[number] = mutant
            label = f"{len(tried)} of {len(planned)} changes: {mutant.edit.file}"
            progress(label, len(tried), len(planned))
    finally:
        trials.baseline_of.cache_clear()
    return Campaign(baseline, options.seed, [tried[number] for number in sorted(tried)], sampled)


def _reads_neural_model(trial: Trial) -> bool:
    return any(snapshot.neural for snapshot in trial.readers)
