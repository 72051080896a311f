"""The known bounds on divergence and entropy, as facts from which a sum's sign may follow.

A sum is taken as a combination of logarithms. If taking away positive multiples of some facts
leaves no logarithm, and what is left is not negative, then neither is the sum.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, TypeAlias

from rsacheck.arithmetic.atoms import Atom, AtomKind, Form, atoms_within
from rsacheck.arithmetic.expansion import Expansion, TooManyTerms
from rsacheck.arithmetic.interface import ANY_SIGN, NEGATIVE, POSITIVE, ZERO, is_zero
from rsacheck.arithmetic.varying.box_forms import BoxForms
from rsacheck.base.errors import Undecided
from rsacheck.base.values.kinds import Number

_Combination: TypeAlias = dict[Atom | None, Number]  # by logarithm; None has all the rest
_MOST_TRIES, _MOST_FACTS = 200, 60


class _Fact(NamedTuple):
    number: Number  # it is never negative
    is_strict: Callable[[], bool]


def _is_log(atom: Atom) -> bool:
    return atom.kind is AtomKind.LOG and atom.varies


class KnownBounds:
    def __init__(self, numbers: BoxForms) -> None:
        self.numbers = numbers
        self._noted: dict[tuple[Any, ...], tuple[Sequence[Any], Sequence[Any] | None]] = {}
        self._combinations: dict[int, _Combination | None] = {}
        self._facts: list[_Fact] = []
        self._tries, self._is_busy = 0, False

    def note(self, first: Sequence[Any], second: Sequence[Any] | None) -> None:
        """Of a distribution, and perhaps of another's probabilities of the same outcomes."""
        self._noted.setdefault((*map(id, first), *map(id, second or ())), (first, second))

    def _divergence(self, first: Sequence[Any], second: Sequence[Any]) -> _Fact:
        """Gibbs's inequality. `second` totals at most 1."""
        numbers, pairs = self.numbers, [*zip(first, second, strict=True)]
        total = numbers.add(
            numbers.multiply(p, numbers.log(numbers.divide(p, q)))
            for p, q in pairs
            if not is_zero(p)
        )
        return _Fact(total, lambda: any(numbers.compare(p, q, ZERO) is False for p, q in pairs))

    def _of_entropy(self, own: Sequence[Any]) -> Iterator[_Fact]:
        numbers, own = self.numbers, [each for each in own if not is_zero(each)]
        nats = numbers.add(numbers.multiply(p, numbers.log(p)) for p in own)
        yield _Fact(numbers.negate(nats), lambda: len(own) > 1)
        yield self._divergence(own, [numbers.divide(1, len(own))] * len(own))

    def _new_facts(self) -> Iterator[_Fact]:
        while self._noted and len(self._facts) < _MOST_FACTS:
            first, second = self._noted.pop(next(iter(self._noted)))
            if second is not None:
                yield self._divergence(first, second)
            for each in (first, second):
                with suppress(Undecided):
                    if each and self.numbers.compare(self.numbers.add(each), 1, ZERO) is True:
                        yield from self._of_entropy(each)

    def _combination(self, number: Number) -> _Combination | None:
        """Of some positive multiple of the number."""
        numbers, found = self.numbers, dict[Atom | None, list[Number]]()
        if not isinstance(number, Form):
            return None
        try:
            polynomial = Expansion(numbers.algebra, numbers.expansion_budget).numerator(
                [number], lambda atom: any(map(_is_log, atoms_within([atom])))
            )
        except TooManyTerms:
            return None
        for monomial, size in polynomial.items():
            logs = [(atom, e) for atom, e in monomial.powers.items() if _is_log(atom)]
            key = logs[0][0] if len(logs) == 1 and logs[0][1] == 1 else None
            others = {atom: e for atom, e in monomial.powers.items() if atom is not key}
            found.setdefault(key, []).append(
                numbers.lower(numbers.algebra.from_powers(others, size))
            )
        return {key: numbers.add(parts) for key, parts in found.items()}

    def signs(self, number: Form) -> int:
        """POSITIVE, perhaps with ZERO, if that follows; or else ANY_SIGN."""
        if self._is_busy or not (self._noted or self._facts):
            return ANY_SIGN
        self._is_busy, self._tries = True, _MOST_TRIES
        try:
            for fact in self._new_facts():
                if all(fact.number is not each.number for each in self._facts):
                    self._combinations[len(self._facts)] = self._combination(fact.number)
                    self._facts.append(fact)
            goal = self._combination(number)
            return self._of(goal, ()) if goal and goal.keys() - {None} else ANY_SIGN
        except Undecided:
            return ANY_SIGN
        finally:
            self._is_busy = False

    def _of(self, goal: _Combination, used: tuple[int, ...]) -> int:
        numbers = self.numbers
        goal = {key: each for key, each in goal.items() if not is_zero(each)}
        if not (logs := sorted(filter(None, goal), key=lambda atom: atom.serial)):
            rest = numbers.signs(goal.get(None, 0), NEGATIVE)
            if rest & NEGATIVE:
                return ANY_SIGN
            is_strict = rest == POSITIVE or any(self._facts[each].is_strict() for each in used)
            return POSITIVE if is_strict else POSITIVE | ZERO
        usable = {n: own for n, own in self._combinations.items() if own and n not in used}
        # The logarithm that fewest facts have leaves least to choose.
        key = min(logs, key=lambda atom: sum(atom in own for own in usable.values()))
        for place, own in usable.items():
            if key not in own or self._tries <= 0:
                continue
            self._tries -= 1
            if numbers.signs(numbers.multiply(goal[key], own[key]), POSITIVE) == POSITIVE:
                times = numbers.divide(goal[key], own[key])
                rest_of = {
                    each: numbers.subtract(
                        goal.get(each, 0), numbers.multiply(times, own.get(each, 0))
                    )
                    for each in (goal.keys() | own.keys()) - {key}
                }
                if (found := self._of(rest_of, (*used, place))) != ANY_SIGN:
                    return found
        return ANY_SIGN
