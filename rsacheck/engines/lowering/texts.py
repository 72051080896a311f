"""Many texts as arrays of word numbers, and the trie of a scene's utterances as arrays."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Sequence
from operator import methodcaller
from typing import Any, NamedTuple

import numpy as np

from rsacheck.base.caching import cached_property
from rsacheck.base.running.clock import clock
from rsacheck.base.values.kinds import STOP, Text, Value
from rsacheck.base.values.texts import join, tokens
from rsacheck.engines.graph.axes import Array, Codes, arranged, shape_of, size_of, union
from rsacheck.engines.graph.constants import constant, numbers_of
from rsacheck.engines.graph.nodes import Declined, Op, node
from rsacheck.engines.lowering.columns import Column, Items, Parts, Values, fresh_axes
from rsacheck.engines.lowering.places import Place

NO_WORD = -1
_MOST_CELLS = 1 << 25
_split_last = methodcaller("rpartition", " ")


class Wording(NamedTuple):
    """Texts as their last words and what precedes those, which many share.

    Each level gives, for each of its texts, a place in the level before and a word, or `NO_WORD`.
    Before the first there is only the empty text, and the last has the texts themselves.
    """

    words: Sequence[Text | None]
    levels: Sequence[tuple[Array, Array]]

    def by_position(self) -> Array:
        """The words by position and text, with `NO_WORD` past the end."""
        if len(self.levels) * len(self.levels[-1][0]) > _MOST_CELLS:
            raise Declined
        numbers = np.full((len(self.levels), 1), NO_WORD, np.int32)
        lengths = np.zeros(1, np.intp)
        for places, words in self.levels:
            numbers, lengths = numbers.take(places, 1), lengths[places]
            numbers[lengths, np.arange(len(places))] = words
            lengths += words != NO_WORD
        return numbers


def wording(values: Values, place: Place) -> Wording:
    """Splits texts into words, once for each list. All must be plain text."""
    return place.lowering.remembered((Wording, values), lambda: _wording(values.items))


def _wording(texts: Sequence[Any]) -> Wording:
    number: defaultdict[str, int] = defaultdict(itertools.count().__next__, {"": NO_WORD})
    levels: list[tuple[Array, Array]] = []
    while not levels or any(texts):
        clock.check()
        heads: defaultdict[str, int] = defaultdict(itertools.count().__next__)
        parts = [(heads[head], number[word]) for head, _, word in map(_split_last, texts)]
        flat = np.fromiter(itertools.chain.from_iterable(parts), np.int32, 2 * len(parts))
        levels.append((flat[::2], flat[1::2]))
        texts = [*heads]
    return Wording([tokens(word)[0] for word in number if word], levels[::-1])


class ArrayTrie:
    """Node 0 is the empty prefix. The last is any text that starts no utterance."""

    def __init__(self, listed: Values, utterances: Wording) -> None:
        self.listed = listed
        self.words = Values([*utterances.words, STOP])
        self.number = {word: place for place, word in enumerate(self.words.items)}
        self.stop = len(utterances.words)
        rows = utterances.by_position()
        rows = np.vstack([rows, np.full(rows.shape[1], NO_WORD, np.int32)])
        going = np.arange(rows.shape[1])
        self.ancestors = np.full(
            (len(rows) + 1, len(going)), -1, np.int32
        )  # by depth and utterance
        self.ancestors[0] = 0
        edges, count = [np.array([-1])], 1
        for depth, row in enumerate(rows):
            words = np.where(row[going] == NO_WORD, self.stop, row[going])
            used, places = np.unique(
                self._edge(self.ancestors[depth, going], words), return_inverse=True
            )
            self.ancestors[depth + 1, going] = count + places
            edges.append(used)
            count, going = count + len(used), going[words != self.stop]
        self.edges = np.concatenate(edges)  # into each node, and so in rising order
        self.off = count
        parents, words = np.divmod(np.maximum(self.edges, 0), self.stop + 1)
        self.parents, self.last_words = parents.astype(np.int32), words.astype(np.int32)
        self.depths = np.repeat(np.arange(len(edges)), [*map(len, edges)])
        self.ancestors[self.ancestors < 0] = self.off + 1
        self.nodes = Places(self, np.arange(self.off + 1))

    def _edge(self, parents: Array, words: Array) -> Array:
        return np.asarray(parents.astype(np.int64) * (self.stop + 1) + words)

    def children(self, parents: Array, words: Array) -> Array:
        edges = self._edge(parents, words)
        found = np.minimum(self.edges.searchsorted(edges), self.off - 1)
        return np.where(self.edges[found] == edges, found, self.off)

    def table(self, parents: Array, words: Array) -> Array:
        """The child of each parent by each word, a word to a row. Neither may repeat."""
        column, row = np.full(self.off + 1, -1, np.int32), np.full(self.stop + 1, -1, np.int32)
        column[parents], row[words] = np.arange(len(parents)), np.arange(len(words))
        rows, columns = row[self.last_words], column[self.parents]
        children = np.flatnonzero((rows >= 0) & (columns >= 0) & (self.edges >= 0))
        table = np.full((len(words), len(parents)), self.off, np.int32)
        table[rows[children], columns[children]] = children
        return table

    def text(self, node: int) -> Text:
        if node == self.off:
            raise Declined
        words: list[Any] = []
        while node:
            words.append(self.words.items[self.last_words[node]])
            node = self.parents[node]
        return join(reversed(words))


class _Spelling(Sequence[Value]):
    def __init__(self, trie: ArrayTrie, nodes: Array) -> None:
        self.trie, self.nodes = trie, nodes

    def __len__(self) -> int:
        return len(self.nodes)

    def __getitem__(self, place: Any) -> Any:
        return self.trie.text(self.nodes[place])


class Places(Values):
    """Texts that are known by their nodes in the trie, and spelt only on demand."""

    def __init__(self, trie: ArrayTrie, nodes: Array) -> None:
        super().__init__(_Spelling(trie, nodes))
        self.trie, self.nodes = trie, nodes

    @cached_property
    def key(self) -> Places:
        return self

    @cached_property
    def types(self) -> frozenset[type]:
        return frozenset({object})

    def only(self, places: Array) -> Values:
        return Values([self.trie.text(each) for each in self.nodes[places].tolist()])

    def are_prefixes(self) -> Array:
        inside = np.minimum(self.nodes, self.trie.off - 1)
        return np.asarray((self.nodes == inside) & (self.trie.last_words[inside] != self.trie.stop))


def _trie(place: Place) -> ArrayTrie:
    utterances = place.lowering.values_of(place.model.domain("utterances").members)
    if utterances.types != {str}:
        raise Declined
    return place.lowering.remembered(
        (ArrayTrie, utterances), lambda: ArrayTrie(utterances, wording(utterances, place))
    )


def _nodes(texts: Column, trie: ArrayTrie, place: Place) -> Codes:
    """The trie's node for each text. The texts must be made of the utterances' words."""
    if isinstance(texts.values, Places) and texts.values.trie is trie:
        return texts.codes if texts.values is trie.nodes else texts.codes.mapped(texts.values.nodes)
    texts = texts.compact
    values = texts.values
    if values.types != {str}:
        values = Values([*map(plain_text, values.items)])
    found = wording(values, place)
    words, numbers = found.words, found.by_position()
    if not all(word in trie.number for word in words):
        raise Declined
    own = np.array([*map(trie.number.__getitem__, words), 0])
    nodes = np.zeros(numbers.shape[1], np.intp)
    for row in numbers:
        nodes = np.where(row == NO_WORD, nodes, trie.children(nodes, own[row]))
    return texts.codes.mapped(nodes)


def plain_text(value: Value | None) -> str:
    """Quoted text is as good as plain, if it is spelt as the scene spells it."""
    if type(value) is not str and not (
        isinstance(value, str) and getattr(value, "spelling", None) == value
    ):
        raise Declined
    return str(value)


def append(place: Place, texts: Column, words: Column, spelt: Any) -> Column:
    trie, words = _trie(place), words.compact
    space = union(texts.axes, words.axes)
    if size_of(space) > _MOST_CELLS or not all(word in trie.number for word in words.values.items):
        raise Declined
    numbers = words.codes.mapped(np.array([trie.number[word] for word in words.values.items]))
    parents = _nodes(texts, trie, place)
    if len(space) == 2 == len(parents.axes) + len(numbers.axes) and all(
        each.array.ndim == 1 and np.bincount(each.array).max() == 1 for each in (parents, numbers)
    ):
        table = trie.table(parents.array, numbers.array)
        return Column(trie.nodes, arranged(numbers.axes + parents.axes, table), spelt)
    nodes = trie.children(parents.over(space), numbers.over(space))
    return Column(trie.nodes, Codes(space, np.broadcast_to(nodes, shape_of(space))), spelt)


def steps(place: Place, texts: Column) -> Items:
    trie = _trie(place)
    nodes = _nodes(texts, trie, place)
    if nodes.array.max() == trie.off:
        raise Declined
    depths = trie.depths[nodes.array]
    [axis] = fresh_axes([max(1, int(depths.max()))], {*place.taken, *texts.axes})
    path, current = [], nodes.array.astype(np.int32)
    for depth in range(axis.size, 0, -1):
        path.append(np.where(depths >= depth, current, 1))
        current = np.where(depths >= depth, trie.parents[current], current)
    through = arranged((axis, *nodes.axes), np.array(path[::-1]))
    present = arranged(
        (axis, *nodes.axes), np.less.outer(np.arange(axis.size), depths).view(np.uint8)
    )
    prefixes = Column(trie.nodes, through.mapped(trie.parents))
    pair = Parts((prefixes, Column(trie.words, through.mapped(trie.last_words))))
    return Items((axis,), pair, constant(numbers_of([0, 1]), present))


def completions(place: Place, prefixes: Column) -> Items:
    """The utterances that complete each prefix: those that have it as an ancestor."""
    trie = _trie(place)
    depth, utterance = fresh_axes(trie.ancestors.shape, {*place.taken, *prefixes.axes})

    def matches() -> Any:
        ancestors = arranged((depth, utterance), trie.ancestors)
        return node(Op.MATCH, detail=(ancestors, _nodes(prefixes, trie, place)))

    mask = place.lowering.remembered((trie, depth, utterance, prefixes), matches)
    return Items(
        (utterance, depth), place.listing(place.model.domain("utterances").members, utterance), mask
    )
