"""What the exact models share: texts are words between spaces, scored one at a time."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection

from rsacheck.caching import cached_property
from rsacheck.errors import InputError, did_you_mean
from rsacheck.limits import clock
from rsacheck.numbers.arithmetic import Arithmetic
from rsacheck.values import STOP, Number, Value, before_stop, past_stop, verbatim

Words = tuple[str, ...]


class ExactModel(ABC):
    """Words are held as they are spelt: 007 and 7 are two words, and neither is a number."""

    neural = False

    def __init__(self, words: Collection[str], unknown: str | None = None) -> None:
        self.words, self.unknown = dict.fromkeys(words), unknown
        self.vocabulary: Collection[Value] = self.words

    @abstractmethod
    def conditional(self, numbers: Arithmetic, word: str, context: Words) -> Number | None:
        """Of a word or STOP. None if nothing can follow the context."""

    @cached_property
    def outcomes(self) -> tuple[Value, ...]:
        return *map(verbatim, self.words), STOP

    def _split(self, text: Value, may_stop: bool) -> Words:
        written, stops = before_stop(text)
        if stops and not may_stop:
            raise past_stop()
        return *map(self._known, written.split()), *[STOP] * stops

    def _known(self, word: str) -> str:
        if word in self.words or self.unknown:
            return word if word in self.words else str(self.unknown)
        hint = did_you_mean(word, self.words) or "name the word that stands for it under unknown"
        if word.rstrip(".,;:!?") in self.words:
            hint = "words are split at spaces only, so put one before the punctuation"
        raise InputError(f'the language model does not know the word "{word}"', hint=hint)

    def probability(self, numbers: Arithmetic, text: Value, context: Value) -> Number | None:
        before, words = self._split(context, False), self._split(text, True)
        if self.conditional(numbers, STOP, before) is None:
            return None
        factors = (self._timed(numbers, w, before + words[:place]) for place, w in enumerate(words))
        return numbers.product(0 if each is None else each for each in factors)

    def _timed(self, numbers: Arithmetic, word: str, context: Words) -> Number | None:
        clock.check()
        return self.conditional(numbers, word, context)

    def next_tokens(self, numbers: Arithmetic, context: Value) -> list[Number] | None:
        before = self._split(context, False)
        row = [self._timed(numbers, word, before) for word in (*self.words, STOP)]
        return [each for each in row if each is not None] or None

    def word_probabilities(self, numbers: Arithmetic, text: Value) -> list[Number | None]:
        words = self._split(text, True)
        return [self._timed(numbers, word, words[:place]) for place, word in enumerate(words)]
