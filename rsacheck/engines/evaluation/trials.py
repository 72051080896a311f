"""A scene's trials: which they are, where each was written, and their domains' pooled members."""

from __future__ import annotations

import itertools
from collections.abc import Container, Hashable, Iterator, Sequence
from typing import Any, Final

from rsacheck.arithmetic.interface import is_zero
from rsacheck.base.errors import InputError, Span
from rsacheck.base.running.clock import clock
from rsacheck.base.values.identity import cache_key, told_apart, unmarked
from rsacheck.base.values.kinds import RATIONAL, Rational, Record, Value, is_exact
from rsacheck.base.values.printing import brief
from rsacheck.language.functions.arguments import as_list
from rsacheck.language.model.scenes import SceneSpec
from rsacheck.language.resolution import dependencies, trials
from rsacheck.language.resolution.terms import Term

_serial = itertools.count()


class Pool(Record):
    """Set in place of a trial, it gives each domain the members of several. It cannot be read."""

    __slots__ = ("trials",)

    def __init__(self, trials: Sequence[Value] | None) -> None:
        super().__init__({"": next(_serial)})
        self.trials = trials


EVERY_TRIAL: Final = Pool(None)


def evaluated(model: Any, written: Any) -> Value:
    """Evaluates an expression that is written under one of the scene's keys."""
    value: Value = model.scene.library.code(model.scene.program.body(written).term).run(model, ())
    return value


def trials_of(model: Any) -> tuple[Value, ...]:
    items = model.scene.spec.for_each.items
    try:
        listed = as_list(evaluated(model, items))
        if not listed:
            raise InputError("there are no trials in this list")
    except InputError as error:
        raise error.at(items) from None
    return listed


class WeightedTrials(dict[Hashable, Rational]):
    """The total weight of each different trial, if that is above 0. Their order does not count."""

    def __init__(self) -> None:
        self.examples: dict[Hashable, Value] = {}  # a trial as it was written, for each key


def with_weights(model: Any) -> Iterator[tuple[Value, Rational]]:
    """Each trial whose weight is above 0. An irrational weight is given by its ball's midpoint."""
    scene, term = model.scene, trials.weight(model.scene.program)
    reading = dependencies.trial_reading((term,), scene.spec.trial)
    weights: dict[Hashable, Rational] = {}
    for trial in trials_of(model):
        clock.check()
        seen = reading and cache_key(trial if reading.is_guess else reading.of(trial))
        if seen not in weights:
            try:
                weight = scene.library.code(term).run(model.in_trial(trial), ())
            except InputError as error:
                error.trial = error.trial or in_words(scene.spec, trial)
                raise
            is_rational = isinstance(weight, RATIONAL)
            weights[seen] = weight if is_rational else model.numbers.enclosure(weight).mid().fmpq()
        if weights[seen]:
            yield trial, weights[seen]


def weighted_trials(model: Any) -> WeightedTrials:
    found = WeightedTrials()
    for trial, weight in with_weights(model):
        key = unmarked(trial) if is_exact(trial) else cache_key(trial)
        found[key] = found.get(key, 0) + weight
        found.examples.setdefault(key, trial)
    return found


def pooled_members(model: Any, pool: Pool, domain: str | Term) -> tuple[Value, ...]:
    members: dict[Hashable, Value] = {}
    for trial in trials_of(model) if pool.trials is None else pool.trials:
        clock.check()
        try:
            own = model.domain_in(trial, domain).members
        except InputError as error:
            weight = model.scene.spec.weight
            if weight is not None and is_zero(evaluated(model.in_trial(trial), weight)):
                continue
            error.trial = error.trial or in_words(model.scene.spec, trial)
            raise
        members.update(zip(map(cache_key, own), own, strict=True))
    if not members:
        raise InputError("there is no trial with a weight above 0", model.scene.spec.weight)
    return tuple(dict.fromkeys(told_apart([*members.values()])))


def place_of(spec: SceneSpec, trial: Value) -> Span | None:
    """Where a trial's row stands in its table, or None if the trial is no table's row."""
    for table in spec.data.values() if isinstance(trial, Record) else ():
        for row, record in enumerate(table.rows):
            if record is trial:
                return table.locate(row, next(iter(record.fields))).span()
    return None


def in_words(spec: SceneSpec, trial: Value) -> str:
    span = place_of(spec, trial)
    if span and span.label:
        return f"the trial at {span.file}, {span.label}"
    return f"the trial at {span.file}:{span.line}" if span else f"the trial {brief(trial)}"


def described(model: Any, names: Container[str]) -> str | None:
    """The model's trial in words, if one of these names is a trial's variable."""
    specs = [each.spec for each in model.engine.scenes.values() if each.spec.trial in names]
    if not specs or not model.engine.gives_hints:
        return None
    trial = model.overrides[specs[0].trial]
    return in_words(next((each for each in specs if place_of(each, trial)), specs[0]), trial)
