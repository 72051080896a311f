"""`Scene.table`: all of an agent's probabilities, as the columns of a tidy table."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from flint import arb, fmpq

from rsacheck.base.errors import InputError, Undecided
from rsacheck.base.running.clock import clock
from rsacheck.base.values.domains import OpenPrefixes
from rsacheck.base.values.kinds import RATIONAL, Number, Value
from rsacheck.engines.evaluation.agents import Agent
from rsacheck.engines.evaluation.model import Model
from rsacheck.engines.evaluation.trials import trials_of
from rsacheck.engines.lowering.tables import ArrayRow
from rsacheck.engines.lowering.trial_tables import TrialTable, tables_by_trial
from rsacheck.interfaces.api.outgoing import columns_of, nearest
from rsacheck.language.model.scenes import MAIN, Definition, Settings
from rsacheck.language.resolution import dependencies
from rsacheck.language.resolution.terms import Function
from rsacheck.limits import check_length
from rsacheck.provers.evidence import sharpening
from rsacheck.provers.proving.ladder import Ladder

Columns = dict[str, list[Any]]

FEWEST_TRIALS_IN_ARRAYS = 50  # with fewer, a rational gives its very nearest float


def agent_named(ladder: Ladder, name: str) -> tuple[str, Function] | None:
    """The scene's key and the agent for a name such as `S1` or `scene.S1`, or else None."""
    key, _, own = name.strip().rpartition(".")
    if key and key not in ladder.scenes:
        return None
    keys = [key] if key or MAIN in ladder.scenes else [*ladder.scenes]
    found = {k: ladder.scenes[k].program.definition(own) for k in keys}
    owners = [k for k, each in found.items() if each and each.outcome_count]
    if len(owners) > 1:
        raise InputError(f"several scenes have {own}", hint=f"name one, as in {owners[0]}.{own}")
    return (owners[0], ladder.scenes[owners[0]].program.function(own)) if owners else None


def agent_columns(ladder: Ladder, key: str, agent: Function, settings: Settings) -> Columns:
    """An agent that reads a trial gets rows for each, and a column of their positions."""
    variable = ladder.scenes[key].spec.trial
    by_trial = (
        variable if dependencies.trial_reading((agent.term, *agent.domains), variable) else None
    )

    def task(home: Model) -> Columns:
        model = home.engine.model(key, settings)
        if not by_trial:
            return _columns(model, model.agents[agent.name])
        whole: Columns = {by_trial: []}
        for place, part in enumerate(_in_each_trial(model, agent, by_trial)):
            done = len(whole[by_trial])
            count = len(next(iter(part.values())))
            check_length(done + count, f"the table of {agent.name}")
            for name, cells in ({by_trial: [place] * count} | part).items():
                column = whole.setdefault(name, [])
                column += [None] * (done - len(column)) + cells
        return {n: c + [None] * (len(whole[by_trial]) - len(c)) for n, c in whole.items()}

    return ladder.climb(task, settings)


def _in_each_trial(model: Model, agent: Function, variable: str) -> Iterator[Columns]:
    trials = trials_of(model)
    tables: Sequence[TrialTable | None] = [None] * len(trials)
    if model.engine.arrays and len(trials) >= FEWEST_TRIALS_IN_ARRAYS:
        tables = tables_by_trial(model, agent.name, trials, sharpening.USUAL_BITS)
    made: dict[int, Columns] = {}  # trials that are alike have one table
    for trial, table in zip(trials, tables, strict=True):
        clock.check()
        if table is None:
            own = model.changed({variable: trial})
            yield _columns(own, own.agents[agent.name])
            continue
        if id(table) not in made:
            made[id(table)] = _labelled(agent.definition, table.members, table.probabilities)
        yield made[id(table)]


def _columns(model: Model, agent: Agent) -> Columns:
    if any(isinstance(domain, OpenPrefixes) for domain in agent.domains):
        raise InputError(f"{agent.name} has a row for every text", hint="ask for one row")
    members = [domain.members for domain in agent.domains]
    check_length(math.prod(map(len, members)), f"the table of {agent.name}")
    outcomes, probabilities = [*agent.outcomes()], list[Any]()
    for givens in itertools.product(*members[agent.definition.outcome_count :]):
        probabilities += _probabilities(model, agent.row(givens), outcomes)
    return _labelled(agent.definition, members, probabilities)


def _labelled(
    agent: Definition, members: Sequence[Sequence[Value]], probabilities: list[Any]
) -> Columns:
    """An agent's table as columns, in which the outcomes vary fastest."""
    total, count = len(probabilities), agent.outcome_count
    order = [*range(count, len(members)), *range(count)]
    columns: Columns = {}
    for place, name in enumerate(agent.variables):
        run = math.prod(len(members[each]) for each in order[order.index(place) + 1 :])
        for title, cells in columns_of(name, members[place]).items():
            columns[title] = [c for c in cells for _ in range(run)] * (total // run // len(cells))
    if "probability" in columns:
        columns["probability_"] = columns.pop("probability")
    return columns | {"probability": probabilities}


def _probabilities(
    model: Model, row: Mapping[Any, Number], outcomes: Sequence[Any]
) -> Iterable[Any]:
    """The probability of each outcome in a row. An empty row gives NaN and not zeros."""
    if isinstance(row, ArrayRow) and (floats := row.as_floats(sharpening.USUAL_BITS)):
        return floats
    cells = dict(row.items())
    absent = 0.0 if cells else math.nan
    return (absent if (p := cells.get(each)) is None else _float(model, p) for each in outcomes)


def _float(model: Model, probability: Number) -> Any:
    is_plain = type(probability) is fmpq or (
        type(probability) is arb
        and not model.engine.measured
        and probability.rel_accuracy_bits() >= sharpening.USUAL_BITS
    )
    if is_plain and (near := float(probability)) > 1e-300:  # type: ignore[arg-type]
        return near
    number = sharpening.settled(model, probability)
    if not sharpening.is_sharp(number):
        raise Undecided("no digits of a probability could be found")
    assert isinstance(number, (*RATIONAL, arb))
    return nearest(number)
