"""Has Lean check a report's verdicts again."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from rsacheck.caching import by_identity
from rsacheck.checking.findings import FileChecker
from rsacheck.checking.outcomes import Progress, no_progress
from rsacheck.errors import InputError, Span
from rsacheck.lean.process import SECONDS, Answer, ask, find_lean
from rsacheck.lean.source import LeftOut, Names
from rsacheck.lean.theorems import FileTheorems, Theorem, verdict
from rsacheck.reading.findings import read_findings_file
from rsacheck.results import FindingResult, Problem, Report, Verdict

RECHECKED = "re-checked by Lean"
DISAGREES = "LEAN DISAGREES"


def recheck(report: Report, progress: Progress = no_progress, seconds: float = SECONDS) -> None:
    """Fill each result's `lean`. A verdict that Lean contradicts becomes an error.

    Raises `InputError` if there is no Lean that works. `seconds` is for each theorem.
    """
    find_lean()
    pairs = _theorems(report.findings, progress)

    def show(done: int) -> None:
        progress(f"Lean: {pairs[min(done, len(pairs) - 1)][0].name}", done, len(pairs))

    answers = ask([theorem for _, theorem in pairs], show, seconds)
    reasons = {
        Answer.REJECTED: "Lean could not compute it",
        Answer.TIMED_OUT: f"too large: Lean took over {seconds:g} s",
        Answer.STOPPED: "Lean stopped early, perhaps for lack of memory",
    }
    for (result, _), answer in zip(pairs, answers, strict=True):
        result.lean = RECHECKED if answer is Answer.ACCEPTED else _not_rechecked(reasons[answer])
    rejected = [p for p, answer in zip(pairs, answers, strict=True) if answer is Answer.REJECTED]
    _look_for_disagreements(rejected, seconds)


def _not_rechecked(reason: object) -> str:
    return f"not re-checked: {reason}"


def _theorems(
    results: Sequence[FindingResult], progress: Progress
) -> list[tuple[FindingResult, Theorem]]:
    namespaces, pairs = Names(), []
    by_file: dict[str, list[FindingResult]] = {}
    for result in results:
        by_file.setdefault(result.file, []).append(result)
    for done, (path, own) in enumerate(by_file.items()):
        progress(f"translating {path}", done, len(by_file))
        try:
            file = read_findings_file(Path(path))
        except InputError:
            for result in own:
                result.lean = _not_rechecked("its file could not be read again")
            continue
        findings = {finding.name: finding for finding in file.findings}
        translator = FileTheorems(FileChecker(file), namespaces)
        for result in own:
            try:
                finding = findings.get(result.name)
                if finding is None or [claim.text for claim in finding.claims] != result.claims:
                    raise LeftOut("its file changed during the run")
                pairs.append((result, translator.theorem(finding, result)))
            except LeftOut as reason:
                result.lean = _not_rechecked(reason)
    return pairs


@by_identity
class _Objection(Theorem):
    proposition: str

    @property
    def statement(self) -> str:
        return self.proposition


def _look_for_disagreements(
    rejected: Sequence[tuple[FindingResult, Theorem]], seconds: float
) -> None:
    """A failed proof may only mean that Lean ran out of room, so ask it to prove the contrary."""
    objections: list[tuple[FindingResult, str, Theorem]] = []
    for result, theorem in rejected:
        for (claim, truth), written in zip(theorem.claims.items(), result.claims, strict=True):
            contrary = {str(not truth).lower(): verdict(claim, not truth)}
            for finds, proposition in {**contrary, "undefined": f"Undefined {claim}"}.items():
                named = replace(theorem, name=f"objection{len(objections)}")
                message = (
                    f"rsacheck found {written} {str(truth).lower()}, but Lean finds it {finds}"
                )
                objections.append(
                    (result, message, _Objection(**vars(named), proposition=proposition))
                )
    answers = ask([objection for _, _, objection in objections], seconds=seconds)
    for (result, message, _), answer in zip(objections, answers, strict=True):
        if answer is Answer.ACCEPTED:
            result.verdict, result.ok, result.lean = Verdict.ERROR, False, DISAGREES
            result.message = f"{message}; this is a fault in rsacheck, so please report it"
            result.problem = Problem(result.message, Span(result.file, result.line))
