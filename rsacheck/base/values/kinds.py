"""The kinds of value that the language has."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from itertools import chain
from typing import Any, Final, TypeAlias

from flint import arb, fmpq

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


class WrittenAsText(str):
    """The spelling of a number that its table held as a string, and that a number would lose."""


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
        """The number to this many digits, for an error message."""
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


def is_truth_value(value: Value) -> bool:
    return isinstance(value, bool) or (isinstance(value, Word) and value.text.isalpha())


def is_exact(value: Value) -> bool:
    """Whether it is text or a rational, or is built of those."""
    if isinstance(value, tuple):
        return all(map(is_exact, value))
    if isinstance(value, Record):
        return all(map(is_exact, value.fields.values()))
    return isinstance(value, TEXT)


def atoms_in(values: Iterable[Value], with_fields: bool = True) -> list[Value]:
    """The values left when lists and records are opened, with field names if `with_fields`."""
    atoms: list[Value] = []
    level: list[Any] = list(values)
    while any(issubclass(kind, tuple | Record) for kind in set(map(type, level))):
        fields = [each.fields for each in level if type(each) is Record]
        lists = [each for each in level if isinstance(each, tuple)]
        if len(fields) + len(lists) < len(level):
            atoms += [each for each in level if not isinstance(each, tuple | Record)]
        atoms += set().union(*fields) if with_fields else ()
        parts = [*chain.from_iterable(lists), *chain.from_iterable(f.values() for f in fields)]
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
