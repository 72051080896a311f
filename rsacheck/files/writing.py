"""Scenes back to plain data and YAML text, for a saved counterexample or fit.

The data is fit for JSON, whose keys are text. So a key that is a list or a record is held as YAML
would write it: `? [1, 2]`.
"""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from rsacheck.base.errors import InputError
from rsacheck.base.values.kinds import TEXT, Record
from rsacheck.base.values.printing import spelling_of
from rsacheck.files.reading.files import path_named, read_source
from rsacheck.files.reading.findings import is_findings, read_findings_file
from rsacheck.files.reading.shapes import is_blank, unquoted_comprehension
from rsacheck.language.model.scenes import SAVED_FIT, SceneSpec, Settings
from rsacheck.language.syntax.source import Scalar, Source
from rsacheck.language.syntax.yaml_nodes import YamlList, YamlMap, YamlNode, read_yaml

_KEYS_IN_YAML = ("? [", "? {", '? "')
_TAG = "tag:yaml.org,2002:"
_NEVER_WRAP = 2**30
# PyYAML has the quick one only if it was built with libyaml.
_Dumper: Any = getattr(yaml, "CBaseDumper", yaml.BaseDumper)


class _InQuotes(str):
    """Text that keeps its quotes, since without them it might be read as an expression."""


class _Location(str):
    """A path from the working folder."""


def inherited_entries(spec: SceneSpec) -> dict[str, Any]:
    """All that a scene and its bases say, but for worlds, lexicon, utterances and prior."""
    mapping: dict[str, Any] = {}
    for section, key, value in spec.written.values():
        plain = _with_paths(value) if section in ("data", "language_models") else _plain(value)
        if key is None:
            mapping[section] = plain
        else:
            mapping.setdefault(section, {})[_key(key)] = plain
    return mapping


def _plain(node: YamlNode) -> Any:
    if isinstance(node, Scalar):
        return _InQuotes(node.text) if node.style in ("'", '"') else node.text
    if isinstance(node, YamlMap):
        # A blank is a member without attributes, which "" is not.
        return {_key(key): {} if is_blank(value) else _plain(value) for key, value in node.pairs()}
    return node.as_written().text if unquoted_comprehension(node) else list(map(_plain, node.items))


def _key(node: YamlNode) -> str:
    if not isinstance(node, Scalar):
        written = _node(_plain(node), inline=True)
    elif node.text.startswith(_KEYS_IN_YAML):
        written = yaml.ScalarNode(f"{_TAG}str", node.text, style='"')
    else:
        return node.text
    return f"? {_text(written, width=_NEVER_WRAP).strip()}"


def _with_paths(node: YamlNode) -> Any:
    """The entry of a data set or a language model as plain data, with its paths marked."""
    if isinstance(node, Scalar):
        return _Location(path_named(node))
    if isinstance(node, YamlList):
        return [*map(_with_paths, node.items)]
    entry: dict[str, Any] = {}
    for key, value in node.pairs():
        name = _key(key)
        if name == "file":
            entry[name] = _with_paths(value)
        elif isinstance(value, YamlList):  # a column called `time for x in s` is no comprehension
            entry[name] = list(map(_plain, value.items))
        elif name == "model" and isinstance(value, Scalar) and path_named(value).exists():
            entry[name] = _Location(path_named(value))
        else:
            entry[name] = _plain(value)
    return entry


def scene_yaml(mapping: Mapping[str, Any], folder: Path) -> str:
    """The text of a scene file that is to stand in the folder."""

    def moved(value: Any) -> Any:
        if isinstance(value, _Location):
            return _from_folder(value, folder)
        if isinstance(value, list):
            return [*map(moved, value)]
        return {k: moved(v) for k, v in value.items()} if isinstance(value, Mapping) else value

    return _text(_node(moved(mapping)))


def fitted_entries(spec: SceneSpec, values: Settings) -> dict[str, Any]:
    """What a child of the scene needs to have these values, and still the same fit."""
    return {"parameters": _spelt_parameters(values), "fit": _plain(spec.written["/fit"][2])}


def fitted_scene_yaml(path: Path, key: str, entries: Mapping[str, Any], folder: Path) -> str:
    """A scene that extends the one that was fitted."""
    root = read_yaml(read_source(path))
    base = _from_folder(path, folder)
    if is_findings(root):
        is_taken = "scene" in read_findings_file(path, root, may_be_empty=True).scenes
        base += f"::{key or ('' if is_taken else 'scene')}"
    return _text(_node({"description": SAVED_FIT, "extends": base, **entries}))


def _spelt_parameters(values: Settings) -> dict[str, Any]:
    for name, value in values.items():
        if not isinstance(value, (*TEXT, Record)):
            raise InputError(f"the fitted {name} is no number or name, so it cannot be saved")
    return {
        name: _spelt_parameters(value.fields) if isinstance(value, Record) else spelling_of(value)
        for name, value in values.items()
    }


def _from_folder(path: str | Path, folder: Path) -> str:
    """The path relative to the folder. Links are resolved, since `..` leads elsewhere past one."""
    found = os.path.relpath(os.path.realpath(path), os.path.realpath(folder))
    return os.path.join(".", found) if found[0].isspace() else found


def quoted_yaml(data: object) -> str:
    """YAML with all text in quotes, so that a phrase such as "red dress" stands for itself."""
    return _text(_node(data, quoted=True))


def _node(value: object, quoted: bool = False, inline: bool = False) -> yaml.Node:
    if isinstance(value, Mapping):
        pairs = [(_key_node(k, quoted), _node(v, quoted, inline)) for k, v in value.items()]
        return yaml.MappingNode(f"{_TAG}map", pairs, flow_style=inline)
    if isinstance(value, list):
        # Without its quotes, a text with a `for` would turn the list into a comprehension.
        items = [_node(v, quoted or (isinstance(v, str) and "for" in v), inline) for v in value]
        flat = all(isinstance(item, yaml.ScalarNode) for item in items)
        return yaml.SequenceNode(f"{_TAG}seq", items, flow_style=inline or flat)
    return _scalar_node(str(value), quoted or isinstance(value, _InQuotes))


def _key_node(key: str, quoted: bool) -> yaml.Node:
    if key.startswith(_KEYS_IN_YAML):
        return _node(_plain(read_yaml(Source("<key>", key[2:]))), quoted, inline=True)
    return _scalar_node(key, quoted or key == "<<")


def _scalar_node(text: str, quoted: bool) -> yaml.Node:
    if not text.replace("\n", "").isprintable():
        style = '"'  # only escapes keep every kind of line break
    elif "\n" in text:
        style = "|"
    else:
        style = "'" if quoted or not text else ""
    return yaml.ScalarNode(f"{_TAG}str", text, style=style)


def _text(node: yaml.Node, width: int = 100) -> str:
    """The base dumper takes every scalar for text, as the reader does."""
    return str(yaml.serialize(node, Dumper=_Dumper, allow_unicode=True, width=width))
