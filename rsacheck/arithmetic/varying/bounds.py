"""Lower and upper bounds of a form over a whole box."""

from __future__ import annotations

from collections.abc import Iterable
from typing import assert_never

from flint import arb

from rsacheck.arithmetic.atoms import Atom, AtomKind, Form, Monomial, atoms_within
from rsacheck.arithmetic.interface import NEGATIVE, POSITIVE, ZERO
from rsacheck.arithmetic.primitive import Primitive
from rsacheck.arithmetic.varying.box_forms import BoxForms
from rsacheck.arithmetic.varying.ends import (
    Ends,
    exponential,
    negated,
    outward,
    power,
    size,
    times,
    total,
)

_ZERO = arb(0)


class FormBounds:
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
                low, high = self._evaluate(part) if part.varies else outward(part.ball, part.ball)
                self.atoms[part] = max(low, _ZERO) if part.positive else low, high
        return self.atoms[atom]

    def _evaluate(self, atom: Atom) -> Ends:
        match atom.kind:
            case AtomKind.PARAMETER:
                interval = self.numbers.box[atom.argument]
                ends = outward(
                    *(arb.nan() if e is None else arb(e) for e in (interval.low, interval.high))
                )
            case AtomKind.SUM:
                ends = total(self._of_like_terms(atom.argument))
            case AtomKind.EXP:
                ends = exponential(self._of_monomial(atom.argument))
            case AtomKind.LOG:
                low, high = self._of_atom(atom.argument)
                ends = outward(low.log(), high.log())
            case AtomKind.ABS:
                ends = size(self._of_form(atom.argument))
            case AtomKind.CALL:
                ends = _of_call(atom.argument[0], [*map(self._of_form, atom.argument[1:])])
            case AtomKind.RADIX | AtomKind.LONG | AtomKind.PI:
                raise AssertionError("a constant does not vary")
            case _:
                assert_never(atom.kind)
        return ends if atom.orientation > 0 else negated(ends)

    def _of_like_terms(self, terms: Iterable[Form]) -> list[Ends]:
        """Bounds a sum's terms, with like ones merged, or x log 3 - x log 4 would be ∞ - ∞."""
        algebra = self.numbers.algebra
        scales: dict[Monomial, arb] = {}
        for term in terms:
            powers = term.monomial.powers.items()
            varying = algebra.monomial({a: e for a, e in powers if a.varies})[1]
            constant = algebra.from_powers({a: e for a, e in powers if not a.varies})
            scales[varying] = scales.get(varying, _ZERO) + constant.ball * term.coefficient
        return [times(outward(s, s), self._of_monomial(m)) for m, s in scales.items()]

    def _of_form(self, form: Form) -> Ends:
        scale = arb(form.coefficient)
        return times(outward(scale, scale), self._of_monomial(form.monomial))

    def _of_monomial(self, monomial: Monomial) -> Ends:
        numbers = self.numbers
        numbers.steps.take(2 * len(monomial.powers))
        growing = {a: e for a, e in monomial.powers.items() if a.kind is AtomKind.EXP and a.varies}
        ends: Ends = arb(1), arb(1)
        if len(growing) > 1:  # 3^x / 4^x has a bound, though neither part has
            rates = [numbers.algebra.form(e, atom.argument) for atom, e in growing.items()]
            together = self._of_form(numbers.lift(numbers.add(rates)))
            apart = total(self._of_like_terms(rates))
            ends = exponential((max(together[0], apart[0]), min(together[1], apart[1])))
        rest = {a: e for a, e in monomial.powers.items() if len(growing) < 2 or a not in growing}
        for log in [atom for atom, e in rest.items() if atom.kind is AtomKind.LOG and e == 1]:
            exponent = rest.get(log.argument, 0)
            if exponent > 0 and log.argument.kind is not AtomKind.LOG:
                low, high = self._of_atom(log.argument)
                if low.is_zero() and high > 0 and high.log() * exponent < -1:
                    # x^a log x, as in an entropy, falls from 0 until x^a = 1/e.
                    term = outward(high ** arb(exponent) * high.log(), _ZERO)
                    ends = times(ends, term if log.orientation > 0 else negated(term))
                    del rest[log], rest[log.argument]
        for atom, exponent in rest.items():
            ends = times(ends, power(self._of_atom(atom), exponent))
        return ends


def _of_call(primitive: Primitive, args: list[Ends]) -> Ends:
    lows, highs = zip(*args, strict=True)
    first, last = (primitive.ball(*each) for each in primitive.corners(lows, highs))
    floor, ceiling = map(arb, primitive.span)
    if primitive.turn and not lows[0] > primitive.turn[1]:
        is_falling = highs[0] < primitive.turn[0]
        first, last = (last, first) if is_falling else (floor, first.union(last))
    low, high = outward(first, last)
    return max(low, floor), min(high, ceiling)
