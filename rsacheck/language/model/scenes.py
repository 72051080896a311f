"""A scene as it was written, with its base scenes and the standard agents merged in."""

from __future__ import annotations

import re
from collections.abc import Collection, Hashable, Sequence
from dataclasses import field
from typing import Any, Protocol, TypeAlias

from rsacheck.base.caching import by_identity, cached_property, numerous
from rsacheck.base.errors import InputError, Located
from rsacheck.base.values.automata import State
from rsacheck.base.values.cells import Locator
from rsacheck.base.values.intervals import Interval
from rsacheck.base.values.kinds import Number, Record, Value
from rsacheck.language.syntax.tree import Call, Constant, Syntax, walk

MAIN = ""  # the key of a file's `scene`, beside the names under `scenes`
CRITERIA = ("aic", "bic", "log_marginal", "loo", "held_out")
BUILT_IN_DOMAINS = ("worlds", "utterances", "words", "prefixes")
EXPERIMENT_KEYS = ("for_each", "observe", "weight", "fit", "folds", "compare")
COMPARE_KEYS = ("people", "model")
COMPARE_HINT = 'write compare: {people: trial.rating, model: "L1(trial.world | trial.said)"}'
SCENE_KEYS = (
    *("description", "source", "extends", "parameters", "worlds", "lexicon", "utterances"),
    *("prior", "cost", "domains", "define", "agents", "data", "language_models"),
    *EXPERIMENT_KEYS,
)
LEVEL = re.compile(r"\{n([-+][0-9]{1,6})?\}")
LIKELIHOOD = "log_likelihood"
SAVED_FIT = "The best parameters that rsacheck fit found."


def qualified_name(scene: str, name: str) -> str:
    return name if scene == MAIN else f"{scene}.{name}"


@numerous
class Table:
    """Keys written one by one: a list, or a mapping from each key to an expression."""

    keys: Sequence[Value]
    places: Sequence[Located]
    values: Sequence[Syntax] | None = None


@numerous
class Entry:
    """What one key of a scene holds. A domain's named members may have attributes.

    The keys of `attributes`, as of a scene's lexicon, are `identity.marked`.
    """

    place: Located
    content: Table | Syntax
    attributes: dict[Value, Record] = field(default_factory=dict)

    def expressions(self) -> Sequence[Syntax]:
        return [self.content] if isinstance(self.content, Syntax) else self.content.values or ()


@numerous
class Definition:
    """A function, or an agent if it has outcomes: the first of its variables, each in a domain."""

    name: str
    head: Syntax
    variables: tuple[str, ...]
    body: Syntax
    outcome_count: int = 0
    domains: tuple[Syntax, ...] = ()
    standard: bool = False
    generation: int = 0  # greater in a child than in its base

    @property
    def is_template(self) -> bool:
        return "{n}" in self.name


@numerous
class DataTable(Constant):
    """A data table, placed at its file's name. Its `value` is its `rows`, of which it has some."""

    rows: tuple[Record, ...]
    names: set[str]  # its columns, and the words in its cells
    locate: Locator
    matches: Sequence[str] = ()  # the files that its patterns found
    distinct_cells: dict[str, list[Value] | None] = field(default_factory=dict)  # a cache


@by_identity
class ForEach:
    """The trials of an experiment, and the name under which the scene reads one."""

    variable: str
    items: Syntax
    written: Syntax


@by_identity
class Prior:
    family: str
    arguments: tuple[Syntax, ...]
    written: Syntax


@by_identity
class Free:
    """A parameter in `fit`, with a range, a prior or both; or else with a list of values."""

    parameter: str
    values: Interval | Syntax
    written: Syntax
    ends: tuple[Syntax | None, Syntax | None] = None, None  # if they are no plain numbers
    index: ForEach | None = None
    prior: Prior | None = None

    @property
    def has_range(self) -> bool:
        return isinstance(self.values, Interval) and not (
            self.prior and self.prior.written is self.written
        )

    @property
    def text(self) -> str:
        entries = dict.fromkeys([self.written, self.prior.written if self.prior else self.written])
        return ", ".join(each.text for each in entries)

    @property
    def variables(self) -> tuple[str, ...]:
        return (self.index.variable,) if self.index else ()

    @property
    def expressions(self) -> list[tuple[Syntax, tuple[str, ...]]]:
        """Each with the variables that it may read."""
        lists = [self.values, self.index and self.index.items]
        numbers = [*self.ends, *(self.prior.arguments if self.prior else ())]
        found = [*((each, ()) for each in lists), *((each, self.variables) for each in numbers)]
        return [(each, variables) for each, variables in found if isinstance(each, Syntax)]


@by_identity
class Compare:
    """What a person did in a trial, and what the model expects of that, as numbers."""

    people: Syntax
    model: Syntax


