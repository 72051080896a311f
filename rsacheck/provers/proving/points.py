"""Single points of a range, and the simple ones among them."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping
from typing import TypeAlias

from flint import fmpq

from rsacheck.arithmetic.atoms import Form
from rsacheck.arithmetic.forms import NormalForms
from rsacheck.arithmetic.precision import precision
from rsacheck.arithmetic.rebuilding import expression_for
from rsacheck.base.values.intervals import Box, Interval
from rsacheck.base.values.kinds import as_member
from rsacheck.language.model.scenes import Settings
from rsacheck.provers.proving.patches import Patch

Point: TypeAlias = Mapping[str, fmpq | Form]

_BITS = 192
_MOST_LISTED = 2_000


def point_of(patch: Patch) -> Point:
    """The parameters at a patch's simplest coordinates."""
    if not patch.slants:
        return {name: side.simplest() for name, side in patch.box.items()}
    with precision(_BITS):
        numbers = NormalForms(_BITS, 1 << 16, 20_000)
        values = patch.simplest().parameters(numbers, {})
        return {name: numbers.lower(numbers.lift(value)) for name, value in values.items()}


def patch_at(point: Mapping[str, fmpq]) -> Patch:
    return Patch({name: Interval.point(value) for name, value in point.items()})


def rational(point: Point) -> dict[str, fmpq] | None:
    found = {name: value for name, value in point.items() if isinstance(value, fmpq)}
    return found if len(found) == len(point) else None


def _near(value: fmpq | Form) -> fmpq:
    with precision(_BITS):
        return value.ball.mid().fmpq() if isinstance(value, Form) else value


def settings_near(point: Point) -> Settings:
    """The point as settings, with a nearby rational in place of each irrational value."""
    return {name: as_member(_near(value)) for name, value in point.items()}


def settings_at(point: Point) -> Settings | None:
    return None if rational(point) is None else settings_near(point)


def expressions_at(point: Point) -> dict[str, str]:
    return {name: expression_for(value) for name, value in point.items()}


def describe(point: Point, between: str = " and ") -> str:
    return between.join(f"{name} = {text}" for name, text in expressions_at(point).items())


def _intricacy(point: Mapping[str, fmpq]) -> tuple[int, fmpq]:
    places = sum(len(str(value.q - 1)) for value in point.values() if value.q > 1)
    return places, sum(map(abs, point.values()), fmpq(0))


def simple_points(box: Box, beating: Point | None = None) -> list[dict[str, fmpq]]:
    """Simple points of the box, the simplest first. With `beating`, only simpler ones than it."""
    each_side = max(2, int(_MOST_LISTED ** (1 / len(box))))
    axes = [itertools.islice(each.simple_members(), min(12, each_side)) for each in box.values()]
    listed = itertools.islice(itertools.product(*axes), _MOST_LISTED)
    points = sorted((dict(zip(box, each, strict=True)) for each in listed), key=_intricacy)
    known = rational(beating or {})
    return [each for each in points if not known or _intricacy(each) < _intricacy(known)]


def roundings(point: Point, box: Box) -> Iterator[dict[str, fmpq]]:
    """The point's neighbours in the box that have fewer decimal places, the coarsest first."""
    values = [*map(_near, point.values())]
    for scale in (10**places for places in range(13)):
        if all((value * scale).q == 1 for value in values):
            return
        axes = [
            sorted({fmpq((v * scale).floor(), scale), fmpq((v * scale).ceil(), scale)})
            for v in values
        ]
        for near in itertools.islice(itertools.product(*axes), 4):
            if all(value in interval for value, interval in zip(near, box.values(), strict=True)):
                yield dict(zip(box, near, strict=True))
