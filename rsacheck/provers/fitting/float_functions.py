"""`Scene.function`: an expression as a quick function of floats. It proves nothing."""

from __future__ import annotations

import math
import threading
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
from flint import arb, fmpq

from rsacheck.arithmetic.precision import precision
from rsacheck.base.errors import DECLINED, InputError, SlowWay, Undecided, Undefined
from rsacheck.base.running.clock import clock
from rsacheck.base.values.intervals import Interval
from rsacheck.base.values.kinds import NUMBER, as_member
from rsacheck.base.values.printing import abridged, describe
from rsacheck.engines.evaluation.model import Model
from rsacheck.engines.graph.axes import Array, shape_of, spreader, union
from rsacheck.engines.graph.pointwise import SmoothProgram
from rsacheck.engines.lowering.programs import graph_of, program
from rsacheck.language.model.scenes import Settings
from rsacheck.language.resolution.terms import Term
from rsacheck.provers.proving.ladder import Ladder, Rung, read

_Run: TypeAlias = Callable[[Sequence[Array]], Array]

_MOST_POINTS_AT_ONCE = 256
_STEP = fmpq(1, 2**60)  # of a difference quotient, in balls of 192 bits


def where_in_file(term: Term) -> str:
    span = term.node.span()
    return f"{span.file}:{span.line}: {abridged(' '.join(term.node.text.split()))}"


def warn_of_slow_way(term: Term, work: str) -> None:
    what = where_in_file(term)
    message = f"{what} cannot be computed in arrays here, so {work} goes a far slower way"
    warnings.warn(message, SlowWay, stacklevel=1)


