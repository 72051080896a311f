"""A table's cells before they are values, and the way back from a cell to where it was written."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from rsacheck.base.errors import Span

SpanOf: TypeAlias = Callable[[int, int], Span]  # from a row's number, and a column counted from 0


def lines_of(text: str) -> list[str]:
    """Splits at CR and LF only, since YAML's further line breaks may stand in a cell."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def trimmed(text: str) -> str:
    """Strips a cell's outer spaces. A line break stays, since a prompt may end in one."""
    return text.strip(" ") if "\n" in text else text.strip()


@dataclass(slots=True)
class CellPlace:
    span_of: SpanOf
    row: int
    column: int

    def span(self) -> Span:
        return self.span_of(self.row, self.column)


@dataclass(eq=False)
class Sheet:
    """Rows of text, any header among them. They are numbered from 1, as `skip` counts them."""

    file: str
    rows: dict[int, list[str]]
    span_of: SpanOf
    separator: str = ""
    may_have_row_names: bool = False  # as R writes them, with no cell in the header
    doubtful_quotes: Mapping[tuple[int, int], str] = field(default_factory=dict)


@dataclass(eq=False)
class Part:
    """One file's columns. A cell is text; or, from JSON or Python, any of `structures.Parsed`."""

    names: list[str]  # "" for a column that has none
    columns: Sequence[Sequence[Any]]
    numbers: Sequence[int]  # of its rows
    span_of: SpanOf
    separator: str | None = ""  # None if its cells are parsed already
    doubtful_quotes: Mapping[tuple[int, int], str] = field(default_factory=dict)
    last: int = 0  # the number of the file's last row
    header: int = 0

    @property
    def is_empty(self) -> bool:
        return not (self.names and self.numbers)

    def place(self, row: int, column: int = 0) -> CellPlace:
        return CellPlace(self.span_of, self.numbers[row], column)
