"""A finding as it was written."""

from __future__ import annotations

from dataclasses import dataclass, field

from flint import fmpq

from rsacheck.errors import InputError, Place
from rsacheck.syntax.tree import Constant, Node


@dataclass(frozen=True)
class Interval:
    """Real numbers between two ends. An end of None is unbounded, and so open."""

    low: fmpq | None
    high: fmpq | None
    low_closed: bool = False
    high_closed: bool = False

    @property
    def is_point(self) -> bool:
        return self.low is not None and self.low == self.high

    def __contains__(self, number: fmpq) -> bool:
        above = self.low is None or number > self.low or (self.low_closed and number == self.low)
        below = (
            self.high is None or number < self.high or (self.high_closed and number == self.high)
        )
        return above and below


@dataclass(frozen=True)
class Range:
    parameter: str
    interval: Interval
    written: Node


@dataclass(frozen=True)
class SceneBounds:
    """The scenes that a `for_scenes` claim is about."""

    place: Place
    worlds: int
    words: int
    utterances: int
    length: int
    assume: Node | None = None
    examples: int | None = None
    priors: bool = False
    graded: bool = False


@dataclass
class Finding:
    name: str
    place: Place
    claims: tuple[Node, ...]
    says: str = ""
    source: str = ""
    settings: dict[str, Constant] = field(default_factory=dict)
    setting_places: dict[str, Place] = field(default_factory=dict)
    expect_refuted: bool = False
    ranges: tuple[Range, ...] = ()
    bounds: SceneBounds | None = None
    error: InputError | None = None  # why it could not be read
