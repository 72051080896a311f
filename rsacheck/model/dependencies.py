"""What an expression may read, directly or through a scene's entries. It errs toward more."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from rsacheck.model.scenes import LEVEL, Definition, Entry, SceneSpec
from rsacheck.syntax import tree
from rsacheck.syntax.tree import Node


@dataclass
class Reach:
    names: set[str] = field(default_factory=set)  # bare, and bound by no loop or head
    calls: set[str] = field(default_factory=set)
    definitions: set[Definition] = field(default_factory=set)
    expressions: list[Node] = field(default_factory=list)


def reach(spec: SceneSpec, roots: Iterable[Node], bound: Iterable[str] = ()) -> Reach:
    found = Reach()
    entries_seen: set[Entry] = set()
    pending = [(root, set(bound)) for root in roots]
    while pending:
        expression, variables = pending.pop()
        if isinstance(expression, tree.Constant):
            continue
        found.expressions.append(expression)
        nodes = list(tree.walk(expression))
        names = tree.free_names(expression) - variables
        names |= {node.name for node in nodes if isinstance(node, tree.Attribute)} & {
            *spec.parameters,  # as in `english.alpha`
            *spec.definitions,
        }
        calls = {node.name for node in nodes if isinstance(node, tree.Call)}
        for name in (names - found.names) | (calls - found.calls):
            for definition in definitions_named(spec, name):
                if definition not in found.definitions:
                    found.definitions.add(definition)
                    pending.append((definition.body, set(definition.variables)))
                    pending.extend((domain, set()) for domain in definition.domains)
            for entry, variable in _entries(spec, name):
                if entry not in entries_seen:
                    entries_seen.add(entry)
                    pending.extend((part, {variable}) for part in entry.expressions())
        found.names |= names
        found.calls |= calls
    return found


def definitions_named(spec: SceneSpec, name: str) -> list[Definition]:
    if not LEVEL.search(name):
        found = spec.definition(name)
        return [found[0]] if found else []
    pattern = "(?:[0-9]+|\\{n\\})".join(map(re.escape, LEVEL.split(name)[::2]))
    return [each for each in spec.definitions.values() if re.fullmatch(pattern, each.name)]


def _entries(spec: SceneSpec, name: str) -> list[tuple[Entry, str]]:
    if name == "meaning":
        return [(entry, "w") for entry in spec.lexicon.values()]
    entry = {"prior": spec.prior, "cost": spec.cost}.get(name) or spec.domains.get(name)
    return [(entry, {"prior": "w", "cost": "word"}.get(name, ""))] if entry else []


def shaping_parameters(spec: SceneSpec) -> tuple[str, ...]:
    """The parameters on which some domain may depend."""
    roots = [part for domain in spec.domains.values() for part in domain.expressions()]
    for definition in spec.definitions.values():
        if not definition.standard:
            roots.extend(definition.domains)
    names = reach(spec, roots).names
    return tuple(name for name in spec.parameters if name in names)
