"""`held_out`: each fold's log-likelihood at the best point that a search finds for the others."""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence

import numpy as np

from rsacheck.base.errors import InputError, Undecided
from rsacheck.base.running.workers import in_forks
from rsacheck.base.values.identity import cache_key
from rsacheck.base.values.kinds import MISSING, Value, is_exact
from rsacheck.base.values.printing import brief
from rsacheck.engines.evaluation.model import Model
from rsacheck.engines.evaluation.trials import evaluated, in_words, trials_of, with_weights
from rsacheck.language.resolution import dependencies, terms, trials
from rsacheck.provers.fitting.estimates import Estimate
from rsacheck.provers.fitting.landscape import Landscape, suits_a_tape
from rsacheck.provers.fitting.problem import Point, Problem
from rsacheck.provers.fitting.search import search
from rsacheck.provers.fitting.uncertainty import uncertainty

_USUAL_STARTS = 4  # beside the best point of all the trials
_PROBES = 32
_SLACK = 1e-4  # of each fold's value, for where its search stops


def folds_of(problem: Problem) -> list[tuple[Value, list[Value]]]:
    """Each fold's name, and its trials that have a weight."""
    scene, written = problem.scene.program, problem.scene.spec.folds
    assert written is not None
    for each in problem.free:
        if dependencies.depends_on([scene.body(written).term], each.parameter):
            raise InputError(f"the folds depend on {each.parameter}, which is fitted", written)

    def divided(home: Model) -> list[tuple[Value, list[Value]]]:
        model, found = home.peers[scene], dict[Hashable, tuple[Value, list[Value]]]()
        counted = {cache_key(trial) for trial, _ in with_weights(model)}
        for trial in trials_of(model):
            name = evaluated(model.in_trial(trial), written)
            if name is MISSING or not is_exact(name):
                raise InputError(f"{in_words(scene.spec, trial)} is in no fold", written)
            found.setdefault(cache_key(name), (name, []))[1].extend(
                [trial] * (cache_key(trial) in counted)
            )
        return [*found.values()]

    folds = problem.ladder.climb(divided, problem.settings)
    for name, own in folds:
        if not own:
            raise InputError(f"the fold {brief(name)} has no trial with a weight above 0", written)
    if len(folds) < 2:
        hint = f"give each trial the name of its fold, as in folds: {scene.spec.trial}.person"
        raise InputError(
            f"every trial is in the fold {brief(folds[0][0])}, so none is left to fit",
            written,
            hint,
        )
    return folds


def _of_trials(problem: Problem, listed: Sequence[Value]) -> Problem:
    place, scene = problem.term.node, problem.scene.program
    total = trials.summed(scene, terms.Literal(place, tuple(listed)))
    return Problem(problem.ladder, terms.FitSummary(place, scene, total), problem.settings)


def _refuse_open(name: Value, tested: Problem, point: Point, unsettled: Sequence[str]) -> None:
    """Refuses a value that rests on a parameter which the other folds say nothing of."""

    def sways(place: int) -> bool:
        landscape = Landscape(tested, point.case, tested.sides)
        points = np.repeat(np.array(point.numbers, float)[:, None], _PROBES + 1, 1)
        points[place, 1:] = landscape.points(landscape.scattered(_PROBES))[place]
        values = landscape.evaluator.values(points)
        return not np.allclose(values[~np.isnan(values)], values[0], 1e-9, 1e-9)

    for each in unsettled:
        if each not in tested.names or sways(tested.names.index(each)):
            raise Undecided(
                f"without the fold {brief(name)} the data leave {each} open, so held_out has no "
                "one value; choose folds that cut across it"
            )


def held_out(problem: Problem, best: Point, starts: int | None) -> Estimate:
    folds = folds_of(problem)

    def of_fold(number: int) -> float:
        others = [each for i, (_, own) in enumerate(folds) if i != number for each in own]
        fitted, tested = _of_trials(problem, others), _of_trials(problem, folds[number][1])
        found = search(fitted, starts or (_USUAL_STARTS if suits_a_tape(fitted) else 1), best)
        if not math.isfinite(float(found.value)):  # type: ignore[arg-type]
            raise Undecided(f"without the fold {brief(folds[number][0])} no point is the best")
        unsettled = uncertainty(fitted, found.point, found.others).unsettled
        _refuse_open(folds[number][0], tested, found.point, unsettled)
        return float(tested.value(found.point))  # type: ignore[arg-type]

    total = 0.0
    for done, value in enumerate(in_forks(of_fold, len(folds)), 1):
        problem.progress(f"fitting; {done} of {len(folds)} folds are done")
        total += value
    margin = _SLACK * len(folds) + 1e-7 * abs(total)
    return Estimate({"": (total - margin, total, total + margin)}, f"over {len(folds)} folds")