class LanguageModel(Protocol):
    """Probabilities come in the arithmetic that asks for them.

    None stands for an empty row: a context that nothing can follow. `str` of a model describes it.
    """

    neural: bool
    fingerprint: Hashable  # equal for two that have the same settings and text
    vocabulary: Collection[Value]  # the words that become names of the scene

    @property
    def outcomes(self) -> tuple[Value, ...]: ...

    def probability(self, numbers: Any, text: Value, context: Value) -> Number | None: ...

    def next_tokens(self, numbers: Any, context: Value) -> Sequence[Number] | None:
        """The probability of each of the outcomes after the context."""

    def word_probabilities(self, numbers: Any, text: Value) -> Sequence[Number | None]: ...

    def sentences(self, most_words: int) -> State | None:
        """The automaton of a grammar's sentences, or None if it has none so short."""
        raise InputError("sentences needs a grammar, of kind cfg or pcfg")


Settings: TypeAlias = dict[str, Value]


@by_identity
class SceneSpec:
    place: Located
    description: str = ""
    source: str = ""
    parameters: dict[str, Constant] = field(default_factory=dict)
    domains: dict[str, Entry] = field(default_factory=dict)  # `worlds` and `utterances` too
    lexicon: dict[Value, Entry] = field(default_factory=dict)
    prior: Entry | None = None
    cost: Entry | None = None
    definitions: dict[str, Definition] = field(default_factory=dict)
    data: dict[str, DataTable] = field(default_factory=dict)
    language_models: dict[str, LanguageModel] = field(default_factory=dict)
    # The section and YAML nodes of `cost` and of each named entry, to write them out again.
    written: dict[str, tuple[str, Any, Any]] = field(default_factory=dict)
    # The names in the entries of its bases, some of which it may have replaced.
    inherited_names: frozenset[str] = frozenset()
    for_each: ForEach | None = None
    observe: Syntax | None = None
    weight: Syntax | None = None
    fit: tuple[Free, ...] | None = None
    compare: Compare | None = None
    # The values that it gives to parameters which a fit from one of its bases frees.
    set_over_fit: dict[str, Constant] = field(default_factory=dict)
    ends_observe: bool = False  # its own `log_likelihood` replaced a base's, whose weight stays
    folds: Syntax | None = None

    @cached_property
    def lists_a_vocabulary(self) -> bool:
        if not self.language_models or "vocabulary" in self.definitions:
            return False
        roots = [node for each in self.domains.values() for node in each.expressions()]
        roots += (node for each in self.definitions.values() for node in (each.body, *each.domains))
        return any(
            isinstance(n, Call) and n.name == "vocabulary" for root in roots for n in walk(root)
        )

    @cached_property
    def trial(self) -> str | None:
        return self.for_each.variable if self.for_each else None

    @cached_property
    def unset(self) -> dict[str, Syntax]:
        """Parameters with no value of their own: the trial, and those that only `fit` names."""
        free = (each for each in self.fit or () if each.parameter not in self.parameters)
        trial = {self.for_each.variable: self.for_each.written} if self.for_each else {}
        return {each.parameter: each.written for each in free} | trial

    @cached_property
    def settable(self) -> tuple[str, ...]:
        return *self.parameters, *self.unset

    @cached_property
    def defaults(self) -> Settings:
        return {name: parameter.value for name, parameter in self.parameters.items()}

    @cached_property
    def neural(self) -> bool:
        return any(model.neural for model in self.language_models.values())

    @cached_property
    def attributes(self) -> dict[Value, Record]:
        merged: dict[Value, Record] = {}
        for domain in self.domains.values():
            for member, record in domain.attributes.items():
                known = merged[member].fields if member in merged else {}
                merged[member] = Record({**known, **record.fields})
        return merged

    @cached_property
    def templates(self) -> list[Definition]:
        return [each for each in self.definitions.values() if each.is_template]

    @property
    def is_compared(self) -> bool:
        """Whether it has free parameters, or else has a likelihood and an empty `fit`."""
        return bool(self.fit) or (self.fit is not None and LIKELIHOOD in self.definitions)

    @property
    def further_domains(self) -> dict[str, Entry]:
        """All domains but the worlds and the utterances, which `for_scenes` replaces."""
        return {n: each for n, each in self.domains.items() if n not in ("worlds", "utterances")}

    def has_the_entries_of(self, other: SceneSpec) -> bool:
        """Whether the two differ at most in parameters' values, `fit`, `compare` and notes."""
        return self._entries == other._entries

    @property
    def _entries(self) -> tuple[object, ...]:
        named = (self.domains, self.lexicon, self.definitions, self.data, self.language_models)
        single = (self.prior, self.cost, self.for_each, self.observe, self.weight, self.folds)
        by_name = [[(name, id(entry)) for name, entry in each.items()] for each in named]
        return set(self.settable), by_name, [*map(id, single)]

    def is_domain(self, name: str) -> bool:
        return name in self.domains or name in BUILT_IN_DOMAINS
