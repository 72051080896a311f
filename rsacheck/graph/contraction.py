"""The sum of a product of two float arrays, without laying the product out."""

from __future__ import annotations

import math

import numpy as np

from rsacheck.graph.axes import Array

SMALLEST_FOR_BLAS = 20_000


def contract(left: Array, right: Array, places: tuple[int, ...]) -> Array:
    """Both have a place for every axis, of length 1 if they lack it."""
    shape = tuple(map(max, left.shape, right.shape))
    kept = [place for place in range(len(shape)) if place not in places]
    if math.prod(shape) < SMALLEST_FOR_BLAS:
        return np.asarray(np.add.reduce(left * right, places))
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
