"""The steps of a graph, and what is known of each without running it.

A cell is a real number, an infinity or NaN. NaN says nothing: the cell may be undefined, or only
unknown. So every step must give NaN where its value is undefined, and may give it elsewhere.
"""

from __future__ import annotations

import math
from collections.abc import Container, Hashable, Sequence
from enum import Enum, IntEnum, auto
from typing import Any, Final, NamedTuple, TypeAlias, assert_never
from weakref import WeakValueDictionary

from flint import arb, fmpq

from rsacheck.base.caching import by_identity
from rsacheck.base.errors import Undecided
from rsacheck.base.values.kinds import RATIONAL, Value
from rsacheck.engines.graph.axes import (
    Array,
    Axes,
    Axis,
    Codes,
    along,
    axes_after,
    size_of,
    union,
    without,
)

# A step with more cells is never laid out whole, and is built so as to need as few as it can.
LARGEST_STORED = 3 << 22
SMALLEST_LARGE = 1 << 20
# From this size, fresh memory takes longer than some passes over a block that is in the cache.
SMALLEST_STREAMED = 1 << 18
_MOST_PASSES_REDONE = 8

_LARGEST_EXACT: Final = 1 << 53


class Declined(Undecided):
    """The graph cannot do this, and leaves it to the plain evaluator."""

    term: Any = None  # the innermost one that it could not take


class Op(Enum):
    __hash__ = object.__hash__  # an enum's own is written in Python, and steps are hashed often

    CONSTANT = auto()  # detail: the `Numbers`, and `Codes` into them
    INPUT = auto()  # detail: its name and axes
    MATCH = auto()  # 1 where the two `Codes` of its detail agree, else 0
    ADD = auto()
    MULTIPLY = auto()  # NaN if any factor is, and for 0 times an infinity
    GUARD = auto()  # the language's product of two: 0 if the first is 0; 0 times an infinity is 0
    RECIPROCAL = auto()
    SHARE = auto()  # the reciprocal, but 0 for 0, as when a row is normalised
    POWER = auto()  # of a base that is not negative
    EXP = auto()
    LOG = auto()
    ABS = auto()
    PRIMITIVE = auto()  # detail: the `Primitive`, whose `floats` it is
    LARGER = auto()
    POSITIVE = auto()  # 1 or 0
    ZERO = auto()  # 1 or 0
    SELECT = auto()
    WEIGHT = auto()  # itself, if it is finite and not negative. Detail: its sign, if that is known
    DEFINED = auto()  # 1, if it is defined
    FINITE = auto()  # itself, but 0 for an infinity, and for NaN too if its detail is true
    UNUSUAL = auto()  # 1 where it is its detail, which is "-inf", "inf" or "nan", and else 0
    SUM = auto()  # detail, here and in the next two: the axes that go
    MAX = auto()
    CONTRACT = auto()  # the sum of a product of two, which is never laid out
    GATHER = auto()  # detail: an `Index`
    STACK = auto()  # detail: the axis along which its arguments stand
    SEGMENTS = auto()  # detail: `Runs`


REDUCTIONS: Final = frozenset({Op.SUM, Op.MAX, Op.CONTRACT})
_NEVER_EXACT: Final = {Op.INPUT, Op.EXP, Op.LOG, Op.PRIMITIVE, Op.FINITE, Op.UNUSUAL}
_SLOW: Final = REDUCTIONS | {Op.SEGMENTS, Op.POWER, Op.EXP, Op.LOG, Op.PRIMITIVE, Op.CONSTANT}


class Sign(IntEnum):
    ANY = 0
    NOT_NEGATIVE = 1
    POSITIVE = 2


class Risk(IntEnum):
    """Where a step can be undefined. Only `NONE` is a promise: the others are advice."""

    NONE = 0
    MISTAKE = 1  # in a model with a mistake, such as a negative score
    GUARDED = 2  # in cells that a sound model guards against, as by `if x > 0`


class Traits(NamedTuple):
    """What holds of every cell that is defined."""

    sign: Sign
    finite: bool
    risk: Risk
    top: int | None = None  # a bound on the size, if all are whole and floats hold them exactly


@by_identity
class Runs:
    """Sums of consecutive entries, the shortest first. A last run with no start is empty."""

    entries: Axis
    runs: Axis
    starts: Array
    lengths: Array


# Where a step is 0 or undefined: wherever one of these codes has its position.
Zeros: TypeAlias = tuple[tuple[Codes, int], ...]


class Numbers:
    """The plain evaluator's values. Any that is no number stands for NaN."""

    def __init__(self, values: Sequence[Value | None]) -> None:
        self.values = values
        self.converted: dict[object, Any] = {}  # by each way of running
        known: list[Any] = [value for value in values if isinstance(value, (*RATIONAL, arb, float))]
        kinds = set(map(type, known))
        positive = all(value > 0 for value in known)
        weights = positive or all(value >= 0 for value in known)
        self.rational = kinds.isdisjoint((arb, float))
        whole = self.rational and (
            all(issubclass(kind, int) for kind in kinds) or all(fmpq(v).q == 1 for v in known)
        )
        self.traits = Traits(
            Sign(positive + weights),
            float not in kinds,
            Risk.NONE if len(known) == len(values) else Risk.GUARDED,
            _exact(int(max(map(abs, known), default=0))) if whole else None,
        )


