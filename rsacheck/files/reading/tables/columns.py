"""A column's texts to its values. Each different text is read once.

Nothing is refused here: a cell that cannot be read becomes a value that refuses to be used.
"""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import filterfalse
from typing import Any, TypeAlias, cast

from flint import fmpq

from rsacheck.base.errors import InputError, Located
from rsacheck.base.values.cells import (
    BadCell,
    Locator,
    MaybeMissing,
    MaybeNumber,
    MaybeTruth,
    Respelt,
    TableCell,
)
from rsacheck.base.values.kinds import (
    MISSING,
    RATIONAL,
    Numeral,
    Text,
    Value,
    Verbatim,
    WrittenAsText,
    is_truth_value,
    numeral,
)
from rsacheck.base.values.printing import abridged, spelling_of, text_of
from rsacheck.base.values.structures import SURROGATE, Digits, Parsed, read_scalar, structured
from rsacheck.base.values.texts import read_text, verbatim
from rsacheck.files.reading.tables import spellings
from rsacheck.files.reading.tables.numerals import read_numeral
from rsacheck.files.reading.tables.sheet import trimmed
from rsacheck.language.syntax.parser import is_name

_Maker: TypeAlias = Callable[[Located], Value]  # of a value that needs to know its cell


@dataclass(frozen=True)
class CellFault:
    message: str
    hint: str | None = None

    def at(self, text: str, place: Located) -> BadCell:
        cell = BadCell.of(text, place, self.hint)
        cell.message = self.message
        return cell


def missing_cell(column: str) -> _Maker:
    field = f"row.{column}" if is_name(column) else f'row["{column}"]'
    hint = f"this is an empty cell or NA: leave such rows out with if {field} != NA"
    return lambda place: TableCell.of(MISSING, place, hint)


class TextColumn:
    """Reads a column of texts. `missing` holds the entry's own spellings of NA."""

    def __init__(
        self, name: str, texts: Sequence[str], missing: Collection[str], locate: Locator
    ) -> None:
        self.name, self.texts, self.missing, self.locate = name, texts, missing, locate
        self.counts = Counter(texts)
        unlisted = [text for text in self.counts if text not in missing] if missing else self.counts
        self.words = list(filterfalse(spellings.PLAIN.fullmatch, unlisted))
        wordy = set(self.words)
        self.numbers = [text for text in unlisted if text not in wordy]
        present = [text for text in self.words if text not in spellings.NO_VALUE]
        numeric = self._count(self.numbers) + self._count([*filter(spellings.is_number, present)])
        others = self._count(self.numbers) + self._count(present) - numeric
        self.is_numeric = numeric >= others
        self.is_logical = not self.numbers and all(
            text.lower() in spellings.TRUTH_VALUES for text in present
        )
        # Only then is a word worth the cost of knowing its place.
        self.has_many_numbers = 10 * numeric >= others
        self.values: dict[str, Value] = {}
        self.makers: dict[str, _Maker] = {}

    def _count(self, texts: Sequence[str]) -> int:
        return sum(map(self.counts.__getitem__, texts))

    def as_written(self) -> list[Value]:
        self.values = {text: verbatim(text) for text in self.counts}
        return self._filled(spellings.ALWAYS_MISSING)

    def as_parsed(self, has_numbers: bool) -> list[Value]:
        """Reads parsed cells, with no decimal comma, and no further NA unless `has_numbers`."""
        self.is_numeric, self.is_logical = self.is_numeric and has_numbers, False
        self.has_many_numbers |= has_numbers
        self._read_words([*self.numbers, *self.words])
        for text, value in () if has_numbers else self.values.items():
            if isinstance(value, Numeral) and text != text_of(value):
                self.values[text] = numeral(fmpq(value), WrittenAsText(text))
        self._mark_respellings()
        return self._filled(spellings.MISSING_AMONG_NUMBERS if self.is_numeric else {MISSING})

    def read(self, faults: Mapping[str, CellFault]) -> list[Value]:
        """Reads the cells as values. `faults` are the numbers whose decimal mark is in doubt."""
        self.makers |= {text: partial(fault.at, text) for text, fault in faults.items()}
        if self.is_numeric:
            self._read_numbers([text for text in self.numbers if text not in faults])
        self._read_words(self.words if self.is_numeric else [*self.numbers, *self.words])
        self.makers |= {
            text: partial(CellFault(f'"{text}" is not a number', self._if_missing(text)).at, text)
            for text in spellings.FAILED_FORMULAS & self.counts.keys()
        }
        self._mark_respellings()
        is_measured = self.is_numeric or self.is_logical
        absent = spellings.MISSING_AMONG_NUMBERS if is_measured else spellings.ALWAYS_MISSING
        return self._filled(absent)

    def _read_numbers(self, texts: Sequence[str]) -> None:
        codes = [code for code in map(_plain_number, self.missing) if code is not None]
        for text in texts:
            try:
                number = read_numeral(text.replace("−", "-").replace(",", "."))
            except InputError as error:
                hint = f"if it is a name, give the table text: [{self.name}]; {error.hint}"
                self.makers[text] = partial(CellFault(error.message, hint).at, text)
                continue
            assert number is not None
            if number in codes:  # pandas writes -99 as -99.0
                self.makers[text] = missing_cell(self.name)
            else:
                self.values[text] = number

    def _read_words(self, texts: Sequence[str]) -> None:
        for text in texts:
            is_truth = self.is_logical and text.lower() in spellings.TRUTH_VALUES
            value = _read_word(text.lower() if is_truth else text)
            if type(value) is Verbatim or not isinstance(value, str):
                self.values[text] = value
            elif maker := self._placed_word(text, value):
                self.makers[text] = maker
            else:
                self.values[text] = value

    def _placed_word(self, text: str, value: str) -> _Maker | None:
        if not text[:1].isalpha() and spellings.is_number(text):
            hint = (
                "write it as in -1234.5: no unit, percent sign or thousands separator; or if it is "
                f"a name, give the table text: [{self.name}]"
            )
            if self.is_numeric:
                return partial(CellFault(f'"{text}" is not a plain number', hint).at, text)
            return lambda place: MaybeNumber.of(value, place, hint)
        if text in spellings.TRUTH_WORDS:
            hint = (
                "spell the column's truth values TRUE and FALSE, and list other words under missing"
            )
            return lambda place: MaybeTruth.of(value, place, hint)
        if not (self.has_many_numbers or self.is_logical):
            return None
        is_suspect = text in spellings.NO_VALUE and (self.is_numeric or self.is_logical)
        kind, hint = MaybeMissing if is_suspect else TableCell, self._if_missing(text)
        return lambda place: kind.of(value, place, hint)

    def _if_missing(self, text: str) -> str:
        if text == spellings.UNCALCULATED:
            return "its formula has no result yet: open the workbook, and save it"
        listed = text if text.isalpha() else f"'{abridged(text, 40)}'"
        return f"correct it; or if it marks a missing value, give the table missing: [{listed}]"

    def _mark_respellings(self) -> None:
        if len(set(self.values.values())) == len(self.values):
            return
        groups: dict[Value, dict[str, str]] = {}
        for text, value in self.values.items():
            if not is_truth_value(value) and text != "-0.0":  # a float's, and never a name
                groups.setdefault(value, {})[text] = spelling_of(value)
        for group in groups.values():
            for text, spelling in group.items() if len(group) > 1 else ():
                rival = next((other for other in group.values() if other != spelling), None)
                if rival is not None:
                    self._respell(text, rival)

    def _respell(self, text: str, rival: str) -> None:
        value = self.values[text]
        if isinstance(value, RATIONAL):
            self.makers[text] = partial(Respelt.of, value, rival, self.name)
        else:  # `list 1.1` and `list 1.10` are names beyond doubt
            self.values[text] = verbatim(text)

    def _filled(self, absent: Collection[str]) -> list[Value]:
        absent = self.counts.keys() & {*absent, *self.missing}
        makers, values = self.makers | dict.fromkeys(absent, missing_cell(self.name)), self.values
        if not makers:
            return list(map(values.__getitem__, self.texts))
        return [
            makers[text](self.locate(row, self.name)) if text in makers else values[text]
            for row, text in enumerate(self.texts)
        ]


