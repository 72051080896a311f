"""Runs a graph in some kind of number: small steps whole, and large ones a block at a time.

How a step is computed depends on that step alone, so its value never depends on what ran before.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from operator import is_
from typing import Generic, TypeVar, cast

import numpy as np

from rsacheck.base.running.clock import clock
from rsacheck.engines.graph.axes import (
    Array,
    Axis,
    Window,
    cutter,
    gatherer,
    shape_of,
    size_of,
    spreader,
)
from rsacheck.engines.graph.nodes import Declined, Node, Numbers, Op, in_order

BLOCK = 1 << 17  # cells, so that the steps of one block stay in the processor's cache
_BLOCKS_IN_A_PRODUCT = 8
_LARGEST_BLOCK = 1 << 26
_SMALL = 1 << 15  # a step that costs little to keep
_MOST_CELLS_SPARE = 1 << 23  # fresh memory for more would take longer than to compute them again
_OF_MANY_PASSES = {Op.EXP, Op.LOG, Op.POWER, Op.PRIMITIVE}

# Once it has freed a block this large, glibc keeps freed memory and does not ask for fresh pages.
np.empty(30 << 20, np.uint8)

Cells = TypeVar("Cells")


class Runner(ABC, Generic[Cells]):
    """A subclass says what the cells are. It keeps results for as long as there is room."""

    def __init__(self, inputs: Mapping[str, Cells] | None = None) -> None:
        self.inputs = inputs or {}
        self.stored: dict[Node, Cells] = {}
        self._spare: dict[Node, None] = {}  # large results that this run no longer needs
        self._latest: dict[Node, tuple[Window, Cells]] = {}  # the last block of each streamed step

    @abstractmethod
    def convert(self, numbers: Numbers) -> Cells:
        """Converts the plain evaluator's numbers to cells along one axis."""

    @abstractmethod
    def from_truths(self, truths: Array) -> Cells: ...

    @abstractmethod
    def move(self, cells: Cells, change: Callable[[Array], Array]) -> Cells:
        """Rearranges the cells by `change`, which must leave the numbers themselves alone."""

    @abstractmethod
    def join(self, parts: Sequence[Cells], change: Callable[[Sequence[Array]], Array]) -> Cells: ...

    @abstractmethod
    def apply(self, op: Op, node: Node, args: Sequence[Cells]) -> Cells:
        """Computes one operation. The arguments have a place for each axis of the node's space."""

    def run(self, root: Node) -> Cells:
        if root.size > _LARGEST_BLOCK:
            raise Declined
        order = in_order(root, self.stored)
        for arg in (arg for each in order for arg in each.args) if self._spare else ():
            self._spare.pop(arg, None)
        last_uses = _last_uses(order)
        for each in order:
            if not each.is_streamed or each is root:
                self.stored[each] = self._in_blocks(each, {})
                self._latest.clear()
                self._spare |= dict.fromkeys(last_uses.get(each, ()))
                self._free_spare()
        if root.size > _SMALL:
            self._spare[root] = None
        return self.stored[root]

    def _free_spare(self) -> None:
        """Drops the oldest spare results until the rest fit. They can be computed again."""
        while len(self._spare) > 1 and sum(map(self._room_for, self._spare)) > _MOST_CELLS_SPARE:
            del self._spare[oldest := next(iter(self._spare))]
            self.stored.pop(oldest, None)

    def _room_for(self, node: Node) -> int:
        return node.size * max(
            1, len(self.arrays_of(self.stored[node]) if node in self.stored else ())
        )

    def value(self, node: Node, window: Window) -> Cells:
        own = {axis: window[axis] for axis in node.axes if axis in window} if window else window
        if not node.is_streamed:
            whole = self.stored[node] if node in self.stored else self.run(node)
            return self.move(whole, lambda array: array[cutter(node.axes, own)]) if own else whole
        if node not in self._latest or self._latest[node][0] != own:
            self._latest.pop(node, None)
            self._latest[node] = own, self._in_blocks(node, own)
        return self._latest[node][1]

    def _in_blocks(self, node: Node, window: Window) -> Cells:
        clock.check()
        split = (
            _split(node, window) if node.passes or any(arg.passes for arg in node.args) else None
        )
        split = split or _for_accuracy(node, window) or _for_the_cache(node, window)
        if split is None:
            return self.step(node, window)
        axis, ranges = split
        blocks = (self._in_blocks(node, {**window, axis: each}) for each in ranges)
        if axis in node.axes:
            return self._assembled(blocks, node.axes.index(axis), sum(map(len, ranges)))
        result = next(blocks)
        for block in blocks:
            result = self.apply(Op.LARGER if node.op is Op.MAX else Op.ADD, node, (result, block))
        return result

    def _assembled(self, blocks: Iterable[Cells], place: int, length: int) -> Cells:
        """Joins blocks. Their arrays go to their places at once, so memory is not doubled."""
        wholes: list[Array] = []
        views: list[list[Array]] = []  # of each whole, by block
        parts, start = list[Cells](), 0
        for block in blocks:
            arrays = self.arrays_of(block)
            if not parts:
                shapes = ((*e.shape[:place], length, *e.shape[place + 1 :]) for e in arrays)
                wholes = [np.empty(e, a.dtype) for e, a in zip(shapes, arrays, strict=True)]
                views = [[] for _ in wholes]
            if arrays and [e.dtype for e in arrays] == [e.dtype for e in wholes]:
                rows = (*[slice(None)] * place, slice(start, start + arrays[0].shape[place]))
                for whole, own, array in zip(wholes, views, arrays, strict=True):
                    whole[rows] = array
                    own.append(whole[rows])
                placed = iter([own[-1] for own in views])
                block = self.move(block, lambda array: next(placed))  # noqa: B023
            start += arrays[0].shape[place] if arrays else 0
            parts.append(block)

        def joined(arrays: Sequence[Array]) -> Array:
            for whole, own in zip(wholes, views, strict=True):
                if len(own) == len(arrays) and all(map(is_, own, arrays)):
                    return whole
            return np.concatenate(arrays, place)

        return self.join(parts, joined)

    def arrays_of(self, cells: Cells) -> list[Array]:
        """The arrays that `move` changes, in its order. Without them, joining takes more memory."""
        return []

    def step(self, node: Node, window: Window) -> Cells:
        op, detail = node.op, node.detail
        if op is Op.CONSTANT:
            numbers, positions = detail[0], detail[1].within(window).array
            if type(self) not in numbers.converted:
                numbers.converted[type(self)] = self.convert(numbers)
            converted: Cells = numbers.converted[type(self)]
            return self.move(
                converted, lambda array: np.asarray(array.take(positions), array.dtype)
            )
        if op is Op.INPUT:
            return self.move(self.inputs[detail[0]], lambda array: array[cutter(node.axes, window)])
        if op is Op.MATCH:
            left, right = (codes.within(window).over(node.axes) for codes in detail)
            return self.from_truths(np.asarray(left == right))
        if op is Op.GATHER:
            return self._gather(node, window)
        if op is Op.STACK:
            return self._stack(node, window)
        if op is Op.SEGMENTS:
            return self._segments(node, window)
        return self.apply(op, node, [self.spread(arg, node, window) for arg in node.args])

    def spread(self, arg: Node, node: Node, window: Window) -> Cells:
        cells = self.value(arg, window)
        if arg.axes == node.space:
            return cells
        subscript = spreader(arg.axes, node.space)
        return self.move(cells, lambda array: array[subscript])

    def _gather(self, node: Node, window: Window) -> Cells:
        [source], replaced = node.args, dict(node.detail)
        index = tuple((axis, codes.within(window)) for axis, codes in node.detail)
        kept = {axis: part for axis, part in window.items() if axis not in replaced}
        return self.move(self.value(source, kept), gatherer(source.axes, index))

    def _stack(self, node: Node, window: Window) -> Cells:
        axis, place = node.detail, node.axes.index(node.detail)
        shape = shape_of(node.axes, {**window, axis: range(1)})
        parts = [
            self.spread(node.args[i], node, window) for i in window.get(axis, range(axis.size))
        ]
        return self.join(
            parts, lambda arrays: np.concatenate([np.broadcast_to(a, shape) for a in arrays], place)
        )

    def _segments(self, node: Node, window: Window) -> Cells:
        [source], runs = node.args, node.detail
        wanted = window.get(runs.runs, range(runs.runs.size))
        starts, parts = runs.starts[wanted.start : wanted.stop], []
        place = node.axes.index(runs.runs)
        if len(starts):
            lengths = runs.lengths[wanted.start : wanted.stop]
            stop = starts[-1] + lengths[-1]
            entries = self.value(source, {**window, runs.entries: range(starts[0], stop)})
            summed = source.axes.index(runs.entries)
            sums = self.add_runs(node, entries, summed, starts - starts[0], lengths)
            parts.append(self.move(sums, lambda array: np.moveaxis(array, summed, place)))
        if len(starts) < len(wanted):
            shape = shape_of(node.axes, {**window, runs.runs: range(1)})
            parts.append(self.from_truths(np.zeros(shape, bool)))
        return (
            self.join(parts, lambda arrays: np.concatenate(arrays, place))
            if parts[1:]
            else parts[0]
        )

    @abstractmethod
    def add_runs(
        self, node: Node, entries: Cells, place: int, starts: Array, lengths: Array
    ) -> Cells: ...


