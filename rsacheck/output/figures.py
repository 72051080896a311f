"""What all figures share. They need the `plot` extra."""

from __future__ import annotations

import io
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rsacheck.errors import InputError

_FORMATS = ("png", "pdf", "svg", "eps")
# Okabe and Ito's, which stay apart under colour blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#000000", "#E69F00")
_STYLE: Any = {
    "text.parse_math": False,  # users' text stays text
    "text.usetex": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "svg.hashsalt": "rsacheck",
    "pdf.fonttype": 42,
}


def require_matplotlib() -> None:
    try:
        import matplotlib  # noqa: F401
    except ImportError:
        hint = 'in rsacheck\'s folder, run: pip install ".[plot]"'
        raise InputError("plots need the plot extra", hint=hint) from None


def format_of(path: Path) -> str:
    """It refuses a figure that could not be made, before any work is done for it."""
    if (suffix := path.suffix.lower()[1:]) not in _FORMATS:
        raise InputError(f"a plot's name must end in one of .{', .'.join(_FORMATS)}")
    require_matplotlib()
    return suffix


def drawn(draw: Callable[[Any], None], inches: tuple[float, float], file_format: str) -> bytes:
    require_matplotlib()
    import matplotlib
    from matplotlib.figure import Figure

    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        figure = Figure(figsize=inches, layout="constrained")
        draw(figure)
        buffer = io.BytesIO()
        undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(file_format)
        figure.savefig(buffer, format=file_format, dpi=200, metadata=undated)
    return buffer.getvalue()
