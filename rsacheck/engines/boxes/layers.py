"""Many formulas of one kind at once: their values, slopes and bounds.

An array has a row for each formula or each argument, and a column for each point or box.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Final, NamedTuple

import numpy as np

from rsacheck.arithmetic import kernels
from rsacheck.arithmetic.kernels import (
    CERTAIN,
    MARGIN,
    TINY,
    Kernels,
    down,
    exp_down,
    exp_up,
    up,
)
from rsacheck.arithmetic.primitive import Primitive
from rsacheck.engines.boxes.formulas import Formula, FormulaKind
from rsacheck.engines.boxes.summing import Summing
from rsacheck.engines.graph.axes import Array
from rsacheck.engines.graph.bounds import ROUNDING


class Spans(NamedTuple):
    """Bounds over each box, and a value to expand around. That is -inf if a bound is infinite."""

    centre: Array
    low: Array
    high: Array

    def rows(self, which: Any) -> Spans:
        return Spans(self.centre[which], self.low[which], self.high[which])


class Remainder(NamedTuple):
    """Bounds on a formula less its tangent at the centre. NaN says nothing."""

    below: Array | float
    above: Array | float


_NONE: Final = Remainder(0.0, 0.0)


class Layer(ABC):
    """Formulas of one kind. All their first arguments come first, then the second ones."""

    def __init__(self, formulas: Sequence[Formula], rows: Sequence[Sequence[int]], start: int):
        self.count, self.out = len(formulas), slice(start, start + len(formulas))
        self.args, self.owners = self._edges(rows)
        self.weights = np.flatnonzero([each.is_weight for each in formulas])
        self.targets, places = np.unique(self.args, return_inverse=True)
        first, last = self.targets[[0, -1]].tolist()
        is_dense = last - first < 2 * len(self.targets)  # and a slice is quicker to add to
        self._written = slice(first, last + 1) if is_dense else self.targets
        places, count = (
            (self.args - first, last + 1 - first) if is_dense else (places, len(self.targets))
        )
        self._to_targets = Summing(places, count)
        self._to_owners = Summing(self.owners, self.count)

    def _edges(self, rows: Sequence[Sequence[int]]) -> tuple[Array, Array]:
        return np.array(rows).T.ravel(), np.tile(np.arange(self.count), len(rows[0]))

    def apart(self, args: Array) -> Array:
        return args.reshape(-1, self.count, args.shape[1])

    def total(self, edges: Array) -> Array:
        return self._to_owners(edges)

    def pass_back(self, edges: Array, into: Array) -> None:
        if len(self.targets) == len(self.args):
            into[self.args] += edges
        else:
            into[self._written] += self._to_targets(edges)

    @abstractmethod
    def value(self, args: Array, functions: Kernels) -> Array: ...

    @abstractmethod
    def slopes(self, args: Array, value: Array, functions: Kernels) -> Array: ...

    @abstractmethod
    def bounds(self, low: Array, high: Array) -> tuple[Array, Array]:
        """Bounds each formula from its arguments' bounds, rounding outward. NaN says nothing."""

    def remainder(self, args: Spans, own: Spans, slopes: Array) -> Remainder:
        """Bounds each formula less its tangent, up to rounding. The default is exactly 0."""
        return _NONE

    def influence(self, args: Spans, own: Spans, slopes: Array) -> Array:
        """How much each argument's width adds to the formula's. It only guides the cuts."""
        return np.abs(slopes)


class _VariadicLayer(Layer):
    """A layer of formulas with any number of arguments, which come a formula at a time."""

    def _edges(self, rows: Sequence[Sequence[int]]) -> tuple[Array, Array]:
        self.lengths = np.array([*map(len, rows)])
        self.rounding = (int(self.lengths.max()) + 2) * ROUNDING
        return np.array([each for row in rows for each in row]), np.repeat(
            np.arange(self.count), self.lengths
        )


class _Sum(_VariadicLayer):
    def __init__(self, formulas: Sequence[Formula], rows: Sequence[Sequence[int]], start: int):
        super().__init__(formulas, rows, start)
        self.coefficients = np.array([[n] for each in formulas for n in each.detail], float)

    def value(self, args: Array, functions: Kernels) -> Array:
        return self.total(args * self.coefficients)

    def slopes(self, args: Array, value: Array, functions: Kernels) -> Array:
        return self.coefficients

    def bounds(self, low: Array, high: Array) -> tuple[Array, Array]:
        low, high = low * self.coefficients, high * self.coefficients
        least, most = np.minimum(low, high), np.maximum(low, high)
        return self.total(down(least, self.rounding)), self.total(up(most, self.rounding))


