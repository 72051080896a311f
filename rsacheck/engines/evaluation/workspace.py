"""What the models of one file share in one arithmetic."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol, TypeAlias

from rsacheck.arithmetic.interface import Arithmetic
from rsacheck.base.errors import InputError, did_you_mean
from rsacheck.base.values.identity import are_two_words, marked, spellings
from rsacheck.base.values.kinds import Number, Text, Value, is_exact
from rsacheck.base.values.texts import tokens
from rsacheck.engines.evaluation.memo import CallStack
from rsacheck.engines.evaluation.scene import ReadyScene
from rsacheck.language.functions.context import Batching
from rsacheck.language.resolution.terms import FitSummary, Term, Variable
from rsacheck.language.syntax.tree import Syntax

# Gives a summary of a fit its value, from the model, the term and the values of its variables.
Maxima: TypeAlias = Callable[[Any, FitSummary, Mapping[Variable, Value]], Value]


class Arrays(Protocol):
    """Computes many cells at once. Each method gives None, or false, to decline."""

    used: bool

    @property
    def is_full(self) -> bool: ...

    def row(
        self, model: Any, name: str, kept: Sequence[bool] | None, givens: tuple[Value, ...]
    ) -> Mapping[Value, Number] | None:
        """An agent's row or, by tuples of the outcomes that are kept, a marginal of it."""

    def takes(self, model: Any, term: Term) -> bool: ...

    def value(self, model: Any, term: Term, bindings: Mapping[Variable, Value]) -> Value | None: ...

    def finds_weights_sound(self, model: Any) -> bool: ...

    def finds_function_sound(self, model: Any, name: str, lists: Sequence[Sequence[Value]]) -> bool:
        """Whether a definition gives a weight for every combination of these arguments."""


class Workspace:
    def __init__(
        self, scenes: Mapping[str, ReadyScene], numbers: Arithmetic, skips_zeros: bool
    ) -> None:
        self.scenes, self.numbers, self.skips_zeros = scenes, numbers, skips_zeros
        self.stack = CallStack()
        self.arrays: Arrays | None = None
        self.maxima: Maxima | None = None
        self.inner_engines: dict[int, Any] = {}  # for limits, by the length of an expansion
        self.words = frozenset().union(*(scene.words for scene in scenes.values()))
        self.gives_hints = True  # finding one is slow, and of no use if no error is shown
        self.built_domains = False
        self.measured = False  # a neural model was read
        self.batcher: Batching | None = None
        self.inexact = False  # the claim compared something that is not rational
        self.folds: dict[Syntax, bool] = {}  # whether a claim's all, any or sum ever had an item
        self.awaited: tuple[Syntax, ...] = ()  # folds whose first items end a trial run

    def are_two_words(self, left: Text, right: Text) -> bool:
        return are_two_words(left, right, self.words)

    def are_alike(self, one: Value, other: Value) -> bool:
        """Whether equal values are also alike in kind (`true`, 1) and spelling (`007`, 7)."""
        if not is_exact(one) or not is_exact(other):
            return True
        is_spelling_read = any(scene.spec.language_models for scene in self.scenes.values())
        spelt_alike = not is_spelling_read or spellings(one) == spellings(other)
        return spelt_alike and marked(one) == marked(other)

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
        """Refuses a word that no scene has, since a misspelling would just equal nothing."""
        if word := self._unknown_word(text):
            known = sorted(name for scene in self.scenes.values() for name in scene.names or ())
            raise InputError(f'"{word}" is not a name in the scene', hint=did_you_mean(word, known))
