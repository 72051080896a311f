"""Parts of a range that are boxes in coordinates of their own, as `lo > hi` is in `lo = hi + gap`.

A box is cut along `x = end`, where the end is a formula in the other coordinates that lies strictly
inside the side of x. The parts below, on and above it are boxes again, and together are the whole.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import product
from typing import Any, NamedTuple, TypeAlias

from flint import fmpq

from rsacheck.arithmetic.atoms import Atom, Form
from rsacheck.arithmetic.interface import POSITIVE
from rsacheck.arithmetic.rebuilding import Operations, rebuilt
from rsacheck.arithmetic.varying import solving
from rsacheck.arithmetic.varying.range_arithmetic import RangeArithmetic, Reason
from rsacheck.base.errors import InputError, Undecided
from rsacheck.base.values.intervals import Box, Interval
from rsacheck.base.values.kinds import UNKNOWN, Truth
from rsacheck.language.syntax.tree import Syntax

Cut: TypeAlias = tuple[str, fmpq | Form]

_MOST_SLANTS = 24
_MOST_SOLVED = 8
_MOST_TURNS = 3
_MOST_SIDES_CUT = 4  # at once, since each triples the parts

THIN = fmpq(1, 100)  # beside a tie at an end, a stretch this wide is left to the formulas


class Slant(NamedTuple):
    """The coordinate `name` gives way to one of that name which starts from 0 at `end`."""

    name: str
    end: Form
    direction: int  # 0 for the end itself
    far_end: fmpq | None = None

    @property
    def side(self) -> Interval:
        if not self.direction:
            return Interval.point(fmpq(0))
        return Interval(fmpq(0), None if self.far_end is None else fmpq(1))

    def old_value(self, by: Operations, values: Mapping[str, Any]) -> Any:
        end, step = rebuilt(self.end, by, values), values[self.name]
        if self.far_end is None:
            return by.add((end, by.product((self.direction, step))))
        rest = by.add((1, by.product((-1, step))))
        return by.add((by.product((end, rest)), by.product((self.far_end, step))))


class Patch(NamedTuple):
    box: Box
    slants: tuple[Slant, ...] = ()

    def parameters(self, by: Operations, coordinates: Mapping[str, Any]) -> dict[str, Any]:
        """The parameters' values, from those of the coordinates whose sides are not points."""
        values = {n: e.simplest() if e.is_point else coordinates[n] for n, e in self.box.items()}
        for slant in reversed(self.slants):
            values[slant.name] = slant.old_value(by, values)
        return values

    def within(self, whole: Box) -> Box:
        """The whole range of each of its coordinates."""
        return {**whole, **{slant.name: slant.side for slant in self.slants}}

    def simplest(self) -> Patch:
        return Patch(simplest_point(self.box), self.slants)

    def without_an_end(self) -> list[Patch]:
        """Splits the closed ends off the first side that has any. It gives [] if none has."""
        for name, side in self.box.items():
            if len(pieces := side.pieces()) > 1:
                return [Patch({**self.box, name: each}, self.slants) for each in pieces]
        return []

    def parts(self, cuts: Sequence[Cut]) -> list[Patch]:
        """Points and open boxes that together are exactly this. A slanted cut comes alone."""
        for name, end in cuts:
            if isinstance(end, Form):
                side = self.box[name]
                ends = (-1, side.low), (0, None), (1, side.high)
                slants = (Slant(name, end, *each) for each in ends)
                return [Patch({**self.box, name: s.side}, (*self.slants, s)) for s in slants]
        names = [*dict.fromkeys(name for name, _ in cuts)][:_MOST_SIDES_CUT]
        axes = [
            side.pieces(cut for n, cut in cuts if n == name in names and isinstance(cut, fmpq))
            for name, side in self.box.items()
        ]
        return [Patch(dict(zip(self.box, e, strict=True)), self.slants) for e in product(*axes)]


def simplest_point(box: Box) -> Box:
    return {name: Interval.point(interval.simplest()) for name, interval in box.items()}


def solved_cut(patch: Patch, numbers: RangeArithmetic) -> Cut | None:
    """Along the zeros of a formula whose sign was in doubt.

    Where those leave the box, the doubt whether they are inside it is solved in its turn.
    """
    atoms = numbers.doubtful[:_MOST_SOLVED] if len(patch.slants) < _MOST_SLANTS else []
    return _cut_for(atoms, numbers, _MOST_TURNS)


def _cut_for(atoms: Sequence[Atom], numbers: RangeArithmetic, turns: int) -> Cut | None:
    doubts: list[Atom] = []
    for atom in (each for each in atoms if each.ball > 0):
        for name, side in reversed([*numbers.box.items()]):
            for end in solving.roots(numbers, atom, name):
                with suppress(Undecided):
                    gaps = [numbers.subtract(end, side.low)] if side.low is not None else []
                    gaps += [numbers.subtract(side.high, end)] if side.high is not None else []
                    signs = [numbers.signs(gap, POSITIVE) for gap in gaps]
                    if all(each == POSITIVE for each in signs):
                        return name, end
                    if all(each & POSITIVE for each in signs):
                        powers = (numbers.lift(gap).monomial.powers for gap in gaps)
                        doubts += (
                            a for each in powers for a in each if a.varies and not a.positive
                        )
    found = (
        _cut_for([each], numbers, turns - 1) for each in doubts[: _MOST_SOLVED // 2 * bool(turns)]
    )
    return next(filter(None, found), None)


def is_bounded(box: Box) -> bool:
    return all(side.width is not None for side in box.values())


def is_within(patch: Patch, box: Box) -> bool:
    return not patch.slants and all(box[name].includes(side) for name, side in patch.box.items())


@dataclass
class Cell:
    """What is known of a patch."""

    patch: Patch
    truth: Truth = field(default_factory=lambda: UNKNOWN)  # at each point that is admitted
    error: InputError | None = None  # something is undefined somewhere in it
    defined: bool = False
    cuts: Sequence[Cut] | None = None  # None if cutting cannot help
    reason: str | None = None
    folds: dict[Syntax, bool] = field(default_factory=dict)
    uniform: bool = True  # evaluation takes the same course at every point
    admitted: Truth = True  # whether the conditions hold
    condition: Syntax | None = None  # the one that is false, or has the error
    suspect: Patch | None = None  # its simplest point may have the truth that is sought
    reasons: Mapping[Atom, Reason] | None = None  # if formulas decided it, what was shown of each

    @property
    def box(self) -> Box:
        return self.patch.box

    @property
    def is_settled(self) -> bool:
        return self.truth is not UNKNOWN or self.error is not None or self.admitted is False
