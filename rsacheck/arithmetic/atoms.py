"""The parts of a normal form: a rational times a product of atoms with rational exponents.

All three are interned by their `Algebra`, so that equal structure means the same object.
"""

from __future__ import annotations

from collections.abc import Container, Hashable, Iterable, Iterator
from enum import Enum, auto
from typing import Any, TypeAlias, assert_never

from flint import arb, fmpq

from rsacheck.arithmetic.interface import ball_power
from rsacheck.base.errors import Undecided
from rsacheck.base.running.clock import clock
from rsacheck.base.values.kinds import Rational, Symbolic
from rsacheck.base.values.printing import ball_text
from rsacheck.limits import limits


class AtomKind(Enum):
    """What an atom stands for, given its `argument`."""

    RADIX = auto()  # an integer > 1; whole powers of it go into the coefficient
    LONG = auto()  # a positive rational that is too long to multiply out
    PI = auto()
    PARAMETER = auto()  # a name
    SUM = auto()  # a tuple of forms
    EXP = auto()  # a monomial
    LOG = auto()  # a positive atom
    ABS = auto()  # a form
    CALL = auto()  # a `Primitive`, and then a form for each argument


class Atom:
    """`orientation` (1 or -1) times what its kind says, so that it is positive where possible.

    `ball` is its value; if it `varies` with a parameter, at the sample point. It is `positive`
    once that is proved throughout. It is `firm` if it stays positive at a range's open ends too.
    """

    __slots__ = ("argument", "ball", "firm", "kind", "orientation", "positive", "serial", "varies")

    def __init__(self, kind: AtomKind, argument: Any, ball: arb, varies: bool, serial: int) -> None:
        self.kind, self.argument, self.varies, self.serial = kind, argument, varies, serial
        self.orientation = -1 if ball < 0 else 1
        self.ball = ball * self.orientation
        always = kind is AtomKind.EXP or (kind is AtomKind.CALL and argument[0].in_logs)
        self.positive = self.firm = always or (not varies and self.ball > 0)

    def parts(self) -> Iterator[Atom]:
        """The atoms that this one is made of. They all have lower serial numbers."""
        match self.kind:
            case AtomKind.SUM:
                for term in self.argument:
                    yield from term.monomial.powers
            case AtomKind.EXP:
                yield from self.argument.powers
            case AtomKind.LOG:
                yield self.argument
            case AtomKind.CALL:
                for form in self.argument[1:]:
                    yield from form.monomial.powers
            case AtomKind.ABS:
                yield from self.argument.monomial.powers
            case AtomKind.RADIX | AtomKind.LONG | AtomKind.PI | AtomKind.PARAMETER:
                pass
            case _:
                assert_never(self.kind)


Powers: TypeAlias = dict[Atom, Rational]

# A nested root keeps a factor for each level, so endless nesting would take quadratic time.
_MOST_ROOTS = 500


def _roots_of_sums(powers: Powers) -> int:
    return sum(atom.kind is AtomKind.SUM and not isinstance(e, int) for atom, e in powers.items())


class Monomial:
    """A product of powers. Only positive atoms are inverted, and no negative one has a root."""

    __slots__ = ("cached_ball", "powers", "varies")

    def __init__(self, powers: Powers) -> None:
        self.powers = powers
        self.varies = any(atom.varies for atom in powers)
        self.cached_ball: arb | None = None

    @property
    def ball(self) -> arb:
        if self.cached_ball is None:
            ball = arb(1)
            for atom, exponent in self.powers.items():
                ball *= atom.ball if exponent == 1 else ball_power(atom.ball, exponent)
            self.cached_ball = ball
        return self.cached_ball


class Form(Symbolic):
    __slots__ = ("coefficient", "monomial")

    def __init__(self, coefficient: fmpq, monomial: Monomial) -> None:
        self.coefficient, self.monomial = coefficient, monomial

    @property
    def ball(self) -> arb:
        return self.monomial.ball * self.coefficient

    def digits(self, count: int) -> str:
        return "…" if self.monomial.varies else ball_text(self.ball, count)


Polynomial: TypeAlias = dict[Monomial, fmpq]


