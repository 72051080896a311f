"""Draws from a posterior, and the value of any term at each."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from flint import fmpq

from rsacheck.arithmetic.precision import precision
from rsacheck.base.errors import DECLINED, InputError
from rsacheck.base.running.clock import clock
from rsacheck.base.values.kinds import NUMBER, Record, Value, as_member
from rsacheck.base.values.printing import describe
from rsacheck.engines.evaluation.model import Model
from rsacheck.engines.graph import building as build
from rsacheck.engines.graph.axes import Array, Axes, Axis, shape_of, spreader, union
from rsacheck.engines.graph.floats import FloatProgram
from rsacheck.engines.graph.nodes import Declined, Node, Op, in_order, node
from rsacheck.engines.lowering.columns import Items, Keyed, as_node, as_numeric, single
from rsacheck.engines.lowering.programs import points_axis
from rsacheck.language.model.scenes import Settings
from rsacheck.language.resolution.terms import Term, Variable
from rsacheck.provers.fitting.float_functions import warn_of_slow_way
from rsacheck.provers.fitting.problem import Problem
from rsacheck.provers.fitting.space import Transform
from rsacheck.provers.proving.ladder import read

# For each block, an array with a row for each draw and a column for each member.
Parameters: TypeAlias = dict[str, Array]

_CELLS_AT_ONCE, _LOTS = 1_000_000, (512, 32, 2)


def _arranged(cells: Array, own: Axes, wanted: Sequence[Axis]) -> Array:
    space = union(tuple(wanted))
    whole = np.broadcast_to(cells[spreader(own, space)], shape_of(space))
    return whole.transpose([*map(space.index, wanted)])


def _run(root: Node, along: Axes, points: Axis, given: Mapping[Node, Array]) -> Array:
    """The root's cells, with a row for each row of what the inputs are given."""
    if not {*root.axes} <= {points, *along}:
        raise Declined
    program, count, lots = (
        FloatProgram(root, is_lenient=True),
        len(next(iter(given.values()), [0])),
        [],
    )
    for start in range(0, count, points.size):
        clock.check()
        inputs = {}
        for each, rows in given.items():
            lot = rows.take(range(start, start + points.size), 0, mode="wrap")
            lot = lot[:, 0] if len(each.axes) == 1 else lot if each.axes[0] == points else lot.T
            inputs[each.detail[0]] = lot
        cells = _arranged(program.run(inputs), root.axes, (points, *along))
        lots.append(cells.reshape(points.size, -1))
    return np.concatenate(lots)[:count]


def in_lots(problem: Problem, case: int, coordinates: Array, transform: Transform) -> Parameters:
    """The parameters at points, which are the rows."""
    space, points = problem.space, points_axis(_LOTS[0])
    inputs = [node(Op.INPUT, detail=(e.name, union(e.axes, (points,)))) for e in space.blocks]
    given = {e: own.T for e, own in zip(inputs, space.parts(coordinates.T), strict=True)}
    with precision(192):
        values = dict(space.lowered(problem.place(case, points), inputs, transform)[0].inputs)
    return {
        block.name: _run(
            own.node if isinstance(own := values[block.name], Keyed) else as_node(own),
            (block.axis,) if block.members else (),
            points,
            given,
        )
        for block in space.blocks
    }


@dataclass
class Draws:
    """They are in order, chain after chain."""

    problem: Problem
    cases: Array
    parameters: Parameters
    chains: int
    size_of: Callable[[Array], float]  # the effective number of draws, for the mean of these

    def __len__(self) -> int:
        return len(self.cases)

    def columns(self) -> Iterator[tuple[str, Array]]:
        """Each number that varies continuously, by its label."""
        for block in self.problem.space.blocks:
            yield from zip(block.labels, self.parameters[block.name].T, strict=True)

    def thinned(self, count: int) -> Draws:
        rows = slice(None, None, max(1, len(self) // count))
        parameters = {name: each[rows] for name, each in self.parameters.items()}
        return Draws(self.problem, self.cases[rows], parameters, 1, len)

    def settings(self, draw: int) -> Settings:
        rows = {name: each[draw] for name, each in self.parameters.items()}
        return as_settings(self.problem, int(self.cases[draw]), rows)

    def values(self, term: Term, bindings: Mapping[Variable, Value], width: int = 0) -> Array:
        """A row for each draw: a number, or with a `width` a list of so many."""
        found = np.full((len(self), width or 1), math.nan)
        for case in np.unique(self.cases).tolist():
            rows = self.cases == case
            try:
                found[rows] = self._in_arrays(term, bindings, case, rows, width)
            except DECLINED as declined:
                self._plainly(term, bindings, int(rows.argmax()), width)  # it may be a mistake
                warn_of_slow_way(getattr(declined, "term", None) or term, "this posterior")
        for draw in np.flatnonzero(np.isnan(found).any(1)).tolist():
            self.problem.progress("going through the draws")
            found[draw] = self._plainly(term, bindings, draw, width)
        return found if width else found[:, 0]

    def _in_arrays(
        self, term: Term, bindings: Mapping[Variable, Value], case: int, rows: Array, width: int
    ) -> Array:
        for points in map(points_axis, _LOTS):
            place, given = self.problem.place(case, points), {}
            for block in self.problem.space.blocks:
                axes = union((block.axis,) if block.members else (), (points,))
                given[own := node(Op.INPUT, detail=(block.name, axes))] = self.parameters[
                    block.name
                ][rows]
                place = place.with_cells(None, (*place.inputs, (block.name, block.as_input(own))))
            with precision(192):
                value = place.inside({v: single(x) for v, x in bindings.items()}).lower(term)
            along: Axes = ()
            if width and isinstance(value, Items):
                along, value = value.along, value.element
            root = build.multiply(as_numeric(value).node)
            if (
                max(each.size for each in in_order(root) if each.varies or each is root)
                <= _CELLS_AT_ONCE
            ):
                break
        with suppress(ValueError):
            return np.broadcast_to(_run(root, along, points, given), (rows.sum(), width or 1))
        raise Declined

    def _plainly(
        self, term: Term, bindings: Mapping[Variable, Value], draw: int, width: int
    ) -> list[float]:
        ladder = self.problem.ladder_at(self.settings(draw))
        code = ladder.claims.code(term, *bindings)

        def task(model: Model) -> list[float]:
            value = read(code, term.node, model, [*bindings.values()])
            numbers = value if width and isinstance(value, tuple) else (value,)
            if not all(isinstance(each, NUMBER) for each in numbers):
                message = (
                    f"a posterior is of a number or a truth value, but this is {describe(value)}"
                )
                raise InputError(message, term.node)
            return [x if type(x) is float else float(model.numbers.enclosure(+x)) for x in numbers]  # type: ignore[operator]

        return ladder.climb(task, self.problem.settings)


def as_settings(problem: Problem, case: int, rows: Mapping[str, Array]) -> Settings:
    """The free parameters, from each block's floats."""
    found = dict(problem.cases[case])
    for block in problem.space.blocks:
        own = [as_member(fmpq(*x.as_integer_ratio())) for x in rows[block.name].tolist()]
        found[block.name] = (
            Record(dict(zip(block.keys, own, strict=True))) if block.members else own[0]
        )
    return {each.parameter: found[each.parameter] for each in problem.free}
