"""Closed forms as text, JSON, CSV or LaTeX."""

from __future__ import annotations

import sympy

from rsacheck.explaining.closed_forms import ClosedForm
from rsacheck.intervals import describe_box
from rsacheck.output import json_format, text, values


def render(form: ClosedForm, output_format: str) -> str:
    plain = [str(formula) for formula in form.formulas]
    latex = [str(sympy.latex(formula)) for formula in form.formulas]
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
