"""The working precision of balls."""

from __future__ import annotations

from rsacheck.interrupts import Block
from rsacheck.limits import clock


def precision(bits: int) -> Block:
    return clock.turn(bits)
