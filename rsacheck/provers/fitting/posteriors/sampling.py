"""Draws by nutpie's no-U-turn sampler, a process to a chain, with ArviZ's checks."""

from __future__ import annotations

import math
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import numpy as np

from rsacheck.base.errors import MissingExtra, Undecided
from rsacheck.base.running.clock import clock
from rsacheck.base.running.workers import in_forks
from rsacheck.engines.graph.axes import Array
from rsacheck.provers.fitting.posteriors.densities import Density, can_shift, is_hierarchical
from rsacheck.provers.fitting.problem import Problem

CHAINS = 4
LARGEST_R_HAT, FEWEST_EFFECTIVE = 1.02, 200
_TUNING = 200
_STARTS, _TRIES_FOR_A_START = 12, 200
_FARTHEST_START = 1000  # in nats below a peak; a chain from farther may not arrive in time
_NEGLIGIBLE = 12  # in nats, of the mass round a peak
_THINNING, _FEW_DIVERGENCES = 4, 5
_TIGHTER = "fix a parameter that the data leave open"


def require_extra(purpose: str) -> Any:
    """ArviZ, once the whole extra is known to load."""
    try:
        with quietly():
            import arviz
            import llvmlite  # noqa: F401
            import nutpie  # noqa: F401
    except ImportError:
        hint = 'in rsacheck\'s folder, run: pip install ".[bayes]"'
        raise MissingExtra(f"{purpose} needs the bayes extra; {hint}") from None
    return arviz


@contextmanager
def quietly() -> Iterator[None]:
    """ArviZ warns of its next version, and of what the checks here report anyway."""
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        yield


class Checks(NamedTuple):
    r_hat: float
    effective_size: float
    divergences: int

    @property
    def fault(self) -> str | None:
        if not self.r_hat <= LARGEST_R_HAT:
            advice = (
                "narrow the ranges to one peak, soften a hard threshold"
                if self.r_hat > 1.2
                else _TIGHTER
            )
            return f"the chains disagree (R-hat {self.r_hat:.3f}); {advice}, or add priors"
        if self.divergences:
            return (
                f"the sampler diverged in {self.divergences:,} of its draws, where the density has "
                "an edge or a narrow neck; keep the ranges to where the model is defined, soften a "
                "hard threshold, or keep a standard deviation away from 0"
            )
        if not self.effective_size >= FEWEST_EFFECTIVE:
            return (
                f"the draws are worth only {self.effective_size:.0f} independent ones; {_TIGHTER}"
            )
        return None


class Sample(NamedTuple):
    density: Density
    points: Array  # by chain, draw and coordinate
    logs: Array  # of the density, by chain and draw
    checks: Checks


def _chain(density: Density, start: Array, count: int, seed: int, acceptance: float) -> Any:
    import nutpie
    from nutpie.compiled_pyfunc import from_pyfunc

    errors: list[Exception] = []
    start = start + 1e-9 * np.random.default_rng(seed).normal(size=start.shape)
    value, slopes = density(start)
    if not (math.isfinite(value) and slopes.all()):
        raise Undecided("the sampler found no point with a slope to start from")

    def guarded(point: Array) -> tuple[float, Array]:
        """An error must not pass through the sampler's own thread, which would panic."""
        try:
            return density(point)
        except Exception as error:
            errors.append(error)
            return -math.inf, np.zeros(density.size)

    model = from_pyfunc(
        density.size,
        lambda: guarded,
        lambda *seeds: lambda point: {"point": point},
        [np.dtype(float)],
        [(density.size,)],
        ["point"],
        make_initial_point_fn=lambda seed: start,
    )
    options = {"progress_bar": False, "save_warmup": False, "target_accept": acceptance}
    # Parameters of RSA trade off, as alpha does with costs, and a diagonal metric cannot follow.
    options["low_rank_modified_mass_matrix"] = True
    tuning = _TUNING * (1 if acceptance <= 0.8 else 3)
    with quietly():
        running: Any = nutpie.sample(
            model, draws=count, tune=tuning, chains=1, cores=1, seed=seed, blocking=False, **options
        )
        try:
            trace = None
            while trace is None:
                with suppress(TimeoutError), clock.aside(counted=True):
                    trace = running.wait(timeout=0.2)
                clock.check()
                if errors:
                    raise errors[0]
        except RuntimeError as error:
            raise Undecided(f"the sampler could not start ({error})") from None
        except BaseException:
            with suppress(ValueError), clock.aside():  # it may have ended
                running.cancel()
            raise
    facts = trace.sample_stats
    if density.highest_lost > facts["logp"].values.min() - _NEGLIGIBLE:
        raise Undecided(
            "floats cannot compute the likelihood at some points that count; avoid a difference "
            "of nearly equal numbers, or narrow the ranges"
        )
    return (
        trace.posterior["point"].values[0],
        facts["logp"].values[0],
        facts["diverging"].values.sum(),
    )


def _scattered(density: Density, count: int) -> list[Array]:
    chance, found = np.random.default_rng(0), list[Array]()
    for attempt in range(count * _TRIES_FOR_A_START):
        clock.check()
        reach = 2 * (1, 0.25, 4)[attempt % 3 * (attempt >= 4 * count)]
        point = chance.uniform(-reach, reach, density.size)
        found += [point] if math.isfinite(density(point)[0]) else []
        if len(found) == count:
            break
    if not found:
        raise Undecided("no point was found at which the prior and the likelihood are above 0")
    return found


