"""What a run found, as plain data that every output format reads."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, Any

from rsacheck.base.errors import InputError, Span

if TYPE_CHECKING:
    from rsacheck.language_models.settings import Provenance


class Verdict(StrEnum):
    PROVED = "proved"
    REFUTED = "refuted"
    OBSERVED = "observed"
    UNKNOWN = "unknown"
    ERROR = "error"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class Shown:
    """A value for display. `exact` is None unless it is a rational of readable length."""

    text: str
    exact: str | None = None
    approx: float | None = None


@dataclass(frozen=True)
class ReportedError:
    message: str
    span: Span | None

    @staticmethod
    def of(error: InputError, fallback: Span | None = None) -> ReportedError:
        return ReportedError(error.describe(), error.span() or fallback)

    @property
    def where(self) -> str:
        return f"{self.span.file}:{self.span.line}:{self.span.column}: " if self.span else ""

    def located(self) -> str:
        return self.where + self.message


NOTHING_CHECKED = ReportedError("nothing was checked: every finding needs the lm extra", None)


@dataclass
class FindingResult:
    file: str
    line: int
    name: str
    verdict: Verdict = Verdict.UNKNOWN
    ok: bool = False
    surprising: bool = False  # some claim was decided against expectation
    method: str | None = None
    message: str | None = None
    values: dict[str, Shown] = field(default_factory=dict)
    counterexample: dict[str, Any] | None = None
    claims: list[str] = field(default_factory=list)
    says: str = ""
    source: str = ""
    expect: str = "holds"
    conditions: str = ""  # its `with`, ranges and `for_scenes`, in words
    summary: str = ""  # the claim with its numbers in place
    details: list[str] = field(default_factory=list)
    margin: float | None = None  # the smallest gap in the claim's inequalities
    problem: ReportedError | None = None
    lean: str | None = None
    language_models: list[Provenance] = field(default_factory=list)  # the neural ones it read
    witness: dict[str, Any] | None = None  # of `exists`
    defined: frozenset[str] = frozenset()  # by its file's scenes, perhaps over built-in names


@dataclass
class RunReport:
    findings: list[FindingResult] = field(default_factory=list)
    errors: list[ReportedError] = field(default_factory=list)

    @property
    def checked_nothing(self) -> bool:
        return all(finding.verdict == Verdict.SKIPPED for finding in self.findings)

    def explain_if_all_skipped(self) -> None:
        if self.findings and self.checked_nothing:
            self.errors.append(NOTHING_CHECKED)

    @property
    def exit_status(self) -> int:
        failed = {finding.verdict for finding in self.findings if not finding.ok}
        if self.errors or self.checked_nothing or Verdict.ERROR in failed:
            return 2
        surprising = any(finding.surprising for finding in self.findings)
        return 1 if surprising or failed - {Verdict.UNKNOWN} else 3 if failed else 0

    @property
    def ok(self) -> bool:
        return self.exit_status == 0

    @property
    def other_errors(self) -> list[ReportedError]:
        """The errors that no finding reports as its own."""
        reported = {finding.problem for finding in self.findings}
        return [problem for problem in self.errors if problem not in reported]

    def tally(self) -> str:
        kinds = Counter(
            f"{finding.verdict} as expected"
            if finding.ok and finding.expect == finding.verdict
            else f"{finding.verdict} against expectation"
            if finding.expect == "refuted" and finding.verdict in ("proved", "observed", "refuted")
            else str(finding.verdict)
            for finding in self.findings
        )
        kinds.update("error" for _ in self.other_errors)
        parts = [
            f"{n} {kind}{'s' if n > 1 and 'error' in kind else ''}" for kind, n in kinds.items()
        ]
        return ", ".join(parts)
