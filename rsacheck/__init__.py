"""rsacheck: a model checker for Rational Speech Act models and word surprisal."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rsacheck.errors import InputError, LimitReached, Undecided

if TYPE_CHECKING:
    from rsacheck.api import Scene, load_scene, verify
    from rsacheck.results import Report

__all__ = ["InputError", "LimitReached", "Report", "Scene", "Undecided", "load_scene", "verify"]
__version__ = "0.1.0"


def __getattr__(name: str) -> object:
    # Imported on first use, so that `--help` and the pytest plugin start quickly.
    if name in __all__:
        from rsacheck import api

        return getattr(api, name)
    raise AttributeError(f"module 'rsacheck' has no attribute {name!r}")
