"""Where YAML nodes stand in their file's text, and splices that keep that text valid YAML."""

from __future__ import annotations

import json
import re
from functools import lru_cache

from rsacheck.base.values.kinds import Record, Value
from rsacheck.base.values.printing import spelling_of
from rsacheck.language.syntax.source import Scalar, Source
from rsacheck.language.syntax.yaml_nodes import YamlList, YamlMap, YamlNode
from rsacheck.tools.mutation.edits import Splice

_ANCHOR_OR_TAG = re.compile(r"(?:[&!][^\s,\[\]{}]*(?:\s|#.*)*)*")
_SPACE = re.compile(r"\s*")
_SPACE_IN_DOUBLE_QUOTES = re.compile(r"(?:\s|\\[\snrtNLP_])*")
_ESCAPE = re.compile(r"\\(?:x..|u....|U........|.)")
_LINE_BREAK = re.compile("\r\n|[\n\r\x85\u2028\u2029]")
_COMMA = re.compile(r"\s*,\s*")


@lru_cache(maxsize=16)
def _line_starts(source: Source) -> list[int]:
    return [0, *(found.end() for found in _LINE_BREAK.finditer(source.text))]


def _offset(source: Source, line: int, column: int) -> int:
    return _line_starts(source)[line] + column


def _start(node: YamlNode) -> int:
    return _offset(node.source, node.line, node.column)


def _past(pattern: re.Pattern[str], text: str, position: int) -> int:
    found = pattern.match(text, position)
    return found.end() if found else position


def _content_start(node: YamlNode) -> int:
    return _past(_ANCHOR_OR_TAG, node.source.text, _start(node))


@lru_cache(maxsize=64)
def _characters(scalar: Scalar) -> dict[int, tuple[int, int]] | None:
    """The stretch of the file that spells each visible character."""
    text, style, position = scalar.source.text, scalar.style, _content_start(scalar)
    if style in (">", "|"):
        position = text.find("\n", position)
    elif style:
        position += 1
    stretches = {}
    for place, character in enumerate(scalar.text):
        if character.isspace():
            continue
        start = _past(_SPACE_IN_DOUBLE_QUOTES if style == '"' else _SPACE, text, position)
        spelling = "''" if style == character == "'" else character
        if style == '"' and text.startswith("\\", start):
            position = _past(_ESCAPE, text, start)
        elif text.startswith(spelling, start):
            position = start + len(spelling)
        else:
            return None
        stretches[place] = start, position
    return stretches


def within(scalar: Scalar, start: int, end: int, new: str) -> Splice | None:
    """Replaces a stretch of the scalar's own text with text that needs no escapes."""
    origin = _start(scalar)
    if not scalar.style and scalar.source.text.startswith(scalar.text, origin):
        return Splice(origin + start, origin + end, new)
    stretches = _characters(scalar)
    old = scalar.text[start:end]
    if not stretches or not old.strip():
        return None
    first, last = end - len(old.lstrip()), start + len(old.rstrip()) - 1
    return Splice(stretches[first][0], stretches[last][1], new)


def _end(node: YamlNode) -> int | None:
    if not isinstance(node, Scalar):
        return _offset(node.source, *node.end) if node.bracketed else None
    quoted = node.style in ("'", '"')
    if quoted and not node.text:
        return _content_start(node) + 2
    whole = within(node, 0, len(node.text), "")
    if whole is None or not quoted:
        return whole.end if whole else None
    return node.source.text.index(node.style, whole.end) + 1


def replaced(node: YamlNode, new: str) -> Splice | None:
    end = _end(node)
    return None if end is None else Splice(_content_start(node), end, new)


def _holds(collection: YamlList | YamlMap, item: YamlNode) -> bool:
    """Whether the item is written inside the collection, as an alias or a merged key is not."""
    return (collection.line, collection.column) <= (item.line, item.column) < collection.end


def without_item(items: YamlList, item: YamlNode) -> Splice | None:
    text, start, end = items.source.text, _start(item), _end(item)
    if end is None or not _holds(items, item):
        return None
    if not items.bracketed:
        dash = text.rfind("-", 0, start)
        return Splice(dash, end, "" if len(items.items) > 1 else " []")
    if comma := _COMMA.match(text, end):
        return Splice(start, comma.end(), "")
    comma_before = re.compile(r",\s*\Z").search(text, max(_start(items), start - 200), start)
    return Splice(comma_before.start() if comma_before else start, end, "")


def with_entry(collection: YamlList | YamlMap, entry: str, near: str = "") -> Splice:
    """Adds an item or a `key: value`: before the key that is named, or else first."""
    text, position = collection.source.text, _content_start(collection)
    position += collection.bracketed
    for key in collection.items[::2] if near else ():
        if isinstance(key, Scalar) and key.text == near and _holds(collection, key):
            position = _start(key)
    if collection.bracketed:
        return Splice(position, position, entry + (", " if collection.items else ""))
    indent = " " * (position - text.rfind("\n", 0, position) - 1)
    dash = "- " if isinstance(collection, YamlList) else ""
    return Splice(position, position, f"{dash}{entry}\n{indent}")


def value_under(mapping: YamlMap, name: str) -> YamlNode | None:
    found = (
        value for key, value in mapping.pairs() if isinstance(key, Scalar) and key.text == name
    )
    return next(found, None)


def as_yaml(value: Value) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(as_yaml, value))}]"
    if isinstance(value, Record):
        fields = (f"{as_yaml(name)}: {as_yaml(field)}" for name, field in value.fields.items())
        return f"{{{', '.join(fields)}}}"
    text = spelling_of(value)
    is_plain = re.fullmatch(r"-?\w[\w ./=]*", text)
    return text if is_plain else json.dumps(text, ensure_ascii=False)
