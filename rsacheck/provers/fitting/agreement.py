"""A fitted model beside people, by condition."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

import numpy as np

from rsacheck.base.caching import cached_property
from rsacheck.base.errors import InputError, did_you_mean
from rsacheck.base.values.identity import cache_key
from rsacheck.base.values.kinds import Record, Value
from rsacheck.engines.graph.axes import Array
from rsacheck.language.model.scenes import COMPARE_HINT
from rsacheck.language.resolution import dependencies, terms, trials
from rsacheck.language.resolution.terms import Term
from rsacheck.provers.fitting.predictions import Predictor
from rsacheck.provers.fitting.responses import Choices, choices, columns_named, columns_of

if TYPE_CHECKING:
    from rsacheck.provers.fitting.posteriors.draws import Draws

_Z = 1.959964  # of a 95% interval
_FEWEST_IN_A_CONDITION = 5
_PREDICTIVE_DRAWS, _REPLICAS = 400, 10


@dataclass
class Pairing:
    """People and the model in one condition; unless the scene has `compare`, for one response."""

    condition: tuple[Value, ...]
    response: tuple[Value, ...]
    people: float
    model: float
    interval: tuple[float, float]  # around people's mean
    count: float
    sources: dict[int, float]  # the model's number is a mean over these trials, with these shares
    predictive: tuple[float, float] | None = None  # where a posterior expects people's mean


@dataclass
class Agreement:
    conditions: list[str]  # the columns
    cells: list[Pairing]
    are_proportions: bool

    @property
    def r(self) -> float | None:
        pairs = np.array([(each.model, each.people) for each in self.cells]).T
        varies = (np.ptp(pairs, 1) > 1e-12 * np.abs(pairs).max(1)).all()
        return float(np.corrcoef(pairs)[0, 1]) if varies else None


def check_columns(predictor: Predictor, by: Sequence[str]) -> None:
    """Refuses, before the fit, a scene with nothing to predict or an unknown column in `by`."""
    if predictor.spec.observe is None and predictor.spec.compare is None:
        hint = f"give it for_each, and observe or compare; {COMPARE_HINT}"
        raise InputError("this scene has no trials to predict", predictor.spec.place, hint)
    names = [*columns_of(predictor.trials()[0])]
    for name in by:
        if name not in names:
            hint = did_you_mean(name, names) or f"the columns are {', '.join(names)}"
            raise InputError(f'the trials have no column "{name}"', hint=hint)


class SideBySide:
    def __init__(self, predictor: Predictor, draws: Draws | None = None) -> None:
        self.draws = draws and draws.thinned(_PREDICTIVE_DRAWS)
        self.predictor, self.compare = predictor, predictor.spec.compare
        self.trials, self.weights = predictor.counted_trials()

    @cached_property
    def _choices(self) -> Choices:
        return choices(self.predictor, self.trials)

    def _sides(self) -> list[Term]:
        assert self.compare is not None
        body = self.predictor.program.body
        return [body(self.compare.people).term, body(self.compare.model).term]

    def columns_read(self) -> list[str]:
        """The columns that the model reads, but not the response, nor a person of few trials."""
        root = self._sides()[1] if self.compare else self.predictor.observe
        reading = dependencies.trial_reading((root,), self.predictor.spec.trial)
        read = columns_named(dependencies.reach([root])).union(reading.fields if reading else ())
        read -= {*(() if self.compare else self._choices.columns)}
        found = [name for name in columns_of(self.trials[0]) if name in read]
        conditions = {cache_key(_cells(trial, found)) for trial in self.trials}
        if self.weights.sum() >= _FEWEST_IN_A_CONDITION * len(conditions):
            return found
        indexed = {each.parameter for each in self.predictor.spec.fit or () if each.index}
        people = columns_named(
            each.position
            for each in dependencies.reach([root])
            if isinstance(each, terms.Index) and getattr(each.items, "name", None) in indexed
        )
        return [name for name in found if name not in people]

    def agreement(self, by: Sequence[str]) -> Agreement:
        found, sources = self._paired(by)
        if self.draws:
            program, chance = self.predictor.program, np.random.default_rng(0)
            body = self._sides()[1] if self.compare else self.predictor.observe
            term = trials.in_each_trial(program, body, terms.Literal(body.node, tuple(sources)))
            numbers = self.draws.values(term, {}, len(sources))
            for cell in found.cells:
                means = np.tile(numbers[:, [*cell.sources]] @ [*cell.sources.values()], _REPLICAS)
                if found.are_proportions:
                    count = max(1, round(cell.count))
                    replicas = chance.binomial(count, means.clip(0, 1)) / count
                else:
                    replicas = chance.normal(means, np.ptp(cell.interval) / (2 * _Z))
                low, high = np.quantile(replicas, [0.025, 0.975]).tolist()
                cell.model, cell.predictive = float(means.mean()), (low, high)
        return found

    def _paired(self, by: Sequence[str]) -> tuple[Agreement, list[Value]]:
        """The agreement at the predictor's point, and the trials that its cells' sources number."""
        responses = () if self.compare else self._choices.columns
        columns = [n for n in by if n in columns_of(self.trials[0]) and n not in responses]
        groups: dict[Hashable, list[int]] = defaultdict(list)
        for place, trial in enumerate(self.trials):
            groups[cache_key(_cells(trial, columns))].append(place)
        conditions = [(_cells(self.trials[each[0]], columns), each) for each in groups.values()]
        if self.compare is None:
            imagined: list[Value] = []
            return Agreement(columns, self._by_response(conditions, imagined), True), imagined
        people, model = (self._finite(each) for each in self._sides())
        is_yes_or_no, cells = bool(np.isin(people, (0, 1)).all()), []
        for condition, places in conditions:
            weights = self.weights[places]
            mean, expected = (
                float(np.average(e[places], weights=weights)) for e in (people, model)
            )
            total = float(weights.sum())
            squares = float(weights @ (people[places] - mean) ** 2)
            half = _Z * math.sqrt(squares / (total - 1) / total) if total > 1 else 0
            interval = _wilson(mean, total) if is_yes_or_no else (mean - half, mean + half)
            sources = dict(zip(places, (weights / total).tolist(), strict=True))
            cells.append(Pairing(condition, (), mean, expected, interval, total, sources))
        are_proportions = is_yes_or_no and bool((np.abs(model - 0.5) <= 0.5).all())
        return Agreement(columns, cells, are_proportions), self.trials

    def _finite(self, side: Term) -> Array:
        found = self.predictor.values(side, self.trials)
        if not np.isfinite(found).all():
            raise InputError("this is infinite in some trial, so it has no mean", side.node)
        return found

    def _by_response(
        self, conditions: list[tuple[tuple[Value, ...], list[int]]], imagined: list[Value]
    ) -> list[Pairing]:
        """The model's number is its mean probability of the response, in the condition's trials."""
        known, weights, cells = self._choices, self.weights.tolist(), []
        responses = [_cells(trial, known.columns) for trial in self.trials]
        given = dict(zip(map(cache_key, responses), responses, strict=True))
        of_display = dict(zip(known.displays, self.trials, strict=True))
        for condition, places in conditions:
            said: dict[Hashable, float] = defaultdict(float)
            shown: dict[int, float] = defaultdict(float)
            for place in places:
                said[cache_key(responses[place])] += weights[place]
                shown[known.displays[place]] += weights[place]
            total, expected = sum(shown.values()), defaultdict[Hashable, float](float)
            for display, weight in shown.items():
                for key, probability in known.probabilities[display].items():
                    expected[key] += weight * probability / total
            for key in filter(given.__contains__, expected):
                share, sources = said[key] / total, {}
                for display, weight in shown.items() if self.draws else ():
                    if key in known.probabilities[display]:
                        sources[len(imagined)] = weight / total
                        response = dict(zip(known.columns, given[key], strict=True))
                        imagined.append(Record(cast(Record, of_display[display]).fields | response))
                interval = _wilson(share, total)
                cells.append(
                    Pairing(condition, given[key], share, expected[key], interval, total, sources)
                )
        return cells


def _cells(trial: Value, columns: Sequence[str]) -> tuple[Value, ...]:
    return tuple(cast(Record, trial).fields[name] for name in columns)


def _wilson(share: float, count: float) -> tuple[float, float]:
    """Wilson's 95% interval of a proportion."""
    pull = _Z**2 / count
    half = _Z * math.sqrt(abs(share * (1 - share)) / count + (_Z / (2 * count)) ** 2)
    return (share + pull / 2 - half) / (1 + pull), (share + pull / 2 + half) / (1 + pull)
