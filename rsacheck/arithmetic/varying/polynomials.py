"""Exact sign tests for polynomials in the parameters: root isolation, and Bernstein's test."""

from __future__ import annotations

import math
from typing import Any

from flint import arb, fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpq_poly

from rsacheck.arithmetic.atoms import Atom, AtomKind, Form, Monomial, Polynomial
from rsacheck.arithmetic.interface import ANY_SIGN, NEGATIVE, POSITIVE, ZERO
from rsacheck.arithmetic.varying.box_forms import BoxForms
from rsacheck.arithmetic.varying.sign_changes import bracket
from rsacheck.base.values.intervals import Box, Interval

_MOST_DEGREE = 200
_MOST_COEFFICIENTS = 20_000


def roots(polynomial: Polynomial, box: Box) -> tuple[int, list[tuple[str, fmpq]]] | None:
    """The signs of a rational polynomial in one parameter, given that it is somewhere positive,
    and cuts at or around its roots. None if it is no such polynomial."""
    atoms = {atom for monomial in polynomial for atom in monomial.powers}
    if len(atoms) != 1 or (atom := atoms.pop()).kind is not AtomKind.PARAMETER:
        return None
    by_degree = {monomial.powers.get(atom, 0): c for monomial, c in polynomial.items()}
    lowest, highest = min(by_degree) if atom.positive else 0, max(by_degree)
    if not all(isinstance(degree, int) for degree in by_degree) or highest - lowest > _MOST_DEGREE:
        return None
    degrees = range(int(lowest), int(highest) + 1)
    flip = atom.orientation < 0  # the atom is minus the parameter
    dense = [by_degree.get(d, 0) * (-1 if flip and d % 2 else 1) for d in degrees]
    name, interval = atom.argument, box[atom.argument]
    signs, cuts = POSITIVE, []
    for factor, multiplicity in fmpq_poly(dense).factor()[1]:
        if factor.degree() == 1:
            inside = [root for root in [-factor[0] / factor[1]] if root in interval]
        else:
            found: list[Any] = factor.complex_roots()  # certified, the real ones exactly so
            real = [root.real for root, _ in found if root.imag.is_zero()]
            inside = [
                cut for root in real if _may_hold(interval, root) for cut in bracket(root, interval)
            ]
        if inside:
            signs |= ANY_SIGN if multiplicity % 2 else ZERO
            cuts += [(name, cut) for cut in inside]
    return signs, cuts


def _in_ring(polynomial: Polynomial) -> tuple[list[Atom], fmpq_mpoly] | None:
    """A small polynomial in Flint's ring, with each atom as a variable; or else None."""
    atoms = sorted({atom for m in polynomial for atom in m.powers}, key=lambda atom: atom.serial)
    degrees = [tuple(monomial.powers.get(atom, 0) for atom in atoms) for monomial in polynomial]
    small = all(isinstance(d, int) and 0 <= d <= 20 for powers in degrees for d in powers)
    if not small or not 0 < len(atoms) <= 6 or len(polynomial) > 200:
        return None
    terms = {
        tuple(map(int, powers)): c for powers, c in zip(degrees, polynomial.values(), strict=True)
    }
    return atoms, fmpq_mpoly_ctx.get(("x", len(atoms)), "lex").from_dict(terms)


def _from_ring(numbers: BoxForms, atoms: list[Atom], polynomial: fmpq_mpoly) -> Polynomial:
    forms = (
        numbers.algebra.from_powers(dict(zip(atoms, map(int, powers), strict=True)), coefficient)
        for powers, coefficient in polynomial.terms()
    )
    return {form.monomial: form.coefficient for form in numbers.algebra.collect(forms)}


def without_squares(numbers: BoxForms, polynomial: Polynomial) -> Polynomial | None:
    """A small polynomial divided by its square factors, such as (x - y)^2, if it has any."""
    found = _in_ring(polynomial)
    if found is None:
        return None
    atoms, whole = found
    scale, factors = whole.factor_squarefree()
    if all(times == 1 for _, times in factors):
        return None
    odd = (factor for factor, times in factors if times % 2)
    return _from_ring(numbers, atoms, math.prod(odd, start=whole.context().constant(scale)))


def factorised(numbers: BoxForms, polynomial: Polynomial) -> list[tuple[Polynomial, int]]:
    """Factors and their powers. What they leave of the polynomial keeps one sign, and is not 0."""
    atoms = {atom for monomial in polynomial for atom in monomial.powers if atom.positive}
    lowest = {atom: min(each.powers.get(atom, 0) for each in polynomial) for atom in atoms}
    divisor = numbers.algebra.from_powers({atom: -e for atom, e in lowest.items()})
    terms = (
        numbers.algebra.multiply(numbers.algebra.form(c, m), divisor) for m, c in polynomial.items()
    )
    found = _in_ring({term.monomial: term.coefficient for term in terms})
    if found is None:
        return [(polynomial, 1)]
    return [(_from_ring(numbers, found[0], each), int(n)) for each, n in found[1].factor()[1]]


