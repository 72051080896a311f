"""A claim that reads `best`. Each maximum is narrowed only as far as the claim needs."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping

from flint import arb, fmpq

from rsacheck.base.errors import LimitReached, Undecided
from rsacheck.base.values.kinds import UNKNOWN, Number, Value
from rsacheck.engines.evaluation.model import Model
from rsacheck.language.model.scenes import Settings
from rsacheck.language.resolution.terms import Best, Variable
from rsacheck.language.syntax.tree import Syntax
from rsacheck.provers.fitting.directions import directions
from rsacheck.provers.fitting.maxima import BoundsOnBest, Maximum
from rsacheck.provers.fitting.store import Fits
from rsacheck.provers.proving.ladder import RUNGS, Decision, Ladder

_NOT_REFUTED = "it fails at the best points found, but a search refutes nothing"
_SHARP = 2.0**-26


def enclosure(bounds: BoundsOnBest) -> Number:
    if bounds.upper == -math.inf or bounds.lower == math.inf:
        return bounds.value
    if not math.isfinite(bounds.upper - bounds.lower):
        raise Undecided("a best value has no bound on one side")
    return arb(bounds.lower).union(arb(bounds.upper))


def sharpened(fits: Fits, model: Model, best: Best, bindings: Mapping[Variable, Value]) -> Number:
    """A `best` value, narrowed until it is sharp enough to print or can narrow no further."""
    maximum, rounds = fits.maximum(fits.problem(best, model.overrides, bindings)), 1
    while not (b := maximum.after(rounds)).is_final and not (
        b.upper - b.lower <= _SHARP * abs(b.lower) < math.inf
    ):
        rounds += 1
    return enclosure(b)


class Contest:
    """Decides one claim. Outside `decide`, its ladder gives each `best` the greatest found."""

    def __init__(
        self, fits: Fits, ladder: Ladder, claim: Syntax, settings: Settings, starts: int | None
    ) -> None:
        self.fits, self.claim, self.settings, self.starts = fits, claim, settings, starts
        self.ladder = Ladder(ladder.scenes, ladder.claims)
        self.ladder.maxima = self
        self.directions = directions(ladder.resolve(claim))
        self.rounds: dict[Maximum, int] = {}
        self._aim: bool | None = None  # the truth that is being proved
        self._trusted: Collection[Maximum] = ()
        self._wanted: dict[Maximum, None] = {}  # those whose upper bound was read

    def bounds(self, maximum: Maximum) -> BoundsOnBest:
        return maximum.after(self.rounds[maximum])

    def maximum(self, model: Model, best: Best, bindings: Mapping[Variable, Value]) -> Maximum:
        return self.fits.maximum(self.fits.problem(best, model.overrides, bindings), self.starts)

    def __call__(self, model: Model, best: Best, bindings: Mapping[Variable, Value]) -> Number:
        maximum = self.maximum(model, best, bindings)
        self.rounds.setdefault(maximum, 0)
        model.engine.inexact, bounds = True, self.bounds(maximum)
        direction = self.directions.get(best, 0) * (1 if self._aim else -1)
        if self._aim is None or direction > 0 or maximum in self._trusted:
            return bounds.value
        self._wanted[maximum] = None
        if direction < 0 and math.isfinite(bounds.upper):
            return fmpq(*bounds.upper.as_integer_ratio())
        return enclosure(bounds)

    def _attempt(
        self, aim: bool | None, trusted: Collection[Maximum] = (), thorough: bool = False
    ) -> Decision:
        """A result that agrees with the aim holds of the true maxima, but for the trusted ones."""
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
        if not self.rounds:
            return guess
        if self.starts is not None and guess.truth is True:
            return Decision(True, "search", guess.folds, observed=True)
        while True:
            aim = guess.truth is not False
            found = self._attempt(aim)
            if found.truth is not aim and (wanted := self._to_narrow(aim)):
                points = [self.bounds(each).point for each in wanted]
                for each in wanted:
                    self.rounds[each] += 1
                if points != [self.bounds(each).point for each in wanted]:
                    guess = self._attempt(None, thorough=True)
                continue
            found = found if found.truth is aim else self._attempt(aim, thorough=True)
            if found.truth is aim:
                method = "branch and bound" if self._wanted else "best point"
                return Decision(
                    aim, method, found.folds, found.observed or (aim and bool(self.starts))
                )
            reason = "a best value could not be bounded closely enough"
            return Decision(UNKNOWN, "", {}, reason=_NOT_REFUTED if self.starts else reason)

    def _to_narrow(self, aim: bool) -> list[Maximum]:
        """The maxima to narrow: any that alone is in the way, or else all whose bound counts."""
        most = math.inf if self.starts is None else 1
        wanted = [m for m in self._wanted if not self.bounds(m).is_final and self.rounds[m] < most]
        if len(self._wanted) < 2:
            return wanted
        everyone = {*self.rounds}
        in_the_way = [
            m for m in self._wanted if self._attempt(aim, everyone - {m}).truth is not aim
        ]
        if any(each not in wanted for each in in_the_way):
            return []
        return in_the_way or wanted
