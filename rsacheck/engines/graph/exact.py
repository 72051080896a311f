"""Runs a graph in exact fractions: of machine integers, or of Python's if they grow long."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from typing import NamedTuple, assert_never

import numpy as np
from flint import fmpq

from rsacheck.base.running.clock import clock
from rsacheck.base.values.kinds import RATIONAL
from rsacheck.engines.graph.axes import Array
from rsacheck.engines.graph.nodes import Declined, Node, Numbers, Op
from rsacheck.engines.graph.running import Runner, places

_MACHINE_BITS = 62
_MOST_BITS = 900  # so that each still converts to a float
_MOST_LONG_CELLS = 1 << 18


class FractionCells(NamedTuple):
    """A bottom is positive, or else is 0 and marks NaN, whose top is 0 too."""

    tops: Array
    bottoms: Array
    bits: int  # no top or bottom is longer


def _measured(tops: Array, bottoms: Array) -> FractionCells:
    bits = max(int(np.max(np.abs(tops))), int(np.max(bottoms))).bit_length()
    return _fractions(tops, bottoms, bits)


def _reduced(number: FractionCells) -> FractionCells:
    divisor = np.maximum(np.gcd(number.tops, number.bottoms), 1, dtype=number.tops.dtype)
    kind = number.tops.dtype
    return _measured(
        np.asarray(number.tops // divisor, kind), np.asarray(number.bottoms // divisor, kind)
    )


def _with_room(left: FractionCells, right: FractionCells) -> tuple[FractionCells, FractionCells]:
    """Both fractions, in a type that holds their cross products and a sum of two of those."""
    if left.bits + right.bits >= _MACHINE_BITS:
        left, right = _reduced(left), _reduced(right)
    if left.bits + right.bits < _MACHINE_BITS:
        return left, right
    clock.check()
    if (
        left.bits + right.bits > _MOST_BITS
        or np.broadcast(left.tops, right.tops).size > _MOST_LONG_CELLS
    ):
        raise Declined
    return _moved(left, _long), _moved(right, _long)


def _long(array: Array) -> Array:
    return array.astype(object)


def _moved(number: FractionCells, change: Callable[[Array], Array]) -> FractionCells:
    return FractionCells(change(number.tops), change(number.bottoms), number.bits)


def _fractions(tops: Array, bottoms: Array, bits: int) -> FractionCells:
    kind = np.int64 if bits <= _MACHINE_BITS else object
    return FractionCells(np.asarray(tops, kind), np.asarray(bottoms, kind), bits)


def _add(left: FractionCells, right: FractionCells) -> FractionCells:
    (a, b, one), (c, d, other) = _with_room(left, right)
    return _fractions(a * d + c * b, b * d, one + other + 1)


def _multiply(left: FractionCells, right: FractionCells) -> FractionCells:
    (a, b, one), (c, d, other) = _with_room(left, right)
    return _fractions(a * c, b * d, one + other)


def _where(holds: Array, then: FractionCells, otherwise: FractionCells) -> FractionCells:
    tops, bottoms = (np.where(holds, then[part], otherwise[part]) for part in (0, 1))
    return _fractions(tops, bottoms, max(then.bits, otherwise.bits))


def _truths(holds: Array, like: FractionCells) -> FractionCells:
    defined = like.bottoms != 0
    return _fractions(holds & defined, defined, 1)


_ZERO, _ONE, _NAN = (_fractions(np.array(p), np.array(q), 1) for p, q in ((0, 1), (1, 1), (0, 0)))


def _reciprocal(number: FractionCells) -> FractionCells:
    return _fractions(number.bottoms * np.sign(number.tops), np.abs(number.tops), number.bits)


def _larger(left: FractionCells, right: FractionCells) -> FractionCells:
    gap = _add(left, right._replace(tops=np.asarray(-right.tops, right.tops.dtype)))
    return _where(gap.bottoms == 0, _NAN, _where(gap.tops > 0, left, right))


def _power(base: FractionCells, exponent: FractionCells) -> FractionCells:
    """Raises fractions to whole exponents. A negative base gives NaN."""
    counts = _reduced(exponent).tops
    left, square, result = np.abs(counts), base, _ONE
    while left.any():
        result = _multiply(result, _where(left % 2 == 1, square, _ONE))
        left = left // 2
        square = _multiply(square, square) if left.any() else square
    result = _where(counts < 0, _reciprocal(result), result)
    return _where((base.bottoms == 0) | (base.tops < 0) | (exponent.bottoms == 0), _NAN, result)


def _folded(
    combine: Callable[[FractionCells, FractionCells], FractionCells],
    number: FractionCells,
    where: Sequence[int],
) -> FractionCells:
    for place in sorted(where, reverse=True):
        number = _moved(number, lambda array: np.moveaxis(array, place, 0))  # noqa: B023
        odd_ones = []
        while (length := len(number.tops)) > 1:
            half = length // 2
            odd_ones += [_rows(number, slice(-1, None))] if length % 2 else []
            number = combine(_rows(number, slice(half)), _rows(number, slice(half, 2 * half)))
        number = _rows(reduce(combine, odd_ones, number), 0)
    return number


def _rows(number: FractionCells, rows: slice | int) -> FractionCells:
    return _moved(number, lambda array: array[rows, ...])


class Exact(Runner[FractionCells]):
    def convert(self, numbers: Numbers) -> FractionCells:
        found = (fmpq(+each) if isinstance(each, RATIONAL) else None for each in numbers.values)
        pairs = np.array([(0, 0) if q is None else (int(q.p), int(q.q)) for q in found], object)
        return _measured(pairs[:, 0], pairs[:, 1])

    def from_truths(self, truths: Array) -> FractionCells:
        return _fractions(truths, np.ones(truths.shape, np.int64), 1)

    def move(self, cells: FractionCells, change: Callable[[Array], Array]) -> FractionCells:
        return _fractions(change(cells.tops), change(cells.bottoms), cells.bits)

    def join(
        self, parts: Sequence[FractionCells], change: Callable[[Sequence[Array]], Array]
    ) -> FractionCells:
        tops, bottoms = change([p.tops for p in parts]), change([p.bottoms for p in parts])
        return _fractions(tops, bottoms, max(part.bits for part in parts))

    def add_runs(
        self, node: Node, entries: FractionCells, place: int, starts: Array, lengths: Array
    ) -> FractionCells:
        if int(lengths.max()) * len(starts) > 16 * int(lengths.sum()):
            raise Declined
        offsets = np.arange(lengths.max())[:, None]
        positions = starts + np.minimum(offsets, lengths - 1)
        padded = _moved(entries, lambda array: array.take(positions, place))
        present = (offsets < lengths).reshape(
            positions.shape + (1,) * (entries.tops.ndim - place - 1)
        )
        return _folded(_add, _where(present, padded, _ZERO), (place,))

    def apply(self, op: Op, node: Node, args: Sequence[FractionCells]) -> FractionCells:
        result = _applied(op, node, args)
        return result._replace(bits=1) if node.is_truth and not result.bottoms.max() > 1 else result


def _applied(op: Op, node: Node, args: Sequence[FractionCells]) -> FractionCells:
    first = args[0]
    match op:
        case Op.ADD:
            return reduce(_add, args)
        case Op.MULTIPLY:
            return reduce(_multiply, args)
        case Op.GUARD:
            return _where((first.tops == 0) & (first.bottoms != 0), _ZERO, _multiply(*args))
        case Op.RECIPROCAL:
            return _reciprocal(first)
        case Op.SHARE:
            return _where(first.tops == 0, first, _reciprocal(first))
        case Op.POWER:
            return _power(*args)
        case Op.ABS:
            return _fractions(np.abs(first.tops), first.bottoms, first.bits)
        case Op.LARGER:
            return reduce(_larger, args)
        case Op.POSITIVE:
            return _truths(first.tops > 0, first)
        case Op.ZERO:
            return _truths(first.tops == 0, first)
        case Op.DEFINED:
            return _truths(np.array(True), first)
        case Op.SELECT:
            return _where(first.bottoms == 0, _NAN, _where(first.tops != 0, *args[1:]))
        case Op.WEIGHT:
            return _where(first.tops < 0, _NAN, first)
        case Op.SUM | Op.CONTRACT:
            return _folded(_add, reduce(_multiply, args), places(node))
        case Op.MAX:
            return _folded(_larger, first, places(node))
        case Op.EXP | Op.LOG | Op.PRIMITIVE | Op.FINITE | Op.UNUSUAL:
            raise Declined
        case Op.CONSTANT | Op.INPUT | Op.MATCH | Op.GATHER | Op.STACK | Op.SEGMENTS:
            raise AssertionError("this step only moves numbers")
    assert_never(op)
