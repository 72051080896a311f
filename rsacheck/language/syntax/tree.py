"""The syntax tree of an expression."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import field
from typing import TypeAlias

from rsacheck.base.caching import numerous
from rsacheck.base.errors import Place, Span
from rsacheck.base.values.kinds import Value
from rsacheck.language.syntax.source import Scalar


@numerous
class Node:
    origin: Place = field(init=False)
    start: int = field(init=False, default=0)
    end: int = field(init=False, default=0)
    height: int = field(init=False, default=1)
    home: str | None = field(init=False, default=None)  # the `scene` of the finding that it is in

    def children(self) -> tuple[Node, ...]:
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
class Constant(Node):
    value: Value


@numerous
class Named(Node):
    """Its name may have levels in braces, as `L{depth}` has. They are not among its children."""

    levels: tuple[Node, ...] = field(init=False, default=())


@numerous
class Name(Named):
    name: str


@numerous
class Open(Node):
    """The `*` that leaves an outcome open."""


@numerous
class ListOf(Node):
    items: tuple[Node, ...]

    def children(self) -> tuple[Node, ...]:
        return self.items


@numerous
class Unary(Node):
    operator: str  # "-", "+" or "not"
    operand: Node

    def children(self) -> tuple[Node, ...]:
        return (self.operand,)


@numerous
class Chain(Node):
    """Operands of equal rank, with an operator between each two."""

    operands: tuple[Node, ...]
    operators: tuple[str, ...]

    def children(self) -> tuple[Node, ...]:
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
class Conditional(Node):
    then: Node
    condition: Node
    otherwise: Node

    def children(self) -> tuple[Node, ...]:
        return self.then, self.condition, self.otherwise


@numerous
class Attribute(Named):
    owner: Node
    name: str

    def children(self) -> tuple[Node, ...]:
        return (self.owner,)


@numerous
class Index(Node):
    items: Node
    position: Node

    def children(self) -> tuple[Node, ...]:
        return self.items, self.position


@numerous
class Call(Named):
    """`scene.name(arguments | givens)`. `givens` is None where there is no bar."""

    scene: str | None
    name: str
    arguments: tuple[Node, ...]
    givens: tuple[Node, ...] | None
    keywords: dict[str, Node]

    def children(self) -> tuple[Node, ...]:
        return *self.arguments, *(self.givens or ()), *self.keywords.values()


@numerous
class Loop(Node):
    """`for variables in items if …`."""

    variables: tuple[str, ...]
    items: Node
    conditions: tuple[Node, ...]

    def children(self) -> tuple[Node, ...]:
        return self.items, *self.conditions


@numerous
class Comprehension(Node):
    element: Node
    loops: tuple[Loop, ...]

    def children(self) -> tuple[Node, ...]:
        return *self.loops, self.element


@numerous
class Cases(Node):
    """A YAML mapping that picks a branch by the value of one variable."""

    variable: str
    keys: tuple[Constant, ...]
    branches: tuple[Node, ...]
    otherwise: Node | None

    def children(self) -> tuple[Node, ...]:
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


def placed(tree: Node, origin: Place, start: int = 0, end: int | None = None) -> Node:
    """Give a new node its position, and the height that the limit on nesting looks at."""
    whole = len(origin.text) if isinstance(origin, Scalar) else 0
    tree.origin, tree.start, tree.end = origin, start, whole if end is None else end
    children = tree.children()
    width = len(tree.loops) if isinstance(tree, Comprehension) else 1
    tree.height = width + max((child.height for child in children), default=0)
    return tree


def constant(value: Value, origin: Place) -> Constant:
    result = Constant(value)
    placed(result, origin)
    return result


def walk(tree: Node) -> Iterator[Node]:
    pending = [tree]
    while pending:
        current = pending.pop()
        yield current
        pending.extend(reversed(current.children()))
        pending.extend(current.levels if isinstance(current, Named) else ())
