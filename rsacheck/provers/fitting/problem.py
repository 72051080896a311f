"""An expression as a function of a scene's free parameters."""

from __future__ import annotations

import itertools
import math
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from flint import arb, fmpq

from rsacheck.arithmetic.precision import precision
from rsacheck.base.caching import cached_property
from rsacheck.base.errors import DECLINED, InputError, Undecided, Undefined
from rsacheck.base.values.identity import unmarked
from rsacheck.base.values.intervals import Interval
from rsacheck.base.values.kinds import (
    NUMBER,
    RATIONAL,
    Number,
    Value,
    as_member,
    is_exact,
    is_truth_value,
)
from rsacheck.base.values.printing import brief, describe
from rsacheck.engines.boxes.outline import ONE, Outline
from rsacheck.engines.boxes.pieces import LARGEST_END, Piece, Sides, ends_of
from rsacheck.engines.boxes.tape import Tape
from rsacheck.engines.evaluation.model import Model
from rsacheck.engines.graph import building as build
from rsacheck.engines.graph.nodes import Op, node
from rsacheck.engines.lowering.columns import as_node, single
from rsacheck.engines.lowering.expressions import lower
from rsacheck.engines.lowering.places import Lowering
from rsacheck.engines.lowering.programs import checked_totals
from rsacheck.language.functions.arguments import as_list
from rsacheck.language.model.findings import Range
from rsacheck.language.model.scenes import Free, Settings
from rsacheck.language.resolution import dependencies
from rsacheck.language.resolution.terms import Best, Term, Variable
from rsacheck.provers.proving.ladder import Ladder, Rung, read
from rsacheck.provers.proving.piece_cache import PieceCache
from rsacheck.provers.proving.ranges import checked_box

MOST_CASES = 2_000
_BITS = 192
_SHARP_ENOUGH = 2.0**-24


class Point(NamedTuple):
    case: int  # which values the parameters with lists have
    numbers: tuple[fmpq, ...]  # of those with ranges


