"""Builds sums, products and choices of formulas.

Each rewrite is an identity inside the box. Those of its ends at which one may fail are noted.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from flint import fmpq

from rsacheck.base.running.clock import clock
from rsacheck.base.values.intervals import Interval
from rsacheck.engines.boxes.formulas import (
    INSIDE,
    Affine,
    Formula,
    FormulaKind,
    Terms,
    collected,
    end_bit,
    fewest,
    infinities,
)
from rsacheck.engines.graph.nodes import Declined

MOST_FORMULAS = 1_000_000
_LARGEST_COEFFICIENT = 1 << 20
_LONGEST_RATIONAL = 500  # bits


class FormulaBuilder:
    """Builds and simplifies formulas that hold over one box with rational ends."""

    def __init__(self, box: Sequence[Interval]) -> None:
        self.box = box
        self.left_out = 0  # the ends at which the formulas may be wrong
        self.cuts: set[tuple[int, fmpq]] = set()  # where an input flips a comparison
        self._made: dict[Hashable, Formula] = {}
        self.zero, self.one = self.rational(fmpq(0)), self.rational(fmpq(1))
        self.minus_infinity = self.between(-math.inf, -math.inf)

    def rule_out(self, places: int) -> bool:
        """Leaves these places out of the box, if all are at its ends. Says whether it did."""
        if places & INSIDE:
            return False
        self.left_out |= places
        return True

    def made(
        self, kind: FormulaKind, args: tuple[Formula, ...], detail: Any = None, key: Hashable = None
    ) -> tuple[Formula, bool]:
        """The formula, and whether it is new and so still needs its traits."""
        key = kind, args, detail if key is None else key
        if (found := self._made.get(key)) is not None:
            return found, False
        if not len(self._made) % 4096:
            clock.check()
            if len(self._made) > MOST_FORMULAS:
                raise Declined
        found = self._made[key] = Formula(len(self._made), kind, args, detail)
        return found, True

    def rational(self, value: fmpq) -> Formula:
        found, is_new = self.made(FormulaKind.CONSTANT, (), value, (int(value.p), int(value.q)))
        if is_new:
            found.rational, found.affine = value, Affine(value, ())
            found.is_weight, found.is_truth = value >= 0, value in (0, 1)
            found.vanishes = 0 if value else INSIDE
        return found

    def between(self, low: float, high: float, name: Hashable = None) -> Formula:
        """A constant between two floats. Unless named alike, no two such count as equal."""
        found, _ = self.made(FormulaKind.CONSTANT, (), (low, high), (None, name or object()))
        found.is_weight, found.vanishes = low >= 0, INSIDE * (low <= 0 <= high)
        found.falls, found.rises = INSIDE * (low == -math.inf), INSIDE * (high == math.inf)
        return found

    def input(self, position: int) -> Formula:
        interval = self.box[position]
        if interval.is_point and interval.low is not None:
            return self.rational(interval.low)
        found, _ = self.made(FormulaKind.INPUT, (), position)
        self._set_affine(found, Affine(fmpq(0), ((position, fmpq(1)),)))
        return found

    def _extreme(self, affine: Affine, is_high: bool) -> tuple[fmpq, int]:
        """The function's least or greatest value, and an end of the box needed to reach it."""
        value, end = affine.constant, 0
        for position, slope in affine.slopes:
            interval, side = self.box[position], (slope > 0) == is_high
            value += slope * (interval.high if side else interval.low)  # type: ignore[operator]
            end = end_bit(position, side)
        return value, end

    def _set_affine(self, formula: Formula, affine: Affine) -> None:
        (low, at_low), (high, at_high) = (self._extreme(affine, side) for side in (False, True))
        formula.affine, formula.is_weight = affine, low >= 0
        formula.vanishes = INSIDE if low < 0 < high else at_low * (not low) | at_high * (not high)

    def along(self, position: int, constant: fmpq, slope: fmpq) -> Formula:
        """An affine function of one input, written in the one way in which all such are."""
        part = self.input(position)
        if slope != 1:
            part = self._product(self.rational(slope), part)
            self._set_affine(part, Affine(fmpq(0), ((position, slope),)))
        if constant:
            part = self.linear(collected([(self.rational(constant), 1), (part, 1)]))
            self._set_affine(part, Affine(constant, ((position, slope),)))
        return part

    def linear(self, terms: Terms) -> Formula:
        """The sum of these terms, with no further simplification."""
        if len(terms) == 1 and terms[0][1] == 1:
            return terms[0][0]
        if not terms:
            return self.zero
        args, coefficients = zip(*terms, strict=True)
        found, is_new = self.made(FormulaKind.SUM, args, coefficients)
        if is_new:
            if max(map(abs, coefficients)) > _LARGEST_COEFFICIENT**2:
                raise Declined
            found.falls, found.rises = infinities(terms)
            found.is_weight = min(coefficients) > 0 and all(each.is_weight for each in args)
            if found.is_weight or len(args) == 1:
                found.vanishes = fewest([each.vanishes for each in args])
        return found

    def add(self, parts: Iterable[Formula]) -> Formula:
        exact, others = fmpq(0), list[tuple[Formula, int]]()
        for part in parts:
            if part.rational is not None:
                exact += part.rational
            elif part.kind is FormulaKind.SUM and not (
                part.affine or (part.is_weight and part.args[1:])
            ):
                others += zip(part.args, part.detail, strict=True)
            else:
                others.append((part, 1))
        terms = collected([*others, (self.rational(exact), 1)] if exact else others)
        if (self.minus_infinity, 1) in terms:  # beside an inf it would be undefined
            return self.minus_infinity
        if not all(formula.affine for formula, _ in terms):
            return self.linear(terms)
        return self._affine(_combined(terms), lambda: self.linear(terms))

    def _affine(self, affine: Affine, written: Any) -> Formula:
        if not affine.slopes:
            return self.rational(affine.constant)
        if len(affine.slopes) == 1:
            return self.along(affine.slopes[0][0], affine.constant, affine.slopes[0][1])
        found: Formula = written()
        self._set_affine(found, affine)
        return found

    def scaled(self, factor: fmpq, formula: Formula) -> Formula:
        if not factor or factor == 1:
            return formula if factor else self.zero
        if (affine := formula.affine) and factor.height_bits() < _LONGEST_RATIONAL:
            slopes = tuple((position, factor * slope) for position, slope in affine.slopes)
            return self._affine(
                Affine(factor * affine.constant, slopes),
                lambda: self._product(self.rational(factor), formula),
            )
        if formula is self.minus_infinity and factor > 0:
            return formula
        if factor.q != 1 or abs(factor) > _LARGEST_COEFFICIENT:
            return self._product(self.rational(factor), formula)
        if formula.kind is FormulaKind.SUM and len(formula.args) == 1:
            return self.linear(((formula.args[0], formula.detail[0] * int(factor)),))
        return self.linear(((formula, int(factor)),))

    def multiply(self, left: Formula, right: Formula) -> Formula:
        if left.number > right.number:
            left, right = right, left
        for one, other in ((left, right), (right, left)):
            if one.rational is not None:
                return self.scaled(one.rational, other)
        for one, other in ((left, right), (right, left)):
            if one.is_truth:
                return self.select(one, other, self.zero)
        return self._product(left, right)

    def _product(self, left: Formula, right: Formula) -> Formula:
        is_square = left is right
        found, is_new = self.made(
            FormulaKind.SQUARE if is_square else FormulaKind.PRODUCT,
            (left,) if is_square else (left, right),
        )
        if is_new:
            found.is_weight = is_square or (left.is_weight and right.is_weight)
            found.vanishes = left.vanishes | right.vanishes
            found.falls = found.rises = left.falls | left.rises | right.falls | right.rises
            for one, other in ((left, right), (right, left)):
                if one.is_weight and not one.rises:
                    found.falls, found.rises = other.falls, other.rises
            found.falls *= not found.is_weight
        return found

    def greater(self, left: Formula, right: Formula) -> Formula:
        """The truth of `left > right`. One side must be 0, or the right one -inf."""
        if right is self.minus_infinity and (left is right or self.rule_out(left.falls)):
            return self.zero if left is right else self.one
        if left is self.minus_infinity or (left is self.zero and right.is_weight):
            return self.zero
        if right is self.zero and left.is_truth:
            return left
        if right is self.zero and left.is_weight and self.rule_out(left.vanishes):
            return self.one
        if left.affine and right.affine:
            gap = _combined(((left, 1), (right, -1)))
            (low, end), (high, _) = (self._extreme(gap, side) for side in (False, True))
            if high <= 0 or low > 0 or (not low and self.rule_out(end)):
                return self.zero if high <= 0 else self.one
            if len(gap.slopes) == 1:
                self.cuts.add((gap.slopes[0][0], -gap.constant / gap.slopes[0][1]))
        found, _ = self.made(FormulaKind.GREATER, (left, right))
        found.is_weight = found.is_truth = True
        return found

    def select(self, condition: Formula, then: Formula, otherwise: Formula) -> Formula:
        if condition.rational is not None or then is otherwise:
            return otherwise if condition is self.zero else then
        if then is self.one and otherwise is self.zero:
            return condition
        found, _ = self.made(FormulaKind.SELECT, (condition, then, otherwise))
        found.is_weight = then.is_weight and otherwise.is_weight
        found.is_truth = then.is_truth and otherwise.is_truth
        found.vanishes = then.vanishes | otherwise.vanishes
        found.falls, found.rises = then.falls | otherwise.falls, then.rises | otherwise.rises
        return found

    def negation(self, truth: Formula) -> Formula:
        return self.select(truth, self.zero, self.one)

    def larger(self, left: Formula, right: Formula) -> Formula:
        for one, other in ((left, right), (right, left)):
            if one is other or other is self.minus_infinity:
                return one
            if one.is_weight and other is self.zero:
                return one
            if one.affine and other.affine:
                gap = _combined(((one, 1), (other, -1)))
                if self._extreme(gap, False)[0] >= 0:
                    return one
        found, _ = self.made(FormulaKind.LARGER, (left, right))
        weights = [each.vanishes for each in (left, right) if each.is_weight]
        found.is_weight, found.vanishes = bool(weights), fewest([INSIDE, *weights])
        found.falls, found.rises = fewest([left.falls, right.falls]), left.rises | right.rises
        return found


def _combined(terms: Terms) -> Affine:
    constant, slopes = fmpq(0), dict[int, fmpq]()
    for formula, coefficient in terms:
        assert formula.affine is not None
        constant += coefficient * formula.affine.constant
        for position, slope in formula.affine.slopes:
            slopes[position] = slopes.get(position, fmpq(0)) + coefficient * slope
    return Affine(constant, tuple(sorted(each for each in slopes.items() if each[1])))
