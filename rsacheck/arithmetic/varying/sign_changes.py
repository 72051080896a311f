"""Looks at single points for a change of sign, so as to cut a range there. It proves nothing."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import TypeAlias

from flint import arb, fmpq

from rsacheck.arithmetic.atoms import Atom, AtomKind, atoms_within
from rsacheck.arithmetic.balls import Balls
from rsacheck.arithmetic.rebuilding import rebuilt
from rsacheck.arithmetic.varying.box_forms import BoxForms
from rsacheck.base.errors import Undecided, Undefined
from rsacheck.base.values.intervals import Interval

Point: TypeAlias = tuple[fmpq, ...]

_PROBE_SHARES = (fmpq(1, 1000), fmpq(1, 6), fmpq(7, 10), fmpq(999, 1000))


def _fine_unit(within: Interval) -> fmpq:
    unit = fmpq(1, 10**12)
    while within.width is not None and unit * 1000 > within.width:
        unit /= 10**6
    return unit


def bracket(ball: arb, within: Interval) -> tuple[fmpq, fmpq]:
    """Two decimals close around a ball: 1e-12 apart, or far closer than the interval is wide."""
    unit = _fine_unit(within)
    low, high = ball.lower().fmpq(), ball.upper().fmpq()
    return (low / unit).floor() * unit, (high / unit).ceil() * unit


def bisected(
    function: Callable[[fmpq], arb], above: fmpq, below: fmpq, closeness: fmpq
) -> tuple[fmpq, fmpq]:
    """Brings a point where it is positive close to one where it is negative, or both onto a 0."""
    for _ in range(200):
        if abs(above - below) < closeness:
            break
        middle = Interval(min(above, below), max(above, below)).middle()
        if (value := function(middle)).contains(0):
            return middle, middle
        above, below = (middle, below) if value > 0 else (above, middle)
    return above, below


class SignChanges:
    """Probes one sum, which is positive at the sample point of its box."""

    def __init__(self, numbers: BoxForms, atom: Atom) -> None:
        self.form, self.steps = numbers.algebra.from_powers({atom: 1}), numbers.steps
        self.balls = Balls(numbers.precision, numbers.precision)
        atoms = [part for part in atoms_within([atom]) if part.varies]
        self.names = [part.argument for part in atoms if part.kind is AtomKind.PARAMETER]
        self.intervals = [numbers.box[name] for name in self.names]
        self.sample = tuple(numbers.sample[name] for name in self.names)
        self.size = sum(2 + 2 * len([*part.parts()]) for part in atoms) // 4 + 1

    def negative_point(self) -> Point | None:
        """A quick look for a point where the atom is negative."""
        shares = _PROBE_SHARES if len(self.names) < 3 else _PROBE_SHARES[::3]
        axes = [[interval.at(share) for share in shares] for interval in self.intervals]
        probes = itertools.islice(itertools.product(*axes), 32)
        return next((point for point in probes if self._at(point) < 0), None)

    def crossing(self, negative: Point) -> list[tuple[str, fmpq]]:
        """Cuts at or around a change of sign. They are advice only: any cut is sound."""
        if len(self.names) > 1:
            return []
        [name], [below], [above] = self.names, negative, self.sample
        closeness = _fine_unit(self.intervals[0]) / 10
        above, below = bisected(lambda x: self._at((x,)), above, below, closeness)
        guess = _simplest_fraction(min(above, below), max(above, below))
        if self._at((guess,)).contains(0):
            return [(name, guess)]
        return [(name, cut) for cut in bracket(arb(above).union(arb(below)), self.intervals[0])]

    def _at(self, point: Point) -> arb:
        self.steps.take(self.size)
        values = dict(zip(self.names, map(arb, point), strict=True))
        try:
            return self.balls.enclosure(rebuilt(self.form, self.balls, values))
        except (Undecided, Undefined):
            return arb.nan()


def _simplest_fraction(low: fmpq, high: fmpq) -> fmpq:
    whole = low.floor()
    if low == whole or whole + 1 <= high:
        return fmpq(low.ceil())
    return whole + 1 / _simplest_fraction(1 / (high - whole), 1 / (low - whole))
