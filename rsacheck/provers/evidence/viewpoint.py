"""Where an expression is evaluated for display."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import field, replace

from rsacheck.base.caching import by_identity
from rsacheck.base.errors import Undecided
from rsacheck.base.values.kinds import Value, is_exact
from rsacheck.base.values.printing import brief
from rsacheck.engines.lowering.work import Work
from rsacheck.language.functions.arguments import as_list
from rsacheck.language.model.scenes import Settings
from rsacheck.language.resolution import terms
from rsacheck.language.resolution.terms import Term, Variable
from rsacheck.provers.evidence import sharpening
from rsacheck.provers.proving.ladder import Ladder

_FEWEST_BITS_SHOWN = 14  # the verdict stands, so a large model is not run again for a fifth digit
_LONGEST_ROW = 10_000


@by_identity
class Viewpoint:
    """Where an expression is evaluated: a parameter setting, and values for its variables."""

    ladder: Ladder
    settings: Settings
    bindings: Mapping[Variable, Value] = field(default_factory=dict)
    label: str = "{}"  # how to write an expression so that it names this viewpoint
    is_fitted: bool = False  # so the fractions that its parameters give mean nothing

    def value(self, term: Term, bits: int = sharpening.USUAL_BITS, thorough: bool = False) -> Value:
        where = self.ladder, term, self.settings, self.bindings
        return sharpening.evaluate(*where, thorough, bits=bits, fewest_bits=_FEWEST_BITS_SHOWN)

    def is_too_long(self, term: Term) -> bool:
        """Whether it is a row of so many outcomes that nobody would read them."""
        if not terms.is_whole_row(term):
            return False
        return (
            self.ladder.climb(lambda model: Work(model).loops(term), self.settings) > _LONGEST_ROW
        )

    def exact(self, term: Term) -> Value:
        value = self.value(term)
        if not is_exact(value):
            raise Undecided("an inexact value cannot be carried over")
        return value

    def inside(self, at: terms.At) -> Viewpoint:
        changes = {name: self.exact(term) for name, term in at.settings.items()}
        label = self.label.replace("{}", f"at({{}}, {assignments(changes, '=')})", 1)
        return replace(self, settings={**self.settings, **changes}, label=label)

    def cases(self, comprehension: terms.Comprehension) -> Iterator[Viewpoint]:
        """One viewpoint for each item of a comprehension."""
        node, loops = comprehension.node, comprehension.loops
        variables = [each for loop in loops for each in loop.variables if each.name != "_"]
        bound = terms.ListOf(node, tuple(terms.Local(node, each) for each in variables))
        for values in as_list(self.exact(terms.Comprehension(node, loops, bound))):
            pairs = zip(variables, as_list(values), strict=True)
            yield replace(self, bindings={**self.bindings, **dict(pairs)})

    def where(self, term: Term | None = None) -> str:
        """The variables' values, or just those that a term uses."""
        used = terms.free_variables(term) if term else self.bindings
        return assignments({v.name: value for v, value in self.bindings.items() if v in used})


def assignments(values: Mapping[str, Value], sign: str = " = ") -> str:
    return ", ".join(f"{name}{sign}{brief(value)}" for name, value in values.items())
