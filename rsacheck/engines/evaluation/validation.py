"""Refuses a table that does not fit the domains, or a negative weight, even if nothing reads it."""

from __future__ import annotations

import itertools

from flint import arb

from rsacheck.base.errors import InputError, Located, did_you_mean
from rsacheck.base.running.clock import clock
from rsacheck.base.values.domains import Unlisted
from rsacheck.base.values.identity import cache_key, marked
from rsacheck.base.values.kinds import NUMBER, RATIONAL, STOP, Value
from rsacheck.base.values.printing import as_text, brief
from rsacheck.engines.evaluation.frames import Arguments
from rsacheck.engines.evaluation.paths import ByPaths
from rsacheck.engines.evaluation.semantics import Semantics, checked_weight
from rsacheck.engines.evaluation.setting import Setting
from rsacheck.language.model.scenes import Table
from rsacheck.language.syntax.tree import Constant


def validate(model: ByPaths, semantics: Semantics) -> None:
    scene = model.scene
    key = cache_key(tuple(model.parameters.get(name, ()) for name in scene.weighing))
    if key not in scene.sound_at:
        _validate(model, semantics)
        if model.engine.arrays:  # it is tried first, so no weaker arithmetic ever gains by this
            scene.sound_at.add(key)


def _validate(model: ByPaths, semantics: Semantics) -> None:
    scene, spec = model.scene, model.scene.spec
    _check_own_weights(model)
    if not scene.has_own_tables:
        return
    for entry in (*spec.lexicon.values(), spec.prior):
        if entry and isinstance(entry.content, Table):
            _check_worlds(model, entry.content, entry.place, entry is spec.prior)
    for entry in spec.lexicon.values():
        if isinstance(entry.content, Constant):
            _check_lone_degree(model, entry.content)
    if spec.cost and isinstance(spec.cost.content, Table):
        _check_cost_keys(model, spec.cost.content)
    if model.engine.arrays and model.engine.arrays.finds_weights_sound(model):
        return
    for text in scene.plain_entries:
        semantics.degrees(as_text(text))
    if scene.plain_prior:
        semantics.priors.get(())


def _check_own_weights(model: ByPaths) -> None:
    for name, domain_names in model.scene.plain_own_weights.items():
        try:
            is_of_words = name == "meaning" and isinstance(model.domain("utterances"), Unlisted)
            if is_of_words and model.paths:  # it has checked each word, and so their products
                continue
            domains = [model.domain(each).members for each in domain_names]
        except InputError:  # a scene need not have them
            continue
        arrays, code = model.engine.arrays, model.scene.library.function(name)
        if arrays and arrays.finds_function_sound(model, name, domains):
            continue
        for arguments in itertools.product(*domains):
            clock.check()
            try:
                value = code.run(model, arguments)
            except InputError:  # it need not be defined where it is never read
                continue
            # A sign that takes more digits to tell is left for whatever reads it.
            if not (isinstance(value, arb) and value.contains(0)):
                check_own_weight(model, name, arguments, value)


def check_own_weight(model: Setting, name: str, arguments: Arguments, value: Value) -> None:
    if isinstance(value, NUMBER):
        try:
            checked_weight(model.numbers, value, lambda: f"{name}({brief(arguments)[1:-1]})")
        except InputError as error:
            raise error.at(model.scene.spec.definitions[name].head) from None


def _check_lone_degree(model: Setting, degree: Constant) -> None:
    """Among numbered worlds, `all: 3` is meant as `all: [3]`, not as a degree of 3 in each."""
    value = degree.value
    is_unusual = isinstance(value, RATIONAL) and type(value) is not bool and not 0 < value <= 1
    if is_unusual and model.domain("worlds").find(value) is not None:
        everywhere = f"{degree.text} * true" if value else "false"
        hint = f"for that world, write [{degree.text}]; for that degree, write {everywhere}"
        raise InputError(
            f"{degree.text} could be a world, or a degree in every world", degree, hint
        )


def _check_worlds(model: Setting, table: Table, place: Located, complete: bool) -> None:
    worlds = model.domain("worlds")
    if not all(map(worlds.positions.__contains__, table.keys)):
        for key, where in zip(table.keys, table.places, strict=True):
            if worlds.find(key, ()) is None:
                hint = did_you_mean(brief(key), map(brief, worlds.members))
                message = f"{brief(key)} is not one of the worlds"
                raise InputError(message, where, hint or f"they are {brief(worlds.members)}")
    if complete and len(table.keys) < len(worlds.members):
        given = set(map(worlds.find, table.keys))
        missing = tuple(world for world in worlds.members if world not in given)
        hint = "give every world a weight, even if it is 0"
        raise InputError(f"the prior leaves out {brief(missing)}", place, hint)


def _check_cost_keys(model: Setting, table: Table) -> None:
    scene = model.scene
    for key, place in zip(map(marked, table.keys), table.places, strict=True):
        if key in scene.spec.lexicon or key == STOP:
            continue
        domains = [model.domain(name) for name in ("utterances", *scene.spec.further_domains)]
        if any(each.find(key, ()) is not None or key in each.words for each in domains):
            continue
        if key not in model.attribute_words() and not scene.lexicon_has_word(key):
            known = map(brief, [*domains[0].words, *domains[0].members[:1000]])
            hint = did_you_mean(brief(key).strip('"'), (each.strip('"') for each in known))
            raise InputError(f"cost names {brief(key)}, which is no word or utterance", place, hint)
