"""A table's cells as text, for giving it back with a further column."""

from __future__ import annotations

import csv
import json
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rsacheck.errors import InputError, Span, did_you_mean
from rsacheck.reading.files import read_text_file
from rsacheck.reading.tables.entry import is_json_lines, table_source
from rsacheck.reading.tables.header import column_names
from rsacheck.reading.tables.json_lines import read_json_lines
from rsacheck.reading.tables.options import Options
from rsacheck.reading.tables.sheet import Sheet
from rsacheck.reading.tables.splitting import split
from rsacheck.syntax.source import standalone
from rsacheck.values.cells import Locator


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
    """`of_text` are the columns that are known to hold words."""
    options = Options(standalone(str(path), "<--table>"))
    source = table_source(path, options.file)
    raw_lines = re.split("\r\n?|\n", read_text_file(path))  # with its accents as they were saved
    if is_json_lines(source):
        columns, locate = read_json_lines(source, options)  # which refuses what is ill-formed
        lines = [line for line in raw_lines if line.strip()]
        rows = [_fields(line, [*columns]) for line in lines]
        return WrittenTable(source.name, [*columns], rows, locate)
    sheet = split(source, None)
    is_untitled = not sheet.rows or sheet.rows[0][0] != "row_name"
    names = column_names(sheet, Options(options.file, text=[*map(standalone, of_text)]))
    if len(names) == 1 and sheet.separator in (lines := [*map(str.strip, sheet.lines)]):
        place = Span(source.name, lines.index(sheet.separator) + 1)
        raise InputError("this row could be blank, or a word", place, "quote it, or remove it")
    for row, start, end in zip(sheet.rows, sheet.starts, sheet.ends, strict=True):
        row[:] = _untouched(row, "\n".join(raw_lines[start:end]), sheet)
        row[len(names) :] = [""] * (len(names) - len(row))
    titles = ["", *names[1:]] if is_untitled and names[0] == "row_name" else names
    return WrittenTable(
        source.name,
        titles,
        sheet.rows[1:],
        lambda row, name: sheet.place(row + 1, titles.index(name)),
    )


def _untouched(cells: list[str], line: str, sheet: Sheet) -> list[str]:
    """With their spaces and accents, unless those spaces decide where a cell's quotes begin."""
    quoting: Any = csv.QUOTE_MINIMAL if sheet.quoting else csv.QUOTE_NONE
    with suppress(csv.Error):
        raw = next(csv.reader([line], delimiter=sheet.separator, quoting=quoting))
        if [unicodedata.normalize("NFC", each).strip() for each in raw] == cells:
            return raw
    return cells


def _fields(line: str, names: Sequence[str]) -> list[str]:
    """A number keeps its digits, and a list or an object becomes JSON text."""
    row, spelt = json.loads(line), json.loads(line, parse_int=str, parse_float=str)
    keys = {unicodedata.normalize("NFC", key).strip(): key for key in row}
    pairs = ((row.get(keys.get(name)), spelt.get(keys.get(name))) for name in names)
    return [
        text
        if isinstance(text, str)
        else ""
        if value is None
        else json.dumps(value, ensure_ascii=False)
        for value, text in pairs
    ]
