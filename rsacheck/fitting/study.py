"""`rsacheck fit`: each scene's best parameters, and how well it then fits."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from rsacheck.errors import InputError, LimitReached
from rsacheck.evaluation.model import Model
from rsacheck.fitting.maxima import Bounds, Maximum
from rsacheck.fitting.problem import Problem
from rsacheck.fitting.search import search
from rsacheck.fitting.store import Fits
from rsacheck.fitting.uncertainty import standard_errors
from rsacheck.model.scenes import Settings
from rsacheck.proving.ladder import Ladder, read
from rsacheck.resolution import fits
from rsacheck.running.clock import clock
from rsacheck.showing.impossible import impossible_trial
from rsacheck.showing.viewpoint import Viewpoint
from rsacheck.values.intervals import Interval
from rsacheck.values.kinds import Value

if TYPE_CHECKING:
    from rsacheck.fitting.posterior import Posterior
    from rsacheck.fitting.predictions import Agreement

GAP = 0.01
USUAL_PROOF_SECONDS = 60


@dataclass
class Options:
    starts: int | None = None
    prove: bool = False
    posterior: bool = False
    predictions: bool = False
    by: Sequence[str] | None = None  # if given, the model is set beside people
    timeout: float | None = None  # for each proof
    progress: Callable[[str, float, float | None], None] = lambda label, done, total: None


@dataclass
class Fit:
    scene: str
    parameters: Settings
    log_likelihood: float
    trials: float | None  # their total weight
    standard_errors: dict[str, float | None]
    at_bound: dict[str, str]  # "lower" or "upper"
    upper_bound: float | None = None
    posterior: Posterior | None = None
    predictions: list[tuple[Value, float]] = field(default_factory=list)
    agreement: Agreement | None = None

    @property
    def aic(self) -> float:
        return 2 * len(self.parameters) - 2 * self.log_likelihood

    @property
    def bic(self) -> float | None:
        if self.trials is None:
            return None
        return len(self.parameters) * math.log(self.trials) - 2 * self.log_likelihood

    @property
    def is_proved(self) -> bool:
        return self.upper_bound is not None and self.upper_bound - self.log_likelihood <= GAP


def fit_scenes(
    ladder: Ladder, keys: Sequence[str], settings: Settings, options: Options
) -> list[Fit]:
    """Whatever is wrong with the input is found before the first search, where it can be."""
    problems, conditions = [], []
    with clock.running():
        for key in keys:
            free = ladder.scenes[key].spec.fit
            assert free
            problems.append(Fits(ladder).likelihood(key, free[0].written, settings))
            if options.predictions or options.by is not None:
                from rsacheck.fitting.predictions import Predictor

                predictor = Predictor(problems[-1])
                if options.by is not None:
                    conditions += predictor.conditions(predictor.trials(settings)[0], options.by)
    if options.by is not None:  # a scene that ignores a column is judged by it all the same
        options = replace(options, by=[*dict.fromkeys(conditions)])
    found: list[Fit] = []
    while problems:  # so that a finished scene's memory is freed
        problem, done = problems.pop(0), len(found)

        def progress(doing: str, share: float = 0) -> None:
            label = f"{problem.key}: {doing}" if problem.key else doing  # noqa: B023
            options.progress(label, done + share, len(keys))  # noqa: B023

        found.append(_fit(problem, options, progress))
    return found


def _fit(problem: Problem, options: Options, progress: Callable[..., None]) -> Fit:
    with clock.running():
        found = search(problem, options.starts, lambda share: progress("searching", share))
        maximum = Maximum(problem, found)
    bounds = _proved(maximum, options.timeout, progress) if options.prove else maximum.after(0)
    values = problem.values_at(bounds.point)
    settings = problem.settings | values
    with clock.running():
        if not math.isfinite(bounds.lower):
            reason = impossible_trial(
                problem.term, Viewpoint(problem.ladder_at(values), problem.settings)
            )
            message = (
                f"the log-likelihood is {'-' * (bounds.lower < 0)}infinity at the best point found"
            )
            hint = "give the model some noise, or the trial a weight of 0" if reason else None
            raise InputError(f"{message}: {reason}" if reason else message, problem.term.node, hint)
        errors = standard_errors(problem, bounds.point)
        fit = Fit(
            problem.key, values, bounds.lower, _trials(problem), errors, _ends(problem, values)
        )
    fit.upper_bound = bounds.upper if options.prove else None
    if options.posterior:
        from rsacheck.fitting.posterior import posterior

        with clock.running():
            fit.posterior = posterior(problem, bounds.point, lambda _: progress("sampling", 0.9))
    if options.predictions or options.by is not None:
        from rsacheck.fitting.predictions import Predictor

        with clock.running():
            predictor = Predictor(problem)
            listed = predictor.trials(settings) if options.predictions else ()
            chances = predictor.probabilities(listed, settings).tolist() if listed else []
            fit.predictions = [*zip(listed, chances, strict=True)]
            fit.agreement = (
                None if options.by is None else predictor.agreement(settings, options.by)
            )
    return fit


def _proved(maximum: Maximum, seconds: float | None, progress: Callable[..., None]) -> Bounds:
    bounds, rounds = maximum.after(0), 0
    with suppress(LimitReached), clock.running(seconds or USUAL_PROOF_SECONDS):
        while not (bounds.is_final or bounds.upper - bounds.lower <= GAP):
            progress(
                f"proving; nothing is better by more than {bounds.upper - bounds.lower:.3g}", 0.5
            )
            rounds += 1
            bounds = maximum.after(rounds)
    return bounds


def _trials(problem: Problem) -> float | None:
    if problem.scene.spec.observe is None:
        return None
    term = fits.trial_count(problem.scene.program, problem.term.node)
    code = problem.ladder.claims.code(term)

    def count(model: Model) -> float:
        return float(model.numbers.enclosure(read(code, term.node, model)))

    return problem.ladder.climb(count, problem.settings)


def _ends(problem: Problem, values: Settings) -> dict[str, str]:
    found = {}
    for each in problem.free:
        side, value = each.values, values[each.parameter]
        if isinstance(side, Interval) and not side.is_point and value in (side.low, side.high):
            found[each.parameter] = "lower" if value == side.low else "upper"
    return found
