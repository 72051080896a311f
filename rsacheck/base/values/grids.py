"""Lists of records with every combination of some fields. A large one is known by its axes."""

from __future__ import annotations

import itertools
from collections import deque
from collections.abc import Mapping, Sequence
from typing import TypeAlias

from rsacheck.base.values.kinds import Record, Value

GridAxes: TypeAlias = Mapping[str, Sequence[Value]]

FEWEST_REMEMBERED = 2_000
# A list is a plain tuple wherever it goes, so its axes are kept beside it.
_latest: deque[tuple[tuple[Value, ...], GridAxes]] = deque(maxlen=3)


def every_record(axes: GridAxes) -> tuple[Value, ...]:
    """The last field changes fastest."""
    rows = map(zip, itertools.repeat(tuple(axes)), itertools.product(*axes.values()))
    records = tuple(map(Record, map(dict, rows)))
    if len(records) >= FEWEST_REMEMBERED:
        _latest.append((records, axes))
    return records


def axes_of(items: object) -> GridAxes | None:
    """The axes of this very list, if they are still known. They only ever save time."""
    return next((axes for records, axes in tuple(_latest) if records is items), None)
