"""YAML events to nodes. Every scalar stays text, and every node keeps its position."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from sys import intern
from typing import Any, TypeAlias

import yaml

from rsacheck.base.caching import cached_property, numerous
from rsacheck.base.errors import InputError, Span
from rsacheck.language.syntax.source import Scalar, Source
from rsacheck.limits import NESTING, limits, past_limit


@numerous
class Collection:
    source: Source
    line: int
    column: int
    bracketed: bool
    items: Sequence[YamlNode] = ()
    end: tuple[int, int] = (0, 0)

    def span(self) -> Span:
        return self.source.span(self.line, self.column)

    def as_written(self) -> Scalar:
        lines = self.source.lines[self.line : self.end[0] + 1]
        if len(lines) == 1:  # which may be a whole file, so it is not copied
            lines = [lines[0][self.column : self.end[1]]]
        else:
            lines[0], lines[-1] = lines[0][self.column :], lines[-1][: self.end[1]]
        return Scalar("\n".join(lines), self.source, self.line, self.column)


class YamlList(Collection):
    __slots__ = ()


class YamlMap(Collection):
    """Keys and values alternate in `items`."""

    __slots__ = ()

    def pairs(self) -> list[tuple[YamlNode, YamlNode]]:
        return list(zip(self.items[::2], self.items[1::2], strict=True))


class PlainItems(Sequence[Scalar]):
    """Unquoted items in a row inside brackets. A long list is mostly read for its `texts` alone."""

    def __init__(self, texts: list[str], marks: list[Any], source: Source) -> None:
        self.texts, self._marks, self._source = texts, marks, source

    @cached_property
    def _scalars(self) -> list[Scalar]:
        pairs = zip(self.texts, self._marks, strict=True)
        return [Scalar(text, self._source, at.line, at.column, "", True) for text, at in pairs]

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, index: Any) -> Any:
        return self._scalars[index]

    def __iter__(self) -> Iterator[Scalar]:
        return iter(self._scalars)


YamlNode: TypeAlias = Scalar | YamlList | YamlMap

COMMA_HINT = (
    "inside { } or [ ], a comma ends the value: quote the expression, or give it a line of its own"
)
_QUOTE_HINT = (
    'if the value is an expression that starts with [ or a quote, or holds ": ", put it in '
    "single quotes, or on the line after a >"
)
_TOO_DEEP = f"YAML nesting is past the limit of {NESTING} levels"
_BAD_ESCAPE = "this is not valid YAML: found invalid Unicode character escape code"
_SURROGATE = re.compile("[\ud800-\udfff]")
_DEPTH_CHANGE: dict[type, int] = {
    **dict.fromkeys((yaml.SequenceStartEvent, yaml.MappingStartEvent), 1),
    **dict.fromkeys((yaml.SequenceEndEvent, yaml.MappingEndEvent), -1),
}
_PLAIN_TAGS = {None, "!", *(f"tag:yaml.org,2002:{kind}" for kind in ("str", "seq", "map"))}


# PyYAML has the quick one only if it was built with libyaml.
_Parser: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def read_yaml(source: Source) -> YamlNode:
    try:
        _check_size(source)
        return _compose(_Parser(source.text), source)
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, source) from None
    except (ValueError, OverflowError):  # from the Python parser, for an escape past U+10FFFF
        raise InputError(_BAD_ESCAPE, source.span()) from None
    except yaml.YAMLError:
        position = re.search(
            "[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]", source.text
        )
        before = source.text[: position.start() if position else 0]
        raise InputError(
            "this file holds a control character, which YAML does not allow",
            source.span(before.count("\n"), len(before.rpartition("\n")[2])),
            "remove it, and save the file as UTF-8",
        ) from None


def _check_size(source: Source) -> None:
    """Refuses a file of too many items. Counting them is far cheaper than building them."""
    text = source.text
    if 6 * (1 + sum(map(text.count, ",:-?[{"))) <= limits.yaml_nodes:  # each item needs a sign
        return
    depth = 0
    for count, event in enumerate(iter(_Parser(text).get_event, None), 1):
        depth += _DEPTH_CHANGE.get(type(event), 0)
        if depth > NESTING:  # the parser slows down with depth
            return
        if count > limits.yaml_nodes:
            place = source.span(event.start_mark.line, event.start_mark.column)
            raise past_limit("the number of items in this file", "yaml_nodes", place)


def _syntax_error(error: yaml.MarkedYAMLError, source: Source) -> InputError:
    mark = error.problem_mark or error.context_mark
    span = source.span(mark.line, mark.column) if mark else source.span()
    if "nesting depth" in (error.problem or ""):  # libyaml reads ahead, and may get there first
        return InputError(_TOO_DEEP, span)
    hint = _QUOTE_HINT
    # A no-break space that spoils a key or an indent may only show on a later line.
    no_break = [
        number
        for number, line in enumerate(source.lines[: span.line], 1)
        if ("\xa0" in line if number == span.line else re.search("(^[ -]*|:)\xa0", line))
    ]
    if "\t" in span.source_line[: span.column + 1]:
        hint = "indent with spaces, not tabs"
    elif span.source_line.startswith("```"):
        hint = "remove the ``` lines, which are Markdown's"
    elif no_break:
        hint = f"line {no_break[-1]} holds a no-break space; replace it with a plain one"
    elif error.context_mark and re.search("flow|quoted", error.context or ""):
        hint = (
            f"check the bracket or quote opened on line {error.context_mark.line + 1}; an "
            "expression that holds brackets or commas needs quotes inside [ ] or { }"
        )
    return InputError(f"this is not valid YAML: {error.problem}", span, hint)


def _compose(parser: Any, source: Source) -> YamlNode:
    """Build the nodes without recursion, counting each alias at the size it stands for.

    A size counts characters as well as nodes, since an expression is parsed once for each alias.
    """
    top: YamlList | YamlMap = YamlList(source, 0, 0, False)
    items: list[YamlNode] = []  # of `top`, so far
    enclosing: list[tuple[YamlList | YamlMap, list[YamlNode], str | None, int, int]] = []
    anchors: dict[str, tuple[YamlNode, int, int]] = {}  # node, size, height
    size = aliased = height = 0
    texts, marks = list[str](), list[Any]()
    for event in iter(parser.get_event, None):
        kind, mark = type(event), event.start_mark
        if (
            kind is yaml.ScalarEvent
            and top.bracketed
            and not (event.style or event.tag or event.anchor)
        ):
            texts.append(event.value)
            marks.append(mark)
            continue
        if texts:
            size += len(texts) + sum(map(len, texts))
            plain, texts, marks = PlainItems([*map(intern, texts)], marks, source), [], []
            if kind is yaml.SequenceEndEvent and not items:
                top.items = plain
            else:
                items += plain
        size += 1
        if getattr(event, "tag", None) not in _PLAIN_TAGS:
            place = source.span(mark.line, mark.column)
            raise InputError("YAML tags are not read", place, "remove it, or quote the text")
        if kind is yaml.ScalarEvent:
            text = event.value
            if event.style == '"':  # escapes may spell what the file's own text did not
                text = unicodedata.normalize("NFC", text)
                if _SURROGATE.search(text):  # libyaml refuses these itself
                    raise InputError(_BAD_ESCAPE, source.span(mark.line, mark.column))
            scalar = Scalar(text, source, mark.line, mark.column, event.style or "", top.bracketed)
            items.append(scalar)
            size += len(text)
            if event.anchor:
                anchors[event.anchor] = scalar, len(text), 0
        elif kind is yaml.SequenceStartEvent or kind is yaml.MappingStartEvent:
            enclosing.append((top, items, event.anchor, size, height))
            shape = YamlList if kind is yaml.SequenceStartEvent else YamlMap
            top, height = shape(source, mark.line, mark.column, bool(event.flow_style)), 0
            items = []
            _check_nesting(len(enclosing), top)
        elif kind is yaml.SequenceEndEvent or kind is yaml.MappingEndEvent:
            node = top
            node.items = node.items or items
            node.end = event.end_mark.line, event.end_mark.column
            if isinstance(node, YamlMap):
                _merge_keys(node)
            top, items, anchor, size_before, height_before = enclosing.pop()
            items.append(node)
            if anchor:
                anchors[anchor] = node, size - size_before, height + 1
            height = max(height + 1, height_before)
        elif kind is yaml.AliasEvent:
            if event.anchor not in anchors:
                raise InputError(
                    f"the alias *{event.anchor} has no finished anchor before it",
                    source.span(mark.line, mark.column),
                    f"mark the value to reuse with &{event.anchor}",
                )
            target, target_size, target_height = anchors[event.anchor]
            items.append(target)
            size, height = size + target_size, max(height, target_height)
            _check_nesting(len(enclosing) + height, top)
            aliased += target_size
            if aliased > limits.alias_size:
                place = source.span(mark.line, mark.column)
                raise past_limit("this file, with its aliases written out,", "alias_size", place)
    if len(items) > 1:
        hint = "remove the ---, or use a file for each"
        raise InputError("a file holds one YAML document", items[1], hint)
    return items[0] if items else Scalar("", source)


def _check_nesting(depth: int, node: Collection) -> None:
    if depth > NESTING:
        raise InputError(_TOO_DEEP, node)


def _merge_keys(node: YamlMap) -> None:
    """Refuse repeated keys, and apply `<<`: a mapping's own keys win, then earlier bases."""
    seen: dict[str, Scalar] = {}
    own: list[YamlNode] = []
    bases: Sequence[YamlNode] = []
    for key, value in node.pairs():
        if isinstance(key, Scalar) and seen.setdefault(key.text, key) is not key:
            hint = f"it is also on line {seen[key.text].line + 1}; rename or remove one"
            raise InputError(f'the key "{key.text}" is repeated', key, hint)
        if isinstance(key, Scalar) and key.text == "<<" and not key.style:
            bases = value.items if isinstance(value, YamlList) else [value]
        else:
            own += key, value
    inherited: list[YamlNode] = []
    for base in bases:
        if not isinstance(base, YamlMap):
            raise InputError("<< takes a mapping, or a list of mappings", base)
        for key, value in base.pairs():
            if not isinstance(key, Scalar):
                inherited += key, value
            elif key.text not in seen:
                seen[key.text] = key
                inherited += key, value
    node.items = inherited + own
