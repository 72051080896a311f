"""JSON values that can say on which line they were written."""

from __future__ import annotations

import json
import re
from typing import Any

from rsacheck.base.caching import by_identity
from rsacheck.base.errors import InputError, Span, did_you_mean
from rsacheck.language.syntax.source import Source
from rsacheck.limits import NESTING

_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[][{}]')
_SEPARATORS = re.compile(r"[\s,:]*")


@by_identity
class LocatedJson:
    value: Any
    source: Source
    path: tuple[str | int, ...] = ()

    def span(self) -> Span:
        """Finds the value's position by scanning the text again, which only an error needs."""
        text, decode = self.source.text, json.JSONDecoder().raw_decode

        def skip(offset: int) -> int:
            match = _SEPARATORS.match(text, offset)
            return match.end() if match else offset

        offset = skip(0)
        for step in self.path:
            offset, index = skip(offset + 1), 0
            while index != step:
                value, end = decode(text, offset)
                offset, index = skip(end), index + 1
                if isinstance(step, str) and index % 2 and value == step:
                    break
        return _span_at(self.source, offset)

    def has(self, key: str) -> bool:
        return isinstance(self.value, dict) and key in self.value

    def __getitem__(self, key: str) -> LocatedJson:
        if not isinstance(self.value, dict):
            raise InputError(f'an object with the key "{key}" is needed here', self)
        if key not in self.value:
            hint = "check its spelling" if did_you_mean(key, self.value) else None
            raise InputError(f'this object lacks the key "{key}"', self, hint)
        return LocatedJson(self.value[key], self.source, (*self.path, key))

    def members(self) -> list[LocatedJson]:
        if not isinstance(self.value, list) or not self.value:
            raise self._must_be("a list that is not empty")
        return [
            LocatedJson(each, self.source, (*self.path, i)) for i, each in enumerate(self.value)
        ]

    def text(self) -> str:
        if not isinstance(self.value, str):
            raise self._must_be("text")
        return self.value

    def whole_number(self) -> int:
        if type(self.value) is not int:
            raise self._must_be("a whole number")
        return self.value

    def _must_be(self, kind: str) -> InputError:
        name = self.path[-1] if self.path and isinstance(self.path[-1], str) else "this"
        return InputError(f"{name} must be {kind}", self)


def read_json(source: Source) -> LocatedJson:
    depth = 0
    for match in _STRING_OR_BRACKET.finditer(source.text):
        depth += (match[0] in "[{") - (match[0] in "]}")
        if depth > NESTING:
            message = f"JSON nesting is past the limit of {NESTING} levels"
            raise InputError(message, _span_at(source, match.start()))

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key, value in pairs:
            if key in found:
                raise InputError(f'the key "{key}" is repeated in an object', source.span())
            found[key] = value
        return found

    try:
        return LocatedJson(json.loads(source.text, object_pairs_hook=without_repeats), source)
    except json.JSONDecodeError as error:
        place = _span_at(source, error.pos)
        raise InputError(f"this is not valid JSON: {error.msg}", place) from None
    except ValueError:
        raise InputError("a number in this file has too many digits", source.span()) from None


def _span_at(source: Source, offset: int) -> Span:
    before = Source(source.name, source.text[:offset]).lines
    return source.span(len(before) - 1, len(before[-1]))
