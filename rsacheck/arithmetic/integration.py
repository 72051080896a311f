"""Rigorous integrals. On each stretch the integrand is its Taylor polynomial, plus a remainder.

Where it is not smooth there, its bounds alone serve. Stretches are halved, the vaguest first.
"""

from __future__ import annotations

import heapq
import itertools
from collections.abc import Callable
from functools import reduce
from typing import Any

from flint import arb, arb_series, fmpq

from rsacheck.arithmetic.interface import (
    NEGATIVE,
    POSITIVE,
    ZERO,
    ArithmeticOf,
    ball_power,
    ball_signs,
    decides,
)
from rsacheck.arithmetic.primitive import Primitive
from rsacheck.base.errors import Undecided, Undefined
from rsacheck.base.running.clock import clock
from rsacheck.base.values.kinds import RATIONAL, Number, Rational, Symbolic, Value
from rsacheck.base.values.printing import ball_text

_DEGREE = 8  # even, and within the length to which Arb keeps a series
_WANTED_ERROR = 2.0**-50
_SLIVER = fmpq(1, 2**60)  # as a share of the whole
_MOST_STRETCHES, _MOST_GUESSES = 3_000, 6


def _series(*coefficients: Any) -> arb_series:
    return arb_series([*coefficients], prec=_DEGREE + 1)


class Jet(Symbolic):
    """A number over a stretch."""

    __slots__ = ("ball", "line", "series", "sign", "varies")

    def __init__(self, ball: arb, series: tuple[arb_series, ...], varies: bool) -> None:
        self.ball, self.varies = ball, varies
        self.series = series  # round the middle, and round any point; none if it is not smooth
        self.line: tuple[Rational, Rational] | None = None  # its value at 0 and its slope
        self.sign = ball_signs(ball)  # inside the stretch, whatever it is at the ends

    def digits(self, count: int) -> str:
        return "…" if self.varies else ball_text(self.ball, count)


def constant_jet(number: Rational | arb) -> Jet:
    jet = Jet(arb(number), (_series(number),) * 2, False)
    jet.line = (number, 0) if isinstance(number, RATIONAL) else None
    return jet


def _jet(number: Rational | Jet) -> Jet:
    return number if isinstance(number, Jet) else constant_jet(number)


def _applied(function: Callable[..., Any], *args: Jet, is_smooth: bool = True) -> Jet:
    ball = function(*(each.ball for each in args))
    if not any(each.varies for each in args):
        return constant_jet(ball)
    is_smooth = is_smooth and ball.is_finite() and all(each.series for each in args)
    return Jet(ball, tuple(map(function, *(e.series for e in args))) if is_smooth else (), True)


