"""Bounds near a standard deviation of 0, where some terms rise and others fall without end.

With w = -log(x), they come to n w - a e^(k w). That has a greatest value wherever a is above 0.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rsacheck.arithmetic.kernels import CERTAIN, down, exp_down, up
from rsacheck.engines.boxes.formulas import Formula, FormulaKind, Terms, collected
from rsacheck.engines.boxes.logarithms import LogBuilder
from rsacheck.engines.graph.axes import Array

_DEEPEST = 8
_ROUNDING = 1e-9  # as a share, which is far more than the few steps here can lose


class LogPole(NamedTuple):
    logarithm: Formula  # of x
    rise: int  # n
    degree: int  # k
    weight: Formula  # a
    places: list[int]  # of the terms that it stands for


def _apart(
    algebra: LogBuilder, term: Formula, logarithm: Formula, depth: int
) -> tuple[int, Formula]:
    """k and m, such that the term is m times x to the power -k."""
    if term.kind is FormulaKind.EXP and (power := dict(term.detail).get(logarithm, 0)) < 0:
        return -power, algebra.exponential(tuple(e for e in term.detail if e[0] is not logarithm))
    if depth and term.kind in (FormulaKind.PRODUCT, FormulaKind.SQUARE):
        (k, left), (m, right) = (
            _apart(algebra, term.args[i], logarithm, depth - 1) for i in (0, -1)
        )
        if k + m:
            return k + m, algebra.multiply(left, right)
    return 0, term


def poles_of(algebra: LogBuilder, terms: Terms) -> Iterator[LogPole]:
    """No two stand for the same term."""
    taken: set[int] = set()
    for each, n in collected(terms):
        if each.kind is FormulaKind.LOG and each.falls and n < 0:
            parts = [_apart(algebra, term, each, _DEEPEST) for term, _ in terms]
            degree = max(k for k, _ in parts)
            own = [i for i, (k, _) in enumerate(parts) if degree and k == degree and i not in taken]
            if own:
                weight = algebra.linear(collected((parts[i][1], -terms[i][1]) for i in own))
                own += [i for i, (term, _) in enumerate(terms) if term is each]
                taken.update(own)
                yield LogPole(each, -n, degree, weight, own)


def highest(pole: LogPole, most_log: Array, least_weight: Array) -> Array:
    """An upper bound on a pole's terms. NaN says nothing."""
    n, k, weight = pole.rise, pole.degree, np.where(least_weight > 0, least_weight, np.nan)
    at_the_peak = n / k * (CERTAIN.log(n / k / weight) - 1)
    fall = down(weight * exp_down(down(-k * most_log, _ROUNDING)), _ROUNDING)
    at_the_end = up(-n * most_log, _ROUNDING) - fall
    return np.asarray(
        up(np.where(k * fall > n, at_the_end, at_the_peak), _ROUNDING) + n * _ROUNDING
    )
