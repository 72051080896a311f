"""Narrows the ball of a number that was worked out from measurements, by affine forms.

Each step is its tangent at the measured values, plus a remainder by the mean value theorem. The
tangents are then summed for each measurement, so that its errors cancel where they really do.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
from flint import arb

from rsacheck.base.running.clock import clock

_LONG_SUM = 16
_FEW_MEASUREMENTS = 64
_MOST_SLOPES_KEPT = 30_000_000
_FOR_ROUNDING = 1e-9
_ZERO = arb(0)


class Made(Protocol):
    centre: arb
    ball: arb
    is_noisy: bool
    narrowed: Any
    operation: Any

    @property
    def operands(self) -> Sequence[Made]: ...


@dataclass(slots=True, eq=False)
class _Tangent:
    """A number's distance from its centre, over `unit`: Σ weight times a part's, ± remainder."""

    serial: int
    unit: arb
    radius: arb
    parts: list[tuple[_Tangent, float]] = field(default_factory=list)
    remainder: float = 0
    measurement: int | None = None  # which it is, if it is one
    is_summary: bool = False  # of many measurements
    slopes: Any = None  # by measurement, once they have taken the place of the parts


def _radius(number: Made) -> arb:
    ball, centre = number.ball, number.centre
    if not ball.is_finite():
        return arb.pos_inf()
    return max((ball.upper() - centre).upper(), (centre - ball.lower()).upper())


def _intersection(ball: arb, other: arb) -> arb:
    if not ball.is_finite() or not other.is_finite():
        return ball if ball.is_finite() else other
    return ball.intersection(other) if ball.overlaps(other) else ball


def _after_their_parts(top: Any, parts_of: Callable[[Any], Iterator[Any]]) -> Iterator[Any]:
    seen, pending = {top}, [(top, parts_of(top))]
    while pending:
        part = next((each for each in pending[-1][1] if each not in seen), None)
        if part is None:
            yield pending.pop()[0]
        else:
            seen.add(part)
            pending.append((part, parts_of(part)))


class Narrowing:
    def __init__(self) -> None:
        self.measurements = self.tangents = self.slopes_kept = 0

    def narrow(self, top: Made) -> None:
        def new_operands(number: Made) -> Iterator[Made]:
            return (each for each in number.operands if each.is_noisy and not each.narrowed)

        for number in () if top.narrowed else _after_their_parts(top, new_operands):
            clock.check()
            self.tangents += 1
            tangent = number.narrowed = self._tangent(number)
            # Summing costs a pass over the measurements. It pays where errors are about to cancel.
            is_due = tangent.is_summary or self.measurements <= _FEW_MEASUREMENTS
            if is_due and tangent.parts[1:] and self.slopes_kept < _MOST_SLOPES_KEPT:
                self._sum_up(number)
        if top.narrowed.parts:
            self._sum_up(top)

    def _tangent(self, number: Made) -> _Tangent:
        operands, operation = number.operands, number.operation
        noisy = [(place, each.narrowed) for place, each in enumerate(operands) if each.is_noisy]
        slopes, remainder = [arb(1)] * len(operands), _ZERO
        if operands:
            balls = [each.ball for each in operands]
            number.ball = _intersection(number.ball, operation.value(*balls))
            if operation.slopes:
                slopes, wide = (
                    operation.slopes(*(e.centre for e in operands)),
                    operation.slopes(*balls),
                )
                remainder = sum((abs(wide[i] - slopes[i]) * t.radius for i, t in noisy), _ZERO)
        unit = sum((abs(slopes[i]) * each.radius for i, each in noisy), remainder).upper()
        if not unit.is_finite() or not unit > 0:  # then it counts as a measurement of its own
            self.measurements += 1
            radius = _radius(number)
            return _Tangent(self.tangents, radius, radius, measurement=self.measurements - 1)
        number.ball = _intersection(number.ball, number.centre + arb(0, unit))
        parts = [(each, float(slopes[i] * each.unit / unit)) for i, each in noisy]
        is_summary = len(parts) >= _LONG_SUM or all(each.is_summary for each, _ in parts)
        left_over = float(remainder.upper() / unit)
        return _Tangent(self.tangents, unit, _radius(number), parts, left_over, None, is_summary)

    def _sum_up(self, number: Made) -> None:
        top: _Tangent = number.narrowed
        below = [*_after_their_parts(top, lambda each: (part for part, _ in each.parts))]
        weights, slopes, remainder = {top: 1.0}, np.zeros(self.measurements), 0.0
        for each in reversed(below):
            weight = weights[each]
            remainder += abs(weight) * each.remainder
            if each.measurement is not None:
                slopes[each.measurement] += weight
            elif each.slopes is not None:
                slopes[: len(each.slopes)] += weight * each.slopes
            for part, share in each.parts:
                weights[part] = weights.get(part, 0) + weight * share
        rounding = _FOR_ROUNDING * max(map(abs, weights.values()))
        reach = float(np.abs(slopes).sum()) + remainder + rounding
        if math.isfinite(reach):
            top.parts, top.slopes, top.remainder = [], slopes, remainder + rounding
            number.ball = _intersection(number.ball, number.centre + top.unit * arb(0, reach))
            top.radius = _radius(number)
            self.slopes_kept += len(slopes)
