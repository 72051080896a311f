"""`rsacheck fit`: each scene's best parameters, and how well it then fits."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from rsacheck.errors import InputError, LimitReached
from rsacheck.evaluation.scene import Scene
from rsacheck.fitting.maxima import Bounds, Maximum
from rsacheck.fitting.problem import Problem, as_float
from rsacheck.fitting.store import Fits
from rsacheck.fitting.uncertainty import standard_errors
from rsacheck.model.scenes import LIKELIHOOD, Settings
from rsacheck.proving.ladder import Ladder
from rsacheck.resolution import fits
from rsacheck.running.clock import clock
from rsacheck.showing.impossible import impossible_trial
from rsacheck.showing.viewpoint import Viewpoint
from rsacheck.values.intervals import Interval
from rsacheck.values.kinds import Value

if TYPE_CHECKING:
    from rsacheck.fitting.posterior import Posterior
    from rsacheck.fitting.predictions import Agreement, Predictor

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
    key: str  # of its scene, which may have no name
    parameters: Settings
    settings: Settings  # those, and any other that was given to its scene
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


def names_of(scenes: Mapping[str, Scene], unnamed: str) -> dict[str, str]:
    """Of the scenes to fit and compare, by key."""
    unnamed += " (main)" * (unnamed in scenes)
    return {key: key or unnamed for key, scene in scenes.items() if scene.spec.is_compared}


def fit_scenes(
    ladder: Ladder,
    names: Mapping[str, str],
    settings: Settings,
    options: Options,
    store: Fits | None = None,
) -> list[Fit]:
    """Of the scenes with these keys. `store` holds searches that have been made already.

    Whatever is wrong with the input is found before the first search, where it can be.
    """
    if options.timeout and not options.prove:
        raise InputError("a timeout is for a proof, and none is asked for")
    problems = []
    with clock.running():
        for key in names:
            spec = ladder.scenes[key].spec
            place = spec.fit[0].written if spec.fit else spec.definitions[LIKELIHOOD].body
            problems.append((store or Fits(ladder)).likelihood(key, place, settings))
            if options.predictions:
                _predictor(ladder, key)
        if options.by is not None:
            _conditions(ladder, dict.fromkeys(names, settings), options.by)
    found: list[Fit] = []
    while problems:  # so that a finished scene's memory is freed
        problem, done = problems.pop(0), len(found)

        def progress(doing: str, share: float = 0) -> None:
            label = f"{problem.key}: {doing}" if problem.key else doing  # noqa: B023
            options.progress(label, done + share, len(names))  # noqa: B023

        with clock.running():
            maximum = (store or Fits(ladder)).maximum(
                problem, options.starts, lambda share: progress("searching", share)
            )
        found.append(_fit(names[problem.key], maximum, options, progress))
    found = with_predictions(ladder, found) if options.predictions else found
    return found if options.by is None else beside_people(ladder, found, options.by)


def _predictor(ladder: Ladder, key: str) -> Predictor:
    from rsacheck.fitting.predictions import Predictor

    return Predictor(ladder.scenes[key])


def _conditions(ladder: Ladder, settings: Mapping[str, Settings], by: Sequence[str]) -> list[str]:
    """A scene that ignores a column is judged by it all the same."""
    found = []
    for key, own in settings.items():
        predictor = _predictor(ladder, key)
        found += predictor.conditions(predictor.trials(own)[0], by)
    return [*dict.fromkeys(found)]


def with_predictions(ladder: Ladder, found: Sequence[Fit]) -> list[Fit]:
    def predicted(fit: Fit) -> Fit:
        with clock.running():
            predictor = _predictor(ladder, fit.key)
            listed = predictor.trials(fit.settings)
            chances = predictor.probabilities(listed, fit.settings).tolist()
        return replace(fit, predictions=[*zip(listed, chances, strict=True)])

    return [*map(predicted, found)]


def beside_people(ladder: Ladder, found: Sequence[Fit], by: Sequence[str]) -> list[Fit]:
    """Without `by`, a condition is all the columns that some scene reads."""
    with clock.running():
        columns = _conditions(ladder, {each.key: each.settings for each in found}, by)

    def compared(fit: Fit) -> Fit:
        with clock.running():
            agreement = _predictor(ladder, fit.key).agreement(fit.settings, columns)
        return replace(fit, agreement=agreement)

    return [*map(compared, found)]


def _fit(name: str, maximum: Maximum, options: Options, progress: Callable[..., None]) -> Fit:
    problem = maximum.problem
    bounds = _proved(maximum, options.timeout, progress) if options.prove else maximum.after(0)
    values = problem.values_at(bounds.point)
    given = {n: v for n, v in problem.settings.items() if n in problem.scene.spec.settable}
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
            name,
            problem.key,
            values,
            given | values,
            bounds.lower,
            _trials(problem),
            errors,
            _ends(problem, values),
        )
    fit.upper_bound = bounds.upper if options.prove else None
    if options.posterior:
        from rsacheck.fitting.posterior import posterior

        with clock.running():
            fit.posterior = posterior(problem, bounds.point, lambda _: progress("sampling", 0.9))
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
    return as_float(problem.ladder, term, problem.settings)


def _ends(problem: Problem, values: Settings) -> dict[str, str]:
    found = {}
    for each in problem.free:
        side, value = each.values, values[each.parameter]
        if isinstance(side, Interval) and not side.is_point and value in (side.low, side.high):
            found[each.parameter] = "lower" if value == side.low else "upper"
    return found
