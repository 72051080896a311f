"""A `with` block that is undone wherever Ctrl-C falls."""

from __future__ import annotations

import weakref
from collections.abc import Callable
from functools import partial


class _Exit:
    """Ctrl-C can cut `__enter__` or `__exit__` short, even before its first line.

    So each `with` statement gets an `__exit__` of its own. Python drops that however the statement
    ends, and if it has not run to its end by then, the block is undone at that moment.
    """

    def __get__(self, block: Block | None, owner: type[Block]) -> Callable[..., None]:
        if block is None:  # as `ExitStack` asks for it
            return owner.leave
        leave = partial(block.leave)
        block.watch = weakref.ref(leave, block.leave)
        return leave


class Block:
    """`undo` must be safe to repeat, and to call after any part of `do`."""

    __slots__ = ("do", "entered", "undo", "watch")
    watch: object

    def __init__(self, do: Callable[[], None], undo: Callable[[], None]) -> None:
        self.do, self.undo, self.entered = do, undo, False

    def __enter__(self) -> None:
        self.entered = True
        self.do()

    def leave(self, *cause: object) -> None:
        if self.entered:
            self.undo()
        self.entered, self.watch = False, None

    __exit__ = _Exit()
