"""The results of PCIbex and Ibex, whose comments name the columns of the lines below them."""

from __future__ import annotations

import re

from rsacheck.base.errors import InputError, Span
from rsacheck.files.reading.tables.options import TableOptions
from rsacheck.files.reading.tables.sheet import Part, lines_of
from rsacheck.language.syntax.source import Source

_NAME = re.compile(r"#\s+(?:Col\. ([0-9]{1,4}):|([0-9]{1,4})\.) (.+?)\.?")
_ESCAPES = {"%2C": ",", "%0A": "\n", "%25": "%"}  # nothing is quoted


def read_pcibex(source: Source, options: TableOptions) -> Part:
    lines = lines_of(source.text)
    numbers = [n for n, line in enumerate(lines, 1) if line.strip()]
    skipped = options.skipped(max(numbers, default=0), source.name)
    layouts: list[list[str]] = [[]]  # Ibex may give several, which its lines then take in turn
    rows: dict[int, dict[tuple[str, int], str]] = {}  # a name may recur, so each has its count
    turn = 0
    for number in (each for each in numbers if each not in skipped):
        line = lines[number - 1].strip()
        if line.startswith("#"):
            line = line.rstrip(",")
            if line.startswith(("# Columns below", "# The lines below")):
                layouts, turn = [[]] * line.startswith("# Columns"), 0
            elif re.fullmatch(r"# Line [0-9]+:", line):
                layouts.append([])
            elif layouts and (named := _NAME.fullmatch(line)):
                # PCIbex names again only the columns from the first that changes.
                layouts[-1] = [*layouts[-1][: int(named[1] or named[2]) - 1], named[3]]
            continue
        names, cells = layouts[turn % len(layouts)] if layouts else [], line.split(",")
        if len(cells) < len(names) or any(cells[len(names) :]):
            message = f"this line has {len(cells)} cells, but its comments name {len(names)}"
            hint = f"a comma in a value must be written %2C; or leave it out, with skip: [{number}]"
            raise InputError(message, Span(source.name, number, 1, 1, line), hint)
        counted = ((name, names[:place].count(name)) for place, name in enumerate(names))
        rows[number], turn = dict(zip(counted, cells, strict=False)), turn + 1
    keys = [*dict.fromkeys(key for row in rows.values() for key in row)]

    def span_of(number: int, column: int) -> Span:
        own, cells = [*rows[number]], [*rows[number].values()]
        place = own.index(keys[column]) if keys[column] in own else 0
        offset = sum(len(cell) + 1 for cell in cells[:place])
        return Span(source.name, number, offset + 1, len(cells[place]) or 1, lines[number - 1])

    columns = [[_unescaped(row.get(key, "")) for row in rows.values()] for key in keys]
    last = max(numbers, default=0)
    return Part([name for name, _ in keys], columns, [*rows], span_of, ",", last=last)


def _unescaped(text: str) -> str:
    return (
        re.sub("|".join(_ESCAPES), lambda m: _ESCAPES[m[0]], text) if "%" in text else text.strip()
    )
