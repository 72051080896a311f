"""A region as a picture for a terminal, or as JSON."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

from click import style
from flint import fmpq

from rsacheck.base.values.intervals import Interval, describe_box
from rsacheck.base.values.kinds import INFINITY
from rsacheck.base.values.printing import rational_text
from rsacheck.output import json_format, text
from rsacheck.provers.checking.partitions import percent, verdict_of
from rsacheck.provers.evidence import display
from rsacheck.provers.evidence.viewpoint import assignments
from rsacheck.provers.results import Verdict
from rsacheck.tools.regions.survey import RegionMap

_MARKS = {
    Verdict.PROVED: ("█", "green"),
    Verdict.REFUTED: ("░", "red"),
    Verdict.UNKNOWN: ("?", "yellow"),
    Verdict.ERROR: ("!", "magenta"),
    Verdict.SKIPPED: ("·", "bright_black"),
}
_COLUMNS, _ROWS = 64, 20


def mark(verdict: Verdict) -> str:
    return style(_MARKS[verdict][0], fg=_MARKS[verdict][1])


def word_for(verdict: Verdict) -> str:
    """A point is skipped if it does not meet the finding's conditions."""
    return "excluded" if verdict == Verdict.SKIPPED else str(verdict)


def ends_of(interval: Interval) -> list[str]:
    """The two ends as text: exact if that is short, or else with enough digits to differ."""
    low, high = interval.at(fmpq(0)), interval.at(fmpq(1))
    digits = display.digits_to_tell_apart([low, high])
    return [
        exact if len(exact := rational_text(x)) <= 20 else f"≈{display.decimal(x, digits)}"
        for x in (low, high)
    ]


def axis(name: str, window: Interval, width: int = _COLUMNS) -> str:
    left, right = ends_of(window)
    return left + f" {name} ".center(width - len(left) - len(right)) + right


def _overlap(one: Interval, other: Interval) -> bool:
    low = max(end for end in (one.low, other.low) if end is not None)
    high = min(end for end in (one.high, other.high) if end is not None)
    return low < high or (low in one and low in other)


def _column(
    span: Interval, intervals: list[tuple[Interval, Verdict]], crossings: list[Interval]
) -> str:
    """One column's mark: an error, a crossing, or else the verdict of its narrowest stretch."""
    narrow = [each for each in crossings if (each.width or 0) < (span.width or 0)]
    met = [(each, verdict) for each, verdict in intervals if _overlap(each, span)]
    if any(verdict == Verdict.ERROR for _, verdict in met):
        return mark(Verdict.ERROR)
    if any(each.at(fmpq(1, 2)) in span for each in narrow):
        return "│"
    rest = [(each.width is None, each.width or 0, v) for each, v in met if each not in narrow]
    return mark(min(rest)[2])


def spans(window: Interval, count: int) -> list[Interval]:
    edges = [window.at(fmpq(i, count)) for i in range(count + 1)]
    return [Interval(start, end, True, end == edges[-1]) for start, end in pairwise(edges)]


def columns(region: RegionMap, spans: Sequence[Interval]) -> list[str]:
    intervals, crossings = region.intervals, region.crossings()
    return [_column(span, intervals, crossings) for span in spans]


def _strip(region: RegionMap) -> Iterator[str]:
    [name], window = region.box, Interval(*region.window())
    intervals, crossings = region.intervals, region.crossings()
    yield "  " + "".join(columns(region, spans(window, _COLUMNS)))
    yield "  " + axis(name, window)
    yield ""
    for interval, verdict in intervals:
        note = ""
        if verdict == Verdict.UNKNOWN and region.is_flawed(interval):
            note = "  (undefined at a point inside)"
        elif interval in crossings:
            note = "  (a crossing)"
        yield f"  {mark(verdict)} {word_for(verdict):<8} {interval.describe(name)}{note}"


def _map(region: RegionMap) -> Iterator[str]:
    (x_name, xs), (y_name, ys) = region.box.items()
    grid = [[Verdict.UNKNOWN] * _COLUMNS for _ in range(_ROWS)]

    def covered(part: Interval, whole: Interval, size: int) -> list[int]:
        return [i for i in range(size) if whole.at(fmpq(1000 * i + 499, 1000 * size)) in part]

    for cell in region.cells:
        columns = covered(cell.box[x_name], xs, _COLUMNS)
        for row in covered(cell.box[y_name], ys, _ROWS):
            for column in columns:
                grid[row][column] = verdict_of(cell)
    bottom, top = ends_of(ys)
    labels = {0: bottom, _ROWS // 2: y_name, _ROWS - 1: top}
    margin = max(map(len, labels.values())) + 2
    for row in reversed(range(_ROWS)):
        yield f"{labels.get(row, ''):>{margin}} {''.join(map(mark, grid[row]))}"
    yield " " * (margin + 1) + axis(x_name, xs)
    yield ""
    for verdict in _MARKS:
        if share := region.share(verdict):
            yield f"  {mark(verdict)} {word_for(verdict):<8} {percent(share)}"
    decided = region.share(Verdict.PROVED, Verdict.REFUTED, Verdict.SKIPPED) or fmpq(0)
    yield f"  {percent(decided)} of the area is decided"


def scope(region: RegionMap) -> str:
    held = f", with {assignments(region.held)}" if region.held else ""
    where = "".join(f", where {each.text}" for each in region.conditions)
    return f"over {describe_box(region.box)}{where}{held}"


def verdict_rows(region: RegionMap) -> list[tuple[str, str]]:
    """Each stretch of one parameter, or each verdict's share of a map."""
    if len(region.box) > 1:
        return [(word_for(v), percent(share)) for v in _MARKS if (share := region.share(v))]
    [name] = region.box
    return [(word_for(verdict), each.describe(name)) for each, verdict in region.intervals]


def region_lines(region: RegionMap) -> Iterator[str]:
    yield style(text.one_line(region.finding.name), bold=True)
    yield from (f"  {text.one_line(claim.text)}" for claim in region.finding.claims)
    yield text.one_line(f"  {scope(region)}")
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


def intervals_json(region: RegionMap) -> list[json_format.Json]:
    return [{**_interval(each), "verdict": word_for(found)} for each, found in region.intervals]


def region_json(region: RegionMap) -> json_format.Json:
    errors = [json_format.problem(region.problem)] if region.problem else []
    document: json_format.Json = {"parameters": list(region.box), "errors": errors}
    if len(region.box) == 1:
        intervals, finding = intervals_json(region), region.finding
        entry = {"file": finding.place.span().file, "name": finding.name, "intervals": intervals}
        return {**document, "intervals": intervals, "findings": [entry]}
    cells = [
        {
            "box": {n: _interval(each) for n, each in cell.box.items()},
            "verdict": word_for(verdict_of(cell)),
        }
        for cell in region.cells
    ]
    shares = {word_for(verdict): float(region.share(verdict) or 0) for verdict in _MARKS}
    return {
        **document,
        "decided": shares["proved"] + shares["refuted"] + shares["excluded"],
        "shares": shares,
        "cells": cells,
    }
