"""Reopens interned sums, for the questions that the compact normal form leaves open."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from flint import fmpq

from rsacheck.arithmetic.atoms import Algebra, Atom, AtomKind, Form, Polynomial
from rsacheck.base.running.clock import clock


class TooManyTerms(Exception):
    pass


class Expansion:
    """One expansion, given up once it has multiplied `budget` pairs of terms."""

    def __init__(self, algebra: Algebra, budget: int) -> None:
        self.algebra, self.budget = algebra, budget

    def numerator(self, terms: Iterable[Form], opens: Callable[[Atom], bool]) -> Polynomial:
        """The terms' sum times some positive number, with no whole power of a sum left."""
        return self._expand(terms, opens, clear_denominators=True)

    def distributed(self, form: Form) -> Polynomial:
        """The form itself, with products of sums multiplied out."""
        return self._expand([form], lambda atom: True, clear_denominators=False)

    def _expand(
        self, terms: Iterable[Form], opens: Callable[[Atom], bool], clear_denominators: bool
    ) -> Polynomial:
        polynomial = {term.monomial: term.coefficient for term in self.algebra.collect(terms)}
        while True:
            self._spend(len(polynomial))
            closed = [
                atom
                for monomial in polynomial
                for atom, exponent in monomial.powers.items()
                if atom.kind is AtomKind.SUM
                and (exponent >= 1 or (clear_denominators and exponent < 0))
                and opens(atom)
            ]
            if not closed:
                return polynomial
            # Outermost first: its terms hold only earlier atoms, so each is opened once.
            outermost = max(closed, key=lambda atom: atom.serial)
            polynomial = self._open(polynomial, outermost, clear_denominators)

    def _open(self, polynomial: Polynomial, atom: Atom, clear_denominators: bool) -> Polynomial:
        wholes = {m: int(fmpq(m.powers.get(atom, 0)).floor()) for m in polynomial}
        lowest = min(wholes.values()) if clear_denominators else 0
        if not atom.positive:
            lowest = 0
        by_power: dict[int, Polynomial] = {}
        for monomial, coefficient in polynomial.items():
            taken = max(wholes[monomial], lowest)
            rest = {**monomial.powers, atom: monomial.powers.get(atom, 0) - taken}
            by_power.setdefault(taken - lowest, {})[self.algebra.monomial(rest)[1]] = coefficient
        inner = {term.monomial: term.coefficient * atom.orientation for term in atom.argument}
        self._spend(max(by_power))
        result: Polynomial = {}
        for power in range(max(by_power), -1, -1):  # Horner's rule
            result = self._multiply_add(result, inner, by_power.get(power, {}))
        return result

    def _multiply_add(self, left: Polynomial, right: Polynomial, start: Polynomial) -> Polynomial:
        self._spend(len(left) * len(right))
        total = dict(start)
        for first, first_coefficient in left.items():
            for second, second_coefficient in right.items():
                factor, monomial = self.algebra.times(first, second)
                term = first_coefficient * second_coefficient * factor
                total[monomial] = total[monomial] + term if monomial in total else term
        return {monomial: coefficient for monomial, coefficient in total.items() if coefficient}

    def _spend(self, work: int) -> None:
        clock.check()
        self.budget -= work
        if self.budget < 0:
            raise TooManyTerms
