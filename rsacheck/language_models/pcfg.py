"""A grammar as a language model: in balls if it is large, until a claim needs fractions."""

from __future__ import annotations

from contextlib import suppress

from flint import arb

from rsacheck.arithmetic.interface import Arithmetic
from rsacheck.base.errors import Undecided
from rsacheck.base.values.kinds import Number
from rsacheck.language_models.earley import Earley
from rsacheck.language_models.empty_rules import without_empty_rules
from rsacheck.language_models.exact import Words
from rsacheck.language_models.grammars import Grammar
from rsacheck.language_models.sentences import Cfg

_MOST_RULES_IN_FRACTIONS = 200


class Pcfg(Cfg):
    def __init__(self, grammar: Grammar, unknown: str | None = None) -> None:
        super().__init__(grammar, unknown)
        self._parsers: dict[int | None, Earley] = {}  # by the bits of their balls
        self._prefers_balls = len(grammar.rules) > _MOST_RULES_IN_FRACTIONS

    def __str__(self) -> str:
        return f"PCFG of {len(self.grammar.rules):,} rules"

    def _parser(self, bits: int | None) -> Earley:
        if bits not in self._parsers:
            rules, empty = without_empty_rules(self.grammar, bits)
            self._parsers[bits] = Earley(rules, len(self.grammar.categories), empty, bits is None)
        return self._parsers[bits]

    def _parser_for(self, numbers: Arithmetic) -> Earley:
        if numbers.takes_balls and not self._prefers_balls:
            with suppress(Undecided):
                return self._parser(None)
            self._prefers_balls = True
        return self._parser(numbers.precision if numbers.takes_balls else None)

    def conditional(self, numbers: Arithmetic, word: str, context: Words) -> Number | None:
        found = self._parser_for(numbers).conditional(word, context)
        return numbers.enclosed(found) if isinstance(found, arb) else found
