"""An arithmetic that knows what Lean's prelude can tell apart or show equal, and what that costs.

It keeps fewer digits than the prelude and finds the same ties, so what it decides, Lean can too.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from enum import Enum, auto
from typing import Any, NoReturn, TypeAlias

from flint import arb, fmpq

from rsacheck.arithmetic.interface import (
    NEGATIVE,
    POSITIVE,
    ZERO,
    ArithmeticOf,
    ball_power,
    ball_signs,
    is_zero,
)
from rsacheck.arithmetic.primitive import Primitive
from rsacheck.arithmetic.primitives.lgamma import LGAMMA
from rsacheck.arithmetic.primitives.normal_cdf import NORMAL_CDF
from rsacheck.base.caching import by_identity
from rsacheck.base.values.kinds import RATIONAL, Number, Rational, Symbolic, Value
from rsacheck.base.values.printing import ball_text
from rsacheck.tools.lean.source import LeftOut

BITS = 192
MOST_STEPS = 600_000
_MOST_BITS = 1 << 14
_LARGEST = arb(2) ** (1 << 16)
_SERIES_ERROR = arb(0, arb(2) ** -BITS)  # of a series whose error is not relative to its value
_FARTHEST_NORMAL = 30

# What Lean's kernel takes for each, in steps.
_OPERATION, _EXP, _LOG, _TERM = 3, 150, 200, 6

_Product: TypeAlias = frozenset[tuple[int, int]]  # numbered factors, with their exponents
_Terms: TypeAlias = dict[_Product, fmpq]
_CONSTANT: _Product = frozenset()


class _Head(Enum):
    SUM = auto()
    EXP = auto()
    LOG = auto()
    ABS = auto()
    PI = auto()
    NORMAL_CDF = auto()
    GAMMA = auto()


@by_identity
class _Real(Symbolic):
    ball: arb
    terms: _Terms
    of_logs: bool = False

    def digits(self, count: int) -> str:
        return ball_text(self.ball, count)


def too_large(what: str) -> NoReturn:
    raise LeftOut(f"too large: {what}")


def _terms(number: Rational | _Real) -> _Terms:
    if isinstance(number, _Real):
        return number.terms
    return {_CONSTANT: fmpq(number)} if number else {}


def _collected(terms: Iterable[tuple[_Product, fmpq]]) -> _Terms:
    total: _Terms = {}
    for product, coefficient in terms:
        total[product] = total.get(product, 0) + coefficient
    return {product: each for product, each in total.items() if each}


def _is_of_logs(number: Rational | _Real) -> bool:
    return not isinstance(number, _Real) or number.of_logs


def _root(number: fmpq, degree: int) -> fmpq | None:
    if degree > number.height_bits():
        return None
    root = fmpq(number.p.root(degree), number.q.root(degree))
    return root if root**degree == number else None


class LeanNumbers(ArithmeticOf[_Real]):
    method = "exact"
    real_type = _Real

    def __init__(self) -> None:
        super().__init__(BITS, _MOST_BITS)
        self.steps = 0
        self._factors: dict[Hashable, int] = {}
        self._sums: dict[_Product, _Terms] = {}
        self._log_bases: dict[_Product, fmpq] = {}

    def count(self, steps: int = 1) -> None:
        self.steps += steps
        if self.steps > MOST_STEPS:
            too_large(f"it takes over {MOST_STEPS:,} steps, and Lean's kernel is slow")

    def add(self, terms: Iterable[Value]) -> Number:
        terms = list(terms)
        self.count(_OPERATION * sum(not is_zero(term) for term in terms))
        return super().add(terms)

    def multiply(self, left: Value, right: Value) -> Number:
        self.count(_OPERATION)
        return super().multiply(left, right)

    def divide(self, top: Value, bottom: Value) -> Number:
        self.count(_OPERATION)
        return super().divide(top, bottom)

    def _factor(self, key: Hashable) -> _Product:
        return frozenset({(self._factors.setdefault(key, len(self._factors)), 1)})

    def _made(self, ball: arb, terms: _Terms | None, of_logs: bool = False) -> _Real:
        """Without terms, or with vast ones, it ties with nothing but itself."""
        if not ball.abs_upper() < _LARGEST or 0 < ball.abs_upper() * _LARGEST < 1:
            too_large("a number in it is beyond 2^65536, or that close to 0")
        if terms is None or any(each.height_bits() > _MOST_BITS for each in terms.values()):
            terms, of_logs = {self._factor(object()): fmpq(1)}, False
        return _Real(ball, terms, of_logs)

    def _applied(self, head: _Head, terms: _Terms) -> _Product:
        return self._factor((head, frozenset((p, c.p, c.q) for p, c in terms.items())))

    def _function(self, head: _Head, argument: Rational | _Real, ball: arb, steps: int) -> _Real:
        known = len(self._factors)
        factor = self._applied(head, _terms(argument))
        # The kernel remembers a call only if it is written the same, which is likely of few.
        self.count(steps if len(self._factors) > known else steps // 4)
        return self._made(ball, {factor: fmpq(1)})

    def _as_one(self, terms: _Terms) -> tuple[_Product, fmpq]:
        if len(terms) == 1:
            return next(iter(terms.items()))
        size = sum(map(abs, terms.values()), fmpq(0))
        scaled = {product: each / size for product, each in terms.items()}
        self._sums[whole := self._applied(_Head.SUM, scaled)] = scaled
        return whole, size

    def _real(self, number: Rational) -> _Real:
        return self._made(arb(number), None)

    def _add(self, terms: list[Rational | _Real]) -> Number:
        ball = sum(map(self._enclosure, terms), arb(0))
        left = _collected(pair for term in terms for pair in _terms(term).items())
        return self._made(ball, left, all(map(_is_of_logs, terms)))

    def _multiply(self, left: Rational | _Real, right: Rational | _Real) -> Number:
        ball = self._enclosure(left) * self._enclosure(right)
        is_scaled = isinstance(left, RATIONAL) or isinstance(right, RATIONAL)
        terms = self._product(_terms(left), _terms(right))
        return self._made(ball, terms, is_scaled and _is_of_logs(left) and _is_of_logs(right))

    def _product(self, left: _Terms, right: _Terms) -> _Terms:
        for scale, other in ((left, right), (right, left)):
            if scale.keys() <= {_CONSTANT}:
                return {p: c * factor for factor in scale.values() for p, c in other.items()}
        (first, c), (second, d) = self._as_one(left), self._as_one(right)
        exponents = dict(first)
        for factor, exponent in second:
            exponents[factor] = exponents.get(factor, 0) + exponent
        return {frozenset(each for each in exponents.items() if each[1]): c * d}

    def _divide(self, top: Rational | _Real, bottom: Rational | _Real) -> Number:
        inverse = self._raised(bottom, -1) if isinstance(bottom, _Real) else 1 / fmpq(bottom)
        return self._multiply(top, inverse)

    def _raised(self, base: Rational | _Real, times: int) -> _Real:
        self.count(_TERM * times.bit_length())
        terms: _Terms | None = {}
        if own := _terms(base):
            product, coefficient = self._as_one(own)
            factors = frozenset((factor, exponent * times) for factor, exponent in product)
            is_short = coefficient.height_bits() * abs(times) <= _MOST_BITS
            terms = {factors: coefficient**times} if is_short else None
        return self._made(ball_power(self._enclosure(base), times), terms)

    def _power(self, base: Rational | _Real, exponent: Rational | _Real) -> Number:
        if isinstance(exponent, RATIONAL) and fmpq(exponent).q == 1:
            return self._raised(base, int(exponent))
        return self.exp(self.multiply(exponent, self.log(base)))

    def _exp(self, exponent: Rational | _Real) -> Number:
        terms = _terms(exponent)
        if _is_of_logs(exponent) and _CONSTANT not in terms:
            self.count(_TERM * 5 * len(terms))
            roots = [(_root(self._log_bases[p], int(w.q)), int(w.p)) for p, w in terms.items()]
            powers = [self.power(root, times) for root, times in roots if root is not None]
            if len(powers) == len(roots) and isinstance(exact := self.product(powers), RATIONAL):
                return exact
        found = self._function(_Head.EXP, exponent, self._enclosure(exponent).exp(), _EXP)
        return found if terms else _Real(found.ball, _terms(1))

    def _log(self, number: Rational | _Real) -> Number:
        if isinstance(number, _Real):
            found = self._function(_Head.LOG, number, number.ball.log() + _SERIES_ERROR, _LOG)
            if number.terms.keys() != {_CONSTANT}:
                return found
            simpler = self.log(number.terms[_CONSTANT])
            assert isinstance(simpler, (*RATIONAL, _Real))
            return _Real(found.ball, _terms(simpler))
        base = fmpq(number)
        twos = base.p.bit_length() - base.q.bit_length()
        if base != 2 and base == fmpq(2) ** twos:
            return self.multiply(twos, self._log(2))
        found = self._function(_Head.LOG, base, arb(base).log() + _SERIES_ERROR, _LOG)
        self._log_bases |= dict.fromkeys(found.terms, base)
        return _Real(found.ball, found.terms, True)

    def _abs(self, number: _Real) -> Number:
        if (signs := ball_signs(number.ball)) in (NEGATIVE, POSITIVE):
            return number if signs == POSITIVE else self.negate(number)
        found = self._function(_Head.ABS, number, arb(0, number.ball.abs_upper()), 1)
        return found if number.terms else _Real(found.ball, {})

    def extreme(self, left: Value, right: Value, sign: int) -> Number:
        """The prelude looks for no tie here, since either number would do."""
        gap = 0 if type(left) is type(right) is float else self.subtract(left, right)
        if not isinstance(gap, _Real) or ball_signs(gap.ball) in (NEGATIVE, POSITIVE):
            return super().extreme(left, right, sign)
        size = self.multiply(1 if sign == POSITIVE else -1, self._abs(gap))
        return self.divide(self.add((left, right, size)), 2)

    def _signs(self, number: _Real, wanted: int) -> int:
        if (signs := ball_signs(number.ball)) in (NEGATIVE, POSITIVE):
            return signs
        if not self._cancel(number.terms):
            raise LeftOut(
                "a tie, or nearly: two numbers that are computed differently "
                "agree to the last digit of Lean's intervals"
            )
        return ZERO

    def _cancel(self, terms: _Terms) -> bool:
        """Perhaps only once they are multiplied by a sum that divides all but the constant."""
        products = [product for product in terms if product]
        shared = frozenset.intersection(*products) if products else _CONSTANT
        divisors = (frozenset({(factor, 1)}) for factor, exponent in shared if exponent == -1)
        return not terms or any(self._cleared(terms, d) for d in divisors if d in self._sums)

    def _cleared(self, terms: _Terms, divisor: _Product) -> bool:
        return not _collected(
            (product, scale * each)
            for term in terms.items()
            for whole, scale in self._product(dict([term]), {divisor: fmpq(1)}).items()
            for product, each in self._sums.get(whole, {whole: fmpq(1)}).items()
        )

    def _apply(self, primitive: Primitive, args: list[Rational | _Real]) -> Number:
        if primitive is not NORMAL_CDF:
            raise LeftOut(f"Lean's prelude has no {primitive.name}")
        [number] = args
        x = self._enclosure(number)
        if not abs(x) < _FARTHEST_NORMAL:
            too_large(f"it takes normal_cdf beyond ±{_FARTHEST_NORMAL}")
        ball = primitive.ball(x) + _SERIES_ERROR
        terms = 3 * int(float(x.mid()) ** 2) + 83
        return self._function(_Head.NORMAL_CDF, number, ball, _EXP + _TERM * terms)

    def exp_of(self, primitive: Primitive, /, *args: Any) -> Number:
        """The prelude has the gamma function, but not its logarithm."""
        if primitive is not LGAMMA:
            return super().exp_of(primitive, *args)
        [number] = args
        z = self._enclosure(number)
        terms = 3 * (4 * int(min(float(z.mid()), MOST_STEPS)) + 196)
        return self._function(_Head.GAMMA, number, z.gamma(), _EXP + _LOG + _TERM * terms)

    def pi(self) -> Number:
        return self._function(_Head.PI, 0, arb.pi(), 1)

    def _enclosure(self, number: Rational | _Real) -> arb:
        return number.ball if isinstance(number, _Real) else arb(fmpq(number))
