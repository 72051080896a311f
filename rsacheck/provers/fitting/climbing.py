"""Climbs by quasi-Newton steps inside the unit box. Nothing is proved here.

With few parameters, all starts climb in step, since a tape takes many points for the price of one.
SciPy asks for one point at a time, and takes longer to import than such a fit takes to run.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from rsacheck.engines.graph.axes import Array

# From a column for each point to their values and gradients.
Gradients: TypeAlias = Callable[[Array], tuple[Array, Array]]

MOST_IN_STEP = 12  # parameters
_FIRST_STEP = 0.05  # the gradient itself would often leap to a corner
_CLOSE = 0.005  # under the distance at which a point counts as a rival
_MOST_STEPS = 500
_ENOUGH_GAIN = 1e-4  # as a share of what the slope promises


def climb(gradients: Gradients, starts: Array, tolerance: float) -> tuple[Array, Array]:
    """The best point reached from each start, and its value. Points are columns in [0, 1].

    A climb ends when a step gains less than `tolerance` of the value's size.
    """
    if len(starts) <= MOST_IN_STEP:
        return _in_step(gradients, starts, tolerance)
    points, values = zip(*(_by_scipy(gradients, each, tolerance) for each in starts.T), strict=True)
    return np.array(points).T, np.array(values)


def _by_scipy(gradients: Gradients, start: Array, tolerance: float) -> tuple[Array, float]:
    from scipy.optimize import minimize

    [first], slopes = gradients(start[:, None])
    best, highest = start, float(first) if first > -math.inf else -math.inf
    scale = float(np.abs(np.nan_to_num(slopes)).max()) / _FIRST_STEP

    def loss(point: Array) -> tuple[float, Array]:
        nonlocal best, highest
        [value], slopes = gradients(point[:, None])
        if value > highest:
            best, highest = point.copy(), float(value)
        if not math.isfinite(value) or not math.isfinite(slopes.sum()):
            return -first / scale + _FIRST_STEP**2, np.zeros(len(point))  # so it backs away
        return -value / scale, slopes[:, 0] / -scale

    if math.isfinite(first) and 0 < scale < math.inf:
        tolerance *= min(1, (1 + abs(first)) / scale)
        options = {"ftol": tolerance, "gtol": 0, "maxfun": _MOST_STEPS, "maxcor": 20}
        bounds = [(0, 1)] * len(start)
        minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    return best, highest


def _in_step(gradients: Gradients, starts: Array, tolerance: float) -> tuple[Array, Array]:
    """Projected BFGS with a backtracking line search. Each array has a row for each climb."""
    values, slopes = gradients(starts)
    points, slopes = starts.T.copy(), slopes.T.copy()
    values = np.where(np.isnan(values), -math.inf, values)
    with np.errstate(all="ignore"):
        bends, lengths = _first_bends(slopes), np.ones(len(values))
        going = np.flatnonzero(np.isfinite(values) & np.isfinite(bends).all((1, 2)))
        for _ in range(_MOST_STEPS):
            going = going[~_is_following(points, values, going)]
            here, slope, value = points[going], slopes[going], values[going]
            tried = (here + lengths[going, None] * _way(here, slope, bends[going])).clip(0, 1)
            promised = ((tried - here) * slope).sum(1)
            # A step that the ends have bent downhill is shortened, like one that gains too little.
            is_on = (np.abs(promised) > tolerance * (1 + np.abs(value))) & (value < math.inf)
            going, here, slope, value, tried, promised = (
                each[is_on] for each in (going, here, slope, value, tried, promised)
            )
            if not len(going):
                break
            there, new_slope = gradients(tried.T)
            gain, new_slope = there - value, new_slope.T
            is_taken = (gain > _ENOUGH_GAIN * promised.clip(0)) & (
                np.isfinite(new_slope).all(1) | (there == math.inf)
            )
            to_the_top = np.nan_to_num(promised / (2 * (promised - gain))).clip(0.02, 0.5)
            lengths[going] = np.where(is_taken, 1, lengths[going] * to_the_top)
            learnt = _learnt(bends[going], tried - here, slope - new_slope)
            moved = going[is_taken]
            for known, new in ((points, tried), (slopes, new_slope), (bends, learnt)):
                known[moved] = new[is_taken]
            values[moved] = there[is_taken]
    return points.T, values


def _is_following(points: Array, values: Array, going: Array) -> Array:
    """Whether each of these climbs has come so close to a higher one that it would end there."""
    is_close = np.abs(points[going, None] - points).max(2, initial=0) < _CLOSE
    return np.asarray((is_close & (values > values[going, None])).any(1))


def _first_bends(slopes: Array) -> Array:
    sizes = np.abs(slopes).max(1, initial=0) / _FIRST_STEP
    return np.asarray(np.where(sizes > 0, sizes, math.nan)[:, None, None] * np.eye(slopes.shape[1]))


def _way(points: Array, slopes: Array, bends: Array) -> Array:
    """Newton's step, but a parameter that is about to reach an end moves by itself."""
    scales = np.sqrt(np.einsum("cii->ci", bends))
    alone = slopes / scales**2
    is_free = np.where(slopes > 0, 1 - points, points) > np.minimum(np.abs(alone), 1e-3)
    is_coupled = is_free[:, :, None] & is_free[:, None, :] & ~np.eye(points.shape[1], dtype=bool)
    scaled = np.where(is_coupled, bends / (scales[:, :, None] * scales[:, None, :]), 0)
    scaled = np.nan_to_num(scaled) + (1 + 1e-12) * np.eye(points.shape[1])
    way = np.linalg.solve(scaled, (slopes / scales)[..., None])[..., 0] / scales
    return np.asarray(way / np.abs(way).max(1, initial=1, keepdims=True))


def _learnt(bends: Array, steps: Array, changes: Array) -> Array:
    """The BFGS update, with Powell's damping, which lengthens steps where nothing curves down."""
    expected = np.einsum("cij,cj->ci", bends, steps)
    assumed, seen = ((each * steps).sum(1, keepdims=True) for each in (expected, changes))
    softer = (seen / assumed).clip(0.4, 1)  # the first guess is often far too stiff
    bends, expected, assumed = bends * softer[..., None], expected * softer, assumed * softer
    share = np.where(seen < 0.2 * assumed, 0.8 * assumed / (assumed - seen), 1)
    changes = share * changes + (1 - share) * expected
    seen = (changes * steps).sum(1, keepdims=True)
    found = bends + np.einsum("ci,cj->cij", changes, changes / seen)
    found -= np.einsum("ci,cj->cij", expected, expected / assumed)
    is_usable = np.isfinite(found).all((1, 2)) & (np.einsum("cii->ci", found) > 0).all(1)
    return np.asarray(np.where(is_usable[:, None, None], found, bends))
