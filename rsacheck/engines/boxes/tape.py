"""A formula laid out in layers, to be computed at many points or over many boxes at once."""

from __future__ import annotations

import copy
import itertools
import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from flint import arb

from rsacheck.arithmetic.kernels import QUICK
from rsacheck.arithmetic.precision import floats_around
from rsacheck.base.running.clock import clock
from rsacheck.engines.boxes.flattening import PartialFormula
from rsacheck.engines.boxes.formulas import Formula, FormulaKind, Terms
from rsacheck.engines.boxes.layers import LAYERS
from rsacheck.engines.boxes.logarithms import LogBuilder
from rsacheck.engines.boxes.poles import poles_of
from rsacheck.engines.graph.axes import Array

_EDGES_AT_ONCE = 1 << 20


class Tape:
    """Its rows are the inputs, then the constants, then each layer's formulas."""

    def __init__(self, algebra: LogBuilder, cell: PartialFormula) -> None:
        terms = tuple(_expanded(cell.formula, 1))
        faults = sorted(cell.faults, key=lambda each: (each.truth.number, each.is_fatal))
        poles = [*poles_of(algebra, terms)]
        roots = [*(f for f, _ in terms), *(f.truth for f in faults), *(p.weight for p in poles)]
        arguments, depths = _needed(algebra, roots)
        self.inputs = len(algebra.box)

        def layer_of(each: Formula) -> tuple[int, FormulaKind, str]:
            is_call = each.kind is FormulaKind.PRIMITIVE
            return depths[each], each.kind, each.detail.name if is_call else ""

        order = sorted(depths, key=lambda each: (layer_of(each), each.number))
        rows = {each: each.detail for each in order if each.kind is FormulaKind.INPUT}
        order = [each for each in order if each not in rows]
        rows.update(zip(order, itertools.count(self.inputs)))
        constants = [*map(_floats, (each for each in order if each.kind is FormulaKind.CONSTANT))]
        self.constants = np.array(constants).reshape(-1, 2).T[..., None]  # lows, then highs
        self.leaves, self.size = self.inputs + len(constants), self.inputs + len(order)
        self.layers = []
        for (_, kind, _), group in itertools.groupby(order, layer_of):
            if kind is not FormulaKind.CONSTANT:
                formulas = [*group]
                args = [[rows[arg] for arg in arguments[each]] for each in formulas]
                self.layers.append(LAYERS[kind](formulas, args, rows[formulas[0]]))
        self.terms = np.array([rows[each] for each, _ in terms])
        self.coefficients = np.array([[n] for _, n in terms], float)
        self.poles = [(each, rows[each.logarithm], rows[each.weight]) for each in poles]
        self.faults = np.array([rows[each.truth] for each in faults], np.intp)
        self.fatal = self.faults[[each.is_fatal for each in faults]]
        self.edges = self.size + len(terms) + sum(len(layer.args) for layer in self.layers)
        self.lanes = max(1, _EDGES_AT_ONCE // self.edges)

    def in_lots(self, count: int) -> Iterator[slice]:
        for start in range(0, count, self.lanes):
            clock.check()
            yield slice(start, start + self.lanes)

    def seeds(self, of_terms: Array) -> Array:
        found = np.zeros((self.size, of_terms.shape[1]))
        np.add.at(found, self.terms, of_terms)
        return found

    def values(self, points: Array) -> Array:
        """The value in plain floats at each column of inputs, or NaN if it may be undefined."""
        lots = self.in_lots(points.shape[1])
        return np.concatenate([self._forward(points[:, lot])[0] for lot in lots])

    def with_faults(self, points: Array) -> tuple[Array, Array]:
        """The values, and a row for each fault that says where it is true."""
        lots = (self._forward(points[:, lot]) for lot in self.in_lots(points.shape[1]))
        values, truths = zip(*((v, cells[self.faults] != 0) for v, cells in lots), strict=True)
        return np.concatenate(values), np.hstack(truths)

    def ignoring(self, faults: Array) -> Tape:
        """A copy that overlooks these faults. It is for searching: no bound may rest on it."""
        other = copy.copy(self)
        other.faults = self.faults[~np.isin(self.faults, faults)]
        return other

    def negated(self) -> Tape:
        other = copy.copy(self)
        other.coefficients, other.poles = -self.coefficients, []
        return other

    def gradients(self, points: Array) -> tuple[Array, Array]:
        """The value and the gradient at each column of inputs."""
        lots = [
            self._backward(*self._forward(points[:, lot])) for lot in self.in_lots(len(points.T))
        ]
        return np.concatenate([each[0] for each in lots]), np.hstack([each[1] for each in lots])

    def _forward(self, points: Array) -> tuple[Array, Array]:
        cells = np.empty((self.size, points.shape[1]))
        with np.errstate(all="ignore"):
            cells[: self.inputs], cells[self.inputs : self.leaves] = points, self.constants.mean(0)
            for layer in self.layers:
                cells[layer.out] = layer.value(cells.take(layer.args, 0), QUICK)
            value = (self.coefficients * cells[self.terms]).sum(0)
        return np.where(cells[self.faults].any(0), math.nan, value), cells

    def _backward(self, value: Array, cells: Array) -> tuple[Array, Array]:
        adjoints = self.seeds(self.coefficients * np.ones(len(value)))
        with np.errstate(all="ignore"):
            is_finite = np.isfinite(cells).all()
            for layer in reversed(self.layers):
                own = adjoints[layer.out].take(layer.owners, 0)
                edges = own * layer.slopes(cells.take(layer.args, 0), cells[layer.out], QUICK)
                layer.pass_back(edges if is_finite else np.where(own, edges, 0), adjoints)
        return value, adjoints[: self.inputs]


def _expanded(formula: Formula, factor: int) -> Iterator[tuple[Formula, int]]:
    """Flattens nested sums into one list of terms, so that an infinite term spoils no other."""
    pending: list[tuple[Formula, int]] = [(formula, factor)]
    for each, n in pending:
        if each.kind is FormulaKind.SUM and len(pending) < 1_000_000 and abs(n) < 1 << 12:
            pending += zip(each.args, (n * m for m in each.detail), strict=True)
        else:
            yield each, n


def _needed(
    algebra: LogBuilder, roots: Iterable[Formula]
) -> tuple[dict[Formula, Sequence[Formula]], dict[Formula, int]]:
    """The arguments and the depth of each formula under the roots."""
    arguments: dict[Formula, Sequence[Formula]] = {}
    depths: dict[Formula, int] = {}
    pending = [*roots]
    while pending:
        each = pending[-1]
        if each not in arguments:
            exponent: Terms = each.detail
            arguments[each] = (
                [algebra.as_one(exponent)] if each.kind is FormulaKind.EXP else each.args
            )
            pending += (arg for arg in arguments[each] if arg not in depths)
        elif pending.pop() not in depths:
            depths[each] = 1 + max(map(depths.__getitem__, arguments[each]), default=-1)
    return arguments, depths


def _floats(constant: Formula) -> tuple[float, float]:
    bounds: tuple[float, float] = constant.detail
    return bounds if constant.rational is None else floats_around(arb(constant.rational))
