"""Rigorous bounds on the mean of exp(tape) under a prior, from the bounds on each of many boxes.

A tape lies between two planes on a box, and the exponential of a plane has a known mean.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from rsacheck.arithmetic.kernels import CERTAIN
from rsacheck.arithmetic.series import Array
from rsacheck.engines.boxes.enclosing import Enclosed, enclose
from rsacheck.engines.boxes.frontier import NO_CUT, best_cuts, halves
from rsacheck.engines.boxes.tape import Tape

_SLACK = 1e-8  # for the rounding of the few logarithms that make one bound, as a share too
_MOST_BOXES = 600_000
_NEGLIGIBLE = 20.0  # in nats, below what the boxes surely hold

# For each input of each box, four logarithms: a lower and an upper bound on the prior's mass, and
# on the ratio of its density to its mean density there.
PriorMasses: TypeAlias = Callable[[Array, Array], Array]


def log_total(logs: Array, side: int) -> float:
    """A lower (-1) or upper (1) bound on the logarithm of the sum of the exponentials."""
    top = float(logs.max(initial=-math.inf))
    if not math.isfinite(top):
        return top
    with np.errstate(under="ignore"):
        total = CERTAIN.exp(np.maximum(logs - top, -700)).sum(keepdims=True)
    return top + float(CERTAIN.log(total)[0]) + side * _SLACK * (1 + abs(top))


def _log_mean_of_exp(reach: Array) -> Array:
    """Of a number that is uniform between -reach and reach: log(sinh(reach) / reach)."""
    far = np.maximum(reach, 1e-2)
    series = reach + CERTAIN.log((1 - CERTAIN.exp(-2 * np.minimum(far, 300))) / (2 * far))
    return np.where(reach < 1e-2, reach * reach / 6, series)


def _by_plane(found: Enclosed, halves: Array, unevenness: Array, side: int) -> Array:
    """A bound on the log of the mean over each box. For a lower one the tape was negated."""
    reach = np.abs(found.slopes) * halves
    parts = np.fmin(side * (_log_mean_of_exp(reach) + unevenness), reach)
    bound = found.level + parts.sum(0) + _SLACK * (len(reach) + reach.sum(0))
    return np.asarray(side * np.fmin(found.upper, bound))


class _Boxes(NamedTuple):
    """One to a column. The masses are logarithms."""

    low: Array
    high: Array
    least: Array
    most: Array
    guess: Array
    cuts: Array

    def columns(self, which: Array) -> _Boxes:
        return _Boxes(*(each[..., which] for each in self))


class Masses:
    """The tape counts as -inf where it is undefined."""

    def __init__(
        self, tape: Tape, low: Array, high: Array, prior: PriorMasses, peak: Array
    ) -> None:
        """`peak` is a point at which the tape is high."""
        self.tape, self.prior, self.peak = tape, prior, peak[:, None]
        self.whole, self.void = (high - low)[:, None], list[Array]()
        self.boxes = self._measured(low[:, None], high[:, None])
        self._settled = np.full((3, 1), -math.inf)  # the masses of all that is not worth cutting

    def _measured(self, low: Array, high: Array) -> _Boxes:
        above, below = enclose(self.tape, low, high), enclose(self.tape.negated(), low, high, True)
        if not self.void and above.is_void.any():
            self.void.append((low / 2 + high / 2)[:, above.is_void.argmax()])
        with np.errstate(all="ignore"):
            least_mass, most_mass, thinnest, densest = self.prior(low, high)
            half = (high - low) / 2
            most = _by_plane(above, half, densest, 1) + most_mass.sum(0)
            least = _by_plane(below, half, thinnest, -1) + least_mass.sum(0)
            is_empty = above.is_void | (above.upper == -math.inf)
            most = np.where(is_empty, -math.inf, np.fmin(most, math.inf))
            least = np.where(above.is_sound, np.fmax(least, -math.inf), -math.inf)
            guess = np.fmax(np.minimum(above.centre + most_mass.sum(0), most), least)
            # What the tape blames on no input, as beside a logarithm of 0, is the widest ones'.
            blame, shares = above.blame + below.blame, (high - low) / np.fmax(self.whole, 1e-300)
            rest = np.fmin(most - least, _NEGLIGIBLE) - 2 * blame.sum(0)
            blame = blame + np.fmax(rest, 0) * shares / np.fmax(shares.sum(0), 1e-300)
        cuts = best_cuts(above._replace(blame=blame), low, high, self.whole)
        return _Boxes(low, high, least, most, guess, cuts)

    def bounds(self) -> tuple[float, float, float]:
        """A lower bound, an estimate and an upper bound, all in logarithms."""
        rows = zip(
            (self.boxes.least, self.boxes.guess, self.boxes.most), self._settled, strict=True
        )
        least, guess, most = (log_total(np.append(*e), side) for side, e in enumerate(rows, -1))
        return least, guess, most

    def doubt(self, of_estimate: bool) -> float:
        """The logarithm of how far the upper bound, or the estimate, may be out."""
        return log_total((self.boxes.guess if of_estimate else self.boxes.most) + self._loose(), 0)

    def _loose(self) -> Array:
        """For each box, the logarithm of the share of its mass that is in doubt."""
        with np.errstate(all="ignore"):
            gaps = np.nan_to_num(self.boxes.least - self.boxes.most, nan=-math.inf)
            return np.asarray(np.log(-np.expm1(np.minimum(gaps, -1e-12))))

    @property
    def is_final(self) -> bool:
        return not 0 < len(self.boxes.cuts) < _MOST_BOXES

    def advance(self, most: int) -> int:
        """Halves the boxes that leave most in doubt: of the upper bound, and of the estimate."""
        boxes = self.boxes
        count = min(max(len(boxes.cuts) // 6, 8), max(1, most // 4))
        doubt = self._loose()
        is_taken = ((boxes.low <= self.peak) & (self.peak <= boxes.high)).all(0) & (doubt > -1)
        for masses in (boxes.most, boxes.guess):
            is_taken[np.argsort(-(masses + doubt))[:count]] = True
        is_taken &= boxes.cuts != NO_CUT
        taken = boxes.columns(is_taken)
        parts = [boxes.columns(~is_taken)]
        parts += (
            [self._measured(*halves(taken.low, taken.high, taken.cuts))] if is_taken.any() else []
        )
        boxes = _Boxes(*(np.concatenate(each, -1) for each in zip(*parts, strict=True)))
        floor = max(boxes.least.max(), self._settled[0, 0]) - _NEGLIGIBLE
        is_open = (boxes.most > floor) & (boxes.cuts != NO_CUT)
        if not is_open.all():
            done = boxes.columns(~is_open)
            rows = zip((done.least, done.guess, done.most), self._settled, strict=True)
            self._settled = np.array(
                [[log_total(np.append(*e), s)] for s, e in enumerate(rows, -1)]
            )
        self.boxes = boxes.columns(is_open)
        return 4 * int(is_taken.sum())
