"""Values as people read them: `4/7 (0.571)`. No verdict rests on anything here."""

from __future__ import annotations

import math
import sys
from collections.abc import Sequence
from itertools import pairwise
from typing import TypeGuard

from flint import arb, fmpq

from rsacheck.arithmetic.precision import precision
from rsacheck.base.values.kinds import RATIONAL, Distribution, Rational, Value, is_truth_value
from rsacheck.base.values.printing import abridged, ball_text, source_text
from rsacheck.provers.results import Shown

_EXACT_BITS = 700  # about 200 digits
_INLINE_BITS = 27
_MOST_DIGITS = 50
_FLOAT_DIGITS = 17


def is_number(value: Value) -> TypeGuard[Rational | arb | float]:
    return isinstance(value, (*RATIONAL, arb, float)) and not is_truth_value(value)


def bits_for(digits: int) -> int:
    return math.ceil(digits * math.log2(10)) + 2


def _digits_known(ball: arb) -> int:
    """How many of its midpoint's digits are right, to within half a unit of the last."""
    return int((min(ball.rel_accuracy_bits(), 10**6) - 1) / math.log2(10))


def decimal(number: Rational | arb | float, digits: int = 3) -> str:
    """Rounded to that many significant digits, or to a whole number if that takes more.

    A ball gives no more digits than it knows.
    """
    if isinstance(number, float):
        return source_text(number)
    with precision(max(256, bits_for(digits) + 8)):
        ball = arb(number)
        if not ball.is_finite():
            return "?"
        if ball.contains(0) and not ball.is_zero():
            return f"0 ± {ball_text(ball.abs_upper() * 2, 1)}"
        if _digits_known(ball) < 1:
            return f"{ball_text(ball.mid(), 2)} ± {ball_text(ball.rad() * 2, 1)}"
        if 1 <= abs(ball.mid()) < 1e9:
            digits = max(digits, len(str(int(abs(float(ball))))) + (digits > 3 or abs(ball) > 10))
        return abridged(ball_text(ball.mid(), min(digits, _digits_known(ball))).rstrip("."), 70)


def nearest_float(number: Value) -> float | None:
    """The nearest float, or None if the number is too large, too small or too uncertain."""
    if not is_number(number) or isinstance(number, float):
        return None
    with precision(256):
        ball = arb(number)
        if ball.is_zero():
            return 0.0
        if _digits_known(ball) < 2 or not sys.float_info.min < abs(ball) < sys.float_info.max:
            return None
        if isinstance(number, arb) and _digits_known(ball) < _FLOAT_DIGITS:
            return float(ball_text(ball.mid(), _digits_known(ball)))
        exact = ball.mid().fmpq() if isinstance(number, arb) else fmpq(number)
    return int(exact.p) / int(exact.q)


def show(value: Value, digits: int = 3) -> Shown:
    if isinstance(value, Distribution):
        pairs = list(zip(value.outcomes, value.probabilities, strict=True))
        inner = ", ".join(f"{source_text(o)}: {show(p, digits).text}" for o, p in pairs[:12])
        return Shown(f"{{{inner}{', …' if len(pairs) > 12 else ''}}}")
    if not is_number(value):
        with precision(256):
            return Shown(abridged(source_text(value), 200))
    finite = nearest_float(value)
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
        if is_number(left) and is_number(right) and float not in (type(left), type(right)):
            with precision(256):
                if arb(left).overlaps(arb(right)):
                    continue
            while digits < _MOST_DIGITS and decimal(left, digits) == decimal(right, digits):
                digits += 1
    return digits
