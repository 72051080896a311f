"""A user's table, given back with a column of bits."""

from __future__ import annotations

import csv
import io
import math
from collections.abc import Iterator, Sequence

from click import style

from rsacheck.files.reading.tables.as_written import WrittenTable
from rsacheck.language_models.settings import Provenance
from rsacheck.output import json_format, profiles, text
from rsacheck.output.values import csv_text

_Bits = Sequence[float | None]


def _cell(bits: float | None) -> str:
    return "" if bits is None else "Inf" if bits == math.inf else f"{bits:.5f}"


def _rows(table: WrittenTable, name: str, bits: _Bits) -> Iterator[list[str]]:
    yield [*table.names, name]
    yield from ([*row, _cell(each)] for row, each in zip(table.rows, bits, strict=True))


def csv_lines(table: WrittenTable, name: str, bits: _Bits) -> Iterator[str]:
    for row in _rows(table, name, bits):
        buffer = io.StringIO()
        csv.writer(buffer).writerow(map(csv_text, row))
        yield buffer.getvalue().removesuffix("\r\n")


def text_lines(
    table: WrittenTable, name: str, bits: _Bits, model: Provenance | str
) -> Iterator[str]:
    header, *lines = map(text.not_a_command, text.table([*_rows(table, name, bits)]))
    yield from (style(header, bold=True), *lines, profiles.source_line(model))


def table_json(
    table: WrittenTable, name: str, bits: _Bits, model: Provenance | str
) -> json_format.Json:
    rows = (
        {**dict(zip(table.names, row, strict=True)), name: profiles.bits_json(each)}
        for row, each in zip(table.rows, bits, strict=True)
    )
    return {"version": 1, "model": profiles.model_json(model), "rows": [*rows]}
