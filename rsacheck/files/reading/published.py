"""The published models that come with rsacheck."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from pathlib import Path

import yaml

from rsacheck.base.errors import InputError, did_you_mean
from rsacheck.files.reading.findings import is_findings, read_findings_file
from rsacheck.language.syntax.source import Source
from rsacheck.language.syntax.yaml_nodes import read_yaml

_CITATION = re.compile(r"((?:[A-Z]\w+(?:-\w+)*(?:, | and ))*[A-Z]\w+(?:-\w+)*)(?:'s)? (\(\d{4}\))")


@dataclass(frozen=True)
class Published(os.PathLike[str]):
    """A published model's findings file. It can be given in place of the file's path."""

    path: Path
    papers: str
    description: str
    needs_lm: bool

    def __fspath__(self) -> str:
        return str(self.path)


def _root() -> Path:
    """The folder of the published models: inside the package in a wheel, beside it in a clone."""
    package = Path(__file__).parents[2]
    return package / "published" if (package / "published").is_dir() else package.parent


def library() -> dict[str, Published]:
    """The published models, by name."""
    paths = sorted((_root() / "findings").rglob("*.yaml"), key=lambda path: path.stem)
    return {path.stem: _entry(path) for path in paths}


def _entry(path: Path) -> Published:
    keys = yaml.load(path.read_bytes(), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    source, description = (" ".join(keys[key].split()) for key in ("source", "description"))
    papers = "; ".join(map(" ".join, _CITATION.findall(source))) or re.split("[.;] ", source)[0]
    return Published(path, papers.rstrip("."), description, keys.get("optional") == "true")


def files_of(name: str) -> dict[Path, bytes]:
    """A model's findings file, and then all that it reads, by their paths in a project."""
    models = library()
    if name not in models:
        hint = did_you_mean(Path(name).stem, models) or "rsacheck library lists them"
        raise InputError(f'the library has no model called "{name}"', hint=hint)
    paths = [models[name].path]
    for path in paths:  # a findings file that it extends will be verified too
        text = path.read_text(encoding="utf-8")
        if path.suffix == ".yaml" and is_findings(root := read_yaml(Source(str(path), text))):
            inputs = (
                Path(os.path.normpath(each)) for each in read_findings_file(path, root).inputs
            )
            paths += [each for each in dict.fromkeys(inputs) if each not in paths]
    return {path.relative_to(_root()): path.read_bytes() for path in paths}
