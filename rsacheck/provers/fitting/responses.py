"""Which columns of the trials are a person's response: those over which `observe` totals 1."""

from __future__ import annotations

import itertools
import math
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from rsacheck.base.errors import InputError
from rsacheck.base.values.identity import cache_key, unmarked
from rsacheck.base.values.kinds import Record, Value
from rsacheck.engines.evaluation.model import Model
from rsacheck.language.model.scenes import COMPARE_HINT
from rsacheck.language.resolution import dependencies, terms
from rsacheck.language.resolution.terms import Term
from rsacheck.limits import check_length
from rsacheck.provers.fitting.predictions import Predictor

Response = tuple[Value, ...]  # a cell of each of its columns

_DISPLAYS_TRIED_FIRST = 20
_NEARLY = 1e-6


@dataclass
class Choices:
    """The model's probability of each response that is possible, in each different display."""

    columns: list[str]
    displays: list[int]  # of each trial
    probabilities: list[dict[Hashable, float]]  # by the `cache_key` of a response


def columns_of(trial: Value) -> Collection[str]:
    return trial.fields if isinstance(trial, Record) else ()


def columns_named(found: Iterable[Term]) -> set[str]:
    names = set()
    for term in found:
        if isinstance(term, terms.Field):
            names.add(term.name)
        elif isinstance(term, terms.Index) and isinstance(term.position, terms.Literal):
            names.add(str(term.position.value))
    return names


def choices(predictor: Predictor, trials: Sequence[Value]) -> Choices:
    """Finds the response columns by trying them, since an agent's outcome may be the stimulus."""
    observe, columns = predictor.observe, columns_of(trials[0])
    outcomes = (outcome for read in _agent_reads(observe) for outcome in read.fixed)
    said, named = (
        columns_named(dependencies.reach(outcomes)),
        columns_named(_outside_agents(observe)),
    )
    candidates = {tuple(name for name in columns if name in said): None}
    given = columns_named(dependencies.reach(g for r in _agent_reads(observe) for g in r.givens))
    candidates |= dict.fromkeys((name,) for name in columns if name in named - given)
    passed = [
        found
        for each in candidates
        if each and (found := _Candidate(predictor, trials, [*each]).choices())
    ]
    if len(passed) == 1:
        return passed[0]
    names = " or ".join(", ".join(each.columns) for each in passed)
    message = (
        f"the response could be {names}, since observe totals 1 over each"
        if passed
        else "no column of the trials is a response over whose values observe totals 1"
    )
    raise InputError(message, observe.node, f"say what to set side by side: {COMPARE_HINT}")


def _outside_agents(root: Term) -> Iterable[Term]:
    return dependencies.through_definitions([root], lambda term: [term.at((1,) * len(term.levels))])


def _agent_reads(root: Term) -> list[terms.AgentRead]:
    return [term for term in _outside_agents(root) if isinstance(term, terms.AgentRead)]


class _Candidate:
    def __init__(self, predictor: Predictor, trials: Sequence[Value], columns: list[str]) -> None:
        self.predictor, self.columns, self.observe = predictor, columns, predictor.observe
        self.trials = [each for each in trials if isinstance(each, Record)]
        self.given = [
            [*{cache_key(t.fields[name]): t.fields[name] for t in self.trials}.values()]
            for name in columns
        ]
        # Where the one column is an agent's outcome as it stands, that has the possible values.
        self.domains = [
            read.scene.function(read.name).domains[0]
            for read in _agent_reads(self.observe)
            if len(read.pattern) == 1 and read.fixed and self._is_the_column(read.fixed[0])
        ]

    def _is_the_column(self, term: Term) -> bool:
        return [*columns_named([term])] == self.columns and isinstance(
            terms.children(term)[0], terms.Parameter
        )

    @property
    def _is_one_row(self) -> bool:
        """Whether `observe` is an agent's row, which may need outcomes no one gave to total 1."""
        term = self.observe
        while isinstance(term, terms.DefinitionCall | terms.Levelled):
            if isinstance(term, terms.Levelled):
                term = term.at((1,) * len(term.levels))
            else:
                term = term.scene.function(term.name).term
        if not isinstance(term, terms.AgentRead):
            return False
        elsewhere = dependencies.reach([*term.givens, *dependencies.sources(term)])
        return columns_named(elsewhere).isdisjoint(self.columns)

    def choices(self) -> Choices | None:
        reading = dependencies.trial_reading((self.observe,), self.predictor.spec.trial)
        if reading is None:
            return None
        blank, displays, first = (
            dict.fromkeys(self.columns, 0),
            dict[Hashable, int](),
            list[Record](),
        )
        of_trials = []
        for trial in self.trials:
            key = cache_key(reading.of(Record(trial.fields | blank)))
            of_trials.append(displays.setdefault(key, len(displays)))
            first += [trial] * (len(first) < len(displays))
        least = 0 if self._is_one_row else 1 - _NEARLY
        for some in (first[:_DISPLAYS_TRIED_FIRST], first):
            rows = self._probabilities(some)
            if not all(least <= math.fsum(row.values()) <= 1 + _NEARLY for row in rows):
                return None
        return Choices(self.columns, of_trials, rows)

    def _possible(self, displays: Sequence[Record]) -> list[list[Response]]:
        if not self.domains:
            check_length(len(displays) * math.prod(map(len, self.given)), "the list of responses")
            return [[*itertools.product(*self.given)]] * len(displays)
        as_given: dict[Value, list[Value]] = {}
        for each in self.given[0]:
            as_given.setdefault(unmarked(each), []).append(each)

        def in_display(model: Model, trial: Record) -> list[Response]:
            members = (m for each in self.domains for m in model.domain_in(trial, each).members)
            spelt = {unmarked(m): as_given.get(unmarked(m), [m]) for m in members}
            return [(each,) for group in spelt.values() for each in group]

        predictor = self.predictor
        return predictor.ladder.climb(
            lambda model: [in_display(model, each) for each in displays], predictor.settings
        )

    def _probabilities(self, displays: Sequence[Record]) -> list[dict[Hashable, float]]:
        possible = self._possible(displays)
        check_length(sum(map(len, possible)), "the list of responses and displays")
        imagined = [
            Record(trial.fields | dict(zip(self.columns, response, strict=True)))
            for trial, responses in zip(displays, possible, strict=True)
            for response in responses
        ]
        # A response has no probability where it is none of the display's utterances.
        real = self.predictor.in_arrays(self.observe, displays)
        has_all = real is not None and not np.isnan(real).any()
        found = self.predictor.in_arrays(self.observe, imagined) if has_all else None
        if found is None:
            found = self.predictor.values(self.observe, imagined, may_lack=True)
        chances = iter(found.tolist())
        return [
            {cache_key(r): p for r, p in zip(responses, chances, strict=False) if not math.isnan(p)}
            for responses in possible
        ]
