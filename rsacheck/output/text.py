"""Reports and errors for a terminal."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

from click import style

from rsacheck.base.errors import Span
from rsacheck.provers.results import FindingResult, ReportedError, RunReport, Verdict

_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_SOURCE_WIDTH = 110


def one_line(text: str) -> str:
    """No line break or escape code of the user's reaches the terminal or a CI log."""
    return _UNPRINTABLE.sub(" ", text).replace("##[", "## [")


def not_a_command(line: str) -> str:
    """Escapes a leading `::`, which GitHub Actions would take for a command."""
    return re.sub(r"^((?:\s|\x1b\[[0-9;]*m)*)::", r"\1'::", line)


def width(text: str) -> int:
    if text.isascii():
        return len(text)
    visible = (character for character in text if not unicodedata.combining(character))
    return sum(2 if unicodedata.east_asian_width(each) in "WF" else 1 for each in visible)


def pad(text: str, size: int) -> str:
    return text + " " * (size - width(text))


def table(rows: Sequence[Sequence[str]], indent: str = "") -> list[str]:
    cells = [[one_line(cell) for cell in row] for row in rows]
    sizes = [max(map(width, column)) for column in zip(*cells, strict=True)]
    return [(indent + "  ".join(map(pad, row, sizes))).rstrip() for row in cells]


def problem_lines(problem: ReportedError) -> Iterator[str]:
    where = problem.where
    yield f"{one_line(where)}{style('error', fg='red', bold=True)}: {one_line(problem.message)}"
    yield from excerpt_lines(problem.span)


def excerpt_lines(span: Span | None) -> Iterator[str]:
    if span and span.source_line.strip():
        start = max(0, span.column - _SOURCE_WIDTH + 30)
        line = one_line(span.source_line[start : start + _SOURCE_WIDTH])
        before = line[: span.column - 1 - start]
        marked = line[len(before) : len(before) + span.width]
        yield f"{span.line:>5} | {line}"
        yield f"      | {' ' * width(before)}{style('^' * max(1, width(marked)), fg='red')}"


def _finding_lines(finding: FindingResult, name_width: int, report: RunReport) -> Iterator[str]:
    colour = "green" if finding.ok else "yellow" if finding.verdict == Verdict.UNKNOWN else "red"
    if finding.verdict == Verdict.SKIPPED and finding.ok:
        colour = "yellow"
    label = style(f"{'✓' if finding.ok else '✗'} {finding.verdict:<8}", fg=colour)
    notes = ["as expected"] if finding.ok and finding.expect == finding.verdict else []
    notes += filter(None, (finding.conditions, finding.lean))
    said = finding.summary or (finding.message or "" if finding.ok else "")
    note = style(one_line(f"  ({'; '.join(notes)})"), dim=True) if notes else ""
    yield f"  {label} {pad(one_line(finding.name), name_width)}  {one_line(said)}".rstrip() + note
    if not finding.ok and finding.problem not in report.errors:
        yield from _particulars(finding)


def scene_table(scene: Mapping[str, Any]) -> list[list[str]]:
    """A generated scene: which word is true of which world, and to what degree."""
    rows = [["", *scene["worlds"]]]
    for word, entry in scene["lexicon"].items():
        degrees = entry if isinstance(entry, dict) else dict.fromkeys(entry, "✓")
        rows.append([word, *(degrees.get(world, "·") for world in scene["worlds"])])
    return rows + ([["prior", *map(str, scene["prior"].values())]] if "prior" in scene else [])


def finding_in_full(finding: FindingResult) -> Iterator[str]:
    """The lines of one finding with all its details, even if it is as expected."""
    lines = [
        *_finding_lines(finding, 0, RunReport()),
        *(_particulars(finding) if finding.ok else ()),
    ]
    return map(not_a_command, lines)


def _particulars(finding: FindingResult) -> Iterator[str]:
    if finding.problem:
        lines = list(problem_lines(finding.problem))
    else:
        lines = [f"{finding.file}:{finding.line}", *(f"claim: {claim}" for claim in finding.claims)]
        lines += [f"says:  {finding.says}"] if finding.says else []
        if scene := (finding.counterexample or {}).get("scene"):
            lines += [
                *table(scene_table(scene), "  "),
                f"  utterances: {', '.join(scene['utterances'])}",
            ]
        lines += [f"{key} = {shown.text}" for key, shown in finding.values.items()]
        lines = [one_line(line) for line in [*lines, *filter(None, [finding.message])]]
    yield from (f"      {line}" for line in [*lines, *map(one_line, finding.details)])


def report_lines(report: RunReport) -> Iterator[str]:
    yield from map(not_a_command, _report_lines(report))


def _report_lines(report: RunReport) -> Iterator[str]:
    for file, group in groupby(report.findings, key=lambda finding: finding.file):
        findings = list(group)
        name_width = min(44, max(width(finding.name) for finding in findings))
        yield style(one_line(file), bold=True)
        for finding in findings:
            yield from _finding_lines(finding, name_width, report)
        for model in dict.fromkeys(each for f in findings for each in f.language_models):
            yield style(one_line(f"  measured with {model}"), dim=True)
    for problem in report.errors:
        yield from problem_lines(problem)
    yield ""
    yield style(report.tally(), fg="green" if report.ok else "red", bold=True)
