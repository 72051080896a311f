"""Runs a graph in plain floats, for speed. Nothing is proved with these."""

from __future__ import annotations

from collections.abc import Callable, Container, Hashable, Mapping, Sequence
from contextlib import suppress
from functools import partial, reduce
from operator import add, itemgetter, mul
from typing import Any, assert_never, cast

import numpy as np

from rsacheck.arithmetic.kernels import QUICK
from rsacheck.arithmetic.primitive import Primitive
from rsacheck.engines.graph.axes import Array, Axes, gatherer, shape_of, size_of, spreader
from rsacheck.engines.graph.bounded import Bounded
from rsacheck.engines.graph.bounds import Bounds
from rsacheck.engines.graph.contraction import SMALLEST_FOR_BLAS, contract, run_sums
from rsacheck.engines.graph.flags import raising, require_flags
from rsacheck.engines.graph.nodes import Node, Numbers, Op, Sign, in_order
from rsacheck.engines.graph.running import Runner, is_left_out, places

_FEWEST_FOR_EINSUM, _MOST_FOR_EINSUM = 2_000, 100_000
_FEWEST_IN_A_ROW = 200


def operation(op: Op, node: Node) -> Callable[..., Array]:
    """Machine code is written from these too, so one that goes cell by cell makes no array."""
    match op:
        case Op.ADD | Op.MULTIPLY | Op.LARGER:
            pair: Any = {Op.ADD: add, Op.MULTIPLY: mul, Op.LARGER: np.maximum}[op]
            return pair if len(node.args) <= 2 else lambda *args: reduce(pair, args)
        case Op.GUARD:
            return lambda a, b: np.where((a == 0) | ((b == 0) & np.isinf(a)), 0, a * b)
        case Op.RECIPROCAL | Op.SHARE if node.args[0].sign is Sign.POSITIVE:
            return np.reciprocal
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
            is_known = node.detail or node.args[0].is_weight
            return _itself if is_known else lambda x: x + 0 * np.sqrt(x)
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
            if _FEWEST_FOR_EINSUM <= size_of(node.space) < _MOST_FOR_EINSUM:
                return _by_einsum(node)
            if size_of(node.space) < SMALLEST_FOR_BLAS:
                return lambda a, b: np.add.reduce(a * b, where)
            return partial(contract, places=where)
        case Op.CONSTANT | Op.INPUT | Op.MATCH | Op.GATHER | Op.STACK | Op.SEGMENTS:
            raise AssertionError("this step only moves numbers")
    assert_never(op)


def _itself(cells: Array) -> Array:
    return cells


def _by_einsum(node: Node) -> Callable[..., Array]:
    """It never lays the product out, and at this size a matrix product would gain nothing."""
    every, kept = [*range(len(node.space))], [*map(node.space.index, node.axes)]
    return lambda a, b: np.einsum(a, every, b, every, kept)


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
    return cast(Array, result + 0 * (result + np.sqrt(base) + exponent))


def _midpoints(bounds: Bounds) -> Array:
    if bounds.scale is None:
        return bounds.cells
    return np.asarray(np.ldexp(bounds.cells, np.clip(bounds.scale, -3000, 3000).astype(np.int32)))


def in_plain_floats(bounds: Bounds) -> Array | None:
    """The midpoints, unless one is too large or too small for a float."""
    with np.errstate(all="ignore"):
        found = _midpoints(bounds)
    if bounds.scale is None:
        return found
    sizes = np.abs(found[np.isfinite(bounds.cells) & (bounds.cells != 0)])
    return found if ((sizes > 1e-300) & (sizes < 1e300)).all() else None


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
        return np.asarray(operation(op, node)(*args))

    def add_runs(
        self, node: Node, entries: Array, place: int, starts: Array, lengths: Array
    ) -> Array:
        return run_sums(entries, place, starts, lengths)


