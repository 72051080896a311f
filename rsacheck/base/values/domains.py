"""Finite sets: a scene's domains."""

from __future__ import annotations

from collections.abc import Container, Sequence
from functools import cache, lru_cache
from typing import Any

from rsacheck.base.caching import cached_property
from rsacheck.base.errors import InputError
from rsacheck.base.values.automata import END, Listed, State, Words
from rsacheck.base.values.grids import axes_of
from rsacheck.base.values.identity import Members
from rsacheck.base.values.kinds import STOP, TEXT, Text, TokenText, Value, atoms_in
from rsacheck.base.values.printing import describe
from rsacheck.base.values.text_sets import TextSet
from rsacheck.base.values.texts import join, tokens
from rsacheck.limits import limits


class Domain(Members):
    def __init__(self, name: str, members: tuple[Value, ...]) -> None:
        super().__init__(members)
        self.name = name

    @cached_property
    def _subsets(self) -> dict[int, tuple[Sequence[Value], frozenset[Value]]]:
        return {}

    def members_among(self, items: Sequence[Value]) -> frozenset[Value]:
        """Some of the members as a set. The list is kept, so that its id is not reused."""
        if id(items) not in self._subsets:
            self._subsets[id(items)] = items, frozenset(items)
        return self._subsets[id(items)][1]

    def lists(self, value: Value) -> bool:
        """Whether this is a member in just the form in which it is listed."""
        return value in self.positions

    @cached_property
    def has_tokens(self) -> bool:
        """Whether some members are a neural model's tokens, whose spelling counts."""
        return type(self) is Domain and TokenText in map(type, self.members)

    @cached_property
    def atoms(self) -> list[Value]:
        if axes := axes_of(self.members):
            return [*axes, *atoms_in(map(tuple, axes.values()))]
        return atoms_in(self.members)

    @property
    def has_repeats(self) -> bool:
        if axes := axes_of(self.members):
            return any(len(set(each)) < len(each) for each in axes.values())
        return len(self.positions) < len(self.members)

    @cached_property
    def words(self) -> tuple[Text, ...]:
        """The words of the members, in order of first use."""
        if not self.is_plain_text:
            texts = (member for member in self.members if isinstance(member, TEXT))
            return tuple(dict.fromkeys(word for text in texts for word in tokens(text)))
        spelled: dict[str, None] = {}
        for start in range(0, len(self.members), 10_000):  # in parts, to keep memory small
            part = " ".join(map(str, self.members[start : start + 10_000]))
            spelled |= dict.fromkeys(part.split())
        return tuple(dict.fromkeys(tokens(" ".join(spelled))))

    @property
    def size(self) -> int:
        return len(self.members)

    @cached_property
    def start(self) -> State:
        """The automaton of the members, which are texts."""
        return Listed(self.members)

    @cached_property
    def _walks(self) -> dict[str, tuple[State, Words] | None]:
        return {}

    def after(self, prefix: Value) -> tuple[State, Words] | None:
        """The state after a prefix, and its words as the members have them."""
        if type(prefix) is not str:
            return self.start.follow(tokens(prefix))
        if prefix not in self._walks:
            self._walks[prefix] = self.start.follow(tokens(prefix))
        return self._walks[prefix]

    def completions(self, state: State, words: Words) -> tuple[Value, ...]:
        """The members that begin with the words, which lead to the state."""
        if isinstance(state, Listed):
            return state.texts
        last: Any = self.start.follow(words[:-1])
        if isinstance(last[0], Listed):
            return tuple(last[0].by_next_word[words[-1]])
        return self.completions(*last)

    def sample(self, count: int) -> list[Words]:
        """The words of some members, evenly spread."""
        return [*map(tokens, self.members[:: 1 + self.size // count])]

    def rank(self, words: Words) -> Any:
        """A key for the order of the first member that begins so. None if there is none."""
        found = self.start.follow(words)
        return found and self.positions[self.completions(*found)[0]]


class Unlisted(Domain):
    """A domain of texts, which are listed only if something needs each of them."""

    def __init__(self, name: str, texts: TextSet) -> None:
        self.name, self.texts, self.start, self.words = name, texts, texts.start, texts.words
        self._samples = cache(texts.sample)

    @property
    def members(self) -> tuple[Value, ...]:  # type: ignore[override]
        return self.texts.listed

    @cached_property
    def is_plain_text(self) -> bool:
        return {*map(type, self.words)} <= {str}

    @property
    def size(self) -> int:
        return self.start.count

    @cached_property
    def _as_listed(self) -> Domain:
        return Domain(self.name, self.members)

    def lists(self, value: Value) -> bool:
        return type(value) is str and self.find(value) is not None

    def find(self, value: Value, words: Container[str] | None = None) -> Value | None:
        return self.texts.find(value) if isinstance(value, TEXT) else None

    def completions(self, state: State, words: Words) -> tuple[Value, ...]:
        if self.size > limits.list_length:
            return self.texts.completions(state, words)
        found: Any = self._as_listed.start.follow(words)  # quicker for many prefixes
        return self._as_listed.completions(*found)

    def rank(self, words: Words) -> Any:
        return self.texts.rank(words)

    def sample(self, count: int) -> list[Words]:
        return self._samples(count)


def listed_domain(name: str, members: tuple[Value, ...]) -> Domain:
    """A search meets the same few utterances in scene after scene, so their automaton is kept."""
    short = len(members) < 20 and set(map(type, members)) == {str}
    return _shared_domain(name, members) if short else Domain(name, members)


_shared_domain = lru_cache(maxsize=64)(Domain)


class Prefixes(Domain):
    """Membership is a walk through an automaton, so they are listed only when asked for."""

    def __init__(self, utterances: Domain) -> None:
        self.name, self.utterances = "prefixes", utterances

    @cached_property
    def members(self) -> tuple[Value, ...]:  # type: ignore[override]
        listed = Listed(self.utterances.members)
        return tuple(join(words) for words, state in listed.paths() if state is not END)

    def lists(self, value: Value) -> bool:
        return type(value) is str and self.find(value) is value

    def find(self, value: Value, words: Container[str] | None = None) -> Value | None:
        if not isinstance(value, TEXT) or STOP in tokens(value):
            return None
        found = self.utterances.after(value)
        if found is None:
            return Members(self.utterances.start.moves).find(value, words)
        is_plain = type(value) is str and self.utterances.is_plain_text
        return value if is_plain else join(found[1])


class OpenPrefixes(Domain):
    """Where a speaker chooses among a model's tokens, any text may have been said so far."""

    def __init__(self) -> None:
        self.name = "prefixes"

    @property
    def members(self) -> tuple[Value, ...]:  # type: ignore[override]
        raise InputError("a scene without utterances has no list of prefixes")

    def lists(self, value: Value) -> bool:
        return type(value) is str

    def find(self, value: Value, words: Container[str] | None = None) -> Value | None:
        if not isinstance(value, TEXT):
            raise InputError(f"a prefix is text, and not {describe(value)}")
        return value
