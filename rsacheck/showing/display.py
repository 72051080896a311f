"""Values as people read them: `4/7 (0.571)`. No verdict rests on anything here."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import pairwise

from flint import arb, fmpq

from rsacheck.errors import LimitReached, Undecided
from rsacheck.evaluation.model import Model
from rsacheck.limits import clock
from rsacheck.model.scenes import Settings
from rsacheck.numbers.arithmetic import ZERO, Arithmetic
from rsacheck.numbers.precision import precision
from rsacheck.proving.ladder import Ladder, Rung, read
from rsacheck.results import Shown
from rsacheck.syntax.tree import Node
from rsacheck.values import (
    RATIONAL,
    UNKNOWN,
    Distribution,
    Record,
    Value,
    abridged,
    ball_text,
    check_written_size,
    source_text,
)

_EXACT_BITS = 700  # about 200 digits
_INLINE_BITS = 27
_MOST_DIGITS = 50
_POLISH_SECONDS = {True: 5, False: 1}  # by whether it is to be thorough


def evaluate(
    ladder: Ladder,
    node: Node,
    settings: Settings,
    bindings: Mapping[str, Value] | None = None,
    thorough: bool = False,
) -> Value:
    """A value with rationals where they can be shown to be rational, and narrow balls elsewhere.

    Normal forms are tried if a ball holds a suspiciously simple fraction, or if `thorough`.
    """
    variables, arguments = tuple(bindings or ()), tuple((bindings or {}).values())
    compiled = ladder.scope.expression(node, variables)
    rough: list[Value] = []
    suspects: list[bool] = []

    def task(model: Model) -> Value:
        suspects.clear()
        value = settled(model.numbers, read(compiled, node, model, arguments), suspects)
        check_written_size(_characters_in(value))
        # Numbers for a report are not worth a slower computation than the verdict took.
        if model.engine.measured or (model.engine.used_tables and not thorough):
            suspects.clear()
        elif not _is_sharp(value):
            rough.append(value)
            raise Undecided("its enclosure stays wide")
        return value

    try:
        value = ladder.climb(task, settings)
    except Undecided:
        if not rough:
            raise
        if isinstance(rough[-1], arb) and not rough[-1].is_finite():
            raise Undecided("this number is too large or too uncertain to write down") from None
        return rough[-1]
    attempts = [(Rung.BALLS,)] if thorough and ladder.used_tables else []
    attempts += [(Rung.FORMS,), (Rung.FINE_BALLS,)] if thorough else [(Rung.FORMS,)]
    for rungs in attempts:
        if any(suspects) or (thorough and suspects):
            with suppress(Undecided, LimitReached), clock.running(_POLISH_SECONDS[thorough]):
                value = ladder.climb(task, settings, rungs)
    return value


def settled(numbers: Arithmetic, value: Value, suspects: list[bool]) -> Value:
    if isinstance(value, tuple):
        return tuple(settled(numbers, item, suspects) for item in value)
    if isinstance(value, Record):
        return Record({k: settled(numbers, item, suspects) for k, item in value.fields.items()})
    if isinstance(value, Distribution):
        return Distribution(value.outcomes, settled(numbers, value.probabilities, suspects))
    if value is UNKNOWN:
        raise Undecided("the two sides could be neither told apart nor shown equal")
    if type(value) is not numbers.real_type:
        return value
    ball = numbers.enclosure(value)
    guess = _simple_fraction(ball)
    if guess is not None and numbers.compare(value, guess, ZERO) is True:
        return guess
    suspects.append(guess is not None)
    return ball


def _characters_in(value: Value) -> int:
    if isinstance(value, tuple):
        return sum(map(_characters_in, value))
    if isinstance(value, Record):
        return sum(map(_characters_in, value.fields.values()))
    return len(value) if isinstance(value, str) else 0


def _is_sharp(value: Value) -> bool:
    if isinstance(value, Distribution):
        return _is_sharp(value.probabilities)
    if isinstance(value, tuple):
        return all(map(_is_sharp, value))
    return not isinstance(value, arb) or value.rel_accuracy_bits() >= 30


def _simple_fraction(ball: arb) -> fmpq | None:
    """A fraction in the ball that is too simple to be there by chance."""
    if ball.contains(0):
        return fmpq(0)
    if not 1e-30 < abs(ball.mid()) < 1e30:
        return None
    from fractions import Fraction

    middle = ball.mid().fmpq()
    bound = 2 ** max(0, min(200, ball.rel_accuracy_bits() // 2 - 8))
    scaled = max(1, bound // max(1, math.isqrt(abs(int(middle.floor())))))
    near = Fraction(int(middle.p), int(middle.q)).limit_denominator(scaled)
    guess = fmpq(near.numerator, near.denominator)
    return guess if ball.overlaps(arb(guess)) else None


def is_number(value: Value) -> bool:
    return isinstance(value, arb | float) or (
        isinstance(value, RATIONAL) and type(value) is not bool
    )


def decimal(number: Value, digits: int = 3) -> str:
    """Rounded to that many significant digits, or to a whole number if that takes more."""
    if isinstance(number, float):
        return source_text(number)
    with precision(256):
        ball = arb(number)
        if not ball.is_finite():
            return "?"
        if ball.contains(0) and not ball.is_zero():
            return f"0 ± {ball_text(ball.abs_upper(), 1)}"
        if 1 <= abs(ball.mid()) < 1e9:
            digits = max(digits, len(str(int(abs(float(ball))))) + (digits > 3 or abs(ball) > 10))
        return abridged(ball_text(ball.mid(), digits).rstrip("."), 70)


def nearest_float(number: Value) -> float:
    with precision(256):
        middle = arb(number).mid()
    if not middle.is_finite() or middle.is_zero() or not 1e-300 < abs(middle) < 1e300:
        return float(middle)
    exact = middle.fmpq() if isinstance(number, arb | float) else fmpq(number)
    return int(exact.p) / int(exact.q)


def show(value: Value, digits: int = 3) -> Shown:
    if isinstance(value, Distribution):
        pairs = list(zip(value.outcomes, value.probabilities, strict=True))
        inner = ", ".join(f"{source_text(o)}: {show(p, digits).text}" for o, p in pairs[:12])
        return Shown(f"{{{inner}{', …' if len(pairs) > 12 else ''}}}")
    if not is_number(value):
        return Shown(abridged(source_text(value), 200))
    approx = nearest_float(value)
    finite = approx if math.isfinite(approx) else None
    if not isinstance(value, RATIONAL):
        text = decimal(value, digits)
        return Shown(text if isinstance(value, float) or "±" in text else f"≈{text}", None, finite)
    exact = fmpq(value)
    written = str(exact) if exact.height_bits() <= _EXACT_BITS else None
    if exact.q == 1 and exact.height_bits() <= 64:
        return Shown(str(exact), written, finite)
    if exact.height_bits() <= _INLINE_BITS:
        rounded = decimal(exact, digits)
        if "e" not in rounded and "." in rounded and (exact * 10**digits).q == 1:
            rounded = rounded.rstrip("0")
        return Shown(f"{exact} ({rounded})", written, finite)
    return Shown(f"≈{decimal(exact, digits)}", written, finite)


def digits_to_tell_apart(values: Sequence[Value]) -> int:
    """Enough digits that neighbours which differ are seen to differ."""
    digits = 3
    for left, right in pairwise(values):
        if all(is_number(x) and not isinstance(x, float) for x in (left, right)):
            with precision(256):
                if arb(left).overlaps(arb(right)):
                    continue
            while digits < _MOST_DIGITS and decimal(left, digits) == decimal(right, digits):
                digits += 1
    return digits
