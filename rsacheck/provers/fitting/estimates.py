"""A summary of a fit that rests on draws or on a search, and so can prove nothing."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from flint import arb, fmpq

from rsacheck.base.values.kinds import Record, Value


class Estimate(NamedTuple):
    fields: Mapping[str, Sequence[float]]  # least, likeliest and most; a lone number has no name
    how: str
    doubt: str | None = None  # why a field has no bounds

    def _as_value(self, number: Callable[..., Value]) -> Value:
        fields = {name: number(*map(float, own)) for name, own in self.fields.items()}
        return fields[""] if "" in fields else Record(fields)

    @property
    def centre(self) -> Value:
        return self._as_value(
            lambda low, x, high: fmpq(*x.as_integer_ratio()) if math.isfinite(x) else x
        )

    @property
    def with_margins(self) -> Value:
        return self._as_value(
            lambda low, x, high: arb(low).union(arb(high)) if math.isfinite(x) else x
        )