def _may_hold(interval: Interval, ball: arb) -> bool:
    below = interval.low is not None and ball < interval.low
    return not below and not (interval.high is not None and ball > interval.high)


def has_positive_coefficients(numbers: BoxForms, polynomial: Polynomial) -> bool:
    """Map each variable's interval onto s > 0: then no negative coefficient proves a positive sign.

    On a bounded box these are Bernstein's coefficients. Every varying atom counts as a free
    variable, which loses how they depend on each other but is sound.
    """
    variables = sorted(
        {a for m in polynomial for a in m.powers if a.varies}, key=lambda a: a.serial
    )
    if all(c > 0 and all(atom.positive for atom in m.powers) for m, c in polynomial.items()):
        return True
    terms: dict[tuple[Monomial, tuple[int, ...]], fmpq] = {}
    axes = [_axis(numbers, atom, polynomial) for atom in variables]
    usable = [axis for axis in axes if axis is not None]
    if len(usable) < len(axes):
        return False
    for monomial, coefficient in polynomial.items():
        constant = numbers.algebra.monomial(
            {a: e for a, e in monomial.powers.items() if not a.varies}
        )[1]
        terms[constant, tuple(axis.degree_in(monomial) for axis in usable)] = coefficient
    if math.prod(a.degree + 1 for a in usable if a.shifts) * len(terms) > 50 * _MOST_COEFFICIENTS:
        return False
    for place, axis in enumerate(usable):
        if axis.shifts:
            numbers.steps.take(len(terms) * (axis.degree + 1) // 4)
            if len(terms) * (axis.degree + 1) > 10 * _MOST_COEFFICIENTS:
                return False
            terms = axis.transformed(terms, place)
    groups: dict[tuple[int, ...], list[fmpq | Form]] = {}
    for (constant, degrees), coefficient in terms.items():
        groups.setdefault(degrees, []).append(
            numbers.lower(numbers.algebra.form(coefficient, constant))
        )
    some_positive = False
    for group in groups.values():
        signs = numbers.signs(numbers.add(group), POSITIVE)
        if signs & NEGATIVE:
            return False
        some_positive |= signs == POSITIVE
    return some_positive


class _Axis:
    """A power of an atom, as a variable that ranges over an open interval."""

    def __init__(self, atom: Atom, exponents: list[fmpq], interval: Interval) -> None:
        self.atom, self.interval = atom, interval
        self.lowest = min(exponents) if atom.positive else fmpq(0)
        self.unit = fmpq(1)
        if atom.kind is not AtomKind.PARAMETER:
            self.unit = fmpq(0)
            for exponent in exponents:
                self.unit = self.unit.gcd(exponent - self.lowest)
            self.unit = self.unit or fmpq(1)
        self.degree = int(((max(exponents) - self.lowest) / self.unit).floor())
        self.shifts = interval != Interval(fmpq(0), None)

    def degree_in(self, monomial: Monomial) -> int:
        return int(((monomial.powers.get(self.atom, 0) - self.lowest) / self.unit).p)

    def transformed(
        self, terms: dict[tuple[Monomial, tuple[int, ...]], fmpq], place: int
    ) -> dict[tuple[Monomial, tuple[int, ...]], fmpq]:
        low, high = self.interval.low, self.interval.high
        if low is not None and high is not None:  # x = (low + high s) / (1 + s)
            top, bottom = fmpq_poly([low, high]), fmpq_poly([1, 1])
        else:
            top, bottom = fmpq_poly([high or 0, -1] if low is None else [low, 1]), fmpq_poly([1])
        used = {degrees[place] for _, degrees in terms}
        images = {k: (top**k * bottom ** (self.degree - k)).coeffs() for k in used}
        result: dict[tuple[Monomial, tuple[int, ...]], fmpq] = {}
        for (constant, degrees), coefficient in terms.items():
            for degree, factor in enumerate(images[degrees[place]]):
                key = constant, (*degrees[:place], degree, *degrees[place + 1 :])
                result[key] = result.get(key, 0) + coefficient * factor
        return result


def _axis(numbers: BoxForms, atom: Atom, polynomial: Polynomial) -> _Axis | None:
    exponents = [fmpq(monomial.powers.get(atom, 0)) for monomial in polynomial]
    if atom.kind is AtomKind.PARAMETER:
        interval = numbers.box[atom.argument]
        if atom.orientation < 0:
            interval = interval.negated()
        if any(e.q != 1 for e in exponents) or interval == Interval(None, None):
            return None
        axis = _Axis(atom, exponents, interval)
        return axis if axis.degree <= _MOST_DEGREE else None
    if not atom.positive:
        return None
    if atom.kind is AtomKind.EXP and all(inner.positive for inner in atom.argument.powers):
        axis = _Axis(atom, exponents, Interval(fmpq(1), None))
        if axis.degree <= _MOST_DEGREE:
            return axis
    return _Axis(atom, exponents, Interval(fmpq(0), None))
