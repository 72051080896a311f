"""A derivation for a terminal."""

from __future__ import annotations

from collections.abc import Iterator

from click import style

from rsacheck.output.text import one_line, table
from rsacheck.tools.explaining.derivation import Derivation

_MOST_EMPTY_ROWS = 8


def derivation_lines(derivation: Derivation, preface: str) -> Iterator[str]:
    claim, with_numbers = map(one_line, derivation.claim)
    yield ""
    yield style(f"Claim{f' ({one_line(preface)})' if preface else ''}: {claim}", bold=True)
    yield f"  that is, {with_numbers}"
    yield ""
    for step in derivation.steps:
        yield one_line(step.title)
        yield from table(step.lines, "    ")
    if derivation.left_out:
        rest = "steps and what they rest on" if derivation.left_out > 1 else "step"
        yield f"… {derivation.left_out} further {rest}; --steps shows more"
    if rows := derivation.empty_rows:
        more = f", and {len(rows) - _MOST_EMPTY_ROWS} more" if len(rows) > _MOST_EMPTY_ROWS else ""
        yield ""
        yield one_line(
            f"Empty rows that an agent read as zeros: {', '.join(rows[:_MOST_EMPTY_ROWS])}{more}"
        )
