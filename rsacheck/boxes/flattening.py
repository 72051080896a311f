"""A graph as formulas, one for each distinct cell, with the ways in which each may be undefined."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache, reduce
from operator import itemgetter
from typing import Any, NamedTuple, TypeAlias, assert_never

import numpy as np
from flint import arb, fmpq

from rsacheck.boxes.algebra import floats_around
from rsacheck.boxes.formulas import Formula, Kind
from rsacheck.boxes.logarithms import LogAlgebra
from rsacheck.caching import numerous
from rsacheck.graph.axes import Array, gatherer, shape_of, size_of, spreader
from rsacheck.graph.bounded import Bounded
from rsacheck.graph.bounds import to_number
from rsacheck.graph.constants import UNDEFINED
from rsacheck.graph.nodes import Declined, Node, Op, in_order
from rsacheck.graph.running import places
from rsacheck.limits import clock
from rsacheck.values import RATIONAL, Value

_MOST_CELLS = 20_000_000
_LARGEST_FLATTENED_CONSTANT = 20_000


class Fault(NamedTuple):
    """The graph is NaN only where some fault is true."""

    truth: Formula
    # Whether the model is then undefined too. It may stop at a 0, or at an item that settles `any`.
    is_fatal: bool


Faults: TypeAlias = frozenset[Fault]


@numerous
class Cell:
    formula: Formula  # it has the model's value wherever that is defined
    faults: Faults


class Flattener:
    def __init__(self, algebra: LogAlgebra, inputs: Sequence[str], bounded: Bounded) -> None:
        self.algebra, self.inputs, self.bounded = algebra, inputs, bounded
        self.cell: Callable[[Formula, Faults], Cell] = cache(Cell)
        self.done: dict[Node, Array] = {}

    def flattened(self, root: Node) -> Cell:
        """Of a step with no axes."""
        pending, seen = [root], {root}
        for each in pending:
            if each.varies or _is_small_and_irrational(each):
                pending += (arg for arg in dict.fromkeys(each.args) if arg not in seen)
                seen.update(each.args)
            elif each not in self.done:
                self.done[each] = self._computed(each)
        order = in_order(root, self.done)
        if sum(size_of(each.space) for each in order) > _MOST_CELLS:
            raise Declined
        for each in order:
            clock.check()
            self.done[each] = np.broadcast_to(self._step(each), shape_of(each.axes))
        found: Cell = self.done[root].item()
        return found

    def _computed(self, node: Node) -> Array:
        """Of a step that reads no input."""
        if node.size > _MOST_CELLS:
            raise Declined
        if node.op is Op.CONSTANT:
            return self._constant(node)
        if node.rational:
            with suppress(Declined):
                return self._each(self._fraction, self.bounded.exact.run(node)[:2])
        bounds = self.bounded.run(node)
        cells = np.empty(bounds.cells.shape, object)
        for place in np.ndindex(cells.shape):
            one = bounds.moved(itemgetter((*place, ...)))
            cells[place] = self._number(to_number(one, node.top is not None))
        return cells

    def _constant(self, node: Node) -> Array:
        numbers, codes = node.detail
        if node is UNDEFINED:
            return np.asarray(self.cell(self.algebra.zero, self._fault(self.algebra.one, True)))
        cells = self._each(lambda code: self._number(numbers.values[code]), [codes.array])
        # Equal balls need not be equal numbers.
        is_ball = np.array([isinstance(each, arb) for each in numbers.values])[codes.array]
        for place in np.argwhere(is_ball) if codes.axes else ():
            cells[(*place,)] = self._number(numbers.values[codes.array[(*place,)]])
        return cells

    def _fraction(self, top: Any, bottom: Any) -> Cell:
        return self._number(fmpq(int(top), int(bottom)) if bottom else None)

    def _number(self, value: Value | None) -> Cell:
        algebra = self.algebra
        if isinstance(value, RATIONAL):
            return self.cell(algebra.rational(fmpq(+value)), frozenset())
        if isinstance(value, float):
            found = algebra.minus_infinity if value < 0 else algebra.between(value, value)
            return self.cell(found, frozenset())
        if isinstance(value, arb) and value.is_finite():
            return self.cell(algebra.between(*floats_around(value)), frozenset())
        return self.cell(algebra.between(-math.inf, math.inf), self._fault(algebra.one, False))

    @staticmethod
    def _each(function: Callable[..., Cell], arrays: Sequence[Array]) -> Array:
        """It is called once for each combination of cells."""
        wide = np.broadcast_arrays(*arrays)
        found = np.empty(wide[0].size, object)
        found[:] = [*map(cache(function), *(each.ravel().tolist() for each in wide))]
        return found.reshape(wide[0].shape)

    def _step(self, node: Node) -> Array:
        op, detail = node.op, node.detail
        if op is Op.INPUT:
            formula = self.algebra.input(self.inputs.index(detail[0]))
            return np.asarray(self.cell(formula, frozenset()))
        if op is Op.MATCH:
            return self._each(
                self._number, [detail[0].over(node.axes) == detail[1].over(node.axes)]
            )
        if op is Op.GATHER:
            return gatherer(node.args[0].axes, detail)(self.done[node.args[0]])
        if op is Op.SEGMENTS:
            return self._segments(node)
        args = [self.done[arg][spreader(arg.axes, node.space)] for arg in node.args]
        if op is Op.STACK:
            shape = shape_of(node.axes, {detail: range(1)})
            return np.concatenate(
                [np.broadcast_to(a, shape) for a in args], node.axes.index(detail)
            )
        if op is Op.CONTRACT:
            args = [self._each(lambda *cells: self._apply(Op.MULTIPLY, cells), args)]
        if op in (Op.SUM, Op.MAX, Op.CONTRACT):
            rows = np.moveaxis(args[0], places(node), range(-len(detail), 0))
            combine = cache(lambda row: self._apply(Op.LARGER if op is Op.MAX else Op.ADD, row))
            found = np.empty(node.size, object)
            found[:] = [combine(tuple(row)) for row in rows.reshape(node.size, -1).tolist()]
            return found.reshape(shape_of(node.axes))
        return self._each(lambda *cells: self._apply(op, cells), args)

    def _segments(self, node: Node) -> Array:
        [source], runs = node.args, node.detail
        entries = np.moveaxis(self.done[source], source.axes.index(runs.entries), -1)
        parts = [slice(a, a + n) for a, n in zip(runs.starts, runs.lengths, strict=True)]
        add = cache(lambda row: self._apply(Op.ADD, row))
        found = np.empty((entries.size // runs.entries.size, runs.runs.size), object)
        for sums, row in zip(found, entries.reshape(len(found), -1).tolist(), strict=True):
            sums[:] = [add(tuple(row[part])) for part in (*parts, slice(0))]
        return np.moveaxis(found.reshape(*entries.shape[:-1], -1), -1, node.axes.index(runs.runs))

    def _fault(self, truth: Formula, is_fatal: bool) -> Faults:
        return frozenset(() if truth is self.algebra.zero else [Fault(truth, is_fatal)])

    def _only_if(self, truth: Formula, faults: Faults) -> Iterable[Fault]:
        for each in faults:
            both = self.algebra.select(truth, each.truth, self.algebra.zero)
            yield from self._fault(both, each.is_fatal)

    def _apply(self, op: Op, cells: Sequence[Cell]) -> Cell:
        args = [cell.formula for cell in cells]
        is_sound = not any(cell.faults for cell in cells)
        faults = frozenset(() if is_sound else self._inherited(op, cells))
        if op is Op.SELECT and args[0].rational is None:
            # The value of a branch that is never defined does not matter.
            void = [Fault(self.algebra.one, True) in cell.faults for cell in cells]
            args[1:] = args[1 + void[1]], args[2 - void[2]]
        formula, own = self._formula(op, args)
        return self.cell(formula, faults | own)

    def _inherited(self, op: Op, cells: Sequence[Cell]) -> Iterable[Fault]:
        algebra, first = self.algebra, cells[0]
        if op in (Op.GUARD, Op.SELECT):
            holds = algebra.nonzero(first.formula)
            yield from first.faults
            for cell, truth in zip(cells[1:], (holds, algebra.negation(holds)), strict=False):
                yield from self._only_if(truth, cell.faults)
            return
        for place, cell in enumerate(cells):
            others = (*cells[:place], *cells[place + 1 :]) if op is Op.MULTIPLY else ()
            is_read = op not in (Op.POSITIVE, Op.ZERO) and (
                not cell.faults or all(algebra.never(each.formula.vanishes) for each in others)
            )
            yield from cell.faults if is_read else (Fault(f.truth, False) for f in cell.faults)

    def _formula(self, op: Op, args: list[Formula]) -> tuple[Formula, Faults]:
        algebra, sound = self.algebra, frozenset[Fault]()
        zero, first = algebra.zero, args[0] if args else algebra.zero
        match op:
            case Op.ADD:
                return algebra.add(args), self._clash(args)
            case Op.MULTIPLY | Op.GUARD:
                own = sound if op is Op.GUARD else self._zero_times_infinity(args)
                return reduce(algebra.multiply, sorted(args, key=_constants_first)), own
            case Op.RECIPROCAL | Op.SHARE:
                at_zero = zero if op is Op.SHARE else algebra.negation(algebra.nonzero(first))
                return self._inverse(first), self._fault(at_zero, True)
            case Op.POWER:
                return self._power(*args)
            case Op.EXP:
                return algebra.exp(first), self._unless_never(first.rises)
            case Op.LOG | Op.WEIGHT:
                weight, negative = algebra.larger(first, zero), algebra.greater(zero, first)
                if op is Op.LOG:
                    return algebra.log(weight), self._fault(negative, True)
                return weight, self._fault(negative, True) | self._unless_never(first.rises)
            case Op.ABS:
                return self._size(first), sound
            case Op.NORMAL_CDF:
                return algebra.normal_cdf(first), sound
            case Op.LARGER:
                while len(args) > 1:
                    args = [*map(algebra.larger, args[::2], args[1::2]), *args[len(args) & ~1 :]]
                return args[0], sound
            case Op.POSITIVE:
                return algebra.positive(first), sound
            case Op.ZERO:
                return algebra.negation(algebra.nonzero(first)), sound
            case Op.SELECT:
                return algebra.select(algebra.nonzero(first), args[1], args[2]), sound
            case Op.DEFINED:
                return algebra.one, sound
            case Op.FINITE | Op.UNUSUAL:
                raise Declined
            case Op.CONSTANT | Op.INPUT | Op.MATCH | Op.GATHER | Op.STACK | Op.SEGMENTS:
                raise AssertionError("this step only moves numbers")
            case Op.SUM | Op.MAX | Op.CONTRACT:
                raise AssertionError("this step is done as another")
        assert_never(op)

    def _unless_never(self, where: int) -> Faults:
        return frozenset() if self.algebra.never(where) else self._fault(self.algebra.one, False)

    def _clash(self, terms: Sequence[Formula]) -> Faults:
        """Of opposite infinities."""
        falls = rises = 0
        for each in terms:
            falls, rises = falls | each.falls, rises | each.rises
        if not (falls and rises) or self.algebra.never(rises) or self.algebra.never(falls):
            return frozenset()
        below, above = (self._any_is_minus_infinity(terms, sign) for sign in (1, -1))
        return self._fault(self.algebra.multiply(below, above), False)

    def _any_is_minus_infinity(self, terms: Sequence[Formula], sign: int) -> Formula:
        algebra = self.algebra
        signed = (algebra.scaled(fmpq(sign), each) for each in terms)
        tests = (algebra.negation(algebra.greater(x, algebra.minus_infinity)) for x in signed)
        return algebra.positive(algebra.add(tests))

    def _zero_times_infinity(self, factors: Sequence[Formula]) -> Faults:
        """It is 0 in a product, but undefined where it stands for an infinity over an infinity."""
        infinite = [each for each in factors if each.falls | each.rises]
        others = [each for each in factors if [each] != infinite]
        if not infinite or not any(each.vanishes for each in others):
            return frozenset()
        if all(self.algebra.never(each.vanishes) for each in others):
            return frozenset()
        return self._unless_never(reduce(int.__or__, (e.falls | e.rises for e in infinite)))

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
        faults |= self._unless_never(base.rises | exponent.falls | exponent.rises)
        if (inverts := algebra.greater(algebra.zero, exponent)) is not algebra.zero:
            is_zero = algebra.negation(algebra.nonzero(base))
            faults |= self._fault(algebra.multiply(inverts, is_zero), False)
        return found, faults


def _constants_first(factor: Formula) -> tuple[bool, bool]:
    return factor.rational is None, factor.kind is not Kind.EXP


def _is_small_and_irrational(node: Node) -> bool:
    """Such a constant is flattened too, since its bounds would not show which cells are equal."""
    if node.rational or node.op is Op.CONSTANT:
        return False
    steps = (each for each in in_order(node) if not each.rational)
    return all(size_of(each.space) <= _LARGEST_FLATTENED_CONSTANT for each in steps)
