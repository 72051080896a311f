"""A table's cells as text, for giving it back with a further column."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rsacheck.cells import Locator
from rsacheck.errors import InputError, Span, did_you_mean
from rsacheck.reading.tables.entry import is_json_lines, table_source
from rsacheck.reading.tables.header import column_names
from rsacheck.reading.tables.json_lines import read_json_lines
from rsacheck.reading.tables.options import Options
from rsacheck.reading.tables.sheet import lines_of
from rsacheck.reading.tables.splitting import split
from rsacheck.syntax.source import standalone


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
    if is_json_lines(source):
        columns, locate = read_json_lines(source, options)  # which refuses what is ill-formed
        lines = [line for line in lines_of(source) if line.strip()]
        rows = [[_cell(row.get(name)) for name in columns] for row in map(json.loads, lines)]
        return WrittenTable(source.name, [*columns], rows, locate)
    sheet = split(source, None)
    names = column_names(sheet, Options(options.file, text=[*map(standalone, of_text)]))
    for row in sheet.rows:
        row[len(names) :] = [""] * (len(names) - len(row))
    return WrittenTable(
        source.name,
        names,
        sheet.rows[1:],
        lambda row, name: sheet.place(row + 1, names.index(name)),
    )


def _cell(value: object) -> str:
    return (
        value
        if isinstance(value, str)
        else ""
        if value is None
        else json.dumps(value, ensure_ascii=False)
    )
