"""The whole part of a number, for a step of a graph. The other arithmetics find it exactly."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Final

from flint import arb

from rsacheck.arithmetic.primitive import Primitive

if TYPE_CHECKING:
    from collections.abc import Sequence

    from rsacheck.arithmetic.kernels import Kernels
    from rsacheck.arithmetic.series import Array


class _Floor(Primitive):
    name, directions, error = "floor", (1,), 0.0

    def exact(self, numbers: Any, /, *args: Any) -> None:
        return None

    def ball(self, *args: arb) -> arb:
        return args[0].floor()

    def floats(self, kernels: Kernels, /, *args: Array) -> Array:
        found: Array = args[0] // 1
        return found

    def slope(self, kernels: Kernels, place: int, /, *args: Array) -> Array:
        found: Array = 0 * args[0]
        return found

    def bounds(self, lows: Sequence[Array], highs: Sequence[Array]) -> tuple[Array, Array]:
        return lows[0] // 1, highs[0] // 1


FLOOR: Final = _Floor()
