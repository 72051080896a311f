"""When two values are one: for keys, domains, comparisons and caches.

Python's equality serves for nearly all values, and is quick. It takes `True` for 1, though, and
knows nothing of spelling. So a value for which that matters is marked, as a `Word` or a `Verbatim`.
A marked value never equals an unmarked one in a dictionary: a hit there is always right, and a miss
is settled by `Members.find`.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import assert_never

from flint import arb, fmpq

from rsacheck.base.caching import cached_property
from rsacheck.base.errors import InputError, Undecided
from rsacheck.base.values.cells import KeyedRows, Respelt, check_spelling
from rsacheck.base.values.kinds import (
    RATIONAL,
    TEXT,
    Distribution,
    Prose,
    Record,
    Symbolic,
    Text,
    Unknown,
    Value,
    Verbatim,
    Word,
    is_truth_value,
)
from rsacheck.base.values.printing import spelling_of, text_of
from rsacheck.base.values.texts import as_word, read_text
from rsacheck.base.values.wide_rows import LazyFields

# Equal values of these types are interchangeable.
OWN_KEYS = frozenset({str, int, fmpq})
_LOOKALIKE = {"true": "1", "1": "true", "false": "0", "0": "false"}


def _with_texts(value: Value, change: Callable[[Text], Text]) -> Value:
    if isinstance(value, tuple):
        return tuple(_with_texts(item, change) for item in value)
    if isinstance(value, Record):
        return Record({name: _with_texts(item, change) for name, item in value.fields.items()})
    return change(value) if isinstance(value, TEXT) else value


def _texts_in(value: Value) -> Iterator[Text]:
    if isinstance(value, tuple):
        for item in value:
            yield from _texts_in(item)
    elif isinstance(value, Record):
        for name in sorted(value.fields):
            yield from _texts_in(value.fields[name])
    elif isinstance(value, TEXT):
        yield value


def _without_mark(text: Text) -> Text:
    if isinstance(text, Word):
        return bool(text) if is_truth_value(text) else int(text)
    if isinstance(text, Verbatim):
        with suppress(InputError):  # an id such as 53e91204 is past the limit as a number
            return read_text(text)
    return fmpq(text) if type(text) is Respelt else text


def unmarked(value: Value) -> Value:
    """The value without its marks, so that Python finds it equal to all its lookalikes."""
    return value if type(value) in OWN_KEYS else _with_texts(value, _without_mark)


def marked(value: Value) -> Value:
    """The value with marks, so that Python finds it equal to none of its lookalikes."""
    return value if type(value) is str else _with_texts(value, as_word)


def has_lookalikes(values: Sequence[Value]) -> bool:
    flat = OWN_KEYS.issuperset(map(type, values))
    return not flat and len(set(map(unmarked, values))) < len(values)


def told_apart(values: Sequence[Value]) -> Sequence[Value]:
    """The members of a domain, marked if some two of them are lookalikes."""
    if not has_lookalikes(values):
        return values
    firsts: dict[Value, Value] = {}
    for value in values:
        if isinstance(value, RATIONAL):
            check_spelling(value, firsts.setdefault(unmarked(value), value))
    present = {text_of(text) for text in _texts_in(tuple(values))}

    def mark(text: Text) -> Text:
        return as_word(text, _LOOKALIKE.get(text_of(text)) in present)

    return [_with_texts(value, mark) for value in values]


def spelt_alike(left: Text, right: Text) -> bool:
    return spelling_of(left).split() == spelling_of(right).split()


def spellings(value: Value) -> list[list[str]]:
    return [spelling_of(text).split() for text in _texts_in(value)]


def are_two_words(left: Text, right: Text, words: Container[str]) -> bool:
    """Whether a truth value and the number that stands for it are both words here."""
    if is_truth_value(left) == is_truth_value(right):
        return False
    return any(
        isinstance(one, Word) and (one.rivalled or type(other) is Word or text_of(other) in words)
        for one, other in ((left, right), (right, left))
    )


class Members:
    """Exact values in order, to be looked up. Lookalikes among them must be marked."""

    def __init__(self, members: Iterable[Value]) -> None:
        self.members = tuple(members)

    @cached_property
    def positions(self) -> dict[Value, int]:
        """The position of each member, in the form that is listed. `find` takes any form."""
        return dict(zip(self.members, range(len(self.members)), strict=True))

    @cached_property
    def is_plain_text(self) -> bool:
        return set(map(type, self.members)) <= {str}

    @cached_property
    def _lookalikes(self) -> dict[Value, list[Value]]:
        groups: dict[Value, list[Value]] = {}
        for member in self.members:
            groups.setdefault(unmarked(member), []).append(member)
        return groups

    def find(self, value: Value, words: Container[str] | None = None) -> Value | None:
        """The member that an exact value stands for, as it is listed.

        Failing that, `true` finds 1 and 1 finds `true`; but if the scene's `words` are given, one
        word does not find the other.
        """
        place = self.positions.get(value)
        if place is not None:
            return self.members[place]
        if self.is_plain_text and not isinstance(value, Verbatim):
            return None
        found = None
        for member in self._lookalikes.get(unmarked(value), ()):
            pairs = list(zip(_texts_in(member), _texts_in(value), strict=True))
            if any(Verbatim in map(type, pair) and not spelt_alike(*pair) for pair in pairs):
                continue
            for pair in pairs:
                check_spelling(*pair)
            crossed = [
                (one, other)
                for one, other in pairs
                if isinstance(one, RATIONAL)
                and isinstance(other, RATIONAL)
                and is_truth_value(one) != is_truth_value(other)
            ]
            if not crossed:
                return member
            if found is None and (
                words is None or not any(are_two_words(*pair, words) for pair in crossed)
            ):
                found = member
        return found


def _key_of_fields(fields: Mapping[str, Value]) -> Hashable:
    if isinstance(fields, LazyFields):
        return fields.columns.token, fields.columns.kinds(cache_key)[fields.row]
    return frozenset([(*fields, *map(cache_key, fields.values()))])  # it keeps its hash


def cache_key(value: Value) -> Hashable:
    """A key that is equal only for values that no computation or printout can tell apart."""
    if type(value) in OWN_KEYS:
        return value
    match value:
        case KeyedRows():
            return KeyedRows, id(value)
        case tuple():
            flat = OWN_KEYS.issuperset(map(type, value))
            return tuple, (value if flat else tuple(map(cache_key, value)))
        case Record():
            if value.cached_key is None:
                value.cached_key = _key_of_fields(value.fields)
            return value.cached_key
        case Prose():
            return Prose, value.spelling, value.stops
        case Word():
            return Word, value.spelling, value.rivalled
        case str() | int() | fmpq() | float():
            return id(type(value)), value, getattr(value, "spelling", None)
        case arb():  # what was computed from a ball holds of every number in it
            return arb, value.is_finite() and (value.mid().man_exp(), value.rad().man_exp())
        case Symbolic():
            return value
        case Distribution():
            return Distribution, cache_key(value.outcomes), cache_key(value.probabilities)
        case Unknown():
            raise Undecided("an undecided truth value is passed to a definition")
    assert_never(value)