class Jets(ArithmeticOf[Jet]):
    method = "enclosure"
    real_type = Jet

    def __init__(self, precision: int) -> None:
        super().__init__(precision, 2_048)
        self.ends, self.cut = (fmpq(0), fmpq(0)), fmpq(0)
        self.guesses_made: list[int] | None = None  # if given, the answers where signs are open
        self._asked = 0

    def variable(self, low: fmpq, high: fmpq) -> Jet:
        """Starts on a new stretch."""
        self.ends, self.cut, self._asked = (low, high), (low + high) / 2, 0
        ball = arb(low).union(arb(high))
        jet = Jet(ball, (_series(self.cut, 1), _series(ball, 1)), True)
        self._along(jet, 0, 1)
        return jet

    def _along(self, jet: Jet, start: Rational, slope: Rational) -> Any:
        if not slope:
            return start
        jet.line, values = (start, slope), [start + slope * each for each in self.ends]
        jet.sign = POSITIVE if min(values) >= 0 else NEGATIVE if max(values) <= 0 else jet.sign
        return jet

    def _real(self, number: Rational) -> Jet:
        return constant_jet(+arb(number))

    def _add(self, terms: list[Rational | Jet]) -> Number:
        jets = [*map(_jet, terms)]
        found = _applied(lambda *parts: sum(parts[1:], parts[0]), *jets)
        if lines := [each.line for each in jets if each.line] * all(e.line for e in jets):
            return self._along(found, *map(sum, zip(*lines, strict=True)))  # type: ignore[no-any-return]
        if {each.sign for each in jets} in ({POSITIVE}, {NEGATIVE}):
            found.sign = jets[0].sign
        return found

    def _signed(self, found: Jet, *factors: Jet) -> Jet:
        if all(each.sign in (POSITIVE, NEGATIVE) for each in factors):
            found.sign = POSITIVE if factors[0].sign == factors[1].sign else NEGATIVE
        return found

    def _multiply(self, left: Rational | Jet, right: Rational | Jet) -> Number:
        one, other = _jet(left), _jet(right)
        found = self._signed(_applied(lambda a, b: a * b, one, other), one, other)
        if one.line and isinstance(right, RATIONAL):
            return self._along(found, *(each * right for each in one.line))  # type: ignore[no-any-return]
        return found

    def _divide(self, top: Rational | Jet, bottom: Rational | Jet) -> Number:
        if isinstance(bottom, RATIONAL):
            return self._multiply(top, 1 / fmpq(bottom))
        is_smooth = all(each[0] > 0 or each[0] < 0 for each in bottom.series)
        found = _applied(lambda a, b: a / b, _jet(top), bottom, is_smooth=is_smooth)
        return 1 if top is bottom else self._signed(found, _jet(top), bottom)

    def _power(self, base: Rational | Jet, exponent: Rational | Jet) -> Number:
        jet, by = _jet(base), _jet(exponent)
        if isinstance(exponent, RATIONAL) and fmpq(exponent).q == 1 and -64 <= exponent <= 64:
            whole = self.product([jet] * abs(int(exponent)))
            if isinstance(whole, Jet) and not int(exponent) % 2:
                whole.sign &= ~NEGATIVE
            return whole if exponent > 0 else self.divide(1, whole)
        if jet.ball > 0:
            return self._exp(_jet(self.multiply(by, self._log(jet))))  # type: ignore[arg-type]
        if isinstance(exponent, RATIONAL):
            ball = ball_power(jet.ball, exponent)
        else:
            ball = (jet.ball.abs_upper() ** by.ball).union(arb(0)) if by.ball > 0 else arb.nan()
        found = Jet(ball, (), jet.varies or by.varies)
        found.sign = POSITIVE if jet.sign == POSITIVE else found.sign
        return found

    def _exp(self, exponent: Rational | Jet) -> Number:
        found = _applied(lambda x: x.exp(), _jet(exponent))
        found.sign = POSITIVE
        return found

    def _log(self, number: Rational | Jet) -> Number:
        jet = _jet(number)
        return _applied(lambda x: x.log(), jet, is_smooth=all(e[0] > 0 for e in jet.series))

    def _abs(self, number: Jet) -> Number:
        if not number.sign & NEGATIVE or not number.sign & POSITIVE:
            return self.negate(number) if number.sign & NEGATIVE else number
        self._note_root(number)
        found = Jet(abs(number.ball), (), number.varies)
        found.sign &= ~NEGATIVE
        return found

    def _apply(self, primitive: Primitive, args: list[Rational | Jet]) -> Number:
        jets = [*map(_jet, args)]
        ball = primitive.ball(*(each.ball for each in jets))
        if not any(each.varies for each in jets):
            return constant_jet(ball)
        slope = primitive.derivative and _jet(primitive.derivative(self, *jets))  # type: ignore[arg-type]
        pairs = zip(jets[0].series, slope.series if slope else (), strict=False)
        series = tuple(primitive.ball(x[0]) + (s * x.derivative()).integral() for x, s in pairs)
        return Jet(ball, series, True)

    def _note_root(self, number: Jet) -> None:
        if number.line and number.line[1]:
            root = -fmpq(number.line[0]) / number.line[1]
            self.cut = root if self.ends[0] < root < self.ends[1] else self.cut

    def _signs(self, number: Jet, wanted: int) -> int:
        if decides(number.sign, wanted) or not number.varies:
            return number.sign
        self._note_root(number)
        if self.guesses_made is None or self._asked >= _MOST_GUESSES:
            return number.sign
        self._asked += 1
        self.guesses_made += [NEGATIVE] * (len(self.guesses_made) < self._asked)
        return self.guesses_made[self._asked - 1]

    def pi(self) -> Number:
        return constant_jet(arb.pi())

    def _enclosure(self, number: Rational | Jet) -> arb:
        return _jet(number).ball


