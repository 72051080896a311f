"""A truth as a number that is negative only where the truth is as wanted."""

from __future__ import annotations

from functools import cache, reduce

from flint import fmpq

from rsacheck.engines.boxes.formulas import Formula, FormulaKind
from rsacheck.engines.boxes.logarithms import LogBuilder
from rsacheck.engines.graph.nodes import Declined


def margin(wanted: bool | None, algebra: LogBuilder, truth: Formula) -> Formula:
    """A formula that is negative only where the truth is as wanted. None accepts either."""
    if not truth.is_truth:
        raise Declined
    margins = _Margins(algebra)
    return margins.always if wanted is None else margins.of(truth, wanted) or algebra.one


class _Margins:
    """Unlike a truth, a margin has slopes. None stands for one that is nowhere negative."""

    def __init__(self, algebra: LogBuilder) -> None:
        self.algebra, self.always = algebra, algebra.rational(fmpq(-1))
        self.of = cache(self._new)

    def _negated(self, number: Formula) -> Formula:
        return self.algebra.scaled(fmpq(-1), number)

    def _all(self, *margins: Formula | None) -> Formula | None:
        open_ones = [each for each in margins if each and each is not self.always]
        if None in margins or not open_ones:
            return None if None in margins else self.always
        while len(open_ones) > 1:
            paired = map(self.algebra.larger, open_ones[::2], open_ones[1::2])
            open_ones = [*paired, *open_ones[len(open_ones) & ~1 :]]
        return open_ones[0]

    def _any(self, *margins: Formula | None) -> Formula | None:
        possible = [*dict.fromkeys(each for each in margins if each)]
        if len(possible) < 2 or self.always in possible:
            return self.always if self.always in possible else next(iter(possible), None)
        return self._negated(reduce(self.algebra.larger, map(self._negated, possible)))

    def _new(self, truth: Formula, wanted: bool) -> Formula | None:
        algebra = self.algebra
        if truth.rational is not None:
            return self.always if bool(truth.rational) is wanted else None
        if truth.kind is FormulaKind.SELECT:
            condition, *branches = truth.args
            margins = [self.of(each, wanted) for each in branches]
            if self.always in margins:  # so the other branch suffices, whichever is taken
                taken = self.of(condition, margins[0] is self.always)
                return self._any(taken, margins[margins[0] is self.always])
            pairs = zip(margins, (True, False), strict=True)
            return self._any(*(m and self._all(self.of(condition, c), m) for m, c in pairs))
        left, right = truth.args
        if right is algebra.minus_infinity:
            excess = algebra.add((truth, algebra.rational(fmpq(-1, 2))))
        elif right is algebra.zero and _counts_truths(left):
            parts = (self.of(each, wanted) for each in left.args)
            return self._any(*parts) if wanted else self._all(*parts)
        else:
            excess = self._with_same_sign(left if right is algebra.zero else self._negated(right))
        return self._negated(excess) if wanted else excess

    def _with_same_sign(self, number: Formula) -> Formula:
        """A formula of the same sign. A difference of weights becomes the log of their ratio."""
        algebra = self.algebra
        if number.kind is not FormulaKind.SUM or number.affine:
            return number
        sides: tuple[list[Formula], list[Formula]] = [], []
        for each, times in zip(number.args, number.detail, strict=True):
            is_negative = each.rational is not None and each.rational < 0
            size = algebra.scaled(fmpq(abs(times)), self._negated(each) if is_negative else each)
            sides[(times < 0) != is_negative].append(size)
        terms = [*sides[0], *sides[1]]
        if not all(sides) or not all(each.is_weight for each in terms):
            return number
        more, less = map(algebra.add, sides)
        if not algebra.rule_out(more.vanishes | more.rises | less.vanishes | less.rises):
            return number
        return algebra.log(algebra.multiply(more, algebra.share(less)))


def _counts_truths(number: Formula) -> bool:
    is_sum = number.kind is FormulaKind.SUM and min(number.detail) > 0
    return is_sum and all(each.is_truth for each in number.args)
