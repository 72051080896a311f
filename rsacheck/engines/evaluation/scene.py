"""A scene that is ready to evaluate: its code, and what all its models share."""

from __future__ import annotations

import copy
import itertools
from collections.abc import Hashable
from dataclasses import field
from typing import Any

from rsacheck.base.caching import by_identity, cached_property
from rsacheck.base.values.domains import Domain
from rsacheck.base.values.identity import Members, cache_key, marked
from rsacheck.base.values.kinds import Value
from rsacheck.base.values.texts import tokens
from rsacheck.engines.evaluation.library import Library
from rsacheck.language.model.scenes import Entry, SceneSpec, Settings, Table
from rsacheck.language.resolution import dependencies
from rsacheck.language.resolution.terms import Comparison, Logic, Not, Term
from rsacheck.language.syntax.tree import Syntax


@by_identity
class Shape:
    """A scene's domains under one setting of the parameters that they depend on."""

    domains: dict[str | Term, Domain] = field(default_factory=dict)
    attribute_words: dict[Value, list[Value]] | None = None


class ReadyScene:
    def __init__(self, spec: SceneSpec, library: Library) -> None:
        self.spec = spec
        self.library = library
        self.program = self.library.program
        self.defaults = spec.defaults
        self.shapes: dict[Hashable, Shape] = {}
        self.own_shapes = 1
        self.names: set[str] | None = None  # known once the scene is checked
        self.words: frozenset[str] = frozenset()  # which of true, false, 1 and 0 are words
        self.sound_at: set[Hashable] = set()  # values of the `weighing` parameters
        self.has_own_tables = True  # and not generated ones, which need no check
        self.spare_runner: Any = None  # with the arrays that its check computed, for one taker

    def with_data(self, spec: SceneSpec, worlds: list[str], library: Library | None) -> ReadyScene:
        """The same checked scene, with generated worlds, lexicon, utterances and prior."""
        scene = ReadyScene(spec, library or self.library)
        scene.shaping, scene.listed_costs = self.shaping, self.listed_costs
        scene.display = self.display
        scene.plain_own_weights, scene.weighing = self.plain_own_weights, self.weighing
        scene.names = {*(self.names or ()), *map(str, spec.lexicon), *worlds}
        scene.has_own_tables = False
        return scene

    def with_defaults(self, values: Settings) -> ReadyScene:
        """The same checked scene, with other values for some of its parameters."""
        scene = copy.copy(self)
        scene.spare_runner = None
        scene.defaults, scene.shapes = self.defaults | values, dict(self.shapes)
        return scene

    def has_the_domains_of(self, other: ReadyScene) -> bool:
        def shaped(scene: ReadyScene) -> list[tuple[str, Hashable]]:
            return [(name, cache_key(scene.defaults.get(name, ()))) for name in scene.shaping]

        return self.spec.has_the_entries_of(other.spec) and shaped(self) == shaped(other)

    def forget_other_shapes(self) -> None:
        """Drops every shape but those of the scene's own parameters, which come first."""
        self.shapes = dict(itertools.islice(self.shapes.items(), self.own_shapes))

    @cached_property
    def shaping(self) -> tuple[str, ...]:
        """The parameters on which some domain may depend."""
        read = dependencies.parameters_read(self.program.domain_terms)
        if self.spec.for_each and self.spec.trial in read:  # since the trials' members are pooled
            listed = filter(None, (self.spec.for_each.items, self.spec.weight))
            read |= dependencies.parameters_read(self.program.body(each).term for each in listed)
        return tuple(name for name in self.spec.settable if name in read)

    @cached_property
    def display(self) -> dependencies.TrialReading | None:
        """What the domains read of a trial."""
        return dependencies.trial_reading(tuple(self.program.domain_terms), self.spec.trial)

    def varies(self, domain: str | Term) -> bool:
        """Whether a domain may differ from trial to trial."""
        if self.display is None:
            return False
        roots = self.program.domain_sources(domain) if isinstance(domain, str) else [domain]
        return dependencies.trial_reading(tuple(roots), self.spec.trial) is not None

    @cached_property
    def weighing(self) -> tuple[str, ...]:
        """The parameters on which the weights that are checked beforehand may depend."""
        program, entries = self.program, [self.spec.lexicon[text] for text in self.plain_entries]
        entries += [self.spec.prior] if self.spec.prior and self.plain_prior else []
        roots = [term for entry in entries for term in program.entry_terms(entry, "w")]
        roots += [program.function(name).term for name in self.plain_own_weights]
        read = {*dependencies.parameters_read(roots), *self.shaping} - {self.spec.trial}
        return tuple(name for name in self.spec.settable if name in read)

    @cached_property
    def listed_costs(self) -> dict[Value, Syntax]:
        content = self.spec.cost.content if self.spec.cost else None
        if isinstance(content, Table):
            return dict(zip(map(marked, content.keys), content.values or (), strict=True))
        return {}

    @cached_property
    def priced(self) -> Members:
        return Members(self.listed_costs)

    @cached_property
    def lexicon_keys(self) -> Members:
        return Members(self.spec.lexicon)

    @cached_property
    def attribute_holders(self) -> Members:
        return Members(self.spec.attributes)

    @cached_property
    def plain_entries(self) -> list[Value]:
        """The lexicon entries whose degrees can be checked without running an agent."""
        return [text for text, entry in self.spec.lexicon.items() if self.is_plain(entry)]

    @cached_property
    def plain_prior(self) -> bool:
        return self.spec.prior is not None and self.is_plain(self.spec.prior)

    @cached_property
    def plain_own_weights(self) -> dict[str, tuple[str, ...]]:
        """The scene's own `meaning` and `prior` that need no agent, each with its domains."""
        usual = {"meaning": ("utterances", "worlds"), "prior": ("worlds",)}
        return {
            name: domains
            for name, domains in usual.items()
            if (own := self.spec.definitions.get(name))
            and len(own.variables) == len(domains)
            and not own.outcome_count
            and not any(map(self.varies, domains))
            and not isinstance(term := self.program.function(name).term, Comparison | Logic | Not)
            and dependencies.is_plain([term])
        }

    def is_plain(self, entry: Entry) -> bool:
        return bool(entry.expressions()) and dependencies.is_plain(
            self.program.entry_terms(entry, "w")
        )

    def lexicon_has_word(self, word: Value) -> bool:
        return any(word in tokens(text) for text in self.spec.lexicon)
