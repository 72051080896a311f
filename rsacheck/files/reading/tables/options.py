"""What a `data` entry says about its table."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from rsacheck.base.errors import InputError, did_you_mean
from rsacheck.files.reading import shapes
from rsacheck.files.reading.files import UTF_8
from rsacheck.files.reading.tables.sheet import Part
from rsacheck.language.syntax.source import Scalar
from rsacheck.language.syntax.yaml_nodes import YamlList, YamlMap, YamlNode

_KEYS = (
    *("file", "file_column", "sheet", "format", "encoding"),
    *("skip", "rows", "decimal", "text", "missing", "key"),
)
_CHOICES = {"decimal": ("point", "comma"), "rows": ("all",), "format": ("pcibex",)}


@dataclass(frozen=True)
class TableOptions:
    files: Sequence[Scalar]
    text: Sequence[Scalar] = ()
    key: Sequence[Scalar] = ()
    missing: frozenset[str] = frozenset()
    decimal_mark: str | None = None
    all_rows: bool = False
    is_pcibex: bool = False
    skip: tuple[int, ...] = ()
    file_column: Scalar | None = None
    sheet: Scalar | None = None
    encoding: str = UTF_8

    def is_text(self, column: str) -> bool:
        return any(name.text == column for name in self.text)

    def check_columns(self, columns: Collection[str]) -> None:
        for name in (*self.text, *self.key):
            if name.text not in columns:
                hint = did_you_mean(name.text, columns) or f"it has {', '.join(columns)}"
                raise InputError(f'{self.files[0].text} has no column "{name.text}"', name, hint)

    def skipped(self, last: int, file: str) -> set[int]:
        """The numbers of the rows to leave out."""
        if beyond := [each for each in self.skip if abs(each) > last]:
            raise InputError(
                f"{file} has no row {beyond[0]} to skip, but only {last}", self.files[0]
            )
        return {each if each > 0 else last + 1 + each for each in self.skip}

    def to_skip(self, part: Part, *rows: int) -> str:
        """The option that leaves out these rows of data too. Row -1 is the header."""
        numbers = ((part.numbers[row], row) if row >= 0 else (part.header, row) for row in rows)
        more = (n - part.last - 1 if row > 0 and part.last - n < 3 else n for n, row in numbers)
        is_one_file = not self.files[1:] and "*" not in self.files[0].text
        warning = "" if is_one_file else " if every file has such a row, and else delete it"
        return f"give the table skip: {[*self.skip, *more]}{warning}"


def read_options(node: YamlNode) -> TableOptions:
    keys = dict(shapes.keyed(node, "a data set", _KEYS)) if isinstance(node, YamlMap) else {}
    keys |= {} if isinstance(node, YamlMap) else {"file": node}
    if "file" not in keys:
        raise InputError("a data set needs its file", node)
    for key, choices in _CHOICES.items():
        if key in keys and shapes.free_text(keys, key) not in choices:
            hint = "to use only some, filter them: [row for row in table if …]" * (key == "rows")
            raise InputError(f"{key} must be {' or '.join(choices)}", keys[key], hint or None)
    for each in _listed(keys, "skip"):
        if not re.fullmatch("-?[1-9][0-9]{0,9}", each.text):
            raise InputError("skip counts rows from 1, or from -1 at the end", each)
    single = {k: shapes.scalar(keys[k], k) for k in _KEYS[1:5] if _listed(keys, k)}
    encoding = single["encoding"].text if "encoding" in single else UTF_8
    try:
        "".encode(encoding)
    except (LookupError, ValueError):
        raise InputError("this is no encoding", keys["encoding"], "try utf-16 or cp1252") from None
    return TableOptions(
        _listed(keys, "file"),
        _listed(keys, "text"),
        _listed(keys, "key"),
        frozenset(each.text.strip() for each in _listed(keys, "missing")),
        {"point": ".", "comma": ","}.get(shapes.free_text(keys, "decimal")),
        "rows" in keys,
        "format" in keys,
        tuple(int(each.text) for each in _listed(keys, "skip")),
        single.get("file_column"),
        single.get("sheet"),
        encoding,
    )


def _listed(keys: dict[str, YamlNode], key: str) -> list[Scalar]:
    if key not in keys:
        return []
    node = keys[key]
    items = node.items if isinstance(node, YamlList) else [node]
    if not items or shapes.is_blank(node):
        raise InputError(f"{key} lists nothing", node, "fill it in, or remove it")
    found: dict[str, Scalar] = {}
    for item in items:
        scalar = shapes.scalar(item, f"an item of {key}")
        if found.setdefault(scalar.text, scalar) is not scalar:
            raise InputError(f'"{scalar.text}" is repeated in {key}', scalar, "remove one")
    return list(found.values())
