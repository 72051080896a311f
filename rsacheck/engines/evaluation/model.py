"""A model is one scene at one parameter setting; an engine holds the models of one arithmetic."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from functools import partial
from typing import Any, Generic, TypeVar

from rsacheck.arithmetic.interface import Arithmetic
from rsacheck.base.errors import Undefined
from rsacheck.base.values.identity import OWN_KEYS, cache_key
from rsacheck.base.values.kinds import Value
from rsacheck.base.values.printing import brief
from rsacheck.engines.evaluation.agents import Agent
from rsacheck.engines.evaluation.frames import Arguments
from rsacheck.engines.evaluation.memo import Memo
from rsacheck.engines.evaluation.paths import (
    ByPaths,
)
from rsacheck.engines.evaluation.scene import ReadyScene
from rsacheck.engines.evaluation.semantics import Semantics
from rsacheck.engines.evaluation.trials import EVERY_TRIAL
from rsacheck.engines.evaluation.validation import check_own_weight, validate
from rsacheck.engines.evaluation.workspace import Workspace
from rsacheck.language.model.scenes import Settings
from rsacheck.language.resolution.terms import Owner

_Key = TypeVar("_Key")
_Item = TypeVar("_Item")


class _OnDemand(dict[_Key, _Item], Generic[_Key, _Item]):
    def __init__(self, make: Callable[[_Key], _Item]) -> None:
        self.make = make

    def __missing__(self, key: _Key) -> _Item:
        item = self[key] = self.make(key)
        return item


class Engine(Workspace):
    """Everything computed about a file's scenes in one arithmetic."""

    def __init__(
        self,
        scenes: Mapping[str, ReadyScene],
        numbers: Arithmetic,
        skips_zeros: bool = True,
        checks_weights: bool = True,
    ) -> None:
        super().__init__(scenes, numbers, skips_zeros)
        self.checks_weights = checks_weights  # those that nothing reads, as `at` does in any case
        self.models: dict[Hashable, Model] = {}

    def unchecked_model(self, scene: str, overrides: Settings) -> Model:
        key = scene, *((name, cache_key(overrides[name])) for name in sorted(overrides))
        model = self.models.get(key)
        if model is None:
            model = self.models[key] = Model(self, scene, overrides)
        return model

    def model(self, scene: str, overrides: Settings, must_check: bool = False) -> Model:
        model = self.unchecked_model(scene, overrides)
        if not model.valid and (self.checks_weights or must_check):
            if (trial := model.scene.spec.trial) and model.pool is not EVERY_TRIAL:
                self.model(scene, {**overrides, trial: EVERY_TRIAL}, True)
            else:
                validate(model, model.semantics)
            model.valid = True
        return model

    def key_of(self, owner: Owner) -> str:
        return next(key for key, scene in self.scenes.items() if scene.program is owner)


class Model(ByPaths):
    engine: Engine

    def __init__(self, engine: Engine, scene: str, overrides: Settings) -> None:
        super().__init__(engine, scene, overrides)
        self.valid = False
        self.semantics = Semantics(self)
        self.agents = _OnDemand(partial(Agent, self))
        self.functions = _OnDemand(self._function)
        self.unlisted_calls = _OnDemand(self._unlisted_call)
        self.peers = _OnDemand(self._peer)

    def changed(self, settings: Settings) -> Model:
        for name, value in settings.items():
            if type(value) is float:
                hint = "for what holds as it grows, state the claim for_all large values"
                raise Undefined(f"a parameter is finite, but {name} is {brief(value)}", hint=hint)
        return self.engine.model(self.key, {**self.overrides, **settings}, True)

    def agent(self, name: str) -> Agent | None:
        return None if self.language_model(name) else self.agents[name]

    def _peer(self, owner: Owner) -> Model:
        return self.engine.model(self.engine.key_of(owner), self.overrides, self.valid)

    def _unlisted_call(self, name_and_depth: tuple[str, int]) -> Memo[Arguments, Any]:
        """The results of a definition that may give a set of texts in place of a list."""
        name, depth = name_and_depth
        function = self.scene.program.function(name)
        code = self.scene.library.unlisted(function.term, function.variables, depth)
        height = function.definition.body.height
        return Memo(self.engine.stack, partial(code.run, self), lambda _: name, height)

    def _function(self, name: str) -> Callable[[Arguments], Value]:
        function, compiled = self.scene.program.function(name), self.scene.library.function(name)
        code, padding = compiled.code, compiled.padding

        def unchecked(arguments: Arguments) -> Value:
            return code([self, *arguments, *padding])

        def as_weight(arguments: Arguments) -> Value:
            value = code([self, *arguments, *padding])
            if type(value) is not bool:
                check_own_weight(self, name, arguments, value)
            return value

        def describe(arguments: Arguments) -> str:
            return f"{name}({', '.join(map(brief, arguments))})" if arguments else name

        compute = as_weight if function.gives_weights else unchecked
        if function.is_leaf:  # cheaper to redo than to look up, and it cannot recur
            return compute
        get = Memo(self.engine.stack, compute, describe, function.definition.body.height).get

        def remembered(arguments: Arguments) -> Value:
            if OWN_KEYS.issuperset(map(type, arguments)):
                return get(arguments)
            return get(arguments, tuple(map(cache_key, arguments)))

        return remembered
