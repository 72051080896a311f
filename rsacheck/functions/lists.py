"""Functions that build lists and records."""

from __future__ import annotations

import itertools
import math

from flint import fmpq

from rsacheck.errors import InputError
from rsacheck.functions.arguments import as_list, as_rational, nested_size, within_limits
from rsacheck.functions.declaration import Declares, Order, built_in
from rsacheck.limits import check_length
from rsacheck.numbers.arithmetic import Arithmetic
from rsacheck.values import (
    Record,
    Value,
    as_member,
)


@built_in(order=Order.KEPT, lean="range")
def range_(numbers: Arithmetic, first: Value, last: Value, step: Value = 1) -> tuple[Value, ...]:
    start, end, stride = (as_rational(numbers, x, "a bound of range") for x in (first, last, step))
    if not stride:
        raise InputError("the step of a range cannot be 0")
    length = max(0, int((fmpq(end - start) / stride).floor()) + 1)
    check_length(
        length * (1 + (fmpq(start).height_bits() + fmpq(stride).height_bits()) // 300), "this range"
    )
    if fmpq(start).q == 1 == fmpq(stride).q:
        return tuple(range(int(start), int(start + length * stride), int(stride)))
    return tuple(as_member(start + place * fmpq(stride)) for place in range(length))


@built_in(order=Order.KEPT, declares=Declares.LISTED_OR_BARE, lean="record")
def record(numbers: Arithmetic, /, **fields: Value) -> Value:
    return within_limits((Record(fields),))[0]


@built_in(order=Order.SPREAD, declares=Declares.LISTED, lean="grid")
def grid(numbers: Arithmetic, /, **axes: Value) -> tuple[Value, ...]:
    lists = [as_list(axis) for axis in axes.values()]
    check_length(math.prod(map(len, lists)) * len(lists), "this grid")
    if not all(lists):
        return ()
    count = math.prod(map(len, lists))
    nested = sum(nested_size((each,)) * (count // len(each)) for each in lists)
    check_length(nested, "this list")
    rows = map(zip, itertools.repeat(tuple(axes)), itertools.product(*lists))
    return tuple(map(Record, map(dict, rows)))


@built_in(order=Order.KEPT, declares=Declares.LISTED_IF_ALL_NEW, lean="subsets")
def subsets(numbers: Arithmetic, items: Value) -> tuple[Value, ...]:
    members = as_list(items)
    size = len(members)
    check_length(2 ** min(size, 100) * size // 2, f"the subsets of {size} things")
    by_size = (itertools.combinations(members, taken) for taken in range(size + 1))
    return within_limits(tuple(itertools.chain.from_iterable(by_size)))
