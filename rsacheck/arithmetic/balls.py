"""Arb balls: rigorous enclosures. They decide strict inequalities, and never prove a tie."""

from __future__ import annotations

from flint import arb

from rsacheck.arithmetic.interface import ArithmeticOf, ball_power, ball_signs
from rsacheck.arithmetic.primitive import Primitive
from rsacheck.base.values.kinds import Number, Rational

_FEWEST_USEFUL_BITS = 40


class Balls(ArithmeticOf[arb]):
    method = "enclosure"
    real_type = arb
    takes_balls = True

    def _real(self, number: Rational) -> arb:
        return +arb(number)

    def _add(self, terms: list[Rational | arb]) -> Number:
        return sum(terms[1:], terms[0])

    def _multiply(self, left: Rational | arb, right: Rational | arb) -> Number:
        return left * right

    def _divide(self, top: Rational | arb, bottom: Rational | arb) -> Number:
        quotient = top / bottom
        assert isinstance(quotient, arb)  # two rationals never come here
        # A difference that is really 0 has no relative accuracy either, but that is a tie.
        if quotient.rel_accuracy_bits() < _FEWEST_USEFUL_BITS and quotient > 0:
            self.lost_precision = True
        return quotient

    def _power(self, base: Rational | arb, exponent: Rational | arb) -> arb:
        if isinstance(exponent, arb):
            return arb(base) ** exponent
        return ball_power(arb(base), exponent)

    def _exp(self, exponent: Rational | arb) -> arb:
        return arb(exponent).exp()

    def _log(self, number: Rational | arb) -> arb:
        return arb(number).log()

    def _abs(self, number: arb) -> arb:
        return abs(number).nonnegative_part()

    def _apply(self, primitive: Primitive, args: list[Rational | arb]) -> arb:
        return primitive.ball(*map(arb, args))

    def _signs(self, number: arb, wanted: int) -> int:
        return ball_signs(number)

    def pi(self) -> arb:
        return arb.pi()

    def _enclosure(self, number: Rational | arb) -> arb:
        return arb(number)

    def enclosed(self, ball: arb) -> arb:
        return ball
