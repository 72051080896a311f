"""A text cut into the stretches that a neural model scores, and how a text joins its context."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import TypeAlias

from rsacheck.base.errors import InputError
from rsacheck.base.values.kinds import TokenText, Value
from rsacheck.base.values.texts import before_stop, past_stop

Stretch: TypeAlias = str | None  # text with the space that comes before it, or None for STOP

# Starts a stretch of tokens that were chosen as such, to which a tokenizer must add nothing.
CHOSEN = "\ufdd0"
MESSAGE = "\ufdd1"  # starts the stretch that a reply answers

_CLOSING = ".,;:!?…”»、。，；：！？"
_CLITIC = re.compile(r"(?:['’](?:s|re|ve|ll|d|m)|n['’]t)\b|['’](?!\S)", re.IGNORECASE)
_SPACELESS = (
    *("CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "HALFWIDTH KATAKANA", "FULLWIDTH"),
    *("BOPOMOFO", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN"),
)


def _is_spaceless(character: str) -> bool:
    """Whether it is of a script that puts no spaces between words."""
    return "\u3001" <= character <= "\u303f" or unicodedata.name(character, "").startswith(
        _SPACELESS
    )


def following(context: str, text: str) -> str:
    """The text, with the space that it needs after the context."""
    if not context or not text:
        return text
    last, first = context[-1], text[0]
    is_attached = (
        first.isspace()
        or last in "\n\t"
        or first in _CLOSING
        or unicodedata.category(first) == "Pe"
        or unicodedata.category(last) == "Ps"
        or _CLITIC.match(text)
        or (_is_spaceless(last) and _is_spaceless(first))
    )
    return text if is_attached else f" {text}"


def words(text: Value, is_verbatim: bool = False) -> list[Stretch]:
    written, stops = before_stop(text)
    found = re.findall(r"\s*+\S+", written.rstrip())
    if found and isinstance(text, TokenText):
        found[0] = CHOSEN + found[0]
    if is_verbatim and found:
        found[-1] += written[len(written.rstrip()) :]
    return [*found, *[None] * stops]


def items(texts: Sequence[Value], is_verbatim: bool = False) -> list[Stretch]:
    """One stretch for each of the texts, as they follow each other in one text."""
    found: list[Stretch] = []
    for text in texts:
        written, stops = before_stop(text)
        if (found and found[-1] is None) or (written and stops):
            raise InputError("in a list, STOP must be the last item, and stand alone")
        if isinstance(text, TokenText):
            written = CHOSEN + written
        elif not is_verbatim:
            written = following(found[-1] or "" if found else "", written.rstrip(" "))
        found.append(None if stops else written)
    return found


def in_context(text: Value, context: Value, is_verbatim: bool = False) -> list[Stretch]:
    """The context, even an empty one; then the text and STOP, if there are any."""
    (before, stopped), (written, stops) = before_stop(context), before_stop(text)
    if stopped:
        raise past_stop()
    if not is_verbatim:
        before = before if isinstance(context, TokenText) else before.strip(" ")
        written = written if isinstance(text, TokenText) else following(before, written.rstrip(" "))
    before = CHOSEN + before if before and isinstance(context, TokenText) else before
    written = CHOSEN + written if written and isinstance(text, TokenText) else written
    return [before, *filter(None, [written]), *[None] * stops]


def as_reply(text: Value, message: Value, template: Callable[[str], str]) -> list[Stretch]:
    """The stretches of a templated message and of its reply, with no space put between."""
    (asked, stopped), (written, stops) = before_stop(message), before_stop(text)
    if stopped:
        raise past_stop()
    written = CHOSEN + written if written and isinstance(text, TokenText) else written.rstrip(" ")
    return [MESSAGE + template(asked.strip(" ")), *filter(None, [written]), *[None] * stops]
