"""A scene's YAML to its `SceneSpec`."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from rsacheck.base.errors import InputError, Located, did_you_mean
from rsacheck.base.values.identity import marked
from rsacheck.base.values.kinds import RATIONAL, TEXT
from rsacheck.base.values.printing import brief
from rsacheck.files.reading import shapes
from rsacheck.files.reading.definitions import read_definition
from rsacheck.files.reading.disk import ask, real_path
from rsacheck.files.reading.files import path_named, read_source
from rsacheck.files.reading.migrations import migrated
from rsacheck.language.model.scenes import (
    BUILT_IN_DOMAINS,
    EXPERIMENT_KEYS,
    SCENE_KEYS,
    DataTable,
    Entry,
    SceneSpec,
    Table,
)
from rsacheck.language.resolution.inheritance import extended
from rsacheck.language.syntax.source import Scalar, Source
from rsacheck.language.syntax.tree import Syntax
from rsacheck.language.syntax.yaml_nodes import COMMA_HINT, YamlList, YamlMap, YamlNode, read_yaml
from rsacheck.limits import NESTING, limits, past_limit

_Part = TypeVar("_Part")
_shared: ContextVar[dict[Hashable, Any] | None] = ContextVar("shared", default=None)


@contextmanager
def sharing_parts() -> Iterator[None]:
    """Meanwhile each base and `data` entry is read once, however many scenes extend it."""
    token = _shared.set({})
    try:
        yield
    finally:
        _shared.reset(token)


def _once(key: Hashable, read: Callable[[], _Part]) -> _Part:
    if (known := _shared.get()) is None:
        return read()
    if key not in known:
        known[key] = read()
    found: _Part = known[key]
    return found


@cache
def standard_scene() -> SceneSpec:
    text = Path(__file__).with_name("standard.yaml").read_text(encoding="utf-8")
    node = read_yaml(Source("the standard agents", text, built_in=True))
    return _own_entries(shapes.keyed(node, "a scene", SCENE_KEYS), node)


def read_scene(
    node: YamlNode, siblings: Mapping[str, YamlNode], chain: tuple[object, ...] = ()
) -> SceneSpec:
    """A scene written in place, or named by a path or as a sibling. `chain` is what led here."""
    if len(chain) > NESTING:
        raise InputError(f"scenes extend each other past the limit of {NESTING} levels", node)
    if isinstance(node, Scalar) and node.text and chain:
        return _named_scene(node, siblings, chain)
    keys = shapes.keyed(node, "a scene", SCENE_KEYS)
    if not keys:
        raise InputError("this scene is empty", node, "give it worlds and a lexicon")
    base = standard_scene()
    if "extends" in keys:
        name = shapes.scalar(keys["extends"], "extends")
        key = name.source.name, name.text, name.text in siblings
        base = _once(key, lambda: _named_scene(name, siblings, (*chain, node)))
    return extended(base, migrated(_own_entries(keys, node, base.trial), base, node))


def _named_scene(
    name: Scalar, siblings: Mapping[str, YamlNode], chain: tuple[object, ...]
) -> SceneSpec:
    is_sibling = name.text in siblings and siblings[name.text] is not name
    if is_sibling:
        node = siblings[name.text]
        identity: object = (id(node),)
    elif "::" in name.text and not ask(os.path.isfile, path_named(name)):
        return _scene_in_findings(name, chain)
    else:
        path = path_named(name)
        is_path = path.suffix or ask(os.path.isfile, path)
        if not is_path and (hint := did_you_mean(name.text, siblings)):
            raise InputError(f'there is no scene called "{name.text}"', name, hint)
        node, identity = read_yaml(read_source(path, name)), real_path(path)
    if identity in chain:
        raise InputError(f'the scene "{name.text}" extends itself', name)
    return read_scene(node, siblings if is_sibling else {}, (*chain, identity))


def _scene_in_findings(name: Scalar, chain: tuple[object, ...]) -> SceneSpec:
    """`FILE::NAME` is one of a file's `scenes`, and `FILE::scene` or `FILE::` its `scene`."""
    file, _, wanted = name.text.rpartition("::")
    path = path_named(name, file)
    pairs = shapes.mapping(read_yaml(read_source(path, name)), "a findings file")
    keys = {shapes.scalar(key, "a key").text: value for key, value in pairs}
    siblings = {key.text: node for key, node in shapes.named(keys.get("scenes"), "scenes")}
    node = siblings.get(wanted) or (keys.get("scene") if wanted in ("scene", "") else None)
    if node is None:
        raise InputError(
            f'{path} has no scene called "{wanted}"', name, did_you_mean(wanted, siblings)
        )
    if (identity := (real_path(path), wanted)) in chain:
        raise InputError(f'the scene "{name.text}" extends itself', name)
    return read_scene(node, siblings, (*chain, identity))


