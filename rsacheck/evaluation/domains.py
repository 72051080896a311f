"""Finite sets: a scene's domains, and the trie of its utterances."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

from rsacheck.limits import clock
from rsacheck.values import STOP, TEXT, Value, join, read_word, spelling_of, tokens


class Domain:
    def __init__(self, name: str, members: tuple[Value, ...]) -> None:
        self.name, self.members = name, members

    @cached_property
    def positions(self) -> dict[Value, int]:
        return dict(zip(self.members, range(len(self.members)), strict=True))

    @cached_property
    def is_plain_text(self) -> bool:
        return set(map(type, self.members)) == {str}

    @cached_property
    def _subsets(self) -> dict[int, tuple[Sequence[Value], frozenset[Value]]]:
        return {}

    def members_among(self, items: Sequence[Value]) -> frozenset[Value]:
        """A list of the trie's as a set. The list is kept, so that its id is not reused."""
        if id(items) not in self._subsets:
            self._subsets[id(items)] = items, frozenset(items)
        return self._subsets[id(items)][1]

    def has(self, value: Value) -> bool:
        return value in self.positions

    def as_listed(self, value: Value) -> Value:
        """A member in the domain's own spelling, so that a row cannot depend on who asked first."""
        return self.members[self.positions[value]]

    @cached_property
    def words(self) -> tuple[Value, ...]:
        """The words of the members, in order of first use."""
        plain = self.is_plain_text
        texts = (
            self.members if plain else [spelling_of(m) for m in self.members if isinstance(m, TEXT)]
        )
        spelled: dict[str, None] = {}
        for start in range(0, len(texts), 10_000):  # in parts, to keep memory small
            spelled |= dict.fromkeys(" ".join(texts[start : start + 10_000]).split())
        return tuple(dict.fromkeys(map(read_word, spelled)))

    @cached_property
    def trie(self) -> Trie:
        return Trie("", self.members, 0)


def listed_domain(name: str, members: tuple[Value, ...]) -> Domain:
    """A search meets the same few utterances in scene after scene, so their trie is kept."""
    short = len(members) < 20 and set(map(type, members)) == {str}
    return _shared_domain(name, members) if short else Domain(name, members)


_shared_domain = lru_cache(maxsize=64)(Domain)


class Trie:
    """The utterances that start with a prefix. Branches are built when first visited."""

    def __init__(self, prefix: Value, completions: Sequence[Value], depth: int) -> None:
        self.prefix, self.completions, self.depth = prefix, tuple(completions), depth
        self.found: dict[str, Trie | None] = {}

    @cached_property
    def branches(self) -> dict[Value, Trie]:
        clock.check()
        depth = self.depth
        by_spelling: dict[str, list[Value]] = {}
        groups: dict[Value, list[Value]] = {}
        for utterance in self.completions:
            text = utterance if type(utterance) is str else spelling_of(utterance)
            words = text.split(None, depth + 1)
            spelling = words[depth] if len(words) > depth else STOP
            group = by_spelling.get(spelling)
            if group is None:
                group = by_spelling[spelling] = groups.setdefault(read_word(spelling), [])
            group.append(utterance)
        return {
            word: Trie(join((self.prefix, word)), rest, depth + 1) for word, rest in groups.items()
        }

    def find(self, prefix: Value) -> Trie | None:
        if type(prefix) is not str:
            return self._walk(prefix)
        if prefix not in self.found:
            self.found[prefix] = self._walk(prefix)
        return self.found[prefix]

    def _walk(self, prefix: Value) -> Trie | None:
        node: Trie | None = self
        stopped = False
        for word in tokens(prefix):
            if node is None or stopped:
                return None
            node, stopped = node.branches.get(word), word == STOP
        return node

    def prefixes(self) -> Iterator[Value]:
        pending = [self]
        while pending:
            node = pending.pop()
            yield node.prefix
            pending.extend(child for word, child in reversed(node.branches.items()) if word != STOP)


class Prefixes(Domain):
    """Membership is a walk down the trie, so the prefixes are listed only when asked for."""

    def __init__(self, trie: Trie) -> None:
        self.name, self.root = "prefixes", trie

    @cached_property
    def members(self) -> tuple[Value, ...]:  # type: ignore[override]
        return tuple(self.root.prefixes())

    def has(self, value: Value) -> bool:
        return (
            isinstance(value, TEXT)
            and STOP not in tokens(value)
            and self.root.find(value) is not None
        )

    def as_listed(self, value: Value) -> Value:
        node = None if type(value) is str else self.root.find(value)
        return node.prefix if node else value
