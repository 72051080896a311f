"""Reports as Markdown, for a pull request or a job's summary."""

from __future__ import annotations

import re
from collections.abc import Sequence

from rsacheck.output.text import one_line
from rsacheck.results import Problem, Report

_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}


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
    errors: Sequence[Problem],
    notes: Sequence[str] = (),
) -> str:
    """A table in which each cell is some lines of plain text."""
    lines = [f"### {escaped(title)}"]
    if rows:
        cells = [["<br>".join(map(escaped, filter(None, cell))) for cell in row] for row in rows]
        lines += [
            "",
            *(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *cells]),
        ]
    if errors:
        lines += ["", *(f"- **error** {escaped(problem.located())}" for problem in errors)]
    for note in notes:
        lines += ["", escaped(note)]
    return "\n".join(lines)


def report(run: Report) -> str:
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
        for each in sorted(run.findings, key=lambda finding: finding.ok)
    ]
    header = ["", "finding", "verdict", "claim", "numbers"]
    return document(f"rsacheck: {run.tally()}", header, rows, run.errors)
