"""An agent's whole table at once, in arrays with one axis for each variable.

A part of the score that depends on few variables is left to the scalar evaluator, cell by cell.
So this knows only how to combine parts, and declines whatever else is large.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import reduce
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from rsacheck.errors import InputError, Undecided
from rsacheck.evaluation.agents import FIXED, OPEN, Agent, Row
from rsacheck.evaluation.calls import outcome_pattern, own_entry
from rsacheck.evaluation.compiler import Compiler
from rsacheck.evaluation.domains import Domain
from rsacheck.evaluation.functions.registry import as_list
from rsacheck.evaluation.memo import Arguments
from rsacheck.limits import clock
from rsacheck.model.scenes import Definition, at_level
from rsacheck.numbers import arrays
from rsacheck.numbers.arithmetic import is_zero
from rsacheck.numbers.arrays import Array, Declined
from rsacheck.syntax import tree
from rsacheck.syntax.tree import Node
from rsacheck.values import Quoted, Value, is_exact

if TYPE_CHECKING:
    from rsacheck.evaluation.model import Model

Column: TypeAlias = NDArray[Any]  # the scalar evaluator's own values
Binding: TypeAlias = Column | Array

FEW_CELLS = 1_500
_MOST_SCALAR_CELLS = 20_000
_MOST_CELLS = 8_000_000
_AXES = 10
_MOST_NESTED_CALLS = 6


def _column(values: Any, shape: tuple[int, ...]) -> Column:
    return np.fromiter(values, dtype=object, count=math.prod(shape)).reshape(shape)


def _along(axis: int, values: tuple[Value, ...]) -> Column:
    if axis >= _AXES:
        raise Declined
    return _column(values, tuple(len(values) if each == axis else 1 for each in range(_AXES)))


def _constant(value: Value) -> Array:
    return arrays.from_scalars([value], (1,) * _AXES)


def table_of(agent: Agent) -> Array | None:
    """With an axis for each of the head's variables, or None if it is declined."""
    definition, model = agent.definition, agent.model
    try:
        if any(domain.name == "prefixes" for domain in agent.domains):
            raise Declined  # nearly all of a word-by-word table is never read
        columns = [_along(axis, domain.members) for axis, domain in enumerate(agent.domains)]
        shape = tuple(column.size for column in columns)
        bindings: dict[str, Binding] = dict(zip(definition.variables, columns, strict=True))
        place = _Place(model, definition, model.scene.program.level(agent.name), bindings, shape)
        with arrays.trapping():
            scores = place.numbers(definition.body)
            full = np.broadcast_to(scores.cells, shape + (1,) * (_AXES - len(shape))).reshape(shape)
            return arrays.normalised(
                scores.with_cells(full), tuple(range(definition.outcome_count))
            )
    except (Declined, FloatingPointError, InputError, Undecided):
        return None
    finally:
        model.engine.stack.empty_row = None  # a score reads an empty row as zeros


def row_of(agent: Agent, table: Array, givens: Arguments) -> Row:
    positions = [
        domain.positions[value] for domain, value in zip(agent.given_domains, givens, strict=True)
    ]
    index: Any = ..., *positions
    cells = table.cells[index].ravel().tolist()
    pairs = zip(agent.outcomes(), cells, strict=True)
    return {outcome: arrays.to_ball(cell, table.error) for outcome, cell in pairs if cell}


