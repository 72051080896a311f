"""Normal forms in parameters that vary over an open box."""

from __future__ import annotations

import itertools

from flint import arb, fmpq

from rsacheck.arithmetic.atoms import AtomKind, Form
from rsacheck.arithmetic.forms import NormalForms
from rsacheck.arithmetic.varying.enclosures import Steps
from rsacheck.base.values.intervals import Box

# Arbitrary, so that the sample point is unlikely to be special to any claim.
_SAMPLE_SHARES = (fmpq(41421356, 10**8), fmpq(57721567, 10**8), fmpq(36787944, 10**8))


class BoxForms(NormalForms):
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
