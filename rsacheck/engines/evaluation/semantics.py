"""`meaning`, `cost` and `prior`, as a scene's `lexicon`, `cost` and `prior` keys give them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from rsacheck.arithmetic.interface import NEGATIVE, Arithmetic, is_zero
from rsacheck.base.errors import InputError, Undecided, Undefined, did_you_mean
from rsacheck.base.running.clock import clock
from rsacheck.base.values.cells import WrongKind
from rsacheck.base.values.identity import Members, cache_key
from rsacheck.base.values.kinds import RATIONAL, STOP, Number, Text, Value, is_exact
from rsacheck.base.values.printing import brief, describe, text_of
from rsacheck.base.values.texts import tokens
from rsacheck.engines.evaluation.agents import Row, normalised
from rsacheck.engines.evaluation.memo import Memo
from rsacheck.engines.evaluation.setting import Setting
from rsacheck.language.model.scenes import Entry, Table
from rsacheck.language.resolution import terms
from rsacheck.language.syntax.tree import Constant, Syntax

_HEIGHT = 20  # a typical entry's, for the call stack


class Semantics:
    def __init__(self, model: Setting) -> None:
        self.model, self.spec = model, model.scene.spec
        stack = model.engine.stack
        self.meanings = Memo(stack, self._meanings, lambda a: f"meaning({brief(a)}, …)", _HEIGHT)
        self.costs = Memo(stack, self._cost, lambda a: f"cost({brief(a)})", _HEIGHT)
        self.priors = Memo(stack, self._priors, lambda a: "the prior", _HEIGHT)
        self.true_utterances: dict[Value, frozenset[Value] | None] = {}  # by world, as supports

    def meaning(self, text: Text, world: Value) -> Number:
        return self._read(self.degrees(text), world)

    def degrees(self, text: Text) -> Row:
        return self.meanings.get(text, None if type(text) is str else cache_key(text))

    def cost(self, text: Text) -> Number:
        return self.costs.get(text, None if type(text) is str else cache_key(text))

    def key_for(self, keys: Members, text: Text) -> Value | None:
        """Under which key the lexicon or the cost lists a text."""
        return keys.find(text, self.model.engine.words)

    def prior(self, world: Value) -> Number:
        return self._read(self.priors.get(()), world)

    def _read(self, row: Row, world: Value) -> Number:
        try:
            value = row.get(world)
        except (TypeError, ValueError):
            value = None
        if value is None:
            if type(world) is str and world in self.model.domain("worlds").positions:
                return 0
            return row.get(self.model.member(self.model.domain("worlds"), world), 0)
        return value

    def entry(self, text: Text) -> Entry | None:
        key = (
            text if text in self.spec.lexicon else self.key_for(self.model.scene.lexicon_keys, text)
        )
        return None if key is None else self.spec.lexicon[key]

    def _meanings(self, text: Text) -> Row:
        if entry := self.entry(text):
            return self._weights(entry, f"the degree of {brief(text)}")
        words, attribute_words = tokens(text), self.model.attribute_words()
        if text in attribute_words:
            return dict.fromkeys(attribute_words[text], 1)
        if self.model.scene.display and text in self.model.pooled.attribute_words():
            return {}
        if len(words) == 1:
            hint = did_you_mean(text_of(text), map(text_of, [*self.spec.lexicon, *attribute_words]))
            raise InputError(
                f'the word "{text_of(text)}" has no lexicon entry',
                hint=hint or "add it under lexicon, or define meaning(u, w)",
            )
        if not words:
            return dict.fromkeys(self.model.domain("worlds").members, 1)
        row, *others = [self.degrees(word) for word in words]
        multiply = self.model.numbers.multiply
        for other in others:
            row = {w: multiply(degree, other[w]) for w, degree in row.items() if w in other}
        return row

    def _weights(self, entry: Entry, what: str) -> Row:
        """The worlds that an entry gives a weight other than 0."""
        content, model = entry.content, self.model
        worlds = model.domain("worlds")
        pairs: Iterable[tuple[Value, Syntax]]
        if isinstance(content, Table):
            keys: Sequence[Value | None] = content.keys
            if not worlds.is_plain_text or not set(map(type, keys)) <= {str} or model.scene.display:
                keys = [*map(self.world_for, content.keys)]
            if content.values is None:
                return _true_of(keys)
            pairs = (p for p in zip(keys, content.values, strict=True) if p[0] is not None)  # type: ignore[misc]
        else:
            pairs = ((world, content) for world in worlds.members)
        row: Row = {}
        for world, node in pairs:
            clock.check()
            value = self._value(node, "w", world)
            try:
                if isinstance(value, tuple) and node is content and entry is not self.spec.prior:
                    if terms.free_variables(model.scene.program.body(node, "w").term):
                        hint = "give a degree in w, or one list of worlds that has no w in it"
                        raise InputError(f"{what} is a list that depends on w", hint=hint)
                    return _true_of(map(self.world_for, value))
                if isinstance(value, str):
                    hint = f"for a list of one world, write [{value}]"
                    raise WrongKind(f"{what} is {describe(value)}, not a number", value, hint)
                weight = checked_weight(model.numbers, value, lambda: f"{what} in {brief(world)}")  # noqa: B023
            except InputError as error:
                raise error.at(node) from None
            if not is_zero(weight):
                row[world] = +weight if isinstance(weight, int) else weight
        return row

    def world_for(self, key: Value) -> Value | None:
        """The world that a key names, as listed; or None, if only other trials have it."""
        model, worlds = self.model, self.model.domain("worlds")
        if model.scene.display and is_exact(key) and worlds.find(key) is None:
            model.member(model.pooled.domain("worlds"), key)
            return None
        return model.member(worlds, key)

    def _value(self, node: Syntax, variable: str, argument: Value) -> Value:
        if isinstance(node, Constant):
            return node.value
        return self.model.scene.library.entry(node, variable).run(self.model, (argument,))

    def _priors(self, nothing: tuple[()]) -> Row:
        entry, worlds = self.spec.prior, self.model.domain("worlds").members
        weights: Row = self._weights(entry, "the prior") if entry else dict.fromkeys(worlds, 1)
        row = normalised(self.model.numbers, weights)
        if not row:
            raise Undefined("the prior is 0 in every world", entry.place if entry else None)
        return row

    def listed_cost(self, text: Text) -> Syntax | None:
        key = self.key_for(self.model.scene.priced, text)
        return None if key is None else self.model.scene.listed_costs[key]

    def _cost(self, text: Text) -> Number:
        content = self.spec.cost.content if self.spec.cost else None
        words = tokens(text)
        if listed := self.listed_cost(text):
            node = listed
        elif len(words) != 1:
            return self.model.numbers.add(map(self.cost, words))
        elif isinstance(content, Syntax) and text != STOP:
            node = content
        else:
            self.model.engine.require_named(text)
            return 0
        try:
            return self.model.numbers.number(self._value(node, "word", text))
        except InputError as error:
            raise error.at(node) from None


def _true_of(worlds: Iterable[Value | None]) -> Row:
    row: dict[Any, Number] = dict.fromkeys(worlds, 1)
    row.pop(None, None)
    return row


def checked_weight(numbers: Arithmetic, value: Value, what: Callable[[], str]) -> Number:
    """The value as a degree or prior weight. It is refused if negative or infinite."""
    weight = numbers.number(value)
    if isinstance(weight, RATIONAL) and weight >= 0:
        return weight
    if isinstance(weight, float):
        raise Undefined(f"{what()} is infinite")
    signs = numbers.signs(weight, NEGATIVE)
    if signs == NEGATIVE:
        raise Undefined(f"{what()} is negative: {brief(weight)}")
    if signs & NEGATIVE:
        raise Undecided(f"could not tell whether {what()} is negative")
    return weight
