"""A sum over many weights, such as a prior's, is positive if it is so weight by weight.

Only the sums over the weights are multiplied out. Whatever stands beside a weight stays whole.
"""

from __future__ import annotations

from rsacheck.arithmetic.atoms import Atom, AtomKind, Form
from rsacheck.arithmetic.expansion import Expansion, TooManyTerms
from rsacheck.arithmetic.interface import NEGATIVE, POSITIVE
from rsacheck.arithmetic.varying.box_forms import BoxForms
from rsacheck.base.errors import Undecided

FEWEST_WEIGHTS = 4


def _is_weight(atom: Atom) -> bool:
    return atom.kind is AtomKind.PARAMETER and atom.positive


def _is_over_weights(atom: Atom) -> bool:
    return len({*filter(_is_weight, atom.parts())}) >= FEWEST_WEIGHTS - 1


def is_positive_by_weights(numbers: BoxForms, atom: Atom) -> bool:
    algebra, groups = numbers.algebra, dict[frozenset[object], list[Form]]()
    expansion = Expansion(algebra, numbers.expansion_budget)
    try:
        for monomial, size in expansion.numerator(numbers.terms_of(atom), _is_over_weights).items():
            rest = {each: e for each, e in monomial.powers.items() if not _is_weight(each)}
            key = frozenset(item for item in monomial.powers.items() if _is_weight(item[0]))
            groups.setdefault(key, []).append(algebra.from_powers(rest, size))
        sums = [numbers.add(map(numbers.lower, each)) for each in groups.values()]
        if len(sums) < 2 or any(numbers.enclosure(each) < 0 for each in sums):
            return False
        if any(numbers.signs(each, NEGATIVE) & NEGATIVE for each in sums):
            return False
        return any(numbers.signs(each, POSITIVE) == POSITIVE for each in sums)
    except (TooManyTerms, Undecided):
        return False
    finally:
        numbers.steps.take(numbers.expansion_budget - max(expansion.budget, 0))
