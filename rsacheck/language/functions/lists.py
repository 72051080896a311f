"""Functions that build lists and records."""

from __future__ import annotations

import itertools
import math

from flint import fmpq

from rsacheck.arithmetic.interface import Arithmetic
from rsacheck.base.errors import InputError, Undecided
from rsacheck.base.running.clock import clock
from rsacheck.base.values.grids import every_record
from rsacheck.base.values.identity import marked, unmarked
from rsacheck.base.values.kinds import UNKNOWN, Record, Value, as_member, is_exact, is_truth_value
from rsacheck.language.functions import logic
from rsacheck.language.functions.arguments import (
    as_integer,
    as_list,
    as_rational,
    nested_size,
    within_limits,
)
from rsacheck.language.functions.context import SceneView
from rsacheck.language.functions.declaration import NAMES, Declares, Order, built_in
from rsacheck.limits import check_length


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
    return every_record(dict(zip(axes, lists, strict=True)))


@built_in(order=Order.KEPT, declares=Declares.LISTED_IF_ALL_NEW, lean="subsets")
def subsets(numbers: Arithmetic, items: Value, size: Value | None = None) -> tuple[Value, ...]:
    members = as_list(items)
    count = len(members)
    sizes = range(count + 1)
    if size is None:
        length = 2 ** min(count, 100) * count // 2
    elif (taken := as_integer(numbers, size, "the size of a subset")) < 0:
        raise InputError("the size of a subset cannot be negative")
    else:
        sizes = sizes[taken : taken + 1]
        length = sum(math.comb(count, min(each, count - each, 100)) * each for each in sizes)
    check_length(length, f"the subsets of {count} things")
    by_size = (itertools.combinations(members, each) for each in sizes)
    return within_limits(tuple(itertools.chain.from_iterable(by_size)))


@built_in(reads=(NAMES,), declares=Declares.LISTED, lean="unique")
def unique(model: SceneView, items: Value) -> tuple[Value, ...]:
    """The items without repeats. `true` and `1` both stay, as they may in a domain."""
    listed, firsts = as_list(items), []
    are_exact = is_exact(listed)
    alike: dict[Value, list[Value]] = {}
    for item in listed:
        clock.check()
        rivals = alike.setdefault(marked(unmarked(item)) if are_exact else is_truth_value(item), [])
        answers = (item is each or logic.equal(model.engine, item, each) for each in rivals)
        is_known = logic.settle(model.numbers, answers, True)
        if is_known is UNKNOWN:
            raise Undecided("could not tell whether two items are equal")
        if not is_known:
            rivals.append(item)
            firsts.append(item)
    return tuple(firsts)
