"""Builds weights as sums of logarithms. Their common factors cancel, and no bound overflows."""

from __future__ import annotations

from collections.abc import Sequence

from flint import arb, fmpq

from rsacheck.arithmetic.precision import floats_around
from rsacheck.arithmetic.primitive import Primitive
from rsacheck.base.values.intervals import Interval
from rsacheck.engines.boxes.algebra import FormulaBuilder
from rsacheck.engines.boxes.formulas import (
    INSIDE,
    Formula,
    FormulaKind,
    Terms,
    by_age,
    collected,
    fewest,
    infinities,
)

_LONGEST_SEARCHED = 50


class LogBuilder(FormulaBuilder):
    def __init__(self, box: Sequence[Interval]) -> None:
        super().__init__(box)
        self._summands: dict[Formula, dict[Terms, Formula]] = {}  # of each `LOG_SUM`
        self._arguments: dict[Formula, Formula] = {}  # of logarithms
        self._as_one: dict[Terms, Formula] = {}

    def exponential(self, terms: Terms) -> Formula:
        if not terms or (self.minus_infinity, 1) in terms:
            return self.zero if terms else self.one
        found, is_new = self.made(FormulaKind.EXP, (), terms)
        if is_new:
            found.is_weight, found.logarithm = True, terms
            found.vanishes, found.rises = infinities(terms)
        return found

    def exp(self, exponent: Formula) -> Formula:
        if exponent is self.zero:
            return self.one
        if exponent.kind is FormulaKind.SUM and not exponent.affine:
            terms = tuple(zip(exponent.args, exponent.detail, strict=True))
            # An infinity must not cancel against its opposite.
            if all(n > 0 or self.rule_out(each.falls | each.rises) for each, n in terms):
                return self.exponential(terms)
        return self.exponential(((exponent, 1),))

    def multiply(self, left: Formula, right: Formula) -> Formula:
        for factor, other in ((left, right), (right, left)):
            if other.falls and (found := self._times_own_log(factor, other)):
                return found
        is_exponential = left.kind is FormulaKind.EXP or right.kind is FormulaKind.EXP
        is_choice = left.is_truth or right.is_truth
        are_weights = is_exponential and left.is_weight and right.is_weight and not is_choice
        if are_weights and self.rule_out(left.rises | right.rises):
            return self.exponential(collected((*self._logs(left), *self._logs(right))))
        return super().multiply(left, right)

    def _times_own_log(self, factor: Formula, logarithm: Formula) -> Formula | None:
        """A multiple of `x log x` as one step, or None. Its factors have no bound near 0."""
        weight = self._arguments.get(logarithm)
        if weight is None or weight.rises or weight.rational is not None:
            return None
        scale = fmpq(1)
        if factor.affine and weight.affine and factor.affine.slopes:
            scale = factor.affine.slopes[0][1] / weight.affine.slopes[0][1]
        elif factor.kind is FormulaKind.SUM and len(factor.args) == 1:
            scale = fmpq(factor.detail[0])
        if factor is not self.scaled(scale, weight):
            return None
        return self.scaled(scale, self.made(FormulaKind.X_LOG_X, (weight,))[0])

    def log(self, weight: Formula) -> Formula:
        found = self.as_one(self._logs(weight))
        self._arguments[found] = weight
        return found

    def share(self, weight: Formula) -> Formula:
        """The reciprocal, but 0 for 0."""
        if weight.rational is not None:
            return self.rational(1 / weight.rational) if weight.rational else weight
        terms = self._logs(weight)
        if self.rule_out(weight.vanishes | weight.rises):
            return self.exponential(tuple((each, -n) for each, n in terms))
        inverses = []
        for each, n in terms:
            if self.rule_out(each.falls | each.rises):
                inverses.append((each, -n))
            else:
                inverse, _ = self.made(FormulaKind.LOG_INVERSE, (each,))
                inverse.falls = INSIDE
                inverses.append((inverse, n))
        return self.exponential(collected(inverses))

    def power(self, weight: Formula, exponent: Formula) -> Formula:
        if weight is self.zero and exponent.is_weight:
            return self.negation(self.greater(exponent, self.zero))
        return self.exp(self.multiply(exponent, self.log(weight)))

    def call(self, primitive: Primitive, args: Sequence[Formula]) -> Formula:
        """The formula of a primitive's `floats`. Only a logarithm of 0 makes that infinite."""
        found, _ = self.made(FormulaKind.PRIMITIVE, tuple(args), primitive)
        found.is_weight = primitive.span[0] >= 0 and not primitive.in_logs
        found.falls = args[0].falls if primitive.in_logs else 0
        return found

    def positive(self, number: Formula) -> Formula:
        if number.kind is FormulaKind.EXP and not self.rule_out(number.vanishes):
            return self.greater(self.log(number), self.minus_infinity)
        return self.greater(number, self.zero)

    def nonzero(self, number: Formula) -> Formula:
        if self.rule_out(number.vanishes):
            return self.one
        return self.select(self.greater(self.zero, number), self.one, self.positive(number))

    def _logs(self, weight: Formula) -> Terms:
        if weight.logarithm is None:
            weight.logarithm = self._new_logs(weight)
        return weight.logarithm

    def _new_logs(self, weight: Formula) -> Terms:
        args, affine = weight.args, weight.affine
        if weight.rational is not None:
            return self._logs_of_rational(weight.rational)
        if affine and len(affine.slopes) == 1:
            [(position, slope)] = affine.slopes
            if abs(slope) != 1:  # so that 2 - 2x cancels against 1 - x
                unit = self.along(position, affine.constant / abs(slope), slope / abs(slope))
                return collected((*self._logs_of_rational(abs(slope)), *self._logs(unit)))
        elif weight.kind is FormulaKind.SELECT:
            found = self.select(args[0], self.log(args[1]), self.log(args[2]))
            return ((found, 1),)
        elif all(each.is_weight for each in args) and self.rule_out(weight.rises):
            if weight.kind in (FormulaKind.PRODUCT, FormulaKind.SQUARE):
                return collected((*self._logs(args[0]), *self._logs(args[-1])))
            if weight.kind is FormulaKind.SUM and min(weight.detail) > 0:
                pairs = zip(args, weight.detail, strict=True)
                return self._log_sum(
                    [
                        self._logs(each)
                        if n == 1
                        else collected((*self._logs(each), *self._logs_of_rational(fmpq(n))))
                        for each, n in pairs
                    ]
                )
        is_clipped = weight.kind is FormulaKind.LARGER and args[1] is self.zero
        found, _ = self.made(FormulaKind.LOG, (args[0] if is_clipped else weight,))
        found.falls, found.rises = weight.vanishes, weight.rises
        return ((found, 1),)

    def _logs_of_rational(self, value: fmpq) -> Terms:
        if not value or value == 1:
            return () if value else ((self.minus_infinity, 1),)
        name = int(value.p), int(value.q)
        return ((self.between(*floats_around(arb(value).log()), name), 1),)

    def _log_sum(self, summands: list[Terms]) -> Terms:
        """The logarithm of a sum, given the summands' logarithms. Common terms are taken out."""
        first, *others = map(dict, summands)
        common = []
        for each in set(first).intersection(*others):
            counts = [first[each], *(other[each] for other in others)]
            if (min(counts) > 0 or max(counts) < 0) and not (each.falls | each.rises) & INSIDE:
                common.append((each, min(counts, key=abs)))
        if not others:
            return summands[0]
        if common:
            taken = [(each, -n) for each, n in common]
            summands = [collected((*terms, *taken)) for terms in summands]
        args = [*map(self.as_one, summands)]
        found, is_new = self.made(FormulaKind.LOG_SUM, tuple(sorted(args, key=by_age)))
        if is_new:
            found.falls = fewest([each.falls for each in args])
            found.rises = infinities(tuple((each, 1) for each in args))[1]
            self._summands[found] = dict(zip(summands, args, strict=True))
        return collected((*common, (found, 1))) if common else ((found, 1),)

    def as_one(self, terms: Terms) -> Formula:
        """Sums the terms. A score and its normaliser become one step, known to be at most 0."""
        found = self._as_one.get(terms)
        if found is None:
            rest = terms
            for each, n in terms:
                if each.kind is FormulaKind.LOG_SUM and n == -1:
                    rest = self._with_share(rest, (each, n), each)
                elif (
                    each.kind is FormulaKind.LOG_INVERSE
                    and each.args[0].kind is FormulaKind.LOG_SUM
                ):
                    rest = self._with_share(rest, (each, 1), each.args[0])
            found = self._as_one[terms] = self.linear(rest)
        return found

    def _with_share(self, terms: Terms, divisor: tuple[Formula, int], total: Formula) -> Terms:
        summands, have = self._summands[total], dict(terms)
        if have.get(divisor[0], 0) * divisor[1] <= 0:
            return terms
        score = tuple(each for each in terms if each != divisor)
        if not (is_whole := score in summands):
            fitting = (
                each
                for each in (summands if len(summands) <= _LONGEST_SEARCHED else ())
                if all(
                    (f.kind is FormulaKind.CONSTANT and not f.falls | f.rises)
                    or have.get(f, 0) / n >= 1
                    for f, n in each
                )
            )
            found = max(fitting, key=lambda each: _likeness(each, have), default=None)
            if found is None:
                return terms
            score = found
        share, _ = self.made(FormulaKind.LOG_SHARE, (summands[score], total))
        share.falls = summands[score].falls
        if is_whole and have[divisor[0]] == divisor[1]:
            return ((share, 1),)
        return collected((*terms, (share, 1), *((each, -n) for each, n in (divisor, *score))))


def _likeness(terms: Terms, have: dict[Formula, int]) -> tuple[int, int]:
    varying = sum(abs(n) for each, n in terms if each.kind is not FormulaKind.CONSTANT)
    return varying, sum(1 if each in have else -1 for each, _ in terms)
