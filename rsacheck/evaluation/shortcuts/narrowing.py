"""Cuts a loop or a row down to a support, which `supports` finds."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import Any, TypeAlias

from rsacheck.errors import InputError, Undecided
from rsacheck.evaluation.domains import Domain
from rsacheck.values import Value

# Takes a frame. None: nothing is known.
Support: TypeAlias = Callable[[list[Any]], Collection[Value] | None]


def narrowed(
    support: Support, frame: list[Any], items: Sequence[Value], domain: Domain
) -> Sequence[Value]:
    """Those of the items, some of the domain's members in its order, that are in the support."""
    model = frame[0]
    stack = model.engine.stack
    if not model.engine.skips_zeros or model.scene.spec.neural:
        return items
    # Finding it may evaluate more than the loop would, so any trouble is left for the loop to meet.
    before, stack.empty_row = stack.empty_row, None
    try:
        found = support(frame)
    except (InputError, Undecided):
        found = None
    finally:
        amiss, stack.empty_row = stack.empty_row, before
    if found is None or amiss:
        return items
    if items is not domain.members:
        found = domain.members_among(items).intersection(found)
    positions = domain.positions
    return [domain.members[place] for place in sorted(map(positions.__getitem__, found))]
