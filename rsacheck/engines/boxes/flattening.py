"""An outline as formulas over one box, with the ways in which each may be undefined."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cache, reduce
from operator import attrgetter
from typing import Any, NamedTuple, TypeAlias, assert_never

from flint import arb, fmpq

from rsacheck.arithmetic.precision import floats_around
from rsacheck.base.caching import numerous
from rsacheck.base.running.clock import clock
from rsacheck.engines.boxes.formulas import Formula, FormulaKind
from rsacheck.engines.boxes.logarithms import LogBuilder
from rsacheck.engines.boxes.outline import NO_VALUE, Outline
from rsacheck.engines.graph.nodes import Declined, Op

# The graph takes these of whole lists and products, where the model may stop early.
_OF_WHAT_MAY_BE_UNREAD = Op.POSITIVE, Op.ZERO, Op.DEFINED


class Fault(NamedTuple):
    """The graph is NaN only where some fault is true."""

    truth: Formula
    # Whether the model is then undefined too. It may stop at a 0, or at an item that settles `any`.
    is_fatal: bool


Faults: TypeAlias = frozenset[Fault]
_SOUND: Faults = frozenset()
_faults_of = attrgetter("faults")


@numerous
class PartialFormula:
    formula: Formula  # it has the model's value wherever that is defined
    faults: Faults


class Flattener:
    def __init__(self, algebra: LogBuilder, inputs: Sequence[str]) -> None:
        self.algebra, self.inputs = algebra, inputs
        self.cell: Callable[[Formula, Faults], PartialFormula] = cache(PartialFormula)
        self.doubtful_branches: dict[Formula, None] = {}  # where each is taken that has no value
        anything = algebra.between(-math.inf, math.inf)
        self.unknown = self.cell(anything, self._fault(algebra.one, False))

    def flattened(self, outline: Outline, roots: Sequence[int]) -> list[PartialFormula]:
        done, apply = dict[int, PartialFormula](), cache(self._apply)
        for place in outline.needed(roots):
            op, args, value = outline.steps[place]
            if place == NO_VALUE:
                done[place] = self.cell(self.algebra.zero, self._fault(self.algebra.one, True))
            elif op is Op.INPUT:
                done[place] = self.cell(self.algebra.input(self.inputs.index(value)), _SOUND)
            elif op is Op.CONSTANT:
                done[place] = self._number(value)
            else:
                done[place] = apply(op, tuple(map(done.__getitem__, args)), value)
        return [done[each] for each in roots]

    def _number(self, value: fmpq | arb | float | None) -> PartialFormula:
        algebra = self.algebra
        if isinstance(value, fmpq):
            return self.cell(algebra.rational(value), _SOUND)
        if isinstance(value, float):
            found = algebra.minus_infinity if value < 0 else algebra.between(value, value)
            return self.cell(found, _SOUND)
        if value is not None and value.is_finite():
            return self.cell(algebra.between(*floats_around(value)), _SOUND)
        return self.unknown

    def _fault(self, truth: Formula, is_fatal: bool) -> Faults:
        return _SOUND if truth is self.algebra.zero else frozenset([Fault(truth, is_fatal)])

    def _only_if(self, truth: Formula, faults: Faults) -> Iterable[Fault]:
        for each in faults:
            both = self.algebra.select(truth, each.truth, self.algebra.zero)
            yield from self._fault(both, each.is_fatal)

    def _apply(self, op: Op, cells: Sequence[PartialFormula], detail: Any) -> PartialFormula:
        clock.check()
        args = [cell.formula for cell in cells]
        if op in (Op.GUARD, Op.SELECT) and cells[0] is not self.unknown:
            self._note_doubtful(args[0], cells[1:])
        if self.unknown in cells and not self._hides_unknown(op, cells):
            return self.unknown  # it stands for many numbers, so it must not cancel against itself
        faults = frozenset(self._inherited(op, cells)) if any(map(_faults_of, cells)) else _SOUND
        if op is Op.SELECT and args[0].rational is None:
            # The value of a branch that is never defined does not matter.
            void = [Fault(self.algebra.one, True) in cell.faults for cell in cells]
            args[1:] = args[1 + void[1]], args[2 - void[2]]
        formula, own = self._formula(op, args, detail)
        return self.cell(formula, faults | own if own else faults)

    def _note_doubtful(self, condition: Formula, branches: Sequence[PartialFormula]) -> None:
        for is_else, cell in enumerate(branches if condition.rational is None else ()):
            if cell is self.unknown or Fault(self.algebra.one, True) in cell.faults:
                holds = self.algebra.nonzero(condition)
                self.doubtful_branches[self.algebra.negation(holds) if is_else else holds] = None

    def _hides_unknown(self, op: Op, cells: Sequence[PartialFormula]) -> bool:
        first, zero = cells[0].formula, self.algebra.zero
        if op is Op.SELECT:
            return first.rational is not None and cells[1 + (first is zero)] is not self.unknown
        return op in (Op.GUARD, Op.MULTIPLY) and any(each.formula is zero for each in cells)

    def _inherited(self, op: Op, cells: Sequence[PartialFormula]) -> Iterable[Fault]:
        algebra, first = self.algebra, cells[0]
        if op in (Op.GUARD, Op.SELECT):
            holds = algebra.nonzero(first.formula)
            yield from first.faults
            for cell, truth in zip(cells[1:], (holds, algebra.negation(holds)), strict=False):
                yield from self._only_if(truth, cell.faults)
            return
        for place, cell in enumerate(cells):
            others = (*cells[:place], *cells[place + 1 :]) if op is Op.MULTIPLY else ()
            is_read = op not in _OF_WHAT_MAY_BE_UNREAD and (
                not cell.faults or all(algebra.rule_out(each.formula.vanishes) for each in others)
            )
            yield from cell.faults if is_read else (Fault(f.truth, False) for f in cell.faults)

    def _formula(self, op: Op, args: list[Formula], detail: Any) -> tuple[Formula, Faults]:
        algebra = self.algebra
        zero, first = algebra.zero, args[0] if args else algebra.zero
        match op:
            case Op.ADD:
                return algebra.add(args), self._clash(args)
            case Op.MULTIPLY | Op.GUARD:
                own = _SOUND if op is Op.GUARD else self._zero_times_infinity(args)
                return reduce(algebra.multiply, sorted(args, key=_constants_first)), own
            case Op.RECIPROCAL | Op.SHARE:
                at_zero = zero if op is Op.SHARE else algebra.negation(algebra.nonzero(first))
                return self._inverse(first), self._fault(at_zero, True)
            case Op.POWER:
                return self._power(*args)
            case Op.EXP:
                return algebra.exp(first), self._unless_ruled_out(first.rises)
            case Op.LOG | Op.WEIGHT:
                weight, negative = algebra.larger(first, zero), algebra.greater(zero, first)
                if op is Op.LOG:
                    return algebra.log(weight), self._fault(negative, True)
                return weight, self._fault(negative, True) | self._unless_ruled_out(first.rises)
            case Op.ABS:
                return self._size(first), _SOUND
            case Op.PRIMITIVE:
                return algebra.call(detail, args), _SOUND
            case Op.LARGER:
                while len(args) > 1:
                    args = [*map(algebra.larger, args[::2], args[1::2]), *args[len(args) & ~1 :]]
                return args[0], _SOUND
            case Op.POSITIVE:
                return algebra.positive(first), _SOUND
            case Op.ZERO:
                return algebra.negation(algebra.nonzero(first)), _SOUND
            case Op.SELECT:
                return algebra.select(algebra.nonzero(first), args[1], args[2]), _SOUND
            case Op.DEFINED:
                return algebra.one, _SOUND
            case Op.FINITE | Op.UNUSUAL:
                raise Declined
            case Op.CONSTANT | Op.INPUT | Op.MATCH | Op.GATHER | Op.STACK | Op.SEGMENTS:
                raise AssertionError("this step only moves numbers")
            case Op.SUM | Op.MAX | Op.CONTRACT:
                raise AssertionError("this step is done as another")
        assert_never(op)

    def _unless_ruled_out(self, where: int) -> Faults:
        return _SOUND if self.algebra.rule_out(where) else self._fault(self.algebra.one, False)

    def _clash(self, terms: Sequence[Formula]) -> Faults:
        """The fault, if any, that opposite infinities may meet in a sum of these terms."""
        falls = rises = 0
        for each in terms:
            falls, rises = falls | each.falls, rises | each.rises
        if not (falls and rises) or self.algebra.rule_out(rises) or self.algebra.rule_out(falls):
            return _SOUND
        below, above = (self._any_is_minus_infinity(terms, sign) for sign in (1, -1))
        return self._fault(self.algebra.multiply(below, above), False)

    def _any_is_minus_infinity(self, terms: Sequence[Formula], sign: int) -> Formula:
        algebra = self.algebra
        signed = (algebra.scaled(fmpq(sign), each) for each in terms)
        tests = (algebra.negation(algebra.greater(x, algebra.minus_infinity)) for x in signed)
        return algebra.positive(algebra.add(tests))

    def _zero_times_infinity(self, factors: Sequence[Formula]) -> Faults:
        """The fault, if any, of 0 times an infinity, which may stand for inf over inf."""
        infinite = [each for each in factors if each.falls | each.rises]
        others = [each for each in factors if [each] != infinite]
        if not infinite or not any(each.vanishes for each in others):
            return _SOUND
        if all(self.algebra.rule_out(each.vanishes) for each in others):
            return _SOUND
        return self._unless_ruled_out(reduce(int.__or__, (e.falls | e.rises for e in infinite)))

    def _size(self, number: Formula) -> Formula:
        algebra = self.algebra
        if number.is_weight:
            return number
        return algebra.larger(
            algebra.larger(number, algebra.scaled(fmpq(-1), number)), algebra.zero
        )

    def _inverse(self, number: Formula) -> Formula:
        algebra = self.algebra
        inverse = algebra.share(self._size(number))
        if number.is_weight:
            return inverse
        is_negative = algebra.greater(algebra.zero, number)
        return algebra.select(is_negative, algebra.scaled(fmpq(-1), inverse), inverse)

    def _power(self, base: Formula, exponent: Formula) -> tuple[Formula, Faults]:
        algebra = self.algebra
        found = algebra.power(algebra.larger(base, algebra.zero), exponent)
        negative = algebra.greater(algebra.zero, base)
        has_no_value = exponent.rational is not None and exponent.rational.q != 1
        if negative is not algebra.zero and not has_no_value:
            found = algebra.select(negative, algebra.between(-math.inf, math.inf), found)
        faults = self._fault(negative, has_no_value)
        faults |= self._unless_ruled_out(base.rises | exponent.falls | exponent.rises)
        if (inverts := algebra.greater(algebra.zero, exponent)) is not algebra.zero:
            is_zero = algebra.negation(algebra.nonzero(base))
            faults |= self._fault(algebra.multiply(inverts, is_zero), False)
        return found, faults


def _constants_first(factor: Formula) -> tuple[bool, bool]:
    return factor.rational is None, factor.kind is not FormulaKind.EXP
