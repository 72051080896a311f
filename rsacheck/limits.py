"""The stated limits on input and work, and the clock that enforces those on time and memory."""

from __future__ import annotations

import gc
import math
import mmap
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from time import monotonic

from rsacheck.errors import InputError, LimitReached, OutOfMemory, Place, did_you_mean

# Fixed, because expressions and YAML are walked on Python's stack.
NESTING = 100


@dataclass(slots=True)
class Limits:
    file_bytes: int = 50_000_000
    yaml_nodes: int = 5_000_000
    alias_size: int = 1_000_000
    expression_length: int = 500_000
    digits: int = 10_000
    list_length: int = 2_000_000
    categories: int = 400
    depth: int = 20_000
    values: int = 8_000_000
    megabytes: int = 1_500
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
        # No count gets so far, and Python's own slices take no more.
        whole = min(math.ceil(value), sys.maxsize - 1)
        setattr(limits, name, value if name == "seconds" else whole)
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


_HOW_TO_WAIT = "to allow longer, use --limit seconds=N, or --timeout if you gave one"
_SECONDS_BETWEEN_LOOKS = 0.02


def _megabytes_in_use() -> float:
    """Resident memory; where only its peak can be had, that; and on Windows, 0."""
    if sys.platform == "win32":
        return 0
    try:
        with open("/proc/self/statm", "rb") as file:
            return int(file.read().split()[1]) * mmap.PAGESIZE / 1e6
    except OSError:
        import resource

        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        return peak / (1e6 if sys.platform == "darwin" else 1e3)


class Clock:
    """Long loops call `check`, so that a timeout needs no signal or thread.

    It watches memory too: values that are each within the limits may together be far past them.
    """

    __slots__ = ("deadline", "megabytes_before", "next_look", "overran", "seconds")

    def __init__(self) -> None:
        self.deadline = self.seconds = self.next_look = self.megabytes_before = math.inf
        self.overran = False

    def check(self) -> None:
        if monotonic() > self.next_look:
            self._look()

    def _look(self) -> None:
        if monotonic() > self.deadline:
            raise LimitReached(f"not decided in {self.seconds:g} s; {_HOW_TO_WAIT}")
        if _megabytes_in_use() - self.megabytes_before > limits.megabytes:
            self.overran = True
            needed = f"more than {limits.megabytes:,} MB of memory would be needed"
            raise OutOfMemory(f"{needed}; {how_to_raise('megabytes')}")
        self._plan_look()

    def _plan_look(self) -> None:
        self.next_look = min(self.deadline, monotonic() + _SECONDS_BETWEEN_LOOKS)

    def ignore_memory(self) -> None:
        """Until the outermost allowance ends."""
        self.megabytes_before = math.inf

    @contextmanager
    def running(self, seconds: float | None = None) -> Iterator[None]:
        """Allow this long, or less if an enclosing allowance ends sooner."""
        before = self.deadline, self.seconds
        outermost = self.next_look == math.inf
        if outermost:
            if self.overran:  # or the last runaway's garbage would add to this allowance
                gc.collect()
            self.megabytes_before, self.overran = _megabytes_in_use(), False
        allowed = limits.seconds if seconds is None else seconds
        if monotonic() + allowed < self.deadline:
            self.deadline, self.seconds = monotonic() + allowed, allowed
        self._plan_look()
        try:
            yield
        finally:
            self.deadline, self.seconds = before
            if outermost:
                self.next_look = math.inf


clock = Clock()
