"""The few rules by which a row is doubted. Floats serve here, since they only choose a refusal."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import islice, pairwise
from typing import NoReturn

from rsacheck.base.errors import InputError
from rsacheck.files.reading.tables import spellings
from rsacheck.files.reading.tables.options import TableOptions
from rsacheck.files.reading.tables.sheet import Part
from rsacheck.files.reading.tables.spellings import is_measure, roughly

_Columns = dict[int, Sequence[str]]
_Texts = frozenset[str]

_SAYS_SO = re.compile(r"(?i:.*(?:total|sum|mean|average|avg).*)|M")
_ALSO_WORDS = ("", "word", "token", "text", "item", "name")  # that a list of words may hold
_ROWS_SAMPLED = 50


def check_rows(part: Part, options: TableOptions) -> None:
    if options.all_rows:
        return
    if part.header:
        _check_header(part, options)
    no_value, count = spellings.NO_VALUE | options.missing, len(part.numbers)
    columns = dict(enumerate(part.columns))
    for column, cells in columns.items() if part.separator is None else ():
        columns[column] = [each if isinstance(each, str) else "" for each in cells]
    for column, cells in columns.items() if options.missing else ():
        columns[column] = ["NA" if each in options.missing else each for each in cells]

    def has_numbers(row: int) -> bool:
        return any(spellings.is_number(each[row]) for each in columns.values())

    tallies, totals = cache(lambda column: Counter(columns[column])), [*_totals(columns)]
    foot = count - 1 - (count > 3 and not has_numbers(count - 1))  # it may have a note under it
    for rows in ([foot], [0], [foot - 1, foot], [0, foot])[: 4 if count > 4 else 2]:
        is_near = count > 2 and all(_is_near(cells, total, rows) for cells, total in totals)
        if is_near and (kind := _summary(columns, part.names, tallies, rows, no_value)):
            rule = f"this row is the {kind} of the others"
            _refuse(part, options, rule, [*rows, *range(foot + 1, count)])
    for rows in ([0], [count - 1], [0, 1], [0, 1, 2])[: min(count, 4)] if count > 1 else ():
        words = [c for c, cells in columns.items() if _are_lone_words(cells, rows, no_value)]
        is_label = words[:1] == [0] and not re.search("[0-9]", columns[0][rows[0]])
        is_data = not is_label and any(map(has_numbers, rows))
        if words and not is_data and not options.is_text(part.names[words[0]]):
            rule = "this row has words where all the others have numbers"
            _refuse(part, options, rule, rows, words[0])


def _refuse(
    part: Part, options: TableOptions, rule: str, rows: list[int], column: int = 0
) -> NoReturn:
    hint = f"to leave it out, {options.to_skip(part, *rows)}; if it is data, rows: all"
    if not rows[0] and part.header and "words" in rule:
        hint += f"; if it is the header or a title, {options.to_skip(part, -1, *rows[:-1])}"
    raise InputError(rule, part.place(rows[0], column), hint)


def _are_lone_words(cells: Sequence[str], rows: list[int], no_value: _Texts) -> bool:
    """Whether these rows hold words among numbers: two at least, or one beside a phrase."""
    words = [cells[row] for row in rows]
    if any(w in no_value or is_measure(w) or w.lower() in spellings.NEVER_LABELS for w in words):
        return False
    others = (text for row, text in enumerate(cells) if row not in rows and text not in no_value)
    needed = 1 if " " in words[0] else 2
    is_enough = sum(map(spellings.is_number, islice(others, needed))) == needed
    return is_enough and all(map(spellings.is_number, others))


def _totals(columns: _Columns) -> Iterator[tuple[Sequence[str], float]]:
    """Each all-numeric column after the first, with its total, which clears most rows at once."""
    for cells in islice(columns.values(), 1, None):
        with suppress(ValueError):
            yield cells, sum(map(float, cells))


def _is_near(cells: Sequence[str], total: float, rows: list[int]) -> bool:
    value, rest = float(cells[rows[0]]), total - sum(float(cells[row]) for row in rows)
    is_far = abs(value - rest) > len(cells) + abs(rest) / 100
    return not (is_far and abs(value - rest / (len(cells) - len(rows))) > 1 + abs(value) / 100)


def _summary(
    columns: _Columns,
    names: Sequence[str],
    tallies: Callable[[int], Counter[str]],
    rows: list[int],
    no_value: _Texts,
) -> str:
    """What the first row is of the others in every column of numbers: "total", "mean" or "".

    A second row is left out of the others. It must be such a row too, unless a label vouches.
    """
    found, labels, counts = list[list[set[str]]](), list[str](), list[int]()
    signs, varies = 0, False
    for column, cells in columns.items():
        own = [cells[row] for row in rows]
        if None in map(roughly, own):
            labels += own[:1] * (column == 0 or own[0] not in no_value)
            continue
        others = {t: left for t, n in tallies(column).items() if (left := n - own.count(t))}
        numbers = {text: x for text in others if (x := roughly(text)) is not None}
        count, values = sum(map(others.__getitem__, numbers)), numbers.values()
        # The first column may number the rows, and give a total some other number as its label.
        is_index = column == 0 and 2 < count == len(values) == max(values) - min(values) + 1
        is_index = is_index and roughly(own[0]) not in (min(values) - 1, max(values) + 1)
        if count < 2 or (is_index and len(columns) > 1):
            continue
        total = sum(x * others[text] for text, x in numbers.items())
        places = max(map(spellings.decimal_places, numbers))
        found.append([_relations(text, total, count, places) for text in own])
        if not found[-1][0]:
            return ""
        counts, varies = counts + [count] * any(values), varies or len(values) > 1
        signs += count > 2 and spellings.decimal_places(own[0]) > places
    is_named = any(_SAYS_SO.fullmatch(each) for each in labels if each)
    signs += is_named or any(not each or each in names for each in labels)
    if not counts or not (is_named or all(each[-1] for each in found)):
        return ""
    signs += min(counts) > 2 and "All" in labels  # as pandas writes it; with two, a quantifier
    if any(all("total" in each[row] for each in found) for row in (0, -1)):
        return "total" if min(counts) > 2 or signs else ""
    return "mean" if signs and varies else ""


def _relations(text: str, total: float, count: int, places: int) -> set[str]:
    """Which of "total" and "mean" a number may be, allowing for rounding except in counts."""
    value, own_places = roughly(text) or 0, spellings.decimal_places(text)
    half, own_half = 10**-places / 2, 10**-own_places / 2
    rounding = half * (count if value in (1, 100) else min(count, 2.5 * math.sqrt(count)))
    is_exact = not places and not own_places and value != 100 and rounding > abs(total) / 100
    slack = 1e-9 * abs(total) + (0 if is_exact else 0.999 * (rounding + own_half))
    found = {"total"} if abs(value - total) <= slack else set()
    slack = 1e-9 * abs(value) + own_half + (half if places else 0)
    return found | ({"mean"} if abs(value - total / count) <= slack else set())


def _check_header(part: Part, options: TableOptions) -> None:
    names, samples = part.names, [cells[:_ROWS_SAMPLED] for cells in part.columns]
    if len(names) > 1 and names[-1] in part.columns[-1]:
        for row, (first, *rest) in enumerate(zip(*part.columns, strict=True)):
            if rest == names[1:] and names[0] in (first.lstrip("\ufeff"), "row_name"):
                _refuse(part, options, "this row repeats the header", [row])
    # A word over numbers, or an option that names a column, shows that there is a header.
    if options.text or options.key or any(map(spellings.heads_numbers, names, samples)):
        return
    if _are_levels(names, samples):
        return
    for column, (name, cells) in enumerate(zip(names, samples, strict=True)):
        is_like = _shape(name) in map(_shape, cells) and name.lower() not in _ALSO_WORDS
        if is_like or (name and name in spellings.NO_VALUE):
            message = f'this table has no header: "{name}" looks like the data under it'
            hint = (
                f"add a row of names; if this is a title, {options.to_skip(part, -1)}; if the next "
                f"is a second header, {options.to_skip(part, 0)}; if all is well, rows: all"
            )
            raise InputError(message, part.span_of(part.header, column), hint)


def _shape(text: str) -> str:
    """A key that is the same for cells that are alike, as `s01` and `s02` are."""
    if is_measure(text) or text.lower() in ("yes", "no", "inf", "-inf"):
        return "a measure"
    return "a sentence" if " " in text and text[-1] in ".?!" else re.sub("[0-9]", "0", text)


def _are_levels(names: Sequence[str], samples: Sequence[Sequence[str]]) -> bool:
    """Whether names are levels, as in `utterance,0,1,2`: rising evenly, or far above the data."""
    levels = [x for x in map(roughly, names) if x is not None]
    steps = {round(b - a, 9) for a, b in pairwise(levels)}
    below = [x for cells in islice(samples, 1, None) for x in map(roughly, cells) if x is not None]
    if names[0] == "row_name" or not steps or min(steps) <= 0 or len(levels) != len(names) - 1:
        return names[0] == "row_name"
    is_far = levels[0] > 10 * max(map(abs, below), default=math.inf)
    is_first_a_name = _shape(names[0]) not in map(_shape, samples[0])
    is_first_a_name &= any(len(text) != len(names[0]) for text in samples[0])
    return is_first_a_name and (is_far or (len(steps) == 1 and len(levels) > 2))
