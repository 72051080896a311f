"""Domains that differ from trial to trial. The trials of one place give each the same size."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rsacheck.base.values.domains import Domain
from rsacheck.base.values.identity import cache_key
from rsacheck.engines.graph.axes import Array, Axis, Codes, arranged, combined, union
from rsacheck.engines.graph.nodes import Declined
from rsacheck.engines.lowering.columns import Column, Values
from rsacheck.engines.lowering.places import Place
from rsacheck.language.resolution import terms
from rsacheck.language.resolution.terms import Term

_MOST_CELLS = 1 << 26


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
    """Each trial's members of a domain, or None if all trials have the model's own domain."""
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


def completions(place: Place, shown: Displays, pooled: Column) -> Column:
    """Cuts lists of the pooled utterances down to those that each trial has, in its order."""
    utterances, lists = place.model.domain("utterances"), pooled.values.items
    if len(lists) * len(utterances.members) > _MOST_CELLS:
        raise Declined
    has = np.zeros((len(lists), len(utterances.members)), bool)
    for row, listed in zip(has, lists, strict=True):
        row[
            [utterances.positions[each] for each in listed] if isinstance(listed, tuple) else []
        ] = True
    (rows, which), codes = combined([(shown.rows, len(shown.table)), (pooled.codes, len(lists))])
    own = shown.table[rows]
    is_kept = has[which[:, None], own]
    is_defined = np.array([each is not None for each in lists])[which]
    found: dict[tuple[int, ...] | None, int] = {(): 0, None: 1}
    table = np.where(is_defined, 0, 1)
    for at in np.flatnonzero(is_kept.any(1)).tolist():
        table[at] = found.setdefault(tuple(own[at][is_kept[at]].tolist()), len(found))
    items = [e if e is None else tuple(utterances.members[at] for at in e) for e in found]
    return Column(Values(items), codes.mapped(table)).compact
