"""Whether a point or a comma in a column's numbers is its decimal mark."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from rsacheck.files.reading.tables.columns import CellFault
from rsacheck.files.reading.tables.spellings import GROUPED

_NAME_THE_MARK = "remove thousands separators, or name the mark: {file: …, decimal: point} or comma"


class Marks:
    """The different numbers of a column that have each mark."""

    def __init__(self, numbers: Sequence[str]) -> None:
        self.numbers = {mark: [text for text in numbers if mark in text] for mark in ".,"}
        self.used = {mark for mark, texts in self.numbers.items() if texts}
        # Those that cannot be separating thousands.
        self.certain = {m for m in self.used if not all(map(GROUPED.fullmatch, self.numbers[m]))}


def doubts(
    own: Marks, table: Callable[[], Iterable[Marks]], separator: str, named: str | None
) -> dict[str, CellFault]:
    """The numbers of a column that cannot be read. In the rest, either mark is the decimal one."""
    if named:
        hint = "write it with the decimal mark that the table's entry names, and no other sign"
        others = own.numbers["," if named == "." else "."]
        return {text: CellFault(f'"{text}" is not a plain number', hint) for text in others}
    if len(own.used) == 2:
        return _mixed(own)
    if own.used == own.certain and separator not in own.used:
        return {}
    shown = {
        m for c in table() for m in c.certain if m != separator or not _may_be_lists(c.numbers[m])
    }
    for mark in own.used:
        texts = own.numbers[mark]
        if mark not in own.certain and not _is_vouched_for(mark, shown, separator):
            doubt = "could hold a decimal mark or a thousands separator"
            return {text: CellFault(f'"{text}" {doubt}', _NAME_THE_MARK) for text in texts}
        if mark == separator and "." in shown and _may_be_lists(texts):
            doubt = "could be a list or have a decimal comma, and other columns have points"
            hint = "save the table with one decimal mark, or list this column under text"
            return {text: CellFault(f'"{text}" {doubt}', hint) for text in texts}
    return {}


def _may_be_lists(texts: Sequence[str]) -> bool:
    """Between commas, "1,2" may be two choices."""
    return not any(text[0] in "0-−," for text in texts)


def _is_vouched_for(mark: str, shown: set[str], separator: str) -> bool:
    if mark == ("," if separator == ";" else "."):
        return mark in shown or not shown
    # Between commas, even another column's "0,1" may be a list of choices.
    return shown == {mark} and mark != separator


def _mixed(own: Marks) -> dict[str, CellFault]:
    points, commas = own.numbers["."], own.numbers[","]
    fault = CellFault(
        f'this column has numbers with a point ("{points[0]}") and with a comma ("{commas[0]}")',
        "save it with one decimal mark and no thousands separators",
    )
    odd = commas if len(commas) <= len(points) else points
    if len(own.certain) == 1:
        odd = points if "," in own.certain else commas
    return dict.fromkeys((*odd, *filter(GROUPED.fullmatch, points + commas)), fault)
