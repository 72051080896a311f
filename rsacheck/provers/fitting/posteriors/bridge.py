"""The log of a density's integral from its draws, by Meng and Wong's bridge sampling."""

from __future__ import annotations

import math

import numpy as np
from scipy import linalg, special

from rsacheck.base.running.clock import clock
from rsacheck.engines.graph.axes import Array
from rsacheck.provers.fitting.posteriors.sampling import Sample, effective_size


def _root_of_covariance(points: Array) -> Array:
    """Its correlations are shrunk by the share of them that is noise."""
    size = points.shape[1]
    correlations = np.corrcoef(points.T).reshape(size, size) - np.eye(size)
    noise = min(1, 2 * size * (size - 1) / len(points) / ((correlations**2).sum() or 1)) or 1
    return np.asarray(
        points.std(0)[:, None] * np.linalg.cholesky(correlations * (1 - noise) + np.eye(size))
    )


def log_integral(sample: Sample) -> tuple[float, float]:
    """The estimate and its standard error. Half of the draws shape a normal proposal."""
    half, size = sample.points.shape[1] // 2, sample.density.size
    first, second = (each.reshape(-1, size) for each in np.split(sample.points, [half], 1))
    centre, root = first.mean(0), _root_of_covariance(first)
    scale = np.log(np.diag(root)).sum() + size * math.log(2 * math.pi) / 2
    scores = linalg.solve_triangular(root, (second - centre).T, lower=True)
    drawn = sample.logs[:, half:].ravel() + (scores**2).sum(0) / 2 + scale
    scores, logs = np.random.default_rng(0).standard_normal(scores.shape), []
    for point in centre + (root @ scores).T:
        clock.check()
        logs.append(sample.density(point, with_slopes=False)[0])
    proposed, estimate = np.array(logs) + (scores**2).sum(0) / 2 + scale, float(np.median(drawn))
    for _ in range(200):
        top, bottom = special.expit(proposed - estimate), special.expit(estimate - drawn)
        if not (top.any() and bottom.any()):
            return estimate, math.inf
        estimate += math.log(top.mean() / bottom.mean())
    variances = top.var() / top.mean() ** 2, bottom.var() / bottom.mean() ** 2
    return estimate, math.sqrt(variances[0] / len(top) + variances[1] / effective_size(bottom))
