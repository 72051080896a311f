"""Finite sets: a scene's domains, and the trie of its utterances."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from functools import lru_cache

from rsacheck.base.caching import cached_property
from rsacheck.base.errors import InputError
from rsacheck.base.running.clock import clock
from rsacheck.base.values.identity import Members, spelt_alike
from rsacheck.base.values.kinds import STOP, TEXT, Text, Value, Verbatim, atoms_in
from rsacheck.base.values.printing import describe
from rsacheck.base.values.texts import join, tokens


class Domain(Members):
    def __init__(self, name: str, members: tuple[Value, ...]) -> None:
        super().__init__(members)
        self.name = name

    @cached_property
    def _subsets(self) -> dict[int, tuple[Sequence[Value], frozenset[Value]]]:
        return {}

    def members_among(self, items: Sequence[Value]) -> frozenset[Value]:
        """A list of the trie's as a set. The list is kept, so that its id is not reused."""
        if id(items) not in self._subsets:
            self._subsets[id(items)] = items, frozenset(items)
        return self._subsets[id(items)][1]

    def lists(self, value: Value) -> bool:
        """Whether this is a member in just the form in which it is listed."""
        return value in self.positions

    @cached_property
    def atoms(self) -> list[Value]:
        return atoms_in(self.members)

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

    def __init__(self, prefix: Text, completions: Sequence[Value], depth: int) -> None:
        self.prefix, self.completions, self.depth = prefix, tuple(completions), depth
        self.found: dict[str, Trie | None] = {}

    @cached_property
    def branches(self) -> dict[Text, Trie]:
        clock.check()
        depth = self.depth
        by_spelling: dict[str, list[Value]] = {}
        groups: dict[Text, list[Value]] = {}
        for utterance in self.completions:
            if type(utterance) is str:
                spellings = utterance.split(None, depth + 1)
                spelling = spellings[depth] if len(spellings) > depth else STOP
                group = by_spelling.get(spelling)
                if group is None:
                    group = by_spelling[spelling] = groups.setdefault(tokens(spelling)[0], [])
            else:
                group = groups.setdefault((*tokens(utterance), STOP)[depth], [])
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
            node, stopped = node._branch(word), word == STOP
        return node

    def _branch(self, word: Text) -> Trie | None:
        if type(word) is str or word in self.branches:
            return self.branches.get(word)
        spelt_so = (
            child
            for other, child in self.branches.items()
            if Verbatim in (type(word), type(other)) and spelt_alike(other, word)
        )
        return next(spelt_so, None)

    def prefixes(self) -> Iterator[Text]:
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

    def lists(self, value: Value) -> bool:
        return type(value) is str and self.find(value) is value

    def find(self, value: Value, words: Container[str] | None = None) -> Value | None:
        if not isinstance(value, TEXT) or STOP in tokens(value):
            return None
        node = self.root.find(value)
        if node is None:
            return Members(self.root.branches).find(value, words)
        return value if type(value) is str is type(node.prefix) else node.prefix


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
