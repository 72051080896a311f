"""Functions of distributions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rsacheck.errors import InputError
from rsacheck.evaluation.functions.registry import (
    built_in,
)
from rsacheck.numbers.arithmetic import POSITIVE, ZERO
from rsacheck.values import (
    INFINITY,
    Distribution,
    Value,
    describe,
)

if TYPE_CHECKING:
    from rsacheck.evaluation.model import Model


def _distribution(value: Value) -> Distribution:
    if not isinstance(value, Distribution):
        hint = "leave an outcome open with *, as in S1(* | w)"
        raise InputError(f"expected a distribution, but got {describe(value)}", hint=hint)
    return value


@built_in()
def entropy(model: Model, d: Value) -> Value:
    numbers, probabilities = model.numbers, _distribution(d).probabilities
    nats = numbers.add(numbers.multiply(p, numbers.log(p)) for p in probabilities)
    return numbers.divide(numbers.negate(nats), numbers.log(2))


@built_in()
def kl(model: Model, d: Value, e: Value) -> Value:
    numbers = model.numbers
    other = dict(zip(_distribution(e).outcomes, e.probabilities, strict=True))
    if other.keys().isdisjoint(_distribution(d).outcomes):
        raise InputError("these two distributions have no outcome in common")
    terms = []
    for outcome, p in zip(d.outcomes, d.probabilities, strict=True):
        if numbers.sign(p, "whether a probability is zero") != ZERO:
            q = other.get(outcome, 0)
            if numbers.sign(q, "whether a probability is zero") == ZERO:
                return INFINITY
            terms.append(numbers.multiply(p, numbers.log(numbers.divide(p, q))))
    return numbers.divide(numbers.add(terms), numbers.log(2))


def best_positions(model: Model, values: Sequence[Value]) -> list[int]:
    """Where the largest values stand. Only comparisons with the winner need be decided."""
    numbers = model.numbers
    top = max(range(len(values)), key=lambda place: numbers.enclosure(values[place]).mid())
    best = []
    for place, value in enumerate(values):
        question = "which outcome is the most probable"
        gap = ZERO if place == top else numbers.sign(numbers.subtract(value, values[top]), question)
        if gap == POSITIVE:
            rivals = [i for i in range(len(values)) if i != top]
            return [rivals[i] for i in best_positions(model, [values[i] for i in rivals])]
        if gap == ZERO:
            best.append(place)
    return best


@built_in()
def argmax(model: Model, d: Value) -> tuple[Value, ...]:
    return tuple(d.outcomes[i] for i in best_positions(model, _distribution(d).probabilities))