def _exact(top: int) -> int | None:
    return top if top < _LARGEST_EXACT else None


class Node:
    """Get one from `node`, so that equal steps are one object."""

    __slots__ = (
        *("__weakref__", "args", "axes", "detail", "finite", "heavy", "op", "rational", "risk"),
        *("sign", "size", "space", "stacked", "top", "varies", "is_streamed", "passes", "zeros"),
        "shares",
    )

    def __init__(self, op: Op, args: tuple[Node, ...], detail: Any) -> None:
        self.op, self.args, self.detail = op, args, detail
        self.space: Axes = _space(op, args, detail)  # the axes of the work, before any is summed
        self.axes: Axes = without(self.space, detail) if op in REDUCTIONS else self.space
        self.size: int = size_of(self.axes)
        traits = _traits(op, args, detail)
        self.sign: Sign = traits.sign
        self.finite: bool = traits.finite
        self.risk: Risk = traits.risk
        self.top: int | None = traits.top
        self.varies: bool = op is Op.INPUT or any(arg.varies for arg in args)
        self.rational: bool = _is_rational(op, args, detail)
        self.heavy: bool = self.is_large or any(arg.heavy for arg in args)
        # The most normalisations on any way down from it.
        self.shares: int = (op is Op.SHARE) + max((arg.shares for arg in args), default=0)
        # A streamed step is computed a block at a time, and anew for each step that reads it.
        passes = _MOST_PASSES_REDONE + 1 if op in _SLOW else 1 + sum(arg.passes for arg in args)
        is_cheap = self.size >= SMALLEST_STREAMED and passes <= _MOST_PASSES_REDONE
        self.is_streamed: bool = is_cheap or self.size > LARGEST_STORED
        self.passes: int = min(passes, _MOST_PASSES_REDONE) if self.is_streamed else 0
        self.zeros: Zeros = _zeros(op, args, detail) if self.finite else ()
        # The axes along which it was put together from parts, which may each be simpler.
        own = (detail,) if op is Op.STACK else ()
        stacked = union(own, *(arg.stacked for arg in args))
        self.stacked: Axes = stacked and tuple(axis for axis in stacked if axis in self.axes)

    @property
    def is_large(self) -> bool:
        return self.size >= SMALLEST_LARGE

    @property
    def is_truth(self) -> bool:
        return self.top is not None and self.top <= 1 and self.sign > Sign.ANY

    @property
    def is_weight(self) -> bool:
        return self.finite and self.sign > Sign.ANY

    @property
    def value(self) -> Value | None:
        """The value of a constant with no axes, or None for any other step."""
        if self.op is not Op.CONSTANT or self.axes:
            return None
        found: Value | None = self.detail[0].values[int(self.detail[1].array)]
        return found

    def equals(self, number: int) -> bool:
        value = self.value
        return isinstance(value, RATIONAL) and +value == number


_BUILT: WeakValueDictionary[Hashable, Node] = WeakValueDictionary()


def node(op: Op, *args: Node, detail: Any = None) -> Node:
    key = op.value, args, detail
    found = _BUILT.get(key)
    if found is None:
        found = _BUILT[key] = Node(op, args, detail)
    return found


def in_order(root: Node, known: Container[Node] = ()) -> list[Node]:
    """The steps that the root needs, each after its arguments."""
    order, seen, pending = [], set(), [(root, False)]
    while pending:
        current, ready = pending.pop()
        if ready:
            order.append(current)
        elif current not in seen and current not in known:
            seen.add(current)
            pending.append((current, True))
            pending += [(arg, False) for arg in reversed(current.args)]
    return order


def _space(op: Op, args: tuple[Node, ...], detail: Any) -> Axes:
    if op is Op.CONSTANT or op is Op.MATCH:
        return union(*(part.axes for part in detail if isinstance(part, Codes)))
    if op is Op.INPUT:
        return union(detail[1])
    if op is Op.GATHER:
        return axes_after(args[0].axes, detail)
    if op is Op.SEGMENTS:
        return union(without(args[0].axes, (detail.entries,)), (detail.runs,))
    return union((detail,) if op is Op.STACK else (), *(arg.axes for arg in args))


def _is_rational(op: Op, args: tuple[Node, ...], detail: Any) -> bool:
    if op is Op.CONSTANT:
        return bool(detail[0].rational)
    if op in _NEVER_EXACT or (op is Op.POWER and args[1].top is None):
        return False
    return all(arg.rational for arg in args)


