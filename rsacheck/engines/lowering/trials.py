"""A term in many trials at once. Trials that it cannot tell apart are computed as one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from rsacheck.base.errors import InputError, Undecided
from rsacheck.base.running.clock import clock
from rsacheck.base.values.kinds import Value
from rsacheck.engines.evaluation.model import Model
from rsacheck.engines.evaluation.trials import Pool
from rsacheck.engines.graph.axes import Array, Codes, Index, along, free_axis, shape_of, size_of
from rsacheck.engines.graph.nodes import Declined
from rsacheck.engines.lowering import facts
from rsacheck.engines.lowering.choices import chosen, provided
from rsacheck.engines.lowering.columns import (
    Column,
    Lowered,
    definedness,
    gathered,
    jointly,
    single,
)
from rsacheck.engines.lowering.containers import flat_index
from rsacheck.engines.lowering.places import Place, Trials
from rsacheck.language.resolution import dependencies, terms
from rsacheck.language.resolution.dependencies import trial_reading
from rsacheck.language.resolution.terms import Owner, Term

_MOST_GROUPS = 200


class _Group(NamedTuple):
    """Trials whose domains have the same sizes, each distinct one once, along an axis."""

    trials: Trials
    pool: Pool
    onward: Index  # from all the trials to these
    back: Index


def across(body: Term, trials: Trials, place: Place) -> Lowered:
    name, column = trials
    if (read := trial_reading((body,), name)) is None:
        return provided(place.lower(body), definedness(column), place)
    if not place.shared.isdisjoint(column.axes):
        raise Declined
    bindings = {variable: place.bindings[variable] for variable in facts.free_variables(body)}
    if column.axes[1:]:
        flat = free_axis(size_of(column.axes), place.taken)
        index = flat_index(column.axes, flat)
        inside = _moved(replace(place, bindings=bindings), index, None).beside([flat])
        found = across(
            body, Trials(name, Column(column.values, column.codes.gathered(index))), inside
        )
        cells = np.arange(flat.size).reshape(shape_of(column.axes))
        return gathered(found, ((flat, Codes(column.axes, cells)),))
    place = replace(place, trials=trials, bindings=bindings)
    given = (*bindings.values(), *(each for _, each in place.inputs))
    beside = tuple(each for each in given if column.axes[0] in each.axes)
    selector, groups = place.lowering.remembered(
        (across, body, place.model, trials, place.taken, beside),
        lambda: _groups(body, place.trials_as_read(read), beside, place),
    )

    def in_group(group: _Group) -> Lowered:
        return gathered(_within(group, place).lower(body), group.back)

    return chosen(selector, [in_group(each) if each else single(None) for each in groups], place)


def in_groups(body: Term, trials: Trials, place: Place) -> Iterator[tuple[Place, Array, Array]]:
    """For each group of a list of trials: its place, their positions, and theirs in that place."""
    place = replace(place.beside(trials.column.axes), trials=trials)
    selector, groups = _groups(body, place.trials_as_read(place.reading(body)), (), place)
    for number, group in enumerate(groups):
        if group:
            [(_, kinds)], positions = group.back, np.flatnonzero(selector.array == number)
            yield _within(group, place), positions, kinds.array[positions]


def _within(group: _Group, place: Place) -> Place:
    return _moved(replace(place, model=place.in_trial(group.pool)), group.onward, group.trials)


def _moved(place: Place, index: Index, trials: Trials | None) -> Place:
    """The place with its variables and inputs read at an index."""

    def moved(value: Lowered) -> Lowered:
        return value if dict(index).keys().isdisjoint(value.axes) else gathered(value, index)

    inputs = tuple((name, moved(each)) for name, each in place.inputs)
    bindings = {variable: moved(each) for variable, each in place.bindings.items()}
    return replace(place, bindings=bindings).with_cells(trials, inputs)


def _groups(
    body: Term, column: Column, beside: Sequence[Lowered], place: Place
) -> tuple[Codes, list[_Group | None]]:
    """The group of each trial, and the groups. That of the undefined trials is None."""
    assert place.trials is not None
    [axis], name = column.axes, place.trials.name
    sizes = _sizes(column.values.items, [*_varying_domains(body, name, place)], place)
    numbers = {each: number for number, each in enumerate(dict.fromkeys(sizes))}
    if len(numbers) > _MOST_GROUPS:
        raise Declined
    selector = column.codes.mapped(np.array([*map(numbers.__getitem__, sizes)]))
    alike = [each for each in beside if isinstance(each, Column) and each.axes == (axis,)]
    kinds = jointly([column, *alike])[1] if len(alike) == len(beside) else along(axis)

    def group(number: int) -> _Group:
        rows = np.flatnonzero(selector.array == number)
        _, firsts, inverse = np.unique(kinds.array[rows], return_index=True, return_inverse=True)
        own, places = free_axis(len(firsts), place.taken), np.zeros(axis.size, np.intp)
        places[rows] = inverse
        onward = ((axis, Codes((own,), rows[firsts])),)
        distinct = Column(column.values, column.codes.gathered(onward)).compact
        listed: Sequence[Any] = distinct.values.items
        return _Group(
            Trials(name, distinct), Pool(listed), onward, ((own, Codes((axis,), places)),)
        )

    return selector, [None if each is None else group(n) for each, n in numbers.items()]


def _varying_domains(body: Term, name: str, place: Place) -> Iterator[tuple[Owner, str | Term]]:
    """The domains that vary by trial and whose size a step of the body may take."""
    found: dict[tuple[Owner, str | Term], None] = {}
    for term in dependencies.reach([body], unless_setting=name):
        if isinstance(term, terms.Parameter) and term.name == name:
            if term.scene.spec.trial != name:
                raise Declined  # another scene has an ordinary parameter of this name
            found[term.scene, "worlds"] = found[term.scene, "utterances"] = None
        elif isinstance(term, terms.AgentRead | terms.AgentName):
            agent = None if dependencies.language_model_of(term) else term.scene.function(term.name)
            for each in agent.domains if agent else ():
                found[term.scene, each.name if isinstance(each, terms.DomainRead) else each] = None
    engine = place.model.engine
    for owner, domain in found:
        if domain != "prefixes" and engine.scenes[engine.key_of(owner)].varies(domain):
            yield owner, domain


def _sizes(
    trials: Sequence[Value | None], domains: Sequence[tuple[Owner, str | Term]], place: Place
) -> list[tuple[int | None, ...] | None]:
    engine, overrides = place.lowering.engine, place.model.overrides
    models = [(engine.unchecked_model(engine.key_of(s), overrides), d) for s, d in domains]

    def size(trial: Value, model: Model, domain: str | Term) -> int | None:
        clock.check()
        try:
            return len(model.domain_in(trial, domain).members)
        except (InputError, Undecided):
            return None

    return [None if t is None else tuple(size(t, *each) for each in models) for t in trials]