def parsed_column(
    name: str, cells: Sequence[Parsed], missing: Collection[str], as_written: bool, locate: Locator
) -> list[Value]:
    """Reads a parsed column. Texts and decimals go together, as two may spell one number."""

    def read(row: int, cell: Parsed) -> Value:
        def leaf(item: str | bool | None) -> Value:
            if item is None or item in missing or str(item).removesuffix(".0") in missing:
                return missing_cell(name)(locate(row, name))
            if as_written:
                return verbatim(
                    str(item).lower()
                    if isinstance(item, bool)
                    else unicodedata.normalize("NFC", item)
                )
            return item if isinstance(item, bool) else read_scalar(item)

        try:
            return structured(cell, leaf)
        except InputError as error:
            text = ascii(cell) if isinstance(cell, str) else "…"
            return CellFault(error.message, error.hint).at(text, locate(row, name))

    known = {cell: _as_a_name(cell) for cell in {c for c in cells if isinstance(c, str)}}
    rows = [
        row for row, cell in enumerate(cells) if isinstance(cell, str) and known[cell] is not None
    ]
    texts: list[Any] = [known[cast(str, cells[row])] for row in rows]
    column = TextColumn(name, texts, missing, lambda row, _: locate(rows[row], name))
    values = column.as_written() if as_written else column.as_parsed(Digits in map(type, cells))
    if len(rows) == len(cells):
        return values
    words = dict(zip(rows, values, strict=True))
    return [words[row] if row in words else read(row, cell) for row, cell in enumerate(cells)]


def _as_a_name(cell: str) -> str | None:
    """A cell's text, or None for a float as programs write it (`1.0`) or for invalid Unicode."""
    if type(cell) is Digits:
        is_plain = len(cell) < 40 and not cell.strip("-.0123456789") and cell[-2:] != ".0"
        return str(cell) if is_plain else None
    return None if SURROGATE.search(cell) else trimmed(unicodedata.normalize("NFC", cell))


def _read_word(text: str) -> Text:
    try:
        number = read_numeral(text) if text[-1:].isdigit() else None
        return read_text(text) if number is None else number
    except InputError:  # among words, 53e91204 is an id and not a number past the limit
        return verbatim(text)


def _plain_number(text: str) -> Text | None:
    return _read_word(text.replace(",", ".")) if spellings.PLAIN.fullmatch(text) else None
