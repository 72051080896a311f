"""The workers of a Dask scheduler, as a pool. The scheduler sees only bytes."""

from __future__ import annotations

import hashlib
import logging
import os
import pickle
import re
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass
from functools import cache, lru_cache, partial
from pathlib import Path
from time import monotonic
from typing import Any, Generic, TypeVar, cast

from rsacheck.base.errors import InputError, LimitReached, MissingExtra
from rsacheck.base.running.clock import clock
from rsacheck.limits import limits, raised

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")

_SECONDS_TO_CONNECT = 4
_SECONDS_WITHOUT_WORKERS = 60  # in mid-run, when one may be restarting
_SECONDS_BETWEEN_COUNTS = 1

_one_at_a_time = threading.Lock()  # a worker's threads would share what tasks keep in caches


@cache
def release() -> str:
    """The version, with a digest of the source, since two checkouts may share a version."""
    package, digest = Path(__file__).parents[2], hashlib.sha256()
    for path in sorted([*package.rglob("*.py"), *package.glob("files/reading/*.yaml")]):
        digest.update(path.read_text(encoding="utf-8").encode())
    # Read as text, since the package's root imports every layer.
    [version] = re.findall('__version__ = "(.*)"', (package / "__init__.py").read_text("utf-8"))
    return f"{version} ({digest.hexdigest()[:8]})"


@lru_cache(maxsize=1)
def _unpacked(setup: bytes) -> Any:
    return pickle.loads(setup)


def run_packed(setup: bytes, task: bytes) -> bytes:
    """On a worker: one task's result, or the error that the user should see."""
    sys.set_int_max_str_digits(0)  # as the command line does
    with _one_at_a_time:
        function, settings, seconds, _ = _unpacked(setup)
        try:
            # Dask cannot stop a running task, so it must run out of time by itself.
            with raised(**settings), clock.running(seconds) if seconds else ExitStack():
                return pickle.dumps((function(pickle.loads(task)), None))
        except (InputError, LimitReached) as error:
            return pickle.dumps((None, error))


def _guarded(wanted: str) -> Callable[..., bytes | str]:
    """`run_packed`, but a worker of another release answers with what it has instead.

    A nested function travels as code, so it runs whatever the worker has installed.
    """

    def rsacheck_task(*packed: bytes) -> bytes | str:
        try:
            from rsacheck.base.running.cluster import release, run_packed
        except ImportError:
            return "no rsacheck, or an older one"
        if release() != wanted:
            return f"rsacheck {release()}"
        return run_packed(*packed) if packed else b""

    return rsacheck_task


def _accepted(answer: bytes | str) -> bytes:
    if isinstance(answer, str):
        message = f"a worker of the cluster has {answer}, but this is rsacheck {release()}"
        raise InputError(message, hint="install the same one on every worker, and restart them")
    return answer


@dataclass(frozen=True)
class Cluster:
    client: Any
    size: int  # the workers that it had at the start


@contextmanager
def connected(address: str) -> Iterator[Cluster]:
    try:
        import dask.config
        import distributed
    except ImportError:
        hint = 'in rsacheck\'s folder, run: pip install ".[cluster]"'
        raise MissingExtra(f"--cluster needs the cluster extra; {hint}") from None
    library: Any = distributed  # which is only partly annotated
    with ExitStack() as stack:
        # Dask would log tracebacks for the faults that are raised here in plain words.
        for logger in map(logging.getLogger, ("distributed", "distributed.client")):
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL)
        large = {"distributed.admin.large-graph-warning-threshold": "1 TB"}  # tables do travel
        stack.enter_context(dask.config.set(large))
        try:
            if not address.strip():
                raise ValueError("the address is empty")
            client = library.Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
        except Exception as error:  # its kind depends on the protocol, and on what answers
            message = f'no Dask scheduler answers at "{address}": {error or type(error).__name__}'
            raise InputError(message, hint="give its address, as in tcp://HOST:8786") from None
        stack.callback(client.close)
        try:
            client.wait_for_workers(1, timeout=_SECONDS_TO_CONNECT)
            # One that fails to answer is checked with its first task, as a latecomer is.
            answers = client.run(_guarded(release()), on_error="ignore")
        except TimeoutError:
            hint = f"start one with: dask worker {address} --nthreads 1"
            raise InputError(f"the scheduler at {address} has no workers", hint=hint) from None
        except OSError as error:
            raise _lost(error) from None
        for answer in answers.values():
            _accepted(answer)
        yield Cluster(client, max(1, len(answers)))


def _lost(error: BaseException) -> LimitReached:
    return LimitReached(f"the connection to the cluster was lost ({type(error).__name__})")


class ClusterPool(Generic[_Task, _Result]):
    """Dask runs a dead worker's tasks again elsewhere, and gives up on one that kills several."""

    def __init__(self, function: Callable[[_Task], _Result], cluster: Cluster) -> None:
        self._client, self._run = cluster.client, _guarded(release())
        self._futures: set[Any] = set()
        self._submitted = 0
        # The random part keeps a worker from reusing the function of an earlier pool.
        setup = pickle.dumps((function, asdict(limits), clock.allowance, os.urandom(16)))
        self._setup = self._send(bytes, setup)  # unlike scattered data, it outlives a worker

    def _send(self, function: Callable[..., object], *arguments: object) -> Any:
        self._submitted += 1
        try:
            future = self._client.submit(
                function, *arguments, pure=False, priority=-self._submitted
            )
        except Exception as error:
            if self._client.status == "running" and not self._has_lost_tasks():
                raise
            raise _lost(error) from None
        self._futures.add(future)
        return future

    def _has_lost_tasks(self) -> bool:
        return any(future.cancelled() for future in self._futures)

    def submit(self, task: _Task) -> Callable[[], _Result]:
        return partial(self._result, self._send(self._run, self._setup, pickle.dumps(task)))

    def _result(self, future: Any) -> _Result:
        from concurrent.futures import CancelledError

        from distributed import KilledWorker

        try:
            answer = self._awaited(future)
        except KilledWorker:
            message = "a task killed several workers of the cluster, perhaps for lack of memory"
            raise LimitReached(message) from None
        except (CancelledError, OSError) as error:
            if future.status == "error":  # the task's own
                raise
            raise _lost(error) from None
        self._futures.remove(future)
        result, failure = pickle.loads(_accepted(answer))
        if failure:
            raise failure
        return cast(_Result, result)

    def _awaited(self, future: Any) -> Any:
        counted = last_seen = monotonic()
        while True:
            clock.check()
            with clock.aside(counted=True):
                with suppress(TimeoutError):
                    future.exception(timeout=0.1)  # waits, but fetches nothing
                if future.done():
                    return future.result()
                if monotonic() - counted > _SECONDS_BETWEEN_COUNTS:
                    counted = monotonic()
                    if self._client.status == "running" and self._client.nthreads():
                        last_seen = counted
            if counted - last_seen > _SECONDS_WITHOUT_WORKERS:
                raise LimitReached("the cluster has no workers left")

    def close(self) -> None:
        while self._futures:
            self._futures.pop().release()  # so the scheduler drops any that has not started
