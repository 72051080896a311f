"""The stated limits on input and work."""

from __future__ import annotations

import math
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields

from rsacheck.base.errors import InputError, Located, PastLimit, did_you_mean

# Fixed, because expressions and YAML are walked on Python's stack.
NESTING = 100


@dataclass
class Limits(threading.local):
    """Each thread has its own, and starts with these."""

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
    """Run this thread with other limits."""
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


def past_limit(what: str, name: str, place: Located | None = None) -> InputError:
    message = f"{what} is past the limit {name} = {getattr(limits, name):,}"
    return PastLimit(message, place, how_to_raise(name))


def check_length(length: int, what: str) -> None:
    if length > limits.list_length:
        raise past_limit(f"the size of {what}", "list_length")
