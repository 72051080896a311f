"""Closed forms as text, JSON, CSV or LaTeX."""

from __future__ import annotations

import builtins
import keyword
import re
import unicodedata
from typing import Any

import sympy
from sympy.printing.str import StrPrinter

from rsacheck.base.values.intervals import describe_box
from rsacheck.output import json_format, text, values
from rsacheck.output.latex import prose
from rsacheck.tools.explaining.closed_forms import ClosedForm

_TAKEN = {*sympy.__all__, *dir(builtins), *keyword.kwlist}


class _Plain(StrPrinter):  # type: ignore[misc]
    """Text that `sympify` reads back. To it, a bare `E` is a number and `beta` a function."""

    def _print_Symbol(self, symbol: Any) -> str:
        name: str = symbol.name
        is_python = name.isidentifier() and unicodedata.is_normalized("NFKC", name)
        return name if is_python and name not in _TAKEN else f"Symbol({name!r})"


def _latex_name(name: str) -> str:
    """A name in LaTeX. SymPy would find accents and subscripts in it, and take `e` for Euler's."""
    if name in prose.GREEK.values() and name != "pi":  # which would pass for the number
        return f"\\{name}"
    return name if re.fullmatch("[A-Za-df-z]", name) else rf"\texttt{{{prose.escaped(name)}}}"


def _latex(formula: Any) -> str:
    names = {symbol: _latex_name(symbol.name) for symbol in formula.free_symbols}
    return str(sympy.latex(formula, symbol_names=names))


def _csv_cell(formula: str) -> str:
    """Brackets keep a spreadsheet from running `-x`. The usual apostrophe would spoil it."""
    return formula if values.csv_text(formula) == formula else f"({formula})"


def render(form: ClosedForm, output_format: str) -> str:
    plain = [str(_Plain().doprint(formula)) for formula in form.formulas]
    latex = list(map(_latex, form.formulas))
    if output_format == "csv":
        plain = list(map(_csv_cell, plain))
    if output_format == "json":
        entries = [{"symbolic": a, "latex": b} for a, b in zip(plain, latex, strict=True)]
        pairs = zip(form.outcomes or (), entries, strict=False)
        listed = [{"outcome": values.json_value(o, True), "value": entry} for o, entry in pairs]
        body = {"distribution": listed} if form.outcomes else {"value": entries[0]}
        return json_format.dumps({**body, "valid_for": describe_box(form.box)})
    if form.outcomes is None:
        forms = {"latex": latex[0], "csv": values.csv_document([["symbolic"], plain])}
        return forms.get(output_format, plain[0])
    if output_format == "latex":
        return values.latex_table(list(zip(form.outcomes, latex, strict=True)))
    rows = [[values.outcome_text(o), p] for o, p in zip(form.outcomes, plain, strict=True)]
    if output_format == "csv":
        return values.csv_document([["outcome", "symbolic"], *rows])
    return "\n".join(text.table(rows))
