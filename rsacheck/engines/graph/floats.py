"""Runs a graph in plain floats, for speed. Nothing is proved with these."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial, reduce
from operator import itemgetter
from typing import Any, assert_never

import numpy as np

from rsacheck.arithmetic.kernels import QUICK
from rsacheck.arithmetic.primitive import Primitive
from rsacheck.engines.graph.axes import Array, gatherer, shape_of, size_of, spreader
from rsacheck.engines.graph.bounded import Bounded
from rsacheck.engines.graph.bounds import Bounds
from rsacheck.engines.graph.contraction import SMALLEST_FOR_BLAS, contract, run_sums
from rsacheck.engines.graph.flags import raising, require_flags
from rsacheck.engines.graph.nodes import Node, Numbers, Op, in_order
from rsacheck.engines.graph.running import Runner, is_left_out, places


def _operation(op: Op, node: Node) -> Callable[..., Array]:
    match op:
        case Op.ADD | Op.MULTIPLY | Op.LARGER:
            pair = {Op.ADD: np.add, Op.MULTIPLY: np.multiply, Op.LARGER: np.maximum}[op]
            return pair if len(node.args) <= 2 else lambda *args: reduce(pair, args)
        case Op.GUARD:
            return lambda a, b: np.where((a == 0) | ((b == 0) & np.isinf(a)), 0, a * b)
        case Op.RECIPROCAL | Op.SHARE:
            at_zero = 0 if op is Op.SHARE else np.nan
            return lambda x: np.where(x, 1 / x, at_zero)
        case Op.POWER:
            return _power
        case Op.EXP:
            return (
                np.exp if node.args[0].finite else lambda x: np.exp(np.where(x < np.inf, x, np.nan))
            )
        case Op.LOG:
            return np.log
        case Op.ABS:
            return np.abs
        case Op.PRIMITIVE:
            return partial(_primitive, node.detail)
        case Op.POSITIVE:
            return lambda x: np.heaviside(x, 0)
        case Op.ZERO:
            return lambda x: 1 - np.abs(np.sign(x))
        case Op.SELECT:
            if node.args[0].risk:
                return lambda holds, a, b: np.where(holds, a, b) + 0 * holds
            return np.where
        case Op.WEIGHT:
            return np.asarray if node.args[0].is_weight else lambda x: x + 0 * np.sqrt(x)
        case Op.DEFINED:
            return lambda x: np.where(np.isnan(x), np.nan, 1)
        case Op.FINITE:
            return lambda x: np.where(is_left_out(x, node), 0, x)
        case Op.UNUSUAL:
            return lambda x: 1.0 * is_left_out(x, node)
        case Op.SUM | Op.MAX:
            return partial((np.add if op is Op.SUM else np.maximum).reduce, axis=places(node))
        case Op.CONTRACT:
            where = places(node)
            if size_of(node.space) < SMALLEST_FOR_BLAS:
                return lambda a, b: np.add.reduce(a * b, where)
            return partial(contract, places=where)
        case Op.CONSTANT | Op.INPUT | Op.MATCH | Op.GATHER | Op.STACK | Op.SEGMENTS:
            raise AssertionError("this step only moves numbers")
    assert_never(op)


def _stacker(node: Node) -> Callable[..., Array]:
    shape, before = shape_of(node.axes), (slice(None),) * node.axes.index(node.detail)
    subscripts = [(*before, slice(place, place + 1)) for place in range(node.detail.size)]

    def stacked(*parts: Array) -> Array:
        cells = np.empty(shape)
        for subscript, part in zip(subscripts, parts, strict=True):
            cells[subscript] = part
        return cells

    return stacked


def _primitive(primitive: Primitive, *args: Array) -> Array:
    with np.errstate(all="ignore"):  # in terms that are left out, or too small to matter
        return primitive.floats(QUICK, *map(np.asarray, args))


def _power(base: Array, exponent: Array) -> Array:
    """A power that, unlike NumPy's, is NaN for a negative base, an infinite result or NaN."""
    result = np.power(base, exponent)
    return np.asarray(result + 0 * (result + np.sqrt(base) + exponent))


