"""A CSV or TSV file to its columns of values."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from rsacheck.errors import Place
from rsacheck.reading.tables import decimals
from rsacheck.reading.tables.columns import Column, Fault
from rsacheck.reading.tables.header import column_names
from rsacheck.reading.tables.options import Options
from rsacheck.reading.tables.sheet import CellPlace, Sheet
from rsacheck.reading.tables.splitting import doubtful_quotes, split
from rsacheck.reading.tables.summaries import refuse_summaries
from rsacheck.syntax.source import Source
from rsacheck.values.cells import Locator
from rsacheck.values.kinds import Value


def read_delimited(source: Source, options: Options) -> tuple[dict[str, list[Value]], Locator]:
    sheet = split(source, options.decimal_mark)
    names = column_names(sheet, options)
    places = {name: place for place, name in enumerate(names) if name}
    options.check_columns(places)
    texts = list(zip(*sheet.rows[1:], strict=False))[: len(names)]
    if not options.all_rows:
        refuse_summaries(texts, options.missing, lambda row, column: sheet.place(row + 1, column))
    columns = {name: Column(name, texts[place], options.missing) for name, place in places.items()}
    as_written = {name.text for name in options.text}
    marks = {
        name: decimals.Marks(column.numbers if column.is_numeric and name not in as_written else ())
        for name, column in columns.items()
    }
    values = {}
    for name, column in columns.items():
        locate = _locator(sheet, places[name])
        if name in as_written:
            values[name] = column.as_written(locate)
        else:
            doubts = decimals.doubts(
                marks[name], marks.values(), sheet.separator, options.decimal_mark
            )
            values[name] = column.read(doubts, locate)
    _mark_doubtful_quotes(sheet, names, values)
    for name, place in places.items():
        if names.index(name) < place:
            fault = Fault(f'two columns are called "{name}"', "rename one")
            title = sheet.place(0, place)
            pairs = zip(*(c for n, c in zip(names, texts, strict=True) if n == name), strict=True)
            values[name] = [fault.at(repr(cells), title) for cells in pairs]
    sheet.rows.clear()  # the places need only the lines
    return values, lambda row, name: sheet.place(row + 1, places[name])


def _locator(sheet: Sheet, column: int) -> Callable[[int], Place]:
    return lambda row: CellPlace(sheet, row + 1, column)


def _mark_doubtful_quotes(
    sheet: Sheet, names: Sequence[str], values: dict[str, list[Value]]
) -> None:
    for (row, column), text in doubtful_quotes(sheet).items():
        if column < len(names) and names[column]:
            hint = f'if they do, write ""{text}""; if not, remove them, or quote the header too'
            fault = Fault(f"the quotation marks of {text} may belong to the text", hint)
            values[names[column]][row - 1] = fault.at(text, sheet.place(row, column))
