"""JSON to columns: an array of objects, or an object on each line. Each key is a column."""

from __future__ import annotations

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache

from rsacheck.base.errors import InputError, Span
from rsacheck.base.values.structures import DECODER, Parsed
from rsacheck.files.reading.tables.options import TableOptions
from rsacheck.files.reading.tables.sheet import Part, lines_of
from rsacheck.language.syntax.source import Source
from rsacheck.limits import NESTING, check_length

_VISIBLE, _BETWEEN = re.compile(r"\S"), re.compile(r"\s*[{:,]\s*")
_HINTS = {
    False: 'write one object on each line, as in {"item": "dress", "n": 2}',
    True: "write one array of objects; for an object on each line, name the file .jsonl",
}


def read_json(source: Source, options: TableOptions, is_array: bool) -> Part:
    if options.decimal_mark == ",":
        raise InputError("the numbers of JSON have a point", options.files[0], "remove decimal")
    lines = lines_of(source.text)
    text = "\n".join(lines)
    line_starts = cache(lambda: [0, *(found.end() for found in re.finditer("\n", text))])

    def span_at(offset: int, width: int = 1) -> Span:
        line = bisect_right(line_starts(), offset)
        column, written = offset - line_starts()[line - 1], lines[line - 1]
        return Span(source.name, line, column + 1, min(width, len(written) - column) or 1, written)

    try:
        found = {n: (at, row) for n, at, row in (_of_array(text) if is_array else _of_lines(lines))}
    except json.JSONDecodeError as error:
        message = f"this is not valid JSON: {error.msg}"
        raise InputError(message, span_at(error.pos), _HINTS[is_array]) from None
    last, rows = max(found, default=0), dict[int, dict[str, Parsed]]()
    for number in sorted(found.keys() - options.skipped(last, source.name)):
        offset, row = found[number]
        if not isinstance(row, dict):
            raise InputError("this is not a JSON object", span_at(offset), _HINTS[is_array])
        rows[number] = row
    offsets = {number: offset for number, (offset, _) in found.items()}
    names = [*dict.fromkeys(name for row in rows.values() for name in row)]
    check_length(len(names) * len(rows), "this table")

    def span_of(number: int, column: int) -> Span:
        """Where a cell's value stands, or its object's start if that lacks the key."""
        end = offsets[number]
        while (key := _BETWEEN.match(text, end)) and text[key.end()] == '"':
            name, end = DECODER.raw_decode(text, key.end())
            start = (_BETWEEN.match(text, end) or key).end()
            _, end = DECODER.raw_decode(text, start)
            if Source("", name).text == names[column]:
                return span_at(start, end - start)
        return span_at(offsets[number])

    columns = [[row.get(name) for row in rows.values()] for name in names]
    return Part(names, columns, [*rows], span_of, None, last=last)


def _decoded(text: str, offset: int) -> tuple[Parsed, int]:
    """The JSON value at an offset, and the offset of what follows it."""
    try:
        value, end = DECODER.raw_decode(text, offset)
    except RecursionError:
        raise json.JSONDecodeError(
            f"its nesting is past the limit of {NESTING} levels", text, offset
        ) from None
    return value, _after_space(text, end)


def _after_space(text: str, offset: int) -> int:
    found = _VISIBLE.search(text, offset)
    return found.start() if found else len(text)


def _of_lines(lines: list[str]) -> Iterator[tuple[int, int, Parsed]]:
    """Each row's number, offset and value."""
    offset = 0
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                row, end = _decoded(line, start := _after_space(line, 0))
                if end < len(line):
                    raise json.JSONDecodeError("Extra data", line, end)
                yield number, offset + start, row
        except json.JSONDecodeError as error:
            error.pos += offset
            raise
        offset += len(line) + 1


def _of_array(text: str) -> Iterator[tuple[int, int, Parsed]]:
    offset, number = _after_space(text, 0), 0
    while text[offset : offset + 1] == ("," if number else "["):
        start, number = _after_space(text, offset + 1), number + 1
        if number == 1 and text[start : start + 1] == "]":
            return
        row, offset = _decoded(text, start)
        yield number, start, row
    if not number or text[offset:].rstrip() != "]":
        raise json.JSONDecodeError("Expecting one array", text, offset)
