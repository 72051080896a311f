"""What a comparison, or a function that reads the scene, may ask of the model it runs in."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Container, Mapping, Sequence
from typing import Any, Protocol

from rsacheck.arithmetic.interface import Arithmetic
from rsacheck.base.values.domains import Domain
from rsacheck.base.values.kinds import Number, Record, Text, TokenText, Value
from rsacheck.language.model.scenes import Definition, LanguageModel


class Batching(Protocol):
    def stand_ins(
        self, source: Any, text: Value | None, context: Value | None
    ) -> Sequence[Number] | None:
        """Notes a neural read, and may give guesses. No text means a row; no context, words."""


class FileView(Protocol):
    """What holds for all the scenes of a file."""

    numbers: Arithmetic
    measured: bool  # a neural model was read
    batcher: Batching | None  # None where one cannot be

    @property
    def words(self) -> Container[str]:
        """Which of `true`, `false`, `1`, `0`, `yes` and the like are words."""

    def are_two_words(self, left: Text, right: Text) -> bool: ...

    def is_named(self, text: Value) -> bool: ...

    def require_named(self, text: Value) -> None: ...

    def read_empty(self, row: str) -> None: ...


class WideRow(Mapping[Value, Number]):
    """A row with too many outcomes to compare one by one."""

    @abstractmethod
    def leaders(self, count: int) -> dict[Value, Number]:
        """The scores, not normalised, of all outcomes that may be among so many of the best."""


class Chooser(Protocol):
    """An agent, as a built-in function sees it."""

    definition: Definition

    @property
    def domains(self) -> Sequence[Domain]: ...

    def row(self, givens: tuple[Value, ...]) -> Mapping[Value, Number]: ...


class Weights(Protocol):
    def meaning(self, text: Text, world: Value) -> Number: ...

    def cost(self, text: Text) -> Number: ...

    def prior(self, world: Value) -> Number: ...


class SceneView(Protocol):
    numbers: Arithmetic

    @property
    def engine(self) -> FileView: ...

    @property
    def semantics(self) -> Weights: ...

    def agent(self, name: str) -> Chooser | None: ...

    def language_model(self, name: str) -> LanguageModel | None: ...

    def as_spelt(self, text: TokenText, token: Value) -> Text: ...

    def domain(self, name: str) -> Domain: ...

    def member(self, domain: Domain, value: Value) -> Value: ...

    def attributes(self, owner: Value) -> Record | None: ...
