"""Refusing rows that sum up the others, or comment on them: they would be counted as data.

`total` and `mean` are words too, and a last row may be the sum of the rest by chance. So the weaker
a row's label, the more its numbers must add up.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile
from statistics import median

from rsacheck.caching import cached_property
from rsacheck.errors import InputError, Place
from rsacheck.reading.tables import spellings
from rsacheck.reading.tables.options import ALL_ROWS
from rsacheck.reading.tables.spellings import roughly

_TOTALS = (
    "(?:sub-?)?totals?|sums?|totale|totaal|totalt|total général|gesamt(?:ergebnis|summe)?|summe"
    "|insgesamt|somme|suma|summa|soma|razem|итого|всего|合計|合计|总计|σ|∑"
    "|ergebnis|(?:col|row)sums"
)
_MEANS = (
    "means?|colmeans|avg|overall|mittelwert|durchschnitt|moyenne|promedio|gemiddelde?|среднее"
    "|平均値?"
)
_EITHER = "overall|all|all [a-z]+s|summary|combined|pooled"
_OTHERS = "averages?|median|m|sd|se|sem|std|stdev|variance|count|n|min|max|m[eé]dia|ø"
_QUALIFIER = r"(?:(?:grand|column|overall|weighted|group) )?"
_PLAIN_LABEL = re.compile(rf"{_QUALIFIER}(?:{_TOTALS}|{_MEANS})(?: ?\(.*\))?:?", re.IGNORECASE)
_NAMES_A_TOTAL = re.compile(rf"(?:{_TOTALS})(?![a-z])", re.IGNORECASE)
_LABEL = re.compile(
    rf"{_QUALIFIER}(?:{_TOTALS}|{_MEANS}|{_EITHER}|{_OTHERS})\.?:?"
    rf"|(?:{_TOTALS}|{_MEANS}|average)[ _:(].*|.*[ _](?:{_TOTALS}|mean|average)",
    re.IGNORECASE,
)
_NOTE = re.compile(r"(?:notes?|source)\s*[:.].*|[*#]+ ?\S+ .*|END OF FILE", re.IGNORECASE)
_LONGEST_LABEL = 40
_ROWS_SAMPLED = 200
_MOST_SUMMARIES = 12  # in a run, or looked at under one label


def refuse_summaries(
    columns: Sequence[Sequence[str]], missing: frozenset[str], locate: Callable[[int, int], Place]
) -> None:
    """The columns hold the cells under the header. `locate` takes a row and a column of them."""
    body = _Body([_blanked(cells, missing) for cells in columns])
    found = next(body.labelled(), None) or body.unlabelled() or body.note()
    if found:
        row, column, what = found
        hint = f"remove it; or if it is data, {ALL_ROWS}"
        raise InputError(f"this row looks like {what}", locate(row, column), hint)


def _blanked(cells: Sequence[str], missing: frozenset[str]) -> Sequence[str]:
    return cells if missing.isdisjoint(cells) else ["" if c in missing else c for c in cells]


def _undecorated(label: str) -> str:
    """As R's `(all)`, or `**Total**`."""
    return label.strip("()[]<>*_- ") if label[:1] in "([<*_-" else label


def _significant_digits(text: str) -> int:
    return len(re.sub("[^0-9]|[eE].*", "", text).strip("0"))


def _half_unit(text: str) -> float:
    """How far rounding may have moved it. A whole number is taken to be exact."""
    places = re.search("[.,]([0-9]+)%?$", text)
    return 0.5 * 0.1 ** len(places[1]) if places else 0


def _is_measured(cells: Sequence[str]) -> bool:
    return spellings.are_measures(cells[:_ROWS_SAMPLED])


def _counts_rows(cells: Sequence[str]) -> bool:
    return tuple(cells[:2]) in (("0", "1"), ("1", "2"))


