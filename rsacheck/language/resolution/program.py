"""One scene's entries as terms. Each is resolved when first asked for, a level at a time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from rsacheck.base.caching import cached_property
from rsacheck.base.errors import InputError
from rsacheck.base.values.kinds import atoms_in
from rsacheck.language.functions.catalogue import BUILT_INS
from rsacheck.language.model.scenes import LIKELIHOOD, MAIN, Definition, Entry, SceneSpec, Table
from rsacheck.language.resolution import dependencies, terms, trials
from rsacheck.language.resolution.levels import at_level, in_force, reads_level
from rsacheck.language.resolution.names import Scope
from rsacheck.language.resolution.resolver import Resolver
from rsacheck.language.resolution.terms import Body, Function, Term
from rsacheck.language.resolution.word_by_word import hidden
from rsacheck.language.syntax import tree
from rsacheck.language.syntax.tree import Syntax

_SOME_HIGH_LEVEL = 1000


class Program:
    def __init__(self, spec: SceneSpec) -> None:
        self.spec = spec
        self.scope = Scope({MAIN: self})
        self._functions: dict[str, Function] = {}
        self._bodies: dict[tuple[Syntax, tuple[str, ...]], Body] = {}

    def definition(self, name: str) -> Definition | None:
        found = in_force(self.spec, name)
        return found[0] if found else None

    def function(self, name: str) -> Function:
        if " " in name and name not in self._functions and (twin := hidden(self, name)):
            self._functions[name] = twin
        if name not in self._functions:
            found = in_force(self.spec, name)
            if found is None:
                raise InputError(f'"{name}" is not defined')
            definition, level = found
            lenient = definition.standard or level is not None
            self._functions[name] = self._function(definition, level, lenient)
        return self._functions[name]

    def at_every_level(self, template: Definition) -> Function:
        """An entry with `{n}`, with each level in it left open. It is not for evaluating."""
        return self._function(template, 1, True, stands_for_every_level=True)

    def _function(
        self,
        definition: Definition,
        level: int | None,
        lenient: bool,
        stands_for_every_level: bool = False,
    ) -> Function:
        if definition.standard and definition.name == LIKELIHOOD:
            return Function((), trials.log_likelihood(self), LIKELIHOOD, definition, (), None)
        resolver = Resolver(
            self.scope, definition, level, lenient, stands_for_every_level=stands_for_every_level
        )
        domains = self._head_domains(definition, resolver)
        body = resolver.body(definition.body, definition.variables)
        name = at_level(definition.name, level or 0)
        key = BUILT_INS[name].stands_for if name in BUILT_INS else None
        return Function(body.variables, body.term, name, definition, domains, key)

    def _head_domains(self, definition: Definition, resolver: Resolver) -> tuple[Term, ...]:
        domains = []
        for node in definition.domains:
            if definition.is_template and reads_level(node):
                term = resolver.body(node, definition.variables).term
            else:  # all levels share it, and so its members
                term = self.body(node, *definition.variables).term
            if used := {variable.name for variable in terms.free_variables(term)}:
                hint = "use the whole domain, and give the impossible outcomes a score of 0"
                raise InputError(f"a domain cannot depend on the variable {min(used)}", node, hint)
            domains.append(term)
        return tuple(domains)

    def body(self, node: Syntax, *variables: str) -> Body:
        """An expression under a key: `w` is the variable of a weight, and `word` of a cost."""
        if (node, variables) not in self._bodies:
            self._bodies[node, variables] = Resolver(self.scope).body(node, variables)
        return self._bodies[node, variables]

    def entry_terms(self, entry: Entry | None, *variables: str) -> list[Term]:
        """The terms of an entry, less the constants, of which a table may hold very many."""
        nodes = entry.expressions() if entry else ()
        return [self.body(n, *variables).term for n in nodes if not isinstance(n, tree.Constant)]

    def domain_sources(self, name: str) -> Sequence[Term]:
        """The terms from which a domain's members come."""
        if name in self.spec.domains:
            return self.entry_terms(self.spec.domains[name])
        source = {"words": "utterances", "prefixes": "utterances", "utterances": "worlds"}.get(name)
        return self.domain_sources(source) if source else ()

    def key_sources(self, key: str) -> Sequence[Term]:
        """The terms under a key that a built-in function reads."""
        return self._weight_terms[key] if key in self._weight_terms else self.domain_sources(key)

    @cached_property
    def _weight_terms(self) -> dict[str, list[Term]]:
        spec = self.spec
        return {
            "cost": self.entry_terms(spec.cost, "word"),
            "prior": self.entry_terms(spec.prior, "w"),
            "lexicon": [t for entry in spec.lexicon.values() for t in self.entry_terms(entry, "w")],
        }

    @cached_property
    def head_terms(self) -> list[Term]:
        """The domains in the heads of the scene's own agents. One term stands for all levels."""
        own = (each for each in self.spec.definitions.values() if not each.standard)
        return [
            term
            for each in own
            for term in self._head_domains(
                each, Resolver(self.scope, each, 1, True, stands_for_every_level=True)
            )
        ]

    @cached_property
    def fixed_head_terms(self) -> list[Term]:
        """The head terms that are the same at every level, and so can be evaluated without one."""
        nodes = (node for each in self.spec.templates for node in each.domains)
        levelled = set(filter(reads_level, nodes))
        return [term for term in self.head_terms if term.node not in levelled]

    @cached_property
    def domain_terms(self) -> list[Term]:
        named = (term for name in self.spec.domains for term in self.domain_sources(name))
        return [*named, *self.head_terms]

    @cached_property
    def as_written(self) -> list[list[Term]]:
        """All that the scene's author wrote, used or not. Resolving it refuses what is ill-formed.

        An entry with `{n}` need suit only the high levels or the first, so it has several readings.
        """
        keys = [*self.domain_terms, *(t for each in self._weight_terms.values() for t in each)]
        spec = self.spec
        experiment = [spec.for_each and spec.for_each.items, spec.observe, spec.weight]
        experiment += (spec.compare.people, spec.compare.model) if spec.compare else ()
        keys += [self.body(node).term for node in (*experiment, spec.folds) if node]
        keys += dependencies.terms_of_fit(self)
        own = (each for each in spec.definitions.values() if not each.standard)
        return [*([term] for term in keys), *([*self._readings(each)] for each in own)]

    def _readings(self, definition: Definition) -> Iterator[Term]:
        if not definition.is_template:
            yield self.function(definition.name).term
            return
        high = []
        with suppress(InputError):
            high = [self._function(definition, _SOME_HIGH_LEVEL, False).term]
        yield from high
        with suppress(*[InputError] if high else []):
            yield self._function(definition, 1, False).term

    @cached_property
    def listed_texts(self) -> set[str]:
        """The texts that the scene's domains list or its expressions spell out."""
        tables = (each.content for each in self.spec.domains.values())
        found = [key for table in tables if isinstance(table, Table) for key in table.keys]
        found += [term.value for term in self.written_terms() if isinstance(term, terms.Literal)]
        return {str(each) for each in atoms_in(found) if isinstance(each, str)}

    def written_terms(self) -> Iterator[Term]:
        return terms.walk(*(term for readings in self.as_written for term in readings))


def resolved(spec: SceneSpec) -> Program:
    """The scene's program. It raises `InputError` if an entry of the scene's is ill-formed."""
    trials.check_keys(spec)
    program = Program(spec)
    program.as_written  # noqa: B018
    return program
