"""Values from a data table that remember their cell, since a use of them may yet be refused."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import Self, TypeAlias

from flint import fmpq

from rsacheck.base.errors import InputError, Located
from rsacheck.base.values.kinds import (
    MISSING,
    RATIONAL,
    Numeral,
    Rational,
    Record,
    Spelled,
    Value,
    is_truth_value,
)
from rsacheck.base.values.printing import spelling_of

# Finds a cell's place from its row, counted from 0 under the header, and its column's name.
Locator: TypeAlias = Callable[[int, str], Located]


class TableCell(Spelled):
    """A cell that is `NA`, or text among numbers. Its hint is shown if it is used as a number."""

    place: Located
    hint: str | None

    @classmethod
    def of(cls, text: str, place: Located, hint: str | None) -> Self:
        cell = cls(text)
        cell.spelling, cell.place, cell.hint = getattr(text, "spelling", text), place, hint
        return cell

    def check_comparison(self, other: Value) -> None:
        """Refuse where a plain "not equal" may be wrong."""


class MaybeMissing(TableCell):
    """A word such as `null` among numbers."""

    def check_comparison(self, other: Value) -> None:
        if other == MISSING:
            raise InputError(f'"{self}" may stand for a missing value', self.place, self.hint)


class MaybeNumber(TableCell):
    """Text such as `1,000` among words."""

    def check_comparison(self, other: Value) -> None:
        if isinstance(other, RATIONAL):
            raise InputError(f'"{self}" is not a plain number', self.place, self.hint)


class MaybeTruth(TableCell):
    """Text such as Excel's `WAHR`, or `TRUE` among other words."""

    def check_comparison(self, other: Value) -> None:
        if is_truth_value(other):
            raise InputError(f'"{self}" is text here, not a truth value', self.place, self.hint)


class BadCell(TableCell):
    """A cell that could not be read. Its text serves only to tell its row from others."""

    message: str

    def error(self) -> InputError:
        return InputError(self.message, self.place, self.hint)

    def check_comparison(self, other: Value) -> None:
        if not (type(other) is BadCell and self == other):
            raise self.error()


class Respelt(Numeral):
    """A number that its column also spells another way, as `1.1` and `1.10`.

    It computes as its number. As a name it is in doubt, so it hashes by its spelling: a dictionary
    misses it under any other, and `check_spelling` has the last word.
    """

    __slots__ = ("column", "place", "rival")
    column: str
    place: Located
    rival: str

    @classmethod
    def of(cls, number: Rational, rival: str, column: str, place: Located) -> Self:
        cell = cls(fmpq(number))
        cell.spelling, cell.rival, cell.column = spelling_of(number), rival, column
        cell.place, cell.cached_hash = place, hash((cls, cell.spelling))
        return cell


class KeyedRows(tuple[Record, ...]):
    """A table whose rows are looked up by their cells in the `key` columns, not by position."""

    file: str
    key: tuple[str, ...]
    locate: Locator
    index_by_key: dict[Hashable, list[int]] | None = None  # built by the first lookup


def check_spelling(left: Value, right: Value) -> None:
    """Refuses two equal numbers that may be different names. A computed fraction is no name."""
    for cell, other in ((left, right), (right, left)):
        is_name = type(other) is not fmpq and not is_truth_value(other)
        if type(cell) is Respelt and is_name and cell.spelling != spelling_of(other):
            raise InputError(
                f'the column "{cell.column}" has two spellings of one number, {cell.rival} and '
                f"{cell.spelling}",
                cell.place,
                f"if they are two names, give the table text: [{cell.column}]; if not, spell "
                "them alike",
            )


def refuse_bad_cells(values: Iterable[Value]) -> None:
    for value in values:
        if type(value) is BadCell:
            raise value.error()
        if isinstance(value, tuple | Record):
            refuse_bad_cells(value.fields.values() if isinstance(value, Record) else value)


def refuse_missing(*texts: Value | None) -> None:
    """Refuses a missing cell, which as text would be the two letters NA."""
    for text in texts:
        if type(text) is TableCell and text == MISSING:
            raise InputError("expected text, but this cell is missing", text.place, text.hint)


class WrongKind(InputError):
    """A value stands where a number or a truth value is needed."""

    def __init__(self, message: str, value: Value, hint: str | None = None) -> None:
        if isinstance(value, TableCell):
            super().__init__(message, value.place, value.hint)
        else:
            super().__init__(message, hint=hint)
        self.value = value
