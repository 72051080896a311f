"""Syntax trees to closures. A closure takes a frame: the model, then a slot for each variable."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from operator import itemgetter
from typing import TYPE_CHECKING, Any, TypeAlias

from rsacheck.errors import InputError
from rsacheck.evaluation import calls, logic, names, operators
from rsacheck.evaluation.functions.registry import as_list, within_limits
from rsacheck.evaluation.shortcuts import narrowing, supports
from rsacheck.limits import check_length, clock, limits
from rsacheck.model.scenes import Definition
from rsacheck.syntax import tree
from rsacheck.syntax.tree import Node
from rsacheck.values import Value, brief, is_exact, names_in

if TYPE_CHECKING:
    from rsacheck.evaluation.model import Model
    from rsacheck.evaluation.program import Scope

Frame: TypeAlias = list[Any]
Code: TypeAlias = Callable[[Frame], Value]
Items: TypeAlias = Callable[[Frame], Iterable[Value]]


@dataclass(slots=True)
class Compiled:
    code: Code
    padding: tuple[None, ...]
    height: int
    is_leaf: bool  # it has no loop, and calls no definition or agent
    mentions: list[tuple[Node, str]]  # text that must be made of the scene's names

    def frame(self, model: Model, arguments: Sequence[Value]) -> Frame:
        return [model, *arguments, *self.padding]

    def run(self, model: Model, arguments: Sequence[Value]) -> Value:
        return self.code([model, *arguments, *self.padding])


class Compiler:
    def __init__(
        self,
        scope: Scope,
        variables: tuple[str, ...],
        definition: Definition | None = None,
        level: int | None = None,
        strict: bool = False,
    ) -> None:
        self.scope, self.definition, self.level = scope, definition, level
        self.standard = definition is not None and definition.standard
        # An entry that serves every scene or every level may not fit some, yet never be used so.
        self.defers_errors = not strict and (self.standard or level is not None)
        self.slots = {name: slot for slot, name in enumerate(variables, 1)}
        self.scene_of_variable: dict[str, str] = {}
        self.argument_count = self.size = len(variables)
        self.is_leaf = True
        self.mentions: list[tuple[Node, str]] = []

    def finish(self, node: Node, code: Code | None = None) -> Compiled:
        code = code or self.compile(node)
        padding = (None,) * (self.size - self.argument_count)
        return Compiled(code, padding, node.height, self.is_leaf, self.mentions)

    def compile(self, node: Node) -> Code:
        match node:
            case tree.Constant():
                value = node.value
                return lambda frame: value
            case tree.Name():
                return names.compile_name(self, node)
            case tree.Attribute():
                return names.compile_attribute(self, node)
            case tree.Call():
                return calls.compile_call(self, node)
            case tree.ListOf() | tree.Comprehension():
                return self._list(node)
            case tree.Conditional():
                return self._conditional(node)
            case tree.Cases():
                return self._cases(node)
            case tree.Open():
                raise InputError("* stands only for an outcome of an agent", node)
        return operators.compile_operator(self, node)

    def together(self, nodes: Sequence[Node]) -> Callable[[Frame], tuple[Value, ...]]:
        """The values of several expressions, as a tuple."""
        slots = [self.slots.get(n.name) if isinstance(n, tree.Name) else None for n in nodes]
        if len(nodes) > 1 and None not in slots:
            return itemgetter(*slots)
        codes = [self.compile(node) for node in nodes]
        if len(codes) == 1:
            [only] = codes
            return lambda frame: (only(frame),)
        if len(codes) == 2:
            first, second = codes
            return lambda frame: (first(frame), second(frame))
        return lambda frame: tuple([code(frame) for code in codes])

    @contextmanager
    def binding(self, variables: Sequence[str]) -> Iterator[int]:
        """Give the variables new slots, of which this is the first."""
        outer, first = dict(self.slots), self.size + 1
        self.size += len(variables)
        self.slots |= zip(variables, range(first, self.size + 1), strict=True)
        yield first
        self.slots = outer

    def items(self, node: Node, without_zeros: bool = False) -> Items:
        """The members of a list, each computed only when it is reached."""
        if isinstance(node, tree.Comprehension):
            self.is_leaf = False
            outer = dict(self.slots), dict(self.scene_of_variable)
            term = node.element if without_zeros and len(node.loops) == 1 else None
            loops = [self._loop(loop, term) for loop in node.loops]
            element = self.compile(node.element)
            self.slots, self.scene_of_variable = outer
            return _nested(loops, element)
        if isinstance(node, tree.ListOf):
            codes = [self.compile(item) for item in node.items]
            return lambda frame: (code(frame) for code in codes)
        code = self.compile(node)
        return located(node, lambda frame: as_list(code(frame)))

    def _list(self, node: tree.ListOf | tree.Comprehension) -> Code:
        items = self.items(node)

        def build(frame: Frame) -> Value:
            members = tuple(islice(items(frame), limits.list_length + 1))
            check_length(len(members), "this list")
            return within_limits(members)

        return located(node, build)

    def _loop(self, loop: tree.Loop, term: Node | None) -> Items:
        """Yields once for each item that passes, with the loop's variables set in the frame.

        Items at which `term` is 0 may be left out.
        """
        source = self.compile(loop.items)
        domain = None if self.scope.in_claim else supports.domain_of_loop(self, loop.items)
        scene = names.qualifier(self, loop.items)
        first, count = self.size + 1, len(loop.variables)
        for variable in loop.variables:
            self.size += 1
            self.slots[variable] = self.size
            self.scene_of_variable.pop(variable, None)
            if scene is not None:
                self.scene_of_variable[variable] = scene
        slot: int | slice = first if count == 1 else slice(first, first + count)
        conditions = [self.condition(condition) for condition in loop.conditions]
        tick = clock.check
        gate = loop.conditions[0] if loop.conditions else term
        if domain and gate and count == 1:
            source = self._narrowing(source, domain, loop.variables[0], gate)

        def passes(frame: Frame) -> Iterator[None]:
            items = source(frame)
            try:
                for item in as_list(items):
                    tick()
                    if count > 1 and len(as_list(item)) != count:
                        raise InputError(f"{brief(item)} cannot be split into {count} variables")
                    frame[slot] = item
                    for condition in conditions:
                        if not condition(frame):
                            break
                    else:
                        yield None
            except InputError as error:
                raise error.at(loop.items) from None

        return passes

    def _narrowing(self, source: Code, domain: str, variable: str, gate: Node) -> Code:
        self.compile(gate)  # so that an ill-formed one is refused first
        support = supports.Finder(self, variable, domain).support(gate)
        if support is None:
            return source

        def narrow(frame: Frame) -> Value:
            items = source(frame)
            if len(items) < supports.SHORTEST_WORTH_NARROWING:
                return items
            return tuple(narrowing.narrowed(support, frame, items, frame[0].domain(domain)))

        return narrow

    def condition(self, node: Node) -> Callable[[Frame], bool]:
        code = self.compile(node)

        def decide(frame: Frame) -> bool:
            value = code(frame)
            if type(value) is bool:
                return value
            try:
                return logic.decided(frame[0], value)
            except InputError as error:
                raise error.at(node) from None

        return decide

    def _conditional(self, node: tree.Conditional) -> Code:
        then, otherwise = self.compile(node.then), self.compile(node.otherwise)
        condition = self.condition(node.condition)
        return lambda frame: then(frame) if condition(frame) else otherwise(frame)

    def _cases(self, node: tree.Cases) -> Code:
        slot = self.slots[node.variable]
        self.mentions.extend((k, name) for k in node.keys for name in sorted(names_in([k.value])))
        branches = {k.value: self.compile(b) for k, b in zip(node.keys, node.branches, strict=True)}
        otherwise = None if node.otherwise is None else self.compile(node.otherwise)

        def choose(frame: Frame) -> Value:
            value, model = frame[slot], frame[0]
            if type(value) is str or is_exact(value):
                branch = branches.get(value)
                if branch is None and isinstance(value, str) and type(value) is not str:
                    model.engine.require_named(value)
            else:
                equal = (k for k in branches if logic.decided(model, logic.equal(model, k, value)))
                branch = branches.get(next(equal, None))
            branch = branch or otherwise
            if branch is None:
                message = f"there is no case for {node.variable} = {brief(value)}"
                raise InputError(message, node, "add one, or an else")
            return branch(frame)

        return choose


def _nested(loops: list[Items], element: Code) -> Items:
    outer, *inner = loops
    if not inner:
        return lambda frame: (element(frame) for _ in outer(frame))
    rest = _nested(inner, element)
    return lambda frame: (item for _ in outer(frame) for item in rest(frame))


def located(node: Node, code: Code) -> Code:
    def run(frame: Frame) -> Value:
        try:
            return code(frame)
        except InputError as error:
            raise error.at(node) from None

    return run
