"""Branch and bound: the boxes in which a tape may still beat the best value that is known."""

from __future__ import annotations

import math

import numpy as np

from rsacheck.engines.boxes.enclosing import Enclosed, enclose
from rsacheck.engines.boxes.tape import Tape
from rsacheck.engines.graph.axes import Array

_NARROWEST = 2.0**-44  # as a share of the whole range
NO_CUT = -1


def halves(low: Array, high: Array, cuts: Array) -> tuple[Array, Array]:
    """Halves each box along its cut. All the lower halves come first, then all the upper."""
    is_cut, middle = np.arange(len(low))[:, None] == cuts, low / 2 + high / 2
    return (
        np.hstack([low, np.where(is_cut, middle, low)]),
        np.hstack([np.where(is_cut, middle, high), high]),
    )


def best_cuts(found: Enclosed, low: Array, high: Array, whole: Array) -> Array:
    """The input to halve in each box, or `NO_CUT` if that would gain nothing."""
    if not len(low):
        return np.full(low.shape[1], NO_CUT)
    middle = low / 2 + high / 2
    can_cut = (low < middle) & (middle < high) & (high - low > whole * _NARROWEST)
    shares = (high - low) / np.maximum(whole, 1e-300)
    scores = np.where(can_cut, found.blame + 1e-200 * shares, -1)
    return np.where(can_cut.any(0), scores.argmax(0), NO_CUT)


class Frontier:
    """The boxes still to be searched, one to a column of `low` and `high`."""

    def __init__(
        self,
        tape: Tape,
        low: Array,
        high: Array,
        upper: float = math.inf,
        needs_sound: bool = False,
    ) -> None:
        self.needs_sound = needs_sound  # so a box has no bound until it is defined throughout
        self.tape, self.whole, self.boxes = tape, (high - low)[:, None], 0
        self.low, self.high = np.empty((2, len(low), 0))
        self.unsound = self.low  # the centres of the newest boxes that have no bound for that
        self.uppers, self.cuts = np.empty(0), np.empty(0, np.intp)
        self.stuck = -math.inf  # the highest bound of a box that is not worth cutting
        self.void: list[Array] = []  # the centre of the first box that is dropped as undefined
        self.hint = self._add(low[:, None], high[:, None], np.array([upper]))

    @property
    def top(self) -> float:
        """The highest bound that more work could lower."""
        return float(self.uppers.max(initial=-math.inf))

    def advance(self, most: int, floor: float) -> int:
        """Halves some of the highest boxes, and drops those that cannot beat the floor."""
        count = min(max(len(self.uppers) // 8, self.tape.lanes // 2, 8), max(1, most // 2))
        count = min(count, len(self.uppers))
        taken = np.argpartition(-self.uppers, count - 1)[:count]
        low, high = halves(self.low[:, taken], self.high[:, taken], self.cuts[taken])
        parents = np.tile(self.uppers[taken], 2)
        self.uppers[taken] = -math.inf
        self.hint = self._add(low, high, parents)
        kept = np.flatnonzero(self.uppers > floor)
        self.low, self.high = self.low.take(kept, 1), self.high.take(kept, 1)
        self.uppers, self.cuts = self.uppers[kept], self.cuts[kept]
        return 2 * count

    def _add(self, low: Array, high: Array, parents: Array) -> Array:
        """Bounds these boxes, adds them, and returns the most promising of their centres."""
        found = enclose(self.tape, low, high)
        if self.needs_sound:
            sound = found.is_sound
            self.unsound = (low / 2 + high / 2)[:, ~sound]
            found = found._replace(
                upper=np.where(sound, found.upper, math.inf), blame=found.blame * sound
            )
        uppers, cuts = np.minimum(found.upper, parents), best_cuts(found, low, high, self.whole)
        with np.errstate(invalid="ignore"):
            is_sharp = ~found.may_be_void & (uppers - found.centre < 2 * found.rounding)
        if not self.void and found.is_void.any():
            self.void.append((low / 2 + high / 2)[:, found.is_void.argmax()])
        is_stuck = (cuts == NO_CUT) | is_sharp
        self.stuck = max(self.stuck, float(uppers[is_stuck].max(initial=-math.inf)))
        self.low, self.high = np.hstack([self.low, low]), np.hstack([self.high, high])
        self.uppers = np.concatenate([self.uppers, np.where(is_stuck, -math.inf, uppers)])
        self.cuts, self.boxes = np.concatenate([self.cuts, cuts]), self.boxes + len(cuts)
        promise = np.where(found.is_void, -math.inf, np.nan_to_num(found.centre, nan=-math.inf))
        best = np.argsort(np.where(found.is_sound, -promise, math.inf))[:4]
        best = np.concatenate([best, np.argsort(-promise)[:4]])
        return np.asarray(low[:, best] / 2 + high[:, best] / 2)
