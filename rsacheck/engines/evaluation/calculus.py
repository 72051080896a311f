"""The code of `limit` and `integral`. Each runs its body in an arithmetic of its own."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from flint import arb

from rsacheck.arithmetic.interface import ZERO, Arithmetic
from rsacheck.arithmetic.precision import precision
from rsacheck.base.errors import InputError, Undecided, Undefined
from rsacheck.base.values.intervals import Interval
from rsacheck.base.values.kinds import UNKNOWN, Distribution, Record, Symbolic, Value
from rsacheck.base.values.printing import brief
from rsacheck.engines.evaluation.frames import Code, Coder, Frame, located
from rsacheck.language.functions import logic
from rsacheck.language.resolution import terms

_LENGTHS = (1, 3, 6)  # of an expansion, each tried if the last one's terms cancel
_BITS = 192


def _changed(value: Any, change: Callable[[Any], Any]) -> Any:
    """The value with each number that is neither rational nor infinite changed."""
    if isinstance(value, tuple):
        return tuple(_changed(each, change) for each in value)
    if isinstance(value, Record):
        return Record({name: _changed(each, change) for name, each in value.fields.items()})
    if isinstance(value, Distribution):
        return Distribution(value.outcomes, _changed(value.probabilities, change))
    return change(value) if isinstance(value, arb | Symbolic) else value


def _inner_engine(model: Any, numbers: Arithmetic) -> Any:
    outer = model.engine
    inner = type(outer)(outer.scenes, numbers, checks_weights=outer.checks_weights)
    inner.folds, outer.inexact = outer.folds, True
    return inner


def _run_in(
    engine: Any, body: Code, frame: Frame, settings: Any, change: Callable[[Any], Any]
) -> Value:
    model = frame[0]
    overrides = {name: _changed(each, change) for name, each in model.overrides.items()}
    engine.stack.empty_row = None
    value = body([engine.model(model.key, overrides | settings), *_changed((*frame[1:],), change)])
    if engine.stack.empty_row:
        model.engine.stack.read_empty(engine.stack.empty_row)
    if value is UNKNOWN:
        raise Undecided("the two sides could be neither told apart nor shown equal")
    return value


def _sides(model: Any, name: str, target: Any) -> list[int]:
    """From above (1) and from below (-1), but not from outside the parameter's range."""
    ranges = [Interval(0, None)] * (name == "alpha")  # type: ignore[arg-type]
    for scene in model.engine.scenes.values():
        ranges += (
            e.values
            for e in scene.spec.fit or ()
            if e.parameter == name and isinstance(e.values, Interval)
        )
    for each in ranges:
        for end, side in ((each.low, 1), (each.high, -1)):
            if end is not None and model.numbers.holds(target, end, ZERO, "where a limit is"):
                return [side]
    return [1, -1]


def limit(coder: Coder, term: terms.Limit) -> Code:
    from rsacheck.arithmetic.at_infinity import AtInfinity, OrdersUntold

    body, target_of, name = coder.compile(term.body), coder.compile(term.target), term.parameter

    def from_side(frame: Frame, target: Any, side: int) -> Value:
        model, kept = frame[0], frame[0].engine.inner_engines
        for length in _LENGTHS:
            if length not in kept:
                kept[length] = _inner_engine(model, AtInfinity(model.numbers, length))
            engine, numbers = kept[length], kept[length].numbers
            engine.folds, model.engine.inexact = model.engine.folds, True
            if type(target) is float:
                near = numbers.t if target > 0 else numbers.negate(numbers.t)
            else:
                near = numbers.add((numbers.constant(target), numbers.divide(side, numbers.t)))
            try:
                found = _run_in(engine, body, frame, {name: near}, numbers.constant)
                return _changed(found, numbers.limit)  # type: ignore[no-any-return]
            except Undecided as undecided:
                if length == _LENGTHS[-1] or isinstance(undecided, OrdersUntold):
                    raise
        raise AssertionError("the last length gives a value or raises")

    def run(frame: Frame) -> Value:
        model, found, errors = frame[0], list[Value](), list[Undefined]()
        if any(name in each.shaping for each in model.engine.scenes.values()):
            hint = f"state the claim for_all {name} in range(…, inf)"
            raise InputError(f"{name} shapes a domain, so no limit is taken in it", hint=hint)
        target = model.numbers.number(target_of(frame))
        for side in [1] if type(target) is float else _sides(model, name, target):
            try:
                found.append(from_side(frame, target, side))
            except Undefined as error:  # so that side is outside the range
                errors.append(error)
        if not found:
            raise errors[0]
        if found[1:] and not _are_alike(model, *found):
            above, below = map(brief, found)
            message = f"there is no limit: it is {below} from below, and {above} from above"
            raise Undefined(
                message,
                hint=f"from above: limit(at(…, {name}={brief(target)}+abs({name})), {name}=0)",
            )
        return found[0]

    return located(term.node, run)


def _are_alike(model: Any, one: Value, other: Value) -> bool:
    if type(one) is float or type(other) is float:
        return type(one) is type(other) and one == other
    return logic.decided(model.numbers, logic.equal(model.engine, one, other))


def integral(coder: Coder, term: terms.Integral) -> Code:
    from rsacheck.arithmetic.integration import Jets, between_balls, constant_jet

    [loop] = term.loop.loops
    ends_of, slot = coder.compile(loop.items), coder.slot(loop.variables[0])
    body = coder.compile(term.loop.element)

    def run(frame: Frame) -> Value:
        model = frame[0]
        if not model.numbers.takes_balls or model.engine.measured:
            raise Undecided("an integral is known only by its digits, at one setting")
        ends = [*map(model.numbers.number, ends_of(frame))]  # type: ignore[arg-type]
        if float in map(type, ends):
            raise Undefined("the ends of an integral must be finite")
        engine, jets = _inner_engine(model, Jets(_BITS)), dict[int, Any]()

        def as_jet(ball: Any) -> Any:
            return jets.setdefault(id(ball), constant_jet(ball))

        def integrand(x: Any) -> Value:
            def with_x(inner: Frame) -> Value:
                inner[slot] = x
                return body(inner)

            return _run_in(engine, with_x, frame, {}, as_jet)

        with precision(_BITS):
            return model.numbers.enclosed(between_balls(engine.numbers, integrand, *ends))  # type: ignore[no-any-return]

    return located(term.node, run)
