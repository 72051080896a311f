"""Bisection of a bounded box with balls, in the mean-value form.

Firm atoms are enclosed by their logarithms. A power such as p^alpha is then linear and loses
nothing, which allows boxes many times as wide.
"""

from __future__ import annotations

import itertools
from collections.abc import Mapping
from typing import NamedTuple, TypeAlias, assert_never

from flint import arb, fmpq

from rsacheck.arithmetic.atoms import Atom, AtomKind, Monomial, atoms_within
from rsacheck.arithmetic.balls import normal_cdf, slope_of_abs
from rsacheck.arithmetic.interface import ball_power
from rsacheck.base.errors import LimitReached
from rsacheck.base.running.clock import clock
from rsacheck.base.values.intervals import Box, Interval
from rsacheck.base.values.kinds import Rational
from rsacheck.limits import how_to_raise

Point: TypeAlias = tuple[fmpq, ...]
_Cell: TypeAlias = tuple[tuple[fmpq, fmpq], ...]

_PROBE_SHARES = (fmpq(1, 1000), fmpq(1, 6), fmpq(7, 10), fmpq(999, 1000))
_MOST_HALVINGS = 48
_ZERO, _ONE = arb(0), arb(1)


class Steps:
    """A budget of work. Unlike a budget of time, it gives the same verdict on every machine."""

    def __init__(self, budget: int) -> None:
        self.left = budget

    def take(self, work: int) -> None:
        clock.check()
        self.left -= work
        if self.left < 0:
            raise LimitReached(f"the search ran out of steps; {how_to_raise('range_steps')}")


class _Jet(NamedTuple):
    """A function on a cell: its value at the centre, its values, and its partial derivatives."""

    centre: arb
    values: arb
    slopes: list[arb]


class _Term(NamedTuple):
    scale: arb
    log_scale: arb
    firm: list[tuple[Atom, arb]]
    others: list[tuple[Atom, Rational]]


def _term(coefficient: Rational, monomial: Monomial) -> _Term:
    scale, firm, others = arb(coefficient), [], []
    for atom, exponent in monomial.powers.items():
        if not atom.varies:
            scale *= ball_power(atom.ball, exponent)
        elif atom.firm:
            firm.append((atom, arb(exponent)))
        else:
            others.append((atom, exponent))
    return _Term(scale, scale.log(), firm, others)


def _meet(first: arb, second: arb) -> arb:
    """Both hold the same values, so their overlap does too."""
    if not first.is_finite():
        return second
    return first.intersection(second) if second.is_finite() and first.overlaps(second) else first


def _exp(ball: arb) -> arb:
    return ball.exp() if ball.rad() < 0.01 else ball.lower().exp().union(ball.upper().exp())


def _log(ball: arb) -> arb:
    return ball.lower().log().union(ball.upper().log())


def _fine_unit(within: Interval) -> fmpq:
    unit = fmpq(1, 10**12)
    while within.width is not None and unit * 1000 > within.width:
        unit /= 10**6
    return unit


def bracket(ball: arb, within: Interval) -> tuple[fmpq, fmpq]:
    """Two decimals close around a ball: 1e-12 apart, or far closer than the interval is wide."""
    unit = _fine_unit(within)
    low, high = ball.lower().fmpq(), ball.upper().fmpq()
    return (low / unit).floor() * unit, (high / unit).ceil() * unit


