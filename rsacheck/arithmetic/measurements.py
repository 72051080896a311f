"""Numbers that rest on measurements: each as it was measured, and all that its margin allows.

Balls forget that two numbers share an error, so they blow up through a regression. Each number
therefore keeps how it was made, and `narrowing` works from that if a ball proves too wide.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

from flint import arb

from rsacheck.arithmetic.balls import Balls
from rsacheck.arithmetic.interface import ArithmeticOf, ball_power, ball_signs, decides
from rsacheck.arithmetic.primitive import Primitive
from rsacheck.base.values.kinds import Number, Rational, Symbolic, Value
from rsacheck.base.values.printing import ball_text


class Operation(NamedTuple):
    value: Callable[..., arb]
    slopes: Callable[..., Sequence[arb]] | None  # None if they are all 1


class Measurement(Symbolic):
    __slots__ = ("ball", "centre", "is_noisy", "narrowed", "operands", "operation")

    def __init__(
        self,
        centre: arb,
        ball: arb,
        operation: Operation | None = None,
        operands: Sequence[Measurement] = (),
    ) -> None:
        self.centre, self.ball, self.is_noisy = centre, ball, centre is not ball
        self.operation, self.operands = operation, operands
        self.narrowed: Any = None

    def digits(self, count: int) -> str:
        return ball_text(self.centre, count)


_SUM = Operation(lambda first, *others: sum(others, first), None)
_PRODUCT = Operation(lambda x, y: x * y, lambda x, y: (y, x))
_QUOTIENT = Operation(lambda x, y: x / y, lambda x, y: (1 / y, -x / y / y))
_POWER = Operation(lambda x, y: x**y, lambda x, y: (y * x ** (y - 1), x**y * x.log()))
_EXP = Operation(arb.exp, lambda x: (x.exp(),))
_LOG = Operation(arb.log, lambda x: (1 / x,))
_ABS = Operation(
    lambda x: abs(x).nonnegative_part(),
    lambda x: (arb(1) if x > 0 else arb(-1) if x < 0 else arb(0, 1),),
)


def _known(ball: arb) -> Measurement:
    return Measurement(ball, ball)


def _applied(operation: Operation, *numbers: Rational | Measurement) -> Measurement:
    operands = [each if type(each) is Measurement else _known(arb(each)) for each in numbers]  # type: ignore[arg-type]
    centre = operation.value(*[each.centre for each in operands])
    for each in operands:
        if each.is_noisy:
            ball = operation.value(*[each.ball for each in operands])
            return Measurement(centre, ball, operation, operands)
    return _known(centre)


def _power_slope(exponent: Rational, base: arb) -> tuple[arb]:
    return (ball_power(base, exponent - 1) * exponent,)


@lru_cache(maxsize=4096)
def _spread(margin: float) -> arb:
    return (arb(2) ** -margin).union(arb(2) ** margin)


class Measurements(ArithmeticOf[Measurement]):
    method = "measurement"
    real_type = Measurement
    takes_balls = True

    def __init__(self, precision: int, rational_bits: int) -> None:
        super().__init__(precision, rational_bits)
        self._narrowing: Any = None

    def measured(self, bits: float, margin: float) -> Measurement:
        # A float's power is quicker, and errs by far less than the margin.
        centre = arb(2.0**-bits) if abs(bits) < 1000 else arb(2) ** -bits
        return Measurement(centre, centre * _spread(margin))

    def as_measured(self, number: Value) -> Value:
        return _known(number.centre) if type(number) is Measurement else number

    def enclosed(self, ball: arb) -> Number:
        return _known(ball)

    def _real(self, number: Rational) -> Measurement:
        return _known(+arb(number))

    def _add(self, terms: list[Rational | Measurement]) -> Number:
        return _applied(_SUM, *terms) if len(terms) > 1 else terms[0]

    def _multiply(self, left: Rational | Measurement, right: Rational | Measurement) -> Number:
        return _applied(_PRODUCT, left, right)

    def _divide(self, top: Rational | Measurement, bottom: Rational | Measurement) -> Number:
        return _applied(_QUOTIENT, top, bottom)

    def _power(self, base: Rational | Measurement, exponent: Rational | Measurement) -> Number:
        if isinstance(exponent, Measurement):
            return _applied(_POWER, base, exponent)
        value = partial(ball_power, exponent=exponent)
        return _applied(Operation(value, partial(_power_slope, exponent)), base)

    def _exp(self, exponent: Rational | Measurement) -> Number:
        return _applied(_EXP, exponent)

    def _log(self, number: Rational | Measurement) -> Number:
        return _applied(_LOG, number)

    def _abs(self, number: Measurement) -> Number:
        return _applied(_ABS, number)

    def _apply(self, primitive: Primitive, args: list[Rational | Measurement]) -> Number:
        balls, slope = Balls(self.precision, self.rational_bits), primitive.derivative

        def slopes(*at: arb) -> list[arb]:
            return [balls.enclosure(slope(balls, x)) if slope else arb.nan() for x in at]

        return _applied(Operation(primitive.ball, slopes), *args)

    def _signs(self, number: Measurement, wanted: int) -> int:
        signs = ball_signs(number.ball)
        if decides(signs, wanted) or not number.operands:
            return signs
        from rsacheck.arithmetic.narrowing import Narrowing

        self._narrowing = self._narrowing or Narrowing()
        self._narrowing.narrow(number)
        return ball_signs(number.ball)

    def pi(self) -> Number:
        return _known(arb.pi())

    def _enclosure(self, number: Rational | Measurement) -> arb:
        return number.ball if isinstance(number, Measurement) else arb(number)