def _times(left: Array, right: Array) -> Array:
    product: Array = left * right
    unsure = np.isnan(product)
    return np.where(unsure & ((left == 0) | (right == 0)), 0, product) if unsure.any() else product


def _product_bounds(low: Array, high: Array) -> tuple[Array, Array]:
    a, b, c, d = (_times(one[0], other[1]) for one in (low, high) for other in (low, high))
    return (
        np.minimum(np.minimum(a, b), np.minimum(c, d)),
        np.maximum(np.maximum(a, b), np.maximum(c, d)),
    )


class _Product(Layer):
    def value(self, args: Array, functions: Kernels) -> Array:
        return _times(*self.apart(args))

    def slopes(self, args: Array, value: Array, functions: Kernels) -> Array:
        return self.apart(args)[::-1].reshape(args.shape)

    def bounds(self, low: Array, high: Array) -> tuple[Array, Array]:
        least, most = _product_bounds(self.apart(low), self.apart(high))
        return down(least) - TINY, up(most) + TINY

    def remainder(self, args: Spans, own: Spans, slopes: Array) -> Remainder:
        offsets = (self.apart(end - args.centre) for end in (args.low, args.high))
        return Remainder(*_product_bounds(*offsets))


class _Curved(Layer):
    """A convex or concave function is farthest from its tangent at an end."""

    is_convex: bool

    def at_ends(self, args: Spans, own: Spans) -> tuple[Array, Array]:
        return own.low, own.high

    def remainder(self, args: Spans, own: Spans, slopes: Array) -> Remainder:
        one, other = (
            value - own.centre - slopes * (end - args.centre)
            for value, end in zip(self.at_ends(args, own), (args.low, args.high), strict=True)
        )
        if self.is_convex:
            return Remainder(0.0, np.maximum(one, other))
        return Remainder(np.minimum(one, other), 0.0)


class _Square(_Curved):
    is_convex = True

    def value(self, args: Array, functions: Kernels) -> Array:
        return args * args

    def slopes(self, args: Array, value: Array, functions: Kernels) -> Array:
        return 2 * args

    def bounds(self, low: Array, high: Array) -> tuple[Array, Array]:
        nearest, farthest = np.clip(0, low, high), np.maximum(-low, high)
        return down(nearest * nearest) - TINY, up(farthest * farthest) + TINY

    def at_ends(self, args: Spans, own: Spans) -> tuple[Array, Array]:
        return args.low * args.low, args.high * args.high


class _Exp(_Curved):
    is_convex = True

    def value(self, args: Array, functions: Kernels) -> Array:
        return functions.exp(args)

    def slopes(self, args: Array, value: Array, functions: Kernels) -> Array:
        return value

    def bounds(self, low: Array, high: Array) -> tuple[Array, Array]:
        return exp_down(low), exp_up(high)


class _Log(_Curved):
    is_convex = False

    def value(self, args: Array, functions: Kernels) -> Array:
        return functions.log(args)

    def slopes(self, args: Array, value: Array, functions: Kernels) -> Array:
        return 1 / args

    def bounds(self, low: Array, high: Array) -> tuple[Array, Array]:
        return down(self.value(low, CERTAIN)) - MARGIN, up(self.value(high, CERTAIN)) + MARGIN


class _Call(_Curved):
    def __init__(self, formulas: Sequence[Formula], rows: Sequence[Sequence[int]], start: int):
        super().__init__(formulas, rows, start)
        self.primitive: Primitive = formulas[0].detail
        self.is_convex = self.primitive.curvature == "convex"

    def value(self, args: Array, functions: Kernels) -> Array:
        return self.primitive.floats(functions, *self.apart(args))

    def slopes(self, args: Array, value: Array, functions: Kernels) -> Array:
        return np.concatenate(self.primitive.slopes(functions, *self.apart(args)))

    def bounds(self, low: Array, high: Array) -> tuple[Array, Array]:
        return self.primitive.bounds([*self.apart(low)], [*self.apart(high)])

    def at_ends(self, args: Spans, own: Spans) -> tuple[Array, Array]:
        if self.primitive.turn or self.primitive.directions != (1,):
            return self.value(args.low, CERTAIN), self.value(args.high, CERTAIN)
        return own.low, own.high

    def remainder(self, args: Spans, own: Spans, slopes: Array) -> Remainder:
        is_curved = self.primitive.curvature is not None
        return super().remainder(args, own, slopes) if is_curved else Remainder(np.nan, np.nan)