def _midpoints(bounds: Bounds) -> Array:
    if bounds.scale is None:
        return bounds.cells
    return np.asarray(np.ldexp(bounds.cells, np.clip(bounds.scale, -3000, 3000).astype(np.int32)))


class _Floats(Runner[Array]):
    def convert(self, numbers: Numbers) -> Array:
        return _midpoints(Bounded().convert(numbers))

    def from_truths(self, truths: Array) -> Array:
        return truths.astype(float)

    def move(self, cells: Array, change: Callable[[Array], Array]) -> Array:
        return change(cells)

    def join(self, parts: Sequence[Array], change: Callable[[Sequence[Array]], Array]) -> Array:
        return change(parts)

    def apply(self, op: Op, node: Node, args: Sequence[Array]) -> Array:
        return _operation(op, node)(*args)

    def add_runs(
        self, node: Node, entries: Array, place: int, starts: Array, lengths: Array
    ) -> Array:
        return run_sums(entries, place, starts, lengths)


class FloatProgram:
    """A graph to be run again and again. What depends on no input is worked out once, and exactly
    where a tie needs it."""

    def __init__(self, root: Node) -> None:
        require_flags()
        self.root, order = root, in_order(root)
        self.varying = [each for each in order if each.varies]
        bounded, pending = Bounded(), [arg for each in self.varying for arg in each.args] or [root]
        self.fixed: dict[Node, Bounds] = {}
        for each in pending:
            if each.is_streamed:
                pending += () if each.varies else each.args
            elif not each.varies and each not in self.fixed:
                self.fixed[each] = bounded.run(each)
        self.fits = all(each.scale is None for each in self.fixed.values())
        self.floats = {each: bounds.cells for each, bounds in self.fixed.items()}
        self.steps = (
            []
            if any(each.is_streamed for each in order)
            else [(each, self._prepared(each)) for each in self.varying]
        )

    def _prepared(self, node: Node) -> Callable[[_Floats], Array]:
        """Decides once how to compute a step, since deciding takes longer than a small step."""
        if node.op is Op.GATHER:
            take, source = gatherer(node.args[0].axes, node.detail), node.args[0]
            return lambda runner: take(runner.stored[source])
        if node.op is Op.INPUT:
            return lambda runner: runner.inputs[node.detail[0]]
        if node.op is Op.SEGMENTS:
            return lambda runner: runner.step(node, {})
        operation = _stacker(node) if node.op is Op.STACK else _operation(node.op, node)
        first, *others = (self._reader(arg, node) for arg in node.args)
        if not others:
            return lambda runner: operation(first(runner.stored))
        return lambda r: operation(first(r.stored), *[read(r.stored) for read in others])

    def _reader(self, arg: Node, node: Node) -> Callable[[Mapping[Node, Array]], Any]:
        subscript = spreader(arg.axes, node.space)
        if not arg.varies:
            cells = self.floats[arg][subscript]
            return lambda stored: cells
        lines_up = node.space[len(node.space) - len(arg.axes) :] == arg.axes
        if lines_up and node.op is not Op.CONTRACT:
            return itemgetter(arg)
        return lambda stored: stored[arg][subscript]

    def run(self, inputs: Mapping[str, Array]) -> Array:
        if self.fits:
            runner = _Floats(inputs)
            stored = runner.stored = self.floats.copy()
            try:
                with raising():
                    for each, compute in self.steps:
                        stored[each] = compute(runner)
                    return stored[self.root] if self.root in stored else runner.run(self.root)
            except FloatingPointError:
                pass
        wide = Bounded({name: Bounds(cells) for name, cells in inputs.items()})
        wide.stored = self.fixed.copy()
        with np.errstate(all="ignore"):
            return _midpoints(wide.run(self.root))
