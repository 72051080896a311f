"""Each trial's probability under a fitted model, and the model beside people, by condition."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from rsacheck.errors import DECLINED, InputError, Undecided, did_you_mean
from rsacheck.evaluation.model import Model
from rsacheck.evaluation.scene import Scene
from rsacheck.evaluation.trials import trials_of
from rsacheck.fitting.problem import as_float
from rsacheck.graph.axes import Array
from rsacheck.graph.floats import FloatProgram
from rsacheck.limits import check_length
from rsacheck.lowering.columns import Items, as_node
from rsacheck.lowering.expressions import lower
from rsacheck.lowering.places import Lowering
from rsacheck.model.scenes import MAIN, Settings
from rsacheck.proving.ladder import Ladder
from rsacheck.resolution import dependencies, terms, trials
from rsacheck.resolution.terms import Term
from rsacheck.values.identity import cache_key
from rsacheck.values.kinds import Record, Value

_MOST_PAIRS = 100_000  # of a display and a response


@dataclass
class Cell:
    """One response in one condition."""

    condition: tuple[Value, ...]
    response: tuple[Value, ...]
    people: float  # their share of the condition's weight
    model: float
    weight: float  # of the condition


@dataclass
class Agreement:
    conditions: list[str]  # the columns
    cells: list[Cell]

    @property
    def r(self) -> float | None:
        pairs = np.array([(each.model, each.people) for each in self.cells]).T
        return float(np.corrcoef(pairs)[0, 1]) if np.ptp(pairs, 1).min() > 1e-12 else None


class Predictor:
    def __init__(self, scene: Scene) -> None:
        self.program, spec = scene.program, scene.spec
        if spec.observe is None:
            hint = "give it for_each and observe, in place of its own log_likelihood"
            raise InputError("this scene has no trials to predict", spec.place, hint)
        self.observe = self.program.body(spec.observe).term
        self.ladder = Ladder({MAIN: scene})

    def trials(self, settings: Settings) -> Sequence[Value]:
        return self.ladder.climb(trials_of, settings)

    def probabilities(self, listed: Sequence[Value], settings: Settings) -> Array:
        """NaN for a trial that has none."""
        return self._in_each(self.observe, listed, settings)

    def _in_each(
        self, body: Term, listed: Sequence[Value], settings: Settings, trusts_gaps: bool = False
    ) -> Array:
        term = trials.in_each_trial(self.program, body, terms.Literal(body.node, tuple(listed)))

        def at_once(model: Model) -> Array | None:
            with suppress(*DECLINED):
                items = Lowering(model.engine, lower).place(model).lower(term)
                assert isinstance(items, Items)
                return np.array(
                    np.broadcast_to(FloatProgram(as_node(items.element)).run({}), len(listed))
                )
            return None

        found = self.ladder.climb(at_once, settings)
        if found is None or not trusts_gaps:
            found = np.full(len(listed), math.nan) if found is None else found
            for place in np.flatnonzero(np.isnan(found)).tolist():
                found[place] = self._in_one(body, listed[place], settings)
        return found

    def _in_one(self, body: Term, trial: Value, settings: Settings) -> float:
        try:
            return as_float(self.ladder, body, settings | {str(self.program.spec.trial): trial})
        except (InputError, Undecided):
            return math.nan

    def conditions(self, trial: Value, by: Sequence[str]) -> list[str]:
        """The columns that were asked for; or else all that the model reads."""
        names, responses = [*_columns(trial)], self._responses(trial)
        for name in by:
            if name not in names:
                hint = did_you_mean(name, names) or f"the columns are {', '.join(names)}"
                raise InputError(f'the trials have no column "{name}"', hint=hint)
        reading = dependencies.trial_reading((self.observe,), self.program.spec.trial)
        read = _fields([self.observe]).union(reading.fields if reading else ())
        return [name for name in by or filter(read.__contains__, names) if name not in responses]

    def _responses(self, trial: Value) -> list[str]:
        """The columns that an agent's outcome is made of."""
        said = _fields(outcome for each in _reads(self.observe) for outcome in each.fixed)
        if responses := [name for name in _columns(trial) if name in said]:
            return responses
        message = "no column of the trials is the outcome of an agent here, so none is a response"
        raise InputError(message, self.observe.node, "plot the predictions for each trial instead")

    def agreement(self, settings: Settings, by: Sequence[str]) -> Agreement:
        """The model's number is its mean probability of the response, in the condition's trials."""
        everyone = self.trials(settings)
        responses = self._responses(everyone[0])
        conditions = [
            name for name in by if name in _columns(everyone[0]) and name not in responses
        ]
        weights = self._in_each(trials.weight(self.program), everyone, settings)
        read = dependencies.trial_reading((self.observe,), self.program.spec.trial)
        assert read is not None
        values: dict[Hashable, Any] = {}

        def key(value: Value) -> Hashable:
            values.setdefault(found := cache_key(value), value)
            return found

        said: dict[Hashable, dict[Hashable, float]] = defaultdict(lambda: defaultdict(float))
        shown: dict[Hashable, dict[Hashable, float]] = defaultdict(lambda: defaultdict(float))
        for trial, weight in zip(everyone, weights.tolist(), strict=True):
            assert isinstance(trial, Record)
            if weight > 0:
                condition, response = (
                    key(tuple(trial.fields[n] for n in each)) for each in (conditions, responses)
                )
                display = read.of(Record(trial.fields | dict.fromkeys(responses, 0)))
                said[condition][response] += weight
                shown[condition][key(display)] += weight
        given = dict.fromkeys(response for each in said.values() for response in each)
        is_few = len(given) * sum(map(len, shown.values())) <= _MOST_PAIRS
        asked = [(c, response) for c in said for response in (given if is_few else said[c])]
        check_length(sum(len(shown[c]) for c, _ in asked), "the list of responses and displays")
        imagined = [
            Record(values[display].fields | dict(zip(responses, values[response], strict=True)))
            for condition, response in asked
            for display in shown[condition]
        ]
        # A response has no probability where it is none of the display's utterances.
        has_all = not np.isnan(
            self._in_each(self.observe, everyone, settings, True)[weights > 0]
        ).any()
        found, cells = iter(self._in_each(self.observe, imagined, settings, has_all).tolist()), []
        for condition, response in asked:
            total = sum(shown[condition].values())
            parts = [
                n * p for n, p in zip(shown[condition].values(), found, strict=False) if p == p
            ]
            if parts:
                people = said[condition].get(response, 0) / total
                cells.append(
                    Cell(values[condition], values[response], people, sum(parts) / total, total)
                )
        return Agreement(conditions, cells)


def _columns(trial: Value) -> Collection[str]:
    return trial.fields if isinstance(trial, Record) else ()


def _reads(root: Term) -> Iterable[terms.AgentRead]:
    """The agents that it reads itself, or through definitions."""
    found = dependencies.through_definitions(
        [root], lambda term: [term.at((1,) * len(term.levels))]
    )
    return (term for term in found if isinstance(term, terms.AgentRead))


def _fields(roots: Iterable[Term]) -> set[str]:
    found = set()
    for term in dependencies.reach(roots):
        if isinstance(term, terms.Field):
            found.add(term.name)
        elif isinstance(term, terms.Index) and isinstance(term.position, terms.Literal):
            found.add(str(term.position.value))
    return found
