"""The clock that enforces the limits on time and memory."""

from __future__ import annotations

import gc
import math
import mmap
import sys
import threading
from time import monotonic

from rsacheck.base.errors import LimitReached, OutOfMemory
from rsacheck.base.running.interrupts import Block
from rsacheck.base.running.turns import Turn
from rsacheck.limits import how_to_raise, limits

_HOW_TO_WAIT = "to allow longer, use --limit seconds=N, or --timeout if you gave one"
_SECONDS_BETWEEN_LOOKS = 0.02


def _megabytes_in_use() -> float:
    """The resident memory, or its peak where there is no /proc. On Windows or in a browser, 0."""
    if sys.platform in ("win32", "emscripten"):
        return 0
    try:
        with open("/proc/self/statm", "rb") as file:
            return int(file.read().split()[1]) * mmap.PAGESIZE / 1e6
    except OSError:
        import resource

        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        return peak / (1e6 if sys.platform == "darwin" else 1e3)


class _Account:
    """The time and memory that one thread has used, and may use."""

    def __init__(self) -> None:
        self.turn = Turn()
        self.timed = self.overran = False
        self.deadline = self.seconds = self.megabytes_before = math.inf
        self.waited = 0.0
        self.paused: tuple[float, float] | None = None  # the time and memory at the pause

    def now(self) -> float:
        """A time that stands still while the thread waits."""
        return monotonic() - self.waited

    def pause(self) -> None:
        if self.timed and self.paused is None:
            self.paused = monotonic(), _megabytes_in_use()
        self.turn.give_up()

    def resume(self) -> None:
        self.turn.take()
        paused, self.paused = self.paused, None
        if paused:
            self.waited += monotonic() - paused[0]
            self.megabytes_before += _megabytes_in_use() - paused[1]


class _PerThread(threading.local):
    def __init__(self) -> None:
        self.account = _Account()


class Clock:
    """Long loops call `check`, so that a timeout needs no signal or thread.

    It watches memory too: values that are each within the limits may together be far past them.
    And it passes the turn to any thread that waits for it.
    """

    __slots__ = ("_next_look", "_thread")

    def __init__(self) -> None:
        self._next_look = math.inf  # for whoever has the turn, so `check` need not ask who calls
        self._thread = _PerThread()

    def check(self) -> None:
        if monotonic() > self._next_look:
            self._look()

    def _look(self) -> None:
        own = self._thread.account
        if not own.turn.held:
            return
        if own.turn.is_wanted():
            own.pause()
            own.resume()
        if own.now() > own.deadline:
            raise LimitReached(f"not decided in {own.seconds:g} s; {_HOW_TO_WAIT}")
        if own.timed and _megabytes_in_use() - own.megabytes_before > limits.megabytes:
            own.overran = True
            needed = f"more than {limits.megabytes:,} MB of memory would be needed"
            raise OutOfMemory(f"{needed}; {how_to_raise('megabytes')}")
        self._plan_look(own)

    def _plan_look(self, own: _Account) -> None:
        self._next_look = min(own.deadline + own.waited, monotonic() + _SECONDS_BETWEEN_LOOKS)

    def _resume(self, own: _Account) -> None:
        if not own.turn.held:
            own.resume()
            self._plan_look(own)

    def _pause(self, own: _Account) -> None:
        if own.turn.held:
            self._next_look = math.inf
        own.pause()

    @property
    def is_running(self) -> bool:
        return self._thread.account.timed

    @property
    def allowance(self) -> float | None:
        """The seconds that the block which ends soonest was allowed, if the clock is running."""
        return self._thread.account.seconds if self.is_running else None

    def ignore_memory(self) -> None:
        """Stops enforcing the limit on memory until the outermost `running` block ends."""
        self._thread.account.megabytes_before = math.inf

    def turn(self, bits: int | None = None) -> Block:
        """Compute while no other thread does, at this precision if one is given."""
        own = self._thread.account
        held, before = own.turn.held, own.turn.bits

        def do() -> None:
            self._resume(own)
            own.turn.set_bits(bits or before)

        def undo() -> None:
            own.turn.set_bits(before)
            if not held:
                self._pause(own)

        return Block(do, undo)

    def running(self, seconds: float | None = None) -> Block:
        """Allow this long, or less if an enclosing allowance ends sooner."""
        own = self._thread.account
        held, before = own.turn.held, (own.timed, own.deadline, own.seconds)
        allowed = limits.seconds if seconds is None else seconds

        def do() -> None:
            self._resume(own)
            if not own.timed:
                if own.overran:  # or the last runaway's garbage would add to this allowance
                    gc.collect()
                own.megabytes_before, own.overran, own.timed = _megabytes_in_use(), False, True
            if own.now() + allowed < own.deadline:
                own.deadline, own.seconds = own.now() + allowed, allowed
            self._next_look = min(self._next_look, own.deadline + own.waited)

        def undo() -> None:
            own.timed, own.deadline, own.seconds = before
            if not held:
                self._pause(own)

        return Block(do, undo)

    def aside(self, counted: bool = False) -> Block:
        """Give up the turn for a blocking wait. Count its time if it is for this thread's work."""
        own = self._thread.account
        held = own.turn.held

        def undo() -> None:
            if held:
                if counted and own.paused:
                    own.paused = monotonic(), own.paused[1]
                self._resume(own)

        return Block(lambda: self._pause(own), undo)

    def after_fork(self) -> None:
        self._thread.account.turn.forget_others()

    def start_afresh(self) -> None:
        """Resets the clock in a worker, which never leaves the blocks that it was forked in."""
        self._pause(self._thread.account)
        self._thread.account = _Account()


clock = Clock()
