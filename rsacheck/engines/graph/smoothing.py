"""A graph rebuilt with no guard on the way, for the points that are like one. No proof.

The graph is traced once, to learn which cells are 0, infinite or undefined, and how each comparison
goes. It is then rebuilt for that pattern as plain sums, products and logarithms. Each run checks
that the pattern still holds, and leaves any point where it does not to the careful program.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial, reduce
from operator import call
from typing import Any, Protocol, assert_never

import numpy as np

from rsacheck.engines.graph import building as build
from rsacheck.engines.graph.axes import Array, Axes, Axis, Index, spreader
from rsacheck.engines.graph.bounded import Bounded
from rsacheck.engines.graph.constants import ONE, ZERO, scalar, truths
from rsacheck.engines.graph.derivatives import gradient
from rsacheck.engines.graph.floats import StraightLine, in_plain_floats
from rsacheck.engines.graph.nodes import LARGEST_STORED, Declined, Node, Op, Sign, in_order, node
from rsacheck.engines.graph.sums import total

_INFINITY = scalar(10**50)  # its stand-in, which keeps 0 times it 0
_LARGEST, _SMALLEST = 1e30, 1e-290
_IN_LOGARITHMS = {Op.EXP, Op.POWER, Op.MULTIPLY, Op.GUARD, Op.RECIPROCAL, Op.SHARE, Op.WEIGHT}


def _mask(like: Node, cells: Array) -> Node:
    return ONE if cells.all() else truths(like.axes, cells) if cells.any() else ZERO


def _masked(mask: Node, number: Node) -> Node:
    return ZERO if mask is ZERO else build.multiply(mask, number)


def _factors(number: Node) -> list[Node]:
    if number.op is not Op.GATHER:
        return [*build.factors_of(number)]
    return [build.gather(each, number.detail) for each in _factors(number.args[0])]


def _multiplied(factors: Iterable[Node]) -> Node:
    """Factors along different axes stay apart: a gather of their product would cost more."""
    by_axes: dict[Axes, list[Node]] = {}
    for each in (factor for whole in factors for factor in build.factors_of(whole)):
        by_axes.setdefault(each.axes, []).append(each)
    scalars = by_axes.pop((), [])
    first, *others = sorted(by_axes.values(), key=lambda own: own[0].size) or [[]]
    parts = [build.multiply(*scalars, *first), *(build.multiply(*own) for own in others)]
    if len(parts) == 2 and parts[1].op is Op.GATHER and not parts[0].varies:
        return ZERO if parts[0].equals(0) else node(Op.MULTIPLY, *parts)
    return build.multiply(*parts)


def _sum(terms: Iterable[Node]) -> Node:
    """Terms that differ only by fixed factors are one term."""
    alike: dict[tuple[Node, ...], list[Node]] = {}
    for each in terms:
        factors = _factors(each)
        fixed = build.multiply(*(e for e in factors if not e.varies))
        alike.setdefault(tuple(e for e in factors if e.varies), []).append(fixed)
    return build.add(*(_multiplied([build.add(*own), *rest]) for rest, own in alike.items()))


def _gathered(source: Node, index: Index) -> Node:
    """A term that is one number is added after the gather, where there may be fewer cells."""
    if source.op is Op.ADD and not source.args[0].axes:
        return build.add(source.args[0], build.gather(build.add(*source.args[1:]), index))
    return build.gather(source, index)


def _stacked(axis: Axis, parts: Sequence[Node]) -> Node:
    """One number that stands in many places, such as a price for each word, is a factor."""
    shared = {each for each in parts if not each.equals(0)}
    if len(shared) != 1:
        return build.stack(axis, parts)
    return build.multiply(truths((axis,), np.array([each in shared for each in parts])), *shared)


class _Rebuilder:
    """A rebuilt step is finite. It has the old value wherever that was a number in the trace."""

    def __init__(self, cells: Callable[[Node], Array]) -> None:
        self.cells = cache(cells)
        self.safe, self.log = cache(self._safe), cache(self._log)
        self.checks: dict[Node, Array] = {}  # the signs that must stay as they were

    def _check(self, old: Node) -> Array:
        if old.varies and old.op not in (Op.POSITIVE, Op.ZERO):
            self.checks[old] = np.sign(self.cells(old))
        else:
            self.safe(old)
        return self.cells(old)

    def _where(self, old: Node, fits: Array, number: Node, other: Node = ONE) -> Node:
        return build.add(_masked(_mask(old, fits), number), _masked(_mask(old, ~fits), other))

    def _positive(self, old: Node) -> Node:
        """The step's size, but 1 where that is 0, infinite or undefined."""
        cells = self._check(old)
        signs = build.subtract(_mask(old, ~(cells < 0)), _mask(old, cells < 0))
        size = build.multiply(signs, self.safe(old)) if (cells < 0).any() else self.safe(old)
        found = self._where(old, np.isfinite(cells) & (cells != 0), size)
        return build.step(Op.WEIGHT, found, detail=Sign.POSITIVE)

    def _infinities(self, old: Node, above: Array, below: Array) -> Node:
        parts = ((above, _INFINITY), (below, build.negate(_INFINITY)))
        return build.add(*(_masked(_mask(old, cells), size) for cells, size in parts))

    def _exp(self, old: Node, exponent: Node) -> Node:
        return build.step(Op.EXP, self._where(old, np.isfinite(self.cells(old)), exponent))

    def _product(self, factors: Sequence[Node]) -> Node:
        """Large exponentials are merged, since each costs as much as ten products."""
        largest = max(each.size for each in factors)
        merged = [
            each
            for each in factors
            if each.varies and each.op in (Op.EXP, Op.POWER) and each.size == largest
            if np.isfinite(self.cells(each)).all()
        ]
        parts = [build.step(Op.EXP, build.add(*map(self.log, merged)))] if merged else []
        return _multiplied([*parts, *(self.safe(e) for e in factors if e not in merged)])

    def _chosen(self, old: Node, rebuilt: Callable[[Node], Node]) -> Node:
        test, then, otherwise = old.args
        holds = self._check(test) == 1
        parts = ((_mask(test, holds), then), (_mask(test, ~holds), otherwise))
        return build.add(*(build.multiply(m, rebuilt(each)) for m, each in parts if m is not ZERO))

    def _safe(self, old: Node) -> Node:
        op, args, cells = old.op, old.args, self.cells
        if not old.varies:
            if not old.axes and cells(old) == 0:
                return ZERO
            if old.finite and not old.risk:
                return old
            own = cells(old)
            infinite = self._infinities(old, own == math.inf, own == -math.inf)
            return build.add(node(Op.FINITE, old, detail=True), infinite)
        match op:
            case Op.INPUT:
                return old
            case Op.ADD:
                return _sum(map(self.safe, args))
            case Op.MULTIPLY | Op.GUARD | Op.CONTRACT:
                for one, other in zip(args, args[::-1], strict=True) if op is Op.GUARD else ():
                    if not np.isfinite(cells(other)).all():
                        self._check(one)
                found = self._product(args)
                return total(found, old.detail) if op is Op.CONTRACT else found
            case Op.SUM:
                return total(self.safe(args[0]), old.detail)
            case Op.RECIPROCAL | Op.SHARE:
                own = cells(old)
                signs = build.add(_mask(old, own > 0), build.negate(_mask(old, own < 0)))
                return build.multiply(signs, build.step(Op.RECIPROCAL, self._positive(args[0])))
            case Op.EXP | Op.POWER:
                return self._exp(old, self.log(old))
            case Op.LOG:
                return self.log(args[0])
            case Op.POSITIVE | Op.ZERO:
                self._check(args[0])
                return _mask(old, cells(old) == 1)
            case Op.DEFINED:
                self.safe(args[0])  # for its checks
                return ONE
            case Op.WEIGHT:
                if not args[0].sign:
                    self._check(args[0])
                return self.safe(args[0])
            case Op.SELECT:
                return self._chosen(old, self.safe)
            case Op.GATHER:
                return _gathered(self.safe(args[0]), old.detail)
            case Op.STACK:
                return _stacked(old.detail, [*map(self.safe, args)])
            case Op.SEGMENTS:
                return node(
                    op, build.having(self.safe(args[0]), old.detail.entries), detail=old.detail
                )
            case Op.PRIMITIVE:
                inside = (self._where(e, ~np.isnan(cells(e)), self.safe(e)) for e in args)
                return build.step(op, *inside, detail=old.detail)
            case Op.MAX:
                whole = reduce(build.having, old.detail, self.safe(args[0]))
                return node(op, whole, detail=old.detail)
            case Op.ABS | Op.LARGER:
                return build.step(op, *map(self.safe, args))
            case Op.FINITE:
                return _masked(_mask(old, np.isfinite(cells(args[0]))), self.safe(args[0]))
            case Op.UNUSUAL:
                self.safe(args[0])
                return _mask(old, cells(old) == 1)
            case Op.CONSTANT | Op.MATCH:
                raise AssertionError("this step reads no input")
        assert_never(op)

    def _is_plain_weight(self, old: Node) -> bool:
        cells = self.cells(old)
        return not ((cells < 0) | (cells == math.inf)).any()

    def _log(self, old: Node) -> Node:
        """The logarithm, taken as far inside as it goes, so that no product underflows."""
        op, args = old.op, old.args
        if not old.varies:
            return self.safe(build.log(old))
        if op is Op.EXP:
            return self.safe(args[0])
        if op is Op.POWER:
            if (self.cells(args[0]) == 0).any():
                self._check(args[1])
            return build.multiply(self.safe(args[1]), self.log(args[0]))
        if op is Op.SELECT:
            return self._chosen(old, self.log)
        if op is Op.GATHER and (args[0].op in _IN_LOGARITHMS or args[0].size <= old.size):
            return _gathered(self.log(args[0]), old.detail)
        if op in _IN_LOGARITHMS and all(map(self._is_plain_weight, args)):
            if op in (Op.MULTIPLY, Op.GUARD, Op.WEIGHT):
                return build.add(*map(self.log, args))
            if not (self.cells(args[0]) == 0).any():
                return build.negate(self.log(args[0]))
        cells = self.cells(old)
        infinite = self._infinities(old, cells == math.inf, cells == 0)
        return build.add(build.log(self._positive(old)), infinite)


