"""Where a scene or its findings came from, kept whole so that it can be read again anywhere.

A mapping is written as YAML, under a name in angle brackets. So it goes through the readers that
files do, and cannot mean anything else. A data frame's cells are kept under such a name too.
"""

from __future__ import annotations

import itertools
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

from rsacheck.base.errors import InputError, Span
from rsacheck.files.reading.files import UTF_8, in_normal_form, read_file
from rsacheck.files.writing import quoted_yaml


@dataclass(frozen=True, repr=False)
class NamedFrame:
    label: str
    text: str  # a `PythonTable`

    def __repr__(self) -> str:
        return f"<the table {self.label}>"


@dataclass(frozen=True, repr=False)
class Origin:
    path: str
    texts: dict[str, str]  # of each file that has been read for it
    document: Document | None = None  # unless it is a file
    folder: str = field(default_factory=os.getcwd)  # from which its paths start

    def __repr__(self) -> str:
        return repr(self.path if self.document is None else self.document)


@dataclass(frozen=True, repr=False)
class SceneIn:
    """A scene that is already loaded. Its name is None unless it comes from a findings file."""

    origin: Origin
    name: str | None

    def __repr__(self) -> str:
        return f"load_scene({self.origin!r})"


Document: TypeAlias = str | NamedFrame | SceneIn | list["Document"] | Mapping[str, "Document"]


def of_document(document: Document, label: str, texts: dict[str, str], folder: str = "") -> Origin:
    """Adds the document to `texts` as YAML. Its paths start from `folder`, if one is given."""

    def added(label: str, text: str) -> str:
        names = itertools.chain([f"<{label}>"], (f"<{label} {n}>" for n in itertools.count(2)))
        paths = (os.path.join(folder, name) for name in names)
        return next(path for path in paths if texts.setdefault(path, text) == text)

    def written(part: Document) -> object:
        if isinstance(part, str):
            return part
        if isinstance(part, list):
            return [*map(written, part)]
        if isinstance(part, NamedFrame):
            return added(part.label, part.text)
        if isinstance(part, SceneIn):
            is_here = not folder and part.origin.folder == os.getcwd()
            path = _included(part.origin, texts, "" if is_here else part.origin.folder)
            return path if part.name is None else f"{path}::{part.name}"
        return {key: written(item) for key, item in part.items()}

    return Origin(added(label, quoted_yaml(written(document))), texts, document)


def is_in_memory(path: str) -> bool:
    return Path(path).name.startswith("<") and path.endswith(">")


def _included(origin: Origin, texts: dict[str, str], folder: str) -> str:
    """Adds a loaded scene's files to `texts`, and returns its path. A changed file is refused."""

    def moved(path: str) -> str:
        return os.path.normpath(os.path.join(folder, path)) if folder else path

    for path, text in ((moved(p), t) for p, t in origin.texts.items() if not is_in_memory(p)):
        is_there = Path(path).exists() or ("*" in path and Path(path).parent.exists())
        encoding = getattr(text, "encoding", UTF_8)
        now = in_normal_form(read_file(Path(path), None, encoding)) if is_there else text
        if not now == text == texts.setdefault(path, text):
            message = "this file has changed since the scene was loaded"
            raise InputError(message, Span(path), "load the scene again")
    if origin.document is None:
        return moved(origin.path)
    return of_document(origin.document, origin.path[1:-1], texts, folder).path
