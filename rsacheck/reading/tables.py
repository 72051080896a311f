"""A CSV file to a list of records, with exact numbers. What is ambiguous is refused."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass

from rsacheck.errors import InputError, Span
from rsacheck.limits import check_length
from rsacheck.reading import shapes
from rsacheck.reading.files import path_named, read_source
from rsacheck.syntax import tree
from rsacheck.syntax.source import Source
from rsacheck.syntax.yaml_nodes import YamlMap, YamlNode
from rsacheck.values import MISSING, RATIONAL, Record, Value, read_text

_MISSING_SPELLINGS = {"", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "<NA>"}
_NUMERIC = re.compile(r"[-+−]?[0-9.,]*[0-9][.,]?(?:[eE][-+]?[0-9]+)?")
_NUMBER_LIKE = re.compile(r"[-+−(]?[$€£]? ?\d[\d.,．'’\s]*[-%$€£)]?")
_FAILED_FORMULAS = {"#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"}
_TOTAL = re.compile(r"(grand )?(totals?|sum):?", re.IGNORECASE)


@dataclass(slots=True)
class _Cell:
    text: str
    source: Source
    line: int

    def span(self) -> Span:
        column = max(0, self.source.span(self.line).source_line.find(self.text))
        return self.source.span(self.line, column, len(self.text))


def read_data(node: YamlNode) -> tree.Constant:
    keys = {"file": node}
    if isinstance(node, YamlMap):
        keys = shapes.keyed(node, "a data set", ("file", "decimal"))
        if "file" not in keys:
            raise InputError("a data set needs its file", node)
    name = shapes.scalar(keys["file"], "the path of a CSV file")
    decimal = shapes.free_text(keys, "decimal")
    if decimal not in ("", "point", "comma"):
        raise InputError("decimal must be point or comma", keys["decimal"])
    source = read_source(path_named(name), name)
    return tree.constant(read_table(source, {"point": ".", "comma": ","}.get(decimal)), name)


def read_table(source: Source, decimal_mark: str | None = None) -> tuple[Record, ...]:
    separator = _separator(source)
    rows = list(_rows(source, separator))
    if len(rows) < 2:
        raise InputError("this table has no rows under its header", source.span())
    header, *body = rows
    for row in body:
        if len(row) < len(header) or any(cell.text for cell in row[len(header) :]):
            raise InputError(
                f"this row has {len(row)} cells, but the header on line {header[0].line + 1} "
                f"has {len(header)}",
                row[0],
                "the first line must name the columns, with no title above it, and a cell that "
                f"holds {separator!r} (such as a decimal comma) needs quotes",
            )
    check_length(len(header) * len(body), "this table")
    columns = _columns(header, body)
    numeric = {name for name, cells in columns.items() if _is_numeric(cells)}
    numbers = [cell for name in columns if name in numeric for cell in columns[name]]
    mark = decimal_mark or _decimal_mark(numbers, separator)
    values = [_values(cells, mark if name in numeric else None) for name, cells in columns.items()]
    _refuse_totals(body[-1], [v for n, v in zip(columns, values, strict=True) if n in numeric])
    return tuple(Record(dict(zip(columns, row, strict=True))) for row in zip(*values, strict=True))


def _separator(source: Source) -> str:
    header = next((line for line in source.lines if line.strip()), "")
    if re.fullmatch("sep=.", header):  # Excel's own declaration
        return header[-1]
    unquoted = re.sub('"[^"]*"', "", header)
    return next((sign for sign in "\t;,|" if sign in unquoted), ",")


def _rows(source: Source, separator: str) -> Iterator[list[_Cell]]:
    reader = csv.reader(
        io.StringIO(source.text), delimiter=separator, skipinitialspace=True, strict=True
    )
    line = 0
    try:
        for row in reader:
            cells = [_Cell(text.strip(), source, line) for text in row]
            if any(cell.text for cell in cells) and separator.join(row) != f"sep={separator}":
                yield cells
            line = reader.line_num
    except csv.Error as error:
        hint = "check the quotes in this row"
        raise InputError(f"this is not valid CSV: {error}", source.span(line), hint) from None


def _columns(header: list[_Cell], body: list[list[_Cell]]) -> dict[str, list[_Cell]]:
    names = [cell.text for cell in header]
    if all(_NUMERIC.fullmatch(name) for name in names if name):
        raise InputError("the first line must name the columns", header[0])
    for row in body:
        if [cell.text for cell in row[: len(names)]] == names:
            raise InputError("the header is repeated here", row[0], "remove this line")
    columns: dict[str, list[_Cell]] = {}
    for place, title in enumerate(header):
        cells = [row[place] for row in body]
        name = title.text or ("row_name" if place == 0 else "")  # R leaves its row names untitled
        if not title.text and not any(cell.text for cell in cells):
            continue
        if not name:
            hint = "the first line must name every column, with no title above it"
            raise InputError(f"column {place + 1} has no name", title, hint)
        if name in columns:
            raise InputError(f'two columns are called "{name}"', title, "rename one")
        columns[name] = cells
    return columns


def _refuse_totals(last_row: list[_Cell], columns: list[list[Value]]) -> None:
    """The word "total" may be an item, so the row must also add up."""
    label = next((cell for cell in last_row if _TOTAL.fullmatch(cell.text)), None)
    for *above, last in columns if label else ():
        if len(above) > 1 and last == sum(each for each in above if isinstance(each, RATIONAL)):
            raise InputError("this row holds the totals of the others", label, "remove it")


def _is_plain(cell: _Cell) -> bool:
    return _NUMERIC.fullmatch(cell.text) is not None


def _is_numeric(cells: list[_Cell]) -> bool:
    present = [cell for cell in cells if cell.text not in _MISSING_SPELLINGS]
    texts = [c for c in present if not (_NUMBER_LIKE.fullmatch(c.text) or _is_plain(c))]
    if texts:
        # Numbers can stand among words, but those with a decimal comma would be left as text.
        commas = sum("," in cell.text and _is_plain(cell) for cell in present)
        for cell in texts:
            if cell.text in _FAILED_FORMULAS or commas > len(texts):
                hint = "correct it, or write NA for a missing value"
                raise InputError(f'"{cell.text}" is not a number', cell, hint)
        return False
    for cell in present:
        if not _is_plain(cell):
            hint = "write it as in -1234.5: no unit, percent sign or thousands separator"
            raise InputError(f'"{cell.text}" is not a plain number', cell, hint)
    return True


def _decimal_mark(numbers: list[_Cell], separator: str) -> str:
    marked = {mark: [cell for cell in numbers if mark in cell.text] for mark in ".,"}
    if marked["."] and marked[","]:
        raise InputError(
            f'this table has numbers with a point ("{marked["."][0].text}") and with a comma '
            f'("{marked[","][0].text}")',
            marked[","][0],
            "save it with one decimal mark and no thousands separators",
        )
    mark = "," if marked[","] else "."
    usual = "," if separator == ";" else "."
    grouped = re.compile(rf"[-+−]?[1-9][0-9]{{0,2}}(?:[{mark}][0-9]{{3}})+")
    if mark != usual and marked[mark] and all(grouped.fullmatch(c.text) for c in marked[mark]):
        raise InputError(
            f'"{marked[mark][0].text}" could hold a decimal mark or a thousands separator',
            marked[mark][0],
            "remove thousands separators, or name the mark: {file: …, decimal: point} or comma",
        )
    return mark


def _values(cells: list[_Cell], decimal_mark: str | None) -> list[Value]:
    """A column's values. Only a column of numbers has a decimal mark."""
    logical = all(
        c.text.lower() in ("true", "false") or c.text in _MISSING_SPELLINGS for c in cells
    )
    values: list[Value] = []
    value: Value
    for cell in cells:
        text = cell.text.lower() if logical else cell.text
        try:
            if cell.text in (_MISSING_SPELLINGS if decimal_mark or logical else ("", MISSING)):
                value = MISSING
            elif decimal_mark:
                value = read_text(text.replace("−", "-").replace(decimal_mark, "."))
                if isinstance(value, str) or (decimal_mark == "," and "." in text):
                    hint = "write it with one decimal mark and no thousands separator"
                    raise InputError(f'"{text}" is not a plain number', hint=hint)
            else:
                value = read_text(text)
        except InputError as error:
            raise error.at(cell) from None
        values.append(value)
    return values