class FloatFunction:
    """Call it with a number or an array for each parameter. It is NaN where it is undefined."""

    remake: Callable[[], FloatFunction]  # set by whoever hands it to a user

    def __init__(
        self,
        ladder: Ladder,
        term: Term,
        names: Sequence[str],
        settings: Settings,
        is_checked: bool = True,
    ) -> None:
        self.parameters = tuple(names)
        self._ladder, self._term, self._settings = (
            Ladder(ladder.scenes, ladder.claims),
            term,
            settings,
        )
        # Any value serves for one that only `fit` names: the arguments take its place.
        unset = {
            n: e.values
            for s in ladder.scenes.values()
            for e in s.spec.fit or ()
            if (n := e.parameter) in s.spec.unset
        }
        stand_ins = {
            n: e.at(fmpq(1, 2)) if isinstance(e, Interval) else 0
            for n, e in unset.items()
            if n in names
        }
        self._settings = {name: as_member(each) for name, each in stand_ins.items()} | settings
        self._runs: dict[tuple[int | None, bool], _Run | None] = {}
        self._in_use = threading.Lock()
        if self._run(None, False) is None and is_checked:  # so that a mistake in it shows at once
            with clock.running(), suppress(Undefined):
                self._plainly(self._settings)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.remake, ()

    def __repr__(self) -> str:
        return f"<function {self._term.node.text} of {', '.join(self.parameters)}>"

    def __call__(self, *values: Any, **named: Any) -> Any:
        result = self._at(self._arguments(values, named), False)
        return result if result.ndim else float(result)

    def gradient(self, *values: Any, **named: Any) -> Array:
        """The derivative by each parameter, along the first axis."""
        return self._at(self._arguments(values, named), True)

    def _arguments(self, values: Sequence[Any], named: dict[str, Any]) -> list[Array]:
        rest = self.parameters[len(values) :]
        if len(values) > len(self.parameters) or ((rest or named) and named.keys() != {*rest}):
            raise TypeError(f"this function takes a value for each of {', '.join(self.parameters)}")
        return [np.asarray(each, float) for each in (*values, *map(named.__getitem__, rest))]

    def _at(self, arguments: list[Array], is_gradient: bool) -> Array:
        if not any(each.ndim for each in arguments):
            return self._in_lot(arguments, None, is_gradient)
        columns = np.broadcast_arrays(*arguments)
        shape, count = columns[0].shape, columns[0].size
        lot = min(_MOST_POINTS_AT_ONCE, 4 ** math.ceil(math.log(max(count, 2), 4)))
        rows = [np.resize(each, (-(-count // lot), lot)) for each in columns]
        lots = [self._in_lot(list(each), lot, is_gradient) for each in zip(*rows, strict=True)]
        first = (len(self.parameters),) * is_gradient
        return np.concatenate([np.empty((*first, 0)), *lots], -1)[..., :count].reshape(
            first + shape
        )

    def _in_lot(self, arguments: list[Array], points: int | None, is_gradient: bool) -> Array:
        key = points, is_gradient
        run = self._runs[key] if key in self._runs else self._run(*key)
        result = None
        if run is not None:
            with suppress(Undecided):
                result = run(arguments)
        if result is None:
            result = np.full((len(arguments),) * is_gradient + arguments[0].shape, np.nan)
        if not result.ndim:
            return result if result == result else self._slowly([*map(float, arguments)], False)
        # The graph may give up where the value is defined, and the plain evaluator never does.
        unknown = np.isnan(result)
        for place in (
            np.argwhere(unknown.any(0) if is_gradient else unknown) if unknown.any() else ()
        ):
            result[(..., *place)] = self._slowly(
                [float(a[(*place,)]) for a in arguments], is_gradient
            )
        return result

    def _run(self, points: int | None, is_gradient: bool) -> _Run | None:
        with self._in_use, clock.running():
            engine = self._ladder.engine(Rung.TABLES)
            with precision(engine.numbers.precision):
                model = engine.model(self._ladder.scope.home, self._settings)
                try:
                    run = self._compiled(model, points, is_gradient)
                except DECLINED as declined:
                    if not self._runs:
                        warn_of_slow_way(
                            getattr(declined, "term", None) or self._term, "this function"
                        )
                    run = None
        self._runs[points, is_gradient] = run
        return run

    def _compiled(self, model: Model, points: int | None, is_gradient: bool) -> _Run:
        names = self.parameters
        if points is None:
            smooth = SmoothProgram(*graph_of(model, self._term, names, ()))

            def at_a_point(arguments: Sequence[Array]) -> Array:
                value, slopes = smooth.run(dict(zip(names, arguments, strict=True)), is_gradient)
                return np.array(slopes).ravel() if is_gradient else np.asarray(value)

            return at_a_point
        compiled, axes = program(model, self._term, names, points, is_gradient)
        space = union(axes)
        subscript, order = spreader(compiled.root.axes, space), [*map(space.index, axes)]

        def run(arguments: Sequence[Array]) -> Array:
            cells = compiled.run(dict(zip(names, arguments, strict=True)))
            return np.array(np.broadcast_to(cells[subscript], shape_of(space)).transpose(order))

        return run

    def _slowly(self, point: list[float], is_gradient: bool) -> Array:
        with self._in_use, clock.running(), precision(192), suppress(Undefined, Undecided):
            if all(map(math.isfinite, point)):
                exact = [fmpq(*each.as_integer_ratio()) for each in point]
                found = self._slopes(exact) if is_gradient else self._shifted(exact, 0, 0)
                return np.array(found, float)
        return np.full((len(point),) * is_gradient, np.nan)

    def _slopes(self, point: list[fmpq]) -> list[arb]:
        """Difference quotients, taken to the right unless the expression is undefined there."""
        here, slopes = self._shifted(point, 0, 0), []
        for place in range(len(point)):
            try:
                slopes.append((self._shifted(point, place, 1) - here) / _STEP)
            except Undefined:
                slopes.append((here - self._shifted(point, place, -1)) / _STEP)
        return slopes

    def _shifted(self, point: list[fmpq], place: int, direction: int) -> arb:
        moved = (as_member(x + _STEP * direction * (i == place)) for i, x in enumerate(point))
        return self._plainly(self._settings | dict(zip(self.parameters, moved, strict=True)))

    def _plainly(self, settings: Settings) -> arb:
        compiled = self._ladder.claims.code(self._term)

        def task(model: Model) -> arb:
            value = read(compiled, self._term.node, model)
            if not isinstance(value, NUMBER):
                message = f"a function must give a number, but this is {describe(value)}"
                raise InputError(message, self._term.node)
            return model.numbers.enclosure(value)

        # Arrays have too few digits for a difference quotient.
        rungs = tuple(rung for rung in Rung if rung is not Rung.TABLES)
        return Ladder(self._ladder.scenes, self._ladder.claims).climb(task, settings, rungs)
