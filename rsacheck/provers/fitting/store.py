"""The fits of one file's scenes, each made once."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar, cast

from rsacheck.base.errors import InputError, Undecided
from rsacheck.base.values.identity import cache_key
from rsacheck.base.values.kinds import Value
from rsacheck.language.model.scenes import LIKELIHOOD, Settings
from rsacheck.language.resolution import dependencies, fits, terms
from rsacheck.language.resolution.terms import FitSummary, Owner, SummaryKind, Term, Variable
from rsacheck.language.syntax.tree import Syntax
from rsacheck.provers.evidence.impossible import impossible_trial
from rsacheck.provers.evidence.viewpoint import Viewpoint
from rsacheck.provers.fitting.estimates import Estimate
from rsacheck.provers.fitting.maxima import BoundsOnBest, Maximum
from rsacheck.provers.fitting.problem import Problem
from rsacheck.provers.fitting.search import search
from rsacheck.provers.proving.ladder import Ladder

if TYPE_CHECKING:
    from rsacheck.provers.fitting.posteriors.marginals import Marginal

_Made = TypeVar("_Made")


class Fits:
    def __init__(self, ladder: Ladder) -> None:
        self.ladder = ladder
        self._problems: dict[Hashable, Problem] = {}
        self._made: dict[Hashable, Any] = {}
        self.progress: Callable[[str], None] = lambda doing: None

    def _once(self, key: Hashable, make: Callable[[], _Made]) -> _Made:
        if key not in self._made:
            try:
                self._made[key] = make()
            except Undecided as reason:  # or each arithmetic would try again
                self._made[key] = reason.with_traceback(None)
        if isinstance(found := self._made[key], Undecided):
            raise found
        return cast(_Made, found)

    def problem(
        self, best: FitSummary, settings: Settings, bindings: Mapping[Variable, Value] | None = None
    ) -> Problem:
        body, bindings = best.body, bindings or {}
        is_named = isinstance(body, terms.DefinitionCall) and not body.arguments
        key = (
            (best.scene, body.name if is_named else body),  # type: ignore[union-attr]
            frozenset((name, cache_key(value)) for name, value in settings.items()),
            frozenset((variable, cache_key(value)) for variable, value in bindings.items()),
        )
        if key not in self._problems:
            self._problems[key] = Problem(self.ladder.about([best]), best, settings, bindings)
            self._problems[key].progress = self.progress
        return self._problems[key]

    def maximum(self, problem: Problem, starts: int | None = None) -> Maximum:
        if error := problem.why_no_maximum():
            raise error
        return self._once((problem, starts), lambda: Maximum(problem, search(problem, starts)))

    def marginal(self, problem: Problem) -> Marginal:
        from rsacheck.provers.fitting.posteriors.marginals import Marginal

        return self._once((problem, Marginal), lambda: Marginal(problem))

    def estimate(
        self,
        summary: FitSummary,
        settings: Settings,
        bindings: Mapping[Variable, Value],
        starts: int | None,
        draws: int,
    ) -> Estimate:
        problem = self.likelihood(
            self.problem(summary, settings, bindings).key, summary.node, settings
        )
        if summary.kind is SummaryKind.HELD_OUT:
            from rsacheck.provers.fitting.held_out import held_out

            best = self.maximum(problem, starts).after(0).point
            return self._once((problem, held_out, starts), lambda: held_out(problem, best, starts))
        from rsacheck.provers.fitting.posteriors import estimates
        from rsacheck.provers.fitting.posteriors.posterior import WholePosterior

        posterior = self._once(
            (problem, WholePosterior, draws), lambda: WholePosterior(problem, draws)
        )
        if summary.kind is SummaryKind.POSTERIOR:
            key = posterior, self.problem(summary, settings, bindings)
            return self._once(key, lambda: estimates.of_term(posterior, summary.body, bindings))
        make = estimates.loo if summary.kind is SummaryKind.LOO else estimates.log_marginal
        return self._once((posterior, make), lambda: make(posterior))

    def likelihood(self, key: str, place: Syntax, settings: Settings | None = None) -> Problem:
        scope = self.ladder.scope
        scene, body = scope.scenes[key], fits.likelihood(scope, key, place)
        best = FitSummary(place, scene, body)
        best = fits.summary(scope, place, body, SummaryKind.BEST) if scene.spec.fit else best
        fits.refuse_setting(scene, settings or {})
        fits.refuse_fitted_trials(scene)
        return self.problem(best, settings or {})

    def fitted(self, claims: Sequence[Term], starts: int | None) -> FittedScenes:
        """Fits the scenes that the claims read."""
        read, scenes = fits.scenes_read(*claims), self.ladder.scenes
        keys = [key for key, each in scenes.items() if each.program in read and each.spec.fit]
        if not keys:
            hint = "give it one, as in fit: [0 <= alpha <= 20]"
            raise InputError("with: fitted needs a scene that has a fit", claims[0].node, hint)
        maxima = [self.maximum(self.likelihood(key, claims[0].node), starts) for key in keys]
        for each in maxima:
            refuse_infinite(each.problem, each.after(0))
        return FittedScenes(maxima)


def refuse_infinite(likelihood: Problem, best: BoundsOnBest) -> None:
    """Refuses an infinite best log-likelihood, since no point is then the fitted one."""
    if not math.isfinite(best.lower):
        there = likelihood.ladder_at(likelihood.values_at(best.point))
        reason = impossible_trial(likelihood.term, Viewpoint(there, likelihood.settings))
        message = f"the log-likelihood is {'-' * (best.lower < 0)}infinity at the best point found"
        hint = "give the model some noise, or the trial a weight of 0" if reason else None
        raise InputError(f"{message}: {reason}" if reason else message, likelihood.term.node, hint)


@dataclass
class FittedScenes:
    """Some scenes at the best parameters that a search has found."""

    maxima: list[Maximum]

    def ladder(self, ladder: Ladder) -> Ladder:
        scenes = dict(ladder.scenes)
        for each in self.maxima:
            scenes[each.problem.key] = each.problem.scene.with_defaults(_values(each))
        return Ladder(scenes, ladder.claims)

    def _name(self, maximum: Maximum, parameter: str) -> str:
        key = maximum.problem.key
        return f"{key}.{parameter}" if key and self.maxima[1:] else parameter

    @property
    def values(self) -> Settings:
        return {self._name(m, name): x for m in self.maxima for name, x in _values(m).items()}

    def unsettled(self, roots: Sequence[Term], ranged: Sequence[str]) -> dict[str, str]:
        """The parameters that the roots read and whose fitted value is arbitrary, each with why."""
        found: dict[str, str] = {}
        for maximum in self.maxima:
            scene = maximum.problem.scene.program
            names = (name for name in _values(maximum) if name not in ranged)
            if read := [name for name in names if any(_reads(r, scene, name) for r in roots)]:
                known = maximum.uncertainty(maximum.after(0).point)
                doubted = (name for name in known.unsettled if name.partition("[")[0] in read)
                found |= {self._name(maximum, name): str(known.doubts[name]) for name in doubted}
        return found


def _values(maximum: Maximum) -> Settings:
    return maximum.problem.values_at(maximum.after(0).point)


def _reads(term: Term, scene: Owner, name: str) -> bool:
    """Whether a term reads a parameter outside the likelihood, on which all best points agree."""
    if isinstance(term, FitSummary) or (
        isinstance(term, terms.DefinitionCall) and term.name == LIKELIHOOD
    ):
        return False
    is_whole = isinstance(term, terms.At | terms.Parameter)
    for part in dependencies.reach([term] if is_whole else dependencies.sources(term), name):
        if isinstance(part, terms.Parameter) and (part.scene, part.name) == (scene, name):
            return True
    return not is_whole and any(_reads(each, scene, name) for each in terms.children(term))
