"""The argument of a proof over a range, in words: its pieces, and what decided each."""

from __future__ import annotations

from collections.abc import Iterator

from rsacheck.arithmetic.rebuilding import formula_for
from rsacheck.base.values.intervals import describe_box
from rsacheck.provers.proving.any_prior import is_weight
from rsacheck.provers.proving.patches import Cell, Patch
from rsacheck.provers.proving.ranges import RangeDecision

_MOST_PIECES, _MOST_FORMULAS = 12, 4


def _where(patch: Patch) -> str:
    """After a slanted cut, a coordinate is the distance from it."""
    moved = {each.name for each in patch.slants}
    sides = {name: side for name, side in patch.box.items() if name not in moved}
    free = [n for n, side in sides.items() if is_weight(n) and side.low == 0 and side.high is None]
    parts = [describe_box({name: side for name, side in sides.items() if name not in free})]
    parts += ["each weight of the prior, over the first world's, is above 0"] * bool(free)
    parts += (f"{e.name} {'=><'[e.direction]} {formula_for(e.end)}" for e in patch.slants)
    text = " and ".join(filter(None, parts))
    gaps = sorted({each.name for each in patch.slants if each.direction})
    return f"{text} (below, {' and '.join(gaps)} stands for the gap)" if gaps else text


def _reasons(cell: Cell) -> Iterator[str]:
    if cell.admitted is False:
        yield "the conditions rule it out"
    elif all(side.is_point for side in cell.box.values()):
        yield "checked at this one point"
    elif cell.reasons is None:
        yield "by bounds on boxes, which keep the gap between the sides from 0"
    else:
        listed = [*cell.reasons.values()][-_MOST_FORMULAS:]
        yield from dict.fromkeys(f"{formula_for(*terms)} {why}" for terms, why in listed)
        yield from (
            []
            if listed
            else ["in normal form the sides are equal, or their gap has factors of one sign"]
        )


def argument_of(result: RangeDecision) -> list[str]:
    if result.decision.method != "range":
        return []
    cells, lines = result.cells, list[str]()
    if result.is_wider:
        lines.append("It holds on a wider range than its own:")
    for cell in cells[:_MOST_PIECES]:
        lines += [f"Where {_where(cell.patch)}:", *(f"  {each}" for each in _reasons(cell))]
    return lines + [f"… and {len(cells) - _MOST_PIECES:,} more pieces."] * (
        len(cells) > _MOST_PIECES
    )
