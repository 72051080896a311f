"""A probabilistic context-free grammar, and the check that it is consistent."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from flint import fmpq_mat

from rsacheck.base.caching import by_identity
from rsacheck.base.errors import InputError, Located
from rsacheck.base.running.clock import clock
from rsacheck.limits import check_length, limits, past_limit

Symbol: TypeAlias = int | str  # a category by its number, or a word
Weight: TypeAlias = Any  # a fraction as it is read, and perhaps a ball in a parser
Weights: TypeAlias = Iterable[tuple[int, int, Weight]]  # row, column, and what to add there

_MOST_OPTIONAL = 10


@by_identity
class Rule:
    left: int
    right: tuple[Symbol, ...]
    probability: Weight


@dataclass(frozen=True)
class Grammar:
    """Category 0 starts. Each is reachable, its rules sum to 1, and none is impossible."""

    categories: Sequence[tuple[str, Located]]
    rules: Sequence[Rule]


def identity_minus(size: int, weights: Weights, kind: Any = fmpq_mat) -> Any:
    matrix = kind(size, size)
    for place in range(size):
        matrix[place, place] = 1
    for row, column, weight in weights:
        matrix[row, column] -= weight
    return matrix


def reachable(start: int, rules_of: Sequence[Sequence[Rule]]) -> set[int]:
    seen, pending = {start}, [start]
    while pending:
        for rule in rules_of[pending.pop()]:
            new = {symbol for symbol in rule.right if isinstance(symbol, int)} - seen
            seen |= new
            pending += new
    return seen


def _closed_under(grammar: Grammar, fits: Callable[[Rule, set[int]], bool]) -> set[int]:
    """The categories that have a rule which fits, given those that have been found so far."""
    found: set[int] = set()
    while new := {r.left for r in grammar.rules if r.left not in found and fits(r, found)}:
        clock.check()
        found |= new
    return found


def may_be_empty(grammar: Grammar) -> set[int]:
    return _closed_under(grammar, lambda rule, found: found.issuperset(rule.right))


def may_have_words(grammar: Grammar) -> set[int]:
    return _closed_under(
        grammar, lambda r, found: any(isinstance(s, str) or s in found for s in r.right)
    )


def check_consistent(grammar: Grammar) -> None:
    """Derivations end with probability 1 just if every category can end, and no group of mutually
    recursive ones is expected to grow (Etessami and Yannakakis 2009)."""
    size = len(grammar.categories)
    check_length(size * size, "this grammar's table of categories")
    # The clock cannot interrupt the inversion of a matrix, whose cost grows with these rows.
    phrasal = {r.left for r in grammar.rules if any(isinstance(s, int) for s in r.right)}
    if len(phrasal) > limits.categories:
        raise past_limit("the number of categories that rewrite as others", "categories")
    optional = may_be_empty(grammar)
    for rule in grammar.rules:
        if sum(symbol in optional for symbol in rule.right) > _MOST_OPTIONAL:
            name, place = grammar.categories[rule.left]
            message = (
                f"a rule of {name} is past the limit of {_MOST_OPTIONAL} parts that may be empty"
            )
            raise InputError(message, place, "give some of them a category of their own")
    check_ending(grammar)
    rules_of: list[list[Rule]] = [[] for _ in range(size)]
    for rule in grammar.rules:
        rules_of[rule.left].append(rule)
    reach = [reachable(category, rules_of) for category in range(size)]
    for category in range(size):
        clock.check()
        group = sorted(other for other in reach[category] if category in reach[other])
        if group[0] == category and _grows(group, rules_of):
            raise _inconsistent(
                grammar, category, "recurs so often that some derivations never end"
            )


def check_ending(grammar: Grammar) -> None:
    ending = _closed_under(
        grammar, lambda r, found: all(isinstance(s, str) or s in found for s in r.right)
    )
    for category, (name, place) in enumerate(grammar.categories):
        if category not in ending:
            message = f"this grammar is inconsistent: {name} can never be rewritten as words alone"
            raise InputError(message, place, "give it a rule that does not recur")


def _inconsistent(grammar: Grammar, category: int, why: str) -> InputError:
    name, place = grammar.categories[category]
    hint = "give more weight to its rules that do not recur"
    return InputError(f"this grammar is inconsistent: {name} {why}", place, hint)


def _grows(group: list[int], rules_of: Sequence[Sequence[Rule]]) -> bool:
    """Whether the matrix M of expected children has a spectral radius above 1.

    M is irreducible. So by Perron and Frobenius the radius is below 1 just if (I - M)x = 1 has a
    positive solution, and is 1 just if (I - M)x = 0 has one.
    """
    places = {category: place for place, category in enumerate(group)}
    children = (
        (places[category], places[symbol], rule.probability)
        for category in group
        for rule in rules_of[category]
        for symbol in rule.right
        if isinstance(symbol, int) and symbol in places
    )
    size = len(group)
    matrix = identity_minus(size, children)
    if matrix.det() != 0:
        return not all(x > 0 for x in matrix.solve(fmpq_mat(size, 1, [1] * size)).entries())
    basis, dimension = matrix.numer_denom()[0].nullspace()
    return dimension != 1 or not all(basis[row, 0] * basis[0, 0] > 0 for row in range(size))
