"""`rsacheck fit`: each scene's best parameters, and how well it then fits."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from rsacheck.base.errors import InputError, LimitReached
from rsacheck.base.running.clock import clock
from rsacheck.base.values.intervals import Interval
from rsacheck.base.values.kinds import Value
from rsacheck.engines.evaluation.scene import ReadyScene
from rsacheck.language.model.scenes import LIKELIHOOD, Settings
from rsacheck.language.resolution import fits, trials
from rsacheck.provers.fitting.maxima import BoundsOnBest, Maximum
from rsacheck.provers.fitting.problem import Problem, as_float
from rsacheck.provers.fitting.search import Found
from rsacheck.provers.fitting.store import Fits, refuse_infinite
from rsacheck.provers.fitting.uncertainty import Uncertainty
from rsacheck.provers.proving.comparability import trials_judged, why_not_counts
from rsacheck.provers.proving.ladder import Ladder

if TYPE_CHECKING:
    from rsacheck.provers.fitting.agreement import Agreement
    from rsacheck.provers.fitting.posterior import PosteriorEstimate
    from rsacheck.provers.fitting.predictions import Predictor

GAP = 0.01
USUAL_PROOF_SECONDS = 60


@dataclass
class FitOptions:
    starts: int | None = None
    prove: bool = False
    posterior: bool = False
    predictions: bool = False
    by: Sequence[str] | None = None  # if given, the model is set beside people
    timeout: float | None = None  # for each proof
    progress: Callable[[str, float, float | None], None] = lambda label, done, total: None


@dataclass
class SceneFit:
    scene: str
    key: str  # of its scene, which may have no name
    parameters: Settings
    settings: Settings  # those, and any other that was given to its scene
    log_likelihood: float
    free_count: int
    trials: float | None  # their total weight
    has_counts: bool  # as its weights
    uncertainty: Uncertainty
    at_bound: dict[str, str]  # "lower" or "upper"
    is_comparable: bool = True  # with the others that were fitted beside it
    upper_bound: float | None = None
    posterior: PosteriorEstimate | None = None
    predictions: list[tuple[Value, float]] = field(default_factory=list)
    agreement: Agreement | None = None

    @property
    def aic(self) -> float:
        return 2 * self.free_count - 2 * self.log_likelihood

    @property
    def bic(self) -> float | None:
        if self.trials is None or not self.has_counts:
            return None
        return self.free_count * math.log(self.trials) - 2 * self.log_likelihood

    @property
    def is_proved(self) -> bool:
        return self.upper_bound is not None and self.upper_bound - self.log_likelihood <= GAP


def names_of(scenes: Mapping[str, ReadyScene], unnamed: str) -> dict[str, str]:
    """The names of the scenes to fit and compare, by key."""
    unnamed += " (main)" * (unnamed in scenes)
    return {key: key or unnamed for key, scene in scenes.items() if scene.spec.is_compared}


def fit_scenes(
    ladder: Ladder,
    names: Mapping[str, str],
    settings: Settings,
    options: FitOptions,
    store: Fits | None = None,
) -> list[SceneFit]:
    """Fits the scenes with these keys. `store` holds searches that have been made already.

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
                _predictor(ladder, key, settings).observe  # noqa: B018
            if options.by is not None:
                from rsacheck.provers.fitting.agreement import check_columns

                check_columns(_predictor(ladder, key, settings), options.by)
    found: list[SceneFit] = []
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
    found = compared(ladder, found)
    found = with_predictions(ladder, found) if options.predictions else found
    return found if options.by is None else beside_people(ladder, found, options.by)


def compared(ladder: Ladder, found: Sequence[SceneFit]) -> list[SceneFit]:
    """The fits, each marked with whether all are of the same trials."""
    with clock.running():
        first, *others = [
            trials_judged(Ladder({each.key: scene}), scene.program, each.settings)
            if found[1:]
            else None
            for each in found
            for scene in [ladder.scenes[each.key]]
        ]
    is_comparable = all(other == first for other in others)
    return [replace(each, is_comparable=is_comparable) for each in found]


