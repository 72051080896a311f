"""What a small change to one number or truth value is."""

from __future__ import annotations

from flint import fmpq

from rsacheck.base.values.kinds import RATIONAL, Rational, Value, is_truth_value
from rsacheck.base.values.printing import rational_text


def _spelt(like: str, *numbers: Rational) -> list[str]:
    return [str(fmpq(each)) if "/" in like else rational_text(each) for each in numbers]


def scaled(value: Value, written: str = "") -> list[str]:
    """About twice and half as much. A share stays a share, and a count stays whole."""
    if not isinstance(value, RATIONAL):
        return []
    if is_truth_value(value):
        return ["false" if value else "true"]
    number = fmpq(value)
    if not number:
        return ["1"]
    if 0 < number < 1:
        return _spelt(written, min(2 * number, (1 + number) / 2), number / 2)
    if number.q == 1 and number > 1:
        return _spelt(written, 2 * number, int(number.p) // 2)
    return _spelt(written, 2 * number, number / 2)


def degree(value: Value, written: str = "") -> list[str]:
    """Changes a degree of 1, which means true, to 0. Any other degree is scaled."""
    is_one = isinstance(value, RATIONAL) and not is_truth_value(value) and fmpq(value) == 1
    return ["0"] if is_one else scaled(value, written)


def stepped(value: Value, written: str = "") -> list[str]:
    """Moves a whole number, such as a bound or a position, by one. Any other value is scaled."""
    if type(value) is not int:
        return scaled(value, written)
    return [str(each) for each in (value + 1, value - 1) if each >= 0]
