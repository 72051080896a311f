"""Which neural model is meant, and how it is to read a text."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from rsacheck.errors import InputError

MARGIN_BITS = 0.001  # of each token: some ten times what float32 varies between batches


@dataclass(frozen=True)
class Checkpoint:
    """Weights on a device. `name` is as the user wrote it; `folder` is absolute, if it is one."""

    name: str
    folder: str | None = None
    revision: str | None = None
    device: str = "cpu"


def find_checkpoint(name: str, path: Path, revision: str | None, device: str | None) -> Checkpoint:
    """The folder at `path`, if there is one or the name can be nothing else; or a hub's model."""
    if name.startswith("~"):
        path = Path(os.path.expanduser(name))
    is_folder = os.path.isdir(path) or name.startswith((".", "/", "~")) or name.count("/") > 1
    if is_folder and revision:
        raise InputError(f"{name} is a folder, and only a model on the hub has revisions")
    folder = os.path.abspath(path) if is_folder else None
    return Checkpoint(name, folder, revision or None, device or "cpu")


@dataclass(frozen=True)
class Provenance:
    """What a reader needs in order to repeat a measurement."""

    model: str
    revision: str  # the hub's commit, or a digest of a folder's files
    device: str
    bos: bool
    word_boundary: bool
    dtype: str = "float32"

    def __str__(self) -> str:
        revision = self.revision[: self.revision.find(":") + 13]
        switches = f"bos: {self.bos}, word_boundary: {self.word_boundary}".lower()
        return f"{self.model} at {revision} ({self.dtype}, {self.device}, {switches})"
