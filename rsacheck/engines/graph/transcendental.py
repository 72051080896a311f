"""`exp`, `log`, powers and primitives, of floats with bounds."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import reduce

import numpy as np

from rsacheck.arithmetic import series
from rsacheck.arithmetic.primitive import Primitive
from rsacheck.engines.graph.axes import Array
from rsacheck.engines.graph.bounds import (
    LARGEST_SCALE,
    ROUNDING,
    SLACK,
    Bounds,
    absolute,
    relative,
    settled,
    with_signs,
)
from rsacheck.engines.graph.nodes import Declined

_LARGEST_UNSCALED = 600.0
_TINY = 2.0**-200
_HIGHEST_BY_ROOT = 8


def _in_plain_floats(number: Bounds) -> Bounds:
    """Removes the scale from an argument of which only the absolute error counts."""
    if number.scale is None:
        return number
    shift = np.clip(number.scale, -400, 1100).astype(np.int32)
    radius = np.ldexp(number.radii(), shift) + _TINY
    return absolute(np.ldexp(number.cells, shift), radius)


class _Selection:
    """The cells at which a series applies, taken out in a row and then put back."""

    def __init__(self, fits: Array) -> None:
        self.shape, self.where = np.shape(fits), None if fits.all() else np.flatnonzero(fits)

    def of(self, array: Array) -> Array:
        return array.reshape(-1) if self.where is None else array.take(self.where)

    def among(self, found: Bounds, others: Callable[[], Array]) -> Bounds:
        """Puts the results back in their cells, among the other cells, which are exact."""
        if self.where is None:
            return found.moved(lambda array: array.reshape(self.shape))

        def put(array: Array) -> Array:
            is_cells = array is found.cells
            whole = (
                np.array(others(), float, order="C")
                if is_cells
                else np.zeros(self.shape, array.dtype)
            )
            whole.reshape(-1)[self.where] = array
            return whole

        return found.moved(put)


def _exponentials(x: Array, share: float, radius: float | Array = 0.0) -> Bounds:
    """Bounds `exp` of finite numbers, each within `share` of its size plus `radius` of true."""
    size = max(float(x.max(initial=0)), -float(x.min(initial=0)))
    if size > LARGEST_SCALE / 2:
        raise Declined
    is_near = size < _LARGEST_UNSCALED
    error = (size if is_near else np.abs(x)) * (share + 2 * ROUNDING) + (radius + 16 * ROUNDING)
    with np.errstate(under="ignore"):  # only in a term that is added to 1
        if is_near:
            cells, scale = series.in_chunks(lambda part: series.doubled(*series.exp(part)), x), None
        else:
            cells, scale = series.exp(x)
    return relative(cells, error if len(x) else 0.0)._replace(scale=scale)


def exp(exponent: Bounds) -> Bounds:
    exponent = _in_plain_floats(exponent)
    cells, finite = exponent.cells, _Selection(np.isfinite(exponent.cells))
    radius = 0.0 if exponent.radius is None else finite.of(exponent.radius)
    found = _exponentials(finite.of(cells), exponent.error * (1 + 2 * exponent.error), radius)
    return finite.among(found, lambda: np.where(cells == -math.inf, 0, np.nan))


def _logarithms(cells: Array, scale: Array | None) -> tuple[Array, _Selection]:
    """The logarithms of the cells that are positive and finite, and which cells those are."""
    some = _Selection(np.asarray((cells > 0) & (cells < math.inf)))
    if scale is None:
        return series.in_chunks(series.log, some.of(cells)), some
    return series.log(some.of(cells), some.of(scale)), some


def log(number: Bounds) -> Bounds:
    cells, error = with_signs(number)
    logs, some = _logarithms(cells, number.scale)

    def others() -> Array:
        return np.where(cells == 0, -math.inf, np.where(cells == math.inf, math.inf, np.nan))

    result = some.among(Bounds(logs), others).cells
    return absolute(result, np.abs(result) * (2 * ROUNDING) + (error + 8 * ROUNDING))


def power(base: Bounds, exponent: Bounds, times: Callable[[Bounds, Bounds], Bounds]) -> Bounds:
    powers = exponent.cells
    is_usual = powers.size == 1 and exponent.radius is None and exponent.scale is None
    if is_usual and 0 < (factor := float(powers.item())) < math.inf:
        return _to_one_power(base, factor, exponent.error)
    cells = (base := settled(base)).cells
    if exponent.scale is not None:
        zero = exponent.is_zero()
        exponent = _in_plain_floats(exponent).moved(lambda array: np.where(zero, 0, array))
    result = exp(times(exponent, log(base)))
    defined = (cells >= 0) & (cells < math.inf) & np.isfinite(powers)
    return result._replace(cells=np.where(defined, result.cells, np.nan))


def _to_one_power(base: Bounds, factor: float, factor_error: float) -> Bounds:
    cells, error = with_signs(base)
    is_by_root = not factor_error and factor % 1 == 0.5 and factor < _HIGHEST_BY_ROOT
    if is_by_root and base.scale is None and not np.isinf(cells).any():
        result = np.sqrt(cells)
        for _ in range(int(factor)):
            result = result * cells
        return relative(result, factor * error + (factor + 1) * ROUNDING)
    logs, some = _logarithms(cells, base.scale)
    radius = (error if isinstance(error, float) else some.of(error)) + 8 * ROUNDING
    margin = 1 + 4 * factor_error
    found = _exponentials(
        logs * factor, (3 * ROUNDING + factor_error) * margin, radius * factor * margin
    )
    return some.among(found, lambda: np.where(cells == 0, 0, np.nan))


def primitive(function: Primitive, args: Sequence[Bounds]) -> Bounds:
    """Bounds a primitive over the small box in which its true arguments lie."""
    lows, highs = [], []
    with np.errstate(all="ignore"):
        for each in map(_in_plain_floats, args):
            cells = each.cells
            reach = np.where(np.isinf(cells), 0, each.radii() * SLACK + np.abs(cells) * ROUNDING)
            lows.append(np.asarray(cells - reach))
            highs.append(np.asarray(cells + reach))
        low, high = function.bounds(lows, highs)
        is_known = (np.isfinite(low) & np.isfinite(high)) | (high == -math.inf)
        is_known &= ~reduce(np.logical_or, map(np.isnan, lows))
        cells = np.where(is_known, low / 2 + high / 2, np.nan)
        return absolute(cells, (high - low) / 2 + np.abs(cells) * ROUNDING + _TINY)
