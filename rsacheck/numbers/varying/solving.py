"""Where a formula is 0, as one parameter in terms of the others. It is advice on where to cut."""

from __future__ import annotations

from flint import fmpq

from rsacheck.errors import InputError, Undecided
from rsacheck.numbers.terms import Atom, Form, Kind, Monomial, atoms_within
from rsacheck.numbers.varying.functions import Functions
from rsacheck.values import Number

_MOST_TERMS = 40
_MOST_LAYERS = 6


def root(numbers: Functions, atom: Atom, name: str) -> fmpq | Form | None:
    """It is defined all over the box, and does not depend on this parameter."""
    try:
        found = _Solver(numbers, name).of_atom(atom, _MOST_LAYERS)
    except (InputError, Undecided):
        return None
    return None if found is None or isinstance(found, float) else numbers.lower(numbers.lift(found))


class _Solver:
    def __init__(self, numbers: Functions, name: str) -> None:
        self.numbers, self.name = numbers, name

    def _reads(self, atom: Atom) -> bool:
        parts = atoms_within([atom]) if atom.varies else ()
        return any(part.kind is Kind.PARAMETER and part.argument == self.name for part in parts)

    def of_number(self, number: Number, layers: int) -> Number | None:
        atoms = number.monomial.powers if isinstance(number, Form) and layers else ()
        found = (self.of_atom(a, layers - 1) for a in atoms if not a.positive and self._reads(a))
        return next((each for each in found if each is not None), None)

    def of_atom(self, atom: Atom, layers: int) -> Number | None:
        numbers, algebra = self.numbers, self.numbers.algebra
        if atom.kind is Kind.ABS:
            return self.of_number(atom.argument, layers)
        if atom.kind is not Kind.SUM:
            return self._equal_to(atom, 0, layers)
        polynomial = numbers.numerator(atom, small=True)
        if not polynomial or len(polynomial) > _MOST_TERMS:
            return None
        unknown = set(filter(self._reads, {a for each in polynomial for a in each.powers}))
        groups: dict[Monomial, list[fmpq | Form]] = {}
        for monomial, coefficient in polynomial.items():
            powers = monomial.powers.items()
            known = algebra.from_powers({a: e for a, e in powers if a not in unknown}, coefficient)
            key = algebra.monomial({a: e for a, e in powers if a in unknown})[1]
            groups.setdefault(key, []).append(numbers.lower(known))
        if len(groups) != 2:
            return None
        for top, bottom in (groups, reversed(groups)):
            ratio = {a: top.powers.get(a, 0) - bottom.powers.get(a, 0) for a in unknown}
            ratio = {a: ratio[a] for a in sorted(ratio, key=lambda a: a.serial) if ratio[a]}
            if max(ratio.values()) > 0:
                break
        value = numbers.negate(numbers.divide(*(numbers.add(groups[m]) for m in (bottom, top))))
        if [*ratio.values()] == [1] and (inner := next(iter(ratio))).kind is not Kind.EXP:
            return self._equal_to(inner, value, layers)
        logs = [numbers.multiply(e, numbers.log_of_atom(a)) for a, e in ratio.items()]
        return self.of_number(numbers.subtract(numbers.add(logs), numbers.log(value)), layers)

    def _equal_to(self, atom: Atom, value: Number, layers: int) -> Number | None:
        numbers = self.numbers
        value = numbers.multiply(atom.orientation, value)
        if atom.kind is Kind.PARAMETER and atom.argument == self.name:
            return value
        if atom.kind is Kind.LOG:
            argument = numbers.algebra.from_powers({atom.argument: 1})
            return self.of_number(numbers.subtract(argument, numbers.exp(value)), layers)
        return None
