"""The ways a computation stops short: bad input, an undecided question, or a limit."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Protocol, Self


@dataclass(frozen=True)
class Span:
    """A stretch of one line of a file. Lines and columns count from 1."""

    file: str
    line: int = 1
    column: int = 1
    width: int = 1
    source_line: str = ""
    built_in: bool = False
    label: str = ""  # where it is, in a workbook or a data frame, which has no lines

    def span(self) -> Span:
        return self


class Located(Protocol):
    """Anything that can say where it was written. Positions are worked out only when needed."""

    def span(self) -> Span: ...


class InputError(Exception):
    """The input is ill-formed, or asks for something undefined."""

    def __init__(self, message: str, place: Located | None = None, hint: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        self.places: list[Located] = [] if place is None else [place]
        self.within: str | None = None
        self.trial: str | None = None  # the trial in which the error arose, in words

    def at(self, place: Located) -> Self:
        """Record an enclosing place, as the error travels outward."""
        self.places.append(place)
        return self

    def span(self) -> Span | None:
        """The innermost place that the user wrote, since only that can be fixed."""
        spans = (place.span() for place in self.places)
        return next((span for span in spans if not span.built_in), None)

    def describe(self) -> str:
        adds = self.within and self.within not in self.message
        within = f" (while computing {self.within})" if adds else ""
        within += f", in {self.trial}" if self.trial else ""
        within += f" ({span.label})" if (span := self.span()) and span.label else ""
        return self.message + within + (f"; {self.hint}" if self.hint else "")

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickled error keeps its position, but not the whole text that it points into."""
        state = {
            n: v for n, v in vars(self).items() if n.startswith("_") or n in ("within", "trial")
        }
        return InputError, (self.message, self.span(), self.hint), state

    def __str__(self) -> str:
        span = self.span()
        return (f"{span.file}:{span.line}:{span.column}: " if span else "") + self.describe()


class Undefined(InputError):
    """The model is well-formed, but a number has no value at this setting of its parameters."""


class PastLimit(InputError):
    """The input is larger, or recurs more deeply, than a stated limit allows."""


class MissingExtra(InputError):
    """The input needs an optional part of rsacheck that is not installed."""


class Undecided(Exception):
    """This arithmetic cannot tell what the value is, or whether there is one."""


class Notice(UserWarning):
    """Something that the user should know, though the work goes on."""


class SlowWay(Notice):
    """Work goes on by a far slower way than usual. The result is the same."""


class LimitReached(Exception):
    """Time or memory ran out. A stronger arithmetic would not help, so nothing retries."""


class OutOfMemory(LimitReached):
    """The limit on memory was passed, so what was computed on the way should not be kept."""


# After any of these, a quick path leaves the work to the plain evaluator, which has the last word.
DECLINED = Undecided, InputError, RecursionError


def did_you_mean(wrong: str, known: Iterable[Any], likeness: float = 0.6) -> str | None:
    """A hint naming the closest known text, if any is close."""
    import difflib
    import itertools

    texts = {str(name).casefold(): str(name) for name in itertools.islice(known, 20_000)}
    close = difflib.get_close_matches(wrong.casefold()[:200], sorted(texts), n=1, cutoff=likeness)
    return f'did you mean "{texts[close[0]]}"?' if close else None
