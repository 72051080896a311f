"""Delimited text to rows of cells: which sign separates them, and whether `"` quotes them."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

from rsacheck.base.errors import InputError, Span
from rsacheck.files.reading.tables import spellings
from rsacheck.files.reading.tables.options import TableOptions
from rsacheck.files.reading.tables.sheet import Sheet, lines_of, trimmed
from rsacheck.limits import limits, past_limit

_SEPARATORS = "\t;,|"
_ROWS_SAMPLED = 50
_STRAY_QUOTE = (
    'check the quotes in this row: a cell with a quotation mark in it is written """so""", in '
    "quotes and with each mark doubled"
)


class _BadQuotes(InputError):
    pass


def split(file: str, text: str, options: TableOptions, trims: bool = True) -> Sheet:
    lines = lines_of(text)
    if "\0" in text[:100]:
        raise InputError(
            "this file is not UTF-8 text", Span(file), "it may need encoding: utf-16-le"
        )
    if re.match(r'\s*+(?:\[\s*+)?\{\s*+"', text):
        hint = "name the file .json for an array, or .jsonl for an object on each line"
        raise InputError("this looks like JSON, not CSV", Span(file), hint)
    if csv.field_size_limit() < len(text):  # the limit on a file's size is enough
        csv.field_size_limit(min(len(text), 2**31 - 1))
    first = next((place for place, line in enumerate(lines) if line.strip()), 0)
    if declared := re.fullmatch(r'"?sep=([^"])"?\1*', lines[first]):  # Excel's own declaration
        separator, lines[first] = declared[1], ""
    else:
        kept = (line for n, line in enumerate(lines, 1) if line.strip() and n not in options.skip)
        is_tsv = Path(file).suffix.lower() in (".tsv", ".tab")
        usual = "\t" if is_tsv else ";" if options.decimal_mark == "," else ","
        separator = _separator([*islice(kept, _ROWS_SAMPLED)], usual)
    try:
        return _Text(file, lines, separator, True).sheet(options, trims)
    except _BadQuotes:
        # Tab-separated files often have no quoting, and then each line is a whole row.
        rows = [line for line in lines if "\t" in line]
        if separator != "\t" or len({row.count("\t") for row in rows}) != 1 or '"' in rows[0]:
            raise
        return _Text(file, lines, separator, False).sheet(options, trims)


def _separator(sample: Sequence[str], usual: str) -> str:
    """The sign that gives the most rows one width. A title need not hold it."""
    if {*_SEPARATORS} & {*"".join(sample)} <= {usual} and usual in "".join(sample[:1]):
        return usual
    first, *others = [re.sub('"[^"]*"', '""', line) for line in sample] or [""]
    if not any(sign in first for sign in _SEPARATORS) and any(
        line.startswith('"" ') for line in (first, *others[:1])
    ):
        return " "  # R's write.table
    fits = {}
    for sign in _SEPARATORS:
        widths = Counter[int]()
        with suppress(csv.Error):
            for row in _reader(sample, sign, True) if any(sign in line for line in sample) else ():
                widths[len(row)] += 1
        most = max((count for width, count in widths.items() if width > 1), default=0)
        if sign in first or (2 * most > len(others) and sign in ("\t", ";", "|", usual)):
            fits[sign] = most
    return max(fits, key=fits.__getitem__, default=usual)


def _reader(
    lines: Iterable[str], separator: str, quoting: bool, trims: bool = True
) -> Iterator[list[str]]:
    return csv.reader(
        (f"{line}\n" for line in lines),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoting else csv.QUOTE_NONE,
        skipinitialspace=trims and separator != " ",
        strict=trims,
    )


class _Text:
    """Delimited text to split. Without `quoting`, a quotation mark is like any other character."""

    def __init__(self, file: str, lines: list[str], separator: str, quoting: bool) -> None:
        self.file, self.lines, self.separator, self.quoting = file, lines, separator, quoting
        self.starts = [0]  # the first line of each row, and then the end of the last

    def sheet(self, options: TableOptions, trims: bool) -> Sheet:
        rows = dict(self._rows(options, trims))
        sheet = Sheet(self.file, rows, self.span_of, self.separator)
        if self.quoting and trims and '"' in "".join(self.lines):
            kept = {n: row for n, row in rows.items() if n not in options.skip}
            header = next((n for n, row in kept.items() if any(row[1:])), min(kept, default=1))
            # Then a program that knows about quoting wrote it.
            is_quoted = all(text.startswith('"') for _, text in self._written(header) if text)
            sheet.may_have_row_names = all(self._lines_of(n)[0].startswith('"') for n in kept)
            is_quoted |= sheet.may_have_row_names and len(kept) > 1 and self.separator == " "
            body = {n: row for n, row in kept.items() if n > header}
            if not (is_quoted and options.all_rows):
                self._refuse_swallowed_rows(body, len(kept.get(header, ())), is_quoted)
            sheet.doubtful_quotes = {} if is_quoted else self._doubtful_quotes(body)
        return sheet

    def _rows(self, options: TableOptions, trims: bool) -> Iterator[tuple[int, list[str]]]:
        """The number and cells of each row that is not blank."""
        lines, starts, room, width = self.lines, self.starts, limits.list_length, 0
        reader: Any = _reader(lines, self.separator, self.quoting, trims)
        while starts[-1] < len(lines):
            start = starts[-1]
            try:
                row = next(reader)
            except csv.Error as error:
                if len(starts) not in options.skip or reader.line_num > start + 1:
                    raise self._invalid(start, error) from None
                row = []
            starts.append(end := reader.line_num)
            cells = [*map(trimmed if end > start + 1 else str.strip, row)]
            # With one column, `""` is how a missing value is told from a blank line.
            if any(cells) or (lines[start] == '""' and width == 1):
                room, width = room - len(cells) * bool(width), width or len(cells)
                if room < 0:
                    raise past_limit("the size of this table", "list_length", Span(self.file))
                yield len(starts) - 1, cells if trims else row

    def _invalid(self, start: int, error: csv.Error) -> InputError:
        line, hint = self.lines[start], _STRAY_QUOTE
        if '\\"' in line:
            hint = 'double each quotation mark in a cell; R\'s write.table needs qmethod = "double"'
        place = Span(self.file, start + 1, line.find('"') + 1 or 1, 1, line)
        return _BadQuotes(f"this is not valid CSV: {error}", place, hint)

    def _lines_of(self, number: int) -> list[str]:
        return self.lines[self.starts[number - 1] : self.starts[number]]

    def _written(self, number: int) -> list[tuple[int, str]]:
        """Each cell with its quotes, and its offset in the row."""
        sign, quoted = re.escape(self.separator), '"(?:[^"]|"")*+"|' if self.quoting else ""
        cells = re.finditer(
            f" *({quoted}[^{sign}]*)(?:{sign}|$)", "\n".join(self._lines_of(number))
        )
        return [(cell.start(1), cell[1]) for cell in cells]

    def span_of(self, number: int, column: int) -> Span:
        cells = self._written(number)
        (offset, text), line = cells[min(column, len(cells) - 1)], self.starts[number - 1]
        while offset > len(self.lines[line]):
            offset, line = offset - len(self.lines[line]) - 1, line + 1
        width = len(text.partition("\n")[0].rstrip())
        return Span(self.file, line + 1, offset + 1, max(1, width), self.lines[line])

    def _has_bare_words(self, body: dict[int, list[str]], column: int) -> bool:
        texts = ((n, cells[column]) for n, cells in body.items() if column < len(cells))
        words = (
            n
            for n, text in texts
            if text not in spellings.NO_VALUE and not spellings.is_measure(text)
        )
        return any(not self._written(n)[column][1].startswith('"') for n in words)

    def _refuse_swallowed_rows(
        self, body: dict[int, list[str]], width: int, is_quoted: bool
    ) -> None:
        """Refuses a cell that spans what look like rows, as a quotation in a word list would."""
        sample = [row for row in islice(body.values(), _ROWS_SAMPLED) if len(row) == width]
        numeric = [c for c in range(width) if spellings.are_measures(row[c] for row in sample)]
        has_bare_words = cache(partial(self._has_bare_words, body))

        def is_row(line: str, quoted: int) -> bool:
            """Whether a line is like a row. Spare separators may be a word's: `"Well,`."""
            cells = [cell.strip() for cell in line.split(self.separator)]
            spare = len(cells) - width
            if spare < 0 or (not spare and self.separator == "\t"):
                return not spare
            telling = [cells[c + spare * (c > quoted)] for c in numeric if c != quoted]
            fit = all(spellings.is_measure(text) or text in spellings.NO_VALUE for text in telling)
            return fit and (not spare or any(map(spellings.is_measure, telling)))

        for number in (n for n in body if self.starts[n] - self.starts[n - 1] > 1):
            lines = [*filter(str.strip, self._lines_of(number))]
            column = next(c for c, (_, text) in enumerate(self._written(number)) if "\n" in text)
            is_all_quoted = is_quoted and len(body) > 1 and not has_bare_words(column)
            if not is_all_quoted and 2 * sum(is_row(line, column) for line in lines) > len(lines):
                raise _BadQuotes(
                    f"this quotation mark makes one row of lines {self.starts[number - 1] + 1} to "
                    f"{self.starts[number]}, which look like rows of their own",
                    self.span_of(number, column),
                    f"{_STRAY_QUOTE}; if the cell does span lines, put the header's names in "
                    "quotes and give the table rows: all",
                )

    def _doubtful_quotes(self, body: dict[int, list[str]]) -> dict[tuple[int, int], str]:
        """Cells whose quotes may belong to the word, in a file that seems to have no quoting."""
        has_tabs = self.separator == "\t"
        if not has_tabs and not any('"' in "".join(cells) for cells in body.values()):
            return {}
        marked = {
            (number, column): text
            for number in body
            if '"' in self.lines[self.starts[number - 1]]
            for column, (_, text) in enumerate(self._written(number))
            if '"' in text
        }
        suspects = {c for (_, c), text in marked.items() if has_tabs or not text.startswith('"')}
        suspects = {column for column in suspects if self._has_bare_words(body, column)}
        return {
            (number, column): text
            for (number, column), text in marked.items()
            if column in suspects
            and text[0] == '"'
            and _needs_no_quotes(text[1:-1], self.separator)
        }


def _needs_no_quotes(text: str, separator: str) -> bool:
    """Excel quotes a comma even between tabs, but one at the end is more likely speech."""
    return bool(text.strip()) and not ({separator, '"', "\n"} & set(text) or "," in text[:-1])
