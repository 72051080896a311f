"""Sums that are fractions of polynomials in the parameters, as products of irreducible ones.

Equal fractions then have the same atoms, however they were reached.
"""

from __future__ import annotations

from typing import TypeAlias

from flint import fmpq_mpoly, fmpq_mpoly_ctx

from rsacheck.arithmetic.atoms import Atom, AtomKind, Form
from rsacheck.arithmetic.varying.box_forms import BoxForms
from rsacheck.base.values.kinds import Number

_Fraction: TypeAlias = tuple[fmpq_mpoly, fmpq_mpoly]

_MOST_TERMS = 24


class Factoriser:
    def __init__(self, numbers: BoxForms) -> None:
        self.numbers, self.names = numbers, [*numbers.box]
        self.ring = fmpq_mpoly_ctx.get(("x", len(self.names)), "lex")
        self._atoms: dict[Atom, _Fraction | None] = {}

    def _of_atom(self, atom: Atom) -> _Fraction | None:
        if atom not in self._atoms:
            found = (
                self._total(atom.argument) if atom.kind is AtomKind.SUM and atom.varies else None
            )
            if atom.kind is AtomKind.PARAMETER:
                found = self.ring.gen(self.names.index(atom.argument)), self.ring.constant(1)
            self._atoms[atom] = found and (found[0] * atom.orientation, found[1])
        return self._atoms[atom]

    def _total(self, terms: tuple[Form, ...]) -> _Fraction | None:
        top, bottom = self.ring.constant(0), self.ring.constant(1)
        for term in terms:
            above, below = self.ring.constant(term.coefficient), self.ring.constant(1)
            for atom, times in term.monomial.powers.items():
                part = self._of_atom(atom) if isinstance(times, int) and abs(times) <= 2 else None
                if part is None:
                    return None
                one, other = part if times > 0 else part[::-1]
                above, below = above * one ** abs(int(times)), below * other ** abs(int(times))
                if len(above) + len(below) > _MOST_TERMS**2:
                    return None
            top, bottom = top * below + above * bottom, bottom * below
            common = top.gcd(bottom)
            top, bottom = top / common, bottom / common
            if len(top) + len(bottom) > _MOST_TERMS:
                return None
        return top, bottom

    def factorised(self, terms: list[Form]) -> Number | None:
        """The terms' sum in factors, if it is a small fraction with a sum inside; or else None."""
        is_nested = any(a.kind is AtomKind.SUM for term in terms for a in term.monomial.powers)
        found = self._total(tuple(terms)) if is_nested else None
        if found is None or found[0].is_zero():
            return None if found is None else 0
        numbers, factors = self.numbers, list[Number]()
        for polynomial, sign in zip(found, (1, -1), strict=True):
            scale, parts = polynomial.factor()
            factors.append(scale**sign)
            for part, times in parts:
                form = numbers.lift(self._number(part))
                # The sum is defined all over the box, so a divisor keeps the sign of its sample.
                for atom in form.monomial.powers if sign < 0 else ():
                    if not atom.ball > 0:
                        return None
                    atom.positive = True
                factors.append(numbers.power(form, sign * times))
        return numbers.product(factors)

    def _number(self, polynomial: fmpq_mpoly) -> Number:
        numbers = self.numbers
        variables = [*map(numbers.parameter, self.names)]
        return numbers.add(
            numbers.product([scale, *map(numbers.power, variables, map(int, degrees))])
            for degrees, scale in polynomial.terms()
        )
