"""An agent's whole table at once, in arrays with one axis for each variable.

A part of the score that depends on few variables is left to the scalar evaluator, cell by cell.
So this knows only how to combine parts, and declines whatever else is large.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Any, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

from rsacheck.domains import Domain
from rsacheck.errors import InputError, Undecided
from rsacheck.evaluation.agents import Agent, Row
from rsacheck.evaluation.frames import Arguments
from rsacheck.evaluation.lookups import case_chooser
from rsacheck.evaluation.model import Model
from rsacheck.functions.arguments import as_list
from rsacheck.limits import clock
from rsacheck.numbers import arrays
from rsacheck.numbers.arithmetic import is_zero
from rsacheck.numbers.arrays import Array, Declined
from rsacheck.resolution import terms
from rsacheck.resolution.terms import Outcome, Term, Variable
from rsacheck.values import TEXT, Value, is_exact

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


def _constant(value: Value | None) -> Array:
    return arrays.from_scalars([value], (1,) * _AXES)


@dataclass(frozen=True)
class AgentTable:
    """With an axis for each of the head's variables."""

    agent: Agent
    array: Array

    def row(self, givens: Arguments) -> Row:
        domains = zip(self.agent.given_domains, givens, strict=True)
        index: Any = ..., *(domain.positions[value] for domain, value in domains)
        cells = self.array.cells[index].ravel().tolist()
        pairs = zip(self.agent.outcomes(), cells, strict=True)
        return {outcome: arrays.to_ball(cell, self.array.error) for outcome, cell in pairs if cell}


def table_of(model: Model, name: str) -> AgentTable | None:
    """None if it is declined."""
    agent = model.agents[name]
    try:
        if any(domain.name == "prefixes" for domain in agent.domains):
            raise Declined  # nearly all of a word-by-word table is never read
        columns = [_along(axis, domain.members) for axis, domain in enumerate(agent.domains)]
        shape = tuple(column.size for column in columns)
        place = _Place(model, dict(zip(agent.function.variables, columns, strict=True)), shape)
        with arrays.trapping():
            scores = place.numbers(agent.function.term)
            full = np.broadcast_to(scores.cells, shape + (1,) * (_AXES - len(shape))).reshape(shape)
            axes = tuple(range(agent.definition.outcome_count))
            array = arrays.normalised(scores.with_cells(full), axes)
    except (Declined, FloatingPointError, InputError, Undecided):
        return None
    finally:
        model.engine.stack.empty_row = None  # a score reads an empty row as zeros
    model.engine.used_tables = True
    model.engine.stack.size += array.cells.size // 16
    return AgentTable(agent, array)


