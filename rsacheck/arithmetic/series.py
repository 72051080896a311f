"""`exp` and `log` from tables and short series: NumPy promises no accuracy.

With ε = 2^-52, a result of `exp` is within a factor of e^((16 + 2|x|) ε) of the truth, and a result
y of `log` within (8 + 2|y|) ε of it.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from flint import arb
from numpy.typing import NDArray

from rsacheck.arithmetic.precision import precision

Array: TypeAlias = NDArray[Any]

LOG_2 = 0.6931471805599453
_CHUNK = 1 << 13  # cells, so that the passes of a series stay in the cache
_BITS = 10
_STEPS = 1 << _BITS


def in_chunks(kernel: Callable[[Array], Array], cells: Array) -> Array:
    if len(cells) <= _CHUNK:
        return kernel(cells)
    result = np.empty(len(cells))
    for start in range(0, len(cells), _CHUNK):
        result[start : start + _CHUNK] = kernel(cells[start : start + _CHUNK])
    return result


@cache
def _powers_of_two() -> Array:
    """2^(j / 1024), each the product of two rounded numbers."""
    with precision(80):
        coarse, fine = ([float(2 ** (arb(j) / n)) for j in range(32)] for n in (32, _STEPS))
    return np.outer(coarse, fine).ravel()


@cache
def _centres() -> tuple[Array, Array]:
    """The middles of 1,024 equal parts of [1/2, 1), and their logarithms."""
    centres = (np.arange(_STEPS, 2 * _STEPS) + 0.5) / (2 * _STEPS)
    with precision(80):
        return centres, np.array([float(arb(centre).log()) for centre in centres.tolist()])


def exp(x: Array) -> tuple[Array, Array]:
    """m between 0.99 and 2, and a whole k, with e^x = m 2^k. All of x must be finite.

    x = n log(2) / 1024 + r with |r| < 0.00034, so the terms past r^3 add less than 3ε.
    """
    steps = np.rint(x * (_STEPS / LOG_2))
    r = x - steps * (LOG_2 / _STEPS)
    whole = steps.astype(np.int64)
    series = r * (1 / 6)
    for coefficient in (0.5, 1.0):
        series += coefficient
        series *= r
    series += 1
    series *= _powers_of_two().take(whole & (_STEPS - 1))
    whole >>= _BITS
    return series, whole


def doubled(mantissas: Array, doublings: Array) -> Array:
    """Multiplies exactly by 2^doublings, in the exponent's bits. The result must be normal."""
    return (mantissas.view(np.int64) + (doublings << 52)).view(np.float64)


def log(x: Array, doublings: Array | None = None) -> Array:
    """The logarithm of x 2^doublings, for x positive and finite.

    x = c (1 + r) 2^k with c from the table and |r| <= 2^-11, so terms past r^4 add under ε / 30.
    """
    mantissas, exponents = np.frexp(x)
    places = (mantissas * (2 * _STEPS)).astype(np.intp) - _STEPS
    centres, logs = _centres()
    near = centres.take(places)
    r = (mantissas - near) / near
    series = r * -0.25
    for coefficient in (1 / 3, -0.5, 1.0):
        series += coefficient
        series *= r
    series += logs.take(places)
    series += (exponents if doublings is None else exponents + doublings) * LOG_2
    result: Array = series
    return result
