"""Substitution and differentiation of normal forms."""

from __future__ import annotations

from typing import assert_never

from flint import fmpq

from rsacheck.arithmetic.atoms import Atom, AtomKind, Form, atoms_within
from rsacheck.arithmetic.interface import is_zero
from rsacheck.arithmetic.rebuilding import rebuilt
from rsacheck.arithmetic.varying.box_forms import BoxForms
from rsacheck.base.errors import Undecided
from rsacheck.base.values.kinds import Number


def _varying_atoms(numbers: BoxForms, form: Form) -> list[Atom]:
    atoms = [atom for atom in atoms_within(form.monomial.powers) if atom.varies]
    numbers.steps.take(10 * sum(len(a.argument) if a.kind is AtomKind.SUM else 1 for a in atoms))
    return atoms


def substituted(numbers: BoxForms, form: Form, name: str, value: fmpq) -> Number:
    """The form with a parameter set. Where this returns, the form is continuous at that value."""
    atoms = _varying_atoms(numbers, form)
    names = [atom.argument for atom in atoms if atom.kind is AtomKind.PARAMETER]
    values = {each: value if each == name else numbers.parameter(each) for each in names}
    result: Number = rebuilt(form, numbers, values, numbers.algebra)
    return result


def derivative(numbers: BoxForms, form: Form, name: str) -> Number:
    """The derivative by one parameter. It raises unless that exists all over the box."""
    slopes: dict[Atom, Number] = {}
    algebra = numbers.algebra

    def of_form(inner: Form) -> Number:
        terms = []
        for atom, exponent in inner.monomial.powers.items():
            if atom.varies and not is_zero(slopes[atom]):
                if not isinstance(exponent, int) and not atom.positive:
                    raise Undecided("a root has no slope at 0")
                powers = {**inner.monomial.powers, atom: exponent - 1}
                rest = algebra.from_powers(powers, inner.coefficient * exponent)
                terms.append(numbers.multiply(numbers.lower(rest), slopes[atom]))
        return numbers.add(terms)

    for atom in _varying_atoms(numbers, form):
        match atom.kind:
            case AtomKind.PARAMETER:
                slope: Number = int(atom.argument == name)
            case AtomKind.SUM:
                slope = numbers.add(map(of_form, atom.argument))
            case AtomKind.EXP:
                inner = of_form(algebra.form(1, atom.argument))
                slope = numbers.multiply(numbers.atom_form(atom), inner)
            case AtomKind.LOG:
                slope = numbers.divide(
                    slopes[atom.argument], algebra.from_powers({atom.argument: 1})
                )
            case AtomKind.CALL:
                primitive, x, *_ = atom.argument
                if primitive.derivative is None:
                    raise Undecided(f"{primitive.name} has no elementary slope")
                slope = numbers.multiply(primitive.derivative(numbers, x), of_form(x))
            case AtomKind.ABS:
                raise Undecided("an absolute value has no slope at 0")
            case AtomKind.RADIX | AtomKind.LONG | AtomKind.PI:
                raise AssertionError("a constant does not vary")
            case _:
                assert_never(atom.kind)
        slopes[atom] = numbers.multiply(atom.orientation, slope)
    return of_form(form)
