"""A claim that reads a fit. Each maximum or marginal is narrowed only as far as the claim needs."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, TypeAlias

from flint import arb, fmpq

from rsacheck.base.errors import LimitReached, Undecided
from rsacheck.base.values.kinds import UNKNOWN, Number, Value
from rsacheck.engines.evaluation.model import Model
from rsacheck.language.model.findings import USUAL_DRAWS
from rsacheck.language.model.scenes import Settings
from rsacheck.language.resolution.fits import reads_draws
from rsacheck.language.resolution.terms import FitSummary, SummaryKind, Variable
from rsacheck.language.syntax.tree import Syntax
from rsacheck.provers.fitting.directions import directions
from rsacheck.provers.fitting.estimates import Estimate
from rsacheck.provers.fitting.maxima import BoundsOnBest, Maximum
from rsacheck.provers.fitting.store import Fits
from rsacheck.provers.proving.ladder import RUNGS, Decision, Ladder

if TYPE_CHECKING:
    from rsacheck.provers.fitting.posteriors.marginals import BoundsOnMarginal, Marginal

Narrowing: TypeAlias = "Maximum | Marginal"
Bounds: TypeAlias = "BoundsOnBest | BoundsOnMarginal"

_NOT_REFUTED = "it fails at the best points found, but a search refutes nothing"
_MORE_DRAWS = 4 * USUAL_DRAWS  # for a claim that the usual number leaves within the margin
_SHARP = 2.0**-26
_SHARP_MARGINAL, _ROUNDS_FOR_A_MARGINAL = 1e-3, 30


def enclosure(bounds: Bounds) -> Number:
    if bounds.upper == -math.inf or bounds.lower == math.inf:
        return bounds.value
    if not math.isfinite(bounds.upper - bounds.lower):
        what = "a best value" if isinstance(bounds, BoundsOnBest) else "log_marginal"
        raise Undecided(f"{what} has no bound on one side")
    return arb(bounds.lower).union(arb(bounds.upper))


def sharpened(
    fits: Fits, model: Model, summary: FitSummary, bindings: Mapping[Variable, Value]
) -> Value:
    """A summary's value, narrowed until it is sharp enough to print or can narrow no further."""
    problem, rounds = fits.problem(summary, model.overrides, bindings), 1
    if summary.kind is SummaryKind.LOG_MARGINAL:
        marginal = fits.marginal(problem)
        while rounds < _ROUNDS_FOR_A_MARGINAL and not (
            (b := marginal.after(rounds)).upper - b.lower <= _SHARP_MARGINAL
        ):
            rounds += 1
        return enclosure(marginal.after(rounds))
    if summary.kind is not SummaryKind.BEST:
        return fits.estimate(summary, model.overrides, bindings, None, USUAL_DRAWS).with_margins
    maximum = fits.maximum(problem)
    while not (best := maximum.after(rounds)).is_final and not (
        best.upper - best.lower <= _SHARP * abs(best.lower) < math.inf
    ):
        rounds += 1
    return enclosure(best)