@dataclass(frozen=True)
class _Place:
    """Where an expression stands: inside which entry, with its variables over which axes."""

    model: Model
    definition: Definition
    level: int | None
    bindings: dict[str, Binding]
    shape: tuple[int, ...]
    depth: int = 0

    def __post_init__(self) -> None:
        if math.prod(self.shape) > _MOST_CELLS or self.depth > _MOST_NESTED_CALLS:
            raise Declined

    def _cell_count(self, node: Node) -> float:
        """How often the scalar evaluator would have to run, if it can."""
        used = [self.bindings[name] for name in tree.free_names(node) if name in self.bindings]
        columns = [each for each in used if not isinstance(each, Array)]
        if len(columns) < len(used):
            return math.inf
        return math.prod(np.broadcast_shapes(*(column.shape for column in columns)))

    def values(self, node: Node) -> Column:
        """From the scalar evaluator. None stands where it is undefined."""
        if isinstance(node, tree.Name) and isinstance(
            bound := self.bindings.get(node.name), np.ndarray
        ):
            return bound
        if self._cell_count(node) > _MOST_SCALAR_CELLS:
            raise Declined
        names = tuple(sorted(tree.free_names(node) & self.bindings.keys()))
        compiled = Compiler(self.model.scene.program, names, self.definition, self.level).finish(
            node
        )
        columns: list[Any] = [self.bindings[name] for name in names]
        cells = np.broadcast(np.empty((1,) * _AXES), np.empty(()), *columns)

        def value(cell: tuple[Value, ...]) -> Value:
            clock.check()
            try:
                return compiled.run(self.model, cell[2:])
            except InputError:
                if compiled.is_leaf:  # perhaps under a condition that keeps it from being read
                    return None
                raise

        return _column([value(cell) for cell in cells], cells.shape)

    def _defined_values(self, node: Node) -> Column:
        column = self.values(node)
        if any(value is None for value in column.flat):
            raise Declined
        return column

    def numbers(self, node: Node) -> Array:
        clock.check()
        loops = any(isinstance(part, tree.Comprehension) for part in tree.walk(node))
        count = self._cell_count(node)
        reads_agent = any(getattr(part, "givens", None) for part in tree.walk(node))
        if count > FEW_CELLS or (loops and reads_agent):
            try:
                return self._combined(node)
            except Declined:
                if count > _MOST_SCALAR_CELLS:
                    raise
        return _as_array(self.values(node))

    def _combined(self, node: Node) -> Array:
        match node:
            case tree.Name() if node.name in self.bindings:
                bound = self.bindings[node.name]
                return bound if isinstance(bound, Array) else _as_array(bound)
            case tree.Sum() | tree.Product() if "%" not in node.operators:
                result = self.numbers(node.operands[0])
                for operator, operand in zip(node.operators, node.operands[1:], strict=True):
                    result = _apply(operator, result, self.numbers(operand))
                return result
            case tree.Power():
                base, exponent = map(self.numbers, node.operands)
                return arrays.undefined_with(arrays.power(base, exponent), base)
            case tree.Unary(operator="-"):
                return arrays.negate(self.numbers(node.operand))
            case tree.Unary(operator="not"):
                return arrays.choose(self.numbers(node.operand), _constant(False), _constant(True))
            case tree.Logic():
                return reduce(
                    lambda a, b: _connect(node.operators[0], a, b), map(self.numbers, node.operands)
                )
            case tree.Comparison(operators=(">",), operands=(left, tree.Constant() as right)) if (
                is_zero(right.value)
            ):
                return arrays.is_positive(self.numbers(left))
            case tree.Conditional():
                return arrays.choose(
                    *map(self.numbers, (node.condition, node.then, node.otherwise))
                )
            case tree.Cases():
                return self._cases(node)
            case tree.Call() if not node.keywords and not node.scene:
                return self._call(node)
        raise Declined

    def _cases(self, node: tree.Cases) -> Array:
        column = self.bindings[node.variable]
        if isinstance(column, Array) or not all(
            is_exact(v) and type(v) is not Quoted for v in column.flat
        ):
            raise Declined
        result = self.numbers(node.otherwise) if node.otherwise else _constant(None)
        for key, branch in zip(node.keys, node.branches, strict=True):
            chosen = arrays.from_scalars(
                [value == key.value for value in column.flat], column.shape
            )
            result = arrays.choose(chosen, self.numbers(branch), result)
        return result

    def _call(self, node: tree.Call) -> Array:
        spec, name = self.model.scene.spec, at_level(node.name, self.level or 0)
        entry = own_entry(spec, name, self.definition.standard)
        if entry is not None:
            before_bar = entry.outcome_count or len(entry.variables)
            if (len(node.arguments), len(node.children())) != (before_bar, len(entry.variables)):
                raise Declined
            return (
                self._agent(node, name)
                if entry.outcome_count
                else self._definition(node, name, entry)
            )
        match (
            name if name not in spec.language_models and node.givens is None else "",
            node.arguments,
        ):
            case "exp", [argument]:
                return arrays.exp(self.numbers(argument))
            case "log", [argument]:
                return arrays.log(self.numbers(argument))
            case "meaning", [text, world]:
                return self._meaning(text, world)
            case "sum" | "mean", [tree.Comprehension() as loop]:
                return self._sum(loop, name == "mean")
        raise Declined

    def _argument(self, node: Node) -> Binding:
        if isinstance(node, tree.Name) and node.name in self.bindings:
            return self.bindings[node.name]
        return (
            self._defined_values(node)
            if self._cell_count(node) <= FEW_CELLS
            else self.numbers(node)
        )

    def _definition(self, node: tree.Call, name: str, entry: Definition) -> Array:
        arguments = list(map(self._argument, node.arguments))
        bindings = dict(zip(entry.variables, arguments, strict=True))
        level = self.model.scene.program.level(name)
        result = _Place(self.model, entry, level, bindings, self.shape, self.depth + 1).numbers(
            entry.body
        )
        return reduce(arrays.undefined_with, (a for a in arguments if isinstance(a, Array)), result)

    def _positions(self, node: Node, domain: Domain) -> NDArray[np.intp]:
        column, member = self._defined_values(node), self.model.member
        return np.array([domain.positions[member(domain, v)] for v in column.flat]).reshape(
            column.shape
        )

    def _agent(self, node: tree.Call, name: str) -> Array:
        agent = self.model.agents[name]
        pattern = outcome_pattern(node) + (FIXED,) * len(node.givens or ())
        table = None if OPEN in pattern else agent.table()
        if table is None:
            raise Declined
        if summed := tuple(axis for axis, kind in enumerate(pattern) if kind != FIXED):
            table = arrays.total(table, summed)
        index = [
            self._positions(argument, domain) if kind == FIXED else np.zeros((1,) * _AXES, np.intp)
            for kind, argument, domain in zip(pattern, node.children(), agent.domains, strict=True)
        ]
        return table.with_cells(table.cells[tuple(index)])

    def _meaning(self, text: Node, world: Node) -> Array:
        worlds, texts = self.model.domain("worlds"), self._defined_values(text)
        if texts.size * len(worlds.members) > _MOST_CELLS or not all(map(is_exact, texts.flat)):
            raise Declined
        rows = [self.model.semantics.meanings.get((each,)) for each in texts.flat]
        degrees = [degree for row in rows for degree in row.values()]
        plain = set(map(type, degrees)) == {int} and set(degrees) == {1}
        listed = _constant(1) if plain else arrays.from_scalars(degrees, (len(degrees),))
        cells = np.zeros((len(rows), len(worlds.members)))
        places = [worlds.positions[each] for row in rows for each in row]
        cells[np.repeat(np.arange(len(rows)), list(map(len, rows))), places] = listed.cells.ravel()
        index = np.arange(len(rows)).reshape(texts.shape), self._positions(world, worlds)
        return Array(cells[index], listed.error, listed.weights)

    def _sum(self, node: tree.Comprehension, averaged: bool) -> Array:
        inner = self
        conditions: list[Array] = []
        for loop in node.loops:
            if inner._cell_count(loop.items) > 1 or len(loop.variables) > 1:
                raise Declined
            items = as_list(inner._defined_values(loop.items).flat[0])
            if not items:
                raise Declined
            bindings = {**inner.bindings, loop.variables[0]: _along(len(inner.shape), items)}
            inner = replace(inner, bindings=bindings, shape=(*inner.shape, len(items)))
            conditions += map(inner.numbers, loop.conditions)
        axes = tuple(range(len(self.shape), len(inner.shape)))
        count = math.prod(inner.shape[len(self.shape) :])
        if averaged and conditions:
            raise Declined
        terms = inner.numbers(node.element)
        for condition in reversed(conditions):
            terms = arrays.choose(condition, terms, _constant(0))
        shape = [
            inner.shape[axis] if axis in axes else n for axis, n in enumerate(terms.cells.shape)
        ]
        result = arrays.total(terms.with_cells(np.broadcast_to(terms.cells, shape)), axes)
        return _apply("/", result, _constant(count)) if averaged else result


def _as_array(column: Column) -> Array:
    return arrays.from_scalars(list(column.flat), column.shape)


def _apply(operator: str, left: Array, right: Array) -> Array:
    if operator in "+-":
        return arrays.add(left, right if operator == "+" else arrays.negate(right))
    if operator == "*":
        return arrays.multiply(left, right)
    inverse = arrays.reciprocal(right)
    return arrays.undefined_with(arrays.multiply(left, inverse), inverse)


def _connect(operator: str, left: Array, right: Array) -> Array:
    if not right.truths:
        raise Declined
    if operator == "and":
        return arrays.choose(left, right, _constant(False))
    return arrays.choose(left, _constant(True), right)
