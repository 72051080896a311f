"""A sheet's header, under any title, and its columns."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from rsacheck.base.errors import InputError
from rsacheck.files.reading.tables import spellings
from rsacheck.files.reading.tables.options import TableOptions
from rsacheck.files.reading.tables.sheet import Part, Sheet

_ROWS_SAMPLED = 50
_IMPORT_ID = re.compile("""{["']ImportId["']:""")


def under_its_header(sheet: Sheet, options: TableOptions) -> Part:
    last = max(sheet.rows, default=0)
    for number in options.skipped(last, sheet.file):
        sheet.rows.pop(number, None)
    numbers, rows = [*sheet.rows], [*sheet.rows.values()]
    sheet.rows = {}  # a place needs only the file's text
    top = _title_height(rows[:_ROWS_SAMPLED], numbers)
    # Under its names Qualtrics writes the questions, and then a row that nothing else writes.
    is_id = [any(map(_IMPORT_ID.match, row)) for row in rows[top + 1 : top + 3]]
    start = top + (is_id.index(True) + 2 if any(is_id) and not options.all_rows else 1)
    if len(rows) <= start:
        return Part([], (), (), sheet.span_of)
    names, body = rows[top], rows[start:]
    if sheet.may_have_row_names and _start_with_their_names(body, len(names) + 1, sheet.separator):
        names = ["", *names]
    width = len(names)
    while width > 1 and not names[width - 1] and not any(any(row[width - 1 :]) for row in body):
        width -= 1
    part = Part(names[:width], (), numbers[start:], sheet.span_of, sheet.separator, last=last)
    part.header, part.doubtful_quotes = numbers[top], sheet.doubtful_quotes
    if set(map(len, body)) != {width}:
        _check_widths(part, body, len(names), options)
    part.columns = [*islice(zip(*body, strict=False), width)]
    if not names[0] and "row_name" not in names and any(part.columns[0]):
        part.names[0] = "row_name"  # R and pandas leave it untitled
    return part


def _title_height(rows: Sequence[list[str]], numbers: Sequence[int]) -> int:
    """How many rows are a title, which has fewer cells than those under it, or fills only one."""
    [(width, _)] = Counter(map(len, rows[:0:-1])).most_common(1) or [(0, 0)]
    for top, row in enumerate(rows[:-1]):
        if len(row) >= width > 1 and any(row[1:]):
            above = rows[top - 1] if top else []
            # Or a header that lacks a name would pass for a title, and a row of words for a header.
            is_apart = numbers[top] - numbers[top - 1] > 1 or len(above) >= width
            is_prose = not any(above[1:]) and " " in "".join(above)
            columns = zip(row, *rows[top + 1 :], strict=False)
            is_named = any(spellings.heads_numbers(name, cells) for name, *cells in columns)
            return top if is_apart or is_prose or is_named else 0
    return 0


def _start_with_their_names(body: Sequence[list[str]], width: int, separator: str) -> bool:
    return (
        all(len(row) == width for row in body)
        and any(row[-1] for row in body)
        and len({row[0] for row in body}) == len(body)
        and (separator != "," or not all(row[-1].isdigit() for row in body))
    )


def _check_widths(
    part: Part, body: Sequence[list[str]], written: int, options: TableOptions
) -> None:
    width = len(part.names)
    for row, cells in enumerate(body):
        # With one column, the sign after `Hello,` may be part of the word.
        is_padded = (width > 1 or len(cells) == written) and not any(cells[width:])
        if len(cells) == width or (len(cells) > width and is_padded):
            continue
        hint = (
            f"a cell that holds {part.separator!r} (such as a decimal comma) needs quotes; if the "
            f"row is no data, {options.to_skip(part, row)}"
        )
        if part.names[0].startswith("#") or cells[0].startswith("#"):
            hint = "if PCIbex or Ibex wrote it, give the table format: pcibex"
        elif len(set(map(len, body))) == 1:
            hint += f"; if the header is a title, {options.to_skip(part, -1)}"
            hint += "; if the rows start with their names, as from R, give that column a name too"
        message = f"this row has {len(cells)} cells, but the header has {width}"
        raise InputError(message, part.place(row), hint)
