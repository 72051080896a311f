"""A fit's posterior: by quadrature up to three ranges, and else by sampling. It is an estimate."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from rsacheck.base.caching import cached_property
from rsacheck.base.errors import MissingExtra, Undecided
from rsacheck.engines.graph.axes import Array
from rsacheck.provers.fitting.landscape import Landscape
from rsacheck.provers.fitting.posteriors import sampling
from rsacheck.provers.fitting.posteriors.bridge import log_integral
from rsacheck.provers.fitting.posteriors.densities import Density, is_hierarchical
from rsacheck.provers.fitting.posteriors.draws import Draws, Parameters, in_lots
from rsacheck.provers.fitting.posteriors.priors import coordinate_priors
from rsacheck.provers.fitting.posteriors.quadrature import MOST_RANGES, Quadrature, UnderPriors
from rsacheck.provers.fitting.posteriors.sampling import CHAINS, Checks, Sample
from rsacheck.provers.fitting.problem import Problem
from rsacheck.provers.fitting.search import Found, search
from rsacheck.provers.fitting.space import in_a_box

_NEGLIGIBLE = 25  # in nats, and beyond what the width of a range can make up for
_BEYOND_THE_TAILS = 600  # in nats: the prior's mass that a quadrature leaves out is under this
LARGEST_ERROR = 0.1  # of the log marginal likelihood, and of a mean in standard deviations
_MOST_HINTS, _MOST_SEARCHED = 4, 12


class _Drawn(NamedTuple):
    parameters: Parameters
    size: float  # what the draws are worth, if they are independent


@dataclass
class ByQuadrature:
    """The posterior given the lists' values."""

    landscape: Landscape
    integral: Quadrature | None  # none if no range is more than a point
    log_mass: float
    error: float

    def drawn(self, count: int) -> _Drawn:
        landscape = self.landscape
        shares, size = (
            self.integral.draws(count) if self.integral else (np.zeros((0, count)), count)
        )
        points = landscape.points(shares).T
        return _Drawn(in_lots(landscape.problem, landscape.case, points, in_a_box), size)


@dataclass
class BySampling:
    """The posterior given the lists' values."""

    sample: Sample

    @cached_property
    def _bridged(self) -> tuple[float, float]:
        return log_integral(self.sample)

    @property
    def log_mass(self) -> float:
        return self._bridged[0]

    @property
    def error(self) -> float:
        return self._bridged[1]

    def drawn(self, count: int) -> _Drawn:
        density, points = self.sample[:2]
        return _Drawn(density.parameters(points.reshape(-1, density.size)), math.inf)


def _integrated(problem: Problem, case: int, found: Sequence[Found]) -> ByQuadrature:
    priors = coordinate_priors(problem, case)
    assert priors is not None
    landscape = UnderPriors(problem, case, priors)
    if not len(landscape.free):
        return ByQuadrature(landscape, None, found[0].value, 0)
    peaks = landscape.shares(np.array([each.point.numbers for each in found], float).T)
    if not np.isfinite(landscape.values(peaks)).any():
        peaks = landscape.scattered(64)  # the best point lies on an end, unlike all its neighbours
    integral = Quadrature(landscape, peaks)
    if not 0 < (mass := integral.mass) < math.inf:
        return ByQuadrature(landscape, None, -math.inf if mass <= 0 else math.nan, 0)
    log_mass, error = integral.top + math.log(mass), float(integral.boxes.errors.sum()) / mass
    may_lie_beyond = landscape.believed and found[0].value > log_mass + _BEYOND_THE_TAILS
    return ByQuadrature(
        landscape, integral, log_mass, math.inf if integral.is_cut_off or may_lie_beyond else error
    )


