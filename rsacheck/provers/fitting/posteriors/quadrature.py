"""A likelihood's integral over up to three ranges, by adaptive quadrature. It is an estimate.

In each box a polynomial is fitted to the logarithm of the integrand, and its exponential is summed
on a finer grid. A log-likelihood is nearly quadratic, so few points find a narrow peak or ridge. A
rule on the integrand itself would see zeros all round it, and report a small error.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre

from rsacheck.base.running.clock import clock
from rsacheck.engines.boxes.enclosing import enclose
from rsacheck.engines.boxes.tape import Tape
from rsacheck.engines.graph.axes import Array
from rsacheck.provers.fitting.landscape import Landscape
from rsacheck.provers.fitting.posteriors.priors import CoordinatePrior
from rsacheck.provers.fitting.problem import Problem

MOST_RANGES = 3
_NODES = {1: 9, 2: 8, 3: 6}  # a side, by the number of ranges
_FINE_NODES = {1: 32, 2: 20, 3: 14}
_WANTED_ERROR = {1: 1e-5, 2: 1e-3, 3: 5e-3}
_GOOD_ENOUGH = 0.02  # once the usual work is done
_INSET = 2e-3  # of the outermost nodes, since the very end of a range may have no value
_USUAL_WORK, _MOST_WORK = 3e8, 6e9  # in points times the edges of their tape
_WORK_OF_A_POINT, _WORK_WITHOUT_A_TAPE = 300, 1e5
_BOXES_AT_ONCE = 256
_FARTHEST = 36  # normal score, beyond which no float holds the mass
_PROPOSALS_FOR_A_DRAW = 8
_SLACK_OF_A_BOUND = 3  # in nats, above the highest node of a box


class _Rule(NamedTuple):
    """The nodes, weights and matrices of the quadrature along one side, from -1 to 1."""

    nodes: Array
    weights: Array
    to_coefficients: Array  # of Legendre's polynomials, from the values at the nodes
    fine_nodes: Array
    fine_weights: Array
    to_fine: Array  # from coefficients
    to_hidden: Array  # from coefficients to how far a function may rise between fine nodes
    to_edge_rise: Array  # and between the outermost and the end


@cache
def _rule(size: int) -> _Rule:
    count = _NODES[size]
    nodes = -np.cos(np.linspace(0, math.pi, count)) * (1 - _INSET)
    to_coefficients = np.linalg.inv(legendre.legvander(nodes, count - 1))
    fine, weights = legendre.leggauss(_FINE_NODES[size])
    to_fine, basis = legendre.legvander(fine, count - 1), np.eye(count)
    bends = legendre.legval(fine, legendre.legder(basis, 2)).T
    rises = np.zeros(to_fine.shape)
    rises[[0, -1]] = legendre.legvander([-1, 1], count - 1) - to_fine[[0, -1]]
    hidden = bends * weights[:, None] ** 2 / 8
    return _Rule(
        nodes, 2 * to_coefficients[0], to_coefficients, fine, weights, to_fine, hidden, rises
    )


class Boxes(NamedTuple):
    """Boxes in shares, one to a row. Masses and errors are in units of exp(`Quadrature.top`)."""

    low: Array
    high: Array
    marginals: Array  # for each side, the mass at each fine node
    errors: Array
    cuts: Array  # the side that is most to blame
    at: Array  # for each side, the parameter at each fine node

    def rows(self, which: Array) -> Boxes:
        return Boxes(*(each[which] for each in self))


class UnderPriors(Landscape):
    """A share along a side that has a prior stands for a normal score, so far tails are reached."""

    def __init__(self, problem: Problem, case: int, priors: Sequence[CoordinatePrior]) -> None:
        self.believed: dict[int, CoordinatePrior] = {}  # by row
        super().__init__(problem, case, problem.sides)
        self.believed = {
            row: priors[p] for row, p in enumerate(self.free.tolist()) if priors[p].family
        }

    def points(self, shares: Array) -> Array:
        found = super().points(shares)
        for row, prior in self.believed.items():
            distinct, which = np.unique(shares[row], return_inverse=True)
            found[self.free[row]] = prior.at_scores(_scores(distinct))[which]
        return found

    def shares(self, points: Array) -> Array:
        found = super().shares(points)
        for row, prior in self.believed.items():
            low, step = np.zeros(points.shape[1]), 1.0
            for _ in range(8):  # each round finds two more digits
                step /= 64
                tried = low + step * np.arange(1, 64)[:, None]
                low = low + step * (prior.at_scores(_scores(tried)) < points[self.free[row]]).sum(0)
            found[row] = low
        return found

    def log_prior(self, shares: Array) -> Array:
        """The density of each share."""
        found = np.log(self.stretch(shares) / self.widths)
        for row in self.believed:
            found[row] = (
                math.log(_FARTHEST * math.sqrt(2 / math.pi)) - _scores(shares[row]) ** 2 / 2
            )
        return np.asarray(found)


def _scores(shares: Array) -> Array:
    return np.asarray(_FARTHEST * (2 * shares - 1))


class Quadrature:
    """The integral of the likelihood times the prior. The likelihood is high at `peaks`."""

    def __init__(self, landscape: UnderPriors, peaks: Array) -> None:
        self.landscape, self.size, self.rule = landscape, len(landscape.free), _rule(len(peaks))
        self._peaks, self._peak_values = peaks, self._logs(peaks)
        self._best = float(np.nanmax(landscape.values(peaks)))
        whole = np.zeros((1, self.size)), np.ones((1, self.size))
        self.top = self._best + float(self._most_prior(*whole)[0])
        if landscape.believed:  # the likelihood may be best where the prior is next to nothing
            self.top = float(self._logs(np.hstack([peaks, landscape.scattered(256)])).max())
        tape = landscape.tape
        self._work_of_a_box = len(self.rule.nodes) ** self.size * (
            tape.edges + _WORK_OF_A_POINT if tape else _WORK_WITHOUT_A_TAPE
        )
        self.boxes = self._measured(*self._first_boxes())
        self._refine()

    def _logs(self, shares: Array) -> Array:
        found = self.landscape.values(shares) + self.landscape.log_prior(shares).sum(0)
        return np.where(np.isnan(found), -math.inf, found)

    def _most_prior(self, low: Array, high: Array) -> Array:
        places = low.T, high.T, np.clip(0.5, low.T, high.T)
        return np.asarray(np.max([*map(self.landscape.log_prior, places)], 0).sum(0))

    def _first_boxes(self) -> tuple[Array, Array]:
        """The boxes to start with: a few along a wide range, so that no magnitude goes unseen."""
        counts = 1 + np.ceil(np.log10(1 + self.landscape.widths[:, 0]) / self.size).astype(int)
        counts[[*self.landscape.believed]] = 6
        corners = np.indices(counts).reshape(self.size, -1).T
        return corners / counts, (corners + 1) / counts

    def _refine(self) -> None:
        work = 0.0
        while work < _MOST_WORK and self.mass < math.inf:
            errors = self.boxes.errors * (1 + self._reaches().sum(1))
            wanted = _WANTED_ERROR[self.size] if work < _USUAL_WORK else _GOOD_ENOUGH
            if errors.sum() <= wanted * self.mass:
                break
            order = np.argsort(-errors)
            # Or a box with nearly all the error would be cut alone, round after round.
            floor = max(wanted * self.mass / 4, errors[order[0]] * 1e-30)
            count = max(
                errors[order].cumsum().searchsorted(errors.sum() / 2) + 1, (errors > floor).sum()
            )
            cut, kept = (self.boxes.rows(each) for each in np.split(order, [min(count, 2048)]))
            is_cut, middle = np.eye(self.size, dtype=bool)[cut.cuts], (cut.low + cut.high) / 2
            low = np.vstack([cut.low, np.where(is_cut, middle, cut.low)])
            high = np.vstack([np.where(is_cut, middle, cut.high), cut.high])
            self.boxes = Boxes(
                *map(np.concatenate, zip(kept, self._measured(low, high), strict=True))
            )
            work += max(len(low), 16) * self._work_of_a_box

    def _measured(self, low: Array, high: Array) -> Boxes:
        lots = [slice(n, n + _BOXES_AT_ONCE) for n in range(0, len(low), _BOXES_AT_ONCE)]
        with np.errstate(all="ignore"):
            parts = [self._in_one_lot(low[lot], high[lot]) for lot in lots]
        return Boxes(*map(np.concatenate, zip(*parts, strict=True)))

    def _on_fine_grid(self, low: Array, high: Array) -> tuple[Array, Array, Array]:
        """For each box: the integrand, each side's error, and the highest logarithm at a node."""
        clock.check()
        rule, size, sides = self.rule, self.size, tuple(range(1, self.size + 1))
        grid = np.array(np.meshgrid(*[(rule.nodes + 1) / 2] * size, indexing="ij")).reshape(
            size, 1, -1
        )
        shares = low.T[..., None] + (high - low).T[..., None] * grid
        logs = (
            self._logs(shares.reshape(size, -1)).reshape(-1, *[len(rule.nodes)] * size) - self.top
        )
        is_smooth, highest = np.isfinite(logs).all(sides), logs.max(sides)
        ceiling = np.maximum(self._best - self.top + self._most_prior(low, high) + 0.1, highest)

        smooth = _smooth(rule, np.where(np.isfinite(logs), logs, 0), ceiling)
        ragged = _ragged(rule, logs)
        cells, blames = (
            np.where(is_smooth.reshape(-1, *[1] * (one.ndim - 1)), one, other)
            for one, other in zip(smooth, ragged, strict=True)
        )
        return cells, blames, highest

    def _in_one_lot(self, low: Array, high: Array) -> Boxes:
        rule, size, sides = self.rule, self.size, tuple(range(1, self.size + 1))
        cells, blames, highest = self._on_fine_grid(low, high)
        # A peak that lies in a box, and that its nodes gave no hint of.
        holds = ((low[..., None] <= self._peaks) & (self._peaks <= high[..., None])).all(1)
        peak = np.exp(np.where(holds, self._peak_values - self.top, -math.inf).max(1))
        is_missed = peak > 3 * (cells.max(sides) + blames.sum(1))
        blames[is_missed] = (peak[:, None] * (high - low) / (high - low).sum(1)[:, None])[is_missed]

        if self.landscape.tape:
            blames = blames + self._unseen(self.landscape.tape, low, high, highest)
        volumes = (high - low).prod(1)
        at = self._parameters(low[..., None] + (high - low)[..., None] * (rule.fine_nodes + 1) / 2)
        cells = cells * _product(rule.fine_weights, size) * volumes.reshape(-1, *[1] * size)
        marginals = np.stack([cells.sum(tuple(set(sides) - {side})) for side in sides], 1)
        return Boxes(low, high, marginals, blames.sum(1) * volumes, blames.argmax(1), at)

    def _unseen(self, tape: Tape, low: Array, high: Array, highest: Array) -> Array:
        """For each side, what a ridge between the nodes may add. Only a bound can rule one out."""
        landscape = self.landscape
        found = enclose(tape, landscape.points(low.T), landscape.points(high.T))
        most = np.fmin(found.upper, self._best) + self._most_prior(low, high) - self.top
        shares = found.blame[landscape.free].T + 1e-9 * (high - low)
        heights = np.where(most > highest + _SLACK_OF_A_BOUND, np.exp(np.minimum(most, 600)), 0)
        # No bound shows that a row is empty, so a small box with no value at any node is let go.
        shares = np.where(highest[:, None] == -math.inf, high - low, shares)
        heights[(highest == -math.inf) & ((high - low).max(1) < 2.0 ** (2 * self.size - 11))] = 0
        return np.asarray(heights[:, None] * shares / shares.sum(1, keepdims=True))

    @property
    def mass(self) -> float:
        return float(self.boxes.marginals[:, 0].sum())

    @property
    def is_cut_off(self) -> bool:
        """Whether there is mass at the very end of a range, or as far in a tail as floats go."""
        masses, rows = self.boxes.marginals[:, 0].sum(1), range(self.size)
        reach = np.array([0.03 if each in self.landscape.believed else 2e-7 for each in rows])
        outer = (self.boxes.high < reach) | (self.boxes.low > 1 - reach)
        return bool((masses @ outer > np.where(reach > 1e-3, 1e-6, 0.02) * self.mass).any())

    def draws(self, count: int) -> tuple[Array, float]:
        """Shares that are drawn from the posterior, and how many independent draws they are worth.

        They are proposed by the fine grids, and then chosen by the integrand itself.
        """
        chance, rule = np.random.default_rng(0), self.rule
        masses = np.maximum(self.boxes.marginals[:, 0].sum(1), 0)
        counts = chance.multinomial(_PROPOSALS_FOR_A_DRAW * count, masses / masses.sum())
        edges, volumes = (
            np.append(0, rule.fine_weights.cumsum() / 2),
            _product(rule.fine_weights, self.size),
        )
        proposals, densities = [], []
        for lot in np.array_split(used := np.flatnonzero(counts), -(-len(used) // _BOXES_AT_ONCE)):
            low, high = self.boxes.low[lot], self.boxes.high[lot]
            with np.errstate(all="ignore"):
                grids = np.maximum(self._on_fine_grid(low, high)[0], 0)
            for box, start, width, cells in zip(lot, low, high - low, grids, strict=True):
                own = (cells + 0.02 * cells.mean()) * volumes
                picked = chance.choice(own.size, counts[box], p=own.ravel() / own.sum())
                places = np.array(np.unravel_index(picked, own.shape))
                inside = chance.uniform(edges[places], edges[places + 1])
                proposals.append(start[:, None] + width[:, None] * inside)
                densities.append(
                    (own / volumes).ravel()[picked] * masses[box] / own.sum() / width.prod()
                )
        shares = np.hstack(proposals)
        logs = self._logs(shares) - np.log(np.concatenate(densities))
        weights = np.exp(logs - logs.max())
        weights /= weights.sum()
        return shares[:, chance.choice(len(weights), count, p=weights)], 1 / (
            1 / count + weights @ weights
        )

    def _parameters(self, shares: Array) -> Array:
        """The parameters at these shares. Both arrays have the sides along the second axis."""
        flat = np.moveaxis(shares, 1, 0)
        found = self.landscape.points(flat.reshape(self.size, -1))[self.landscape.free]
        return np.moveaxis(found.reshape(flat.shape), 0, 1)

    def moments(self) -> tuple[Array, Array]:
        """The mean and the standard deviation of each parameter."""
        marginals, at = self.boxes.marginals, self.boxes.at
        shares = marginals / (self.mass or 1)
        means = (at * shares).sum((0, 2))
        return means, np.sqrt(np.abs(((at - means[:, None]) ** 2 * shares).sum((0, 2))))

    def _reaches(self) -> Array:
        """How far each box goes from the mean, in standard deviations. A far tail sways a mean."""
        means, deviations = self.moments()
        ends = self.boxes.at[..., [0, -1]]
        distances = np.abs(ends - means[:, None]).max(2)
        return np.asarray(np.minimum(distances / np.maximum(deviations, 1e-100), 1e30))

    def mean_errors(self) -> Array:
        return np.asarray(self.boxes.errors @ self._reaches() * self.moments()[1] / self.mass)

    def share_below(self, row: int, value: float) -> float:
        """The share of the mass in which this side's parameter is below the value."""
        low, high, marginals = self.boxes.low[:, row], self.boxes.high[:, row], self.boxes.marginals
        share = self.landscape.shares(np.full((len(self.landscape.low), 1), value))[row, 0]
        inside, nodes = (low < share) & (share < high), self.rule.fine_nodes
        degrees = np.arange(len(nodes))
        densities = (
            marginals[inside, row] @ legendre.legvander(nodes, degrees[-1]) * (degrees + 0.5)
        )
        at = 2 * (share - low[inside]) / (high - low)[inside] - 1
        partly = legendre.legval(at, legendre.legint(densities.T, lbnd=-1), tensor=False)
        return float(marginals[high <= share, row].sum() + partly.sum()) / self.mass


def _along(matrices: Sequence[Array], cells: Array) -> Array:
    """Each matrix applied to one side of every box."""
    for matrix in matrices:
        cells = np.moveaxis(cells, 1, -1) @ matrix.T
    return cells


def _product(weights: Array, size: int) -> Array:
    """The weight of each node in the mean over a box."""
    return np.asarray(math.prod(np.meshgrid(*[weights / 2] * size, indexing="ij")))


def _smooth(rule: _Rule, logs: Array, ceiling: Array) -> tuple[Array, Array]:
    """The integrand on the fine grid, and the error in its mean that is due to each side."""
    size = logs.ndim - 1
    sides, ceiling = tuple(range(1, logs.ndim)), ceiling.reshape(-1, *[1] * size)
    coefficients, weights = (
        _along([rule.to_coefficients] * size, logs),
        _product(rule.fine_weights, size),
    )
    fine, last = _along([rule.to_fine] * size, coefficients), np.eye(len(rule.nodes))[-2:]
    doubts = []
    for side in range(size):

        def with_own(matrix: Array, side: int = side) -> Array:
            matrices = [matrix if each == side else rule.to_fine for each in range(size)]
            return np.asarray(np.abs(_along(matrices, coefficients)))

        unfitted = with_own(last[:1]) / 4 + with_own(last[1:]) / 2
        unresolved = np.maximum(with_own(rule.to_hidden) - 0.15, 0)
        doubts.append(unfitted + unresolved + np.maximum(with_own(rule.to_edge_rise) - 0.5, 0))
    whole = sum(doubts) + 1e-15
    cells = np.exp(np.minimum(fine, ceiling))
    spreads = np.exp(np.minimum(fine + whole, ceiling)) - np.exp(
        np.minimum(fine - whole, ceiling - 1e-3 * (fine > ceiling))
    )
    return cells, np.stack(
        [(spreads * each / whole * weights).sum(sides) / 2 for each in doubts], 1
    )


def _ragged(rule: _Rule, logs: Array) -> tuple[Array, Array]:
    """The integrand on the fine grid and each side's error, where some nodes are 0 or undefined."""
    size, plain, has_value = logs.ndim - 1, np.exp(logs), np.isfinite(logs)
    sides = tuple(range(1, logs.ndim))
    cells = _along([rule.to_fine @ rule.to_coefficients] * size, plain)
    changes = np.stack([(np.diff(has_value, axis=side)).sum(sides) for side in sides], 1)
    return cells, changes / np.maximum(changes.sum(1), 1)[:, None] * plain.max(sides)[:, None] / 6
