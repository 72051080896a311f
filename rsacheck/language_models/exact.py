"""What the exact models share: texts are words between spaces, scored one at a time."""

from __future__ import annotations

from abc import abstractmethod
from collections import deque
from collections.abc import Collection, Hashable, Iterator
from itertools import chain, dropwhile, islice
from typing import Any, Final

from rsacheck.arithmetic.interface import Arithmetic
from rsacheck.base.caching import cached_property
from rsacheck.base.errors import InputError, did_you_mean
from rsacheck.base.running.clock import clock
from rsacheck.base.values.kinds import STOP, Number, Value
from rsacheck.base.values.texts import before_stop, past_stop, verbatim
from rsacheck.language.model.scenes import LanguageModel

Words = tuple[str, ...]

BEGINNING: Final = "<s>"
END: Final = "</s>"
STOP_AS_A_WORD: Final = f"⟨{STOP}⟩"


def _late_beginning() -> InputError:
    return InputError(f"{BEGINNING} marks the start of a text, so nothing can precede it")


class ExactModel(LanguageModel):
    """Words are held as they are spelt: 007 and 7 are two words, and neither is a number."""

    neural = False
    fingerprint: Hashable = None
    window: int | None = None  # at least 1: no earlier words than these bear on the next

    def __init__(self, words: Collection[str], unknown: str | None = None) -> None:
        self.words, self.unknown = dict.fromkeys(words), unknown
        self.vocabulary: Collection[Value] = self.words

    @abstractmethod
    def conditional(self, numbers: Arithmetic, word: str, context: Words) -> Number | None:
        """The probability of a word or STOP, or None if nothing can follow the context."""

    @cached_property
    def outcomes(self) -> tuple[Value, ...]:
        return *map(verbatim, self.words), STOP

    def _split(self, text: Value, may_stop: bool) -> Words:
        written, stops = before_stop(text)
        words = (*map(self._known, written.split()), *[STOP] * stops)
        if STOP in (words[:-1] if may_stop else words):
            raise past_stop()
        return words

    def _known(self, word: str) -> str:
        if word in (BEGINNING, END) and word not in self.words:
            return STOP if word == END else word
        if word == STOP and STOP_AS_A_WORD in self.words:
            return STOP_AS_A_WORD
        if word in self.words or self.unknown:
            return word if word in self.words else str(self.unknown)
        hint = did_you_mean(word, self.words) or "name the word that stands for it under unknown"
        if word.rstrip(".,;:!?") in self.words:
            hint = "words are split at spaces only, so put one before the punctuation"
        raise InputError(f'the language model does not know the word "{word}"', hint=hint)

    def probability(self, numbers: Arithmetic, text: Value, context: Value) -> Number | None:
        before, words = self._split(context, False), self._split(text, True)
        before = self._unmarked(before)
        if self._next(numbers, STOP, before) is None:
            return None
        factors = self._in_turn(numbers, words, before)
        return numbers.product(0 if each is None else each for each in factors)

    def _unmarked(self, context: Words) -> Words:
        """The context without the marks of its start."""
        if BEGINNING in self.words or BEGINNING not in context:
            return context
        context = tuple(dropwhile(BEGINNING.__eq__, context))
        if BEGINNING in context:
            raise _late_beginning()
        return context

    def _next(self, numbers: Arithmetic, word: str, context: Words) -> Number | None:
        clock.check()
        return self.conditional(numbers, word, context[-self.window :] if self.window else context)

    def _in_turn(self, numbers: Arithmetic, words: Words, before: Words) -> Iterator[Number | None]:
        """The probability of each word after those before it."""
        context = deque(before, self.window)
        for word in words:
            if word != BEGINNING or BEGINNING in self.words:
                yield self._next(numbers, word, tuple(context))
                context.append(word)
            elif context:
                raise _late_beginning()
            else:
                yield 1

    def next_tokens(self, numbers: Arithmetic, context: Value) -> list[Number] | None:
        before = self._unmarked(self._split(context, False))
        row = [self._next(numbers, word, before) for word in (*self.words, STOP)]
        return [each for each in row if each is not None] or None

    def word_probabilities(self, numbers: Arithmetic, text: Value) -> list[Number | None]:
        """The probability of each word after those before it; or of each item, for a list."""
        items = [self._split(each, True) for each in text] if isinstance(text, tuple) else None
        words = self._split(text, True) if items is None else tuple(chain.from_iterable(items))
        if STOP in words[:-1]:
            raise past_stop()
        found = self._in_turn(numbers, words, ())
        if items is None:
            return [*found]
        groups: list[list[Any]] = [[*islice(found, len(item))] for item in items]
        return [None if any(p is None for p in each) else numbers.product(each) for each in groups]