class Enclosure:
    """Encloses one sum atom, on parts of a box."""

    def __init__(self, atom: Atom, box: Box, sample: Mapping[str, fmpq], steps: Steps) -> None:
        self.top, self.steps = atom, steps
        self.atoms = [part for part in atoms_within([atom]) if part.varies]
        self.names = [part.argument for part in self.atoms if part.kind is AtomKind.PARAMETER]
        self.intervals = [box[name] for name in self.names]
        self.sample = tuple(sample[name] for name in self.names)
        self.terms = {part: self._terms_of(part) for part in self.atoms}
        self.size = (
            sum(len(t.firm) + 3 * len(t.others) + 2 for ts in self.terms.values() for t in ts) // 4
            + 1
        )
        self.refutation: Point | None = None
        self.jets: dict[Atom, _Jet] = {}
        self.offsets: list[arb] = []

    @staticmethod
    def _terms_of(atom: Atom) -> list[_Term]:
        match atom.kind:
            case AtomKind.SUM:
                return [_term(t.coefficient * atom.orientation, t.monomial) for t in atom.argument]
            case AtomKind.EXP:
                return [_term(1, atom.argument)]
            case AtomKind.ABS | AtomKind.NORMAL_CDF:
                return [_term(atom.argument.coefficient, atom.argument.monomial)]
            case AtomKind.PARAMETER | AtomKind.LOG:
                return []
            case AtomKind.RADIX | AtomKind.LONG | AtomKind.PI:
                raise AssertionError("a constant does not vary")
            case _:
                assert_never(atom.kind)

    def negative_point(self) -> Point | None:
        """A quick look for a point where the atom is negative."""
        shares = _PROBE_SHARES if len(self.names) < 3 else _PROBE_SHARES[::3]
        axes = [[interval.at(share) for share in shares] for interval in self.intervals]
        probes = itertools.islice(itertools.product(*axes), 32)
        return next((point for point in probes if self._at(point) < 0), None)

    def crossing(self, negative: Point) -> list[tuple[str, fmpq]]:
        """Cuts at or around a change of sign. They are advice only: any cut is sound."""
        if len(self.names) > 1:
            return []
        [name], [below], [above] = self.names, negative, self.sample
        closeness = _fine_unit(self.intervals[0]) / 10
        for _ in range(200):
            if abs(above - below) < closeness:
                break
            middle = Interval(min(above, below), max(above, below)).middle()
            value = self._at((middle,))
            if value.contains(0):
                return [(name, middle)]
            above, below = (middle, below) if value > 0 else (above, middle)
        guess = _simplest_fraction(min(above, below), max(above, below))
        if self._at((guess,)).contains(0):
            return [(name, guess)]
        return [(name, cut) for cut in bracket(arb(above).union(arb(below)), self.intervals[0])]

    def is_positive(self, most_cells: int) -> bool:
        """Whether the atom is positive on the closed box. If it is seen not to be, says where."""
        ends = [(interval.low, interval.high) for interval in self.intervals]
        whole = tuple((low, high) for low, high in ends if low is not None and high is not None)
        if len(whole) < len(ends):
            return False
        corners = itertools.islice(itertools.product(*whole), 16)
        if not all(self._at(corner) > 0 for corner in corners):
            return False
        pending: list[tuple[_Cell, int]] = [(whole, 0)]
        for _ in range(most_cells * min(2, len(whole)) ** 3):
            cell, depth = pending.pop()
            jet = self._on(cell)
            if jet.centre < 0:
                self.refutation = tuple((low + high) / 2 for low, high in cell)
            if not jet.centre > 0 or depth > _MOST_HALVINGS * len(whole):
                return False
            if not jet.values > 0:
                pending += [(part, depth + 1) for part in _parts(cell, whole, jet.slopes)]
            if not pending:
                return True
        return False

    def _at(self, point: Point) -> arb:
        return self._on(tuple((x, x) for x in point)).centre

    def _on(self, cell: _Cell) -> _Jet:
        wide = any(low != high for low, high in cell)
        self.steps.take(self.size * (2 + len(cell) if wide else 2) // 2)
        self.offsets = (
            [arb((low - high) / 2).union(arb((high - low) / 2)) for low, high in cell]
            if wide
            else []
        )
        for atom in self.atoms:
            if atom.kind is AtomKind.PARAMETER:
                place = self.names.index(atom.argument)
                low, high = (end * atom.orientation for end in cell[place])
                slopes = [arb(atom.orientation * (i == place)) for i in range(len(self.offsets))]
                self.jets[atom] = _Jet(arb((low + high) / 2), arb(low).union(arb(high)), slopes)
            else:
                self.jets[atom] = self._tightened(self._atom(atom))
        top = self.jets[self.top]
        return self._exponential(top) if self.top.firm else top

    def _tightened(self, jet: _Jet) -> _Jet:
        if not self.offsets:
            return _Jet(jet.centre, jet.centre, jet.slopes)
        estimate = jet.centre
        for slope, offset in zip(jet.slopes, self.offsets, strict=True):
            estimate += slope * offset
        return _Jet(jet.centre, _meet(jet.values, estimate), jet.slopes)

    def _atom(self, atom: Atom) -> _Jet:
        """The atom's jet, or its logarithm's if it is firm."""
        terms = self.terms[atom]
        match atom.kind:
            case AtomKind.SUM if atom.firm:
                return self._log_of_sum([self._log_of_term(term, term.log_scale) for term in terms])
            case AtomKind.SUM:
                return _total([self._value_of_term(term) for term in terms])
            case AtomKind.EXP:  # the logarithm of an exponential
                return self._value_of_term(terms[0])
            case AtomKind.LOG:
                inner = self.jets[atom.argument]
                return _scaled(
                    inner if atom.argument.firm else _logarithm(inner), arb(atom.orientation)
                )
            case AtomKind.ABS:
                return _absolute(self._value_of_term(terms[0]))
            case AtomKind.NORMAL_CDF:
                return _log_of_normal_cdf(self._value_of_term(terms[0]))
            case AtomKind.PARAMETER | AtomKind.RADIX | AtomKind.LONG | AtomKind.PI:
                raise AssertionError("it is made of no other atom")
            case _:
                assert_never(atom.kind)

    def _log_of_term(self, term: _Term, log_scale: arb) -> _Jet:
        """Of the term's firm factors."""
        centre, values, slopes = log_scale, log_scale, [_ZERO] * len(self.offsets)
        for atom, exponent in term.firm:
            jet = self.jets[atom]
            centre += jet.centre * exponent
            if slopes:
                values += jet.values * exponent
                slopes = [s + own * exponent for s, own in zip(slopes, jet.slopes, strict=True)]
        return self._tightened(_Jet(centre, values, slopes))

    def _exponential(self, jet: _Jet) -> _Jet:
        values = _exp(jet.values)
        return _Jet(jet.centre.exp(), values, [values * slope for slope in jet.slopes])

    def _value_of_term(self, term: _Term) -> _Jet:
        jet = _Jet(_ONE, _ONE, [_ZERO] * len(self.offsets))
        if term.firm:
            jet = self._exponential(self._log_of_term(term, _ZERO))
        for atom, exponent in term.others:
            centre, values, slopes = self.jets[atom]
            if exponent != 1:
                rate = ball_power(values, exponent - 1) * exponent
                slopes = [slope * rate for slope in slopes]
                centre, values = ball_power(centre, exponent), ball_power(values, exponent)
            slopes = [
                s * values + jet.values * own for s, own in zip(jet.slopes, slopes, strict=True)
            ]
            jet = _Jet(jet.centre * centre, jet.values * values, slopes)
        return _scaled(jet, term.scale)

    def _log_of_sum(self, logs: list[_Jet]) -> _Jet:
        shares = [jet.centre.exp() for jet in logs]
        total = sum(shares, _ZERO)
        centre = total.log()
        if not self.offsets:
            return _Jet(centre, centre, [])
        low = sum((jet.values.lower().exp() for jet in logs), _ZERO).log()
        values = low.union(sum((jet.values.upper().exp() for jet in logs), _ZERO).log())
        # The slope is a weighted mean of the terms' slopes, so any number can be taken out first.
        weights = [_exp(jet.values - values) for jet in logs]
        slopes = []
        for column in zip(*(jet.slopes for jet in logs), strict=True):
            pairs = zip(shares, column, strict=True)
            pivot = (sum((share * slope for share, slope in pairs), _ZERO) / total).mid()
            mean, hull = pivot, column[0]
            for weight, slope in zip(weights, column, strict=True):
                mean += weight * (slope - pivot)
                hull = hull.union(slope)
            slopes.append(_meet(hull, mean))
        return _Jet(centre, values, slopes)


def _scaled(jet: _Jet, factor: arb) -> _Jet:
    return _Jet(jet.centre * factor, jet.values * factor, [slope * factor for slope in jet.slopes])


def _total(jets: list[_Jet]) -> _Jet:
    slopes = [sum(column, _ZERO) for column in zip(*(jet.slopes for jet in jets), strict=True)]
    return _Jet(sum((j.centre for j in jets), _ZERO), sum((j.values for j in jets), _ZERO), slopes)


def _absolute(jet: _Jet) -> _Jet:
    centre, values, slopes = jet
    sign = slope_of_abs(values)
    return _Jet(abs(centre), abs(values).nonnegative_part(), [s * sign for s in slopes])


def _log_of_normal_cdf(jet: _Jet) -> _Jet:
    centre, values, slopes = jet
    density = _exp(-ball_power(values, 2) / 2) / (2 * arb.pi()).sqrt()
    ends = [normal_cdf(end).log() for end in (values.lower(), values.upper())]
    ratio = density * _exp(-ends[0].union(ends[1]))
    return _Jet(normal_cdf(centre).log(), ends[0].union(ends[1]), [s * ratio for s in slopes])


def _logarithm(jet: _Jet) -> _Jet:
    return _Jet(jet.centre.log(), _log(jet.values), [slope / jet.values for slope in jet.slopes])


def _parts(cell: _Cell, whole: _Cell, slopes: list[arb]) -> list[_Cell]:
    """Cells that hold the least value: the low faces where the slope has a sign, or two halves."""
    faces = tuple(
        (low, low) if slope > 0 else (high, high) if slope < 0 else (low, high)
        for (low, high), slope in zip(cell, slopes or [_ZERO] * len(cell), strict=True)
    )
    if faces != cell and all(slope.is_finite() for slope in slopes):
        return [faces]
    shares = [
        (high - low) / (end - start) for (low, high), (start, end) in zip(cell, whole, strict=True)
    ]
    place = shares.index(max(shares))
    low, high = cell[place]
    halves = ((low, (low + high) / 2), ((low + high) / 2, high))
    return [(*cell[:place], half, *cell[place + 1 :]) for half in halves]


def _simplest_fraction(low: fmpq, high: fmpq) -> fmpq:
    whole = low.floor()
    if low == whole or whole + 1 <= high:
        return fmpq(low.ceil())
    return whole + 1 / _simplest_fraction(1 / (high - whole), 1 / (low - whole))
