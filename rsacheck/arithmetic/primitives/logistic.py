"""The logistic function. Arrays hold its logarithm, so that neither tail rounds to 0."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Final

from flint import arb

from rsacheck.arithmetic.primitive import Primitive
from rsacheck.base.values.kinds import NUMBER, Number

if TYPE_CHECKING:
    from rsacheck.arithmetic.interface import Arithmetic
    from rsacheck.arithmetic.kernels import Kernels
    from rsacheck.arithmetic.series import Array


class _Logistic(Primitive):
    name, directions, span = "logistic", (1,), (0, 1)
    is_symmetric = in_logs = True
    curvature, error = "concave", 2.0**-46

    def exact(self, numbers: Arithmetic, /, *args: Any) -> Number | None:
        if not isinstance(args[0], NUMBER):  # a step of a graph
            return None
        return numbers.divide(1, numbers.add((1, numbers.exp(numbers.negate(*args)))))

    def ball(self, *args: arb) -> arb:
        return 1 / (1 + (-args[0]).exp())

    def floats(self, kernels: Kernels, /, *args: Array) -> Array:
        import numpy as np

        found: Array = np.minimum(args[0], 0.0) - kernels.log(1 + kernels.exp(-abs(args[0])))
        return found

    def slope(self, kernels: Kernels, place: int, /, *args: Array) -> Array:
        import numpy as np

        found: Array = kernels.exp(np.minimum(-args[0], 0.0)) / (1 + kernels.exp(-abs(args[0])))
        return found


LOGISTIC: Final = _Logistic()
