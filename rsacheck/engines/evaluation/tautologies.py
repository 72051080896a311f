"""A truth that holds over a whole range though its parts do not, as "if and only if" does.

Comparisons whose gaps have the sign of one formula are tried at each sign that it could have.
"""

from __future__ import annotations

import itertools
from collections.abc import Hashable, Iterator, Mapping
from contextlib import suppress

from rsacheck.arithmetic.interface import NEGATIVE, POSITIVE, ZERO, flipped
from rsacheck.base.errors import InputError, Undecided
from rsacheck.base.values.kinds import NUMBER, UNKNOWN, Value
from rsacheck.engines.evaluation.frames import Code, Coder, Frame
from rsacheck.language.functions.logic import ORDERS
from rsacheck.language.resolution import terms
from rsacheck.language.resolution.terms import Term

_SIGNS = {**ORDERS, "==": ZERO, "!=": NEGATIVE | POSITIVE}
_MOST_FORMULAS, _MOST_LEAVES = 4, 12


def _parts(term: Term) -> tuple[Term, ...]:
    """The truths that a connective joins, or () for any other term."""
    if isinstance(term, terms.Logic | terms.Not):
        return terms.children(term)
    truths = terms.Comparison | terms.Logic | terms.Not
    if isinstance(term, terms.Comparison) and [e.operator for e in term.links] in (["=="], ["!="]):
        return term.operands if all(isinstance(e, truths) for e in term.operands) else ()
    return ()


def _leaves(term: Term) -> Iterator[Term]:
    for part in _parts(term):
        yield from _leaves(part) if _parts(part) else [part]


def _truth(term: Term, known: Mapping[Term, bool]) -> bool:
    if term in known:
        return known[term]
    parts = [_truth(each, known) for each in _parts(term)]
    if isinstance(term, terms.Comparison):
        return (parts[0] == parts[1]) == (term.links[0].operator == "==")
    return (
        (all if term.operator == "and" else any)(parts)
        if isinstance(term, terms.Logic)
        else not parts[0]
    )


def by_signs(coder: Coder, term: Term, plain: Code) -> Code:
    leaves = [*_leaves(term)]
    simple = [
        each
        for each in leaves
        if isinstance(each, terms.Comparison) and len(each.links) == 1
        if each.links[0].operator in _SIGNS
    ]
    if len(simple) < 2 or len(leaves) > _MOST_LEAVES or not coder.in_claim:
        return plain
    whole = {each: coder.compile(each) for each in leaves}
    sides: dict[Term, list[Code]] = {each: [*map(coder.compile, each.operands)] for each in simple}

    def tried(frame: Frame) -> Value:
        numbers, known = frame[0].numbers, dict[Term, bool]()
        open_leaves: dict[
            Term, tuple[Hashable, int]
        ] = {}  # its formula, and the signs that suit it
        for each in leaves:
            if isinstance(truth := whole[each](frame), bool):
                known[each] = truth
                continue
            values = [code(frame) for code in sides.get(each, ())]
            if truth is not UNKNOWN or not values or not all(isinstance(x, NUMBER) for x in values):
                return UNKNOWN
            if (found := numbers.of_like_sign(numbers.subtract(*values))) is None:
                return UNKNOWN
            wanted = _SIGNS[each.links[0].operator]  # type: ignore[union-attr]
            open_leaves[each] = found[0], wanted if found[1] == POSITIVE else flipped(wanted)
        formulas = [*dict.fromkeys(formula for formula, _ in open_leaves.values())]
        if len(formulas) > _MOST_FORMULAS:
            return UNKNOWN
        truths = {
            _truth(
                term,
                known
                | {e: bool(signs[formulas.index(f)] & w) for e, (f, w) in open_leaves.items()},
            )
            for signs in itertools.product((NEGATIVE, ZERO, POSITIVE), repeat=len(formulas))
        }
        return truths.pop() if len(truths) == 1 else UNKNOWN

    def if_defined(frame: Frame) -> Value:
        with suppress(InputError, Undecided):  # in a part that another may guard
            return tried(frame)
        return UNKNOWN

    def run(frame: Frame) -> Value:
        if not frame[0].numbers.has_ranges:
            return plain(frame)
        try:
            truth = plain(frame)
        except Undecided:
            if (truth := if_defined(frame)) is UNKNOWN:
                raise
        return if_defined(frame) if truth is UNKNOWN else truth

    return run
