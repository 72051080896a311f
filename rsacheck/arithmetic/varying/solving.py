"""Where a formula is 0, as one parameter in terms of the others. It is advice on where to cut."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from flint import fmpq

from rsacheck.arithmetic.atoms import Atom, AtomKind, Form, Monomial, Polynomial, atoms_within
from rsacheck.arithmetic.varying.polynomials import factorised
from rsacheck.arithmetic.varying.range_arithmetic import RangeArithmetic
from rsacheck.base.errors import InputError, Undecided
from rsacheck.base.values.kinds import Number

_MOST_TERMS = 100
_MOST_LAYERS = 6


def roots(numbers: RangeArithmetic, atom: Atom, name: str) -> Iterator[fmpq | Form]:
    """Values of a parameter at which the atom may be 0, as formulas in the other parameters."""
    for found in _Solver(numbers, name).of_atom(atom, _MOST_LAYERS):
        if not isinstance(found, float):
            yield numbers.lower(numbers.lift(found))


class _Solver:
    def __init__(self, numbers: RangeArithmetic, name: str) -> None:
        self.numbers, self.name = numbers, name

    def _reads(self, atom: Atom) -> bool:
        parts = atoms_within([atom]) if atom.varies else ()
        return any(part.kind is AtomKind.PARAMETER and part.argument == self.name for part in parts)

    def of_number(self, number: Number, layers: int) -> Iterator[Number]:
        for atom in number.monomial.powers if isinstance(number, Form) and layers else ():
            if not atom.positive and self._reads(atom):
                yield from self.of_atom(atom, layers - 1)

    def of_atom(self, atom: Atom, layers: int) -> Iterator[Number]:
        if atom.kind is AtomKind.ABS:
            yield from self.of_number(atom.argument, layers)
        elif atom.kind is not AtomKind.SUM:
            with suppress(InputError, Undecided):
                yield from self._equal_to(atom, 0, layers)
        elif 0 < len(whole := self.numbers.numerator(atom, small=True) or {}) <= _MOST_TERMS:
            for factor, _ in factorised(self.numbers, whole):
                with suppress(InputError, Undecided):
                    yield from self._of_polynomial(factor, layers)

    def _of_polynomial(self, polynomial: Polynomial, layers: int) -> Iterator[Number]:
        """Solves a X + b Y = 0, where only the monomials X and Y read the parameter."""
        numbers, algebra = self.numbers, self.numbers.algebra
        unknown = set(filter(self._reads, {a for each in polynomial for a in each.powers}))
        groups: dict[Monomial, list[fmpq | Form]] = {}
        for monomial, coefficient in polynomial.items():
            powers = monomial.powers.items()
            known = algebra.from_powers({a: e for a, e in powers if a not in unknown}, coefficient)
            key = algebra.monomial({a: e for a, e in powers if a in unknown})[1]
            groups.setdefault(key, []).append(numbers.lower(known))
        if len(groups) != 2:
            return iter(())
        for top, bottom in (groups, reversed(groups)):
            ratio = {a: top.powers.get(a, 0) - bottom.powers.get(a, 0) for a in unknown}
            ratio = {a: ratio[a] for a in sorted(ratio, key=lambda a: a.serial) if ratio[a]}
            if max(ratio.values()) > 0:
                break
        value = numbers.negate(numbers.divide(*(numbers.add(groups[m]) for m in (bottom, top))))
        if [*ratio.values()] == [1] and (inner := next(iter(ratio))).kind is not AtomKind.EXP:
            return self._equal_to(inner, value, layers)
        logs = [numbers.multiply(e, numbers.log_of_atom(a)) for a, e in ratio.items()]
        return self.of_number(numbers.subtract(numbers.add(logs), numbers.log(value)), layers)

    def _equal_to(self, atom: Atom, value: Number, layers: int) -> Iterator[Number]:
        numbers = self.numbers
        value = numbers.multiply(atom.orientation, value)
        if atom.kind is AtomKind.PARAMETER and atom.argument == self.name:
            return iter([value])
        if atom.kind is AtomKind.LOG:
            argument = numbers.algebra.from_powers({atom.argument: 1})
            return self.of_number(numbers.subtract(argument, numbers.exp(value)), layers)
        return iter(())
