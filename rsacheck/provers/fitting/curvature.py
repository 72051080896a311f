"""The second derivatives of a function at a point, by central differences of its gradient."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rsacheck.engines.graph.axes import Array
from rsacheck.provers.fitting.climbing import Gradients

_WANTED = 1e-6  # curvature along a step: it is then a thousandth of a standard error
_MOST_REFITS = 4


class Curvature(NamedTuple):
    """Minus the Hessian is `sizes` along each of the `steps`, which are columns, and 0 between."""

    steps: Array
    sizes: Array

    @property
    def variances(self) -> Array:
        return np.asarray((self.steps**2 / self.sizes).sum(1))

    def newton_step(self, slopes: Array) -> Array:
        """Newton's step, turned uphill even where the function is not concave."""
        sizes = np.maximum(np.abs(self.sizes), 1e-12 * _WANTED)
        return np.asarray(self.steps @ (slopes @ self.steps / sizes))


def along(gradients: Gradients, point: Array, steps: Array) -> Array:
    """Minus the Hessian, with these columns as its basis."""
    _, slopes = gradients(point[:, None] + np.hstack([steps, -steps]))
    ahead, behind = np.hsplit(np.where(steps.any(1, keepdims=True), slopes, 0), 2)
    found = steps.T @ (behind - ahead) / 2
    return np.asarray((found + found.T) / 2)


def along_axes(gradients: Gradients, point: Array, longest: Array) -> Array:
    """Minus the Hessian in the coordinates that may move, with 0 for what is not finite."""
    moving = longest > 0
    lengths = longest[moving] / 10
    for _ in range(2 * _MOST_REFITS):
        with np.errstate(invalid="ignore", over="ignore"):
            matrix = along(gradients, point, np.eye(len(point))[:, moving] * lengths)
        matrix = np.nan_to_num(matrix, posinf=0, neginf=0)
        found, excess = matrix / np.outer(lengths, lengths), np.abs(np.diag(matrix)) / _WANTED
        if (excess < 100).all():
            break
        lengths = lengths / np.sqrt(np.maximum(excess, 1))
    return np.asarray(found)


def curvature(gradients: Gradients, point: Array, longest: Array) -> Curvature | None:
    """No step moves a coordinate by more than `longest`, which is 0 for those that are held.

    The steps are turned and scaled until each bends the function alike. Steps along the axes could
    not tell a narrow ridge, as an uncentred predictor makes, from a flat one.
    """
    steps, moving = np.diag(longest / 10)[:, longest > 0], longest > 0
    for _ in range(_MOST_REFITS):
        with np.errstate(invalid="ignore", over="ignore"):
            matrix = along(gradients, point, steps)
        if not np.isfinite(matrix).all():
            return None
        sizes, turn = np.linalg.eigh(matrix)
        found = Curvature(steps @ turn, sizes)
        room = 1 / (np.abs(found.steps[moving]) / longest[moving, None]).max(0)
        factors = np.minimum(np.sqrt(_WANTED / np.maximum(np.abs(sizes), 1e-300)), room)
        if (np.abs(np.log10(factors)) <= 1.5).all():
            break
        steps = found.steps * factors
    return found
