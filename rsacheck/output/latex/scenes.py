"""A scene's equations and its agents' tables."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from rsacheck.language.model.scenes import Definition
from rsacheck.output.latex import prose
from rsacheck.output.latex.formulas import BREAK, Notation, number, width
from rsacheck.tools.explaining.overview import AgentTable, Overview

_LINE = 68  # characters, in the 12 cm of the `article` class


def _equation(notation: Notation, definition: Definition) -> str:
    """It starts at the margin, since one long head would push every aligned body off the page."""
    sign = r"\propto" if definition.outcome_count else "="
    lines = [f"{notation.head(definition)} {sign} "]
    for part in notation.formula(definition.body).split(BREAK):
        if width(lines[-1] + part) > _LINE:
            lines.append(r"\qquad ")
        lines[-1] += part
    return " \\\\\n".join(f"& {line}" for line in lines)


def _probability(cell: str) -> str:
    """A fraction without the decimal that the terminal shows beside it."""
    if found := re.fullmatch(r"([0-9]+)/([0-9]+) \(.*\)", cell):
        return f"${found[1]}/{found[2]}$"
    if re.fullmatch(r"≈?[0-9.]+(e[-+]?[0-9]+)?", cell):
        return "$" + number(cell).replace("≈", r"{\approx}") + "$"
    return prose.escaped(cell)


def _label(text: str) -> str:
    return prose.escaped(re.sub(r'"([^"\\]*)"', r"“\1”", text))


def _column_groups(table: AgentTable) -> Iterator[list[int]]:
    """As many columns at a time as fit on a page beside the first."""
    rows = ([_label(row[0]), *map(_probability, row[1:])] for row in table.rows)
    columns = zip(map(_label, table.header), *rows, strict=True)
    first, *widths = (max(map(width, column)) + 2 for column in columns)
    group: list[int] = []
    for place, size in enumerate(widths, 1):
        if group and first + size + sum(widths[each - 1] for each in group) > _LINE:
            yield group
            group = []
        group.append(place)
    yield group


def _tables(table: AgentTable, head: str) -> Iterator[str]:
    note = f"({prose.escaped(table.note)})" if table.note else ""
    if not table.rows:
        yield f"{head} {note}"
        return
    for group in _column_groups(table):
        header = [_label(table.header[0]), *(_label(table.header[n]) for n in group)]
        rows = ([_label(row[0]), *(_probability(row[n]) for n in group)] for row in table.rows)
        grid = prose.tabular("l" + "c" * len(group), header, rows)
        yield "\n".join([r"\begin{center}", rf"{head} {note} \\*[1ex]", grid, r"\end{center}"])


def _blocks(name: str, overview: Overview, agents: Sequence[str]) -> Iterator[str]:
    notation = Notation({*overview.spec.definitions, *overview.spec.settable}, is_displayed=True)
    if name:
        yield rf"\noindent\textbf{{{prose.escaped(name)}}}"
    if not agents and (definitions := overview.definitions_in_use()):
        body = " \\\\\n".join(_equation(notation, each) for each in definitions)
        yield "\n".join([r"{\allowdisplaybreaks\begin{align*}", body, r"\end{align*}}"])
    if shown := agents or overview.agents():
        where = [*filter(None, [overview.which_trial]), *overview.parameter_values()]
        setting = prose.escaped(prose.with_symbols(", ".join(where), notation.defined))
        yield rf"\noindent The tables are for {setting}."
    for agent in shown:
        table = overview.table(agent)
        head = notation.head(overview.program.function(agent).definition, agent)
        yield from _tables(table, f"${head}$")


def scene(name: str, overview: Overview, agents: Sequence[str] = ()) -> str:
    """The equations and all the tables, or only the tables of the agents that are named."""
    return "\n\n".join(_blocks(name, overview, agents))
