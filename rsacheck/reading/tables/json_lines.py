"""A JSON Lines file to its columns of values: an object on each line, and a column for each key."""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

from rsacheck.errors import InputError, Place, Span
from rsacheck.limits import NESTING, limits, past_limit
from rsacheck.reading.tables.columns import Column, Fault, missing_cell
from rsacheck.reading.tables.options import Options
from rsacheck.reading.tables.sheet import CellPlace, lines_of
from rsacheck.reading.tables.summaries import refuse_summaries
from rsacheck.syntax.source import Source
from rsacheck.values.cells import Locator
from rsacheck.values.kinds import Record, Value
from rsacheck.values.texts import read_number, read_text, verbatim


class _Number(str):
    """As it is spelt, since a float would round it."""


class _Repeated:
    """In place of the values of a key that an object has twice."""


_Json: TypeAlias = "str | bool | _Repeated | list[_Json] | dict[str, _Json] | None"
_SURROGATE = re.compile("[\ud800-\udfff]")
_DECIMAL = re.compile("[-.0-9]+")
_BETWEEN = re.compile(r"\s*[{:,]\s*")
_ONE_A_LINE = 'write one object on each line, as in {"item": "dress", "n": 2}'


def _object(pairs: Sequence[tuple[str, _Json]]) -> dict[str, _Json]:
    result = dict(pairs)
    if len(result) < len(pairs) or not "".join(result).isascii():
        result = {}
        for key, value in pairs:
            name = _SURROGATE.sub("\ufffd", unicodedata.normalize("NFC", key))
            result[name] = _Repeated() if name in result else value
    return result


_DECODER = json.JSONDecoder(
    object_pairs_hook=_object, parse_float=_Number, parse_int=_Number, parse_constant=_Number
)


@dataclass(eq=False)
class _Lines:
    file: str
    lines: list[str]
    starts: list[int]  # the line of each row
    names: list[str]

    def cell_span(self, row: int, column: int) -> Span:
        """Of the value, or of the line's start if it lacks that key."""
        line, end = self.lines[self.starts[row]], 0
        while line[end:].strip("{} \t"):
            key, end, _ = _item_after(line, end)
            _, end, start = _item_after(line, end)
            if unicodedata.normalize("NFC", str(key)) == self.names[column]:
                return Span(self.file, self.starts[row] + 1, start + 1, end - start, line)
        return Span(self.file, self.starts[row] + 1, 1, 1, line)


def _item_after(line: str, sign: int) -> tuple[_Json, int, int]:
    """The key or value after the next `{`, `:` or `,`, with its end and its start."""
    between = _BETWEEN.match(line, sign)
    assert between
    return *_DECODER.raw_decode(line, between.end()), between.end()


def read_json_lines(source: Source, options: Options) -> tuple[dict[str, list[Value]], Locator]:
    if options.decimal_mark == ",":
        hint = "remove decimal: comma"
        raise InputError("the numbers of JSON have a decimal point", options.file, hint)
    lines = lines_of(source)
    starts = [place for place, line in enumerate(lines) if line.strip()]
    rows = []
    found: dict[str, _Json] = {}
    for start in starts:
        rows.append(_row(source.name, start + 1, lines[start]))
        found |= rows[-1]
        if len(found) * len(starts) > limits.list_length:
            raise past_limit("the size of this table", "list_length", Span(source.name))
    if not found:
        raise InputError("this table has no rows", Span(source.name), _ONE_A_LINE)
    options.check_columns(found)
    grid, as_written = _Lines(source.name, lines, starts, [*found]), {n.text for n in options.text}
    if not options.all_rows:
        texts = [[_text_of(row.get(name)) for row in rows] for name in grid.names]
        refuse_summaries(texts, options.missing, partial(CellPlace, grid))
    values = {}
    for place, name in enumerate(grid.names):
        reader = _Reader(name, options.missing, name in as_written)
        cells = [row.get(name) for row in rows]
        values[name] = reader.column(cells, partial(CellPlace, grid, column=place))
    return values, lambda row, name: CellPlace(grid, row, grid.names.index(name))


def _text_of(cell: _Json) -> str:
    return cell if isinstance(cell, str) else "" if cell is None else "…"


def _row(file: str, number: int, line: str) -> dict[str, _Json]:
    try:
        row = _DECODER.decode(line)
    except json.JSONDecodeError as error:
        place = Span(file, number, error.colno, 1, line)
        raise InputError(f"this line is not valid JSON: {error.msg}", place, _ONE_A_LINE) from None
    except RecursionError:
        message = f"this line's nesting is past the limit of {NESTING} levels"
        raise InputError(message, Span(file, number)) from None
    if not isinstance(row, dict):
        raise InputError(
            "this line is not a JSON object", Span(file, number, 1, 1, line), _ONE_A_LINE
        )
    return row


@dataclass
class _Reader:
    name: str
    missing: frozenset[str]
    as_written: bool

    def column(self, cells: Sequence[_Json], locate: Callable[[int], Place]) -> list[Value]:
        """Its texts and decimals are read together, since two of them may spell one number."""
        rows = [row for row, cell in enumerate(cells) if _may_be_a_name(cell)]
        written = [unicodedata.normalize("NFC", str(cells[row])).strip() for row in rows]
        texts = Column(self.name, written, self.missing)
        read = (
            texts.as_written
            if self.as_written
            else partial(texts.as_json, _Number in map(type, cells))
        )
        words = dict(zip(rows, read(lambda place: locate(rows[place])), strict=True))
        return [
            words[row] if row in words else self._cell(cell, locate(row))
            for row, cell in enumerate(cells)
        ]

    def _cell(self, cell: _Json, place: Place) -> Value:
        try:
            return self._value(cell, place, 0)
        except InputError as error:
            return Fault(error.message, error.hint).at(
                ascii(cell) if isinstance(cell, str) else "…", place
            )

    def _value(self, item: _Json, place: Place, depth: int) -> Value:
        if isinstance(item, str):
            return self._scalar(item, place)
        if item is None:
            return missing_cell(self.name)(place)
        if isinstance(item, bool):
            return verbatim(str(item).lower()) if self.as_written else item
        if isinstance(item, _Repeated):
            raise InputError("this key is repeated in its object", hint="rename or remove one")
        if depth >= NESTING // 2:
            raise InputError(f"this cell's nesting is past the limit of {NESTING // 2} levels")
        if isinstance(item, list):
            return tuple(self._value(each, place, depth + 1) for each in item)
        return Record({key: self._value(each, place, depth + 1) for key, each in item.items()})

    def _scalar(self, text: str, place: Place) -> Value:
        is_number = type(text) is _Number
        if text in self.missing or (is_number and text == "NaN"):
            return missing_cell(self.name)(place)
        if not is_number and not _is_unicode(text):
            raise InputError(
                "this text has half of a surrogate pair", hint="correct its \\u escape"
            )
        if self.as_written:
            return verbatim(unicodedata.normalize("NFC", text))
        value = read_number(str(text)) if is_number else read_text(text)
        if value is None:
            hint = f"if it marks a missing value, give the table missing: [{text}]"
            raise InputError(f"{text} is not a finite number", hint=hint)
        return value


def _may_be_a_name(cell: _Json) -> bool:
    """Not `1.0` or `1e-05`, which is how programs write a float."""
    if type(cell) is _Number:
        return len(cell) < 40 and _DECIMAL.fullmatch(cell) is not None and cell[-2:] != ".0"
    return isinstance(cell, str) and _is_unicode(cell)


def _is_unicode(text: str) -> bool:
    return text.isascii() or not _SURROGATE.search(text)
