"""Refuses a comparison of a table's column with a value that none of its cells could equal.

Such a test is false in every row, so `r.correct != 0` would hold of a cell `no`. What a term may
stand for is followed through loops and definitions. Where that is not known, nothing is refused.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TypeAlias

from rsacheck.base.errors import InputError
from rsacheck.base.values.cells import BadCell, TableCell
from rsacheck.base.values.kinds import MISSING, RATIONAL, TEXT, Value, Verbatim, is_truth_value
from rsacheck.base.values.printing import brief, describe, spelling_of, text_of
from rsacheck.base.values.texts import read_number
from rsacheck.language.model.scenes import DataTable, Table
from rsacheck.language.resolution import terms
from rsacheck.language.resolution.terms import Owner, Term, Variable

_MARKS = "\"'“”‘’„«»‹›[]()"
_DEEPEST = 12  # calls within calls


@dataclass(frozen=True)
class _Row:
    table: DataTable


@dataclass(frozen=True)
class _Column:
    table: DataTable
    name: str


@dataclass(frozen=True)
class _OneOf:
    values: tuple[Value, ...]


@dataclass(frozen=True)
class _ListOf:
    item: _Known


class _Number:
    """Some number that is computed."""


_NUMBER = _Number()
_Known: TypeAlias = _Row | _Column | _OneOf | _ListOf | _Number | None
_Bindings: TypeAlias = Mapping[Variable, _Known]


def check_comparisons(roots: Iterable[Term], scenes: Iterable[Owner]) -> None:
    if any(scene.spec.data for scene in scenes):
        reader = _Reader()
        for root in roots:
            reader.known(root, {})


class _Reader:
    def __init__(self) -> None:
        self._calls: dict[tuple[Term, tuple[_Known, ...]], _Known] = {}
        self._depth = 0

    def _inside(self, term: Term, variables: Iterable[Variable], given: list[_Known]) -> _Known:
        key = term, tuple(given)
        if key not in self._calls and self._depth < _DEEPEST:
            self._calls[key], self._depth = None, self._depth + 1
            self._calls[key] = self.known(term, dict(zip(variables, given, strict=False)))
            self._depth -= 1
        return self._calls.get(key)

    def known(self, term: Term, bound: _Bindings) -> _Known:
        if isinstance(term, terms.Comprehension):
            inner = dict(bound)
            for loop in term.loops:
                item = _item(self.known(loop.items, inner))
                inner |= dict.fromkeys(loop.variables, None if loop.variables[1:] else item)
                for condition in loop.conditions:
                    self.known(condition, inner)
            return _ListOf(self.known(term.element, inner))
        parts = [self.known(child, bound) for child in terms.children(term)]
        match term:
            case terms.Literal():
                return _OneOf((term.value,)) if isinstance(term.value, TEXT) else None
            case terms.Local():
                return bound.get(term.variable)
            case terms.Data():
                return _ListOf(_Row(term.scene.spec.data[term.name]))
            case terms.Parameter():
                return self._parameter(term)
            case terms.DomainRead() if entry := term.scene.spec.domains.get(term.name):
                if isinstance(entry.content, Table):
                    return _ListOf(_OneOf(tuple(entry.content.keys)))
                return self._inside(term.scene.body(entry.content).term, (), [])
            case terms.DefinitionCall():
                try:
                    function = term.scene.function(term.name)
                except InputError:  # it is reported if the call is ever reached
                    return None
                return self._inside(function.term, function.variables, parts)
            case terms.Field() if isinstance(parts[0], _Row):
                return _column(parts[0], term.name)
            case terms.Index(position=terms.Literal(value=name)) if isinstance(parts[0], _Row):
                return _column(parts[0], str(name))
            case terms.Index():
                return _item(parts[0])
            case terms.ListOf():
                return _ListOf(_either(parts))
            case terms.If() | terms.Agreed():
                return _either(parts[isinstance(term, terms.If) :])
            case terms.At():
                return parts[0]
            case terms.Cases():
                _refuse(term, parts[0], _OneOf(tuple(key.value for key in term.keys)))
                return _either(parts[1:])
            case terms.Comparison():
                for link, left, right in zip(term.links, parts, parts[1:], strict=False):
                    if link.operator in ("==", "!=", "in", "not in"):
                        _refuse(term, left, _item(right) if "in" in link.operator else right)
            case terms.Sum() if any(isinstance(each, _ListOf) for each in parts):
                return _ListOf(_either([*map(_item, parts)]))
            case terms.Sum() if any(isinstance(each, _OneOf | _Number) for each in parts):
                return _NUMBER
            case terms.Product() | terms.Power() | terms.AgentRead():
                return _NUMBER
            case terms.BuiltInCall() if term.function.name == "unique":
                return parts[0]
            case terms.BuiltInCall() if term.function.name == "range":
                return _ListOf(_NUMBER)
            case terms.BuiltInCall() if term.function.fold or term.function.elementwise:
                return _NUMBER
        return None

    def _parameter(self, term: terms.Parameter) -> _Known:
        spec = term.scene.spec
        if spec.for_each and term.name == spec.trial:
            return _item(self._inside(term.scene.body(spec.for_each.items).term, (), []))
        # It may be set to another value, but hardly to one of another kind.
        value = spec.defaults.get(term.name)
        return _NUMBER if isinstance(value, RATIONAL) else None


def _item(items: _Known) -> _Known:
    return items.item if isinstance(items, _ListOf) else None


def _column(row: _Row, name: str) -> _Known:
    return _Column(row.table, name) if name in row.table.rows[0].fields else None


def _either(parts: list[_Known]) -> _Known:
    listed = [each for each in parts if isinstance(each, _OneOf)]
    if parts and len(listed) == len(parts):
        return _OneOf(tuple(value for each in listed for value in each.values))
    return parts[0] if len(set(parts)) == 1 else None


def _cells(column: _Column) -> list[Value] | None:
    """A column's distinct cells that are not missing, or None if its kind is in doubt."""
    if column.name not in column.table.distinct_cells:
        cells = {row.fields[column.name] for row in column.table.rows}
        found = [each for each in cells if each != MISSING]
        is_plain = all(isinstance(each, TEXT) and type(each) is not BadCell for each in found)
        column.table.distinct_cells[column.name] = found if found and is_plain else None
    return column.table.distinct_cells[column.name]


