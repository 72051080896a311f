"""The log of the likelihood times the prior, in coordinates without ends. Nothing is proved."""

from __future__ import annotations

import math
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from flint import fmpq

from rsacheck.arithmetic.primitives.lgamma import LGAMMA
from rsacheck.arithmetic.primitives.logistic import LOGISTIC
from rsacheck.base.caching import cached_property
from rsacheck.base.errors import DECLINED, Undecided, Undefined
from rsacheck.engines.boxes.pieces import ends_of
from rsacheck.engines.graph import building as build
from rsacheck.engines.graph.arithmetic import GraphArithmetic, as_step
from rsacheck.engines.graph.axes import Array
from rsacheck.engines.graph.constants import ZERO
from rsacheck.engines.graph.nodes import Declined, Node, Op, node
from rsacheck.engines.graph.pointwise import SmoothProgram
from rsacheck.language.functions.priors import BETA, DIRICHLET, LOGNORMAL, NORMAL
from rsacheck.provers.fitting.evaluators import at_coordinates, is_trusted
from rsacheck.provers.fitting.float_functions import where_in_file
from rsacheck.provers.fitting.posteriors.draws import Parameters, as_settings, in_lots
from rsacheck.provers.fitting.problem import Problem
from rsacheck.provers.fitting.space import ParameterBlock, Setup

_WIDE = 1000
_FARTHEST_CONFIRMED = 20


def can_shift(block: ParameterBlock) -> bool:
    """Whether a block can be drawn as standard scores, which its prior's arguments then move."""
    return block.family in (NORMAL, LOGNORMAL) and block.cuts == [None, None]


def is_hierarchical(problem: Problem) -> bool:
    names = {each.name for each in problem.space.blocks}
    return any(each.family and not names.isdisjoint(each.reads) for each in problem.space.blocks)


def _angles(block: ParameterBlock) -> tuple[fmpq, fmpq] | None:
    """A wide range round 0 is gone through by magnitudes, as the sinh of these angles."""
    low, high = map(float, ends_of(block.own_side)) if block.own_side else (0, 0)
    if not (low < 0 < high and high - low > _WIDE):
        return None
    return fmpq(*math.asinh(low).as_integer_ratio()), fmpq(*math.asinh(high).as_integer_ratio())


def _as_beta(numbers: GraphArithmetic, free: Node, a: Any, b: Any) -> tuple[Any, Any, Any]:
    """A share, the rest, and their density. Each of the two keeps its digits near 0."""
    sides = [build.call(LOGISTIC, each) for each in (free, build.negate(free))]
    logs = [
        numbers.subtract(numbers.multiply(shape, numbers.log(side)), numbers.apply(LGAMMA, shape))
        for side, shape in zip(sides, (a, b), strict=True)
    ]
    return sides[0], sides[1], numbers.add((*logs, numbers.apply(LGAMMA, numbers.add((a, b)))))


def _shares(block: ParameterBlock, free: Node, setup: Setup) -> tuple[Node, Node]:
    numbers, whole = GraphArithmetic(), build.having(as_step(setup.arguments[0]), block.axis)
    shapes = [build.part(whole, block.axis, i) for i in range(block.axis.size)]
    shares, densities, rest = [], [], as_step(1)
    for i in range(block.count):
        own = build.part(free, block.coordinate_axis, i)
        share, others, density = _as_beta(numbers, own, shapes[i], build.add(*shapes[i + 1 :]))
        shares.append(build.multiply(rest, share))
        densities.append(density)
        rest = build.multiply(rest, others)
    return build.stack(block.axis, [*shares, rest]), build.stack(block.axis, [*densities, ZERO])


def _between_ends(numbers: GraphArithmetic, block: ParameterBlock, free: Node, setup: Setup) -> Any:
    """The parameter, and the log of its slope as a share of its range."""
    share, rest, slope = _as_beta(numbers, free, 1, 1)
    low, high = (angles := _angles(block)) or setup[:2]
    x = numbers.add((numbers.multiply(rest, low), numbers.multiply(share, high)))
    if not angles:
        return x, slope
    up, down = numbers.exp(x), numbers.exp(numbers.negate(x))
    stretch = numbers.multiply(numbers.add((up, down)), (high - low) / (setup.high - setup.low) / 2)
    return numbers.divide(numbers.subtract(up, down), 2), numbers.add((slope, numbers.log(stretch)))


