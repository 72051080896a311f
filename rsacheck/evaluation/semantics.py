"""`meaning`, `cost` and `prior`, as a scene's `lexicon`, `cost` and `prior` keys give them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from rsacheck.errors import InputError, Place, did_you_mean
from rsacheck.evaluation.agents import Row, normalised
from rsacheck.evaluation.memo import Arguments, Memo
from rsacheck.limits import clock
from rsacheck.model.scenes import Entry, Table
from rsacheck.numbers.arithmetic import NEGATIVE, is_zero
from rsacheck.syntax.tree import Constant, Node, free_names
from rsacheck.values import STOP, Value, brief, describe, text_of, tokens

if TYPE_CHECKING:
    from rsacheck.evaluation.model import Model

_HEIGHT = 20  # a typical entry's, for the call stack


class Semantics:
    def __init__(self, model: Model) -> None:
        self.model, self.spec = model, model.scene.spec
        stack = model.engine.stack
        self.meanings = Memo(stack, self._meanings, lambda a: f"meaning({brief(a[0])}, …)", _HEIGHT)
        self.costs = Memo(stack, self._cost, lambda a: f"cost({brief(a[0])})", _HEIGHT)
        self.priors = Memo(stack, self._priors, lambda a: "the prior", _HEIGHT)
        self.true_utterances: dict[Value, frozenset[Value] | None] = {}  # by world, as supports

    def meaning(self, text: Value, world: Value) -> Value:
        return self._read(self.meanings.get((text,)), world)

    def prior(self, world: Value) -> Value:
        return self._read(self.priors.get(()), world)

    def _read(self, row: Row, world: Value) -> Value:
        try:
            value = row.get(world)
        except (TypeError, ValueError):
            value = None
        if value is None:
            if type(world) is str and world in self.model.domain("worlds").positions:
                return 0
            return row.get(self.model.member(self.model.domain("worlds"), world), 0)
        return value

    def _meanings(self, arguments: Arguments) -> Row:
        [text] = arguments
        entry = self.spec.lexicon.get(text)
        if entry is not None:
            return self._weights(entry, f"the degree of {brief(text)}")
        words, attribute_words = tokens(text), self.model.attribute_words()
        if text in attribute_words:
            return dict.fromkeys(attribute_words[text], 1)
        if len(words) == 1:
            hint = did_you_mean(text_of(text), [*self.spec.lexicon, *attribute_words])
            raise InputError(
                f'the word "{text_of(text)}" has no lexicon entry',
                hint=hint or "add it under lexicon, or define meaning(u, w)",
            )
        if not words:
            return dict.fromkeys(self.model.domain("worlds").members, 1)
        row, *others = [self.meanings.get((word,)) for word in words]
        multiply = self.model.numbers.multiply
        for other in others:
            row = {w: multiply(degree, other[w]) for w, degree in row.items() if w in other}
        return row  # type: ignore[no-any-return]

    def _weights(self, entry: Entry, what: str) -> Row:
        """The worlds that an entry gives a weight other than 0."""
        content, model = entry.content, self.model
        worlds = model.domain("worlds")
        pairs: Iterable[tuple[Value, Node]]
        if isinstance(content, Table):
            if content.values is None:
                return dict.fromkeys(content.keys, 1)
            pairs = zip(content.keys, content.values, strict=True)
        else:
            pairs = ((world, content) for world in worlds.members)
        row = {}
        for world, node in pairs:
            clock.check()
            value = self._value(node, "w", world)
            try:
                if isinstance(value, tuple) and node is content and entry is not self.spec.prior:
                    if "w" in free_names(node):
                        hint = "give a degree in w, or one list of worlds that has no w in it"
                        raise InputError(f"{what} is a list that depends on w", hint=hint)
                    return dict.fromkeys((model.member(worlds, each) for each in value), 1)
                if isinstance(value, str):
                    hint = f"for a list of one world, write [{value}]"
                    raise InputError(f"{what} is {describe(value)}, not a number", hint=hint)
                if self._is_negative(value, what):
                    raise InputError(f"{what} in {brief(world)} is negative: {brief(value)}")
            except InputError as error:
                raise error.at(node) from None
            if not is_zero(value):
                row[world] = +value if isinstance(value, bool) else value
        return row

    def _is_negative(self, value: Value, what: str) -> bool:
        if type(self._finite(value, what)) is bool:
            return False
        return self.model.numbers.holds(value, 0, NEGATIVE, f"whether {what} is negative")

    def _finite(self, value: Value, what: str) -> Value:
        if type(self.model.numbers.number(value)) is float:
            raise InputError(f"{what} is infinite")
        return value

    def _value(self, node: Node, variable: str, argument: Value) -> Value:
        if isinstance(node, Constant):
            return node.value
        return self.model.scene.program.expression(node, (variable,)).run(self.model, (argument,))

    def _priors(self, arguments: Arguments) -> Row:
        entry, worlds = self.spec.prior, self.model.domain("worlds").members
        weights = self._weights(entry, "the prior") if entry else dict.fromkeys(worlds, 1)
        row = normalised(self.model.numbers, weights)
        if not row:
            raise InputError("the prior is 0 in every world", entry.place if entry else None)
        return row

    def _cost(self, arguments: Arguments) -> Value:
        [text] = arguments
        content = self.spec.cost.content if self.spec.cost else None
        listed = self.model.scene.listed_costs
        words = tokens(text)
        if text in listed:
            node = listed[text]
        elif len(words) != 1:
            return self.model.numbers.add(self.costs.get_as_written((word,)) for word in words)
        elif isinstance(content, Node) and text != STOP:
            node = content
        else:
            self.model.engine.require_named(text)
            return 0
        try:
            return self.model.numbers.number(self._value(node, "word", text))
        except InputError as error:
            raise error.at(node) from None

    def validate(self) -> None:
        """Refuse a table that does not fit the domains, or a negative weight, even if unread."""
        spec, scene = self.spec, self.model.scene
        for entry in (*spec.lexicon.values(), spec.prior):
            if entry and isinstance(entry.content, Table):
                self._check_worlds(entry.content, entry.place, entry is spec.prior)
        for entry in spec.lexicon.values():
            if isinstance(entry.content, Constant):
                self._check_lone_degree(entry.content)
        if spec.cost and isinstance(spec.cost.content, Table):
            self._check_cost_keys(spec.cost.content)
        for text in scene.plain_entries:
            self.meanings.get((text,))
        if scene.plain_prior:
            self.priors.get(())

    def _check_lone_degree(self, degree: Constant) -> None:
        """Among numbered worlds, `all: 3` is meant as `all: [3]`, not as a degree of 3 in each."""
        value = degree.value
        is_unusual = type(value) is not bool and not isinstance(value, str) and not 0 < value <= 1
        if is_unusual and self.model.domain("worlds").has(value):
            everywhere = f"{degree.text} * true" if value else "false"
            hint = f"for that world, write [{degree.text}]; for that degree, write {everywhere}"
            raise InputError(
                f"{degree.text} could be a world, or a degree in every world", degree, hint
            )

    def _check_worlds(self, table: Table, place: Place, complete: bool) -> None:
        worlds = self.model.domain("worlds")
        if not all(map(worlds.positions.__contains__, table.keys)):
            pairs = zip(table.keys, table.places, strict=True)
            key, where = next(pair for pair in pairs if not worlds.has(pair[0]))
            hint = did_you_mean(brief(key), worlds.members)
            message = f"{brief(key)} is not one of the worlds"
            raise InputError(message, where, hint or f"they are {brief(worlds.members)}")
        if complete and len(table.keys) < len(worlds.members):
            given = set(table.keys)
            missing = tuple(world for world in worlds.members if world not in given)
            hint = "give every world a weight, even if it is 0"
            raise InputError(f"the prior leaves out {brief(missing)}", place, hint)

    def _check_cost_keys(self, table: Table) -> None:
        scene = self.model.scene
        for key, place in zip(table.keys, table.places, strict=True):
            if key in self.spec.lexicon or key == STOP:
                continue
            others = [name for name in self.spec.domains if name not in ("worlds", "utterances")]
            domains = [self.model.domain(name) for name in ("utterances", *others)]
            if any(domain.has(key) or key in domain.words for domain in domains):
                continue
            if key not in self.model.attribute_words() and not scene.lexicon_has_word(key):
                known = [*domains[0].words, *domains[0].members[:1000]]
                hint = did_you_mean(brief(key).strip('"'), known)
                raise InputError(
                    f"cost names {brief(key)}, which is no word or utterance", place, hint
                )
