"""The fields of many records, a name at a time."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from rsacheck.base.values.cells import BadCell
from rsacheck.base.values.grids import axes_of
from rsacheck.base.values.kinds import Record, is_exact
from rsacheck.base.values.printing import field_name
from rsacheck.engines.graph import building as build
from rsacheck.engines.graph.axes import Array, Codes, union
from rsacheck.engines.graph.constants import ONE, constant, numbers_of
from rsacheck.engines.lowering.choices import chosen, provided
from rsacheck.engines.lowering.columns import (
    Column,
    Keyed,
    Lowered,
    Numeric,
    Parts,
    Values,
    combinations,
    definedness,
    encoded,
)
from rsacheck.engines.lowering.places import Place


def _field_of_each(records: Sequence[Any], name: str) -> tuple[Values, Array]:
    if (axes := axes_of(records)) is None or name not in axes:
        return encoded([each.fields.get(name) for each in records])
    values, codes = encoded(axes[name])
    along = [len(each) if own == name else 1 for own, each in axes.items()]
    return values, np.broadcast_to(codes.reshape(along), [*map(len, axes.values())]).ravel()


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
        key = fields, records.values, name
        return place.lowering.remembered(key, lambda: _field_of_each(records.values.items, name))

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


def part(record: Parts | Keyed, keys: Column, place: Place) -> Lowered:
    """The field of a record of steps that each key names. It is undefined if there is none."""
    keys, places = keys.compact, {name: at for at, name in enumerate(record.names or ())}
    names = (
        field_name(key) if key is not None and is_exact(key) else "" for key in keys.values.items
    )
    found = np.array([places.get(name, -1) for name in names])
    exists = (
        ONE
        if found.min() >= 0
        else constant(numbers_of([None, 1]), keys.codes.mapped(1 * (found >= 0)))
    )
    sound, found = build.multiply(exists, definedness(record)), np.maximum(found, 0)
    if isinstance(record, Keyed):
        number = build.gather(record.node, ((record.axis, keys.codes.mapped(found)),))
        return Numeric(build.multiply(number, sound))
    used, which = np.unique(found, return_inverse=True)
    return provided(
        chosen(keys.codes.mapped(which), [record.items[i] for i in used], place), sound, place
    )
