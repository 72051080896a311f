"""`exp`, `log`, powers and the normal distribution function, of floats with bounds."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np
from flint import arb

from rsacheck.graph import series
from rsacheck.graph.axes import Array
from rsacheck.graph.bounds import (
    LARGEST_SCALE,
    ROUNDING,
    Bounds,
    absolute,
    from_values,
    largest_finite,
    relative,
    settled,
)
from rsacheck.graph.nodes import Declined
from rsacheck.limits import clock
from rsacheck.numbers import balls
from rsacheck.numbers.precision import precision

_LARGEST_UNSCALED = 600.0
_CHUNK = 1 << 13  # cells, so that the passes of a series stay in the cache
_TINY = 2.0**-200


def _in_plain_floats(number: Bounds) -> Bounds:
    """For an argument of which only the absolute error counts."""
    if number.scale is None:
        return number
    shift = np.clip(number.scale, -400, 1100).astype(np.int32)
    radius = np.ldexp(number.radii(), shift) + _TINY
    return absolute(np.ldexp(number.cells, shift), radius)


def _in_chunks(kernel: Callable[[Array], Array], cells: Array) -> Array:
    if len(cells) <= _CHUNK:
        return kernel(cells)
    result = np.empty(len(cells))
    for start in range(0, len(cells), _CHUNK):
        result[start : start + _CHUNK] = kernel(cells[start : start + _CHUNK])
    return result


def _exponentials(x: Array, error: float) -> Bounds:
    """Of finite numbers along one axis, each within `error` of the truth."""
    size = max(float(x.max(initial=0)), -float(x.min(initial=0)))
    if size > LARGEST_SCALE / 2:
        raise Declined
    error += (16 + 2 * size) * ROUNDING
    with np.errstate(under="ignore"):  # only in a term that is added to 1
        if size < _LARGEST_UNSCALED:
            return relative(_in_chunks(lambda part: series.doubled(*series.exp(part)), x), error)
        cells, scale = series.exp(x)
    return relative(cells, error)._replace(scale=scale)


def _placed(
    found: Bounds, where: Array | None, others: Callable[[], Array], shape: tuple[int, ...]
) -> Bounds:
    """Cells that were computed apart, put back among the others."""
    if where is None:
        return found.moved(lambda array: array.reshape(shape))

    def put(array: Array, into: Array) -> Array:
        into.reshape(-1)[where] = array
        return into

    scale = None if found.scale is None else put(found.scale, np.zeros(shape, np.int64))
    return Bounds(put(found.cells, np.array(others(), order="C")), found.error, None, scale)


def _chosen(cells: Array, fits: Array) -> tuple[Array, Array | None]:
    if fits.all():
        return cells.reshape(-1), None
    where = np.flatnonzero(fits)
    return cells.take(where), where


def exp(exponent: Bounds) -> Bounds:
    exponent = _in_plain_floats(exponent)
    cells, finite = exponent.cells, np.isfinite(exponent.cells)
    x, where = _chosen(cells, finite)
    if exponent.radius is None:
        error = (
            largest_finite(np.asarray(np.abs(cells))) * exponent.error * (1 + 2 * exponent.error)
        )
    else:
        error = float(np.max(exponent.radius, where=finite, initial=0))
    found = _exponentials(x, error)
    return _placed(found, where, lambda: np.where(cells == -math.inf, 0, np.nan), cells.shape)


def _logarithms(number: Bounds) -> tuple[Array, Array | None]:
    """Of the cells that are positive and finite, and where those stand."""
    x, where = _chosen(number.cells, np.asarray((number.cells > 0) & (number.cells < math.inf)))
    if number.scale is None:
        return _in_chunks(series.log, x), where
    return series.log(
        x, number.scale.reshape(-1) if where is None else number.scale.take(where)
    ), where


def log(number: Bounds) -> Bounds:
    number = settled(number)
    cells, (logs, where) = number.cells, _logarithms(number)

    def others() -> Array:
        return np.where(cells == 0, -math.inf, np.where(cells == math.inf, math.inf, np.nan))

    result = _placed(Bounds(logs), where, others, cells.shape).cells
    return absolute(result, np.abs(result) * (2 * ROUNDING) + (number.error + 8 * ROUNDING))


def power(base: Bounds, exponent: Bounds, times: Callable[[Bounds, Bounds], Bounds]) -> Bounds:
    base = settled(base)
    cells, power = base.cells, exponent.cells
    is_usual = power.size == 1 and exponent.radius is None and exponent.scale is None
    if is_usual and 0 < (factor := float(power.item())) < math.inf:
        logs, where = _logarithms(base)
        size = largest_finite(np.abs(logs)) if len(logs) else 0
        error = base.error + 8 * ROUNDING + size * (3 * ROUNDING + exponent.error)
        found = _exponentials(logs * factor, factor * error * (1 + 4 * exponent.error))
        return _placed(found, where, lambda: np.where(cells == 0, 0, np.nan), cells.shape)
    if exponent.scale is not None:
        zero = exponent.is_zero()
        exponent = _in_plain_floats(exponent).moved(lambda array: np.where(zero, 0, array))
    result = exp(times(exponent, log(base)))
    defined = (cells >= 0) & (cells < math.inf) & np.isfinite(power)
    return result._replace(cells=np.where(defined, result.cells, np.nan))


def normal_cdf(number: Bounds) -> Bounds:
    """By Arb, once for each distinct float. The slope of log Φ at x is less than |x| + 1."""
    number = _in_plain_floats(number)
    cells, finite = number.cells, np.isfinite(number.cells)
    x, where = _chosen(cells, finite)
    distinct, positions = np.unique(np.append(x, 0), return_inverse=True)
    values = []
    with precision(64):
        for each in distinct.tolist():
            clock.check()
            values.append(balls.normal_cdf(arb(each)))
        found = settled(from_values(values)).moved(lambda array: array[positions[:-1]])
    radii = number.radii()
    error = float(np.max((np.abs(cells) + radii + 1) * radii, where=finite, initial=0))
    found = relative(found.cells, found.error + error)._replace(scale=found.scale)
    return _placed(found, where, lambda: np.maximum(np.sign(cells), 0), cells.shape)
