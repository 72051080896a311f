"""Memoised calls, with cycle detection, and a depth that does not rest on Python's stack."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

from rsacheck.base.errors import InputError, LimitReached, Undecided
from rsacheck.base.running.clock import clock
from rsacheck.limits import how_to_raise, limits, past_limit

_Given = TypeVar("_Given")
_Result = TypeVar("_Result")

# The summed height of the expressions that may be under way on Python's stack at once.
_STACK_HEIGHT = 150
_SHARE_OF_DEPTH = 50


class _Deferred(Exception):
    """Python's stack is deep enough: unwind it, and resume the calls innermost first."""


class Memo(Generic[_Given, _Result]):
    """The results of one function in one model."""

    __slots__ = ("compute", "describe", "empty_reads", "failures", "height", "stack", "values")

    def __init__(
        self,
        stack: CallStack,
        compute: Callable[[_Given], _Result],
        describe: Callable[[_Given], str],
        height: int,
    ) -> None:
        self.stack, self.compute, self.describe, self.height = stack, compute, describe, height + 4
        self.values: dict[Hashable, _Result] = {}
        self.empty_reads: dict[Hashable, str] = {}
        self.failures: dict[Hashable, Exception] = {}

    def get(self, given: _Given, key: Hashable = None) -> _Result:
        """The memoised result. Without a `key`, `given` is the key and must have no lookalike."""
        if key is None:
            key = given
        value = self.values.get(key)
        if value is None:
            value = self.stack.call(self, key, given)
        if self.empty_reads and key in self.empty_reads:
            self.stack.read_empty(self.empty_reads[key])
        return value


class CallStack:
    def __init__(self) -> None:
        self.active: dict[tuple[Memo[Any, Any], Hashable], Any] = {}
        self.went_deep = False
        self.height = 0
        self.size = 0
        # The first empty row that the innermost call, or else the claim, has read.
        self.empty_row: str | None = None

    def read_empty(self, row: str) -> None:
        self.empty_row = self.empty_row or row

    def call(self, memo: Memo[_Given, _Result], key: Hashable, arguments: _Given) -> _Result:
        if memo.failures and key in memo.failures:
            raise memo.failures.pop(key)
        if (memo, key) in self.active:
            raise self._cycle(memo, key, arguments)
        if len(self.active) >= limits.depth:
            error = past_limit("the depth of this recursion", "depth")
            error.within = memo.describe(arguments)
            raise error
        self.active[memo, key] = arguments
        if not self.height:
            result: _Result = self._drive()
            return result
        if self.height > _STACK_HEIGHT:
            self.went_deep |= len(self.active) * _SHARE_OF_DEPTH > limits.depth
            raise _Deferred
        return self._run(memo, key, arguments)

    def _drive(self) -> Any:
        """Run the outermost call. After an unwinding, each waiting call starts over in turn."""
        try:
            while True:
                (memo, key), arguments = next(reversed(self.active.items()))
                try:
                    value = self._run(memo, key, arguments)
                except _Deferred:
                    continue
                except (InputError, Undecided) as failure:
                    if not self.active:
                        raise
                    memo.failures[key] = failure.with_traceback(None)
                if not self.active:
                    return value
        finally:
            self.active.clear()

    def _run(self, memo: Memo[_Given, _Result], key: Hashable, arguments: _Given) -> _Result:
        clock.check()
        outer_empty_row, self.empty_row = self.empty_row, None
        self.height += memo.height
        try:
            value = memo.values[key] = memo.compute(arguments)
            if self.empty_row:
                memo.empty_reads[key] = self.empty_row
        except (InputError, Undecided) as failure:
            if isinstance(failure, InputError) and not failure.within:
                failure.within = memo.describe(arguments)
            outer_empty_row = outer_empty_row or self.empty_row
            self.active.popitem()
            raise
        finally:
            self.height -= memo.height
            self.empty_row = outer_empty_row
        self.active.popitem()
        self.size += 3 + (len(value) if isinstance(value, tuple | dict) else 0)
        if self.size > limits.values:
            stored = f"more than {limits.values:,} values would have to be stored"
            raise LimitReached(f"{stored}; {how_to_raise('values')}")
        return value

    def _cycle(self, memo: Memo[_Given, Any], key: Hashable, arguments: _Given) -> Exception:
        try:
            hash(arguments)
        except (TypeError, ValueError):  # equal balls need not be equal numbers
            return Undecided("could not tell whether a recursion ends")
        start = list(self.active).index((memo, key))
        calls = [each.describe(given) for (each, _), given in list(self.active.items())[start:]]
        shown = calls if len(calls) < 9 else [*calls[:4], "…", *calls[-3:]]
        error = InputError(
            f"circular definition: {' → '.join([*shown, calls[0]])}",
            hint="each level must rest on the one below it",
        )
        error.within = calls[0]
        return error
