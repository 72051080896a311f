"""The text of an n-gram model: a corpus of sentences, or a back-off model in the ARPA format."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator

from rsacheck.base.errors import InputError, Span
from rsacheck.base.running.clock import clock
from rsacheck.base.values.kinds import STOP
from rsacheck.language.syntax.source import Scalar
from rsacheck.language_models.back_off import BackOff
from rsacheck.language_models.exact import BEGINNING, END, STOP_AS_A_WORD, Words

_ARPA_HEADER = re.compile(r"^[ \t]*\\data\\[ \t]*$", re.MULTILINE)
_LOGARITHM = re.compile(
    r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]{1,3})?|-inf(?:inity)?", re.I
)


def _refuse_stop(text: Scalar) -> None:
    if stop := re.search(rf"(?<!\S){STOP}(?!\S)", text.text):
        hint = "write this word another way"
        raise InputError("STOP ends every line by itself", text.span_within(*stop.span()), hint)


def read_corpus(text: Scalar) -> list[list[str]]:
    if header := _ARPA_HEADER.search(text.text):
        hint = "write kind: arpa, with no order or add"
        raise InputError(
            "this is an ARPA model, not a corpus", text.span_within(*header.span()), hint
        )
    _refuse_stop(text)
    lines = (list(map(sys.intern, line.split())) for line in text.text.split("\n"))
    is_marked = BEGINNING in text.text or END in text.text
    sentences = [*(_between_marks(lines, END in text.text) if is_marked else filter(None, lines))]
    if not any(sentences):
        raise InputError("this corpus has no sentences", text)
    return sentences


def _between_marks(lines: Iterator[list[str]], has_ends: bool) -> Iterator[list[str]]:
    """Yields the sentences of a corpus with <s> and </s>, in which one may span several lines."""
    sentence, is_open = list[str](), False
    for line in lines:
        for word in line:
            if word not in (BEGINNING, END):
                sentence.append(word)
                continue
            if sentence or (is_open and word == END):
                yield sentence
            sentence, is_open = [], word == BEGINNING
        if sentence and not (is_open and has_ends):
            yield sentence
            sentence, is_open = [], False
    yield from filter(None, [sentence])


class _Arpa:
    def __init__(self, text: Scalar, start: int) -> None:
        self.text, self.lines = text, re.compile(r"[^ \t\n][^\n]*").finditer(text.text, start)
        self.logs: dict[Words, str] = {}
        self.penalties: dict[Words, str] = {}
        self._advance()

    def _advance(self) -> None:
        self.match = next(self.lines, None)
        self.line = self.match[0].rstrip(" \t") if self.match else ""

    def _here(self) -> Span:
        end = len(self.text.text.rstrip())
        return self.text.span_within(*(self.match.span() if self.match else (end - 1, end)))

    def _expect(self, line: str) -> None:
        if self.line != line:
            hint = None if self.match else "the file may have been cut short"
            raise InputError(f"expected {line}", self._here(), hint)
        self._advance()

    def read(self) -> int:
        """Reads all the n-grams, and returns the model's order."""
        counts: list[int] = []
        while count := re.fullmatch(rf"ngram\s+{len(counts) + 1}\s*=\s*([0-9]{{1,12}})", self.line):
            counts.append(int(count[1]))
            self._advance()
        if not counts:
            raise InputError("expected the count of words, as in ngram 1=37", self._here())
        for size, promised in enumerate(counts, 1):
            heading, before = self._here(), len(self.logs)
            self._expect(f"\\{size}-grams:")
            while self.line and self.line[0] != "\\":
                self._entry(size)
            if (found := len(self.logs) - before) != promised:
                raise InputError(
                    f"the header counts {promised:,} of these, but there are {found:,}", heading
                )
        self._expect("\\end\\")
        return len(counts)

    def _entry(self, size: int) -> None:
        clock.check()
        log, *rest = re.split("[ \t]+", self.line)
        words = (STOP_AS_A_WORD if word == STOP else sys.intern(word) for word in rest[:size])
        gram, penalty = tuple(words), rest[size:]
        if len(gram) < size or penalty[1:] or not all(map(_LOGARITHM.fullmatch, (log, *penalty))):
            hint = (
                f"write a log probability, {size} word{'s' * (size > 1)}, and any back-off weight"
            )
            raise InputError("this is not an entry of an ARPA model", self._here(), hint)
        if float(log) > 0:
            raise InputError("the log of a probability cannot be positive", self._here())
        if gram in self.logs:
            raise InputError(f'"{" ".join(gram)}" is listed twice', self._here(), "remove one")
        if unlisted := [word for word in gram if size > 1 and (word,) not in self.logs]:
            raise InputError(f'"{unlisted[0]}" is not among the 1-grams', self._here())
        self.logs[gram] = log
        if penalty:
            self.penalties[gram] = penalty[0]
        self._advance()


def read_arpa(text: Scalar, unknown: str | None) -> BackOff:
    header = _ARPA_HEADER.search(text.text)
    if header is None:
        hint = "for a corpus of sentences, write kind: ngram"
        raise InputError("this is no ARPA model: it has no line \\data\\", text, hint)
    arpa = _Arpa(text, header.end())
    order = arpa.read()
    for mark in (BEGINNING, END):
        if (mark,) not in arpa.logs:
            raise InputError(f"this model has no 1-gram {mark}", text)
    return BackOff(arpa.logs, arpa.penalties, order, unknown)
