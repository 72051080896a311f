"""Intervals of real numbers with rational ends, and the simple numbers inside them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import count, pairwise
from typing import TypeAlias

from flint import fmpq

from rsacheck.base.values.printing import rational_text

_NEARBY = 10  # simple members on each side, at each number of places


@dataclass(frozen=True)
class Interval:
    """An interval of real numbers. An end that is None is unbounded, and so open."""

    low: fmpq | None
    high: fmpq | None
    low_closed: bool = False
    high_closed: bool = False

    @staticmethod
    def point(number: fmpq) -> Interval:
        return Interval(number, number, True, True)

    @property
    def is_point(self) -> bool:
        return self.low is not None and self.low == self.high

    @property
    def interior(self) -> Interval:
        return Interval(self.low, self.high)

    @property
    def width(self) -> fmpq | None:
        return None if self.low is None or self.high is None else self.high - self.low

    def __contains__(self, x: fmpq) -> bool:
        above = self.low is None or x > self.low or (self.low_closed and x == self.low)
        return above and (
            self.high is None or x < self.high or (self.high_closed and x == self.high)
        )

    def includes(self, inner: Interval) -> bool:
        def reaches_as_low(outer: Interval, inner: Interval) -> bool:
            if outer.low is None or inner.low is None:
                return outer.low is None
            same_end = outer.low == inner.low and outer.low_closed >= inner.low_closed
            return same_end or outer.low < inner.low

        return reaches_as_low(self, inner) and reaches_as_low(self.negated(), inner.negated())

    def distance(self, x: fmpq) -> fmpq:
        if self.low is not None and x < self.low:
            return self.low - x
        return x - self.high if self.high is not None and x > self.high else fmpq(0)

    def share_of(self, whole: Interval) -> fmpq:
        """The relative length, for choosing a side to cut. An unbounded one far out is short."""
        if self.width is None:
            return 1 / (1 + abs(self.simplest()) / 16)
        return self.width / (whole.width or 1 + abs(self.at(fmpq(1, 2))) + self.width)

    def pieces(self, cuts: Iterable[fmpq] = ()) -> list[Interval]:
        """Points and open intervals, in order, that together are exactly this interval."""
        if self.is_point:
            return [self]
        inner = sorted({cut for cut in cuts if cut in self.interior})
        pieces = [Interval.point(self.low)] if self.low_closed and self.low is not None else []
        for low, high in pairwise([self.low, *inner, self.high]):
            pieces.append(Interval(low, high))
            if high is not None and high in self:
                pieces.append(Interval.point(high))
        return pieces

    def at(self, share: fmpq) -> fmpq:
        """The point that lies a share (between 0 and 1) of the way along."""
        if self.low is not None and self.high is not None:
            return self.low + (self.high - self.low) * share
        if self.low is not None:
            return self.low + max(fmpq(1), abs(self.low)) * share / (1 - share)
        if self.high is not None:
            return self.high - max(fmpq(1), abs(self.high)) * (1 - share) / share
        return share / (1 - share) - (1 - share) / share

    def simplest(self) -> fmpq:
        """The member with the fewest decimal places, and of those the nearest to 0."""
        return next(self.simple_members())

    def simple_members(self) -> Iterator[fmpq]:
        """Yields some members that are whole, then some with one decimal place, and so on."""
        if self.is_point and self.low is not None:
            yield self.low
            return
        above = self.low if self.low is not None and self.low > 0 else None
        below = self.high if self.high is not None and self.high < 0 else None
        for places in count():
            unit = fmpq(1, 10**places)
            start = int(((above or below or fmpq(0)) / unit).floor())
            if not any((start + step) * unit in self for step in (0, 1, -1)):
                continue
            near = sorted(
                range(start - _NEARBY, start + _NEARBY + 1),
                key=lambda n: (n % 5 != 0 < places, abs(n), n < 0),
            )
            yield from (n * unit for n in near if n * unit in self and (not places or n % 10))

    def middle(self) -> fmpq:
        """A simple place to cut. On an unbounded side, cuts move outward geometrically."""
        if self.width is None:
            inside = self.interior
            nearest = [cut for cut in map(fmpq, (0, 1, -1)) if cut in inside]
            if nearest:
                return nearest[0]
            share = (fmpq(2, 3), fmpq(4, 5)) if self.high is None else (fmpq(1, 5), fmpq(1, 3))
            return Interval(self.at(share[0]), self.at(share[1]), True, True).simplest()
        return Interval(self.at(fmpq(1, 3)), self.at(fmpq(2, 3)), True, True).simplest()

    def negated(self) -> Interval:
        low, high = (None if end is None else -end for end in (self.high, self.low))
        return Interval(low, high, self.high_closed, self.low_closed)

    def describe(self, name: str) -> str:
        low, high = (None if end is None else rational_text(end) for end in (self.low, self.high))
        if self.is_point:
            return f"{name} = {low}"
        if high is None:
            return f"{name} {'>=' if self.low_closed else '>'} {low}" if low else f"any {name}"
        upper = f"{name} {'<=' if self.high_closed else '<'} {high}"
        return f"{low} {'<=' if self.low_closed else '<'} {upper}" if low else upper


Box: TypeAlias = Mapping[str, Interval]


def describe_box(box: Box) -> str:
    return " and ".join(interval.describe(name) for name, interval in box.items())
