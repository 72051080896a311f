"""The sign of a formula for all large values of its one parameter, where leading terms rule.

Each atom becomes a few terms with exact coefficients, so that equal limits cancel, and a rest that
is bounded from the start to infinity.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from functools import reduce
from typing import NamedTuple, TypeAlias

from flint import arb, fmpq

from rsacheck.arithmetic.atoms import Atom, AtomKind, Monomial, atoms_within
from rsacheck.arithmetic.interface import is_zero
from rsacheck.arithmetic.varying import ends
from rsacheck.arithmetic.varying.box_forms import BoxForms
from rsacheck.arithmetic.varying.ends import Ends
from rsacheck.arithmetic.varying.scales import NoSeries, Scales
from rsacheck.base.values.kinds import Number, Rational

_Rest: TypeAlias = tuple[Ends, Monomial]  # some number between the ends, times the scale

_MOST_TAYLOR_TERMS = 4


class Cancelled(NoSeries):
    """No leading term is left, though a longer series might leave one."""


class TooNear(NoSeries):
    """The leading term does not rule from this start, though it might further out."""


class _Series(NamedTuple):
    terms: dict[Monomial, Number]  # by scale, the fastest to grow first
    rest: _Rest | None = None


class Asymptotics:
    def __init__(self, numbers: BoxForms, scales: Scales, start: fmpq, length: int) -> None:
        self.numbers, self.scales, self.start, self.length = numbers, scales, start, length
        self._atoms: dict[Atom, _Series] = {}
        self._powers: dict[tuple[Atom, Rational], _Series] = {}

    def leading_sign(self, atom: Atom) -> int:
        """The sign of the atom's leading term. It raises unless that rules from the start on."""
        for part in atoms_within([atom], self._atoms):
            if part.varies and part not in self._atoms:
                self._atoms[part] = self._of_atom(part)
        _, lead, others = self._factored(self._atoms[atom])
        self._near_one(others)
        return 1 if self.numbers.enclosure(lead) > 0 else -1

    def _of_atom(self, atom: Atom) -> _Series:
        if atom is self.scales.x:
            return _Series({self.numbers.algebra.monomial({atom: 1})[1]: 1})
        if atom.kind is AtomKind.SUM:
            terms = atom.argument
            return self._sum(
                [self._of(t.monomial, t.coefficient * atom.orientation) for t in terms]
            )
        if atom.kind is AtomKind.EXP:
            return self._exp(self._of(atom.argument, 1))
        if atom.kind is AtomKind.LOG:
            return self._product(
                self._log(self._atoms[atom.argument]), self._constant(atom.orientation)
            )
        raise NoSeries("it has no series")

    def _constant(self, number: Number) -> _Series:
        return _Series({self.scales.one: number})

    def _of(self, monomial: Monomial, coefficient: Rational) -> _Series:
        powers, numbers = monomial.powers.items(), self.numbers
        fixed = numbers.algebra.from_powers({a: e for a, e in powers if not a.varies}, coefficient)
        factors = []
        for key in (each for each in powers if each[0].varies):
            if key not in self._powers:
                self._powers[key] = self._power(self._atoms[key[0]], key[1])
            factors.append(self._powers[key])
        factors.sort(key=lambda each: len(each.terms) + bool(each.rest))
        return reduce(self._product, factors, self._constant(numbers.lower(fixed)))

    def _ends(self, number: Number) -> Ends:
        ball = self.numbers.enclosure(number)
        return ends.outward(ball, ball)

    def _as_rests(self, series: _Series) -> list[_Rest]:
        rests = [(self._ends(number), scale) for scale, number in series.terms.items()]
        return [*rests, series.rest] if series.rest else rests

    def _joined(self, rests: list[_Rest], scale: Monomial | None = None) -> _Rest:
        scales = self.scales
        self.numbers.steps.take(len(rests))
        if len(rests) == 1 and scale in (None, rests[0][1]):
            return rests[0]
        scale = scale or max((each for _, each in rests), key=scales.order)
        parts = [
            bounds
            if own is scale
            else ends.times(bounds, scales.values(scales.ratio(own, scale), self.start))
            for bounds, own in rests
        ]
        return ends.total(parts), scale

    def _cut_short(self, terms: Iterable[tuple[Monomial, Number]], rests: list[_Rest]) -> _Series:
        like: dict[Monomial, list[Number]] = {}
        for scale, number in terms:
            like.setdefault(scale, []).append(number)
        self.numbers.steps.take(len(like))
        order, kept = self.scales.order, dict[Monomial, Number]()
        floor = max((order(scale) for _, scale in rests), default=(-math.inf,))
        for scale in sorted(like, key=order, reverse=True):
            total = self.numbers.add(like[scale]) if like[scale][1:] else like[scale][0]
            if is_zero(total):
                continue
            # A logarithm needs all its powers of x, and its constant, to go back into an exponent.
            if order(scale) > floor and (len(kept) < self.length or self.scales.is_power(scale)):
                kept[scale] = total
            else:
                floor = max(floor, order(scale))
                rests.append((self._ends(total), scale))
        return _Series(kept, self._joined(rests) if rests else None)

    def _sum(self, parts: list[_Series]) -> _Series:
        terms = (term for part in parts for term in part.terms.items())
        return self._cut_short(terms, [part.rest for part in parts if part.rest])

    def _product(self, left: _Series, right: _Series) -> _Series:
        product, multiply = self.scales.product, self.numbers.multiply
        terms = [
            (product(one, other), multiply(a, b))
            for one, a in left.terms.items()
            for other, b in right.terms.items()
        ]
        rests = []
        for rest, factor in ((left.rest, right), (right.rest, left._replace(rest=None))):
            if rest and (parts := self._as_rests(factor)):
                bounds, scale = self._joined(parts)
                rests.append((ends.times(rest[0], bounds), product(rest[1], scale)))
        return self._cut_short(terms, rests)

    def _factored(self, series: _Series) -> tuple[Monomial, Number, _Series]:
        """Writes a series as its leading term times 1 + u: the scale, the coefficient, and u."""
        if not series.terms:
            raise Cancelled("no term is left")
        (scale, lead), *others = series.terms.items()
        if self.numbers.enclosure(lead).contains(0):
            raise NoSeries("a coefficient may be 0")
        inverse = _Series({self.scales.power(scale, -1): self.numbers.divide(1, lead)})
        return scale, lead, self._product(_Series(dict(others), series.rest), inverse)

    def _between_zero_and(self, small: _Series) -> Ends:
        low, high = self._joined(self._as_rests(small), self.scales.one)[0]
        return min(low, arb(0)), max(high, arb(0))

    def _near_one(self, small: _Series) -> Ends:
        """Bounds all that lies between 1 and 1 + `small`, or raises unless that is positive."""
        low, high = ends.total([self._between_zero_and(small), (arb(1), arb(1))])
        if not low > 0:
            raise TooNear("the leading term does not rule yet")
        return low, high

    def _taylor(
        self, u: _Series, coefficient: Callable[[int], Rational], spread: Callable[[int], Ends]
    ) -> _Series:
        """A Taylor series in u. Its remainder is the next coefficient, times u^n and `spread`."""
        parts, power, n = [self._constant(coefficient(0))], u, 1
        while n < min(self.length, _MOST_TAYLOR_TERMS) and power.terms:
            parts.append(self._product(power, self._constant(coefficient(n))))
            power, n = self._product(power, u), n + 1
        if rests := self._as_rests(u):
            bounds, scale = self._joined(rests)
            factor = ends.times(self._ends(coefficient(n)), spread(n))
            rest = ends.times(factor, ends.power(bounds, n)), self.scales.power(scale, n)
            parts.append(_Series({}, rest))
        return self._sum(parts)

    def _positive(self, series: _Series) -> tuple[Monomial, Number, _Series, Ends]:
        scale, lead, u = self._factored(series)
        if not self.numbers.enclosure(lead) > 0:
            raise NoSeries("it turns negative")
        return scale, lead, u, self._near_one(u)

    def _power(self, series: _Series, exponent: Rational) -> _Series:
        if isinstance(exponent, int) and 0 < exponent <= 2:
            return reduce(self._product, [series] * exponent)
        scale, lead, u, near = self._positive(series)

        def binomial(n: int) -> fmpq:
            return math.prod((fmpq(exponent - i) / (i + 1) for i in range(n)), start=fmpq(1))

        factor = _Series({self.scales.power(scale, exponent): self.numbers.power(lead, exponent)})
        return self._product(
            factor, self._taylor(u, binomial, lambda n: _raised(near, exponent - n))
        )

    def _log(self, series: _Series) -> _Series:
        numbers, algebra, x = self.numbers, self.numbers.algebra, self.scales.x
        scale, lead, u, near = self._positive(series)
        if x in scale.powers:
            raise NoSeries("a logarithm of the parameter has no series")
        terms = [(self.scales.one, numbers.log(lead))]
        for atom, exponent in scale.powers.items():
            terms.append(self._split(algebra.form(exponent, atom.argument)))
        small = self._taylor(
            u, lambda n: fmpq(n and -((-1) ** n), n or 1), lambda n: _raised(near, -n)
        )
        return self._sum([self._cut_short(terms, []), small])

    def _split(self, number: Number) -> tuple[Monomial, Number]:
        numbers, form = self.numbers, self.numbers.lift(number)
        powers = form.monomial.powers.items()
        fixed = numbers.algebra.from_powers(
            {a: e for a, e in powers if not a.varies}, form.coefficient
        )
        return numbers.algebra.monomial({a: e for a, e in powers if a.varies})[1], numbers.lower(
            fixed
        )

    def _exp(self, series: _Series) -> _Series:
        numbers, scales = self.numbers, self.scales
        large = {s: c for s, c in series.terms.items() if scales.is_power(s)}
        u = _Series({s: c for s, c in series.terms.items() if s not in large}, series.rest)
        if u.rest and scales.order(u.rest[1]) >= scales.order(scales.one):
            raise Cancelled("too little is known of an exponent")
        parts = (numbers.multiply(c, numbers.algebra.form(1, s)) for s, c in large.items())
        scale, lead = self._split(numbers.product([*map(numbers.exp, parts)]))
        spread = ends.exponential(self._between_zero_and(u))
        small = self._taylor(u, lambda n: fmpq(1, math.factorial(n)), lambda n: spread)
        return self._product(_Series({scale: lead}), small)


def _raised(positive: Ends, exponent: Rational) -> Ends:
    return ends.power(positive, exponent) if exponent else (arb(1), arb(1))
