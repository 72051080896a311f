"""The posterior under a uniform prior on the ranges, by importance sampling. It is an estimate.

Points are the log odds of their shares of the ranges, so that no end cuts a peak off.
"""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy import special, stats
from scipy.cluster.vq import kmeans2

from rsacheck.fitting.climbing import climb
from rsacheck.fitting.landscape import Landscape
from rsacheck.fitting.problem import Point, Problem
from rsacheck.fitting.search import USUAL_STARTS, starts_in
from rsacheck.fitting.uncertainty import curvature
from rsacheck.graph.axes import Array
from rsacheck.values.kinds import RATIONAL, Value, is_truth_value

_TAILS = stats.t(5)
_PRIOR_SHARE = 0.05
_PRIOR_PRECISION = 0.3  # of log odds that are uniform as a share
_REPEATS = 8  # independent samples, whose spread is the error
_FIRST_SIZE, _LARGEST_SIZE = 256, 1 << 15
_MOST_ADAPTATIONS, _CLUSTERS = 6, 8
_GOOD_SHARE_OF_USE = 0.3
_WANTED_ERROR = 0.005
_USUAL_WORK = 2 * 10**7  # in points times the edges of their tape
_NEGLIGIBLE = 15  # in nats, below the best of the cases


@dataclass
class Posterior:
    log_marginal_likelihood: float
    error: float  # each error is one standard error of the sampling
    effective_sample_size: float
    mean: dict[str, float] = field(default_factory=dict)
    mean_error: dict[str, float] = field(default_factory=dict)
    interval: dict[str, tuple[float, float]] = field(default_factory=dict)
    probabilities: dict[str, list[tuple[Value, float]]] = field(default_factory=dict)


class _Bump(NamedTuple):
    """A part of the distribution that points are drawn from."""

    log_weight: float
    centre: Array
    spread: Array  # a root of its covariance


class _Sample(NamedTuple):
    points: Array
    log_weights: Array  # their exponentials' total estimates the marginal likelihood


def _log_prior(points: Array) -> Array:
    return np.asarray(stats.logistic.logpdf(points).sum(0))


def _use(log_weights: Array) -> float:
    """The effective size of a sample."""
    return float(1 / (special.softmax(log_weights) ** 2).sum())


