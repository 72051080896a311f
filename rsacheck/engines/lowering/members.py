"""Finds the values of a column among the members of a domain."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from rsacheck.base.values.domains import Domain, OpenPrefixes, Prefixes, Unlisted
from rsacheck.base.values.kinds import Value
from rsacheck.engines.graph import building as build
from rsacheck.engines.graph.axes import Codes
from rsacheck.engines.graph.constants import ONE, constant, numbers_of
from rsacheck.engines.graph.nodes import Node
from rsacheck.engines.lowering.columns import Column, Values, definedness
from rsacheck.engines.lowering.displays import displays
from rsacheck.engines.lowering.places import Place
from rsacheck.engines.lowering.texts import Places
from rsacheck.language.resolution.terms import Term


class MemberColumn(NamedTuple):
    column: Column  # its codes are places in the model's domain, unless that is `prefixes`
    sound: Node  # NaN where a value is no member. The column has some member there instead
    places: Codes  # in each trial's own domain


class Beginnings(Values):
    """Texts that are known to be prefixes of a domain's."""

    def __init__(self, items: Sequence[Value | None], texts: Domain) -> None:
        super().__init__(items)
        self.texts = texts


def members(place: Place, source: str | Term, column: Column) -> MemberColumn:
    domain = place.model.domain(source)
    if isinstance(domain, OpenPrefixes):
        found, sound = as_members(place, domain, column)
        return MemberColumn(found, sound, found.codes)
    if isinstance(domain, Prefixes):
        found, sound = _prefixes(place, domain, column)
        return MemberColumn(found, sound, found.codes)
    found, sound = _listed(place, domain, column)
    if (shown := displays(place, source)) is None:
        return MemberColumn(found, sound, found.codes)
    places = shown.find(found.codes)
    present = Codes(places.axes, np.maximum(places.array, 0))
    return MemberColumn(found, build.multiply(sound, _where_found(places)), present)


def _where_found(places: Codes) -> Node:
    missing = Codes(places.axes, np.asarray(places.array < 0).astype(np.uint8))
    return constant(numbers_of([1, None]), missing) if missing.array.any() else ONE


def _listed(place: Place, domain: Domain, column: Column) -> tuple[Column, Node]:
    values = place.lowering.values_of(domain.members)
    if column.values is values:
        return column, ONE

    def make() -> tuple[Column, Node]:
        compact, member = column.compact, place.attempt(place.model.member)

        def position(value: Value | None) -> int:
            found = None if value is None else member(domain, value)
            return -1 if found is None else domain.positions[found]

        places = np.array([*map(position, compact.values.items)])
        sound = _where_found(compact.codes.mapped(places))
        return Column(values, compact.codes.mapped(np.maximum(places, 0))), sound

    return place.lowering.remembered((members, values, column), make)


def as_members(place: Place, domain: Domain, column: Column) -> tuple[Column, Node]:
    """With no need of the domain's list, and so with codes that are no places in it."""
    if isinstance(domain, Unlisted) and domain.texts.is_listed_as(column.values.items):
        return column, ONE
    found = place.column(place.each(domain, partial(place.model.member, domain), [column]))
    return found, definedness(found)


def _prefixes(place: Place, domain: Prefixes, column: Column) -> tuple[Column, Node]:
    if displays(place, "utterances"):

        def in_trial(trial: Value, text: Value) -> Value:
            model = place.in_trial(trial)
            return model.member(model.domain("prefixes"), text)

        trials = place.trials_as_read(place.model.scene.display)
        found = place.column(place.each(Prefixes, in_trial, [trials, column]))
        return found, definedness(found)
    if isinstance(column.values, Beginnings) and column.values.texts is domain.utterances:
        return column, ONE
    if (
        isinstance(column.values, Places)
        and column.values.trie.listed.items is domain.utterances.members
    ):
        fits = column.values.are_prefixes()[column.codes.array]
        if fits.all():
            return column, ONE
    return as_members(place, domain, column)
