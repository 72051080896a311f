"""Delimited text to rows of cells: which sign separates them, and whether `"` quotes them."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from rsacheck.errors import InputError, Span
from rsacheck.limits import limits, past_limit
from rsacheck.reading.tables import spellings
from rsacheck.reading.tables.sheet import Sheet, lines_of
from rsacheck.syntax.source import Source

_SEPARATORS = "\t;,|"
_ROWS_SAMPLED = 50
_STRAY_QUOTE = (
    'check the quotes in this row: a cell with a quotation mark in it is written """so""", in '
    "quotes and with each mark doubled"
)


def split(source: Source, decimal_mark: str | None) -> Sheet:
    lines = lines_of(source)
    if csv.field_size_limit() < len(source.text):  # the limit on a file's size is enough
        csv.field_size_limit(min(len(source.text), 2**31 - 1))
    first = next((place for place, line in enumerate(lines) if line.strip()), 0)
    if declared := re.fullmatch(r'"?sep=([^"])"?\1*', lines[first]):  # Excel's own declaration
        separator, first = declared[1], first + 1
    else:
        is_tsv = Path(source.name).suffix.lower() in (".tsv", ".tab")
        usual = "\t" if is_tsv else ";" if decimal_mark == "," else ","
        separator = _separator(lines[first:], usual)
    try:
        sheet = _sheet(source.name, lines, first, separator, quoting=True)
        _refuse_swallowed_rows(sheet)
    except _BadQuotes:
        if not _has_no_quoting(lines[first:], separator):
            raise
        return _sheet(source.name, lines, first, separator, quoting=False)
    return sheet


class _BadQuotes(InputError):
    pass


def _separator(lines: Sequence[str], usual: str) -> str:
    sample = list(islice(filter(str.strip, lines), _ROWS_SAMPLED))
    header, *body = [re.sub('"[^"]*"', '""', line) for line in sample] or [""]
    if signs := [sign for sign in _SEPARATORS if sign in header]:
        # A column's name may hold another of the signs.
        return min(signs, key=lambda sign: _share_of_misfits(lines, sign))
    if header.startswith('"" ""') or (header == '""' and body and body[0].startswith('"" ')):
        return " "  # R's write.table
    # One column, or else a title, which the rows under it must not seem to fit.
    everywhere = (s for s in "\t;|" if body and 2 * sum(s in line for line in body) > len(body))
    return next(everywhere, usual)


def _share_of_misfits(lines: Sequence[str], separator: str) -> float:
    widths: list[int] = []
    with suppress(csv.Error):
        for row in islice(filter(any, _reader(lines, separator, True)), _ROWS_SAMPLED):
            widths.append(len(row))
    # A decimal comma in every row can match one in the header, so a stray row decides nothing.
    share = sum(width != widths[0] for width in widths) / len(widths) if widths else 1
    return share if share >= 0.5 else 0


def _reader(lines: Iterable[str], separator: str, quoting: bool) -> Iterator[list[str]]:
    return csv.reader(
        (f"{line}\n" for line in lines),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoting else csv.QUOTE_NONE,
        skipinitialspace=separator != " ",
        strict=True,
    )


def _sheet(file: str, lines: list[str], first: int, separator: str, quoting: bool) -> Sheet:
    sheet = Sheet(file, lines, separator, quoting, [], [], [])
    start, room = first, limits.list_length
    try:
        for row in _reader(islice(lines, first, None), separator, quoting):
            end = start + 1
            if '"' in lines[start]:
                end += "".join(row).count("\n")
            cells = list(map(str.strip, row))
            # With one column, `""` is how a missing value is told from a blank line.
            if any(cells) or (lines[start] == '""' and sheet.rows and len(sheet.rows[0]) == 1):
                room -= len(cells) if sheet.rows else 0
                if room < 0:
                    raise past_limit("the size of this table", "list_length", Span(file))
                sheet.rows.append(cells)
                sheet.starts.append(start)
                sheet.ends.append(end)
            start = end
    except csv.Error as error:
        place = Span(file, start + 1, lines[start].find('"') + 1 or 1, 1, lines[start])
        hint = _STRAY_QUOTE
        if '\\"' in lines[start]:
            hint = 'double each quotation mark in a cell; R\'s write.table needs qmethod = "double"'
        raise _BadQuotes(f"this is not valid CSV: {error}", place, hint) from None
    return sheet


def quotes_its_header(sheet: Sheet) -> bool:
    """Then a program that knows about quoting wrote it."""
    return all(text.startswith('"') for _, text in sheet.written(0) if text)


def _refuse_swallowed_rows(sheet: Sheet) -> None:
    """With a word in each row, the marks around a quotation would make one cell of many rows."""
    heights = [end - start for start, end in zip(sheet.starts, sheet.ends, strict=True)]
    tall = [row for row, height in enumerate(heights) if row and height > 1]
    if not tall or quotes_its_header(sheet):
        return
    width = len(sheet.rows[0])
    sample = [row for row in sheet.rows[1:_ROWS_SAMPLED] if len(row) == width]
    numeric = [c for c in range(width) if spellings.are_measures(row[c] for row in sample)]

    def is_row(line: str, quoted: int) -> bool:
        """Further separators may belong to the word, as in `"Well,`, if numbers bear that out."""
        cells = [cell.strip() for cell in line.split(sheet.separator)]
        spare = len(cells) - width
        if spare < 0 or (not spare and sheet.separator == "\t"):
            return not spare
        telling = [cells[c + spare * (c > quoted)] for c in numeric if c != quoted]
        fit = all(spellings.is_measure(text) or text in spellings.NO_VALUE for text in telling)
        return fit and (not spare or any(map(spellings.is_measure, telling)))

    for row in tall:
        lines = list(filter(str.strip, sheet.lines[sheet.starts[row] : sheet.ends[row]]))
        column = next(c for c, (_, text) in enumerate(sheet.written(row)) if "\n" in text)
        if 2 * sum(is_row(line, column) for line in lines) > len(lines):
            raise _BadQuotes(
                f"this quotation mark makes one row of lines {sheet.starts[row] + 1} to "
                f"{sheet.ends[row]}, which look like rows of their own",
                sheet.place(row, column),
                f"{_STRAY_QUOTE}; if the cell does span lines, put the header's names in quotes",
            )


def _has_no_quoting(lines: Sequence[str], separator: str) -> bool:
    """Tab-separated files often have none, and then each line is a whole row."""
    rows = list(filter(str.strip, lines))
    is_even = len({line.count(separator) for line in rows}) == 1
    return separator == "\t" and is_even and '"' not in rows[0]


def doubtful_quotes(sheet: Sheet) -> dict[tuple[int, int], str]:
    """The cells, by row and column, whose quotes may belong to the word: `"Hello"`.

    They need no quotes, and stand in a file that gives signs of having no quoting.
    """
    if not sheet.quoting or quotes_its_header(sheet):
        return {}
    has_tabs = sheet.separator == "\t"
    if not has_tabs and not any('"' in "".join(cells) for cells in sheet.rows):
        return {}
    quoted, with_bare_marks = {}, set()
    for row, start in enumerate(sheet.starts):
        for column, (_, text) in enumerate(sheet.written(row) if '"' in sheet.lines[start] else ()):
            if text.startswith('"'):
                quoted[row, column] = text
            elif '"' in text:
                with_bare_marks.add(column)
    suspects = {column for _, column in quoted} if has_tabs else with_bare_marks
    partly_quoted = {
        column
        for column in suspects
        for row, cells in enumerate(sheet.rows)
        if row and (row, column) not in quoted and column < len(cells)
        if cells[column] not in spellings.NO_VALUE and not spellings.is_measure(cells[column])
    }
    return {
        (row, column): text
        for (row, column), text in quoted.items()
        if row and column in partly_quoted and _needs_no_quotes(text[1:-1], sheet.separator)
    }


def _needs_no_quotes(text: str, separator: str) -> bool:
    """Excel quotes a comma even between tabs, but one at the end is more likely speech."""
    return bool(text.strip()) and not ({separator, '"', "\n"} & set(text) or "," in text[:-1])
