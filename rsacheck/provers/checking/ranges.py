"""What became of claims over a range, with the point at which to show their numbers."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

from rsacheck.base.values.kinds import UNKNOWN
from rsacheck.base.values.printing import text_of
from rsacheck.language.model.findings import Finding
from rsacheck.language.model.scenes import Settings
from rsacheck.language.syntax.tree import Syntax
from rsacheck.provers.checking.arguments import argument_of
from rsacheck.provers.checking.outcomes import Outcome, independence
from rsacheck.provers.checking.partitions import settled_part
from rsacheck.provers.evidence.viewpoint import Viewpoint, assignments
from rsacheck.provers.proving import points, ranges
from rsacheck.provers.proving.any_prior import AnyPrior
from rsacheck.provers.proving.ladder import Ladder
from rsacheck.provers.results import Verdict


def over_range(
    ladder: Ladder,
    finding: Finding,
    claims: Sequence[Syntax],
    settings: Settings,
    prior: AnyPrior | None = None,
) -> list[Outcome]:
    box, exists = ranges.checked_box(ladder, finding.ranges, settings), finding.is_existential
    result = ranges.decide_range(
        ladder, claims, settings, box, finding.conditions, exists, prior.lopsided if prior else ()
    )
    decision, point = result.decision, result.found or result.example
    if decision.truth is UNKNOWN or point is None:
        details = (
            []
            if prior
            else settled_part(result.cells, box, Verdict.REFUTED if exists else Verdict.PROVED)
        )
        return [Outcome(claims[0], decision, None, details=details)]
    values = points.settings_at(point)
    view = None if values is None else Viewpoint(ladder, settings | values)
    weights, point = prior.apart(point) if prior else (None, point)
    own = points.settings_at(point)
    where = [points.describe(point, ", ") if own is None else assignments(own)]
    entry: dict[str, Any] | None = {"parameters": points.expressions_at(point)}
    if weights and entry:
        entry["prior"] = {text_of(world): each for world, each in weights.items()}
        listed = ", ".join(f"{world}: {each}" for world, each in entry["prior"].items())
        where.append(
            "the uniform prior" if {*weights.values()} == {1} else f"the prior {{{listed}}}"
        )
    preface = f"{'' if result.found else 'e.g. '}at {', '.join(filter(None, where))}"
    entry = entry if result.found else None
    if view and claims[1:] and not decision.truth:  # some of a list may hold there
        claims = [c for c in claims if ladder.decide(c, view.settings).truth is False] or claims
    outcomes = [Outcome(claim, decision, view, preface) for claim in claims]
    for each in outcomes:
        each.counterexample, each.witness = (None, entry) if exists else (entry, None)
        each.note = independence(ladder, finding, each.claim)
        each.argument = partial(argument_of, result)
    return outcomes
