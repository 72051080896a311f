"""Standard errors, from the curvature of the log-likelihood at its best point."""

from __future__ import annotations

import numpy as np

from rsacheck.fitting.climbing import Gradients
from rsacheck.fitting.landscape import Landscape
from rsacheck.fitting.problem import Point, Problem
from rsacheck.graph.axes import Array

_STEP = 1e-5  # as a share of the distance to the nearer end
_FLAT = 1e-5


def curvature(gradients: Gradients, point: Array, steps: Array, which: Array) -> Array:
    """Minus the Hessian in these coordinates, by central differences of the gradient."""
    moves = (np.eye(len(point)) * steps)[:, which]
    _, slopes = gradients(point[:, None] + np.hstack([moves, -moves]))
    ahead, behind = np.hsplit(slopes[which], 2)
    found = (behind - ahead) / (2 * steps[which])
    return np.asarray((found + found.T) / 2)


def standard_errors(problem: Problem, point: Point) -> dict[str, float | None]:
    """Of the parameters that are not at an end. None for one that the data leave open."""
    landscape = Landscape(problem, point.case, problem.sides).holding(point.numbers)
    shares = landscape.shares(np.array(point.numbers, float)[:, None])[:, 0]
    pairs = [(point.numbers[i], problem.sides[i]) for i in landscape.free]
    inside = np.flatnonzero([x not in (side.low, side.high) for x, side in pairs])
    names = [problem.names[i] for i in landscape.free[inside]]
    if not names:
        return {}
    information = curvature(
        landscape.gradients, shares, _STEP * np.minimum(shares, 1 - shares), inside
    )
    if not np.isfinite(information).all():
        return dict.fromkeys(names)
    scales = np.sqrt(np.maximum(np.diag(information), _FLAT))
    sizes, axes = np.linalg.eigh(information / np.outer(scales, scales))
    is_flat = sizes < _FLAT
    is_open = (np.abs(axes[:, is_flat]) > 0.01).any(1) | (np.diag(information) <= _FLAT)
    variances = (axes[:, ~is_flat] ** 2 / sizes[~is_flat]).sum(1)
    errors = np.sqrt(variances) / scales * landscape.widths[inside, 0]
    return {n: None if o else float(e) for n, o, e in zip(names, is_open, errors, strict=True)}
