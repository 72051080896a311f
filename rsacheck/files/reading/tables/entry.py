"""A `data` entry to its table: each of its files to columns, and those to rows of values."""

from __future__ import annotations

import os
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import accumulate, chain, islice, repeat
from pathlib import Path
from typing import Any

from rsacheck.base.caching import collector_paused
from rsacheck.base.errors import InputError, Located, Span
from rsacheck.base.values.cells import KeyedRows
from rsacheck.base.values.kinds import NUMBER, STOP, Record, Spelled, Value, names_in
from rsacheck.base.values.printing import spelling_of, text_of
from rsacheck.base.values.structures import words_within
from rsacheck.base.values.texts import prose
from rsacheck.base.values.wide_rows import LazyColumns
from rsacheck.files.reading.disk import ask
from rsacheck.files.reading.files import BYTES, PythonTable, paths_matching, read_content
from rsacheck.files.reading.tables import decimals
from rsacheck.files.reading.tables.columns import CellFault, TextColumn, parsed_column
from rsacheck.files.reading.tables.delimited import split
from rsacheck.files.reading.tables.foresight import foreseen_names
from rsacheck.files.reading.tables.header import under_its_header
from rsacheck.files.reading.tables.json_rows import read_json
from rsacheck.files.reading.tables.options import TableOptions, read_options
from rsacheck.files.reading.tables.pcibex import read_pcibex
from rsacheck.files.reading.tables.rules import check_rows
from rsacheck.files.reading.tables.sheet import CellPlace, Part
from rsacheck.language.model.scenes import DataTable
from rsacheck.language.syntax import tree
from rsacheck.language.syntax.source import Scalar, Source
from rsacheck.language.syntax.yaml_nodes import YamlNode
from rsacheck.limits import check_length

FEWEST_LAZY_COLUMNS = 16  # with fewer, a dictionary for each row is quicker in all
_JSON, _WORKBOOKS = (".json", ".jsonl", ".ndjson"), (".xlsx", ".xlsm")
_OTHER_FORMATS = {
    **dict.fromkeys(
        (".xlsb", ".xls", ".ods", ".numbers"), ("a workbook", "save it as .xlsx or CSV")
    ),
    **dict.fromkeys(
        (".rds", ".rda", ".rdata", ".sav", ".dta", ".mat", ".parquet", ".feather", ".psydat"),
        ("in a program's own format", "save the table as CSV"),
    ),
    **dict.fromkeys((".gz", ".zip", ".bz2", ".xz"), ("compressed", "unpack it")),
}


def read_part(path: Path, named_at: Scalar, options: TableOptions) -> Part:
    file, suffix = str(path), path.suffix.lower()
    if other := _OTHER_FORMATS.get(suffix):
        raise InputError(f"{path} is {other[0]}", named_at, other[1])
    if suffix in _WORKBOOKS:
        from rsacheck.files.reading.tables.workbooks import read_workbook

        content = read_content(path, named_at, BYTES).encode("latin-1")
        return under_its_header(read_workbook(str(path), content, options), options)
    if options.sheet:
        raise InputError(f"{path} is no workbook, so it has no sheets", options.sheet)
    text = read_content(path, named_at, options.encoding)
    if isinstance(text, PythonTable):
        last = len(text.labels)
        kept = sorted({*range(1, last + 1)} - options.skipped(last, file))
        columns = [[cells[number - 1] for number in kept] for cells in text.columns]
        return Part([*text.names], columns, kept, text.spans(file), None, last=last)
    source = Source(file, text)
    if options.is_pcibex:
        return read_pcibex(source, options)
    if suffix in _JSON:
        return read_json(source, options, is_array=suffix == ".json")
    return under_its_header(split(file, source.text, options), options)


def read_data(node: YamlNode) -> DataTable:
    options, parts, cells = read_options(node), dict[str, Part](), 0
    found = [(path, name) for name in options.files for path in paths_matching(name)]
    with collector_paused():
        for path, name in found:
            if (key := ask(os.path.abspath, path)) in parts:
                raise InputError(f"{path} is named twice, so its rows would count twice", name)
            try:
                part = parts[key] = read_part(path, name, options)
                check_length(cells := cells + len(part.names) * len(part.numbers), "this table")
            except InputError as error:
                raise error.at(name) from None
            if part.is_empty:  # as of someone who gave up at once
                continue
            check_rows(part, options)
            if column := options.file_column:
                if column.text in part.names:
                    raise InputError(f'{path} already has a column "{column.text}"', column)
                part.names.append(column.text)
                part.columns = [*part.columns, [Source("", path.stem).text] * len(part.numbers)]
        if not (filled := [part for part in parts.values() if not part.is_empty]):
            raise InputError("this table has no rows of data", Span(str(path)))
        table = _table(filled, options)
    table.matches = [str(path) for path, name in found if "*" in name.text]
    return table


def _locator(parts: Sequence[Part]) -> Callable[[int, str], Located]:
    """Makes a function that locates a cell. A file that lacks the column gives its first."""
    starts = [0, *accumulate(len(part.numbers) for part in parts)]

    def locate(row: int, name: str) -> Located:
        part = parts[place := bisect_right(starts, row) - 1]
        return part.place(row - starts[place], part.names.index(name) if name in part.names else 0)

    return locate