class StraightLine:
    """The steps that depend on an input, with all that can be decided once decided."""

    def __init__(self, roots: Sequence[Node], fixed: Callable[[Node], Array]) -> None:
        self._fixed, self._start = fixed, list[Any]()
        self._steps: list[tuple[Callable[..., Any], int, int | None, int, list[int]]] = []
        self._last_read: dict[int, int] = {}  # by slot, the number of a step
        self._inputs: dict[str, int] = {}
        self._large, self._is_large = set[int](), False
        self._slots: dict[Hashable, int] = {}
        for root in roots:
            for each in in_order(root, cast(Container[Node], self._slots)):
                if each.varies:
                    self._is_large = size_of(each.space) > _FEWEST_FOR_EINSUM
                    self._slots[each] = self._add(each)
            self._slot(root)
        self._roots = [self._slots[each] for each in roots]
        # Memory that is freed early is used again while it is still in the cache.
        kept = {-1, *self._roots}
        for slot, step in self._last_read.items():
            if slot not in kept and self._start[slot] is None and slot in self._large:
                self._steps[step][-1].append(slot)

    def _then(self, function: Callable[..., Any], first: int, second: int | None = None) -> int:
        self._last_read |= {each: len(self._steps) for each in (first, second) if each is not None}
        self._steps.append((function, first, second, slot := self._holding(None), []))
        self._large.update([slot] if self._is_large else ())
        return slot

    def _holding(self, cells: Any) -> int:
        self._start.append(cells)
        return len(self._start) - 1

    def _slot(self, node: Node, space: Axes | None = None) -> int:
        """Where a step's cells are, with a place for each axis of the space if one is given."""
        key = node if space is None or space == node.axes else (node, space)
        if key not in self._slots:
            subscript = () if key is node else spreader(node.axes, space)
            if node.varies:
                self._slots[key] = self._then(itemgetter(subscript), self._slots[node])
            else:
                self._slots[key] = self._holding(self._fixed(node)[subscript])
        return self._slots[key]

    def _add(self, node: Node) -> int:
        op = node.op
        if op is Op.INPUT:
            return self._inputs.setdefault(node.detail[0], self._holding(None))
        source = self._slot(node.args[0])
        if op is Op.GATHER:
            return self._then(gatherer(node.args[0].axes, node.detail), source)
        if op is Op.SEGMENTS:
            return self._then(_segmenter(node), source)
        compute = _stacker(node) if op is Op.STACK else operation(op, node)
        if compute is _itself:
            return source
        args = []
        for arg in node.args:  # NumPy lines up the last axes by itself
            lines_up = node.space[len(node.space) - len(arg.axes) :] == arg.axes
            args.append(self._slot(arg, None if lines_up and op is not Op.CONTRACT else node.space))
        if len(args) <= 2:
            return self._then(compute, *args)
        if op in (Op.ADD, Op.MULTIPLY):
            return reduce(partial(self._then, add if op is Op.ADD else mul), args)
        self._last_read |= dict.fromkeys(args, len(self._steps))
        return self._then(lambda slots: compute(*map(slots.__getitem__, args)), -1)

    def run(self, inputs: Mapping[str, Array]) -> list[Any]:
        """The cells of each root."""
        slots = [*self._start, None]
        slots[-1] = slots
        for name, slot in self._inputs.items():
            slots[slot] = inputs[name]
        for function, first, second, out, spent in self._steps:
            if second is None:
                slots[out] = function(slots[first])
            else:
                slots[out] = function(slots[first], slots[second])
            for slot in spent:
                slots[slot] = None
        slots[-1] = None  # a circle would keep the arrays until the collector came
        return [slots[each] for each in self._roots]


def _segmenter(node: Node) -> Callable[[Array], Array]:
    runs, shape = node.detail, shape_of(node.axes)
    place, own = node.args[0].axes.index(runs.entries), node.axes.index(runs.runs)
    filled: Any = (*[slice(None)] * place, slice(-1))

    are_few = size_of(node.args[0].axes[place + 1 :]) >= _FEWEST_IN_A_ROW

    def summed(entries: Array) -> Array:
        found = np.zeros(shape)
        view = found if own == place else np.moveaxis(found, own, place)
        if are_few:  # across the rows of an array, `reduceat` is many times slower
            for run, (start, length) in enumerate(zip(runs.starts, runs.lengths, strict=True)):
                rows = entries[(*filled[:-1], slice(start, start + length))]
                np.add.reduce(rows, place, out=view[(*filled[:-1], run)])
        else:
            np.add.reduceat(entries, runs.starts, place, out=view[filled])
        return found

    return summed


class FloatProgram:
    """A graph to be run again and again. What depends on no input is worked out once, and exactly
    where a tie needs it."""

    def __init__(self, root: Node, is_lenient: bool = False) -> None:
        """Bounds give up on a difference that cancels. A lenient program then trusts floats."""
        require_flags()
        self._is_lenient = is_lenient
        self.root, order = root, in_order(root)
        bounded = Bounded()
        pending = [arg for each in order if each.varies for arg in each.args] or [root]
        self.fixed: dict[Node, Bounds] = {}
        for each in pending:
            if each.is_streamed:
                pending += () if each.varies else each.args
            elif not each.varies and each not in self.fixed:
                self.fixed[each] = bounded.run(each)
        plain = {each: in_plain_floats(bounds) for each, bounds in self.fixed.items()}
        self.fits = all(each is not None for each in plain.values())
        self.floats = {e: self.fixed[e].cells if x is None else x for e, x in plain.items()}
        is_streamed = any(each.is_streamed for each in order)
        self.line = None if is_streamed else StraightLine([root], self.floats.__getitem__)

    def every_step(self, inputs: Mapping[str, Array]) -> Callable[[Node], Array]:
        """Gives any step's cells, with the right signs though perhaps not the right scales."""
        with suppress(FloatingPointError), raising():
            if self.fits and (runner := self._in_floats(inputs)).run(self.root) is not None:
                return runner.run
        wide = Bounded({name: Bounds(cells) for name, cells in inputs.items()})
        if self.fits and self._is_lenient and np.isnan(wide.run(self.root).cells).any():
            return self._in_floats(inputs).run
        return lambda node: wide.run(node).cells

    def _in_floats(self, inputs: Mapping[str, Array]) -> _Floats:
        runner = _Floats(inputs)
        runner.stored = self.floats.copy()
        return runner

    def run(self, inputs: Mapping[str, Array]) -> Array:
        if self.fits:
            with suppress(FloatingPointError), raising():
                if self.line:
                    return np.asarray(self.line.run(inputs)[0])
                return self._in_floats(inputs).run(self.root)
        wide = Bounded({name: Bounds(cells) for name, cells in inputs.items()})
        wide.stored = self.fixed.copy()
        with np.errstate(all="ignore"):
            found = _midpoints(wide.run(self.root))
            if not (self.fits and self._is_lenient and np.isnan(found).any()):
                return found
            plain = self._in_floats(inputs).run(self.root)
            return np.where(np.isnan(found) & np.isfinite(plain), plain, found)
