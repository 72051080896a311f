"""What git holds. Nothing here changes the checkout or its index."""

from __future__ import annotations

import os
import subprocess
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from rsacheck.base.errors import InputError

# Git sets these for a hook, where they hold only in the folder that the hook starts in.
_LOCATION = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX")
# For a scratch copy: every file, no hook, and no download of what Git LFS keeps.
_WHOLE_AND_QUIET = (
    *("core.sparseCheckout=false", "index.sparse=false", "core.splitIndex=false"),
    *("core.fsmonitor=", f"core.hooksPath={os.devnull}", "submodule.recurse=false"),
    *("filter.lfs.smudge=", "filter.lfs.process=", "filter.lfs.required=false"),
)
_SUBMODULE = "160000"


def _git(
    *arguments: str, location: Mapping[str, str], folder: Path | None = None, given: str = ""
) -> str:
    inherited = {name: value for name, value in os.environ.items() if name not in _LOCATION}
    try:
        done = subprocess.run(
            ["git", *arguments],
            cwd=folder,
            env={**inherited, **location},
            input=os.fsencode(given),
            capture_output=True,
        )
    except OSError as error:
        raise InputError(f"git cannot be run: {error.strerror}", hint="install git") from None
    if done.returncode:
        raise InputError(f"git: {os.fsdecode(done.stderr).strip()}")
    return os.fsdecode(done.stdout)


@dataclass(frozen=True)
class GitEntry:
    """A file that git holds. Its name is from the repository's root."""

    name: str
    mode: str
    object_id: str

    @property
    def is_submodule(self) -> bool:
        return self.mode == _SUBMODULE


@dataclass(frozen=True)
class Repository:
    root: Path
    git_folder: Path

    @staticmethod
    def around(folder: Path, location: Mapping[str, str] | None = None) -> Repository:
        root, git_folder = (
            Path(_git("rev-parse", option, location=location or {}, folder=folder)[:-1]).resolve()
            for option in ("--show-toplevel", "--absolute-git-dir")
        )
        return Repository(root, git_folder)

    @staticmethod
    def here() -> Repository:
        """The working folder's repository. A lone GIT_DIR makes any folder a root, so is last."""
        named = {name: os.environ[name] for name in _LOCATION[:2] if name in os.environ}
        attempts = [named, {}] if "GIT_WORK_TREE" in named else [{}, named]
        try:
            return Repository.around(Path.cwd(), attempts[0])
        except InputError:
            return Repository.around(Path.cwd(), attempts[1])

    def _run(self, *arguments: str) -> str:
        location = {"GIT_DIR": str(self.git_folder), "GIT_WORK_TREE": str(self.root)}
        return _git(*arguments, location=location, folder=self.root)

    def _listed(self, command: str, *arguments: str) -> list[str]:
        return self._run(command, "-z", *arguments).split("\0")[:-1]

    def commit(self, revision: str) -> str:
        try:
            name = f"{revision}^{{commit}}"
            return self._run("rev-parse", "--verify", "--end-of-options", name).strip()
        except InputError:
            hint = "check its spelling; in a shallow clone, fetch it first"
            raise InputError(f'git does not know the revision "{revision}"', hint=hint) from None

    def entries_at(self, commit: str) -> list[GitEntry]:
        rows = (line.split("\t", 1) for line in self._listed("ls-tree", "-r", commit))
        return [GitEntry(name, *fields.split()[::2]) for fields, name in rows]

    def left_out(self) -> list[GitEntry]:
        """What a sparse checkout keeps in the index, and not on disk."""
        rows = (line.split("\t", 1) for line in self._listed("ls-files", "-t", "--stage"))
        return [
            GitEntry(name, *fields.split()[1:3])
            for fields, name in rows
            if fields.startswith("S") and not os.path.lexists(self.root / name)
        ]

    def unignored(self) -> list[str]:
        """The files that git does not ignore, whether or not they are tracked."""
        names = self._listed("ls-files", "--cached", "--others", "--exclude-standard")
        return list(dict.fromkeys(names))

    def ignored(self) -> list[str]:
        """The untracked paths that git ignores. A folder stands for all that is in it."""
        return self._listed(
            "ls-files", "--others", "--ignored", "--exclude-standard", "--directory"
        )

    def copy(self, entries: Iterable[GitEntry], folder: Path) -> None:
        """Check the entries out into a folder of their own."""
        settings = [part for setting in _WHOLE_AND_QUIET for part in ("-c", setting)]
        listing = "".join(f"{each.mode} {each.object_id}\t{each.name}\0" for each in entries)
        with tempfile.TemporaryDirectory() as scratch:
            location = {
                "GIT_DIR": str(self.git_folder),
                "GIT_WORK_TREE": str(folder),
                "GIT_INDEX_FILE": os.path.join(scratch, "index"),
            }
            for command, given in (
                ("update-index -z --index-info", listing),
                ("checkout-index -a", ""),
            ):
                _git(*settings, *command.split(), location=location, folder=folder, given=given)
