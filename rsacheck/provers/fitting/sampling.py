"""A likelihood's integral over many ranges, by importance sampling. It is an estimate.

Points are the log odds of their shares of the ranges, so that no end cuts a peak off.
"""

from __future__ import annotations

import math
import warnings
from typing import NamedTuple

import numpy as np
from scipy import special, stats
from scipy.cluster.vq import kmeans2

from rsacheck.engines.graph.axes import Array
from rsacheck.provers.fitting.climbing import climb
from rsacheck.provers.fitting.curvature import along
from rsacheck.provers.fitting.landscape import Landscape
from rsacheck.provers.fitting.search import USUAL_STARTS, starts_in

_TAILS = stats.t(5)
_PRIOR_SHARE = 0.05
_PRIOR_PRECISION = 0.3  # of log odds that are uniform as a share
_REPEATS = 8  # independent samples, whose spread is the error
_FIRST_SIZE, _LARGEST_SIZE = 256, 1 << 15
_MOST_ADAPTATIONS, _CLUSTERS = 6, 8
_GOOD_SHARE_OF_USE = 0.3
_WANTED_ERROR = 0.015
_USUAL_WORK = 2 * 10**7  # in points times the edges of their tape
_NEGLIGIBLE = 60  # in nats, below the highest peak; a far one can still sway a mean
_LEAST_SHARE = 0.02  # of the points, for each peak
_FEWEST_USED = 200


class _Bump(NamedTuple):
    """A part of the distribution that points are drawn from."""

    log_weight: float
    centre: Array
    spread: Array  # a root of its covariance


class _Draws(NamedTuple):
    points: Array
    log_weights: Array  # their exponentials' total estimates the marginal likelihood


def _log_uniform(points: Array) -> Array:
    """The density of points whose shares are uniform."""
    return np.asarray(stats.logistic.logpdf(points).sum(0))


def _use(log_weights: Array) -> float:
    """The effective size of a sample."""
    return float(1 / (special.softmax(log_weights) ** 2).sum())


class _Sampler:
    def __init__(self, landscape: Landscape, start: Array) -> None:
        self.landscape, self.chance = landscape, np.random.default_rng(0)
        self.size = len(landscape.free)
        self.bumps = self._peaks(start)

    def _with_prior(self, shares: Array) -> tuple[Array, Array]:
        pairs = zip(self.landscape.gradients(shares), self.landscape.log_prior(shares), strict=True)
        values, slopes = (likelihood + prior for likelihood, prior in pairs)
        with np.errstate(divide="ignore", invalid="ignore"):
            return values + np.log(shares * (1 - shares)).sum(0), slopes + 1 / shares - 1 / (
                1 - shares
            )

    def _by_odds(self, points: Array) -> tuple[Array, Array]:
        shares = special.expit(points)
        values, slopes = self._with_prior(shares)
        return values, slopes * shares * (1 - shares)

    def _peaks(self, start: Array) -> list[_Bump]:
        """Laplace's approximation around each peak. Some climbs start at a range's far end."""
        far = np.where(np.eye(self.size).repeat(2, 1), np.tile([0.01, 0.99], self.size), start)
        starts = np.clip(
            np.hstack([start, far, starts_in(self.landscape, USUAL_STARTS)]), 1e-6, 1 - 1e-6
        )
        shares, values = climb(self._with_prior, starts, 1e-12)
        bumps: list[_Bump] = []
        for place in np.argsort(-values):
            centre = special.logit(shares[:, place])
            if not values[place] > values.max() - _NEGLIGIBLE or any(
                np.linalg.norm(np.linalg.solve(b.spread, centre - b.centre)) < 1 for b in bumps
            ):
                continue
            found = along(self._by_odds, centre, 1e-5 * np.eye(self.size)) * 1e10
            precisions, axes = np.linalg.eigh(np.nan_to_num(found, posinf=0, neginf=0))
            precisions = np.maximum(precisions, _PRIOR_PRECISION)
            mass = values[place] - np.log(precisions).sum() / 2
            bumps.append(_Bump(mass, centre, axes / np.sqrt(precisions)))
        return bumps

    def draw(self, count: int) -> _Draws:
        shares = special.softmax([each.log_weight for each in self.bumps]) if self.bumps else []
        counts = [math.ceil(max(share, _LEAST_SHARE) * count) for share in shares]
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
        uniform, at = _log_uniform(points), special.expit(points)
        drawn = special.logsumexp([*densities, uniform], 0, np.array(counts)[:, None])
        values = self.landscape.values(at) + self.landscape.log_prior(at)[0] + uniform - drawn
        return _Draws(points, np.where(np.isnan(values), -math.inf, values))

    def adapt(self) -> None:
        """Adds bumps where the weight lies, as along a bent ridge."""
        for step in range(_MOST_ADAPTATIONS):
            points, log_weights = self.draw(4 * _FIRST_SIZE << step // 2)
            if not np.isfinite(log_weights).any():
                break
            if _use(log_weights) > _GOOD_SHARE_OF_USE * len(log_weights):
                break
            while _use(log_weights) < min(100, np.isfinite(log_weights).sum() / 2):
                log_weights = log_weights * 0.7  # a few heavy points would say nothing of a shape
            self.bumps = self._mixed(self._clusters(points, special.softmax(log_weights)))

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
        """Mixes new bumps with the old ones, which keep a fifth of the weight."""
        found = []
        for bumps, share in ((self.bumps, 0.2), (new, 0.8)):
            shift = math.log(share) - special.logsumexp([each.log_weight for each in bumps] or [0])
            found += [each._replace(log_weight=each.log_weight + shift) for each in bumps]
        return found


class Sample:
    """A weighted sample. An error is three standard errors, or infinite if few points count."""

    def __init__(self, landscape: Landscape, start: Array) -> None:
        sampler, count = _Sampler(landscape, start), 4 * _FIRST_SIZE
        sampler.adapt()
        while True:
            points, log_weights = zip(*(sampler.draw(count) for _ in range(_REPEATS)), strict=True)
            total, self.size = float(special.logsumexp(log_weights)), _use(np.ravel(log_weights))
            self._weights = np.exp(np.array(log_weights) - total)
            self._values = np.stack(
                [landscape.points(special.expit(e))[landscape.free] for e in points], 1
            )
            self.log_mass = total - math.log(_REPEATS)
            self.error = float(_error(self._weights)) if self.size >= _FEWEST_USED else math.inf
            _, deviations, mean_errors = self.moments()
            work = count * (landscape.tape.edges if landscape.tape else _USUAL_WORK // 20)
            wanted = _WANTED_ERROR * (1 if work < _USUAL_WORK else 4)
            is_close = self.error <= wanted and (mean_errors <= 2 * wanted * deviations).all()
            if is_close or count >= _LARGEST_SIZE or work > 8 * _USUAL_WORK:
                return
            count *= 4

    def moments(self) -> tuple[Array, Array, Array]:
        """The mean of each parameter, its standard deviation, and the error of the mean."""
        means = (self._values * self._weights).sum((1, 2))
        offsets = self._values - means[:, None, None]
        deviations = np.sqrt((offsets**2 * self._weights).sum((1, 2)))
        return means, deviations, _error(offsets * self._weights)

    def share_below(self, row: int, value: float) -> float:
        return float(self._weights[self._values[row] <= value].sum())


def _error(terms: Array) -> Array:
    """Three standard errors of the total. The last two axes run over parts and their points."""
    return np.asarray(3 * _REPEATS * stats.sem(terms.sum(-1), axis=-1))
