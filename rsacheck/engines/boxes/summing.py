"""Sums of an array's rows by their owners, in NumPy until SciPy repays its import."""

from __future__ import annotations

from typing import Any

import numpy as np

from rsacheck.base.caching import cached_property
from rsacheck.engines.graph.axes import Array

_WORK_WORTH_SCIPY = 25_000_000  # cells; its sums are quicker, but it is slow to import
_ROWS_WORTH_SCIPY = 8_000  # so long a tape is sure to get that far


class Summing:
    """Adds each row of an array to its owner's row, in order."""

    _work = 0  # of all of them so far

    def __init__(self, owners: Array, count: int) -> None:
        self._owners, self._count = owners, count
        self._places = owners  # of each cell of the latest array

    @cached_property
    def _matrix(self) -> Any:
        from scipy.sparse import csr_array

        size = len(self._owners)
        return csr_array((np.ones(size), (self._owners, np.arange(size))), (self._count, size))

    def __call__(self, rows: Array) -> Array:
        is_long = len(rows) >= _ROWS_WORTH_SCIPY
        Summing._work += _WORK_WORTH_SCIPY if is_long else rows.size
        if Summing._work > _WORK_WORTH_SCIPY:
            return np.asarray(self._matrix @ rows)
        width = rows.shape[1]
        if len(places := self._places) != rows.size:
            places = self._places = (self._owners[:, None] * width + np.arange(width)).ravel()
        return np.bincount(places, rows.ravel(), self._count * width).reshape(-1, width)
