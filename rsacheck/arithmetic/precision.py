"""The working precision of balls."""

from __future__ import annotations

from rsacheck.base.running.clock import clock
from rsacheck.base.running.interrupts import Block


def precision(bits: int) -> Block:
    return clock.turn(bits)
