"""A model is one scene at one parameter setting; an engine holds the models of one arithmetic."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from typing import TYPE_CHECKING, Generic, TypeVar

from rsacheck.errors import InputError, Place, Undecided, did_you_mean
from rsacheck.evaluation import logic
from rsacheck.evaluation.agents import Agent
from rsacheck.evaluation.domains import Domain, Prefixes, listed_domain
from rsacheck.evaluation.functions.registry import as_list
from rsacheck.evaluation.memo import Arguments, CallStack, Memo
from rsacheck.evaluation.semantics import Semantics
from rsacheck.model.scenes import Settings, Table
from rsacheck.numbers.arithmetic import Arithmetic
from rsacheck.syntax.tree import Name, Node
from rsacheck.values import (
    STOP,
    Numeral,
    Quoted,
    Record,
    Value,
    as_member,
    brief,
    is_exact,
    spelling_of,
    tokens,
)

if TYPE_CHECKING:
    from rsacheck.evaluation.scene import Scene

_Item = TypeVar("_Item")


class _OnDemand(dict[str, _Item], Generic[_Item]):
    def __init__(self, make: Callable[[str], _Item]) -> None:
        self.make = make

    def __missing__(self, name: str) -> _Item:
        item = self[name] = self.make(name)
        return item


class Engine:
    """Everything computed about a file's scenes in one arithmetic."""

    def __init__(
        self,
        scenes: Mapping[str, Scene],
        numbers: Arithmetic,
        skips_zeros: bool = True,
        may_use_tables: bool = False,
    ) -> None:
        self.scenes, self.numbers = scenes, numbers
        self.skips_zeros, self.may_use_tables = skips_zeros, may_use_tables
        self.used_tables = False
        self.stack = CallStack(numbers)
        self.models: dict[Hashable, Model] = {}
        self.measured = False  # a neural model was read
        self.inexact = False  # the claim compared something that is not rational
        self.folds: dict[Node, bool] = {}  # whether a claim's all, any or sum ever had an item

    def model(self, scene: str, overrides: Settings) -> Model:
        key = scene, self.stack.identity(tuple(sorted(overrides.items(), key=lambda pair: pair[0])))
        model = self.models.get(key)
        if model is None:
            model = self.models[key] = Model(self, scene, overrides)
        if not model.valid:
            model.semantics.validate()
            model.valid = True
        return model

    def require_named(self, text: Value, place: Place | None = None) -> None:
        """A misspelling in quotes would otherwise just be unequal to everything."""
        scenes = self.scenes.values()
        for scene in scenes:
            if type(text) is str and scene.names and scene.names.issuperset(text.split()):
                return
        if any(scene.names is None or scene.spec.neural for scene in scenes):
            return
        for word in tokens(text):
            if isinstance(word, str) and not any(word in (s.names or ()) for s in scenes):
                known = sorted(name for scene in scenes for name in scene.names or ())
                raise InputError(
                    f'"{word}" is not a name in the scene', place, did_you_mean(word, known)
                )


