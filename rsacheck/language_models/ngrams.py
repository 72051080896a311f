"""An n-gram model with add-k smoothing, in exact fractions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import chain

from flint import fmpq

from rsacheck.arithmetic.interface import Arithmetic
from rsacheck.base.caching import cached_property
from rsacheck.base.running.clock import clock
from rsacheck.base.values.kinds import STOP
from rsacheck.base.values.printing import rational_text
from rsacheck.language_models.exact import ExactModel, Words

_PADDING = ""  # no word is empty


class Ngrams(ExactModel):
    def __init__(
        self, sentences: Sequence[Sequence[str]], order: int, add: fmpq, unknown: str | None = None
    ) -> None:
        smoothed = [unknown] if unknown and add else []
        super().__init__(dict.fromkeys(chain(chain.from_iterable(sentences), smoothed)), unknown)
        self.corpus, self.order, self.add = sentences, order, add
        self.window = order

    def __str__(self) -> str:
        size = f"{len(self.corpus):,} sentences"
        return f"{self.order}-gram model of {size}, adding {rational_text(self.add)}"

    @cached_property
    def counts(self) -> tuple[Counter[Words], Counter[Words]]:
        """The count of each n-gram, and that of each history of n - 1 words."""
        grams: Counter[Words] = Counter()
        padding = [_PADDING] * (self.order - 1)
        for sentence in self.corpus:
            clock.check()
            padded = [*padding, *sentence, STOP]
            grams.update(zip(*(padded[start:] for start in range(self.order)), strict=False))
        histories: Counter[Words] = Counter()
        for gram, count in grams.items():
            histories[gram[:-1]] += count
        return grams, histories

    def conditional(self, numbers: Arithmetic, word: str, context: Words) -> fmpq | None:
        grams, histories = self.counts
        padded = (_PADDING,) * (self.order - 1) + context
        history = padded[len(context) :]
        total = histories[history] + self.add * (len(self.words) + 1)
        return (grams[(*history, word)] + self.add) / total if total else None
