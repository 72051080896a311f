"""What `rsacheck fit --posterior` reports of each parameter."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

import numpy as np
from scipy import optimize

from rsacheck.base.values.identity import cache_key
from rsacheck.base.values.kinds import RATIONAL, Value, is_truth_value
from rsacheck.language.model.scenes import Settings
from rsacheck.provers.fitting.posteriors.draws import Draws, as_settings
from rsacheck.provers.fitting.posteriors.estimates import ENDS
from rsacheck.provers.fitting.posteriors.posterior import WholePosterior
from rsacheck.provers.fitting.posteriors.sampling import Checks

_LARGEST_SAMPLE = 1e9
_ERRORS = 3  # standard errors, in the error of what is drawn


@dataclass
class PosteriorSummary:
    """A member of an indexed parameter goes by its label, such as `keen[ann]`."""

    draws: Draws
    checks: Checks | None  # of the sampler, if it was used
    log_marginal_likelihood: float
    error: float
    effective_sample_size: float = _LARGEST_SAMPLE
    mean: dict[str, float] = field(default_factory=dict)
    mean_error: dict[str, float] = field(default_factory=dict)
    interval: dict[str, tuple[float, float]] = field(default_factory=dict)
    probabilities: dict[str, list[tuple[Value, float]]] = field(default_factory=dict)

    @property
    def centre(self) -> Settings:
        """The likeliest values of the lists, and the others' means given those."""
        draws = self.draws
        case = int(np.bincount(draws.cases).argmax())
        means = {name: each[draws.cases == case].mean(0) for name, each in draws.parameters.items()}
        return as_settings(draws.problem, case, means)


def summary(posterior: WholePosterior) -> PosteriorSummary:
    (value, error), problem = posterior.log_marginal, posterior.problem
    error *= _ERRORS if posterior.is_sampled else 1
    found = PosteriorSummary(posterior.draws, posterior.checks, value, error)
    if not posterior.is_sampled and all(each.own_side for each in problem.space.blocks):
        _add_integrated(found, posterior)
    else:
        _add_drawn(found)
    for name in problem.cases[0]:
        _add_listed(found, posterior, name)
    return found


def _add_drawn(found: PosteriorSummary) -> None:
    draws, checks = found.draws, found.checks
    for label, values in draws.columns():
        size = draws.size_of(values)
        found.mean[label] = float(values.mean())
        found.mean_error[label] = _ERRORS * float(values.std()) / math.sqrt(size)
        found.interval[label] = tuple(np.quantile(values, ENDS).tolist())
        found.effective_sample_size = checks.effective_size if checks else size


def _add_integrated(found: PosteriorSummary, posterior: WholePosterior) -> None:
    problem = posterior.problem
    for name, side in zip(problem.names, problem.sides, strict=True):
        value = found.mean[name] = float(side.low or 0)
        found.mean_error[name], found.interval[name] = 0, (value, value)
    integrals, (means, _, errors) = posterior.integrals, posterior.moments()
    # The size of a sample that would give the means as closely.
    found.effective_sample_size = min(max(posterior.worst_mean_error, 1e-9) ** -2, _LARGEST_SAMPLE)

    def quantile(row: int, level: float) -> float:
        landscape = max(integrals, key=lambda each: each[0])[1].landscape

        def value(share: float) -> float:
            return float(landscape.points(np.full((len(means), 1), share))[landscape.free[row], 0])

        def excess(share: float) -> float:
            return sum(p * each.share_below(row, value(share)) for p, each in integrals) - level

        return value(optimize.brentq(excess, 0, 1, xtol=1e-13))

    for row, position in enumerate(integrals[0][1].landscape.free if integrals else ()):
        name = problem.names[position]
        found.mean[name], found.mean_error[name] = float(means[row]), float(errors[row])
        found.interval[name] = quantile(row, ENDS[0]), quantile(row, ENDS[1])


def _add_listed(found: PosteriorSummary, posterior: WholePosterior, name: str) -> None:
    cases = posterior.problem.cases
    values = {cache_key(case[name]): case[name] for case in cases}
    chances = dict.fromkeys(values, 0.0)
    for case, share in zip(posterior.parts, posterior.shares.tolist(), strict=True):
        chances[cache_key(cases[case][name])] += share
    found.probabilities[name] = [*zip(values.values(), chances.values(), strict=True)]
    if all(isinstance(each, RATIONAL) and not is_truth_value(each) for each in values.values()):
        numbers, weights = np.array(sorted(found.probabilities[name]), float).T
        mean = found.mean[name] = float(numbers @ weights)
        found.mean_error[name] = found.error * float(np.abs(numbers - mean) @ weights)
        low, high = numbers[weights.cumsum().searchsorted(ENDS)].tolist()
        found.interval[name] = low, high
