"""Elementary functions of arrays, and outward rounding. `docs/arrays.md` argues the margins."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Final, NamedTuple

import numpy as np

from rsacheck.arithmetic import series
from rsacheck.arithmetic.series import Array

MARGIN: Final = 2.0**-40  # over the error of `exp` up to `_FARTHEST`, and of a few roundings
TINY: Final = 1e-300
_FARTHEST = 700.0


class Kernels(NamedTuple):
    exp: Callable[[Array], Array]
    log: Callable[[Array], Array]


def _exp(x: Array) -> Array:
    """The exponential, with arguments clipped to ±`_FARTHEST`. NaN counts as the lowest."""
    near = np.fmin(np.fmax(x, -_FARTHEST), _FARTHEST).ravel()
    return series.in_chunks(lambda part: series.doubled(*series.exp(part)), near).reshape(x.shape)


def exp(x: Array) -> Array:
    """The exponential, to within `MARGIN` / 2 of its size, or else within `TINY`."""
    found = _exp(x)
    return found if x.max() <= _FARTHEST else np.where(x <= _FARTHEST, found, x * math.inf)


def log(x: Array) -> Array:
    fits = (x > 0) & (x < math.inf)
    if fits.all():
        return series.in_chunks(series.log, x.ravel()).reshape(x.shape)
    return np.where(fits, log(np.where(fits, x, 1)), np.where(x <= 0, -math.inf, x))


CERTAIN: Final = Kernels(exp, log)
QUICK: Final = Kernels(np.exp, lambda x: np.log(np.maximum(x, 0)))


def down(x: Array, margin: float = MARGIN) -> Array:
    return np.asarray(np.minimum(x * (1 - margin), x * (1 + margin)))


def up(x: Array, margin: float = MARGIN) -> Array:
    return np.asarray(np.maximum(x * (1 - margin), x * (1 + margin)))


def exp_down(x: Array) -> Array:
    """A lower bound on the exponential. It is 0 for NaN, where `exp_up` gives inf."""
    return np.asarray(_exp(x) * (1 - MARGIN) * (x > -_FARTHEST))


def exp_up(x: Array) -> Array:
    return np.where(x <= _FARTHEST, _exp(x) * (1 + MARGIN) * (x > -math.inf), math.inf)