def fixed_cells(bounded: Bounded, step: Node) -> Array:
    if (found := in_plain_floats(bounded.run(step))) is None:
        raise Declined
    return found


class Line(Protocol):
    def run(self, inputs: Mapping[str, Array]) -> list[Any]: ...


class SmoothGraph:
    def __init__(
        self, root: Node, inputs: Sequence[Node], cells: Callable[[Node], Array], marks_kinks: bool
    ) -> None:
        if not np.isfinite(cells(root)) or any(e.size > LARGEST_STORED for e in in_order(root)):
            raise Declined
        fixed = partial(fixed_cells, bounded := Bounded())
        rebuilder = _Rebuilder(lambda each: cells(each) if each.varies else bounded.run(each).cells)
        value, watched = rebuilder.safe(root), dict[Node, Node]()
        while missing := [each for each in rebuilder.checks if each not in watched]:
            watched |= {each: rebuilder.safe(each) for each in missing}
        watched = {old: new for old, new in watched.items() if new.varies}
        self._checks = [_checker(rebuilder.checks[old], old, new) for old, new in watched.items()]
        self._fixed, self._roots = (
            fixed,
            [value, *watched.values(), *gradient(value, inputs, marks_kinks)],
        )
        self._forward: Line = StraightLine(self._roots[: 1 + len(watched)], fixed)
        self._both: Line = StraightLine(self._roots, fixed)

    def compile(self) -> None:
        from rsacheck.engines.graph.native.line import NativeLine

        if not isinstance(self._both, NativeLine):
            self._both = self._forward = NativeLine(self._roots, self._fixed)

    def run(self, inputs: Mapping[str, Array], with_slopes: bool) -> tuple[float, list[Any]] | None:
        with np.errstate(all="ignore"):
            value, *others = (self._both if with_slopes else self._forward).run(inputs)
            slopes = others[len(self._checks) :] if with_slopes else []
            holds = abs(value) < _LARGEST and all(map(call, self._checks, others))
            is_finite = holds and math.isfinite(sum(np.add.reduce(each, None) for each in slopes))
        return (float(value), slopes) if is_finite else None


def _checker(signs: Array, old: Node, new: Node) -> Callable[[Any], Any]:
    """Whether each cell that had a sign, or was 0, still does."""
    if (signs > 0).all():
        return (lambda x: x.min() > _SMALLEST) if new.axes else lambda x: x > _SMALLEST
    is_zero, subscript = signs == 0, spreader(new.axes, old.axes)
    signs = np.nan_to_num(signs)
    others = 1.0 - np.abs(signs)
    return lambda x: (
        (x[subscript] * signs + others).min() > _SMALLEST and not (x[subscript] * is_zero).any()
    )
