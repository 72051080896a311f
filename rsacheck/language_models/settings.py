"""Which neural model is meant, and how it is to read a text."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from rsacheck.base.errors import InputError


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
class Reading:
    """How a text is put to a model."""

    bos: bool | str = True  # or the name of the token to put first
    word_boundary: bool = False
    is_verbatim: bool = False
    stride: int | None = None
    is_chat: bool = False  # the context is a user's message, and the text starts the reply


@dataclass(frozen=True)
class Provenance:
    """What a reader needs in order to repeat a measurement."""

    model: str
    revision: str  # the hub's commit, or a digest of a folder's files
    device: str
    bos: bool
    word_boundary: bool
    first_token: str | None
    stride: int | None
    join: str
    margin: float  # in bits, of each token
    chat: bool = False
    dtype: str = "float32"

    def __str__(self) -> str:
        revision = self.revision[:19] if ":" in self.revision else self.revision
        parts = [self.dtype, self.device, f"bos: {self.first_token or 'false'}"]
        parts += [f"word_boundary: {self.word_boundary}".lower()]
        parts += [f"stride: {self.stride}"] if self.stride else []
        parts += ["join: verbatim"] * (self.join == "verbatim") + ["chat: true"] * self.chat
        return f"{self.model} at {revision} ({', '.join(parts)}, ±{self.margin:g} bits a token)"
