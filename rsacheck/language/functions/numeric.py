"""Functions of numbers."""

from __future__ import annotations

import math

from flint import fmpq

from rsacheck.arithmetic.interface import NEGATIVE, Arithmetic
from rsacheck.arithmetic.primitives.lgamma import LGAMMA
from rsacheck.arithmetic.primitives.logistic import LOGISTIC
from rsacheck.arithmetic.primitives.normal_cdf import NORMAL_CDF
from rsacheck.base.errors import InputError
from rsacheck.base.values.kinds import Value, as_member
from rsacheck.base.values.printing import brief
from rsacheck.language.functions.arguments import as_integer
from rsacheck.language.functions.declaration import Order, built_in
from rsacheck.limits import limits, past_limit


@built_in(order=Order.KEPT, elementwise=True, lean="abs")
def abs_(numbers: Arithmetic, x: Value) -> Value:
    return numbers.absolute(x)


@built_in(order=Order.KEPT, elementwise=True, lean="sqrt")
def sqrt(numbers: Arithmetic, x: Value) -> Value:
    return numbers.power(x, fmpq(1, 2))


@built_in(order=Order.KEPT, elementwise=True, lean="exp")
def exp(numbers: Arithmetic, x: Value) -> Value:
    return numbers.exp(x)


@built_in(order=Order.KEPT, elementwise=True, lean="log")
def log(numbers: Arithmetic, x: Value) -> Value:
    return numbers.log(x)


@built_in(order=Order.KEPT, elementwise=True, lean="log2")
def log2(numbers: Arithmetic, x: Value) -> Value:
    return numbers.log2(x)


@built_in(order=Order.KEPT, elementwise=True, lean="surprisal")
def surprisal(numbers: Arithmetic, p: Value) -> Value:
    return numbers.negate(numbers.log2(p))


@built_in(order=Order.KEPT, elementwise=True, lean="normalCdf")
def normal_cdf(numbers: Arithmetic, x: Value) -> Value:
    return numbers.apply(NORMAL_CDF, x)


@built_in(order=Order.KEPT, elementwise=True)
def lgamma(numbers: Arithmetic, x: Value) -> Value:
    return numbers.apply(LGAMMA, numbers.positive(x, "the argument of lgamma"))


@built_in(order=Order.KEPT, elementwise=True, lean="logistic")
def logistic(numbers: Arithmetic, x: Value) -> Value:
    return numbers.apply(LOGISTIC, x)


@built_in(order=Order.KEPT, lean="floor")
def floor(numbers: Arithmetic, x: Value) -> int:
    return numbers.floor(x)


@built_in(order=Order.KEPT, lean="round")
def round_(numbers: Arithmetic, x: Value, places: Value = 0) -> Value:
    digits = as_integer(numbers, places, "the number of places")
    if abs(digits) > limits.digits:
        raise past_limit("the number of places", "digits")
    scale = fmpq(10) ** digits
    size = numbers.floor(numbers.add((numbers.multiply(numbers.absolute(x), scale), fmpq(1, 2))))
    signed = size and numbers.when(x, NEGATIVE, lambda: numbers.negate(size), lambda: size)
    return as_member(numbers.divide(signed, scale))


@built_in(order=Order.KEPT, lean="choose")
def choose(numbers: Arithmetic, n: Value, k: Value) -> Value:
    total, chosen = as_integer(numbers, n, "n in choose"), as_integer(numbers, k, "k in choose")
    if total < 0:
        raise InputError(f"choose needs n >= 0, but n is {brief(total)}")
    if not 0 <= chosen <= total:
        return 0
    if min(total, min(chosen, total - chosen) * total.bit_length()) > 10 * limits.digits:
        raise past_limit("this binomial coefficient", "digits")
    return numbers.multiply(math.comb(total, chosen), 1)
