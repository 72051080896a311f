"""Which way each `best` in a claim pushes it. Where that is known, one bound on it is enough."""

from __future__ import annotations

from collections.abc import Iterator

from rsacheck.base.values.kinds import RATIONAL
from rsacheck.language.resolution import terms
from rsacheck.language.resolution.terms import FitSummary, Term


def directions(claim: Term) -> dict[FitSummary, int]:
    """1 if a greater value can only help the claim, -1 if a smaller can. Others are left out."""
    return dict(_of_truth(claim, 1))


def _of_truth(term: Term, sign: int) -> Iterator[tuple[FitSummary, int]]:
    if isinstance(term, terms.Not):
        yield from _of_truth(term.operand, -sign)
    elif isinstance(term, terms.Logic):
        for operand in term.operands:
            yield from _of_truth(operand, sign)
    elif isinstance(term, terms.Comparison):  # the middle of a chain pulls both ways
        for end, link in ((0, term.links[0]), (-1, term.links[-1])):
            if link.operator in ("<", "<=", ">", ">="):
                is_greater = (">" in link.operator) == (end == 0)
                yield from _of_number(term.operands[end], sign if is_greater else -sign)
    else:
        for loop in terms.arguments_of(term, "all") or terms.arguments_of(term, "any"):
            yield from (
                _of_truth(loop.element, sign) if isinstance(loop, terms.Comprehension) else ()
            )


def _of_number(term: Term, sign: int) -> Iterator[tuple[FitSummary, int]]:
    if isinstance(term, FitSummary):
        yield term, sign
    elif isinstance(term, terms.At):
        yield from _of_number(term.body, sign)
    elif isinstance(term, terms.Sum):
        for operand, own in zip(term.operands, term.signs, strict=True):
            yield from _of_number(operand, -sign if own == "-" else sign)
    elif isinstance(term, terms.Product) and "%" not in term.operators:
        others = [each for each in term.operands if not _is_positive_literal(each)]
        if len(others) == 1 and ("*", *term.operators)[term.operands.index(others[0])] == "*":
            yield from _of_number(others[0], sign)


def _is_positive_literal(term: Term) -> bool:
    return isinstance(term, terms.Literal) and isinstance(term.value, RATIONAL) and term.value > 0
