"""A column as members of a domain."""

from __future__ import annotations

import numpy as np

from rsacheck.domains import Domain, Prefixes
from rsacheck.graph.constants import ONE, constant, numbers_of
from rsacheck.graph.nodes import Node
from rsacheck.lowering.columns import Column, definedness
from rsacheck.lowering.places import Place
from rsacheck.lowering.texts import Places
from rsacheck.values import Value


def members(place: Place, domain: Domain, column: Column) -> tuple[Column, Node]:
    """Its codes are places in the domain, unless that is `prefixes`.

    The step is NaN where a value is no member. The column has some member there instead.
    """
    if isinstance(domain, Prefixes):
        return _prefixes(place, domain, column)
    values = place.lowering.values_of(domain.members)
    if column.values is values:
        return column, ONE

    def make() -> tuple[Column, Node]:
        compact, member = column.compact, place.attempt(place.model.member)

        def position(value: Value | None) -> int:
            found = None if value is None else member(domain, value)
            return -1 if found is None else domain.positions[found]

        places = np.array([*map(position, compact.values.items)])
        sound = (
            constant(numbers_of([1, None]), compact.codes.mapped(1 * (places < 0)))
            if places.min() < 0
            else ONE
        )
        return Column(values, compact.codes.mapped(np.maximum(places, 0))), sound

    return place.lowering.remembered((members, values, column), make)


def _prefixes(place: Place, domain: Prefixes, column: Column) -> tuple[Column, Node]:
    if (
        isinstance(column.values, Places)
        and column.values.trie.listed.items is domain.root.completions
    ):
        fits = column.values.are_prefixes()[column.codes.array]
        if fits.all():
            return column, ONE
    found = place.column(
        place.each(domain, lambda text: place.model.member(domain, text), [column])
    )
    return found, definedness(found)