class _XLogX(_Curved):
    is_convex = True

    def value(self, args: Array, functions: Kernels) -> Array:
        return np.where(args <= 0, 0, args * functions.log(args))

    def slopes(self, args: Array, value: Array, functions: Kernels) -> Array:
        return np.where(args > 0, functions.log(args) + 1, np.nan)

    def bounds(self, low: Array, high: Array) -> tuple[Array, Array]:
        least = self.value(np.clip(1 / math.e, low, high), CERTAIN)
        most = np.maximum(self.value(low, CERTAIN), self.value(high, CERTAIN))
        return down(least) - MARGIN, up(most) + MARGIN

    def at_ends(self, args: Spans, own: Spans) -> tuple[Array, Array]:
        return self.value(args.low, CERTAIN), self.value(args.high, CERTAIN)


class LogSum(_VariadicLayer):
    def __init__(self, formulas: Sequence[Formula], rows: Sequence[Sequence[int]], start: int):
        super().__init__(formulas, rows, start)
        self.starts = self.lengths.cumsum() - self.lengths
        longest = int(self.lengths.max())
        is_even = longest * self.count <= 4 * len(self.args)
        offsets = np.minimum(np.arange(longest * is_even)[:, None], self.lengths - 1)
        self.padded = self.starts + offsets if is_even else None

    def value(self, args: Array, functions: Kernels) -> Array:
        if self.padded is None:
            largest = np.maximum.reduceat(args, self.starts)
        else:
            largest = args.take(self.padded, 0).max(0)
        shifted = args - np.clip(largest, -1e200, 1e200).take(self.owners, 0)
        return np.asarray(largest + functions.log(self.total(functions.exp(shifted))))

    def slopes(self, args: Array, value: Array, functions: Kernels) -> Array:
        shares = functions.exp(args - value.take(self.owners, 0))
        shares[args == -math.inf] = 0
        # The rounding of a large value would keep them from adding up to 1.
        shares /= np.fmax(self.total(shares), TINY).take(self.owners, 0)
        return shares

    def bounds(self, low: Array, high: Array) -> tuple[Array, Array]:
        error = MARGIN + self.rounding
        return down(self.value(low, CERTAIN)) - error, up(self.value(high, CERTAIN)) + error

    def remainder(self, args: Spans, own: Spans, slopes: Array) -> Remainder:
        """For slopes p and offsets d it is log Σ p e^d - Σ p d, so under Σ p (e^d - 1 - d)."""
        centre = own.centre[self.owners]
        falls, rises = (_times(slopes, end - args.centre) for end in (args.low, args.high))
        ends = exp_up(args.low - centre) - falls, exp_up(args.high - centre) - rises
        by_series = self.total(np.maximum(*ends) - slopes)
        return Remainder(0.0, np.fmin(by_series, own.high - own.centre - self.total(falls)))

    def influence(self, args: Spans, own: Spans, slopes: Array) -> Array:
        return np.asarray(np.maximum(slopes, np.exp(args.high - own.high[self.owners])))


class _LogShare(Layer):
    def value(self, args: Array, functions: Kernels) -> Array:
        score, total = self.apart(args)
        return np.asarray(np.where(score == -math.inf, score, score - total))

    def slopes(self, args: Array, value: Array, functions: Kernels) -> Array:
        return np.repeat([[1.0], [-1.0]], self.count, 0)

    def bounds(self, low: Array, high: Array) -> tuple[Array, Array]:
        """It is -log(1 + rivals / score). The rivals' bounds are the total's, less the score's."""
        (lowest, least), (highest, most) = self.apart(low), self.apart(high)
        weakest = np.fmax(1 - exp_up(lowest - least), 0) * exp_down(least - highest)
        strongest = (1 - exp_down(highest - most)) * exp_up(most - lowest)
        return (
            down(np.fmax(-kernels.log(1 + strongest), lowest - most)) - MARGIN,
            up(np.fmin(-kernels.log(1 + weakest), highest - least)) + MARGIN,
        )


