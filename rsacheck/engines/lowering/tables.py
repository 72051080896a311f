"""Rows, folds and checks for the plain evaluator, computed in arrays with rigorous bounds."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from rsacheck.base.caching import cached_property
from rsacheck.base.errors import Undecided
from rsacheck.base.values.domains import Domain
from rsacheck.base.values.kinds import Number, Value
from rsacheck.engines.evaluation.frames import Arguments
from rsacheck.engines.evaluation.model import Engine, Model
from rsacheck.engines.graph import building as build
from rsacheck.engines.graph.axes import Axes, Axis, at
from rsacheck.engines.graph.bounded import Bounded
from rsacheck.engines.graph.bounds import Bounds, to_number
from rsacheck.engines.graph.nodes import Declined, Node
from rsacheck.engines.graph.sums import total
from rsacheck.engines.lowering import agents, weights
from rsacheck.engines.lowering.columns import Column, Numeric, PlainKind, single
from rsacheck.engines.lowering.expressions import lower
from rsacheck.engines.lowering.places import Lowering
from rsacheck.language.resolution.terms import Term, Variable


def _cell(bounds: Bounds, axes: Axes, position: Mapping[Axis, int]) -> Bounds:
    subscript = (*(position.get(axis, slice(None)) for axis in axes), ...)
    return bounds.moved(lambda array: array[subscript])


class ArrayRow(Mapping[Value, Number]):
    """A row whose cells become balls only when they are read. Exact zeros are left out."""

    def __init__(
        self,
        runner: Bounded,
        node: Node,
        row: Mapping[Axis, int],
        outcomes: Mapping[Axis, Domain],
        bare: bool,
    ) -> None:
        """`bare` is for keys that are one outcome, and not a tuple of them."""
        self.runner, self.outcomes, self.bare = runner, outcomes, bare
        if node.is_large:
            node, row = build.gather(node, tuple((a, at(row[a])) for a in sorted(row))), {}
        self.node, self.row = node, row

    @cached_property
    def _cells(self) -> Bounds:
        return _cell(self.runner.run(self.node), self.node.axes, self.row).moved(np.array)

    @cached_property
    def _axes(self) -> Axes:
        return tuple(axis for axis in self.node.axes if axis not in self.row)

    def __bool__(self) -> bool:
        return True

    def __getitem__(self, key: Value) -> Number:
        parts = (key,) if self.bare else key
        assert isinstance(parts, tuple)
        pairs = zip(self.outcomes.items(), parts, strict=True)
        position = {axis: domain.positions[part] for (axis, domain), part in pairs}
        if self.node.is_large:
            index = tuple((axis, at(position[axis])) for axis in sorted(position))
            number = to_number(self.runner.run(build.gather(self.node, index)))
        else:
            number = to_number(_cell(self._cells, self._axes, position))
        if number is None:
            raise Undecided("a probability could not be bounded")
        if type(number) is int:
            raise KeyError(key)
        return number

    def _by_outcome(self, cells: np.ndarray) -> np.ndarray:
        shape = [axis.size if axis in self._axes else 1 for axis in self.outcomes]
        order = [self._axes.index(axis) for axis in self.outcomes if axis in self._axes]
        sizes = [axis.size for axis in self.outcomes]
        return np.broadcast_to(cells.transpose(order).reshape(shape), sizes)

    def _possible(self) -> np.ndarray:
        return self._by_outcome(~self._cells.is_zero())

    def as_floats(self, bits: int) -> list[float] | None:
        """Every outcome's probability as a float, or None unless all are good to so many bits."""
        found = self._cells
        if found.scale is not None or not np.all(found.radii() <= found.cells * 2.0**-bits):
            return None
        floats: list[float] = self._by_outcome(found.cells).astype(float).ravel().tolist()
        return floats

    def __iter__(self) -> Iterator[Value]:
        lists = [domain.members for domain in self.outcomes.values()]
        keys = lists[0] if self.bare else itertools.product(*lists)
        return itertools.compress(keys, self._possible().ravel().tolist())

    def __len__(self) -> int:
        return int(self._possible().sum())


class Tables:
    """Each method raises `Declined` to leave the work to the plain evaluator."""

    def __init__(self, engine: Engine) -> None:
        self.lowering = Lowering(engine, lower)
        self.runner = self.lowering.runner

    def row(
        self,
        model: Model,
        name: str,
        kept: Sequence[bool] | None,
        givens: Arguments,
        all_rows: bool,
    ) -> Mapping[Value, Number]:
        """An agent's row over the kept outcomes. `all_rows` computes its other rows as well."""
        place = self.lowering.place(model)
        agent = place.model.agents[name]
        count = len(agent.outcome_domains)
        listed = agent.domains if all_rows else agent.outcome_domains
        axes = place.axes_for((domain.members for domain in listed), ())
        if all_rows:
            pairs = list(zip(agent.given_domains, axes[count:], strict=True))
            columns = [place.listing(domain.members, axis) for domain, axis in pairs]
            row = {a: d.positions[value] for (d, a), value in zip(pairs, givens, strict=True)}
        else:
            columns, row = [*map(single, givens)], {}
        flags = kept or [True] * count
        outcomes = {
            a: d for a, d, flag in zip(axes, agent.outcome_domains, flags, strict=False) if flag
        }
        summed = tuple(axis for axis in axes[:count] if axis not in outcomes)
        probabilities, is_filled = agents.table(place, agent, axes[:count], summed, columns)
        filled = to_number(_cell(self.runner.run(is_filled), is_filled.axes, row), is_whole=True)
        if filled is None:
            raise Declined
        return (
            ArrayRow(self.runner, probabilities, row, outcomes, not kept and count == 1)
            if filled
            else {}
        )

    def value(self, model: Model, term: Term, bindings: Mapping[Variable, Value]) -> Value:
        place = self.lowering.place(model).inside({v: single(each) for v, each in bindings.items()})
        found, value = place.lower(term), None
        if isinstance(found, Column):
            value = found.compact.value
        elif isinstance(found, Numeric):
            value = to_number(self.runner.run(found.node), found.node.top is not None)
            value = bool(value) if found.kind is PlainKind.TRUTH and value is not None else value
        if value is None:
            raise Declined
        return value

    def check_weights(self, model: Model) -> None:
        totals = weights.checked_beforehand(self.lowering.place(model))
        self._check(build.multiply(*map(build.defined, totals)))

    def check_function(self, model: Model, name: str, lists: Sequence[Sequence[Value]]) -> None:
        found = weights.own_weights(self.lowering.place(model), name, lists)
        if found.risk or not found.is_weight:
            self._check(build.defined(total(build.weight(found), found.axes)))

    def _check(self, sound: Node) -> None:
        if to_number(self.runner.run(sound)) is None:
            raise Declined
