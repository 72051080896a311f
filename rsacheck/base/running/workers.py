"""Work spread over processes or a cluster, with the results in the order of the tasks."""

from __future__ import annotations

import math
import os
import shutil
import signal
import sys
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from rsacheck.base.errors import LimitReached
from rsacheck.base.running.clock import clock
from rsacheck.limits import limits

if TYPE_CHECKING:
    from concurrent.futures import Future

    from rsacheck.base.running.cluster import Cluster, ClusterPool

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")

_TASKS_AHEAD = 4
_MOST_ON_WINDOWS = 61  # it can wait for no more handles at once

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=clock.after_fork)


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


_work: Callable[[Any], Any]  # a worker's function, which it is sent only once


def _do_work(task: Any) -> Any:
    return _work(task)


def _start_worker(work: Callable[[Any], Any], settings: dict[str, Any], scratch: str) -> None:
    global _work
    _work = work
    tempfile.tempdir = scratch  # a stopped worker cannot tidy up, so the parent does
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl-C, the parent stops the workers
    clock.start_afresh()
    for name, value in settings.items():
        setattr(limits, name, value)
    threading.Thread(target=_end_with_parent, args=(scratch,), daemon=True).start()


def _end_with_parent(scratch: str) -> None:
    """Ends this worker when its parent ends, since a killed parent cannot stop its workers."""
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(1)


def _run_with_memory_limit(function: Callable[[_Task], _Result], task: _Task) -> _Result:
    """Runs a task under the limit on memory. The parent keeps the time, but cannot see memory."""
    with clock.running(math.inf):
        return function(task)


def _start_method() -> str:
    """Avoids Python 3.14's fork server, which is slower and leaves a folder behind if killed."""
    import multiprocessing

    chosen = multiprocessing.get_start_method(allow_none=True)
    return chosen or ("fork" if sys.platform == "linux" else "spawn")


_inherited: dict[int, Callable[[int], Any]] = {}  # by a forked worker


def _run_inherited(task: tuple[int, int]) -> Any:
    return _inherited[task[0]](task[1])


def usual_jobs() -> int:
    """All cores, if workers can be forked. A worker itself starts no others."""
    import multiprocessing

    return core_count() if _start_method() == "fork" and not multiprocessing.parent_process() else 1


def in_forks(
    function: Callable[[int], _Result], count: int, jobs: int | None = None
) -> Iterator[_Result]:
    """The function of 0, 1, 2 and so on, on all cores. Only the results need be pickled."""
    jobs = min(count, jobs or count, usual_jobs()) if count > 1 else 1
    if jobs < 2:
        yield from map(function, range(count))
        return
    _inherited[id(function)] = function
    try:
        tasks = ((id(function), number) for number in range(count))
        with closing(in_parallel(_run_inherited, tasks, jobs)) as results:
            yield from results
    finally:
        del _inherited[id(function)]


class _ProcessPool(Generic[_Task, _Result]):
    def __init__(self, function: Callable[[_Task], _Result], jobs: int) -> None:
        from concurrent.futures import ProcessPoolExecutor
        from multiprocessing import get_context

        work = partial(_run_with_memory_limit, function) if clock.is_running else function
        self._scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        setup = work, asdict(limits), self._scratch.name
        jobs = min(jobs, _MOST_ON_WINDOWS) if sys.platform == "win32" else jobs
        self._pool = ProcessPoolExecutor(jobs, get_context(_start_method()), _start_worker, setup)

    def submit(self, task: _Task) -> Callable[[], _Result]:
        with clock.turn():  # it may fork, which must not catch another thread mid-step
            return partial(self._result, self._pool.submit(_do_work, task))

    def _result(self, future: Future[_Result]) -> _Result:
        from concurrent.futures import BrokenExecutor, wait
        from multiprocessing import connection

        while not future.done():
            clock.check()
            # Unless it forks, the pool does not watch its newest worker until a result comes in.
            if connection.wait([each.sentinel for each in list(self._pool._processes.values())], 0):
                raise BrokenExecutor
            with clock.aside(counted=True):
                wait([future], timeout=0.1)
        return future.result()

    def close(self) -> None:
        for worker in list(self._pool._processes.values()):  # no public way before Python 3.14
            worker.terminate()
        with clock.aside():
            self._pool.shutdown(cancel_futures=True)
        self._scratch.cleanup()


def _pool(
    function: Callable[[_Task], _Result], jobs: int, cluster: Cluster | None
) -> _ProcessPool[_Task, _Result] | ClusterPool[_Task, _Result]:
    if cluster is None:
        return _ProcessPool(function, jobs)
    from rsacheck.base.running.cluster import ClusterPool

    return ClusterPool(function, cluster)


def in_parallel(
    function: Callable[[_Task], _Result],
    tasks: Iterable[_Task],
    jobs: int,
    cluster: Cluster | None = None,
) -> Generator[_Result, None, None]:
    """Close the generator to stop early. A worker that dies for good raises an error.

    Each worker gets the function once, so it should hold whatever is large and common to the tasks.
    """
    from concurrent.futures import BrokenExecutor

    running: deque[Callable[[], _Result]] = deque()
    pending = iter(tasks)
    limit: LimitReached | None = None
    try:
        with closing(_pool(function, jobs, cluster)) as pool:
            while True:
                try:
                    running.append(pool.submit(next(pending)))
                except StopIteration:
                    break
                except LimitReached as reached:  # it waits: an earlier result may settle things
                    limit = reached
                    break
                if len(running) >= _TASKS_AHEAD * jobs:
                    yield running.popleft()()
            while running:
                yield running.popleft()()
    except BrokenExecutor:
        raise LimitReached(
            "a worker process was killed, perhaps for lack of memory; try fewer --jobs"
        ) from None
    if limit:
        raise limit