def _without_ends(
    block: ParameterBlock, free: Node, setup: Setup, is_shifted: bool
) -> tuple[Node, Node]:
    """The `Transform` of these coordinates. Its number is the log of their prior density."""
    numbers, family, (low, high, arguments, _) = GraphArithmetic(), block.family, setup
    if family is DIRICHLET:
        return _shares(block, free, setup)
    if family is BETA and block.cuts == [None, None]:
        return _as_beta(numbers, free, *arguments)[::2]
    if can_shift(block) and (is_shifted or not any(as_step(each).varies for each in arguments)):
        x = numbers.add((arguments[0], numbers.multiply(arguments[1], free)))
        return x if family is NORMAL else numbers.exp(x), NORMAL.log_density(numbers, free, 0, 1)
    if low is not None and high is not None:
        x, slope = _between_ends(numbers, block, free, setup)
        width = build.weight(as_step(numbers.subtract(high, low)))
        if family is None:
            return x, build.multiply(slope, build.defined(width))
        slope = numbers.add((slope, numbers.log(width)))
    elif low is None and high is None:
        x, slope = free, 0
    else:
        size, slope = numbers.exp(free), free
        x = numbers.add((low, size)) if high is None else numbers.subtract(high, size)
    assert family is not None
    density = numbers.add((slope, family.log_density(numbers, x, *arguments)))
    return x, numbers.subtract(density, numbers.log(block.mass(numbers, setup)))


class Density:
    """For one case of the lists. With `is_shifted`, a hierarchy has its non-centred form."""

    def __init__(self, problem: Problem, case: int, is_shifted: bool = False) -> None:
        self.problem, self.case, self.size = problem, case, len(problem.sides)
        self._voids = 0
        self.highest_lost = -math.inf  # of the values that floats are known to have missed
        self._transform = partial(_without_ends, is_shifted=is_shifted)
        inputs = [node(Op.INPUT, detail=(each.name, each.axes)) for each in problem.space.blocks]
        try:
            root, priors, totals = problem.graph(case, inputs, self._transform)
            self._log_prior = build.add(*priors)
            root = build.multiply(build.add(root, *priors), *map(build.defined, totals))
            self._program = SmoothProgram(root, inputs, is_lenient=True)
        except DECLINED as declined:
            what = where_in_file(getattr(declined, "term", None) or problem.term)
            raise Undecided(f"the sampler needs a slope, and {what} has none") from None

    @cached_property
    def _prior(self) -> SmoothProgram:
        return SmoothProgram(self._log_prior, self._program.inputs, is_lenient=True)

    def __call__(self, point: Array, with_slopes: bool = True) -> tuple[float, Array]:
        """An unknown slope is 0. The draws follow the value, whatever slopes guide them."""
        value = math.nan
        try:
            value, slopes = at_coordinates(self._program, self.problem.space, point, with_slopes)
        except Declined:  # a number is past all scales, as after a wild step
            with suppress(Declined):
                value = at_coordinates(self._program, self.problem.space, point, False)[0]
            slopes = np.zeros(self.size)
        if not math.isfinite(value):
            if math.isnan(value):
                self._confirm_void(point)
            return -math.inf, np.zeros(self.size)
        if with_slopes and not math.isfinite(slopes.sum()):
            slopes[~np.isfinite(slopes)] = 0
        return value, slopes

    def _confirm_void(self, point: Array) -> None:
        """NaN may be a number that floats lost, so the plain evaluator is asked now and then."""
        if not np.abs(point).max() < _FARTHEST_CONFIRMED:
            return
        self._voids += 1
        if is_trusted(self._voids):
            return
        with suppress(Undefined, Undecided):
            prior = at_coordinates(self._prior, self.problem.space, point, False)[0]
            rows = {name: each[0] for name, each in self.parameters(point[None]).items()}
            if math.isfinite(prior) and all(np.isfinite(each).all() for each in rows.values()):
                found = self.problem.value_with(as_settings(self.problem, self.case, rows))
                self.highest_lost = max(self.highest_lost, prior + float(found))  # type: ignore[arg-type]

    def compile(self, start: Array) -> None:
        """Readies it for many calls, of which this point is typical."""
        self(start)
        self._program.compile()

    def from_box(self, point: Array) -> Array:
        """The coordinates of a point of the box, if every parameter is bounded."""
        found, space = np.empty(self.size), self.problem.space
        for block, x, own in zip(space.blocks, space.parts(point), space.parts(found), strict=True):
            low, high = map(float, ends_of(block.own_side)) if block.own_side else (0, 1)
            if angles := _angles(block):
                x, (low, high) = np.arcsinh(x), map(float, angles)
            below, above = (
                np.maximum(e, 1e-3 * min(high - low, 1) or 1) for e in (x - low, high - x)
            )
            own[:] = np.log(below / above)
        return found

    def parameters(self, points: Array) -> Parameters:
        return in_lots(self.problem, self.case, points, self._transform)
