"""Normal forms in parameters that vary over an open box."""

from __future__ import annotations

import itertools

from flint import arb, fmpq

from rsacheck.arithmetic.atoms import Atom, AtomKind, Form, Polynomial
from rsacheck.arithmetic.expansion import Expansion, TooManyTerms
from rsacheck.arithmetic.forms import NormalForms
from rsacheck.base.errors import LimitReached
from rsacheck.base.running.clock import clock
from rsacheck.base.values.intervals import Box
from rsacheck.limits import how_to_raise

# Arbitrary, so that the sample point is unlikely to be special to any claim.
_SAMPLE_SHARES = (fmpq(41421356, 10**8), fmpq(57721567, 10**8), fmpq(36787944, 10**8))


class Steps:
    """A budget of work. Unlike a budget of time, it gives the same verdict on every machine."""

    def __init__(self, budget: int) -> None:
        self.left = budget

    def take(self, work: int) -> None:
        clock.check()
        self.left -= work
        if self.left < 0:
            raise LimitReached(f"the search ran out of steps; {how_to_raise('range_steps')}")


class BoxForms(NormalForms):
    has_ranges = True

    def __init__(self, precision: int, box: Box, steps: Steps, expansion_budget: int) -> None:
        super().__init__(precision, 40 * precision, expansion_budget)
        self.box, self.steps = box, steps
        self.sample = {
            name: interval.at(share + fmpq(place, 10**5))
            for place, ((name, interval), share) in enumerate(
                zip(box.items(), itertools.cycle(_SAMPLE_SHARES))
            )
        }

    def parameter(self, name: str) -> Form:
        atom = self.algebra.atom(AtomKind.PARAMETER, name, name, arb(self.sample[name]), True)
        atom.positive = fmpq(0) not in self.box[name]
        return self.atom_form(atom)

    def terms_of(self, atom: Atom) -> list[Form]:
        form = self.algebra.form
        return [form(term.coefficient * atom.orientation, term.monomial) for term in atom.argument]

    def numerator(self, atom: Atom, small: bool) -> Polynomial | None:
        """The atom times something positive, with its varying sums multiplied out."""
        budget = self.expansion_budget // (10 if small else 1)
        expansion = Expansion(self.algebra, budget)
        try:
            return expansion.numerator(self.terms_of(atom), lambda inner: inner.varies)
        except TooManyTerms:
            return None
        finally:
            self.steps.take(budget - max(expansion.budget, 0))
