"""Expressions that stand outside the scenes of a file, resolved, checked and compiled."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache

from rsacheck.engines.evaluation.compiler import Compiler
from rsacheck.engines.evaluation.frames import Compiled
from rsacheck.engines.evaluation.scene import ReadyScene
from rsacheck.language.model.scenes import MAIN
from rsacheck.language.resolution.columns import check_comparisons
from rsacheck.language.resolution.names import Scope
from rsacheck.language.resolution.resolver import Resolver
from rsacheck.language.resolution.terms import Body, Term, Variable
from rsacheck.language.resolution.vocabulary import check_mentions
from rsacheck.language.syntax.tree import Syntax

_MOST_KEPT = 1024


class Claims:
    """Compiles claims to run in a scene they are `about`. Others are checked only if read."""

    def __init__(
        self, scenes: Mapping[str, ReadyScene], stops_early: bool = True, about: Sequence[str] = ()
    ) -> None:
        self.about = about or [*scenes]
        home = MAIN if MAIN in self.about else self.about[0]
        self.scope = Scope({key: scene.program for key, scene in scenes.items()}, home=home)
        sets = [scene.names or set() for scene in scenes.values()]
        self.names = sets[0] if len(sets) == 1 else set().union(*sets)
        self.stops_early = stops_early
        self.resolve = lru_cache(_MOST_KEPT)(self._resolve)
        self.code = lru_cache(_MOST_KEPT)(self._code)

    def _resolve(self, node: Syntax, *variables: str) -> Body:
        body = Resolver(self.scope, vocabulary=self.names).body(node, variables)
        check_mentions([body.term], self.names, self.scope.specs)
        check_comparisons([body.term], self.scope.scenes.values())
        return body

    def _code(self, term: Term, *variables: Variable) -> Compiled:
        home = self.scope.scenes[self.scope.home]
        return Compiler(home, variables, True, self.stops_early).finish(term)
