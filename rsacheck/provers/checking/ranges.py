"""What became of claims over a range, with the point at which to show their numbers."""

from __future__ import annotations

from collections.abc import Sequence

from rsacheck.base.values.kinds import UNKNOWN
from rsacheck.language.model.findings import Finding
from rsacheck.language.model.scenes import Settings
from rsacheck.language.syntax.tree import Syntax
from rsacheck.provers.checking.outcomes import Outcome, independence
from rsacheck.provers.checking.partitions import settled_part
from rsacheck.provers.evidence.viewpoint import Viewpoint, assignments
from rsacheck.provers.proving import points, ranges
from rsacheck.provers.proving.ladder import Ladder
from rsacheck.provers.results import Verdict


def over_range(
    ladder: Ladder, finding: Finding, claims: Sequence[Syntax], settings: Settings
) -> list[Outcome]:
    box, exists = ranges.checked_box(ladder, finding.ranges, settings), finding.is_existential
    result = ranges.decide_range(ladder, claims, settings, box, finding.conditions, exists)
    decision, point = result.decision, result.found or result.example
    if decision.truth is UNKNOWN or point is None:
        details = settled_part(result.cells, box, Verdict.REFUTED if exists else Verdict.PROVED)
        return [Outcome(claims[0], decision, None, details=details)]
    values = points.settings_at(point)
    view = None if values is None else Viewpoint(ladder, settings | values)
    where = assignments(values) if values else points.describe(point, ", ")
    preface = f"at {where}" if result.found else f"e.g. at {where}"
    entry = {"parameters": points.expressions_at(point)} if result.found else None
    if view and claims[1:] and not decision.truth:  # some of a list may hold there
        claims = [c for c in claims if ladder.decide(c, view.settings).truth is False] or claims
    outcomes = [Outcome(claim, decision, view, preface) for claim in claims]
    for each in outcomes:
        each.counterexample, each.witness = (None, entry) if exists else (entry, None)
        each.note = independence(ladder, finding, each.claim)
    return outcomes
