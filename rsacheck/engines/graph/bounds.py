"""Floats with a rigorous bound on their error. `docs/arrays.md` argues each bound.

Only IEEE 754's correctly rounded operations are trusted, in any order of summation.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from functools import reduce
from typing import Final, NamedTuple

import numpy as np
from flint import arb, fmpq

from rsacheck.base.values.kinds import RATIONAL, Number, Value
from rsacheck.engines.graph.axes import Array
from rsacheck.engines.graph.nodes import Declined

ROUNDING: Final = 2.0**-52  # twice what one rounding can add, which covers second-order terms
SLACK: Final = 1 + 2.0**-30  # for the rounding of the bounds themselves
WIDEST: Final = 2.0**-10
_NARROW: Final = 2.0**-42  # an error that may as well be that of every cell
# Errors within this factor of each other give way to the widest. Any factor is sound.
ALIKE: Final = ContextVar("alike", default=8.0)
LARGEST_SCALE: Final = 1 << 38
_SCALE_OF_ZERO: Final = -(1 << 40)
_FARTHEST_SHIFT: Final = 200


class Bounds(NamedTuple):
    """Without a `radius`, a cell has the truth's sign, and |log(cell / truth)| <= `error`.

    With one, |cell - truth| <= radius. Either way an infinity is exact, and if there is a `scale`,
    cell and radius stand for themselves times 2^scale.
    """

    cells: Array
    error: float = 0.0
    radius: Array | None = None
    scale: Array | None = None

    def radii(self) -> Array:
        if self.radius is not None:
            return self.radius
        return np.asarray(np.abs(self.cells) * (self.error * (1 + 2 * self.error) * SLACK))

    def is_zero(self) -> Array:
        zero = self.cells == 0
        return np.asarray(zero if self.radius is None else zero & (self.radius == 0))

    def doubtful(self, share: float) -> Array | None:
        """The cells whose radius is past this share of their size, if there are any."""
        if self.radius is None:
            return None
        wide: Array = (self.radius > np.abs(self.cells) * share) & np.isfinite(self.cells)
        return wide if wide.any() else None

    def moved(self, change: Callable[[Array], Array]) -> Bounds:
        cells, error, radius, scale = self
        return Bounds(
            change(cells),
            error,
            None if radius is None else change(radius),
            None if scale is None else change(scale),
        )


def relative(cells: Array, error: float | Array) -> Bounds:
    """Bounds from relative errors. If those differ much, each cell gets its own radius."""
    widest = error if isinstance(error, float) else largest_finite(np.asarray(error))
    if not widest < WIDEST:
        raise Declined
    if (
        isinstance(error, float)
        or widest < _NARROW
        or widest < ALIKE.get() * np.fmin.reduce(error, None)
    ):
        return Bounds(np.asarray(cells), widest * SLACK)
    return absolute(cells, np.where(cells == 0, 0, np.abs(cells) * (error * (1 + 2 * widest))))


def absolute(cells: Array, radius: Array) -> Bounds:
    return Bounds(np.asarray(cells), 0.0, np.broadcast_to(radius * SLACK, np.shape(cells)))


def largest_finite(sizes: Array) -> float:
    """The largest finite one of some numbers that are not negative, or 0 if there is none."""
    top = float(sizes.max())
    return top if top < math.inf else float(np.max(sizes, where=np.isfinite(sizes), initial=0))


def with_signs(bounds: Bounds) -> tuple[Array, float | Array]:
    """The cells, and a bound on |log(cell / truth)|. A cell too near 0 for that becomes NaN."""
    if bounds.radius is None:
        return bounds.cells, bounds.error
    doubtful = bounds.doubtful(WIDEST / 4)
    cells = bounds.cells if doubtful is None else np.where(doubtful, np.nan, bounds.cells)
    with np.errstate(under="ignore"):
        share = np.fmax(bounds.radius / np.abs(cells), ROUNDING / 4)
    widest = largest_finite(np.asarray(share))
    return cells, widest * (1 + 2 * widest) if widest < _NARROW else np.asarray(
        share * (1 + 2 * widest)
    )


def settled(bounds: Bounds) -> Bounds:
    """The bounds with NaN for each doubtful sign, and with no radius if that costs little."""
    return (
        bounds
        if bounds.radius is None
        else relative(*with_signs(bounds))._replace(scale=bounds.scale)
    )


def relative_if_narrow(bounds: Bounds) -> Bounds:
    """The bounds with no radius, if none is far from narrow. It is worth that to a large step."""
    if bounds.radius is None or bounds.doubtful(_NARROW * ALIKE.get()) is not None:
        return bounds
    widest = largest_finite(np.asarray(with_signs(bounds)[1]))
    return relative(bounds.cells, widest)._replace(scale=bounds.scale)


def joined(parts: Sequence[Bounds], join: Callable[[Sequence[Array]], Array]) -> Bounds:
    cells, scale = join([part.cells for part in parts]), None
    if any(part.scale is not None for part in parts):
        parts = [*map(scaled, parts)]
        cells, scale = join([p.cells for p in parts]), join([scale_of(p) for p in parts])
    if all(part.radius is None for part in parts):
        return Bounds(cells, max(part.error for part in parts), None, scale)
    return Bounds(cells, 0.0, join([part.radii() for part in parts]), scale)


def scale_of(bounds: Bounds) -> Array:
    assert bounds.scale is not None
    return bounds.scale


def _shifted(bounds: Bounds, shift: Array, scale: Array | None) -> Bounds:
    shift = shift.astype(np.int32, copy=False)
    radius = None if bounds.radius is None else np.asarray(np.ldexp(bounds.radius, shift))
    return Bounds(np.asarray(np.ldexp(bounds.cells, shift)), bounds.error, radius, scale)


def scaled(bounds: Bounds) -> Bounds:
    """Rescales so that the larger of each cell and its radius is between 1/2 and 1."""
    size = np.abs(bounds.cells)
    size = size if bounds.radius is None else np.maximum(size, bounds.radius)
    counts = (size > 0) & (size < math.inf)
    shift, do_all_count = np.frexp(size)[1], counts.all()
    shift = shift if do_all_count else np.where(counts, shift, 0)
    scale = np.add(shift, 0 if bounds.scale is None else bounds.scale, dtype=np.int64)
    counted = scale if do_all_count else scale * counts
    if max(counted.max(), -counted.min()) > LARGEST_SCALE:
        raise Declined
    scale = scale if do_all_count else np.where(counts, scale, _SCALE_OF_ZERO)
    return _shifted(bounds, -shift, np.asarray(scale))


def unscaled_if_near(bounds: Bounds) -> Bounds:
    bounds = scaled(bounds)
    if _SCALE_OF_ZERO < scale_of(bounds).min() <= -_FARTHEST_SHIFT:
        return bounds
    scale = np.where(scale_of(bounds) == _SCALE_OF_ZERO, 0, scale_of(bounds))
    return _shifted(bounds, scale, None) if np.abs(scale).max() < _FARTHEST_SHIFT else bounds


def at_scale(bounds: Bounds, scale: Array) -> Bounds:
    """The bounds in units of a scale no less than their own. Negligible cells are overstated."""
    return _shifted(bounds, np.maximum(scale_of(bounds) - scale, -_FARTHEST_SHIFT), None)


def levelled(parts: Sequence[Bounds]) -> tuple[list[Bounds], Array]:
    scale = np.asarray(reduce(np.maximum, map(scale_of, parts)))
    return [at_scale(part, scale) for part in parts], scale


def from_values(values: Sequence[Value | None]) -> Bounds:
    if all(type(each) in (int, bool) and -(1 << 53) < each < 1 << 53 for each in values):  # type: ignore[operator]
        return Bounds(np.array(values, float))
    cells, radii, scales = map(np.array, zip(*map(_parts_of, values), strict=True))
    bounds = unscaled_if_near(Bounds(cells, 0.0, radii, scales))
    if not radii.any():
        return bounds._replace(radius=None)
    return settled(bounds) if bounds.doubtful(2.0**-40) is None else bounds


def _parts_of(value: Value | None) -> tuple[float, float, int]:
    """A float, its radius, and their scale."""
    if isinstance(value, RATIONAL) and (exact := fmpq(+value)).height_bits() < 500:
        top, bottom = int(exact.p), int(exact.q)
        is_exact = top.bit_length() <= 53 and not bottom & (bottom - 1)
        return top / bottom, 0.0 if is_exact else abs(top / bottom) * ROUNDING, 0
    if not isinstance(value, (*RATIONAL, arb)):
        return value if isinstance(value, float) else math.nan, 0.0, 0
    ball = arb(value)
    if not ball.is_finite():
        return math.nan, 0.0, 0
    mantissa, exponent = ball.abs_upper().man_exp()
    scale = int(exponent + mantissa.bit_length())
    if abs(scale) > LARGEST_SCALE:
        raise Declined
    ball *= arb(2) ** -scale
    cell = float(ball.mid())
    return (
        cell,
        0.0 if ball.is_zero() else float((ball - cell).abs_upper()) * SLACK + 2.0**-80,
        scale,
    )


def to_number(bounds: Bounds, is_whole: bool = False) -> Number | None:
    """The number in bounds of one cell, or None for NaN. An exact 0 is a rational."""
    cell = float(bounds.cells)
    if not math.isfinite(cell):
        return None if math.isnan(cell) else cell
    if is_whole or bounds.is_zero():
        return int(cell)
    if bounds.radius is None:
        ball = cell * arb(1, bounds.error * (1 + 2 * bounds.error))
    else:
        ball = arb(cell, float(bounds.radius))
    return ball if bounds.scale is None else ball * arb(2) ** int(bounds.scale)
