"""Prefix probabilities of a grammar with no empty rule, by Stolcke's (1995) Earley parser.

Left recursion and unit cycles allow infinitely many derivations. Their sums are the inverses of two
matrices. Weights are fractions or balls; nothing is subtracted later, and a 0 is always exact.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import field
from typing import Any

from flint import arb_mat, fmpq, fmpq_mat

from rsacheck.arithmetic.interface import is_zero
from rsacheck.base.caching import by_identity, cached_property
from rsacheck.base.errors import Undecided
from rsacheck.base.running.clock import clock
from rsacheck.base.values.kinds import STOP
from rsacheck.language_models.exact import Words
from rsacheck.language_models.grammars import Rule, Symbol, Weight, identity_minus, reachable

_ZERO: Any = fmpq(0)


@by_identity
class _Dot:
    """A place in the right sides of all the rules that begin alike."""

    following: dict[Symbol, _Dot] = field(default_factory=dict)
    passing: dict[int, Weight] = field(default_factory=dict)  # those rules, summed by left side
    ending: dict[int, Weight] = field(default_factory=dict)


@by_identity
class _Column:
    """What is known after a prefix."""

    position: int
    prefix: Weight
    sentence: Weight = _ZERO  # the probability that the prefix is a whole sentence
    # For each symbol, the dots after it; each with the inner weight so far, by where it began.
    waiting: dict[Symbol, list[tuple[_Dot, dict[_Column, Weight]]]] = field(default_factory=dict)
    wanted: dict[Symbol, Weight] = field(default_factory=dict)  # by those, as forward weights
    predicted: dict[int, Weight] = field(default_factory=dict)  # each category's forward weight
    following: dict[str, _Column] = field(default_factory=dict)


def _add(totals: dict[Any, Weight], key: object, weight: Weight) -> None:
    totals[key] = totals[key] + weight if key in totals else weight


def _dot_product(one: dict[int, Weight], other: dict[int, Weight]) -> Weight:
    return sum((weight * other[key] for key, weight in one.items() if key in other), _ZERO)


def _is_unit(rule: Rule) -> bool:
    return len(rule.right) == 1 and isinstance(rule.right[0], int)


class Earley:
    def __init__(
        self, rules: Sequence[Rule], size: int, empty: Weight | int, is_exact: bool
    ) -> None:
        """The rules give the sentences that are not empty."""
        self.rules, self.size, self.empty, self.is_exact = rules, size, empty, is_exact
        self.root = _Dot()
        for rule in (each for each in rules if not _is_unit(each)):
            dot = self.root
            for symbol in rule.right:
                dot = dot.following.get(symbol) or dot.following.setdefault(symbol, _Dot())
                _add(dot.passing, rule.left, rule.probability)
            _add(dot.ending, rule.left, rule.probability)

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
        total = column.sentence if word == STOP else self._prefix_with(column, word)
        return _ZERO if is_zero(total) else total / column.prefix

    def _prefix_with(self, column: _Column, word: str) -> Weight:
        first = self.root.following.get(word, _Dot())
        return column.wanted.get(word, _ZERO) + _dot_product(first.passing, column.predicted)

    def _advance(self, before: _Column, word: str) -> _Column:
        column = _Column(before.position + 1, self._prefix_with(before, word))
        reached: dict[_Dot, dict[_Column, Weight]] = defaultdict(dict)
        ended: dict[_Column, list[_Dot]] = defaultdict(list)

        def move_past(symbol: Symbol, start: _Column, weight: Weight) -> None:
            first = self.root.following.get(symbol)
            is_predicted = first and not start.predicted.keys().isdisjoint(first.passing)
            begun = [(first, {start: fmpq(1)})] if first and is_predicted else []
            for dot, earlier in (*begun, *start.waiting.get(symbol, ())):
                inners = reached[dot]
                for origin, inner in earlier.items():
                    if origin in inners:
                        inners[origin] += inner * weight
                    else:
                        inners[origin] = inner * weight
                        if dot.ending:
                            ended[origin].append(dot)

        move_past(word, before, fmpq(1))
        while ended:
            # Shortest span first: with no empty or unit rule, one adds only to longer ones.
            origin, whole = max(ended, key=lambda each: each.position), dict[int, Weight]()
            for dot in ended.pop(origin):
                for left, weight in dot.ending.items():
                    _add(whole, left, weight * reached[dot][origin])
            for category, inner in _spread(whole, self.unit_parents).items():
                clock.check()
                if origin is self.start and category == 0:
                    column.sentence = inner * (1 - self.empty)
                if category in origin.predicted:
                    move_past(category, origin, inner)
        self._predict(column, reached)
        return column

    def _predict(self, column: _Column, reached: dict[_Dot, dict[_Column, Weight]]) -> None:
        for dot, inners in reached.items():
            forwards: dict[int, Weight] = {}
            for left in dot.passing if dot.following else ():
                if parts := [
                    w * o.predicted[left] for o, w in inners.items() if left in o.predicted
                ]:
                    forwards[left] = sum(parts[1:], parts[0])
            for symbol, after in dot.following.items():
                if not forwards.keys().isdisjoint(after.passing):
                    column.waiting.setdefault(symbol, []).append((after, inners))
                    _add(column.wanted, symbol, _dot_product(after.passing, forwards))
        categories = {s: weight for s, weight in column.wanted.items() if isinstance(s, int)}
        column.predicted = _spread(categories, self.left_corners)


def _spread(
    weights: dict[int, Weight], closure: list[list[tuple[int, Weight]]]
) -> dict[int, Weight]:
    spread: dict[int, Weight] = {}
    for category, weight in weights.items():
        for other, share in closure[category]:
            _add(spread, other, weight * share)
    return spread
