"""A grammar's sentences up to some length, as an automaton. One with many parses counts once."""

from __future__ import annotations

from collections import defaultdict

from rsacheck.arithmetic.interface import Arithmetic
from rsacheck.base.errors import InputError
from rsacheck.base.running.clock import clock
from rsacheck.base.values.automata import Builder, State
from rsacheck.base.values.kinds import Number
from rsacheck.language_models.exact import ExactModel, Words
from rsacheck.language_models.grammars import Grammar, Symbol


class Cfg(ExactModel):
    """A grammar, whose weights are not read."""

    def __init__(self, grammar: Grammar, unknown: str | None = None) -> None:
        words = [s for rule in grammar.rules for s in rule.right if isinstance(s, str)]
        super().__init__(words, unknown)
        self.grammar = grammar

    def __str__(self) -> str:
        return f"CFG of {len(self.grammar.rules):,} rules"

    def conditional(self, numbers: Arithmetic, word: str, context: Words) -> Number | None:
        hint = "give its rules weights, under kind: pcfg; or use it in sentences(…)"
        raise InputError("a grammar of kind cfg has no probabilities", hint=hint)

    def sentences(self, most_words: int) -> State | None:
        return _Sentences(self.grammar).up_to(most_words)


class _Sentences:
    """The texts of each length that each symbol, and each tail of a rule, can stand for."""

    def __init__(self, grammar: Grammar) -> None:
        self.builder, self.rules = Builder(), grammar.rules
        tails = (rule.right[n:] for rule in self.rules for n in range(len(rule.right) - 1))
        self.tails = sorted(dict.fromkeys(tails), key=len)
        self.known: dict[tuple[Symbol, ...], dict[int, State]] = defaultdict(dict)
        self.known[()][0] = self.builder.empty_text
        for word in (s for rule in self.rules for s in rule.right if isinstance(s, str)):
            self.known[word,][1] = self.builder.before((word,), self.builder.empty_text)

    def up_to(self, most_words: int) -> State | None:
        longest_rule = max(2, *(len(rule.right) for rule in self.rules))
        longest_found = 1
        for length in range(most_words + 1):
            if length > longest_rule * longest_found:
                break  # no rule could reach so far, so the grammar has no longer sentence
            # Unit rules and empty ones make a length depend on itself.
            while self._extend(length):
                longest_found = max(length, 1)
        found = self.known[0,].values()
        return self.builder.union(found) if found else None

    def _extend(self, length: int) -> bool:
        """Applies every rule once. Says whether that added a text."""
        builder, known, has_grown = self.builder, self.known, False

        def add(symbols: tuple[Symbol, ...], parts: list[State]) -> bool:
            before = known[symbols].get(length)
            if parts:
                known[symbols][length] = builder.union([*parts, before] if before else parts)
            return known[symbols].get(length) is not before

        for tail in self.tails:
            clock.check()
            firsts, rests = known[tail[:1]], known[tail[1:]]
            splits = [(first, rests.get(length - n)) for n, first in firsts.items()]
            has_grown |= add(tail, [builder.then(first, rest) for first, rest in splits if rest])
        by_category: dict[int, list[State]] = defaultdict(list)
        for rule in self.rules:
            by_category[rule.left] += filter(None, [known[rule.right].get(length)])
        for left, parts in by_category.items():
            has_grown |= add((left,), parts)
        return has_grown
