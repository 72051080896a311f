"""Reading a user's file as text."""

from __future__ import annotations

import glob
import io
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from rsacheck.base.errors import InputError, Located, Span, did_you_mean
from rsacheck.files.reading.disk import ask, real_path
from rsacheck.language.syntax.source import Scalar, Source
from rsacheck.limits import limits, past_limit

_LFS_POINTER = re.compile(
    rb"version https://git-lfs\.github\.com/spec/v1\r?\n(?:(?:ext-.*\n)*oid sha256:(\w+))?"
)
_LFS_POINTER_BYTES = 1024
UTF_8 = "UTF-8"
# Two special encodings: one reads a character for each byte, and one lists a pattern's matches.
BYTES, _PATTERN = "<bytes>", "<pattern>"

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


class Content(str):
    """A file's text, which remembers how it was read."""

    encoding = UTF_8


class PythonTable(Content):
    """A table from Python, in place of a file. Its text is only a digest of its cells."""

    names: list[str]
    columns: list[list[Any]]  # of `structures.Parsed`
    labels: Sequence[object]  # of its rows

    def spans(self, file: str) -> Callable[[int, int], Span]:
        return lambda number, column: Span(
            file,
            number,
            column + 1,
            label=f'index {self.labels[number - 1]!r}, column "{self.names[column]}"',
        )


def read_file(path: Path, named_at: Located | None = None, encoding: str = UTF_8) -> Content:
    if "\0" not in str(path):
        real_path(path)  # so that a copy of the disk can tell which paths name one file
    if encoding == _PATTERN:
        found = Content("\0".join(ask(_matches, path)))
    else:
        found = Content(_text_of(path, named_at, encoding))
    found.encoding = encoding
    return found


def _matches(pattern: Path) -> list[str]:
    """The sorted matches, relative to the last folder with no `*`, without Excel's lock files."""
    folder = _folder_of(pattern)
    rest = glob.escape(str(pattern.relative_to(folder))).replace("[*]", "*")
    names = glob.glob(rest, root_dir=folder, recursive=True) if "\0" not in str(pattern) else []
    return sorted(n for n in names if (folder / n).is_file() and not Path(n).name.startswith("~$"))


def _folder_of(pattern: Path) -> Path:
    return next(each for each in pattern.parents if "*" not in str(each) or each.is_dir())


def _bytes_of(path: Path) -> bytes:
    try:
        if not (is_file := path.is_file()) and not path.exists():
            siblings = os.listdir(path.parent) if path.parent.is_dir() else []
            raise InputError(f"{path} does not exist", hint=did_you_mean(path.name, siblings, 0.8))
        if not is_file:  # a pipe or a device may never end
            raise InputError(f"{path} is not a regular file")
        if path.stat().st_size > limits.file_bytes:
            raise past_limit(f"the size of {path}", "file_bytes")
        content = path.read_bytes()
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{path} cannot be read: {reason}") from None
    if _LFS_POINTER.match(content):  # it would pass for a small table or corpus
        hint = "fetch its content with git lfs pull"
        raise InputError(f"{path} is only a Git LFS pointer", hint=hint)
    return content


def _text_of(path: Path, named_at: Located | None, encoding: str) -> str:
    place = named_at or Span(str(path))
    if (paths := _asked_for.get()) is not None:
        paths.append(path)
    try:
        content = ask(_bytes_of, path)
        if encoding == BYTES:
            return content.decode("latin-1")
        return io.TextIOWrapper(io.BytesIO(content), encoding).read().removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        likely = "utf-16" if error.object[:2] in (b"\xff\xfe", b"\xfe\xff") else "cp1252"
        hint = (
            "it may be UTF-16 or a Windows code page: save it as UTF-8; a table may instead name "
            f"its own, as in encoding: {likely}"
        )
        raise InputError(f"this file is not {encoding} text", Span(str(path), line), hint) from None
    except ValueError as error:
        raise InputError(f"{path} cannot be read: {error}", place) from None
    except InputError as error:
        raise error.at(place) from None


_reader = ContextVar("reader", default=read_file)


@contextmanager
def reading_from(texts: dict[str, str], key: Callable[[str], str] = str) -> Iterator[None]:
    """`texts` stand in for files, by the keys of their paths. Any other is read, and added."""

    def read(path: Path, named_at: Located | None = None, encoding: str = UTF_8) -> Content:
        name = str(path) if "\0" in str(path) else key(str(path))
        if name not in texts:
            texts[name] = in_normal_form(read_file(path, named_at, encoding))
        text = texts[name]
        if not isinstance(text, Content):
            return Content(text)
        return (
            text
            if text.encoding == encoding or isinstance(text, PythonTable)
            else read_file(path, named_at, encoding)
        )

    token = _reader.set(read)
    try:
        yield
    finally:
        _reader.reset(token)


def in_normal_form(content: Content) -> Content:
    """The text as a `Source` would hold it, so that offsets into the two agree."""
    found = Content(content if content.encoding == _PATTERN else Source("", content).text)
    found.encoding = content.encoding
    return found


def read_content(path: Path, named_at: Located | None = None, encoding: str = UTF_8) -> Content:
    return _reader.get()(path, named_at, encoding)


def read_source(path: Path, named_at: Located | None = None) -> Source:
    return Source(str(path), str(read_content(path, named_at)))


def paths_matching(name: Scalar) -> list[Path]:
    """The path that the scalar names, or all the paths that match it if it has a `*`."""
    path = path_named(name)
    if "*" not in name.text:
        return [path]
    if not (found := read_content(path, name, _PATTERN)):
        raise InputError(f"no file matches {path}", name)
    folder = ask(_folder_of, path)
    return [folder / each for each in found.split("\0")]


def path_named(scalar: Scalar, text: str | None = None) -> Path:
    """The path that the scalar, or `text` within it, names, relative to the scalar's own file."""
    path = Path(scalar.source.name).parent / (text or scalar.text).strip()
    # Tidy `a/../b` for messages, unless a symbolic link makes that another file.
    tidy = Path(os.path.normpath(path))
    return tidy if "\0" in scalar.text or real_path(tidy) == real_path(path) else path
