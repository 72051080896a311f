"""Reading a user's file as text."""

from __future__ import annotations

import os
from contextvars import ContextVar
from pathlib import Path

from rsacheck.errors import InputError, Place, Span, did_you_mean
from rsacheck.limits import limits, past_limit
from rsacheck.syntax.source import Scalar, Source


def read_text_file(path: Path, named_at: Place | None = None) -> str:
    place = named_at or Span(str(path))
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
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        hint = "it may be UTF-16 or a Windows code page: save it as UTF-8"
        raise InputError("this file is not UTF-8 text", Span(str(path), line), hint) from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{path} cannot be read: {reason}", place) from None


# Set this to read changed copies of files without writing them anywhere.
text_reader = ContextVar("text_reader", default=read_text_file)


def read_source(path: Path, named_at: Place | None = None) -> Source:
    return Source(str(path), text_reader.get()(path, named_at))


def path_named(scalar: Scalar) -> Path:
    """Paths are relative to the file that holds them."""
    path = Path(scalar.source.name).parent / scalar.text.strip()
    # Tidy `a/../b` for messages, unless a symbolic link makes that another file.
    tidy = Path(os.path.normpath(path))
    return tidy if "\0" in scalar.text or os.path.realpath(tidy) == os.path.realpath(path) else path
