"""Which files on disk are findings files."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

from rsacheck.base.errors import InputError, Span
from rsacheck.files.reading.files import read_source
from rsacheck.files.reading.findings import FILE_KEYS
from rsacheck.language.syntax.source import Scalar
from rsacheck.language.syntax.yaml_nodes import YamlMap, read_yaml

_TELLING_KEY = "(?i:findings?|scenes?)"
_AS_WRITTEN = rf"""["']?{_TELLING_KEY}["']?\s*:"""


def is_yaml(name: str) -> bool:
    return name.lower().endswith((".yaml", ".yml")) and not name.startswith(".")


def looks_like_findings(path: Path) -> bool:
    """Whether a file holds findings, whole or damaged, and is not a project's other YAML."""
    if not is_yaml(path.name) or not os.path.lexists(path) or os.path.isdir(path):
        return False
    try:
        source = read_source(path)
    except InputError:  # so that it is reported, and not passed over
        return True
    if re.search(f"(?m)^{_AS_WRITTEN}", source.text):
        return True
    if not re.search(_AS_WRITTEN, source.text) and _starts_with_another_key(source.text):
        return False  # without parsing what may be a very long file
    try:
        root = read_yaml(source)
    except InputError:  # broken findings, or another tool's dialect of YAML
        return re.search(rf"(?m)(?:^|[{{,]\s*){_AS_WRITTEN}", source.text) is not None
    if not isinstance(root, YamlMap):
        return isinstance(root, Scalar) and not root.text
    keys = [each.text if isinstance(each, Scalar) else "" for each in root.items[::2]]
    return set(keys) <= set(FILE_KEYS) or any(re.fullmatch(_TELLING_KEY, key) for key in keys)


def _starts_with_another_key(text: str) -> bool:
    first = re.search(r"(?m)^\w+", text)
    return first is not None and first[0] not in FILE_KEYS


def yaml_files(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename} cannot be read: {error.strerror}", Span(str(folder)))

    visited = set()
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        visited.add(os.path.realpath(parent))
        visible = (name for name in folders if not name.startswith("."))
        folders[:] = sorted(n for n in visible if os.path.realpath(Path(parent, n)) not in visited)
        for name in sorted(names):
            if is_yaml(name):
                yield Path(parent, name)