def _own_entries(keys: dict[str, YamlNode], place: Located, trial: str | None = None) -> SceneSpec:
    spec = SceneSpec(place, shapes.free_text(keys, "description"), shapes.free_text(keys, "source"))
    if not keys.keys().isdisjoint(EXPERIMENT_KEYS):
        from rsacheck.files.reading.experiments import add_experiment

        add_experiment(spec, keys)
    trial = spec.trial or trial
    if "prior" in keys:
        spec.prior = _weights(keys["prior"], "prior")
    if "cost" in keys:
        spec.cost = _weights(keys["cost"], "cost")
        spec.written[""] = "cost", None, keys["cost"]
    for name in ("worlds", "utterances"):
        if name in keys:
            spec.domains[name] = _domain(keys[name], name, trial)
    pairs = shapes.mapping(keys.get("lexicon"), "lexicon")
    texts = shapes.distinct_literals([key for key, _ in pairs], "the lexicon")
    for text, (key, value) in zip(texts, pairs, strict=True):
        if not isinstance(text, TEXT):
            raise InputError("a lexicon entry is for a word or an utterance", key)
        spec.lexicon[marked(text)] = _weights(value, f"the entry for {brief(text)}", True, trial)
    _add_named_entries(spec, keys, trial)
    return spec


def _add_named_entries(spec: SceneSpec, keys: dict[str, YamlNode], trial: str | None) -> None:
    claimed = dict.fromkeys(spec.definitions, "observe")

    def claim(name: str, section: str, where: YamlNode, value: YamlNode) -> None:
        if name in BUILT_IN_DOMAINS and (section != "domains" or name in BUILT_IN_DOMAINS[:2]):
            raise InputError(f'"{name}" is the name of a built-in domain', where, "rename it")
        if other := claimed.get(name):
            raise InputError(
                f'"{name}" is already named under {other}', where, "rename or remove one"
            )
        claimed[name] = section
        if not where.source.built_in:
            spec.written[name] = section, where, value

    for name, value in shapes.named(keys.get("parameters"), "parameters"):
        claim(name.text, "parameters", name, value)
        spec.parameters[name.text] = shapes.parameter_value(value, name.text)
        spec.parameters[name.text].origin = name
        if name.text == "alpha" and not isinstance(spec.parameters["alpha"].value, RATIONAL):
            raise InputError("alpha must be a number", value)
    for name, value in shapes.named(keys.get("domains"), "domains"):
        claim(name.text, "domains", name, value)
        spec.domains[name.text] = _domain(value, name.text, trial)
    for section in ("define", "agents"):
        for key, value in shapes.mapping(keys.get(section), section):
            definition = read_definition(key, value, section == "agents")
            claim(definition.name, section, key, value)
            spec.definitions[definition.name] = definition
    for name, value in shapes.named(keys.get("data"), "data"):
        claim(name.text, "data", name, value)
        spec.data[name.text] = _data(name, value)
    for name, value in shapes.named(keys.get("language_models"), "language_models"):
        from rsacheck.files.reading.language_models import read_language_model

        claim(name.text, "language_models", name, value)
        spec.language_models[name.text] = read_language_model(value)


def _data(name: Scalar, node: YamlNode) -> DataTable:
    from rsacheck.files.reading.tables.entry import read_data

    place = name.source.name, name.line, name.column, node.line, node.column
    return _once(place, lambda: read_data(node))


def _computed_list(node: YamlNode, trial: str | None) -> Syntax | None:
    """The list as an expression, if it is a comprehension or reads the trial, as `[trial.foil]`."""
    if comprehension := shapes.unquoted_comprehension(node):
        return comprehension
    items = node.items if trial and isinstance(node, YamlList) else ()
    texts = (item.text for item in items if isinstance(item, Scalar))
    reads_trial = any(re.search(rf"\b{trial}(?:[.\[)]|$)", text) for text in texts)
    return shapes.expression(node) if reads_trial else None


def _domain(node: YamlNode, name: str, trial: str | None) -> Entry:
    if isinstance(node, Scalar):
        if "," in node.text and not set("([") & set(node.text):
            raise InputError(f"{name} needs brackets", node, f"write [{node.text}]")
        return Entry(node, shapes.expression(node))
    if computed := _computed_list(node, trial):
        return Entry(node, computed)
    if not node.items:
        raise InputError(f"{name} is empty", node)
    if isinstance(node, YamlList):
        if len(node.items) > limits.list_length:
            raise past_limit(f"the size of {name}", "list_length", node)
        return Entry(node, Table(shapes.distinct_literals(node.items, name), node.items))
    pairs = node.pairs()
    places = [key for key, _ in pairs]
    members = shapes.distinct_literals(places, name)
    entry = Entry(node, Table(members, places))
    for member, (_, value) in zip(members, pairs, strict=True):
        fields = shapes.mapping(value, f"the attributes of {brief(member)}")
        entry.attributes[marked(member)] = shapes.record(fields)
    return entry


def _weights(node: YamlNode, what: str, listing: bool = False, trial: str | None = None) -> Entry:
    if isinstance(node, YamlMap):
        pairs = node.pairs()
        for key, value in pairs:
            if isinstance(key, Scalar) and key.in_brackets and shapes.is_blank(value):
                hint = f"write decimals with a point; {COMMA_HINT}"
                if listing and all(shapes.is_blank(each) for _, each in pairs):
                    hint = "a list of worlds goes in [ ]"
                raise InputError(f'"{key.text}" has no value in {what}', key, hint)
        places = [key for key, _ in pairs]
        values = [shapes.expression(value) for _, value in pairs]
        return Entry(node, Table(shapes.distinct_literals(places, what), places, values))
    if isinstance(node, Scalar):
        return Entry(node, shapes.expression(node))
    if not listing:
        raise InputError(f"{what} must be a mapping or an expression, not a list", node)
    if computed := _computed_list(node, trial):
        return Entry(node, computed)
    return Entry(node, Table(shapes.distinct_literals(node.items, what), node.items))
