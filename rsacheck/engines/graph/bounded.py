"""Runs a graph with rigorous bounds. Where they cannot tell a sign, exact fractions are tried."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial, reduce
from typing import assert_never

import numpy as np

from rsacheck.engines.graph import bounds, flags, transcendental
from rsacheck.engines.graph.axes import Array, Window
from rsacheck.engines.graph.bounds import ROUNDING, Bounds, absolute, relative, scale_of, settled
from rsacheck.engines.graph.contraction import contract, run_sums, sum_in_pairs
from rsacheck.engines.graph.exact import Exact
from rsacheck.engines.graph.nodes import Declined, Node, Numbers, Op
from rsacheck.engines.graph.running import BLOCK, Runner, is_left_out, places

# For each step that needs its first argument's sign: the share of its size that a radius may be.
_SHARPNESS = {
    **dict.fromkeys((Op.POSITIVE, Op.ZERO), 0.99),
    **dict.fromkeys((Op.RECIPROCAL, Op.SHARE, Op.POWER, Op.LOG, Op.WEIGHT), 2.0**-28),
}
_SMALLEST_PRODUCT = 2.0**-1000
_FEWEST_IN_PAIRS = 256
_FEWEST_USES = 16  # of each cell of a factor, to repay a look at it
_ALIKE_RADII = 64  # radii within this factor give way to the widest. Any factor is sound.


class _Rescaled(Bounds):
    """Bounds just as `scaled` gave them, so that the next step need not call it again."""


class Bounded(Runner[Bounds]):
    def __init__(self, inputs: Mapping[str, Bounds] | None = None) -> None:
        super().__init__(inputs)
        self.exact, self._has_flags = Exact(), False
        self._too_long: set[Node] = set()  # for fractions

    @property
    def cells_kept(self) -> int:
        return sum(each.size for each in self.stored)

    def run(self, root: Node) -> Bounds:
        if not self._has_flags:
            flags.require_flags()
            self._has_flags = True
        try:
            with flags.raising():
                return super().run(root)
        except FloatingPointError:
            raise Declined from None

    def convert(self, numbers: Numbers) -> Bounds:
        return bounds.from_values(numbers.values)

    def from_truths(self, truths: Array) -> Bounds:
        return Bounds(truths.astype(float))

    def move(self, cells: Bounds, change: Callable[[Array], Array]) -> Bounds:
        return type(cells)(*cells.moved(change))

    def join(self, parts: Sequence[Bounds], change: Callable[[Sequence[Array]], Array]) -> Bounds:
        return bounds.joined(parts, change)

    def arrays_of(self, cells: Bounds) -> list[Array]:
        return [each for each in (cells.cells, cells.radius, cells.scale) if each is not None]

    def spread(self, arg: Node, node: Node, window: Window) -> Bounds:
        found = super().spread(arg, node, window)
        sharpness = _SHARPNESS.get(node.op) if arg.rational and arg is node.args[0] else None
        if sharpness and found.doubtful(sharpness) is not None and arg not in self._too_long:
            try:
                tops, bottoms, _ = self.exact.spread(arg, node, window)
                return relative(
                    np.asarray(tops.astype(float) / bottoms.astype(float)), 2 * ROUNDING
                )
            except (Declined, OverflowError):
                self._too_long.add(arg)
        return found

    def apply(self, op: Op, node: Node, args: Sequence[Bounds]) -> Bounds:
        """Applies a step in plain floats, or with scales if those would overflow or underflow."""
        if all(arg.scale is None for arg in args):
            try:
                return _plain(op, node, args)
            except FloatingPointError:
                pass
        args = [Bounds(*each) if type(each) is _Rescaled else bounds.scaled(each) for each in args]
        result = _with_scales(op, node, args)
        result = result if result.scale is None else bounds.unscaled_if_near(result)
        return result if result.scale is None else _Rescaled(*result)

    def add_runs(
        self, node: Node, entries: Bounds, place: int, starts: Array, lengths: Array
    ) -> Bounds:
        scale = None
        if entries.scale is not None:
            entries = bounds.scaled(entries)
            scale = np.maximum.reduceat(scale_of(entries), starts, place)
            entries = bounds.at_scale(entries, scale.repeat(lengths, place))
        add = partial(run_sums, place=place, starts=starts, lengths=lengths)
        return _summed(node, entries, add, int(lengths[-1]))._replace(scale=scale)


def _plain(op: Op, node: Node, args: Sequence[Bounds]) -> Bounds:
    first = args[0]
    match op:
        case Op.ADD:
            return reduce(partial(_add, node), args)
        case Op.MULTIPLY:
            return reduce(partial(_multiply, node), args)
        case Op.GUARD:
            return _guard(node, *args)
        case Op.RECIPROCAL | Op.SHARE:
            signed, error = bounds.with_signs(first)
            cells = 1 / signed
            if not signed.all():
                cells = np.where(signed == 0, 0 if op is Op.SHARE else np.nan, cells)
            return relative(cells, error + ROUNDING)
        case Op.POWER:
            return transcendental.power(first, args[1], partial(_guard, node))
        case Op.EXP:
            return transcendental.exp(first)
        case Op.LOG:
            return transcendental.log(first)
        case Op.PRIMITIVE:
            return transcendental.primitive(node.detail, args)
        case Op.ABS:
            return first._replace(cells=np.asarray(np.abs(first.cells)))
        case Op.LARGER:
            return _largest(args, lambda arrays: reduce(np.maximum, arrays))
        case Op.MAX:
            return _largest(args, lambda arrays: arrays[0].max(places(node)))
        case Op.POSITIVE | Op.ZERO:
            signs, doubtful = np.sign(first.cells), first.doubtful(0.99)
            if node.args[0].sign:
                cells = signs if op is Op.POSITIVE else 1 - signs
            else:
                cells = np.maximum(signs, 0) if op is Op.POSITIVE else 1 - np.abs(signs)
            return Bounds(
                np.asarray(cells if doubtful is None else np.where(doubtful, np.nan, cells))
            )
        case Op.SELECT:
            return _select(*args)
        case Op.WEIGHT:
            first = settled(first)
            if node.args[0].is_weight:
                return first
            fits = (first.cells >= 0) & (first.cells < math.inf)
            return first._replace(cells=np.where(fits, first.cells, np.nan))
        case Op.DEFINED:
            return Bounds(np.where(np.isnan(first.cells), np.nan, 1))
        case Op.FINITE:
            left_out = is_left_out(first.cells, node)
            return first.moved(lambda array: np.where(left_out, 0, array))
        case Op.UNUSUAL:
            return Bounds(np.asarray(is_left_out(first.cells, node), float))
        case Op.SUM:
            count = math.prod(first.cells.shape[place] for place in places(node))
            if count == first.cells.size >= _FEWEST_IN_PAIRS and not node.axes:
                return _summed(node, first, sum_in_pairs, count.bit_length() + 1)
            return _summed(node, first, partial(np.add.reduce, axis=places(node)), count)
        case Op.CONTRACT:
            return _contract(node, *args)
        case Op.CONSTANT | Op.INPUT | Op.MATCH | Op.GATHER | Op.STACK | Op.SEGMENTS:
            raise AssertionError("this step only moves numbers")
    assert_never(op)


def _with_scales(op: Op, node: Node, args: list[Bounds]) -> Bounds:
    first, scale = args[0], scale_of(args[0])
    match op:
        case Op.LARGER | Op.MAX if not node.sign:
            raise Declined  # the largest may be the one that was overstated
        case Op.ADD if len(args) > 2:  # two may cancel, and leave one that was overstated
            return _with_scales(
                op, node, [bounds.scaled(_with_scales(op, node, args[:2])), *args[2:]]
            )
        case Op.ADD | Op.LARGER:
            args, scale = bounds.levelled(args)
        case Op.SUM | Op.MAX:
            scale = scale.max(places(node), keepdims=True)
            args, scale = [bounds.at_scale(first, scale)], scale.squeeze(places(node))
        case Op.MULTIPLY | Op.GUARD:
            scale = np.asarray(reduce(np.add, map(scale_of, args)))
        case Op.RECIPROCAL | Op.SHARE:
            scale = -scale
        case Op.ABS | Op.WEIGHT | Op.FINITE:
            pass
        case Op.UNUSUAL:
            return _plain(op, node, args)
        case Op.SELECT:
            return _select(bounds.unscaled_if_near(first), *args[1:])
        case Op.POSITIVE | Op.ZERO | Op.DEFINED | Op.POWER | Op.EXP | Op.LOG | Op.PRIMITIVE:
            return _plain(op, node, args)
        case Op.CONTRACT:
            return _contract_with_scales(node, *args)
        case Op.CONSTANT | Op.INPUT | Op.MATCH | Op.GATHER | Op.STACK | Op.SEGMENTS:
            raise AssertionError("this step only moves numbers")
        case _:
            assert_never(op)
    return _plain(op, node, args)._replace(scale=np.asarray(scale))


def _add(node: Node, left: Bounds, right: Bounds) -> Bounds:
    cells = np.asarray(left.cells + right.cells)
    if node.top is not None or _is_exact_sum(cells, left, right):
        return Bounds(cells)
    if node.sign and left.radius is None and right.radius is None:
        return relative(cells, max(left.error, right.error) + ROUNDING)
    return absolute(cells, left.radii() + right.radii() + np.abs(cells) * ROUNDING)


def _is_exact_sum(cells: Array, left: Bounds, right: Bounds) -> bool:
    """Whether exact terms were added with no rounding, as in `w + 1/2 - u`.

    Taking the larger term from a rounded sum is itself exact (Dekker, 1971), so it gives back the
    smaller only if the sum is the true one.
    """
    if left.error or right.error or left.radius is not None or right.radius is not None:
        return False
    return bool(((cells - left.cells == right.cells) & (cells - right.cells == left.cells)).all())


def _summed(node: Node, terms: Bounds, add: Callable[[Array], Array], count: int) -> Bounds:
    """Bounds a sum. A term meets fewer than `count` roundings: in any order, the terms' count."""
    cells = np.asarray(add(terms.cells))
    if node.top is not None:
        return Bounds(cells)
    if node.sign and terms.radius is None:
        return relative(cells, terms.error + (count / 2 + 1) * ROUNDING)
    radius = add(terms.radii() + np.abs(terms.cells) * (count * ROUNDING))
    return absolute(cells, radius * (1 + count * ROUNDING))


