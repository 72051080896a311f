"""The built-in functions. Each is written once, over whichever arithmetic the model has."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

from flint import fmpq

from rsacheck.errors import InputError, Undecided
from rsacheck.evaluation import logic
from rsacheck.limits import NESTING, check_length, clock, limits, past_limit
from rsacheck.numbers.arithmetic import NEGATIVE, POSITIVE, ZERO, is_zero
from rsacheck.values import (
    INFINITY,
    RATIONAL_TYPES,
    UNKNOWN,
    Distribution,
    Rational,
    Record,
    Truth,
    Value,
    as_member,
    brief,
    describe,
    is_exact,
    join,
    spelling_of,
    tokens,
)

if TYPE_CHECKING:
    from rsacheck.evaluation.model import Model


@dataclass(frozen=True)
class BuiltIn:
    """`run` takes the model, then the arguments.

    A `fold` gets its one argument item by item, so that it can stop early. A function that is
    `of_scene` reads the scene, and one that `takes_agent` gets an agent's name first.
    """

    run: Callable[..., Value]
    fold: bool
    of_scene: bool
    takes_agent: bool


BUILT_INS: dict[str, BuiltIn] = {}
_Function = TypeVar("_Function", bound=Callable[..., Value])


def built_in(
    fold: bool = False, of_scene: bool = False, takes_agent: bool = False
) -> Callable[[_Function], _Function]:
    def register(run: _Function) -> _Function:
        BUILT_INS[run.__name__.rstrip("_")] = BuiltIn(run, fold, of_scene, takes_agent)
        return run

    return register


def as_list(value: Value) -> tuple[Value, ...]:
    if isinstance(value, tuple):
        return value
    hint = None
    if isinstance(value, Distribution):
        hint = "use argmax, mean or entropy, or loop over the domain: Agent(w | …) for w in worlds"
    elif isinstance(value, str):
        hint = "for the words of a text, write tokens(text)"
    raise InputError(f"expected a list, but got {describe(value)}", hint=hint)


def within_limits(items: tuple[Value, ...]) -> tuple[Value, ...]:
    """Lists can share their parts, so a short program could otherwise build a vast one."""
    level: Sequence[Value] = items
    size = 0
    for _ in range(NESTING):
        if {tuple, Record}.isdisjoint(map(type, level)):
            return items
        nested: list[Value] = [
            item.fields.values() if type(item) is Record else item
            for item in level
            if type(item) is tuple or type(item) is Record
        ]
        size += sum(map(len, nested))
        check_length(size, "this list")
        level = [*itertools.chain.from_iterable(nested)]
    raise InputError(f"this list's nesting is past the limit of {NESTING} levels")


def as_integer(model: Model, value: Value, what: str) -> int:
    whole = value if type(value) is int else model.numbers.whole(value)
    if whole is None:
        raise InputError(f"{what} must be a whole number, but is {brief(value)}")
    return whole


def as_rational(model: Model, value: Value, what: str) -> Rational:
    if type(model.numbers.number(value)) in RATIONAL_TYPES:
        return value  # type: ignore[no-any-return]
    if type(value) is float:
        raise InputError(f"{what} must be finite")
    raise Undecided(f"{what} must be a rational number, and was not shown to be one")


def _distribution(value: Value) -> Distribution:
    if not isinstance(value, Distribution):
        hint = "leave an outcome open with *, as in S1(* | w)"
        raise InputError(f"expected a distribution, but got {describe(value)}", hint=hint)
    return value


@built_in(fold=True)
def sum_(model: Model, items: Iterable[Value]) -> Value:
    return model.numbers.add(items)


@built_in(fold=True)
def product(model: Model, items: Iterable[Value]) -> Value:
    return model.numbers.product(items)


@built_in(fold=True)
def all_(model: Model, items: Iterable[Value]) -> Truth:
    return logic.settle(model, items, False)


@built_in(fold=True)
def any_(model: Model, items: Iterable[Value]) -> Truth:
    return logic.settle(model, items, True)


@built_in(fold=True)
def count(model: Model, items: Iterable[Value]) -> int:
    total = 0
    for item in items:
        if item is True or item is False or item is UNKNOWN:
            hint = "to count the true ones, write sum(…), or count(x for x in … if …)"
            raise InputError("count over truth values would count the false ones too", hint=hint)
        total += 1
    return total


def _extreme(model: Model, arguments: tuple[Value, ...], sign: int) -> Value:
    items = as_list(arguments[0]) if len(arguments) == 1 else arguments
    if not items:
        raise InputError("an empty list has no largest or smallest member")
    best = model.numbers.number(items[0])
    for item in items[1:]:
        best = model.numbers.extreme(best, item, sign)
    return +best if isinstance(best, bool) else best


@built_in()
def max_(model: Model, first: Value, *others: Value) -> Value:
    return _extreme(model, (first, *others), POSITIVE)


@built_in()
def min_(model: Model, first: Value, *others: Value) -> Value:
    return _extreme(model, (first, *others), NEGATIVE)


def _expectation(model: Model, source: Value, measure: Callable[[Value], Value]) -> Value:
    numbers = model.numbers
    if isinstance(source, Distribution):
        pairs = zip(source.probabilities, source.outcomes, strict=True)
        return numbers.add(numbers.multiply(weight, measure(item)) for weight, item in pairs)
    if not as_list(source):
        raise InputError("an empty list has no mean")
    return numbers.divide(numbers.add(map(measure, source)), len(source))


@built_in()
def mean(model: Model, items: Value) -> Value:
    return _expectation(model, items, model.numbers.number)


@built_in()
def variance(model: Model, items: Value) -> Value:
    numbers, centre = model.numbers, mean(model, items)
    return _expectation(model, items, lambda x: numbers.power(numbers.subtract(x, centre), 2))


@built_in()
def correlation(model: Model, xs: Value, ys: Value) -> Value:
    numbers = model.numbers
    if len(as_list(xs)) != len(as_list(ys)):
        raise InputError(f"correlation needs lists of one length, not {len(xs)} and {len(ys)}")
    x_mean, y_mean = mean(model, xs), mean(model, ys)
    products = tuple(
        numbers.multiply(numbers.subtract(x, x_mean), numbers.subtract(y, y_mean))
        for x, y in zip(xs, ys, strict=True)
    )
    spread = numbers.multiply(variance(model, xs), variance(model, ys))
    if is_zero(spread):
        raise InputError("a list whose members are all equal has no correlation")
    return numbers.divide(mean(model, products), sqrt(model, spread))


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


@built_in()
def range_(model: Model, first: Value, last: Value, step: Value = 1) -> tuple[Value, ...]:
    start, end, stride = (as_rational(model, x, "a bound of range") for x in (first, last, step))
    if not stride:
        raise InputError("the step of a range cannot be 0")
    length = max(0, int((fmpq(end - start) / stride).floor()) + 1)
    check_length(
        length * (1 + (fmpq(start).height_bits() + fmpq(stride).height_bits()) // 300), "this range"
    )
    if fmpq(start).q == 1 == fmpq(stride).q:
        return tuple(range(int(start), int(start + length * stride), int(stride)))
    return tuple(as_member(start + place * fmpq(stride)) for place in range(length))


@built_in()
def record(model: Model, /, **fields: Value) -> Value:
    return within_limits((Record(fields),))[0]


@built_in()
def grid(model: Model, /, **axes: Value) -> tuple[Value, ...]:
    lists = [as_list(axis) for axis in axes.values()]
    check_length(math.prod(map(len, lists)) * len(lists), "this grid")
    rows = itertools.product(*lists)
    return within_limits(tuple(Record(dict(zip(axes, row, strict=True))) for row in rows))


@built_in()
def subsets(model: Model, items: Value) -> tuple[Value, ...]:
    size = len(as_list(items))
    check_length(2 ** min(size, 100) * size // 2, f"the subsets of {size} things")
    by_size = (itertools.combinations(items, taken) for taken in range(size + 1))
    return within_limits(tuple(itertools.chain.from_iterable(by_size)))


@built_in()
def tokens_(model: Model, text: Value) -> tuple[Value, ...]:
    return tokens(text)


@built_in()
def length(model: Model, text: Value) -> int:
    if isinstance(text, tuple):
        raise InputError("length counts the characters of a text", hint="for a list, use count")
    return len(" ".join(spelling_of(text).split()))


@built_in()
def append(model: Model, text: Value, word: Value) -> Value:
    plain = type(text) is str and type(word) is str and text and word
    joined = f"{text} {word}" if plain else join((text, word))
    if isinstance(joined, str) and len(joined) > 10_000:
        check_length(len(joined), "this text")
    return joined


@built_in()
def steps(model: Model, text: Value) -> tuple[Value, ...]:
    words = tokens(text)
    check_length(len(words) ** 2 // 10, "this list of steps")
    prefixes = itertools.accumulate(words, lambda a, b: append(model, a, b), initial="")
    return tuple(zip(prefixes, words, strict=False))


@built_in()
def phrases(model: Model, first: Value, *others: Value) -> tuple[Value, ...]:
    slots = [as_list(slot) for slot in (first, *others)]
    count = math.prod(map(len, slots))
    if not count:  # the slots before an empty one may still have vast numbers of phrases
        return ()
    longest = sum(max(len(spelling_of(word)) + 1 for word in slot) for slot in slots)
    check_length(longest, "this text")
    check_length(count * (1 + longest // 200), "this list of phrases")
    texts: list[Value] = [""]
    for slot in slots:
        clock.check()
        # A quoted word is one of the scene's from here on, and needs no further check.
        words = [str(w) if isinstance(w, str) and w == spelling_of(w) else w for w in slot]
        if set(map(type, words)) | set(map(type, texts)) == {str}:
            texts = [f"{t} {word}" if t and word else t or word for t in texts for word in words]
        else:
            texts = [join((text, word)) for text in texts for word in words]
    return tuple(texts)


def _exact_text(model: Model, value: Value) -> Value:
    """A computed number can be a word, once it is known to be rational."""
    return value if is_exact(value) else as_rational(model, value, "a number used as a word")


@built_in(of_scene=True)
def completions(model: Model, prefix: Value) -> tuple[Value, ...]:
    node = model.domain("utterances").trie.find(prefix)
    if node is None:
        model.engine.require_named(prefix)
    return node.completions if node else ()


@built_in(of_scene=True)
def meaning(model: Model, text: Value, w: Value) -> Value:
    return model.semantics.meaning(text if type(text) is str else _exact_text(model, text), w)


@built_in(of_scene=True)
def cost(model: Model, text: Value) -> Value:
    costs = model.semantics.costs
    if type(text) is str:
        return costs.get((text,))
    return costs.get_as_written((_exact_text(model, text),))


@built_in(of_scene=True)
def prior(model: Model, w: Value) -> Value:
    return model.semantics.prior(w)
