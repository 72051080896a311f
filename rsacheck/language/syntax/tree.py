"""The syntax tree of an expression."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import field
from typing import TypeAlias

from rsacheck.base.caching import numerous
from rsacheck.base.errors import Located, Span
from rsacheck.base.values.kinds import Value
from rsacheck.language.syntax.source import Scalar


@numerous
class Syntax:
    origin: Located = field(init=False)
    start: int = field(init=False, default=0)
    end: int = field(init=False, default=0)
    height: int = field(init=False, default=1)
    home: str | None = field(init=False, default=None)  # the `scene` of the finding that it is in

    def children(self) -> tuple[Syntax, ...]:
        return ()

    def span(self) -> Span:
        if isinstance(self.origin, Scalar):
            return self.origin.span_within(self.start, self.end)
        return self.origin.span()

    @property
    def text(self) -> str:
        """The node as it was written, on one line."""
        written = self.origin.text if isinstance(self.origin, Scalar) else ""
        return " ".join(written[self.start : self.end].split())


@numerous
class Constant(Syntax):
    value: Value


@numerous
class Named(Syntax):
    """A node whose name may have levels, as `L{depth}` has. They are not among its children."""

    levels: tuple[Syntax, ...] = field(init=False, default=())


@numerous
class Name(Named):
    name: str


@numerous
class Open(Syntax):
    """The `*` that leaves an outcome open."""


@numerous
class ListOf(Syntax):
    items: tuple[Syntax, ...]

    def children(self) -> tuple[Syntax, ...]:
        return self.items


@numerous
class Unary(Syntax):
    operator: str  # "-", "+" or "not"
    operand: Syntax

    def children(self) -> tuple[Syntax, ...]:
        return (self.operand,)


@numerous
class Chain(Syntax):
    """Operands of equal rank, with an operator between each two."""

    operands: tuple[Syntax, ...]
    operators: tuple[str, ...]

    def children(self) -> tuple[Syntax, ...]:
        return self.operands


class Sum(Chain):
    __slots__ = ()


class Product(Chain):
    __slots__ = ()


class Power(Chain):
    __slots__ = ()


class Comparison(Chain):
    __slots__ = ()


class Logic(Chain):
    __slots__ = ()


@numerous
class Conditional(Syntax):
    then: Syntax
    condition: Syntax
    otherwise: Syntax

    def children(self) -> tuple[Syntax, ...]:
        return self.then, self.condition, self.otherwise


@numerous
class Attribute(Named):
    owner: Syntax
    name: str

    def children(self) -> tuple[Syntax, ...]:
        return (self.owner,)


@numerous
class Index(Syntax):
    items: Syntax
    position: Syntax

    def children(self) -> tuple[Syntax, ...]:
        return self.items, self.position


@numerous
class Call(Named):
    """`scene.name(arguments | givens)`. `givens` is None where there is no bar."""

    scene: str | None
    name: str
    arguments: tuple[Syntax, ...]
    givens: tuple[Syntax, ...] | None
    keywords: dict[str, Syntax]

    def children(self) -> tuple[Syntax, ...]:
        return *self.arguments, *(self.givens or ()), *self.keywords.values()


@numerous
class Loop(Syntax):
    """`for variables in items if …`."""

    variables: tuple[str, ...]
    items: Syntax
    conditions: tuple[Syntax, ...]

    def children(self) -> tuple[Syntax, ...]:
        return self.items, *self.conditions


@numerous
class Comprehension(Syntax):
    element: Syntax
    loops: tuple[Loop, ...]

    def children(self) -> tuple[Syntax, ...]:
        return *self.loops, self.element


@numerous
class Cases(Syntax):
    """A YAML mapping that picks a branch by the value of one variable."""

    variable: str
    keys: tuple[Constant, ...]
    branches: tuple[Syntax, ...]
    otherwise: Syntax | None

    def children(self) -> tuple[Syntax, ...]:
        return self.branches if self.otherwise is None else (*self.branches, self.otherwise)


Expression: TypeAlias = (
    Constant
    | Name
    | Open
    | ListOf
    | Unary
    | Sum
    | Product
    | Power
    | Comparison
    | Logic
    | Conditional
    | Attribute
    | Index
    | Call
    | Comprehension
    | Cases
)


def placed(tree: Syntax, origin: Located, start: int = 0, end: int | None = None) -> Syntax:
    """Give a new node its position, and the height that the limit on nesting looks at."""
    whole = len(origin.text) if isinstance(origin, Scalar) else 0
    tree.origin, tree.start, tree.end = origin, start, whole if end is None else end
    children = tree.children()
    width = len(tree.loops) if isinstance(tree, Comprehension) else 1
    tree.height = width + max((child.height for child in children), default=0)
    return tree


def constant(value: Value, origin: Located) -> Constant:
    result = Constant(value)
    placed(result, origin)
    return result


def walk(tree: Syntax) -> Iterator[Syntax]:
    pending = [tree]
    while pending:
        current = pending.pop()
        yield current
        pending.extend(reversed(current.children()))
        pending.extend(current.levels if isinstance(current, Named) else ())
