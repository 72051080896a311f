"""The logarithm of the gamma function, of a positive number."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Final

from flint import arb, fmpq

from rsacheck.arithmetic.primitive import Primitive
from rsacheck.base.values.kinds import RATIONAL, Number, Value

if TYPE_CHECKING:
    from rsacheck.arithmetic.interface import Arithmetic
    from rsacheck.arithmetic.kernels import Kernels
    from rsacheck.arithmetic.series import Array

# From here on, the first term that Stirling's series leaves out is under 1e-17.
_FAR = 10
_BERNOULLI = (1 / 6, -1 / 30, 1 / 42, -1 / 30, 5 / 66, -691 / 2730, 7 / 6, -3617 / 510)


class _LogGamma(Primitive):
    name, directions, curvature = "lgamma", (1,), "convex"
    turn, span = (1.46163214, 1.46163215), (-0.12148629053586, math.inf)
    error = 2.0**-42  # the terms reach 60 where the value is 0, and add under 800ε in all

    def exact(self, numbers: Arithmetic, /, *args: Any) -> Number | None:
        found = _gamma_of_a_half(numbers, *args)
        return None if found is None else numbers.log(found)

    def ball(self, *args: arb) -> arb:
        return args[0].lgamma()

    def in_sympy(self, sympy: Any, x: Any) -> Any:
        return sympy.loggamma(x)

    def floats(self, kernels: Kernels, /, *args: Array) -> Array:
        z, skipped = _shifted(*args)
        series = z * _in_inverse_squares(z, lambda k: k * (k - 1))
        stirling = (z - 0.5) * kernels.log(z) - z + 0.9189385332046728 + series
        found: Array = stirling - kernels.log(skipped.prod(0))
        return found

    def slope(self, kernels: Kernels, place: int, /, *args: Array) -> Array:
        z, skipped = _shifted(*args)
        series = _in_inverse_squares(z, lambda k: k)
        found: Array = kernels.log(z) - 0.5 / z - series - (args[0] < _FAR) * (1 / skipped).sum(0)
        return found


LGAMMA: Final = _LogGamma()


def gamma(numbers: Arithmetic, number: Value) -> Number:
    """The gamma function of a positive number."""
    exact = _gamma_of_a_half(numbers, numbers.number(number))
    return numbers.exp_of(LGAMMA, number) if exact is None else exact


def _gamma_of_a_half(numbers: Arithmetic, number: Value) -> Number | None:
    """None unless the number is a small multiple of 1/2, where the value is elementary."""
    if not isinstance(number, RATIONAL) or number > numbers.largest_factorial or fmpq(number).q > 2:
        return None
    n = int(fmpq(number).floor())
    if n == number:
        return numbers.multiply(math.factorial(n - 1), 1)
    factor = fmpq(math.factorial(2 * n), 4**n * math.factorial(n))
    return numbers.multiply(factor, numbers.power(numbers.pi(), fmpq(1, 2)))


def _in_inverse_squares(z: Array, divisor: Callable[[int], int]) -> Array:
    """The sum of B(k) / (divisor(k) z^k) over even k."""
    total = 0 * z
    for n, number in reversed([*enumerate(_BERNOULLI, 1)]):
        total = (total + number / divisor(2 * n)) / z / z
    return total


def _shifted(x: Array) -> tuple[Array, Array]:
    """z far enough for the series, and factors whose product is Γ(z) / Γ(x). NaN near overflow."""
    import numpy as np

    x = np.where((x > 1e-290) & (x < 1e290), x, np.nan)
    return x + _FAR * (x < _FAR), np.where(x < _FAR, np.add.outer(np.arange(_FAR), x), 1)
