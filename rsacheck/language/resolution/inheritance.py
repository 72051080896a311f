"""A scene over the one that it extends. What the child says takes effect, or is an error."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace

from rsacheck.base.errors import InputError, Located
from rsacheck.base.values.printing import brief
from rsacheck.language.functions.catalogue import BUILT_INS
from rsacheck.language.model.scenes import BUILT_IN_DOMAINS, LIKELIHOOD, SceneSpec
from rsacheck.language.resolution.levels import at_level, level_in
from rsacheck.language.syntax import tree

# Each key of a scene whose content a function gives, with the name of that function.
FUNCTION_OF_KEY = {each.stands_for: name for name, each in BUILT_INS.items() if each.stands_for}


def extended(base: SceneSpec, own: SceneSpec) -> SceneSpec:
    _refuse_other_kinds(base, own)
    _refuse_overlapping_levels(base, own)
    _refuse_hidden_keys(own)
    _refuse_revived_lexicon(base, own)
    overruled = {*_overruled(base, own)}
    generation = 1 + max((each.generation for each in base.definitions.values()), default=0)
    definitions = {n: replace(each, generation=generation) for n, each in own.definitions.items()}
    observe = own.observe or (None if LIKELIHOOD in own.definitions else base.observe)
    inherited_fit = {each.parameter for each in base.fit or ()} if own.fit is None else ()
    values_set = base.set_over_fit | own.parameters
    spec = SceneSpec(
        own.place,
        own.description or base.description,
        own.source or base.source,
        base.parameters | own.parameters,
        base.domains | own.domains,
        base.lexicon | own.lexicon,
        own.prior or (None if hider(own, "prior") else base.prior),
        own.cost or (None if hider(own, "cost") else base.cost),
        {n: each for n, each in base.definitions.items() if n not in overruled} | definitions,
        base.data | own.data,
        {n: each for n, each in base.language_models.items() if n not in overruled}
        | own.language_models,
        {n: each for n, each in base.written.items() if n not in overruled} | own.written,
        base.inherited_names | own.inherited_names | _names_in(base),
        own.for_each or base.for_each,
        observe,
        own.weight or base.weight,
        base.fit if own.fit is None else own.fit,
        own.compare or base.compare,
        {name: value for name, value in values_set.items() if name in inherited_fit},
        not (observe or own.weight) and bool(base.observe or base.ends_observe),
        own.folds or (base.folds if observe else None),
    )
    for replaced in (
        [LIKELIHOOD] if observe else ["/observe", "/folds", *["/weight"] * spec.ends_observe]
    ):
        spec.written.pop(replaced, None)
    if spec.cost is None:
        spec.written.pop("", None)
    _check_attributes(spec)
    _check_unset(spec)
    return spec


def hider(spec: SceneSpec, key: str) -> Located | None:
    """The scene's own entry that takes the place of its lexicon, prior or cost."""
    name = FUNCTION_OF_KEY[key]
    if name in spec.definitions:
        return spec.definitions[name].head
    return spec.written[name][1] if name in spec.language_models else None


def _given_keys(spec: SceneSpec) -> dict[str, Located]:
    entries = {"lexicon": next(iter(spec.lexicon.values()), None)}
    entries |= {"prior": spec.prior, "cost": spec.cost}
    return {key: entry.place for key, entry in entries.items() if entry}


def _names_in(spec: SceneSpec) -> set[str]:
    if len(spec.parameters) == 1:
        return set()
    entries = filter(None, (*spec.lexicon.values(), *spec.domains.values(), spec.prior, spec.cost))
    written = [node for entry in entries for node in entry.expressions()]
    written += [each.body for each in spec.definitions.values() if not each.standard]
    return {
        part.name for node in written for part in tree.walk(node) if isinstance(part, tree.Name)
    }


def _refuse_revived_lexicon(base: SceneSpec, own: SceneSpec) -> None:
    """A child's lexicon ends its base's `meaning`, which may have hidden an older lexicon."""
    left = [text for text in base.lexicon if text not in own.lexicon]
    if own.lexicon and left and hider(base, "lexicon"):
        message = (
            f"this lexicon replaces the base's definition of meaning, but lacks {brief(left[0])}"
        )
        place = next(iter(own.lexicon.values())).place
        raise InputError(message, place, "give every word its entry, or define meaning")


def _refuse_overlapping_levels(base: SceneSpec, own: SceneSpec) -> None:
    """Refuses a name that both a template and another entry give, save `k1` by its own `k{n}`."""
    for template in own.templates:
        others = [at_level(each.name, 1) for each in own.templates if each is not template]
        others += [*base.language_models, *own.language_models]
        if not template.variables:
            others += [*base.parameters, *base.domains, *own.domains, *base.data, *own.data]
        for name in others:
            if level_in(name, template.name):
                message = f'"{name}" is named both by {template.name} and by another entry'
                raise InputError(message, template.head, "rename one")


def _refuse_hidden_keys(own: SceneSpec) -> None:
    for key, place in _given_keys(own).items():
        if definition := hider(own, key):
            message = (
                f"this scene's {key} would be ignored, since it defines {FUNCTION_OF_KEY[key]}"
            )
            hint = f"remove the {key}, or the definition on line {definition.span().line}"
            if key == "lexicon":
                hint += "; to list the utterances alone, write utterances"
            raise InputError(message, place, hint)


def _overruled(base: SceneSpec, own: SceneSpec) -> Iterator[str]:
    yield from (FUNCTION_OF_KEY[key] for key in _given_keys(own))
    for name, definition in base.definitions.items():
        if not definition.standard and any(level_in(name, each.name) for each in own.templates):
            yield name


def _refuse_other_kinds(base: SceneSpec, own: SceneSpec) -> None:
    """Refuses an entry with the name of an inherited one of another kind."""
    inherited: dict[str, Mapping[str, object]] = {
        "parameters": base.parameters,
        "domains": base.domains,
        "data": base.data,
        "language_models": base.language_models,
        "define": {name: each for name, each in base.definitions.items() if not each.standard},
    }
    for name, (section, key, _) in own.written.items():
        for other, names in inherited.items():
            if name in names and other != section.replace("agents", "define"):
                message = f'"{name}" is already named under {other}'
                raise InputError(message, key, "rename or remove one")


def _check_unset(spec: SceneSpec) -> None:
    others = {*spec.definitions, *spec.domains, *spec.data, *spec.language_models}
    others.update(BUILT_IN_DOMAINS)
    if spec.for_each and spec.trial in (*others, *spec.parameters):
        message = f'"{spec.trial}" already names something else in this scene'
        raise InputError(message, spec.for_each.written, "give the trial another name")
    for each in spec.fit or ():
        if each.parameter in (*others, spec.trial):
            raise InputError(f"{each.parameter} is not a parameter", each.written)


def _check_attributes(spec: SceneSpec) -> None:
    for entry in spec.domains.values():
        for member, record in entry.attributes.items():
            for name, value in record.fields.items():
                if spec.attributes[member].fields[name] != value:
                    message = f"{brief(member)} has another {name} in another domain"
                    raise InputError(message, entry.place, "rename one of the two")
