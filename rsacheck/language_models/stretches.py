"""A text cut into the stretches that a neural model scores, spelled as they were written."""

from __future__ import annotations

import re
from typing import TypeAlias

from rsacheck.errors import InputError
from rsacheck.values import STOP, Value, spelling_of

Stretch: TypeAlias = str | None  # text with the space that comes before it, or None for STOP

_PUNCTUATION = tuple(".,;:!?")


def spaced(text: str) -> str:
    """Text as it follows a context."""
    return text if text.startswith(_PUNCTUATION) else f" {text}"


def words(text: Value) -> list[Stretch]:
    written, stops = _before_stop(text)
    return [*re.findall(r"\s*\S+", written), *[None] * stops]


def in_context(text: Value, context: Value) -> list[Stretch]:
    """The context, even an empty one; then the text and STOP, if there are any."""
    (before, stopped), (written, stops) = _before_stop(context), _before_stop(text)
    if stopped:
        raise _past_stop()
    continuation = [spaced(written) if before else written] if written else []
    return [before, *continuation, *[None] * stops]


def _before_stop(text: Value) -> tuple[str, bool]:
    written = spelling_of(text).strip()
    *others, last = written.split() or [""]
    if STOP in others:
        raise _past_stop()
    return (written.removesuffix(STOP).rstrip(), True) if last == STOP else (written, False)


def _past_stop() -> InputError:
    return InputError("STOP ends a text, so nothing can follow it")
