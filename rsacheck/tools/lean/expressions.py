"""A resolved term as Lean source."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Protocol, TypeAlias, assert_never

from rsacheck.base.values.cells import KeyedRows
from rsacheck.base.values.printing import spelling_of
from rsacheck.language.resolution import terms
from rsacheck.language.resolution.terms import OutcomeSlot, Owner, Term, Variable
from rsacheck.tools.lean.source import (
    LeanRank,
    LeanTerm,
    LeftOut,
    Names,
    apply,
    binding,
    infix,
    listed,
    literal,
    string,
    table,
)

_SIGNS = {"<=": "≤", ">=": "≥", "in": "∈", "not in": "∉", "and": "&&", "or": "||"}
BLANK = LeanTerm("blank")

# The levels at which a term with braces is read. They are hints: at any other, it is undecided.
Levels: TypeAlias = dict[terms.Levelled, set[tuple[int, ...]]]


class Callee(Protocol):
    def call(self, reader: str, *arguments: LeanTerm) -> LeanTerm: ...


class LeanEntries(Protocol):
    """The Lean definitions of the scenes' entries."""

    names: Names
    levels: Levels

    def variable(self, name: str) -> str: ...

    def parameter(self, scene: Owner, name: str) -> LeanTerm: ...

    def at(self, settings: Mapping[str, LeanTerm], body: Callable[[], LeanTerm]) -> LeanTerm: ...

    def distribution(self, scene: Owner, name: str, pattern: tuple[OutcomeSlot, ...]) -> Callee: ...

    def data(self, scene: Owner, name: str) -> Callee: ...

    def domain(self, scene: Owner, name: str) -> Callee: ...

    def entry(self, scene: Owner, name: str) -> Callee: ...

    def attributes(self, scene: Owner) -> LeanTerm: ...

    def built_in(
        self, call: terms.BuiltInCall, reader: str, arguments: Sequence[LeanTerm]
    ) -> LeanTerm: ...


