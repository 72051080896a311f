"""The progress bar of the commands and of Python's calls."""

from __future__ import annotations

import functools
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rsacheck.provers.checking.outcomes import Progress

_QUIET_SECONDS = 0.5


def _may_draw() -> bool:
    """A bar takes over the process's streams, so only the main thread may have one."""
    is_main = threading.current_thread() is threading.main_thread()
    return is_main and sys.stderr is not None and sys.stderr.isatty()


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A progress bar that shows only on a terminal, and only once the work has proved long."""
    started, owner = time.monotonic(), os.getpid()  # a forked worker must not draw it too
    with ExitStack() as stack:

        @functools.cache
        def bar() -> tuple[Any, Any]:
            from rich import console, progress

            columns = progress.SpinnerColumn(), progress.BarColumn(), progress.TimeElapsedColumn()
            label = progress.TextColumn("{task.description}", markup=False)
            shown = progress.Progress(
                *columns, label, console=console.Console(stderr=True), transient=True
            )
            return stack.enter_context(shown), shown.add_task("")

        def update(label: str, done: float, total: float | None) -> None:
            if time.monotonic() - started > _QUIET_SECONDS and _may_draw() and os.getpid() == owner:
                shown, task = bar()
                printable = "".join(filter(str.isprintable, label))
                shown.update(task, description=printable, completed=done, total=total)

        yield update
