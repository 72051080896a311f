"""Φ, the standard normal distribution function."""

from __future__ import annotations

import math
from functools import cache
from typing import TYPE_CHECKING, Any, Final

from flint import arb, fmpq

from rsacheck.arithmetic.interface import Arithmetic, is_zero
from rsacheck.arithmetic.precision import precision
from rsacheck.arithmetic.primitive import Primitive
from rsacheck.base.values.kinds import Number

if TYPE_CHECKING:
    from rsacheck.arithmetic.kernels import Kernels
    from rsacheck.arithmetic.series import Array

_ROOT_OF_TWO_PI = 2.5066282746310007
_LAST_KNOT, _KNOTS_TO_A_UNIT = 16, 16


class _NormalCdf(Primitive):
    name, directions, span = "normal_cdf", (1,), (0, 1)
    is_symmetric = in_logs = True
    # In units of ε = 2^-52, from the errors of the ratio (16), `exp` and `log`. For x <= 0, y is
    # within 24 + 3|y|. For x > 0, with r = Φ(-x) / Φ(x) <= 1 and so |y| = log(1 + r), it is within
    # r (33 + 1.25x²) + 9 + 2|y|, where r x² < 0.2. The slope s is within 19 s for x <= 0, and else
    # within s (52 + 2.5x²), where s < 0.8 and s x² < 0.4. All are well under 32 (1 + their size).
    curvature, error = "concave", 2.0**-47

    def exact(self, numbers: Arithmetic, /, *args: Any) -> Number | None:
        [x] = args
        return int(x > 0) if isinstance(x, float) else fmpq(1, 2) if is_zero(x) else None

    def ball(self, *args: arb) -> arb:
        return (-args[0] / arb(2).sqrt()).erfc() / 2

    def derivative(self, numbers: Arithmetic, x: Any) -> Number:
        bell = numbers.exp(numbers.divide(numbers.power(x, 2), -2))
        return numbers.multiply(bell, numbers.power(numbers.multiply(2, numbers.pi()), fmpq(-1, 2)))

    def in_sympy(self, sympy: Any, x: Any) -> Any:
        return (1 + sympy.erf(x / sympy.sqrt(2))) / 2

    def floats(self, kernels: Kernels, /, *args: Array) -> Array:
        import numpy as np

        [x], (ratio, bell) = args, _tail(kernels, *args)
        logs = kernels.log(np.where(x > 0, 1 - ratio * bell, ratio))
        return np.where(x > 0, logs, logs - x * x / 2)

    def slope(self, kernels: Kernels, place: int, /, *args: Array) -> Array:
        import numpy as np

        ratio, bell = _tail(kernels, *args)
        found: Array = np.where(args[0] > 0, bell / (1 - ratio * bell), 1 / ratio) / math.sqrt(
            math.tau
        )
        return found


NORMAL_CDF: Final = _NormalCdf()


def _tail(kernels: Kernels, x: Array) -> tuple[Array, Array]:
    """Two factors of Φ(-|x|): a slowly changing ratio, and e^(-x²/2)."""
    import numpy as np

    from rsacheck.arithmetic.series import in_chunks

    t = np.fmin(np.abs(x), 1e100)
    return in_chunks(scaled_mills_ratio, t.ravel()).reshape(t.shape), kernels.exp(t * t * -0.5)


@cache
def _mills_coefficients() -> Array:
    """By degree and knot: the Taylor series of M(t) / sqrt(2π), from M' = tM - 1."""
    import numpy as np

    rows = []
    with precision(400):
        root = (2 * arb.pi()).sqrt()
        for knot in range(_LAST_KNOT * _KNOTS_TO_A_UNIT + 1):
            t = arb(knot) / _KNOTS_TO_A_UNIT
            value = (t / arb(2).sqrt()).erfc() / 2 * (t * t / 2).exp()
            row = [value, t * value - 1 / root]
            for degree in range(2, 9):
                row.append((t * row[-1] + row[-2]) / degree)
            rows.append([*map(float, row)])
    return np.array(rows).T.copy()


def scaled_mills_ratio(t: Array) -> Array:
    """Φ(-t) e^(t²/2) for t >= 0, to within 16ε of its size.

    M(t) is the integral of e^(-ts - s²/2) over s > 0, so its ninth derivative is under 320 M(t),
    and within 1/32 of a knot the terms past the eighth add under ε / 4. Past the last knot its
    asymptotic series alternates, and the first term that is left out is under ε / 4 too.
    """
    import numpy as np

    found, is_far = np.empty(len(t)), t > _LAST_KNOT
    near, far = t[~is_far], t[is_far]
    knots = np.rint(near * _KNOTS_TO_A_UNIT)
    offset, places = near - knots / _KNOTS_TO_A_UNIT, knots.astype(np.intp)
    series = np.zeros(len(near))
    for coefficients in _mills_coefficients()[::-1]:
        series *= offset
        series += coefficients.take(places)
    inverse_square, tail = 1 / (far * far), np.ones(len(far))
    for odd in range(21, 0, -2):
        tail = 1 - odd * inverse_square * tail
    found[~is_far], found[is_far] = series, tail / (far * _ROOT_OF_TWO_PI)
    return found
