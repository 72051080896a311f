"""Cuts a loop or a row down to a support, which `supports` finds."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import TypeAlias

from rsacheck.base.caching import by_identity
from rsacheck.base.errors import InputError, Undecided
from rsacheck.base.values.domains import Domain
from rsacheck.base.values.kinds import Value
from rsacheck.engines.evaluation.frames import Code, Frame
from rsacheck.language.functions.arguments import as_list

# Takes a frame. None: nothing is known.
Support: TypeAlias = Callable[[Frame], Collection[Value] | None]


SHORTEST_WORTH_NARROWING = 10


@by_identity
class CompiledSupport:
    find: Support
    padding: tuple[None, ...]


def narrowing(source: Code, support: Support, domain: str) -> Code:
    """The code of a loop's items, which are members of the domain, less those outside a support."""

    def narrow(frame: Frame) -> Value:
        items = as_list(source(frame))
        if len(items) < SHORTEST_WORTH_NARROWING:
            return items
        return tuple(narrowed(support, frame, items, frame[0].domain(domain)))

    return narrow


def narrowed(
    support: Support, frame: Frame, items: Sequence[Value], domain: Domain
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
