"""The trials and the fitted point at which a scene is shown."""

from __future__ import annotations

from rsacheck.arithmetic.interface import ZERO
from rsacheck.base.running.clock import clock
from rsacheck.base.values.kinds import Value
from rsacheck.engines.evaluation.model import Model
from rsacheck.engines.evaluation.trials import evaluated, trials_of
from rsacheck.language.model.scenes import Settings
from rsacheck.language.resolution import terms
from rsacheck.tools.explaining.rendering import Surroundings


def weight_of(model: Model, trial: Value) -> Value | None:
    """The trial's weight, or None if it is 0 and so the trial is skipped."""
    scene = model.scene
    if scene.spec.weight is None:
        return 1
    clock.check()
    weight = evaluated(model.in_trial(trial), scene.spec.weight)
    return (
        None
        if model.numbers.holds(weight, 0, ZERO, "whether a weight is 0")
        else model.numbers.number(weight)
    )


def counted_trials(model: Model) -> tuple[list[tuple[Value, Value]], int]:
    """The trials that count, each with its weight, and the number that have weight 0."""
    weighed = [(trial, weight_of(model, trial)) for trial in trials_of(model)]
    counted = [(trial, weight) for trial, weight in weighed if weight is not None]
    return counted, len(weighed) - len(counted)


def best_point(best: terms.FitSummary, context: Surroundings) -> Settings | None:
    """The point at which the verdict's own search found its best value. Another might miss it."""
    from rsacheck.provers.fitting.claims import Contest

    contest = context.model.engine.maxima
    if not isinstance(contest, Contest):
        return None
    bindings = {variable: context.bindings[variable] for variable in terms.free_variables(best)}
    maximum = contest.maximum(context.model, best, bindings)
    return maximum.problem.values_at(maximum.after(contest.rounds[maximum]).point)
