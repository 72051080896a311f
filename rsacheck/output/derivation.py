"""A finding's explanation as text: its verdict, its argument and the derivation of its numbers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from click import style

from rsacheck.base.running.clock import clock
from rsacheck.output.text import one_line, report_lines, table
from rsacheck.provers.checking.outcomes import Outcome
from rsacheck.provers.results import FindingResult, RunReport
from rsacheck.tools.explaining.derivation import Derivation, derive

_MOST_EMPTY_ROWS = 8


def explanation_lines(
    result: FindingResult, outcomes: Sequence[Outcome], most_steps: int
) -> Iterator[str]:
    yield from list(report_lines(RunReport([result])))[:-2]  # without the tally
    yield from reasoning_lines(result, outcomes, most_steps)


def reasoning_lines(
    result: FindingResult, outcomes: Sequence[Outcome], most_steps: int
) -> Iterator[str]:
    for outcome in outcomes:
        yield from (f"      {one_line(line)}" for line in outcome.details if result.ok)
        if argument := outcome.argument():
            yield from ("", "Argument")
            yield from ("  " * (1 + line.startswith(" ")) + one_line(line) for line in argument)
        if view := outcome.view:
            with clock.running():
                found = derive(view.ladder, outcome.claim, view.settings, most_steps)
            yield from _derivation_lines(found, outcome.preface)


def _derivation_lines(derivation: Derivation, preface: str) -> Iterator[str]:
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
