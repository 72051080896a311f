"""A git revision laid out in a scratch folder. The checkout and its index are untouched."""

from __future__ import annotations

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from pathlib import Path

from rsacheck.errors import InputError


def _git(*arguments: str, folder: Path | None = None, index: Path | None = None) -> str:
    environment = {**os.environ, **({"GIT_INDEX_FILE": str(index)} if index else {})}
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, env=environment, capture_output=True)
    except OSError as error:
        raise InputError(f"git cannot be run: {error.strerror}", hint="install git") from None
    if done.returncode:
        raise InputError(f"git: {os.fsdecode(done.stderr).strip()}")
    return os.fsdecode(done.stdout)


def repository() -> Path:
    return Path(_git("rev-parse", "--show-toplevel").rstrip("\n")).resolve()


def unignored_files() -> list[str]:
    """Under the working folder, tracked or not."""
    return _git("ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")[:-1]


def files_at(revision: str) -> list[str]:
    """Under the working folder."""
    return _git("ls-tree", "-r", "-z", "--name-only", _commit(revision)).split("\0")[:-1]


def _commit(revision: str) -> str:
    try:
        return _git("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}").strip()
    except InputError:
        hint = "check its spelling; in a shallow clone, fetch it first"
        raise InputError(f'git does not know the revision "{revision}"', hint=hint) from None


@contextmanager
def at_revision(revision: str) -> Iterator[None]:
    """Work in that revision's counterpart of the working folder.

    What git does not hold (ignored files, submodules, and all outside the repository) is linked in
    as it is now, so that a scene still finds its corpus.
    """
    root, here = repository(), Path.cwd().resolve()
    commit = _commit(revision)
    with tempfile.TemporaryDirectory() as scratch:
        mirror, index = Path(scratch, "files"), Path(scratch, "index")
        copy = mirror / root.relative_to(root.anchor)
        copy.mkdir(parents=True)
        off = "core.sparseCheckout=false", "core.splitIndex=false", f"core.hooksPath={os.devnull}"
        settings = [part for setting in off for part in ("-c", setting)]
        _git(*settings, "read-tree", commit, folder=root, index=index)
        _git(*settings, "checkout-index", "--all", f"--prefix={copy}/", folder=root, index=index)
        for path in _not_in_git(root):
            link = mirror / path.relative_to(path.anchor)
            with suppress(OSError):
                link.rmdir()  # a submodule is checked out as an empty folder
            with suppress(OSError):
                if link.parent.resolve().is_relative_to(mirror.resolve()):
                    link.symlink_to(path)
        counterpart = copy / here.relative_to(root)
        if not counterpart.resolve().is_relative_to(mirror.resolve()):
            raise InputError("the working folder is not held by git", hint=f"run this in {root}")
        try:
            counterpart.mkdir(parents=True, exist_ok=True)
        except OSError:
            message = f"the working folder was not a folder in {revision}"
            raise InputError(message, hint=f"run this in {root}") from None
        with chdir(counterpart):
            yield


def _not_in_git(root: Path) -> Iterator[Path]:
    options = "--others", "--ignored", "--exclude-standard", "--directory"
    yield from (
        root / name for name in _git("ls-files", "-z", *options, folder=root).split("\0")[:-1]
    )
    for entry in _git("ls-files", "-z", "--stage", folder=root).split("\0"):
        if entry.startswith("160000 "):
            yield root / entry.partition("\t")[2]
    for inner in (root, *root.parents[:-1]) if root != root.parent else ():
        with suppress(OSError):
            yield from (sibling for sibling in inner.parent.iterdir() if sibling != inner)
