"""Evaluates a term for display: to rationals where that can be shown, and else to narrow balls.

Each choice here rests on the term and its scenes alone, and never on what was computed before.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress

from flint import arb, fmpq

from rsacheck.arithmetic.interface import ZERO
from rsacheck.arithmetic.precision import precision
from rsacheck.base.caching import by_identity
from rsacheck.base.errors import LimitReached, Undecided
from rsacheck.base.running.clock import clock
from rsacheck.base.values.kinds import (
    RATIONAL,
    UNKNOWN,
    Distribution,
    Number,
    Record,
    Symbolic,
    Value,
)
from rsacheck.base.values.printing import check_written_size
from rsacheck.engines.evaluation.model import Model
from rsacheck.engines.lowering import shortcut
from rsacheck.engines.lowering.work import Work
from rsacheck.language.model.scenes import Settings
from rsacheck.language.resolution import dependencies
from rsacheck.language.resolution.terms import Term, Variable
from rsacheck.limits import limits, raised
from rsacheck.provers.proving.ladder import Ladder, Rung, read

USUAL_BITS = 30
FEWEST_BITS = 20  # of a large model, where more would take the plain evaluator
_BITS_FROM_ARRAYS = 64  # at most
_MOST_CELLS_REDONE = 60_000
_NEGLIGIBLE = 1e-9
_VALUES_FOR_FORMS = {True: 750_000, False: 150_000}  # by whether it is to be thorough
_SECONDS_FOR_FINE_BALLS = 10


@by_identity
class _Attempt:
    value: Value
    may_be_simple: bool = False  # a ball in it holds a suspiciously simple fraction
    table_cells: float = 0  # the work that was done in arrays
    is_final: bool = False


def evaluate(
    ladder: Ladder,
    term: Term,
    settings: Settings,
    bindings: Mapping[Variable, Value] | None = None,
    thorough: bool = False,
    bits: int = USUAL_BITS,
    fewest_bits: int = FEWEST_BITS,
) -> Value:
    """The term's value for display. A ball may be left wide: check with `is_sharp`."""
    compiled = ladder.claims.code(term, *(bindings or ()))
    arguments = tuple((bindings or {}).values())
    rough: list[Value] = []

    def task(model: Model) -> _Attempt:
        value = settled(model, read(compiled, term.node, model, arguments))
        check_written_size(sum(len(part) for part in _parts(value) if isinstance(part, str)))
        balls = [part for part in _parts(value) if isinstance(part, arb)]
        if model.engine.measured or not balls:
            return _Attempt(value, is_final=True)
        coarse = model.engine.arrays and not is_sharp(value, _BITS_FROM_ARRAYS)
        cells = Work(model).of_term(term) if coarse else 0
        cells = cells if cells >= shortcut.LEAST_WORK else 0
        is_large = cells > _MOST_CELLS_REDONE
        # What is left of a near tie, as in `abs(p / 0.25 - 1)`, is not worth all that work again.
        is_a_remnant = all(abs(ball) < _NEGLIGIBLE for ball in balls)
        if not thorough and ((cells and is_a_remnant) or (is_large and not fewest_bits)):
            return _Attempt(value, is_final=True)
        if not is_sharp(value, min(bits, fewest_bits) if is_large else bits):
            rough.append(value)
            raise Undecided("its enclosure stays wide")
        return _Attempt(
            value, not cells and any(_simple_fraction(ball) is not None for ball in balls), cells
        )

    def within_budget(model: Model) -> _Attempt:
        allowed = ladder.size_of(Rung.FORMS) + _VALUES_FOR_FORMS[thorough]
        with raised(values=min(limits.values, allowed)):
            return task(model)

    try:
        best = ladder.climb(task, settings)
    except Undecided:
        if not rough:
            raise
        if isinstance(rough[-1], arb) and not rough[-1].is_finite():
            raise Undecided("this number is too large or too uncertain to write down") from None
        return rough[-1]
    is_worth_redoing = thorough and not best.is_final and best.table_cells <= _MOST_CELLS_REDONE
    if is_worth_redoing and not _takes_roots(ladder, term, settings):
        with suppress(Undecided, LimitReached), clock.running(_SECONDS_FOR_FINE_BALLS):
            best = ladder.climb(task, settings, (Rung.FINE_BALLS,))
    if best.may_be_simple:
        with suppress(Undecided, LimitReached):
            exact = ladder.climb(within_budget, settings, (Rung.FORMS,))
            best = exact if _ball_count(exact.value) < _ball_count(best.value) else best
    return best.value


def _takes_roots(ladder: Ladder, term: Term, settings: Settings) -> bool:
    """Whether the term reads a fractional alpha, so that more digits hardly show a fraction."""
    alpha = settings.get("alpha", ladder.defaults().get("alpha"))
    return isinstance(alpha, fmpq) and alpha.q != 1 and dependencies.depends_on([term], "alpha")


def settled(model: Model, value: Value) -> Value:
    """The value with each number as a rational or a ball. A measurement loses its margin."""
    if isinstance(value, tuple):
        return tuple(settled(model, item) for item in value)
    if isinstance(value, Record):
        return Record({name: settled(model, item) for name, item in value.fields.items()})
    if isinstance(value, Distribution):
        return Distribution(value.outcomes, tuple(_settled(model, p) for p in value.probabilities))
    if value is UNKNOWN:
        raise Undecided("the two sides could be neither told apart nor shown equal")
    return _settled(model, value) if isinstance(value, arb | Symbolic) else value


def _settled(model: Model, number: Number) -> Number:
    if not isinstance(number, arb | Symbolic):
        return number
    number = model.numbers.number(model.numbers.as_measured(number))
    ball = model.numbers.enclosure(number)
    if model.engine.measured:
        return ball.mid() if ball.is_finite() else ball
    guess = _simple_fraction(ball) if isinstance(number, Symbolic) or ball.is_exact() else None
    if guess is not None and model.numbers.compare(number, guess, ZERO) is True:
        return guess
    return ball


def _parts(value: Value) -> Iterator[Value]:
    if isinstance(value, tuple | Record | Distribution):
        items = value.fields.values() if isinstance(value, Record) else value
        for item in items.probabilities if isinstance(items, Distribution) else items:
            yield from _parts(item)
    else:
        yield value


def _ball_count(value: Value) -> int:
    return sum(isinstance(part, arb) for part in _parts(value))


def is_sharp(value: Value, bits: int = USUAL_BITS) -> bool:
    return all(p.rel_accuracy_bits() >= bits for p in _parts(value) if isinstance(p, arb))


def difference(left: Value, right: Value) -> Value:
    """The difference of two finite numbers, for display."""
    assert isinstance(left, (*RATIONAL, arb)) and isinstance(right, (*RATIONAL, arb))
    if isinstance(left, RATIONAL) and isinstance(right, RATIONAL):
        return left - right
    with precision(256):
        return arb(left) - arb(right)


def _simple_fraction(ball: arb) -> fmpq | None:
    """A fraction in the ball that is too simple to be there by chance."""
    if ball.contains(0):
        return fmpq(0)
    if not 1e-30 < abs(ball.mid()) < 1e30:
        return None
    from fractions import Fraction

    middle = ball.mid().fmpq()
    bound = 2 ** max(0, min(1000, ball.rel_accuracy_bits() // 2 - 8))
    scaled = max(1, bound // max(1, math.isqrt(abs(int(middle.floor())))))
    near = Fraction(int(middle.p), int(middle.q)).limit_denominator(scaled)
    guess = fmpq(near.numerator, near.denominator)
    return guess if ball.overlaps(arb(guess)) else None
