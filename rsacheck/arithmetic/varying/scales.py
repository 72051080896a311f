"""Functions x^k exp(polynomial in x), and how they compare as x goes from a start to infinity."""

from __future__ import annotations

from functools import cache

from flint import arb, fmpq

from rsacheck.arithmetic.atoms import Algebra, Atom, AtomKind, Monomial
from rsacheck.arithmetic.varying.ends import Ends, outward
from rsacheck.base.errors import Undecided

_MOST_DEGREE = 6
_MOST_DOUBLINGS = 60
_NONE = arb(0)


class NoSeries(Undecided):
    pass


class Scales:
    """A scale is a monomial in x and in exponentials of constants times whole powers of x."""

    def __init__(self, algebra: Algebra, x: Atom) -> None:
        self.algebra, self.x, self.one = algebra, x, algebra.one
        self.rates, self.order = cache(self._rates), cache(self._order)
        self.ratio, self.values = cache(self._ratio), cache(self._values)

    def is_power(self, scale: Monomial) -> bool:
        """Whether the scale is a small whole power of x, which may stand in an exponent."""
        degree = scale.powers.get(self.x, 0)
        is_whole = isinstance(degree, int) and 0 <= degree <= _MOST_DEGREE
        return is_whole and len(scale.powers) == bool(degree)

    def _rates(self, scale: Monomial) -> dict[int, arb]:
        """The coefficients of the polynomial by degree, with k in the place of the constant."""
        rates: dict[int, arb] = {}
        for atom, exponent in scale.powers.items():
            degree, rate = 0, arb(exponent)
            if atom.kind is AtomKind.EXP:
                constant = dict(atom.argument.powers)
                degree = constant.pop(self.x)
                rate *= self.algebra.from_powers(constant).ball
            rates[degree] = rates.get(degree, _NONE) + rate
        return rates

    def _order(self, scale: Monomial) -> tuple[float, ...]:
        """A key that sorts by growth. Nothing is proved by it."""
        rates = self.rates(scale)
        return tuple(float(rates.get(degree, 0)) for degree in range(_MOST_DEGREE, -1, -1))

    def product(self, left: Monomial, right: Monomial) -> Monomial:
        return self.algebra.times(left, right)[1]

    def power(self, scale: Monomial, exponent: int | fmpq) -> Monomial:
        return self.algebra.monomial({a: e * exponent for a, e in scale.powers.items()})[1]

    def _ratio(self, top: Monomial, bottom: Monomial) -> Monomial:
        return self.product(top, self.power(bottom, -1))

    def _values(self, scale: Monomial, start: fmpq) -> Ends:
        """Bounds a scale that dies away, for every x from the start, which is at least 1."""
        if scale is self.one:
            return arb(1), arb(1)
        rates, x = self.rates(scale), arb(start)
        top, highest = max(rates), arb.neg_inf()

        def logarithm(low: arb, high: arb) -> arb:
            """An upper bound on the scale's logarithm between two points, term by term."""
            terms = ([r * (e**d if d else e.log()) for e in (low, high)] for d, r in rates.items())
            return sum((max(a.upper(), b.upper()) for a, b in terms), _NONE).upper()

        for _ in range(_MOST_DOUBLINGS if rates[top] < 0 else 0):
            # The slope over x^(top - 1) is at most this sum, and further out it is less.
            lower = (max(r.upper(), _NONE) * max(d, 1) * x ** (d - top) for d, r in rates.items())
            if sum(lower, rates[top] * max(top, 1)) < 0:
                return outward(_NONE, max(highest, logarithm(x, x)).exp())
            highest, x = max(highest, logarithm(x, 2 * x)), 2 * x
        raise NoSeries("a term does not die away")
