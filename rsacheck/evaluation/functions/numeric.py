"""Functions of numbers."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from flint import fmpq

from rsacheck.errors import InputError
from rsacheck.evaluation.functions.registry import (
    as_integer,
    built_in,
)
from rsacheck.limits import limits, past_limit
from rsacheck.numbers.arithmetic import NEGATIVE
from rsacheck.values import (
    Value,
    as_member,
    brief,
)

if TYPE_CHECKING:
    from rsacheck.evaluation.model import Model


@built_in()
def abs_(model: Model, x: Value) -> Value:
    return model.numbers.absolute(x)


@built_in()
def sqrt(model: Model, x: Value) -> Value:
    return model.numbers.power(x, fmpq(1, 2))


@built_in()
def exp(model: Model, x: Value) -> Value:
    return model.numbers.exp(x)


@built_in()
def log(model: Model, x: Value) -> Value:
    return model.numbers.log(x)


@built_in()
def log2(model: Model, x: Value) -> Value:
    return model.numbers.log2(x)


@built_in()
def surprisal(model: Model, p: Value) -> Value:
    return model.numbers.negate(model.numbers.log2(p))


@built_in()
def normal_cdf(model: Model, x: Value) -> Value:
    return model.numbers.normal_cdf(x)


@built_in()
def floor(model: Model, x: Value) -> int:
    return model.numbers.floor(x)


@built_in()
def round_(model: Model, x: Value, places: Value = 0) -> Value:
    numbers, digits = model.numbers, as_integer(model, places, "the number of places")
    if abs(digits) > limits.digits:
        raise past_limit("the number of places", "digits")
    scale = fmpq(10) ** digits
    size = numbers.floor(numbers.add((numbers.multiply(numbers.absolute(x), scale), fmpq(1, 2))))
    negative = size and numbers.holds(x, 0, NEGATIVE, "the sign of a rounded number")
    return as_member(numbers.divide(-size if negative else size, scale))


@built_in()
def choose(model: Model, n: Value, k: Value) -> Value:
    total, chosen = as_integer(model, n, "n in choose"), as_integer(model, k, "k in choose")
    if total < 0:
        raise InputError(f"choose needs n >= 0, but n is {brief(total)}")
    if not 0 <= chosen <= total:
        return 0
    if min(total, min(chosen, total - chosen) * total.bit_length()) > 10 * limits.digits:
        raise past_limit("this binomial coefficient", "digits")
    return model.numbers.multiply(math.comb(total, chosen), 1)