class _LogInverse(Layer):
    def value(self, args: Array, functions: Kernels) -> Array:
        return np.where(args == -math.inf, args, -args)

    def slopes(self, args: Array, value: Array, functions: Kernels) -> Array:
        return -np.ones((self.count, 1))

    def bounds(self, low: Array, high: Array) -> tuple[Array, Array]:
        return np.where(low == -math.inf, low, -high), np.where(high == -math.inf, high, -low)


class _Larger(Layer):
    def value(self, args: Array, functions: Kernels) -> Array:
        return np.asarray(self.apart(args).max(0))

    def slopes(self, args: Array, value: Array, functions: Kernels) -> Array:
        left, right = self.apart(args)
        return np.concatenate([left >= right, left < right]).astype(float)

    def bounds(self, low: Array, high: Array) -> tuple[Array, Array]:
        return self.value(low, CERTAIN), self.value(high, CERTAIN)

    def remainder(self, args: Spans, own: Spans, slopes: Array) -> Remainder:
        low, high = self.apart(args.low), self.apart(args.high)
        lead = np.where(self.apart(slopes)[0], high[1] - low[0], high[0] - low[1])
        return Remainder(0.0, np.maximum(lead, 0))

    def influence(self, args: Spans, own: Spans, slopes: Array) -> Array:
        return np.asarray(1.0 * (args.high >= own.low[self.owners]))


class _Greater(Layer):
    def value(self, args: Array, functions: Kernels) -> Array:
        return np.asarray(1.0 * np.greater(*self.apart(args)))

    def slopes(self, args: Array, value: Array, functions: Kernels) -> Array:
        return np.zeros((len(args), 1))

    def bounds(self, low: Array, high: Array) -> tuple[Array, Array]:
        low, high = self.apart(low), self.apart(high)
        return 1.0 * (low[0] > high[1]), 1.0 * (high[0] > low[1])

    def remainder(self, args: Spans, own: Spans, slopes: Array) -> Remainder:
        return Remainder(own.low - own.centre, own.high - own.centre)

    def influence(self, args: Spans, own: Spans, slopes: Array) -> Array:
        return slopes + 1


class _Select(Layer):
    def value(self, args: Array, functions: Kernels) -> Array:
        holds, then, otherwise = self.apart(args)
        return np.asarray(np.where(holds > 0.5, then, otherwise))

    def slopes(self, args: Array, value: Array, functions: Kernels) -> Array:
        holds = self.apart(args)[0] > 0.5
        return np.concatenate([np.zeros(holds.shape), holds, ~holds])

    def bounds(self, low: Array, high: Array) -> tuple[Array, Array]:
        low, high = self.apart(low), self.apart(high)
        possible = np.array([high[0] > 0.5, low[0] < 0.5])
        return (
            np.where(possible, low[1:], math.inf).min(0),
            np.where(possible, high[1:], -math.inf).max(0),
        )

    def remainder(self, args: Spans, own: Spans, slopes: Array) -> Remainder:
        centre, low, high = (self.apart(each)[0] > 0.5 for each in args)
        known = np.where((low == centre) & (high == centre), 0, np.nan)
        return Remainder(known, known)

    def influence(self, args: Spans, own: Spans, slopes: Array) -> Array:
        return np.asarray(slopes + np.repeat([[1000], [0], [0]], self.count, 0))


LAYERS: Final[dict[FormulaKind, type[Layer]]] = {
    FormulaKind.SUM: _Sum,
    FormulaKind.PRODUCT: _Product,
    FormulaKind.SQUARE: _Square,
    FormulaKind.EXP: _Exp,
    FormulaKind.LOG: _Log,
    FormulaKind.LOG_SUM: LogSum,
    FormulaKind.LOG_SHARE: _LogShare,
    FormulaKind.LOG_INVERSE: _LogInverse,
    FormulaKind.X_LOG_X: _XLogX,
    FormulaKind.PRIMITIVE: _Call,
    FormulaKind.LARGER: _Larger,
    FormulaKind.GREATER: _Greater,
    FormulaKind.SELECT: _Select,
}
