"""One value or distribution as text, JSON, CSV or LaTeX."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Sequence
from typing import Any

from flint import arb, fmpq

from rsacheck.base.values.kinds import (
    MISSING,
    RATIONAL,
    TEXT,
    Distribution,
    Numeral,
    Rational,
    Record,
    Value,
    is_truth_value,
)
from rsacheck.base.values.printing import source_text, spelling_of, text_of
from rsacheck.output import json_format, text
from rsacheck.output.latex import formulas, prose
from rsacheck.provers.evidence import display

_DIGITS = 6
_FLOAT_DIGITS = 17


def outcome_text(outcome: Value) -> str:
    return text_of(outcome) if isinstance(outcome, TEXT) and outcome != "" else source_text(outcome)


def csv_text(plain: str) -> str:
    """Puts an apostrophe before a cell that a spreadsheet would run as a formula."""
    is_number = re.fullmatch(r"-?([0-9.]+([eE][-+]?[0-9]+)?|infinity)", plain)
    return f"'{plain}" if plain.startswith(tuple("=+-@\t\r")) and not is_number else plain


def csv_document(rows: list[list[str]]) -> str:
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows(map(csv_text, row) for row in rows)
    return buffer.getvalue().rstrip("\n")


def latex_table(rows: list[tuple[Value, str]]) -> str:
    """A LaTeX table of outcomes, each with the formula of its probability."""
    body = ([prose.escaped(outcome_text(outcome)), f"${formula}$"] for outcome, formula in rows)
    return prose.tabular("lr", ["outcome", "probability"], body)


def json_value(value: Value, as_outcome: bool = False) -> Any:
    if isinstance(value, str):
        return str(value)
    if is_truth_value(value):
        return bool(value)
    if isinstance(value, tuple):
        return [json_value(item, as_outcome) for item in value]
    if isinstance(value, Record):
        return {name: json_value(item, as_outcome) for name, item in value.fields.items()}
    if isinstance(value, Distribution):
        return [{"outcome": json_value(o, True), "value": json_value(p)} for o, p in _pairs(value)]
    return text_of(value) if as_outcome else json_format.number(display.show(value))


def _pairs(distribution: Distribution) -> list[tuple[Value, Value]]:
    return list(zip(distribution.outcomes, distribution.probabilities, strict=True))


def as_json(value: Value) -> str:
    key = "distribution" if isinstance(value, Distribution) else "value"
    return json_format.dumps({key: json_value(value)})


def _plain(value: Value) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_plain, value))}]"
    if not display.is_number(value) and not isinstance(value, Distribution):
        return source_text(value)
    shown = display.show(value, _DIGITS)
    return f"{shown.exact} ({shown.text[1:]})" if shown.exact and "≈" in shown.text else shown.text


def as_text(value: Value) -> str:
    if not isinstance(value, Distribution):
        return text.one_line(_plain(value))
    rows = []
    for outcome, probability in _pairs(value):
        shown = display.show(probability, _DIGITS)
        rows.append([outcome_text(outcome), shown.text, "█" * round(20 * (shown.approx or 0))])
    return "\n".join(text.table(rows))


def _csv_cells(value: Value) -> list[str]:
    if not display.is_number(value):
        return [outcome_text(value), ""]
    return [display.show(value).exact or "", _approximation(value)]


def _approximation(number: Rational | arb | float) -> str:
    """A decimal, also where the number is too small or too large for a float."""
    near = display.nearest_float(number)
    return display.decimal(number, _FLOAT_DIGITS) if near is None else repr(near)


def _field_cell(value: Value) -> str:
    """Text and decimals as they were written, so that a table's names come through unchanged."""
    if not display.is_number(value):
        return spelling_of(value).strip() if isinstance(value, TEXT) else source_text(value)
    if isinstance(value, RATIONAL) and "/" not in (written := spelling_of(value).strip()):
        return written.removeprefix("+")
    return _approximation(value)


def record_rows(records: Sequence[Record]) -> list[list[str]]:
    names = list(dict.fromkeys(name for record in records for name in record.fields))
    rows = ([_field_cell(each.fields.get(name, MISSING)) for name in names] for each in records)
    return [names, *rows]


def _records(value: Value) -> list[Record]:
    """The records that a value consists of, or none if it holds anything else."""
    items = value if isinstance(value, tuple) else (value,)
    records = [item for item in items if isinstance(item, Record)]
    return records if len(records) == len(items) else []


def as_csv(value: Value) -> str:
    if isinstance(value, Distribution):
        rows = [[outcome_text(outcome), *_csv_cells(p)] for outcome, p in _pairs(value)]
        return csv_document([["outcome", "exact", "approx"], *rows])
    if records := _records(value):
        return csv_document(record_rows(records))
    items = value if isinstance(value, tuple) else (value,)
    return csv_document([["exact", "approx"], *map(_csv_cells, items)])


def _latex_number(number: Value) -> str:
    if isinstance(number, float):
        return r"\infty" if number > 0 else r"-\infty"
    assert display.is_number(number)
    shown = display.show(number, _DIGITS)
    if shown.exact and "≈" not in shown.text:
        exact = fmpq(shown.exact)
        fraction = rf"{'-' if exact < 0 else ''}\frac{{{abs(exact.p)}}}{{{exact.q}}}"
        return str(exact) if exact.q == 1 else fraction
    digits = formulas.number(display.decimal(number, _DIGITS))
    return r"\approx " + digits.replace("±", r"\pm")


def _latex_cell(value: Value) -> str:
    if not display.is_number(value):
        return prose.escaped(outcome_text(value))
    if isinstance(value, Numeral) and re.fullmatch(r"-?[0-9.]+", as_written := _field_cell(value)):
        return f"${as_written}$"
    return f"${_latex_number(value)}$"


def _latex_records(records: Sequence[Record]) -> str:
    names = list(dict.fromkeys(name for record in records for name in record.fields))
    rows = [[each.fields.get(name, MISSING) for name in names] for each in records]
    columns = "".join(
        "r" if any(map(display.is_number, each)) else "l" for each in zip(*rows, strict=True)
    )
    cells = ([*map(_latex_cell, row)] for row in rows)
    return prose.tabular(columns or "l", [*map(prose.escaped, names)], cells)


def as_latex(value: Value) -> str:
    if records := _records(value):
        return _latex_records(records)
    if isinstance(value, Distribution):
        return latex_table([(outcome, _latex_number(p)) for outcome, p in _pairs(value)])
    return _latex_number(value) if display.is_number(value) else prose.escaped(_plain(value))


FORMATS = {"text": as_text, "json": as_json, "csv": as_csv, "latex": as_latex}
