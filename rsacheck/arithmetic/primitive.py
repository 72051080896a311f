"""What a numeric primitive declares, and the bounds that every engine derives from that.

NumPy is imported only by the methods on arrays, so that a claim at one point starts without it.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Literal

from flint import arb

from rsacheck.arithmetic.precision import floats_around, precision
from rsacheck.base.running.clock import clock
from rsacheck.base.values.kinds import Number

if TYPE_CHECKING:
    from rsacheck.arithmetic.kernels import Kernels
    from rsacheck.arithmetic.series import Array


class Primitive(ABC):
    """A numeric function, finite at finite arguments. Its built-in function checks those."""

    name: str
    directions: tuple[Literal[1, -1], ...]  # whether it rises or falls with each argument
    span: tuple[float, float] = -math.inf, math.inf  # of its values
    # If it first falls to the bottom of its span and then rises: where it turns.
    turn: tuple[float, float] | None = None
    is_symmetric = False  # f(-x) = 1 - f(x)
    in_logs = False  # it is positive, and the methods on arrays are of its logarithm
    # How `floats` bends, if it has one argument. Its `slope` must then be as close as it is.
    curvature: Literal["convex", "concave"] | None = None
    # Of `floats`, over one more than its size. If none is proved, Arb bounds each distinct cell.
    error: float | None = None
    derivative: Callable[[Any, Any], Number] | None = None  # if it is elementary
    in_sympy: Callable[..., Any]  # it takes the module, and then the arguments

    @abstractmethod
    def exact(self, numbers: Any, /, *args: Any) -> Number | None:
        """The value by simpler operations, for the arguments that allow it."""

    @abstractmethod
    def ball(self, *args: arb) -> arb: ...

    @abstractmethod
    def floats(self, kernels: Kernels, /, *args: Array) -> Array: ...

    def slope(self, kernels: Kernels, place: int, /, *args: Array) -> Array:
        """The derivative of `floats` by one argument. Differences serve for a search."""
        step = 1e-6 * abs(args[place]) + 1e-300
        ahead, behind = (
            self.floats(kernels, *args[:place], args[place] + each, *args[place + 1 :])
            for each in (step, -step)
        )
        found: Array = (ahead - behind) / (2 * step)
        return found

    def slopes(self, kernels: Kernels, /, *args: Array) -> list[Array]:
        return [self.slope(kernels, place, *args) for place in range(len(args))]

    def corners(self, lows: Sequence[Any], highs: Sequence[Any]) -> tuple[list[Any], list[Any]]:
        """The corners of a box at which it is least and greatest, unless it has a `turn`."""
        ends = [pair[::sign] for *pair, sign in zip(lows, highs, self.directions, strict=True)]
        return [each[0] for each in ends], [each[1] for each in ends]

    def bounds(self, lows: Sequence[Array], highs: Sequence[Array]) -> tuple[Array, Array]:
        """Bounds on `floats` over boxes, rounded outward. NaN says nothing."""
        import numpy as np

        with np.errstate(all="ignore"):
            first, last = (self._enclosed(each) for each in self.corners(lows, highs))
            if self.turn is None:
                return first[0], last[1]
            may_turn = (lows[0] <= self.turn[1]) & (highs[0] >= self.turn[0])
            least = np.where(may_turn, self.span[0], np.minimum(first[0], last[0]))
            return least, np.maximum(first[1], last[1])

    def _enclosed(self, point: Sequence[Array]) -> tuple[Array, Array]:
        import numpy as np

        from rsacheck.arithmetic.kernels import CERTAIN, down, up

        if self.error is not None:
            value = self.floats(CERTAIN, *point)
            return down(value, self.error) - self.error, up(value, self.error) + self.error
        cells = np.stack(np.broadcast_arrays(*point), -1)
        rows, places = np.unique(cells.reshape(-1, len(point)), axis=0, return_inverse=True)
        ends = np.array([*map(self._by_arb, rows.tolist())])[places.reshape(cells.shape[:-1])]
        return np.maximum(ends[..., 0], self.span[0]), np.minimum(ends[..., 1], self.span[1])

    def _by_arb(self, point: list[float]) -> tuple[float, float]:
        clock.check()
        for bits in (80, 320, 2560):
            with precision(bits):
                ball = self.ball(*map(arb, point))
                ends = floats_around(ball)
            if ball.rel_accuracy_bits() > 50 or not all(map(math.isfinite, point)):
                break
        return ends


class Slope(Primitive):
    """The derivative of a primitive's `floats` by one argument, as a step of a gradient."""

    def __init__(self, of: Primitive, place: int) -> None:
        self.of, self.place, self.name = of, place, f"the slope of {of.name}"
        self.directions = (-1 if of.curvature == "concave" else 1,) * len(of.directions)
        self.error = of.error if of.curvature else math.nan

    def exact(self, numbers: Any, /, *args: Any) -> None:
        return None

    def ball(self, *args: arb) -> arb:
        return arb.nan()

    def floats(self, kernels: Kernels, /, *args: Array) -> Array:
        return self.of.slope(kernels, self.place, *args)
