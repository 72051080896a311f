"""The one way that a command writes files: whole, or not at all."""

from __future__ import annotations

import errno
import os
import shutil
from collections.abc import Container, Iterable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from rsacheck.base.errors import InputError


def write_files(contents: Mapping[Path, bytes], replace: bool) -> None:
    """No file takes its place until all are on the disk. A failure leaves nothing new behind."""
    path = None
    try:
        with ExitStack() as undo:
            drafts = {}
            for path, content in contents.items():
                _make_folder(path.parent, undo)
                if not replace:
                    _reserve_name(path, undo)
                if path.exists() and not path.is_file():  # a pipe or a device holds nothing to lose
                    path.write_bytes(content)
                else:
                    drafts[path] = _draft(Path(os.path.realpath(path)), content, undo)
            for path, draft in drafts.items():
                draft.replace(os.path.realpath(path))  # a symbolic link stays one
            undo.pop_all()
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}") from None


def check_outputs(
    outputs: Iterable[Path], inputs: Iterable[Path], replaceable: Container[Path | None]
) -> None:
    """Refuses before the work what `write_files` would after it, and an output that is an input."""
    taken = [*inputs]
    for path in outputs:
        if any(_is_same_file(path, other) for other in taken):
            message = f"{path} is already read or written by this command"
            raise InputError(message, hint="choose another name")
        if os.path.lexists(path) and path not in replaceable:
            raise _already_exists(path)
        taken.append(path)
        try:
            with ExitStack() as undo:
                _make_folder(path.parent, undo)
                if path.is_dir():
                    raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
                if path.is_file() or not path.exists():
                    _draft(Path(os.path.realpath(path)), b"", undo)
        except OSError as error:
            raise InputError(f"{path} cannot be written: {error.strerror}") from None


def _is_same_file(one: Path, other: Path) -> bool:
    with suppress(OSError):  # this sees through a file system that ignores case
        return one.samefile(other)
    return os.path.realpath(one) == os.path.realpath(other)


def _already_exists(path: Path) -> InputError:
    return InputError(f"{path} already exists", hint="choose another name, or add --force")


def _remove(path: Path) -> None:
    with suppress(OSError):
        (path.rmdir if path.is_dir() else path.unlink)()


def _make_folder(folder: Path, undo: ExitStack) -> None:
    for each in reversed([folder, *folder.parents]):
        if not each.exists():
            each.mkdir(exist_ok=True)
            undo.callback(_remove, each)


def _reserve_name(path: Path, undo: ExitStack) -> None:
    try:
        path.touch(exist_ok=False)
    except FileExistsError:
        raise _already_exists(path) from None
    undo.callback(_remove, path)


def _draft(target: Path, content: bytes, undo: ExitStack) -> Path:
    """Writes a draft beside the target, since a rename is atomic only within a file system."""
    if target.is_symlink():  # even so, after all links were followed
        raise OSError(errno.ELOOP, os.strerror(errno.ELOOP))
    if target.exists() and not os.access(target, os.W_OK):  # a rename would not ask
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    draft = target.with_name(f".rsacheck-{os.urandom(8).hex()}")
    undo.callback(_remove, draft)
    with draft.open("xb") as file:
        if target.exists():
            shutil.copymode(target, draft)
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    return draft
