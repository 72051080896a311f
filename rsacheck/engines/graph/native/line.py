"""Writes the steps of a graph as loops. A step that is read once is never laid out."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from itertools import groupby
from operator import mul
from typing import Any

import numpy as np

from rsacheck.arithmetic.kernels import QUICK
from rsacheck.base.running.clock import clock
from rsacheck.engines.graph.axes import (
    Array,
    Axes,
    Axis,
    Codes,
    shape_of,
    size_of,
    spreader,
    without,
)
from rsacheck.engines.graph.floats import operation
from rsacheck.engines.graph.native.machine import Module, Position, loop
from rsacheck.engines.graph.native.stand_ins import FLOAT, WHOLE, StandIn
from rsacheck.engines.graph.nodes import REDUCTIONS, Node, Op, Runs, in_order

_LAID_OUT = REDUCTIONS | {Op.INPUT, Op.SEGMENTS, Op.STACK}
_MAY_STRAY = {Op.MULTIPLY, Op.GUARD, Op.RECIPROCAL, Op.SHARE, Op.EXP, Op.POWER}
_FARTHEST = 1e290
_DEEPEST = 20  # steps inside one another, each of which takes a few of Python's frames
_MOST_IN_A_FUNCTION = 50  # steps; LLVM's time grows faster than a function's length
_FEWEST_FOR_BLAS, _FEWEST_USES_FOR_BLAS = 50_000, 12


def _suits_blas(step: Node) -> bool:
    """Whether it is a large product of matrices."""
    work, largest = size_of(step.space), max(each.size for each in (step, *step.args))
    return step.op is Op.CONTRACT and work >= max(_FEWEST_FOR_BLAS, _FEWEST_USES_FOR_BLAS * largest)


def _formula(step: Node) -> Callable[..., Any]:
    if step.op is Op.PRIMITIVE:
        return lambda *args: step.detail.floats(QUICK, *args)
    return operation(step.op, step)


def _needs_numpy(step: Node) -> bool:
    if step.op is not Op.PRIMITIVE:
        return _suits_blas(step)
    try:
        _formula(step)(*[StandIn(Module().function(), FLOAT(0))] * len(step.args))
    except (TypeError, AttributeError):  # its formula is not cell by cell
        return True
    return False


def _reads(step: Node, arg: Node) -> int:
    """How often the step reads a cell of the argument, in all."""
    if step.op is Op.STACK:
        return size_of(without(step.axes, (step.detail,)))
    return arg.size if step.op is Op.SEGMENTS else size_of(step.space)


class NativeLine:
    """A `StraightLine` in machine code. A run overwrites the cells that the last one gave."""

    def __init__(
        self, roots: Sequence[Node], fixed: Callable[[Node], Array], is_wary: bool = False
    ) -> None:
        """A wary one raises `FloatingPointError` on nearing either end of the floats."""
        self._is_wary, self._strays = is_wary, np.zeros(())
        self._fixed, self._module, self._places = fixed, Module(), cache(_places)
        known: dict[Node, None] = {}
        for root in roots:
            known |= dict.fromkeys(in_order(root, known))
        steps = [each for each in known if each.varies]
        by_numpy = set(filter(_needs_numpy, steps))
        self._arrays = {e: np.zeros(shape_of(e.axes)) for e in _laid_out(steps, roots, by_numpy)}
        self._inputs = [(e.detail[0], self._arrays[e]) for e in steps if e.op is Op.INPUT]
        self._roots = [*map(self._array, roots)]
        parts: list[Any] = []
        due = [each for each in steps if each in self._arrays and each.op is not Op.INPUT]
        for (is_by_numpy, _), group in groupby(
            enumerate(due), lambda pair: (pair[1] in by_numpy, pair[0] // _MOST_IN_A_FUNCTION)
        ):
            own = [step for _, step in group]
            parts += map(self._in_numpy, own) if is_by_numpy else [self._function(own)]
        self._module.compile()
        self._parts = [each if callable(each) else self._module.compiled(each) for each in parts]

    def run(self, inputs: Mapping[str, Array]) -> list[Any]:
        for name, cells in self._inputs:
            cells[...] = inputs[name]
        self._strays[...] = 0
        for part in self._parts:
            part()
        if self._strays:
            raise FloatingPointError
        return self._roots

    def _array(self, step: Node) -> Array:
        if step not in self._arrays:
            cells = np.broadcast_to(self._fixed(step), shape_of(step.axes))
            self._arrays[step] = np.array(cells, float, order="C")
        return self._arrays[step]

    def _in_numpy(self, step: Node) -> Callable[[], None]:
        args = [self._array(each)[spreader(each.axes, step.space)] for each in step.args]
        compute, cells = operation(step.op, step), self._arrays[step]
        return lambda: np.copyto(cells, compute(*args))

    def _function(self, steps: Sequence[Node]) -> Any:
        clock.check()
        self._code = self._module.function()
        for step in steps:
            self._write(step)
        self._code.ret_void()
        return self._code

    @contextmanager
    def _loops(self, axes: Axes, runs: Runs | None = None) -> Iterator[dict[Axis, Any]]:
        """Goes through these axes. One of entries is gone through run by run."""
        code, at = self._code, dict[Axis, Any]()
        with ExitStack() as loops:
            for axis in axes:
                ends = [WHOLE(0), WHOLE(axis.size)]
                if runs and axis == runs.entries:
                    filled = Axis(len(runs.starts), runs.runs.number)
                    run = at[runs.runs] = loops.enter_context(
                        loop(code, ends[0], WHOLE(filled.size))
                    )
                    ends = [
                        self._place(Codes((filled,), each), axis.size + 1, {filled: run})
                        for each in (runs.starts, runs.starts + runs.lengths)
                    ]
                at[axis] = loops.enter_context(loop(code, *ends))
            yield at

    def _address(self, step: Node, at: Position) -> Any:
        return self._module.address(self._code, self._array(step), step.axes, at)

    def _write(self, step: Node) -> None:
        code, op, first = self._code, step.op, step.args[0]
        if op is Op.STACK:
            for place, part in enumerate(step.args):
                with self._loops(without(step.axes, (step.detail,))) as at:
                    at[step.detail] = WHOLE(place)
                    code.store(self._read(part, at).value, self._address(step, at))
            return
        with self._loops(step.axes) as at:
            start = FLOAT(-math.inf if op is Op.MAX else 0)
            value = start if op in _LAID_OUT else self._compute(step, at).value
            code.store(value, self._address(step, at))
        if op in _LAID_OUT:
            space = (first.axes, step.detail) if op is Op.SEGMENTS else (step.space, None)
            with self._loops(*space) as at:
                term = self._read(first, at)
                if op is Op.CONTRACT:
                    term = self._watched(mul, [term, self._read(step.args[1], at)])
                so_far = code.load(address := self._address(step, at))
                if op is Op.MAX:
                    code.store(np.maximum(term, StandIn(code, so_far)).value, address)
                else:  # in any order, so that several cells can be added at once
                    code.store(code.fadd(so_far, term.value, flags=["reassoc"]), address)

    def _place(self, codes: Codes, count: int, at: Position) -> Any:
        places = self._places(codes, count)
        if not codes.axes:
            return WHOLE(int(places))
        found = self._code.load(self._module.address(self._code, places, codes.axes, at))
        return self._code.sext(found, WHOLE)

    def _read(self, step: Node, at: Position) -> Any:
        if not (step.varies or step.axes):
            return StandIn(self._code, FLOAT(float(self._array(step))))
        if step in self._arrays or not step.varies:
            return StandIn(self._code, self._code.load(self._address(step, at)))
        return self._compute(step, at)

    def _compute(self, step: Node, at: Position) -> Any:
        if step.op is Op.GATHER:
            moved = {axis: self._place(codes, axis.size, at) for axis, codes in step.detail}
            return self._read(step.args[0], {**at, **moved})
        args = [self._read(each, at) for each in step.args]
        return (
            self._watched(_formula(step), args) if step.op in _MAY_STRAY else _formula(step)(*args)
        )

    def _watched(self, formula: Callable[..., Any], args: Sequence[Any]) -> Any:
        found, code = formula(*args), self._code
        if self._is_wary:
            strays = ~((abs(found) > 1 / _FARTHEST) & (abs(found) < _FARTHEST))
            for each in args:
                strays = strays & np.isfinite(each) & (abs(each) > 0)
            count = self._module.address(code, self._strays, (), {})
            code.store(code.fadd(code.load(count), strays.value, flags=["reassoc"]), count)
        return found


def _places(codes: Codes, count: int) -> Array:
    """Machine code checks no index, so NumPy does so here."""
    return np.array(np.arange(count, dtype=np.int32)[codes.array], order="C")


def _laid_out(steps: Sequence[Node], roots: Sequence[Node], by_numpy: set[Node]) -> list[Node]:
    """The steps that get an array: all that would otherwise be computed more than once."""
    kept, read = {*roots, *by_numpy}, set[Node]()
    for step in steps:
        for arg in step.args:
            if arg in read or step in by_numpy or _reads(step, arg) > arg.size:
                kept.add(arg)
            read.add(arg)
    depths: dict[Node, int] = {}
    for step in steps:
        depth = 1 + max((depths.get(each, 0) for each in step.args), default=0)
        if step not in kept and step.op not in _LAID_OUT and depth < _DEEPEST:
            depths[step] = depth
    return [each for each in steps if each not in depths]
