"""Text to values: reading numbers and words, and splitting and joining texts."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise

from flint import fmpq, fmpz

from rsacheck.base.errors import InputError
from rsacheck.base.values.kinds import (
    STOP,
    Numeral,
    Prose,
    Quoted,
    Rational,
    Spelled,
    Text,
    TokenText,
    Value,
    Verbatim,
    Word,
    numeral,
)
from rsacheck.base.values.printing import abridged, spelling_of, text_of
from rsacheck.limits import limits, past_limit

_DECIMAL = r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_NUMBER = re.compile(rf"[+-]?{_DECIMAL}(?:/{_DECIMAL})?")


def _read_decimal(text: str) -> fmpq:
    mantissa, _, exponent = text.lower().partition("e")
    whole, _, places = mantissa.partition(".")
    if len(exponent) > 12 or len(mantissa) + abs(int(exponent or 0)) > limits.digits:
        raise past_limit(f"the number {abridged(text)}", "digits")
    return fmpq(fmpz(whole + places)) * fmpq(10) ** (int(exponent or 0) - len(places))


def read_number(text: str) -> Rational | None:
    """The exact number that the text spells, if it spells one."""
    if not _NUMBER.fullmatch(text):
        return None
    top, _, bottom = text.lstrip("+-").partition("/")
    divisor = _read_decimal(bottom) if bottom else 1
    if not divisor:
        return None
    number = _read_decimal(top) / divisor * (-1 if text[0] == "-" else 1)
    return int(number.p) if str(number) == text and number.q == 1 else numeral(number, text)


def read_word(word: str) -> Text:
    if word[:1] not in "0123456789+-.":
        return word == "true" if word in ("true", "false") else word
    return _read_numeral(word, limits.digits)


@lru_cache(maxsize=65536)
def _read_numeral(word: str, digits_allowed: int) -> Text:
    number = read_number(word)
    return word if number is None else number


def as_word(value: Text, rivalled: bool = False) -> Text:
    """The same text, in a form that Python takes for no other word."""
    if isinstance(value, str) or not 0 <= value <= 1 or 0 < value < 1:
        return value
    word = Word(bool(value))
    word.text, word.spelling, word.rivalled = text_of(value), spelling_of(value), rivalled
    return word


def verbatim(spelling: str) -> str:
    """Text in which nothing is a number or a truth value."""
    words = spelling.split()
    plain = not any(word in ("true", "false") or _NUMBER.fullmatch(word) for word in words)
    return (str if plain else Verbatim)(" ".join(words))


def read_text(text: str) -> Text:
    """The value that text stands for: spaces and the spelling of numbers do not count.

    Nor do line breaks, but its spelling keeps them for a language model.
    """
    words = (text := unicodedata.normalize("NFC", text)).split()
    value = read_word(words[0]) if len(words) == 1 else join(map(read_word, words))
    if "\n" not in text or isinstance(value, bool):
        return value
    text = text.strip(" ")
    return spelled(value, text) if isinstance(value, str) else numeral(fmpq(value), text)


def spaced(texts: Sequence[str]) -> str:
    """Joins the texts with a space between each two, except beside a line break."""
    if not any("\n" in text for text in texts):
        return " ".join(texts)
    gaps = ("" if "\n" in (one[-1:], two[:1]) else " " for one, two in pairwise(texts))
    return texts[0] + "".join(map(str.__add__, gaps, texts[1:]))


def read_quoted(text: str) -> Text:
    value = read_text(text)
    if isinstance(value, str):
        return quoted(value, text)
    return (
        numeral(fmpq(value), text.rstrip(" "))
        if text[0] == " " and type(value) is not bool
        else value
    )


def spelled(text: str, spelling: str) -> Spelled:
    result = Spelled(text)
    result.spelling = spelling
    return result


def token_text(text: str, spelling: str) -> TokenText:
    result = TokenText(text)
    result.spelling = spelling
    return result


def prose(text: str, spelling: str, stops: bool = False) -> Prose:
    result = Prose(text)
    result.spelling, result.stops = spelling, stops
    return result


def as_prose(text: Text, parts: Sequence[Text]) -> Text:
    """Marks joined text as `Prose` if any of its parts is `Prose`."""
    if Prose not in map(type, parts):
        return text
    return prose(text_of(text), spelling_of(text), before_stop(parts[-1])[1])


def before_stop(text: Value) -> tuple[str, bool]:
    """The text's spelling without any final STOP, and whether it had one."""
    written = spelling_of(text)
    if STOP not in written or (type(text) is Prose and not text.stops):
        return written, False
    *others, last = written.split()
    if STOP in others and type(text) is not Prose:
        raise past_stop()
    return (
        (written.rstrip()[: -len(STOP)].removesuffix(" "), True)
        if last == STOP
        else (written, False)
    )


def past_stop() -> InputError:
    return InputError("STOP ends a text, so nothing can follow it")


def quoted(text: str, spelling: str) -> Quoted:
    result = Quoted(text)
    result.spelling = spelling
    return result


def tokens(text: Value) -> tuple[Text, ...]:
    if type(text) is str:
        return _words(text)
    if isinstance(text, Verbatim):
        return tuple(map(verbatim, text.split()))
    return _words(text if isinstance(text, TokenText) else spelling_of(text))


@lru_cache(maxsize=4096)
def _words(spelling: str) -> tuple[Text, ...]:
    return tuple(as_word(read_word(word)) for word in spelling.split())


def _has_its_own_space(text: Text) -> bool:
    is_number = isinstance(text, Numeral | Word)
    return isinstance(text, TokenText) or (is_number and spelling_of(text).startswith(" "))


def join(texts: Iterable[Text]) -> Text:
    parts = [t for t in texts if not isinstance(t, str) or t or "\n" in spelling_of(t)]
    kinds = set(map(type, parts))
    if kinds <= {str}:
        return " ".join(map(str, parts))
    if len(parts) == 1:
        return as_word(parts[0])
    text, is_token = " ".join(filter(None, map(text_of, parts))), [*map(_has_its_own_space, parts)]
    runs: list[str] = []
    for part, is_attached in zip(map(spelling_of, parts), is_token, strict=True):
        runs.append(runs.pop() + part if is_attached and runs else part)
    spelling = spaced(runs)
    if all(is_token):
        return token_text(text, spelling)
    if Prose in kinds:
        return as_prose(spelled(text, spelling), parts)
    if Verbatim in kinds:
        return verbatim(spelling)
    return text if text == spelling else spelled(text, spelling)
