"""One sheet of an Excel workbook, as text."""

from __future__ import annotations

import datetime
import io
import unicodedata
import warnings
from typing import Any

import openpyxl
from openpyxl.utils import get_column_letter

from rsacheck.base.errors import InputError, Span, did_you_mean
from rsacheck.files.reading.tables.options import TableOptions
from rsacheck.files.reading.tables.sheet import Sheet, trimmed
from rsacheck.files.reading.tables.spellings import UNCALCULATED
from rsacheck.limits import check_length


def read_workbook(file: str, content: bytes, options: TableOptions) -> Sheet:
    try:
        with warnings.catch_warnings(action="ignore"):  # of styles that it does not know
            title, rows = _sheet(content, options, with_results=True)
            # A program that writes a formula need not calculate it, and its cell then looks empty.
            has_gaps = any(None in row for row in rows)
            written = _sheet(content, options, with_results=False)[1] if has_gaps else rows
    except InputError as error:
        raise error.at(Span(file)) from None
    except Exception as error:  # openpyxl lets through whatever its parsers raise
        message = f"this workbook cannot be read: {error}"
        raise InputError(message, Span(file), "save it again as .xlsx, with no password") from None
    width, texts = max(map(len, rows), default=0), dict[int, list[str]]()
    for number, pair in enumerate(zip(rows, written, strict=True), 1):
        values = (UNCALCULATED if x is None and y else x for x, y in zip(*pair, strict=True))
        if any(cells := [_text(value, options.decimal_mark or ".") for value in values]):
            texts[number] = cells + [""] * (width - len(cells))

    def span_of(number: int, column: int) -> Span:
        label = f"sheet {title}, cell {get_column_letter(column + 1)}{number}"
        return Span(file, number, column + 1, label=label)

    return Sheet(file, texts, span_of)


def _sheet(content: bytes, options: TableOptions, with_results: bool) -> tuple[str, list[Any]]:
    book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=with_results)
    sheets = {unicodedata.normalize("NFC", each.title): each for each in book.worksheets}
    name = options.sheet.text if options.sheet else next(iter(sheets)) if len(sheets) == 1 else None
    if name not in sheets:
        message = f'has no sheet "{name}"' if name else "has several sheets"
        hint = did_you_mean(name or "", sheets) or f"give the table sheet: {' or '.join(sheets)}"
        raise InputError(f"this workbook {message}", options.sheet, hint)
    sheet: Any = sheets[name]
    sheet.reset_dimensions()  # some programs state them wrongly
    rows, size = [], 0
    for row in sheet.iter_rows(values_only=True):
        check_length(size := size + len(row) + 1, "this table")
        rows.append(row)
    return name, rows


def _text(value: object, mark: str) -> str:
    """A float is the shortest decimal that gives it, and a date is its ISO text."""
    if isinstance(value, bool | None):
        return "" if value is None else str(value).upper()
    if isinstance(value, int | float):
        return repr(value).removesuffix(".0").replace(".", mark)
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat().removesuffix("T00:00:00")
    return trimmed(unicodedata.normalize("NFC", str(value)))
