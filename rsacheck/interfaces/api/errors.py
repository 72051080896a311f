"""Errors as they leave the package: with the place in the user's text, and none of our frames."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from rsacheck.base.errors import InputError, LimitReached, Undecided
from rsacheck.base.running.stack import with_room
from rsacheck.provers.results import ReportedError

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def public(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    @wraps(function)
    def call(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> _Result:
        try:
            return with_room(function, *arguments, **keywords)
        except (InputError, Undecided, LimitReached) as error:
            _shorten(error)
            raise error.with_traceback(None) from None

    return call


def _shorten(error: Exception) -> None:
    from click import unstyle

    from rsacheck.output.text import excerpt_lines, one_line

    span = ReportedError.of(error).span if isinstance(error, InputError) else None
    error.__notes__ = [*map(unstyle, excerpt_lines(span))]
    lines = [f"{type(error).__name__}: {one_line(str(error))}", *error.__notes__]
    error._render_traceback_ = lines.copy  # type: ignore[attr-defined]  # IPython asks for it
