"""The arithmetic of limits: numbers that vary with some t, as t grows without bound.

Each is a few terms, the largest first, and a bound on the order of the rest. A sign is the one that
it has for all large t. Coefficients belong to another arithmetic, so they may be exact, or range.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from functools import cmp_to_key
from typing import Any, TypeAlias

from flint import arb, fmpq

from rsacheck.arithmetic.interface import (
    ANY_SIGN,
    NEGATIVE,
    POSITIVE,
    ZERO,
    Arithmetic,
    ArithmeticOf,
    is_zero,
)
from rsacheck.arithmetic.primitive import Primitive
from rsacheck.base.errors import Undecided
from rsacheck.base.running.clock import clock
from rsacheck.base.values.kinds import INFINITY, RATIONAL, Number, Rational, Symbolic

# (k, j) is t^k log(t)^j, but (0, 0) is log(log(t)). A later one in order grows faster.
Growth: TypeAlias = tuple[Rational, Rational]
# The exponential of a sum of growths, each with its coefficient. So {} is 1.
Order: TypeAlias = dict[Growth, Number]
_Term: TypeAlias = tuple[Number, Order]

_LOG, _LOG_LOG = (0, 1), (0, 0)
_CANCELS = "the leading terms of a limit cancel"


class OrdersUntold(Undecided):
    """More terms would not help, but a stronger arithmetic for the coefficients may."""


class Asymptotic(Symbolic):
    __slots__ = ("rest", "terms")

    def __init__(self, terms: list[_Term], rest: Order | None = None) -> None:
        self.terms, self.rest = terms, rest

    @property
    def order(self) -> Order:
        """It is at most some multiple of this."""
        return self.terms[0][1] if self.terms else self.rest or {}


class AtInfinity(ArithmeticOf[Asymptotic]):
    method = "limit"
    real_type = Asymptotic

    def __init__(self, base: Arithmetic, length: int) -> None:
        """`length` is how many terms a number keeps."""
        super().__init__(base.precision, base.rational_bits)
        self.base, self.length = base, length
        self._constants: dict[int, Asymptotic] = {}
        self.t = Asymptotic([(1, {_LOG: 1})])

    def constant(self, number: Number) -> Number:
        """A number of the other arithmetic."""
        if isinstance(number, (*RATIONAL, float)):
            return number
        return self._constants.setdefault(id(number), Asymptotic([(number, {})]))

    def limit(self, number: Asymptotic) -> Number:
        trend = self._compare(number.order, {})
        if trend < 0:
            return 0
        if not number.terms:
            raise Undecided(_CANCELS)
        if not trend:
            return number.terms[0][0]
        return INFINITY if self._leading(number)[2] == POSITIVE else -INFINITY

    def _compare(self, one: Order, other: Order) -> int:
        for growth in sorted(one.keys() | other.keys(), reverse=True):
            left, right = one.get(growth, 0), other.get(growth, 0)
            if left is not right:
                gap = self.base.subtract(left, right)
                try:
                    sign = self.base.sign(gap, "which of two terms grows faster")
                except Undecided as undecided:
                    raise OrdersUntold(*undecided.args) from None
                if sign != ZERO:
                    return 1 if sign == POSITIVE else -1
        return 0

    def _times(self, one: Order, other: Order) -> Order:
        if not one or not other:
            return one or other
        sums = {
            g: self.base.add((one.get(g, 0), other.get(g, 0))) for g in one.keys() | other.keys()
        }
        return {growth: each for growth, each in sums.items() if not is_zero(each)}

    def _raised(self, order: Order, exponent: Number) -> Order:
        return {growth: self.base.multiply(each, exponent) for growth, each in order.items()}

    def _collected(self, terms: Iterable[_Term], rests: Iterable[Order | None]) -> Asymptotic:
        clock.check()
        key = cmp_to_key(self._compare)
        rest = max((each for each in rests if each is not None), key=key, default=None)
        merged: list[_Term] = []
        for size, order in sorted(terms, key=lambda each: key(each[1]), reverse=True):
            if merged and not self._compare(merged[-1][1], order):
                size = self.base.add((merged.pop()[0], size))
            merged += [] if is_zero(size) else [(size, order)]
        merged = [each for each in merged if rest is None or self._compare(each[1], rest) > 0]
        if len(merged) > self.length:
            rest = merged[self.length][1]
        return Asymptotic(merged[: self.length], rest)

    def _lift(self, number: Any) -> Asymptotic:
        if isinstance(number, Asymptotic):
            return number
        return Asymptotic([] if is_zero(number) else [(number, {})])

    def _lower(self, number: Asymptotic) -> Number:
        if number.rest is not None or len(number.terms) > 1 or number.order:
            return number
        return self.constant(number.terms[0][0]) if number.terms else 0

    def _leading(self, number: Asymptotic) -> tuple[Number, Order, int]:
        """The first term's coefficient, order and sign."""
        if not number.terms:
            raise Undecided(_CANCELS)
        size, order = number.terms[0]
        if (sign := self.base.sign(size, "the sign of a leading term")) == ZERO:
            raise Undecided(_CANCELS)
        return size, order, sign

    def _excess(self, number: Asymptotic) -> Asymptotic:
        """The number over its first term, less 1. It tends to 0."""
        size, order, _ = self._leading(number)
        inverse = self._raised(order, -1)
        terms = [(self.base.divide(c, size), self._times(e, inverse)) for c, e in number.terms[1:]]
        return Asymptotic(terms, None if number.rest is None else self._times(number.rest, inverse))

    def _series(self, coefficients: Iterator[Number], small: Asymptotic) -> Number:
        """A power series of what tends to 0."""
        if not small.terms and small.rest is None:
            return self.constant(next(coefficients))
        parts, power = [self._lift(next(coefficients))], small
        for _, each in zip(range(self.length), coefficients, strict=False):
            parts.append(self._lift(self.multiply(self.constant(each), power)))
            power = self._lift(self._multiply(power, small))
        return self._add([*parts, Asymptotic([], power.order)])

    def _real(self, number: Rational) -> Asymptotic:
        return self._lift(self.base.multiply(number, fmpq(1)))

    def _add(self, terms: list[Rational | Asymptotic]) -> Number:
        parts = [*map(self._lift, terms)]
        every = (term for each in parts for term in each.terms)
        return self._lower(self._collected(every, (each.rest for each in parts)))

    def _multiply(self, left: Rational | Asymptotic, right: Rational | Asymptotic) -> Number:
        one, other = self._lift(left), self._lift(right)
        terms = [
            (self.base.multiply(a, b), self._times(first, second))
            for a, first in one.terms
            for b, second in other.terms
        ]
        pairs = (one.rest, other.order), (other.rest, one.order)
        rests = (self._times(rest, order) for rest, order in pairs if rest is not None)
        return self._lower(self._collected(terms, rests))

    def _divide(self, top: Rational | Asymptotic, bottom: Rational | Asymptotic) -> Number:
        return 1 if top is bottom else self.multiply(top, self._power(bottom, -1))

    def _power(self, base: Rational | Asymptotic, exponent: Rational | Asymptotic) -> Number:
        number, by, numbers = self._lift(base), self._lift(exponent), self.base
        if by.order or by.rest is not None or len(by.terms) > 1:
            return self.exp(self.multiply(exponent, self._log(base)))
        count = by.terms[0][0]
        if isinstance(count, RATIONAL) and count in (2, 3, 4):  # exactly, and of any sign
            return self.multiply(base, self.power(base, count - 1))

        def binomials() -> Iterator[Number]:
            each: Number = 1
            for k in range(self.length + 1):
                yield each
                each = numbers.divide(numbers.multiply(each, numbers.subtract(count, k)), k + 1)

        size, order, _ = self._leading(number)
        first = Asymptotic([(numbers.power(size, count), self._raised(order, count))])
        return self.multiply(self._lower(first), self._series(binomials(), self._excess(number)))

    def _exp(self, exponent: Rational | Asymptotic) -> Number:
        number, order, small = self._lift(exponent), dict[Growth, Number](), list[_Term]()
        if number.rest is not None and self._compare(number.rest, {}) >= 0:
            raise Undecided(_CANCELS)
        size: Number = 1
        for each, own in number.terms:
            if (trend := self._compare(own, {})) < 0:
                small.append((each, own))
            elif trend:
                k, j = own.get(_LOG, 0), own.get(_LOG_LOG, 0)
                if own.keys() - {_LOG, _LOG_LOG} or not (
                    isinstance(k, RATIONAL) and isinstance(j, RATIONAL)
                ):
                    raise Undecided("a number in a limit grows faster than any power's exponential")
                order[k, j] = each
            else:
                size = self.base.exp(each)
        inverses = (fmpq(1, math.factorial(k)) for k in range(self.length + 1))
        rest = self._series(inverses, Asymptotic(small, number.rest))
        return self.multiply(self._lower(Asymptotic([(size, order)])), rest)

    def _log(self, number: Rational | Asymptotic) -> Number:
        size, order, _ = self._leading(whole := self._lift(number))
        if _LOG_LOG in order:
            raise Undecided("a limit has the logarithm of a logarithm")
        parts: list[Rational | Asymptotic] = [self._lift(self.constant(self.base.log(size)))]
        for (k, j), each in order.items():
            parts.append(Asymptotic([(each, {g: e for g, e in ((_LOG, k), (_LOG_LOG, j)) if e})]))
        inverses = (fmpq((-1) ** (k + 1), k) if k else 0 for k in range(self.length + 1))
        return self._add([*parts, self._lift(self._series(inverses, self._excess(whole)))])

    def _abs(self, number: Asymptotic) -> Number:
        if not number.terms:
            return Asymptotic([], number.rest)
        return number if self._leading(number)[2] == POSITIVE else self.negate(number)

    def _apply(self, primitive: Primitive, args: list[Rational | Asymptotic]) -> Number:
        ends = [self.limit(self._lift(each)) for each in args]
        if all(e.rest is None and not e.order and not e.terms[1:] for e in map(self._lift, args)):
            return self.constant(self.base.apply(primitive, *ends))
        if not primitive.is_symmetric:
            raise Undecided(f"no limit is taken through {primitive.name}")
        # The symmetric ones have a bounded slope, and tails that fall at least as e^-|x| does.
        if type(ends[0]) is float:
            rest = self._lift(self.exp(self.negate(self.absolute(args[0])))).order
            return Asymptotic([(1, {})] if ends[0] > 0 else [], rest)
        rest = self._lift(self.subtract(args[0], self.constant(ends[0]))).order
        return self._collected([(self.base.apply(primitive, *ends), {})], [rest])

    def _signs(self, number: Asymptotic, wanted: int) -> int:
        if not number.terms:
            return ANY_SIGN
        signs = self.base.signs(number.terms[0][0], wanted)
        is_alone = number.rest is None and len(number.terms) == 1
        return signs if is_alone or signs in (POSITIVE, NEGATIVE) else ANY_SIGN

    def pi(self) -> Number:
        return self.constant(self.base.pi())

    def _enclosure(self, number: Rational | Asymptotic) -> arb:
        """Of its limit, which serves for a guess."""
        return self.base.enclosure(self.limit(self._lift(number)))
