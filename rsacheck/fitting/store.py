"""The fits of one file's scenes, each made once."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence

from rsacheck.errors import InputError
from rsacheck.fitting.maxima import Maximum
from rsacheck.fitting.problem import Problem
from rsacheck.fitting.search import search
from rsacheck.model.scenes import Settings
from rsacheck.proving.ladder import Ladder
from rsacheck.resolution import fits, terms
from rsacheck.resolution.terms import Best, Term, Variable
from rsacheck.syntax.tree import Node
from rsacheck.values.identity import cache_key
from rsacheck.values.kinds import Value


class Fits:
    def __init__(self, ladder: Ladder) -> None:
        self.ladder = ladder
        self._problems: dict[Hashable, Problem] = {}
        self._maxima: dict[tuple[Problem, int | None], Maximum] = {}

    def problem(
        self, best: Best, settings: Settings, bindings: Mapping[Variable, Value] | None = None
    ) -> Problem:
        body, bindings = best.body, bindings or {}
        is_named = isinstance(body, terms.DefinitionCall) and not body.arguments
        key = (
            (best.scene, body.name if is_named else body),  # type: ignore[union-attr]
            frozenset((name, cache_key(value)) for name, value in settings.items()),
            frozenset((variable, cache_key(value)) for variable, value in bindings.items()),
        )
        if key not in self._problems:
            self._problems[key] = Problem(self.ladder, best, settings, bindings)
        return self._problems[key]

    def maximum(
        self,
        problem: Problem,
        starts: int | None = None,
        progress: Callable[[float], None] = lambda share: None,
    ) -> Maximum:
        if (problem, starts) not in self._maxima:
            self._maxima[problem, starts] = Maximum(problem, search(problem, starts, progress))
        return self._maxima[problem, starts]

    def likelihood(self, key: str, place: Node, settings: Settings | None = None) -> Problem:
        scope = self.ladder.scope
        scene, body = scope.scenes[key], fits.likelihood(scope, key, place)
        best = fits.best(scope, place, body) if scene.spec.fit else Best(place, scene, body)
        assert isinstance(best, Best)
        fits.refuse_setting(best.scene, settings or {})
        return self.problem(best, settings or {})

    def fitted(self, claims: Sequence[Term], starts: int | None) -> tuple[Ladder, Settings]:
        """A ladder whose scenes have the best parameters found, and those by the names of both."""
        read, scenes = fits.scenes_read(*claims), dict(self.ladder.scenes)
        keys = [key for key, each in scenes.items() if each.program in read and each.spec.fit]
        if not keys:
            hint = "give it one, as in fit: [0 <= alpha <= 20]"
            raise InputError("with: fitted needs a scene that has a fit", claims[0].node, hint)
        shown: Settings = {}
        for key in keys:
            problem = self.likelihood(key, claims[0].node)
            values = problem.values_at(self.maximum(problem, starts).after(0).point)
            scenes[key] = scenes[key].with_defaults(values)
            shown |= {f"{key}.{n}" if key and keys[1:] else n: v for n, v in values.items()}
        return Ladder(scenes, self.ladder.claims), shown
