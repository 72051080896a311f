"""Sets of texts that are held as automata, each with the order in which it would be listed."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from rsacheck.base.caching import cached_property
from rsacheck.base.errors import PastLimit
from rsacheck.base.running.clock import clock
from rsacheck.base.values.automata import END, Builder, State, Words, after_their_targets
from rsacheck.base.values.kinds import STOP, Numeral, Text, Value, Word
from rsacheck.base.values.texts import join, tokens
from rsacheck.limits import how_to_raise, limits

# A smaller set is listed at once.
FEWEST_UNLISTED = 2_000


def rough_count(count: int) -> str:
    digits = str(count)
    return (
        f"{count:,}" if count < 10**15 else f"about {digits[0]}.{digits[1]} × 10^{len(digits) - 1}"
    )


class TextSet(ABC):
    """It is no value of the language: only `count`, `in` and a domain take it unlisted."""

    start: State

    @abstractmethod
    def rank(self, words: Words) -> Any:
        """A key for the order of the first text that begins so. None if there is none."""

    def _in_order(self) -> Sequence[Text]:
        return self.completions(self.start, ())

    @cached_property
    def words(self) -> Words:
        found = (word for state in after_their_targets(self.start) for word in state.moves)
        return tuple(word for word in dict.fromkeys(found) if word != STOP)

    @cached_property
    def listed(self) -> tuple[Text, ...]:
        _check_count(self.start.count)
        return tuple(self._in_order())

    def is_listed_as(self, items: Sequence[Any]) -> bool:
        return items is self.__dict__.get("listed")

    def completions(self, state: State, before: Words) -> tuple[Text, ...]:
        _check_count(state.count)
        whole = (words for words, last in state.paths(before) if last is END)
        return tuple(join(words[:-1]) for words in sorted(whole, key=self.rank))

    def find(self, text: Value) -> Text | None:
        """The text as the set would list it."""
        found = self.start.follow((*tokens(text), STOP))
        return join(found[1][:-1]) if found else None

    def sample(self, count: int) -> list[Words]:
        """Some texts, evenly spread."""
        found = []
        for number in range(0, self.start.count, 1 + self.start.count // count):
            state, words = self.start, []
            while state is not END:
                for word, after in state.moves.items():  # noqa: B007
                    if number < after.count:
                        break
                    number -= after.count
                state = after
                words.append(word)
            found.append(tuple(words[:-1]))
        return found


def _check_count(count: int) -> None:
    if count > limits.list_length:
        raise PastLimit(
            f"this needs each of {rough_count(count)} texts, which is past the limit "
            f"list_length = {limits.list_length:,}",
            hint="count, in, greedy, beam and one probability of a standard word-by-word agent "
            "need no list, unless a text is repeated, a word is true or false, or a cost is "
            f"infinite; or {how_to_raise('list_length')}",
        )


class Phrases(TextSet):
    """One item of each slot, the last slot changing fastest."""

    def __init__(self, slots: Sequence[Sequence[Text]]) -> None:
        self.items = slots
        self.slots = [[*map(tokens, slot)] for slot in slots]
        builder = Builder()
        self.start = builder.empty_text
        for slot in reversed(self.slots):
            self.start = builder.union([builder.before(item, self.start) for item in slot])

    @cached_property
    def words(self) -> Words:
        first = [slot[0] for slot in self.slots]
        later = [item for slot in reversed(self.slots) for item in slot]
        return tuple(dict.fromkeys(word for item in (*first, *later) for word in item))

    def _in_order(self) -> Sequence[Text]:
        texts: Sequence[Any] = [""]
        for slot in self.items:
            clock.check()
            if set(map(type, slot)) | set(map(type, texts)) == {str}:
                joined = (
                    f"{t} {item}" if t and item else t or item for t in texts for item in slot
                )
            else:
                joined = (join((text, item)) for text in texts for item in slot)
            texts = [*dict.fromkeys(joined)]
        return texts

    def rank(self, words: Words) -> tuple[int, ...] | None:
        firsts: dict[int, tuple[int, ...]] = {0: ()}  # the least choices that use up so many words
        for slot in self.slots:
            before, firsts = firsts, {}
            for used, choices in before.items():
                for place, item in enumerate(slot):
                    if words[used : used + len(item)] == item[: len(words) - used]:
                        firsts.setdefault(min(used + len(item), len(words)), (*choices, place))
        return firsts.get(len(words) - (words[-1:] == (STOP,)))


class ShortestFirst(TextSet):
    """Texts of one length are in the order of their words."""

    def __init__(self, start: State, words: Sequence[Text]) -> None:
        self.start, self._places = start, {word: place for place, word in enumerate(words)}
        self._first_ends: dict[State, tuple[int, ...]] = {END: ()}
        for state in after_their_targets(start, self._first_ends.__contains__):
            ends = (self._in_places((word,), after) for word, after in state.moves.items())
            self._first_ends[state] = min(ends, key=lambda each: (len(each), each))

    def _in_places(self, words: Words, after: State) -> tuple[int, ...]:
        return *(self._places.get(word, -1) for word in words), *self._first_ends[after]

    @cached_property
    def words(self) -> Words:
        used = {word for state in self._first_ends for word in state.moves}
        return tuple(word for word in self._places if word in used)

    def rank(self, words: Words) -> tuple[int, tuple[int, ...]] | None:
        found = self.start.follow(words)
        return found and (len(places := self._in_places(words, found[0])), places)


class Joined(TextSet):
    """The texts of several sets, one set after another."""

    def __init__(self, parts: Sequence[TextSet]) -> None:
        self.parts, self.start = parts, Builder().union([each.start for each in parts])

    @cached_property
    def words(self) -> Words:
        return tuple(dict.fromkeys(word for part in self.parts for word in part.words))

    def _in_order(self) -> Sequence[Text]:
        return [text for part in self.parts for text in part.listed]

    def rank(self, words: Words) -> tuple[int, Any] | None:
        ranks = enumerate(part.rank(words) for part in self.parts)
        return next((each for each in ranks if each[1] is not None), None)


class Completions(TextSet):
    """The texts of a set that begin with some words."""

    def __init__(self, whole: TextSet, state: State, before: Words) -> None:
        self.whole, self.start = whole, Builder().before(before, state)

    def rank(self, words: Words) -> Any:
        found = self.start.follow(words)
        while (
            found and len(found[0].moves) == 1
        ):  # a shorter prefix may lead elsewhere in the whole
            found = self.start.follow(words := (*words, *found[0].moves))
        return found and self.whole.rank(words)


def as_listed(found: tuple[Value, ...] | TextSet) -> tuple[Value, ...]:
    return found.listed if isinstance(found, TextSet) else found


def are_plain(texts: Sequence[Value]) -> bool:
    """Whether an automaton can give these texts back as they are."""
    return all(
        type(each) in (str, int, Numeral, Word) and STOP not in tokens(each) for each in texts
    )


def joined(parts: Sequence[TextSet | tuple[Value, ...]]) -> TextSet | None:
    """The parts as one set, unless they are too odd for that, or share a text."""
    if not all(isinstance(each, TextSet) or are_plain(each) for each in parts):
        return None
    lists: Sequence[Any] = parts
    found = Joined([e if isinstance(e, TextSet) else Phrases([e]) for e in lists if e != ()])
    count = sum(each.start.count if isinstance(each, TextSet) else len(each) for each in parts)
    return found if found.start.count == count else None
