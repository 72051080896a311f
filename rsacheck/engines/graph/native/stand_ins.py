"""A stand-in for an array, on which NumPy's functions write LLVM's instructions for one cell.

So each step's formula is written once, for NumPy. One that is not cell by cell raises `TypeError`.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, Final

import numpy as np
from llvmlite import ir

FLOAT: Final = ir.DoubleType()
WHOLE: Final = ir.IntType(64)

_INSTRUCTIONS = {np.add: "fadd", np.subtract: "fsub", np.multiply: "fmul", np.divide: "fdiv"}
_INTRINSICS = {
    np.absolute: "fabs",
    np.floor: "floor",
    np.log: "log",
    np.power: "pow",
    np.sqrt: "sqrt",
}
_COMPARISONS = {
    np.equal: "==",
    np.greater: ">",
    np.greater_equal: ">=",
    np.less: "<",
    np.less_equal: "<=",
}
_ROUNDER = 1.5 * 2**52  # a sum with it is whole, and has the other term in its last bits
_LOG_2_IN_PARTS = 0.6931471803691238, 1.9082149292705877e-10  # the first has 32 bits
_TERMS = 13  # of the series for `exp`; the next is under 2e-16 of the sum


class StandIn(np.lib.mixins.NDArrayOperatorsMixin):
    """A truth value is 0 or 1, as in a graph."""

    def __init__(self, code: Any, value: Any) -> None:
        self.code, self.value = code, value

    def like(self, other: Any) -> StandIn:
        return other if isinstance(other, StandIn) else StandIn(self.code, FLOAT(float(other)))

    def __array__(self, *args: Any, **options: Any) -> Any:
        raise TypeError("a cell is no array")

    def __bool__(self) -> bool:
        raise TypeError("a cell has no value yet")

    def __array_function__(self, function: Any, types: Any, args: Any, options: Any) -> Any:
        if function is not np.where:
            return NotImplemented
        test, then, otherwise = (self.like(each).value for each in args)
        holds = self.code.fcmp_unordered("!=", test, FLOAT(0))
        return StandIn(self.code, self.code.select(holds, then, otherwise))

    def __array_ufunc__(self, function: Any, method: str, *args: Any, **options: Any) -> Any:
        if method != "__call__" or options:
            return NotImplemented
        cells = [*map(self.like, args)]
        code, values = self.code, [each.value for each in cells]
        if function in _INSTRUCTIONS:
            return StandIn(code, getattr(code, _INSTRUCTIONS[function])(*values))
        if function in _INTRINSICS:
            return _intrinsic(_INTRINSICS[function], *cells)
        if function in _COMPARISONS:
            return StandIn(
                code, code.uitofp(code.fcmp_ordered(_COMPARISONS[function], *values), FLOAT)
            )
        return _DERIVED[function](*cells) if function in _DERIVED else NotImplemented


def _intrinsic(name: str, first: StandIn, *others: Any) -> StandIn:
    code, values = first.code, [first.like(each).value for each in (first, *others)]
    kind = ir.FunctionType(FLOAT, [FLOAT] * len(values))
    return StandIn(
        code, code.call(code.module.declare_intrinsic(f"llvm.{name}", [FLOAT], kind), values)
    )


def _two_to_the(whole: Any) -> StandIn:
    code, bits = whole.code, whole.code.bitcast((whole + (_ROUNDER + 1023)).value, WHOLE)
    return StandIn(code, code.bitcast(code.shl(bits, WHOLE(52)), FLOAT))


def _exp(x: Any) -> Any:
    """The C library's would keep a loop from taking several cells at once."""
    rest: Any = np.where(x < -746, -746, np.where(x > 710, 710, x))
    doublings = rest * (1 / math.log(2)) + _ROUNDER - _ROUNDER
    for part in _LOG_2_IN_PARTS:
        rest = _intrinsic("fmuladd", doublings, -part, rest)
    series = x.like(0)
    for power in reversed(range(_TERMS)):
        series = _intrinsic("fmuladd", series, rest, 1 / math.factorial(power))
    half = doublings * 0.5 + _ROUNDER - _ROUNDER  # in two steps, to reach both ends of the floats
    return series * _two_to_the(half) * _two_to_the(doublings - half)


_DERIVED: Final[dict[Any, Callable[..., Any]]] = {
    np.bitwise_and: lambda a, b: np.where(a, b, 0),
    np.bitwise_or: lambda a, b: np.where(a, 1, b),
    np.exp: _exp,
    np.heaviside: lambda x, at_zero: np.where(x == 0, at_zero, np.where(x == x, x > 0, x)),
    np.invert: lambda x: x == 0,
    np.isfinite: lambda x: abs(x) < math.inf,
    np.isinf: lambda x: abs(x) == math.inf,
    np.isnan: lambda x: ~(x == x),
    np.maximum: lambda a, b: np.where((a >= b) | np.isnan(a), a, b),
    np.minimum: lambda a, b: np.where((a <= b) | np.isnan(a), a, b),
    np.negative: lambda x: -1 * x,
    np.reciprocal: lambda x: 1 / x,
    np.sign: lambda x: np.where(x > 0, 1, np.where(x < 0, -1, x)),
}