class _Stretch:
    """The numbers that a column has in some rows."""

    def __init__(self, cells: Sequence[str], rows: Sequence[int]) -> None:
        pairs = [(cells[row], n) for row in rows if (n := roughly(cells[row])) is not None]
        self.numbers = [number for _, number in pairs]
        self.nonzero = sum(map(bool, self.numbers))
        self.total = sum(self.numbers)
        # Errors of rounding mostly cancel.
        self.blur = sum(_half_unit(text) for text, _ in pairs) / max(1, len(pairs) / 9) ** 0.5

    def has_sum(self, text: str, rounded: bool = True) -> bool:
        value = roughly(text)
        if value is None or len(self.numbers) < 2 or not self.nonzero:
            return False
        whole_blur = min(2, abs(value) / 50)  # whole percentages may add up to 99
        slack = (_half_unit(text) + self.blur or whole_blur) if rounded else 0
        return abs(value - self.total) <= min(slack, abs(value) / 20) + abs(value) * 1e-9

    def has_mean(self, text: str) -> bool:
        value = roughly(text)
        if value is None or len(set(self.numbers)) < 2:
            return False
        slack = _half_unit(text) or (0.5 if abs(value) >= 20 else 0)
        return abs(value - self.total / len(self.numbers)) <= slack + abs(value) * 1e-9

    def is_summed_up(self, text: str, label: str) -> bool:
        if label.lower() == "median":
            return len(set(self.numbers)) > 1 and roughly(text) == median(self.numbers)
        if _NAMES_A_TOTAL.search(label):  # of these rows, or also of some that were removed
            exceeds = self.nonzero > 2 and 0 < self.total < (roughly(text) or 0)
            return exceeds or self.has_sum(text)
        if not label or re.fullmatch(f"(?:{_EITHER}):?", label, re.IGNORECASE):
            is_sum = self.nonzero > 1 and self.has_sum(text)
            return is_sum or (label != "all" and self.has_mean(text))
        is_mean = re.search(f"{_MEANS}|average|m[eé]dia|ø", label, re.IGNORECASE)
        return bool(is_mean or label == "M") and self.has_mean(text)


