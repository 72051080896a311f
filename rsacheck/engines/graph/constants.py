"""Steps that hold the plain evaluator's numbers."""

from __future__ import annotations

from collections.abc import Hashable
from functools import lru_cache
from typing import Final

import numpy as np
from flint import fmpq

from rsacheck.base.values.kinds import RATIONAL, Value
from rsacheck.engines.graph.axes import Axes, Codes, at
from rsacheck.engines.graph.nodes import Node, Numbers, Op, node

_FEW_CELLS = 2_000


@lru_cache(maxsize=4096)
def _shared(values: tuple[Hashable, ...]) -> Numbers:
    return Numbers([fmpq(*each) if isinstance(each, tuple) else None for each in values])


_shared_whole = lru_cache(maxsize=256)(Numbers)


def numbers_of(values: list[Value | None]) -> Numbers:
    """Equal lists of few rationals are one object, so that the steps above them are too."""
    if 8 < len(values) <= _FEW_CELLS and all(isinstance(each, int) for each in values):
        return _shared_whole(tuple(map(int, values)))  # type: ignore[arg-type]
    if len(values) > 8 or not all(value is None or isinstance(value, RATIONAL) for value in values):
        return Numbers(values)
    rationals = (fmpq(+each) if isinstance(each, RATIONAL) else None for each in values)
    return _shared(tuple(None if q is None else (int(q.p), int(q.q)) for q in rationals))


def scalar(value: Value | None) -> Node:
    return node(Op.CONSTANT, detail=(numbers_of([value]), at(0)))


def constant(numbers: Numbers, codes: Codes) -> Node:
    """A constant step. Unused numbers may be dropped, so that more is known of it."""
    if len(numbers.values) == 1 and codes.axes:
        codes = at(0)
    elif len(numbers.values) > 1 and codes.array.size <= _FEW_CELLS:
        used = np.flatnonzero(np.bincount(codes.array.ravel()))
        if len(used) < len(numbers.values) and (len(used) <= 8 or numbers.traits.risk):
            kept = numbers_of([numbers.values[place] for place in used.tolist()])
            return constant(kept, Codes(codes.axes, np.asarray(used.searchsorted(codes.array))))
    return node(Op.CONSTANT, detail=(numbers, codes))


_TRUTHS: Final = numbers_of([0, 1])


def truths(axes: Axes, cells: np.ndarray) -> Node:
    return constant(_TRUTHS, Codes(axes, np.asarray(cells, dtype=np.bool_).view(np.uint8)))


ZERO: Final = scalar(0)
ONE: Final = scalar(1)
MINUS_ONE: Final = scalar(-1)
HALF: Final = scalar(fmpq(1, 2))
# Any other NaN may be a number that is not known. This one is for what surely has no value.
UNDEFINED: Final = node(Op.CONSTANT, detail=(Numbers([None]), at(0)))
