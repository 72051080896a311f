"""Truth and comparison, in Kleene's three values.

`UNKNOWN` is the value of a comparison that is defined but undecided. Where even that is in doubt,
`Undecided` is raised instead, and no `or true` can hide it.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Final

from rsacheck.errors import InputError, Undecided
from rsacheck.numbers.arithmetic import NEGATIVE, POSITIVE, ZERO
from rsacheck.values import (
    RATIONAL,
    UNKNOWN,
    Distribution,
    Quoted,
    Record,
    Truth,
    Value,
    brief,
    describe,
)

if TYPE_CHECKING:
    from rsacheck.evaluation.model import Model

ORDERS: Final = {"<": NEGATIVE, "<=": NEGATIVE | ZERO, ">": POSITIVE, ">=": POSITIVE | ZERO}


def truth(model: Model, value: Value) -> Truth:
    if value is True or value is False or value is UNKNOWN:
        return value
    if isinstance(value, RATIONAL) or type(value) is model.numbers.real_type:
        for number in (0, 1):
            if model.numbers.holds(value, number, ZERO, "whether a condition is 0 or 1"):
                return bool(number)
    hint = 'compare it, as in "x > 0"'
    if isinstance(value, str):
        hint = (
            'text with a keyword in it needs quotes, as in "not terrible"; YAML removes the '
            "outermost quotes of a value, so alone it is '\"not terrible\"'"
        )
    raise InputError(f"a condition must be true or false, but this is {describe(value)}", hint=hint)


def decided(model: Model, value: Value) -> bool:
    answer = truth(model, value)
    if not isinstance(answer, bool):
        raise Undecided("could not decide the condition of an if")
    return answer


def negation(answer: Truth) -> Truth:
    return not answer if isinstance(answer, bool) else UNKNOWN


def settle(model: Model, values: Iterable[Value], stop_at: bool) -> Truth:
    """`any` (which stops at true) or `all` (which stops at false)."""
    result: Truth = not stop_at
    try:
        for value in values:
            answer = value if type(value) is bool else truth(model, value)
            if answer is stop_at:
                return stop_at
            if answer is UNKNOWN:
                result = UNKNOWN
    except InputError:
        if result is UNKNOWN:  # the undecided part may have been a guard
            raise Undecided("could not tell whether an undefined part is reached") from None
        raise
    return result


def _check_quoted(model: Model, items: Iterable[Value]) -> None:
    """A comparison may be settled before it reaches the misspelt text."""
    for item in items:
        if type(item) is Quoted:
            model.engine.require_named(item)
        elif type(item) is tuple:
            _check_quoted(model, item)


def equal(model: Model, left: Value, right: Value) -> Truth:
    kind = type(left)
    if kind is type(right) and (kind is str or issubclass(kind, RATIONAL)):
        return left == right  # type: ignore[no-any-return]
    if left is UNKNOWN or right is UNKNOWN:
        raise Undecided("an undecided truth value is compared")
    if isinstance(left, Distribution) and isinstance(right, Distribution):
        left, right = left.probabilities, aligned(left, right)
    if isinstance(left, tuple) and isinstance(right, tuple):
        _check_quoted(model, left + right)
        pairs = zip(left, right, strict=False)
        return len(left) == len(right) and settle(model, (equal(model, *p) for p in pairs), False)
    if isinstance(left, Record) and isinstance(right, Record):
        if left.fields.keys() != right.fields.keys():
            raise InputError(f"{brief(left)} and {brief(right)} have different fields")
        return equal(model, (*left.fields.values(),), tuple(map(right.fields.get, left.fields)))
    for one, other in ((left, right), (right, left)):
        if isinstance(one, tuple):
            hint = f"write [{brief(other)}] for a list of one, or use in"
            raise InputError(f"{describe(one)} is compared with {describe(other)}", hint=hint)
        if isinstance(one, Distribution) or (
            isinstance(one, Record) and not isinstance(other, str)
        ):
            raise InputError(f"{describe(one)} is compared with {describe(other)}")
        if type(one) is Quoted:
            model.engine.require_named(one)
    if isinstance(left, str) or isinstance(right, str):
        return isinstance(left, str) and isinstance(right, str) and left == right
    return model.numbers.compare(left, right, ZERO)


def aligned(first: Distribution, second: Distribution) -> tuple[Value, ...]:
    """The second's probabilities, in the order of the first's outcomes."""
    by_outcome = dict(zip(second.outcomes, second.probabilities, strict=True))
    if by_outcome.keys() != set(first.outcomes):
        raise InputError("these two distributions are over different outcomes")
    return tuple(by_outcome[outcome] for outcome in first.outcomes)


def contains(model: Model, item: Value, items: Value) -> Truth:
    if not isinstance(items, tuple):
        hint = "for the words of a text, write tokens(text)" if isinstance(items, str) else None
        raise InputError(f"in needs a list on its right, but got {describe(items)}", hint=hint)
    if type(item) is str and set(map(type, items)) <= {str}:
        return item in items
    _check_quoted(model, (item, *items))
    return settle(model, (equal(model, item, each) for each in items), True)


def compare(model: Model, operator: str, left: Value, right: Value) -> Truth:
    if operator in ORDERS:
        return model.numbers.compare(left, right, ORDERS[operator])
    answer = (contains if operator.endswith("in") else equal)(model, left, right)
    return answer if operator in ("==", "in") else negation(answer)


def agrees(model: Model, value: Value, decimal: Value, half_unit: Value) -> Truth:
    """`value ~= decimal`."""
    numbers = model.numbers
    above = numbers.compare(value, decimal - half_unit, POSITIVE | ZERO)
    below = numbers.compare(value, decimal + half_unit, NEGATIVE | ZERO)
    answer = settle(model, (above, below), False)
    if answer is UNKNOWN and model.engine.measured and numbers.enclosure(value).is_finite():
        return True  # a measurement's margin widens the tolerance, and caps the verdict
    return answer
