"""The checks on a caller's arguments, which the command line gets from its parser."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

from rsacheck.base.errors import InputError
from rsacheck.provers.proving.ladder import Ladder


def whole_number(name: str, value: Any, least: int = 1, most: float = math.inf) -> int | None:
    if value is None:
        return None
    if not hasattr(value, "__index__") or not least <= value <= most:
        upper = "or more" if most == math.inf else f"to {most:,}"
        raise InputError(f"{name} must be a whole number, {least} {upper}, not {value!r}")
    return int(value)


def seconds(value: Any) -> float | None:
    if value is not None and not (isinstance(value, Real) and float(value) > 0):
        raise InputError(f"timeout must be a positive number of seconds, not {value!r}")
    return None if value is None else float(value)


def text(name: str, value: object, example: str) -> str:
    if not isinstance(value, str):
        raise InputError(f'{name} must be text, such as "{example}", not {value!r}')
    return value


def texts(name: str, value: object, example: str) -> list[str]:
    """Takes one text, several or None, and returns them as a list."""
    is_several = isinstance(value, Iterable) and not isinstance(value, str)
    items = value if is_several else () if value is None else (value,)
    return [text(name, each, example) for each in items]  # type: ignore[attr-defined]


def refuse_clashes(ladder: Ladder, options: Mapping[str, object]) -> None:
    """Refuses a keyword that names both an option and a parameter, since it sets only one."""
    parameters = {name for scene in ladder.scenes.values() for name in scene.spec.settable}
    for name, value in options.items():
        if name in parameters and value is not None:
            hint = (
                f'to set the parameter, write with_={{"{name}": …}}; for the option, add with_={{}}'
            )
            raise InputError(f"{name} is both an option and a parameter of the scene", hint=hint)
