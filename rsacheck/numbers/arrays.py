"""Arrays of floats with one rigorous bound on the error of them all.

Only IEEE 754's correctly rounded operations are trusted: + - * / and scaling by powers of two.
NumPy's `exp` and `log` promise no accuracy, so they are computed here from their series.
Operations run under `trapping()`, so that no underflow or overflow passes unnoticed.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from flint import arb, fmpq
from numpy.typing import NDArray

from rsacheck.values import RATIONAL, Value

Floats: TypeAlias = NDArray[np.float64]

_ROUNDING = 2.0**-52  # twice the most that one rounding can add, which covers second-order terms
_SLACK = 1 + 2.0**-10  # for the rounding of the bounds themselves, and for e^x - 1 against x
_WIDEST = 1e-4  # past this, the slack would not be enough
_LOG_2 = 0.6931471805599453
_EXP_SERIES = [1 / math.factorial(n) for n in range(14, -1, -1)]  # the rest is below 1e-18
_LOG_SERIES = [2 / n for n in range(23, 0, -2)]  # likewise


class Declined(Exception):
    """Arrays cannot do this rigorously."""


def trapping() -> np.errstate:
    return np.errstate(under="raise", over="raise", divide="ignore", invalid="ignore")


@dataclass(frozen=True)
class Array:
    """NaN marks a cell that is undefined or not known.

    If `weights`, no cell is negative, a 0 is exact, and `error` bounds |log(cell / truth)|.
    Otherwise `error` bounds |cell - truth|, and minus infinity is exact.
    An array of `truths` holds exactly the truth values.
    """

    cells: Floats
    error: float
    weights: bool = True
    truths: bool = False

    def __post_init__(self) -> None:
        if not self.error < _WIDEST:
            raise Declined

    @cached_property
    def size(self) -> float:
        return _largest(self.cells)

    @property
    def absolute_error(self) -> float:
        return _outward(self.error * self.size) if self.weights else self.error

    def with_cells(self, cells: Floats) -> Array:
        return Array(cells, self.error, self.weights, self.truths)


def _largest(cells: Floats) -> float:
    """The size of the largest finite cell."""
    return float(np.abs(cells[np.isfinite(cells)]).max(initial=0))


def _outward(bound: float) -> float:
    return bound * _SLACK + 1e-300


def from_scalars(values: Sequence[Value | None], shape: tuple[int, ...]) -> Array:
    """Of rationals, balls and minus infinity. Anything else becomes NaN."""
    cells, relative, absolute, weights = [], 0.0, 0.0, True
    for value in values:
        if isinstance(value, int) and 0 <= value < 2**53:
            cells.append(float(value))
        elif isinstance(value, fmpq) and not value:
            cells.append(0.0)
        elif isinstance(value, RATIONAL) or type(value) is arb:
            ball = arb(value)
            cell = float(ball.mid())
            if not abs(cell) < 1e300 or not ball.is_finite():
                raise Declined
            gap = _outward(float((ball - cell).abs_upper()))
            weights = weights and cell > 1e-280 and gap < cell * _WIDEST
            relative, absolute = max(relative, gap / cell if weights else 0), max(absolute, gap)
            cells.append(cell)
        else:
            cells.append(-math.inf if type(value) is float and value < 0 else math.nan)
            weights = weights and cells[-1] != -math.inf
    truths = all(value is None or type(value) is bool for value in values)
    return Array(
        np.array(cells).reshape(shape), _outward(relative if weights else absolute), weights, truths
    )


def to_ball(cell: float, error: float) -> arb:
    """A cell of an array of weights."""
    return arb(cell) * arb(1, _outward(error))


def _signed(cells: Floats, error: float, roundings: float = 1) -> Array:
    cells[cells == np.inf] = np.nan
    return Array(cells, _outward(error + roundings * _ROUNDING * _largest(cells)), weights=False)


def negate(array: Array) -> Array:
    return _signed(-array.cells, array.absolute_error, 0)


def add(left: Array, right: Array) -> Array:
    if left.weights and right.weights:
        return Array(left.cells + right.cells, _outward(max(left.error, right.error) + _ROUNDING))
    return _signed(left.cells + right.cells, left.absolute_error + right.absolute_error)


def total(array: Array, axes: tuple[int, ...]) -> Array:
    """In any order of adding, a term passes through fewer roundings than there are terms."""
    terms = math.prod(array.cells.shape[axis] for axis in axes)
    cells = array.cells.sum(axis=axes, keepdims=True)
    if array.weights:
        return Array(cells, _outward(array.error + terms * _ROUNDING))
    return _signed(cells, terms * (array.error + terms * _ROUNDING * array.size))


def multiply(left: Array, right: Array) -> Array:
    """As in the language, an exact 0 on the left leaves the right unread."""
    cells = left.cells * right.cells
    if left.weights and not np.isfinite(right.cells).all():
        cells = np.where(left.cells == 0, 0, cells)
    if left.weights and right.weights:
        return Array(cells, _outward(left.error + right.error + _ROUNDING))
    for one, other in ((left, right), (right, left)):
        if not one.weights and np.isinf(one.cells).any():  # infinity takes the other factor's sign
            unsure = other.cells <= (0 if other.weights else other.error)
            exact_zero = other.weights & (other.cells == 0)
            cells = np.where(np.isinf(one.cells) & unsure, np.where(exact_zero, 0, np.nan), cells)
    first, second = left.absolute_error, right.absolute_error
    return _signed(cells, first * right.size + second * left.size + first * second)


def reciprocal(array: Array) -> Array:
    if not array.weights:
        raise Declined
    return Array(
        np.where(array.cells == 0, np.nan, 1 / array.cells), _outward(array.error + _ROUNDING)
    )


def normalised(scores: Array, axes: tuple[int, ...]) -> Array:
    """An empty row stays 0."""
    totals = total(scores, axes)
    if not scores.weights or np.isnan(totals.cells).any():
        raise Declined
    cells = scores.cells / np.where(totals.cells == 0, 1, totals.cells)
    return Array(cells, _outward(scores.error + totals.error + _ROUNDING))


def _horner(coefficients: list[float], x: Floats) -> Floats:
    result = np.full_like(x, coefficients[0])
    for coefficient in coefficients[1:]:
        result *= x
        result += coefficient
    return result


def log(array: Array) -> Array:
    """x = m 2^e with m near 1, and log m = 2 artanh s for |s| = |(m - 1) / (m + 1)| < 0.172."""
    if not array.weights:
        raise Declined
    positive = array.cells > 0
    mantissa, exponent = np.frexp(array.cells[positive])
    low = mantissa < math.sqrt(0.5)
    mantissa, exponent = np.where(low, 2 * mantissa, mantissa), exponent - low
    s = (mantissa - 1) / (mantissa + 1)
    cells = np.where(array.cells == 0, -np.inf, np.nan)
    cells[positive] = s * _horner(_LOG_SERIES, s * s) + exponent * _LOG_2
    return _signed(cells, array.error + 8 * _ROUNDING, roundings=4)


def exp(array: Array) -> Array:
    """x = k log 2 + r with |r| < 0.35, and e^x = 2^k e^r."""
    size = array.size
    if size > 690:
        raise Declined
    finite = np.isfinite(array.cells)
    x = array.cells[finite]
    doublings = np.rint(x / _LOG_2)
    cells = np.where(array.cells == -np.inf, 0.0, np.nan)
    cells[finite] = np.ldexp(
        _horner(_EXP_SERIES, x - doublings * _LOG_2), doublings.astype(np.int32)
    )
    return Array(cells, _outward(array.absolute_error + (32 + 2 * size) * _ROUNDING))


def power(base: Array, exponent: Array) -> Array:
    if not (exponent.cells.size == 1 and exponent.weights and exponent.cells.item() > 0):
        return exp(multiply(exponent, log(base)))
    # The usual case, in which zeros stay as they are and most cells are zeros.
    positive = base.cells > 0
    single = exponent.with_cells(exponent.cells.ravel())
    raised = exp(multiply(single, log(base.with_cells(base.cells[positive]))))
    cells = base.cells.copy()
    cells[positive] = raised.cells
    return Array(cells, raised.error)


def is_positive(array: Array) -> Array:
    if not array.weights:
        raise Declined
    return Array(np.sign(array.cells), 0, truths=True)


def choose(condition: Array, then: Array, otherwise: Array) -> Array:
    if not condition.truths:
        raise Declined
    cells = np.where(condition.cells == 1, then.cells, otherwise.cells)
    if np.isnan(condition.cells).any():
        cells = np.where(np.isnan(condition.cells), np.nan, cells)
    if then.weights and otherwise.weights:
        return Array(
            cells, max(then.error, otherwise.error), truths=then.truths and otherwise.truths
        )
    return Array(cells, max(then.absolute_error, otherwise.absolute_error), weights=False)


def undefined_with(array: Array, argument: Array) -> Array:
    """A call is undefined wherever an argument is, used or not."""
    missing = np.isnan(argument.cells)
    return array.with_cells(np.where(missing, np.nan, array.cells)) if missing.any() else array
