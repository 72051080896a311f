"""What became of a claim that reads a fit."""

from __future__ import annotations

import math
from dataclasses import replace

from flint import arb, fmpq

from rsacheck.base.errors import InputError
from rsacheck.base.values.kinds import UNKNOWN
from rsacheck.language.model.findings import AtPoint, Finding
from rsacheck.language.model.scenes import Settings
from rsacheck.language.resolution import terms
from rsacheck.language.resolution.fits import refuse_setting
from rsacheck.language.syntax.tree import Syntax
from rsacheck.provers.checking.outcomes import Outcome
from rsacheck.provers.evidence import display
from rsacheck.provers.evidence.impossible import impossible_trial
from rsacheck.provers.evidence.viewpoint import Viewpoint, assignments
from rsacheck.provers.fitting.claims import Bounds, Contest
from rsacheck.provers.fitting.estimates import Estimate
from rsacheck.provers.fitting.maxima import BoundsOnBest, Maximum
from rsacheck.provers.fitting.problem import Problem
from rsacheck.provers.fitting.store import Fits, FittedScenes
from rsacheck.provers.proving.ladder import Decision, Ladder


def with_maxima(
    fits: Fits, ladder: Ladder, finding: Finding, claim: Syntax, settings: Settings
) -> Outcome:
    places = finding.setting_places | {each.parameter: each.written for each in finding.ranges}
    for best in terms.walk(ladder.resolve(claim)):
        for name, place in places.items() if isinstance(best, terms.FitSummary) else ():
            try:
                refuse_setting(best.scene, [name])  # type: ignore[union-attr]
            except InputError as error:
                raise error.at(place) from None
    if not isinstance(finding.quantifier, AtPoint):
        reason = "a fit is made at one setting of the other parameters, not over a range"
        return Outcome(claim, Decision(UNKNOWN, "", {}, reason=reason), None)
    contest = Contest(fits, ladder, claim, settings, finding.starts, finding.draws)
    decision = contest.decide()
    outcome = Outcome(claim, decision, Viewpoint(contest.ladder, settings))
    outcome.details = [_in_words(each.problem, contest.bounds(each)) for each in contest.rounds]
    outcome.details += (_estimate_in_words(*each) for each in contest.estimates.values())
    is_searched = all(isinstance(each, Maximum) for each in contest.rounds)
    note = "the best found" if is_searched else "the likeliest within the bounds"
    outcome.note = "estimated" if contest.estimates else note * bool(contest.rounds)
    return outcome


def _estimate_in_words(name: str, estimate: Estimate) -> str:
    parts = (
        f"{field} {x:.7g} ({low:.7g} to {high:.7g})".lstrip()
        for field, (low, x, high) in estimate.fields.items()
    )
    return f"{name} is estimated at {', '.join(parts)}, {estimate.how}"


def _in_words(problem: Problem, bounds: Bounds) -> str:
    if not isinstance(bounds, BoundsOnBest):
        name = ".".join(filter(None, (problem.key, "log_marginal")))
        ends = zip((bounds.lower, bounds.upper), (-1, 1), strict=True)
        low, high = (f"{x + side * 5e-5:.4f}" for x, side in ends)  # so that each rounds outward
        return f"{name} is between {low} and {high}"
    values, term = problem.values_at(bounds.point), problem.term
    is_named = isinstance(term, terms.DefinitionCall) and not term.arguments
    name = ".".join(filter(None, (problem.key, term.name))) if is_named else term.node.text  # type: ignore[union-attr]
    text = f"{name} is {display.show(bounds.value, 8).text} at {assignments(values)}"
    if bounds.lower == -math.inf:
        reason = impossible_trial(term, Viewpoint(problem.ladder_at(values), problem.settings))
        text += f", where {reason}" if reason else ""
    if bounds.upper == math.inf:
        return text
    upper = (
        bounds.upper if bounds.upper == -math.inf else arb(bounds.upper + 1e-7 * abs(bounds.upper))
    )
    return f"{text}, and nowhere above {display.decimal(upper, 8)}"


def at_fitted_values(
    outcome: Outcome, ladder: Ladder, finding: Finding, fitted: FittedScenes
) -> Outcome:
    """Restates an outcome at fitted values, whose search proves nothing and refutes nothing."""
    decision, values = outcome.decision, fitted.values
    claims = finding.claims if finding.is_existential else [outcome.claim]
    roots = [*map(ladder.resolve, (*claims, *finding.conditions))]
    if unsettled := fitted.unsettled(roots, finding.varied):
        name, why = next(iter(unsettled.items()))
        reason = f"it reads {name}, which the data leave open ({why})"
        decision = Decision(UNKNOWN, "", decision.folds, reason=reason)
    elif decision.truth is False:
        reason = "it fails at the best parameters found, but a search refutes nothing"
        decision = Decision(UNKNOWN, "", decision.folds, reason=reason)
    elif decision.truth is True:
        decision = replace(decision, method="search", observed=True)
    near = (
        f"{name} ≈ {display.decimal(value, 4)}"
        if isinstance(value, fmpq) and value.height_bits() > 12
        else assignments({name: value})
        for name, value in values.items()
    )
    return replace(
        outcome,
        decision=decision,
        view=outcome.view and replace(outcome.view, is_fitted=True),
        preface=", ".join(filter(None, (f"at {', '.join(near)}", outcome.preface))),
        counterexample=None,
        witness=None,
        details=[f"fitted: {assignments(values)}", *outcome.details],
    )
