"""What every arithmetic shares: exact rationals, exact zeros, infinities and what is undefined.

A subclass supplies one further kind of number, its `Real`, for whatever is irrational or too long.
An exact zero is always a rational, so `is_zero` never has to guess.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, Final, Generic, TypeAlias, TypeVar

from flint import arb, fmpq

from rsacheck.arithmetic.primitive import Primitive
from rsacheck.base.errors import Undecided, Undefined
from rsacheck.base.running.clock import clock
from rsacheck.base.values.cells import Respelt, WrongKind
from rsacheck.base.values.kinds import (
    INFINITY,
    RATIONAL,
    UNKNOWN,
    Distribution,
    Number,
    Rational,
    Symbolic,
    Truth,
    Value,
    Word,
)
from rsacheck.base.values.printing import brief, describe

# A set of signs that a number may have, as bits.
NEGATIVE: Final = 1
ZERO: Final = 2
POSITIVE: Final = 4
ANY_SIGN: Final = 7


Real = TypeVar("Real", bound=arb | Symbolic)


def flipped(signs: int) -> int:
    return signs & ZERO | (POSITIVE if signs & NEGATIVE else 0) | (signs & POSITIVE) // POSITIVE


def decides(signs: int, wanted: int) -> bool:
    return not signs & wanted or not signs & ~wanted


def ball_signs(ball: arb) -> int:
    """The signs that a ball's points may have. A NaN may have any."""
    if ball > 0:
        return POSITIVE
    if ball < 0:
        return NEGATIVE
    return ZERO | (0 if ball >= 0 else NEGATIVE) | (0 if ball <= 0 else POSITIVE)


def ball_power(base: arb, exponent: Rational) -> arb:
    """A power of a ball that may hold 0, for which Arb's own is NaN even where it is defined."""
    if base > 0 or base < 0 or exponent <= 0 or not base.is_finite():
        return base ** arb(exponent)
    top = (base.abs_upper() ** arb(exponent)).upper()
    odd = fmpq(exponent).q == 1 and fmpq(exponent).p % 2 == 1
    return top.union(-top if odd else arb(0))


def is_zero(value: Value) -> bool:
    return isinstance(value, RATIONAL) and not value


def height_bits(number: Rational) -> int:
    return number.bit_length() if isinstance(number, int) else number.height_bits()


