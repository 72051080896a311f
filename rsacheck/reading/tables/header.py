"""Finding the names of the columns, and refusing a first row that does not hold them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

from rsacheck.errors import InputError, Span
from rsacheck.reading.tables import spellings
from rsacheck.reading.tables.options import ALL_ROWS, Options
from rsacheck.reading.tables.sheet import Sheet
from rsacheck.reading.tables.splitting import quotes_its_header

_ROWS_SAMPLED = 200
_USUAL_NAME = re.compile(
    r"(?:.*[_.]|.* (?=id|name))?(?:id|name|item|word|token|utterance|message|sentence|text|world"
    r"|state|object|referent|subject|participant|trial|condition|group|label|response|stimulus"
    r"|u|utt|quantifier|adjective)s?",
    re.IGNORECASE,
)
_UNIT = re.compile(
    r"[(\[]?(?:ms|m?secs?|(?:milli)?seconds|[cm]m|kg|Hz|dB|bits|%)[)\]]?|[(\[][a-zµ/-]{1,3}[)\]]"
)
_YES_OR_NO = ({"yes", "no"}, {"Yes", "No"}, {"T", "F"}, {"Y", "N"})
_NO_TITLE = "the first line must name the columns, with no title above it"


def column_names(sheet: Sheet, options: Options) -> list[str]:
    """One for each column, and "" if it has none. It leaves in the sheet the header and data."""
    if not options.all_rows:
        _drop_qualtrics_headers(sheet)
    if len(sheet.rows) < 2:
        raise InputError("this table has no rows under its header", Span(sheet.file))
    names = [""] * _has_untitled_row_names(sheet) + sheet.rows[0]
    while len(names) > 1 and not names[-1] and not _has_cells(sheet, len(names) - 1):
        names.pop()
    _check_widths(sheet, names)
    if not options.all_rows:
        body, as_written = sheet.rows[1:_ROWS_SAMPLED], {name.text for name in options.text}
        sample = [
            ["" if name in as_written or row[c] in options.missing else row[c] for row in body]
            for c, name in enumerate(names)
        ]
        _refuse_title(sheet, names)
        _refuse_repeats(sheet)
        if not (options.text or options.key):  # which name columns, and so vouch for the header
            _refuse_data_as_names(sheet, names, sample)
        _refuse_second_header(sheet, sample)
    if not names[0] and "row_name" not in names and _has_cells(sheet, 0):
        names[0] = "row_name"  # R and pandas leave it untitled
    return names


def _drop_qualtrics_headers(sheet: Sheet) -> None:
    """Under the names it writes the questions, and then a row that nothing else writes."""
    for row, cells in enumerate(sheet.rows[1:3], 1):
        if all(re.match("""{["']ImportId["']:""", cell) for cell in cells if cell) and any(cells):
            sheet.drop(slice(1, row + 1))
            return


def _has_untitled_row_names(sheet: Sheet) -> bool:
    """R's write.table gives them no cell in the header."""
    width = len(sheet.rows[0]) + 1
    return (
        all(len(row) == width for row in sheet.rows[1:])
        and quotes_its_header(sheet)
        and all(sheet.lines[start].startswith('"') for start in sheet.starts)
        and any(row[-1] for row in sheet.rows[1:])
        and len({row[0] for row in sheet.rows[1:]}) == len(sheet.rows) - 1
        and (sheet.separator != "," or not all(row[-1].isdigit() for row in sheet.rows[1:]))
    )


def _has_cells(sheet: Sheet, column: int) -> bool:
    return any(column < len(row) and row[column] for row in sheet.rows[1:])


def _check_widths(sheet: Sheet, names: Sequence[str]) -> None:
    width = len(names)
    for row, cells in enumerate(sheet.rows):
        # With one column, the sign after `Hello,` may be part of the word.
        if len(cells) == width or not row or (1 < width < len(cells) and not any(cells[width:])):
            continue
        if len(cells) == len(sheet.rows[0]) and not any(cells[width:]):
            continue
        hint = (
            f"{_NO_TITLE}, and a cell that holds {sheet.separator!r} (such as a decimal comma) "
            "needs quotes"
        )
        if names[0].startswith("#") or cells[0].startswith("#"):
            hint = f"remove the comments, such as PCIbex writes: {_NO_TITLE}"
        elif all(len(other) == width + 1 for other in sheet.rows[1:]):
            hint += "; if the rows start with their names, as from R, give that column a name too"
        raise InputError(
            f"this row has {len(cells)} cells, but the header on line {sheet.starts[0] + 1} "
            f"has {width}",
            sheet.place(row),
            hint,
        )


def _refuse_title(sheet: Sheet, names: Sequence[str]) -> None:
    """Notes may stand in a column without a name. But a title leaves a header below it unnamed."""
    below = sheet.rows[1][: len(names)]
    is_wordy = all(below) and not any(map(spellings.is_measure, below))
    if is_wordy or sum(map(bool, names)) < 2:
        for column, name in enumerate(names):
            if column and not name and _has_cells(sheet, column):
                message = f"column {column + 1} has no name"
                raise InputError(message, sheet.place(0, column), _NO_TITLE)


def _refuse_repeats(sheet: Sheet) -> None:
    first, *others = sheet.rows[0]
    starts = first, f"\ufeff{first}", f'\ufeff"{first}"'  # each joined file brings its own mark
    for row, cells in enumerate(sheet.rows):
        if row and cells[0] in starts and cells[1 : len(others) + 1] == others:
            hint = f"remove this line; or if it is data, {ALL_ROWS}"
            raise InputError("the header is repeated here", sheet.place(row), hint)


def _refuse_data_as_names(sheet: Sheet, names: Sequence[str], sample: Sequence[list[str]]) -> None:
    measured = [c for c, cells in enumerate(sample) if names[c] and spellings.are_measures(cells)]
    like_data = [c for c in measured if _is_like_a_measure(names[c])]
    is_usual = not names[0] or any(map(_USUAL_NAME.fullmatch, names))
    if len(like_data) < len(measured):
        return  # a word stands over numbers
    if like_data:
        levels, below = [names[c] for c in like_data], [sample[c][0] for c in like_data]
        if len(levels) < len(names) and _are_levels(levels, below, is_usual):
            return
    elif not is_usual:
        like_data = [c for c, name in enumerate(names) if name and _is_like(name, sample[c])]
    if like_data:
        raise InputError(
            f'this table seems to have no header: "{names[like_data[0]]}" looks like the data '
            "under it",
            sheet.place(0, like_data[0]),
            f"add a first line to name the columns; or if this line does, {ALL_ROWS}",
        )


def _is_like_a_measure(name: str) -> bool:
    marks = spellings.NO_VALUE - {"missing", "None", "null"} | {"Inf", "-Inf", "-inf"}
    return spellings.is_measure(name) or name in marks


def _are_levels(names: Sequence[str], below: Sequence[str], beside_a_usual_name: bool) -> bool:
    """As in a wide table: `utterance,0,1,2`, or R's `"",FALSE,TRUE`."""
    if [name.lower() for name in names] == ["false", "true"]:
        return not any(text.lower() in spellings.TRUTH_VALUES for text in below)
    step = _even_step(names)
    if beside_a_usual_name:
        return names == ["0"] or step == 1 or (len(names) > 2 and _are_rising(names))
    are_years = all(re.fullmatch("(19|20)[0-9]{2}", name) for name in names)
    is_long = len(names) > (3 if all(map(str.isdigit, below)) else 2)
    return step == 1 and (are_years or is_long) and _even_step(below) != 1


def _are_rising(texts: Sequence[str]) -> bool:
    numbers = [number for number in map(spellings.roughly, texts) if number is not None]
    return len(numbers) == len(texts) and all(low < high for low, high in pairwise(numbers))


def _even_step(texts: Sequence[str]) -> float:
    """By how much each number exceeds the one before; 0 if that varies."""
    numbers = [number for number in map(spellings.roughly, texts) if number is not None]
    steps = {round(after - before, 9) for before, after in pairwise(numbers)}
    return steps.pop() if len(steps) == 1 and len(numbers) == len(texts) else 0


def _is_like(name: str, cells: Sequence[str]) -> bool:
    """Whether it is one of these texts, or a code or a sentence as they all are."""
    if name in cells or spellings.is_number(name):
        return True
    if any({name, *cells} == pair for pair in _YES_OR_NO):
        return True
    if re.search("[0-9]", name):
        return len({re.sub("[0-9]+", "0", text) for text in (name, *cells)}) == 1
    return all(" " in text and text.endswith((".", "?", "!")) for text in (name, *cells))


def _refuse_second_header(sheet: Sheet, sample: Sequence[list[str]]) -> None:
    """Units, descriptions, or the true names under a title: words where the numbers start."""
    measured = [c for c, cells in enumerate(sample) if _has_numbers_below_first(cells)]
    first = {column: sample[column][0] for column in measured}
    words = [column for column, text in first.items() if _is_label(text)]
    units = [column for column in words if _UNIT.fullmatch(first[column])]
    if set(sheet.rows[1]) <= {"", "-", "--", "–", "—"}:  # the unit of what has none
        units = [column for column in measured if first[column]]
    elif _is_for_units(sheet.rows[1], sample):
        units += [column for column in measured if _is_unit_or_scale(first[column])]
    if units or (words and not any(map(spellings.is_measure, first.values()))):
        column = (units or words)[0]
        raise InputError(
            f'this row looks like units or a second header: "{first[column]}" stands above numbers',
            sheet.place(1, column),
            f"keep one line of names, with no title above it; or if this row is data, {ALL_ROWS}",
        )
    for column in measured:
        text = sheet.rows[-1][column]
        if _UNIT.fullmatch(text) or (
            _is_for_units(sheet.rows[-1], sample) and _is_unit_or_scale(text)
        ):
            hint = f"remove it; or if it is data, {ALL_ROWS}"
            raise InputError(f'this row looks like units: "{text}"', sheet.place(-1, column), hint)


def _is_for_units(row: Sequence[str], sample: Sequence[list[str]]) -> bool:
    """It says so, or it alone has no name."""
    return row[0].lower() in ("unit", "units") or (not row[0] and all(sample[0][1:-1]))


def _is_unit_or_scale(text: str) -> bool:
    return (
        bool(re.fullmatch(r"[0-9]+ ?[-–] ?[0-9]+|[a-zµ°/]{1,3}", text))
        and text not in spellings.NO_VALUE
    )


def _has_numbers_below_first(cells: Sequence[str]) -> bool:
    """There may be a third row of headers, so the top of the column counts for less."""
    return spellings.are_measures(cells[1:]) or spellings.are_measures(cells[2:])


def _is_label(text: str) -> bool:
    """As opposed to what stands among numbers in honest data, such as `some`, `3a` or `null`."""
    is_code = re.fullmatch(r"[0-9][\w.,:-]*|[-+]?[Ii]nf(?:inity)?|[0-9a-f]{6,}|[A-Z]+_[A-Z]+", text)
    is_known = (
        text in spellings.NO_VALUE | spellings.FAILED_FORMULAS
        or text.lower() in spellings.QUANTIFIERS
    )
    return not (is_code or is_known or spellings.is_measure(text))
