"""The checks that functions make on their arguments."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Sequence

from rsacheck.arithmetic.interface import Arithmetic
from rsacheck.base.errors import InputError, Undecided, Undefined
from rsacheck.base.values.cells import KeyedRows
from rsacheck.base.values.kinds import RATIONAL, Distribution, Rational, Record, Value
from rsacheck.base.values.printing import brief, describe
from rsacheck.limits import NESTING, check_length


def as_list(value: Value) -> tuple[Value, ...]:
    if isinstance(value, tuple):
        return value
    hint = None
    if isinstance(value, Distribution):
        hint = "use argmax, mean or entropy, or loop over the domain: Agent(w | …) for w in worlds"
    elif isinstance(value, str):
        hint = "for the words of a text, write tokens(text)"
    raise InputError(f"expected a list, but got {describe(value)}", hint=hint)


def within_limits(items: tuple[Value, ...]) -> tuple[Value, ...]:
    """Returns the list, unless it is too large or deep. Shared parts can make a list vast."""
    nested_size(items)
    return items


def nested_size(items: Sequence[Value]) -> int:
    """How many items the items hold, at any depth. It refuses what is past the limits."""
    level: Sequence[Value] = items
    size = 0
    for _ in range(NESTING):
        if {tuple, KeyedRows, Record}.isdisjoint(map(type, level)):
            return size
        nested: list[Collection[Value]] = [
            item.fields.values() if isinstance(item, Record) else item
            for item in level
            if isinstance(item, tuple | Record)
        ]
        size += sum(map(len, nested))
        check_length(size, "this list")
        level = [*itertools.chain.from_iterable(nested)]
    raise InputError(f"this list's nesting is past the limit of {NESTING} levels")


def as_integer(numbers: Arithmetic, value: Value, what: str) -> int:
    whole = value if type(value) is int else numbers.whole(value)
    if whole is None:
        raise InputError(f"{what} must be a whole number, but is {brief(value)}")
    return whole


def as_rational(numbers: Arithmetic, value: Value, what: str) -> Rational:
    number = numbers.number(value)
    if isinstance(number, RATIONAL):
        return number
    if type(value) is float:
        raise Undefined(f"{what} must be finite")
    raise Undecided(f"{what} must be a rational number, and was not shown to be one")
