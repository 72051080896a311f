"""The prior of each coordinate of a fit's box, where each has one of its own."""

from __future__ import annotations

import math
import warnings
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np
from flint import arb, fmpq

from rsacheck.arithmetic.balls import Balls
from rsacheck.arithmetic.precision import floats_around, precision
from rsacheck.base.caching import cached_property
from rsacheck.base.errors import Undecided, Undefined
from rsacheck.base.values.intervals import Interval
from rsacheck.engines.boxes.pieces import ends_of
from rsacheck.engines.graph.axes import Array
from rsacheck.language.functions.priors import BETA, DIRICHLET, Family
from rsacheck.provers.fitting.problem import Problem
from rsacheck.provers.fitting.space import Setup, from_box

_BITS, _MOST_KEPT = 256, 50_000
_LEAST_MASS = 1e-20
_NUMBERS = Balls(_BITS, 1 << 16)


def _logs_around(number: Any) -> tuple[float, float]:
    ball = arb(number)
    low = floats_around(ball.lower().log())[0] if ball > 0 else -math.inf
    return low, math.inf if not ball.is_finite() else _log_above(ball.upper())


def _log_above(number: arb) -> float:
    return floats_around(number.log())[1] if number > 0 else -math.inf


class CoordinatePrior:
    """Without a family it is flat. Its parameter is its coordinate, or else `from_box` of that."""

    def __init__(self, side: Interval, family: Family | None, setup: Setup, is_own: bool) -> None:
        self.side, self.family, self.setup, self.is_own = side, family, setup, is_own
        self._below = lru_cache(_MOST_KEPT)(self._mass_below)
        self._between = lru_cache(_MOST_KEPT)(self._logs_between)

    def log_masses(self, low: Array, high: Array) -> Array:
        """The four logarithms of `PriorMasses`, for each interval."""
        ends, which = np.unique(low + 1j * high, return_inverse=True)
        with precision(_BITS):
            return np.array([self._between(each.real, each.imag) for each in ends.tolist()])[
                which
            ].T

    def _parameter(self, coordinate: Any) -> Any:
        return coordinate if self.is_own else from_box(_NUMBERS, coordinate, *self.setup[:2])

    def _mass_below(self, coordinate: fmpq) -> arb:
        """Before the prior is cut to its range."""
        assert self.family is not None
        for whole, end, cut in zip((0, 1), ends_of(self.side), self.setup.cuts, strict=True):
            if coordinate == end:
                support = self.family.ends(*self.setup.arguments)[whole]
                if cut is None or (support is not None and self.setup[whole] == support):
                    return arb(whole)
        with suppress(Undecided, Undefined):
            return arb(
                self.family.cdf(_NUMBERS, self._parameter(coordinate), *self.setup.arguments)
            )
        return arb(0).union(arb(1))

    def _density(self, coordinate: arb) -> arb:
        assert self.family is not None
        low, high, arguments, _ = self.setup
        with suppress(Undecided, Undefined):
            found = arb(self.family.log_density(_NUMBERS, self._parameter(coordinate), *arguments))
            if self.is_own or not (low is None or high is None):
                return found.exp() * (1 if self.is_own else high - low)
            slopes = [1 / coordinate**2] * (low is None) + [1 / (1 - coordinate) ** 2] * (
                high is None
            )
            return found.exp() * sum(slopes)
        return arb(math.nan)

    def _logs_between(self, low: float, high: float) -> tuple[float, float, float, float]:
        first, last = ends_of(self.side)
        outer = fmpq(*low.as_integer_ratio()), fmpq(*high.as_integer_ratio())
        if first == last:
            return 0, 0, -math.inf, math.inf
        start, end = max(outer[0], first), min(outer[1], last)
        if start >= end:
            return -math.inf, -math.inf, -math.inf, math.inf
        total, mass, density = arb(last - first), arb(end - start), arb(1)
        if self.family:
            total, mass = (
                self._below(last) - self._below(first),
                self._below(end) - self._below(start),
            )
            density = self._density(arb(start).union(arb(end)))
            if density.is_finite():  # far out in a tail it is the sharper of the two
                mass = mass.intersection(density * (end - start))
        thinnest, densest = _logs_around(density * (outer[1] - outer[0]) / mass)
        least, most = _logs_around(mass / total)
        return least, min(most, 0), thinnest if (start, end) == outer else -math.inf, densest

    @np.errstate(all="ignore")
    def at_scores(self, scores: Array) -> Array:
        """The coordinates that have as much of the prior below them as these normal scores have."""
        from scipy.special import ndtr

        known, low, high = self._in_floats
        mass = max(known.cdf(high) - known.cdf(low), known.sf(low) - known.sf(high))
        if not mass > _LEAST_MASS:
            raise Undecided("a prior is cut to a range so far out that floats cannot hold its mass")
        below, above = known.cdf(low) + mass * ndtr(scores), known.sf(high) + mass * ndtr(-scores)
        with warnings.catch_warnings():  # SciPy's roots are rough in the farthest tails
            warnings.simplefilter("ignore", RuntimeWarning)
            x, is_low = np.empty(scores.shape), below < above
            x[is_low], x[~is_low] = known.ppf(below[is_low]), known.isf(above[~is_low])
        x = (
            np.where(np.isnan(x), np.where(is_low, low, high), x)
            .clip(low, high)
            .clip(-1e150, 1e150)
        )
        if self.is_own or math.isfinite(high - low):
            return np.asarray(x if self.is_own else (x - low) / (high - low))
        if math.isinf(low) and math.isinf(high):
            return np.asarray(2 / (2 - x + np.hypot(x, 2)))
        return np.asarray(1 / (1 + high - x) if math.isinf(low) else (x - low) / (1 + x - low))

    @cached_property
    def _in_floats(self) -> tuple[Any, float, float]:
        from scipy import stats

        assert self.family is not None
        low, high, arguments, _ = self.setup
        known = self.family.in_scipy(stats, *map(float, arguments))
        return (
            known,
            -math.inf if low is None else float(low),
            math.inf if high is None else float(high),
        )


def coordinate_priors(problem: Problem, case: int) -> list[CoordinatePrior] | None:
    """None if a prior, or the range that cuts one, reads a parameter that varies continuously."""
    space, found = problem.space, list[CoordinatePrior]()
    for block, sides in zip(space.blocks, space.parts(space.sides), strict=True):
        setups: Sequence[Setup] = [Setup(None, None, (), ())] * block.count
        if block.family:
            if any(each.name in block.reads for each in space.blocks):
                return None
            setups = space.setups(block, problem.cases[case])
        if block.family is DIRICHLET:
            own = [each.arguments[0] for each in setups]
            with precision(_BITS):
                pairs = [(own[i], _NUMBERS.add(own[i + 1 :])) for i in range(block.count)]
            setups = [Setup(0, 1, pair, (None, None)) for pair in pairs]
        family = BETA if block.family is DIRICHLET else block.family
        is_own = block.own_side is not None
        found += (CoordinatePrior(e, family, s, is_own) for e, s in zip(sides, setups, strict=True))
    return found
