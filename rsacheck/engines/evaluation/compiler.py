"""Compiles resolved terms to Python closures."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from operator import itemgetter
from typing import Any, assert_never

from rsacheck.base.errors import InputError
from rsacheck.base.running.clock import clock
from rsacheck.base.values.kinds import Value
from rsacheck.base.values.printing import brief
from rsacheck.engines.evaluation import calculus, calls, lookups, operators
from rsacheck.engines.evaluation.frames import Code, Compiled, Frame, Items, Together, located
from rsacheck.engines.evaluation.shortcuts import narrowing, supports
from rsacheck.engines.evaluation.shortcuts.at_once import at_once, is_over_a_list
from rsacheck.engines.evaluation.shortcuts.by_paths import by_paths
from rsacheck.engines.evaluation.shortcuts.matching import matching
from rsacheck.engines.evaluation.tautologies import by_signs
from rsacheck.engines.evaluation.unlisted import counting, lazily, may_be_unlisted, searching
from rsacheck.engines.evaluation.vacuity import watched
from rsacheck.language.functions import logic
from rsacheck.language.functions.arguments import as_list, within_limits
from rsacheck.language.functions.declaration import Fold
from rsacheck.language.resolution import terms
from rsacheck.language.resolution.terms import Owner, Term, Variable
from rsacheck.limits import check_length, limits


class Compiler:
    """Its code runs in a model of the `home` scene, and takes the variables as arguments.

    Unless it `stops_early`, a fold looks at every item, so that no order hides an undefined one.
    """

    def __init__(
        self,
        home: Owner,
        variables: Sequence[Variable],
        in_claim: bool = False,
        stops_early: bool = True,
    ) -> None:
        self.home, self.in_claim, self.stops_early = home, in_claim, stops_early
        self.slots = {variable: slot for slot, variable in enumerate(variables, 1)}
        self.argument_count = len(variables)

    def finish(self, term: Term) -> Compiled:
        code = self.compile(term)
        return Compiled(term, code, self.padding())

    def padding(self) -> tuple[None, ...]:
        return (None,) * (len(self.slots) - self.argument_count)

    def slot(self, variable: Variable) -> int:
        return self.slots.setdefault(variable, len(self.slots) + 1)

    def model_of(self, scene: object) -> Callable[[Frame], Any]:
        return itemgetter(0) if scene is self.home else lambda frame: frame[0].peers[scene]

    def compile(self, term: Term) -> Code:
        match term:
            case terms.Literal():
                value = term.value
                return lambda frame: value
            case terms.Local():
                return itemgetter(self.slots[term.variable])
            case terms.Pi():
                return lambda frame: frame[0].numbers.pi()
            case terms.Parameter():
                return lookups.parameter(self, term)
            case terms.DomainRead():
                return lookups.domain(self, term)
            case terms.Data():
                rows = term.scene.spec.data[term.name].value
                return lambda frame: rows
            case terms.AgentName():
                name = term.name
                return lambda frame: name
            case terms.Agreed():
                return lookups.agreed(self, term)
            case terms.Field():
                return lookups.field(self, term)
            case terms.Index():
                return lookups.index(self, term)
            case terms.Cases():
                return lookups.cases(self, term)
            case terms.DefinitionCall():
                return calls.definition(self, term)
            case terms.AgentRead():
                return calls.agent(self, term)
            case terms.LanguageModelRead():
                return calls.language_model(self, term)
            case terms.BuiltInCall():
                fold = term.function.fold
                code = self._fold(term, fold) if fold else calls.built_in(self, term)
                if terms.arguments_of(term, "count") and may_be_unlisted(term.arguments[0]):
                    return counting(lazily(self, term.arguments[0]), code)
                is_loop = is_over_a_list(term)
                return by_paths(self, term, at_once(self, term, code)) if is_loop else code
            case terms.Levelled():
                return calls.levelled(self, term)
            case terms.FitSummary():
                return calls.best(self, term)
            case terms.Limit():
                return calculus.limit(self, term)
            case terms.Integral():
                return calculus.integral(self, term)
            case terms.At():
                return calls.at(self, term)
            case terms.Invalid():
                return calls.invalid(term)
            case terms.ListOf() | terms.Comprehension():
                return self._list(term)
            case terms.If():
                then, otherwise = self.compile(term.then), self.compile(term.otherwise)
                condition = self.condition(term.condition)
                return lambda frame: then(frame) if condition(frame) else otherwise(frame)
            case terms.Sum():
                return operators.sum_(self, term)
            case terms.Product():
                return operators.product(self, term)
            case terms.Power():
                return operators.power(self, term)
            case terms.Not():
                return operators.not_(self, term)
            case terms.Logic():
                return by_signs(self, term, operators.connective(self, term))
            case terms.Comparison():
                return by_signs(self, term, searching(self, term, operators.comparison(self, term)))
        assert_never(term)

    def together(self, parts: Sequence[Term]) -> Together:
        """The values of several terms, as a tuple."""
        slots = [self.slots[part.variable] for part in parts if isinstance(part, terms.Local)]
        if len(slots) == len(parts) > 1:
            return itemgetter(*slots)
        codes = [self.compile(part) for part in parts]
        if len(codes) == 1:
            [only] = codes
            return lambda frame: (only(frame),)
        if len(codes) == 2:
            first, second = codes
            return lambda frame: (first(frame), second(frame))
        return lambda frame: tuple([code(frame) for code in codes])

    def condition(self, term: Term) -> Callable[[Frame], bool]:
        code = self.compile(term)

        def decide(frame: Frame) -> bool:
            value = code(frame)
            if type(value) is bool:
                return value
            try:
                return logic.decided(frame[0].numbers, value)
            except InputError as error:
                raise error.at(term.node) from None

        return decide

    def _items(self, term: Term, without_zeros: bool = False) -> Items:
        """The members of a list, each computed only when it is reached."""
        if isinstance(term, terms.Comprehension):
            summand = term.element if without_zeros and len(term.loops) == 1 else None
            loops = [self._loop(loop, summand) for loop in term.loops]
            return _nested(loops, self.compile(term.element))
        if isinstance(term, terms.ListOf):
            codes = [self.compile(item) for item in term.items]
            return lambda frame: (code(frame) for code in codes)
        code = self.compile(term)

        def listed(frame: Frame) -> tuple[Value, ...]:
            try:
                return as_list(code(frame))
            except InputError as error:
                raise error.at(term.node) from None

        return listed

    def _list(self, term: terms.ListOf | terms.Comprehension) -> Code:
        items = self._items(term)

        def build(frame: Frame) -> Value:
            members = tuple(islice(items(frame), limits.list_length + 1))
            check_length(len(members), "this list")
            return within_limits(members)

        return located(term.node, build)

    def _loop(self, loop: terms.Loop, summand: Term | None) -> Items:
        """Yields once for each item that passes, with the loop's variables set in the frame.

        Items at which the summand is 0 may be left out.
        """
        source = self.compile(loop.items)
        first, *others = map(self.slot, loop.variables)
        count = len(loop.variables)
        slot: int | slice = slice(first, first + count) if others else first
        conditions = [self.condition(condition) for condition in loop.conditions]
        tick = clock.check
        domain = None if self.in_claim else supports.domain_of_loop(loop.items)
        gate = loop.conditions[0] if loop.conditions else summand
        if gate and not others:
            [variable] = loop.variables
            if domain and (support := supports.Finder(self, variable, domain).support(gate)):
                source = narrowing.narrowing(source, support, domain)
            else:
                source = matching(self, source, variable, loop.conditions or [gate])

        def passes(frame: Frame) -> Iterator[Value]:
            items = source(frame)
            try:
                for item in as_list(items):
                    tick()
                    if others and len(as_list(item)) != count:
                        raise InputError(f"{brief(item)} cannot be split into {count} variables")
                    frame[slot] = item  # type: ignore[index]
                    for condition in conditions:
                        if not condition(frame):
                            break
                    else:
                        yield item
            except InputError as error:
                raise error.at(loop.items.node) from None

        return passes

    def _fold(self, term: terms.BuiltInCall, fold: Fold) -> Code:
        [argument], call, node = term.arguments, term.function.run, term.node
        items = self._items(argument, fold.ignores_zeros)
        if fold.check_item and not self.stops_early and not _is_standard_fold(term):
            items = _all_checked(items, fold.check_item)
        if fold.refuses_truth_values and lists_members(argument):
            items = _anonymous(items)  # `true` may be a world or a word
        if fold.vacuous_if_empty and self.in_claim:
            items = watched(items, node)

        def run(frame: Frame) -> Value:
            try:
                return call(frame[0].numbers, items(frame))
            except InputError as error:
                raise error.at(node) from None

        return run


def _nested(loops: list[Items], element: Code) -> Items:
    outer, *inner = loops
    if not inner:
        return lambda frame: (element(frame) for _ in outer(frame))
    rest = _nested(inner, element)
    return lambda frame: (item for _ in outer(frame) for item in rest(frame))


def _is_standard_fold(fold: terms.BuiltInCall) -> bool:
    """Whether the fold is a standard agent's, whose order of items can hide no error."""
    return fold.node.span().built_in


def _all_checked(items: Items, check: Callable[[Any, Value], Value]) -> Items:
    return lambda frame: [check(frame[0].numbers, item) for item in items(frame)]


def _anonymous(items: Items) -> Items:
    return lambda frame: ("" for _ in items(frame))


def lists_members(term: Term) -> bool:
    if isinstance(term, terms.Comprehension):
        return any(
            terms.is_variable(term.element, variable) and lists_members(loop.items)
            for loop in term.loops
            for variable in loop.variables
        )
    if isinstance(term, terms.Agreed):
        return all(map(lists_members, term.readings))
    is_call = isinstance(term, terms.BuiltInCall) and term.function.lists_members
    return is_call or isinstance(term, terms.DomainRead)
