"""A graph's value and gradient at one point after another, by the quickest way that holds."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from rsacheck.base.caching import cached_property
from rsacheck.engines.graph import building as build
from rsacheck.engines.graph.axes import Array, Axis, Codes
from rsacheck.engines.graph.bounded import Bounded
from rsacheck.engines.graph.constants import truths
from rsacheck.engines.graph.derivatives import gradient
from rsacheck.engines.graph.flags import raising
from rsacheck.engines.graph.floats import FloatProgram
from rsacheck.engines.graph.nodes import LARGEST_STORED, Declined, Node, Op, in_order
from rsacheck.engines.graph.smoothing import Line, SmoothGraph, fixed_cells

_MISSES_BEFORE_A_TRACE, _MOST_TRACES = 30, 12
_MISSES_BEFORE_COMPILING = 28  # so that comparisons which keep changing cost no trace
_SLOPES = -5  # the number of an axis that nothing else has


class SmoothProgram:
    """Its inputs have no axis of points. It may be NaN where the graph is."""

    def __init__(self, root: Node, inputs: Sequence[Node], is_lenient: bool = False) -> None:
        self.root, self.inputs, self.careful = root, inputs, FloatProgram(root, is_lenient)
        self._is_lenient = is_lenient
        self._smooth: SmoothGraph | None = None
        self._traces, self._misses, self._is_compiled = 0, _MISSES_BEFORE_A_TRACE, False
        self._all_misses = self._lead_as_written = 0

    def compile(self) -> None:
        """Runs as machine code from now on, which needs llvmlite. Each run reuses its slopes."""
        self._is_compiled = True
        if self._smooth:
            self._smooth.compile()

    @cached_property
    def _gradient(self) -> list[Node]:
        return gradient(self.root, self.inputs, not self._is_lenient)

    @cached_property
    def _compiled_as_written(self) -> Line | None:
        """For a graph whose comparisons go differently from point to point."""
        from rsacheck.engines.graph.native.line import NativeLine

        with suppress(Declined):
            roots = [self.root, *self._gradient]
            if all(e.size <= LARGEST_STORED for root in roots for e in in_order(root)):
                return NativeLine(roots, partial(fixed_cells, Bounded()), is_wary=True)
        return None

    @cached_property
    def _careful_slopes(self) -> FloatProgram:
        """All the slopes in one step, one input after another, since they share their work."""
        sizes = [each.size for each in self.inputs]
        axis, slopes = Axis(sum(sizes), _SLOPES), []
        pairs = zip(self.inputs, self._gradient, strict=True)
        for (given, slope), start in zip(pairs, np.cumsum([0, *sizes]), strict=False):
            places = np.arange(axis.size) - start
            index = tuple((e, Codes((axis,), places.clip(0, e.size - 1))) for e in given.axes)
            is_own = truths((axis,), (places >= 0) & (places < given.size))
            slopes.append(build.step(Op.GUARD, is_own, build.gather(slope, index)))
        return FloatProgram(build.having(build.add(*slopes), axis), self._is_lenient)

    def _as_written(self, inputs: Mapping[str, Array]) -> tuple[float, list[Any]] | None:
        if self._compiled_as_written:
            with suppress(FloatingPointError), raising():
                value, *slopes = self._compiled_as_written.run(inputs)
                return None if math.isnan(value) else (float(value), slopes)
        return None

    def run(self, inputs: Mapping[str, Array], with_slopes: bool = True) -> tuple[float, list[Any]]:
        """The value, and the slopes by each input. Slopes that are all alike may be one number."""
        # Once the rebuilt graph has missed more often than served, it goes second.
        if self._lead_as_written > 0 and (found := self._as_written(inputs)):
            return found
        if self._smooth and (found := self._smooth.run(inputs, with_slopes)):
            self._misses, self._lead_as_written = 0, self._lead_as_written - 1
            return found
        self._all_misses += self._is_compiled
        if self._all_misses > _MISSES_BEFORE_COMPILING and (found := self._as_written(inputs)):
            self._lead_as_written += 1
            return found
        value = float(self.careful.run(inputs))
        if not math.isfinite(value):
            return value, [math.nan] * len(self.inputs)
        self._misses += 1
        if self._misses > _MISSES_BEFORE_A_TRACE and self._traces < _MOST_TRACES:
            self._misses, self._traces = _MISSES_BEFORE_A_TRACE - 2**self._traces, self._traces + 1
            with suppress(Declined, RecursionError), np.errstate(all="ignore"):
                self._smooth = SmoothGraph(
                    self.root,
                    self.inputs,
                    self.careful.every_step(_nudged(inputs)),
                    not self._is_lenient,
                )
            if self._smooth and (found := self._smooth.run(inputs, with_slopes)):
                if math.isclose(found[0], value, rel_tol=1e-7, abs_tol=1e-9):
                    if self._is_compiled:
                        self._smooth.compile()
                    return found
                self._smooth = None
        if not with_slopes:
            return value, []
        ends = np.cumsum([each.size for each in self.inputs])
        return value, np.split(self._careful_slopes.run(inputs), ends[:-1])


def _nudged(inputs: Mapping[str, Array]) -> dict[str, Array]:
    """A point nearby, at which nothing is 0 or equal by chance."""
    chance = np.random.default_rng(0)
    return {
        name: np.asarray(x + 1e-9 * (np.abs(x) + 1e-30) * chance.uniform(-1, 1, np.shape(x)))
        for name, x in inputs.items()
    }
