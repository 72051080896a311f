"""Sharper remainders of logarithms of sums, from how their terms move together over a box.

Going forward, each formula is held as its centre, plus a slope along each input, within a radius.
A log-sum's remainder is the same if all its terms shift alike, so only how far each strays from
their weighted mean counts. Intervals alone cannot see that, and are some ten times too wide.
"""

from __future__ import annotations

import numpy as np

from rsacheck.arithmetic.kernels import CERTAIN, exp_up
from rsacheck.engines.boxes.layers import Layer, LogSum, Spans
from rsacheck.engines.boxes.tape import Tape
from rsacheck.engines.graph.axes import Array


def log_sum_remainders(tape: Tape, spans: Spans, rounding: float) -> dict[Layer, Array]:
    """For each layer of log-sums, how far above its tangent each may be. NaN says nothing."""
    is_wild = spans.centre == -np.inf
    reaches = np.maximum(spans.high - spans.centre, spans.centre - spans.low) * (1 + rounding)
    sizes = np.maximum(np.abs(spans.low), np.abs(spans.high)) + np.abs(spans.centre) + 1
    # A tilt is a slope times half of its input's width.
    tilts, radii = np.zeros((tape.inputs, *reaches.shape)), np.where(is_wild, np.nan, reaches)
    for place in range(tape.inputs):
        tilts[place, place], radii[place] = radii[place], 0
    found: dict[Layer, Array] = {}
    for layer in tape.layers:
        args, own = Spans(*(each.take(layer.args, 0) for each in spans)), spans.rows(layer.out)
        slopes, theirs = layer.slopes(args.centre, own.centre, CERTAIN), tilts.take(layer.args, 1)
        mine = np.array([layer.total(slopes * each) for each in theirs])
        loose = radii.take(layer.args, 0) + rounding * sizes.take(layer.args, 0)
        carried = layer.total(np.abs(slopes) * loose) + rounding * sizes[layer.out]
        below, above = layer.remainder(args, own, slopes)
        if isinstance(layer, LogSum):
            strays = (
                np.abs(theirs - mine.take(layer.owners, 1)).sum(0) + loose + carried[layer.owners]
            )
            highest = exp_up(args.centre - own.centre[layer.owners] + strays)
            found[layer] = layer.total(highest - slopes * (1 + strays))
            above = np.fmin(above, found[layer])
        radius = carried + np.maximum(np.abs(below), np.abs(above))
        is_better = radius < radii[layer.out]  # or else it stays an interval, with no tilt
        tilts[:, layer.out] = np.where(is_better, mine, 0)
        radii[layer.out] = np.where(is_better, radius, radii[layer.out])
    return found
