"""The arithmetic that builds a graph, so that a function is written once for numbers and arrays."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, NoReturn

from flint import arb

from rsacheck.arithmetic.interface import NEGATIVE, POSITIVE, ArithmeticOf
from rsacheck.arithmetic.interface import ZERO as ZERO_SIGN
from rsacheck.arithmetic.primitive import Primitive
from rsacheck.arithmetic.primitives.floor import FLOOR
from rsacheck.base.values.kinds import RATIONAL
from rsacheck.engines.graph import building as build
from rsacheck.engines.graph.constants import UNDEFINED, scalar
from rsacheck.engines.graph.nodes import Declined, Node, Op, Sign


def as_step(operand: Any) -> Node:
    return operand if isinstance(operand, Node) else scalar(operand)


def _on_steps(builder: Callable[..., Node]) -> Any:
    return staticmethod(lambda *operands: builder(*map(as_step, operands)))


def _product(left: Node, right: Node) -> Node:
    """The product as a function takes it: unlike `*`, it reads the right factor after a 0."""
    is_never_zero = left.sign is Sign.POSITIVE or bool(left.value)
    found = build.times(left, right)
    return found if is_never_zero else build.multiply(found, build.defined(right))


class GraphArithmetic(ArithmeticOf[Any]):
    """An operand is a step or a plain number. A question about a step's sign is declined.

    Any cell of a step may be infinite or undefined, so each operation leaves that to the graph.
    """

    real_type = Node
    largest_factorial = 100  # a larger one would be no float, and its logarithm serves better
    negate, subtract = _on_steps(build.negate), _on_steps(build.subtract)
    multiply = _multiply = _on_steps(_product)
    divide = _divide = _on_steps(build.divide)
    power = _power = _on_steps(build.power)
    exp = _exp = _on_steps(build.exp)
    log = _log = _on_steps(build.log)
    absolute = _abs = _on_steps(lambda number: build.step(Op.ABS, number))
    _real = _on_steps(lambda number: number)

    def __init__(self) -> None:
        super().__init__(64, 1 << 16)
        self.checked: list[Node] = []  # outside any choice, so they count whichever way it goes
        self.has_chosen = False

    def _add(self, terms: Iterable[Any]) -> Any:
        operands = [*map(self._operand, terms)]
        are_plain = all(isinstance(each, RATIONAL) for each in operands)
        return scalar(sum(operands)) if are_plain else build.add(*map(as_step, operands))

    add = _add

    def _operand(self, value: Any) -> Any:
        """A rational constant is unwrapped, so that a primitive can see its exact cases."""
        is_plain = isinstance(value, Node) and isinstance(value.value, RATIONAL)
        return +value.value if is_plain else value

    number = _operand

    def _apply(self, primitive: Primitive, args: list[Any]) -> Any:
        return build.call(primitive, *map(as_step, args))

    def _signs(self, number: Any, wanted: int) -> NoReturn:
        raise Declined

    def _enclosure(self, number: Any) -> NoReturn:
        raise Declined

    def pi(self) -> Any:
        return scalar(arb.pi())

    def log2(self, number: Any) -> Any:
        return self.divide(self.log(number), arb(2).log())

    def not_negative(self, number: Any, what: str) -> Any:
        self.checked.append(build.weight(as_step(number)))
        return self.checked[-1]

    def positive(self, number: Any, what: str) -> Any:
        weight = self.not_negative(number, what)
        self.checked[-1] = build.select(build.positive(weight), weight, UNDEFINED)
        return self.checked[-1]

    def natural(self, number: Any, what: str) -> Any:
        if as_step(number).top is None:
            raise Declined
        return self.not_negative(number, what)

    def floor(self, number: Any) -> Any:
        return build.call(FLOOR, as_step(number))

    def extreme(self, left: Any, right: Any, sign: int) -> Any:
        turned = as_step if sign == POSITIVE else self.negate
        return turned(build.step(Op.LARGER, turned(left), turned(right)))

    def when(
        self, number: Any, signs: int, then: Callable[[], Any], otherwise: Callable[[], Any]
    ) -> Any:
        self.has_chosen = True
        if isinstance(x := self._operand(number), RATIONAL):
            return super().when(x, signs, then, otherwise)
        x, outside = as_step(x), [*self.checked]
        tests = {NEGATIVE: build.positive(build.negate(x)), ZERO_SIGN: build.zero(x)}
        tests[POSITIVE] = build.positive(x)
        holds = build.add(*(test for sign, test in tests.items() if sign & signs))
        found = build.select(build.positive(holds), as_step(then()), as_step(otherwise()))
        self.checked = outside
        return found


def computed(function: Callable[..., Any], *args: Any, **named: Any) -> Node:
    """The graph of a function of numbers. It is undefined wherever an argument or a check is."""
    numbers = GraphArithmetic()
    result = as_step(function(numbers, *args, **named))
    may_be_unread = (*args, *named.values(), *numbers.checked) if numbers.has_chosen else ()
    return build.multiply(result, *map(build.defined, may_be_unread))
