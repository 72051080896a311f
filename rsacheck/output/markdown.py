"""Reports as Markdown, for a pull request or a job's summary."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from rsacheck.output.text import one_line
from rsacheck.provers.results import FindingResult, ReportedError, RunReport, Verdict

_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
# GitHub drops a step's whole summary past 1 MiB, and one step may write both verify's and diff's.
_MOST_BYTES = 500_000
_LONGEST_LINE = 2_000


def escaped(plain: str) -> str:
    """Text that can start no markup, link or new cell."""

    def escape(match: re.Match[str]) -> str:
        return _ENTITIES.get(match[0]) or f"\\{match[0]}"

    # An underscore inside a word starts no emphasis, and names read better without its escape.
    special = r"[&<>\\`*\[\]|~$#!@]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\."
    return re.sub(special, escape, one_line(plain))


def document(
    title: str,
    header: Sequence[str],
    rows: Sequence[Sequence[Sequence[str]]],
    errors: Sequence[ReportedError],
    notes: Sequence[str] = (),
) -> str:
    """A table in which each cell is some lines of plain text. What does not fit is counted."""
    faults = [f"- **error** {_short(problem.located())}" for problem in errors]
    shown_faults = _lines_that_fit(faults, _MOST_BYTES // 10)
    shown_notes = _lines_that_fit(map(_short, notes), _MOST_BYTES // 10)
    room = _MOST_BYTES - sum(len(line.encode()) + 2 for line in [*shown_faults, *shown_notes])
    shown_rows = _lines_that_fit((_row(map(_cell, row)) for row in rows), room)
    blocks = [[f"### {_short(title)}"]]
    blocks += [[_row(header), _row(["---"] * len(header)), *shown_rows]] if rows else []
    blocks += [shown_faults] if errors else []
    blocks += ([note] for note in shown_notes)
    shown = len(shown_rows) + len(shown_faults) + len(shown_notes)
    if left_out := len(rows) + len(errors) + len(notes) - shown:
        blocks.append([f"{left_out:,} more are left out for length. The text format has them all."])
    return "\n\n".join(map("\n".join, blocks))


def _short(plain: str) -> str:
    return escaped(plain if len(plain) <= _LONGEST_LINE else f"{plain[:_LONGEST_LINE]}…")


def _cell(lines: Sequence[str]) -> str:
    written = [_short(line) for line in lines if line]
    shown = _lines_that_fit(written, _MOST_BYTES // 20)
    return "<br>".join(shown + ["…"] * (len(shown) < len(written)))


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _lines_that_fit(lines: Iterable[str], room: int) -> list[str]:
    kept = []
    for line in lines:
        room -= len(line.encode()) + len("<br>")
        if room < 0:
            break
        kept.append(line)
    return kept


def _urgency(finding: FindingResult) -> tuple[bool, ...]:
    return finding.ok, not finding.surprising, finding.ok and finding.verdict != Verdict.SKIPPED


def report(run: RunReport) -> str:
    rows = [
        [
            ["✓" if each.ok else "✗"],
            [each.name, f"{each.file}:{each.line}"],
            [
                each.verdict + (" (expected refuted)" if each.expect == "refuted" else ""),
                each.lean or "",
            ],
            [each.says, *each.claims, each.conditions],
            [each.summary, each.message or "", *each.details],
        ]
        for each in sorted(run.findings, key=_urgency)
    ]
    header = ["", "finding", "verdict", "claim", "numbers"]
    return document(f"rsacheck: {run.tally()}", header, rows, run.errors)
