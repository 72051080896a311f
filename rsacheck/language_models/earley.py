"""Exact prefix probabilities of a grammar, by Stolcke's (1995) probabilistic Earley parser.

Left recursion and unit cycles allow infinitely many derivations. Their sums are the inverses of two
matrices, which fractions give exactly.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import field
from typing import NamedTuple

from flint import fmpq

from rsacheck.caching import by_identity, cached_property
from rsacheck.language_models.exact import ExactModel, Words
from rsacheck.language_models.grammars import Grammar, Rule, Symbol, Weights, identity_minus
from rsacheck.limits import clock
from rsacheck.values import STOP

_ZERO = fmpq(0)


class _State(NamedTuple):
    """A rule of which `dot` symbols span the words since `origin`."""

    rule: Rule
    dot: int
    origin: _Column
    forward: fmpq
    inner: fmpq


@by_identity
class _Column:
    """What is known after a prefix."""

    position: int
    prefix: fmpq
    sentence: fmpq = _ZERO  # the probability that the prefix is a whole sentence
    waiting: dict[Symbol, list[_State]] = field(default_factory=dict)
    predicted: dict[int, fmpq] = field(default_factory=dict)  # each category's forward weight
    following: dict[str, _Column] = field(default_factory=dict)


def _is_unit(rule: Rule) -> bool:
    return len(rule.right) == 1 and isinstance(rule.right[0], int)


def _closure(size: int, steps: Weights) -> list[list[tuple[int, fmpq]]]:
    """For each category, where any number of steps can lead, and with what total weight."""
    rows = identity_minus(size, steps).inv().table()
    return [[(column, weight) for column, weight in enumerate(row) if weight] for row in rows]


class Earley(ExactModel):
    def __init__(self, grammar: Grammar) -> None:
        super().__init__([s for rule in grammar.rules for s in rule.right if isinstance(s, str)])
        self.grammar = grammar
        self.starting_with: dict[Symbol, list[Rule]] = defaultdict(list)
        for rule in grammar.rules:
            if not _is_unit(rule):
                self.starting_with[rule.right[0]].append(rule)

    def __str__(self) -> str:
        return f"PCFG of {len(self.grammar.rules):,} rules"

    @cached_property
    def left_corners(self) -> list[list[tuple[int, fmpq]]]:
        firsts = ((rule.left, rule.right[0], rule.probability) for rule in self.grammar.rules)
        steps = [(left, first, weight) for left, first, weight in firsts if isinstance(first, int)]
        return _closure(len(self.grammar.categories), steps)

    @cached_property
    def unit_parents(self) -> list[list[tuple[int, fmpq]]]:
        units = filter(_is_unit, self.grammar.rules)
        steps = [(int(rule.right[0]), rule.left, rule.probability) for rule in units]
        return _closure(len(self.grammar.categories), steps)

    @cached_property
    def start(self) -> _Column:
        return _Column(0, fmpq(1), predicted=dict(self.left_corners[0]))

    def conditional(self, word: str, context: Words) -> fmpq | None:
        column = self.start
        for earlier in context:
            if earlier not in column.following:
                column.following[earlier] = self._advance(column, earlier)
            column = column.following[earlier]
        if not column.prefix:
            return None
        if word == STOP:
            return column.sentence / column.prefix
        return (
            sum((state.forward for state in self._expecting(column, word)), _ZERO) / column.prefix
        )

    def _expecting(self, column: _Column, symbol: Symbol) -> Iterator[_State]:
        yield from column.waiting.get(symbol, ())
        for rule in self.starting_with.get(symbol, ()):
            if rule.left in column.predicted:
                forward = column.predicted[rule.left] * rule.probability
                yield _State(rule, 0, column, forward, rule.probability)

    def _advance(self, before: _Column, word: str) -> _Column:
        scanned = list(self._expecting(before, word))
        column = _Column(before.position + 1, sum((state.forward for state in scanned), _ZERO))
        partial: dict[tuple[Rule, int, _Column], tuple[fmpq, fmpq]] = {}
        finished: dict[_Column, dict[int, fmpq]] = {}

        def move_dot(state: _State, weight: fmpq) -> None:
            if state.dot + 1 == len(state.rule.right):
                inners = finished.setdefault(state.origin, {})
                inners[state.rule.left] = inners.get(state.rule.left, _ZERO) + state.inner * weight
            else:
                key = state.rule, state.dot + 1, state.origin
                forward, inner = partial.get(key, (_ZERO, _ZERO))
                partial[key] = forward + state.forward * weight, inner + state.inner * weight

        for state in scanned:
            move_dot(state, fmpq(1))
        while finished:
            # Shortest span first: with no empty or unit rule, one adds only to longer ones.
            origin = max(finished, key=lambda each: each.position)
            inners = _spread(finished.pop(origin), self.unit_parents)
            if origin is self.start:
                column.sentence = inners.get(0, _ZERO)
            for category, inner in inners.items():
                clock.check()
                for state in self._expecting(origin, category):
                    move_dot(state, inner)
        wanted: dict[int, fmpq] = {}
        for (rule, dot, origin), (forward, inner) in partial.items():
            symbol = rule.right[dot]
            column.waiting.setdefault(symbol, []).append(_State(rule, dot, origin, forward, inner))
            if isinstance(symbol, int):
                wanted[symbol] = wanted.get(symbol, _ZERO) + forward
        column.predicted = _spread(wanted, self.left_corners)
        return column


def _spread(weights: dict[int, fmpq], closure: list[list[tuple[int, fmpq]]]) -> dict[int, fmpq]:
    spread: dict[int, fmpq] = {}
    for category, weight in weights.items():
        for other, share in closure[category]:
            spread[other] = spread.get(other, _ZERO) + weight * share
    return spread