@dataclass(frozen=True)
class _Place:
    """Where a term stands: with its variables over which axes."""

    model: Model
    bindings: dict[Variable, Binding]
    shape: tuple[int, ...]
    depth: int = 0

    def __post_init__(self) -> None:
        if math.prod(self.shape) > _MOST_CELLS or self.depth > _MOST_NESTED_CALLS:
            raise Declined

    def _cell_count(self, term: Term) -> float:
        """How often the scalar evaluator would have to run, if it can."""
        used = [self.bindings[variable] for variable in terms.free_variables(term)]
        columns = [each for each in used if not isinstance(each, Array)]
        if len(columns) < len(used):
            return math.inf
        return math.prod(np.broadcast_shapes(*(column.shape for column in columns)))

    def values(self, term: Term) -> Column:
        """From the scalar evaluator. None stands where it is undefined."""
        if isinstance(term, terms.Local):
            bound = self.bindings[term.variable]
            if not isinstance(bound, Array):
                return bound
        if self._cell_count(term) > _MOST_SCALAR_CELLS:
            raise Declined
        free = terms.free_variables(term)
        variables = tuple(each for each in self.bindings if each in free)
        compiled = self.model.scene.library.code(term, variables)
        columns: list[Any] = [self.bindings[each] for each in variables]
        cells = np.broadcast(np.empty((1,) * _AXES), np.empty(()), *columns)

        def value(cell: tuple[Value, ...]) -> Value | None:
            clock.check()
            try:
                return compiled.run(self.model, cell[2:])
            except InputError:
                if terms.is_leaf(term):  # perhaps under a condition that keeps it from being read
                    return None
                raise

        return _column([value(cell) for cell in cells], cells.shape)

    def _defined_values(self, term: Term) -> Column:
        column = self.values(term)
        if any(value is None for value in column.flat):
            raise Declined
        return column

    def numbers(self, term: Term) -> Array:
        clock.check()
        parts, count = list(terms.walk(term)), self._cell_count(term)
        loops = any(isinstance(part, terms.Comprehension) for part in parts)
        reads_agent = any(isinstance(part, terms.AgentRead) and part.givens for part in parts)
        if count > FEW_CELLS or (loops and reads_agent):
            try:
                return self._combined(term)
            except Declined:
                if count > _MOST_SCALAR_CELLS:
                    raise
        return _as_array(self.values(term))

    def _combined(self, term: Term) -> Array:
        match term:
            case terms.Local():
                bound = self.bindings[term.variable]
                return bound if isinstance(bound, Array) else _as_array(bound)
            case terms.Sum() if term.signs != ("+",):
                parts = zip(term.signs, map(self.numbers, term.operands), strict=True)
                return reduce(arrays.add, (arrays.negate(x) if s == "-" else x for s, x in parts))
            case terms.Product() if "%" not in term.operators:
                result = self.numbers(term.operands[0])
                for operator, operand in zip(term.operators, term.operands[1:], strict=True):
                    apply = arrays.multiply if operator == "*" else _divide
                    result = apply(result, self.numbers(operand))
                return result
            case terms.Power():
                base, exponent = self.numbers(term.base), self.numbers(term.exponent)
                return arrays.undefined_with(arrays.power(base, exponent), base)
            case terms.Not():
                return arrays.choose(self.numbers(term.operand), _constant(False), _constant(True))
            case terms.Logic():
                return reduce(partial(_connect, term.operator), map(self.numbers, term.operands))
            case terms.Comparison(
                links=(terms.Link(operator=">"),), operands=(left, terms.Literal() as right)
            ) if is_zero(right.value):
                return arrays.is_positive(self.numbers(left))
            case terms.If():
                return arrays.choose(*map(self.numbers, terms.children(term)))
            case terms.Cases():
                return self._cases(term)
            case terms.AgentRead():
                return self._agent(term)
            case terms.DefinitionCall():
                return self._definition(term)
            case terms.BuiltInCall() if not term.keywords:
                return self._built_in(term)
        raise Declined

    def _cases(self, term: terms.Cases) -> Array:
        column, choose = self.bindings[term.subject.variable], case_chooser(term)
        if isinstance(column, Array) or not all(map(is_exact, column.flat)):
            raise Declined
        places = [choose(self.model.engine, value) for value in column.flat]
        result = self.numbers(term.otherwise) if term.otherwise else _constant(None)
        for place, branch in enumerate(term.branches):
            chosen = arrays.from_scalars([each == place for each in places], column.shape)
            result = arrays.choose(chosen, self.numbers(branch), result)
        return result

    def _built_in(self, term: terms.BuiltInCall) -> Array:
        if term.function.elementwise:
            operation = getattr(arrays, term.function.elementwise)
            return cast(Array, operation(*map(self.numbers, term.arguments)))
        match term.function.name, term.arguments:
            case "meaning", [text, world]:
                return self._meaning(text, world)
            case "sum" | "mean" as name, [terms.Comprehension() as loop]:
                return self._sum(loop, name == "mean")
        raise Declined

    def _argument(self, term: Term) -> Binding:
        if isinstance(term, terms.Local):
            return self.bindings[term.variable]
        few = self._cell_count(term) <= FEW_CELLS
        return self._defined_values(term) if few else self.numbers(term)

    def _definition(self, term: terms.DefinitionCall) -> Array:
        function, arguments = term.scene.function(term.name), [*map(self._argument, term.arguments)]
        bindings = dict(zip(function.variables, arguments, strict=True))
        result = _Place(self.model, bindings, self.shape, self.depth + 1).numbers(function.term)
        if function.gives_weights and not result.weights:  # it may be negative
            raise Declined
        return reduce(arrays.undefined_with, (a for a in arguments if isinstance(a, Array)), result)

    def _positions(self, term: Term, domain: Domain) -> NDArray[np.intp]:
        column, member = self._defined_values(term), self.model.member
        return np.array([domain.positions[member(domain, v)] for v in column.flat]).reshape(
            column.shape
        )

    def _agent(self, term: terms.AgentRead) -> Array:
        agent = self.model.agents[term.name]
        table = None if Outcome.OPEN in term.pattern else agent.table()
        if not isinstance(table, AgentTable):
            raise Declined
        summed = tuple(axis for axis, kind in enumerate(term.pattern) if kind is Outcome.SUMMED)
        array = arrays.total(table.array, summed) if summed else table.array
        arguments = iter(terms.children(term))
        index = [
            np.zeros((1,) * _AXES, np.intp)
            if axis in summed
            else self._positions(next(arguments), domain)
            for axis, domain in enumerate(agent.domains)
        ]
        return array.with_cells(array.cells[tuple(index)])

    def _meaning(self, text: Term, world: Term) -> Array:
        worlds, texts = self.model.domain("worlds"), self._defined_values(text)
        too_many = texts.size * len(worlds.members) > _MOST_CELLS
        if too_many or not all(isinstance(each, TEXT) for each in texts.flat):
            raise Declined
        rows = [self.model.semantics.degrees(each) for each in texts.flat]
        degrees = [degree for row in rows for degree in row.values()]
        plain = set(map(type, degrees)) == {int} and set(degrees) == {1}
        listed = _constant(1) if plain else arrays.from_scalars(degrees, (len(degrees),))
        cells = np.zeros((len(rows), len(worlds.members)))
        places = [worlds.positions[each] for row in rows for each in row]
        cells[np.repeat(np.arange(len(rows)), list(map(len, rows))), places] = listed.cells.ravel()
        index = np.arange(len(rows)).reshape(texts.shape), self._positions(world, worlds)
        return Array(cells[index], listed.error, listed.weights)

    def _sum(self, term: terms.Comprehension, averaged: bool) -> Array:
        inner = self
        conditions: list[Array] = []
        for loop in term.loops:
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
        summands = inner.numbers(term.element)
        for condition in reversed(conditions):
            summands = arrays.choose(condition, summands, _constant(0))
        shape = [
            inner.shape[axis] if axis in axes else n for axis, n in enumerate(summands.cells.shape)
        ]
        result = arrays.total(summands.with_cells(np.broadcast_to(summands.cells, shape)), axes)
        return _divide(result, _constant(count)) if averaged else result


def _as_array(column: Column) -> Array:
    return arrays.from_scalars(list(column.flat), column.shape)


def _divide(top: Array, bottom: Array) -> Array:
    inverse = arrays.reciprocal(bottom)
    return arrays.undefined_with(arrays.multiply(top, inverse), inverse)


def _connect(operator: str, left: Array, right: Array) -> Array:
    if not right.truths:
        raise Declined
    if operator == "and":
        return arrays.choose(left, right, _constant(False))
    return arrays.choose(left, _constant(True), right)
