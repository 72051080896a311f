"""Which of a scene's entries a finding reads, and which of those belong to the model.

It goes by names in the syntax, since a scene at an old revision may no longer resolve.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from rsacheck.base.caching import cached_property
from rsacheck.language.functions.catalogue import BUILT_INS
from rsacheck.language.model.scenes import BUILT_IN_DOMAINS, MAIN, Entry, SceneSpec, Table
from rsacheck.language.resolution.levels import in_force, names_at_any_level
from rsacheck.language.syntax import tree
from rsacheck.language.syntax.tree import Syntax

_ANY_ATTRIBUTE = ".*"


class Reference(NamedTuple):
    scene: str  # where the name is looked for first
    name: str


@dataclass
class Meaning:
    """What a name stands for in one scene."""

    kind: Literal["definition", "parameter", "domain", "agent", "table", "language model", "key"]
    content: object  # to compare, by `form`
    expressions: Sequence[Syntax] = ()
    variables: Sequence[str] = ()
    implied: Sequence[str] = ()  # the names that it reads without mentioning them


def _of_key(entries: Mapping[Any, Entry | None], *implied: str) -> Meaning:
    given = {repr(name): each for name, each in entries.items() if each}
    content = {name: _content(given[name]) for name in sorted(given)}
    expressions = [node for each in given.values() for node in each.expressions()]
    return Meaning("key", content, expressions, ("w", "word"), implied)


def _content(entry: Entry) -> object:
    table, attributes = entry.content, {repr(m): r.fields for m, r in entry.attributes.items()}
    if isinstance(table, Table):
        return tuple(table.keys), tuple(table.values or ()), attributes
    return table


def meaning_of(spec: SceneSpec, name: str) -> Meaning | None:
    if name in spec.parameters:
        return Meaning("parameter", spec.parameters[name])
    if name in spec.domains:
        entry = spec.domains[name]
        return Meaning("domain", _content(entry), entry.expressions())
    if name in BUILT_IN_DOMAINS:
        return Meaning("key", None, implied=["meaning" if name == "utterances" else "utterances"])
    if name in spec.data:
        return Meaning("table", tuple({**row.fields} for row in spec.data[name].rows))
    if name in spec.language_models:
        return Meaning("language model", spec.language_models[name].fingerprint)
    if found := in_force(spec, name):
        each = found[0]
        nodes = (each.body, *each.domains)
        kind: Literal["agent", "definition"] = "agent" if each.outcome_count else "definition"
        return Meaning(kind, (each.variables, *nodes), nodes, each.variables)
    match BUILT_INS[name].stands_for if name in BUILT_INS else None:
        case "lexicon":
            return _of_key(spec.lexicon, "worlds")
        case "prior":
            return _of_key({name: spec.prior}, "worlds")
        case "cost":
            return _of_key({name: spec.cost})
    reads = BUILT_INS[name].reads if name in BUILT_INS else ()
    if domains := [each for each in reads if each in BUILT_IN_DOMAINS]:
        return Meaning("key", None, implied=[*domains, *["meaning"] * ("lexicon" in reads)])
    return None


@dataclass
class SceneEntries:
    scenes: Mapping[str, SceneSpec]
    # The scenes of both revisions, since an entry for one level may come or go.
    all_scenes: Sequence[SceneSpec]
    # Whether a domain counts as read wherever one of its attributes may be.
    follows_attributes: bool = True
    _meant: dict[Reference, dict[str, Meaning]] = field(default_factory=dict)

    def meant(self, reference: Reference) -> dict[str, Meaning]:
        """What the reference may mean, by the key of each scene that has it."""
        if reference not in self._meant:
            found = {
                k: e for k, spec in self.scenes.items() if (e := meaning_of(spec, reference.name))
            }
            owner = next((key for key in (reference.scene, MAIN) if key in found), None)
            if owner is not None and not (owner == MAIN and found[owner].kind == "parameter"):
                found = {owner: found[owner]}
            self._meant[reference] = found
        return self._meant[reference]

    def mentions(
        self, node: Syntax, scene: str, variables: Iterable[str] = ()
    ) -> Iterator[tuple[Reference, Syntax]]:
        """Yields each name in the node. One with a computed level stands for every level."""
        for reference, part in _mentions(node, scene, variables):
            if "{" not in reference.name:
                yield reference, part
                continue
            names = {
                n for spec in self.all_scenes for n in names_at_any_level(spec, reference.name)
            }
            yield from ((Reference(reference.scene, name), part) for name in sorted(names))

    def references(self, nodes: Iterable[Syntax], scene: str = MAIN) -> list[Reference]:
        return [each for node in nodes for each, _ in self.mentions(node, scene)]

    def reach(self, references: Iterable[Reference], into_agents: bool = False) -> set[Reference]:
        """The references, and all that their entries name in turn."""
        found = set(references)
        pending = list(found)
        while pending:
            new = set(self._named_in(pending.pop(), into_agents)) - found
            found |= new
            pending += new
        return found

    def _named_in(self, reference: Reference, into_agents: bool) -> Iterator[Reference]:
        yield from self._holders.get(reference.name, ()) if self.follows_attributes else ()
        for scene, each in self.meant(reference).items():
            if into_agents or each.kind != "agent":
                yield from (Reference(scene, name) for name in each.implied)
                for node in each.expressions:
                    yield from (found for found, _ in self.mentions(node, scene, each.variables))

    @cached_property
    def _holders(self) -> dict[str, list[Reference]]:
        """By the name of an attribute, the domains that give it."""
        found: dict[str, list[Reference]] = {}
        for key, spec in self.scenes.items():
            for name, entry in spec.domains.items():
                for attribute in {n for each in entry.attributes.values() for n in each.fields}:
                    for spelt in (f".{attribute}", _ANY_ATTRIBUTE):
                        found.setdefault(spelt, []).append(Reference(key, name))
        return found

    @cached_property
    def _of_the_model(self) -> set[Reference]:
        """All that some agent reads, by the scene that has it."""
        found: set[Reference] = set()
        for key, spec in self.scenes.items():
            alone = SceneEntries({key: spec}, self.all_scenes, follows_attributes=False)
            roots = [Reference(key, name) for name in BUILT_IN_DOMAINS]
            for agent in (each for each in spec.definitions.values() if each.outcome_count):
                for node in (agent.body, *agent.domains):
                    roots += (each for each, _ in alone.mentions(node, key, agent.variables))
            found |= {Reference(key, each.name) for each in alone.reach(roots)}
        return found

    def of_the_claim(self, reference: Reference) -> dict[str, Meaning]:
        """The reference's meanings that no agent reads, and so are no part of the model."""
        return {
            key: each
            for key, each in self.meant(reference).items()
            if each.kind in ("definition", "parameter", "domain")
            and Reference(key, reference.name) not in self._of_the_model
        }


def _mentions(
    node: Syntax, scene: str, variables: Iterable[str] = ()
) -> Iterator[tuple[Reference, Syntax]]:
    """Yields each free name in the node, with its syntax. An attribute's name starts with a dot."""
    scene, bound = node.home or scene, {*variables}
    match node:
        case tree.Call():
            yield Reference(node.scene or scene, node.name), node
        case tree.Attribute():
            yield Reference(scene, f".{node.name}"), node
            if isinstance(node.owner, tree.Name) and node.owner.name not in bound:
                yield Reference(node.owner.name, node.name), node
        case tree.Index(position=tree.Constant(value=value)):
            yield Reference(scene, f".{value}"), node
        case tree.Index():
            yield Reference(scene, _ANY_ATTRIBUTE), node
        case tree.Name() if node.name not in bound:
            yield Reference(scene, node.name), node
        case tree.Comprehension():
            for loop in node.loops:
                yield from _mentions(loop.items, scene, bound)
                bound.update(loop.variables)
                for condition in loop.conditions:
                    yield from _mentions(condition, scene, bound)
            yield from _mentions(node.element, scene, bound)
            return
    for child in (*node.children(), *(node.levels if isinstance(node, tree.Named) else ())):
        yield from _mentions(child, scene, bound)
