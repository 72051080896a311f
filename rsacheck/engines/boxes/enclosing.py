"""A rigorous upper bound on a tape over each of many boxes. `docs/arrays.md` argues it.

Each formula is its tangent at the box's centre plus a remainder, which intervals bound. A pass
backward gives each remainder its weight in the result, so errors that cancel there cost nothing.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from rsacheck.arithmetic.kernels import CERTAIN, MARGIN, up
from rsacheck.engines.boxes.layers import Layer, Spans
from rsacheck.engines.boxes.poles import highest
from rsacheck.engines.boxes.tangents import log_sum_remainders
from rsacheck.engines.boxes.tape import Tape
from rsacheck.engines.graph.axes import Array
from rsacheck.engines.graph.bounds import ROUNDING

_LARGEST = 1e100  # so that no product of finite bounds overflows
_AS_GOOD_AS_INFINITE = 20.0  # a width, in choosing where to cut


class Enclosed(NamedTuple):
    upper: Array  # where the model is defined
    centre: Array  # about its value in the middle, or -inf
    rounding: Array  # the part of the bound that no smaller box would remove
    blame: Array  # for each input, about how much of the rest is due to its width
    is_void: Array  # the model is undefined throughout
    may_be_void: Array  # in part, which smaller boxes may show
    is_sound: Array  # it is defined throughout
    level: Array  # with the slopes, a plane through the centre that is nowhere below it
    slopes: Array


def enclose(tape: Tape, low: Array, high: Array, is_sharp: bool = False) -> Enclosed:
    """Bounds the tape over each box, which is a column. A sharp bound takes twice the work."""
    with np.errstate(all="ignore"):
        lots = [
            _enclose(tape, low[:, lot], high[:, lot], is_sharp)
            for lot in tape.in_lots(low.shape[1])
        ]
    return Enclosed(*(np.concatenate(parts, -1) for parts in zip(*lots, strict=True)))


def _store(spans: Spans, rows: slice, centre: Array, low: Array, high: Array) -> bool:
    """Stores the rows, and says if all are bounded. An unbounded one gets a centre of -inf."""
    all_bounded = (
        low.min() > -_LARGEST and high.max() < _LARGEST and np.abs(centre).max() < _LARGEST
    )
    all_bounded = all_bounded and low.max() < _LARGEST and high.min() > -_LARGEST
    if not all_bounded:
        fits = (np.abs(centre) < _LARGEST) & (np.abs(low) < _LARGEST) & (np.abs(high) < _LARGEST)
        centre = np.where(fits, centre, -math.inf)
        low = np.where(low > -_LARGEST, np.minimum(low, _LARGEST), -math.inf)
        lowest = np.where(high == -math.inf, high, -_LARGEST)
        high = np.where(high < _LARGEST, np.maximum(high, lowest), math.inf)
    spans.centre[rows], spans.low[rows], spans.high[rows] = centre, low, high
    return bool(all_bounded)


def _forward(tape: Tape, low: Array, high: Array) -> tuple[Spans, bool]:
    spans = Spans(*np.empty((3, tape.size, low.shape[1])))
    low, high = (
        np.vstack([own, np.repeat(fixed, own.shape[1], 1)])
        for own, fixed in zip((low, high), tape.constants, strict=True)
    )
    all_bounded = _store(spans, slice(tape.leaves), low / 2 + high / 2, low, high)
    for layer in tape.layers:
        args = Spans(*(each.take(layer.args, 0) for each in spans))
        low, high = layer.bounds(args.low, args.high)
        if len(layer.weights):
            low[layer.weights] = np.fmax(low[layer.weights], 0)
        all_bounded &= _store(spans, layer.out, layer.value(args.centre, CERTAIN), low, high)
    return spans, all_bounded


class _Backward:
    """Throughout, result <= bound + Σ adjoint (formula - centre) + rounding times size."""

    def __init__(self, tape: Tape, spans: Spans, all_bounded: bool) -> None:
        self.spans, self.all_bounded = spans, all_bounded
        terms, factors = spans.rows(tape.terms), tape.coefficients
        self.ends = factors * np.where(factors > 0, terms.high, terms.low)
        is_wild = terms.centre == -math.inf
        parts = np.where(is_wild, self.ends, factors * terms.centre)
        self.bound = parts.sum(0)
        self.centre = np.where(is_wild.any(0), -math.inf, self.bound)
        self.adjoints = tape.seeds(np.where(is_wild, 0, factors))
        self.blame = tape.seeds(np.abs(factors) * is_wild * _AS_GOOD_AS_INFINITE)
        # Where the model's edge runs through a box, cutting along it may be what helps.
        excess = np.nan_to_num(self.ends.sum(0) - self.bound, posinf=_AS_GOOD_AS_INFINITE) + 1e-12
        self.blame[tape.fatal] += spans.high[tape.fatal] * excess / (4 * len(tape.fatal) or 1)
        for _, _, weight in tape.poles:  # no cut towards 0 helps while its weight is vague
            is_vague = ~(spans.low[weight] > spans.high[weight] / 16) & is_wild.any(0)
            self.blame[weight] += is_vague * len(terms.low) * _AS_GOOD_AS_INFINITE**2
        self.sizes = np.maximum(np.maximum(-spans.low, spans.high), np.abs(spans.centre))
        self.widths = spans.high - spans.low
        if not all_bounded:
            self.sizes[spans.centre == -math.inf] = 0
            self.widths = np.where(
                self.widths < math.inf, self.widths, _AS_GOOD_AS_INFINITE * (spans.high > spans.low)
            )
        self.size = (np.abs(parts) + np.abs(factors) * self.sizes[tape.terms]).sum(0)

    def _reach(self, rows: slice) -> Array:
        """How far each formula can go from its centre, in the direction that raises the result."""
        own = self.spans.rows(rows)
        return np.asarray(np.where(self.adjoints[rows] > 0, own.high, own.low) - own.centre)

    def _charge(self, rows: slice, offsets: Array) -> Array:
        adjoints = self.adjoints[rows]
        gains: Array = (
            adjoints * offsets if self.all_bounded else np.where(adjoints, adjoints * offsets, 0)
        )
        self.bound += gains.sum(0)
        gains = np.asarray(np.abs(gains))
        self.size += (gains + np.abs(adjoints) * (self.sizes[rows] + 1)).sum(0)
        return gains

    def through(self, layer: Layer, sharper: Array | None) -> None:
        rows, adjoints = layer.out, self.adjoints[layer.out]
        args, own = Spans(*(e.take(layer.args, 0) for e in self.spans)), self.spans.rows(rows)
        slopes = layer.slopes(args.centre, own.centre, CERTAIN)
        below, above = layer.remainder(args, own, slopes)
        above = above if sharper is None else np.fmin(above, sharper)
        remainder, reach = np.where(adjoints > 0, above, below), self._reach(rows)
        # Where its tangent is no use, a formula is left at its own bound.
        uses_tangent = adjoints * (reach - remainder) > 0
        if not self.all_bounded:
            uses_tangent &= layer.total(1.0 * ((slopes != 0) & (args.centre == -math.inf))) == 0
        gains = self._charge(rows, np.where(uses_tangent, remainder, reach))
        edges = np.where(uses_tangent, adjoints, 0).take(layer.owners, 0)
        edges = edges * slopes if self.all_bounded else np.where(edges, edges * slopes, 0)
        self.size += np.einsum("ij,ij->j", np.abs(edges), self.sizes.take(layer.args, 0))
        layer.pass_back(edges, self.adjoints)
        pulls = layer.influence(args, own, slopes)
        pulls = (
            pulls if self.all_bounded else np.where(pulls < math.inf, pulls, _AS_GOOD_AS_INFINITE)
        )
        pulls = pulls * self.widths.take(layer.args, 0)
        # Halving a box quarters a remainder.
        shares = (self.blame[rows] + 2 * gains) / (layer.total(pulls) + 1e-200)
        layer.pass_back(pulls * shares.take(layer.owners, 0), self.blame)

    def finish(self, leaves: slice, inputs: int) -> None:
        gains = self._charge(leaves, self._reach(leaves))
        self.blame[leaves] += gains
        self.rise = gains[:inputs].sum(0)  # the part of the bound that the inputs' slopes make


def _enclose(tape: Tape, low: Array, high: Array, is_sharp: bool) -> Enclosed:
    share = 4 * MARGIN + tape.edges * ROUNDING
    spans, all_bounded = _forward(tape, low, high)
    back = _Backward(tape, spans, all_bounded)
    sharper = log_sum_remainders(tape, spans, share) if is_sharp else {}
    for layer in reversed(tape.layers):
        back.through(layer, sharper.get(layer))
    back.finish(slice(tape.leaves), tape.inputs)
    by_tangents = np.where(back.size < math.inf, back.bound + share * back.size, math.inf)
    for pole, logarithm, weight in tape.poles:
        own = up(back.ends[pole.places], (len(pole.places) + 2) * ROUNDING).sum(0)
        back.ends[pole.places] = 0
        back.ends[pole.places[0]] = np.fmin(
            own, highest(pole, spans.high[logarithm], spans.low[weight])
        )
    by_intervals = up(back.ends, (len(tape.terms) + 2) * ROUNDING).sum(0)
    upper = np.fmin(np.fmin(by_tangents, by_intervals), math.inf)
    is_void = np.asarray(spans.low[tape.fatal].any(0))
    return Enclosed(
        np.where(is_void, -math.inf, upper),
        back.centre,
        np.where(back.size < math.inf, share * back.size, 0),
        np.nan_to_num(back.blame[: tape.inputs]),
        is_void,
        np.asarray(spans.high[tape.fatal].any(0)),
        np.asarray(~spans.high[tape.faults].any(0)),
        np.fmin(by_tangents - back.rise, math.inf),
        back.adjoints[: tape.inputs],
    )