def _multiply(node: Node, left: Bounds, right: Bounds) -> Bounds:
    cells = np.asarray(left.cells * right.cells)
    if node.top is not None:
        return Bounds(cells)
    if node.is_large and right.radius is None and left.cells.size * _FEWEST_USES <= cells.size:
        left = bounds.relative_if_narrow(left)
    if left.radius is None and right.radius is None:
        return relative(cells, left.error + right.error + ROUNDING)
    left, right = (left, right) if left.radius is None else (right, left)
    if left.radius is None:  # so its part of the radius is a share of the product's size
        share = left.error * (1 + 2 * left.error)
        radius = np.abs(left.cells) * (1 + share) * right.radii()
    else:
        share, radius = 0, (np.abs(left.cells) + left.radius) * right.radii()
        radius = radius + left.radius * np.abs(right.cells)
    if not node.finite or node.op is Op.POWER:  # an infinity takes the other factor's sign
        for doubtful in (left.doubtful(0.99), right.doubtful(0.99)):
            if doubtful is not None:
                cells = np.where(doubtful & np.isinf(cells), np.nan, cells)
    return absolute(cells, radius + np.abs(cells) * (share + ROUNDING))


def _guard(node: Node, left: Bounds, right: Bounds) -> Bounds:
    product = _multiply(node, left, right)
    zero, infinite = left.is_zero(), np.isinf(left.cells)
    zero = zero | (right.is_zero() & infinite) if infinite.any() else zero
    if not zero.any():
        return product
    if product.radius is not None:
        return product.moved(lambda array: np.where(zero, 0, array))
    np.copyto(product.cells, 0, where=zero)  # they were just computed, so nothing shares them
    return product


