"""Memoised calls, with cycle detection, and a depth that does not rest on Python's stack."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import TypeAlias

from flint import arb

from rsacheck.errors import InputError, LimitReached, Undecided
from rsacheck.limits import clock, how_to_raise, limits, past_limit
from rsacheck.numbers.arithmetic import Arithmetic
from rsacheck.values import UNKNOWN, Distribution, Numeral, Quoted, Record, Spelled, Value

Arguments: TypeAlias = tuple[Value, ...]

# The summed height of the expressions that may be under way on Python's stack at once.
_STACK_HEIGHT = 150

# Python takes `true` for 1 and 1.50 for 1.5, but as text they differ; and quoted text is checked.
_LOOKALIKES = frozenset({bool, Numeral, Spelled, Quoted})
_NOT_PLAIN = _LOOKALIKES | {arb}


class _Deferred(Exception):
    """Python's stack is deep enough: unwind it, and resume the calls innermost first."""


class Memo:
    """The results of one function in one model."""

    __slots__ = ("compute", "describe", "empty_reads", "failures", "height", "stack", "values")

    def __init__(
        self,
        stack: CallStack,
        compute: Callable[[Arguments], Value],
        describe: Callable[[Arguments], str],
        height: int,
    ) -> None:
        self.stack, self.compute, self.describe, self.height = stack, compute, describe, height + 4
        self.values: dict[Hashable, Value] = {}
        self.empty_reads: dict[Hashable, str] = {}
        self.failures: dict[Hashable, Exception] = {}

    def get_as_written(self, arguments: Arguments) -> Value:
        """For arguments that, unlike a domain's members, may be equal and yet act differently."""
        if _NOT_PLAIN.isdisjoint(map(type, arguments)):
            return self.get(arguments)
        if arb in map(type, arguments):  # to refuse a hash, a ball prints itself, which is slow
            return self.get_by_identity(arguments)
        marks = [(type(each), getattr(each, "spelling", None)) for each in arguments]
        key: Arguments = (*arguments, *marks)
        return self.get(arguments, key)

    def get(self, arguments: Arguments, key: Hashable = None) -> Value:
        key = key or arguments
        try:
            value = self.values.get(key)
        except (TypeError, ValueError):  # a ball among the arguments
            return self.get_by_identity(arguments)
        if value is None:
            value = self.stack.call(self, key, arguments)
        if self.empty_reads and key in self.empty_reads:
            self.stack.read_empty(self.empty_reads[key])
        return value

    def get_by_identity(self, arguments: Arguments) -> Value:
        key = self.stack.identity(arguments)
        value = self.values[key] if key in self.values else self.stack.call(self, key, arguments)
        if key in self.empty_reads:
            self.stack.read_empty(self.empty_reads[key])
        return value


class CallStack:
    def __init__(self, numbers: Arithmetic) -> None:
        self.numbers = numbers
        self.active: dict[tuple[Memo, Hashable], Arguments] = {}
        self.height = 0
        self.size = 0
        # The first empty row that the innermost call, or else the claim, has read.
        self.empty_row: str | None = None

    def read_empty(self, row: str) -> None:
        self.empty_row = self.empty_row or row

    def identity(self, value: Value) -> Hashable:
        if isinstance(value, tuple):
            return "list", *map(self.identity, value)
        if isinstance(value, Record):
            return "record", *((name, self.identity(item)) for name, item in value.fields.items())
        if isinstance(value, Distribution):
            return "distribution", value.outcomes, self.identity(value.probabilities)
        if value is UNKNOWN:
            raise Undecided("an undecided truth value is passed to a definition")
        if type(value) is self.numbers.real_type:
            return "real", self.numbers.identity(value)
        return "exact", value, getattr(value, "spelling", None)

    def call(self, memo: Memo, key: Hashable, arguments: Arguments) -> Value:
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
            return self._drive()
        if self.height > _STACK_HEIGHT:
            raise _Deferred
        return self._run(memo, key, arguments)

    def _drive(self) -> Value:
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

    def _run(self, memo: Memo, key: Hashable, arguments: Arguments) -> Value:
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

    def _cycle(self, memo: Memo, key: Hashable, arguments: Arguments) -> Exception:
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
