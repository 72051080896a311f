"""The values of the language, and how text spells them."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Any, Final, TypeAlias, assert_never

from flint import arb, fmpq, fmpz

from rsacheck.errors import InputError
from rsacheck.limits import limits, past_limit

STOP: Final = "STOP"
MISSING: Final = "NA"  # an empty cell of a data table
INFINITY: Final = math.inf


class Numeral(fmpq):
    """A rational that serves as a key. It keeps its hash, which is slow, and its spelling."""

    __slots__ = ("cached_hash", "spelling")
    cached_hash: int
    spelling: str | None

    def __hash__(self) -> int:
        return self.cached_hash


def numeral(number: fmpq, spelling: str | None = None) -> Numeral:
    result = Numeral(number)
    result.cached_hash, result.spelling = hash(number), spelling
    return result


class Word(int):
    """`true`, `false`, `1` or `0` where it is a word or a key.

    It computes as its number. But Python takes `True` for 1, so it is equal only to its own kind.
    It is `rivalled` if its lookalike is a member of the same domain.
    """

    text: str
    spelling: str
    rivalled: bool

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Word) and self.text == other.text

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash((Word, self.text))


class Verbatim(str):
    """Text from a corpus, in which `007` is no number. It matches only what is spelt like it."""

    __slots__ = ()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Verbatim) and str.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return ~str.__hash__(self)


class Spelled(str):
    """Text that also keeps its spelling as written, which a language model must see."""

    spelling: str


class Quoted(Spelled):
    """Text quoted in an expression. If it is compared, it must be made of the scene's names."""


class TokenText(Spelled):
    """Tokens of a neural model. Their spelling has just their own spaces, at its start too."""


class Prose(Spelled):
    """Text from a table or the command line, in which STOP is a word."""

    stops = False  # the real STOP has been put after it


class Unknown:
    """The third truth value: defined, but not decided."""

    def __hash__(self) -> int:
        raise TypeError("an undecided truth value was taken for a key")

    def __bool__(self) -> bool:
        raise TypeError("an undecided truth value was taken for a decided one")


UNKNOWN: Final = Unknown()


class Symbolic:
    """A real number that an arithmetic holds as a formula."""

    __slots__ = ()

    def digits(self, count: int) -> str:
        """For an error message."""
        return "…"


class Record:
    """Named fields. Their order does not count."""

    __slots__ = ("cached_hash", "cached_key", "fields")

    def __init__(self, fields: dict[str, Value]) -> None:
        self.fields = fields
        self.cached_hash: int | None = None
        self.cached_key: Hashable = None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Record) and self.fields == other.fields

    def __hash__(self) -> int:
        if self.cached_hash is None:
            self.cached_hash = hash(frozenset(self.fields.items()))
        return self.cached_hash


@dataclass(frozen=True)
class Distribution:
    outcomes: tuple[Value, ...]
    probabilities: tuple[Number, ...]


Truth: TypeAlias = bool | Unknown
Rational: TypeAlias = int | fmpq  # a truth value is one too
Number: TypeAlias = Rational | float | arb | Symbolic  # a float is an infinity
Text: TypeAlias = str | Rational  # numbers and truth values can be words
Value: TypeAlias = Number | str | tuple["Value", ...] | Record | Distribution | Unknown

# For `isinstance`.
RATIONAL: Final = (int, fmpq)
NUMBER: Final = (int, fmpq, float, arb, Symbolic)
TEXT: Final = (str, int, fmpq)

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
    divisor = _read_decimal(bottom or "1")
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
    """The value that text stands for: spaces and the spelling of numbers do not count."""
    words = unicodedata.normalize("NFC", text).split()
    return read_word(words[0]) if len(words) == 1 else join(map(read_word, words))


def read_quoted(text: str) -> Text:
    value = read_text(text)
    if isinstance(value, str):
        return quoted(value, text)
    return (
        numeral(fmpq(value), text.rstrip()) if text[0] == " " and type(value) is not bool else value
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
    """Text that was put together, marked if some of its parts are."""
    if Prose not in map(type, parts):
        return text
    return prose(text_of(text), spelling_of(text), before_stop(parts[-1])[1])


def before_stop(text: Value) -> tuple[str, bool]:
    """Its spelling less any final STOP, and whether it had one."""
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


def as_text(value: Value) -> Text:
    if not isinstance(value, TEXT):
        raise InputError(f"expected text, but got {describe(value)}")
    return value


def is_truth_value(value: Value) -> bool:
    return isinstance(value, bool) or (isinstance(value, Word) and value.text.isalpha())


def spelling_of(value: Value) -> str:
    """Text as it was written: to a language model, "1.50" is not "1.5"."""
    return getattr(value, "spelling", None) or text_of(value)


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
    parts = [text for text in texts if not isinstance(text, str) or text]
    kinds = set(map(type, parts))
    if kinds <= {str}:
        return " ".join(map(str, parts))
    if len(parts) == 1:
        return as_word(parts[0])
    text, is_token = " ".join(map(text_of, parts)), [*map(_has_its_own_space, parts)]
    spaces = ("" if own else " " for own in (True, *is_token[1:]))
    spelling = "".join(map(str.__add__, spaces, map(spelling_of, parts)))
    if all(is_token):
        return token_text(text, spelling)
    if Prose in kinds:
        return as_prose(spelled(text, spelling), parts)
    if Verbatim in kinds:
        return verbatim(spelling)
    return text if text == spelling else spelled(text, spelling)


def is_exact(value: Value) -> bool:
    """Whether it is text or a rational, or is built of those."""
    if isinstance(value, tuple):
        return all(map(is_exact, value))
    if isinstance(value, Record):
        return all(map(is_exact, value.fields.values()))
    return isinstance(value, TEXT)


def atoms_in(values: Iterable[Value], with_fields: bool = True) -> list[Value]:
    """All but the lists and records in them, and the names of fields. Shared parts count once."""
    atoms: list[Value] = []
    level: list[Any] = list(values)
    while any(issubclass(kind, tuple | Record) for kind in set(map(type, level))):
        fields = [each.fields for each in level if type(each) is Record]
        lists = [each for each in level if isinstance(each, tuple)]
        if len(fields) + len(lists) < len(level):
            atoms += [each for each in level if not isinstance(each, tuple | Record)]
        atoms += set().union(*fields) if with_fields else ()
        parts = [*chain.from_iterable(lists), *chain.from_iterable(map(dict.values, fields))]
        level = [*dict(zip(map(id, parts), parts, strict=True)).values()]
    return atoms + level


def names_in(values: Iterable[Value]) -> set[str]:
    texts = (atom for atom in atoms_in(values) if isinstance(atom, str))
    return set(" ".join(texts).split())


def as_member(value: Value) -> Value:
    """An exact value in the form that is quickest to look up."""
    if type(value) is fmpq:
        return int(value.p) if value.q == 1 else numeral(value)
    if isinstance(value, tuple):
        return tuple(map(as_member, value))
    if isinstance(value, Record):
        return Record({name: as_member(field) for name, field in value.fields.items()})
    return value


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
    """A list may hold one long text a million times over, and take no room until it is written."""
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
    """Arb would take minutes to write out an exponent that itself has thousands of digits."""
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
