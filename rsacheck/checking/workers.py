"""Work spread over processes, with the results in the order of the tasks."""

from __future__ import annotations

import os
import signal
from collections import deque
from collections.abc import Callable, Generator, Iterable
from dataclasses import asdict
from typing import Any, TypeVar

from rsacheck.limits import clock, limits

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")

_TASKS_AHEAD = 4


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _start_worker(settings: dict[str, Any]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl-C, the parent stops the workers
    for name, value in settings.items():
        setattr(limits, name, value)


def in_parallel(
    function: Callable[[_Task], _Result], tasks: Iterable[_Task], jobs: int
) -> Generator[_Result, None, None]:
    """Close the generator to stop early. A worker that dies raises an error, and hangs nothing."""
    import multiprocessing
    from concurrent.futures import Future, ProcessPoolExecutor, wait

    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(jobs, initializer=_start_worker, initargs=(asdict(limits),))
    running: deque[Future[_Result]] = deque()

    def oldest() -> _Result:
        while not wait([running[0]], timeout=0.1).done:
            clock.check()
        return running.popleft().result()

    try:
        for task in tasks:
            running.append(pool.submit(function, task))
            if len(running) >= _TASKS_AHEAD * jobs:
                yield oldest()
        while running:
            yield oldest()
    finally:
        for worker in set(multiprocessing.active_children()) - others:
            worker.terminate()
        pool.shutdown(cancel_futures=True)
