"""What changed in the findings between a git revision and the working tree."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from rsacheck.checking import runs
from rsacheck.errors import InputError
from rsacheck.results import FindingResult, Problem, Report, Shown, Verdict
from rsacheck.revisions import git


@dataclass
class Change:
    old: FindingResult | None
    new: FindingResult | None

    @property
    def latest(self) -> FindingResult:
        result = self.new or self.old
        assert result is not None
        return result

    @property
    def kinds(self) -> list[str]:
        old, new = self.old, self.new
        if old is None or new is None:
            return ["added" if new else "removed"]
        tests = {
            "verdict": (old.verdict, old.ok) != (new.verdict, new.ok),
            "expect": old.expect != new.expect,
            "reworded": bool(self.rewordings),
            "values": bool(self.values)
            or old.counterexample != new.counterexample
            or (old.claims == new.claims and old.summary != new.summary),
            "moved": old.file != new.file,
        }
        return [kind for kind, applies in tests.items() if applies]

    @property
    def rewordings(self) -> list[tuple[str, str, str]]:
        if self.old is None or self.new is None:
            return []
        old, new = (
            {
                "claim": "; ".join(r.claims),
                "conditions": r.conditions,
                "says": r.says,
                "source": r.source,
            }
            for r in (self.old, self.new)
        )
        return [(part, old[part], new[part]) for part in old if old[part] != new[part]]

    @property
    def values(self) -> list[tuple[str, Shown, Shown]]:
        if self.old is None or self.new is None:
            return []
        shared = [
            (k, self.old.values[k], v) for k, v in self.new.values.items() if k in self.old.values
        ]
        return [(key, old, new) for key, old, new in shared if _identity(old) != _identity(new)]

    @property
    def breaks(self) -> str | None:
        """Why this change fails the gate, if it does."""
        old, new = self.old, self.new
        if old is None or not old.ok:
            return None
        if new is None:
            return "it held, and was deleted"
        if old.expect != new.expect and new.verdict != Verdict.ERROR:  # it may be half read
            return f"its expect was flipped from {old.expect} to {new.expect}"
        unchecked = new.verdict == Verdict.SKIPPED != old.verdict
        return "it held, and no longer does" if not new.ok or unchecked else None

    @property
    def undecided(self) -> bool:
        """It would break the gate if it had held, and that is unknown, as after a timeout."""
        old, new = self.old, self.new
        if old is None or old.verdict != Verdict.UNKNOWN or old.surprising:
            return False
        return new is None or not new.ok or old.expect != new.expect


def _identity(value: Shown) -> object:
    """The digits shown vary with the other side of a comparison, so they do not count."""
    return value.text if value.approx is None else value.exact or value.approx or value.text


@dataclass
class Difference:
    revision: str
    changes: list[Change]
    unchanged: int
    errors: list[Problem]  # that are new in the working tree
    old_errors: list[Problem]

    @property
    def exit_status(self) -> int:
        if self.errors:
            return 2
        if any(change.breaks for change in self.changes):
            return 1
        return 3 if any(change.undecided for change in self.changes) else 0

    def tally(self) -> str:
        broken = sum(bool(change.breaks) for change in self.changes)
        undecided = sum(change.undecided for change in self.changes)
        counts = {
            "broken": broken,
            "undecided": undecided,
            "changed": len(self.changes) - broken - undecided,
            "unchanged": self.unchanged,
        }
        parts = [f"{n} {kind}" for kind, n in {**counts, "in error": len(self.errors)}.items() if n]
        return f"Against {self.revision}: {', '.join(parts)}"


def compare(revision: str, targets: Sequence[str], options: runs.Options) -> Difference:
    root = git.repository()
    wanted = [_relative(target, root) for target in targets]
    held = git.files_at(revision)
    with git.at_revision(revision):
        found = [] if targets else _findings_files(held)
        old_targets = [(path, name) for path, name in wanted if os.path.exists(path)]
        old = _run(old_targets if targets else [(path, None) for path in found], options)
    for path, _ in wanted:
        if not os.path.exists(path) and all(path != each for each, _ in old_targets):
            raise InputError(f"{path} exists neither in {revision} nor in the working tree")
    if not targets:
        now = _findings_files(git.unignored_files())
        wanted = [(path, None) for path in sorted({*found, *now})]
    new = _run([(path, name) for path, name in wanted if os.path.exists(path)], options)
    if not new.errors:
        _require_names(wanted, [*old.findings, *new.findings], revision)
    if not old.findings and not new.findings and not new.errors:
        raise InputError(f"there are no findings here, in {revision} or in the working tree")
    changes = _paired(old.findings, new.findings)
    changed = [each for each in changes if each.kinds or each.undecided]
    changed.sort(key=lambda each: (not each.breaks, not each.undecided))
    known = {_wording(problem) for problem in _problems(old)} if new.findings else set()
    errors = [problem for problem in _problems(new) if _wording(problem) not in known]
    return Difference(revision, changed, len(changes) - len(changed), errors, old.errors)


def _findings_files(names: Sequence[str]) -> list[str]:
    visible = (Path(name) for name in sorted(names) if "/." not in f"/{name}")
    return [str(path) for path in visible if runs.looks_like_findings(path)]


def _require_names(
    wanted: Sequence[tuple[str, str | None]], results: Sequence[FindingResult], revision: str
) -> None:
    """A misspelt name would otherwise guard nothing."""
    for path, name in wanted:
        if name is None:
            continue
        whole = Path(path).resolve()
        names = [each.name for each in results if Path(each.file).resolve().is_relative_to(whole)]
        if name not in names:
            message = f'{path} has no finding called "{name}", in {revision} or in the working tree'
            raise InputError(message)


def _relative(target: str, root: Path) -> tuple[str, str | None]:
    path, name = runs.split_target(target)
    # Links in the repository are not resolved: at the revision, they may have led elsewhere.
    real = Path(os.path.realpath(path))
    for candidate in (Path(os.path.abspath(path)), real):
        if candidate.is_relative_to(root) and os.path.realpath(candidate) == str(real):
            return os.path.relpath(candidate), name
    raise InputError(f"{path} is outside the repository {root}")


def _run(targets: Sequence[tuple[str, str | None]], options: runs.Options) -> Report:
    """A folder or name with no findings is no error here: they may have been deleted."""
    selections, problems = runs.select((path for path, _ in targets), may_be_empty=True)
    for selection in selections:
        file = selection.checker.file.path.resolve()
        names = {name for path, name in targets if file.is_relative_to(Path(path).resolve())}
        if names and None not in names:
            selection.findings = [each for each in selection.findings if each.name in names]
    return runs.check(selections, problems, options)


def _problems(report: Report) -> list[Problem]:
    own = filter(None, (finding.problem for finding in report.findings))
    return list(dict.fromkeys([*report.errors, *own]))


def _wording(problem: Problem) -> object:
    return problem.message, problem.span and (problem.span.file, problem.span.source_line)


# How a finding is recognised, best first: in place, in a file that moved, in any other file.
_SAME: tuple[Callable[[FindingResult], object], ...] = (
    lambda each: (each.file, each.name),
    lambda each: (Path(each.file).name, each.name, *each.claims),
    lambda each: (each.name, *each.claims),
)


def _paired(old: list[FindingResult], new: list[FindingResult]) -> list[Change]:
    changes = [Change(None, each) for each in new]
    left = dict(enumerate(old))
    for key in _SAME:
        waiting = defaultdict(list)
        for index, result in left.items():
            waiting[key(result)].append(index)
        for change in changes:
            if change.old is None and (indices := waiting[key(change.latest)]):
                change.old = left.pop(indices.pop(0))
    return changes + [Change(each, None) for each in left.values()]
