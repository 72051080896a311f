"""What a finding reads of each scene's `for_each`, `observe`, `weight` and `fit`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rsacheck.functions.catalogue import BUILT_INS
from rsacheck.model.scenes import BUILT_IN_DOMAINS, CRITERIA, LIKELIHOOD, MAIN, SceneSpec, Table
from rsacheck.resolution.levels import in_force
from rsacheck.revisions.definitions import Definitions, Reference
from rsacheck.syntax import tree
from rsacheck.syntax.tree import Node

FIT_NAMES = (*CRITERIA, "best")


class Reads:
    """Of some claims. It errs toward more."""

    def __init__(self, definitions: Definitions, claims: Sequence[Node], is_fitted: bool) -> None:
        self.definitions, self.scenes = definitions, definitions.scenes
        self.keys: dict[str, set[str]] = defaultdict(set)  # by scene
        self.implied: list[Reference] = []  # the likelihoods that are read without being named
        named = [pair for claim in claims for pair in definitions.mentions(claim, MAIN)]
        for reference, node in named:
            self._note(reference, node)
        for key in self._scenes_read(claims) if is_fitted else ():
            self._note_fit(key)
        for reference in definitions.reach([*(each for each, _ in named), *self.implied]):
            called = definitions.called(reference) if reference.name == LIKELIHOOD else {}
            for key, definition in called.items():
                if definition.standard:
                    self.keys[key] |= {"for_each", "observe", "weight"}
                elif "fit" in self.keys.get(key, ()):
                    self.keys[key].add(LIKELIHOOD)

    def _note(self, reference: Reference, node: Node) -> None:
        if reference.name not in FIT_NAMES or self._owners(reference):
            return
        likely = [reference.scene] if reference.scene in self.scenes else [*self.scenes]
        if not isinstance(node, tree.Call) and reference.name != "best":
            for key in [key for key in likely if self.scenes[key].fit is not None] or self.scenes:
                self._note_fit(key)
                self.keys[key].update(("for_each", "weight") if reference.name == "bic" else ())
        elif isinstance(node, tree.Call) and reference.name == "best":
            for key in self._scenes_read(node.arguments) or likely:
                self.keys[key].add("fit")

    def _note_fit(self, key: str) -> None:
        self.keys[key].add("fit")
        self.implied += [Reference(key, LIKELIHOOD)] if self.scenes[key].fit is not None else []

    def _scenes_read(self, nodes: Sequence[Node]) -> list[str]:
        mentions = (pair for node in nodes for pair in self.definitions.mentions(node, MAIN))
        found: list[str] = []
        for reference, node in mentions:
            name = reference.name
            found += self._owners(reference)
            if isinstance(node, tree.Call):
                is_implicit = name in BUILT_INS and BUILT_INS[name].of_scene
            else:
                is_implicit = name in CRITERIA
            if is_implicit:
                found += [reference.scene] if reference.scene in self.scenes else self.scenes
        return list(dict.fromkeys(found))

    def _owners(self, reference: Reference) -> list[str]:
        """The scenes whose parameter, definition or agent it may be."""
        scene, name = reference
        is_chosen = scene != MAIN and scene in self.scenes
        specs = {scene: self.scenes[scene]} if is_chosen else self.scenes
        holders = [key for key, spec in specs.items() if name in spec.settable]
        definers = [key for key, spec in specs.items() if in_force(spec, name)]
        return [MAIN] if MAIN in definers and not holders else holders + definers

    def parts(self, key: str) -> dict[str, object]:
        """What is read of one scene, as it is written, by its name in a message."""
        spec, keys = self.scenes[key], self.keys.get(key, set())
        found: dict[str, object] = {}
        nodes: list[Node] = []
        for name in sorted(keys):
            found[name], written = _content(spec, name)
            nodes += written
        alone = replace(self.definitions, scenes={key: spec})
        return found | dict(_entries_behind(alone, key, nodes))


def _content(spec: SceneSpec, key: str) -> tuple[object, list[Node]]:
    """With the expressions in which the entries that are part of it are named."""
    if key == "fit":
        entries = {each.parameter: each.values for each in spec.fit or ()}
        lists = [each for each in entries.values() if isinstance(each, Node)]
        return {name: entries[name] for name in sorted(entries)}, lists
    if key == "for_each":
        trials = spec.for_each
        return ((trials.variable, trials.items), [trials.items]) if trials else (None, [])
    if key == LIKELIHOOD:
        return spec.definitions[LIKELIHOOD].body, []
    node = spec.observe if key == "observe" else spec.weight
    return node, [node] if node else []


def _entries_behind(
    alone: Definitions, key: str, nodes: Sequence[Node]
) -> Iterator[tuple[str, object]]:
    """To move part of a key into an entry that no agent reads is not to make it the model's."""
    spec = alone.scenes[key]
    named = (each for node in nodes for each, _ in alone.mentions(node, key))
    for reference in alone.outside_the_model(named) if nodes else ():
        name = reference.name
        if reference.scene != key:  # a field
            continue
        if (definition := alone.called(reference).get(key)) and not definition.outcome_count:
            yield f"definition of {name}", (definition.variables, definition.body)
        elif name in spec.domains and name not in BUILT_IN_DOMAINS:
            content = spec.domains[name].content
            yield f"domain {name}", tuple(content.keys) if isinstance(content, Table) else content
