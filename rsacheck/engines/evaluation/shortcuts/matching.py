"""Finds by an index the rows that a loop wants, as in `for r in trials if r.person == p`.

A loop that runs once for each person would otherwise pass over all rows each time. An item is left
out only if a leading condition is false of it, and none up to that one could be an error.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from flint import fmpq

from rsacheck.base.errors import InputError, Undecided
from rsacheck.base.running.clock import clock
from rsacheck.base.values.cells import TableCell
from rsacheck.base.values.kinds import Numeral, Prose, Quoted, Record, Spelled, Value
from rsacheck.engines.evaluation.frames import Code, Coder, Frame
from rsacheck.language.functions import logic
from rsacheck.language.resolution import dependencies, terms
from rsacheck.language.resolution.terms import Term, Variable

FEWEST_ITEMS, PASSES_BEFORE_AN_INDEX = 30, 2
_OF_THE_ITEM_ALONE = (
    *(terms.Local, terms.Literal, terms.Data, terms.Field, terms.Index, terms.ListOf),
    *(terms.DefinitionCall, terms.If, terms.Cases, terms.Not, terms.Logic, terms.Comparison),
    *(terms.Sum, terms.Product),
)
_HEAVY = (
    *(terms.Comprehension, terms.At, terms.Limit, terms.Integral, terms.FitSummary),
    *(terms.AgentRead, terms.AgentName, terms.LanguageModelRead),
)


class _Test(NamedTuple):
    key: Code  # reads just the item
    wanted: Code | None  # does not read it. Without one, the key is a condition.


def _conjuncts(term: Term) -> Iterator[Term]:
    if isinstance(term, terms.Logic) and term.operator == "and":
        for operand in term.operands:
            yield from _conjuncts(operand)
    else:
        yield term


def _is_key(term: Term, variable: Variable) -> bool:
    """Whether it has the same exact value for an item in every model of a scene."""
    return {*terms.free_variables(term)} == {variable} and all(
        not (each.function.of_scene or each.function.elementwise or each.function.fold)
        if isinstance(each, terms.BuiltInCall)
        else isinstance(each, _OF_THE_ITEM_ALONE)
        for each in dependencies.reach([term])
    )


def _is_wanted(term: Term, variable: Variable) -> bool:
    """It is computed even if no item reaches it, so it must be light and leave no trace."""
    return variable not in terms.free_variables(term) and not any(
        isinstance(each, _HEAVY) for each in dependencies.reach([term])
    )


def _test(coder: Coder, term: Term, variable: Variable) -> _Test | None:
    if _is_key(term, variable):
        return _Test(coder.compile(term), None)
    if isinstance(term, terms.Comparison) and len(term.links) == 1:
        [link] = term.links
        for key, wanted in (term.operands, term.operands[::-1]):
            is_plain = link.operator == "==" and not link.hiding
            if is_plain and _is_key(key, variable) and _is_wanted(wanted, variable):
                return _Test(coder.compile(key), coder.compile(wanted))
    return None


def _kinds(value: Value, path: tuple[Hashable, ...] = ()) -> Iterator[tuple[Hashable, Hashable]]:
    """By place in a value, what stands there. Ordinary text can be compared with any atom."""
    kind = type(value)
    if isinstance(value, tuple) and kind is tuple:
        yield (path, "form"), len(value)
        for place, item in enumerate(value):
            yield from _kinds(item, (*path, place))
    elif isinstance(value, Record) and kind is Record:
        yield (path, "form"), frozenset(value.fields)
        for name, item in value.fields.items():
            yield from _kinds(item, (*path, name))
    elif kind in (int, fmpq, Numeral, bool, str, Spelled, TableCell, Quoted, Prose):
        yield (path, "form"), None
        if not isinstance(value, str):
            yield path, "truth" if kind is bool else "number"
        elif logic.may_mean_truth(value):
            yield path, "text such as yes"
    else:
        raise Undecided


def _agree(known: dict[Hashable, Hashable], value: Value, frame: Frame) -> None:
    """Adds the value's kinds. Raises unless Python's `==` is the language's for all such values."""
    logic.check_quoted(frame[0].engine, (value,))
    if any(known.setdefault(place, kind) != kind for place, kind in _kinds(value)):
        raise Undecided


class _Index:
    def __init__(self, items: Sequence[Value], scenes: object) -> None:
        self.items, self.scenes, self.passes = items, scenes, 0
        self._columns: list[list[Value]] = []
        self._kinds: list[dict[Hashable, Hashable]] = []
        self._groups: dict[int, dict[Hashable, list[Value]]] = {}  # by the number of tests

    def fill(self, tests: Sequence[_Test], frame: Frame, slot: int) -> None:
        with suppress(InputError, Undecided):  # the loop will meet it, if it gets so far
            for test in tests[len(self._columns) :]:  # a deep call may have cut an attempt short
                column, kinds = list[Value](), dict[Hashable, Hashable]()
                for frame[slot] in self.items:
                    clock.check()
                    column.append(key := test.key(frame))
                    _agree(kinds, key, frame)
                if test.wanted is None and set(map(type, column)) != {bool}:
                    return
                self._columns.append(column)
                self._kinds.append(kinds)

    def matches(self, tests: Sequence[_Test], frame: Frame) -> Sequence[Value]:
        wanted: list[Value] = []
        with suppress(InputError, Undecided):
            for test, kinds in zip(tests, self._kinds, strict=False):
                value = True if test.wanted is None else test.wanted(frame)
                _agree(kinds.copy(), value, frame)
                wanted.append(value)
        if not (count := len(wanted)):
            return self.items
        if count not in self._groups:
            groups: dict[Hashable, list[Value]] = {}
            for item, *keys in zip(self.items, *self._columns[:count], strict=True):
                groups.setdefault(tuple(keys), []).append(item)
            self._groups[count] = groups
        # A claim reports a sum over no items, and this list has some.
        return tuple(self._groups[count].get(tuple(wanted), self.items[:1]))


def matching(coder: Coder, source: Code, variable: Variable, gates: Sequence[Term]) -> Code:
    """The code of a loop's items, less some of those for which one of the gates is false."""
    tests: list[_Test] = []
    for term in (each for gate in gates for each in _conjuncts(gate)):
        if (test := _test(coder, term, variable)) is None:
            break
        tests.append(test)
    slot, latest = coder.slot(variable), _Index((), None)

    def narrow(frame: Frame) -> Any:
        nonlocal latest
        items, engine = source(frame), frame[0].engine
        if not (isinstance(items, tuple) and len(items) >= FEWEST_ITEMS and engine.skips_zeros):
            return items
        index = latest
        if index.items is not items or index.scenes is not engine.scenes:
            index = latest = _Index(items, engine.scenes)
        if index.passes == PASSES_BEFORE_AN_INDEX:
            index.fill(tests, frame, slot)
        index.passes += 1
        return index.matches(tests, frame)

    return narrow if tests else source
