"""One change, tried on every findings file that reads the file which it is made in."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import lru_cache

from rsacheck.base.errors import InputError, LimitReached, Undecided
from rsacheck.base.running.clock import clock
from rsacheck.engines.evaluation.scene import ReadyScene
from rsacheck.language.model.findings import Finding
from rsacheck.language.resolution.program import Program
from rsacheck.provers.checking.findings import FileChecker
from rsacheck.provers.results import Verdict
from rsacheck.tools.mutation.edits import Edit, EditKind
from rsacheck.tools.mutation.fingerprints import Fingerprints, content
from rsacheck.tools.mutation.movement import Movement
from rsacheck.tools.mutation.probes import Baseline
from rsacheck.tools.mutation.results import Fate, Mutant
from rsacheck.tools.mutation.snapshots import Snapshot

# Bounding a best value is slow, and once a mutant is caught it can only add a name.
_SECONDS_FOR_A_FURTHER_FIT = 2


@dataclass(frozen=True)
class Trial:
    edit: Edit
    readers: tuple[Snapshot, ...]


@lru_cache(maxsize=16)
def baseline_of(snapshot: Snapshot) -> Baseline:
    checker = snapshot.checker()
    with clock.running():
        return Baseline(checker, snapshot.findings(checker))


@dataclass
class _Notes:
    moves: str | None = None
    catchers: list[tuple[str, str]] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)  # findings
    doubts: list[str] = field(default_factory=list)  # whether anything moves


def run(trial: Trial) -> Mutant:
    edit, notes = trial.edit, _Notes()
    try:
        checkers = [(snapshot, snapshot.checker(edit)) for snapshot in trial.readers]
    except InputError as error:
        return Mutant(edit, Fate.ERROR, reason=error.describe())
    for snapshot, checker in checkers:
        if notes.moves is None:
            _look_for_movement(snapshot, checker, edit, notes)
    if notes.moves is None and not notes.doubts:
        return Mutant(edit, Fate.NO_EFFECT)
    while checkers:  # so that a finished file's memory is freed
        _check_findings(*checkers.pop(0), edit, notes)
    if notes.catchers:
        return Mutant(edit, Fate.CAUGHT, notes.moves, tuple(notes.catchers))
    if notes.errors:
        return Mutant(edit, Fate.ERROR, reason=notes.errors[0])
    if notes.unknown or notes.moves is None:
        return Mutant(edit, Fate.UNDECIDED, notes.moves, reason=(notes.unknown or notes.doubts)[0])
    return Mutant(edit, Fate.SURVIVED, notes.moves)


def _look_for_movement(snapshot: Snapshot, checker: FileChecker, edit: Edit, notes: _Notes) -> None:
    before = baseline_of(snapshot)
    try:
        with clock.running(snapshot.seconds):
            notes.moves = Movement(before, checker, edit.kind).find()
    except (Undecided, LimitReached) as doubt:
        notes.doubts.append(f"could not tell whether a probability moves: {doubt}")


def _check_findings(snapshot: Snapshot, checker: FileChecker, edit: Edit, notes: _Notes) -> None:
    before = baseline_of(snapshot)
    with clock.running(snapshot.seconds):
        for scene in checker.scenes.values():
            if isinstance(scene, ReadyScene):
                scene.forget_other_shapes()  # so that each verdict is the one that verify gives
    known = {problem.message for problem in before.checker.problems()}
    notes.errors += [each.message for each in checker.problems() if each.message not in known]
    findings = snapshot.findings(checker)
    catchers: dict[Finding, tuple[str, str]] = {}
    for finding in sorted(findings, key=lambda each: each.name in before.fitting):
        if finding.bounds and _is_same_search(before, checker, finding, edit):
            continue
        seconds = snapshot.seconds
        if finding.name in before.fitting:
            if _is_same_fit(before, checker, finding, edit):
                continue
            if catchers or notes.catchers:
                seconds = min(seconds, _SECONDS_FOR_A_FURTHER_FIT)
        result = checker.check(finding, seconds)
        if result.verdict == Verdict.ERROR:
            notes.errors.append(f"{result.name}: {result.message}")
        elif result.surprising:
            catchers[finding] = result.file, result.name
        elif not result.ok:
            notes.unknown.append(f"{result.name} is unknown: {result.message}")
    notes.catchers += [catchers[each] for each in findings if each in catchers]


def _is_same_fit(before: Baseline, after: FileChecker, finding: Finding, edit: Edit) -> bool:
    """Whether the change leaves the finding, and every scene that its fit reads, as they were."""
    read = (each for each in before.subjects if each.program in before.fitting[finding.name])
    return _is_as_written(before, finding, edit) and all(
        isinstance(scene := after.scenes[subject.key], ReadyScene)
        and Fingerprints(scene.program).whole == subject.fingerprints.whole
        for subject in read
    )


def _is_as_written(before: Baseline, finding: Finding, edit: Edit) -> bool:
    [written] = (each for each in before.checker.file.findings if each.name == finding.name)
    return edit.kind is not EditKind.LANGUAGE_MODEL and content(written) == content(finding)


def _is_same_search(before: Baseline, after: FileChecker, finding: Finding, edit: Edit) -> bool:
    """Whether the change leaves a `for_scenes` search as it was, so that it need not run again."""
    return _is_as_written(before, finding, edit) and all(
        isinstance(program := after.programs[subject.key], Program)
        and Fingerprints(program).kept_by_a_search == subject.fingerprints.kept_by_a_search
        for subject in before.subjects
    )
