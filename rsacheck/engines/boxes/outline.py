"""A graph as steps on single numbers. Cells that are computed alike, as in two trials, are one."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from operator import itemgetter
from typing import Any, Final, NamedTuple

import numpy as np
from flint import arb, fmpq

from rsacheck.base.running.clock import clock
from rsacheck.base.values.kinds import RATIONAL, Value
from rsacheck.engines.graph.axes import (
    Array,
    Axes,
    Codes,
    combined,
    distinct,
    shape_of,
    size_of,
)
from rsacheck.engines.graph.bounded import Bounded
from rsacheck.engines.graph.bounds import to_number
from rsacheck.engines.graph.constants import UNDEFINED
from rsacheck.engines.graph.nodes import REDUCTIONS, Declined, Node, Op, in_order
from rsacheck.engines.graph.running import places

_MOST_CELLS = 100_000_000
_LARGEST_STEP = 1 << 24
_MOST_STEPS = 1_000_000
_LARGEST_OUTLINED_CONSTANT = 20_000
_LONGEST_BY_COLUMNS = 24

ZERO: Final = 0
ONE: Final = 1
NO_VALUE: Final = 2


class ScalarStep(NamedTuple):
    op: Op
    args: tuple[int, ...]  # the places of earlier steps
    detail: Any = None  # a constant's value, if it is known; an input's name; or a `Primitive`


class _Cells(NamedTuple):
    steps: Array
    codes: Codes  # into those


class Outline:
    def __init__(self, bounded: Bounded) -> None:
        self.bounded = bounded
        self.steps: list[ScalarStep] = []
        self._places: dict[Hashable, int] = {}
        self._done: dict[Node, _Cells] = {}
        for value in (0, 1):
            self._number(value)
        self._add(ScalarStep(Op.CONSTANT, ()), UNDEFINED)

    def place_of(self, root: Node) -> int:
        """Outlines a node that has no axes, and returns the place of its step."""
        pending, seen = [root], {root}
        for each in pending:
            if each.varies or _is_small_and_irrational(each):
                pending += (arg for arg in dict.fromkeys(each.args) if arg not in seen)
                seen.update(each.args)
            elif each not in self._done:
                self._done[each] = self._computed(each)
        order = in_order(root, self._done)
        sizes = [size_of(each.space) for each in order]
        if sum(sizes) > _MOST_CELLS or max(sizes, default=0) > _LARGEST_STEP:
            raise Declined
        for each in order:
            clock.check()
            self._done[each] = self._step(each)
        return int(self._laid_out(root, ()))

    def needed(self, roots: Sequence[int]) -> list[int]:
        """The places of the steps that the roots need, in ascending order."""
        found = set(roots)
        for place in range(max(roots), -1, -1):
            if place in found:
                found.update(self.steps[place].args)
        return sorted(found)

    def _add(self, step: ScalarStep, key: Hashable) -> int:
        place = self._places.setdefault(key, len(self.steps))
        if place == len(self.steps):
            if place > _MOST_STEPS:
                raise Declined
            self.steps.append(step)
        return place

    def _number(self, value: Value | None) -> int:
        if isinstance(value, RATIONAL):
            exact = fmpq(+value)
            return self._add(ScalarStep(Op.CONSTANT, (), exact), (int(exact.p), int(exact.q)))
        # Equal balls need not be equal numbers.
        known = value if isinstance(value, float | arb) else None
        return self._add(
            ScalarStep(Op.CONSTANT, (), known), object() if isinstance(known, arb) else known
        )

    def _applied(self, op: Op, *args: int, detail: Any = None) -> int:
        if op is Op.ADD or op is Op.MULTIPLY:
            neutral = ZERO if op is Op.ADD else ONE
            args = tuple(sorted(each for each in args if each != neutral))
            if len(args) < 2:
                return args[0] if args else neutral
        elif op is Op.GUARD and args[0] <= ONE:
            return args[1] if args[0] else ZERO
        elif op is Op.SELECT and args[0] <= ONE:
            return args[2 - args[0]]
        return self._add(step := ScalarStep(op, args, detail), step)

    def _computed(self, node: Node) -> _Cells:
        """Evaluates a node that reads no input, and makes each of its cells a constant."""
        if node.size > _LARGEST_STEP:
            raise Declined
        if node is UNDEFINED:
            return _numbered((), np.array(NO_VALUE))
        if node.op is Op.CONSTANT and not any(isinstance(v, arb) for v in node.detail[0].values):
            numbers, codes = node.detail
            used, codes = distinct(codes, len(numbers.values))
            return _Cells(np.array([self._number(numbers.values[i]) for i in used.tolist()]), codes)
        if node.op is Op.CONSTANT:
            values, codes = node.detail[0].values, node.detail[1].array
            found = [self._number(values[code]) for code in codes.ravel().tolist()]
            return _numbered(node.axes, np.array(found).reshape(codes.shape))
        if node.rational:
            with suppress(Declined):
                parts = [_numbered(node.axes, each) for each in self.bounded.exact.run(node)[:2]]
                return _each(lambda p, q: self._number(fmpq(p, q) if q else None), parts)
        bounds, is_whole = self.bounded.run(node), node.top is not None
        cells = (bounds.moved(itemgetter((*at, ...))) for at in np.ndindex(bounds.cells.shape))
        found = [self._number(to_number(each, is_whole)) for each in cells]
        return _numbered(node.axes, np.array(found).reshape(bounds.cells.shape))

    def _laid_out(self, node: Node, space: Axes) -> Array:
        steps, codes = self._done[node]
        return np.asarray(steps[codes.over(space)])

    def _step(self, node: Node) -> _Cells:
        op, detail = node.op, node.detail
        args = [self._done[arg] for arg in node.args]
        if op is Op.INPUT:
            step = ScalarStep(op, (), detail[0])
            return _numbered((), np.array(self._add(step, step)))
        if op is Op.GATHER:
            return _Cells(args[0].steps, args[0].codes.gathered(detail))
        if op is Op.SEGMENTS:
            return self._segments(node)
        if op is Op.STACK:
            shape = shape_of(node.axes, {detail: range(1)})
            parts = [np.broadcast_to(self._laid_out(arg, node.axes), shape) for arg in node.args]
            return _numbered(node.axes, np.concatenate(parts, node.axes.index(detail)))
        if op not in REDUCTIONS:
            return _each(lambda *each: self._applied(op, *each, detail=detail), args)
        terms = _each(lambda *each: self._applied(Op.MULTIPLY, *each), args)
        rows = np.moveaxis(terms.codes.array, places(node), range(-len(detail), 0))
        rows = np.sort(rows.reshape(*shape_of(node.axes), -1))
        op = Op.LARGER if op is Op.MAX else Op.ADD
        if rows.shape[-1] <= min(_LONGEST_BY_COLUMNS, node.size):
            columns = [
                _Cells(terms.steps, Codes(node.axes, each)) for each in np.moveaxis(rows, -1, 0)
            ]
            return _each(lambda *each: self._applied(op, *each), columns)
        found = [
            self._applied(op, *row) for row in terms.steps[rows].reshape(node.size, -1).tolist()
        ]
        return _numbered(node.axes, np.array(found).reshape(shape_of(node.axes)))

    def _segments(self, node: Node) -> _Cells:
        [source], runs = node.args, node.detail
        entries = np.moveaxis(
            self._laid_out(source, source.axes), source.axes.index(runs.entries), -1
        )
        parts = [slice(a, a + n) for a, n in zip(runs.starts, runs.lengths, strict=True)]
        sums = [
            [self._applied(Op.ADD, *row[part]) for part in (*parts, slice(0))]
            for row in entries.reshape(-1, runs.entries.size).tolist()
        ]
        found = np.array(sums).reshape(*entries.shape[:-1], -1)
        return _numbered(node.axes, np.moveaxis(found, -1, node.axes.index(runs.runs)))


def _numbered(axes: Axes, steps: Array) -> _Cells:
    used, codes = np.unique(steps, return_inverse=True)
    return _Cells(used, Codes(axes, np.broadcast_to(codes.reshape(steps.shape), shape_of(axes))))


def _each(function: Callable[..., int], parts: Sequence[_Cells]) -> _Cells:
    """Applies a function cell by cell, calling it once for each combination that occurs."""
    found, codes = combined([(each.codes, len(each.steps)) for each in parts])
    columns = (each.steps[at].tolist() for each, at in zip(parts, found, strict=True))
    used, table = np.unique([*map(function, *columns)], return_inverse=True)
    return _Cells(used, codes.mapped(table))


def _is_small_and_irrational(node: Node) -> bool:
    """Whether to outline this constant, since its bounds would not show which cells are equal."""
    if node.rational or node.op is Op.CONSTANT:
        return False
    steps = (each for each in in_order(node) if not each.rational)
    return all(size_of(each.space) <= _LARGEST_OUTLINED_CONSTANT for each in steps)
