"""A change is an edit to a file's text, so it means what it would if it were made by hand."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

from rsacheck.language.syntax.source import Source
from rsacheck.language.syntax.yaml_nodes import YamlNode


class EditKind(StrEnum):
    LEXICON = "lexicon"
    ATTRIBUTE = "attribute"
    UTTERANCE = "utterance"
    PRIOR = "prior"
    COST = "cost"
    PARAMETER = "parameter"
    EQUATION = "equation"
    LANGUAGE_MODEL = "language_model"


@dataclass(frozen=True)
class Splice:
    """New text for a stretch of a file."""

    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Edit:
    file: str
    line: int
    column: int
    kind: EditKind
    change: str  # in words
    before: str
    splice: Splice
    real_path: str

    def applied_to(self, text: str) -> str:
        return text[: self.splice.start] + self.splice.text + text[self.splice.end :]


# No splice means that the text is written in a way that this change cannot be made to.
Change = tuple[Splice | None, str]


@dataclass(frozen=True)
class Site:
    """The changes at one place. Each is made only if it is drawn, since a lexicon has millions."""

    kind: EditKind
    node: YamlNode
    count: int
    change: Callable[[int], Change | None]
    variant: str = ""  # tells apart the sites of one kind at one node

    @property
    def source(self) -> Source:
        return self.node.source

    @property
    def real_path(self) -> str:
        return os.path.realpath(self.source.name)

    @property
    def position(self) -> tuple[int, int, str, str]:
        return self.node.line, self.node.column, self.kind, self.variant

    def edit(self, number: int) -> Edit | None:
        splice, words = self.change(number) or (None, "")
        if splice is None:
            return None
        text = self.source.text
        line = text.count("\n", 0, splice.start) + 1
        column = splice.start - text.rfind("\n", 0, splice.start)
        before = text[splice.start : splice.end]
        return Edit(
            self.source.name, line, column, self.kind, words, before, splice, self.real_path
        )


def listed(kind: EditKind, node: YamlNode, changes: Sequence[Change]) -> Iterator[Site]:
    if changes:
        yield Site(kind, node, len(changes), changes.__getitem__)
