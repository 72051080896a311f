"""`rsacheck fit`: each scene's best parameters, and how well it then fits."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, TypeAlias, cast

from rsacheck.base.errors import InputError, LimitReached
from rsacheck.base.running.clock import clock
from rsacheck.base.running.workers import in_forks
from rsacheck.base.values.kinds import Record, Value
from rsacheck.engines.evaluation.scene import ReadyScene
from rsacheck.language.model.findings import USUAL_DRAWS
from rsacheck.language.model.scenes import LIKELIHOOD, Settings
from rsacheck.language.resolution import fits, trials
from rsacheck.provers.fitting.maxima import BoundsOnBest, Maximum
from rsacheck.provers.fitting.problem import Problem, as_float
from rsacheck.provers.fitting.search import Found
from rsacheck.provers.fitting.store import Fits, refuse_infinite
from rsacheck.provers.fitting.uncertainty import Uncertainty
from rsacheck.provers.proving.comparability import have_the_same_trials, why_not_counts
from rsacheck.provers.proving.ladder import Ladder

if TYPE_CHECKING:
    from rsacheck.provers.fitting.agreement import Agreement
    from rsacheck.provers.fitting.posteriors.summaries import PosteriorSummary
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
    log_likelihood: float | None  # none without a best point: the parameters are posterior means
    free_count: int
    trials: float | None  # their total weight
    has_counts: bool  # as its weights
    uncertainty: Uncertainty
    at_bound: dict[str, str]  # "lower" or "upper"
    members: dict[str, tuple[str, ...]]  # of each indexed parameter
    is_comparable: bool = True  # with the others that were fitted beside it
    upper_bound: float | None = None
    posterior: PosteriorSummary | None = None
    predictions: list[tuple[Value, float]] = field(default_factory=list)
    agreement: Agreement | None = None
    why_not_beside_people: str | None = None  # though its posterior can be drawn

    @property
    def aic(self) -> float | None:
        return (
            None if self.log_likelihood is None else 2 * self.free_count - 2 * self.log_likelihood
        )

    @property
    def bic(self) -> float | None:
        if self.trials is None or not self.has_counts or self.log_likelihood is None:
            return None
        return self.free_count * math.log(self.trials) - 2 * self.log_likelihood

    @property
    def is_proved(self) -> bool:
        return self.gap <= GAP

    @property
    def gap(self) -> float:
        """By how much another point may be better."""
        if self.upper_bound is None or self.log_likelihood is None:
            return math.inf
        return self.upper_bound - self.log_likelihood


def _problem(store: Fits, key: str, settings: Settings) -> Problem:
    spec = store.ladder.scenes[key].spec
    place = spec.fit[0].written if spec.fit else spec.definitions[LIKELIHOOD].body
    return store.likelihood(key, place, settings)


PackedFit: TypeAlias = tuple[SceneFit, Settings]


def packed(fit: SceneFit) -> PackedFit:
    """For pickling: the fit less the code that its draws refer to, and the settings of that."""
    if fit.posterior is None:
        return fit, {}
    draws, nothing = fit.posterior.draws, cast(Problem, None)
    bare = replace(fit.posterior, draws=replace(draws, problem=nothing, size_of=len))
    return replace(fit, posterior=bare), draws.problem.settings


def unpacked(ladder: Ladder, fit: SceneFit, settings: Settings) -> SceneFit:
    if fit.posterior:
        with clock.running():
            fit.posterior.draws.problem = _problem(Fits(ladder), fit.key, settings)
    return fit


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
            problems.append(_problem(store or Fits(ladder), key, settings))
            if (error := problems[-1].why_no_maximum()) and (
                options.prove or not options.posterior
            ):
                raise error
            if options.predictions:
                _predictor(ladder, key, settings).observe  # noqa: B018
            if options.by or (options.by is not None and not options.posterior):
                from rsacheck.provers.fitting.agreement import check_columns

                check_columns(_predictor(ladder, key, settings), options.by)

    def fitted(number: int) -> SceneFit:
        problem = problems[number]
        label = f"{problem.key}: " * bool(problem.key)
        problem.progress = lambda doing: options.progress(label + doing, number, len(names))
        try:
            return _fit(names[problem.key], problem, store or Fits(ladder), options)
        finally:
            if not (store or options.posterior):
                problem.forget()

    def unless_refused(number: int) -> SceneFit | None:
        with suppress(InputError):  # whose place in its file is found again at home
            return fitted(number)
        return None

    # A posterior shares out its own work, and a store must keep what is searched.
    if store or options.posterior or not problems[1:]:
        found = [*map(fitted, range(len(problems)))]
    else:
        # The longest go first, so that no core is left with one at the end.
        order = sorted(range(len(problems)), key=lambda number: -_work_of(problems[number]))
        done: dict[int, SceneFit | None] = {}
        results = in_forks(lambda place: unless_refused(order[place]), len(order))
        for number, each in zip(order, results, strict=True):
            done[number] = each
            options.progress("fitting", len(done), len(names))
        found = [done[number] or fitted(number) for number in range(len(problems))]
    found = compared(ladder, found)
    found = with_predictions(ladder, found) if options.predictions else found
    return found if options.by is None else beside_people(ladder, found, options.by)


def _work_of(problem: Problem) -> int:
    return len(problem.cases) * len(problem.sides)


def compared(ladder: Ladder, found: Sequence[SceneFit]) -> list[SceneFit]:
    """The fits, each marked with whether all are of the same trials."""
    sides = [
        (Ladder({each.key: scene}), scene.program, each.settings)
        for each in found
        for scene in [ladder.scenes[each.key]]
    ]
    with clock.running():
        is_comparable = not found[1:] or have_the_same_trials(sides)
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

    sides, columns, reasons = dict[int, SideBySide](), [*by], dict[int, str]()
    for number, fit in enumerate(found):
        with clock.running():
            try:
                check_columns(predictor := _predictor(ladder, fit.key, fit.settings), by)
                side = SideBySide(predictor, fit.posterior.draws if fit.posterior else None)
                columns += [] if by else side.columns_read()
                sides[number] = side
            except InputError as error:
                if by or not fit.posterior:
                    raise
                reasons[number] = "; ".join(filter(None, (error.message, error.hint)))
    with clock.running():
        agreements = {n: each.agreement([*dict.fromkeys(columns)]) for n, each in sides.items()}
    return [
        replace(fit, agreement=agreements.get(number), why_not_beside_people=reasons.get(number))
        for number, fit in enumerate(found)
    ]


def _fit(name: str, problem: Problem, store: Fits, options: FitOptions) -> SceneFit:
    values, lower, upper = dict[str, Value](), None, None
    doubts, points, posterior = Uncertainty(), None, None
    if problem.why_no_maximum() is None:
        with clock.running():
            maximum = store.maximum(problem, options.starts)
        bounds = _proved(maximum, options.timeout) if options.prove else maximum.after(0)
        with clock.running():
            refuse_infinite(problem, bounds)
            values, doubts = problem.values_at(bounds.point), maximum.uncertainty(bounds.point)
        lower, upper = bounds.lower, bounds.upper if options.prove else None
        points = [Found(bounds.lower, bounds.point), *maximum.others]
    if options.posterior:
        from rsacheck.provers.fitting.posteriors.posterior import WholePosterior
        from rsacheck.provers.fitting.posteriors.summaries import summary

        with clock.running():
            posterior = summary(WholePosterior(problem, USUAL_DRAWS, points))
            values = posterior.centre if lower is None else values
    given = {n: v for n, v in problem.settings.items() if n in problem.scene.spec.settable}
    with clock.running():
        count = fits.free_count(problem.scene.program, problem.term.node)
        return SceneFit(
            name,
            problem.key,
            values,
            given | values,
            lower,
            int(as_float(problem.ladder, count, problem.settings)),
            *_trials(problem),
            doubts,
            {} if lower is None else _ends(problem, values),
            {each.name: each.keys for each in problem.space.blocks},
            upper_bound=upper,
            posterior=posterior,
        )


def _proved(maximum: Maximum, seconds: float | None) -> BoundsOnBest:
    bounds, rounds = maximum.after(0), 0
    with suppress(LimitReached), clock.running(seconds or USUAL_PROOF_SECONDS):
        while not (bounds.is_final or bounds.upper - bounds.lower <= GAP):
            gap = bounds.upper - bounds.lower
            maximum.problem.progress(f"proving; nothing is better by more than {gap:.3g}")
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
    for block in problem.space.blocks:
        value = values[block.name]
        own = [value.fields[key] for key in block.keys] if isinstance(value, Record) else [value]
        setups = problem.space.setups(block, values)
        for label, x, (low, high, _, _) in zip(block.labels, own, setups, strict=True):
            if low != high and x in (low, high):
                found[label] = "lower" if x == low else "upper"
    return found
