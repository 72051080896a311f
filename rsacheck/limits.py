"""The stated limits on input and work, and the clock that enforces the one on time."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from time import monotonic

from rsacheck.errors import InputError, LimitReached, Place, did_you_mean

# Fixed, because expressions and YAML are walked on Python's stack.
NESTING = 100


@dataclass(slots=True)
class Limits:
    file_bytes: int = 50_000_000
    yaml_nodes: int = 5_000_000
    digits: int = 10_000
    list_length: int = 2_000_000
    depth: int = 20_000
    values: int = 8_000_000
    seconds: float = 300
    range_steps: int = 1_500_000


limits = Limits()
LIMIT_NAMES = tuple(field.name for field in fields(Limits))


@contextmanager
def raised(**changes: float) -> Iterator[None]:
    """Run with other limits."""
    for name, value in changes.items():
        if name not in LIMIT_NAMES:
            hint = did_you_mean(name, LIMIT_NAMES) or f"the limits are {', '.join(LIMIT_NAMES)}"
            raise InputError(f'there is no limit called "{name}"', hint=hint)
        if not 0 < value < math.inf:
            raise InputError(f"the limit {name} must be a positive number")
    before = {name: getattr(limits, name) for name in changes}
    for name, value in changes.items():
        setattr(limits, name, value if name == "seconds" else math.ceil(value))
    try:
        yield
    finally:
        for name, value in before.items():
            setattr(limits, name, value)


def how_to_raise(name: str) -> str:
    return f"if you mean it, raise the limit with --limit {name}=N"


def past_limit(what: str, name: str, place: Place | None = None) -> InputError:
    message = f"{what} is past the limit {name} = {getattr(limits, name):,}"
    return InputError(message, place, how_to_raise(name))


def check_length(length: int, what: str) -> None:
    if length > limits.list_length:
        raise past_limit(f"the size of {what}", "list_length")


_HOW_TO_WAIT = "to allow longer, use --limit seconds=N (or --timeout)"


class Clock:
    """Long loops call `check`, so that a timeout needs no signal or thread."""

    __slots__ = ("deadline", "seconds")

    def __init__(self) -> None:
        self.deadline = self.seconds = math.inf

    def check(self) -> None:
        if monotonic() > self.deadline:
            raise LimitReached(f"not decided in {self.seconds:g} s; {_HOW_TO_WAIT}")

    @contextmanager
    def running(self, seconds: float | None = None) -> Iterator[None]:
        """Allow this long, or less if an enclosing allowance ends sooner."""
        before = self.deadline, self.seconds
        allowed = limits.seconds if seconds is None else seconds
        if monotonic() + allowed < self.deadline:
            self.deadline, self.seconds = monotonic() + allowed, allowed
        try:
            yield
        finally:
            self.deadline, self.seconds = before


clock = Clock()
