"""Where a scene or its findings came from, kept whole so that it can be read again anywhere.

A mapping is written as YAML and a data frame as CSV, each under a name in angle brackets. So they
go through the readers that files do, and cannot mean anything else.
"""

from __future__ import annotations

import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from rsacheck.errors import InputError, Span
from rsacheck.reading.files import read_text_file
from rsacheck.syntax.source import Source
from rsacheck.writing import quoted_yaml


@dataclass(frozen=True, repr=False)
class CsvText:
    label: str
    text: str

    def __repr__(self) -> str:
        return f"<the table {self.label}>"


@dataclass(frozen=True, repr=False)
class Origin:
    path: str
    texts: dict[str, str]  # of each file that has been read for it
    document: Document | None = None  # unless it is a file

    def __repr__(self) -> str:
        return repr(self.path if self.document is None else self.document)


@dataclass(frozen=True, repr=False)
class SceneIn:
    """A scene that is already loaded. In a findings file, it is the one of this name."""

    origin: Origin
    name: str | None

    def __repr__(self) -> str:
        return f"load_scene({self.origin!r})"


Document: TypeAlias = str | CsvText | SceneIn | list["Document"] | Mapping[str, "Document"]


def of_document(document: Document, label: str, texts: dict[str, str]) -> Origin:
    """It adds to `texts`."""

    def written(part: Document) -> object:
        if isinstance(part, str):
            return part
        if isinstance(part, list):
            return [*map(written, part)]
        if isinstance(part, CsvText):
            return _added(part.label, part.text, texts)
        if isinstance(part, SceneIn):
            return _included(part.origin, texts) + (f"::{part.name}" if part.name else "")
        return {key: written(item) for key, item in part.items()}

    return Origin(_added(label, quoted_yaml(written(document)), texts), texts, document)


def is_in_memory(path: str) -> bool:
    return path.startswith("<") and path.endswith(">")


def _added(label: str, text: str, texts: dict[str, str]) -> str:
    names = itertools.chain([f"<{label}>"], (f"<{label} {n}>" for n in itertools.count(2)))
    return next(name for name in names if texts.setdefault(name, text) == text)


def _included(origin: Origin, texts: dict[str, str]) -> str:
    """Its files must be as they were, or one name would stand for two texts."""
    for path, text in origin.texts.items():
        if not is_in_memory(path):
            now = Source(path, read_text_file(Path(path))).text if Path(path).exists() else text
            if not now == text == texts.setdefault(path, text):
                message = "this file has changed since the scene was loaded"
                raise InputError(message, Span(path), "load the scene again")
    if origin.document is None:
        return origin.path
    return of_document(origin.document, origin.path[1:-1], texts).path