def places(node: Node) -> tuple[int, ...]:
    """The positions, in a reduction's space, of the axes that it takes away."""
    return tuple(map(node.space.index, node.detail))


def is_left_out(cells: Array, node: Node) -> Array:
    """The cells that a `FINITE` step makes 0, or an `UNUSUAL` one 1."""
    if node.op is Op.FINITE:
        return ~np.isfinite(cells) if node.detail else np.isinf(cells)
    return cast(Array, np.isnan(cells) if node.detail == "nan" else cells == float(node.detail))


def _last_uses(order: Sequence[Node]) -> dict[Node, list[Node]]:
    """For a stored step, the large results that can go once it is computed."""
    reader: dict[Node, tuple[int, Node]] = {}
    for position, each in reversed([*enumerate(order)]):
        own = reader.get(each, (position, each)) if each.is_streamed else (position, each)
        for arg in each.args:
            if arg.size > _SMALL and own[0] > reader.get(arg, (-1,))[0]:
                reader[arg] = own
    uses: dict[Node, list[Node]] = {}
    for each, (_, last) in reader.items():
        if not each.is_streamed:
            uses.setdefault(last, []).append(each)
    return uses


def _cut(whole: range, length: int) -> list[range]:
    return [whole[start : start + length] for start in range(0, len(whole), length)]


