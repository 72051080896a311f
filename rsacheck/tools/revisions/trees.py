"""The files on each side of a comparison: a revision in a scratch folder, and the working tree."""

from __future__ import annotations

import hashlib
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import chdir, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from rsacheck.base.errors import InputError
from rsacheck.files.reading.files import lfs_digest
from rsacheck.provers.checking.discovery import is_yaml
from rsacheck.tools.revisions.git import GitEntry, Repository


@dataclass
class OldTree:
    """A revision's files. Its methods take paths from the revision's own working folder."""

    copy: Path
    names: list[str] = field(default_factory=list)  # under the working folder
    submodules: list[Path] = field(default_factory=list)
    missing_submodules: list[str] = field(default_factory=list)  # this clone lacks their commits
    _held: dict[Path, bool] = field(default_factory=dict)

    def holds(self, path: Path) -> bool:
        """Whether this is the content that git recorded, and not a stand-in or nothing."""
        if path not in self._held:
            self._held[path] = "\0" not in str(path) and self._holds(Path(os.path.realpath(path)))
        return self._held[path]

    def _holds(self, real: Path) -> bool:
        if not real.is_relative_to(self.copy) or any(map(real.is_relative_to, self.submodules)):
            return False
        if os.path.isdir(real):  # a neural model
            return all(self.holds(each) for each in real.iterdir() if not each.is_dir())
        return os.path.isfile(real) and lfs_digest(real) is None


@contextmanager
def at_revision(repository: Repository, commit: str) -> Iterator[OldTree]:
    """Work in that revision's counterpart of the working folder.

    What git does not hold is linked in as it is now, so that the old findings can still be read.
    """
    entries, here = repository.entries_at(commit), Path.cwd().resolve()
    with _scratch_copy(repository) as copy:
        tree = OldTree(copy, _under(here, repository, (each.name for each in entries)))
        repository.copy(entries, copy)
        for entry in entries:
            now, then = repository.root / entry.name, copy / entry.name
            if entry.is_submodule:
                tree.submodules.append(then)
                if not _copy_submodule(now, entry, then):
                    tree.missing_submodules.append(os.path.relpath(now, here))
                    then.rmdir()
                    _link(then, now, copy)
            elif _stands_in_for_pointer(now, then):
                then.unlink()
                _link(then, now, copy)
        for name in repository.ignored():
            _link(copy / name, repository.root / name, copy)
        with chdir(_counterpart(here, repository, copy)):
            yield tree


@contextmanager
def in_working_tree(repository: Repository) -> Iterator[list[str]]:
    """Yields the names under the working folder that git does not ignore.

    What a sparse checkout leaves out is not deleted, so it is filled in from the index.
    """
    here, names, left_out = Path.cwd().resolve(), repository.unignored(), repository.left_out()
    if not left_out:
        yield _under(here, repository, names)
        return
    with _scratch_copy(repository) as copy:
        repository.copy(left_out, copy)
        for name in [*names, *repository.ignored()]:
            path = repository.root / name
            if os.path.lexists(path):
                _link(copy / name, path.readlink() if path.is_symlink() else path, copy)
        with chdir(_counterpart(here, repository, copy)):
            yield _under(here, repository, names)


def _under(here: Path, repository: Repository, names: Iterable[str]) -> list[str]:
    prefix = "".join(f"{part}/" for part in here.relative_to(repository.root).parts)
    return [name.removeprefix(prefix) for name in names if name.startswith(prefix)]


@contextmanager
def _scratch_copy(repository: Repository) -> Iterator[Path]:
    """An empty folder with the repository's neighbours, so that `../corpus` leads where it did."""
    root = repository.root
    if not Path.cwd().resolve().is_relative_to(root):
        raise InputError("the working folder is not held by git", hint=f"run this in {root}")
    with tempfile.TemporaryDirectory(prefix="rsacheck-") as name:
        scratch = Path(name).resolve()
        copy = scratch / root.relative_to(root.anchor)
        copy.mkdir(parents=True, exist_ok=True)
        for folder in root.parents:
            with suppress(OSError):
                for neighbour in folder.iterdir():
                    _link(scratch / neighbour.relative_to(root.anchor), neighbour, scratch)
        yield copy


def _link(link: Path, target: Path, within: Path) -> None:
    """Makes a link, unless its place is taken or lies outside `within` through another link."""
    with suppress(OSError):
        if Path(os.path.realpath(link.parent)).is_relative_to(within):
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(target)


def _counterpart(here: Path, repository: Repository, copy: Path) -> Path:
    counterpart, hint = copy / here.relative_to(repository.root), f"run this in {repository.root}"
    if not Path(os.path.realpath(counterpart)).is_relative_to(copy):
        raise InputError("the working folder is not held by git", hint=hint)
    try:
        counterpart.mkdir(parents=True, exist_ok=True)
    except OSError:
        raise InputError("the working folder was not a folder at the revision", hint=hint) from None
    return counterpart


def _copy_submodule(checkout: Path, entry: GitEntry, folder: Path) -> bool:
    """Copies a submodule's old commit, if it is here, to list its findings. They stay unseen."""
    try:
        submodule = Repository.around(checkout)
        entries = submodule.entries_at(entry.object_id)
    except InputError:
        return False
    submodule.copy(entries, folder)
    return True


def _stands_in_for_pointer(file: Path, old: Path) -> bool:
    """Whether the file can stand in for an old Git LFS pointer. YAML must match its digest."""
    if old.is_symlink() or (digest := lfs_digest(old)) is None or not os.path.isfile(file):
        return False
    if not is_yaml(old.name):
        return True
    with suppress(OSError), file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest() == digest
    return False
