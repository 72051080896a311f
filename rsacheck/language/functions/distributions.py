"""Functions of distributions."""

from __future__ import annotations

from collections.abc import Sequence

from flint import fmpq

from rsacheck.arithmetic.interface import POSITIVE, ZERO, Arithmetic
from rsacheck.base.errors import InputError
from rsacheck.base.values.kinds import INFINITY, Distribution, Value
from rsacheck.base.values.printing import describe
from rsacheck.language.functions import logic
from rsacheck.language.functions.context import SceneView
from rsacheck.language.functions.declaration import NAMES, BuiltIn, Order, built_in


def _distribution(value: Value) -> Distribution:
    if not isinstance(value, Distribution):
        hint = "leave an outcome open with *, as in S1(* | w)"
        raise InputError(f"expected a distribution, but got {describe(value)}", hint=hint)
    return value


def _weighted(numbers: Arithmetic, d: Value) -> Value:
    found = _distribution(d)
    return tuple(zip(found.outcomes, found.probabilities, strict=True))


# No name in the language calls it.
WEIGHTED = BuiltIn("expected", _weighted, order=Order.SPREAD, lean="weighted")


@built_in(weighs_outcomes=True, order=Order.KEPT, elementwise=True)
def expected(numbers: Arithmetic, total: Value, mass: Value | None = None) -> Value:
    if mass is None:
        return total
    return numbers.divide(total, numbers.positive(mass, "the probability of the condition"))


@built_in(weighs_outcomes=True, order=Order.KEPT, elementwise=True)
def probability(numbers: Arithmetic, total: Value, mass: Value | None = None) -> Value:
    return expected(numbers, total, mass)


@built_in(order=Order.IGNORED, lean="entropy")
def entropy(numbers: Arithmetic, d: Value) -> Value:
    probabilities = _distribution(d).probabilities
    nats = numbers.add(numbers.multiply(p, numbers.log(p)) for p in probabilities)
    numbers.note_distribution(probabilities)
    return numbers.divide(numbers.negate(nats), numbers.log(2))


@built_in(reads=(NAMES,), order=Order.IGNORED, lean="kl")
def kl(model: SceneView, d: Value, e: Value) -> Value:
    numbers, first = model.numbers, _distribution(d)
    others = logic.matched(model.engine, first, _distribution(e))
    if all(q is None for q in others):
        raise InputError("these two distributions have no outcome in common")
    terms = []
    for p, q in zip(first.probabilities, others, strict=True):
        if numbers.sign(p, "whether a probability is zero") != ZERO:
            if q is None or numbers.sign(q, "whether a probability is zero") == ZERO:
                return INFINITY
            terms.append(numbers.multiply(p, numbers.log(numbers.divide(p, q))))
    numbers.note_distribution(first.probabilities, [0 if q is None else q for q in others])
    return numbers.divide(numbers.add(terms), numbers.log(2))


def best_positions(numbers: Arithmetic, values: Sequence[Value]) -> list[int]:
    """Where the largest values stand. Only comparisons with the winner need be decided."""
    if {int, fmpq}.issuperset(map(type, values)):
        largest = max(values)  # type: ignore[type-var]
        return [place for place, value in enumerate(values) if value == largest]
    top = max(range(len(values)), key=lambda place: numbers.enclosure(values[place]).mid())
    best = []
    for place, value in enumerate(values):
        question = "which outcome is the most probable"
        gap = ZERO if place == top else numbers.sign(numbers.subtract(value, values[top]), question)
        if gap == POSITIVE:
            rivals = [i for i in range(len(values)) if i != top]
            return [rivals[i] for i in best_positions(numbers, [values[i] for i in rivals])]
        if gap == ZERO:
            best.append(place)
    return best


@built_in(order=Order.FOLLOWED, lists_members=True, lean="argmax")
def argmax(numbers: Arithmetic, d: Value) -> tuple[Value, ...]:
    found = _distribution(d)
    return tuple(found.outcomes[i] for i in best_positions(numbers, found.probabilities))
