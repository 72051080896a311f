"""Finite sets of texts as deterministic automata, which need not list them.

Every text ends with a move on STOP to the one state `END`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Final, TypeAlias

from rsacheck.base.caching import cached_property
from rsacheck.base.running.clock import clock
from rsacheck.base.values.identity import spelt_alike
from rsacheck.base.values.kinds import STOP, Text, Value, Verbatim
from rsacheck.base.values.printing import text_of
from rsacheck.base.values.texts import tokens
from rsacheck.limits import check_length

Words: TypeAlias = tuple[Text, ...]


class State:
    """All the ways in which a text can go on. Each leads to `END`."""

    def __init__(self, moves: Mapping[Text, State]) -> None:
        self.moves = moves
        self.count: int = sum(each.count for each in moves.values()) if moves else 1

    @cached_property
    def groups(self) -> list[tuple[Words, State]]:
        """The moves, with the words that lead to one state together."""
        found: dict[State, list[Text]] = {}
        for word, target in self.moves.items():
            found.setdefault(target, []).append(word)
        return [(tuple(words), target) for target, words in found.items()]

    def follow(self, words: Iterable[Text]) -> tuple[State, Words] | None:
        """The state after these words, and the words as the automaton spells them."""
        state, spelt = self, []
        for word in words:
            own = word if type(word) is str else state._own_form(word)
            if own is None or own not in state.moves:
                return None
            state = state.moves[own]
            spelt.append(own)
        return state, tuple(spelt)

    def _own_form(self, word: Text) -> Text | None:
        alike = (
            own
            for own in self.moves
            if own == word or (Verbatim in (type(word), type(own)) and spelt_alike(own, word))
        )
        return next(alike, None)

    def paths(self, start: Words = ()) -> Iterator[tuple[Words, State]]:
        """Every way of going on, depth first, with the state that it reaches."""
        pending = [(start, self)]
        while pending:
            clock.check()
            yield (last := pending.pop())
            words, state = last
            pending += (((*words, word), after) for word, after in reversed([*state.moves.items()]))

    def without(self, words: Words) -> State | None:
        """The set less one of its texts, which ends in STOP. None if nothing is left."""
        through = [self]
        for word in words[:-1]:
            through.append(through[-1].moves[word])
        rest: State | None = None
        for state, word in zip(reversed(through), reversed(words), strict=True):
            moves = {own: after for own, after in state.moves.items() if own != word}
            moves |= {word: rest} if rest else {}
            rest = State(moves) if moves else None
        return rest


END: Final = State({})
_ONLY_STOP: Final = State({STOP: END})


class Listed(State):
    """The state of some listed texts after as many words as its depth. It branches on demand."""

    def __init__(self, texts: Sequence[Value], depth: int = 0) -> None:
        self.texts, self.depth, self.count = tuple(texts), depth, len(texts)

    @cached_property
    def moves(self) -> Mapping[Text, State]:  # type: ignore[override]
        clock.check()
        return {word: self._after(word, rest) for word, rest in self.by_next_word.items()}

    def _after(self, word: Text, rest: Sequence[Value]) -> State:
        if word == STOP:
            return END
        is_last = len(rest) == 1 and type(rest[0]) is str and rest[0].count(" ") == self.depth
        return _ONLY_STOP if is_last else Listed(rest, self.depth + 1)

    @cached_property
    def by_next_word(self) -> dict[Text, list[Value]]:
        depth = self.depth
        by_spelling: dict[str, list[Value]] = {}
        groups: dict[Text, list[Value]] = {}
        for text in self.texts:
            if type(text) is str:
                spellings = text.split(None, depth + 1)
                spelling = spellings[depth] if len(spellings) > depth else STOP
                group = by_spelling.get(spelling)
                if group is None:
                    group = by_spelling[spelling] = groups.setdefault(tokens(spelling)[0], [])
            else:
                group = groups.setdefault((*tokens(text), STOP)[depth], [])
            group.append(text)
        return groups


def after_their_targets(
    start: State, is_known: Callable[[State], bool] = lambda state: False
) -> Iterator[State]:
    """The states that are not yet known, each after all that it leads to."""
    seen, pending = {start}, [] if is_known(start) else [(start, iter(start.groups))]
    while pending:
        targets = (each for _, each in pending[-1][1] if each not in seen and not is_known(each))
        if (target := next(targets, None)) is None:
            yield pending.pop()[0]
        else:
            seen.add(target)
            pending.append((target, iter(target.groups)))


class Builder:
    """Builds minimal automata: two states that allow the same texts are one object."""

    def __init__(self) -> None:
        self._states: dict[frozenset[tuple[Text, State]], State] = {}
        self._unions: dict[frozenset[State], State] = {}
        self._sequels: dict[State, dict[State, State]] = {}
        self._size = 0
        self.empty_text = self._state({STOP: END})

    def _state(self, moves: dict[Text, State]) -> State:
        """Its moves are sorted, so that no sum over them depends on the order of a set."""
        key = frozenset(moves.items())
        if key not in self._states:
            clock.check()
            self._size += len(moves)
            check_length(self._size, "the automaton of these texts")
            self._states[key] = State({word: moves[word] for word in sorted(moves, key=text_of)})
        return self._states[key]

    def before(self, words: Words, rest: State) -> State:
        for word in reversed(words):
            rest = self._state({word: rest})
        return rest

    def union(self, parts: Iterable[State]) -> State:
        """The texts of one or more states."""
        pending = [whole := frozenset(parts)]
        while pending:
            clock.check()
            states = pending[-1]
            if len(states) == 1 or states in self._unions:
                self._unions.setdefault(pending.pop(), next(iter(states)))
                continue
            targets: dict[Text, set[State]] = {}
            for state in states:
                for word, after in state.moves.items():
                    targets.setdefault(word, set()).add(after)
            moves = {word: frozenset(each) for word, each in targets.items()}
            if missing := {each for each in moves.values() if each not in self._unions}:
                pending += missing
            else:
                self._unions[states] = self._state({w: self._unions[e] for w, e in moves.items()})
        return self._unions[whole]

    def then(self, first: State, second: State) -> State:
        """Each text of the first, followed by each of the second."""
        known = self._sequels.setdefault(second, {END: END})
        for state in after_their_targets(first, known.__contains__):
            moves = {word: known[after] for word, after in state.moves.items() if word != STOP}
            own = [self._state(moves)] if moves else []
            known[state] = self.union([*own, second] if STOP in state.moves else own)
        return known[first]
