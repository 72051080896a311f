"""Single numbers as formulas of the inputs, and what is known of each throughout a box.

A formula has a value, perhaps infinite, at every point. Where a model is defined is kept apart.
"""

from __future__ import annotations

from collections.abc import Iterable
from enum import IntEnum, auto
from operator import attrgetter
from typing import Any, Final, NamedTuple, TypeAlias

from flint import fmpq

# A set of places in the box, as bits: this one for its inside, and one for each end of each input.
INSIDE: Final = 1


def end_bit(position: int, is_high: bool) -> int:
    return 2 << 2 * position + is_high


class FormulaKind(IntEnum):
    CONSTANT = auto()  # detail: a rational, or floats below and above it
    INPUT = auto()  # detail: its position
    SUM = auto()  # detail: a whole coefficient for each argument
    PRODUCT = auto()  # 0 times an infinity is 0
    SQUARE = auto()
    EXP = auto()  # detail: its exponent, as `Terms`
    LOG = auto()  # -inf for what is not positive
    LOG_SUM = auto()  # the logarithm of the sum of the exponentials
    LOG_SHARE = auto()  # an argument of a `LOG_SUM`, less that; but -inf if that is
    LOG_INVERSE = auto()  # minus its argument, but -inf if that is
    X_LOG_X = auto()  # of a weight
    PRIMITIVE = auto()  # detail: the `Primitive`, whose `floats` it is
    LARGER = auto()
    GREATER = auto()  # 1 or 0
    SELECT = auto()


class Affine(NamedTuple):
    constant: fmpq
    slopes: tuple[tuple[int, fmpq], ...]  # by the position of the input; none is 0


class Formula:
    """A number as a formula. Get one from a `FormulaBuilder`, so equal ones are one object."""

    __slots__ = (
        *("affine", "args", "detail", "falls", "is_truth", "is_weight", "kind", "logarithm"),
        *("number", "rational", "rises", "vanishes"),
    )

    def __init__(
        self, number: int, kind: FormulaKind, args: tuple[Formula, ...], detail: Any
    ) -> None:
        self.number, self.kind, self.args, self.detail = number, kind, args, detail
        self.rational: fmpq | None = None
        self.affine: Affine | None = None
        self.logarithm: Terms | None = None
        self.is_weight = self.is_truth = False  # never negative; only 0 or 1
        self.vanishes, self.falls, self.rises = INSIDE, 0, 0  # where it may be 0, -inf and inf


# A sum with whole coefficients, in the order in which its formulas were made.
Terms: TypeAlias = tuple[tuple[Formula, int], ...]
by_age: Final = attrgetter("number")


def collected(terms: Iterable[tuple[Formula, int]]) -> Terms:
    totals: dict[Formula, int] = {}
    for formula, coefficient in terms:
        totals[formula] = totals.get(formula, 0) + coefficient
    return tuple([(each, totals[each]) for each in sorted(totals, key=by_age) if totals[each]])


def infinities(terms: Terms) -> tuple[int, int]:
    """Where the sum may be -inf, and where inf."""
    falls = rises = 0
    for formula, coefficient in terms:
        falls |= formula.falls if coefficient > 0 else formula.rises
        rises |= formula.rises if coefficient > 0 else formula.falls
    return falls, rises


def fewest(places: list[int]) -> int:
    """The most telling of several sets of places, each of which covers the true ones."""
    if 0 in places:
        return 0
    return min(places, key=lambda each: (each & INSIDE, each.bit_count()))
