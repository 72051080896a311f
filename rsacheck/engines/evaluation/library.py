"""The code of one scene's entries, each compiled on first use."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

from rsacheck.engines.evaluation.compiler import Compiler
from rsacheck.engines.evaluation.frames import Compiled
from rsacheck.engines.evaluation.shortcuts.narrowing import CompiledSupport
from rsacheck.engines.evaluation.shortcuts.supports import Finder
from rsacheck.engines.evaluation.unlisted import lazily
from rsacheck.language.resolution.program import Program
from rsacheck.language.resolution.terms import Term, Variable
from rsacheck.language.syntax.tree import Syntax


class Library:
    def __init__(self, program: Program, stops_early: bool = True) -> None:
        self.program, self.stops_early = program, stops_early
        self._code: dict[tuple[Term, tuple[Variable, ...]], Compiled] = {}
        self._unlisted: dict[Hashable, Compiled] = {}
        self._supports: dict[tuple[str, int, str, int], CompiledSupport | None] = {}

    def compiler(self, variables: Sequence[Variable]) -> Compiler:
        return Compiler(self.program, variables, stops_early=self.stops_early)

    def code(self, term: Term, variables: tuple[Variable, ...] = ()) -> Compiled:
        if (term, variables) not in self._code:
            self._code[term, variables] = self.compiler(variables).finish(term)
        return self._code[term, variables]

    def unlisted(self, term: Term, variables: tuple[Variable, ...] = (), depth: int = 0) -> Any:
        """Compiled code that may give a `TextSet` in place of a long list."""
        if (key := (term, variables, depth)) not in self._unlisted:
            code: Any = lazily(compiler := self.compiler(variables), term, depth)
            self._unlisted[key] = Compiled(term, code, compiler.padding())
        return self._unlisted[key]

    def function(self, name: str) -> Compiled:
        function = self.program.function(name)
        return self.code(function.term, function.variables)

    def entry(self, node: Syntax, variable: str) -> Compiled:
        body = self.program.body(node, variable)
        return self.code(body.term, body.variables)

    def support(self, name: str, place: int, domain: str, depth: int = 0) -> CompiledSupport | None:
        """Where a function's body can be other than 0, as one of its variables takes a domain."""
        key = name, place, domain, depth
        if key not in self._supports:
            function = self.program.function(name)
            compiler = self.compiler(function.variables)
            found = Finder(compiler, function.variables[place], domain, depth).support(
                function.term
            )
            self._supports[key] = found and CompiledSupport(found, compiler.padding())
        return self._supports[key]