class ArithmeticOf(ABC, Generic[Real]):
    method: str
    real_type: type[Real]
    lost_precision = False  # it needs more bits, rather than more algebra

    takes_balls = False
    has_ranges = False  # so a sign may vary
    largest_factorial = 1000
    guesses = 0  # how many of its comparisons may be wrong, in a rehearsal

    def __init__(self, precision: int, rational_bits: int) -> None:
        self.precision = precision
        self.rational_bits = rational_bits

    # The operands below are finite, and the operation is known to be defined.

    @abstractmethod
    def _real(self, number: Rational) -> Real:
        """Converts a rational that is too long to keep into this arithmetic's `Real`."""

    @abstractmethod
    def _add(self, terms: list[Rational | Real]) -> Number: ...

    @abstractmethod
    def _multiply(self, left: Rational | Real, right: Rational | Real) -> Number: ...

    @abstractmethod
    def _divide(self, top: Rational | Real, bottom: Rational | Real) -> Number: ...

    @abstractmethod
    def _power(self, base: Rational | Real, exponent: Rational | Real) -> Number:
        """A power whose base is positive, or whose exponent is a rational that the base allows."""

    @abstractmethod
    def _exp(self, exponent: Rational | Real) -> Number: ...

    @abstractmethod
    def _log(self, number: Rational | Real) -> Number: ...

    @abstractmethod
    def _abs(self, number: Real) -> Number: ...

    @abstractmethod
    def _apply(self, primitive: Primitive, args: list[Rational | Real]) -> Number: ...

    @abstractmethod
    def _signs(self, number: Real, wanted: int) -> int:
        """The signs the number may have. The search may stop once all lie in or out of `wanted`."""

    @abstractmethod
    def pi(self) -> Number: ...

    @abstractmethod
    def _enclosure(self, number: Rational | Real) -> arb: ...

    def enclosure(self, number: Value) -> arb:
        """A ball that holds the number (where it varies, its value at one point)."""
        number = self._operand(number)
        return arb(number) if isinstance(number, float) else self._enclosure(number)

    def exp_of(self, primitive: Primitive, /, *args: Value) -> Number:
        return self.exp(self.apply(primitive, *args))

    def measured(self, bits: float, margin: float) -> Number:
        """The probability whose surprisal was measured as these bits, within this margin."""
        raise Undecided("this arithmetic takes no measurements")

    def as_measured(self, number: Value) -> Value:
        """The number as it was measured, with no margin."""
        return number

    def enclosed(self, ball: arb) -> Number:
        """Some number in the ball, if this arithmetic `takes_balls`."""
        raise Undecided("this number is known only by its digits")

    def of_like_sign(self, number: Value) -> tuple[Hashable, int] | None:
        """A formula whose sign the number has (`POSITIVE`) or opposes (`NEGATIVE`) throughout."""
        return None

    def note_distribution(self, own: Sequence[Value], other: Sequence[Value] | None = None) -> None:
        """Told of each entropy and divergence, since their known bounds may decide a sign."""

    def number(self, value: Value) -> Number:
        """The value, if it is a number. A truth value stays one, but a `Word` does not."""
        if type(value) is fmpq or type(value) is self.real_type:
            return value
        if isinstance(value, RATIONAL):
            return int(value) if type(value) is Word else value
        return self._infinity(value)

    def _operand(self, value: Value) -> Rational | Real | float:
        """A number that is safe to test with `==`, and to return as a result."""
        if type(value) is self.real_type or type(value) is fmpq:
            return value
        if isinstance(value, int):
            return +value
        if type(value) is Respelt:
            return fmpq(value)
        return value if isinstance(value, fmpq) else self._infinity(value)

    @staticmethod
    def _infinity(value: Value) -> float:
        """What is neither rational nor `Real` is an infinity, or else is refused."""
        if type(value) is float:
            return value
        if value is UNKNOWN:
            raise Undecided("an undecided truth value is used as a number")
        hint = None
        if isinstance(value, Distribution):
            hint = "name an outcome in place of *, or use argmax, mean or entropy"
        raise WrongKind(f"expected a number, but got {describe(value)}", value, hint)

    def _fit(self, number: Rational) -> Number:
        bits = height_bits(number)
        if bits < 2000:
            return number
        clock.check()
        return number if bits <= self.rational_bits else self._real(number)

    def signs(self, number: Value, wanted: int) -> int:
        if type(number) is self.real_type:
            return self._signs(number, wanted)
        if not isinstance(number, RATIONAL):
            number = self._infinity(number)
        return ZERO if not number else POSITIVE if number > 0 else NEGATIVE

    def sign(self, number: Value, question: str) -> int:
        """The one sign that the number has."""
        signs = self.signs(number, POSITIVE)
        if signs == NEGATIVE | ZERO:
            signs = self.signs(number, NEGATIVE)
        if signs not in (NEGATIVE, ZERO, POSITIVE):
            raise Undecided(f"could not tell {question}")
        return signs

    def compare(self, left: Value, right: Value, wanted: int) -> Truth:
        """Whether the sign of left - right is among those wanted."""
        if isinstance(right, RATIONAL) and not right:
            signs = self.signs(left, wanted)
        elif isinstance(left, RATIONAL) and isinstance(right, RATIONAL):
            signs = POSITIVE if left > right else NEGATIVE if left < right else ZERO
        elif type(left) is float and type(right) is float:
            raise Undefined("two infinities cannot be compared")
        else:
            signs = self.signs(self.subtract(left, right), wanted)
        return bool(signs & wanted) if decides(signs, wanted) else UNKNOWN

    def holds(self, left: Value, right: Value, wanted: int, question: str) -> bool:
        answer = self.compare(left, right, wanted)
        if not isinstance(answer, bool):
            raise Undecided(f"could not tell {question}")
        return answer

    def add(self, terms: Iterable[Value]) -> Number:
        exact: Rational = 0
        reals: list[Rational | Real] = []
        infinities = set()
        real_type = self.real_type
        for term in terms:
            if type(term) is real_type:
                reals.append(term)
            elif type(term) is int:  # these tests are quicker than the last
                exact += term
            elif type(term) is fmpq or isinstance(term, RATIONAL):
                if term:
                    exact += term
                    if type(term) is not int and type(exact) is fmpq and exact.height_bits() > 2000:
                        clock.check()
                        if exact.height_bits() > self.rational_bits:
                            reals.append(self._real(exact))
                            exact = 0
            else:
                infinities.add(self._infinity(term))
        if infinities:
            if len(infinities) > 1:
                raise Undefined("opposite infinities cannot be added")
            return infinities.pop()
        if not reals:
            return exact
        return self._add([*reals, exact] if exact else reals)

    def negate(self, number: Value) -> Number:
        return -number if isinstance(number, RATIONAL) else self.multiply(-1, number)

    def subtract(self, left: Value, right: Value) -> Number:
        return self.add((left, self.negate(right)))

    def multiply(self, left: Value, right: Value) -> Number:
        if type(right) is int and right == 1 and (type(left) is int or type(left) is fmpq):
            return left
        if isinstance(left, RATIONAL):
            if isinstance(right, RATIONAL):
                return self._fit(left * right)
            if type(right) is self.real_type:
                return self._multiply(right, left) if left else 0
        elif type(left) is self.real_type:
            if type(right) is self.real_type:
                return self._multiply(left, right)
            if isinstance(right, RATIONAL):
                return self._multiply(left, right) if right else 0
        question = "the sign of a factor of infinity"
        signs = {self.sign(left, question), self.sign(right, question)}
        return 0 if ZERO in signs else INFINITY if len(signs) == 1 else -INFINITY

    def product(self, factors: Iterable[Value]) -> Number:
        """Multiplies the factors, and reads no more of them after an exact zero."""
        result: Number = 1
        for factor in factors:
            result = self.multiply(result, factor)
            if is_zero(result):
                break
        return result

    def _require_nonzero(self, divisor: Value) -> None:
        signs = self.signs(divisor, ZERO)
        if signs == ZERO:
            raise Undefined("division by zero")
        if signs & ZERO:
            raise Undecided("could not tell whether a divisor is zero")

    def divide(self, top: Value, bottom: Value) -> Number:
        if isinstance(top, RATIONAL) and isinstance(bottom, RATIONAL) and bottom:
            return self._fit(fmpq(top) / bottom if isinstance(top, int) else top / bottom)
        self._require_nonzero(bottom)
        top, bottom = self._operand(top), self._operand(bottom)
        if isinstance(top, float):
            if isinstance(bottom, float):
                raise Undefined("an infinity cannot be divided by an infinity")
            return self.multiply(top, bottom)
        return 0 if is_zero(top) or isinstance(bottom, float) else self._divide(top, bottom)

    def power(self, base: Value, exponent: Value) -> Number:
        base, exponent = self._operand(base), self._operand(exponent)
        if not isinstance(exponent, RATIONAL):
            return self._real_power(base, exponent)
        if not exponent or (isinstance(base, RATIONAL) and base == 1):
            return 1
        if exponent == 1:
            return base
        whole = isinstance(exponent, int) or exponent.q == 1
        if exponent < 0:
            self._require_nonzero(base)
        if is_zero(base):
            return 0
        if not whole and self.holds(base, 0, NEGATIVE, "whether the base of a power is negative"):
            raise Undefined(f"a negative number has no power {brief(exponent)}")
        if isinstance(base, float):
            odd = whole and int(exponent) % 2 == 1
            return 0 if exponent < 0 else base if odd else INFINITY
        if whole and isinstance(base, RATIONAL):
            times = int(exponent)
            if base == -1:
                return -1 if times % 2 else 1
            if height_bits(base) * abs(times) <= self.rational_bits:
                return base**times if times > 0 else fmpq(base) ** times
        return self._power(base, exponent)

    def _real_power(self, base: Rational | Real | float, exponent: Real | float) -> Number:
        sign = self.sign(base, "the sign of the base of a power")
        if sign == NEGATIVE:
            whole = self.whole(exponent)
            if whole is None:
                raise Undefined(f"a negative number has no power {brief(exponent)}")
            return self.power(base, whole)
        if sign == ZERO:
            question = "the sign of an exponent of 0"
            return self.power(
                0, {NEGATIVE: -1, ZERO: 0, POSITIVE: 1}[self.sign(exponent, question)]
            )
        if isinstance(base, float) or isinstance(exponent, float):
            return self.exp(self.multiply(exponent, self.log(base)))
        return 1 if isinstance(base, RATIONAL) and base == 1 else self._power(base, exponent)

    def exp(self, exponent: Value) -> Number:
        exponent = self._operand(exponent)
        if isinstance(exponent, float):
            return INFINITY if exponent > 0 else 0
        return 1 if is_zero(exponent) else self._exp(exponent)

    def log(self, number: Value) -> Number:
        sign = self.sign(number, "whether the argument of a logarithm is positive")
        if sign == NEGATIVE:
            raise Undefined(f"the negative number {brief(number)} has no logarithm")
        if sign == ZERO:
            return -INFINITY
        number = self._operand(number)
        if isinstance(number, float):
            return INFINITY
        return 0 if isinstance(number, RATIONAL) and number == 1 else self._log(number)

    def log2(self, number: Value) -> Number:
        return self.divide(self.log(number), self.log(2))

    def absolute(self, number: Value) -> Number:
        if type(number) is self.real_type:
            return self._abs(number)
        if isinstance(number, int):
            return abs(number)
        return abs(number) if isinstance(number, fmpq) else abs(self._infinity(number))

    def apply(self, primitive: Primitive, /, *args: Value) -> Number:
        operands: list[Any] = [*map(self._operand, args)]
        exact = primitive.exact(self, *operands)
        return self._apply(primitive, operands) if exact is None else exact

    def when(
        self, number: Value, signs: int, then: Callable[[], Value], otherwise: Callable[[], Value]
    ) -> Value:
        """A choice by the sign of a number. Unlike an `if`, it can be made cell by cell."""
        return (
            then()
            if self.holds(number, 0, signs, "which case of a function applies")
            else otherwise()
        )

    def positive(self, number: Value, what: str) -> Number:
        """Returns the number, and raises `Undefined` unless it is positive and finite."""
        if type(number) is float or not self.holds(number, 0, POSITIVE, f"the sign of {what}"):
            raise Undefined(f"{what} must be positive and finite, but is {brief(number)}")
        return self._operand(number)

    def not_negative(self, number: Value, what: str) -> Number:
        """Returns the number, and raises `Undefined` if it is negative or infinite."""
        if type(number) is float or self.holds(number, 0, NEGATIVE, f"the sign of {what}"):
            raise Undefined(f"{what} cannot be negative or infinite, but is {brief(number)}")
        return self._operand(number)

    def natural(self, number: Value, what: str) -> Number:
        """Returns the number, and raises `Undefined` unless it is whole and not negative."""
        if (whole := self.whole(self.not_negative(number, what))) is None:
            raise Undefined(f"{what} must be a whole number, but is {brief(number)}")
        return whole

    def extreme(self, left: Value, right: Value, sign: int) -> Number:
        """The larger (`POSITIVE`) or smaller (`NEGATIVE`) of two numbers."""
        if type(left) is float and type(right) is float:
            return max(left, right) if sign == POSITIVE else min(left, right)
        for winner, loser in ((left, right), (right, left)):
            if self.compare(winner, loser, sign | ZERO) is True:
                return self._operand(winner)
        # Either may win, but the result is (a + b ± |a - b|) / 2 all the same.
        gap = self.absolute(self.subtract(left, right))
        return self.divide(
            self.add((left, right, gap if sign == POSITIVE else self.negate(gap))), 2
        )

    def floor(self, number: Value) -> int:
        number = self._operand(number)
        if isinstance(number, float):
            raise Undefined("an infinity cannot be rounded")
        if isinstance(number, RATIONAL):
            return int(fmpq(number).floor())
        ball = self.enclosure(number)
        if abs(ball) < arb(2) ** (self.precision - 2):
            guess = int(ball.mid().floor().unique_fmpz() or 0)
            for whole in (guess, guess + 1, guess - 1):
                reached = self.compare(number, whole, POSITIVE | ZERO)
                if reached is True and self.compare(number, whole + 1, NEGATIVE) is True:
                    return whole
        raise Undecided("could not tell which way a number rounds")

    def whole(self, number: Value) -> int | None:
        """The integer that the number equals, if it equals one."""
        number = self._operand(number)
        if isinstance(number, float):
            return None
        floor = self.floor(number)
        return floor if self.holds(number, floor, ZERO, "whether a number is whole") else None


# Whichever its `Real` is: no public method depends on that.
Arithmetic: TypeAlias = ArithmeticOf[Any]
