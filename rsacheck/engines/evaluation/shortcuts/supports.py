"""Finds where an expression can be other than 0, so that a loop or a row can skip the rest.

A *support* for a variable is a set of values. At any other member of the variable's domain, the
expression is exactly 0 or false, with no error and no read of an empty row.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import Any

from rsacheck.arithmetic.interface import is_zero
from rsacheck.base.running.clock import clock
from rsacheck.base.values.automata import Listed, State
from rsacheck.base.values.domains import Domain
from rsacheck.base.values.kinds import STOP, Text, Value, Word
from rsacheck.base.values.texts import join
from rsacheck.engines.evaluation.frames import Coder, Frame
from rsacheck.engines.evaluation.shortcuts import narrowing
from rsacheck.engines.evaluation.shortcuts.narrowing import Support
from rsacheck.language.functions.arguments import as_list
from rsacheck.language.resolution import terms
from rsacheck.language.resolution.terms import Term, Variable, arguments_of
from rsacheck.language.resolution.word_by_word import summed_meaning

_MOST_NESTED_CALLS = 4


def domain_of_loop(items: Term) -> str | None:
    """The domain whose members a loop is known to take, in order."""
    if isinstance(items, terms.DomainRead):
        return items.name if items.name in ("worlds", "utterances") else None
    return "utterances" if arguments_of(items, "completions") else None


class Finder:
    """Compiles supports for one variable. Of a term that it has no rule for, nothing is known."""

    def __init__(self, coder: Coder, variable: Variable, domain: str, depth: int = 0) -> None:
        self.coder, self.variable, self.domain, self.depth = coder, variable, domain, depth

    def _is_variable(self, term: Term) -> bool:
        return terms.is_variable(term, self.variable)

    def _is_fixed(self, term: Term) -> bool:
        return self.variable not in terms.free_variables(term)

    def support(self, term: Term) -> Support | None:
        match term:
            case terms.Literal() if is_zero(term.value):
                return lambda frame: ()
            case terms.Comparison(
                links=(terms.Link(operator=">"),), operands=(left, terms.Literal() as right)
            ) if is_zero(right.value):
                return self.support(left)
            case terms.Product() if set(term.operators) == {"*"}:
                return self._product(term.operands)
            case terms.If() if self._is_fixed(term.condition):
                return self._conditional(term)
            case terms.BuiltInCall():
                return self._built_in(term)
            case terms.DefinitionCall():
                return self._definition(term)
        return None

    def _product(self, factors: Sequence[Term]) -> Support | None:
        """A product stops at its first 0, so only the factors before that must be defined."""
        first, second, *_ = factors
        is_prior = [*map(self._is_variable, arguments_of(first, "prior"))] == [True]
        if not (is_prior and self.domain == "worlds"):
            return self.support(first)
        inner = self.support(second)
        if inner is None:
            return None
        return lambda frame: inner(frame) if frame[0].semantics.priors.get(()) else None

    def _conditional(self, term: terms.If) -> Support | None:
        then, otherwise = self.support(term.then), self.support(term.otherwise)
        if then is None and otherwise is None:
            return None
        condition = self.coder.condition(term.condition)

        def choose(frame: Frame) -> Collection[Value] | None:
            branch = then if condition(frame) else otherwise
            return branch(frame) if branch else None

        return choose

    def _built_in(self, term: terms.BuiltInCall) -> Support | None:
        if arguments := arguments_of(term, "meaning"):
            return self._meaning(*arguments)
        if (summed := summed_meaning(term)) and self.domain == "worlds":
            if not (self._is_variable(summed.world) and self._is_fixed(summed.prefix)):
                return None
            prefix = self.coder.compile(summed.prefix)
            return lambda frame: frame[0].paths and frame[0].paths.totals_after(prefix(frame))
        match term.arguments:
            case [terms.Comprehension(loops=[loop]) as inner] if not loop.conditions:
                if arguments_of(term, "any"):
                    return self._any(loop, inner.element)
                if arguments_of(term, "product"):
                    return self._along_the_words(loop, inner.element)
        return None

    def _meaning(self, text: Term, world: Term) -> Support | None:
        if self.domain == "worlds" and self._is_variable(world) and self._is_fixed(text):
            texts = self.coder.compile(text)

            def worlds(frame: Frame) -> Collection[Value] | None:
                said = texts(frame)
                return frame[0].semantics.degrees(said) if type(said) in (str, Word) else None

            return worlds
        if self.domain == "utterances" and self._is_variable(text) and self._is_fixed(world):
            code = self.coder.compile(world)
            return lambda frame: _true_utterances(frame[0], code(frame))
        return None

    def _any(self, loop: terms.Loop, element: Term) -> Support | None:
        if len(loop.variables) > 1 or not self._is_fixed(loop.items):
            return None
        items, slot = self.coder.compile(loop.items), self.coder.slot(loop.variables[0])
        inner = self.support(element)
        if inner is None:
            return None

        def union(frame: Frame) -> Collection[Value] | None:
            found: set[Value] = set()
            for item in as_list(items(frame)):
                frame[slot] = item
                part = inner(frame)
                if part is None:
                    return None
                found.update(part)
            return found

        return union

    def _along_the_words(self, loop: terms.Loop, element: Term) -> Support | None:
        """The support of `product(… for prefix, word in steps(u))`, found word by word."""
        stepped = arguments_of(loop.items, "steps")
        if self.domain != "utterances" or len(loop.variables) != 2 or not stepped:
            return None
        [text] = stepped
        match arguments_of(text, "append"):
            case [before, terms.Literal(value=last)] if last == STOP:
                text = before
        if not self._is_variable(text) or not self._is_fixed(element):
            return None
        prefix_slot, word_slot = map(self.coder.slot, loop.variables)
        factor = self.coder.compile(element)

        def walk(frame: Frame) -> Collection[Value] | None:
            def is_live(prefix: Text, word: Text) -> bool:
                frame[prefix_slot], frame[word_slot] = prefix, word
                return not is_zero(frame[0].numbers.number(factor(frame)))

            return _reached(frame[0].domain("utterances"), is_live)

        return walk

    def _definition(self, term: terms.DefinitionCall) -> Support | None:
        """A definition that is passed the variable as it is has its body's support."""
        places = [place for place, each in enumerate(term.arguments) if not self._is_fixed(each)]
        if len(places) != 1 or not self._is_variable(term.arguments[places[0]]):
            return None
        if self.depth >= _MOST_NESTED_CALLS:
            return None
        key = term.name, places[0], self.domain, self.depth + 1
        arguments = self.coder.together(term.arguments)

        def inside(frame: Frame) -> Any:
            body = frame[0].scene.library.support(*key)
            return body and body.find([frame[0], *arguments(frame), *body.padding])

        return inside


