"""Domains that differ from trial to trial. The trials of one place give each the same size."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rsacheck.domains import Domain
from rsacheck.graph.axes import Array, Axis, Codes, arranged, union
from rsacheck.graph.nodes import Declined
from rsacheck.identity import cache_key
from rsacheck.lowering.columns import Column
from rsacheck.lowering.places import Place
from rsacheck.resolution import terms
from rsacheck.resolution.terms import Term


class Displays(NamedTuple):
    """A domain's members in each trial, as places in the domain that pools them."""

    rows: Codes  # of the table, for each trial
    table: Array

    @property
    def size(self) -> int:
        return int(self.table.shape[1])

    def along(self, axis: Axis) -> Codes:
        return arranged((*self.rows.axes, axis), self.table[self.rows.array])

    def find(self, pooled: Codes) -> Codes:
        """Where each trial lists these members, or -1."""
        width = int(max(self.table.max(), pooled.array.max())) + 1
        keys = (self.table + width * np.arange(len(self.table))[:, None]).ravel()
        order, axes = keys.argsort(), union(self.rows.axes, pooled.axes)
        wanted = width * self.rows.over(axes).astype(np.int64) + pooled.over(axes)
        found = order[np.minimum(keys[order].searchsorted(wanted), len(keys) - 1)]
        return Codes(axes, np.where(keys[found] == wanted, found % self.size, -1))


def displays(place: Place, domain: str | Term) -> Displays | None:
    """None if all the place's trials have the domain that its model has."""
    model = place.model
    domain = domain.name if isinstance(domain, terms.DomainRead) else domain
    if place.trials is None or not model.scene.varies(domain):
        return None
    trials = place.trials_as_read(model.scene.display)

    def make() -> Array | None:
        members = model.domain(domain).members
        places = {cache_key(member): at for at, member in enumerate(members)}
        listed: Sequence[Any] = trials.values.items
        own = (model.domain_in(each, domain).members for each in listed)
        rows = [[places.get(cache_key(member), -1) for member in each] for each in own]
        if len(set(map(len, rows))) > 1 or (table := np.array(rows)).min() < 0:
            raise Declined  # the pool took two spellings for one member, say
        is_common = table.shape[1] == len(members) and (table == np.arange(len(members))).all()
        return None if is_common else table

    table = place.lowering.remembered((displays, model, domain, trials.values), make)
    return None if table is None else Displays(trials.codes, table)


def size(place: Place, source: str | Term, domain: Domain) -> int:
    found = displays(place, source)
    return found.size if found else len(domain.members)


def listing(place: Place, source: str | Term, domain: Domain, axis: Axis) -> Column:
    if found := displays(place, source):
        return Column(place.lowering.values_of(domain.members), found.along(axis))
    return place.listing(domain.members, axis)