Integrand = Callable[[Jet], Value]


def _over(numbers: Jets, integrand: Integrand, low: fmpq, high: fmpq) -> arb:
    clock.check()
    value = numbers.number(integrand(numbers.variable(low, high)))
    if type(value) is float:
        raise Undefined("this is infinite over a stretch, so it has no integral")
    jet, half = _jet(value), arb(high - low) / 2  # type: ignore[arg-type]
    plain = jet.ball * (high - low)
    if not jet.series or numbers.guesses_made is not None:
        return plain
    terms = (
        jet.series[k == _DEGREE][k] * half ** (k + 1) / (k + 1) for k in range(0, _DEGREE + 1, 2)
    )
    found = 2 * sum(terms, arb(0))
    return found if found.rad() <= plain.rad() or not plain.is_finite() else plain


def _over_a_sliver(numbers: Jets, integrand: Integrand, low: fmpq, high: fmpq) -> arb:
    """Where a comparison may go either way, it is taken each way in turn."""
    numbers.guesses_made, found = (made := list[int]()), []
    try:
        while True:
            found.append(_over(numbers, integrand, low, high))
            while made and made[-1] == POSITIVE:
                made.pop()
            if not made:
                return reduce(arb.union, found)
            made[-1] = ZERO if made[-1] == NEGATIVE else POSITIVE
    except (Undecided, Undefined):
        return arb.nan()
    finally:
        numbers.guesses_made = None


def integral(numbers: Jets, integrand: Integrand, low: fmpq, high: fmpq) -> arb:
    """Between ends that are in order."""
    heap: list[tuple[float, int, fmpq, fmpq, fmpq, float, arb]] = []
    done, serials, sliver = arb(0), itertools.count(), (high - low) * _SLIVER
    pending = [(low, high)]
    while True:
        for start, end in pending:
            if end - start <= sliver:
                done += _over_a_sliver(numbers, integrand, start, end)
                continue
            try:
                ball = _over(numbers, integrand, start, end)
            except Undecided:
                ball = arb.nan()
            width = float(ball.rad()) if ball.is_finite() else float("inf")
            size = float(ball.abs_lower()) if ball.is_finite() else 0
            heapq.heappush(heap, (-width, -next(serials), start, end, numbers.cut, size, ball))
        if not done.is_finite():
            raise Undecided(f"the integrand could not be bounded near {float(pending[0][0]):.6g}")
        is_bounded = not heap or heap[0][0] > -float("inf")
        is_close = is_bounded and -sum(e[0] for e in heap) <= _WANTED_ERROR * sum(
            e[-2] for e in heap
        )
        if is_close or next(serials) > 2 * _MOST_STRETCHES:
            break
        _, _, start, end, cut, _, _ = heapq.heappop(heap)
        pending = [(start, cut), (cut, end)]
    if not (total := sum((each[-1] for each in heap), done)).is_finite():
        raise Undecided("the integrand could not be bounded")
    return total


def between_balls(
    numbers: Jets, integrand: Integrand, first: Rational | arb, last: Rational | arb
) -> arb:
    """From one end to the other, in any order. Over an end's own ball, bounds alone serve."""
    ends, total = [], arb(0)
    for end in (first, last):
        ends.append(end.mid().fmpq() if isinstance(end, arb) else fmpq(end))
        if isinstance(end, arb) and (reach := end.rad().fmpq()):
            near = _over_a_sliver(numbers, integrand, ends[-1] - reach, ends[-1] + reach)
            if not near.is_finite() or reach > _SLIVER:
                raise Undecided("the integrand could not be bounded at an end")
            total += arb(0, near.abs_upper())
    if ends[0] == ends[1]:
        return total
    return total + integral(numbers, integrand, *sorted(ends)) * (1 if ends[0] < ends[1] else -1)
