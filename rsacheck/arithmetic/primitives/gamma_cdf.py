"""The distribution function of a gamma distribution of rate 1, at a number that is not negative."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Final

from flint import arb

from rsacheck.arithmetic.interface import is_zero
from rsacheck.arithmetic.primitive import Primitive
from rsacheck.base.values.kinds import Number

if TYPE_CHECKING:
    from rsacheck.arithmetic.kernels import Kernels
    from rsacheck.arithmetic.series import Array


class _GammaCdf(Primitive):
    name, directions, span = "gamma_cdf", (1, -1), (0, 1)

    def exact(self, numbers: Any, /, *args: Any) -> Number | None:
        return 0 if is_zero(args[0]) else None

    def ball(self, *args: arb) -> arb:
        x, shape = args
        if not shape > 0 or x <= 0:
            return arb(0) if shape > 0 else arb(0.5, 0.5)
        if x > shape:  # past the mean, the other tail cancels less
            return 1 - x.gamma_upper(shape, regularized=1)
        return x.gamma_lower(shape, regularized=1)

    def floats(self, kernels: Kernels, /, *args: Array) -> Array:
        from scipy.special import gammainc

        found: Array = gammainc(args[1], args[0].clip(min=0))
        return found


GAMMA_CDF: Final = _GammaCdf()
