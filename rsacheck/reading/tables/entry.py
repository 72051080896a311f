"""A `data` entry to its table."""

from __future__ import annotations

import gc
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import repeat
from pathlib import Path

from rsacheck.errors import InputError, Place, Span
from rsacheck.model.scenes import DataTable
from rsacheck.reading.files import path_named, read_source
from rsacheck.reading.tables.delimited import read_delimited
from rsacheck.reading.tables.json_lines import read_json_lines
from rsacheck.reading.tables.options import Options, read_options
from rsacheck.syntax import tree
from rsacheck.syntax.source import Source
from rsacheck.syntax.yaml_nodes import YamlNode
from rsacheck.values.cells import KeyedRows
from rsacheck.values.kinds import NUMBER, STOP, Record, Spelled, Value, names_in
from rsacheck.values.printing import spelling_of, text_of
from rsacheck.values.texts import prose

_JSON_LINES = (".jsonl", ".ndjson")
_OTHER_FORMATS = {
    **dict.fromkeys(
        (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".numbers"),
        ("a workbook", 'save the sheet as CSV (in Excel, "CSV UTF-8")'),
    ),
    **dict.fromkeys(
        (".rds", ".rda", ".rdata", ".sav", ".dta", ".mat", ".parquet", ".feather", ".psydat"),
        ("in a program's own format", "save the table as CSV"),
    ),
    **dict.fromkeys((".gz", ".zip", ".bz2", ".xz"), ("compressed", "unpack it")),
}


def read_data(node: YamlNode) -> DataTable:
    options = read_options(node)
    source = table_source(path_named(options.file), options.file)
    with _collector_paused():
        return read_table(source, options)


def table_source(path: Path, named_at: Place) -> Source:
    if other := _OTHER_FORMATS.get(path.suffix.lower()):
        raise InputError(f"{path} is {other[0]}", named_at, other[1])
    return read_source(path, named_at)


def is_json_lines(source: Source) -> bool:
    """Otherwise it is delimited. It is refused if it is neither."""
    if "\0" in source.text[:100]:
        hint = "it may be a workbook or UTF-16: save it as CSV, in UTF-8"
        raise InputError("this file is not UTF-8 text", Span(source.name), hint)
    is_json = Path(source.name).suffix.lower() in _JSON_LINES
    if not is_json and re.match(r'\s*+(?:\[\s*+)?\{\s*+"', source.text):
        hint = "write one object on each line, in a file whose name ends in .jsonl"
        raise InputError("this looks like JSON, not CSV", Span(source.name), hint)
    return is_json


@contextmanager
def _collector_paused() -> Iterator[None]:
    """It would take a third of the time, passing over rows that are all in use."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


def _with_stop_as_a_word(cell: Value) -> Value:
    """To a language model. To an agent it is still the end of an utterance."""
    if type(cell) in (str, Spelled) and STOP in text_of(cell).split():
        return prose(text_of(cell), spelling_of(cell))
    return cell


def read_table(source: Source, options: Options) -> DataTable:
    columns, locate = (read_json_lines if is_json_lines(source) else read_delimited)(
        source, options
    )
    if STOP in source.text:
        columns = {name: [*map(_with_stop_as_a_word, column)] for name, column in columns.items()}
    cells = zip(*columns.values(), strict=True)
    rows = tuple(map(Record, map(dict, map(zip, repeat(tuple(columns)), cells))))
    if options.key:
        rows = KeyedRows(rows)
        rows.file, rows.locate = options.file.text, locate
        rows.key = tuple(name.text for name in options.key)
    names = names_in(columns)
    for column in columns.values():
        wordy = {kind for kind in set(map(type, column)) if not issubclass(kind, NUMBER)}
        names |= names_in({cell for cell in column if type(cell) in wordy}) if wordy else set()
    table = DataTable(rows, rows, names, locate)
    tree.placed(table, options.file)
    return table
