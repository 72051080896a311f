"""Sums over a prefix's completions, state by state, where a meaning is a product over words.

Such a sum is the prefix's own meaning times a number that depends only on its state and the world.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple, TypeAlias

from rsacheck.arithmetic.interface import POSITIVE, is_zero
from rsacheck.base.caching import cached_property
from rsacheck.base.errors import InputError
from rsacheck.base.running.clock import clock
from rsacheck.base.values.automata import END, State, Words, after_their_targets
from rsacheck.base.values.domains import Domain
from rsacheck.base.values.kinds import STOP, Number, Text, Value
from rsacheck.base.values.printing import as_text
from rsacheck.base.values.texts import tokens
from rsacheck.engines.evaluation.setting import Setting
from rsacheck.language.resolution.word_by_word import (
    cost_of_a_word,
    has_meaning_by_words,
)
from rsacheck.limits import check_length, limits

# With fewer utterances, a loop over them is as quick.
FEWEST_UTTERANCES = 32
Row: TypeAlias = dict[Value, Number]


def takes_paths(model: Setting) -> bool:
    """Whether the model has enough utterances for the shortcuts of word-by-word agents."""
    try:
        return model.engine.skips_zeros and model.domain("utterances").size >= FEWEST_UTTERANCES
    except InputError:
        return False


class ByWords(NamedTuple):
    """The utterances whose meaning comes from their words, and those with an entry of their own."""

    start: State | None
    phrases: dict[Words, Text]

    @staticmethod
    def of(model: Setting) -> ByWords:
        utterances, spec = model.domain("utterances"), model.scene.spec
        entries = (
            ()
            if "meaning" in spec.definitions
            else (*spec.lexicon, *model.pooled.attribute_words())
        )
        start: Any = utterances.start
        phrases: dict[Words, Text] = {}
        for text in (as_text(each) for each in entries if len(tokens(each)) != 1):
            found = utterances.start.follow((*tokens(text), STOP))
            if found and found[1] not in phrases:
                phrases[found[1]], start = text, start.without(found[1])
        return ByWords(start, phrases)

    def state(self, words: Words) -> State | None:
        found = self.start and self.start.follow(words)
        return found[0] if found else None

    def words(self, utterances: Domain) -> Words:
        """Those that need a meaning."""
        if not self.phrases:
            return utterances.words
        states = after_their_targets(self.start) if self.start else ()
        return tuple(dict.fromkeys(w for state in states for w in state.moves if w != STOP))


class Paths:
    """A row maps each world to a number, and leaves out exact zeros."""

    def __init__(self, model: Any) -> None:
        self.model, self.numbers = model, model.numbers
        self.utterances: Domain = model.domain("utterances")
        self.worlds: Domain = model.domain("worlds")
        self.by_words = ByWords.of(model)
        self.degrees = {word: self._degrees(word) for word in self.by_words.words(self.utterances)}
        everywhere: Row = dict.fromkeys(self.worlds.members, 1)
        self.degrees[STOP] = everywhere
        self.phrases = {words: self._degrees(t) for words, t in self.by_words.phrases.items()}
        self._own: dict[Words, Row] = {(): everywhere}
        self._groups: dict[Words, Row] = {}
        self._rests: dict[State, Row] = {END: everywhere}
        self._totals: dict[Words, Row] = {}
        self._next: dict[Words, list[Text]] = {}
        self._viable: dict[tuple[State, int], int] = {}

    @staticmethod
    def of(model: Any) -> Paths | None:
        """None where a loop must do the work, and so meet any error in its usual order."""
        if not takes_paths(model) or not has_meaning_by_words(model.scene.program):
            return None
        try:
            return Paths(model)
        except InputError:
            if model.domain("utterances").size > limits.list_length:
                raise
            return None

    def _degrees(self, text: Text) -> Row:
        if "meaning" not in self.model.scene.spec.definitions:
            row: Row = self.model.semantics.degrees(text)
            return row
        meaning, number = self.model.functions["meaning"], self.numbers.number
        pairs = ((world, number(meaning((text, world)))) for world in self.worlds.members)
        return {w: +x if isinstance(x, int) else x for w, x in pairs if not is_zero(x)}

    def _product(self, one: Row, other: Row) -> Row:
        if not (one and other):
            return {}
        if one is self._own[()] or other is self._own[()]:
            return other if one is self._own[()] else one
        multiply = self.numbers.multiply
        return {world: multiply(x, other[world]) for world, x in one.items() if world in other}

    def _sum(self, rows: list[Row]) -> Row:
        if len(rows) == 1:
            return rows[0]
        terms: dict[Value, list[Number]] = {}
        for row in rows:
            for world, x in row.items():
                terms.setdefault(world, []).append(x)
        return {world: self.numbers.add(each) for world, each in terms.items()}

    def _own_meaning(self, words: Words) -> Row:
        known = len(words)
        while words[:known] not in self._own:
            known -= 1
        row = self._own[words[:known]]
        for end in range(known + 1, len(words) + 1):
            row = self._own[words[:end]] = self._product(row, self.degrees[words[end - 1]])
        return row

    def rest(self, start: State) -> Row:
        """The summed meaning of every way to finish."""
        rests, groups = self._rests, self._groups
        if start in rests:
            return rests[start]
        for state in after_their_targets(start, rests.__contains__):
            clock.check()
            for words in (words for words, _ in state.groups if words not in groups):
                groups[words] = self._sum([self.degrees[word] for word in words])
            rests[state] = self._sum(
                [self._product(groups[w], rests[to]) for w, to in state.groups]
            )
        return rests[start]

    def _phrases_after(self, words: Words) -> list[Row]:
        if not self.phrases:
            return []
        return [row for phrase, row in self.phrases.items() if phrase[: len(words)] == words]

    def totals(self, words: Words) -> Row:
        """The summed meaning of the utterances that begin with these words."""
        if words not in self._totals:
            rows, state = self._phrases_after(words), self.by_words.state(words)
            if state and (own := self._own_meaning(words)):
                rows.append(self._product(own, self.rest(state)))
            self._totals[words] = self._sum(rows)
        return self._totals[words]

    def totals_after(self, prefix: Value) -> Row | None:
        """None if the prefix is one that only `completions` can make sense of."""
        if found := self.utterances.after(prefix):
            return self.totals(found[1])
        if not isinstance(prefix, str):
            return None
        self.model.engine.require_named(prefix)
        return {}

    def next_words(self, prefix: Value, world: Value) -> Iterable[Value]:
        """The only words to which a standard speaker can give a score other than 0."""
        found: Any = self.utterances.after(prefix)
        state, words = found
        live = [*state.moves]
        if self.phrases:  # one may be true though a word of it is false
            pass
        elif world in self.totals(words):
            live = [word for word in live if world in self.degrees[word]]
        else:
            live = self._onward(words, state)
        return sorted(live, key=self.model.domain("words").positions.__getitem__)

    def _onward(self, words: Words, state: State) -> list[Text]:
        """The next words that are true of some world of which these words are."""
        if words not in self._next:
            alive, degrees = self._own_meaning(words).keys(), self.degrees
            self._next[words] = [e for e in state.moves if not alive.isdisjoint(degrees[e])]
        return self._next[words]

    def _true_in(self, row: Row) -> int:
        """The worlds in which it is above 0, as bits."""
        holds, places = self.numbers.holds, self.worlds.positions
        question = "whether a meaning is above 0"
        return sum(1 << places[w] for w, x in row.items() if holds(x, 0, POSITIVE, question))

    def viable(self, words: Words) -> int:
        """Counts over pairs of a state and the worlds that are still true."""
        count = sum(bool(self._true_in(row)) for row in self._phrases_after(words))
        state = self.by_words.state(words)
        if state is None:
            return count
        known, true_in = self._viable, self._words_true_in
        pending = [first := (state, self._true_in(self._own_meaning(words)))]
        while pending:
            clock.check()
            state, alive = pair = pending[-1]
            if pair in known or state is END or not alive:
                known.setdefault(pending.pop(), int(bool(alive)))
                continue
            moves = Counter((after, alive & true_in[word]) for word, after in state.moves.items())
            if missing := [each for each in moves if each not in known]:
                pending += missing
            else:
                known[pair] = sum(times * known[each] for each, times in moves.items())
                check_length(len(known), "the table by which viable is counted")
        return count + known[first]

    @cached_property
    def _words_true_in(self) -> dict[Text, int]:
        return {word: self._true_in(row) for word, row in self.degrees.items()}


class ByPaths(Setting):
    """A setting, with what it has worked out along the automaton of its utterances."""

    @cached_property
    def paths(self) -> Paths | None:
        return Paths.of(self)

    @cached_property
    def steps_total_one(self) -> bool:
        """Whether its standard word-by-word speakers finish every utterance that they begin."""
        return takes_paths(self) and _has_finite_costs(self)


def _has_finite_costs(model: Any) -> bool:
    """Then a standard speaker has a next word after any that it says, so its steps total 1."""
    if model.scene.spec.cost is None and "cost" not in model.scene.spec.definitions:
        return True
    body, stack = cost_of_a_word(model.scene.program), model.engine.stack
    code, before = model.scene.library.code(body.term, body.variables), stack.empty_row
    try:
        costs = [model.numbers.number(code.run(model, (w,))) for w in model.domain("words").members]
    except InputError:
        return False
    finally:
        stack.empty_row = before
    return float not in map(type, costs)
