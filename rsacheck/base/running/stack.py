"""Room on Python's stack of frames, which otherwise grows and shrinks 16 KB at a time.

A loop whose calls cross such a boundary maps and unmaps memory at each, which is many times slower
than the call. A very large frame makes CPython take one block, whose other half serves the rest.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import ParamSpec, TypeVar

_Given = ParamSpec("_Given")
_Result = TypeVar("_Result")


def with_room(
    call: Callable[_Given, _Result], /, *args: _Given.args, **named: _Given.kwargs
) -> _Result:
    return call(*args, **named)


with_room.__code__ = with_room.__code__.replace(co_stacksize=1 << 17)
