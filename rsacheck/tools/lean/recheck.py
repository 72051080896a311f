"""Has Lean check a report's verdicts again."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from rsacheck.base.errors import InputError, Span
from rsacheck.base.running.interrupts import unwinding_when_terminated
from rsacheck.base.running.workers import in_parallel
from rsacheck.files.reading.findings import read_findings_file
from rsacheck.provers.checking.findings import FileChecker
from rsacheck.provers.checking.outcomes import Progress, no_progress
from rsacheck.provers.results import FindingResult, ReportedError, RunReport, Verdict
from rsacheck.tools.lean.document import importing
from rsacheck.tools.lean.process import SECONDS, Answer, ask, find_lean
from rsacheck.tools.lean.theorems import Theorem, TheoremGroup, Translation, translate, verdict

RECHECKED = "re-checked by Lean"
DISAGREES = "LEAN DISAGREES"


def recheck(
    report: RunReport, progress: Progress = no_progress, jobs: int = 1, seconds: float = SECONDS
) -> None:
    """Fill each result's `lean`. A verdict that Lean contradicts becomes an error.

    Raises `InputError` if there is no Lean that works. `seconds` is for each run of it.
    """
    program = find_lean()
    groups, results = _translated(report.findings, progress, jobs)

    def answers(asked: Sequence[TheoremGroup]) -> list[tuple[TheoremGroup, Answer]]:
        longest_first = sorted(asked, key=lambda group: -group.steps)
        found: dict[int, Answer] = {}

        def show(place: int) -> None:
            progress(f"Lean: {longest_first[place].theorems[0].finding}", len(found), len(asked))

        texts = [importing([group]) for group in longest_first]
        with unwinding_when_terminated(), closing(ask(program, texts, jobs, seconds, show)) as run:
            found.update(run)
        return [(group, found[place]) for place, group in enumerate(longest_first)]

    final: dict[Theorem, Answer] = {}
    alone: list[TheoremGroup] = []
    for group, answer in answers(groups):
        if answer is Answer.ACCEPTED or len(group.theorems) == 1:
            final |= dict.fromkeys(group.theorems, answer)
        else:
            alone += [TheoremGroup([theorem]) for theorem in group.theorems]
    final |= {group.theorems[0]: answer for group, answer in answers(alone)}
    notes = {
        Answer.ACCEPTED: RECHECKED,
        Answer.REJECTED: _not_rechecked("Lean could not decide it, or ran out of memory"),
        Answer.TIMED_OUT: _not_rechecked(f"too large: Lean took over {seconds:g} s"),
        Answer.STOPPED: _not_rechecked("Lean stopped early, perhaps for lack of memory"),
    }
    objections: dict[TheoremGroup, tuple[FindingResult, str]] = {}
    for theorem, answer in final.items():
        result = results[theorem]
        result.lean = notes[answer]
        if answer is Answer.REJECTED:
            objections |= {group: (result, said) for group, said in _objections(theorem, result)}
    for group, answer in answers([*objections]):
        if answer is Answer.ACCEPTED:
            _record_disagreement(*objections[group])


def _not_rechecked(reason: str) -> str:
    return f"not re-checked: {reason}"


def _translated(
    findings: Sequence[FindingResult], progress: Progress, jobs: int
) -> tuple[list[TheoremGroup], dict[Theorem, FindingResult]]:
    by_file: dict[str, list[FindingResult]] = {}
    for result in findings:
        by_file.setdefault(result.file, []).append(result)
    files = [*by_file.values()]
    is_spread = jobs > 1 and len(files) > 1
    made = in_parallel(_translate, files, jobs) if is_spread else (_translate(f) for f in files)
    groups: list[TheoremGroup] = []
    results: dict[Theorem, FindingResult] = {}
    with closing(made):
        for done, own in enumerate(files):
            progress(f"translating {own[0].file}", done, len(files))
            translation, named = next(made), {result.name: result for result in own}
            for name, reason in translation.left_out.items():
                named[name].lean = _not_rechecked(reason)
            for group in translation.groups:
                groups.append(group)
                results |= {theorem: named[theorem.finding] for theorem in group.theorems}
    return groups, results


def _translate(results: Sequence[FindingResult]) -> Translation:
    """Reads one findings file again, and translates its results into theorems."""
    try:
        file = read_findings_file(Path(results[0].file))
    except InputError:
        return Translation([], {each.name: "its file could not be read again" for each in results})
    findings = {finding.name: finding for finding in file.findings}
    decided, changed = [], {}
    for result in results:
        finding = findings.get(result.name)
        if finding is None or [claim.text for claim in finding.claims] != result.claims:
            changed[result.name] = "its file changed during the run"
        else:
            decided.append((finding, result))
    translation = translate(FileChecker(file), decided, "Model")
    return Translation(translation.groups, translation.left_out | changed)


def _objections(theorem: Theorem, result: FindingResult) -> Iterator[tuple[TheoremGroup, str]]:
    """Theorems that contradict each claim, since a failed proof alone shows no disagreement."""
    for (claim, truth), written in zip(theorem.claims.items(), result.claims, strict=True):
        contrary = {str(not truth).lower(): verdict(claim, not truth)}
        for finds, statement in {**contrary, "undefined": f"Undefined {claim}"}.items():
            said = f"rsacheck found {written} {str(truth).lower()}, but Lean finds it {finds}"
            yield TheoremGroup([replace(theorem, statement=statement)]), said


def _record_disagreement(result: FindingResult, said: str) -> None:
    result.verdict, result.ok, result.lean = Verdict.ERROR, False, DISAGREES
    result.message = f"{said}; this is a fault in rsacheck, so please report it"
    result.problem = ReportedError(result.message, Span(result.file, result.line))