class Problem:
    def __init__(
        self,
        ladder: Ladder,
        best: Best,
        settings: Settings,
        bindings: Mapping[Variable, Value] | None = None,
    ) -> None:
        self.ladder = Ladder(ladder.scenes, ladder.claims)  # a claim may be under way in the other
        self.term, self.settings, self.bindings = best.body, settings, bindings or {}
        self.key = next(key for key, each in ladder.scenes.items() if each.program is best.scene)
        self.scene = ladder.scenes[self.key]
        self.free: Sequence[Free] = self.scene.spec.fit or ()
        if dependencies.reaches_neural_model([self.term]):
            hint = "save its numbers in a table, with rsacheck surprisal, and read that"
            raise InputError("a fit cannot read a neural model", self.term.node, hint)
        ranges = [
            Range(each.parameter, each.values, each.written)
            for each in self.free
            if isinstance(each.values, Interval)
        ]
        for each in ranges:
            if max(map(abs, ends_of(each.interval))) > LARGEST_END:
                raise InputError("the end of a fit's range is past the limit of 1e15", each.written)
        checked_box(Ladder({self.key: self.scene}), ranges, {}, "give it a list of values")
        self.names = tuple(each.parameter for each in ranges)
        self.sides: Sides = tuple(each.interval for each in ranges)
        self.cases = self._cases([each for each in self.free if each.parameter not in self.names])
        self._pieces = PieceCache(self.names)
        self.checked_tapes: dict[Hashable, Tape | None] = {}

    def _cases(self, listed: Sequence[Free]) -> list[Settings]:
        lists = [self._listed(each) for each in listed]
        if math.prod(map(len, lists)) > MOST_CASES:
            message = f"the lists of this fit are past the limit of {MOST_CASES:,} combinations"
            raise InputError(
                message, listed[-1].written, "give a parameter a range, or fewer values"
            )
        names = [each.parameter for each in listed]
        return [dict(zip(names, values, strict=True)) for values in itertools.product(*lists)]

    def _listed(self, free: Free) -> Sequence[Value]:
        assert not isinstance(free.values, Interval)
        term = self.scene.program.body(free.values).term
        for other in self.free:
            if dependencies.depends_on([term], other.parameter):
                raise InputError(
                    f"this list depends on {other.parameter}, which is fitted", term.node
                )
        code = self.ladder.claims.code(term)
        try:
            items = as_list(self.ladder.climb(lambda m: read(code, term.node, m), self.settings))
            if not items or not all(map(is_exact, items)):
                raise InputError("a fit's list needs some values, and they must be exact")
            if free.parameter == "alpha" and not all(isinstance(x, RATIONAL) for x in items):
                raise InputError("alpha must be a number")
            if len({(is_truth_value(x), unmarked(as_member(x))) for x in items}) < len(items):
                raise InputError(f"a value is repeated in {brief(items)}")
        except InputError as error:
            raise error.at(term.node) from None
        return [*map(as_member, items)]

    def values_at(self, point: Point) -> Settings:
        """The free parameters' values at a point, in the order of `fit`."""
        found = self.cases[point.case] | dict(zip(self.names, point.numbers, strict=True))
        return {each.parameter: as_member(found[each.parameter]) for each in self.free}

    @cached_property
    def _lowering(self) -> Lowering:
        return Lowering(self.ladder.engine(Rung.TABLES), lower)

    def _outline(self, case: int) -> tuple[Outline, tuple[int, int]]:
        lowering = self._lowering
        model = lowering.engine.unchecked_model(self.key, self.settings | self.cases[case])
        inputs = {name: node(Op.INPUT, detail=(name, ())) for name in self.names}
        place, outline = lowering.place(model, inputs), Outline(lowering.runner)
        bindings = {variable: single(value) for variable, value in self.bindings.items()}
        root, sound = outline.place_of(as_node(place.inside(bindings).lower(self.term))), ONE
        with suppress(*DECLINED):  # a point is checked by the plain evaluator anyway
            sound = outline.place_of(build.add(*checked_totals(model, place)))
        return outline, (root, sound)

    def piece(self, case: int, sides: Sides) -> Piece | None:
        """The expression over one box, or None if it cannot be put on a tape."""
        with precision(_BITS):
            return self._pieces.get(case, sides, partial(self._outline, case))

    def value(self, point: Point) -> Number:
        """The plain evaluator's value at a point: a rational, an infinity or a narrow ball."""
        code = self.ladder.claims.code(self.term, *self.bindings)

        def task(model: Model) -> Number:
            model.peers[self.scene.program]  # which checks its weights, though none be read
            value = read(code, self.term.node, model, [*self.bindings.values()])
            if not isinstance(value, NUMBER):
                raise InputError(
                    f"a fit needs a number, but this is {describe(value)}", self.term.node
                )
            if isinstance(value, (*RATIONAL, float)):
                return +value
            ball: arb = model.numbers.enclosure(value)
            if not ball.rad() <= _SHARP_ENOUGH * (1 + abs(ball.mid())):
                raise Undecided("the value at the best point could not be bounded")
            return ball

        return self.ladder_at(self.values_at(point)).climb(task, self.settings)

    def float_at(self, point: Point) -> float:
        """The value at a point as a float, or NaN if it is undefined or undecided."""
        with suppress(Undefined, Undecided):
            return float(self.value(point))  # type: ignore[arg-type]
        return math.nan

    def ladder_at(self, values: Settings) -> Ladder:
        """A ladder with these defaults in the fitted scene. Settings would reach other scenes."""
        scenes = {**self.ladder.scenes, self.key: self.scene.with_defaults(values)}
        return Ladder(scenes, self.ladder.claims)


def as_float(ladder: Ladder, term: Term, settings: Settings) -> float:
    """A term's value as a float, for display. No verdict rests on it."""
    code = ladder.claims.code(term)
    return ladder.climb(
        lambda model: float(model.numbers.enclosure(read(code, term.node, model))), settings
    )
