"""Climbs from many starts at once, with SciPy's L-BFGS-B. Nothing is proved here."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import TypeAlias

import numpy as np
from scipy.optimize import minimize

from rsacheck.engines.graph.axes import Array

# From a column for each point to their values and gradients.
Gradients: TypeAlias = Callable[[Array], tuple[Array, Array]]

_FIRST_STEP = 0.05
_MOST_STEPS = 500
_MOST_AT_ONCE = 32


class _Stopped(Exception):
    pass


class _Climber(threading.Thread):
    """SciPy calls for one point at a time. A thread lets it wait until the others have called."""

    def __init__(self, start: Array, tolerance: float) -> None:
        super().__init__(daemon=True)
        self.best, self.value, self.tolerance = start, -math.inf, tolerance
        self.questions: SimpleQueue[Array | None] = SimpleQueue()
        self.answers: SimpleQueue[tuple[float, Array] | None] = SimpleQueue()

    def _ask(self, point: Array) -> tuple[float, Array]:
        self.questions.put(point)
        if (answer := self.answers.get()) is None:
            raise _Stopped
        if answer[0] > self.value:
            self.best, self.value = point.copy(), answer[0]
        return answer

    def run(self) -> None:
        try:
            first, slope = self._ask(self.best)
            # The method's first step is the gradient itself, which would often leap to a corner.
            scale = float(np.abs(np.nan_to_num(slope)).max(initial=0)) / _FIRST_STEP
            if math.isfinite(first) and 0 < scale < math.inf:
                self._climb(first, scale)
        except _Stopped:
            pass
        finally:
            self.questions.put(None)

    def _climb(self, first: float, scale: float) -> None:
        def loss(point: Array) -> tuple[float, Array]:
            value, slope = self._ask(point)
            if not math.isfinite(value) or not math.isfinite(slope.sum()):
                return -first / scale + _FIRST_STEP**2, np.zeros(len(point))  # so it backs away
            return -value / scale, slope / -scale

        tolerance = self.tolerance * min(1, (1 + abs(first)) / scale)
        options = {"ftol": tolerance, "gtol": 0, "maxfun": _MOST_STEPS, "maxcor": 20}
        bounds = [(0, 1)] * len(self.best)
        minimize(loss, self.best, jac=True, method="L-BFGS-B", bounds=bounds, options=options)


def climb(gradients: Gradients, starts: Array, tolerance: float) -> tuple[Array, Array]:
    """The best point reached from each start, and its value. Points are columns in [0, 1]."""
    climbers = [_Climber(start, tolerance) for start in starts.T]
    for first in range(0, len(climbers), _MOST_AT_ONCE):
        _in_step(gradients, climbers[first : first + _MOST_AT_ONCE])
    return np.array([each.best for each in climbers]).T, np.array([each.value for each in climbers])


def _in_step(gradients: Gradients, climbers: list[_Climber]) -> None:
    try:
        for each in climbers:
            each.start()
        going = climbers
        while asked := [(c, point) for c in going if (point := c.questions.get()) is not None]:
            going = [climber for climber, _ in asked]
            values, slopes = gradients(np.array([point for _, point in asked]).T)
            for each, value, slope in zip(going, values.tolist(), slopes.T, strict=True):
                each.answers.put((value, slope))
    finally:
        for each in climbers:
            each.answers.put(None)
