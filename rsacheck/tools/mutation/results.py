"""What became of each mutant, and the score that they add up to."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum
from fractions import Fraction
from typing import assert_never

from rsacheck.provers.results import FindingResult, RunReport, Verdict
from rsacheck.tools.mutation.edits import Edit


class Fate(StrEnum):
    CAUGHT = "caught"
    SURVIVED = "survived"
    UNDECIDED = "undecided"
    NO_EFFECT = "no_effect"
    ERROR = "error"

    @property
    def counts(self) -> bool:
        """Whether the mutant counts in the score. An undecided one does, and an error does not."""
        match self:
            case Fate.CAUGHT | Fate.SURVIVED | Fate.UNDECIDED:
                return True
            case Fate.NO_EFFECT | Fate.ERROR:
                return False
        assert_never(self)


@dataclass(frozen=True)
class Mutant:
    edit: Edit
    fate: Fate
    moves: str | None = None  # one probability that moves, in words
    catchers: tuple[tuple[str, str], ...] = ()  # each finding's file and name
    reason: str | None = None  # for an error or a doubt


@dataclass
class Campaign:
    baseline: RunReport
    seed: int
    mutants: list[Mutant] = field(default_factory=list)
    sampled: list[str] = field(default_factory=list)  # the files that have further changes

    def count(self, fate: Fate) -> int:
        return sum(mutant.fate is fate for mutant in self.mutants)

    @property
    def total(self) -> int:
        return sum(mutant.fate.counts for mutant in self.mutants)

    @property
    def left_out(self) -> list[FindingResult]:
        return [finding for finding in self.baseline.findings if not can_catch(finding)]

    def gate_status(self, least: Fraction | None) -> int:
        """0 if enough mutants are caught, 3 if the undecided could make up the rest, or else 1."""
        caught = self.count(Fate.CAUGHT)
        if least is None or caught >= least * self.total:
            return 0
        return 3 if caught + self.count(Fate.UNDECIDED) >= least * self.total else 1

    def exit_status(self, least: Fraction | None) -> int:
        statuses = self.baseline.exit_status, self.gate_status(least)
        if not self.total and not statuses[0]:
            return 2
        return next((status for status in (2, 1, 3) if status in statuses), 0)


def can_catch(finding: FindingResult) -> bool:
    return finding.ok and finding.verdict != Verdict.SKIPPED