def _largest(args: Sequence[Bounds], largest: Callable[[Sequence[Array]], Array]) -> Bounds:
    cells = np.asarray(largest([arg.cells for arg in args]))
    if all(arg.radius is None for arg in args):
        return Bounds(cells, max(arg.error for arg in args))
    return absolute(cells, largest([np.where(np.isinf(a.cells), 0, a.radii()) for a in args]))


def _select(condition: Bounds, then: Bounds, otherwise: Bounds) -> Bounds:
    holds, unknown = condition.cells == 1, np.isnan(condition.cells)
    chosen = bounds.joined((then, otherwise), lambda arrays: np.where(holds, *arrays))
    return (
        chosen._replace(cells=np.where(unknown, np.nan, chosen.cells)) if unknown.any() else chosen
    )


def _contract(node: Node, left: Bounds, right: Bounds) -> Bounds:
    where = places(node)
    count = math.prod(max(left.cells.shape[p], right.cells.shape[p]) for p in where) + 1

    def summed(one: Array, other: Array, is_whole: bool = False) -> Array:
        """Contracts two arrays, checking for underflow and overflow, which a BLAS may not."""
        if not is_whole and _smallest(one) * _smallest(other) < _SMALLEST_PRODUCT:
            raise FloatingPointError
        result = contract(one, other, where)
        if np.isinf(result).any():
            raise FloatingPointError
        return result

    cells = summed(left.cells, right.cells, any(arg.top is not None for arg in node.args))
    if node.top is not None:
        return Bounds(cells)
    if all(arg.sign for arg in node.args) and left.radius is None and right.radius is None:
        return relative(cells, left.error + right.error + (count / 2 + 1) * ROUNDING)
    if left.radius is not None:
        left, right = right, left
    size = np.abs(left.cells)
    if left.radius is None:
        share = left.error * (1 + 2 * left.error) * bounds.SLACK
        # Terms of one sign total their sizes, so no second product of matrices is needed.
        is_costly = cells.size * count >= _FEWEST_USES * size.size and not node.rational
        is_whole = math.prod(size.shape[p] for p in where) == count - 1
        widest = _widest_alike(right, where) if is_costly and is_whole else None
        if widest is not None and left.cells.min() >= 0:
            totals = size.sum(where, keepdims=True) * (widest * (1 + share))
            radius = totals.squeeze(where) + np.abs(cells) * (share + count * ROUNDING)
        else:
            radius = summed(
                size, right.radii() * (1 + share) + np.abs(right.cells) * (share + count * ROUNDING)
            )
    else:
        radius = summed(size + left.radius, right.radii())
        radius = radius + summed(left.radius + size * (count * ROUNDING), np.abs(right.cells))
    return absolute(cells, radius * (1 + count * ROUNDING))