class _Sampler:
    def __init__(self, landscape: Landscape, start: Array | None) -> None:
        self.landscape, self.chance = landscape, np.random.default_rng(0)
        self.size = len(landscape.free)
        self.bumps = self._peaks(start) if self.size else []

    def _with_prior(self, shares: Array) -> tuple[Array, Array]:
        values, slopes = self.landscape.gradients(shares)
        with np.errstate(divide="ignore", invalid="ignore"):
            return values + np.log(shares * (1 - shares)).sum(0), slopes + 1 / shares - 1 / (
                1 - shares
            )

    def _by_odds(self, points: Array) -> tuple[Array, Array]:
        shares = special.expit(points)
        values, slopes = self._with_prior(shares)
        return values, slopes * shares * (1 - shares)

    def _peaks(self, start: Array | None) -> list[_Bump]:
        """Laplace's approximation around each."""
        starts = starts_in(self.landscape, USUAL_STARTS)
        starts = starts if start is None else np.hstack([np.clip(start, 1e-6, 1 - 1e-6), starts])
        shares, values = climb(self._with_prior, starts, 1e-12)
        bumps: list[_Bump] = []
        for place in np.argsort(-values):
            centre = special.logit(shares[:, place])
            if not values[place] > values.max() - 2 * _NEGLIGIBLE or any(
                np.linalg.norm(np.linalg.solve(b.spread, centre - b.centre)) < 1 for b in bumps
            ):
                continue
            found = curvature(self._by_odds, centre, np.full(self.size, 1e-5), np.arange(self.size))
            precisions, axes = np.linalg.eigh(np.nan_to_num(found, posinf=0, neginf=0))
            precisions = np.maximum(precisions, _PRIOR_PRECISION)
            mass = values[place] - np.log(precisions).sum() / 2
            bumps.append(_Bump(mass, centre, axes / np.sqrt(precisions)))
        return bumps

    def draw(self, count: int) -> _Sample:
        if not self.size:
            value = self.landscape.values(np.empty((0, 1)))
            return _Sample(np.empty((0, 1)), np.where(np.isnan(value), -math.inf, value))
        shares = special.softmax([each.log_weight for each in self.bumps]) if self.bumps else []
        counts = [math.ceil(share * count) for share in shares]
        counts.append(math.ceil(count * (_PRIOR_SHARE if self.bumps else 1)))
        *cubes, last = (stats.qmc.Halton(self.size, rng=self.chance).random(n).T for n in counts)
        parts = (
            b.centre[:, None] + b.spread @ _TAILS.ppf(c)
            for b, c in zip(self.bumps, cubes, strict=True)
        )
        points = np.hstack([*parts, special.logit(last)])
        densities = [
            _TAILS.logpdf(np.linalg.solve(each.spread, points - each.centre[:, None])).sum(0)
            - np.linalg.slogdet(each.spread)[1]
            for each in self.bumps
        ]
        drawn = special.logsumexp([*densities, _log_prior(points)], 0, np.array(counts)[:, None])
        values = self.landscape.values(special.expit(points))
        return _Sample(
            points, np.where(np.isnan(values), -math.inf, values + _log_prior(points) - drawn)
        )

    def adapt(self) -> float:
        """Adds bumps where the weight lies, as along a bent ridge. Gives the log of the total."""
        for step in range(_MOST_ADAPTATIONS):
            points, log_weights = self.draw(4 * _FIRST_SIZE << step // 2)
            total = float(special.logsumexp(log_weights))
            if not self.size or total == -math.inf:
                break
            if _use(log_weights) > _GOOD_SHARE_OF_USE * len(log_weights):
                break
            while _use(log_weights) < min(100, np.isfinite(log_weights).sum() / 2):
                log_weights = log_weights * 0.7  # a few heavy points would say nothing of a shape
            self.bumps = self._mixed(self._clusters(points, special.softmax(log_weights)))
        return total

    def _clusters(self, points: Array, weights: Array) -> list[_Bump]:
        chosen = points[:, self.chance.choice(len(weights), 4000, p=weights)]
        whole = np.atleast_2d(np.cov(chosen)) + 1e-18 * np.eye(self.size)
        with warnings.catch_warnings(action="ignore"):  # of an empty cluster
            scaled = chosen.T / np.sqrt(np.diag(whole))
            _, labels = kmeans2(scaled, _CLUSTERS, minit="points", rng=self.chance)
        groups = [each for n in range(_CLUSTERS) if (each := chosen[:, labels == n]).shape[1] > 20]
        return [
            _Bump(
                math.log(g.shape[1]),
                g.mean(1),
                np.linalg.cholesky(np.cov(g) + 1e-3 * whole + 1e-9 * np.diag(np.diag(whole))),
            )
            for g in groups
        ]

    def _mixed(self, new: list[_Bump]) -> list[_Bump]:
        """The old ones keep a fifth of the weight."""
        found = []
        for bumps, share in ((self.bumps, 0.2), (new, 0.8)):
            shift = math.log(share) - special.logsumexp([each.log_weight for each in bumps] or [0])
            found += [each._replace(log_weight=each.log_weight + shift) for each in bumps]
        return found


def posterior(problem: Problem, best: Point, progress: Callable[[float], None]) -> Posterior:
    samplers, totals = [], []
    for case in range(len(problem.cases)):
        progress(case / len(problem.cases))
        landscape = Landscape(problem, case, problem.sides)
        start = landscape.shares(np.array(best.numbers, float).reshape(-1, 1))
        samplers.append(_Sampler(landscape, start if case == best.case else None))
        totals.append(samplers[-1].adapt())
    chosen = [
        s for s, total in zip(samplers, totals, strict=True) if total >= max(totals) - _NEGLIGIBLE
    ]
    count = _FIRST_SIZE
    while True:
        found = _summary(
            problem, chosen, [[s.draw(count) for s in chosen] for _ in range(_REPEATS)]
        )
        piece = chosen[0].landscape.piece
        work = count * len(chosen) * (piece.tape.edges if piece else _USUAL_WORK // 20)
        wanted = _WANTED_ERROR * (1 if work < _USUAL_WORK else 4)
        if not found.error > wanted or count >= _LARGEST_SIZE or work > 4 * _USUAL_WORK:
            return found
        count *= 4


def _summary(
    problem: Problem, samplers: Sequence[_Sampler], repeats: Sequence[Sequence[_Sample]]
) -> Posterior:
    landscapes = [each.landscape for each in samplers]
    log_weights = np.array([np.concatenate([s.log_weights for s in each]) for each in repeats])
    total = float(special.logsumexp(log_weights))
    if not math.isfinite(total):
        return Posterior(total, math.nan, 0)
    weights = np.exp(log_weights - total)
    found = Posterior(
        total - math.log(_REPEATS * len(problem.cases)),
        float(stats.sem(weights.sum(1))) * _REPEATS,
        _use(log_weights.ravel()),
    )
    cases = np.repeat([e.case for e in landscapes], [len(s.log_weights) for s in repeats[0]])
    points = np.array(
        [
            np.hstack(
                [e.points(special.expit(s.points)) for e, s in zip(landscapes, each, strict=True)]
            )
            for each in repeats
        ]
    )
    for name in (each.parameter for each in problem.free):
        if name in problem.names:
            _add_moments(found, name, points[:, problem.names.index(name)], weights)
            continue
        values = [case[name] for case in problem.cases]
        by_case = np.bincount(cases, weights.sum(0), len(values))
        listed = {id(value): value for value in values}
        found.probabilities[name] = [
            (value, float(by_case[[each is value for each in values]].sum()))
            for value in listed.values()
        ]
        if all(isinstance(each, RATIONAL) and not is_truth_value(each) for each in values):
            _add_moments(
                found, name, np.tile(np.array(values, float)[cases], (_REPEATS, 1)), weights
            )
    return found


def _add_moments(found: Posterior, name: str, values: Array, weights: Array) -> None:
    mean = found.mean[name] = float((values * weights).sum())
    found.mean_error[name] = float(stats.sem(((values - mean) * weights).sum(1))) * _REPEATS
    order = values.ravel().argsort()
    low, high = values.ravel()[order[weights.ravel()[order].cumsum().searchsorted([0.025, 0.975])]]
    found.interval[name] = float(low), float(high)
