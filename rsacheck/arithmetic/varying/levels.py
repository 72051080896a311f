"""A simpler number with the sign of a sum: exp and log keep order, so p^a > q^a if p > q."""

from __future__ import annotations

from functools import reduce

from flint import fmpq

from rsacheck.arithmetic.atoms import Atom, AtomKind, Form, atoms_within
from rsacheck.arithmetic.expansion import Expansion, TooManyTerms
from rsacheck.arithmetic.varying.box_forms import BoxForms
from rsacheck.base.values.kinds import Number

_MOST_POWER = 16
_MOST_TERMS = 300


def with_a_level_off(numbers: BoxForms, terms: list[Form]) -> Number | None:
    gap = between_logarithms(numbers, terms)
    return _between_exponentials(numbers, terms) if gap is None else gap


def between_logarithms(numbers: BoxForms, terms: list[Form]) -> Number | None:
    """For A - B, where both are positive and hold an exponential: log A - log B."""
    atoms = [atom for term in terms for atom in term.monomial.powers]
    has_exponential = any(atom.kind is AtomKind.EXP and atom.varies for atom in atoms)
    if len(terms) != 2 or not has_exponential or not all(atom.positive for atom in atoms):
        return None
    negative, positive = sorted(terms, key=lambda term: term.coefficient)
    if not negative.coefficient < 0 < positive.coefficient:
        return None
    return numbers.log(
        numbers.divide(numbers.lower(positive), numbers.negate(numbers.lower(negative)))
    )


def _is_log(atom: Atom) -> bool:
    return atom.kind is AtomKind.LOG and atom.varies


def _with_logs(terms: list[Form]) -> list[Form]:
    return [term for term in terms if any(map(_is_log, term.monomial.powers))]


def _between_exponentials(numbers: BoxForms, terms: list[Form]) -> Number | None:
    """For a sum s of logarithms: exp(k s) - 1, with a k > 0 that leaves whole powers."""
    if not any(map(_is_log, atoms_within(a for term in terms for a in term.monomial.powers))):
        return None
    algebra, expansion = numbers.algebra, Expansion(numbers.algebra, _MOST_TERMS)
    try:
        parts = [each for term in terms for each in expansion.distributed(term).items()]
    except TooManyTerms:
        return None
    terms = algebra.collect(algebra.form(c, m) for m, c in parts)
    if not (logs := _with_logs(terms)):
        return None if terms else 0
    scale = {a: -e for a, e in logs[0].monomial.powers.items() if a.positive and not _is_log(a)}
    terms = [algebra.multiply(term, algebra.from_powers(scale)) for term in terms]
    logs = _with_logs(terms)
    if any(list(term.monomial.powers.values()) != [1] for term in logs):
        return None
    unit = reduce(fmpq.gcd, (abs(term.coefficient) for term in logs))
    if any(abs(term.coefficient) > _MOST_POWER * unit for term in terms):
        return None
    factors = [numbers.exp(numbers.divide(numbers.lower(term), unit)) for term in terms]
    return numbers.subtract(numbers.product(factors), 1)
