"""What a bare name or a call refers to, among the scenes that an expression can see."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from rsacheck.base.errors import InputError, Located, did_you_mean
from rsacheck.language.functions.catalogue import BUILT_INS
from rsacheck.language.model.scenes import MAIN, Definition, SceneSpec
from rsacheck.language.resolution import terms
from rsacheck.language.resolution.levels import in_force, names_at_any_level
from rsacheck.language.resolution.terms import Owner, Term
from rsacheck.language.syntax.tree import Syntax
from rsacheck.limits import limits, past_limit


def _reading(scene: Owner, name: str, node: Syntax) -> Term | None:
    spec = scene.spec
    if name in spec.parameters or name in spec.unset:
        return terms.Parameter(node, scene, name)
    if spec.is_domain(name):
        return terms.DomainRead(node, scene, name)
    if name in spec.data:
        return terms.Data(node, scene, name)
    definition = _definition(spec, name)
    if definition and not definition.variables:
        return terms.DefinitionCall(node, scene, name, ())
    return None


def at_any_level(scene: Owner, name: str, node: Syntax) -> Iterator[Term]:
    """A term for each entry that a name with braces may lead to. A call has no arguments."""
    for each in names_at_any_level(scene.spec, name):
        definition = _definition(scene.spec, each)
        if each in scene.spec.language_models or (definition and definition.outcome_count):
            yield terms.AgentName(node, scene, each, each in scene.spec.language_models)
        else:
            yield _reading(scene, each, node) or terms.DefinitionCall(node, scene, each, ())


def _definition(spec: SceneSpec, name: str) -> Definition | None:
    definition, level = in_force(spec, name) or (None, None)
    if (level or 0) > limits.depth:
        raise past_limit(f"the level of {name}", "depth")
    return definition


def is_language_model(spec: SceneSpec, name: str, standard_caller: bool) -> bool:
    return name in spec.language_models and not (standard_caller and _is_reserved(name))


def own_entry(spec: SceneSpec, name: str, standard_caller: bool) -> Definition | None:
    """The definition or agent that a call means, unless it means a built-in function."""
    definition = _definition(spec, name)
    if definition and _is_reserved(name) and (standard_caller or not definition.variables):
        return None
    return definition


def _is_reserved(name: str) -> bool:
    """Whether the standard agents mean the built-in function, whatever the scene defines."""
    return name in BUILT_INS and not BUILT_INS[name].stands_for


class Scope:
    """The scenes that an expression can see, by their keys. It runs in the `home` one."""

    def __init__(
        self, scenes: Mapping[str, Owner], chosen: str | None = None, home: str = MAIN
    ) -> None:
        self.scenes, self.chosen = scenes, chosen
        self.for_bare_names: Iterable[str] = scenes if chosen is None else [chosen]
        self.home = home if home in scenes else next(iter(scenes))

    @property
    def specs(self) -> dict[str, SceneSpec]:
        return {key: scene.spec for key, scene in self.scenes.items()}

    def require_parameter(self, name: str, place: Located) -> None:
        known = [each for scene in self.scenes.values() for each in scene.spec.settable]
        if name not in known:
            hint = did_you_mean(name, known) or "declare it under the scene's parameters"
            raise InputError(f'there is no parameter called "{name}"', place, hint)

    def require_outside_trials(self, name: str, place: Located) -> None:
        """Refuses a name that cannot be set or ranged from outside: an unknown one, or a trial."""
        self.require_parameter(name, place)
        if any(scene.spec.trial == name for scene in self.scenes.values()):
            hint = f"pick one in the expression: at(…, {name}=trials[0])"
            raise InputError(f"{name} stands for each trial, so it cannot be set here", place, hint)

    def value(self, name: str, node: Syntax, keys: Iterable[str]) -> Term | None:
        """A parameter, domain, table or definition without arguments, of one of these scenes."""
        found = {key: term for key in keys if (term := _reading(self.scenes[key], name, node))}
        is_parameter = any(isinstance(term, terms.Parameter) for term in found.values())
        if MAIN in found and not is_parameter:  # the file's own `scene` comes first
            return found[MAIN]
        if len(found) > 1:
            hint = f"say whose, as in {[*found][-1]}.{name}"
            return terms.Agreed(node, name, tuple(found.values()), hint)
        return next(iter(found.values()), None)

    def owner_of_call(self, name: str, standard_caller: bool) -> str:
        """The key of the scene whose function an unqualified call means."""
        if self.chosen is not None:
            return self.chosen
        of_scene = name in BUILT_INS and BUILT_INS[name].of_scene
        owners = [
            key
            for key, spec in self.specs.items()
            if of_scene
            or is_language_model(spec, name, standard_caller)
            or own_entry(spec, name, standard_caller)
        ]
        if len(owners) > 1 and MAIN not in owners:
            hint = f"say whose, as in {owners[0]}.{name}(…)"
            raise InputError(f"several scenes have {name}", hint=hint)
        return MAIN if MAIN in owners else owners[0] if owners else self.home