class _Body:
    def __init__(self, columns: Sequence[Sequence[str]]) -> None:
        self.columns, self.height = columns, len(columns[0])

    @cached_property
    def last_with_numbers(self) -> int:
        rows = reversed(range(self.height))
        return next((row for row in rows if self._numbered(row)), self.height - 1)

    def _numbered(self, row: int) -> list[Sequence[str]]:
        return [cells for cells in self.columns if spellings.is_number(cells[row])]

    def _measures(self, row: int) -> list[Sequence[str]]:
        """A first column that numbers the rows is none, though 1 + 2 is 3."""
        numbered, first = self._numbered(row), self.columns[0]
        return [c for c in numbered if c is not first or len(numbered) == 1 or not _counts_rows(c)]

    def _agreement(self, row: int, rows: Sequence[int], label: str) -> list[bool]:
        """For each number in the row that could tell, whether it sums up those rows."""
        stretches = ((cells[row], _Stretch(cells, rows)) for cells in self._measures(row))
        return [
            agrees
            for text, stretch in stretches
            if (agrees := stretch.is_summed_up(text, label)) or len(set(stretch.numbers)) > 1
        ]

    def labelled(self) -> Iterator[tuple[int, int, str]]:
        for column, cells in enumerate(self.columns):
            texts = {
                t for t in set(cells) if len(t) < _LONGEST_LABEL and t[-1:] not in "0123456789"
            }
            labels = {text for text in texts if _LABEL.fullmatch(_undecorated(text))}
            marked = [row for row, text in enumerate(cells) if text in labels] if labels else []
            if not marked or len(marked) == self.height:
                continue
            if marked[0] == 0 and 2 * len(marked) > self.height:
                continue  # a table of statistics
            if {text.lower().partition(" ")[0] for text in texts} & spellings.QUANTIFIERS - {"all"}:
                marked = [row for row in marked if not cells[row].lower().startswith("all")]
            for row in self._summaries(cells, marked):
                yield row, column, f'totals or means of the others: it is labelled "{cells[row]}"'

    def _summaries(self, cells: Sequence[str], marked: Sequence[int]) -> Iterator[int]:
        skipped = set(marked)
        data = [row for row in range(self.height) if row not in skipped]
        foot = next((row for row in reversed(data) if row <= self.last_with_numbers), -1)
        by_label: dict[str, list[int]] = {}
        for row in marked:
            by_label.setdefault(_undecorated(cells[row]), []).append(row)
        for label, rows in by_label.items():
            if len(rows) == 1 and (0 < rows[0] - foot <= _MOST_SUMMARIES or rows[0] == 0):
                if self._is_edge_summary(cells, rows[0], data):
                    yield rows[0]
            elif (len(rows) > 1 or not label.islower()) and self._are_subtotals(
                cells, rows, skipped
            ):
                yield rows[0]

    def _is_edge_summary(self, cells: Sequence[str], row: int, data: Sequence[int]) -> bool:
        label = _undecorated(cells[row])
        if self._is_remark(cells, row):
            return any(self._agreement(row, data, label))
        if row and _PLAIN_LABEL.fullmatch(label) and not label.islower():
            return bool(self._numbered(row)) or any(map(_is_measured, self.columns))
        if not self._numbered(row):
            return False
        others = [cells[each] for each in data[-_ROWS_SAMPLED:]]
        is_statistic = _PLAIN_LABEL.fullmatch(label) or label in ("Average", "Median", "SD", "M")
        stands_out = all(map(spellings.is_number, others)) or self._has_own_blank(row, data)
        stands_out |= label[0].isupper() and not any(text[:1].isupper() for text in others)
        if row and is_statistic and stands_out:
            return True
        agreement = self._agreement(row, data, label)
        return any(agreement) and (
            bool(row and is_statistic) or 2 * sum(agreement) > len(agreement)
        )

    def _is_remark(self, cells: Sequence[str], row: int) -> bool:
        """It stands after all the numbers of a row that has a name of its own."""
        before = [each[row] for each in takewhile(lambda each: each is not cells, self.columns)]
        numbers = sum(map(spellings.is_number, before))
        return len(before) > 1 and all(before) and 0 < numbers == len(self._numbered(row))

    def _has_own_blank(self, row: int, data: Sequence[int]) -> bool:
        return any(not cells[row] and all(cells[each] for each in data) for cells in self.columns)

    def _are_subtotals(self, cells: Sequence[str], rows: Sequence[int], skipped: set[int]) -> bool:
        """Each row sums up the group above it, though a group of one row tells nothing."""
        told = False
        for row in rows[:_MOST_SUMMARIES]:
            ends = range(row, max(0, row - _MOST_SUMMARIES), -1)
            start = end = next((end for end in ends if end - 1 not in skipped), 0)
            while start > 0 and start - 1 not in skipped:
                start -= 1
            agreement = self._agreement(row, range(start, end), _undecorated(cells[row]))
            if 2 * sum(agreement) < len(agreement):
                return told and row == self.last_with_numbers  # the grand total
            told |= any(agreement)
        return told

    def unlabelled(self) -> tuple[int, int, str] | None:
        """The last row, or the first of a run at the foot that leaves the first column blank."""
        last = first = self.height - 1
        while last - first < _MOST_SUMMARIES and first and not self.columns[0][first - 1]:
            first -= 1
        row = next(filter(self._sums_up_those_above, dict.fromkeys((first, last))), None)
        return None if row is None else (row, 0, "totals or means of the others")

    def _sums_up_those_above(self, row: int) -> bool:
        above, numbered = range(row), self._numbered(row)
        if len(above) < 2 or not numbered:
            return False
        naming = [c for c in self.columns if _counts_rows(c[:row]) or not _is_measured(c)]
        blank = [
            cells[row] in spellings.NO_VALUE and spellings.NO_VALUE.isdisjoint(cells[:row])
            for cells in naming
        ]
        if blank and (all(blank) or (blank[0] and naming[0] is self.columns[0])):
            agreement = self._agreement(row, above, "")
            return any(agreement) and 2 * sum(agreement) >= len(agreement)
        return row == self.height - 1 and self._adds_up_exactly(row, numbered)

    def _adds_up_exactly(self, row: int, numbered: Sequence[Sequence[str]]) -> bool:
        """With no label to go by, it must be too much for chance. A half is no rare share."""
        evidence = 0
        for cells in numbered:
            if cells is self.columns[0] and _counts_rows(cells):
                continue
            last, *others = (roughly(text) or 0 for text in cells[:-_ROWS_SAMPLED:-1])
            if min(others) >= 0 and sum(others) > last * 1.001:  # a long table's quick way out
                return False
            stretch = _Stretch(cells, range(row))
            if not stretch.has_sum(cells[row], rounded=False):
                return False
            if stretch.nonzero > 2 and roughly(cells[row]) not in (0.5, 50):
                evidence += stretch.nonzero + 2 * (_significant_digits(cells[row]) > 2)
        return evidence > 4

    def note(self) -> tuple[int, int, str] | None:
        first, *others = (cells[-1] for cells in self.columns)
        is_note = _NOTE.fullmatch(first) and others and not any(others)
        return (self.height - 1, 0, "a note, not data") if is_note else None