def _predictor(ladder: Ladder, key: str, settings: Settings) -> Predictor:
    from rsacheck.provers.fitting.predictions import Predictor

    return Predictor(ladder.scenes[key], settings)


def with_predictions(ladder: Ladder, found: Sequence[SceneFit]) -> list[SceneFit]:
    def predicted(fit: SceneFit) -> SceneFit:
        with clock.running():
            predictor = _predictor(ladder, fit.key, fit.settings)
            observe, listed = predictor.observe, predictor.trials()
            chances = predictor.values(observe, listed, may_lack=True).tolist()
        return replace(fit, predictions=[*zip(listed, chances, strict=True)])

    return [*map(predicted, found)]


def beside_people(ladder: Ladder, found: Sequence[SceneFit], by: Sequence[str]) -> list[SceneFit]:
    """Sets each fit beside people. Without `by`, a condition is all columns that a scene reads."""
    from rsacheck.provers.fitting.agreement import SideBySide, check_columns

    sides, columns = [], [*by]
    for fit in found:
        with clock.running():
            check_columns(predictor := _predictor(ladder, fit.key, fit.settings), by)
            sides.append(SideBySide(predictor))
            columns += [] if by else sides[-1].columns_read()
    with clock.running():
        agreements = [each.agreement([*dict.fromkeys(columns)]) for each in sides]
    return [replace(fit, agreement=each) for fit, each in zip(found, agreements, strict=True)]


def _fit(
    name: str, maximum: Maximum, options: FitOptions, progress: Callable[..., None]
) -> SceneFit:
    problem = maximum.problem
    bounds = _proved(maximum, options.timeout, progress) if options.prove else maximum.after(0)
    values = problem.values_at(bounds.point)
    given = {n: v for n, v in problem.settings.items() if n in problem.scene.spec.settable}
    with clock.running():
        refuse_infinite(problem, bounds)
        count = fits.free_count(problem.scene.program, problem.term.node)
        fit = SceneFit(
            name,
            problem.key,
            values,
            given | values,
            bounds.lower,
            int(as_float(problem.ladder, count, problem.settings)),
            *_trials(problem),
            maximum.uncertainty(bounds.point),
            _ends(problem, values),
        )
    fit.upper_bound = bounds.upper if options.prove else None
    if options.posterior:
        from rsacheck.provers.fitting.posterior import posterior

        with clock.running():
            points = [Found(bounds.lower, bounds.point), *maximum.others]
            fit.posterior = posterior(problem, points, lambda: progress("integrating", 0.9))
    return fit


def _proved(maximum: Maximum, seconds: float | None, progress: Callable[..., None]) -> BoundsOnBest:
    bounds, rounds = maximum.after(0), 0
    with suppress(LimitReached), clock.running(seconds or USUAL_PROOF_SECONDS):
        while not (bounds.is_final or bounds.upper - bounds.lower <= GAP):
            progress(
                f"proving; nothing is better by more than {bounds.upper - bounds.lower:.3g}", 0.5
            )
            rounds += 1
            bounds = maximum.after(rounds)
    return bounds


def _trials(problem: Problem) -> tuple[float | None, bool]:
    """The trials' total weight, and whether the weights are counts."""
    if problem.scene.spec.observe is None:
        return None, False

    scene, ladder, settings = problem.scene.program, problem.ladder, problem.settings
    total = as_float(ladder, trials.total_weight(scene), settings)
    return total, why_not_counts(ladder, scene, settings) is None


def _ends(problem: Problem, values: Settings) -> dict[str, str]:
    found = {}
    for each in problem.free:
        side, value = each.values, values[each.parameter]
        if isinstance(side, Interval) and not side.is_point and value in (side.low, side.high):
            found[each.parameter] = "lower" if value == side.low else "upper"
    return found
