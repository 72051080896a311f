"""A grammar without its empty rules: each category stands for itself, given that it has a word."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from typing import Any

from flint import arb, arb_mat, fmpq, fmpq_mat

from rsacheck.base.errors import Undecided
from rsacheck.base.running.clock import clock
from rsacheck.language_models.grammars import Grammar, Rule, Weight, may_be_empty, may_have_words

_LONGEST_FRACTION = 20_000  # bits
_NEWTON_STEPS = 60
_IRRATIONAL = "the chance that a category is empty could not be found exactly"


class _Emptiness:
    """The chances of being empty are the least solution of x = f(x), with f a polynomial."""

    def __init__(self, grammar: Grammar) -> None:
        possible = may_be_empty(grammar)
        self.certain = possible - may_have_words(grammar)
        self.places = {each: place for place, each in enumerate(sorted(possible - self.certain))}
        self.terms = [
            (
                self.places[rule.left],
                rule.probability,
                [self.places[s] for s in rule.right if s in self.places],
            )
            for rule in grammar.rules
            if rule.left in self.places and possible.issuperset(rule.right)
        ]

    def _at(self, x: Sequence[Any], matrix: Any) -> tuple[Any, Any]:
        """f(x) - x, and the identity less the Jacobian of f."""
        size = len(x)
        gap, slack = matrix(size, 1, [-each for each in x]), matrix(size, size)
        for place in range(size):
            slack[place, place] = 1
        for row, weight, factors in self.terms:
            gap[row, 0] += math.prod((x[each] for each in factors), start=weight)
            for place, column in enumerate(factors):
                others = (x[each] for each in (*factors[:place], *factors[place + 1 :]))
                slack[row, column] -= math.prod(others, start=weight)
        return gap, slack

    def exactly(self) -> list[fmpq] | None:
        """The solution in fractions, or None. Newton's steps from 0 reach it if f is linear."""
        x = [fmpq(0)] * len(self.places)
        for _ in range(len(x) + 2):
            clock.check()
            gap, slack = self._at(x, fmpq_mat)
            if not any(gap.entries()):
                return x
            x = [a + b for a, b in zip(x, slack.solve(gap).entries(), strict=True)]
            if max(each.height_bits() for each in x) > _LONGEST_FRACTION:
                break
        return None

    def in_balls(self, bits: int) -> list[arb]:
        """If f contracts below u, and maps [l, u] into itself, the least solution lies there."""
        size = len(self.places)
        x = [arb(0)] * size
        try:
            for _ in range(_NEWTON_STEPS):
                clock.check()
                gap, slack = self._at(x, arb_mat)
                x = [(a + b).mid() for a, b in zip(x, slack.solve(gap).entries(), strict=True)]
            way = [each.mid() for each in slack.solve(arb_mat(size, 1, [1] * size)).entries()]
        except ZeroDivisionError:
            raise Undecided(_IRRATIONAL) from None
        step = arb(2) ** -(bits * 3 // 4)
        low, high = (
            [(a + side * step * b).mid() for a, b in zip(x, way, strict=True)] for side in (-1, 1)
        )
        (rise, _), (fall, slack) = self._at(low, arb_mat), self._at(high, arb_mat)
        shrinkage = (slack * arb_mat(size, 1, way)).entries()
        if not all(
            each > 0 for each in (*low, *way, *rise.entries(), *(-fall).entries(), *shrinkage)
        ):
            raise Undecided(_IRRATIONAL)
        return [*map(arb.union, low, high)]


def without_empty_rules(grammar: Grammar, bits: int | None) -> tuple[list[Rule], Weight | int]:
    """The rules with none empty, and the empty sentence's chance; in balls if `bits` is given."""
    emptiness = _Emptiness(grammar)
    chances: Sequence[Weight] | None = emptiness.exactly()
    if chances is None:
        if bits is None:
            raise Undecided(_IRRATIONAL)
        chances = emptiness.in_balls(bits)
    empty: dict[Any, Any] = dict(zip(emptiness.places, chances, strict=True))
    empty |= dict.fromkeys(emptiness.certain, 1)
    rules = []
    for rule in grammar.rules:
        symbols = [each for each in rule.right if each not in emptiness.certain]
        for kept in itertools.product(*((True, False) if s in empty else (True,) for s in symbols)):
            weight = rule.probability if bits is None else arb(rule.probability)
            for symbol, is_kept in zip(symbols, kept, strict=True):
                if symbol in empty:
                    weight *= 1 - empty[symbol] if is_kept else empty[symbol]
            if right := tuple(itertools.compress(symbols, kept)):
                weight = weight / (1 - empty[rule.left]) if rule.left in empty else weight
                rules.append(Rule(rule.left, right, weight))
    return rules, empty.get(0, 0)