@dataclass(frozen=True)
class Translator:
    """Translates terms, knowing who reads their rows and which variables have a known value."""

    entries: LeanEntries
    reader: str
    known: Mapping[Variable, LeanTerm] = field(default_factory=dict)
    in_claim: bool = False
    in_loop: bool = False

    def _all(self, parts: Iterable[Term]) -> list[LeanTerm]:
        return [self.source(part) for part in parts]

    def source(self, term: Term) -> LeanTerm:
        entries, reader = self.entries, self.reader
        match term:
            case terms.Literal():
                return literal(term.value)
            case terms.Pi():
                return LeanTerm("pi")
            case terms.Local():
                return self.known.get(term.variable) or LeanTerm(
                    entries.variable(term.variable.name)
                )
            case terms.Parameter():
                return entries.parameter(term.scene, term.name)
            case terms.DomainRead():
                return entries.domain(term.scene, term.name).call(reader)
            case terms.Data():
                return entries.data(term.scene, term.name).call(reader)
            case terms.Agreed():
                return apply("agreed", listed(self._all(term.readings)))
            case terms.DefinitionCall():
                arguments = self._all(term.arguments)
                return entries.entry(term.scene, term.name).call(reader, *arguments)
            case terms.AgentRead() if OutcomeSlot.OPEN in term.pattern:
                callee = entries.distribution(term.scene, term.name, term.pattern)
                return callee.call(reader, *self._all(terms.children(term)))
            case terms.AgentRead():
                fixed = iter(self._all(term.fixed))
                arguments = [next(fixed) if o is OutcomeSlot.FIXED else BLANK for o in term.pattern]
                arguments += self._all(term.givens)
                return entries.entry(term.scene, term.name).call(reader, *arguments)
            case terms.LanguageModelRead() | terms.AgentName():
                raise LeftOut("it reads a language model")
            case terms.BuiltInCall():
                return self._built_in(term)
            case terms.Levelled():
                return self._levelled(term)
            case terms.FitSummary():
                raise LeftOut("it reads a fit")
            case terms.Limit() | terms.Integral():
                raise LeftOut("it has a limit or an integral")
            case terms.At():
                settings = {name: self.source(each) for name, each in term.settings.items()}
                return entries.at(settings, lambda: self.source(term.body))
            case terms.If():
                test, then, otherwise = (each.text for each in self._all(terms.children(term)))
                return LeanTerm(f"if {test} then {then} else {otherwise}", LeanRank.OPERATOR)
            case terms.Cases():
                keys = (literal(key.value) for key in term.keys)
                pairs = zip(keys, self._all(term.branches), strict=True)
                otherwise = (
                    self.source(term.otherwise).at(LeanRank.ATOM) if term.otherwise else "undefined"
                )
                return apply("cases", self.source(term.subject), table(pairs), otherwise)
            case terms.ListOf() | terms.Comprehension():
                return apply("list", self._items(term))
            case terms.Field():
                owner = self.source(term.owner)
                return apply("field", self._attributes(term.scenes), owner, string(term.name))
            case terms.Index() if (rows := keyed_rows(term)) is not None:
                key, columns = self.source(term.position), listed(map(string, rows.key))
                key = apply("list", listed([key])) if len(rows.key) == 1 else key
                return apply("keyedRow", self.source(term.items), columns, key)
            case terms.Index():
                items, position = self.source(term.items), term.position.node.text
                if term.from_end and (back := int(position.lstrip("- "))):
                    return apply("fromEnd", items, str(back))
                return apply(
                    "index", self._attributes(term.scenes), items, self.source(term.position)
                )
            case terms.Sum():
                first, *rest = self._all(term.operands)
                if term.signs[0]:
                    first = apply("negative" if term.signs[0] == "-" else "numeric", first)
                return _chain(first, term.signs[1:], rest)
            case terms.Product():
                first, *rest = self._all(term.operands)
                return _chain(first, term.operators, rest)
            case terms.Power():
                return infix(self.source(term.base), "^", self.source(term.exponent))
            case terms.Not():
                return apply("negation", self.source(term.operand))
            case terms.Logic():
                first, *rest = self._all(term.operands)
                return _chain(first, [term.operator] * len(rest), rest)
            case terms.Comparison():
                sides = self._all(term.operands)
                links = map(_link, term.links, sides, sides[1:])
                return reduce(lambda left, right: infix(left, "&&", right), links)
            case terms.Invalid():
                return LeanTerm("undefined")
        assert_never(term)

    def _levelled(self, term: terms.Levelled) -> LeanTerm:
        found = sorted(self.entries.levels.get(term, ()))
        choices = table((literal(each), self.source(term.at(each))) for each in found)
        return apply("cases", apply("list", listed(self._all(term.levels))), choices, "undecided")

    def _named(self, parts: Mapping[str, Term]) -> LeanTerm:
        return table((string(name), self.source(part)) for name, part in parts.items())

    def _attributes(self, scenes: Sequence[Owner]) -> LeanTerm:
        return listed(self.entries.attributes(scene) for scene in scenes if scene.spec.attributes)

    def _items(self, term: Term) -> LeanTerm:
        """A Lean list, whose members are computed only when they are reached."""
        if isinstance(term, terms.ListOf):
            return listed(self._all(term.items))
        if isinstance(term, terms.Comprehension):
            return self._loops(term.loops, term.element)
        return apply("membersOf", self.source(term))

    def _loops(self, loops: tuple[terms.Loop, ...], element: Term) -> LeanTerm:
        if not loops:
            return listed([self.source(element)])
        loop, inner = loops[0], replace(self, in_loop=True)
        names = [self.entries.variable(variable.name) for variable in loop.variables]
        body = inner._loops(loops[1:], element)
        for condition in reversed(loop.conditions):
            body = apply("provided", inner.source(condition), body)
        each = apply("each", self.source(loop.items))
        if len(names) == 1:
            return binding(each, names[0], body)
        item = self.entries.names.of("the item that is split", "item")
        parts = "".join(f"let {name} := part {item} {place}; " for place, name in enumerate(names))
        test = apply("splitsInto", str(len(names)), item)
        return binding(
            each, item, apply("provided", test, LeanTerm(parts + body.text, LeanRank.OPERATOR))
        )

    def _built_in(self, term: terms.BuiltInCall) -> LeanTerm:
        function = term.function
        if function.weighs_outcomes:
            return _chain(
                self.source(term.arguments[0]),
                "/" * len(term.arguments[1:]),
                self._all(term.arguments[1:]),
            )
        if function.lean is None:
            self._all(each for each in term.arguments if "language_models" in function.reads)
            raise LeftOut(f"no translation: {function.name}")
        if function.fold:
            items = self._items(term.arguments[0])
            if function.fold.vacuous_if_empty and self.in_claim and not self.in_loop:
                items = apply("nonEmpty", items)
            return apply(function.lean, items)
        kinds = {parameter.kind for parameter in function.signature.parameters.values()}
        if inspect.Parameter.VAR_KEYWORD in kinds:
            return apply(function.lean, self._named(term.keywords))
        if inspect.Parameter.VAR_POSITIONAL in kinds:
            return apply(function.lean, listed(self._all(terms.children(term))))
        given = function.signature.bind(*term.arguments, **term.keywords).arguments
        arguments = [
            self._argument(parameter, given.get(name))
            for name, parameter in function.signature.parameters.items()
        ]
        if function.of_scene:
            return self.entries.built_in(term, self.reader, arguments)
        return apply(function.lean, *arguments)

    def _argument(self, parameter: inspect.Parameter, given: Term | None) -> LeanTerm:
        if given is not None and not isinstance(given, terms.Literal):
            if parameter.name == "separator":
                raise LeftOut("no translation: a separator that is computed")
            return self.source(given)
        value = parameter.default if given is None else given.value
        if parameter.name == "separator":  # its spaces count, unlike those of other text
            return string(spelling_of(value))
        return BLANK if value is None else literal(value)


def keyed_rows(term: terms.Index) -> KeyedRows | None:
    """The keyed table that the term indexes by name, if any. Lean's lists carry no key."""
    items = term.items.readings[0] if isinstance(term.items, terms.Agreed) else term.items
    rows = items.scene.spec.data[items.name].rows if isinstance(items, terms.Data) else None
    return rows if isinstance(rows, KeyedRows) else None


def _chain(first: LeanTerm, operators: Iterable[str], rest: Iterable[LeanTerm]) -> LeanTerm:
    for operator, operand in zip(operators, rest, strict=True):
        first = infix(first, _SIGNS.get(operator, operator), operand)
    return first


def _link(link: terms.Link, left: LeanTerm, right: LeanTerm) -> LeanTerm:
    if link.operator == "~=":
        return apply("agrees", left, *map(literal, link.printed))
    return infix(left, _SIGNS.get(link.operator, link.operator), right)
