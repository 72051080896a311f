"""Work spread over processes, with the results in the order of the tasks."""

from __future__ import annotations

import os
import shutil
import signal
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import asdict
from typing import Any, TypeVar

from rsacheck.errors import LimitReached
from rsacheck.limits import clock, limits

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")

_TASKS_AHEAD = 4


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _start_worker(settings: dict[str, Any], scratch: str) -> None:
    tempfile.tempdir = scratch  # a stopped worker cannot tidy up, so the parent does
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl-C, the parent stops the workers
    for name, value in settings.items():
        setattr(limits, name, value)
    threading.Thread(target=_end_with_parent, args=(scratch,), daemon=True).start()


def _end_with_parent(scratch: str) -> None:
    """A parent that is killed cannot stop its workers."""
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(1)


def in_parallel(
    function: Callable[[_Task], _Result], tasks: Iterable[_Task], jobs: int
) -> Generator[_Result, None, None]:
    """Close the generator to stop early. A worker that dies raises an error, and hangs nothing."""
    import multiprocessing
    from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor, wait

    others = set(multiprocessing.active_children())
    scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
    setup = asdict(limits), scratch.name
    pool = ProcessPoolExecutor(jobs, initializer=_start_worker, initargs=setup)
    running: deque[Future[_Result]] = deque()

    def oldest() -> _Result:
        while not wait([running[0]], timeout=0.1).done:
            clock.check()
        return running.popleft().result()

    def futures() -> Iterator[Future[_Result]]:
        try:
            for task in tasks:
                yield pool.submit(function, task)
        except LimitReached as limit:  # it waits its turn: an earlier result may settle things
            failed: Future[_Result] = Future()
            failed.set_exception(limit)
            yield failed

    try:
        for future in futures():
            running.append(future)
            if len(running) >= _TASKS_AHEAD * jobs:
                yield oldest()
        while running:
            yield oldest()
    except BrokenExecutor:
        raise LimitReached(
            "a worker process was killed, perhaps for lack of memory; try fewer --jobs"
        ) from None
    finally:
        for worker in set(multiprocessing.active_children()) - others:
            worker.terminate()
        pool.shutdown(cancel_futures=True)
        scratch.cleanup()
