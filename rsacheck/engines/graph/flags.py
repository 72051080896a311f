"""Whether floats report overflow and underflow here. Under WebAssembly they do not."""

from __future__ import annotations

import warnings
from contextlib import AbstractContextManager

import numpy as np

from rsacheck.base.errors import SlowWay
from rsacheck.engines.graph.nodes import Declined

_TINY, _HUGE = np.full(17, 1e-300), np.full(17, 1e300)  # enough for a vector loop and its remainder


def raising() -> AbstractContextManager[object]:
    return np.errstate(under="raise", over="raise", divide="ignore", invalid="ignore")


def require_flags() -> None:
    """Declines unless floats raise flags, or a tiny probability would become 0 unnoticed."""
    for cells in (_TINY, _HUGE):
        try:
            with raising():
                cells * cells
        except FloatingPointError:
            continue
        message = "floats raise no flags on this platform, so large models are computed slowly"
        warnings.warn(message, SlowWay, stacklevel=1)
        raise Declined
