"""An expression as a function of a scene's free parameters."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from flint import arb, fmpq

from rsacheck.arithmetic.precision import precision
from rsacheck.base.caching import cached_property
from rsacheck.base.errors import DECLINED, InputError, Undecided, Undefined
from rsacheck.base.values.kinds import (
    NUMBER,
    RATIONAL,
    Number,
    Value,
)
from rsacheck.base.values.printing import describe
from rsacheck.engines.boxes.outline import ONE, Outline
from rsacheck.engines.boxes.pieces import Piece, Sides
from rsacheck.engines.evaluation.model import Model
from rsacheck.engines.graph import building as build
from rsacheck.engines.graph.axes import Axis
from rsacheck.engines.graph.nodes import Node, Op, node
from rsacheck.engines.lowering.columns import Lowered, as_node, single
from rsacheck.engines.lowering.expressions import lower
from rsacheck.engines.lowering.places import Lowering, Place
from rsacheck.engines.lowering.programs import checked_totals
from rsacheck.language.model.scenes import Free, Settings
from rsacheck.language.resolution import dependencies
from rsacheck.language.resolution.terms import FitSummary, Term, Variable
from rsacheck.language.syntax.tree import Syntax
from rsacheck.provers.fitting.space import Space, Transform, in_a_box
from rsacheck.provers.proving.ladder import Ladder, Rung, read
from rsacheck.provers.proving.piece_cache import PieceCache

MOST_CASES = 2_000
_BITS = 192
_SHARP_ENOUGH = 2.0**-24


class Point(NamedTuple):
    case: int  # which values the parameters with lists have
    numbers: tuple[fmpq, ...]  # the coordinates of the others


class Problem:
    def __init__(
        self,
        ladder: Ladder,
        best: FitSummary,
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
        self.space = Space(self.ladder, self.key, settings)
        self.names, self.sides = self.space.names, self.space.sides
        self.ladder_at = self.space.ladder_at
        self.cases = self._cases([each for each in self.free if isinstance(each.values, Syntax)])
        self._pieces = PieceCache(self.names)
        self.evaluators: dict[Hashable, Any] = {}
        self.progress: Callable[[str], None] = lambda doing: None

    def _cases(self, listed: Sequence[Free]) -> list[Settings]:
        lists = [
            self.space.listed(each.values) for each in listed if isinstance(each.values, Syntax)
        ]
        if math.prod(map(len, lists)) > MOST_CASES:
            message = f"the lists of this fit are past the limit of {MOST_CASES:,} combinations"
            raise InputError(
                message, listed[-1].written, "give a parameter a range, or fewer values"
            )
        for each, values in zip(listed, lists, strict=True):
            if each.parameter == "alpha" and not all(isinstance(x, RATIONAL) for x in values):
                raise InputError("alpha must be a number", each.written)
        names = [each.parameter for each in listed]
        return [dict(zip(names, values, strict=True)) for values in itertools.product(*lists)]

    def why_no_maximum(self) -> InputError | None:
        for block in self.space.blocks:
            believed = dependencies.parameters_read(each.term for each in block.arguments)
            if others := believed & self.space.fitted:
                message = f"the prior of {block.name} reads {min(others)}, so no point is best"
                return InputError(
                    message, block.free.written, "use the posterior, or give it a range alone"
                )
            if not block.is_bounded:
                hint = f"give it a range too, as in 0 <= {block.name} <= 20, or use the posterior"
                return InputError(
                    f"{block.name} is unbounded, so there may be no best point",
                    block.free.written,
                    hint,
                )
        return None

    def forget(self) -> None:
        """Frees the memory of all that has been built."""
        self._pieces, self.evaluators = PieceCache(self.names), {}
        self.ladder.engines.clear()
        vars(self).pop("_lowering", None)

    def values_at(self, point: Point) -> Settings:
        """The free parameters' values at a point, in the order of `fit`."""
        return self.space.values(point.numbers, self.cases[point.case])

    @cached_property
    def _lowering(self) -> Lowering:
        return Lowering(self.ladder.engine(Rung.TABLES), lower)

    def place(self, case: int, points: Axis | None = None) -> Place:
        """Where to lower terms in one case of the lists, perhaps at many points."""
        model = self._lowering.engine.unchecked_model(self.key, self.settings | self.cases[case])
        return self._lowering.place(
            model, {"": node(Op.INPUT, detail=("", (points,)))} if points else {}
        )

    def lowered(self, place: Place, term: Term | None = None) -> Lowered:
        bindings = {variable: single(value) for variable, value in self.bindings.items()}
        return place.inside(bindings).lower(term or self.term)

    def graph(
        self, case: int, coordinates: Sequence[Node], transform: Transform = in_a_box
    ) -> tuple[Node, list[Node], list[Node]]:
        """The expression, each block's number, and totals without which the model is undefined."""
        with precision(_BITS):
            place, extras = self.space.lowered(self.place(case), coordinates, transform)
            root, totals = as_node(self.lowered(place)), []
            with suppress(*DECLINED):  # a point is checked by the plain evaluator anyway
                totals = checked_totals(place.model, place)
        return root, extras, totals

    def _outline(self, case: int) -> tuple[Outline, tuple[int, int]]:
        inputs = self.space.parts([node(Op.INPUT, detail=(name, ())) for name in self.names])
        coordinates = [
            build.stack(block.coordinate_axis, own)
            for block, own in zip(self.space.blocks, inputs, strict=True)
        ]
        root, widths, totals = self.graph(case, coordinates)
        outline = Outline(self._lowering.runner)
        root = build.multiply(root, *map(build.defined, widths))
        value, sound = outline.place_of(root), ONE
        with suppress(*DECLINED):
            sound = outline.place_of(build.add(*totals))
        return outline, (value, sound)

    def piece(self, case: int, sides: Sides) -> Piece | None:
        """The expression over one box, or None if it cannot be put on a tape."""
        with precision(_BITS):
            return self._pieces.get(case, sides, partial(self._outline, case))

    def value(self, point: Point) -> Number:
        """The plain evaluator's value at a point: a rational, an infinity or a narrow ball."""
        return self.value_with(self.values_at(point))

    def value_with(self, values: Settings) -> Number:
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

        return self.ladder_at(values).climb(task, self.settings)

    def refuse_mistakes(self, case: int) -> None:
        """Lets the plain evaluator report what the graph would take for an undefined number."""
        with suppress(Undecided):
            errors = []
            for share in (fmpq(1, 2), fmpq(1, 7), fmpq(6, 7)):
                try:
                    self.value(Point(case, tuple(side.at(share) for side in self.sides)))
                    return
                except Undefined as error:
                    errors.append(error)
            if len(set(map(str, errors))) == 1:
                raise errors[0]

    def float_at(self, point: Point) -> float:
        """The value at a point as a float, or NaN if it is undefined or undecided."""
        with suppress(Undefined, Undecided):
            return float(self.value(point))  # type: ignore[arg-type]
        return math.nan


def as_float(ladder: Ladder, term: Term, settings: Settings) -> float:
    """A term's value as a float, for display. No verdict rests on it."""
    code = ladder.claims.code(term)
    return ladder.climb(
        lambda model: float(model.numbers.enclosure(read(code, term.node, model))), settings
    )
