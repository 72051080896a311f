"""Scenes back to plain data and YAML text, for a saved counterexample."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from rsacheck.model.scenes import SceneSpec
from rsacheck.reading.files import path_named
from rsacheck.reading.shapes import unquoted_comprehension
from rsacheck.syntax.source import Scalar
from rsacheck.syntax.yaml_nodes import YamlMap, YamlNode


class _InQuotes(str):
    """Its quotes are kept, since they can make it text rather than an expression."""


class _Location(str):
    """A path from the working folder."""


def _plain(node: YamlNode) -> Any:
    if isinstance(node, Scalar):
        return _InQuotes(node.text) if node.style in ("'", '"') else node.text.strip()
    if isinstance(node, YamlMap):
        return {_key(key): _plain(value) for key, value in node.pairs()}
    comprehension = unquoted_comprehension(node)
    return comprehension.text if comprehension else list(map(_plain, node.items))


def _key(node: YamlNode) -> Any:
    return node.text if isinstance(node, Scalar) else tuple(map(_key, node.items))


def _with_paths(node: YamlNode) -> Any:
    if not isinstance(node, YamlMap):
        return _Location(path_named(node)) if isinstance(node, Scalar) else _plain(node)
    entry = _plain(node)
    for key, value in node.pairs():
        is_path = _key(key) in ("file", "model") and isinstance(value, Scalar)
        if is_path and isinstance(value, Scalar) and path_named(value).exists():
            entry[_key(key)] = _Location(path_named(value))
    return entry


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


def scene_yaml(mapping: Mapping[str, Any], folder: Path) -> str:
    """The text of a scene file that is to stand in the folder."""

    class Dumper(yaml.SafeDumper):
        yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012 (every scalar is text)

        def ignore_aliases(self, data: object) -> bool:
            return True

    def as_text(dumper: Any, text: object, style: str | None = None) -> Any:
        return dumper.represent_scalar("tag:yaml.org,2002:str", str(text), style)

    def as_mapping(dumper: Any, entries: dict[Any, Any]) -> Any:
        return dumper.represent_mapping("tag:yaml.org,2002:map", entries.items(), flow_style=False)

    Dumper.add_representer(int, as_text)
    Dumper.add_representer(dict, as_mapping)
    Dumper.add_representer(_InQuotes, lambda dumper, text: as_text(dumper, text, "'"))
    Dumper.add_representer(_Location, lambda d, path: as_text(d, os.path.relpath(path, folder)))
    return yaml.dump(
        dict(mapping), Dumper=Dumper, default_flow_style=None, allow_unicode=True, width=100
    )