def _split(node: Node, window: Window) -> tuple[Axis, list[range]] | None:
    """The axis along which to cut a step into blocks: one that most of the work under it has."""
    extent = max(
        (_extent(each, node, window) for each in (node, *node.args) if each.is_streamed), default=0
    )
    # Each block of a product of two large matrices passes over much of both.
    is_product = node.op is Op.CONTRACT and all(
        BLOCK < e.size < size_of(node.space) for e in node.args
    )
    block = BLOCK * (_BLOCKS_IN_A_PRODUCT if is_product else 1)
    if 2 * extent <= 3 * block:
        return None
    work: Counter[Axis] = Counter()
    pending, seen = [(node, frozenset(node.space))], {node}
    while pending:
        each, reached = pending.pop()
        work.update(dict.fromkeys(reached, each.size))
        hidden = dict(each.detail) if each.op is Op.GATHER else ()
        for arg in each.args:
            if arg.is_streamed and arg not in seen:
                seen.add(arg)
                pending.append((arg, reached.intersection(arg.axes).difference(hidden)))
    lengths = dict(zip(node.space, shape_of(node.space, window), strict=True))
    choices = [axis for axis in node.space if lengths[axis] > 1]
    if node.op is Op.GATHER and node.args[0].is_streamed:
        # Every block would need all of the source, so first cut what they share.
        shared = [
            axis for axis in choices if axis in node.args[0].axes and axis not in dict(node.detail)
        ]
        choices = shared or (choices if math.prod(lengths.values()) > BLOCK else [])
    if not choices:
        if extent > _LARGEST_BLOCK:
            raise Declined
        return None
    axis = max(choices, key=work.__getitem__)
    whole, length = window.get(axis, range(axis.size)), max(1, lengths[axis] * block // extent)
    return axis, _cut(whole, length)


def _for_accuracy(node: Node, window: Window) -> tuple[Axis, list[range]] | None:
    """Cuts a long sum into parts for a smaller error bound, which deep recursion multiplies."""
    if node.op not in (Op.SUM, Op.CONTRACT) or window or node.top is not None:
        return None
    axis = node.detail[-1]
    if axis.size < 256 or node.size > _SMALL or size_of(node.space) < 2 * BLOCK:
        return None
    length = max(2 * math.isqrt(axis.size), axis.size // 64)
    return axis, _cut(range(axis.size), length)


def _for_the_cache(node: Node, window: Window) -> tuple[Axis, list[range]] | None:
    """Cuts a large step of many passes into rows, so that their temporary arrays stay small."""
    if node.op not in _OF_MANY_PASSES or window or node.size < 4 * BLOCK:
        return None
    axis = next(each for each in node.axes if each.size > 1)
    length = max(1, axis.size * BLOCK // node.size)
    return axis, _cut(range(axis.size), length)


def _extent(each: Node, node: Node, window: Window) -> int:
    if each is not node and node.op is Op.GATHER:
        window = {axis: part for axis, part in window.items() if axis not in dict(node.detail)}
    cells = math.prod(shape_of(each.axes, window))
    if each is not node and node.op is Op.SEGMENTS:
        runs = node.detail.runs
        return cells * len(window.get(runs, range(runs.size))) // int(runs.size)
    return cells
