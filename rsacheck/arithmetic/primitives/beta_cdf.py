"""The distribution function of a beta distribution, between 0 and 1."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, Final

from flint import arb, fmpq

from rsacheck.arithmetic.interface import Arithmetic
from rsacheck.arithmetic.primitive import Primitive
from rsacheck.base.values.kinds import RATIONAL, Number

if TYPE_CHECKING:
    from rsacheck.arithmetic.kernels import Kernels
    from rsacheck.arithmetic.series import Array

_HIGHEST_DEGREE = 40


class _BetaCdf(Primitive):
    name, directions, span = "beta_cdf", (1, -1, 1), (0, 1)

    def exact(self, numbers: Arithmetic, /, *args: Any) -> Number | None:
        """With whole shapes it is the tail of a binomial distribution."""
        x, a, b = args
        if not (isinstance(a, RATIONAL) and isinstance(b, RATIONAL)):
            return None
        if a == b and isinstance(x, RATIONAL) and 2 * x == 1:
            return fmpq(1, 2)
        if fmpq(a).q > 1 or fmpq(b).q > 1 or a + b > _HIGHEST_DEGREE:
            return None
        n, rest, power = int(a + b - 1), numbers.subtract(1, x), numbers.power
        return numbers.add(
            numbers.product((math.comb(n, k), power(x, k), power(rest, n - k) if k < n else 1))
            for k in range(int(a), n + 1)
        )

    def ball(self, *args: arb) -> arb:
        x, a, b = args
        if not (a > 0 and b > 0):
            return arb(0.5, 0.5)
        if x <= 0 or x >= 1:
            return arb(int(x >= 1))
        if x * (a + b) > a:  # past the mean, the series of the other tail cancels less
            return 1 - (1 - x).beta_lower(b, a, regularized=1)
        return x.beta_lower(a, b, regularized=1)

    def in_sympy(self, sympy: Any, x: Any, a: Any, b: Any) -> Any:
        return sympy.betainc_regularized(a, b, 0, x)

    def floats(self, kernels: Kernels, /, *args: Array) -> Array:
        from scipy.special import betainc

        x, a, b = args
        found: Array = betainc(a, b, x.clip(0, 1))
        return found

    def slope(self, kernels: Kernels, place: int, /, *args: Array) -> Array:
        if place:
            return super().slope(kernels, place, *args)
        from scipy.special import betaln

        x, a, b = args
        logs = (a - 1) * kernels.log(x) + (b - 1) * kernels.log(1 - x) - betaln(a, b)
        return kernels.exp(logs)


BETA_CDF: Final = _BetaCdf()
