"""rsacheck: a model checker for Rational Speech Act models and word surprisal."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rsacheck.base.errors import InputError, LimitReached, Undecided

if TYPE_CHECKING:
    from rsacheck.files.reading.published import library
    from rsacheck.interfaces.api.findings import Exploration, Report, explore, verify
    from rsacheck.interfaces.api.fits import Fit, Fitting, fit
    from rsacheck.interfaces.api.pictures import Picture
    from rsacheck.interfaces.api.regions import Region, region
    from rsacheck.interfaces.api.scenes import Scene, load_scene

__all__ = [
    "Exploration",
    "Fit",
    "Fitting",
    "InputError",
    "LimitReached",
    "Picture",
    "Region",
    "Report",
    "Scene",
    "Undecided",
    "explore",
    "fit",
    "library",
    "load_scene",
    "region",
    "verify",
]
__version__ = "0.2.0"

_MODULES = {
    **dict.fromkeys(("Exploration", "Report", "explore", "verify"), "interfaces.api.findings"),
    **dict.fromkeys(("Fit", "Fitting", "fit"), "interfaces.api.fits"),
    **dict.fromkeys(("Region", "region"), "interfaces.api.regions"),
    **dict.fromkeys(("Scene", "load_scene"), "interfaces.api.scenes"),
    "Picture": "interfaces.api.pictures",
    "library": "files.reading.published",
}


def __getattr__(name: str) -> object:
    # Imported on first use, so that `--help` and the pytest plugin start quickly.
    if name in _MODULES:
        from importlib import import_module

        return getattr(import_module(f"rsacheck.{_MODULES[name]}"), name)
    raise AttributeError(f"module 'rsacheck' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