class WholePosterior:
    """A poor one raises `Undecided`. The listed parameters are summed out."""

    def __init__(self, problem: Problem, count: int, found: Sequence[Found] | None = None) -> None:
        """`found` are the points of a search, if one has been made."""
        self.problem, self.count = problem, -(-count // CHAINS) * CHAINS
        ranges = sum(not side.is_point for side in problem.sides)
        is_small = ranges <= MOST_RANGES and coordinate_priors(problem, 0) is not None
        if not is_small:
            kind = "with a hierarchy" if ranges <= MOST_RANGES else "over more than three ranges"
            sampling.require_extra(f"a posterior {kind}")
        self._is_bounded = problem.why_no_maximum() is None
        if found is None and (is_small or (self._is_bounded and ranges <= _MOST_SEARCHED)):
            found = search(problem).others
        self._found: dict[int, list[Found]] = {}
        for each in sorted(found or (), key=lambda each: -each.value):
            if math.isfinite(each.value):
                self._found.setdefault(each.point.case, []).append(each)
        self.parts: dict[int, ByQuadrature | BySampling] = {}
        try:
            self.is_sampled = not (is_small and self._integrate())
            if self.is_sampled:
                self._sample(found is None)
        except MissingExtra:
            reason = f"its error could not be brought under {LARGEST_ERROR} by quadrature"
            raise self.refusal(f"{reason}; narrow the ranges, or install the bayes extra") from None
        except Undecided as reason:
            raise self.refusal(str(reason)) from None

    def refusal(self, reason: str) -> Undecided:
        key = self.problem.key
        return Undecided(f"no posterior is given{f' for {key}' if key else ''}, since {reason}")

    def _integrate(self) -> bool:
        """Whether quadrature comes close enough."""
        problem = self.problem
        widest = max((float(side.width or 0) for side in problem.sides), default=0)
        for case, points in self._found.items():
            problem.progress("integrating")
            known = max((each.log_mass for each in self.parts.values()), default=-math.inf)
            if points[0].value > known - _NEGLIGIBLE - math.log1p(widest) or not self._is_bounded:
                self.parts[case] = _integrated(problem, case, points)
        if not math.isfinite(
            max((each.log_mass for each in self.parts.values()), default=math.nan)
        ):
            raise Undecided("the likelihood has no finite, positive mean over the ranges")
        is_close = np.isfinite(self._errors).all() and self.log_marginal[1] <= LARGEST_ERROR
        return bool(is_close and self.worst_mean_error <= LARGEST_ERROR)

    def _sample(self, is_unchecked: bool) -> None:
        problem, self.parts = self.problem, {}
        densities, peaks = {}, {}
        for case in range(len(problem.cases)) if is_unchecked else self._found:
            problem.progress("looking for peaks")
            problem.refuse_mistakes(case)
            densities[case] = Density(problem, case)
            found = self._found.get(case, [])[: _MOST_HINTS * self._is_bounded]
            hints = [np.array(each.point.numbers, float) for each in found]
            peaks[case] = (
                [] if is_hierarchical(problem) else sampling.peaks_of(densities[case], hints)
            )
        top = max((each[0].log_mass for each in peaks.values() if each), default=0)
        for case, density in densities.items():
            if not peaks[case] or peaks[case][0].log_mass > top - _NEGLIGIBLE - density.size:
                sample = sampling.sample(problem, density, peaks[case], self.count)
                if fault := sample.checks.fault:
                    raise Undecided(fault)
                self.parts[case] = BySampling(sample)
        if not self.parts:
            raise Undecided("the likelihood has no finite, positive mean over the ranges")
        if len(self.parts) > 1 and not self._doubt_of_shares <= LARGEST_ERROR**2:
            raise Undecided(
                "the listed values could not be weighed closely enough; take more draws"
            )

    @cached_property
    def checks(self) -> Checks | None:
        every = [each.sample.checks for each in self.parts.values() if isinstance(each, BySampling)]
        if not every:
            return None
        r_hats, sizes, divergences = zip(*every, strict=True)
        return Checks(max(r_hats), min(sizes), sum(divergences))

    @property
    def shares(self) -> Array:
        """Of each part."""
        if len(self.parts) == 1:
            return np.ones(1)
        return np.asarray(special.softmax([each.log_mass for each in self.parts.values()]))

    @property
    def _errors(self) -> Array:
        return np.array([each.error for each in self.parts.values()])

    @property
    def log_marginal(self) -> tuple[float, float]:
        """The estimate, and its error."""
        total = float(special.logsumexp([each.log_mass for each in self.parts.values()]))
        error = float(self.shares @ self._errors) if math.isfinite(total) else math.inf
        return total - math.log(len(self.problem.cases)), error

    @property
    def _doubt_of_shares(self) -> float:
        """The variance that the parts' weights add to a mean, as a share of the posterior's."""
        if len(self.parts) == 1:
            return 0
        return float((self.shares * (1 - self.shares)) @ self._errors**2)

    @property
    def integrals(self) -> list[tuple[float, Quadrature]]:
        """Those of a quadrature, each with its share."""
        pairs = zip(self.shares.tolist(), self.parts.values(), strict=True)
        return [(p, e.integral) for p, e in pairs if isinstance(e, ByQuadrature) and e.integral]

    def moments(self) -> tuple[Array, Array, Array]:
        """By quadrature: each free coordinate's mean, its deviation, and the error of the mean."""
        if not self.integrals:
            return np.zeros(0), np.zeros(0), np.zeros(0)
        shares = np.array([share for share, _ in self.integrals])
        rows = [(*e.moments(), e.mean_errors()) for _, e in self.integrals]
        means, deviations, mean_errors = np.array(rows).swapaxes(0, 1)
        errors = np.array([[e.boxes.errors.sum() / e.mass] for _, e in self.integrals])
        offsets = np.abs(means - (mean := shares @ means))
        deviation = np.sqrt(shares @ (deviations**2 + offsets**2))
        return mean, deviation, shares @ (mean_errors + offsets * errors)

    @property
    def worst_mean_error(self) -> float:
        """By quadrature, in standard deviations."""
        _, deviations, errors = self.moments()
        return float((errors / deviations).max(initial=0))

    @cached_property
    def draws(self) -> Draws:
        chosen = np.random.default_rng(0).choice([*self.parts], self.count, p=self.shares)
        parameters: Parameters = {}
        doubt = self._doubt_of_shares
        for case in np.unique(chosen).tolist():
            drawn, rows = self.parts[case].drawn(self.count), chosen == case
            doubt += rows.mean() / drawn.size
            for name, own in drawn.parameters.items():
                parameters.setdefault(name, own.copy())[rows] = own[rows]

        def size_of(values: Array) -> float:
            return 1 / (doubt + (1 / sampling.effective_size(values) if self.is_sampled else 0))

        return Draws(self.problem, chosen, parameters, CHAINS, size_of)
