"""The working precision of balls, and their ends as floats."""

from __future__ import annotations

import math

from flint import arb

from rsacheck.base.running.clock import clock
from rsacheck.base.running.interrupts import Block


def precision(bits: int) -> Block:
    return clock.turn(bits)


def floats_around(ball: arb) -> tuple[float, float]:
    if not ball.is_finite():
        return -math.inf, math.inf
    low, high = float(ball.lower()), float(ball.upper())
    return (
        low if math.isfinite(low) and ball >= low else math.nextafter(low, -math.inf),
        high if math.isfinite(high) and ball <= high else math.nextafter(high, math.inf),
    )
