"""A table's cells as text, for giving it back with a further column."""

from __future__ import annotations

import json
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rsacheck.base.errors import InputError, Span, did_you_mean
from rsacheck.base.values.cells import Locator
from rsacheck.base.values.structures import Digits, Parsed
from rsacheck.files.reading.files import read_content
from rsacheck.files.reading.tables.delimited import split
from rsacheck.files.reading.tables.entry import read_part
from rsacheck.files.reading.tables.options import TableOptions
from rsacheck.files.reading.tables.sheet import lines_of, trimmed
from rsacheck.language.syntax.source import standalone


@dataclass
class WrittenTable:
    file: str
    names: list[str]
    rows: list[list[str]]
    locate: Locator

    def column(self, name: str) -> int:
        if self.names.count(name) > 1:
            raise InputError(f'two columns are called "{name}"', Span(self.file), "rename one")
        if name not in self.names:
            hint = did_you_mean(name, self.names) or f"it has {', '.join(self.names)}"
            raise InputError(f'this table has no column "{name}"', Span(self.file), hint)
        return self.names.index(name)


def read_as_written(path: Path, of_text: Sequence[str]) -> WrittenTable:
    """Reads a table's cells as text. `of_text` are the columns known to hold words."""
    name = standalone(str(path), "<--table>")
    options = TableOptions([name], text=[*map(standalone, of_text)])
    part = read_part(path, name, options)
    if part.is_empty:
        raise InputError("this table has no rows of data", Span(str(path)))
    names = part.names
    rows = [[*map(_as_text, cells)] for cells in zip(*part.columns, strict=True)]
    if part.separator:  # again, with the spaces and accents as they were saved
        text = read_content(path)
        if len(names) == 1 and part.separator in (lines := [*map(str.strip, lines_of(text))]):
            place = Span(str(path), lines.index(part.separator) + 1)
            raise InputError("this row could be blank, or a word", place, "quote it, or remove it")
        saved = split(str(path), text, options, trims=False).rows
        names = ["", *names[1:]] if names[0] not in saved[part.header][0] else names
        for number, row in zip(part.numbers, rows, strict=True):
            raw = saved.get(number, [])[: len(row)]
            if [trimmed(unicodedata.normalize("NFC", each)) for each in raw] == row:
                row[:] = raw
    return WrittenTable(str(path), names, rows, lambda row, n: part.place(row, names.index(n)))


def _as_text(cell: Parsed, is_inside: bool = False) -> str:
    """A number keeps its digits, and a list or an object becomes JSON text."""
    if isinstance(cell, list):
        return f"[{', '.join(_as_text(each, True) for each in cell)}]"
    if isinstance(cell, dict):
        return (
            f"{{{', '.join(f'{_as_text(k, True)}: {_as_text(v, True)}' for k, v in cell.items())}}}"
        )
    if type(cell) is Digits or (not is_inside and isinstance(cell, str | None)):
        return str(cell or "")
    return json.dumps(cell, ensure_ascii=False, default=repr)
