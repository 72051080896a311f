"""Many texts as arrays of word numbers, and the trie of a scene's utterances as arrays."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rsacheck.caching import cached_property
from rsacheck.graph.axes import Array, Codes, arranged, shape_of, size_of, union
from rsacheck.graph.constants import constant, numbers_of
from rsacheck.graph.nodes import Declined, Op, node
from rsacheck.limits import clock
from rsacheck.lowering.columns import Column, Items, Pair, Values, fresh_axes
from rsacheck.lowering.places import Place
from rsacheck.values import STOP, Text, Value, join, tokens

NO_WORD = -1
_TEXTS_AT_ONCE = 20_000
_MOST_CELLS = 1 << 25
_BREAK = "\0"


class Wording(NamedTuple):
    words: list[Text]
    numbers: Array  # by position and text; `NO_WORD` past the end


def wording(values: Values, place: Place) -> Wording:
    """Of plain text alone."""
    return place.lowering.remembered((Wording, values), lambda: _wording(values.items))


def _wording(texts: Sequence[Any]) -> Wording:
    number: defaultdict[str, int] = defaultdict(itertools.count().__next__, {_BREAK: NO_WORD})
    parts = []
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        clock.check()
        words = f" {_BREAK} ".join([*texts[start : start + _TEXTS_AT_ONCE], ""]).split()
        parts.append(np.fromiter(map(number.__getitem__, words), np.int32, len(words)))
    flat = np.concatenate(parts)
    ends = np.flatnonzero(flat == NO_WORD)
    starts = np.append(0, ends[:-1] + 1)
    width = max(1, int((ends - starts).max()))
    if len(ends) != len(texts) or width * len(texts) > _MOST_CELLS:
        raise Declined
    numbers = flat[np.minimum(starts + np.arange(width)[:, None], ends)]
    return Wording([tokens(word)[0] for word in number if word != _BREAK], numbers)


class Trie:
    """Node 0 is the empty prefix. The last is any text that starts no utterance."""

    def __init__(self, utterances: Wording) -> None:
        self.words = Values([*utterances.words, STOP])
        self.number = {word: place for place, word in enumerate(self.words.items)}
        self.stop = len(utterances.words)
        rows = np.vstack([utterances.numbers, np.full(utterances.numbers.shape[1], NO_WORD)])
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
        self.parents, self.last_words = np.divmod(np.maximum(self.edges, 0), self.stop + 1)
        self.depths = np.repeat(np.arange(len(edges)), [*map(len, edges)])
        self.ancestors[self.ancestors < 0] = self.off + 1
        self.nodes = Places(self, np.arange(self.off + 1))

    def _edge(self, parents: Array, words: Array) -> Array:
        return np.asarray(parents.astype(np.int64) * (self.stop + 1) + words)

    def children(self, parents: Array, words: Array) -> Array:
        if np.broadcast(parents, words).size > self.off * (self.stop + 1) // 8:
            return np.asarray(self._table()[parents, words])
        edges = self._edge(parents, words)
        found = np.minimum(self.edges.searchsorted(edges), self.off - 1)
        return np.where(self.edges[found] == edges, found, self.off)

    def _table(self) -> Array:
        table = np.full((self.off + 1, self.stop + 1), self.off, np.int32)
        table.reshape(-1)[self.edges[1:]] = np.arange(1, self.off)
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
    def __init__(self, trie: Trie, nodes: Array) -> None:
        self.trie, self.nodes = trie, nodes

    def __len__(self) -> int:
        return len(self.nodes)

    def __getitem__(self, place: Any) -> Any:
        return self.trie.text(self.nodes[place])


class Places(Values):
    """Texts that are known by their nodes in the trie, and spelt only on demand."""

    def __init__(self, trie: Trie, nodes: Array) -> None:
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


def _trie(place: Place) -> Trie:
    utterances = place.lowering.values_of(place.model.domain("utterances").members)
    if utterances.types != {str}:
        raise Declined
    return place.lowering.remembered((Trie, utterances), lambda: Trie(wording(utterances, place)))


def _nodes(texts: Column, trie: Trie, place: Place) -> Codes:
    """Of texts that are made of the utterances' words."""
    if isinstance(texts.values, Places) and texts.values.trie is trie:
        return texts.codes if texts.values is trie.nodes else texts.codes.mapped(texts.values.nodes)
    texts = texts.compact
    values = texts.values
    if values.types != {str}:
        values = Values([*map(_plain_text, values.items)])
    words, numbers = wording(values, place)
    if not all(word in trie.number for word in words):
        raise Declined
    own = np.array([*map(trie.number.__getitem__, words), 0])
    nodes = np.zeros(numbers.shape[1], np.intp)
    for row in numbers:
        nodes = np.where(row == NO_WORD, nodes, trie.children(nodes, own[row]))
    return texts.codes.mapped(nodes)


def _plain_text(value: Value | None) -> str:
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
    nodes = trie.children(_nodes(texts, trie, place).over(space), numbers.over(space))
    return Column(trie.nodes, Codes(space, np.broadcast_to(nodes, shape_of(space))), spelt)


def steps(place: Place, texts: Column) -> Items:
    trie = _trie(place)
    nodes = _nodes(texts, trie, place)
    if nodes.array.max() == trie.off:
        raise Declined
    depths = trie.depths[nodes.array]
    [axis] = fresh_axes([max(1, int(depths.max()))], {*place.taken, *texts.axes})
    path, current = [], nodes.array
    for depth in range(axis.size, 0, -1):
        path.append(np.where(depths >= depth, current, 1))
        current = np.where(depths >= depth, trie.parents[current], current)
    through = arranged((axis, *nodes.axes), np.array(path[::-1]))
    present = arranged(
        (axis, *nodes.axes), np.less.outer(np.arange(axis.size), depths).view(np.uint8)
    )
    pair = Pair(
        Column(trie.nodes, through.mapped(trie.parents)),
        Column(trie.words, through.mapped(trie.last_words)),
    )
    return Items((axis,), pair, constant(numbers_of([0, 1]), present))


def completions(place: Place, prefixes: Column) -> Items:
    """An utterance is one if, at some depth, its ancestor is the prefix."""
    trie = _trie(place)
    depth, utterance = fresh_axes(trie.ancestors.shape, {*place.taken, *prefixes.axes})

    def matches() -> Any:
        ancestors = arranged((depth, utterance), trie.ancestors)
        return node(Op.MATCH, detail=(ancestors, _nodes(prefixes, trie, place)))

    mask = place.lowering.remembered((trie, depth, utterance, prefixes), matches)
    return Items(
        (utterance, depth), place.listing(place.model.domain("utterances").members, utterance), mask
    )
