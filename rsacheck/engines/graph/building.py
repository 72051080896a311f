"""Builds elementwise steps and gathers, each in its cheapest form.

A product stays a list of factors, one for each set of axes, so that a later sum can contract them.
A rewritten step has the value of the plain one or is NaN, and is NaN where that is undefined.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from flint import arb

from rsacheck.arithmetic.primitive import Primitive
from rsacheck.base.values.kinds import RATIONAL
from rsacheck.engines.graph.axes import (
    Axis,
    Codes,
    Index,
    along,
    at,
    axes_after,
    entries_for,
    size_of,
    union,
)
from rsacheck.engines.graph.constants import (
    HALF,
    MINUS_ONE,
    ONE,
    ZERO,
    constant,
    numbers_of,
    scalar,
)
from rsacheck.engines.graph.nodes import REDUCTIONS, Node, Op, Risk, Sign, node

# A smaller product is one step, since its factors would cost more in calls than they save in cells.
SMALLEST_FACTORED = 200
_LARGEST_FOLDED = 1 << 16
_HIGHEST_MULTIPLIED_OUT = 64


def _under_gather(build: Callable[..., Node], args: Sequence[Node]) -> Node | None:
    """Builds a step beneath a gather that repeats cells, or gives None if it cannot."""
    repeating = [arg for arg in args if arg.op is Op.GATHER and arg.size > arg.args[0].size]
    if not repeating:
        return None
    index: Index = max(repeating, key=lambda arg: arg.size).detail
    touched = {each for axis, codes in index for each in (axis, *codes.axes)}
    inner = []
    for arg in args:
        if arg.op is Op.GATHER and arg.detail == index and arg in repeating:
            inner.append(arg.args[0])
        elif touched.isdisjoint(arg.axes):
            inner.append(arg)
        else:
            return None
    return gather(build(*inner), index)


def step(op: Op, *args: Node, detail: Any = None) -> Node:
    """An elementwise step, just as it is asked for."""
    moved = _under_gather(lambda *inner: step(op, *inner, detail=detail), args)
    return moved or node(op, *args, detail=detail)


def call(primitive: Primitive, *args: Node) -> Node:
    found = step(Op.PRIMITIVE, *args, detail=primitive)
    return step(Op.EXP, found) if primitive.in_logs else found


def _symmetric_call(number: Node) -> Node | None:
    """The step of a primitive with f(-x) = 1 - f(x), if the number is its value."""
    inner = number.args[0] if number.op is Op.EXP else number
    is_call = inner.op is Op.PRIMITIVE and inner.detail.in_logs == (inner is not number)
    return inner if is_call and inner.detail.is_symmetric else None


def _by_size(args: Iterable[Node]) -> list[Node]:
    return sorted(args, key=lambda arg: arg.size)


def add(*terms: Node) -> Node:
    kept = _by_size(term for term in terms if not term.equals(0))
    return step(Op.ADD, *kept) if len(kept) > 1 else kept[0] if kept else ZERO


def negate(number: Node) -> Node:
    value = number.value
    return scalar(-value) if isinstance(value, RATIONAL) else multiply(MINUS_ONE, number)


def subtract(left: Node, right: Node) -> Node:
    # A difference of probabilities near 1 is taken in the other tail, which keeps its digits.
    first, second = _symmetric_call(left), _symmetric_call(right)
    if second and left.equals(1):
        return call(second.detail, negate(second.args[0]))
    if first and second and first.detail is second.detail and left is not right:
        side = select(positive(second.args[0]), MINUS_ONE, ONE)
        one, other = (call(e.detail, multiply(side, e.args[0])) for e in (first, second))
        return multiply(side, add(one, negate(other)))
    if left is right and left.finite:
        return multiply(ZERO, defined(left))
    return add(left, negate(right))


def factors_of(product: Node) -> Sequence[Node]:
    is_open = product.op is Op.MULTIPLY and product.size >= SMALLEST_FACTORED
    if is_open and any(arg.axes != product.axes for arg in product.args):
        return product.args
    return (product,)


def multiply(*factors: Node) -> Node:
    flat = [each for factor in factors for each in factors_of(factor) if not each.equals(1)]
    if len(flat) < 2:
        return flat[0] if flat else ONE
    if any(each.equals(0) for each in flat) and all(e.finite and not e.risk for e in flat):
        return ZERO
    # These are 0 or undefined just where another factor is, so they add nothing to it.
    bases = {each.args[0] if _keeps_zeros(each) else each for each in flat}
    groups: dict[Any, list[Node]] = {}
    for each in flat:
        implied = each.op in (Op.POSITIVE, Op.DEFINED) and each.args[0] in bases
        group = groups.setdefault(each.axes, [])
        if not (implied and each.args[0].sign) and not (each.is_truth and each in group):
            group.append(each)
    if size_of(union(*groups)) < SMALLEST_FACTORED:
        merged = [each for group in groups.values() for each in group]
    else:
        merged = [g[0] if len(g) == 1 else step(Op.MULTIPLY, *g) for g in groups.values() if g]
    return merged[0] if len(merged) == 1 else step(Op.MULTIPLY, *_by_size(merged))


def _keeps_zeros(factor: Node) -> bool:
    return factor.op is Op.POWER and factor.args[1].sign is Sign.POSITIVE and factor.args[1].finite


def times(left: Node, right: Node) -> Node:
    """The language's product, in which a 0 on the left guards what is on the right."""
    if left.equals(0):
        return ZERO
    if left.op is Op.POSITIVE and left.args[0].is_weight:  # as in `x / y if y > 0 else 0`
        inverse = step(Op.RECIPROCAL, left.args[0])
        factors = right.args if right.op is Op.MULTIPLY else (right,)
        others = [each for each in factors if each is not inverse]
        if len(others) == len(factors) - 1 and all(
            e.finite and e.risk < Risk.GUARDED for e in others
        ):
            return multiply(*others, step(Op.SHARE, left.args[0]))
    if (
        left.op is Op.GATHER
        and right.risk is Risk.GUARDED
        and (inner := _under_gather(times, (left, right)))
    ):
        return inner
    unguarded = left.sign is Sign.POSITIVE or (right.finite and right.risk < Risk.GUARDED)
    if unguarded and (left.finite or right.sign is Sign.POSITIVE):
        return multiply(left, right)
    return step(Op.GUARD, left, right)


