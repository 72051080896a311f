"""The cells of a survey, merged and put into words."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from flint import fmpq

from rsacheck.base.values.intervals import Box, Interval
from rsacheck.base.values.kinds import UNKNOWN
from rsacheck.provers.proving.patches import Cell
from rsacheck.provers.results import Verdict

_MOST_STRETCHES_SHOWN = 4


def verdict_of(cell: Cell) -> Verdict:
    if cell.admitted is False:
        return Verdict.SKIPPED
    if cell.error or cell.truth is UNKNOWN:
        return Verdict.ERROR if cell.error else Verdict.UNKNOWN
    return Verdict.PROVED if cell.truth else Verdict.REFUTED


def stretches(cells: Iterable[Cell], name: str) -> list[tuple[Interval, Verdict]]:
    """A partition of one parameter's range, ascending, with like neighbours joined."""

    def position(cell: Cell) -> tuple[bool, fmpq, bool]:
        interval = cell.box[name]
        return interval.low is not None, interval.low or fmpq(0), not interval.low_closed

    merged: list[tuple[Interval, Verdict]] = []
    for cell in sorted(cells, key=position):
        interval, verdict = cell.box[name], verdict_of(cell)
        if merged and merged[-1][1] == verdict:
            start = merged.pop()[0]
            interval = Interval(start.low, interval.high, start.low_closed, interval.high_closed)
        merged.append((interval, verdict))
    return merged


def share(cells: Iterable[Cell], box: Box, verdicts: Sequence[Verdict]) -> fmpq | None:
    """How much of a bounded box has one of these verdicts."""
    if any(interval.width is None for interval in box.values()):
        return None
    total = fmpq(0)
    for cell in cells:
        size = fmpq(verdict_of(cell) in verdicts)
        for name, whole in box.items():
            size *= (cell.box[name].width or 0) / whole.width if whole.width else 1
        total += size
    return total


def percent(part: fmpq) -> str:
    """A share as a percentage, rounded down. Only all is 100%, and only none is 0%."""
    tenths = int((part * 1000).floor())
    return "<0.1%" if part and not tenths else f"{tenths / 10:g}%"


def settled_part(cells: Sequence[Cell], box: Box, settled: Verdict) -> list[str]:
    is_slanted = any(cell.patch.slants for cell in cells)
    if len(box) > 1 or is_slanted:
        is_plain = not is_slanted and all(cell.admitted is not False for cell in cells)
        proved = share(cells, box, [settled]) if is_plain else None
        cells = [cell for cell in cells if cell.admitted is not False]
        count = sum(verdict_of(cell) == settled for cell in cells)
        amount = f"{count} of {len(cells)} parts" if proved is None else percent(proved)
        return [f"{settled} on {amount} of the range"]
    [name] = box
    lines = []
    for verdict in (settled, Verdict.UNKNOWN):
        parts = [each.describe(name) for each, found in stretches(cells, name) if found == verdict]
        more = (
            [f"{len(parts) - _MOST_STRETCHES_SHOWN} more"]
            if len(parts) > _MOST_STRETCHES_SHOWN
            else []
        )
        listed = ", ".join(parts[:_MOST_STRETCHES_SHOWN] + more)
        lines.append(f"{verdict} for {listed or 'no part of the range'}")
    return lines
