"""Flint has one precision for the whole process, so threads compute in turns."""

from __future__ import annotations

from queue import SimpleQueue

from flint import ctx

_DEFAULT_BITS = 53

# The first in line has the turn. Each change is atomic, so there is no lock to be left held.
_line: list[Turn] = []


class Turn:
    """One thread's place in line. `take` and `give_up` may be cut short, and repeated."""

    def __init__(self) -> None:
        self.held = False
        self.bits = self._users_bits = _DEFAULT_BITS
        self._calls: SimpleQueue[None] = SimpleQueue()

    def take(self) -> None:
        if self not in _line:
            _line.append(self)
        while _line[0] is not self:
            self._calls.get()
        if not self.held:
            self._users_bits, self.held = ctx.prec, True
        ctx.prec = self.bits

    def give_up(self) -> None:
        if self.held:
            ctx.prec, self.held = self._users_bits, False
        if self in _line:
            _line.remove(self)
        for first in _line[:1]:
            first._calls.put(None)

    def set_bits(self, bits: int) -> None:
        self.bits = bits
        if self.held:
            ctx.prec = bits

    def is_wanted(self) -> bool:
        return len(_line) > 1

    def forget_others(self) -> None:
        """Drops the other threads from the line, since a fork copies the line but not them."""
        for other in _line[:]:
            if other is not self:
                other.give_up()
