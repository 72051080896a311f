"""Reading a user's file as text."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from rsacheck.errors import InputError, Place, Span, did_you_mean
from rsacheck.limits import limits, past_limit
from rsacheck.syntax.source import Scalar, Source

_LFS_POINTER = re.compile(
    rb"version https://git-lfs\.github\.com/spec/v1\r?\n(?:(?:ext-.*\n)*oid sha256:(\w+))?"
)
_LFS_POINTER_BYTES = 1024

_asked_for: ContextVar[list[Path] | None] = ContextVar("asked_for", default=None)


@contextmanager
def files_asked_for() -> Iterator[list[Path]]:
    """Collects the path of each file that is read meanwhile, or that fails to be."""
    paths: list[Path] = []
    token = _asked_for.set(paths)
    try:
        yield paths
    finally:
        _asked_for.reset(token)
        if (outer := _asked_for.get()) is not None:
            outer += paths


def lfs_digest(path: Path) -> str | None:
    """If the file is a Git LFS pointer, the SHA-256 of the content that it stands for."""
    with suppress(OSError), path.open("rb") as file:
        if pointer := _LFS_POINTER.match(file.read(_LFS_POINTER_BYTES)):
            return (pointer[1] or b"").decode()
    return None


def read_text_file(path: Path, named_at: Place | None = None) -> str:
    place = named_at or Span(str(path))
    if (paths := _asked_for.get()) is not None:
        paths.append(path)
    try:
        if not path.exists():
            siblings = os.listdir(path.parent) if path.parent.is_dir() else []
            raise InputError(
                f"{path} does not exist", place, did_you_mean(path.name, siblings, 0.8)
            )
        if not path.is_file():  # a pipe or a device may never end
            raise InputError(f"{path} is not a regular file", place)
        if path.stat().st_size > limits.file_bytes:
            raise past_limit(f"the size of {path}", "file_bytes", place)
        if lfs_digest(path) is not None:  # it would pass for a small table or corpus
            hint = "fetch its content with git lfs pull"
            raise InputError(f"{path} is only a Git LFS pointer", place, hint)
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        hint = "it may be UTF-16 or a Windows code page: save it as UTF-8"
        raise InputError("this file is not UTF-8 text", Span(str(path), line), hint) from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{path} cannot be read: {reason}", place) from None


_reader = ContextVar("reader", default=read_text_file)


@contextmanager
def reading_from(texts: dict[str, str], key: Callable[[str], str] = str) -> Iterator[None]:
    """`texts` stand in for files, by the keys of their paths. Any other is read, and added."""

    def read(path: Path, named_at: Place | None = None) -> str:
        name = str(path) if "\0" in str(path) else key(str(path))
        if name not in texts:  # as a `Source` holds it, so that offsets into the two agree
            texts[name] = Source(name, read_text_file(path, named_at)).text
        return texts[name]

    token = _reader.set(read)
    try:
        yield
    finally:
        _reader.reset(token)


def read_source(path: Path, named_at: Place | None = None) -> Source:
    return Source(str(path), _reader.get()(path, named_at))


def path_named(scalar: Scalar, text: str | None = None) -> Path:
    """Paths are relative to the file that holds them. The text may be a part of the scalar's."""
    path = Path(scalar.source.name).parent / (text or scalar.text).strip()
    # Tidy `a/../b` for messages, unless a symbolic link makes that another file.
    tidy = Path(os.path.normpath(path))
    return tidy if "\0" in scalar.text or os.path.realpath(tidy) == os.path.realpath(path) else path