class Contest:
    """Decides one claim. Outside `decide`, its ladder gives each summary its likeliest value."""

    def __init__(
        self,
        fits: Fits,
        ladder: Ladder,
        claim: Syntax,
        settings: Settings,
        starts: int | None,
        draws: int | None,
    ) -> None:
        self.fits, self.claim, self.settings = fits, claim, settings
        self.starts, self.draws, self._count = starts, draws, draws or USUAL_DRAWS
        self.ladder = Ladder(ladder.scenes, ladder.claims)
        self.ladder.maxima = self
        self._term = ladder.resolve(claim)
        self.directions = directions(self._term)
        self.rounds: dict[Narrowing, int] = {}
        self.estimates: dict[int, tuple[str, Estimate]] = {}  # each with its name
        self._aim: bool | None = None  # the truth that is being proved
        self._trusted: Collection[Narrowing] = ()
        self._wanted: dict[Narrowing, None] = {}  # those whose bound may yet improve

    def bounds(self, narrowing: Narrowing) -> Bounds:
        return narrowing.after(self.rounds[narrowing])

    def maximum(
        self, model: Model, best: FitSummary, bindings: Mapping[Variable, Value]
    ) -> Maximum:
        return self.fits.maximum(self.fits.problem(best, model.overrides, bindings), self.starts)

    def __call__(
        self, model: Model, summary: FitSummary, bindings: Mapping[Variable, Value]
    ) -> Value:
        model.engine.inexact, is_best = True, summary.kind is SummaryKind.BEST
        if is_best:
            narrowing: Narrowing = self.maximum(model, summary, bindings)
        elif summary.kind is SummaryKind.LOG_MARGINAL and not self.draws:
            narrowing = self.fits.marginal(self.fits.problem(summary, model.overrides))
        else:
            found = self.fits.estimate(summary, model.overrides, bindings, self.starts, self._count)
            self.estimates[id(found)] = summary.node.text, found
            return found.centre if self._aim is None else found.with_margins
        bounds = narrowing.after(self.rounds.get(narrowing, 0))
        self.rounds.setdefault(narrowing, 0)
        direction = self.directions.get(summary, 0) * (1 if self._aim else -1)
        is_taken = is_best and (direction > 0 or bool(self.starts and self._aim))
        if self._aim is None or is_taken or narrowing in self._trusted:
            return bounds.guess
        self._wanted[narrowing] = None
        end = bounds.upper if direction < 0 else bounds.lower
        if direction and math.isfinite(end):
            return fmpq(*end.as_integer_ratio())
        return enclosure(bounds)

    def _attempt(
        self, aim: bool | None, trusted: Collection[Narrowing] = (), thorough: bool = False
    ) -> Decision:
        """A result that agrees with the aim holds of the true values, but for the trusted ones."""
        self._aim, self._trusted, self._wanted = aim, trusted, {}
        try:
            return self.ladder.decide(self.claim, self.settings, RUNGS if thorough else RUNGS[:1])
        finally:
            self._aim = None

    def decide(self) -> Decision:
        try:
            return self._decide()
        except LimitReached as limit:
            if not any(self.rounds.values()):
                raise
            self.rounds = {each: min(n, len(each.rounds) - 1) for each, n in self.rounds.items()}
            return Decision(UNKNOWN, "", {}, reason=str(limit))

    def _decide(self) -> Decision:
        guess = self._attempt(None, thorough=True)
        if not self.rounds and (not self.estimates or guess.truth is UNKNOWN):
            return guess
        while True:
            aim = guess.truth is not False
            found = self._attempt(aim)
            if found.truth is not aim and (wanted := self._to_narrow(aim)):
                guesses = [self.bounds(each).guess for each in wanted]
                for each in wanted:
                    self.rounds[each] += 1
                if [*map(str, guesses)] != [str(self.bounds(each).guess) for each in wanted]:
                    guess = self._attempt(None, thorough=True)
                continue
            found = found if found.truth is aim else self._attempt(aim, thorough=True)
            is_close = found.truth is UNKNOWN and guess.truth is True and not self.draws
            if (
                is_close
                and self._count == USUAL_DRAWS
                and reads_draws(self._term)
                and self.estimates
            ):
                self._count, self.estimates = _MORE_DRAWS, {}
                guess = self._attempt(None, thorough=True)
                continue
            if found.truth is not aim or (self.estimates and not aim):
                return Decision(UNKNOWN, "", {}, reason=self._why_open(guess))
            if self.estimates or (aim and self.starts):
                return Decision(aim, "estimate" if self.estimates else "search", found.folds, True)
            method = "branch and bound" if self._wanted else "best point"
            return Decision(aim, method, found.folds, found.observed)

    def _why_open(self, guess: Decision) -> str:
        if doubt := next((e.doubt for _, e in self.estimates.values() if e.doubt), None):
            return doubt
        if self.estimates and guess.truth is False:
            return "it fails at the estimate, but an estimate refutes nothing"
        if guess.truth is UNKNOWN and guess.reason and not self._wanted:
            return guess.reason
        if any(not isinstance(each, Maximum) for each in self._wanted):
            return "log_marginal could not be bounded closely enough; with draws it is estimated"
        if self.estimates and not self._wanted:
            return "it lies within the margin of an estimate; take more draws, or claim less"
        return _NOT_REFUTED if self.starts else "a best value could not be bounded closely enough"

    def _to_narrow(self, aim: bool) -> list[Narrowing]:
        """What to narrow: any that alone is in the way, or else all whose bound counts."""
        wanted = [
            each
            for each in self._wanted
            if not self.bounds(each).is_final
            if not (self.starts and self.rounds[each] and isinstance(each, Maximum))
        ]
        if len(self._wanted) + bool(self.estimates) < 2:
            return wanted
        everyone, read = {*self.rounds}, self._wanted
        if self.estimates and self._attempt(aim, everyone).truth is not aim:
            return [each for each in wanted if self.rounds[each] < _ROUNDS_FOR_A_MARGINAL // 4]
        in_the_way = [m for m in read if self._attempt(aim, everyone - {m}).truth is not aim]
        if any(each not in wanted for each in in_the_way):
            return []
        return in_the_way or wanted