def _zeros(op: Op, args: tuple[Node, ...], detail: Any) -> Zeros:
    if op is Op.SEGMENTS:
        return ((along(detail.runs), len(detail.starts)),)
    if not any(arg.zeros for arg in args):
        return ()
    found = args[0].zeros
    if op is Op.GATHER:
        index = dict(detail)
        read = (
            (index[c.axes[0]], at)
            for c, at in found
            if c.axes[0] in index and c == along(c.axes[0])
        )
        kept = (each for each in found if index.keys().isdisjoint(each[0].axes))
        return tuple(each for each in (*read, *kept) if each[0].axes)
    if op in (Op.MULTIPLY, Op.GUARD, Op.CONTRACT):
        found = tuple(dict.fromkeys(each for arg in args for each in arg.zeros))
    elif op in (Op.ADD, Op.SELECT):
        branches = args[op is Op.SELECT :]
        return tuple(each for each in branches[0].zeros if all(each in b.zeros for b in branches))
    elif op not in (Op.SUM, Op.POSITIVE, Op.WEIGHT, Op.SHARE) and not (
        op is Op.POWER and args[1].sign is Sign.POSITIVE
    ):
        return ()
    return tuple(e for e in found if op not in REDUCTIONS or set(detail).isdisjoint(e[0].axes))


def _traits(op: Op, args: tuple[Node, ...], detail: Any) -> Traits:
    """Each case says what the step adds to the traits that its arguments share."""
    sign, finite, risk = Sign.POSITIVE, True, Risk.NONE
    for arg in args:
        sign, finite, risk = min(sign, arg.sign), finite and arg.finite, max(risk, arg.risk)
    tops = [arg.top for arg in args if arg.top is not None]
    whole = len(tops) == len(args)
    weight = max(sign, Sign.NOT_NEGATIVE)
    # Opposite infinities may meet, or an infinity and 0.
    clash = risk if finite else max(risk, Risk.MISTAKE)
    match op:
        case Op.CONSTANT:
            traits: Traits = detail[0].traits
            return traits
        case Op.INPUT:
            return Traits(Sign.ANY, True, Risk.NONE)
        case Op.MATCH | Op.POSITIVE | Op.ZERO:
            return Traits(Sign.NOT_NEGATIVE, True, risk, 1)
        case Op.DEFINED:
            return Traits(Sign.POSITIVE, True, risk, 1)
        case Op.FINITE:
            return Traits(min(sign, Sign.NOT_NEGATIVE), True, Risk.NONE if detail else risk)
        case Op.UNUSUAL:
            return Traits(Sign.NOT_NEGATIVE, True, Risk.NONE, 1)
        case Op.ADD:
            sign = sign and max(arg.sign for arg in args)
            return Traits(sign, finite, clash, _exact(sum(tops)) if whole else None)
        case Op.MULTIPLY | Op.GUARD | Op.CONTRACT:
            count = size_of(detail) if op is Op.CONTRACT else 1
            # Floats multiply in turn, so no part of the product may be too large either.
            top = _exact(count * math.prod(max(1, each) for each in tops)) if whole else None
            is_square = len(args) == 2 and args[0] is args[1]
            return Traits(weight if is_square else sign, finite, clash, top)
        case Op.SUM | Op.SEGMENTS:
            count = size_of(detail) if op is Op.SUM else detail.entries.size
            sign = sign if op is Op.SUM else min(sign, Sign.NOT_NEGATIVE)
            return Traits(sign, finite, clash, _exact(count * tops[0]) if whole else None)
        case Op.RECIPROCAL:
            safe = finite and sign is Sign.POSITIVE
            return Traits(
                sign if safe else min(sign, Sign.NOT_NEGATIVE), True, risk if safe else Risk.GUARDED
            )
        case Op.SHARE:
            return Traits(sign if finite else min(sign, Sign.NOT_NEGATIVE), True, risk)
        case Op.POWER:
            base, exponent = args
            safe = finite and (
                base.sign is Sign.POSITIVE
                or (base.sign > Sign.ANY and exponent.sign is Sign.POSITIVE)
            )
            positive = safe and base.sign is Sign.POSITIVE
            return Traits(Sign(1 + positive), True, risk if safe else Risk.GUARDED)
        case Op.PRIMITIVE:
            return Traits(Sign(detail.span[0] >= 0 and not detail.in_logs), finite, risk)
        case Op.EXP:
            return Traits(Sign(1 + finite), True, clash)
        case Op.LOG:
            return Traits(
                Sign.ANY, finite and sign is Sign.POSITIVE, risk if sign else Risk.GUARDED
            )
        case Op.ABS:
            return Traits(weight, finite, risk, args[0].top)
        case Op.WEIGHT if detail:
            return Traits(detail, finite, risk, args[0].top)
        case Op.WEIGHT:
            return Traits(
                weight, True, Risk.MISTAKE if risk or not (sign and finite) else risk, args[0].top
            )
        case Op.SELECT:
            sign = min(args[1].sign, args[2].sign)
            return Traits(sign, finite, risk, max(tops[1:]) if whole else None)
        case Op.LARGER | Op.MAX | Op.GATHER | Op.STACK:
            return Traits(sign, finite, risk, max(tops) if whole else None)
    assert_never(op)
