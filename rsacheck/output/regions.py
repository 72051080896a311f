"""A region as a picture for a terminal, or as JSON."""

from __future__ import annotations

from collections.abc import Iterator

from click import style
from flint import fmpq

from rsacheck.checking.partitions import percent, verdict_of
from rsacheck.intervals import Interval, describe_box
from rsacheck.output import json_format, text
from rsacheck.regions.survey import Region
from rsacheck.results import Verdict
from rsacheck.showing import display
from rsacheck.showing.evidence import assignments
from rsacheck.values import INFINITY, rational_text

_MARKS = {
    Verdict.PROVED: ("█", "green"),
    Verdict.REFUTED: ("░", "red"),
    Verdict.UNKNOWN: ("?", "yellow"),
    Verdict.ERROR: ("!", "magenta"),
}
_COLUMNS, _ROWS = 64, 20


def _mark(verdict: Verdict) -> str:
    return style(_MARKS[verdict][0], fg=_MARKS[verdict][1])


def _axis(name: str, low: fmpq, high: fmpq) -> str:
    left, right = (
        display.decimal(x) if len(rational_text(x)) > 8 else rational_text(x) for x in (low, high)
    )
    return left + name.center(_COLUMNS - len(left) - len(right)) + right


def _strip(region: Region) -> Iterator[str]:
    [name], (low, high), intervals = region.box, region.window(), region.intervals
    marks = []
    for column in range(_COLUMNS):
        start, end = (low + (high - low) * fmpq(i, _COLUMNS) for i in (column, column + 1))
        middle = (start + end) / 2
        verdict = next(verdict for interval, verdict in intervals if middle in interval)
        crossed = any(start <= x < end for x in region.crossings())
        marks.append("│" if crossed else _mark(verdict))
    yield "  " + "".join(marks)
    yield "  " + _axis(name, low, high)
    yield ""
    for interval, verdict in intervals:
        sliver = verdict == Verdict.UNKNOWN and interval.width and interval.width <= fmpq(1, 10**9)
        note = "  (a crossing)" if sliver else ""
        yield f"  {_mark(verdict)} {verdict:<8} {interval.describe(name)}{note}"


def _map(region: Region) -> Iterator[str]:
    (x_name, xs), (y_name, ys) = region.box.items()
    grid = [[Verdict.UNKNOWN] * _COLUMNS for _ in range(_ROWS)]

    def covered(part: Interval, whole: Interval, size: int) -> list[int]:
        return [i for i in range(size) if whole.at(fmpq(1000 * i + 499, 1000 * size)) in part]

    for cell in region.cells:
        columns = covered(cell.box[x_name], xs, _COLUMNS)
        for row in covered(cell.box[y_name], ys, _ROWS):
            for column in columns:
                grid[row][column] = verdict_of(cell)
    labels = {
        0: rational_text(ys.at(fmpq(0))),
        _ROWS // 2: y_name,
        _ROWS - 1: rational_text(ys.at(fmpq(1))),
    }
    margin = max(map(len, labels.values())) + 2
    for row in reversed(range(_ROWS)):
        yield f"{labels.get(row, ''):>{margin}} {''.join(map(_mark, grid[row]))}"
    yield " " * (margin + 1) + _axis(x_name, xs.at(fmpq(0)), xs.at(fmpq(1)))
    yield ""
    for verdict in _MARKS:
        if share := region.share(verdict):
            yield f"  {_mark(verdict)} {verdict:<8} {percent(share)}"
    decided = region.share(Verdict.PROVED, Verdict.REFUTED) or fmpq(0)
    yield f"  {percent(decided)} of the area is decided"


def region_lines(region: Region) -> Iterator[str]:
    yield style(text.one_line(region.finding.name), bold=True)
    yield from (f"  {text.one_line(claim.text)}" for claim in region.finding.claims)
    held = f", with {assignments(region.held)}" if region.held else ""
    yield text.one_line(f"  over {describe_box(region.box)}{held}")
    yield ""
    yield from _strip(region) if len(region.box) == 1 else _map(region)
    if region.problem:
        yield from text.problem_lines(region.problem)


def _interval(interval: Interval) -> json_format.Json:
    low = -INFINITY if interval.low is None else interval.low
    high = INFINITY if interval.high is None else interval.high
    ends = {
        "from": json_format.number(display.show(low)),
        "to": json_format.number(display.show(high)),
    }
    return {**ends, "from_closed": interval.low_closed, "to_closed": interval.high_closed}


def region_json(region: Region) -> json_format.Json:
    errors = [json_format.problem(region.problem)] if region.problem else []
    document: json_format.Json = {"parameters": list(region.box), "errors": errors}
    if len(region.box) == 1:
        intervals = [{**_interval(each), "verdict": str(found)} for each, found in region.intervals]
        return {**document, "intervals": intervals}
    cells = [
        {
            "box": {n: _interval(each) for n, each in cell.box.items()},
            "verdict": str(verdict_of(cell)),
        }
        for cell in region.cells
    ]
    shares = {str(verdict): float(region.share(verdict) or 0) for verdict in _MARKS}
    return {
        **document,
        "decided": shares["proved"] + shares["refuted"],
        "shares": shares,
        "cells": cells,
    }
