"""What the names in an expression refer to, and the compiled expressions of a scene or file."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from rsacheck.errors import InputError, Place, did_you_mean
from rsacheck.evaluation.compiler import Compiled, Compiler
from rsacheck.evaluation.shortcuts.supports import Finder
from rsacheck.limits import limits, past_limit
from rsacheck.model.scenes import MAIN, Definition, SceneSpec
from rsacheck.syntax.tree import Node


class Scope:
    """The scenes that an expression can see. It runs in a model of the `home` scene."""

    def __init__(
        self, specs: Mapping[str, SceneSpec], in_claim: bool, stops_early: bool = True
    ) -> None:
        self.specs, self.in_claim, self.stops_early = specs, in_claim, stops_early
        self.home = MAIN if MAIN in specs else next(iter(specs))
        self.compiled: dict[tuple[Node, tuple[str, ...]], Compiled] = {}

    def expression(self, node: Node, variables: tuple[str, ...] = ()) -> Compiled:
        if (node, variables) not in self.compiled:
            self.compiled[node, variables] = Compiler(self, variables).finish(node)
        return self.compiled[node, variables]

    def parameter_names(self) -> Iterable[str]:
        return dict.fromkeys(name for spec in self.specs.values() for name in spec.parameters)

    def require_parameter(self, name: str, place: Place) -> None:
        if name not in (known := self.parameter_names()):
            hint = did_you_mean(name, known) or "declare it under the scene's parameters"
            raise InputError(f'there is no parameter called "{name}"', place, hint)


class Program(Scope):
    """One scene's own expressions. Functions are compiled on first use, level by level."""

    def __init__(self, spec: SceneSpec, stops_early: bool = True) -> None:
        super().__init__({MAIN: spec}, False, stops_early)
        self.spec = spec
        self.found: dict[str, tuple[Definition, int | None]] = {}
        self.functions: dict[str, Compiled] = {}
        self.supports: dict[tuple[str, int, str, int], Compiled | None] = {}

    def _find(self, name: str) -> tuple[Definition, int | None]:
        if name not in self.found:
            found = self.spec.definition(name)
            if found is None:
                raise InputError(f'"{name}" is not defined')
            if (found[1] or 0) > limits.depth:
                raise past_limit(f"the level of {name}", "depth")
            self.found[name] = found
        return self.found[name]

    def definition(self, name: str) -> Definition:
        return self._find(name)[0]

    def level(self, name: str) -> int | None:
        return self._find(name)[1]

    def function(self, name: str) -> Compiled:
        if name not in self.functions:
            definition, level = self._find(name)
            compiler = Compiler(self, definition.variables, definition, level)
            self.functions[name] = compiler.finish(definition.body)
        return self.functions[name]

    def support(self, name: str, place: int, domain: str, depth: int = 0) -> Compiled | None:
        """Where a function's body can be other than 0, as one of its variables takes a domain."""
        key = name, place, domain, depth
        if key not in self.supports:
            definition, level = self._find(name)
            compiler = Compiler(self, definition.variables, definition, level)
            code = Finder(compiler, definition.variables[place], domain, depth).support(
                definition.body
            )
            self.supports[key] = compiler.finish(definition.body, code) if code else None
        return self.supports[key]
