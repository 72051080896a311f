"""Sums of float arrays: of a product that is never laid out, and of runs of entries."""

from __future__ import annotations

import itertools
import math
from functools import reduce

import numpy as np

from rsacheck.engines.graph.axes import Array

SMALLEST_FOR_BLAS = 20_000
_LONGEST_BY_STRIDES = 8


def contract(left: Array, right: Array, places: tuple[int, ...]) -> Array:
    """Sums a product over some axes. Both arrays have every axis, if only of length 1."""
    shape = tuple(map(max, left.shape, right.shape))
    kept = [place for place in range(len(shape)) if place not in places]
    if math.prod(shape) < SMALLEST_FOR_BLAS:
        return np.asarray(np.add.reduce(left * right, places))
    # One slice stands for a factor that is all 0, as a mask of infinite cells nearly always is.
    first = tuple(slice(1) if place in places else slice(None) for place in range(len(shape)))
    if not right.flat[0] and not right.any():
        right = right[first]
    elif not left.flat[0] and not left.any():
        left = left[first]
    left, right = (
        one.sum(alone, keepdims=True)
        if (alone := tuple(p for p in places if other.shape[p] < one.shape[p]))
        else one
        for one, other in ((left, right), (right, left))
    )
    shared = [place for place in kept if left.shape[place] == right.shape[place]]
    rows = [place for place in kept if left.shape[place] > right.shape[place]]
    columns = [place for place in kept if left.shape[place] < right.shape[place]]
    if math.prod(shape[place] for place in shared) > 1 and not (rows and columns):
        everything = list(range(len(shape)))
        return np.asarray(np.einsum(left, everything, right, everything, kept))

    def matrices(array: Array, *groups: list[int]) -> Array:
        order = [place for group in groups for place in group]
        rest = [place for place in range(len(shape)) if place not in order]
        sizes = [math.prod(array.shape[place] for place in group) for group in groups]
        return array.transpose(*order, *rest).reshape(sizes)

    product = matrices(left, shared, rows, [*places]) @ matrices(right, shared, [*places], columns)
    produced = [*shared, *rows, *columns]
    cells = product.reshape([shape[place] for place in produced])
    return np.asarray(cells.transpose([produced.index(place) for place in kept]), order="C")


def run_sums(entries: Array, place: int, starts: Array, lengths: Array) -> Array:
    """Sums each run of entries. Runs come shortest first, and short ones avoid `reduceat`."""
    firsts = lengths.searchsorted(np.arange(1, _LONGEST_BY_STRIDES + 2)).tolist()
    before, parts = (slice(None),) * place, []
    for length, (first, last) in enumerate(itertools.pairwise(firsts), 1):
        if first < last:
            start, stop = starts[first], starts[last - 1] + length
            strides = (slice(start + offset, stop, length) for offset in range(length))
            parts.append(reduce(np.add, (entries[(*before, each)] for each in strides)))
    if firsts[-1] < len(starts):
        parts.append(np.add.reduceat(entries, starts[firsts[-1] :], place))
    return np.concatenate(parts, place) if len(parts) > 1 else np.asarray(parts[0])


def sum_in_pairs(terms: Array) -> Array:
    """Sums all cells. Each round halves their count n, so a term meets ⌈log2 n⌉ roundings."""
    terms = terms.ravel()
    while (half := len(terms) // 2) > 0:
        pairs = terms[:half] + terms[half : 2 * half]
        terms = np.append(pairs, terms[-1]) if len(terms) % 2 else pairs
    return terms.reshape(())