def divide(top: Node, bottom: Node) -> Node:
    return multiply(top, *(step(Op.RECIPROCAL, each) for each in _finite_factors(bottom)))


def _finite_factors(product: Node) -> Sequence[Node]:
    return factors_of(product) if product.finite else (product,)


def weight_factors(product: Node) -> Sequence[Node]:
    """The product's factors, if none can be negative or infinite; or else the product itself."""
    factors = factors_of(product)
    return factors if all(each.is_weight for each in factors) else (product,)


def power(base: Node, exponent: Node) -> Node:
    if exponent.equals(1):
        return base
    count: Any = exponent.value
    if base.op is Op.POWER and exponent.equals(2) and base.args[1] is HALF:
        return weight(base.args[0])  # as in a squared distance
    if not exponent.finite and isinstance(fixed := base.value, RATIONAL) and 0 < fixed != 1:
        # A power's step has no value at an infinity, as in `2^log2(p)` where p is 0.
        turned = exponent if fixed > 1 else negate(exponent)
        return exp(turned, scalar(abs(arb(fixed).log())))
    if count and exponent.top and exponent.top <= _HIGHEST_MULTIPLIED_OUT:
        raised = multiply(*(_multiplied_out(f, abs(int(count))) for f in _finite_factors(base)))
        return raised if count > 0 else divide(ONE, raised)
    if exponent.top is not None and exponent.axes and not base.sign and base.varies:
        is_odd = constant_of(exponent, lambda n: n % 2)
        if is_odd is not None:  # a negative base has a whole power
            flip = select(times(is_odd, positive(negate(base))), MINUS_ONE, ONE)
            return multiply(flip, step(Op.POWER, step(Op.ABS, base), exponent))
    factors = weight_factors(base)
    if len(factors) > 1 and all(len(union(f.axes, exponent.axes)) == len(f.axes) for f in factors):
        return multiply(*(power(each, exponent) for each in factors))
    if base.is_truth and exponent.sign is Sign.POSITIVE and exponent.finite and not exponent.risk:
        return base
    return step(Op.POWER, base, exponent)


def constant_of(source: Node, change: Callable[[Any], Any]) -> Node | None:
    """A constant step with each of its numbers changed, or None for any other step."""
    if source.op is not Op.CONSTANT:
        return None
    numbers, codes = source.detail
    changed = [change(int(e)) if isinstance(e, RATIONAL) else None for e in numbers.values]
    return constant(numbers_of(changed), codes)


