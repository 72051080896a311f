"""What the models of one file share in one arithmetic."""

from __future__ import annotations

from collections.abc import Mapping

from rsacheck.errors import InputError, did_you_mean
from rsacheck.evaluation.memo import CallStack
from rsacheck.evaluation.scene import Scene
from rsacheck.identity import are_two_words
from rsacheck.numbers.arithmetic import Arithmetic
from rsacheck.syntax.tree import Node
from rsacheck.values import Text, Value, tokens


class Workspace:
    def __init__(self, scenes: Mapping[str, Scene], numbers: Arithmetic, skips_zeros: bool) -> None:
        self.scenes, self.numbers, self.skips_zeros = scenes, numbers, skips_zeros
        self.stack = CallStack()
        self.words = frozenset().union(*(scene.words for scene in scenes.values()))
        self.built_domains = False
        self.measured = False  # a neural model was read
        self.inexact = False  # the claim compared something that is not rational
        self.folds: dict[Node, bool] = {}  # whether a claim's all, any or sum ever had an item

    def are_two_words(self, left: Text, right: Text) -> bool:
        return are_two_words(left, right, self.words)

    def read_empty(self, row: str) -> None:
        self.stack.read_empty(row)

    def _unknown_word(self, text: Value) -> str | None:
        scenes = self.scenes.values()
        for scene in scenes:
            if isinstance(text, str) and scene.names and scene.names.issuperset(text.split()):
                return None
        if any(scene.names is None or scene.spec.neural for scene in scenes):
            return None
        words = (str(word) for word in tokens(text) if isinstance(word, str))
        return next((w for w in words if not any(w in (s.names or ()) for s in scenes)), None)

    def is_named(self, text: Value) -> bool:
        return self._unknown_word(text) is None

    def require_named(self, text: Value) -> None:
        """A misspelling in quotes would otherwise just be unequal to everything."""
        if word := self._unknown_word(text):
            known = sorted(name for scene in self.scenes.values() for name in scene.names or ())
            raise InputError(f'"{word}" is not a name in the scene', hint=did_you_mean(word, known))
