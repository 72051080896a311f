"""Lower and upper bounds of a form over a whole box. Unlike balls, they may be infinite."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeAlias, assert_never

from flint import arb

from rsacheck.numbers.arithmetic import NEGATIVE, POSITIVE, ZERO
from rsacheck.numbers.balls import normal_cdf
from rsacheck.numbers.terms import Atom, Form, Kind, Monomial, atoms_within
from rsacheck.numbers.varying.box_forms import BoxForms
from rsacheck.values import Rational

# Exact ends. The low one is never +infinity, nor the high one -infinity.
Ends: TypeAlias = tuple[arb, arb]

_TOP, _BOTTOM, _ZERO = arb.pos_inf(), arb.neg_inf(), arb(0)


def _ends(low: arb, high: arb) -> Ends:
    """Rounded outward. What is not finite, NaN too, bounds nothing."""
    return low.lower() if low.is_finite() else _BOTTOM, high.upper() if high.is_finite() else _TOP


def _negated(ends: Ends) -> Ends:
    return _ends(-ends[1], -ends[0])


def _total(terms: list[Ends]) -> Ends:
    return _ends(sum((t[0] for t in terms), _ZERO), sum((t[1] for t in terms), _ZERO))


def _product(left: Ends, right: Ends) -> Ends:
    lows, highs = [], []
    for x in left:
        for y in right:
            if x.is_zero() or y.is_zero():
                low = high = _ZERO
            elif x.is_finite() and y.is_finite():
                low, high = _ends(x * y, x * y)
            else:
                low = high = _TOP if (x > 0) == (y > 0) else _BOTTOM
            lows.append(low)
            highs.append(high)
    return _ends(min(lows), max(highs))


def _size(ends: Ends) -> Ends:
    low, high = ends
    return (
        ends
        if low >= 0
        else _negated(ends)
        if high <= 0
        else _ends(_ZERO, max(_negated(ends)[1], high))
    )


def _exp(ends: Ends) -> Ends:
    low, high = _ends(ends[0].exp() if ends[0].is_finite() else _ZERO, ends[1].exp())
    return max(low, _ZERO), high


def _power(ends: Ends, exponent: Rational) -> Ends:
    if exponent == 1:
        return ends
    if isinstance(exponent, int) and exponent > 0 and exponent % 2 and ends[0] < 0:
        below = _negated(_power(_size((ends[0], min(ends[1], _ZERO))), exponent))
        above = _power((_ZERO, ends[1]), exponent)[1] if ends[1] > 0 else below[1]
        return below[0], above
    small, large = _size(ends)
    if exponent < 0:
        small, large = large, small
    low = small ** arb(exponent) if small > 0 and small.is_finite() else _ZERO
    if large.is_zero() or not large.is_finite():
        return max(_ends(low, low)[0], _ZERO), _ZERO if large.is_zero() and exponent > 0 else _TOP
    low, high = _ends(low, large ** arb(exponent))
    return max(low, _ZERO), high


class Bounds:
    def __init__(self, numbers: BoxForms) -> None:
        self.numbers = numbers
        self.atoms: dict[Atom, Ends] = {}

    def signs(self, atom: Atom) -> int:
        low, high = self._of_atom(atom)
        zero = 0 if low > 0 or high < 0 else ZERO
        return zero | (0 if low >= 0 else NEGATIVE) | (0 if high <= 0 else POSITIVE)

    def _of_atom(self, atom: Atom) -> Ends:
        if atom not in self.atoms:
            for part in atoms_within([atom], self.atoms):
                low, high = self._evaluate(part) if part.varies else _ends(part.ball, part.ball)
                self.atoms[part] = max(low, _ZERO) if part.positive else low, high
        return self.atoms[atom]

    def _evaluate(self, atom: Atom) -> Ends:
        match atom.kind:
            case Kind.PARAMETER:
                interval = self.numbers.box[atom.argument]
                ends = _ends(
                    *(arb.nan() if e is None else arb(e) for e in (interval.low, interval.high))
                )
            case Kind.SUM:
                ends = _total(self._of_like_terms(atom.argument))
            case Kind.EXP:
                ends = _exp(self._of_monomial(atom.argument))
            case Kind.LOG:
                low, high = self._of_atom(atom.argument)
                ends = _ends(low.log(), high.log())
            case Kind.ABS:
                ends = _size(self._of_form(atom.argument))
            case Kind.NORMAL_CDF:
                low, high = self._of_form(atom.argument)
                low, high = _ends(normal_cdf(low), normal_cdf(high))
                ends = max(low, _ZERO), min(high, arb(1))
            case Kind.RADIX | Kind.LONG | Kind.PI:
                raise AssertionError("a constant does not vary")
            case _:
                assert_never(atom.kind)
        return ends if atom.orientation > 0 else _negated(ends)

    def _of_like_terms(self, terms: Iterable[Form]) -> list[Ends]:
        """Terms that differ by a constant count as one, or x log 3 - x log 4 would be ∞ - ∞."""
        algebra = self.numbers.algebra
        scales: dict[Monomial, arb] = {}
        for term in terms:
            powers = term.monomial.powers.items()
            varying = algebra.monomial({a: e for a, e in powers if a.varies})[1]
            constant = algebra.from_powers({a: e for a, e in powers if not a.varies})
            scales[varying] = scales.get(varying, _ZERO) + constant.ball * term.coefficient
        return [_product(_ends(s, s), self._of_monomial(m)) for m, s in scales.items()]

    def _of_form(self, form: Form) -> Ends:
        scale = arb(form.coefficient)
        return _product(_ends(scale, scale), self._of_monomial(form.monomial))

    def _of_monomial(self, monomial: Monomial) -> Ends:
        numbers = self.numbers
        numbers.steps.take(2 * len(monomial.powers))
        growing = {a: e for a, e in monomial.powers.items() if a.kind is Kind.EXP and a.varies}
        ends: Ends = arb(1), arb(1)
        if len(growing) > 1:  # 3^x / 4^x has a bound, though neither part has
            rates = [numbers.algebra.form(e, atom.argument) for atom, e in growing.items()]
            together = self._of_form(numbers.lift(numbers.add(rates)))
            apart = _total(self._of_like_terms(rates))
            ends = _exp((max(together[0], apart[0]), min(together[1], apart[1])))
        rest = {a: e for a, e in monomial.powers.items() if len(growing) < 2 or a not in growing}
        for log in [atom for atom, e in rest.items() if atom.kind is Kind.LOG and e == 1]:
            exponent = rest.get(log.argument, 0)
            if exponent > 0 and log.argument.kind is not Kind.LOG:
                low, high = self._of_atom(log.argument)
                if low.is_zero() and high > 0 and high.log() * exponent < -1:
                    # x^a log x, as in an entropy, falls from 0 until x^a = 1/e.
                    term = _ends(high ** arb(exponent) * high.log(), _ZERO)
                    ends = _product(ends, term if log.orientation > 0 else _negated(term))
                    del rest[log], rest[log.argument]
        for atom, exponent in rest.items():
            ends = _product(ends, _power(self._of_atom(atom), exponent))
        return ends
