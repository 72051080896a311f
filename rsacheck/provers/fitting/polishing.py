"""From a good point to a maximum, where a plain climb stalls: on a plateau, a ridge or a kink."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from rsacheck.engines.graph.axes import Array
from rsacheck.provers.fitting.climbing import climb
from rsacheck.provers.fitting.curvature import curvature
from rsacheck.provers.fitting.landscape import Landscape

_FINE = 1e-15  # of a step's gain, as a share of the value
_NO_GAIN = 1e-12
_MOST_ROUNDS = 8
_MOST_NEWTON_STEPS = 30
_MOST_FOR_NEWTON, _MOST_FOR_A_SIMPLEX = 60, 12  # parameters
_STEP_LENGTHS = 2.0 ** np.array([4, 2, 1, 0, -1, -2, -4, -7, -10, -14])
_MOST_SCANNED = 4_000
AT_AN_END = 1e-8  # as a share


class Summit(NamedTuple):
    point: Array  # of the parameters, not their shares
    value: float

    def is_beaten_by(self, value: float) -> bool:
        return value > self.value and not math.isclose(value, self.value, rel_tol=_NO_GAIN)

    def best_with(self, points: Array, values: Array) -> Summit:
        top = int(np.nan_to_num(values, nan=-math.inf, neginf=-math.inf).argmax())
        return Summit(points[:, top], float(values[top])) if values[top] > self.value else self


def polished(landscape: Landscape, summit: Summit, scans: bool = True) -> Summit:
    """Improves a summit. The result is no lower than it, nor than any point tried on the way."""
    for _ in range(_MOST_ROUNDS if len(landscape.free) and math.isfinite(summit.value) else 0):
        start = landscape.shares(summit.point[:, None])
        shares, values = climb(landscape.gradients, start, _FINE)
        summit, is_level = _by_newton(landscape, summit.best_with(landscape.points(shares), values))
        if not is_level and landscape.tape and 1 < len(landscape.free) <= _MOST_FOR_A_SIMPLEX:
            summit = _by_simplex(landscape, summit)
        before, summit = summit, _scanned(landscape, summit) if scans else summit
        if not before.is_beaten_by(summit.value) or not math.isfinite(summit.value):
            break
    return summit


def longest_steps(landscape: Landscape, point: Array) -> Array:
    """The longest step for differences of each parameter: 0 if it is at an end, or not free."""
    shares, found = landscape.shares(point[:, None]), np.zeros(len(point))
    room = np.minimum(point - landscape.low, landscape.high - point)[landscape.free]
    is_inside = np.abs(shares[:, 0] - 0.5) < 0.5 - AT_AN_END
    found[landscape.free] = 1e-4 * np.minimum(landscape.stretch(shares)[:, 0], room) * is_inside
    return found


def _by_newton(landscape: Landscape, summit: Summit) -> tuple[Summit, bool]:
    """The summit after Newton's steps, and whether it is level, as a kink or a jump is not."""
    evaluator, (low, high) = landscape.evaluator, (landscape.low[:, None], landscape.high[:, None])
    inner = landscape.points(np.repeat([[0.0, 1.0]], len(landscape.free), 0))
    for _ in range(_MOST_NEWTON_STEPS if len(landscape.free) <= _MOST_FOR_NEWTON else 0):
        point, longest = summit.point, longest_steps(landscape, summit.point)
        if not longest.any() or not math.isfinite(summit.value):
            break
        slopes = np.where(longest > 0, evaluator.gradients(point[:, None])[1][:, 0], 0)
        bend = curvature(evaluator.gradients, point, longest)
        if bend is None or not np.isfinite(slopes).all():
            return summit, False
        step = bend.newton_step(slopes)
        if not summit.is_beaten_by(summit.value + slopes @ step / 2):
            break
        tried = np.clip(point[:, None] + np.outer(step, _STEP_LENGTHS), low, high)
        tried = np.clip(tried, inner[:, :1], inner[:, 1:])
        before, summit = summit, summit.best_with(tried, evaluator.values(tried))
        if not before.is_beaten_by(summit.value):
            return summit, False
    return summit, True


def _by_simplex(landscape: Landscape, summit: Summit) -> Summit:
    """Nelder and Mead's method needs no slope, so it can follow a crease."""
    from scipy.optimize import minimize

    def loss(shares: Array) -> float:
        value = float(landscape.values(shares[:, None])[0])
        return 1e300 if math.isnan(value) else min(max(-value, -1e300), 1e300)

    size = len(landscape.free)
    for reach in (1e-2, 1e-4):
        start = landscape.shares(summit.point[:, None])[:, 0]
        simplex = np.vstack([start, start + np.diag(np.where(start < 0.5, reach, -reach))])
        options = {"initial_simplex": simplex, "xatol": 1e-12, "fatol": 1e-12, "adaptive": True}
        found = minimize(loss, start, method="Nelder-Mead", bounds=[(0, 1)] * size, options=options)
        points = landscape.points(found.x[:, None])
        summit = summit.best_with(points, landscape.evaluator.values(points))
    return summit


def _scanned(landscape: Landscape, summit: Summit) -> Summit:
    """Moves one parameter at a time: across its range, and by small steps from here and from 0."""
    size, here = len(landscape.free), landscape.shares(summit.point[:, None])
    count = max(2, min(32 if landscape.tape else 4, _MOST_SCANNED // (2 * size)))
    small = np.geomspace(1e-2, 1e-8, count // 4)
    origin = landscape.shares(np.zeros((len(summit.point), 1)))
    near = [centre + sign * small for centre in (here, origin) for sign in (1, -1)]
    rungs = np.clip(np.hstack([np.tile(np.linspace(0, 1, count), (size, 1)), *near]), 0, 1)
    levels, tried = landscape.points(rungs), []
    for position in landscape.free:
        values = sorted({*levels[position].tolist()})  # `np.unique` would import masked arrays
        tried.append(np.repeat(summit.point[:, None], len(values), 1))
        tried[-1][position] = values
    points = np.hstack(tried)
    return summit.best_with(points, landscape.evaluator.values(points))
