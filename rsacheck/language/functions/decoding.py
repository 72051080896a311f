"""Greedy and beam decoding, over any agent that chooses a word given a prefix."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Mapping
from functools import cmp_to_key
from operator import attrgetter, itemgetter
from typing import Any, TypeVar

from rsacheck.arithmetic.interface import NEGATIVE, POSITIVE, ZERO, Arithmetic
from rsacheck.base.caching import by_identity
from rsacheck.base.errors import InputError
from rsacheck.base.running.clock import clock
from rsacheck.base.values.domains import OpenPrefixes
from rsacheck.base.values.kinds import STOP, Number, Text, TokenText, Value
from rsacheck.base.values.printing import as_text, text_of
from rsacheck.base.values.texts import join, tokens
from rsacheck.language.functions.arguments import as_integer
from rsacheck.language.functions.context import SceneView, WideRow
from rsacheck.language.functions.declaration import Order, built_in
from rsacheck.language.functions.distributions import best_positions

_Item = TypeVar("_Item")
_MOST_OPEN_WORDS = 50


def _next_words(
    model: SceneView, name: str, givens: tuple[Value, ...]
) -> Callable[[Text], Mapping[Value, Number]]:
    """A function from a prefix to the agent's row. `givens` are all but the prefix, in order."""
    agent = model.agent(name)
    domains = [domain.name for domain in agent.domains[1:]] if agent else []
    if agent is None or agent.definition.outcome_count != 1 or domains.count("prefixes") != 1:
        hint = "its head must be like S1_word(word | prefix, w)"
        raise InputError(f"{name} does not choose a word given a prefix", hint=hint)
    if agent.domains[0].find(STOP) is None:
        raise InputError(f"{name} never chooses STOP, so it finishes no utterance")
    if len(givens) != len(domains) - 1:
        hint = f"pass each of its givens but the prefix: it is {agent.definition.head.text}"
        raise InputError(f"this call does not fit {name}", hint=hint)
    place = domains.index("prefixes")

    def row_after(prefix: Text) -> Mapping[Value, Number]:
        if _is_open(model) and len(tokens(prefix)) > _MOST_OPEN_WORDS:
            hint = "make its score 0 for every other word once the prefix is long enough"
            raise InputError(
                f"{name} has not chosen STOP after {_MOST_OPEN_WORDS} words", hint=hint
            )
        return agent.row((*givens[:place], prefix, *givens[place:]))

    return row_after


def _is_open(model: SceneView) -> bool:
    return isinstance(model.domain("prefixes"), OpenPrefixes)


def _as_read(model: SceneView, agent: str, text: Text) -> Text:
    """Tokens become the text that they spell."""
    chooser: Any = model.agent(agent)
    if _is_open(model) and isinstance(text, TokenText):
        return model.as_spelt(text, chooser.domains[0].members[0])
    return text


def _rank(model: SceneView, text: Text, finished: bool) -> tuple[bool, Any, str]:
    """A sort key in domain order. An unfinished text stands where its first completion does."""
    words = (*tokens(text), *[STOP] * finished)
    rank = None if _is_open(model) else model.domain("utterances").rank(words)
    return rank is None, () if rank is None else rank, text_of(text)


@built_in(reads=("utterances",), takes_agent=True, order=Order.OF_UTTERANCES)
def greedy(model: SceneView, agent: str, *givens: Value) -> tuple[Value, ...]:
    row_after = _next_words(model, agent, givens)
    pending: list[Text] = [""]
    finished = []
    while pending:
        prefix = pending.pop()
        row = row_after(prefix)
        row = row.leaders(1) if isinstance(row, WideRow) else row
        words = list(map(as_text, row))
        for place in best_positions(model.numbers, list(row.values())) if row else ():
            if words[place] == STOP:
                finished.append(prefix)
            else:
                pending.append(join((prefix, words[place])))
    finished.sort(key=lambda text: _rank(model, text, True))
    return tuple(_as_read(model, agent, text) for text in finished)


def _contenders(
    numbers: Arithmetic, items: list[_Item], width: int, probability: Callable[[_Item], Value]
) -> list[_Item]:
    """The items, less those that surely lose to `width` others and so need no sorting."""
    if len(items) <= width:
        return items
    best = heapq.nlargest(width, map(probability, items), lambda p: numbers.enclosure(p).mid())
    if not all(
        each is best[-1] or numbers.compare(each, best[-1], NEGATIVE) is False for each in best
    ):
        return items
    return [
        each
        for each in items
        if (p := probability(each)) is best[-1]
        or numbers.compare(p, best[-1], NEGATIVE) is not True
    ]


@by_identity
class _Hypothesis:
    text: Text
    probability: Value
    finished: bool


@built_in(reads=("utterances",), takes_agent=True)
def beam(model: SceneView, agent: str, first: Value, *others: Value) -> tuple[Value, ...]:
    """A finished utterance keeps its place in the beam for as long as it is among the best."""
    *givens, last = first, *others
    row_after, numbers = _next_words(model, agent, tuple(givens)), model.numbers
    width = as_integer(model.numbers, last, "the width of a beam")
    if width < 1:
        raise InputError("the width of a beam must be 1 or more")

    def order(one: _Hypothesis, other: _Hypothesis) -> int:
        gap = numbers.subtract(one.probability, other.probability)
        return {POSITIVE: -1, ZERO: 0, NEGATIVE: 1}[numbers.sign(gap, "which is more probable")]

    kept = [_Hypothesis("", 1, False)]
    while not all(each.finished for each in kept):
        clock.check()
        candidates = [each for each in kept if each.finished]
        for each in (each for each in kept if not each.finished):
            row = row_after(each.text)
            words = row.leaders(width) if isinstance(row, WideRow) else row
            chances = [(word, row[word]) for word in words]
            for word, probability in _contenders(numbers, chances, width, itemgetter(1)):
                if numbers.sign(probability, "whether a word is possible") == POSITIVE:
                    text = each.text if word == STOP else join((each.text, as_text(word)))
                    total = numbers.multiply(each.probability, probability)
                    candidates.append(_Hypothesis(text, total, word == STOP))
        candidates = _contenders(numbers, candidates, width, attrgetter("probability"))
        candidates.sort(key=lambda each: _rank(model, each.text, each.finished))
        kept = sorted(candidates, key=cmp_to_key(order))[:width]
    return tuple(_as_read(model, agent, each.text) for each in kept)