def _multiplied_out(base: Node, count: int) -> Node:
    if count == 1 or base.is_truth:
        return base
    half = _multiplied_out(base, count // 2)
    square = step(Op.MULTIPLY, half, half)
    return step(Op.MULTIPLY, square, base) if count % 2 else square


def exp(exponent: Node, coefficient: Node = ONE) -> Node:
    """Builds exp(coefficient * exponent), for a finite coefficient. Large sums are factored."""
    args = exponent.args
    # A whole negative power is a quotient, which is undefined at 0 where this is infinite.
    if exponent.op is Op.LOG and args[0].is_weight and not _is_negative(coefficient):
        return power(args[0], coefficient)
    is_a_switch = exponent.op is Op.SELECT and not any(e.axes for e in (*args[1:], coefficient))
    if is_a_switch and exponent.is_large:
        return select(args[0], *(exp(each, coefficient) for each in args[1:]))
    is_large = size_of(union(exponent.axes, coefficient.axes)) >= SMALLEST_FACTORED
    if exponent.op is Op.ADD:
        infinite = sum(not arg.finite for arg in args)
        may_clash = infinite > 1 and coefficient.sign is not Sign.POSITIVE
        shrinks = is_large and all(arg.size < exponent.size for arg in args[:-1])
        if (infinite or shrinks) and not may_clash:
            return multiply(*(exp(arg, coefficient) for arg in args))
    if exponent.op in (Op.MULTIPLY, Op.GUARD):
        main = max(args, key=lambda arg: (not arg.finite, arg.op is Op.LOG, arg.size))
        others = [*args]
        others.remove(main)
        is_compound = main.op in (Op.ADD, Op.LOG, Op.MULTIPLY, Op.GUARD)
        is_guarded = exponent.op is Op.GUARD and args[1].risk is Risk.GUARDED
        # An infinity over an infinity is a product with 0, and must stay undefined.
        may_be_zero = not all(each.sign is Sign.POSITIVE or _is_negative(each) for each in others)
        is_ratio = exponent.op is Op.MULTIPLY and not main.finite and may_be_zero
        if is_compound and not (is_guarded or is_ratio) and all(each.finite for each in others):
            return exp(main, multiply(coefficient, *others))
    if exponent.finite or coefficient.sign is Sign.POSITIVE:
        whole = multiply(coefficient, exponent)
    else:
        whole = add(step(Op.GUARD, exponent, coefficient), multiply(ZERO, defined(coefficient)))
    return ONE if whole.equals(0) else step(Op.EXP, whole)


def _is_negative(number: Node) -> bool:
    return isinstance(value := number.value, RATIONAL) and value < 0


def log(number: Node) -> Node:
    return ZERO if number.equals(1) else step(Op.LOG, number)


def positive(number: Node) -> Node:
    if number.is_truth:
        return number
    if number.sign is Sign.POSITIVE:
        return defined(number)
    if len(factors := weight_factors(number)) > 1:
        return multiply(*map(positive, factors))
    keeps_sign = number.op is Op.SHARE or (_keeps_zeros(number) and not number.args[1].risk)
    if keeps_sign and number.args[0].is_weight:
        return positive(number.args[0])
    return step(Op.POSITIVE, number)


def zero(number: Node) -> Node:
    if number.equals(0) or number.equals(1):
        return ONE if number.equals(0) else ZERO
    return step(Op.ZERO, number)


def defined(number: Node) -> Node:
    if not number.risk:
        return ONE
    if len(factors := _finite_factors(number)) > 1:
        return multiply(*map(defined, factors))
    return step(Op.DEFINED, number)


def weight(number: Node) -> Node:
    if number.is_weight and number.risk < Risk.GUARDED:
        return number
    if len(factors := weight_factors(number)) > 1:
        return multiply(*map(weight, factors))
    return step(Op.WEIGHT, number)


def select(condition: Node, then: Node, otherwise: Node) -> Node:
    if condition.equals(1) or condition.equals(0):
        return then if condition.equals(1) else otherwise
    if otherwise.equals(0):
        return times(condition, then)
    return step(Op.SELECT, condition, then, otherwise)


def stack(axis: Axis, parts: Sequence[Node]) -> Node:
    """Stacks the parts along an axis, which none of them may have."""
    return parts[0] if len(set(parts)) == 1 else node(Op.STACK, *parts, detail=axis)


def gather(source: Node, index: Index, done: dict[Node, Node] | None = None) -> Node:
    """Reads a step at an index. Reading little of a large step spares computing the rest."""
    entries = entries_for(source.axes, index)
    if not entries:
        return source
    points = tuple(entry for entry in entries if not entry[1].axes)
    if source.heavy and 0 < len(points) < len(entries):
        source = gather(source, points)
        if source.op is Op.GATHER and source.detail == points:
            return node(Op.GATHER, source, detail=tuple(e for e in entries if e not in points))
        return gather(source, entries)
    done = {} if done is None else done
    if source not in done:
        done[source] = _gathered(source, entries, lambda arg: gather(arg, index, done))
    return done[source]


def _gathered(source: Node, index: Index, inside: Callable[[Node], Node]) -> Node:
    op, size = source.op, size_of(axes_after(source.axes, index))
    entries = dict(index)
    if op is Op.CONSTANT and size <= max(source.size, _LARGEST_FOLDED):
        return constant(source.detail[0], source.detail[1].gathered(index))
    if op is Op.MATCH and all(_stays_small(codes, index) for codes in source.detail):
        return node(Op.MATCH, detail=tuple(codes.gathered(index) for codes in source.detail))
    if op is Op.GATHER and all(_stays_small(codes, index) for _, codes in source.detail):
        composed = {axis: codes.gathered(index) for axis, codes in source.detail}
        return gather(source.args[0], tuple(sorted((entries | composed).items())))
    if op is Op.STACK and source.detail in entries and not entries[source.detail].axes:
        return inside(source.args[int(entries[source.detail].array)])
    is_point = not any(codes.axes for codes in entries.values())
    is_cheaper = (source.is_large or (source.heavy and is_point)) and 2 * size <= source.size
    if is_cheaper or (len(factors_of(source)) > 1 and size <= source.size):
        new = {axis for codes in entries.values() for axis in codes.axes}
        if rebuilt := _rebuilt(source, new | entries.keys(), index, inside):
            return rebuilt
    return node(Op.GATHER, source, detail=index)


def _stays_small(codes: Codes, index: Index) -> bool:
    sizes = [each.array.size for each in (codes, *(other for _, other in index))]
    size = size_of(axes_after(codes.axes, entries_for(codes.axes, index)))
    return size <= max(*sizes, _LARGEST_FOLDED)


def _rebuilt(
    source: Node, touched: set[Axis], index: Index, inside: Callable[[Node], Node]
) -> Node | None:
    """The same step on gathered arguments, unless the gather touches an axis of the step's own."""
    op, detail = source.op, source.detail
    if op in REDUCTIONS or op is Op.SEGMENTS:
        if not touched.isdisjoint(detail if op in REDUCTIONS else (detail.entries, detail.runs)):
            return None
        # An argument keeps what it is summed over, whatever the gather above does with that axis.
        done: dict[Node, Node] = {}
        args = [gather(arg, index, done) for arg in source.args]
        bound = detail if op in REDUCTIONS else (detail.entries,)
        has_all = set(bound) <= {axis for arg in args for axis in arg.axes}
        return node(op, *args, detail=detail) if has_all else None
    if op is Op.STACK:
        return None if detail in touched else stack(detail, [*map(inside, source.args)])
    if not source.args or op is Op.GATHER:
        return None
    if detail is not None:
        return node(op, *map(inside, source.args), detail=detail)
    build = _SIMPLIFIED.get(op)
    return build(*map(inside, source.args)) if build else step(op, *map(inside, source.args))


_SIMPLIFIED: dict[Op, Callable[..., Node]] = {
    Op.ADD: add,
    Op.MULTIPLY: multiply,
    Op.GUARD: times,
    Op.POWER: power,
    Op.SELECT: select,
    Op.POSITIVE: positive,
    Op.WEIGHT: weight,
}


def part(source: Node, axis: Axis, position: int) -> Node:
    return gather(source, ((axis, at(position)),))


def having(source: Node, axis: Axis) -> Node:
    """A step with the source's values that is sure to run along the axis."""
    everywhere = node(Op.MATCH, detail=(along(axis), along(axis)))
    return source if axis in source.axes else node(Op.MULTIPLY, source, everywhere)
