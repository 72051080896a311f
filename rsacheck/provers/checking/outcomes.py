"""What became of a finding's claims, and the result that they add up to."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import field
from typing import Any, assert_never

from rsacheck.base.caching import by_identity
from rsacheck.base.errors import InputError, Located, did_you_mean
from rsacheck.base.values.kinds import UNKNOWN
from rsacheck.base.values.printing import text_of
from rsacheck.language.model.findings import (
    AtPoint,
    Exists,
    Finding,
    ForAll,
    ForScenes,
    OverValues,
    Quantifier,
)
from rsacheck.language.model.scenes import Settings
from rsacheck.language.resolution.dependencies import depends_on
from rsacheck.language.syntax import tree
from rsacheck.language.syntax.tree import Constant, Syntax
from rsacheck.provers.evidence.evidence import Evidence
from rsacheck.provers.evidence.impossible import impossible_trial
from rsacheck.provers.evidence.viewpoint import Viewpoint, assignments
from rsacheck.provers.proving.any_prior import is_weight
from rsacheck.provers.proving.ladder import Decision, Ladder
from rsacheck.provers.results import FindingResult, Verdict

# A label, how much is done, and out of how much if that is known.
Progress = Callable[[str, float, float | None], None]


def no_progress(label: str, done: float, total: float | None) -> None:
    pass


@by_identity
class Outcome:
    """What became of one claim, and the viewpoint from which to show its numbers."""

    claim: Syntax
    decision: Decision
    view: Viewpoint | None
    preface: str = ""
    counterexample: dict[str, Any] | None = None
    details: list[str] = field(default_factory=list)
    note: str = ""
    witness: dict[str, Any] | None = None
    argument: Callable[[], list[str]] = list  # of its proof, in lines


def checked_settings(
    ladder: Ladder, given: Mapping[str, Constant], places: Mapping[str, Located] | None = None
) -> Settings:
    """Parameter values from `with` or the command line."""
    for name, setting in given.items():
        ladder.scope.require_outside_trials(name, (places or given)[name])
        if isinstance(setting.value, str):
            if name == "alpha":
                raise InputError("alpha must be a number", setting)
            for word in setting.value.split():
                if word not in ladder.claims.names:
                    hint = did_you_mean(word, [*sorted(ladder.claims.names), "true", "false"])
                    raise InputError(f'"{word}" is not a name in the scene', setting, hint)
    return {name: setting.value for name, setting in given.items()}


def parameters_entry(point: Settings) -> dict[str, Any]:
    return {"parameters": {name: text_of(value) for name, value in point.items()}} if point else {}


def independence(ladder: Ladder, finding: Finding, claim: Syntax) -> str:
    """A note that names the ranged parameters on which the claim does not depend, or ""."""
    roots = [ladder.resolve(claim)]
    idle = [each.parameter for each in finding.ranges if not depends_on(roots, each.parameter)]
    idle = [*dict.fromkeys("the prior" if is_weight(each) else each for each in idle)]
    return f"the claim does not depend on {' or '.join(idle)}" if idle else ""


def at_point(ladder: Ladder, claim: Syntax, settings: Settings) -> Outcome:
    return Outcome(claim, ladder.decide(claim, settings), Viewpoint(ladder, settings))


def _in_words(quantifier: Quantifier) -> list[str]:
    def assuming(condition: Syntax | None) -> list[str]:
        return [f"assuming {condition.text}"] if condition else []

    match quantifier:
        case AtPoint():
            return []
        case ForAll() | Exists():
            word = "some" if isinstance(quantifier, Exists) else "all"
            ranges = " and ".join(each.written.text for each in quantifier.ranges)
            return [f"for {word} {ranges}", *assuming(quantifier.assume)]
        case OverValues(over_reals=reals):
            word = "some" if isinstance(reals, Exists) else "all"
            written = [each.written.text for each in quantifier.choices]
            written += (each.written.text for each in reals.ranges)
            written += [quantifier.prior.text] if quantifier.prior else []
            return [f"for {word} {' and '.join(written)}", *assuming(reals.assume)]
        case ForScenes(bounds=bounds, in_each=inner):
            most = {"world": bounds.worlds, "word": bounds.words, "utterance": bounds.utterances}
            sizes = ", ".join(f"{n} {noun}{'s' * (n > 1)}" for noun, n in most.items())
            parts = [f"up to {sizes}, length {bounds.length}"]
            parts += ["any prior"] * bounds.priors + ["graded"] * bounds.graded
            return [*parts, *assuming(bounds.assume), *_in_words(inner)]
    assert_never(quantifier)


def conditions(finding: Finding) -> str:
    parts = [f"in {finding.scene}"] if finding.scene else []
    parts += _in_words(finding.quantifier)
    if finding.settings:
        parts.append(f"with {assignments({n: s.value for n, s in finding.settings.items()})}")
    parts += ["with fitted parameters"] * finding.is_fitted
    parts += [f"trusting a search from {finding.starts} starts"] if finding.starts else []
    parts += [f"by {finding.draws:,} draws"] if finding.draws else []
    return ", ".join(parts)


def conclude(result: FindingResult, finding: Finding, outcomes: list[Outcome]) -> None:
    """The verdict is on all the claims together; `ok` says whether each is as expected."""
    surprises = [each for each in outcomes if each.decision.truth is finding.expect_refuted]
    undecided = [each for each in outcomes if each.decision.truth is UNKNOWN]
    result.ok, result.surprising = not surprises and not undecided, bool(surprises)
    if any(each.decision.truth is False for each in outcomes) and (surprises or not undecided):
        result.verdict = Verdict.REFUTED
    elif undecided:
        result.verdict, result.message = Verdict.UNKNOWN, undecided[0].decision.reason
    else:
        observed = any(each.decision.observed for each in outcomes)
        result.verdict = Verdict.OBSERVED if observed else Verdict.PROVED
    if surprises and finding.expect_refuted:
        result.message = f"expected to be refuted, but this holds: {surprises[0].claim.text}"
    _add_evidence(result, surprises or undecided or outcomes)


def _add_evidence(result: FindingResult, shown: list[Outcome]) -> None:
    methods = [outcome.decision.method for outcome in shown if outcome.decision.method]
    result.method = ", ".join(dict.fromkeys(methods)) or None
    result.counterexample = next((o.counterexample for o in shown if o.counterexample), None)
    result.witness = next((each.witness for each in shown if each.witness), None)
    evidence, summaries = Evidence(), []
    for outcome in shown:
        numbers = evidence.of_claim(outcome.claim, outcome.view) if outcome.view else ""
        if (
            numbers
            and outcome.decision.truth is False
            and isinstance(outcome.claim, tree.Comparison)
        ):
            numbers += " is false"
        summary = ": ".join(filter(None, (outcome.preface, numbers)))
        if outcome.view and "infinity" in numbers:
            view = outcome.view
            outcome.note = (
                impossible_trial(view.ladder.resolve(outcome.claim), view) or outcome.note
            )
        summaries.append(summary + (f" ({outcome.note})" if outcome.note else ""))
        evidence.details += outcome.details
    result.summary = "; ".join(dict.fromkeys(summaries))
    result.values, result.details = evidence.values, evidence.details
    result.margin = evidence.margin