class _Peak(NamedTuple):
    log_mass: float  # roughly
    point: Array
    widths: Array
    start: Array


def _peak(density: Density, start: Array) -> _Peak:
    from scipy.optimize import minimize

    def falling(point: Array) -> tuple[float, Array]:
        clock.check()
        value, slopes = density(point)
        return min(-value, 1e100), -slopes

    with quietly():
        point = minimize(falling, start, jac=True, method="L-BFGS-B", options={"maxfun": 600}).x
    (value, slopes), steps = density(point), np.eye(density.size) * 1e-7
    bends = np.array([(slopes - density(point + step)[1])[i] for i, step in enumerate(steps)]) * 1e7
    widths = np.maximum(np.abs(bends), 0.25) ** -0.5
    is_too_far = density(start)[0] < value - _FARTHEST_START
    start = point + 2 * widths * np.sign(start - point) if is_too_far else start
    start = start if math.isfinite(density(start)[0]) else point
    return _Peak(value + float(np.log(widths).sum()), point, widths, start)


def peaks_of(density: Density, hints: Sequence[Array]) -> list[_Peak]:
    """Where climbs end, the heaviest first. A hierarchy has no peak that means anything."""
    starts = [*map(density.from_box, hints), *_scattered(density, _STARTS)]
    starts = [each for each in starts if math.isfinite(density(each)[0])]
    found = in_forks(
        lambda i: _peak(density, starts[i]), len(starts), 1 if density.size < 20 else None
    )
    return sorted(found, key=lambda each: -each.log_mass)


def _starts(density: Density, peaks: Sequence[_Peak]) -> list[Array]:
    """A chain for each peak that counts, lest one go unseen; the others come from afar."""
    kept = [each for each in peaks if each.log_mass > peaks[0].log_mass - _NEGLIGIBLE]
    apart: list[_Peak] = []
    for each in kept:
        if all((np.abs(each.point - e.point) > 3 * e.widths).any() for e in apart):
            apart.append(each)
    starts = [each.point + each.widths * 1e-3 for each in apart] + [e.start for e in kept[::-1]]
    return ((starts or _scattered(density, CHAINS)) * CHAINS)[:CHAINS]


def _sampled(
    density: Density, starts: Sequence[Array], count: int, acceptance: float, thinning: int = 1
) -> Sample:
    arviz, length = require_extra("this posterior"), -(-count // CHAINS) * thinning
    density.compile(starts[0])
    chains = []
    for each in in_forks(lambda i: _chain(density, starts[i], length, i + 1, acceptance), CHAINS):
        chains.append(each)
        density.problem.progress(f"sampling; {len(chains)} of {CHAINS} chains are done")
    points, logs, divergences = map(np.array, zip(*chains, strict=True))
    points, logs = points[:, ::thinning], logs[:, ::thinning]
    rows = np.moveaxis(points, 2, 0)

    def checked(lot: int) -> Array:
        with quietly():
            return np.array([(arviz.rhat(each), arviz.ess(each)) for each in rows[lot::CHAINS]])

    lots = in_forks(checked, min(CHAINS, len(rows)), 1 if len(rows) < 100 else None)
    r_hats, sizes = np.concatenate([*lots]).T
    checks = Checks(float(r_hats.max()), float(sizes.min()), int(divergences.sum()))
    return Sample(density, points, logs, checks)


def sample(problem: Problem, density: Density, peaks: Sequence[_Peak], count: int) -> Sample:
    """The first sample that passes the checks, of a few ways to draw one; or else the best."""
    require_extra("this posterior")
    problem.progress("sampling")
    tried = [_sampled(density, _starts(density, peaks), count, 0.8)]
    can_move = any(can_shift(e) and e.reads & problem.space.fitted for e in problem.space.blocks)
    if tried[0].checks.fault and is_hierarchical(problem) and can_move:
        problem.progress("sampling again, in the non-centred form")
        shifted = Density(problem, density.case, is_shifted=True)
        tried.append(_sampled(shifted, _starts(shifted, ()), count, 0.85))
    best = max(tried, key=lambda each: (not each.checks.fault, each.checks.effective_size))
    acceptance, thinning = 0.85, 1
    while best.checks.fault and best.checks.r_hat < 1.2:
        divergences = best.checks.divergences
        targets = (0.9, 0.97, 0.995) if divergences <= _FEW_DIVERGENCES else (0.97,)
        if divergences and acceptance < targets[-1]:
            acceptance = next(each for each in targets if each > acceptance)
        elif not divergences and thinning == 1:
            thinning = _THINNING
        else:
            break
        problem.progress(f"sampling again, {'longer' if thinning > 1 else 'in smaller steps'}")
        best = _sampled(best.density, [*best.points[:, -1]], count, acceptance, thinning)
    return best


def effective_size(values: Array) -> float:
    """For the mean of these draws, which are in order, chain after chain."""
    with quietly():
        size = require_extra("this posterior").ess(values.reshape(CHAINS, -1), method="mean")
    return float(size) if math.isfinite(size) else len(values)
