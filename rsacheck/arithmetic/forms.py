"""Normal forms: exact real numbers, built so that equal values tend to be the same object.

Every step rewrites by an identity, so a difference that comes to 0 proves a tie. The converse
fails (nested radicals are missed), so differing forms are told apart only by their balls.
"""

from __future__ import annotations

import math
from collections.abc import Hashable

from flint import arb, fmpq, fmpz

from rsacheck.arithmetic.atoms import Algebra, Atom, AtomKind, Form, Monomial, Powers
from rsacheck.arithmetic.expansion import Expansion, TooManyTerms
from rsacheck.arithmetic.interface import (
    ANY_SIGN,
    NEGATIVE,
    POSITIVE,
    ZERO,
    ArithmeticOf,
    ball_signs,
    flipped,
)
from rsacheck.arithmetic.primitive import Primitive
from rsacheck.base.errors import Undecided
from rsacheck.base.values.kinds import RATIONAL, Number, Rational

_DISTRIBUTION_BUDGET = 5_000
_TIDYING_BUDGET = 1_000


class NormalForms(ArithmeticOf[Form]):
    method = "normal form"
    real_type = Form

    def __init__(self, precision: int, rational_bits: int, expansion_budget: int) -> None:
        super().__init__(precision, rational_bits)
        self.expansion_budget = expansion_budget
        self.algebra = Algebra()
        self.results: dict[Hashable, Number] = {}
        self.factorisations: dict[int, Powers] = {}
        self.cofactors: list[int] = []

    def lift(self, number: Number) -> Form:
        if type(number) is Form:
            return number
        assert isinstance(number, RATIONAL)  # finite operands have finite results
        return self.algebra.form(number, self.algebra.one)

    def lower(self, form: Form) -> fmpq | Form:
        """A form that is rational becomes a rational again."""
        if form.monomial is self.algebra.one or not form.coefficient:
            return form.coefficient
        return form

    def atom_form(self, atom: Atom) -> Form:
        """The form of what the atom's kind stands for, with its orientation undone."""
        return self.algebra.from_powers({atom: 1}, atom.orientation)

    def _long(self, number: fmpq) -> Atom:
        return self.algebra.atom(
            AtomKind.LONG, (int(number.p), int(number.q)), number, arb(number), False
        )

    def _real(self, number: Rational) -> Form:
        return self.algebra.from_powers({self._long(abs(fmpq(number))): 1}, 1 if number > 0 else -1)

    def _multiply(self, left: Number, right: Number) -> Number:
        key = "*", self.lift(left), self.lift(right)
        if key not in self.results:
            self.results[key] = self.lower(self.algebra.multiply(key[1], key[2]))
        return self.results[key]

    def _divide(self, top: Rational | Form, bottom: Rational | Form) -> Number:
        return self._multiply(top, self._power(bottom, -1))

    def _power(self, base: Rational | Form, exponent: Rational | Form) -> Number:
        key = "^", self.lift(base), self.lift(exponent)
        if key not in self.results:
            if isinstance(exponent, Form):
                self.results[key] = self.exp(self.multiply(exponent, self._log(base)))
            else:
                self.results[key] = self.lower(self._rational_power(key[1], fmpq(exponent)))
        return self.results[key]

    def _rational_power(self, form: Form, exponent: fmpq) -> Form:
        coefficient, powers = form.coefficient, form.monomial.powers
        scale: Rational = 1
        if exponent.q != 1:
            powers = self._positive_powers(form)
        else:
            if exponent < 0:
                powers = self._nonzero_powers(form)
            if abs(coefficient) != 1:
                if coefficient.height_bits() * abs(exponent) <= self.rational_bits:
                    scale = abs(coefficient) ** int(exponent.p)
                else:
                    long = self._long(abs(coefficient))
                    powers = {**powers, long: powers.get(long, 0) + 1}
            if coefficient < 0 and exponent.p % 2:
                scale = -scale
        return self.algebra.from_powers({a: e * exponent for a, e in powers.items()}, scale)

    def _nonzero_powers(self, form: Form) -> Powers:
        if not all(self.atom_signs(atom, POSITIVE) == POSITIVE for atom in form.monomial.powers):
            raise Undecided("could not tell whether a divisor is zero")
        return form.monomial.powers

    def _positive_powers(self, form: Form) -> Powers:
        """Writes a form that is not negative as a product of powers of atoms that are not."""
        powers = dict(form.monomial.powers)
        signed = [atom for atom in powers if self.atom_signs(atom, NEGATIVE) & NEGATIVE]
        if signed or form.coefficient < 0:  # as in (x - 1)^2, whose root is not x - 1
            whole = self._opaque(AtomKind.ABS, form, abs(form.ball))
            whole.positive = whole.positive or self._signs(form, POSITIVE) == POSITIVE
            return {whole: 1}
        for number, sign in ((form.coefficient.p, 1), (form.coefficient.q, -1)):
            for atom, times in self._factorised(int(number)).items():
                powers[atom] = powers.get(atom, 0) + sign * times
        return {atom: exponent for atom, exponent in powers.items() if exponent}

    def _factorised(self, number: int) -> Powers:
        if number not in self.factorisations:
            whole = fmpz(number)
            factors = whole.factor() if number.bit_length() <= 100 else whole.factor_smooth(16)
            powers: Powers = {}
            for factor, times in factors:
                for part in self._split(int(factor)):
                    atom = self.algebra.atom(AtomKind.RADIX, part, part, arb(part), False)
                    powers[atom] = powers.get(atom, 0) + int(times)
            self.factorisations[number] = powers
        return self.factorisations[number]

    def _split(self, factor: int) -> list[int]:
        """Factoring a long integer is slow, so split it only by those met before."""
        parts = []
        if factor.bit_length() > 100:
            for known in self.cofactors[:500]:
                while 1 < (common := math.gcd(factor, known)) < factor:
                    parts.append(common)
                    factor //= common
        if factor.bit_length() > 16 and factor not in self.cofactors[:500]:
            self.cofactors.append(factor)
        return [*parts, factor]

    def _add(self, terms: list[Rational | Form]) -> Number:
        forms = tuple(part for term in terms for part in self._tails_opened(self.lift(term)))
        key = "+", forms
        if key not in self.results:
            collected = self.algebra.collect(forms)
            if len(collected) > 1:
                self.results[key] = 1 if self._sums_to_one(collected) else self._sum(collected)
            else:
                self.results[key] = self.lower(collected[0]) if collected else 0
        return self.results[key]

    def _tails_opened(self, form: Form) -> list[Form]:
        """Splits 1 - Φ(x), which stands for Φ(-x), into terms, so that mirrored bins can tie."""
        if len(form.monomial.powers) == 1:
            [(atom, exponent)] = form.monomial.powers.items()
            is_short_sum = atom.kind is AtomKind.SUM and exponent == 1 and len(atom.argument) == 2
            if is_short_sum and all(part.kind is AtomKind.CALL for part in atom.parts()):
                scale = form.coefficient * atom.orientation
                return [self.algebra.form(t.coefficient * scale, t.monomial) for t in atom.argument]
        return [form]

    def _sums_to_one(self, terms: list[Form]) -> bool:
        """Whether the terms add up to exactly 1, which spares later steps a needless normaliser."""
        if not sum((term.ball for term in terms), arb(0)).contains(1):
            return False
        try:
            expansion = Expansion(self.algebra, _TIDYING_BUDGET)
            return not expansion.numerator([*terms, self.lift(-1)], lambda atom: True)
        except TooManyTerms:
            return False

    def _sum(self, terms: list[Form]) -> Number:
        """A common factor times an interned sum, the same sum whatever the terms' scale."""
        largest = max(terms, key=lambda term: abs(term.ball.mid()))
        common = {atom: e for atom, e in largest.monomial.powers.items() if atom.firm}
        for atom in {atom for term in terms for atom in term.monomial.powers if not atom.firm}:
            common[atom] = min(term.monomial.powers.get(atom, 0) for term in terms)
        factor = self.algebra.from_powers(common, largest.coefficient)
        rest = tuple(self._quotient(term, factor) for term in terms)
        inner = self.algebra.atoms.get((AtomKind.SUM, frozenset(rest))) or self._new_sum(rest)
        return self.lower(self.algebra.multiply(factor, self.atom_form(inner))) if inner else 0

    def _quotient(self, term: Form, factor: Form) -> Form:
        powers = dict(term.monomial.powers)
        for atom, exponent in factor.monomial.powers.items():
            powers[atom] = powers.get(atom, 0) - exponent
        return self.algebra.from_powers(powers, term.coefficient / factor.coefficient)

    def _new_sum(self, terms: tuple[Form, ...]) -> Atom | None:
        """The atom for a sum, or None if the sum is 0."""
        ball = sum((term.ball for term in terms), arb(0))
        varies = any(term.monomial.varies for term in terms)
        expanded_signs = ANY_SIGN
        if ball_signs(ball) & ZERO:
            try:
                expansion = Expansion(self.algebra, self.expansion_budget)
                numerator = expansion.numerator(terms, lambda atom: True)
            except TooManyTerms:
                pass
            else:
                if not numerator:
                    return None
                expanded_signs = ball_signs(sum((m.ball * c for m, c in numerator.items()), arb(0)))
        atom = self.algebra.atom(AtomKind.SUM, frozenset(terms), terms, ball, varies)
        if expanded_signs in (NEGATIVE, POSITIVE):  # the terms that hid the sign have cancelled
            atom.orientation = 1 if expanded_signs == POSITIVE else -1
            atom.ball = ball * atom.orientation
            atom.positive = atom.firm = not varies
        if all(term.coefficient > 0 for term in terms):
            parts = list(atom.parts())
            atom.positive = atom.positive or all(part.positive for part in parts)
            atom.firm = atom.firm or all(part.firm for part in parts)
        return atom

    def _exp(self, exponent: Rational | Form) -> Number:
        form = self.lift(exponent)
        if ("exp", form) not in self.results:
            try:
                terms = Expansion(self.algebra, _DISTRIBUTION_BUDGET).distributed(form)
            except TooManyTerms:
                terms = {form.monomial: form.coefficient}
            powers: Powers = {}
            for monomial, coefficient in terms.items():
                atom, sign = self._exp_atom(monomial)
                powers[atom] = powers.get(atom, 0) + coefficient * sign
            self.results["exp", form] = self.lower(self.algebra.from_powers(powers))
        return self.results["exp", form]

    def _exp_atom(self, monomial: Monomial) -> tuple[Atom, int]:
        """The atom whose power 1 or -1 is exp of the monomial."""
        if len(monomial.powers) == 1:
            [(atom, exponent)] = monomial.powers.items()
            if atom.kind is AtomKind.LOG and exponent == 1:
                return atom.argument, atom.orientation
        ball = monomial.ball.exp()
        return self.algebra.atom(AtomKind.EXP, monomial, monomial, ball, monomial.varies), 1

    def _log(self, number: Rational | Form) -> Number:
        form = self.lift(number)
        if ("log", form) not in self.results:
            terms = [
                self.multiply(exponent, self.log_of_atom(atom))
                for atom, exponent in self._positive_powers(form).items()
            ]
            self.results["log", form] = self.add(terms)
        return self.results["log", form]

    def log_of_atom(self, atom: Atom) -> Number:
        if atom.kind is AtomKind.EXP:
            return self.lower(self.algebra.form(1, atom.argument))
        if self.atom_signs(atom, POSITIVE) != POSITIVE:
            raise Undecided("could not tell whether the argument of a logarithm is positive")
        return self.atom_form(
            self.algebra.atom(AtomKind.LOG, atom, atom, atom.ball.log(), atom.varies)
        )

    def _opaque(self, kind: AtomKind, form: Form, ball: arb) -> Atom:
        return self.algebra.atom(kind, form, form, ball, form.monomial.varies)

    def _abs(self, number: Form) -> Number:
        signs = self._signs(number, NEGATIVE)
        if not signs & NEGATIVE or not signs & POSITIVE:
            return self.negate(number) if signs & NEGATIVE else number
        unit = self.algebra.form(1, number.monomial)
        atom = self._opaque(AtomKind.ABS, unit, abs(unit.ball))
        return self.algebra.from_powers({atom: 1}, abs(number.coefficient))

    def _apply(self, primitive: Primitive, args: list[Rational | Form]) -> Number:
        forms = [*map(self.lift, args)]
        if primitive.is_symmetric and forms[0].coefficient < 0:  # so that mirrored scales tie
            return self.subtract(1, self.apply(primitive, self.negate(args[0])))
        call, varies = (primitive, *forms), any(form.monomial.varies for form in forms)
        ball = primitive.ball(*(form.ball for form in forms))
        return self.atom_form(self.algebra.atom(AtomKind.CALL, call, call, ball, varies))

    def atom_signs(self, atom: Atom, wanted: int) -> int:
        if atom.positive:
            return POSITIVE
        return POSITIVE | ZERO if atom.kind is AtomKind.ABS else ANY_SIGN

    def _signs(self, number: Form, wanted: int) -> int:
        signs = POSITIVE if number.coefficient > 0 else NEGATIVE
        open_atoms = [(a, e) for a, e in number.monomial.powers.items() if not a.positive]
        for atom, exponent in open_atoms:
            odd = isinstance(exponent, int) and exponent % 2 == 1
            asked = ZERO if not odd else wanted if signs == POSITIVE else flipped(wanted)
            own = self.atom_signs(atom, asked if len(open_atoms) == 1 else POSITIVE)
            if not odd and own & NEGATIVE:
                own = own & ZERO | POSITIVE
            signs = (
                (own & ZERO)
                | (signs if own & POSITIVE else 0)
                | (flipped(signs) if own & NEGATIVE else 0)
            )
        return signs

    def pi(self) -> Form:
        return self.atom_form(self.algebra.atom(AtomKind.PI, None, None, arb.pi(), False))

    def _enclosure(self, number: Rational | Form) -> arb:
        return self.lift(number).ball
