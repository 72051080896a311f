"""Fingerprints of all that an agent's probabilities rest on. If they match, nothing has moved."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import fields, is_dataclass

from rsacheck.base.caching import cached_property
from rsacheck.base.values.kinds import Record
from rsacheck.language.model.scenes import Settings
from rsacheck.language.resolution import dependencies, terms
from rsacheck.language.resolution.program import Program
from rsacheck.tools.mutation.experiments import OBSERVED, experiment_nodes, roots_of

_POSITIONS = frozenset(("origin", "start", "end", "place", "places", "source", "line", "column"))


def content(part: object) -> Hashable:
    """A key for what is written, which ignores where it is written. `true` and `1` differ."""
    if type(part) is str:
        return part
    if isinstance(part, Record):
        return Record, content(part.fields)
    if isinstance(part, Mapping):
        return tuple((content(key), content(value)) for key, value in part.items())
    if isinstance(part, list | tuple):
        return tuple(map(content, part))
    if is_dataclass(part):
        kept = (field.name for field in fields(part) if field.name not in _POSITIONS)
        return type(part).__name__, *(content(getattr(part, name)) for name in kept)
    return type(part), part, getattr(part, "spelling", None)


class Fingerprints:
    def __init__(self, program: Program) -> None:
        self.program, self.spec = program, program.spec
        self._reads: dict[str, tuple[frozenset[str], Hashable]] = {}

    @cached_property
    def inputs(self) -> Hashable:
        """The entries that name data and language models."""
        names = *self.spec.data, *self.spec.language_models
        return content({name: self.spec.written[name][2] for name in names})

    @cached_property
    def tables(self) -> Hashable:
        return content((self.spec.domains, self.spec.lexicon)), self.inputs

    @cached_property
    def kept_by_a_search(self) -> Hashable:
        """All that `for_scenes` does not replace."""
        spec = self.spec
        domains = spec.further_domains
        kept = spec.parameters, spec.definitions, spec.cost, domains, experiment_nodes(self.program)
        return content(kept), self.inputs

    @cached_property
    def whole(self) -> Hashable:
        return self.tables, self.kept_by_a_search, content((self.spec.prior, self.spec.fit))

    def parameters(self, agent: str) -> frozenset[str]:
        return self._read_by(agent)[0]

    def of(self, agent: str, settings: Settings) -> Hashable:
        """A key for the agent's parameters and equations. With `tables`, it settles the rows."""
        parameters, equations = self._read_by(agent)
        values = self.spec.defaults | settings
        return content({name: values.get(name) for name in sorted(parameters)}), equations

    def _read_by(self, agent: str) -> tuple[frozenset[str], Hashable]:
        if agent not in self._reads:
            parameters, names, keys = set(), {agent}, set[str]()
            for term in dependencies.reach(roots_of(self.program, agent)):
                if isinstance(term, terms.Parameter):
                    parameters.add(term.name)
                elif isinstance(term, terms.BuiltInCall):
                    keys.update(term.function.reads)
                elif isinstance(term, terms.DefinitionCall | terms.AgentRead | terms.AgentName):
                    names.add(term.name)
            equations = (
                {name: self.program.definition(name) for name in sorted(names)},
                self.spec.prior if "prior" in keys else None,
                self.spec.cost if "cost" in keys else None,
                experiment_nodes(self.program) if agent == OBSERVED else None,
            )
            self._reads[agent] = frozenset(parameters), content(equations)
        return self._reads[agent]
