"""Finds out which texts a claim will ask a neural model for, so that they are measured together.

After a few single texts, the claim is rehearsed with guesses in place of those not yet measured.
Nothing is kept from a rehearsal but its list of texts, so a wrong guess costs only time.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from flint import arb

from rsacheck.arithmetic.balls import Balls
from rsacheck.base.errors import DECLINED, Undecided
from rsacheck.base.values.kinds import Number, Value

_SINGLE_TEXTS = 2
_FIRST_BATCH = 1_024
_GROWTH = 4


class Rehearsal(Balls):
    """The arithmetic of a rehearsal. Comparisons are guesses, so `all` and `any` go on."""

    def __init__(self, most_texts: int) -> None:
        super().__init__(64, 2_048)
        self.texts_left = most_texts

    def measured(self, bits: float, margin: float) -> Number:
        return arb(2) ** -bits

    def _signs(self, number: arb, wanted: int) -> int:
        self.guesses += 1
        return super()._signs(number, wanted)

    def stand_ins(
        self, source: Any, text: Value | None, context: Value | None
    ) -> list[Number] | None:
        if text is None or source.is_token(text) or not source.was_read:
            raise Undecided("what follows is not worth guessing")
        count = source.expect(text, context)
        if not count:
            return None
        self.texts_left -= 1
        if self.texts_left < 0:
            raise Undecided("the batch is full")
        # All different, so that they make no tie and no constant list.
        return [self.measured(1 + (self.texts_left + i / 7) * 0.618 % 9, 0) for i in range(count)]


class Batcher:
    def __init__(self, run: Callable[[Rehearsal], object]) -> None:
        self.run, self.patience, self.size, self.singles = run, _SINGLE_TEXTS, _FIRST_BATCH, 0

    def stand_ins(self, source: Any, text: Value | None, context: Value | None) -> None:
        """Notes a text to be measured, and rehearses the claim once enough have come singly."""
        if text is None or source.is_token(text) or not source.expect(text, context):
            return
        self.singles += 1
        if self.singles > self.patience:
            rehearsal = Rehearsal(self.size)
            with suppress(*DECLINED):
                self.run(rehearsal)
            # Where each text depends on the last one's bits, rehearsals grow rare.
            self.singles, is_full = 0, rehearsal.texts_left < 0
            self.size *= _GROWTH if is_full else 1
            self.patience *= 1 if is_full else _GROWTH
