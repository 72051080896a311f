"""The fields of many records, a name at a time."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from rsacheck.base.values.cells import BadCell
from rsacheck.base.values.kinds import Record
from rsacheck.engines.graph.axes import Array, Codes, union
from rsacheck.engines.lowering.columns import Column, Lowered, Values, combinations, encoded
from rsacheck.engines.lowering.places import Place


def fields(records: Lowered, names: Lowered, place: Place) -> Column | None:
    """Reads fields in bulk, or gives None if one at a time is as quick, or bulk might fail."""
    if not isinstance(records, Column) or not isinstance(names, Column):
        return None
    records, names = records.compact, names.compact
    count = len(records.values.items) * len(names.values.items)
    is_plain = records.values.types == {Record} and names.values.types == {str}
    if not is_plain or count > 4 * combinations([records, names]):
        return None

    def of_all(name: Any) -> tuple[Values, Array]:
        items: Sequence[Any] = records.values.items
        return place.lowering.remembered(
            (fields, records.values, name),
            lambda: encoded([each.fields.get(name) for each in items]),
        )

    def make() -> Column:
        parts = [*map(of_all, names.values.items)]
        found = [None if type(v) is BadCell else v for each, _ in parts for v in each.items]
        values, merged = encoded(found)
        starts = itertools.accumulate((len(each.items) for each, _ in parts), initial=0)
        table = merged[np.stack([codes + n for (_, codes), n in zip(parts, starts, strict=False)])]
        space = union(records.axes, names.axes)
        cells = table[names.codes.over(space), records.codes.over(space)]
        return Column(values, Codes(space, np.asarray(cells)))

    return place.lowering.remembered((fields, records, names), make)
