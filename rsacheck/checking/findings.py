"""One file's findings to their results."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from rsacheck.checking.evidence import Evidence, Viewpoint, assignments
from rsacheck.checking.results import FindingResult, Problem, Verdict
from rsacheck.errors import InputError, LimitReached, did_you_mean
from rsacheck.evaluation.scene import Scene
from rsacheck.limits import clock
from rsacheck.model.findings import Finding
from rsacheck.model.scenes import MAIN, Settings
from rsacheck.proving.ladder import Decision, Ladder, checked_scene, refuse_vacuous
from rsacheck.reading.findings import FindingsFile
from rsacheck.reading.scenes import standard_scene
from rsacheck.syntax import tree
from rsacheck.syntax.tree import Constant, Node
from rsacheck.values import UNKNOWN, rational_text

_EVIDENCE_SECONDS = 10


@dataclass
class Outcome:
    """What became of one claim, and the viewpoint from which to show its numbers."""

    claim: Node
    decision: Decision
    view: Viewpoint | None
    preface: str = ""
    counterexample: dict[str, Any] | None = None
    details: list[str] = field(default_factory=list)


def checked_settings(ladder: Ladder, given: dict[str, Constant], places: Any = None) -> Settings:
    """Parameter values from `with` or the command line."""
    known = ladder.scope.parameter_names()
    for name, setting in given.items():
        if name not in known:
            hint = did_you_mean(name, known) or "declare it under the scene's parameters"
            raise InputError(
                f'there is no parameter called "{name}"', (places or given)[name], hint
            )
        if isinstance(setting.value, str):
            if name == "alpha":
                raise InputError("alpha must be a number", setting)
            for word in setting.value.split():
                if word not in ladder.names():
                    close = did_you_mean(word, [*sorted(ladder.names()), "true", "false"])
                    raise InputError(f'"{word}" is not a name in the scene', setting, close)
    return {name: setting.value for name, setting in given.items()}


class FileChecker:
    def __init__(self, file: FindingsFile) -> None:
        self.file = file

    @cached_property
    def scenes(self) -> dict[str, Scene | InputError]:
        scenes: dict[str, Scene | InputError] = {}
        for key, spec in (self.file.scenes or {MAIN: standard_scene()}).items():
            try:
                with clock.running():
                    scenes[key] = spec if isinstance(spec, InputError) else checked_scene(spec)
            except InputError as error:
                scenes[key] = error
            except LimitReached as limit:
                assert not isinstance(spec, InputError)
                scenes[key] = InputError(f"this scene could not be built: {limit}", spec.place)
        return scenes

    def problems(self) -> list[Problem]:
        errors = [scene for scene in self.scenes.values() if isinstance(scene, InputError)]
        fallback = self.file.findings[0].place.span()
        return list(dict.fromkeys(Problem.of(error, fallback) for error in errors))

    @cached_property
    def _ladder(self) -> Ladder:
        return Ladder(
            {key: scene for key, scene in self.scenes.items() if isinstance(scene, Scene)}
        )

    def whole_ladder(self) -> Ladder:
        for scene in self.scenes.values():
            if isinstance(scene, InputError):
                raise scene
        return self._ladder

    def ladder_for(self, finding: Finding) -> Ladder:
        """A broken scene spoils the claims that might mean it, and no others."""
        broken = {key: s for key, s in self.scenes.items() if isinstance(s, InputError)}
        nodes = [node for claim in finding.claims for node in tree.walk(claim)]
        named = {node.scene for node in nodes if isinstance(node, tree.Call)}
        named |= {node.name for node in nodes if isinstance(node, tree.Name)}
        for key, error in broken.items():
            if key == MAIN or key in named or named.isdisjoint(self.scenes):
                raise SceneBroken(error)
        return self._ladder

    def check(self, finding: Finding, seconds: float | None = None) -> FindingResult:
        return self.examine(finding, seconds)[0]

    def examine(
        self, finding: Finding, seconds: float | None = None
    ) -> tuple[FindingResult, list[Outcome]]:
        outcomes: list[Outcome] = []
        span = finding.place.span()
        result = FindingResult(span.file, span.line, finding.name, says=finding.says)
        result.source = finding.source or self.file.source
        result.claims = [claim.text for claim in finding.claims]
        result.expect = "refuted" if finding.expect_refuted else "holds"
        result.conditions = _conditions(finding)
        try:
            if finding.error:
                raise finding.error
            with clock.running(seconds):
                outcomes = self.outcomes(finding)
            with clock.running(min(_EVIDENCE_SECONDS, seconds or _EVIDENCE_SECONDS)):
                _conclude(result, finding, outcomes)
        except SceneBroken as broken:
            result.verdict, result.problem = Verdict.ERROR, Problem.of(broken, span)
            result.message, result.summary = result.problem.message, "its scene has an error"
        except InputError as error:
            result.verdict, result.problem = Verdict.ERROR, Problem.of(error, span)
            result.message = result.problem.message
        except LimitReached as limit:
            result.message = str(limit)
        return result, outcomes

    def outcomes(self, finding: Finding) -> list[Outcome]:
        ladder = self.ladder_for(finding)
        settings = checked_settings(ladder, finding.settings, finding.setting_places)
        for claim in finding.claims:
            ladder.compile(claim)
        decide = _over_range if finding.ranges else _at_point
        outcomes = [decide(ladder, finding, claim, settings) for claim in finding.claims]
        for outcome in outcomes:
            refuse_vacuous(outcome.decision)
        return outcomes


def _at_point(ladder: Ladder, finding: Finding, claim: Node, settings: Settings) -> Outcome:
    return Outcome(claim, ladder.decide(claim, settings), Viewpoint(ladder, settings))


def _over_range(ladder: Ladder, finding: Finding, claim: Node, settings: Settings) -> Outcome:
    from rsacheck.checking.stretches import settled_part
    from rsacheck.proving import ranges

    box = ranges.checked_box(ladder, finding.ranges, settings)
    found = ranges.decide_range(ladder, claim, settings, box)
    if found.decision.truth is UNKNOWN:
        return Outcome(claim, found.decision, None, details=settled_part(found.cells, box))
    point = found.counterexample or ranges.values_at(ranges.typical_point(ladder, box))
    view = Viewpoint(ladder, {**settings, **point})
    if found.counterexample is None:
        return Outcome(claim, found.decision, view, f"e.g. at {assignments(point)}")
    parameters = {name: rational_text(value) for name, value in point.items()}
    return Outcome(
        claim, found.decision, view, f"at {assignments(point)}", {"parameters": parameters}
    )


class SceneBroken(InputError):
    def __init__(self, error: InputError) -> None:
        super().__init__(error.message, None, error.hint)
        self.error, self.places, self.within = error, error.places, error.within


def _conditions(finding: Finding) -> str:
    parts = (
        [f"for all {' and '.join(r.written.text for r in finding.ranges)}"]
        if finding.ranges
        else []
    )
    if finding.settings:
        parts.append(f"with {assignments({n: s.value for n, s in finding.settings.items()})}")
    return ", ".join(parts)


def _conclude(result: FindingResult, finding: Finding, outcomes: list[Outcome]) -> None:
    expected = not finding.expect_refuted
    truths = [outcome.decision.truth for outcome in outcomes]
    surprises = [outcome for outcome in outcomes if outcome.decision.truth is (not expected)]
    undecided = [outcome for outcome in outcomes if outcome.decision.truth is UNKNOWN]
    result.ok = not surprises and not undecided
    if undecided and not surprises:
        result.verdict, result.message = Verdict.UNKNOWN, undecided[0].decision.reason
    elif any(truth is False for truth in truths):
        result.verdict = Verdict.REFUTED
    elif undecided:  # a member that was to be refuted holds, which settles the finding
        result.verdict = Verdict.OBSERVED if surprises[0].decision.observed else Verdict.PROVED
    else:
        observed = any(outcome.decision.observed for outcome in outcomes)
        result.verdict = Verdict.OBSERVED if observed else Verdict.PROVED
    if surprises and finding.expect_refuted:
        result.message = f"expected to be refuted, but this holds: {surprises[0].claim.text}"
    shown = surprises or undecided or outcomes
    methods = [outcome.decision.method for outcome in shown if outcome.decision.method]
    result.method = ", ".join(dict.fromkeys(methods)) or None
    result.counterexample = next((o.counterexample for o in shown if o.counterexample), None)
    evidence, summaries = Evidence(), []
    for outcome in shown:
        numbers = evidence.summarise(outcome.claim, outcome.view) if outcome.view else ""
        if (
            numbers
            and outcome.decision.truth is False
            and isinstance(outcome.claim, tree.Comparison)
        ):
            numbers += " is false"
        summaries.append(": ".join(filter(None, (outcome.preface, numbers))))
        evidence.details += outcome.details
    result.summary = "; ".join(dict.fromkeys(summaries))
    result.values, result.details, result.margin = (
        evidence.values,
        evidence.details,
        evidence.margin,
    )
