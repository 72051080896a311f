"""The fields of many records, a name at a time."""

from __future__ import annotations

import itertools

import numpy as np

from rsacheck.base.values.cells import BadCell
from rsacheck.base.values.kinds import Record, is_exact
from rsacheck.base.values.printing import field_name
from rsacheck.engines.graph import building as build
from rsacheck.engines.graph.axes import Codes, union
from rsacheck.engines.graph.constants import ONE, constant, numbers_of
from rsacheck.engines.lowering.choices import chosen, provided
from rsacheck.engines.lowering.columns import (
    Column,
    Keyed,
    Lowered,
    Numeric,
    Parts,
    combinations,
    definedness,
    encoded,
)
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

    def make() -> Column:
        parts = [place.lowering.field_of_each(records.values, str(e)) for e in names.values.items]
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
