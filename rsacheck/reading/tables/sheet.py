"""A table's cells as text, and the way back from a cell to its line and column."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

from rsacheck.errors import Span
from rsacheck.syntax.source import Source


def lines_of(source: Source) -> list[str]:
    """Not `source.lines`: what YAML takes for further line breaks may stand in a cell."""
    return source.text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


class Grid(Protocol):
    def cell_span(self, row: int, column: int) -> Span: ...


@dataclass(slots=True)
class CellPlace:
    grid: Grid
    row: int
    column: int

    def span(self) -> Span:
        return self.grid.cell_span(self.row, self.column)


@dataclass(eq=False)
class Sheet:
    """The rows that are not blank, header first, each with the range of lines that it takes."""

    file: str
    lines: list[str]
    separator: str
    quoting: bool  # if not, a quotation mark is a character like any other
    rows: list[list[str]]
    starts: list[int]
    ends: list[int]

    def place(self, row: int, column: int = 0) -> CellPlace:
        return CellPlace(self, row, column)

    def drop(self, rows: slice) -> None:
        del self.rows[rows], self.starts[rows], self.ends[rows]

    def written(self, row: int) -> Iterator[tuple[int, str]]:
        """Each cell with its quotes, and its offset in the row."""
        sign = re.escape(self.separator)
        quoted = '"(?:[^"]|"")*+"|' if self.quoting else ""
        text = "\n".join(self.lines[self.starts[row] : self.ends[row]])
        for cell in re.finditer(f" *({quoted}[^{sign}]*)(?:{sign}|$)", text):
            yield cell.start(1), cell[1]

    def cell_span(self, row: int, column: int) -> Span:
        cells = list(self.written(row))
        (offset, text), line = cells[min(column, len(cells) - 1)], self.starts[row]
        while offset > len(self.lines[line]):
            offset, line = offset - len(self.lines[line]) - 1, line + 1
        width = len(text.partition("\n")[0].rstrip())
        return Span(self.file, line + 1, offset + 1, max(1, width), self.lines[line])
