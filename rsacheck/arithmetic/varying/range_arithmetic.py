"""The arithmetic of range claims: a sign is reported only if it holds all over an open box."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TypeAlias, assert_never

from flint import fmpq

from rsacheck.arithmetic.atoms import Atom, AtomKind, Form, Polynomial
from rsacheck.arithmetic.interface import (
    ANY_SIGN,
    NEGATIVE,
    POSITIVE,
    ZERO,
    ball_signs,
    decides,
    flipped,
)
from rsacheck.arithmetic.varying import calculus, polynomials
from rsacheck.arithmetic.varying.bounds import FormBounds
from rsacheck.arithmetic.varying.box_forms import BoxForms, Steps
from rsacheck.arithmetic.varying.fractions import Factoriser
from rsacheck.arithmetic.varying.information import KnownBounds
from rsacheck.arithmetic.varying.levels import between_logarithms, with_a_level_off
from rsacheck.arithmetic.varying.like_signs import simplest_of_like_sign
from rsacheck.arithmetic.varying.sign_changes import SignChanges
from rsacheck.arithmetic.varying.tails import Tails
from rsacheck.arithmetic.varying.weighted_sums import FEWEST_WEIGHTS, is_positive_by_weights
from rsacheck.base.caching import cached_property
from rsacheck.base.errors import InputError, Undecided, Undefined
from rsacheck.base.values.intervals import Box, Interval
from rsacheck.base.values.kinds import Number, Value

Reason: TypeAlias = tuple[Sequence[Form], str]  # the terms of a sum, and what was shown of it

_MOST_DERIVATIVES = 4
_SMALL_NUMERATOR = 300
_SMALL_ENOUGH_FOR_SLOPES = 30
_SLIVER = fmpq(1, 10**10)


class Pole(Undefined):
    """A divisor is zero somewhere in the box, though perhaps at no rational point."""


class RangeArithmetic(BoxForms):
    """`box` holds open intervals. After a failure, `cuts` may say where to divide it."""

    def __init__(self, precision: int, box: Box, steps: Steps, effort: int) -> None:
        super().__init__(precision, box, steps, effort * 100)
        self.effort = effort
        self.bounds = FormBounds(self)
        self.known: dict[Atom, int] = {}
        self.crossing_zero: set[Atom] = set()  # seen to be both positive and negative
        self.cuts: list[tuple[str, fmpq]] = []
        self.failed = False  # some sign varied, or could not be shown not to
        self.doubtful: list[Atom] = []  # whose signs were asked for in vain, and not by a proof
        self.fractions: Factoriser | None = None  # worth having after a change of coordinates
        self.proof_depth = self.derivative_depth = 0
        self.information = KnownBounds(self)
        self.reasons: dict[Atom, Reason] = {}  # for the sums that a claim asked about

    def note_distribution(self, own: Sequence[Value], other: Sequence[Value] | None = None) -> None:
        self.information.note(own, other)

    def of_like_sign(self, number: Value) -> tuple[Atom, int] | None:
        atom = simplest_of_like_sign(self, number) if isinstance(number, Form) else None
        sign = ball_signs(self.enclosure(number))  # at the sample point, where an atom is positive
        if atom is None or sign & ZERO or not atom.ball > 0:
            return None
        terms = self.terms_of(atom) if atom.kind is AtomKind.SUM else [self.atom_form(atom)]
        self.reasons[atom] = terms, "may have any sign, and the claim holds at each"
        return atom, sign

    def _because(self, atom: Atom, signs: int, reason: str, shown: Polynomial | None = None) -> int:
        if self.proof_depth == 1 and signs != ANY_SIGN:
            relation = {POSITIVE: "> 0", ZERO: "= 0", POSITIVE | ZERO: ">= 0"}.get(signs, "!= 0")
            terms = [Form(c, m) for m, c in shown.items()] if shown else self.terms_of(atom)
            self.reasons[atom] = terms, f"{relation}, by {reason}"
        return signs

    def _sum(self, terms: list[Form]) -> Number:
        found = self.fractions.factorised(terms) if self.fractions else None
        return super()._sum(terms) if found is None else found

    def _require_nonzero(self, divisor: Value) -> None:
        try:
            super()._require_nonzero(divisor)
        except Undecided:
            # By the intermediate value theorem. A wider box is cut first, for a rational witness.
            sliver = all(each.width and each.width <= _SLIVER for each in self.box.values())
            atoms = divisor.monomial.powers if isinstance(divisor, Form) else ()
            if sliver and not self.crossing_zero.isdisjoint(atoms):
                raise Pole("division by zero") from None
            raise

    def atom_signs(self, atom: Atom, wanted: int) -> int:
        signs = super().atom_signs(atom, wanted)
        if not atom.varies or decides(signs, wanted):
            return signs
        if atom not in self.known:
            self.known[atom] = signs
            self.proof_depth += 1
            try:
                self.known[atom] = signs & self._prove(atom)
            finally:
                self.proof_depth -= 1
            atom.positive = self.known[atom] == POSITIVE
        if not decides(self.known[atom], wanted):
            self.failed = True
            if not self.proof_depth and atom not in self.doubtful:
                self.doubtful.append(atom)
        return self.known[atom]

    def _prove(self, atom: Atom) -> int:
        match atom.kind:
            case AtomKind.PARAMETER:
                self.cuts = [(atom.argument, fmpq(0))]
                return ANY_SIGN
            case AtomKind.ABS:
                return POSITIVE | self.signs(atom.argument, ZERO) & ZERO
            case AtomKind.LOG:
                excess = self.subtract(self.algebra.from_powers({atom.argument: 1}), 1)
                signs = self.signs(excess, POSITIVE if atom.orientation > 0 else NEGATIVE)
                return signs if atom.orientation > 0 else flipped(signs)
            case AtomKind.SUM:
                return self._prove_sum(atom, may_expand=True)
            case AtomKind.EXP | AtomKind.CALL:
                return self.bounds.signs(atom)
            case AtomKind.RADIX | AtomKind.LONG | AtomKind.PI:
                raise AssertionError("a constant does not vary")
            case _:
                assert_never(atom.kind)

    def _prove_sum(self, atom: Atom, may_expand: bool) -> int:
        """The signs that a sum may have over the box. This tries to prove that it is positive."""
        rough = self.bounds.signs(atom)
        if rough == POSITIVE or not self.effort:
            return self._because(atom, rough, "bounds on its terms")
        if atom.ball.contains(0) and self._is_zero(atom, may_expand):
            return self._because(atom, ZERO, "cancelling")
        if (known := self._by_information(atom)) != ANY_SIGN:
            return self._because(atom, known, "the known bounds on divergence and entropy")
        if atom.ball.contains(0) and self.proof_depth > 1:
            return rough
        probes = SignChanges(self, atom)
        negative_at = probes.negative_point()
        if negative_at is not None and atom.ball > 0:
            self.crossing_zero.add(atom)
        if negative_at is None and may_expand and self._by_weights(atom):
            return self._because(atom, POSITIVE, "the sign of what stands beside each weight")
        small = negative_at is not None  # the expansion is then only for its exact roots
        numerator = self.numerator(atom, small) if may_expand else None
        if numerator is not None and (signs := self._polynomial_signs(atom, numerator)):
            return self._because(atom, signs, "its roots or its coefficients", numerator)
        if negative_at is not None:
            self.cuts = probes.crossing(negative_at)
            return ANY_SIGN
        if numerator is not None and self._numerator_is_positive(numerator):
            return self._because(atom, POSITIVE, "the signs of its factors", numerator)
        if self._simpler_claim_holds(atom):
            return self._because(atom, POSITIVE, "the signs of its terms, or of their logarithms")
        if may_expand and (tails := self._tails) and (tail := tails.start(atom)):
            if tail == (tails.near_end, 1):
                return self._because(atom, POSITIVE, "its leading term, and a bound on the rest")
            if tail[0] > tails.near_end and not self.derivative_depth:
                self.cuts = [(tails.x.argument, tail[0] * tails.x.orientation)]
                if probes.size > _SMALL_ENOUGH_FOR_SLOPES:
                    return rough
        if self._rises_from_a_face(atom):
            return self._because(atom, POSITIVE, "its value at an end, and its derivative")
        return rough

    def _by_weights(self, atom: Atom) -> bool:
        cuts, failed = self.cuts, self.failed
        try:
            return (
                len(self.box) >= FEWEST_WEIGHTS
                and self.proof_depth == 1
                and is_positive_by_weights(self, atom)
            )
        finally:
            self.cuts, self.failed = cuts, failed

    def _by_information(self, atom: Atom) -> int:
        cuts, failed = self.cuts, self.failed
        signs = self.information.signs(self.algebra.from_powers({atom: 1}))
        if signs != POSITIVE | ZERO:  # or else the cuts are along where two distributions agree
            self.cuts, self.failed = cuts, failed
        return signs

    @cached_property
    def _tails(self) -> Tails | None:
        [name, *others] = self.box
        if others or self.box[name].width is not None or fmpq(0) in self.box[name]:
            return None
        return Tails(self, *self.parameter(name).monomial.powers)

    def _polynomial_signs(self, atom: Atom, numerator: Polynomial) -> int | None:
        if not numerator:
            return ZERO
        found = polynomials.roots(numerator, self.box) if atom.ball > 0 else None
        if found is not None:
            signs, self.cuts = found[0], found[1] or self.cuts
            return signs
        if polynomials.has_positive_coefficients(self, numerator):
            return POSITIVE
        rest = polynomials.without_squares(self, numerator)
        return (
            POSITIVE | ZERO if rest and polynomials.has_positive_coefficients(self, rest) else None
        )

    def _numerator_is_positive(self, numerator: Polynomial) -> bool:
        """Whether the expanded numerator is positive. Terms that cancel are gone from it."""
        if len(numerator) > _SMALL_NUMERATOR:
            return False
        total = self.lift(
            self.add(self.lower(self.algebra.form(c, m)) for m, c in numerator.items())
        )
        for inner in total.monomial.powers:
            is_open = inner.varies and not inner.positive and inner not in self.known
            if is_open and inner.kind is AtomKind.SUM:
                self.known[inner] = ANY_SIGN
                self.known[inner] = self._prove_sum(inner, may_expand=False)
                inner.positive = self.known[inner] == POSITIVE
        return total.coefficient > 0 and all(inner.positive for inner in total.monomial.powers)

    def _is_zero(self, atom: Atom, may_expand: bool) -> bool:
        """Whether a sum is 0 throughout, which powers or logarithms around a tie may hide."""
        cuts, failed = self.cuts, self.failed
        try:
            simpler = with_a_level_off(self, self.terms_of(atom))
            if simpler is not None and self.signs(simpler, ZERO) == ZERO:
                return True
            numerator = self.numerator(atom, small=False) if may_expand else None
            return numerator is not None and self._has_a_zero_factor(numerator)
        except Undecided:
            return False
        finally:
            self.cuts, self.failed = cuts, failed

    def _has_a_zero_factor(self, numerator: Polynomial) -> bool:
        for factor, _ in polynomials.factorised(self, numerator) if numerator else ():
            terms = [self.algebra.form(c, m) for m, c in factor.items()]
            simpler = between_logarithms(self, terms)
            if simpler is not None and self.signs(simpler, ZERO) == ZERO:
                return True
        return not numerator

    def _simpler_claim_holds(self, atom: Atom) -> bool:
        """Whether each term is positive, or else the same holds with a level taken off."""
        terms, cuts = self.terms_of(atom), self.cuts
        try:
            if all(term.coefficient > 0 for term in terms):
                return all(self.signs(self.lower(term), POSITIVE) == POSITIVE for term in terms)
            gap = with_a_level_off(self, terms)
            return gap is not None and self.signs(gap, POSITIVE) == POSITIVE
        except Undecided:
            return False
        finally:
            self.cuts = cuts

    def _faces(self) -> Iterator[tuple[str, fmpq, int]]:
        for name, interval in self.box.items():
            for end, inward in ((interval.low, 1), (interval.high, -1)):
                if end is not None:
                    yield name, end, inward

    def _rises_from_a_face(self, atom: Atom) -> bool:
        """Not negative on a face of the box, and growing inward: by the mean value theorem.

        This reaches an open end where the two sides tie, as most do at alpha = 0.
        """
        if self.derivative_depth >= _MOST_DERIVATIVES:
            return False
        form, cuts = self.algebra.from_powers({atom: 1}), self.cuts
        unbounded = any(interval.width is None for interval in self.box.values())
        self.derivative_depth += 1
        try:
            for name, end, inward in self._faces():
                with suppress(InputError, Undecided):
                    edge = calculus.substituted(self, form, name, end)
                    worth_trying = unbounded or (type(edge) is not Form and not edge)
                    if worth_trying and not self.signs(edge, NEGATIVE) & NEGATIVE:
                        slope = self.multiply(inward, calculus.derivative(self, form, name))
                        if self.signs(slope, POSITIVE) == POSITIVE:
                            return True
        finally:
            self.derivative_depth -= 1
            self.cuts = cuts
        return False


def open_part(box: Box) -> dict[str, Interval]:
    return {name: interval for name, interval in box.items() if not interval.is_point}
