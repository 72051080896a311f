"""From where on a formula in one unbounded parameter keeps the sign of its leading term."""

from __future__ import annotations

from contextlib import suppress

from flint import fmpq

from rsacheck.arithmetic.atoms import Atom
from rsacheck.arithmetic.varying.asymptotics import Asymptotics, Cancelled, TooNear
from rsacheck.arithmetic.varying.box_forms import BoxForms
from rsacheck.arithmetic.varying.scales import Scales
from rsacheck.base.errors import Undecided

_LENGTHS = (1, 3, 8, 20)
_FIRST_START = 10
_GROWTHS = (3, 3, 10, 30, 100)


class Tails:
    def __init__(self, numbers: BoxForms, x: Atom) -> None:
        """The atom is the parameter, or minus it, and grows without bound."""
        side = numbers.box[x.argument]
        self.numbers, self.scales, self.x = numbers, Scales(numbers.algebra, x), x
        self.near_end = (side if x.orientation > 0 else side.negated()).low or fmpq(0)
        self._series: dict[tuple[fmpq, int], Asymptotics] = {}

    def start(self, atom: Atom) -> tuple[fmpq, int] | None:
        """The nearest x found from which the leading term rules, and that term's sign."""
        start = self.near_end if self.near_end >= 1 else fmpq(_FIRST_START)
        lengths, growths = [*_LENGTHS], iter(_GROWTHS)
        with suppress(Undecided, StopIteration):
            while lengths:
                key = start, lengths[0]
                if key not in self._series:
                    self._series[key] = Asymptotics(self.numbers, self.scales, *key)
                try:
                    return start, self._series[key].leading_sign(atom)
                except Cancelled:
                    del lengths[0]
                except TooNear:
                    start = fmpq((start * next(growths)).ceil())
        return None
