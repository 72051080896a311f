"""The plain evaluator's code for a term, with some of its parts given as arguments."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from rsacheck.base.errors import Undecided
from rsacheck.base.values.kinds import Value
from rsacheck.engines.evaluation.compiler import Compiler
from rsacheck.engines.evaluation.frames import Code, Compiled, Frame, Items, Together
from rsacheck.engines.evaluation.library import Library
from rsacheck.engines.lowering import facts
from rsacheck.language.functions.arguments import as_list
from rsacheck.language.resolution import terms
from rsacheck.language.resolution.terms import Term, Variable


class _WithHoles(Compiler):
    """Some terms, or else the free variables, are given as arguments. None is an undefined one."""

    def __init__(self, home: Library, term: Term, holes: Sequence[Term] | None) -> None:
        free = facts.free_variables(term)
        variables = free if holes is None else [Variable("") for _ in holes]
        super().__init__(home.program, variables, stops_early=home.stops_early)
        self.holes = {hole: slot for slot, hole in enumerate(holes or (), 1)}
        self.free = free

    def compile(self, term: Term) -> Code:
        slot = self.holes.get(term)
        if slot is None and isinstance(term, terms.Local) and term.variable in self.free:
            slot = self.slots[term.variable]
        if slot is None:
            return super().compile(term)

        def read(frame: Frame) -> Value:
            value: Value | None = frame[slot]
            if value is None:
                raise Undecided
            return value

        return read

    def _items(self, term: Term, without_zeros: bool = False) -> Items:
        if term not in self.holes:
            return super()._items(term, without_zeros)
        code = self.compile(term)
        return lambda frame: as_list(code(frame))

    def together(self, parts: Sequence[Term]) -> Together:
        codes = [*map(self.compile, parts)]
        return lambda frame: tuple([code(frame) for code in codes])


@lru_cache(maxsize=4096)
def with_holes(home: Library, term: Term, holes: tuple[Term, ...] | None) -> Compiled:
    return _WithHoles(home, term, holes).finish(term)