def _widest_alike(factor: Bounds, where: tuple[int, ...]) -> Array | None:
    """The widest radius in each sum, if no cell is positive and the radii are of one magnitude."""
    if factor.radius is None or not factor.cells.max() <= 0:
        return None
    widest: Array = factor.radius.max(where, keepdims=True)
    return widest if widest.max() <= _ALIKE_RADII * _smallest(factor.radius) else None


def _smallest(cells: Array) -> float:
    """The least size other than 0. Floats of one sign are in the order of their bits."""
    bits = np.asarray(np.abs(cells)).reshape(-1).view(np.uint64) - np.uint64(1)
    least = bits.min(keepdims=True) + np.uint64(1)
    return float(least.view(np.float64)[0]) or 1.0


def _contract_with_scales(node: Node, left: Bounds, right: Bounds) -> Bounds:
    shape = tuple(map(max, left.cells.shape, right.cells.shape))
    if math.prod(shape) <= 4 * BLOCK:
        product = _with_scales(Op.MULTIPLY, node, [left, right])
        return _with_scales(Op.SUM, node, [bounds.scaled(product)])
    place = max(
        range(len(shape)),
        key=lambda each: (each not in places(node) and shape[each] > 1, shape[each]),
    )

    def half(cells: Bounds, which: int) -> Bounds:
        cut = cells.cells.shape[place] > 1
        return cells.moved(lambda array: np.array_split(array, 2, place)[which]) if cut else cells

    halves = [_contract_with_scales(node, half(left, i), half(right, i)) for i in (0, 1)]
    if place in places(node):
        return _with_scales(Op.ADD, node, [*map(bounds.scaled, halves)])
    kept = node.axes.index(node.space[place])
    return bounds.joined(halves, lambda arrays: np.concatenate(arrays, kept))
