"""Which of many findings depend on the value of one parameter."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import assert_never

from flint import fmpq

from rsacheck.base.errors import InputError, LimitReached
from rsacheck.base.running.clock import clock
from rsacheck.base.values.intervals import Interval
from rsacheck.base.values.kinds import RATIONAL
from rsacheck.language.model.findings import Finding, Range
from rsacheck.language.resolution import dependencies, fits, terms
from rsacheck.language.resolution.terms import Term
from rsacheck.provers.checking.findings import FileChecker
from rsacheck.provers.checking.outcomes import Progress, no_progress
from rsacheck.provers.checking.runs import Selection
from rsacheck.provers.results import ReportedError, Verdict
from rsacheck.tools.regions.survey import RegionMap, can_be_mapped, survey_region


@dataclass
class Bar:
    region: RegionMap
    setting: fmpq | None  # at which the finding is stated, if that is one number

    @property
    def file(self) -> str:
        return self.region.finding.place.span().file

    @property
    def name(self) -> str:
        return self.region.finding.name

    def _distance(self, verdicts: Sequence[Verdict]) -> float:
        """The distance from the setting to the nearest stretch with one of these verdicts."""
        parts = [each for each, verdict in self.region.intervals if verdict in verdicts]
        x = self.setting
        gaps = (0 if x is None else each.distance(x) for each in parts)
        return min(map(float, gaps), default=math.inf)

    @property
    def fragility(self) -> tuple[float, float]:
        """The distances to an unexpected verdict and to an unknown one. Lower is more fragile."""
        contrary = Verdict.PROVED if self.region.finding.expect_refuted else Verdict.REFUTED
        return self._distance([contrary, Verdict.ERROR]), self._distance([Verdict.UNKNOWN])


@dataclass
class Robustness:
    over: Range
    bars: list[Bar] = field(default_factory=list)  # the fragile ones first
    problems: list[ReportedError] = field(default_factory=list)
    left_out: int = 0

    def window(self) -> Interval:
        windows = [bar.region.window() for bar in self.bars]
        return Interval(min(w[0] for w in windows), max(w[1] for w in windows), True, True)


def _operators(claim: Term, seen: set[Term]) -> Iterator[str]:
    """Yields the operators of the comparisons that the claim's truth is made of."""
    parts: Sequence[Term] = ()
    match claim:
        case terms.Comparison():
            yield from (link.operator for link in claim.links)
            parts = [each for each in claim.operands if isinstance(each, terms.Comparison)]
        case terms.Comprehension():
            parts = [claim.element]
        case terms.At():
            parts = [claim.body]
        case terms.DefinitionCall():
            parts = [claim.scene.function(claim.name).term]
        case terms.Logic() | terms.Not() | terms.BuiltInCall() | terms.If() | terms.ListOf():
            parts = [*terms.children(claim)]
        case terms.Cases() | terms.Agreed():
            parts = [*terms.children(claim)]
        case terms.Levelled():
            parts = claim.possible
        case terms.Literal() | terms.Pi() | terms.Local() | terms.Parameter() | terms.Data():
            pass
        case terms.DomainRead() | terms.AgentRead() | terms.AgentName() | terms.Invalid():
            pass
        case terms.Sum() | terms.Product() | terms.Power() | terms.FitSummary():
            pass
        case terms.Limit() | terms.Integral():
            pass
        case terms.Field() | terms.Index() | terms.LanguageModelRead():
            pass
        case _:
            assert_never(claim)
    for part in (each for each in parts if each not in seen):
        seen.add(part)
        yield from _operators(part, seen)


def is_inequality(claim: Term) -> bool:
    operators = set(_operators(claim, set()))
    return "~=" not in operators and not operators.isdisjoint(("<", "<=", ">", ">=", "!="))


def _bar(checker: FileChecker, finding: Finding, over: Range) -> Bar | None:
    if finding.error:
        raise finding.error
    if not can_be_mapped(finding) or finding.is_fitted:
        return None
    ladder, name = checker.ladder_for(finding), over.parameter
    resolved = {claim: ladder.resolve(claim) for claim in finding.claims}
    read = [*dependencies.reach(resolved.values())]
    if any(map(fits.reads_fit, resolved.values())) or any(
        map(dependencies.reads_neural_model, read)
    ):
        return None
    claims = tuple(
        c for c, t in resolved.items() if is_inequality(t) and dependencies.depends_on([t], name)
    )
    if not claims:
        return None
    owners = {
        each.scene for each in read if isinstance(each, terms.Parameter) and each.name == name
    }
    values = [each.spec.defaults.get(name) for each in owners]
    values = [finding.settings[name].value] if name in finding.settings else values
    numbers = {fmpq(each) if isinstance(each, RATIONAL) else None for each in values}
    region = survey_region(checker, replace(finding, claims=claims), [over])
    if all(cell.admitted is False for cell in region.cells):
        return None
    return Bar(region, numbers.pop() if len(numbers) == 1 else None)


def survey_findings(
    selections: Sequence[Selection], over: Range, progress: Progress = no_progress
) -> Robustness:
    found = Robustness(over)
    chosen = [(each.checker, finding) for each in selections for finding in each.findings]
    for done, (checker, finding) in enumerate(chosen):
        progress(finding.name, done, len(chosen))
        try:
            with clock.running():
                bar = _bar(checker, finding, over)
        except (InputError, LimitReached) as error:
            given = error if isinstance(error, InputError) else InputError(str(error))
            found.problems.append(ReportedError.of(given, finding.place.span()))
            continue
        found.bars += [bar] if bar else []
        found.left_out += bar is None
        found.problems += [bar.region.problem] if bar and bar.region.problem else []
    found.bars.sort(key=lambda bar: bar.fragility)
    found.problems = [*dict.fromkeys(found.problems)]
    return found