def _reached(utterances: Domain, is_live: Callable[[Text, Text], bool]) -> list[Value] | None:
    """The utterances all of whose words are live after the ones before."""
    if len(utterances.members) < narrowing.SHORTEST_WORTH_NARROWING or not utterances.is_plain_text:
        return None
    found: list[Value] = []
    pending: list[tuple[Text, State]] = [("", utterances.start)]
    while pending:
        clock.check()
        prefix, state = pending.pop()
        for word, after in state.moves.items():
            if word == STOP:
                found += state.by_next_word[STOP] if isinstance(state, Listed) else [prefix]
            elif is_live(prefix, word):
                pending.append((join((prefix, word)), after))
    return found


def _true_utterances(model: Any, world: Value) -> Any:
    semantics, utterances = model.semantics, model.domain("utterances")
    world = model.member(model.domain("worlds"), world)
    if world not in semantics.true_utterances:
        rows = {word: semantics.degrees(word) for word in utterances.words}
        if model.engine.stack.empty_row:  # once remembered, the support would not tell of it
            return None
        found = _reached(utterances, lambda prefix, word: world in rows[word])
        # An utterance with an entry of its own does not take its meaning from its words.
        own = filter(utterances.lists, (*model.scene.spec.lexicon, *model.attribute_words()))
        semantics.true_utterances[world] = None if found is None else frozenset((*found, *own))
    return semantics.true_utterances[world]