def atoms_within(atoms: Iterable[Atom], known: Container[Atom] = ()) -> list[Atom]:
    """These atoms and all their parts that are not yet known, each after its own parts."""
    seen = set(atoms)
    pending = list(seen)
    while pending:
        for part in pending.pop().parts():
            if part not in seen and part not in known:
                seen.add(part)
                pending.append(part)
    return sorted(seen, key=lambda atom: atom.serial)


class Algebra:
    """Interns atoms, monomials and forms, and multiplies them."""

    def __init__(self) -> None:
        self.atoms: dict[Hashable, Atom] = {}
        self.monomials: dict[Hashable, Monomial] = {}
        self.forms: dict[Hashable, Form] = {}
        self.products: dict[tuple[Monomial, Monomial], tuple[Rational, Monomial]] = {}
        self.size = 0
        self.one = self.monomial({})[1]

    def atom(self, kind: AtomKind, key: Hashable, argument: Any, ball: arb, varies: bool) -> Atom:
        if (kind, key) not in self.atoms:
            self.atoms[kind, key] = Atom(kind, argument, ball, varies, len(self.atoms))
        return self.atoms[kind, key]

    def monomial(self, powers: Powers) -> tuple[Rational, Monomial]:
        """The product of these powers, as a rational factor and a monomial."""
        factor: Rational = 1
        kept: Powers = {}
        key: list[Hashable] = []
        for atom, exponent in powers.items():
            if not isinstance(exponent, int) and exponent.q == 1:
                exponent = int(exponent.p)
            if atom.kind is AtomKind.RADIX:
                whole = exponent if isinstance(exponent, int) else int(exponent.floor())
                if whole:
                    if abs(whole) * atom.argument.bit_length() > 1 << 20:
                        raise Undecided("a power is too large to hold exactly")
                    factor *= fmpq(atom.argument) ** whole
                    exponent -= whole
            if exponent:
                kept[atom] = exponent
                if isinstance(exponent, int):
                    key.append((atom, exponent))
                else:
                    key.append((atom, int(exponent.p), int(exponent.q)))
        frozen = frozenset(key)
        monomial = self.monomials.get(frozen)
        if monomial is None:
            clock.check()
            if len(kept) > _MOST_ROOTS and _roots_of_sums(kept) > _MOST_ROOTS:
                raise Undecided("roots are nested too deeply to hold exactly")
            self.size += len(kept) + 3
            if self.size > limits.values:
                raise Undecided("the normal forms are too large")
            monomial = self.monomials[frozen] = Monomial(kept)
        return factor, monomial

    def form(self, coefficient: Rational, monomial: Monomial) -> Form:
        exact = fmpq(coefficient)
        key = int(exact.p), int(exact.q), monomial
        form = self.forms.get(key)
        if form is None:
            if exact.height_bits() > 1 << 20:
                raise Undecided("a coefficient is too large to hold exactly")
            self.size += 1 + exact.height_bits() // 1000
            form = self.forms[key] = Form(exact, monomial)
        return form

    def from_powers(self, powers: Powers, coefficient: Rational = 1) -> Form:
        factor, monomial = self.monomial(powers)
        return self.form(factor * coefficient, monomial)

    def times(self, left: Monomial, right: Monomial) -> tuple[Rational, Monomial]:
        if left is self.one or right is self.one:
            return 1, right if left is self.one else left
        product = self.products.get((left, right))
        if product is None:
            powers = dict(left.powers)
            for atom, exponent in right.powers.items():
                powers[atom] = powers[atom] + exponent if atom in powers else exponent
            product = self.products[left, right] = self.monomial(powers)
        return product

    def multiply(self, left: Form, right: Form) -> Form:
        factor, monomial = self.times(left.monomial, right.monomial)
        return self.form(left.coefficient * right.coefficient * factor, monomial)

    def collect(self, terms: Iterable[Form]) -> list[Form]:
        like: Polynomial = {}
        for term in terms:
            known = like.get(term.monomial)
            like[term.monomial] = term.coefficient if known is None else known + term.coefficient
        return [self.form(total, monomial) for monomial, total in like.items() if total]
