"""`with` blocks that are undone wherever Ctrl-C or another signal to stop falls."""

from __future__ import annotations

import signal
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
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
    """A `with` block. Its `undo` must be safe to repeat, and to call after any part of `do`."""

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


@contextmanager
def unwinding_when_terminated() -> Iterator[None]:
    """Turns SIGTERM and SIGHUP into `SystemExit`, so that no child process is left running."""

    def unwind(number: int, frame: object) -> None:
        raise SystemExit(128 + number)

    is_main = threading.current_thread() is threading.main_thread()
    known = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP") and is_main]
    unhandled = [each for each in known if signal.getsignal(each) is signal.SIG_DFL]
    for each in unhandled:
        signal.signal(each, unwind)
    try:
        yield
    finally:
        for each in unhandled:
            signal.signal(each, signal.SIG_DFL)
