"""A scene that is ready to evaluate: its program, and what all its models share."""

from __future__ import annotations

from collections.abc import Hashable
from functools import cached_property
from typing import TYPE_CHECKING

from rsacheck.evaluation.program import Program
from rsacheck.model.dependencies import reach, shaping_parameters
from rsacheck.model.scenes import Entry, SceneSpec, Table
from rsacheck.syntax.tree import Node
from rsacheck.values import Value, tokens

if TYPE_CHECKING:
    from rsacheck.evaluation.model import Shape


class Scene:
    def __init__(self, spec: SceneSpec, program: Program | None = None) -> None:
        self.spec = spec
        self.program = program or Program(spec)
        self.shapes: dict[Hashable, Shape] = {}
        self.names: set[str] | None = None  # known once the scene is checked
        self.needs_validation = True

    def with_data(self, spec: SceneSpec, worlds: list[str], program: Program | None) -> Scene:
        """The same checked scene, with generated worlds, lexicon, utterances and prior."""
        scene = Scene(spec, program or self.program)
        scene.shaping, scene.listed_costs = self.shaping, self.listed_costs
        scene.names = {*(self.names or ()), *spec.lexicon, *worlds}
        scene.needs_validation = False
        return scene

    @cached_property
    def shaping(self) -> tuple[str, ...]:
        return shaping_parameters(self.spec)

    @cached_property
    def listed_costs(self) -> dict[Value, Node]:
        content = self.spec.cost.content if self.spec.cost else None
        if isinstance(content, Table):
            return dict(zip(content.keys, content.values or (), strict=True))
        return {}

    @cached_property
    def plain_entries(self) -> list[Value]:
        """The lexicon entries whose degrees can be checked without running an agent."""
        return [text for text, entry in self.spec.lexicon.items() if self._is_plain(entry)]

    @cached_property
    def plain_prior(self) -> bool:
        return self.spec.prior is not None and self._is_plain(self.spec.prior)

    def _is_plain(self, entry: Entry) -> bool:
        if not entry.expressions():
            return False
        found = reach(self.spec, entry.expressions(), ["w"])
        runs_agent = any(definition.outcome_count for definition in found.definitions)
        elsewhere = {"at", *self.spec.language_models} & (found.calls | found.names)
        return not runs_agent and not elsewhere

    def reads_neural_model(self, node: Node) -> bool:
        neural = {name for name, model in self.spec.language_models.items() if model.neural}
        found = reach(self.spec, [node]) if neural else None
        return found is not None and bool(neural & (found.calls | found.names))

    def lexicon_has_word(self, word: Value) -> bool:
        return any(word in tokens(text) for text in self.spec.lexicon)