class Model:
    def __init__(self, engine: Engine, scene: str, overrides: Settings) -> None:
        self.engine, self.key, self.overrides = engine, scene, overrides
        self.numbers, self.scene = engine.numbers, engine.scenes[scene]
        defaults = self.scene.spec.defaults
        self.parameters = {name: overrides.get(name, value) for name, value in defaults.items()}
        self.valid = not self.scene.needs_validation
        self.semantics = Semantics(self)
        self.agents = _OnDemand(self._agent)
        self.functions = _OnDemand(self._function)
        self.peers = _OnDemand(lambda key: engine.model(key, overrides))
        # Domains are exact, so every arithmetic and every setting of the same shape shares them.
        shape = engine.stack.identity(tuple(self.parameters[name] for name in self.scene.shaping))
        self.shape = self.scene.shapes.setdefault(shape, Shape())
        self.domain_memo = Memo(engine.stack, self._evaluate_domain, _describe_domain, 20)

    def changed(self, settings: Settings) -> Model:
        return self.engine.model(self.key, {**self.overrides, **settings})

    def _agent(self, name: str) -> Agent:
        return Agent(self, name, self.scene.program.definition(name))

    def _function(self, name: str) -> Callable[[Arguments], Value]:
        compiled = self.scene.program.function(name)
        code, padding = compiled.code, compiled.padding

        def compute(arguments: Arguments) -> Value:
            return code([self, *arguments, *padding])

        def describe(arguments: Arguments) -> str:
            return f"{name}({', '.join(map(brief, arguments))})" if arguments else name

        if compiled.is_leaf:  # cheaper to redo than to look up, and it cannot recur
            return compute
        memo = Memo(self.engine.stack, compute, describe, compiled.height)
        return memo.get_by_identity if self.scene.spec.neural else memo.get_as_written

    def domain(self, name: str | Node) -> Domain:
        domain = self.shape.domains.get(name)
        if domain is None:
            domain = self.shape.domains[name] = self.domain_memo.get((name,))
        return domain

    def domain_of(self, node: Node) -> Domain:
        """The domain that an agent's head gives a variable."""
        named = isinstance(node, Name) and self.scene.spec.is_domain(node.name)
        return self.domain(node.name if named and isinstance(node, Name) else node)

    def _evaluate_domain(self, arguments: Arguments) -> Domain:
        [name] = arguments
        spec = self.scene.spec
        if isinstance(name, Node):
            return self._domain_from(name.text, name)
        if name in spec.domains:
            content = spec.domains[name].content
            if isinstance(content, Table):
                return listed_domain(name, tuple(content.keys))
            return self._domain_from(name, content)
        if name == "words":
            return Domain(name, (*self.domain("utterances").words, STOP))
        if name == "prefixes":
            return Prefixes(self.domain("utterances").trie)
        if name == "utterances" and (entries := {**spec.lexicon, **self.attribute_words()}):
            return Domain(name, tuple(entries))
        needed = "worlds" if name == "worlds" else "lexicon or utterances"
        raise InputError(f"this scene has no {name}", hint=f"give it {needed}")

    def _domain_from(self, name: str, node: Node) -> Domain:
        try:
            if self.scene.reads_neural_model(node):
                raise InputError(f"{name} must be exact, so it cannot depend on a neural model")
            members = as_list(self.scene.program.expression(node, ()).run(self, ()))
            if self.engine.stack.empty_row:
                raise InputError(f"{name} reads {self.engine.stack.empty_row}, an empty row")
            if set(map(type, members)) != {str}:
                if not is_exact(members):
                    raise Undecided(f"the members of {name} must be exact: text or rationals")
                members = tuple(map(_plain_member, members))
            domain = Domain(name, members)
            if not members:
                raise InputError(f"{name} is empty")
            if len(domain.positions) < len(members):
                twice = next(m for place, m in enumerate(members) if domain.positions[m] != place)
                raise InputError(f"{brief(twice)} is repeated in {name}")
        except InputError as error:
            raise error.at(node) from None
        return domain

    def member(self, domain: Domain, value: Value) -> Value:
        """The member of the domain that the value equals."""
        if type(value) is str or type(value) is Numeral or is_exact(value):
            if domain.has(value):
                return domain.as_listed(value)
        else:
            for member in domain.members:
                same_kind = isinstance(member, tuple) == isinstance(value, tuple)
                if same_kind and logic.decided(self, logic.equal(self, member, value)):
                    return member
        shown = brief(domain.members[:12])[1:-1] + (", …" if len(domain.members) > 12 else "")
        hint = did_you_mean(value, domain.members) if isinstance(value, str) else None
        raise InputError(f"{brief(value)} is not one of the {domain.name} ({shown})", hint=hint)

    def attributes(self, owner: Value) -> Record | None:
        if isinstance(owner, Record):
            return owner
        return self.scene.spec.attributes.get(owner) if is_exact(owner) else None

    def attribute_words(self) -> dict[Value, list[Value]]:
        """Each text attribute value, with the worlds that have it."""
        if self.shape.attribute_words is None:
            words: dict[Value, list[Value]] = {}
            for world in (
                self.domain("worlds").members if "worlds" in self.scene.spec.domains else ()
            ):
                record = self.attributes(world)
                for value in record.fields.values() if record else ():
                    for word in value if isinstance(value, tuple) else (value,):
                        if isinstance(word, str) and word:
                            words.setdefault(word, []).append(world)
            self.shape.attribute_words = words
        return self.shape.attribute_words


class Shape:
    """A scene's domains under one setting of the parameters that they depend on."""

    def __init__(self) -> None:
        self.domains: dict[str | Node, Domain] = {}
        self.attribute_words: dict[Value, list[Value]] | None = None


def _describe_domain(arguments: Arguments) -> str:
    return arguments[0].text if isinstance(arguments[0], Node) else str(arguments[0])


def _plain_member(value: Value) -> Value:
    return str(value) if type(value) is Quoted and value == spelling_of(value) else as_member(value)
