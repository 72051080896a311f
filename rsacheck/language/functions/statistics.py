"""Densities, a trial's weight, and measures of how lists of numbers go together."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cmp_to_key, partial
from itertools import groupby
from typing import Any

from flint import fmpq

from rsacheck.arithmetic.interface import NEGATIVE, POSITIVE, ZERO, Arithmetic, is_zero
from rsacheck.arithmetic.primitives.beta_cdf import BETA_CDF
from rsacheck.arithmetic.primitives.lgamma import gamma
from rsacheck.base.errors import InputError, Undefined
from rsacheck.base.running.clock import clock
from rsacheck.base.values.kinds import INFINITY, Record, Value
from rsacheck.language.functions.arguments import as_list
from rsacheck.language.functions.declaration import BuiltIn, Order, built_in
from rsacheck.language.functions.summaries import ListInGraph, average, mean, variance


def _trial_weight(numbers: Arithmetic, weight: Value) -> Value:
    return numbers.not_negative(weight, "the weight of a trial")


def _is_choice(numbers: Arithmetic, values: Value) -> Value:
    return len(as_list(values)) > 1


# No name in the language calls these.
IS_CHOICE = BuiltIn("whether a fit's list has several values", _is_choice, order=Order.IGNORED)
SIZE = BuiltIn("the size of a fit's index", lambda numbers, items: len(as_list(items)))
TRIAL_WEIGHT = BuiltIn(
    "a trial's weight", _trial_weight, order=Order.KEPT, elementwise=True, lean="weight"
)


@built_in(order=Order.KEPT, elementwise=True, lean="normalPdf")
def normal_pdf(numbers: Arithmetic, x: Value, mean: Value = 0, sd: Value = 1) -> Value:
    width = numbers.positive(sd, "the sd of normal_pdf")
    square = numbers.power(numbers.divide(numbers.subtract(x, mean), width), 2)
    root = numbers.power(numbers.multiply(2, numbers.pi()), fmpq(1, 2))
    height = numbers.exp(numbers.multiply(fmpq(-1, 2), square))
    return numbers.divide(height, numbers.multiply(width, root))


def _power_over_gamma(numbers: Arithmetic, x: Value, shape: Value) -> Value:
    """x^(shape - 1) / Γ(shape), which may be infinite at 0."""
    exponent = numbers.subtract(shape, 1)
    at_zero = partial(numbers.when, exponent, NEGATIVE, lambda: INFINITY)
    power = partial(numbers.power, x, exponent)
    return numbers.divide(
        numbers.when(x, ZERO, partial(at_zero, power), power), gamma(numbers, shape)
    )


@built_in(order=Order.KEPT, elementwise=True, lean="betaPdf")
def beta_pdf(numbers: Arithmetic, x: Value, a: Value, b: Value) -> Value:
    shapes = [numbers.positive(each, "a shape of beta_pdf") for each in (a, b)]
    sides = numbers.number(x), numbers.subtract(1, x)

    def inside() -> Value:
        factors = map(partial(_power_over_gamma, numbers), sides, shapes)
        return numbers.product((gamma(numbers, numbers.add(shapes)), *factors))

    unless_above = partial(numbers.when, sides[1], NEGATIVE, lambda: 0, inside)
    return numbers.when(sides[0], NEGATIVE, lambda: 0, unless_above)


@built_in(order=Order.KEPT, elementwise=True)
def beta_cdf(numbers: Arithmetic, x: Value, a: Value, b: Value) -> Value:
    shapes = [numbers.positive(each, "a shape of beta_cdf") for each in (a, b)]
    inside = partial(numbers.apply, BETA_CDF, x, *shapes)
    unless_above = partial(numbers.when, numbers.subtract(1, x), POSITIVE, inside, lambda: 1)
    return numbers.when(x, POSITIVE, unless_above, lambda: 0)


@built_in(order=Order.KEPT, elementwise=True)
def gamma_pdf(numbers: Arithmetic, x: Value, shape: Value, rate: Value) -> Value:
    shape = numbers.positive(shape, "the shape of gamma_pdf")
    rate = numbers.positive(rate, "the rate of gamma_pdf")

    def inside() -> Value:
        falling = numbers.exp(numbers.negate(numbers.multiply(rate, x)))
        return numbers.product(
            (numbers.power(rate, shape), _power_over_gamma(numbers, x, shape), falling)
        )

    return numbers.when(x, NEGATIVE, lambda: 0, inside)


@built_in(order=Order.KEPT, elementwise=True)
def binomial_pmf(numbers: Arithmetic, k: Value, n: Value, p: Value) -> Value:
    n, k = numbers.natural(n, "n in binomial_pmf"), numbers.natural(k, "k in binomial_pmf")
    chances = [
        numbers.not_negative(x, "each of p and 1 - p in binomial_pmf")
        for x in (p, numbers.subtract(1, p))
    ]
    counts = k, numbers.subtract(n, k)

    def inside() -> Value:
        top, *bottom = (gamma(numbers, numbers.add((each, 1))) for each in (n, *counts))
        ways = numbers.divide(top, numbers.product(bottom))
        return numbers.product((ways, *map(numbers.power, chances, counts)))

    return numbers.when(counts[1], NEGATIVE, lambda: 0, inside)


def _of_one_length(name: str, lists: Sequence[Value]) -> list[tuple[Value, ...]]:
    first, *others = map(as_list, lists)
    for other in others:
        if len(other) != len(first):
            raise InputError(f"{name} needs lists of one length, not {len(first)} and {len(other)}")
    return [first, *others]


def _covariance(numbers: Arithmetic, xs: Value, ys: Value) -> Value:
    clock.check()
    centres = mean(numbers, xs), mean(numbers, ys)
    return average(
        numbers, lambda *pair: numbers.multiply(*map(numbers.subtract, pair, centres)), xs, ys
    )


@built_in(order=Order.KEPT, lean="correlation")
def correlation(numbers: Arithmetic, xs: Value, ys: Value) -> Value:
    if not isinstance(xs, ListInGraph):
        _of_one_length("correlation", (xs, ys))
    covariance = _covariance(numbers, xs, ys)
    spread = numbers.multiply(variance(numbers, xs), variance(numbers, ys))
    if is_zero(spread):
        raise Undefined("a list whose members are all equal has no correlation")
    return numbers.divide(covariance, numbers.power(spread, fmpq(1, 2)))


def _ranks(numbers: Arithmetic, items: tuple[Value, ...]) -> tuple[Value, ...]:
    values = [*map(numbers.number, items)]

    def order(one: int, other: int) -> int:
        clock.check()
        left, right = values[one], values[other]
        if left is right or (type(left) is type(right) is float and left == right):
            return 0
        sign = numbers.sign(numbers.subtract(left, right), "the order of two numbers")
        return {NEGATIVE: -1, ZERO: 0, POSITIVE: 1}[sign]

    key, below = cmp_to_key(order), 0
    ranks: dict[int, Value] = {}
    for _, group in groupby(sorted(range(len(values)), key=key), key):
        tied = [*group]
        ranks |= dict.fromkeys(tied, fmpq(2 * below + len(tied) + 1, 2))
        below += len(tied)
    return tuple(ranks[place] for place in range(len(values)))


@built_in(order=Order.KEPT, lean="spearman")
def spearman(numbers: Arithmetic, xs: Value, ys: Value) -> Value:
    lists = _of_one_length("spearman", (xs, ys))
    return correlation(numbers, *(_ranks(numbers, each) for each in lists))


@built_in(order=Order.IGNORED)
def median(numbers: Arithmetic, items: Value) -> Value:
    if not (listed := as_list(items)):
        raise InputError("an empty list has no median")
    ranks: Any = _ranks(numbers, listed)
    ordered = [listed[i] for i in sorted(range(len(listed)), key=ranks.__getitem__)]
    return mean(numbers, tuple(ordered[(len(listed) - 1) // 2 : len(listed) // 2 + 1]))


def _observations(ys: Value, predictors: Value) -> list[tuple[Value, ...]]:
    if not all(isinstance(each, tuple) for each in as_list(predictors)):
        hint = "for one predictor, write regression(ys, [xs])"
        raise InputError("regression needs a list of predictors, each a list", hint=hint)
    lists = _of_one_length("regression", (ys, *as_list(predictors)))
    if any(type(item) is float for each in lists for item in each):
        raise Undefined("regression needs finite numbers")
    return lists


@built_in(order=Order.KEPT, lean="regression")
def regression(numbers: Arithmetic, ys: Any, predictors: Any) -> Value:
    """Fits least squares, by elimination in the covariances."""
    # In a graph, a division by 0 is undefined by itself.
    is_checked = not isinstance(ys, ListInGraph)
    observed, *columns = _observations(ys, predictors) if is_checked else (ys, *predictors)
    lists = [*columns, observed]
    rows = [
        [_covariance(numbers, one, other) for other in lists[: i + 1]]
        for i, one in enumerate(lists)
    ]
    rows = [row + [later[i] for later in rows[i + 1 :]] for i, row in enumerate(rows)]
    total = rows[-1][-1]
    if is_checked and numbers.holds(total, 0, ZERO, "whether the responses differ"):
        raise Undefined("responses that are all equal have no regression")
    for place in range(len(columns)):
        pivot = rows[place][place]
        if is_checked and numbers.holds(pivot, 0, ZERO, "whether the predictors are independent"):
            message = f"predictor {place + 1} is constant, or follows from those before it"
            raise Undefined(message, hint="leave it out")
        unit: list[Value] = [numbers.divide(each, pivot) for each in rows[place]]
        rows = [_minus(numbers, row, row[place], unit) for row in rows]
        rows[place] = unit
    *slopes, residual = (row[-1] for row in rows)
    at_means = _dot(numbers, slopes, [mean(numbers, each) for each in columns])
    half = numbers.divide(len(ys) if is_checked else ys.length, -2)
    spread = numbers.multiply(numbers.multiply(2, residual), numbers.pi())
    return Record(
        {
            "coefficients": (numbers.subtract(mean(numbers, observed), at_means), *slopes),
            "r2": numbers.subtract(1, numbers.divide(residual, total)),
            "log_likelihood": numbers.multiply(half, numbers.add((numbers.log(spread), 1))),
        }
    )


def _dot(numbers: Arithmetic, one: Sequence[Value], other: Sequence[Value]) -> Value:
    clock.check()
    return numbers.add(map(numbers.multiply, one, other))


def _minus(numbers: Arithmetic, row: list[Value], times: Value, other: list[Value]) -> list[Value]:
    clock.check()
    pairs = zip(row, other, strict=True)
    return [numbers.subtract(own, numbers.multiply(times, each)) for own, each in pairs]
