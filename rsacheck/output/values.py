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
    Rational,
    Record,
    Value,
    is_truth_value,
)
from rsacheck.base.values.printing import source_text, spelling_of, text_of
from rsacheck.output import json_format, text
from rsacheck.provers.evidence import display

_DIGITS = 6
_FLOAT_DIGITS = 17
_LATEX_ESCAPES = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}"},
    **{"*": "{*}", '"': r"\texttt{\char34}"},
}


def outcome_text(outcome: Value) -> str:
    return text_of(outcome) if isinstance(outcome, TEXT) and outcome != "" else source_text(outcome)


def latex_text(plain: str) -> str:
    return "".join(_LATEX_ESCAPES.get(character, character) for character in text.one_line(plain))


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
    body = [rf"{latex_text(outcome_text(outcome))} & ${formula}$ \\" for outcome, formula in rows]
    head = [r"\begin{tabular}{lr}", r"\hline", r"outcome & probability \\", r"\hline"]
    return "\n".join([*head, *body, r"\hline", r"\end{tabular}"])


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


def as_csv(value: Value) -> str:
    if isinstance(value, Distribution):
        rows = [[outcome_text(outcome), *_csv_cells(p)] for outcome, p in _pairs(value)]
        return csv_document([["outcome", "exact", "approx"], *rows])
    items = value if isinstance(value, tuple) else (value,)
    records = [item for item in items if isinstance(item, Record)]
    if records and len(records) == len(items):
        return csv_document(record_rows(records))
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
    digits = re.sub(r"e\+?(-?[0-9]+)", r" \\times 10^{\1}", display.decimal(number, _DIGITS))
    return r"\approx " + digits.replace("±", r"\pm")


def as_latex(value: Value) -> str:
    if isinstance(value, Distribution):
        return latex_table([(outcome, _latex_number(p)) for outcome, p in _pairs(value)])
    return _latex_number(value) if display.is_number(value) else latex_text(_plain(value))


FORMATS = {"text": as_text, "json": as_json, "csv": as_csv, "latex": as_latex}
