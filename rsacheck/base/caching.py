"""Ways to make and keep many objects cheaply."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeVar, dataclass_transform

_Class = TypeVar("_Class")


@dataclass_transform(eq_default=False, field_specifiers=(field,))
def by_identity(kind: type[_Class], slots: bool = False) -> type[_Class]:
    """Makes a dataclass that is equal only to itself. It has few methods, for a quick start-up."""
    kind.__doc__ = kind.__doc__ or kind.__name__
    return dataclass(slots=slots, eq=False, repr=False, match_args=False)(kind)


@dataclass_transform(eq_default=False, field_specifiers=(field,))
def numerous(kind: type[_Class]) -> type[_Class]:
    """Makes a `by_identity` dataclass with slots, for objects that may number millions."""
    return by_identity(kind, slots=True)


if TYPE_CHECKING:
    from functools import cached_property as cached_property  # noqa: TID251
else:

    class cached_property:
        """A cached property without the lock that Python 3.11's has.

        Threads take turns in the middle of a computation, so one that waited for that lock would
        keep the turn from the thread that holds it.
        """

        def __init__(self, compute):
            self.compute, self.__doc__ = compute, compute.__doc__

        def __get__(self, instance, owner=None):
            if instance is None:
                return self
            value = instance.__dict__[self.compute.__name__] = self.compute(instance)
            return value


@contextmanager
def collector_paused() -> Iterator[None]:
    """Pauses garbage collection, which would spend a third of the time on objects still in use."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()
