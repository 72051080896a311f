"""Which of a scene's definitions are part of a claim, and not of the model.

It goes by names in the syntax, since a scene at an old revision may no longer resolve.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from rsacheck.model.scenes import Definition, SceneSpec
from rsacheck.resolution.levels import in_force
from rsacheck.syntax import tree
from rsacheck.syntax.tree import Node


def definitions_called(name: str, scenes: Sequence[SceneSpec]) -> list[Definition]:
    return [found[0] for scene in scenes if (found := in_force(scene, name))]


def stating(claims: Sequence[Node], scenes: Sequence[SceneSpec]) -> list[str]:
    """The conditions, and the statistics of agents, that these claims read and no model does."""

    def states(name: str) -> bool:
        bodies = [each.body for each in definitions_called(name, scenes) if not each.outcome_count]
        if not bodies or any(map(_is_condition, bodies)):
            return bool(bodies)
        return any(_is_predictor(each, scenes) for each in _reach([name], scenes))

    read = _reach((name for claim in claims for name in _names(claim)), scenes)
    found = sorted(filter(states, read))
    of_model = _reach(_model_names(scenes), scenes) if found else set()
    return [name for name in found if name not in of_model]


def _names(node: Node, variables: Iterable[str] = ()) -> Iterator[str]:
    parts = list(tree.walk(node))
    bound = {*variables, *(v for p in parts if isinstance(p, tree.Loop) for v in p.variables)}
    for part in parts:
        if isinstance(part, tree.Call | tree.Attribute) or (
            isinstance(part, tree.Name) and part.name not in bound
        ):
            yield part.name


def _reach(names: Iterable[str], scenes: Sequence[SceneSpec]) -> set[str]:
    """These, and all that their definitions name in turn. An agent is not looked into."""
    found = set(names)
    pending = list(found)
    while pending:
        for each in definitions_called(pending.pop(), scenes):
            new = set() if each.outcome_count else set(_names(each.body, each.variables)) - found
            found |= new
            pending += new
    return found


def _model_names(scenes: Sequence[SceneSpec]) -> Iterator[str]:
    for scene in scenes:
        for agent in scene.definitions.values():
            for node in (agent.body, *agent.domains) if agent.outcome_count else ():
                yield from _names(node, agent.variables)
        for entry in (scene.prior, scene.cost, *scene.lexicon.values(), *scene.domains.values()):
            for node in entry.expressions() if entry else ():
                yield from _names(node, ("w", "word"))


def _is_predictor(name: str, scenes: Sequence[SceneSpec]) -> bool:
    is_agent = any(each.outcome_count for each in definitions_called(name, scenes))
    return is_agent or any(name in scene.language_models for scene in scenes)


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
