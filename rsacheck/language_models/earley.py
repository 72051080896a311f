"""Prefix probabilities of a grammar with no empty rule, by Stolcke's (1995) Earley parser.

Left recursion and unit cycles allow infinitely many derivations. Their sums are the inverses of two
matrices. Weights are fractions or balls; nothing is subtracted later, and a 0 is always exact.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import field
from typing import Any, NamedTuple

from flint import arb_mat, fmpq, fmpq_mat

from rsacheck.caching import by_identity, cached_property
from rsacheck.errors import Undecided
from rsacheck.language_models.exact import Words
from rsacheck.language_models.grammars import Rule, Symbol, Weight, identity_minus, reachable
from rsacheck.limits import clock
from rsacheck.numbers.arithmetic import is_zero
from rsacheck.values import STOP

_ZERO: Any = fmpq(0)


class _State(NamedTuple):
    """A rule of which `dot` symbols span the words since `origin`."""

    rule: Rule
    dot: int
    origin: _Column
    forward: Weight
    inner: Weight


@by_identity
class _Column:
    """What is known after a prefix."""

    position: int
    prefix: Weight
    sentence: Weight = _ZERO  # the probability that the prefix is a whole sentence
    waiting: dict[Symbol, list[_State]] = field(default_factory=dict)
    predicted: dict[int, Weight] = field(default_factory=dict)  # each category's forward weight
    following: dict[str, _Column] = field(default_factory=dict)


def _is_unit(rule: Rule) -> bool:
    return len(rule.right) == 1 and isinstance(rule.right[0], int)


class Earley:
    def __init__(
        self, rules: Sequence[Rule], size: int, empty: Weight | int, is_exact: bool
    ) -> None:
        """The rules give the sentences that are not empty."""
        self.rules, self.size, self.empty, self.is_exact = rules, size, empty, is_exact
        self.starting_with: dict[Symbol, list[Rule]] = defaultdict(list)
        for rule in rules:
            if not _is_unit(rule):
                self.starting_with[rule.right[0]].append(rule)

    def _closure(self, steps: Sequence[tuple[int, int, Weight]]) -> list[list[tuple[int, Weight]]]:
        """For each category, where any number of steps can lead, and with what total weight."""
        try:
            inverse = identity_minus(self.size, steps, fmpq_mat if self.is_exact else arb_mat).inv()
        except ZeroDivisionError:
            raise Undecided("the grammar's recursion is too nearly endless for balls") from None
        graph: list[list[Rule]] = [[] for _ in range(self.size)]
        for row, column in {step[:2] for step in steps}:
            graph[row].append(Rule(row, (column,), 1))
        return [
            [(to, inverse[row, to]) for to in sorted(reachable(row, graph))]
            for row in range(self.size)
        ]

    @cached_property
    def left_corners(self) -> list[list[tuple[int, Weight]]]:
        firsts = ((rule.left, rule.right[0], rule.probability) for rule in self.rules)
        steps = [(left, first, weight) for left, first, weight in firsts if isinstance(first, int)]
        return self._closure(steps)

    @cached_property
    def unit_parents(self) -> list[list[tuple[int, Weight]]]:
        units = filter(_is_unit, self.rules)
        steps = [(int(rule.right[0]), rule.left, rule.probability) for rule in units]
        return self._closure(steps)

    @property
    def _first(self) -> dict[int, Weight]:
        return _spread({0: fmpq(1) - self.empty}, self.left_corners) if self.rules else {}

    @cached_property
    def start(self) -> _Column:
        return _Column(0, fmpq(1), _ZERO + self.empty, predicted=self._first)

    def conditional(self, word: str, context: Words) -> Weight | None:
        column = self.start
        for earlier in context:
            if earlier not in column.following:
                column.following[earlier] = self._advance(column, earlier)
            column = column.following[earlier]
        if is_zero(column.prefix):
            return None
        forwards = (state.forward for state in self._expecting(column, word))
        total = column.sentence if word == STOP else sum(forwards, _ZERO)
        return _ZERO if is_zero(total) else total / column.prefix

    def _expecting(self, column: _Column, symbol: Symbol) -> Iterator[_State]:
        yield from column.waiting.get(symbol, ())
        for rule in self.starting_with.get(symbol, ()):
            if rule.left in column.predicted:
                forward = column.predicted[rule.left] * rule.probability
                yield _State(rule, 0, column, forward, rule.probability)

    def _advance(self, before: _Column, word: str) -> _Column:
        scanned = list(self._expecting(before, word))
        column = _Column(before.position + 1, sum((state.forward for state in scanned), _ZERO))
        partial: dict[tuple[Rule, int, _Column], tuple[Weight, Weight]] = {}
        finished: dict[_Column, dict[int, Weight]] = {}

        def move_dot(state: _State, weight: Weight) -> None:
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
                column.sentence = inners[0] * (1 - self.empty) if 0 in inners else _ZERO
            for category, inner in inners.items():
                clock.check()
                for state in self._expecting(origin, category):
                    move_dot(state, inner)
        wanted: dict[int, Weight] = {}
        for (rule, dot, origin), (forward, inner) in partial.items():
            symbol = rule.right[dot]
            column.waiting.setdefault(symbol, []).append(_State(rule, dot, origin, forward, inner))
            if isinstance(symbol, int):
                wanted[symbol] = wanted.get(symbol, _ZERO) + forward
        column.predicted = _spread(wanted, self.left_corners)
        return column


def _spread(
    weights: dict[int, Weight], closure: list[list[tuple[int, Weight]]]
) -> dict[int, Weight]:
    spread: dict[int, Weight] = {}
    for category, weight in weights.items():
        for other, share in closure[category]:
            spread[other] = spread.get(other, _ZERO) + weight * share
    return spread