def _kinds(values: Iterable[Value]) -> set[str]:
    """The kinds that the values could equal. A `text` cell matches a number spelt like it."""
    found = set()
    for value in values:
        is_number = type(value) is Verbatim and (
            read_number(value) is not None or str(value) in ("true", "false")
        )
        found |= {"text"} if isinstance(value, str) else set()
        found |= {"number"} if is_number or isinstance(value, RATIONAL) else set()
    return found


def _bare(value: Value) -> str:
    return text_of(value).strip(_MARKS).casefold()


def _refuse(term: Term, left: _Known, right: _Known) -> None:
    for column, other in ((left, right), (right, left)):
        if not isinstance(column, _Column) or (cells := _cells(column)) is None:
            continue
        values = _cells(other) if isinstance(other, _Column) else None
        if isinstance(other, _OneOf) and all(isinstance(each, TEXT) for each in other.values):
            values = [each for each in other.values if each != MISSING]
        if not (values or isinstance(other, _Number)):
            continue
        what = describe(values[0]) if values else "a number"
        what = f'the column "{other.name}"' if isinstance(other, _Column) else what
        if hint := _obstacle(cells, values):
            message = f'no cell of the column "{column.name}" could equal {what}'
            raise InputError(message, term.node, hint)


def _obstacle(cells: list[Value], values: list[Value] | None) -> str | None:
    """Why no cell could equal any of the values (or, without them, any number); or None."""
    if any(type(each) is not TableCell and isinstance(each, TableCell) for each in cells):
        return None  # such a cell has a message of its own
    examples = ", ".join(sorted(map(brief, cells[:1000]))[:4])
    is_logical = all(map(is_truth_value, cells))
    if _kinds(cells).isdisjoint(_kinds(values or [0])) or (
        is_logical and values and not any(isinstance(x, RATIONAL) and +x in (0, 1) for x in values)
    ):
        return f"it holds {examples}"
    texts = [each for each in cells if isinstance(each, str)]
    spellings = (
        {str(spell(x)) for x in side or () for spell in (text_of, spelling_of)}
        for side in (values, cells)
    )
    if not values or not texts or set.intersection(*spellings):
        return None
    wanted = set(map(_bare, values))
    alike = sorted(str(each) for each in texts if _bare(each) in wanted)
    return f"it holds {alike[0]}, with just those marks and capitals" if alike else None
