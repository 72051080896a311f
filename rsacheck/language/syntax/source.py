"""A file's text, and the way from an offset in an expression back to a line and column."""

from __future__ import annotations

import re
import unicodedata

from rsacheck.base.caching import cached_property, numerous
from rsacheck.base.errors import Span


class Source:
    def __init__(self, name: str, text: str, built_in: bool = False) -> None:
        self.name = name
        self.text = unicodedata.normalize("NFC", text)
        self.built_in = built_in

    @cached_property
    def lines(self) -> list[str]:
        return re.split("\r\n|[\n\r\x85\u2028\u2029]", self.text)  # YAML's line breaks

    def span(self, line: int = 0, column: int = 0, width: int = 1) -> Span:
        """The span at a position counted from 0."""
        if line >= len(self.lines):
            line, column = len(self.lines) - 1, len(self.lines[-1])
        text = self.lines[line]
        width = max(1, min(width, len(text) - column))
        return Span(self.name, line + 1, column + 1, width, text, self.built_in)


@numerous
class Scalar:
    """Text at a position in a source. `style` is its YAML quote or block sign, if any."""

    text: str
    source: Source
    line: int = 0
    column: int = 0
    style: str = ""
    in_brackets: bool = False

    def span(self) -> Span:
        return self.span_within(0, len(self.text))

    def span_within(self, start: int, end: int) -> Span:
        """Where a stretch of the text stands, found by matching its visible characters."""
        line, column = self.line, self.column
        if self.style in (">", "|"):
            line, column = line + 1, 0
        elif self.style:
            column += 1
        lines = self.source.lines
        found = self.line, self.column
        for character in "".join(self.text[: start + 1].split()):
            while line < len(lines) and (column := lines[line].find(character, column)) < 0:
                line, column = line + 1, 0
            if line >= len(lines):  # written as an escape
                return self.source.span(self.line, self.column)
            found = line, column
            column += 1
        return self.source.span(*found, end - start)


def standalone(text: str, name: str = "<expression>") -> Scalar:
    """Text that comes from no file, such as an argument on the command line."""
    source = Source(name, text)
    return Scalar(source.text, source)
