"""`posterior`, `loo` and an estimated `log_marginal`, each across four of its standard errors."""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np
from scipy import special

from rsacheck.base.errors import Undecided
from rsacheck.base.values.kinds import Value
from rsacheck.engines.evaluation.trials import in_words
from rsacheck.engines.graph.axes import Array
from rsacheck.language.resolution import terms, trials
from rsacheck.language.resolution.terms import Term, Variable
from rsacheck.provers.fitting.estimates import Estimate
from rsacheck.provers.fitting.landscape import Landscape
from rsacheck.provers.fitting.posteriors.draws import Draws
from rsacheck.provers.fitting.posteriors.posterior import WholePosterior
from rsacheck.provers.fitting.posteriors.sampling import quietly, require_extra
from rsacheck.provers.fitting.predictions import Predictor
from rsacheck.provers.fitting.problem import Problem
from rsacheck.provers.proving.comparability import why_not_counts

ENDS = (0.025, 0.975)
_ERRORS, _PROBES = 4, 200
_LARGEST_K = 0.7
_LARGEST_BRIDGE_ERROR = 0.25
_CELLS_AT_ONCE = 8_000_000


def _around(centre: float, error: float) -> tuple[float, float, float]:
    return centre - _ERRORS * error, centre, centre + _ERRORS * error


def _in_words(posterior: WholePosterior) -> str:
    if not (checks := posterior.checks):
        return f"by quadrature and {posterior.count:,} draws"
    return (
        f"by {posterior.count:,} draws, with R-hat at most {checks.r_hat:.3f}, "
        f"an effective size of at least {checks.effective_size:,.0f} and no divergence"
    )


def log_marginal(posterior: WholePosterior) -> Estimate:
    value, error = posterior.log_marginal
    if not error <= _LARGEST_BRIDGE_ERROR:
        raise Undecided(
            f"the estimate of log_marginal has an error of {error:.2g}; take more draws"
        )
    return Estimate({"": _around(value, error + 1e-5)}, _in_words(posterior))


def of_term(posterior: WholePosterior, term: Term, bindings: Mapping[Variable, Value]) -> Estimate:
    draws = posterior.draws
    values = draws.values(term, bindings)
    if not np.isfinite(values).all():
        raise Undecided(f"{term.node.text} is infinite at some draws")
    mean, squares = float(values.mean()), (values - values.mean()) ** 2
    size, variance = draws.size_of(values), float(squares.mean())
    # What takes few values may take another too rarely to be drawn.
    is_discrete = len(np.unique(values)) < math.sqrt(len(values))
    unseen = is_discrete * (float(np.ptp(values)) or 1) ** np.array([1, 2]) * 2.5 / size
    spread = _around(variance, squares.std() / math.sqrt(draws.size_of(squares)) + unseen[1])
    fields = {
        "mean": _around(mean, math.sqrt(variance / size) + unseen[0] + 1e-12 * abs(mean)),
        "sd": tuple(np.sqrt(np.maximum(spread, 0)).tolist()),
    }
    doubt = None
    if not is_discrete and _has_heavy_tail(squares):
        doubt = f"a few draws of {term.node.text} outweigh the rest; claim its low and high instead"
        fields = {name: (-math.inf, own[1], math.inf) for name, own in fields.items()}
    for name, level in zip(("low", "high"), ENDS, strict=True):
        fields[name] = _quantile(draws, values, level)
    return Estimate(fields, _in_words(posterior), doubt)


def _has_heavy_tail(squares: Array) -> bool:
    """Whether Hill's estimate of the tail says that there may be no variance."""
    top = np.sort(squares)[-1 - int(2 * math.sqrt(len(squares))) :]
    return bool(top[0] > 0 and np.log(top[1:] / top[0]).mean() > 1)


def _quantile(draws: Draws, values: Array, level: float) -> tuple[float, float, float]:
    size = draws.size_of(1.0 * (values <= np.quantile(values, level)))
    levels = np.array(_around(level, math.sqrt(level * (1 - level) / size)))
    low, centre, high = np.quantile(values, levels.clip(0, 1), method="inverted_cdf").tolist()
    slack = 1e-12 * abs(centre) + 1e-300
    return (
        low - slack if levels[0] > 0 else -math.inf,
        centre,
        high + slack if levels[2] < 1 else math.inf,
    )


def _refuse_impossible_trials(problem: Problem) -> None:
    """Without a trial that rules some values out, the posterior reaches where no draw is."""
    for case in range(len(problem.cases)):
        landscape = Landscape(problem, case, problem.sides, on_tape=False)
        if (
            landscape.values(landscape.scattered(_PROBES if len(landscape.free) else 1))
            == -math.inf
        ).any():
            reason = "loo cannot be trusted, since some trial is impossible at some parameters"
            raise Undecided(f"{reason}; give the model some noise, or use held_out")


def loo(posterior: WholePosterior) -> Estimate:
    """A trial of weight n is n trials, and one of them is left out at a time."""
    arviz, problem, draws = require_extra("loo"), posterior.problem, posterior.draws
    scene = problem.scene.program
    if error := why_not_counts(problem.ladder, scene, problem.settings, "loo"):
        raise error
    _refuse_impossible_trials(problem)
    listed, weights = Predictor(
        problem.ladder_at(draws.settings(0)).scenes[problem.key], problem.settings
    ).counted_trials()
    total, influence, worst = 0.0, np.zeros(len(draws)), 0.0
    step = max(1, _CELLS_AT_ONCE // len(draws))
    for start in range(0, len(listed), step):
        problem.progress("leaving out each trial")
        lot = tuple(listed[start : start + step])
        term = trials.in_each_trial(
            scene, trials.log_probability(scene), terms.Literal(problem.term.node, lot)
        )
        logs = draws.values(term, {}, len(lot)).T
        with quietly():
            smoothed, shapes = arviz.psislw(
                -logs, reff=min(1, draws.size_of(logs.sum(0)) / len(draws))
            )
        # Where few draws differ, there is no tail to fit, and none to fear.
        shapes = np.where(
            np.ptp(logs, 1) < 1, 0, np.nan_to_num(shapes, nan=math.inf, posinf=math.inf)
        )
        if (worst := max(worst, float(shapes.max()))) > _LARGEST_K:
            trial = in_words(scene.spec, lot[shapes.argmax()])
            raise Undecided(
                f"loo cannot be trusted, since {trial} sways the posterior too much "
                f"(Pareto k {worst:.2f}); use held_out"
            )
        own, counts = special.logsumexp(smoothed + logs, axis=1), weights[start : start + step]
        total += float(counts @ own)
        influence += counts @ (np.exp(smoothed + logs - own[:, None]) - np.exp(smoothed))
    spread = math.sqrt(influence @ influence * len(draws) / draws.size_of(influence))
    how = f"{_in_words(posterior)}; Pareto k is at most {worst:.2f}"
    return Estimate({"": _around(total, spread + 1e-10 * abs(total))}, how)
