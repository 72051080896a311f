"""How a built-in function is declared, and the checks that functions make on arguments."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

from rsacheck.errors import InputError, Undecided
from rsacheck.limits import NESTING, check_length
from rsacheck.values import (
    RATIONAL,
    Distribution,
    Rational,
    Record,
    Value,
    brief,
    describe,
)

if TYPE_CHECKING:
    from rsacheck.evaluation.model import Model


@dataclass(frozen=True)
class BuiltIn:
    """`run` takes the model, then the arguments.

    A `fold` gets its one argument item by item, so that it can stop early. A function that is
    `of_scene` reads the scene, and one that `takes_agent` gets an agent's name first.
    """

    run: Callable[..., Value]
    fold: bool
    of_scene: bool
    takes_agent: bool


BUILT_INS: dict[str, BuiltIn] = {}
_Function = TypeVar("_Function", bound=Callable[..., Value])


def built_in(
    fold: bool = False, of_scene: bool = False, takes_agent: bool = False
) -> Callable[[_Function], _Function]:
    def register(run: _Function) -> _Function:
        BUILT_INS[run.__name__.rstrip("_")] = BuiltIn(run, fold, of_scene, takes_agent)
        return run

    return register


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
    """Lists can share their parts, so a short program could otherwise build a vast one."""
    level: Sequence[Value] = items
    size = 0
    for _ in range(NESTING):
        if {tuple, Record}.isdisjoint(map(type, level)):
            return items
        nested: list[Value] = [
            item.fields.values() if type(item) is Record else item
            for item in level
            if type(item) is tuple or type(item) is Record
        ]
        size += sum(map(len, nested))
        check_length(size, "this list")
        level = [*itertools.chain.from_iterable(nested)]
    raise InputError(f"this list's nesting is past the limit of {NESTING} levels")


def as_integer(model: Model, value: Value, what: str) -> int:
    whole = value if type(value) is int else model.numbers.whole(value)
    if whole is None:
        raise InputError(f"{what} must be a whole number, but is {brief(value)}")
    return whole


def as_rational(model: Model, value: Value, what: str) -> Rational:
    if isinstance(model.numbers.number(value), RATIONAL):
        return value  # type: ignore[no-any-return]
    if type(value) is float:
        raise InputError(f"{what} must be finite")
    raise Undecided(f"{what} must be a rational number, and was not shown to be one")
