"""What a `data` entry says about its table."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from rsacheck.errors import InputError, did_you_mean
from rsacheck.reading import shapes
from rsacheck.syntax.source import Scalar
from rsacheck.syntax.yaml_nodes import YamlList, YamlMap, YamlNode

ALL_ROWS = "give the table rows: all"
_KEYS = ("file", "decimal", "text", "missing", "key", "rows")
_MARKS = {"point": ".", "comma": ","}


@dataclass(frozen=True)
class Options:
    file: Scalar
    decimal_mark: str | None = None
    text: Sequence[Scalar] = ()
    missing: frozenset[str] = frozenset()
    key: Sequence[Scalar] = ()
    all_rows: bool = False

    def check_columns(self, columns: Collection[str]) -> None:
        for name in (*self.text, *self.key):
            if name.text not in columns:
                hint = did_you_mean(name.text, columns) or f"it has {', '.join(columns)}"
                raise InputError(f'{self.file.text} has no column "{name.text}"', name, hint)


def read_options(node: YamlNode) -> Options:
    keys = {"file": node}
    if isinstance(node, YamlMap):
        keys = shapes.keyed(node, "a data set", _KEYS)
    if "file" not in keys:
        raise InputError("a data set needs its file", node)
    decimal = shapes.free_text(keys, "decimal")
    if decimal and decimal not in _MARKS:
        raise InputError("decimal must be point or comma", keys["decimal"])
    if "rows" in keys and shapes.free_text(keys, "rows") != "all":
        hint = "to use only some, filter them: [row for row in table if …]"
        raise InputError("rows can only be all", keys["rows"], hint)
    return Options(
        shapes.scalar(keys["file"], "the path of a table"),
        _MARKS.get(decimal),
        _listed(keys, "text"),
        frozenset(each.text.strip() for each in _listed(keys, "missing")),
        _listed(keys, "key"),
        "rows" in keys,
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
