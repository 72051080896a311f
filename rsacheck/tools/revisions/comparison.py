"""A git revision against the working tree: which findings to compare, and which to accept."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from rsacheck.base.errors import InputError, did_you_mean
from rsacheck.provers.checking import runs
from rsacheck.provers.checking.discovery import looks_like_findings
from rsacheck.provers.results import NOTHING_CHECKED, ReportedError, Verdict
from rsacheck.tools.revisions.changes import STANDINGS, Change, Difference, paired
from rsacheck.tools.revisions.git import Repository
from rsacheck.tools.revisions.sides import Side, Target, check_side, places
from rsacheck.tools.revisions.trees import OldTree, at_revision, in_working_tree


def compare(
    revision: str, targets: Sequence[str], options: runs.RunOptions, accept: Sequence[str] = ()
) -> Difference:
    repository = Repository.here()
    wanted, accepted = ([_relative(t, repository.root) for t in each] for each in (targets, accept))
    with at_revision(repository, repository.commit(revision)) as tree:
        old_targets = (
            [t for t in wanted if os.path.lexists(t[0])] if targets else _found(tree.names)
        )
        old = check_side(old_targets, options, tree.holds)
        unseen = _unseen_files(old, tree)
    with in_working_tree(repository) as names:
        known = {path for path, _ in old_targets}
        for path, _ in wanted:
            if path not in known and not os.path.exists(path):
                raise InputError(f"{path} exists neither in {revision} nor in the working tree")
        now = wanted or sorted({*old_targets, *_found(n for n in names if n not in known)})
        new = check_side([target for target in now if os.path.exists(target[0])], options)
    lost = (each for each in tree.missing_submodules if _may_have_lost(each, wanted, new))
    changes = paired(old.findings, new.findings)
    unseen = list(dict.fromkeys([*unseen, *lost, *_hidden_by_a_scene(changes)]))
    if not new.errors and not unseen:
        _require_names(wanted, changes, revision)
        if not changes:
            raise InputError(f"there are no findings here, in {revision} or in the working tree")
    difference = Difference(revision, changes, 0, _new_errors(old, new), _old_errors(old), unseen)
    _accept(accepted, difference)
    verdicts = {each.result.verdict for each in (*old.findings, *new.findings)}
    if verdicts == {Verdict.SKIPPED} and not difference.exit_status:
        difference.errors.append(NOTHING_CHECKED)
    listed = (each for each in changes if each.standing != "unchanged")
    difference.changes = sorted(listed, key=lambda each: STANDINGS.index(each.standing))
    difference.unchanged = len(changes) - len(difference.changes)
    return difference


def _relative(target: str, root: Path) -> Target:
    path, name = runs.split_target(target)
    # Links in the repository are not resolved: at the revision, they may have led elsewhere.
    real = Path(os.path.realpath(path))
    for candidate in (Path(os.path.abspath(path)), real):
        if candidate.is_relative_to(root) and os.path.realpath(candidate) == str(real):
            return os.path.relpath(candidate), name
    raise InputError(f"{path} is outside the repository {root}")


def _found(names: Iterable[str]) -> list[Target]:
    visible = (Path(name) for name in sorted(names) if "/." not in f"/{name}")
    return [(str(path), None) for path in visible if looks_like_findings(path)]


def _unseen_files(old: Side, tree: OldTree) -> list[str]:
    """The files whose old findings git lacks, or rsacheck cannot read."""
    files = dict.fromkeys(Path(each.span.file) for each in old.unreadable if each.span)
    return [
        str(file)
        for file in files
        if tree.holds(file) or not os.path.exists(file) or looks_like_findings(file)
    ]


def _hidden_by_a_scene(changes: Sequence[Change]) -> Iterator[str]:
    """The files with a finding that an unreadable old scene may have stated otherwise."""
    for before, after in ((each.before, each.after) for each in changes):
        if before and after and not (before.statement.whole or before.unseen):
            span = before.result.problem and before.result.problem.span
            if after.statement.rests_on_entries or (span and span.file != before.result.file):
                yield before.result.file


def _may_have_lost(submodule: str, wanted: Sequence[Target], new: Side) -> bool:
    """Whether a submodule whose old commit is missing may have lost findings that are asked for."""
    folder = Path(os.path.abspath(submodule))
    named = [Path(os.path.abspath(path)) for path, _ in wanted]
    if not any(folder.is_relative_to(each) or each.is_relative_to(folder) for each in named):
        return False
    return not folder.exists() or any(folder in places(each.result.file) for each in new.findings)


def _new_errors(old: Side, new: Side) -> list[ReportedError]:
    def wording(problem: ReportedError) -> object:
        return problem.message, problem.span and (problem.span.file, problem.span.source_line)

    known = set(map(wording, old.problems)) if new.findings else set()
    return [problem for problem in new.problems if wording(problem) not in known]


def _old_errors(old: Side) -> list[ReportedError]:
    """The errors at the revision, except those that a stand-in file may have caused."""
    doubtful = {each.result.problem for each in old.findings if each.unseen}
    return [problem for problem in old.errors if problem not in doubtful]


def _require_names(wanted: Sequence[Target], changes: Sequence[Change], revision: str) -> None:
    """Refuses a finding's name that neither side has, since a misspelt one would guard nothing."""
    named = [(path, name) for path, name in wanted if name is not None]
    results = (result for change in changes for result in change.results if named)
    known = {(place, each.name) for each in results for place in places(each.file)}
    for path, name in named:
        if (Path(os.path.realpath(path)), name) not in known:
            message = f'{path} has no finding called "{name}", in {revision} or in the working tree'
            raise InputError(message)


def _accept(accepted: Sequence[Target], difference: Difference) -> None:
    in_file: dict[str, dict[str, Change]] = defaultdict(dict)
    for change in difference.changes if accepted else ():
        for result in change.results:
            in_file[os.path.realpath(result.file)][result.name] = change
    for path, name in dict.fromkeys(accepted):
        changes = in_file[os.path.realpath(path)]
        if name is None:
            if path not in difference.unseen:
                hint = "write --accept FILE::NAME, once for each finding"
                raise InputError(f"--accept {path} names no finding", hint=hint)
            difference.unseen.remove(path)
            difference.notes.append(f"Accepted: {path}, whose old findings cannot be seen")
        elif name in changes:
            change = changes[name]
            change.accepted = change.can_be_accepted
            if change.breaks or change.undecided:
                difference.notes.append(f"Not accepted: {path}::{name}, since it fails now")
            elif not change.accepted:
                difference.notes.append(f"Nothing to accept: {path}::{name}")
        elif not difference.errors:  # which may have hidden it
            message = f"--accept {path}::{name} names none of the findings that were compared"
            hint = did_you_mean(name, changes) or "if its deletion is merged, remove this"
            raise InputError(message, hint=hint)
