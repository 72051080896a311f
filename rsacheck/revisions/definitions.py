"""Which of a scene's definitions are part of a claim, and not of the model.

It goes by names in the syntax, since a scene at an old revision may no longer resolve.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rsacheck.model.scenes import MAIN, Definition, SceneSpec
from rsacheck.resolution.levels import in_force, names_at_any_level
from rsacheck.syntax import tree
from rsacheck.syntax.tree import Node


class Reference(NamedTuple):
    scene: str  # where the name is looked for first
    name: str


@dataclass
class Definitions:
    scenes: Mapping[str, SceneSpec]
    # Of both sides, since an entry for one level may come or go.
    all_scenes: Sequence[SceneSpec]

    def called(self, reference: Reference) -> dict[str, Definition]:
        """What it may mean, by the scene that has it."""
        entries = {key: in_force(scene, reference.name) for key, scene in self.scenes.items()}
        found = {key: entry[0] for key, entry in entries.items() if entry}
        owner = next((key for key in (reference.scene, MAIN) if key in found), None)
        return found if owner is None else {owner: found[owner]}

    def mentions(
        self, node: Node, scene: str, variables: Iterable[str] = ()
    ) -> Iterator[tuple[Reference, Node]]:
        """A name with a computed level stands for the entries of every level."""
        for reference, part in _mentions(node, scene, variables):
            if "{" not in reference.name:
                yield reference, part
                continue
            names = {
                n for spec in self.all_scenes for n in names_at_any_level(spec, reference.name)
            }
            yield from ((Reference(reference.scene, name), part) for name in sorted(names))

    def outside_the_model(self, references: Iterable[Reference]) -> list[Reference]:
        """The names that these lead to, and that no agent reads."""
        read = self.reach(references)
        of_model = {each.name for each in self.reach(self._model_references())}
        return sorted(each for each in read if each.name not in of_model)

    def states_a_claim(self, reference: Reference) -> bool:
        """It is a condition, or one number that sums up predictions."""
        found = [each for each in self.called(reference).values() if not each.outcome_count]
        if any(_is_condition(each.body) for each in found):
            return True
        return any(not each.variables for each in found) and bool(self.predictions(reference))

    def predictions(self, reference: Reference) -> list[Node]:
        """Where it reads an agent or a language model, itself or through other definitions."""
        mentions = (pair for each in self.reach([reference]) for pair in self._mentions_in(each))
        return [node for each, node in mentions if self._is_predictor(each)]

    def _mentions_in(self, reference: Reference) -> Iterator[tuple[Reference, Node]]:
        """An agent is not looked into."""
        for scene, each in self.called(reference).items():
            yield from () if each.outcome_count else self.mentions(each.body, scene, each.variables)

    def reach(self, references: Iterable[Reference]) -> set[Reference]:
        """These, and all that their definitions name in turn."""
        found = set(references)
        pending = list(found)
        while pending:
            new = {each for each, _ in self._mentions_in(pending.pop())} - found
            found |= new
            pending += new
        return found

    def _model_references(self) -> Iterator[Reference]:
        for key, scene in self.scenes.items():
            for agent in scene.definitions.values():
                for node in (agent.body, *agent.domains) if agent.outcome_count else ():
                    yield from (each for each, _ in self.mentions(node, key, agent.variables))
            entries = scene.prior, scene.cost, *scene.lexicon.values(), *scene.domains.values()
            for node in (node for entry in entries if entry for node in entry.expressions()):
                yield from (each for each, _ in self.mentions(node, key, ("w", "word")))

    def _is_predictor(self, reference: Reference) -> bool:
        is_agent = any(each.outcome_count for each in self.called(reference).values())
        return is_agent or any(reference.name in s.language_models for s in self.scenes.values())


def _mentions(
    node: Node, scene: str, variables: Iterable[str] = ()
) -> Iterator[tuple[Reference, Node]]:
    parts, scene = list(tree.walk(node)), node.home or scene
    bound = {*variables, *(v for p in parts if isinstance(p, tree.Loop) for v in p.variables)}
    for part in parts:
        match part:
            case tree.Call():
                yield Reference(part.scene or scene, part.name), part
            case tree.Attribute(owner=tree.Name(name=owner)) if owner not in bound:
                yield Reference(owner, part.name), part
            case tree.Name() if part.name not in bound:
                yield Reference(scene, part.name), part


def _is_condition(body: Node) -> bool:
    match body:
        case tree.Comparison() | tree.Logic() | tree.Unary(operator="not"):
            return True
        case tree.Call(name="all" | "any"):
            return True
        case tree.Conditional():
            return _is_condition(body.then) or _is_condition(body.otherwise)
        case tree.Cases():
            return any(map(_is_condition, body.children()))
    return False