def _table(parts: list[Part], options: TableOptions) -> DataTable:
    names = [*dict.fromkeys(name for part in parts for name in part.names if name)]
    options.check_columns(names)
    check_length(len(names) * sum(len(part.numbers) for part in parts), "this table")
    rows_by_separator, vocabulary = {}, names_in(names)
    for separator in dict.fromkeys(part.separator for part in parts):
        own = [part for part in parts if part.separator == separator]
        rows_by_separator[separator] = _records(own, names, options, vocabulary)
    rows = tuple(
        chain.from_iterable(islice(rows_by_separator[p.separator], len(p.numbers)) for p in parts)
    )
    for part in parts:
        part.columns = ()  # a place needs none of them
    if options.key:
        rows = KeyedRows(rows)
        rows.file, rows.locate = options.files[0].text, _locator(parts)
        rows.key = tuple(name.text for name in options.key)
    table = DataTable(rows, rows, vocabulary, _locator(parts))
    tree.placed(table, options.files[0])
    return table


def _records(
    parts: list[Part], names: list[str], options: TableOptions, vocabulary: set[str]
) -> Iterator[Record]:
    """The rows of files with one separator. Adds the words in their cells to the vocabulary."""
    separator = parts[0].separator
    texts: dict[str, list[Any]] = {name: [] for name in names}
    for part in parts:
        own = dict(zip(part.names, part.columns, strict=True))
        for name in names:
            texts[name] += own.get(name) or [None if separator is None else ""] * len(part.numbers)
    bad: dict[str, dict[int, Value]] = {}
    starts = accumulate((len(each.numbers) for each in parts), initial=0)
    for part, start in zip(parts, starts, strict=False):
        for name, row, cell in _bad_cells(part):
            bad.setdefault(name, {})[start + row] = cell
    columns = LazyColumns(texts, _column_reader(texts, parts, options))
    is_wide = separator is not None and len(names) >= FEWEST_LAZY_COLUMNS
    for name in names:
        may_wait = is_wide and name not in bad and not options.is_text(name)
        if may_wait and (foreseen := foreseen_names(texts[name], options)) is not None:
            vocabulary |= foreseen
            continue
        column = [*columns[name]]
        for row, cell in bad.get(name, {}).items():
            column[row] = cell
        wordy = {kind for kind in set(map(type, column)) if not issubclass(kind, NUMBER)}
        words = {cell for cell in column if type(cell) in wordy} if wordy else set()
        vocabulary |= (named := names_in(words)) | words_within(words)
        columns[name] = [*map(_with_stop_as_a_word, column)] if STOP in named else column
    if is_wide:
        return columns.records()
    return map(Record, map(dict, map(zip, repeat(names), zip(*columns.values(), strict=True))))


def _column_reader(
    texts: Mapping[str, list[Any]], parts: list[Part], options: TableOptions
) -> Callable[[str], list[Value]]:
    """Makes a function that reads a column. Each is read whole, so it is of one kind."""
    separator, locate, missing = parts[0].separator, _locator(parts), options.missing
    if separator is None:
        return lambda n: parsed_column(n, texts[n], missing, options.is_text(n), locate)
    mark = options.decimal_mark or (None if separator else ".")

    def marks_of(column: TextColumn) -> decimals.Marks:
        return decimals.Marks(column.numbers if column.is_numeric else ())

    @cache
    def all_marks() -> list[decimals.Marks]:
        read = (name for name in texts if not options.is_text(name))
        return [marks_of(TextColumn(name, texts[name], missing, locate)) for name in read]

    def read(name: str) -> list[Value]:
        column = TextColumn(name, texts[name], missing, locate)
        if options.is_text(name):
            return column.as_written()
        return column.read(decimals.doubts(marks_of(column), all_marks, separator, mark))

    return read


def _bad_cells(part: Part) -> Iterator[tuple[str, int, Value]]:
    """The cells that are in doubt whatever they hold, each with its column's name and row."""
    rows = {number: row for row, number in enumerate(part.numbers)} if part.doubtful_quotes else {}
    for (number, column), text in part.doubtful_quotes.items():
        if number in rows and column < len(part.names) and part.names[column]:
            hint = f'if they do, write ""{text}""; if not, remove them, or quote the header too'
            fault = CellFault(f"the quotation marks of {text} may belong to the text", hint)
            yield part.names[column], rows[number], fault.at(text, part.place(rows[number], column))
    for column, name in enumerate(part.names if len(set(part.names)) < len(part.names) else ()):
        if name and part.names.index(name) < column:
            fault = CellFault(f'two columns are called "{name}"', "rename one")
            title = CellPlace(part.span_of, part.header or part.numbers[0], column)
            twins = (cells for n, cells in zip(part.names, part.columns, strict=True) if n == name)
            for row, cells in enumerate(zip(*twins, strict=True)):
                yield name, row, fault.at(repr(cells), title)


def _with_stop_as_a_word(cell: Value) -> Value:
    """Marks a cell's STOP as a word to a language model. To an agent it still ends an utterance."""
    if type(cell) in (str, Spelled) and STOP in text_of(cell).split():
        return prose(text_of(cell), spelling_of(cell))
    return cell
