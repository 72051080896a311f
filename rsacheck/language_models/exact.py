"""What the exact models share: texts are words between spaces, scored one at a time."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection

from flint import fmpq

from rsacheck.errors import InputError, did_you_mean
from rsacheck.limits import clock
from rsacheck.values import STOP, Number, Value, spelling_of, verbatim

Words = tuple[str, ...]


class ExactModel(ABC):
    """Words are held as they are spelt: 007 and 7 are two words, and neither is a number."""

    neural = False

    def __init__(self, words: Collection[str]) -> None:
        self.words = dict.fromkeys(words)
        self.vocabulary: Collection[Value] = self.words

    @abstractmethod
    def conditional(self, word: str, context: Words) -> fmpq | None:
        """Of a word or STOP. None if nothing can follow the context."""

    def _split(self, text: Value, may_stop: bool) -> Words:
        words = tuple(spelling_of(text).split())
        for place, word in enumerate(words, 1):
            if word == STOP and not (may_stop and place == len(words)):
                raise InputError("STOP ends a text, so nothing can follow it")
            if word != STOP and word not in self.words:
                hint = did_you_mean(word, self.words)
                if word.rstrip(".,;:!?") in self.words:
                    hint = "words are split at spaces only, so put one before the punctuation"
                raise InputError(f'the language model does not know the word "{word}"', hint=hint)
        return words

    def probability(self, text: Value, context: Value) -> fmpq | None:
        before, words = self._split(context, False), self._split(text, True)
        if self.conditional(STOP, before) is None:
            return None
        total = fmpq(1)
        for place, word in enumerate(words):
            clock.check()
            total *= self.conditional(word, before + words[:place]) or 0
            if not total:
                break
        return total

    def next_tokens(self, context: Value) -> list[tuple[Value, Number | None]] | None:
        before = self._split(context, False)
        if self.conditional(STOP, before) is None:
            return None
        return [(verbatim(word), self.conditional(word, before)) for word in (*self.words, STOP)]

    def word_probabilities(self, text: Value) -> list[Number | None]:
        words = self._split(text, True)
        return [self.conditional(word, words[:place]) for place, word in enumerate(words)]
