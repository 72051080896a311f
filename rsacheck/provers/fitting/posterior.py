"""The posterior under a uniform prior on the ranges and lists. It is an estimate."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy import optimize, special

from rsacheck.base.errors import Undecided
from rsacheck.base.values.identity import cache_key
from rsacheck.base.values.kinds import RATIONAL, Value, is_truth_value
from rsacheck.engines.graph.axes import Array
from rsacheck.provers.fitting.landscape import Landscape
from rsacheck.provers.fitting.problem import Problem
from rsacheck.provers.fitting.quadrature import MOST_RANGES, Integral
from rsacheck.provers.fitting.search import Found

_NEGLIGIBLE = 25  # in nats, and beyond what the width of a range can make up for
_LARGEST_ERROR = 0.1  # of the log marginal likelihood, and of a mean in standard deviations
_LARGEST_SAMPLE = 1e9
_ENDS = (0.025, 0.975)


@dataclass
class PosteriorEstimate:
    log_marginal_likelihood: float
    error: float
    effective_sample_size: float
    is_sampled: bool
    mean: dict[str, float] = field(default_factory=dict)
    mean_error: dict[str, float] = field(default_factory=dict)
    interval: dict[str, tuple[float, float]] = field(default_factory=dict)
    probabilities: dict[str, list[tuple[Value, float]]] = field(default_factory=dict)


class _InCase(NamedTuple):
    """The posterior given the lists' values. An array has an entry for each free range."""

    log_mass: float
    error: float
    means: Array
    deviations: Array
    mean_errors: Array
    share_below: Callable[[int, float], float]
    sample_size: float = math.inf


def _without_spread(log_mass: float, size: int) -> _InCase:
    zeros = np.zeros(size)
    return _InCase(log_mass, 0, zeros, zeros, zeros, lambda row, value: 0)


def _in_case(landscape: Landscape, found: Sequence[Found]) -> _InCase:
    if not len(landscape.free):
        return _without_spread(found[0].value, 0)
    peaks = landscape.shares(np.array([each.point.numbers for each in found], float).T)
    if len(landscape.free) > MOST_RANGES:
        from rsacheck.provers.fitting.sampling import Sample

        sample = Sample(landscape, peaks[:, :1])
        return _InCase(
            sample.log_mass, sample.error, *sample.moments(), sample.share_below, sample.size
        )
    if not np.isfinite(landscape.values(peaks)).any():
        peaks = landscape.scattered(64)  # the best point lies on an end, unlike all its neighbours
    integral = Integral(landscape, peaks)
    if not 0 < (mass := integral.mass) < math.inf:
        return _without_spread(-math.inf if mass <= 0 else math.nan, len(peaks))
    return _InCase(
        integral.top + math.log(mass),
        float(integral.boxes.errors.sum()) / mass,
        *integral.moments(),
        integral.mean_errors(),
        integral.share_below,
    )


def posterior(
    problem: Problem, found: Sequence[Found], progress: Callable[[], None]
) -> PosteriorEstimate:
    """Estimates the posterior from a search's points. A poor estimate raises `Undecided`."""
    by_case: dict[int, list[Found]] = {}
    for each in sorted(found, key=lambda each: -each.value):
        if math.isfinite(each.value):
            by_case.setdefault(each.point.case, []).append(each)
    cases: dict[int, _InCase] = {}
    for case, points in by_case.items():
        progress()
        known = max((each.log_mass for each in cases.values()), default=-math.inf)
        widest = max((float(side.width or 0) for side in problem.sides), default=0)
        if points[0].value > known - _NEGLIGIBLE - math.log1p(widest):
            landscape = Landscape(problem, case, problem.sides)
            cases[case] = _in_case(landscape, points)
    return _summary(problem, landscape, cases)


def _summary(
    problem: Problem, landscape: Landscape, cases: dict[int, _InCase]
) -> PosteriorEstimate:
    log_masses, errors, means, deviations, mean_errors, shares_below, sizes = zip(
        *cases.values(), strict=True
    )
    total, is_sampled = float(special.logsumexp(log_masses)), len(landscape.free) > MOST_RANGES
    if not math.isfinite(total):
        raise _refusal(problem, "the likelihood has no finite, positive mean over the ranges")
    shares = special.softmax(log_masses)
    mean = shares @ np.array(means)
    offsets = np.abs(np.array(means) - mean)
    deviation = np.sqrt(shares @ (np.array(deviations) ** 2 + offsets**2))
    mean_error = shares @ (np.array(mean_errors) + offsets * np.array(errors)[:, None])
    error, worst = float(shares @ errors), float((mean_error / deviation).max(initial=0))
    if not max(error, worst) <= _LARGEST_ERROR:
        raise _refusal(problem, f"its error could not be brought under {_LARGEST_ERROR}")
    # For a quadrature, the size of a sample that would give the means as closely.
    size = 1 / (shares**2 @ (1 / np.array(sizes))) if is_sampled else max(worst, 1e-9) ** -2
    found = PosteriorEstimate(
        total - math.log(len(problem.cases)), error, min(size, _LARGEST_SAMPLE), is_sampled
    )

    def quantile(row: int, level: float) -> float:
        def excess(share: float) -> float:
            value = landscape.points(np.full((len(mean), 1), share))[landscape.free[row], 0]
            return float(shares @ [below(row, value) for below in shares_below]) - level

        share = optimize.brentq(excess, 0, 1, xtol=1e-13)
        return float(landscape.points(np.full((len(mean), 1), share))[landscape.free[row], 0])

    rows = {problem.names[position]: row for row, position in enumerate(landscape.free)}
    for name in (each.parameter for each in problem.free):
        if (row := rows.get(name)) is not None:
            found.mean[name], found.mean_error[name] = float(mean[row]), float(mean_error[row])
            found.interval[name] = quantile(row, _ENDS[0]), quantile(row, _ENDS[1])
        elif name in problem.names:
            value = found.mean[name] = float(landscape.low[problem.names.index(name)])
            found.mean_error[name], found.interval[name] = 0, (value, value)
        else:
            _add_listed(found, name, problem, dict(zip(cases, shares.tolist(), strict=True)))
    return found


def _add_listed(
    found: PosteriorEstimate, name: str, problem: Problem, shares: dict[int, float]
) -> None:
    values = {cache_key(case[name]): case[name] for case in problem.cases}
    chances = dict.fromkeys(values, 0.0)
    for case, share in shares.items():
        chances[cache_key(problem.cases[case][name])] += share
    found.probabilities[name] = [*zip(values.values(), chances.values(), strict=True)]
    if all(isinstance(each, RATIONAL) and not is_truth_value(each) for each in values.values()):
        numbers, weights = np.array(sorted(found.probabilities[name]), float).T
        mean = found.mean[name] = float(numbers @ weights)
        found.mean_error[name] = found.error * float(np.abs(numbers - mean) @ weights)
        low, high = numbers[weights.cumsum().searchsorted(_ENDS)].tolist()
        found.interval[name] = low, high


def _refusal(problem: Problem, reason: str) -> Undecided:
    return Undecided(
        f"no posterior is given{f' for {problem.key}' if problem.key else ''}, since {reason}; "
        "narrow the ranges, centre any predictor, or free fewer parameters"
    )
