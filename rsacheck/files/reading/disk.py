"""Every question that reading puts to the disk, so that a copy can answer in another process."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

from rsacheck.base.errors import InputError

_Answer = TypeVar("_Answer")
_Disk: TypeAlias = Callable[[Callable[[Path], Any], Path], Any]


def _real_disk(question: Callable[[Path], Any], path: Path) -> Any:
    try:
        return question(path)
    except InputError as error:
        return error.with_traceback(None)


_disk: ContextVar[_Disk] = ContextVar("disk", default=_real_disk)


def ask(question: Callable[[Path], _Answer], path: Path) -> _Answer:
    """A question is known by its function's name, and may raise `InputError`."""
    answer = _disk.get()(question, path)
    if isinstance(answer, InputError):
        # A new one, since an error gathers places on its way out.
        raise type(answer)(answer.message, hint=answer.hint)
    return cast(_Answer, answer)


def real_path(path: str | Path) -> str:
    return ask(os.path.realpath, Path(path))


@contextmanager
def _answered_by(disk: _Disk) -> Iterator[None]:
    token = _disk.set(disk)
    try:
        yield
    finally:
        _disk.reset(token)


@dataclass(frozen=True)
class DiskCopy:
    """What the disk said during one reading. No two readings are equal, so no cache goes stale."""

    reading: bytes = field(default_factory=lambda: os.urandom(16))
    answers: dict[tuple[str, str], object] = field(default_factory=dict, compare=False, repr=False)

    @contextmanager
    def recording(self) -> Iterator[None]:
        outer = _disk.get()

        def answer(question: Callable[[Path], Any], path: Path) -> object:
            if (key := (question.__name__, str(path))) not in self.answers:
                self.answers[key] = outer(question, path)
            return self.answers[key]

        with _answered_by(answer):
            yield

    @contextmanager
    def in_place_of_disk(self) -> Iterator[None]:
        """The real disk is never asked, as a worker's may hold other files by the same names."""

        def answer(question: Callable[[Path], Any], path: Path) -> object:
            if (key := (question.__name__, str(path))) not in self.answers:
                return InputError(f"{path} was not read when the run began")
            return self.answers[key]

        with _answered_by(answer):
            yield
