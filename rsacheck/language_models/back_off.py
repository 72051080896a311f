"""An n-gram model that backs off to shorter histories, with its weights as powers of 10."""

from __future__ import annotations

from collections.abc import Mapping

from rsacheck.arithmetic.interface import Arithmetic
from rsacheck.base.values.kinds import INFINITY, STOP, Number
from rsacheck.base.values.texts import read_number
from rsacheck.language_models.exact import BEGINNING, END, ExactModel, Words


class BackOff(ExactModel):
    def __init__(
        self,
        logs: Mapping[Words, str],
        penalties: Mapping[Words, str],
        order: int,
        unknown: str | None,
    ) -> None:
        """The numbers are as they were written, since few of them are ever read."""
        words = [gram[0] for gram in logs if len(gram) == 1 and gram[0] not in (BEGINNING, END)]
        super().__init__(words, unknown)
        self.logs, self.penalties, self.order = logs, penalties, order
        self.window = order

    def __str__(self) -> str:
        return f"{self.order}-gram back-off model of {len(self.logs):,} entries"

    def conditional(self, numbers: Arithmetic, word: str, context: Words) -> Number:
        whole, word = (BEGINNING, *context), END if word == STOP else word
        history, paid = whole[max(0, len(whole) - self.order + 1) :], []
        while (*history, word) not in self.logs:
            paid.append(self.penalties.get(history, "0"))
            history = history[1:]
        logs = [*map(read_number, (self.logs[*history, word], *paid))]
        return numbers.power(10, numbers.add(-INFINITY if x is None else x for x in logs))
