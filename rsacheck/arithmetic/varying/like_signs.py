"""The simplest formula that has the sign of a number throughout a box."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rsacheck.arithmetic.atoms import Atom, AtomKind, Form
from rsacheck.arithmetic.interface import POSITIVE
from rsacheck.arithmetic.varying import polynomials
from rsacheck.arithmetic.varying.levels import with_a_level_off
from rsacheck.base.values.kinds import Number

if TYPE_CHECKING:
    from rsacheck.arithmetic.varying.box_forms import BoxForms

_MOST_STEPS = 12


def _open_atom(numbers: BoxForms, number: Number | None) -> Atom | None:
    """The one factor whose sign varies, if the number's varies with it."""
    if not isinstance(number, Form):
        return None
    powers = number.monomial.powers.items()
    found = [(a, e) for a, e in powers if numbers.atom_signs(a, POSITIVE) != POSITIVE]
    is_odd = len(found) == 1 and isinstance(found[0][1], int) and found[0][1] % 2
    return found[0][0] if is_odd else None


def _simpler(numbers: BoxForms, atom: Atom) -> Number | None:
    """A number with the atom's sign throughout, or else with its opposite throughout."""
    if atom.kind is AtomKind.LOG:
        return numbers.subtract(numbers.algebra.from_powers({atom.argument: 1}), 1)
    if atom.kind is not AtomKind.SUM:
        return None
    if not (numerator := numbers.numerator(atom, small=False)):
        return None
    terms = [numbers.algebra.form(size, monomial) for monomial, size in numerator.items()]
    if (gap := with_a_level_off(numbers, terms)) is not None:
        return gap
    return numbers.product(
        numbers.power(
            numbers.add(numbers.lower(numbers.algebra.form(c, m)) for m, c in each.items()), times
        )
        for each, times in polynomials.factorised(numbers, numerator)
    )


def simplest_of_like_sign(numbers: BoxForms, number: Number) -> Atom | None:
    atom = _open_atom(numbers, number)
    for _ in range(_MOST_STEPS):
        following = atom and _open_atom(numbers, _simpler(numbers, atom))
        if following in (None, atom):
            break
        atom = following
    return atom
