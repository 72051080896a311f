"""A value as text: its one spelling, and how a message shows it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Final, assert_never

from flint import arb, fmpq

from rsacheck.base.errors import InputError
from rsacheck.base.values.kinds import (
    RATIONAL,
    TEXT,
    Distribution,
    Rational,
    Record,
    Symbolic,
    Text,
    Unknown,
    Value,
    Word,
    is_truth_value,
)
from rsacheck.limits import limits, past_limit


def rational_text(number: Rational) -> str:
    """A whole number, a decimal if one is exact, or else a fraction."""
    exact = fmpq(number)
    places = exact.q.bit_length()
    if exact.q == 1 or places > 200 or 10**places % exact.q != 0:
        return str(exact)
    digits = str(abs(exact.p) * 10**places // exact.q).rjust(places + 1, "0")
    return f"{'-' if exact < 0 else ''}{digits[:-places]}.{digits[-places:].rstrip('0')}"


def text_of(value: Value) -> str:
    """The one spelling of a word or text."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, RATIONAL):
        return value.text if isinstance(value, Word) else rational_text(value)
    raise InputError(f"expected text, but got {describe(value)}")


def field_name(key: Value) -> str:
    """The field under which a record holds the value for this key, as in `share[2]`."""
    return str(text_of(key)) if isinstance(key, TEXT) else source_text(key)


def as_text(value: Value) -> Text:
    if not isinstance(value, TEXT):
        raise InputError(f"expected text, but got {describe(value)}")
    return value


def spelling_of(value: Value) -> str:
    """Text as it was written: to a language model, "1.50" is not "1.5"."""
    return getattr(value, "spelling", None) or text_of(value)


KEYWORDS: Final = frozenset({"and", "or", "not", "in", "if", "else", "for", "true", "false"})


def abridged(text: str, most: int = 120) -> str:
    return text if len(text) <= most else f"{text[: most - 21]}…{text[-20:]}"


def source_text(value: Value) -> str:
    """A value as an expression would write it."""
    match value:
        case str():
            bare = value.isidentifier() and str(value) not in KEYWORDS and value != "_"
            return value if bare else '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'
        case tuple():
            return f"[{_listed(map(source_text, value))}]"
        case Record():
            fields = (f"{name}={source_text(field)}" for name, field in value.fields.items())
            return f"record({_listed(fields)})"
        case Distribution():
            return f"a distribution over {source_text(value.outcomes)}"
        case int() | fmpq():
            return text_of(value)
        case float():
            return "infinity" if value > 0 else "-infinity"
        case arb():
            return ball_text(value, 6)
        case Symbolic():
            return value.digits(6)
        case Unknown():
            return "undecided"
    assert_never(value)


def _listed(texts: Iterable[str]) -> str:
    """Joins texts with commas, up to a limit: a list may hold one long text a million times."""
    parts, size = [], 0
    for text in texts:
        parts.append(text)
        size += len(text)
        check_written_size(size)
    return ", ".join(parts)


def check_written_size(characters: int) -> None:
    if characters > limits.file_bytes:
        raise past_limit("the length of this value, written out,", "file_bytes")


def ball_text(ball: arb, digits: int) -> str:
    """Writes a ball. A huge exponent is written as 10^(…), since Arb would take minutes."""
    if not ball.is_finite():
        return "[+/- inf]"
    size = ball.abs_upper()
    if size.man_exp()[1].bit_length() <= 128:
        return str(ball.str(digits, radius=False))
    sign = "" if ball > 0 else "-" if ball < 0 else "±"
    return f"{sign}10^({ball_text(size.log() / arb(10).log(), digits)})"


def brief(value: Value) -> str:
    return abridged(source_text(value))


def describe(value: Value) -> str:
    """A value with its kind, for an error message."""
    if isinstance(value, Distribution):
        return "a distribution"
    kinds = {str: "text", tuple: "list", Record: "record"}
    kind = next((name for base, name in kinds.items() if isinstance(value, base)), "number")
    return f"the {'truth value' if is_truth_value(value) else kind} {brief(value)}"
