"""What changed in the findings between a git revision and the working tree."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rsacheck.checking import revisions, runs
from rsacheck.checking.results import FindingResult, Problem, Report, Shown, Verdict
from rsacheck.errors import InputError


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
            "values": bool(self.values) or old.counterexample != new.counterexample,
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
        if old.expect != new.expect:
            return f"its expect was flipped from {old.expect} to {new.expect}"
        unchecked = new.verdict == Verdict.SKIPPED != old.verdict
        return "it held, and no longer does" if not new.ok or unchecked else None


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
        return 2 if self.errors else 1 if any(change.breaks for change in self.changes) else 0

    def tally(self) -> str:
        broken = sum(bool(change.breaks) for change in self.changes)
        counts = {
            "broken": broken,
            "changed": len(self.changes) - broken,
            "unchanged": self.unchanged,
        }
        parts = [f"{n} {kind}" for kind, n in {**counts, "in error": len(self.errors)}.items() if n]
        return f"Against {self.revision}: {', '.join(parts)}"


def compare(revision: str, targets: Sequence[str], options: runs.Options) -> Difference:
    root = revisions.repository()
    wanted = [_relative(target, root) for target in targets]
    with revisions.at_revision(revision):
        found = [
            str(p) for p in runs.yaml_files(Path(), links=False) if runs.looks_like_findings(p)
        ]
        old_targets = [(path, name) for path, name in wanted if os.path.exists(path)]
        old = _run(old_targets if targets else [(path, None) for path in found], options)
    for path, _ in wanted:
        if not os.path.exists(path) and all(path != each for each, _ in old_targets):
            raise InputError(f"{path} exists neither in {revision} nor in the working tree")
    if not targets:
        visible = (Path(name) for name in revisions.unignored_files() if "/." not in f"/{name}")
        now = [str(path) for path in visible if runs.looks_like_findings(path)]
        wanted = [(path, None) for path in sorted({*found, *now})]
    new = _run([(path, name) for path, name in wanted if os.path.exists(path)], options)
    if not old.findings and not new.findings and not new.errors:
        raise InputError(f"there are no findings here, in {revision} or in the working tree")
    changes = _paired(old.findings, new.findings)
    changed = sorted((each for each in changes if each.kinds), key=lambda each: not each.breaks)
    known = {_wording(problem) for problem in _problems(old)} if new.findings else set()
    errors = [problem for problem in _problems(new) if _wording(problem) not in known]
    return Difference(revision, changed, len(changes) - len(changed), errors, old.errors)


def _relative(target: str, root: Path) -> tuple[str, str | None]:
    path, name = runs.split_target(target)
    if not path.resolve().is_relative_to(root):
        raise InputError(f"{path} is outside the repository {root}")
    return os.path.relpath(path.resolve()), name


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


def _paired(old: list[FindingResult], new: list[FindingResult]) -> list[Change]:
    """By file and name; or by name alone, for one that left one file and came into one other."""
    before = {(each.file, each.name): each for each in old}
    changes = [Change(before.pop((each.file, each.name), None), each) for each in new]
    gone = Counter(name for _, name in before)
    come = Counter(change.latest.name for change in changes if change.old is None)
    for change in changes:
        name = change.latest.name
        if change.old is None and gone[name] == come[name] == 1:
            key = next(key for key in before if key[1] == name)
            if before[key].claims == change.latest.claims:
                change.old = before.pop(key)
    return changes + [Change(each, None) for each in before.values()]
